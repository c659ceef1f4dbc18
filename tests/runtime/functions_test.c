/* Calls from the host into a module, and from a module into the host. */
#include "tests/support/kernels.h"

#include <stdatomic.h>

static test_module module(void)
{
    return test_assembly(test_read_file("tests/runtime/data/linkage.spvasm", nullptr));
}

typedef struct float3 {
    float x, y, z;
} float3;

static _Atomic uint32_t calls;

static float3 spread(int8_t small, double large, float3 vector)
{
    calls++;
    return (float3){vector.z + (float)small, vector.y * (float)large, vector.x};
}

static const lw_import import = {"spread", (void (*)(void))spread};

TEST_EACH(each_active_invocation_calls_the_host, 4)
{
    enum { GROUPS = 50, COUNT = GROUPS * 10 };
    lw_kernel_params params = {
        .imports = &import, .import_count = 1, .gang_width = _i & 2 ? 4 : 64, .plain = _i & 1};
    lw_kernel *kernel =
        test_kernel(test_context((lw_context_params){.threads = 3}), nullptr, test_params(module(), params));
    float data[COUNT] = {0};
    ck_assert_ok(test_run(kernel, GROUPS, data, sizeof data));
    ck_assert_uint_eq(calls, COUNT / 2);
    for (int i = 0; i < COUNT; i++)
        ck_assert_float_eq(data[i], i % 2 ? (2 - 3) + (float)i * 0.5F + 2 : 0);
}

TEST(names_an_import_that_was_not_given)
{
    lw_kernel_params params = test_params(module(), (lw_kernel_params){0});
    lw_kernel *kernel;
    ck_assert_fails(lw_kernel_create(test_context((lw_context_params){0}), &params, &kernel), LW_INVALID,
                    "spread");
}

TEST(the_host_calls_an_exported_function)
{
    lw_kernel_params params = {.function = "scale", .imports = &import, .import_count = 1};
    lw_kernel *kernel =
        test_kernel(test_context((lw_context_params){0}), nullptr, test_params(module(), params));
    float3 vector = {1, 2, 3}, result;
    float factor = 1.5F;
    ck_assert_ok(lw_call(kernel, (const void *[]){&vector, &factor}, &result, nullptr));
    ck_assert(result.x == 1.5F && result.y == 3 && result.z == 4.5F);
    ck_assert_fails(lw_call(kernel, (const void *[]){&vector, nullptr}, &result, nullptr), LW_INVALID,
                    "argument 1");
    ck_assert_fails(test_run(kernel, 1, nullptr, 0), LW_INVALID, "lw_call");
}
