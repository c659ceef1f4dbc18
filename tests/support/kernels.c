#include "tests/support/kernels.h"

#include <stdlib.h>
#include <sys/wait.h>

enum { RAMP_GROUP = 64 };

const char test_ramp[] = TEST_HEAD "layout(local_size_x = 64) in;\n"
                                   "void main() { uint i = gl_GlobalInvocationID.x; data[i] = 3 * i + 1; }";

void test_check_ramp(lw_kernel *kernel, uint32_t groups)
{
    size_t count = (size_t)groups * RAMP_GROUP, right = 0;
    uint32_t *data = calloc(count, sizeof *data);
    ck_assert_ok(test_run(kernel, groups, data, count * sizeof *data));
    while (right < count && data[right] == 3 * right + 1)
        right++;
    free(data);
    ck_assert_uint_eq(right, count);
}

static void destroy_context(void *context)
{
    lw_context_destroy(&(lw_context *){context});
}

static void destroy_kernel(void *kernel)
{
    lw_kernel_destroy(&(lw_kernel *){kernel});
}

lw_context *test_context(lw_context_params params)
{
    lw_context *context;
    ck_assert_ok(lw_context_create(&params, &context));
    return test_defer(destroy_context, context);
}

lw_kernel_params test_params(test_module module, lw_kernel_params params)
{
    params.words = module.words;
    params.word_count = module.word_count;
    return params;
}

lw_kernel *test_kernel(lw_context *context, const char *glsl, lw_kernel_params params)
{
    lw_kernel *kernel;
    params = glsl ? test_params(test_glsl(glsl), params) : params;
    ck_assert_ok(lw_kernel_create(context, &params, &kernel));
    return test_defer(destroy_kernel, kernel);
}

lw_status test_run(lw_kernel *kernel, uint32_t groups, void *data, size_t size)
{
    lw_binding binding = {.data = data, .size = size};
    return lw_dispatch(
        kernel, &(lw_dispatch_params){.groups = {groups, 1, 1}, .bindings = &binding, .binding_count = 1});
}

uint32_t *test_zeros(size_t count)
{
    return test_keep(calloc(count, sizeof(uint32_t)));
}

int test_wait(pid_t child)
{
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
