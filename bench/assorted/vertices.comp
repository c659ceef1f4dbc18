#version 450
// As HLSL compilers write byte-address buffers: 24-byte vertices, moved by a matrix in a uniform buffer.
layout(local_size_x = 64) in;
layout(binding = 0) uniform Params { mat4 model; };
layout(binding = 1) readonly buffer I { uint before[]; };
layout(binding = 2) writeonly buffer O { uint after[]; };
layout(push_constant) uniform Push { uint n; };
vec3 load3(uint address) {
    uint word = address >> 2;
    return uintBitsToFloat(uvec3(before[word], before[word + 1u], before[word + 2u]));
}
void store3(uint address, vec3 v) {
    for (uint k = 0u; k < 3u; k++) after[(address >> 2) + k] = floatBitsToUint(v[k]);
}
void main() {
    if (gl_GlobalInvocationID.x >= n) return;
    uint address = gl_GlobalInvocationID.x * 24u;
    store3(address, (model * vec4(load3(address), 1.0)).xyz);
    store3(address + 12u, normalize(mat3(model) * load3(address + 12u)));
}
