#version 450
#extension GL_KHR_shader_subgroup_shuffle_relative : require
// A sum with a grid-stride loop, shuffles, and one atomic for each subgroup.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer I { uint x[]; };
layout(binding = 1) buffer O { uint total; };
layout(push_constant) uniform Push { uint n; };
void main() {
    uint sum = 0u;
    for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) sum += x[i];
    for (uint gap = gl_SubgroupSize / 2u; gap > 0u; gap /= 2u) sum += subgroupShuffleDown(sum, gap);
    if (gl_SubgroupInvocationID == 0u) atomicAdd(total, sum);
}
