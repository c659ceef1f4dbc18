#version 450
// The nearest of a list of spheres along each pixel's ray, with a struct as the result of a call.
layout(local_size_x = 16, local_size_y = 8) in;
struct Sphere { vec3 centre; float radius; };
struct Hit { float t; int index; };
layout(binding = 0) readonly buffer S { Sphere spheres[]; };
layout(binding = 1) writeonly buffer O { float shade[]; };
layout(push_constant) uniform Push { uint size; int count; };
Hit trace(vec3 ray) {
    Hit hit = Hit(1e30, -1);
    for (int i = 0; i < count; i++) {
        float along = dot(spheres[i].centre, ray);
        float inside = along * along - dot(spheres[i].centre, spheres[i].centre) + spheres[i].radius * spheres[i].radius;
        if (inside < 0.0) continue;
        float t = along - sqrt(inside);
        if (t > 0.0 && t < hit.t) hit = Hit(t, i);
    }
    return hit;
}
void main() {
    vec3 ray = normalize(vec3(vec2(gl_GlobalInvocationID.xy) / float(size) - 0.5, 1.0));
    Hit hit = trace(ray);
    float light = 0.0;
    if (hit.index >= 0) light = max((spheres[hit.index].centre.z - ray.z * hit.t) / spheres[hit.index].radius, 0.0);
    shade[gl_GlobalInvocationID.y * size + gl_GlobalInvocationID.x] = light;
}
