#version 450
// Bilinear scaling of a square image.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer I { float source[]; };
layout(binding = 1) writeonly buffer O { float scaled[]; };
layout(push_constant) uniform Push { int from; int to; };
float texel(ivec2 at) {
    at = clamp(at, 0, from - 1);
    return source[at.y * from + at.x];
}
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, ivec2(to)))) return;
    vec2 at = (vec2(p) + 0.5) * (float(from) / float(to)) - 0.5, t = fract(at);
    ivec2 low = ivec2(floor(at));
    scaled[p.y * to + p.x] = mix(mix(texel(low), texel(low + ivec2(1, 0)), t.x),
                                 mix(texel(low + ivec2(0, 1)), texel(low + 1), t.x), t.y);
}
