#version 450
// Alpha blending of packed 8-bit pixels.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer F { uint front[]; };
layout(binding = 1) readonly buffer B { uint back[]; };
layout(binding = 2) writeonly buffer O { uint blended[]; };
layout(push_constant) uniform Push { uint n; float opacity; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    vec4 over = unpackUnorm4x8(front[i]), under = unpackUnorm4x8(back[i]);
    blended[i] = packUnorm4x8(vec4(mix(under.rgb, over.rgb, over.a * opacity), 1.0));
}
