#version 450
// One pass of a separable blur on vec4 pixels, from a shared row with an apron.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer I { vec4 source[]; };
layout(binding = 1) writeonly buffer O { vec4 blurred[]; };
layout(push_constant) uniform Push { int width; int height; };
const int RADIUS = 4;
const float WEIGHTS[5] = float[](0.227, 0.1946, 0.1216, 0.054, 0.0162);
shared vec4 line[128 + 2 * RADIUS];
void main() {
    int lane = int(gl_LocalInvocationID.x), x = int(gl_GlobalInvocationID.x), row = int(gl_WorkGroupID.y) * width;
    line[lane + RADIUS] = source[row + x];
    if (lane < RADIUS) {
        line[lane] = source[row + max(x - RADIUS, 0)];
        line[lane + 128 + RADIUS] = source[row + min(x + 128, width - 1)];
    }
    barrier();
    vec4 sum = vec4(0.0);
    for (int k = -RADIUS; k <= RADIUS; k++) sum += WEIGHTS[abs(k)] * line[lane + RADIUS + k];
    blurred[row + x] = sum;
}
