#version 450
// A product with 8x8 results in each invocation's registers, from tiles that are loaded as vec4.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Push { uint n; };
shared float left[8 * 128], right[8 * 128];
void main() {
    uint t = gl_LocalInvocationIndex, column = t % 16u, row = t / 16u;
    uvec2 corner = gl_WorkGroupID.xy * 128u;
    float sums[8][8], ra[8], rb[8];
    for (uint i = 0u; i < 8u; i++)
        for (uint j = 0u; j < 8u; j++) sums[i][j] = 0.0;
    for (uint k0 = 0u; k0 < n; k0 += 8u) {
        vec4 va = a[((corner.y + t / 2u) * n + k0) / 4u + t % 2u];
        vec4 vb = b[((k0 + t / 32u) * n + corner.x) / 4u + t % 32u];
        for (uint i = 0u; i < 4u; i++) {
            left[(t % 2u * 4u + i) * 128u + t / 2u] = va[i];
            right[t * 4u + i] = vb[i];
        }
        barrier();
        for (uint k = 0u; k < 8u; k++) {
            for (uint i = 0u; i < 8u; i++) ra[i] = left[k * 128u + row * 8u + i];
            for (uint j = 0u; j < 8u; j++) rb[j] = right[k * 128u + column * 8u + j];
            for (uint i = 0u; i < 8u; i++)
                for (uint j = 0u; j < 8u; j++) sums[i][j] += ra[i] * rb[j];
        }
        barrier();
    }
    for (uint i = 0u; i < 8u; i++)
        for (uint j = 0u; j < 8u; j++) c[(corner.y + row * 8u + i) * n + corner.x + column * 8u + j] = sums[i][j];
}
