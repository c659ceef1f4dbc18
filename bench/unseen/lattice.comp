#version 450
// A lattice Boltzmann step on a torus: nine populations stream in, and relax.
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) readonly buffer I { float before[]; };
layout(binding = 1) writeonly buffer O { float after[]; };
layout(push_constant) uniform Push { int side; };
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    float f[9], density = 0.0;
    vec2 flow = vec2(0.0);
    for (int k = 0; k < 9; k++) {
        ivec2 e = ivec2(k % 3 - 1, k / 3 - 1), from = (p - e + side) % side;
        f[k] = before[(k * side + from.y) * side + from.x];
        density += f[k];
        flow += f[k] * vec2(e);
    }
    flow /= density;
    for (int k = 0; k < 9; k++) {
        vec2 e = vec2(k % 3 - 1, k / 3 - 1);
        float along = dot(e, flow), weight = (e.x == 0.0 ? 4.0 : 1.0) * (e.y == 0.0 ? 4.0 : 1.0) / 36.0;
        float calm = weight * density * (1.0 + 3.0 * along + 4.5 * along * along - 1.5 * dot(flow, flow));
        after[(k * side + p.y) * side + p.x] = mix(f[k], calm, 1.2);
    }
}
