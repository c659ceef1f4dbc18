#version 450
#extension GL_KHR_shader_subgroup_ballot : require
// Stream compaction by ballots, given where each workgroup's survivors start.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) readonly buffer S { uint starts[]; };
layout(binding = 2) writeonly buffer O { float kept[]; };
layout(push_constant) uniform Push { uint n; float threshold; };
shared uint counts[64];
void main() {
    float value = x[gl_GlobalInvocationID.x];
    uvec4 votes = subgroupBallot(value > threshold);
    if (subgroupElect()) counts[gl_SubgroupID] = subgroupBallotBitCount(votes);
    barrier();
    uint start = starts[gl_WorkGroupID.x];
    for (uint i = 0u; i < gl_SubgroupID; i++) start += counts[i];
    if (value > threshold) kept[start + subgroupBallotExclusiveBitCount(votes)] = value;
}
