#version 450
// An exclusive prefix sum of 512 values per workgroup, up a tree and down again.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { uint x[]; };
layout(binding = 1) writeonly buffer O { uint sums[]; };
layout(push_constant) uniform Push { uint n; };
shared uint tree[512];
void main() {
    uint lane = gl_LocalInvocationID.x, i = 2u * gl_GlobalInvocationID.x, gap = 1u;
    tree[2u * lane] = x[i];
    tree[2u * lane + 1u] = x[i + 1u];
    for (uint busy = 256u; busy > 0u; busy >>= 1, gap *= 2u) {
        barrier();
        if (lane < busy) tree[gap * (2u * lane + 2u) - 1u] += tree[gap * (2u * lane + 1u) - 1u];
    }
    if (lane == 0u) tree[511] = 0u;
    for (uint busy = 1u; busy < 512u; busy *= 2u) {
        gap >>= 1;
        barrier();
        if (lane < busy) {
            uint left = gap * (2u * lane + 1u) - 1u, right = left + gap, kept = tree[left];
            tree[left] = tree[right];
            tree[right] += kept;
        }
    }
    barrier();
    sums[i] = tree[2u * lane];
    sums[i + 1u] = tree[2u * lane + 1u];
}
