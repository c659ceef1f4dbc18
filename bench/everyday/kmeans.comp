#version 450
// The nearest centre for each point, with as many dimensions as the push constants say.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer P { float points[]; };
layout(binding = 1) readonly buffer C { float centres[]; };
layout(binding = 2) writeonly buffer O { uint nearest[]; };
layout(push_constant) uniform Push { uint n; uint count; uint dimensions; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    float best = 1e30;
    uint choice = 0u;
    for (uint c = 0u; c < count; c++) {
        float far = 0.0;
        for (uint d = 0u; d < dimensions; d++) {
            float gap = points[i * dimensions + d] - centres[c * dimensions + d];
            far += gap * gap;
        }
        if (far < best) {
            best = far;
            choice = c;
        }
    }
    nearest[i] = choice;
}
