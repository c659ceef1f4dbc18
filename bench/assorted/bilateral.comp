#version 450
// A 5x5 bilateral filter of packed colours, from a tile that a strided loop fills.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer I { uint pixels[]; };
layout(binding = 1) writeonly buffer O { vec4 smoothed[]; };
layout(push_constant) uniform Push { int width; int height; };
shared vec3 tile[20 * 20];
void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * 16 - 2, l = ivec2(gl_LocalInvocationID.xy);
    for (int i = int(gl_LocalInvocationIndex); i < 400; i += 256) {
        ivec2 q = clamp(corner + ivec2(i % 20, i / 20), ivec2(0), ivec2(width - 1, height - 1));
        tile[i] = unpackUnorm4x8(pixels[q.y * width + q.x]).rgb;
    }
    barrier();
    vec3 own = tile[(l.y + 2) * 20 + l.x + 2];
    vec4 sum = vec4(0.0);
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++) {
            vec3 c = tile[(l.y + y) * 20 + l.x + x], d = c - own;
            sum += vec4(c, 1.0) * exp(-4.0 * dot(d, d) - 0.2 * float((x - 2) * (x - 2) + (y - 2) * (y - 2)));
        }
    smoothed[gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x] = sum / sum.w;
}
