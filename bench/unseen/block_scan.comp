#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The running sum within each block of 1,024: four values for each invocation, then across subgroups.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { uvec4 x[]; };
layout(binding = 1) writeonly buffer O { uvec4 sums[]; };
shared uint totals[64];
void main() {
    uvec4 v = x[gl_GlobalInvocationID.x];
    v.y += v.x;
    v.z += v.y;
    v.w += v.z;
    uint before = subgroupExclusiveAdd(v.w);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1u) totals[gl_SubgroupID] = before + v.w;
    barrier();
    for (uint s = 0u; s < gl_SubgroupID; s++) before += totals[s];
    sums[gl_GlobalInvocationID.x] = v + before;
}
