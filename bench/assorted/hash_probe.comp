#version 450
// Looks keys up in a table with linear probing.
layout(local_size_x = 128) in;
struct Slot { uint key; uint value; };
layout(binding = 0) readonly buffer T { Slot slots[]; };
layout(binding = 1) readonly buffer Q { uint queries[]; };
layout(binding = 2) writeonly buffer O { uint found[]; };
layout(push_constant) uniform Push { uint n; uint capacity; };
void main() {
    uint i = gl_GlobalInvocationID.x, key = queries[i], at = (key * 2654435761u >> 8) & (capacity - 1u);
    while (true) {
        if (slots[at].key == key) { found[i] = slots[at].value; return; }
        if (slots[at].key == 0u) { found[i] = 0u; return; }
        at = (at + 1u) & (capacity - 1u);
    }
}
