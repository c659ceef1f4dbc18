#version 450
// A step of the wave equation; the threads at a tile's border fetch its halo.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { float now[]; };
layout(binding = 1) readonly buffer B { float before[]; };
layout(binding = 2) writeonly buffer C { float after[]; };
layout(push_constant) uniform Push { int width; int height; };
shared float tile[12][36];
float at(int x, int y) { return x < 0 || y < 0 || x >= width || y >= height ? 0.0 : now[y * width + x]; }
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy), l = ivec2(gl_LocalInvocationID.xy) + 2;
    tile[l.y][l.x] = at(p.x, p.y);
    if (l.x < 4) {
        tile[l.y][l.x - 2] = at(p.x - 2, p.y);
        tile[l.y][l.x + 32] = at(p.x + 32, p.y);
    }
    if (l.y < 4) {
        tile[l.y - 2][l.x] = at(p.x, p.y - 2);
        tile[l.y + 8][l.x] = at(p.x, p.y + 8);
    }
    barrier();
    float c = tile[l.y][l.x];
    float near = tile[l.y][l.x - 1] + tile[l.y][l.x + 1] + tile[l.y - 1][l.x] + tile[l.y + 1][l.x];
    float far = tile[l.y][l.x - 2] + tile[l.y][l.x + 2] + tile[l.y - 2][l.x] + tile[l.y + 2][l.x];
    after[p.y * width + p.x] = 2.0 * c - before[p.y * width + p.x] + 0.02 * (16.0 * near - far - 60.0 * c);
}
