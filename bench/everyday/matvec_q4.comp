#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// Matrix times vector on 18-byte blocks of a half-float scale and 32 four-bit weights.
layout(local_size_x = 32) in;
struct Block { float16_t scale; uint8_t nibbles[16]; };
layout(binding = 0) readonly buffer M { Block blocks[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Push { uint rows; uint columns; };
shared float partial[32];
void main() {
    uint lane = gl_LocalInvocationID.x, row = gl_WorkGroupID.x, count = columns / 32u, first = lane % 4u * 4u;
    float sum = 0.0;
    for (uint j = lane / 4u; j < count; j += 8u) {
        float part = 0.0;
        for (uint k = first; k < first + 4u; k++) {
            int pair = int(blocks[row * count + j].nibbles[k]);
            part += float((pair & 15) - 8) * x[j * 32u + k] + float((pair >> 4) - 8) * x[j * 32u + k + 16u];
        }
        sum += part * float(blocks[row * count + j].scale);
    }
    sum = subgroupAdd(sum);
    if (subgroupElect()) partial[gl_SubgroupID] = sum;
    barrier();
    if (lane == 0u) {
        for (uint i = 1u; i < gl_NumSubgroups; i++) sum += partial[i];
        y[row] = sum;
    }
}
