#version 450
// Blends four bones' matrices for each vertex.
layout(local_size_x = 128) in;
struct Vertex { vec3 position; uint bones; vec4 weights; };
layout(binding = 0) readonly buffer B { mat4 bones[]; };
layout(binding = 1) readonly buffer V { Vertex vertices[]; };
layout(binding = 2) writeonly buffer O { vec4 moved[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
    Vertex v = vertices[gl_GlobalInvocationID.x];
    vec4 sum = vec4(0.0);
    for (int k = 0; k < 4; k++) sum += v.weights[k] * (bones[v.bones >> 8 * k & 63u] * vec4(v.position, 1.0));
    moved[gl_GlobalInvocationID.x] = sum;
}
