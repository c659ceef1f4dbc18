#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The running sum of each row, a chunk at a time, with four values in each invocation.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer I { uint x[]; };
layout(binding = 1) writeonly buffer O { uint sums[]; };
layout(push_constant) uniform Push { uint rows; uint columns; };
shared uint totals[32];
void main() {
    uint carry = 0u;
    for (uint start = 0u; start < columns; start += 512u) {
        uint i = gl_WorkGroupID.x * columns + start + gl_LocalInvocationID.x * 4u, own[4], sum = 0u;
        for (uint k = 0u; k < 4u; k++) own[k] = sum += x[i + k];
        uint before = subgroupExclusiveAdd(sum);
        if (gl_SubgroupInvocationID == gl_SubgroupSize - 1u) totals[gl_SubgroupID] = before + sum;
        barrier();
        before += carry;
        for (uint s = 0u; s < gl_NumSubgroups; s++) {
            if (s < gl_SubgroupID) before += totals[s];
            carry += totals[s];
        }
        for (uint k = 0u; k < 4u; k++) sums[i + k] = before + own[k];
        barrier();
    }
}
