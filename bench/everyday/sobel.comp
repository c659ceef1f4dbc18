#version 450
#extension GL_EXT_shader_8bit_storage : require
// Edge strength in an 8-bit image, with a zero border.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer I { uint8_t gray[]; };
layout(binding = 1) writeonly buffer O { uint8_t edges[]; };
layout(push_constant) uniform Push { int width; int height; };
float pixel(int x, int y) { return float(uint(gray[y * width + x])); }
void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
    if (x >= width || y >= height) return;
    float strength = 0.0;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        float gx = pixel(x + 1, y - 1) + 2.0 * pixel(x + 1, y) + pixel(x + 1, y + 1)
                 - pixel(x - 1, y - 1) - 2.0 * pixel(x - 1, y) - pixel(x - 1, y + 1);
        float gy = pixel(x - 1, y + 1) + 2.0 * pixel(x, y + 1) + pixel(x + 1, y + 1)
                 - pixel(x - 1, y - 1) - 2.0 * pixel(x, y - 1) - pixel(x + 1, y - 1);
        strength = length(vec2(gx, gy));
    }
    edges[y * width + x] = uint8_t(uint(min(strength * 0.25, 255.0)));
}
