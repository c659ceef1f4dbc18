#version 450
// The mean of each column, a column for each invocation.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { float means[]; };
layout(push_constant) uniform Push { uint rows; uint columns; };
void main() {
    uint column = gl_GlobalInvocationID.x;
    if (column >= columns) return;
    float sum = 0.0;
    for (uint row = 0u; row < rows; row++) sum += x[row * columns + column];
    means[column] = sum / float(rows);
}
