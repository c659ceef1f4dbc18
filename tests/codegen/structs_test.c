/* Arrays of structs are transposed on their way in and out, by shuffles that depend on the number of members.
 */
#include "tests/support/kernels.h"

#include <stdio.h>

enum { MOST_MEMBERS = 16, GROUPS = 3, USED = 150, SIZE = 64 * GROUPS };

static const char *const cpus[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4"};

static const char source[] = "#version 460\nlayout(local_size_x = 64) in;\nconst uint N = %u;\n"
                             "struct S { uint m[N]; }; layout(binding = 0) buffer Data { S data[]; };\n"
                             "void main() { uint i = gl_GlobalInvocationID.x; if (i >= %u) return;\n"
                             "S from = data[i], to;\n"
                             "for (uint k = 0; k < N; k++) to.m[k] = from.m[(k + 1) %% N] * (k + 2) + i;\n"
                             "data[i] = to; }";

TEST_EACH(each_member_of_each_struct_keeps_its_place, TEST_COUNT(cpus))
{
    lw_context *context = test_context((lw_context_params){.cpu = cpus[_i]});
    for (uint32_t members = 2; members <= MOST_MEMBERS; members++) {
        char glsl[sizeof source + 16];
        snprintf(glsl, sizeof glsl, source, members, USED);
        uint32_t count = SIZE * members, *data = test_zeros(count);
        for (uint32_t at = 0; at < count; at++)
            data[at] = at;
        ck_assert_int_eq(
            test_run(test_kernel(context, glsl, (lw_kernel_params){0}), GROUPS, data, count * sizeof *data),
            LW_OK);
        for (uint32_t at = 0; at < count; at++) {
            uint32_t i = at / members, k = at % members;
            ck_assert_uint_eq(data[at], i < USED ? (i * members + (k + 1) % members) * (k + 2) + i : at);
        }
    }
}
