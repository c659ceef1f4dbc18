#version 450
// The shader of embed.c and fallback.c.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };
layout(push_constant) uniform Factor { float factor; };

void main() {
    if (gl_GlobalInvocationID.x < values.length())
        values[gl_GlobalInvocationID.x] *= factor;
}
