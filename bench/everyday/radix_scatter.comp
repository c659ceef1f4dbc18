#version 450
// A radix sort's stable scatter. Each key is ranked among those of its digit by a bit mask per digit.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { uint keys[]; };
layout(binding = 1) readonly buffer S { uint starts[]; };
layout(binding = 2) writeonly buffer O { uint moved[]; };
layout(push_constant) uniform Push { uint n; uint shift; };
shared uint holders[16][8];
shared uint next[16];
void main() {
    uint lane = gl_LocalInvocationID.x;
    if (lane < 16u) next[lane] = starts[gl_WorkGroupID.x * 16u + lane];
    for (uint round = 0u; round < 4u; round++) {
        if (lane < 128u) holders[lane / 8u][lane % 8u] = 0u;
        barrier();
        uint key = keys[gl_WorkGroupID.x * 1024u + round * 256u + lane], digit = key >> shift & 15u;
        uint bit = 1u << (lane & 31u), start = next[digit], rank = 0u, count = 0u;
        atomicOr(holders[digit][lane >> 5], bit);
        barrier();
        for (uint i = 0u; i < 8u; i++) {
            uint bits = holders[digit][i];
            count += bitCount(bits);
            rank += i < lane >> 5 ? bitCount(bits) : i == lane >> 5 ? bitCount(bits & (bit - 1u)) : 0;
        }
        moved[start + rank] = key;
        if (rank == count - 1u) next[digit] = start + count;
        barrier();
    }
}
