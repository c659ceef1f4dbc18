#version 450
// Blocks of 32 floats to a scale and signed bytes, a block for each invocation.
layout(local_size_x = 64) in;
struct Block { float scale; uint words[8]; };
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { Block blocks[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
    uint b = gl_GlobalInvocationID.x;
    float top = 0.0;
    for (uint i = 0u; i < 32u; i++) top = max(top, abs(x[b * 32u + i]));
    blocks[b].scale = top;
    float factor = 127.0 / top;
    for (uint w = 0u; w < 8u; w++) {
        uint word = 0u;
        for (uint i = 0u; i < 4u; i++) word |= (uint(int(roundEven(x[b * 32u + w * 4u + i] * factor))) & 255u) << 8u * i;
        blocks[b].words[w] = word;
    }
}
