#version 450
// The cosine transform of each 8x8 block of an image: along the rows, then down the columns.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer I { float image[]; };
layout(binding = 1) readonly buffer B { float basis[]; };
layout(binding = 2) writeonly buffer O { float spectrum[]; };
layout(push_constant) uniform Push { uint n; };
shared float block[8][8], halfway[8][8];
void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint i = gl_GlobalInvocationID.y * n + gl_GlobalInvocationID.x;
    block[y][x] = image[i];
    barrier();
    float sum = 0.0;
    for (uint k = 0u; k < 8u; k++) sum += block[y][k] * basis[k * 8u + x];
    halfway[y][x] = sum;
    barrier();
    sum = 0.0;
    for (uint k = 0u; k < 8u; k++) sum += halfway[k][x] * basis[k * 8u + y];
    spectrum[i] = sum;
}
