#version 450
// One radix-2 stage of a Stockham FFT, with the twiddle factor computed in place.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { vec2 before[]; };
layout(binding = 1) writeonly buffer O { vec2 after[]; };
layout(push_constant) uniform Push { uint n; uint span; };
void main() {
    uint i = gl_GlobalInvocationID.x, k = i & (span - 1u);
    float angle = -3.14159265 * float(k) / float(span);
    vec2 w = vec2(cos(angle), sin(angle)), a = before[i], b = before[i + n / 2u];
    b = vec2(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
    uint j = (i - k) * 2u + k;
    after[j] = a + b;
    after[j + span] = a - b;
}
