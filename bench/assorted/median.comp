#version 450
// A 3x3 median by a network of exchanges.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { float medians[]; };
layout(push_constant) uniform Push { int width; int height; };
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, ivec2(width, height)))) return;
    float v[9];
    int count = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            ivec2 q = clamp(p + ivec2(dx, dy), ivec2(0), ivec2(width, height) - 1);
            v[count++] = x[q.y * width + q.x];
        }
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (v[j] < v[i]) { float t = v[i]; v[i] = v[j]; v[j] = t; }
    medians[p.y * width + p.x] = v[4];
}
