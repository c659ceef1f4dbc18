#version 450
// A histogram of the logarithm of each pixel's luminance, counted in shared memory first.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer I { vec4 light[]; };
layout(binding = 1) buffer O { uint bins[]; };
layout(push_constant) uniform Push { uint width; uint height; };
shared uint counts[256];
void main() {
    counts[gl_LocalInvocationIndex] = 0u;
    barrier();
    uvec2 p = gl_GlobalInvocationID.xy;
    if (p.x < width && p.y < height) {
        float luminance = dot(light[p.y * width + p.x].rgb, vec3(0.2126, 0.7152, 0.0722));
        atomicAdd(counts[uint(clamp((log2(luminance) + 8.0) / 12.0, 0.0, 1.0) * 255.0)], 1u);
    }
    barrier();
    atomicAdd(bins[gl_LocalInvocationIndex], counts[gl_LocalInvocationIndex]);
}
