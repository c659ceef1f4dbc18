#version 450
// Each workgroup sorts 512 keys in shared memory, a pair per invocation.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { uint keys[]; };
layout(binding = 1) writeonly buffer O { uint sorted[]; };
layout(push_constant) uniform Push { uint n; };
shared uint run[512];
void main() {
    uint lane = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 512u;
    run[lane] = keys[first + lane];
    run[lane + 256u] = keys[first + lane + 256u];
    for (uint size = 2u; size <= 512u; size <<= 1)
        for (uint reach = size >> 1; reach > 0u; reach >>= 1) {
            barrier();
            uint low = 2u * lane - (lane & (reach - 1u)), a = run[low], b = run[low + reach];
            if ((a > b) == ((low & size) == 0u)) {
                run[low] = b;
                run[low + reach] = a;
            }
        }
    barrier();
    sorted[first + lane] = run[lane];
    sorted[first + lane + 256u] = run[lane + 256u];
}
