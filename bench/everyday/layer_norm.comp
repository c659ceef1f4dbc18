#version 450
// A row per workgroup: its mean and variance from one reduction of pairs, in a called function.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) readonly buffer G { float gain[]; };
layout(binding = 2) readonly buffer B { float bias[]; };
layout(binding = 3) writeonly buffer O { float y[]; };
layout(push_constant) uniform Push { uint rows; uint columns; };
shared vec2 partial[256];
vec2 group_sum(vec2 own) {
    uint lane = gl_LocalInvocationID.x;
    partial[lane] = own;
    barrier();
    for (int reach = 128; reach > 0; reach >>= 1) {
        if (lane < reach) partial[lane] += partial[lane + reach];
        barrier();
    }
    return partial[0];
}
void main() {
    uint row = gl_WorkGroupID.x * columns;
    vec2 sums = vec2(0.0);
    for (uint j = gl_LocalInvocationID.x; j < columns; j += 256u) sums += vec2(x[row + j], x[row + j] * x[row + j]);
    sums = group_sum(sums) / float(columns);
    float scale = inversesqrt(sums.y - sums.x * sums.x + 1e-5);
    for (uint j = gl_LocalInvocationID.x; j < columns; j += 256u)
        y[row + j] = (x[row + j] - sums.x) * scale * gain[j] + bias[j];
}
