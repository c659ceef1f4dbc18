#version 450
// An activation over a grid-stride loop, with few workgroups.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { float y[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
    for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * 256u) y[i] = max(x[i], 0.1 * x[i]);
}
