#version 450
// A product of byte matrices, the second transposed, with four bytes unpacked from each word.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) readonly buffer B { int b[]; };
layout(binding = 2) writeonly buffer C { int c[]; };
layout(push_constant) uniform Push { uint n; };
ivec4 bytes(int word) { return ivec4(word << 24, word << 16, word << 8, word) >> 24; }
void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y, words = n / 4u;
    ivec4 sums = ivec4(0);
    for (uint k = 0u; k < words; k++) sums += bytes(a[row * words + k]) * bytes(b[column * words + k]);
    c[row * n + column] = sums.x + sums.y + sums.z + sums.w;
}
