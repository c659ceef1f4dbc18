/* Endless shaders end on a timeout or a cancel, and leave the context usable. */
#include "tests/support/kernels.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#define WIDE TEST_HEAD "layout(local_size_x = 100) in; uint me = gl_LocalInvocationIndex;\n"

/* data[0] is 0, and stays so. */
static const char *const endless[] = {
    WIDE "void main() { while (true) {} }",
    WIDE "void main() { uint x = data[0]; while (x != 1) x += 2; data[1] = x; }",
    WIDE "void main() { uint x = data[0] + me; while (x != 0x7001) x += 2 - me % 2; data[1] = x; }",
    WIDE "void main() { while (atomicAdd(data[0], 0) == 0) {} }",
    WIDE "shared uint s; void main() { while (data[0] == 0) { s = me; barrier(); } data[1] = s; }",
    WIDE "void main() { if (me == 99) { while (atomicAdd(data[0], 0) == 0) {} } barrier(); }",
    WIDE "void main() { uint x = me; for (uint i = 0; i < 4000000000u; i++) for (uint j = 0; j < "
         "4000000000u; j++)\n"
         "x = x * x + j; data[1] = x; }",
    WIDE "void main() { uint x = me; for (uint i = 0; i < 200; i++) for (uint j = 0; j < 200; j++)\n"
         "for (uint k = 0; k < 200; k++) for (uint l = 0; l < 200; l++) for (uint m = 0; m < 200; m++)\n"
         "for (uint n = 0; n < 200; n++) x = x * x + n; data[1] = x; }",
};

static lw_status run(lw_kernel *kernel, uint32_t side, uint32_t timeout_ms)
{
    uint32_t data[2] = {0};
    lw_binding binding = {.data = data, .size = sizeof data};
    return lw_dispatch(kernel, &(lw_dispatch_params){.groups = {side, side, side},
                                                     .bindings = &binding,
                                                     .binding_count = 1,
                                                     .timeout_ms = timeout_ms});
}

TEST_EACH(a_timeout_ends_every_kind_of_loop, 2 * TEST_COUNT(endless))
{
    lw_context *context = test_context((lw_context_params){.threads = 2});
    lw_kernel *kernel = test_kernel(context, endless[_i / 2], (lw_kernel_params){.plain = _i % 2});
    ck_assert_fails(run(kernel, 1, 5), LW_CANCELLED, "timeout of 5 ms");
    ck_assert_fails(run(kernel, 1000, 5), LW_CANCELLED, "timeout of 5 ms");
    test_check_ramp(test_kernel(context, test_ramp, (lw_kernel_params){0}), 100);
}

TEST(a_timeout_ends_a_vast_dispatch_without_loops)
{
    lw_kernel *kernel = test_kernel(test_context((lw_context_params){0}),
                                    WIDE "void main() { atomicAdd(data[1], me); }", (lw_kernel_params){0});
    ck_assert_int_eq(run(kernel, 1000000, 10), LW_CANCELLED);
}

TEST(a_short_timeout_is_not_held_up_by_a_long_one)
{
    lw_context *context = test_context((lw_context_params){0});
    lw_kernel *quick = test_kernel(context, test_ramp, (lw_kernel_params){0});
    lw_kernel *slow = test_kernel(context, endless[1], (lw_kernel_params){0});
    for (int round = 0; round < 3; round++) {
        ck_assert_ok(run(quick, 1, UINT32_MAX));
        ck_assert_int_eq(run(slow, 1, 1), LW_CANCELLED);
    }
}

static lw_context *cancelled;

static void cancel(int number)
{
    (void)number;
    lw_cancel(cancelled); // NOLINT(bugprone-signal-handler): it is async-signal-safe
}

#if !TEST_THREAD_SANITIZER /* which holds a signal back while generated code runs */
TEST(a_signal_handler_may_cancel)
{
    cancelled = test_context((lw_context_params){.threads = 3});
    lw_kernel *kernel = test_kernel(cancelled, endless[1], (lw_kernel_params){0});
    signal(SIGALRM, cancel);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, nullptr);
    lw_status status = run(kernel, 4, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, nullptr);
    ck_assert_fails(status, LW_CANCELLED, "cancelled");
}
#endif

TEST(a_cancel_spares_later_dispatches)
{
    cancelled = test_context((lw_context_params){0});
    lw_kernel *kernel = test_kernel(cancelled, test_ramp, (lw_kernel_params){0});
    test_check_ramp(kernel, 10);
    cancel(0);
    test_check_ramp(kernel, 10);
}

static void *run_endlessly(void *kernel)
{
    return run(kernel, 2, 0) == LW_CANCELLED ? kernel : nullptr;
}

TEST(a_timeout_ends_its_own_dispatch_alone)
{
    lw_context *context = test_context((lw_context_params){.threads = 2});
    lw_kernel *kernel = test_kernel(context, endless[1], (lw_kernel_params){0});
    pthread_t other;
    void *result;
    ck_assert_int_eq(pthread_create(&other, nullptr, run_endlessly, kernel), 0);
    ck_assert_int_eq(run(kernel, 2, 20), LW_CANCELLED);
    test_check_ramp(test_kernel(context, test_ramp, (lw_kernel_params){0}), 1000);
    ck_assert_int_ne(pthread_tryjoin_np(other, &result), 0);
    do
        lw_cancel(context);
    while (pthread_tryjoin_np(other, &result) != 0);
    ck_assert_ptr_eq(result, kernel);
}
