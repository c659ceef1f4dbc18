#version 450
// One step of Floyd and Warshall's shortest paths, in place.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer D { uint far[]; };
layout(push_constant) uniform Push { uint n; uint via; };
void main() {
    uint from = gl_GlobalInvocationID.y, to = gl_GlobalInvocationID.x;
    uint detour = far[from * n + via] + far[via * n + to];
    if (detour < far[from * n + to]) far[from * n + to] = detour;
}
