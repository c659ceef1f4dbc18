#version 450
#extension GL_EXT_shader_8bit_storage : require
// The least of each pixel's 3x3 neighbours, in a picture of bytes.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer I { uint8_t source[]; };
layout(binding = 1) writeonly buffer O { uint8_t eroded[]; };
layout(push_constant) uniform Push { int width; int height; };
void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    uint least = 255u;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) least = min(least, uint(source[(y + dy) * width + x + dx]));
    eroded[y * width + x] = uint8_t(least);
}
