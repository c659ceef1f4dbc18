#version 450
// The place of each row's largest value: a reduction of pairs, in two shared arrays.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { uint places[]; };
layout(push_constant) uniform Push { uint rows; uint columns; };
shared float best[128];
shared uint place[128];
void main() {
    uint lane = gl_LocalInvocationID.x, own_place = 0u;
    float own = -1e30;
    for (uint j = lane; j < columns; j += 128u) {
        float v = x[gl_WorkGroupID.x * columns + j];
        if (v > own) { own = v; own_place = j; }
    }
    best[lane] = own;
    place[lane] = own_place;
    for (uint reach = 64u; reach > 0u; reach >>= 1) {
        barrier();
        if (lane < reach && best[lane + reach] > best[lane]) {
            best[lane] = best[lane + reach];
            place[lane] = place[lane + reach];
        }
    }
    if (lane == 0u) places[gl_WorkGroupID.x] = place[0];
}
