#version 450
// A seven-point stencil on a cube, whose faces stay as they are.
layout(local_size_x = 8, local_size_y = 8, local_size_z = 4) in;
layout(binding = 0) readonly buffer I { float before[]; };
layout(binding = 1) writeonly buffer O { float after[]; };
layout(push_constant) uniform Push { uint n; };
uint at(uvec3 p) { return p.x + n * (p.y + n * p.z); }
void main() {
    uvec3 p = gl_GlobalInvocationID;
    if (any(equal(p, uvec3(0u))) || any(greaterThanEqual(p, uvec3(n - 1u)))) return;
    after[at(p)] = (before[at(p - uvec3(1, 0, 0))] + before[at(p + uvec3(1, 0, 0))] +
                    before[at(p - uvec3(0, 1, 0))] + before[at(p + uvec3(0, 1, 0))] +
                    before[at(p - uvec3(0, 0, 1))] + before[at(p + uvec3(0, 0, 1))]) / 6.0;
}
