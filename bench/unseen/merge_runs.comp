#version 450
// A merge sort's step: each key finds its rank in the neighbouring run by binary search.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { uint keys[]; };
layout(binding = 1) writeonly buffer O { uint merged[]; };
layout(push_constant) uniform Push { uint n; uint run; };
void main() {
    uint i = gl_GlobalInvocationID.x, own = i / run, other = (own ^ 1u) * run, key = keys[i];
    uint low = 0u, high = run;
    while (low < high) {
        uint middle = (low + high) / 2u, seen = keys[other + middle];
        if (seen < key || (seen == key && (own & 1u) == 1u)) low = middle + 1u;
        else high = middle;
    }
    merged[(own & ~1u) * run + i % run + low] = key;
}
