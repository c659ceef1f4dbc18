#version 450
// A 3x3 convolution layer with zero padding and ReLU, an output value per invocation.
layout(local_size_x = 16, local_size_y = 4) in;
layout(binding = 0) readonly buffer I { float planes[]; };
layout(binding = 1) readonly buffer W { float weights[]; };
layout(binding = 2) writeonly buffer O { float features[]; };
layout(push_constant) uniform Push { int size; int channels; };
void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    float sum = 0.0;
    for (int c = 0; c < channels; c++)
        for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++) {
                int x = at.x + kx - 1, y = at.y + ky - 1;
                if (x >= 0 && x < size && y >= 0 && y < size)
                    sum += planes[(c * size + y) * size + x] * weights[(at.z * channels + c) * 9 + ky * 3 + kx];
            }
    features[(at.z * size + at.y) * size + at.x] = max(sum, 0.0);
}
