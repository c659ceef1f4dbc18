/* Short ways through the public API. What these make is destroyed when the test ends, and any failure fails
 * it. */
#ifndef LW_TEST_KERNELS_H
#define LW_TEST_KERNELS_H

#include "tests/support/test.h"

#define TEST_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The start of a shader with `uint data[]` at binding 0. */
#define TEST_HEAD "#version 460\nlayout(binding = 0) buffer Data { uint data[]; };\n"

/* Sets each element to three times its index plus one, 64 to a workgroup. */
extern const char test_ramp[];
void test_check_ramp(lw_kernel *kernel, uint32_t groups);

lw_context *test_context(lw_context_params params);
/* `params` with the module filled in. */
lw_kernel_params test_params(test_module module, lw_kernel_params params);
/* With `glsl` NULL, `params` holds the module. */
lw_kernel *test_kernel(lw_context *context, const char *glsl, lw_kernel_params params);

/* Dispatches workgroups along x, with the memory at binding 0. */
lw_status test_run(lw_kernel *kernel, uint32_t groups, void *data, size_t size);
uint32_t *test_zeros(size_t count);

/* Waits for a forked child, and returns its exit status, or 128 plus the signal that ended it. */
int test_wait(pid_t child);

#define ck_assert_fails(call, status, words)                                                                 \
    do {                                                                                                     \
        ck_assert_int_eq(call, status);                                                                      \
        ck_assert_msg(strstr(lw_last_error(), words), "\"%s\" lacks \"%s\"", lw_last_error(), words);        \
    } while (0)

#endif
