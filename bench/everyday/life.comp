#version 450
// The game of life on a torus: indices wrap by a size known only at run time.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer I { uint cells[]; };
layout(binding = 1) writeonly buffer O { uint next[]; };
layout(push_constant) uniform Push { uint width; uint height; };
uint alive(uint x, uint y) { return cells[(y % height) * width + x % width]; }
void main() {
    uint x = gl_GlobalInvocationID.x + width, y = gl_GlobalInvocationID.y + height;
    uint around = alive(x - 1u, y - 1u) + alive(x, y - 1u) + alive(x + 1u, y - 1u) + alive(x - 1u, y) +
                  alive(x + 1u, y) + alive(x - 1u, y + 1u) + alive(x, y + 1u) + alive(x + 1u, y + 1u);
    uint i = gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x;
    switch (around) {
    case 2u: next[i] = cells[i]; break;
    case 3u: next[i] = 1u; break;
    default: next[i] = 0u;
    }
}
