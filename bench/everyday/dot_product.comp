#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// Partial dot products: four elements per invocation, a subgroup sum, then one over the subgroups.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer Y { float y[]; };
layout(binding = 2) writeonly buffer O { float sums[]; };
layout(push_constant) uniform Push { uint n; };
shared float partial[64];
void main() {
    float sum = 0.0;
    for (uint k = 0u; k < 4u; k++) {
        uint i = gl_WorkGroupID.x * 1024u + k * 256u + gl_LocalInvocationID.x;
        if (i < n) sum += x[i] * y[i];
    }
    sum = subgroupAdd(sum);
    if (subgroupElect()) partial[gl_SubgroupID] = sum;
    barrier();
    if (gl_SubgroupID == 0u) {
        sum = 0.0;
        for (uint i = gl_SubgroupInvocationID; i < gl_NumSubgroups; i += gl_SubgroupSize) sum += partial[i];
        sum = subgroupAdd(sum);
        if (subgroupElect()) sums[gl_WorkGroupID.x] = sum;
    }
}
