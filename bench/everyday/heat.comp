#version 450
// A 3x3 stencil from a shared tile with a halo.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer I { float before[]; };
layout(binding = 1) writeonly buffer O { float after[]; };
layout(push_constant) uniform Push { int width; int height; };
shared float tile[18][18];
void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * 16 - 1;
    for (uint i = gl_LocalInvocationIndex; i < 18u * 18u; i += 256u) {
        ivec2 at = clamp(corner + ivec2(i % 18u, i / 18u), ivec2(0), ivec2(width, height) - 1);
        tile[i / 18u][i % 18u] = before[at.y * width + at.x];
    }
    barrier();
    ivec2 p = ivec2(gl_GlobalInvocationID.xy), t = ivec2(gl_LocalInvocationID.xy) + 1;
    if (p.x >= width || p.y >= height) return;
    float sides = tile[t.y][t.x - 1] + tile[t.y][t.x + 1] + tile[t.y - 1][t.x] + tile[t.y + 1][t.x];
    float corners = tile[t.y - 1][t.x - 1] + tile[t.y - 1][t.x + 1] + tile[t.y + 1][t.x - 1] + tile[t.y + 1][t.x + 1];
    after[p.y * width + p.x] = 0.4 * tile[t.y][t.x] + 0.1 * sides + 0.05 * corners;
}
