#version 450
// SHA-256's rounds on a block per invocation, with the message schedule in a private array.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer M { uint blocks[]; };
layout(binding = 1) readonly buffer K { uint constants[]; };
layout(binding = 2) writeonly buffer O { uint digests[]; };
layout(push_constant) uniform Push { uint n; };
uint turn(uint v, int by) { return v >> by | v << (32 - by); }
void main() {
    uint id = gl_GlobalInvocationID.x, w[64];
    for (int i = 0; i < 16; i++) w[i] = blocks[id * 16u + i];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (turn(w[i - 15], 7) ^ turn(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (turn(w[i - 2], 17) ^ turn(w[i - 2], 19) ^ w[i - 2] >> 10);
    uint a = 1u, b = 2u, c = 3u, d = 4u, e = 5u, f = 6u, g = 7u, h = 8u;
    for (int i = 0; i < 64; i++) {
        uint first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + (e & f ^ ~e & g) + constants[i] + w[i];
        uint second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + (a & b ^ a & c ^ b & c);
        h = g; g = f; f = e; e = d + first; d = c; c = b; b = a; a = first + second;
    }
    digests[id] = a ^ e;
}
