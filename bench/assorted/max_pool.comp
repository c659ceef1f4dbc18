#version 450
// 2x2 pooling of a tensor with channels last, each flat index taken apart by division.
layout(local_size_x = 256) in;
layout(binding = 0) uniform Shape { uint height; uint width; uint channels; } shape;
layout(binding = 1) readonly buffer I { float x[]; };
layout(binding = 2) writeonly buffer O { float pooled[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= shape.height * shape.width * shape.channels) return;
    uint c = i % shape.channels, column = i / shape.channels % shape.width, row = i / (shape.channels * shape.width);
    float top = -1e30;
    for (uint dy = 0u; dy < 2u; dy++)
        for (uint dx = 0u; dx < 2u; dx++)
            top = max(top, x[((2u * row + dy) * 2u * shape.width + 2u * column + dx) * shape.channels + c]);
    pooled[i] = top;
}
