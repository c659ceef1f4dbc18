#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
// A fixed-point filter on 16-bit samples.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { int16_t samples[]; };
layout(binding = 1) readonly buffer T { int16_t taps[]; };
layout(binding = 2) writeonly buffer O { int16_t filtered[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    int sum = 0;
    for (uint k = 0u; k < 16u; k++) sum += int(samples[i + k]) * int(taps[k]);
    filtered[i] = int16_t(clamp(sum >> 12, -32768, 32767));
}
