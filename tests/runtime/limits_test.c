/* Modules past a limit are refused in bounded memory, and large ones below it run. */
#include "tests/support/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Writes declarations to `globals`, and the body of main to `body`. Both may use the names of `head`. */
typedef void write_fn(FILE *globals, FILE *body, unsigned size);

static const char head[] =
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
    "OpDecorate %Data BufferBlock\nOpMemberDecorate %Data 0 Offset 0\n"
    "OpDecorate %data DescriptorSet 0\nOpDecorate %data Binding 0\n"
    "%void = OpTypeVoid\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0\n%action = OpTypeFunction %void\n"
    "%Data = OpTypeStruct %uint\n%to_data = OpTypePointer Uniform %Data\n"
    "%to_cell = OpTypePointer Uniform %uint\n%data = OpVariable %to_data Uniform\n"
    "%zero = OpConstant %uint 0\n%one = OpConstant %uint 1\n%device = OpConstant %uint 1\n";

static test_module generate(write_fn *write, unsigned size)
{
    enum { VERSION_WORD = 1, VERSION_1_0 = 0x10000 };
    char *text, *body_text;
    size_t length, body_length;
    FILE *globals = open_memstream(&text, &length), *body = open_memstream(&body_text, &body_length);
    fputs(head, globals);
    write(globals, body, size);
    fclose(body);
    fprintf(globals,
            "%%main = OpFunction %%void None %%action\n%%start = OpLabel\n"
            "%%cell = OpAccessChain %%to_cell %%data %%zero\n%%input = OpLoad %%uint %%cell\n"
            "%sOpReturn\nOpFunctionEnd\n",
            (char *)test_keep(body_text));
    fclose(globals);
    test_module module = test_assembly(test_keep(text));
    ((uint32_t *)module.words)[VERSION_WORD] = VERSION_1_0;
    return module;
}

/* Stores `size`, from within that many selections. */
static void nested_selections(FILE *globals, FILE *body, unsigned size)
{
    fprintf(globals, "%%size = OpConstant %%uint %u\n", size);
    fputs("%sum0 = OpCopyObject %uint %input\n", body);
    for (unsigned i = 0; i < size; i++)
        fprintf(body,
                "%%sum%2$u = OpIAdd %%uint %%sum%1$u %%one\n%%go%1$u = OpULessThan %%bool %%sum%1$u %%size\n"
                "OpSelectionMerge %%out%1$u None\nOpBranchConditional %%go%1$u %%in%1$u %%out%1$u\n"
                "%%in%1$u = OpLabel\nOpStore %%cell %%sum%2$u\n",
                i, i + 1);
    for (unsigned i = size; i--;)
        fprintf(body, "OpBranch %%out%1$u\n%%out%1$u = OpLabel\n", i);
}

static void write_calls(FILE *globals, FILE *body, unsigned size, unsigned calls, const char *innermost)
{
    fprintf(globals, "%%f0 = OpFunction %%void None %%action\n%%l0 = OpLabel\n%sOpReturn\nOpFunctionEnd\n",
            innermost);
    for (unsigned i = 1; i <= size; i++) {
        fprintf(globals, "%%f%1$u = OpFunction %%void None %%action\n%%l%1$u = OpLabel\n", i);
        for (unsigned k = 0; k < calls; k++)
            fprintf(globals, "%%c%u_%u = OpFunctionCall %%void %%f%u\n", i, k, i - 1);
        fputs("OpReturn\nOpFunctionEnd\n", globals);
    }
    fprintf(body, "%%call = OpFunctionCall %%void %%f%u\n", size);
}

static const char add_one[] =
    "%at = OpAccessChain %to_cell %data %zero\n%old = OpAtomicIAdd %uint %at %device %zero %one\n";

static void doubling_calls(FILE *globals, FILE *body, unsigned size)
{
    write_calls(globals, body, size, 2, add_one);
}

static void doubling_empty_calls(FILE *globals, FILE *body, unsigned size)
{
    write_calls(globals, body, size, 2, "");
}

static void chained_calls(FILE *globals, FILE *body, unsigned size)
{
    write_calls(globals, body, size, 1, add_one);
}

static void recursion(FILE *globals, FILE *body, unsigned size)
{
    write_calls(globals, body, size, 1, "%again = OpFunctionCall %void %f1\n");
}

static void write_structs(FILE *globals, FILE *body, unsigned size, bool doubling)
{
    fputs("%t0 = OpTypeStruct %uint\n", globals);
    for (unsigned i = 0; i < size; i++)
        fprintf(globals,
                doubling ? "%%t%2$u = OpTypeStruct %%t%1$u %%t%1$u\n" : "%%t%2$u = OpTypeStruct %%t%1$u\n", i,
                i + 1);
    fprintf(globals,
            "%%to_big = OpTypePointer Private %%t%1$u\n%%big = OpVariable %%to_big Private\n"
            "%%null = OpConstantNull %%t%1$u\n",
            size);
    fputs("OpStore %big %null\n", body);
}

static void nested_structs(FILE *globals, FILE *body, unsigned size)
{
    write_structs(globals, body, size, false);
}

static void doubling_structs(FILE *globals, FILE *body, unsigned size)
{
    write_structs(globals, body, size, true);
}

/* Stores 1, by way of an array of `size` words. */
static void write_array(FILE *globals, FILE *body, unsigned size, const char *storage)
{
    fprintf(globals,
            "%%size = OpConstant %%uint %1$u\n%%array = OpTypeArray %%uint %%size\n"
            "%%to_array = OpTypePointer %2$s %%array\n%%to_item = OpTypePointer %2$s %%uint\n"
            "%%big = OpVariable %%to_array %2$s\n",
            size, storage);
    fputs(
        "%item = OpAccessChain %to_item %big %input\nOpStore %item %one\n"
        "%first = OpAccessChain %to_item %big %zero\n%result = OpLoad %uint %first\nOpStore %cell %result\n",
        body);
}

static void private_array(FILE *globals, FILE *body, unsigned size)
{
    write_array(globals, body, size, "Private");
}

static void shared_array(FILE *globals, FILE *body, unsigned size)
{
    write_array(globals, body, size, "Workgroup");
}

static void check_refused(test_module module, const char *words)
{
    enum { GIGABYTE_IN_KIB = 1 << 20 };
    lw_kernel_params params = test_params(module, (lw_kernel_params){0});
    lw_kernel *kernel;
    lw_status status = lw_kernel_create(test_context((lw_context_params){0}), &params, &kernel);
    ck_assert_msg((status == LW_UNSUPPORTED || status == LW_INVALID) && strstr(lw_last_error(), words),
                  "status %d: %s", status, lw_last_error());
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    ck_assert(TEST_SANITIZED || usage.ru_maxrss < GIGABYTE_IN_KIB);
}

static const struct {
    write_fn *write;
    unsigned size;
    const char *words;
} too_large[] = {
    {nested_selections, 5000, "limit"},
    {doubling_calls, 60, "limit"},
    {doubling_empty_calls, 60, "limit"},
    {chained_calls, 5000, "limit"},
    {recursion, 3, "ecurs"},
    {nested_structs, 5000, "limit"},
    {doubling_structs, 60, "limit"},
    {private_array, 1 << 20, "limit"},
    {private_array, UINT32_MAX, "limit"},
    {shared_array, LW_MAX_SHARED_BYTES / 4 + 1, "limit"},
};

TEST_EACH(refuses_what_is_past_a_limit, TEST_COUNT(too_large))
{
    check_refused(generate(too_large[_i].write, too_large[_i].size), too_large[_i].words);
}

TEST(refuses_a_vast_module_id_bound_or_workgroup)
{
    enum { BOUND_WORD = 3, VAST_WORDS = 200 << 20 };
    test_module module = generate(chained_calls, 1);
    uint32_t *vast = memcpy(test_zeros(VAST_WORDS), module.words, module.word_count * sizeof *module.words);
    check_refused((test_module){vast, VAST_WORDS}, "limit");
    vast[BOUND_WORD] = UINT32_MAX;
    check_refused((test_module){vast, module.word_count}, "limit");
    check_refused(test_glsl("#version 460\nlayout(local_size_x = 1024, local_size_y = 2) in; void main() {}"),
                  "1024");
}

static const struct {
    write_fn *write;
    unsigned size;
    uint32_t result;
} large[] = {
    {nested_selections, 200, 200}, {doubling_calls, 7, 128},    {chained_calls, 200, 1},
    {nested_structs, 200, 0},      {private_array, 1 << 18, 1}, {shared_array, LW_MAX_SHARED_BYTES / 4, 1},
};

TEST_EACH(runs_what_is_large_but_within_the_limits, TEST_COUNT(large))
{
    lw_kernel_params params = test_params(generate(large[_i].write, large[_i].size), (lw_kernel_params){0});
    uint32_t cell = 0;
    ck_assert_ok(
        test_run(test_kernel(test_context((lw_context_params){0}), nullptr, params), 1, &cell, sizeof cell));
    ck_assert_uint_eq(cell, large[_i].result);
}

TEST(does_not_unroll_without_bound)
{
    lw_kernel *kernel = test_kernel(
        test_context((lw_context_params){0}),
        TEST_HEAD "#define FOUR(i) for (uint i = 0; i < 4; i++)\n"
                  "void main() { FOUR(a) FOUR(b) FOUR(c) FOUR(d) FOUR(e) FOUR(f) FOUR(g) FOUR(h) FOUR(i)\n"
                  "FOUR(j) atomicAdd(data[0], 1); }",
        (lw_kernel_params){0});
    uint32_t cell = 0;
    ck_assert_ok(test_run(kernel, 1, &cell, sizeof cell));
    ck_assert_uint_eq(cell, 1 << 20);
    ck_assert_uint_lt(lw_kernel_describe(kernel).code_bytes, 1 << 20);
}
