#version 450
// The whole Haar transform of each block of 512 values, in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { float y[]; };
layout(push_constant) uniform Push { uint n; };
shared float smooth_part[512];
void main() {
    uint t = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * 512u;
    smooth_part[t] = x[base + t];
    smooth_part[t + 256u] = x[base + t + 256u];
    for (uint count = 256u; count > 0u; count >>= 1) {
        barrier();
        float mean;
        if (t < count) {
            float a = smooth_part[2u * t], b = smooth_part[2u * t + 1u];
            mean = (a + b) * 0.5;
            y[base + count + t] = (a - b) * 0.5;
        }
        barrier();
        if (t < count) smooth_part[t] = mean;
    }
    if (t == 0u) y[base] = smooth_part[0];
}
