#version 450
// An array of structs, each read, changed and written whole.
layout(local_size_x = 128) in;
struct Body { vec3 position; float radius; vec3 velocity; float age; vec4 spin; };
layout(binding = 0) readonly buffer I { Body before[]; };
layout(binding = 1) writeonly buffer O { Body after[]; };
layout(push_constant) uniform Push { uint n; float dt; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    Body body = before[i];
    body.velocity.y -= 9.8 * dt;
    body.position += body.velocity * dt;
    for (int axis = 0; axis < 3; axis++)
        if (abs(body.position[axis]) > 1.0 - 0.1 * body.radius) body.velocity[axis] *= -0.8;
    body.spin = normalize(body.spin + vec4(cross(body.velocity, body.spin.xyz) * dt, 0.0));
    body.age += dt;
    after[i] = body;
}
