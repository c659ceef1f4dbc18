/* Contexts, kernels, bindings and the refusals of bad arguments. */
#include "tests/support/kernels.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#define DEFAULTS ((lw_kernel_params){0})

static lw_kernel *kernel_of(const char *glsl)
{
    return test_kernel(test_context((lw_context_params){0}), glsl, DEFAULTS);
}

TEST(runs_a_shader_and_clears_its_handles)
{
    test_module module = test_glsl(test_ramp);
    lw_context *context;
    lw_kernel *kernel;
    ck_assert_ok(lw_context_create(nullptr, &context));
    ck_assert_ok(lw_kernel_create(
        context, &(lw_kernel_params){module.words, module.word_count, .entry = "main"}, &kernel));
    test_check_ramp(kernel, 1000);
    for (int twice = 0; twice < 2; twice++) {
        lw_kernel_destroy(&kernel);
        lw_context_destroy(&context);
        ck_assert(!kernel && !context);
    }
}

TEST(takes_its_threads_from_the_affinity_mask)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    unsetenv("LANEWISE_THREADS");
    ck_assert_uint_eq(lw_context_describe(test_context((lw_context_params){0}))->threads, 1);
    setenv("LANEWISE_THREADS", "5", 1);
    ck_assert_uint_eq(lw_context_describe(test_context((lw_context_params){0}))->threads, 5);
    ck_assert_uint_eq(lw_context_describe(test_context((lw_context_params){.threads = 3}))->threads, 3);
}

TEST(refuses_bad_settings)
{
    static const char *const counts[] = {"0", "-1", "two", "2x", "99999"};
    lw_context *context;
    ck_assert_fails(lw_context_create(&(lw_context_params){.cpu = "z80"}, &context), LW_INVALID, "z80");
    for (size_t i = 0; i < TEST_COUNT(counts); i++) {
        setenv("LANEWISE_THREADS", counts[i], 1);
        ck_assert_fails(lw_context_create(nullptr, &context), LW_INVALID, "LANEWISE_THREADS");
        ck_assert_ptr_null(context);
    }
}

#ifdef __x86_64__
TEST(finds_and_caps_the_instruction_set)
{
    unsetenv("LANEWISE_CPU");
    uint32_t lanes = __builtin_cpu_supports("avx512vl") ? 16 : __builtin_cpu_supports("avx2") ? 8 : 4;
    ck_assert_uint_eq(lw_context_describe(test_context((lw_context_params){0}))->vector_lanes, lanes);
    setenv("LANEWISE_CPU", "x86-64-v2", 1);
    ck_assert_str_eq(lw_context_describe(test_context((lw_context_params){0}))->cpu, "x86-64-v2");
}
#endif

TEST(refuses_bad_kernel_parameters)
{
    lw_context *context = test_context((lw_context_params){0});
    lw_kernel_params params = test_params(test_glsl(test_ramp), (lw_kernel_params){.subgroup_size = 24});
    lw_kernel *kernel;
    ck_assert_fails(lw_kernel_create(context, &DEFAULTS, &kernel), LW_INVALID, "no module");
    ck_assert_fails(lw_kernel_create(context, &params, &kernel), LW_INVALID, "subgroup size is 24");
    params.subgroup_size = 0;
    params.gang_width = 128;
    ck_assert_fails(lw_kernel_create(context, &params, &kernel), LW_INVALID, "gang width is 128");
    params.gang_width = 0;
    params.entry = "absent";
    ck_assert_fails(lw_kernel_create(context, &params, &kernel), LW_INVALID, "absent");
    ck_assert_ptr_null(kernel);
}

TEST(refuses_bad_dispatch_parameters)
{
    lw_kernel *kernel = kernel_of("#version 460\nlayout(set = 2, binding = 5) buffer B { uint x; } total;\n"
                                  "void main() { total.x = 1; }");
    uint32_t x = 0;
    lw_binding binding = {.set = 2, .binding = 4, .size = sizeof x};
    lw_dispatch_params params = {.groups = {1, 1, 1}, .bindings = &binding, .binding_count = 1};
    ck_assert_fails(lw_dispatch(kernel, &params), LW_INVALID, "set 2, binding 5 (total)");
    binding.binding = 5;
    ck_assert_fails(lw_dispatch(kernel, &params), LW_INVALID, "no memory");
    binding.data = &x;
    params.base_group[1] = UINT32_MAX;
    ck_assert_fails(lw_dispatch(kernel, &params), LW_INVALID, "along y");
    params.base_group[1] = 0;
    params.push_size = LW_MAX_PUSH_BYTES + 1;
    ck_assert_fails(lw_dispatch(kernel, &params), LW_INVALID, "push constants");
    params.push_size = 0;
    ck_assert_fails(lw_call(kernel, nullptr, nullptr, &params), LW_INVALID, "not made from a function");
    params.groups[2] = 0;
    ck_assert_ok(lw_dispatch(kernel, &params));
    ck_assert_uint_eq(x, 0);
}

TEST(shards_a_job_by_base_group)
{
    enum { X = 7, Y = 3, Z = 4 };
    lw_kernel *kernel =
        kernel_of(TEST_HEAD "void main() { uvec3 g = gl_WorkGroupID, n = gl_NumWorkGroups;\n"
                            "data[(g.z * n.y + g.y) * n.x + g.x] += 1 + g.x + 10 * g.y + 100 * g.z; }");
    uint32_t data[Z][Y][X] = {0};
    lw_binding binding = {.data = data, .size = sizeof data};
    for (uint32_t shard = 0; shard < 8; shard++) {
        lw_dispatch_params params = {.total_groups = {X, Y, Z}, .bindings = &binding, .binding_count = 1};
        for (int axis = 0; axis < 3; axis++) {
            params.base_group[axis] = shard >> axis & 1 ? 2 : 0;
            params.groups[axis] = shard >> axis & 1 ? params.total_groups[axis] - 2 : 2;
        }
        ck_assert_ok(lw_dispatch(kernel, &params));
    }
    for (uint32_t i = 0; i < X * Y * Z; i++)
        ck_assert_uint_eq(data[i / X / Y][i / X % Y][i % X],
                          1 + i % X + 10 * (i / X % Y) + 100 * (i / X / Y));
}

TEST(reads_missing_push_constants_as_zero)
{
    lw_kernel *kernel = kernel_of(TEST_HEAD "layout(push_constant) uniform P { uint a, b; };\n"
                                            "void main() { data[0] = a; data[1] = b; }");
    uint32_t data[2], push[2] = {5, 6};
    lw_binding binding = {.data = data, .size = sizeof data};
    lw_dispatch_params params = {.groups = {1, 1, 1}, .bindings = &binding, .binding_count = 1, .push = push};
    for (params.push_size = 8; params.push_size; params.push_size -= 4) {
        ck_assert_ok(lw_dispatch(kernel, &params));
        ck_assert_uint_eq(data[0], 5);
        ck_assert_uint_eq(data[1], params.push_size == 8 ? 6 : 0);
    }
}

TEST(binds_arrays_and_null_descriptors)
{
    lw_kernel *kernel = kernel_of(TEST_HEAD "#extension GL_EXT_nonuniform_qualifier : require\n"
                                            "layout(local_size_x = 5) in;\n"
                                            "layout(binding = 1) buffer In { uint x; } inputs[];\n"
                                            "void main() { uint i = gl_LocalInvocationIndex;\n"
                                            "data[i] = 1 + inputs[nonuniformEXT(i)].x; }");
    uint32_t data[5], values[] = {10, 30};
    const lw_descriptor array[] = {{&values[0], .size = 4}, {0}, {&values[1], .size = 4}};
    const lw_binding bindings[] = {{.binding = 1, .array = array, .count = 3},
                                   {.data = data, .size = sizeof data}};
    lw_dispatch_report report;
    ck_assert_ok(lw_dispatch(
        kernel, &(lw_dispatch_params){
                    .groups = {1, 1, 1}, .bindings = bindings, .binding_count = 2, .report = &report}));
    ck_assert_mem_eq(data, ((uint32_t[]){11, 1, 31, 1, 1}), sizeof data);
    ck_assert(report.out_of_bounds);
}

TEST(reaches_past_four_gigabytes)
{
    lw_kernel *kernel = kernel_of(
        TEST_HEAD "layout(local_size_x = 5) in;\n"
                  "void main() { uint i = gl_LocalInvocationIndex; data[i * 0x14000000u] = i + 1; }");
    const size_t stride = 0x14000000, size = 4 * stride * sizeof(uint32_t) + sizeof(uint32_t);
    uint32_t *data =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(data, MAP_FAILED);
    ck_assert_ok(test_run(kernel, 1, data, 4));
    ck_assert_uint_eq(data[stride], 0);
    ck_assert_ok(test_run(kernel, 1, data, size));
    for (uint32_t i = 0; i < 5; i++)
        ck_assert_uint_eq(data[i * stride], i + 1);
}

TEST(bounds_device_addresses)
{
    lw_context *context = test_context((lw_context_params){0});
    lw_kernel *kernel =
        test_kernel(context,
                    "#version 460\n#extension GL_EXT_buffer_reference : require\n"
                    "layout(local_size_x = 8) in;\n"
                    "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };\n"
                    "layout(push_constant) uniform P { Words words; };\n"
                    "void main() { words.at[gl_LocalInvocationIndex] += 1; }",
                    DEFAULTS);
    uint32_t data[8] = {0};
    uint64_t address, pushed;
    lw_dispatch_params params = {.groups = {1, 1, 1}, .push = &pushed, .push_size = sizeof pushed};
    ck_assert_ok(lw_address_create(context, data, 4 * sizeof *data, &address));
    const uint64_t tries[] = {address + 4, 0, (uintptr_t)data, address << 1, UINT64_MAX - 3, address - 64};
    for (size_t i = 0; i < TEST_COUNT(tries); i++) {
        pushed = tries[i];
        ck_assert_ok(lw_dispatch(kernel, &params));
    }
    lw_address_destroy(context, address);
    pushed = address;
    ck_assert_ok(lw_dispatch(kernel, &params));
    ck_assert_mem_eq(data, ((uint32_t[]){0, 1, 1, 1, 0, 0, 0, 0}), sizeof data);
}

TEST(hands_out_a_freed_address_only_once)
{
    lw_context *context = test_context((lw_context_params){0});
    uint64_t first, second, third;
    char byte;
    ck_assert_ok(lw_address_create(context, &byte, 1, &first));
    lw_address_destroy(context, first);
    lw_address_destroy(context, first);
    lw_address_destroy(context, UINT64_MAX);
    ck_assert_ok(lw_address_create(context, &byte, 1, &second));
    ck_assert_ok(lw_address_create(context, &byte, 1, &third));
    ck_assert(second && third && second != third);
}

TEST(keeps_nothing_of_its_parameters)
{
    test_module module = test_glsl("#version 460\nlayout(constant_id = 3) const uint value = 1;\n"
                                   "layout(binding = 0) writeonly uniform uimage2D picture;\n"
                                   "void main() { imageStore(picture, ivec2(0), uvec4(value)); }");
    lw_spec spec = {3, 0x12};
    lw_kernel *kernel = test_kernel(test_context((lw_context_params){0}), nullptr,
                                    test_params(module, (lw_kernel_params){.specs = &spec, .spec_count = 1}));
    memset((void *)module.words, 0, module.word_count * sizeof *module.words);
    spec.bits = 0;

    /* Each format needs code of its own, which is compiled only now. */
    for (int round = 0; round < 4; round++) {
        uint32_t texel = 0;
        lw_image image = {&texel,
                          sizeof texel,
                          lw_format_named(round % 2 ? "R32_UINT" : "R8G8B8A8_UINT")->format,
                          1,
                          1,
                          .levels = {{0, 4, 4, 1, 1, 1}}};
        lw_binding binding = {.image = &image};
        ck_assert_ok(lw_dispatch(
            kernel, &(lw_dispatch_params){.groups = {1, 1, 1}, .bindings = &binding, .binding_count = 1}));
        ck_assert_uint_eq(texel, round % 2 ? 0x12 : 0x12121212);
    }
    ck_assert_fails(test_run(kernel, 1, &spec, sizeof spec), LW_INVALID, "was given a buffer");
}

TEST(reflects_without_compiling)
{
    lw_kernel_params params = test_params(test_glsl(test_ramp), (lw_kernel_params){.cached_only = true});
    const lw_reflection *reflection;
    ck_assert_ok(lw_reflect(test_context((lw_context_params){0}), &params, &reflection));
    ck_assert_str_eq(reflection->entry, "main");
    ck_assert_uint_eq(reflection->group_size[0], 64);
    ck_assert_str_eq(reflection->bindings[0].block_name, "Data");
    lw_reflection_destroy(&reflection);
    ck_assert_ptr_null(reflection);
}

static void add_index(void *user, uint64_t index)
{
    *(_Atomic uint64_t *)user += index + 1;
}

TEST(runs_tasks_in_parallel)
{
    lw_context *context = test_context((lw_context_params){.threads = 3});
    for (uint64_t count = 0; count < 100000; count = 3 * count + 1) {
        _Atomic uint64_t sum = 0;
        lw_parallel_for(context, count, add_index, &sum);
        ck_assert_uint_eq(sum, count * (count + 1) / 2);
    }
}
