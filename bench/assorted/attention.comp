#version 450
// Attention with a running softmax: a query for each invocation, and keys and values through shared tiles.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Q { float queries[]; };
layout(binding = 1) readonly buffer K { float keys[]; };
layout(binding = 2) readonly buffer V { float values[]; };
layout(binding = 3) writeonly buffer O { float mixed[]; };
layout(push_constant) uniform Push { uint n; };
const uint D = 32u;
shared float k[16][D], v[16][D];
void main() {
    uint row = gl_GlobalInvocationID.x;
    float q[D], sum[D], top = -1e30, weight = 0.0;
    for (uint d = 0u; d < D; d++) { q[d] = queries[row * D + d]; sum[d] = 0.0; }
    for (uint start = 0u; start < n; start += 16u) {
        for (uint i = gl_LocalInvocationID.x; i < 16u * D; i += 64u) {
            k[i / D][i % D] = keys[start * D + i];
            v[i / D][i % D] = values[start * D + i];
        }
        barrier();
        for (uint j = 0u; j < 16u; j++) {
            float score = 0.0;
            for (uint d = 0u; d < D; d++) score += q[d] * k[j][d];
            float higher = max(top, score), fade = exp(top - higher), w = exp(score - higher);
            for (uint d = 0u; d < D; d++) sum[d] = sum[d] * fade + w * v[j][d];
            weight = weight * fade + w;
            top = higher;
        }
        barrier();
    }
    for (uint d = 0u; d < D; d++) mixed[row * D + d] = sum[d] / weight;
}
