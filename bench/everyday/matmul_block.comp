#version 450
// A matrix product from 64x16 shared tiles, with a 4x4 block of sums in each invocation's registers.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Push { uint n; };
const uint TILE = 64u, DEPTH = 16u, BLOCK = 4u;
shared float tile_a[TILE * DEPTH];
shared float tile_b[DEPTH * TILE];
void main() {
    uint lane = gl_LocalInvocationID.x, tx = lane % (TILE / BLOCK), ty = lane / (TILE / BLOCK);
    uint top = gl_WorkGroupID.y * TILE, left = gl_WorkGroupID.x * TILE;
    float sums[BLOCK * BLOCK];
    for (uint i = 0u; i < BLOCK * BLOCK; i++) sums[i] = 0.0;
    for (uint base = 0u; base < n; base += DEPTH) {
        for (uint i = lane; i < TILE * DEPTH; i += 256u) {
            tile_a[i] = a[(top + i / DEPTH) * n + base + i % DEPTH];
            tile_b[i] = b[(base + i / TILE) * n + left + i % TILE];
        }
        barrier();
        for (uint k = 0u; k < DEPTH; k++) {
            float from_a[BLOCK], from_b[BLOCK];
            for (uint i = 0u; i < BLOCK; i++) from_a[i] = tile_a[(ty * BLOCK + i) * DEPTH + k];
            for (uint j = 0u; j < BLOCK; j++) from_b[j] = tile_b[k * TILE + tx * BLOCK + j];
            for (uint i = 0u; i < BLOCK; i++)
                for (uint j = 0u; j < BLOCK; j++) sums[i * BLOCK + j] += from_a[i] * from_b[j];
        }
        barrier();
    }
    for (uint i = 0u; i < BLOCK; i++)
        for (uint j = 0u; j < BLOCK; j++) c[(top + ty * BLOCK + i) * n + left + tx * BLOCK + j] = sums[i * BLOCK + j];
}
