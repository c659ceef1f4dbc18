/* The promises of speed, as checks on the code that everyday shaders become. */
#include "frontend/arena.h"
#include "tests/support/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEAD(size)                                                                                           \
    "#version 450\nlayout(" size ") in;\n"                                                                   \
    "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Y { float y[]; };\n"            \
    "layout(binding = 2) buffer V { vec4 v[]; }; layout(binding = 3) uniform U { uint m; };\n"               \
    "layout(push_constant) uniform P { uint n; float a; };\n"                                                \
    "#define i gl_GlobalInvocationID.x\n#define lane gl_LocalInvocationID.x\n"
#define LINE HEAD("local_size_x = 256")

static const char saxpy[] = LINE "void main() { if (i < n) y[i] = a * x[i] + y[i]; }";

typedef struct compiled {
    const char *stage; /* the one to keep */
    char *text;
    unsigned remarks;
    lw_kernel_info info;
} compiled;

static void keep_stage(void *user, const char *stage, const char *text)
{
    compiled *c = user;
    if (!strcmp(stage, c->stage))
        c->text = test_keep(strdup(text));
}

static void count_remark(void *user, const lw_frame *where, const char *text)
{
    (void)where;
    ((compiled *)user)->remarks += text[0] != 0;
}

static compiled compile(const char *cpu, const char *glsl, lw_kernel_params params, const char *stage)
{
    compiled c = {.stage = stage};
    params.on_dump = keep_stage;
    params.on_remark = count_remark;
    params.user = &c;
    c.info = lw_kernel_describe(test_kernel(test_context((lw_context_params){.cpu = cpu}), glsl, params));
    ck_assert_ptr_nonnull(c.text);
    return c;
}

static unsigned occurrences(const char *text, const char *word)
{
    unsigned count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static const char *const cpus[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4"};

TEST_EACH(saxpy_has_no_gather, LW_COUNT(cpus))
{
    compiled c = compile(cpus[_i], saxpy, (lw_kernel_params){0}, "llvm-optimized");
    ck_assert_ptr_null(strstr(c.text, "gather"));
    ck_assert_ptr_nonnull(strstr(c.text, "= load <"));
    ck_assert_ptr_nonnull(strstr(c.text, "  store <"));
    ck_assert_uint_eq(c.remarks, 0);
}

TEST(only_a_steady_walk_prefetches)
{
    const char *column = LINE "void main() { float s = 0; for (uint k = 0; k < n; k++) s += x[k * m + i];\n"
                              "if (s == a) y[0] = s; }";
    ck_assert_ptr_nonnull(
        strstr(compile(nullptr, saxpy, (lw_kernel_params){0}, "llvm").text, "llvm.prefetch"));
    ck_assert_ptr_null(strstr(compile(nullptr, column, (lw_kernel_params){0}, "llvm").text, "llvm.prefetch"));
}

static const char *const without_slow_forms[] = {
    LINE "void main() { v[i] = v[i].wzyx * a; }",
    LINE "void main() { y[i] = x[clamp(int(i) - 1, 0, int(n))] + x[(i + 1) % n] + x[i ^ (n << 8)]; }",
    LINE "void main() { y[i] = x[i / n] + x[i / 2] + x[n - i]; }",
    LINE "void main() { for (uint k = lane; k < n; k += 256) y[gl_WorkGroupID.x * n + k] *= a; }",
    HEAD("local_size_x = 1") "void main() { y[i] = x[i]; }",
    HEAD("local_size_x = 8, local_size_y = 8") "void main() { y[gl_GlobalInvocationID.y * n + i] = x[i * 2]; "
                                               "}",
};

TEST_EACH(related_addresses_need_no_gather, 2 * LW_COUNT(without_slow_forms))
{
    ck_assert_uint_eq(
        compile(cpus[1 + _i % 2], without_slow_forms[_i / 2], (lw_kernel_params){0}, "shapes").remarks, 0);
}

TEST(a_true_gather_is_remarked_on)
{
    ck_assert_uint_eq(
        compile(nullptr, LINE "void main() { y[i] = x[uint(x[i])]; }", (lw_kernel_params){0}, "shapes")
            .remarks,
        1);
}

TEST(a_reduction_is_fused_into_straight_code)
{
    const char *glsl =
        LINE "shared float s[256];\n"
             "void main() { s[lane] = x[i]; barrier();\n"
             "for (uint k = 128; k > 0; k >>= 1) { if (lane < k) s[lane] += s[lane + k]; barrier(); }\n"
             "if (lane == 0) y[gl_WorkGroupID.x] = s[0]; }";
    compiled c = compile(nullptr, glsl, (lw_kernel_params){0}, "shapes");
    ck_assert_int_eq(c.info.schedule, LW_SCHEDULE_FUSED);
    ck_assert_uint_eq(occurrences(c.text, "loop @"), 1);
    ck_assert_int_eq(compile(nullptr, glsl, (lw_kernel_params){.plain = true}, "shapes").info.schedule,
                     LW_SCHEDULE_FIBERS);
}

/* Only a masked store has a register as its first operand. */
TEST(shared_memory_is_blended_and_not_stored_under_a_mask)
{
    const char *glsl =
        LINE "shared float s[256];\n"
             "void main() { s[lane] = x[i]; barrier();\n"
             "for (uint k = 0; k < n; k++) { if (lane < k) s[lane] += s[lane + 8]; barrier(); }\n"
             "y[i] = s[lane ^ n & 255]; }";
    ck_assert_ptr_null(
        strstr(compile("x86-64-v3", glsl, (lw_kernel_params){0}, "assembly").text, "maskmovps\t%"));
}

TEST(an_early_return_does_not_force_fibers)
{
    const char *glsl = LINE
        "shared float s[256]; void main() { if (i >= n) return; s[lane] = x[i]; barrier(); y[i] = s[0]; }";
    ck_assert_int_eq(compile(nullptr, glsl, (lw_kernel_params){0}, "shapes").info.schedule,
                     LW_SCHEDULE_FUSED);
}

TEST(a_return_after_the_last_barrier_needs_no_state)
{
    const char *glsl = LINE
        "shared float s[256]; void main() { s[lane] = x[i]; barrier(); if (i >= n) return; y[i] = s[0]; }";
    ck_assert_ptr_null(strstr(compile(nullptr, glsl, (lw_kernel_params){0}, "schedule").text, "spill"));
}

TEST(a_strided_loop_steps_all_gangs_together)
{
    const char *glsl =
        LINE "void main() { float s = 0; for (uint k = lane; k < n; k += 256) s += x[k]; y[i] = s; }";
    ck_assert_int_eq(compile(nullptr, glsl, (lw_kernel_params){0}, "shapes").info.schedule,
                     LW_SCHEDULE_FUSED);
}

TEST(a_shared_array_of_vectors_becomes_planes)
{
    const char *glsl =
        LINE "shared vec4 s[256]; void main() { s[lane] = v[i]; barrier(); v[i] = s[lane ^ n]; }";
    ck_assert_uint_eq(
        occurrences(compile(nullptr, glsl, (lw_kernel_params){0}, "planes").text, "store.shared"), 4);
}

#define COUNTERS LINE "layout(binding = 4) coherent buffer C { uint c[]; }; shared uint s;\n"

static const struct {
    const char *glsl;
    bool polls;
} loops_with_atomics[] = {
    {COUNTERS "void main() { for (uint k = i; k < n; k += m) atomicAdd(s, uint(x[k])); }", false},
    {COUNTERS "void main() { for (uint k = i; k < n; k += m) y[atomicMax(c[0], k)] = a; }", false},
    {COUNTERS "void main() { for (uint k; (k = atomicAdd(c[0], 1)) < n;) y[k] = a; }", false},
    {COUNTERS "void main() { while (atomicOr(c[0], 0) == 0) {} }", true},
    {COUNTERS "void main() { for (uint k = n; k > 0;) { if (c[k] == 0) continue; y[k--] = a; } }", true},
    {COUNTERS
     "void main() { do { barrier(); if (lane == 0) s = atomicOr(c[0], 0); barrier(); } while (s == 0); }",
     true},
};

TEST_EACH(only_a_loop_that_waits_needs_fibers, LW_COUNT(loops_with_atomics))
{
    compiled c = compile(nullptr, loops_with_atomics[_i].glsl, (lw_kernel_params){0}, "shapes");
    ck_assert_int_eq(c.info.schedule == LW_SCHEDULE_FIBERS, loops_with_atomics[_i].polls);
}

TEST(a_uniform_loop_has_no_mask_and_a_uniform_member_no_load)
{
    const char *glsl = LINE "void main() { float s = x[i]; for (uint k = 0; k < m; k++) s *= s; y[i] = s; }";
    compiled c = compile(nullptr, glsl, (lw_kernel_params){0}, "shapes");
    ck_assert_ptr_null(strstr(c.text, "divergent"));
    ck_assert_ptr_null(strstr(c.text, "i32 = load.constant"));
}

TEST(an_array_with_constant_indices_lives_in_registers)
{
    const char *glsl = LINE "void main() { float t[8]; for (uint k = 0; k < 8; k++) t[k] = x[i + k];\n"
                            "for (uint k = 0; k < 8; k++) y[i] += t[(k * 3) % 8]; }";
    ck_assert_ptr_null(strstr(compile(nullptr, glsl, (lw_kernel_params){0}, "shapes").text, ".private"));
}

TEST(a_constant_array_is_one_table)
{
    const char *glsl = LINE "void main() { const float t[3] = float[](1, 2, 4); y[i] = t[uint(x[i]) % 3]; }";
    compiled c = compile(nullptr, glsl, (lw_kernel_params){0}, "shapes");
    ck_assert_ptr_null(strstr(c.text, ".private"));
    ck_assert_ptr_nonnull(strstr(c.text, "load.constant"));
}

static const char *shapes_of_fixture(const char *path)
{
    size_t size;
    const uint32_t *words = test_read_file(path, &size);
    return compile(nullptr, nullptr, (lw_kernel_params){.words = words, .word_count = size / 4}, "shapes")
        .text;
}

TEST(rusts_for_loop_becomes_its_while_loop)
{
    const char *with_for = shapes_of_fixture("tests/fixtures/sum_for.spv"),
               *with_while = shapes_of_fixture("tests/fixtures/sum_while.spv");
    static const char *const words[] = {"select", "if @", "iadd", "\n"};
    for (unsigned i = 0; i < LW_COUNT(words); i++)
        ck_assert_uint_eq(occurrences(with_for, words[i]), occurrences(with_while, words[i]));
}
