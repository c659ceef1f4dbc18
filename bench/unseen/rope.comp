#version 450
// Rotary position embedding: each pair of a head turns by an angle from its position.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { vec2 pairs[]; };
layout(binding = 1) writeonly buffer O { vec2 turned[]; };
layout(push_constant) uniform Push { uint tokens; uint width; uint head; };
void main() {
    uint i = gl_GlobalInvocationID.x, token = gl_GlobalInvocationID.y;
    if (i >= width) return;
    float angle = float(token) * pow(10000.0, -float(i % head) / float(head));
    vec2 v = pairs[token * width + i];
    turned[token * width + i] = vec2(v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle));
}
