#version 450
// The cosine between a query and each row, with a whole row per invocation.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer R { float table[]; };
layout(binding = 1) readonly buffer Q { float query[]; };
layout(binding = 2) writeonly buffer O { float cosines[]; };
layout(push_constant) uniform Push { int rows; int columns; };
void main() {
    int row = int(gl_GlobalInvocationID.x);
    if (row >= rows) return;
    float product = 0.0, squares = 0.0;
    for (int j = 0; j < columns; ++j) {
        float v = table[row * columns + j];
        product += v * query[j];
        squares += v * v;
    }
    cosines[row] = product / sqrt(squares);
}
