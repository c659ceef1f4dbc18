#version 450
// A grid of masses, each pulled by springs to its four neighbours.
layout(local_size_x = 10, local_size_y = 10) in;
struct Mass { vec4 position; vec4 velocity; };
layout(binding = 0) readonly buffer I { Mass before[]; };
layout(binding = 1) writeonly buffer O { Mass after[]; };
layout(push_constant) uniform Push { uint side; };
vec3 pull(vec3 from, uint other) {
    vec3 d = before[other].position.xyz - from;
    return normalize(d) * (length(d) - 0.5);
}
void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    uint i = p.y * side + p.x;
    vec3 at = before[i].position.xyz, force = vec3(0.0, -1.0, 0.0);
    if (p.x > 0u) force += pull(at, i - 1u);
    if (p.x < side - 1u) force += pull(at, i + 1u);
    if (p.y > 0u) force += pull(at, i - side);
    if (p.y < side - 1u) force += pull(at, i + side);
    vec3 velocity = before[i].velocity.xyz + 0.01 * force;
    after[i] = Mass(vec4(at + 0.01 * velocity, 1.0), vec4(velocity, 0.0));
}
