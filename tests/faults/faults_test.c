/* What happens when the system says no. */
#include "tests/support/kernels.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static enum { NONE, NO_THREADS, DISK_FULL, READ_ONLY, KILLED_WHILE_WRITING } fault;

/* When above zero, the allocation that counts it down to zero fails. */
static thread_local int allocations_left;

static bool allocation_fails(void)
{
    return allocations_left > 0 && --allocations_left == 0;
}

#define WRAP(type, name, parameters, arguments, fails, result)                                               \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters                                                                            \
    {                                                                                                        \
        return (fails) ? (result) : __real_##name arguments;                                                 \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t size), (size), allocation_fails(), nullptr)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), allocation_fails(), nullptr)
WRAP(void *, realloc, (void *old, size_t size), (old, size), allocation_fails(), nullptr)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), allocation_fails(), nullptr)
WRAP(void *, mmap, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset), allocation_fails(), MAP_FAILED)
WRAP(int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*body)(void *), void *user),
     (thread, how, body, user), fault == NO_THREADS, EAGAIN)
WRAP(int, mkostemp, (char *name, int flags), (name, flags), fault == READ_ONLY, (errno = EROFS, -1))
/* clang-format on */

ssize_t __real_write(int file, const void *data, size_t size);

ssize_t __wrap_write(int file, const void *data, size_t size)
{
    ssize_t written =
        __real_write(file, data, fault == DISK_FULL || fault == KILLED_WHILE_WRITING ? size / 2 : size);
    if (fault == KILLED_WHILE_WRITING)
        raise(SIGKILL);
    return written;
}

static void ignore(void *user, const lw_message *message)
{
    (void)user, (void)message;
}

/* Asserts nothing, since Check allocates too. */
static lw_status use_everything(lw_kernel_params params, uint32_t data[2])
{
    lw_context *context;
    lw_kernel *kernel = nullptr;
    uint64_t address;
    lw_status status = lw_context_create(&(lw_context_params){.threads = 1, .on_message = ignore}, &context);
    if (status == LW_OK)
        status = lw_cache_create(&params.cache);
    if (status == LW_OK)
        status = lw_address_create(context, data, sizeof *data, &address);
    if (status == LW_OK)
        status = lw_kernel_create(context, &params, &kernel);
    if (status == LW_OK)
        status = test_run(kernel, 1, data, 2 * sizeof *data);
    lw_kernel_destroy(&kernel);
    lw_cache_destroy(&params.cache);
    lw_context_destroy(&context);
    return status;
}

/* The code comes from the cache, since LLVM itself cannot survive a failed allocation. */
TEST_EACH(every_failed_allocation_gives_an_error, 2)
{
    const char *glsl = TEST_HEAD "#extension GL_EXT_debug_printf : require\n"
                                 "layout(local_size_x = 3) in; shared uint cell;\n"
                                 "void main() { cell = 7; barrier(); debugPrintfEXT(\"%u\", cell);\n"
                                 "data[gl_LocalInvocationIndex] = cell; }";
    lw_kernel_params params = test_params(test_glsl_debug(glsl), (lw_kernel_params){.check = _i});
    ck_assert_ok(use_everything(params, (uint32_t[2]){0}));
    params.cached_only = true;
    int refusals = 0;
    for (int nth = 1, unspent = 0; !unspent; nth++) {
        uint32_t data[2] = {0};
        allocations_left = nth;
        lw_status status = use_everything(params, data);
        unspent = allocations_left;
        allocations_left = 0;
        if (status == LW_OK)
            ck_assert_uint_eq(data[1], 7);
        else
            ck_assert_msg(status == LW_OUT_OF_MEMORY || strstr(lw_last_error(), "in no cache"), "%s",
                          lw_last_error());
        refusals += status == LW_OUT_OF_MEMORY;
    }
    ck_assert_int_ge(refusals, 10);
}

static void count_task(void *user, uint64_t index)
{
    (void)index;
    ++*(_Atomic int *)user;
}

TEST(a_thread_that_cannot_start_gives_an_error)
{
    lw_context *context = test_context((lw_context_params){.threads = 4});
    lw_kernel *kernel = test_kernel(context, test_ramp, (lw_kernel_params){0});
    lw_binding nothing = {0};
    lw_dispatch_params timed = {
        .groups = {1, 1, 1}, .bindings = &nothing, .binding_count = 1, .timeout_ms = 100000};
    _Atomic int tasks = 0;
    fault = NO_THREADS;
    ck_assert_fails(test_run(kernel, 1000000, nullptr, 0), LW_OUT_OF_MEMORY, "cannot start a thread");
    ck_assert_fails(lw_dispatch(kernel, &timed), LW_OUT_OF_MEMORY, "cannot start a thread");
    lw_parallel_for(context, 100, count_task, &tasks);
    ck_assert_int_eq(tasks, 100);
    fault = NONE;
    ck_assert_ok(lw_dispatch(kernel, &timed));
    test_check_ramp(kernel, 10000);
}

TEST_EACH(a_failed_write_to_the_cache_loses_nothing, 3)
{
    lw_context *context = test_context((lw_context_params){.threads = 1});
    lw_kernel_params params = test_params(test_glsl(test_ramp), (lw_kernel_params){0});
    pid_t child = fork();
    if (child == 0) {
        lw_kernel *kernel;
        fault = DISK_FULL + _i;
        _exit(lw_kernel_create(context, &params, &kernel));
    }
    bool killed = DISK_FULL + _i == KILLED_WHILE_WRITING;
    ck_assert_int_eq(test_wait(child), killed ? 128 + SIGKILL : LW_OK);

    char pattern[PATH_MAX];
    glob_t leftovers = {0};
    snprintf(pattern, sizeof pattern, "%s/*/*", lw_context_describe(context)->cache_dir);
    glob(pattern, 0, nullptr, &leftovers);
    ck_assert_uint_eq(leftovers.gl_pathc, killed);
    globfree(&leftovers);
    for (int round = 0; round < 2; round++) {
        lw_kernel *kernel = test_kernel(context, nullptr, params);
        ck_assert_int_eq(lw_kernel_describe(kernel).from_cache, round);
        test_check_ramp(kernel, 2);
    }
}
