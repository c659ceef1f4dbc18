#version 450
// A matrix product on arrays of vec4: four rows of four columns per invocation, with no shared memory.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) writeonly buffer C { vec4 c[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
    uint quads = n / 4u, column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y * 4u;
    vec4 sums[4] = vec4[](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    for (uint k = 0u; k < quads; k++) {
        uint first = 4u * k * quads + column;
        mat4 block = mat4(b[first], b[first + quads], b[first + 2u * quads], b[first + 3u * quads]);
        for (uint i = 0u; i < 4u; i++) sums[i] += block * a[(row + i) * quads + k];
    }
    for (uint i = 0u; i < 4u; i++) c[(row + i) * quads + column] = sums[i];
}
