#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// Each block's sum, least and greatest value, by subgroups and then across them.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { vec4 x[]; };
layout(binding = 1) writeonly buffer O { vec4 moments[]; };
shared vec3 partial[64];
void main() {
    vec4 v = x[gl_GlobalInvocationID.x];
    vec3 m = vec3(subgroupAdd(v.x + v.y + v.z + v.w), subgroupMin(min(min(v.x, v.y), min(v.z, v.w))),
                  subgroupMax(max(max(v.x, v.y), max(v.z, v.w))));
    if (subgroupElect()) partial[gl_SubgroupID] = m;
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;
    for (uint i = 1u; i < gl_NumSubgroups; i++)
        m = vec3(m.x + partial[i].x, min(m.y, partial[i].y), max(m.z, partial[i].z));
    moments[gl_WorkGroupID.x] = vec4(m, 0.0);
}
