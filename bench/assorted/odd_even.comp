#version 450
// Sorts each block of 128 keys by odd-even transposition.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { uint keys[]; };
layout(binding = 1) writeonly buffer O { uint sorted[]; };
shared uint block[128];
void main() {
    uint t = gl_LocalInvocationID.x, start = gl_WorkGroupID.x * 128u;
    block[t] = keys[start + t];
    block[t + 64u] = keys[start + t + 64u];
    barrier();
    for (uint round = 0u; round < 128u; round++) {
        uint i = 2u * t + (round & 1u);
        if (i < 127u) {
            uint low = block[i], high = block[i + 1u];
            if (low > high) { block[i] = high; block[i + 1u] = low; }
        }
        barrier();
    }
    sorted[start + t] = block[t];
    sorted[start + t + 64u] = block[t + 64u];
}
