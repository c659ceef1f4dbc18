#version 450
// Random points from a hash, counted if they fall in a circle, with one atomic per invocation.
layout(local_size_x = 64) in;
layout(binding = 0) buffer O { uint hits[]; };
layout(push_constant) uniform Push { uint n; uint samples; };
float random(inout uint state) {
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28) + 4u)) ^ state) * 277803737u;
    return float((word >> 22 ^ word) >> 8) / 16777216.0;
}
void main() {
    uint state = gl_GlobalInvocationID.x * 2654435761u, inside = 0u;
    for (uint i = 0u; i < samples; i++) {
        vec2 p;
        p.x = random(state);
        p.y = random(state);
        if (dot(p, p) < 1.0) inside++;
    }
    atomicAdd(hits[0], inside);
}
