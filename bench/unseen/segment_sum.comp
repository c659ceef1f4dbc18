#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The sum of each segment of an array, by a subgroup for each segment.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer S { uint starts[]; };
layout(binding = 1) readonly buffer I { float x[]; };
layout(binding = 2) writeonly buffer O { float sums[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
    for (uint s = gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID; s < n; s += gl_NumWorkGroups.x * gl_NumSubgroups) {
        float sum = 0.0;
        for (uint i = starts[s] + gl_SubgroupInvocationID; i < starts[s + 1u]; i += gl_SubgroupSize) sum += x[i];
        sum = subgroupAdd(sum);
        if (subgroupElect()) sums[s] = sum;
    }
}
