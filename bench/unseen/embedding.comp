#version 450
// The mean of a bag of a table's rows, by a workgroup for each bag.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer T { float table[]; };
layout(binding = 1) readonly buffer I { uint picks[]; };
layout(binding = 2) writeonly buffer O { float means[]; };
layout(push_constant) uniform Push { uint bags; uint size; uint width; };
void main() {
    uint bag = gl_WorkGroupID.x;
    for (uint c = gl_LocalInvocationID.x; c < width; c += 64u) {
        float sum = 0.0;
        for (uint k = 0u; k < size; k++) sum += table[picks[bag * size + k] * width + c];
        means[bag * width + c] = sum / float(size);
    }
}
