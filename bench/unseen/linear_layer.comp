#version 450
// Inputs times transposed weights, with a bias and ReLU; each invocation keeps 4x4 outputs.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer I { vec4 inputs[]; };
layout(binding = 1) readonly buffer W { vec4 weights[]; };
layout(binding = 2) readonly buffer B { vec4 bias[]; };
layout(binding = 3) writeonly buffer O { vec4 outputs[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
    uint row = gl_GlobalInvocationID.y * 4u, column = gl_GlobalInvocationID.x * 4u, quads = n / 4u;
    vec4 sums[4] = vec4[](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    for (uint k = 0u; k < quads; k++)
        for (uint i = 0u; i < 4u; i++) {
            vec4 a = inputs[(row + i) * quads + k];
            for (uint j = 0u; j < 4u; j++) sums[i][j] += dot(a, weights[(column + j) * quads + k]);
        }
    for (uint i = 0u; i < 4u; i++) outputs[(row + i) * quads + column / 4u] = max(sums[i] + bias[column / 4u], 0.0);
}
