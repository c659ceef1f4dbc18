#version 450
// From linear light to RGBA8, by a filmic curve and a gamma.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer I { vec4 light[]; };
layout(binding = 1) writeonly buffer O { uint picture[]; };
layout(push_constant) uniform Push { uint width; uint height; };
void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, uvec2(width, height)))) return;
    uint i = gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x;
    vec3 c = light[i].rgb;
    c = clamp(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), 0.0, 1.0);
    picture[i] = packUnorm4x8(vec4(pow(c, vec3(1.0 / 2.2)), 1.0));
}
