#version 450
// For each 256-bit descriptor, the nearest of a set by Hamming distance.
layout(local_size_x = 64) in;
struct Descriptor { uvec4 low; uvec4 high; };
layout(binding = 0) readonly buffer Q { Descriptor queries[]; };
layout(binding = 1) readonly buffer S { Descriptor known[]; };
layout(binding = 2) writeonly buffer O { uint nearest[]; };
layout(push_constant) uniform Push { uint n; uint count; };
void main() {
    Descriptor q = queries[gl_GlobalInvocationID.x];
    int least = 257;
    uint best = 0u;
    for (uint k = 0u; k < count; k++) {
        ivec4 bits = bitCount(q.low ^ known[k].low) + bitCount(q.high ^ known[k].high);
        int differing = bits.x + bits.y + bits.z + bits.w;
        if (differing < least) { least = differing; best = k; }
    }
    nearest[gl_GlobalInvocationID.x] = best;
}
