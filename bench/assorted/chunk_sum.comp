#version 450
// The sum of each block by a tree whose active invocations lie apart, as first attempts have it.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { float sums[]; };
layout(push_constant) uniform Push { uint n; };
shared float tree[256];
void main() {
    uint t = gl_LocalInvocationID.x;
    tree[t] = gl_GlobalInvocationID.x < n ? x[gl_GlobalInvocationID.x] : 0.0;
    barrier();
    for (uint gap = 1u; gap < gl_WorkGroupSize.x; gap *= 2u) {
        if (t % (2u * gap) == 0u) tree[t] += tree[t + gap];
        barrier();
    }
    if (t == 0u) sums[gl_WorkGroupID.x] = tree[0];
}
