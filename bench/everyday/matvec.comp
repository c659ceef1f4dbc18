#version 450
// Matrix times vector: a workgroup per row, vec4 loads and a tree reduction.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer M { vec4 matrix[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Push { uint rows; uint columns; };
shared float partial[64];
void main() {
    uint lane = gl_LocalInvocationID.x, row = gl_WorkGroupID.x, quads = columns / 4u;
    float sum = 0.0;
    for (uint j = lane; j < quads; j += gl_WorkGroupSize.x) sum += dot(matrix[row * quads + j], x[j]);
    partial[lane] = sum;
    barrier();
    for (uint reach = gl_WorkGroupSize.x / 2u; reach > 0u; reach /= 2u) {
        if (lane < reach) partial[lane] += partial[lane + reach];
        barrier();
    }
    if (lane == 0u) y[row] = partial[0];
}
