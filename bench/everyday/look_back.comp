#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// A prefix sum of a whole array in one dispatch: each workgroup waits for the sums of those before it.
// Flags grow from one dispatch to the next, so that nothing needs clearing.
layout(local_size_x = 256) in;
struct Tile { uint flag, sum, prefix; };
layout(binding = 0) readonly buffer I { uvec4 x[]; };
layout(binding = 1) coherent buffer S { uint tickets; Tile tiles[]; };
layout(binding = 2) writeonly buffer O { uvec4 sums[]; };
layout(push_constant) uniform Push { uint n; };
shared uint ticket, before, partial[64];
void main() {
    uint lane = gl_LocalInvocationID.x;
    if (lane == 0u) ticket = atomicAdd(tickets, 1u);
    barrier();
    uint tile = ticket % gl_NumWorkGroups.x, has_sum = ticket / gl_NumWorkGroups.x * 2u + 1u;
    uvec4 own = x[tile * 256u + lane];
    own.y += own.x; own.z += own.y; own.w += own.z;
    uint lower = subgroupExclusiveAdd(own.w);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1u) partial[gl_SubgroupID] = lower + own.w;
    barrier();
    if (lane == 0u) {
        uint total = 0u, earlier = 0u;
        for (uint i = 0u; i < gl_NumSubgroups; i++) {
            uint part = partial[i];
            partial[i] = total;
            total += part;
        }
        tiles[tile].sum = total;
        memoryBarrierBuffer();
        atomicExchange(tiles[tile].flag, has_sum);
        for (int back = int(tile) - 1; back >= 0;) {
            uint flag = atomicOr(tiles[back].flag, 0u);
            memoryBarrierBuffer();
            if (flag > has_sum) {
                earlier += tiles[back].prefix;
                break;
            }
            if (flag == has_sum) earlier += tiles[back--].sum;
        }
        tiles[tile].prefix = earlier + total;
        memoryBarrierBuffer();
        atomicExchange(tiles[tile].flag, has_sum + 1u);
        before = earlier;
    }
    barrier();
    sums[tile * 256u + lane] = own + (before + partial[gl_SubgroupID] + lower);
}
