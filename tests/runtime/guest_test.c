/* Lanewise leaves its host's process as it found it. */
#include "tests/support/kernels.h"

#include <dlfcn.h>
#include <fenv.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { LINE = 1024 };

/* Its first dispatch starts the workers, since nothing tells how long the loop is. */
static const char looping[] =
    TEST_HEAD "void main() { uint x = 1; for (uint i = 0; i < data[0]; i++) x *= x + 2; data[1] = x; }";

static lw_context *busy_context(void)
{
    lw_context *context = test_context((lw_context_params){.threads = 3});
    uint32_t data[2] = {0};
    lw_binding binding = {.data = data, .size = sizeof data};
    ck_assert_ok(lw_dispatch(
        test_kernel(context, looping, (lw_kernel_params){0}),
        &(lw_dispatch_params){
            .groups = {1, 100, 1}, .bindings = &binding, .binding_count = 1, .timeout_ms = 100000}));
    return context;
}

static size_t count_lines(const char *pattern, const char *words)
{
    glob_t found = {0};
    size_t count = 0;
    glob(pattern, 0, nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "r");
        for (char line[LINE]; file && fgets(line, sizeof line, file);)
            count += strstr(line, words) != nullptr;
        if (file)
            fclose(file);
    }
    globfree(&found);
    return count;
}

TEST(installs_no_signal_handler)
{
    struct sigaction before[NSIG] = {0}, after;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, nullptr, &before[number]);
    busy_context();
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, nullptr, &after) == 0)
            ck_assert(after.sa_handler == before[number].sa_handler);
}

TEST(its_threads_take_none_of_the_hosts_signals)
{
    busy_context();
    ck_assert_uint_eq(count_lines("/proc/self/task/*/comm", "lanewise"), 3);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
    /* A thread that took it would end the process. */
    kill(getpid(), SIGUSR1);
    ck_assert_int_eq(sigwaitinfo(&set, nullptr), SIGUSR1);
}

TEST(idle_workers_sleep)
{
    busy_context();
    while (count_lines("/proc/self/task/*/stat", "(lanewise) S") < 2)
        usleep(1000);
}

TEST(no_page_is_writable_and_executable)
{
    size_t before = count_lines("/proc/self/maps", " rwx");
    busy_context();
    ck_assert_uint_eq(count_lines("/proc/self/maps", " rwx"), before);
}

TEST_EACH(the_float_state_neither_changes_nor_matters, 2)
{
    enum { GROUPS = 4000, FLUSH_TO_ZERO = 0x8040 };
    test_module module =
        test_glsl("#version 460\nlayout(binding = 0) buffer Data { vec4 data[]; };\n"
                  "layout(constant_id = 0) const uint big = 16777217;\n"
                  "void main() { vec4 v = data[gl_WorkGroupID.x];\n"
                  "data[gl_WorkGroupID.x] = vec4(v.x + v.y, v.z + v.z, v.x / v.w, float(big)); }");
    static const uint32_t input[] = {0x3f800000, 0x30000000, 1, 0},
                          output[] = {0x3f800000, 2, 0x7f800000, 0x4b800000};
    uint32_t (*data)[4] = test_keep(malloc(GROUPS * sizeof input));
    for (int i = 0; i < GROUPS; i++)
        memcpy(data[i], input, sizeof input);

    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_INEXACT);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO);
    const unsigned state = _mm_getcsr();
#endif
    lw_kernel *kernel = test_kernel(test_context((lw_context_params){.threads = 1 + 2 * (uint32_t)_i}),
                                    nullptr, test_params(module, (lw_kernel_params){0}));
    ck_assert_ok(test_run(kernel, GROUPS, data, GROUPS * sizeof input));
#ifdef __x86_64__
    ck_assert_uint_eq(_mm_getcsr(), state);
#endif
    ck_assert(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetenv(FE_DFL_ENV);
    for (int i = 0; i < GROUPS; i++)
        ck_assert_mem_eq(data[i], output, sizeof output);
}

typedef struct errand {
    lw_context *context;
    lw_kernel_params params;
    lw_kernel *common;
    int right;
} errand;

enum { ERRAND_ROUNDS = 3, ERRAND_GROUPS = 300 };

static bool gives_ramp(lw_kernel *kernel)
{
    const size_t count = (size_t)ERRAND_GROUPS * 64;
    uint32_t *data = calloc(count, sizeof *data);
    bool right = test_run(kernel, ERRAND_GROUPS, data, count * sizeof *data) == LW_OK;
    for (uint32_t i = 0; i < count; i++)
        right &= data[i] == 3 * i + 1;
    free(data);
    return right;
}

static void *compile_and_run(void *user)
{
    errand *e = user;
    for (int round = 0; round < ERRAND_ROUNDS; round++) {
        lw_kernel *kernel;
        e->params.gang_width = 4U << round;
        e->right += lw_kernel_create(e->context, &e->params, &kernel) == LW_OK && gives_ramp(kernel) &&
                    gives_ramp(e->common);
        lw_kernel_destroy(&kernel);
    }
    return nullptr;
}

TEST(eight_threads_compile_and_dispatch_at_once)
{
    lw_context *context = test_context((lw_context_params){.threads = 3});
    lw_cache *cache;
    ck_assert_ok(lw_cache_create(&cache));
    errand errands[8] = {
        {context, test_params(test_glsl(test_ramp), (lw_kernel_params){.cache = cache}), nullptr, 0}};
    errands[0].common = test_kernel(context, nullptr, errands[0].params);
    pthread_t threads[TEST_COUNT(errands)];
    for (size_t i = 1; i < TEST_COUNT(errands); i++) {
        errands[i] = errands[0];
        errands[i].params.plain = i % 2;
    }
    for (size_t i = 0; i < TEST_COUNT(errands); i++)
        ck_assert_int_eq(pthread_create(&threads[i], nullptr, compile_and_run, &errands[i]), 0);
    for (size_t i = 0; i < TEST_COUNT(errands); i++) {
        pthread_join(threads[i], nullptr);
        ck_assert_int_eq(errands[i].right, ERRAND_ROUNDS);
    }
    lw_cache_destroy(&cache);
}

TEST_EACH(a_small_stack_is_enough_for_large_private_arrays, 2)
{
    const char *glsl =
        TEST_HEAD "layout(local_size_x = 64) in;\n"
                  "void main() { uint i = gl_GlobalInvocationID.x, big[20000];\n"
                  "big[i] = 3 * i; big[i + 1] = 1; barrier(); data[i] = big[i + data[i]] + big[i + 1]; }";
    lw_context *context = test_context((lw_context_params){.threads = 1});
    errand e = {context, test_params(test_glsl(glsl), (lw_kernel_params){.plain = _i}),
                test_kernel(context, test_ramp, (lw_kernel_params){0}), 0};
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    ck_assert_int_eq(pthread_create(&thread, &small, compile_and_run, &e), 0);
    pthread_join(thread, nullptr);
    ck_assert_int_eq(e.right, ERRAND_ROUNDS);
}

#if !TEST_SANITIZED /* The sanitizers have their own allocator and leak check, and keep libraries loaded. */
typedef struct repeat {
    void (*cycle)(void *user);
    void *user;
    long times;
} repeat;

static void *run_cycles(void *user)
{
    const repeat *r = user;
    for (long i = 0; i < r->times; i++)
        r->cycle(r->user);
    return nullptr;
}

/* On a thread of its own, because malloc counts the blocks that a live thread has cached as in use. */
static size_t heap_after(repeat r)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, nullptr, run_cycles, &r), 0);
    pthread_join(thread, nullptr);
    return mallinfo2().uordblks;
}

static void check_no_growth(void (*cycle)(void *user), void *user, long times)
{
    enum { WARM_UP = 3, SLACK_BYTES = 8 << 10 };
    size_t heap = heap_after((repeat){cycle, user, WARM_UP}),
           mappings = count_lines("/proc/self/maps", "xp ");
    ck_assert_uint_le(heap_after((repeat){cycle, user, times}), heap + SLACK_BYTES);
    ck_assert_uint_eq(count_lines("/proc/self/maps", "xp "), mappings);
}

static void compile_once(void *params)
{
    lw_context *context;
    lw_kernel *kernel;
    ck_assert_ok(lw_context_create(&(lw_context_params){.threads = 1, .no_cache = true}, &context));
    ck_assert_ok(lw_kernel_create(context, params, &kernel));
    test_check_ramp(kernel, 1);
    lw_kernel_destroy(&kernel);
    lw_context_destroy(&context);
}

TEST(compiling_again_and_again_takes_no_more_memory)
{
    const char *cycles = getenv("LANEWISE_TEST_CYCLES");
    lw_kernel_params params = test_params(test_glsl(test_ramp), (lw_kernel_params){0});
    check_no_growth(compile_once, &params, cycles ? strtol(cycles, nullptr, 10) : 150);
}

#define FIND(library, name) ((typeof(name) *)dlsym(library, #name))

static char second_copy[LINE];

static void load_run_and_unload(void *params)
{
    void *library = dlopen(second_copy, RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    ck_assert_ptr_null(dlsym(library, "LLVMContextCreate"));
    lw_context *context;
    lw_kernel *kernel;
    uint32_t data[2] = {2, 0};
    lw_binding binding = {.data = data, .size = sizeof data};
    const lw_dispatch_params job = {.groups = {1, 9, 1}, .bindings = &binding, .binding_count = 1};
    ck_assert_ok(
        FIND(library, lw_context_create)(&(lw_context_params){.threads = 2, .no_cache = true}, &context));
    ck_assert_ok(FIND(library, lw_kernel_create)(context, params, &kernel));
    ck_assert_ok(FIND(library, lw_dispatch)(kernel, &job));
    ck_assert_uint_eq(data[1], 15);
    FIND(library, lw_kernel_destroy)(&kernel);
    FIND(library, lw_context_destroy)(&context);
    ck_assert_int_eq(dlclose(library), 0);
    ck_assert_uint_eq(count_lines("/proc/self/maps", second_copy), 0);
}

TEST(loads_beside_another_llvm_and_unloads)
{
    ck_assert_msg(dlopen("libvulkan_lvp.so", RTLD_NOW | RTLD_GLOBAL), "%s", dlerror());
    ck_assert_ptr_nonnull(dlsym(RTLD_DEFAULT, "LLVMContextCreate"));

    /* A copy, since this program holds the library itself. */
    size_t size;
    void *bytes = test_read_file(LW_BUILD_DIR "/liblanewise.so", &size);
    snprintf(second_copy, sizeof second_copy, "%s/second-copy.so", test_folder());
    FILE *copy = fopen(second_copy, "wb");
    ck_assert(copy && fwrite(bytes, 1, size, copy) == size && fclose(copy) == 0);
    lw_kernel_params params = test_params(test_glsl(looping), (lw_kernel_params){0});
    check_no_growth(load_run_and_unload, &params, 5);
}
#endif
