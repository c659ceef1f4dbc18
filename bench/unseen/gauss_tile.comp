#version 450
// A 5x5 binomial blur of an RGBA8 picture, through a shared tile with a halo.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer I { uint source[]; };
layout(binding = 1) writeonly buffer O { uint blurred[]; };
layout(push_constant) uniform Push { int width; int height; };
const float weights[5] = float[](0.0625, 0.25, 0.375, 0.25, 0.0625);
shared vec4 tile[20][20];
void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * 16 - 2, t = ivec2(gl_LocalInvocationID.xy);
    for (int y = t.y; y < 20; y += 16)
        for (int x = t.x; x < 20; x += 16) {
            ivec2 p = clamp(corner + ivec2(x, y), ivec2(0), ivec2(width, height) - 1);
            tile[y][x] = unpackUnorm4x8(source[p.y * width + p.x]);
        }
    barrier();
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (p.x >= width || p.y >= height) return;
    vec4 sum = vec4(0.0);
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) sum += weights[dy] * weights[dx] * tile[t.y + dy][t.x + dx];
    blurred[p.y * width + p.x] = packUnorm4x8(sum);
}
