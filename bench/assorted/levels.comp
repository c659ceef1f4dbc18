#version 450
// As WGSL compilers write it: parameters in a uniform buffer, and every index clamped to its array.
layout(local_size_x = 64) in;
layout(binding = 0) uniform Params { uint count; float low; float high; float gamma; } params;
layout(binding = 1) readonly buffer I { float x[]; };
layout(binding = 2) buffer O { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= params.count) return;
    float t = clamp((x[min(i, uint(x.length()) - 1u)] - params.low) / (params.high - params.low), 0.001, 1.0);
    y[min(i, uint(y.length()) - 1u)] = pow(t, params.gamma);
}
