#version 450
// Marks where a pattern occurs in text that is packed four bytes to a word.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer T { uint text[]; };
layout(binding = 1) readonly buffer P { uint pattern[]; };
layout(binding = 2) buffer O { uint marks[]; };
layout(push_constant) uniform Push { uint n; uint length; };
uint letter(uint i) { return text[i >> 2] >> 8u * (i & 3u) & 255u; }
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i + length > n) return;
    for (uint k = 0u; k < length; k++)
        if (letter(i + k) != pattern[k]) return;
    atomicOr(marks[i / 32u], 1u << i % 32u);
}
