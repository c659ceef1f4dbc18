#version 450
// The CRC-32 of each packet, by a table that the workgroup builds in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { uint words[]; };
layout(binding = 1) writeonly buffer O { uint sums[]; };
layout(push_constant) uniform Push { uint n; uint size; };
shared uint table[256];
void main() {
    uint c = gl_LocalInvocationID.x;
    for (int k = 0; k < 8; k++) c = (c & 1u) != 0u ? 0xEDB88320u ^ c >> 1 : c >> 1;
    table[gl_LocalInvocationID.x] = c;
    barrier();
    c = ~0u;
    for (uint i = 0u; i < size; i++) {
        c ^= words[gl_GlobalInvocationID.x * size + i];
        for (int k = 0; k < 4; k++) c = table[c & 255u] ^ c >> 8;
    }
    sums[gl_GlobalInvocationID.x] = ~c;
}
