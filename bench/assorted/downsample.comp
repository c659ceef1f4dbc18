#version 450
// The next mip level of an RGBA8 picture.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer I { uint large[]; };
layout(binding = 1) writeonly buffer O { uint small[]; };
layout(push_constant) uniform Push { uint width; uint height; };
void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    if (p.x >= width || p.y >= height) return;
    uint i = 2u * (p.y * 2u * width + p.x);
    vec4 sum = unpackUnorm4x8(large[i]) + unpackUnorm4x8(large[i + 1u]) + unpackUnorm4x8(large[i + 2u * width]) +
               unpackUnorm4x8(large[i + 2u * width + 1u]);
    small[p.y * width + p.x] = packUnorm4x8(sum / 4.0);
}
