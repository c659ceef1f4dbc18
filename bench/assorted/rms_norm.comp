#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// A row of half floats per workgroup, scaled by its root mean square.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { f16vec4 x[]; };
layout(binding = 1) readonly buffer G { vec4 gain[]; };
layout(binding = 2) writeonly buffer O { f16vec4 y[]; };
layout(push_constant) uniform Push { uint rows; uint columns; };
shared float partial[16];
void main() {
    uint quads = columns >> 2, row = gl_WorkGroupID.x * quads;
    float squares = 0.0;
    for (uint j = gl_LocalInvocationID.x; j < quads; j += 64u) squares += dot(vec4(x[row + j]), vec4(x[row + j]));
    partial[gl_SubgroupID] = subgroupAdd(squares);
    barrier();
    squares = 0.0;
    for (uint i = 0u; i < gl_NumSubgroups; i++) squares += partial[i];
    float scale = inversesqrt(squares / float(columns) + 1e-6);
    for (uint j = gl_LocalInvocationID.x; j < quads; j += 64u) y[row + j] = f16vec4(vec4(x[row + j]) * scale * gain[j]);
}
