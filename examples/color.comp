#version 450
// A shader's function can be tested by itself:
//
//     lanewise call color.comp luminance 1,0.5,0.25
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform image2D picture;

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(picture)))) {
        vec4 color = imageLoad(picture, pixel);
        imageStore(picture, pixel, vec4(vec3(luminance(color.rgb)), color.a));
    }
}
