#version 450
// One step of a bitonic sort over a whole buffer, with an invocation for each key.
layout(local_size_x = 256) in;
layout(binding = 0) buffer K { uint keys[]; };
layout(push_constant) uniform Push { uint n; uint run; uint gap; };
void main() {
    uint i = gl_GlobalInvocationID.x, partner = i ^ gap;
    if (partner <= i) return;
    uint a = keys[i], b = keys[partner];
    if ((a > b) == ((i & run) == 0u)) { keys[i] = b; keys[partner] = a; }
}
