#version 450
#extension GL_EXT_shader_8bit_storage : require
// Video with half-size chroma, as bytes, to packed RGBA.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Y { uint8_t luma[]; };
layout(binding = 1) readonly buffer C { uint8_t chroma[]; };
layout(binding = 2) writeonly buffer O { uint pixels[]; };
layout(push_constant) uniform Push { uint width; uint height; };
void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    if (p.x >= width || p.y >= height) return;
    uint pair = p.y / 2u * width + (p.x & ~1u);
    int y = 298 * (int(uint(luma[p.y * width + p.x])) - 16) + 128;
    int u = int(uint(chroma[pair])) - 128, v = int(uint(chroma[pair + 1u])) - 128;
    uvec3 rgb = uvec3(clamp(ivec3(y + 409 * v, y - 100 * u - 208 * v, y + 516 * u) >> 8, 0, 255));
    pixels[p.y * width + p.x] = rgb.r | rgb.g << 8 | rgb.b << 16 | 0xff000000u;
}
