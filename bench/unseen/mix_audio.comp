#version 450
// Mixes tracks of packed 16-bit stereo samples, each with its gains.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer G { vec2 gains[]; };
layout(binding = 1) readonly buffer I { int samples[]; };
layout(binding = 2) writeonly buffer O { uint mixed[]; };
layout(push_constant) uniform Push { uint n; uint tracks; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    vec2 sum = vec2(0.0);
    for (uint t = 0u; t < tracks; t++) {
        int both = samples[t * n + i];
        sum += gains[t] * vec2(bitfieldExtract(both, 0, 16), both >> 16);
    }
    ivec2 clipped = ivec2(clamp(sum, -32768.0, 32767.0));
    mixed[i] = uint(clipped.x & 0xFFFF | clipped.y << 16);
}
