#version 450
// Tests an array of bounding spheres against six planes, and picks a level of detail.
layout(local_size_x = 64) in;
struct Object { vec3 centre; float radius; uint mesh; uint flags; float near; float far; };
struct Draw { uint count; uint instances; uint first; int offset; uint object; };
layout(binding = 0) uniform View { vec4 planes[6]; vec4 eye; };
layout(binding = 1) readonly buffer I { Object objects[]; };
layout(binding = 2) writeonly buffer O { Draw draws[]; };
layout(push_constant) uniform Push { uint n; };
bool visible(Object o) {
    for (int i = 0; i < 6; i++)
        if (dot(planes[i].xyz, o.centre) + planes[i].w < -o.radius) return false;
    return true;
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    Object o = objects[i];
    vec3 away = o.centre - eye.xyz;
    uint level = dot(away, away) < o.near ? 0u : dot(away, away) < o.far ? 1u : 2u;
    draws[i] = Draw(3072u >> level, visible(o) ? 1u : 0u, o.mesh * 3u + level, 0, i);
}
