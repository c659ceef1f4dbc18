// Inputs that every device computes alike: integer hashes, and floats made of them without rounding.
uint hash(uint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

uint random_bits(uint stream) {
    return hash((gl_GlobalInvocationID.y * 4096 + gl_GlobalInvocationID.x) * 64 + stream + 1);
}

// From `low` up to `low + width`, in 2^20 steps. `width` is a power of two, and `low` a small multiple of a step.
float random(uint stream, float low, float width) {
    return float(random_bits(stream) >> 12) / 1048576.0 * width + low;
}
