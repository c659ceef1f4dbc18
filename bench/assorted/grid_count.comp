#version 450
// Particles counted into the cells of a grid, straight in the buffer.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer P { vec2 positions[]; };
layout(binding = 1) buffer O { uint counts[]; };
layout(push_constant) uniform Push { uint n; int side; };
void main() {
    if (gl_GlobalInvocationID.x >= n) return;
    ivec2 cell = clamp(ivec2(positions[gl_GlobalInvocationID.x] * float(side)), 0, side - 1);
    atomicAdd(counts[cell.y * side + cell.x], 1u);
}
