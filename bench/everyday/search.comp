#version 450
// A binary search per invocation: dependent gathers.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer S { uint sorted[]; };
layout(binding = 1) readonly buffer Q { uint queries[]; };
layout(binding = 2) writeonly buffer O { uint places[]; };
layout(push_constant) uniform Push { uint n; uint length; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    uint wanted = queries[i], low = 0u, high = length;
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (sorted[middle] < wanted) low = middle + 1u; else high = middle;
    }
    places[i] = low;
}
