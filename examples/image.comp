#version 450
// A Julia set, smoothly coloured. Neighbouring pixels leave the loop at different times.
//
//     lanewise run image.comp --groups 120,68 --buffer picture=u8x1080x1920x4 --save picture=julia.png
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, rgba8) writeonly uniform image2D picture;
layout(constant_id = 0) const int STEPS = 300;

const vec2 SEED = vec2(-0.7269, 0.1889);

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(picture);
    if (pixel.x >= size.x || pixel.y >= size.y)
        return;

    vec2 z = (2.0 * vec2(pixel) + 1.0 - vec2(size)) / float(size.y) * 0.92;
    int steps = 0;
    for (; steps < STEPS && dot(z, z) < 256.0; steps++)
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + SEED;

    vec3 color = vec3(0.0);
    if (steps < STEPS) {
        float t = sqrt(max(float(steps) + 4.0 - log2(log2(dot(z, z))), 0.0) / float(STEPS));
        color = (0.5 + 0.5 * cos(vec3(3.6, 3.1, 2.6) + 9.0 * t)) * smoothstep(0.0, 0.25, t);
    }
    imageStore(picture, pixel, vec4(color, 1.0));
}
