#include "tests/debug/harness.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *arguments, *text;
} formats[] = {
    {"\"100%% plain\"", "100% plain"},
    {"\"%d %i %u\", -5, 6, 4000000000u", "-5 6 4000000000"},
    {"\"%x %X %o %#x\", 255, 0xabcu, 8, 16", "ff ABC 10 0x10"},
    {"\"%x\", -1", "ffffffff"},
    {"\"[%5d] [%-5d] [%05d] [%+d]\", 1, 2, 3, 4", "[    1] [2    ] [00003] [+4]"},
    {"\"%f %.2F %e %E\", 1.5, 2.345, 1000.0, 0.5", "1.500000 2.35 1.000000e+03 5.000000E-01"},
    {"\"%g %G %a %A\", 0.0001, 1e-10, 1.0, 0.5", "0.0001 1E-10 0x1p+0 0X1P-1"},
    {"\"(%v2u) (%v3d) (%1.1v4f)\", uvec2(1, 2), ivec3(-1, 0, 1), vec4(0.5, 1, 2, 3)",
     "(1, 2) (-1, 0, 1) (0.5, 1.0, 2.0, 3.0)"},
    {"\"%lu %lx %ul %ld\", 5000000000ul, 0x100000000ul, 7ul, -5000000000l",
     "5000000000 100000000 7 -5000000000"},
    {"\"%v2lu\", u64vec2(1, 1ul << 40)", "1, 1099511627776"},
    {"\"%.12f %.12lf %f\", 0.1lf, 0.1lf, float16_t(0.5)", "0.100000000000 0.100000000000 0.500000"},
    {"\"%d %d %u\", int8_t(-3), uint8_t(200), true", "-3 200 1"},
    {"\"%ul\", 3u", "3l"},
    {"\"%d %d\", 1", "1 %d"},
    {"\"%s %n %99999d %\", 1", "%s %n %99999d %"},
};

TEST(every_format_prints_as_in_c)
{
    char body[4096], expected[2048];
    int length = sprintf(body, "void main() {"), expected_length = 0;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        length +=
            sprintf(body + length, "debugPrintfEXT(%s); debugPrintfEXT(\"\\n\");\n", formats[i].arguments);
        expected_length += sprintf(expected + expected_length, "%s\n", formats[i].text);
    }
    sprintf(body + length, "}");
    bench *b = bench_open(bench_module(1, body), (lw_kernel_params){0}, 1);
    ck_assert_ok(bench_run(b, 1));
    ck_assert_str_eq(b->text, expected);
    bench_close(b);
}

TEST_EACH(prints_come_by_workgroup_then_invocation, 4)
{
    static const lw_kernel_params modes[] = {{0}, {.gang_width = 4}, {.plain = true}, {.check = true}};
    test_module module = bench_module(
        10, "void main() { for (uint i = 0; i < L % 3; i++) debugPrintfEXT(\"%u.%u.%u \", G, L, i); }");
    bench *b = bench_open(module, modes[_i], 3);
    ck_assert_ok(bench_run(b, 500));
    static char expected[sizeof b->text];
    int length = 0;
    for (int group = 0; group < 500; group++)
        for (int lane = 0; lane < 10; lane++)
            for (int i = 0; i < lane % 3; i++)
                length += sprintf(expected + length, "%d.%d.%d ", group, lane, i);
    ck_assert(!strcmp(b->text, expected));
    bench_close(b);
}

TEST(a_reached_unreachable_aborts_with_its_instruction)
{
    test_module module = test_assembly("OpCapability Shader\n"
                                       "OpMemoryModel Logical GLSL450\n"
                                       "OpEntryPoint GLCompute %main \"main\"\n"
                                       "OpExecutionMode %main LocalSize 4 1 1\n"
                                       "OpName %main \"main\"\n"
                                       "OpName %never \"never\"\n"
                                       "%void = OpTypeVoid\n"
                                       "%type = OpTypeFunction %void\n"
                                       "%never = OpFunction %void None %type\n"
                                       "%first = OpLabel\n"
                                       "OpUnreachable\n"
                                       "OpFunctionEnd\n"
                                       "%main = OpFunction %void None %type\n"
                                       "%start = OpLabel\n"
                                       "%none = OpFunctionCall %void %never\n"
                                       "OpReturn\n"
                                       "OpFunctionEnd\n");
    bench *b = bench_open(module, (lw_kernel_params){0}, 1);
    ck_assert_int_eq(bench_run(b, 3), LW_ABORTED);
    const char *message = lw_last_error();
    ck_assert_contains(message, "the shader reached OpUnreachable\n  --> never, word ");
    ck_assert_contains(message, "| OpUnreachable\n");
    ck_assert_contains(message, "invocation (0, 0, 0) of workgroup (0, 0, 0)");
    ck_assert_contains(message, "called by main");
    ck_assert_contains(message, "= OpFunctionCall %");
    bench_close(b);
}

TEST(an_abort_gives_the_message_of_the_lowest_invocation)
{
    /* The assembler is older than OpAbortKHR, so that and its capability stand as numbers. */
    test_module module = test_assembly("OpCapability Shader\n"
                                       "OpCapability !5120\n"
                                       "OpExtension \"SPV_KHR_abort\"\n"
                                       "OpMemoryModel Logical GLSL450\n"
                                       "OpEntryPoint GLCompute %main \"main\" %index\n"
                                       "OpExecutionMode %main LocalSize 8 1 1\n"
                                       "OpDecorate %index BuiltIn LocalInvocationIndex\n"
                                       "%void = OpTypeVoid\n"
                                       "%bool = OpTypeBool\n"
                                       "%uint = OpTypeInt 32 0\n"
                                       "%input = OpTypePointer Input %uint\n"
                                       "%index = OpVariable %input Input\n"
                                       "%four = OpConstant %uint 4\n"
                                       "%type = OpTypeFunction %void\n"
                                       "%main = OpFunction %void None %type\n"
                                       "%start = OpLabel\n"
                                       "%i = OpLoad %uint %index\n"
                                       "%high = OpUGreaterThan %bool %i %four\n"
                                       "OpSelectionMerge %end None\n"
                                       "OpBranchConditional %high %abort %end\n"
                                       "%abort = OpLabel\n"
                                       "!0x00031401 %uint %i\n"
                                       "%end = OpLabel\n"
                                       "OpReturn\n"
                                       "OpFunctionEnd\n");
    bench *b = bench_open(module, (lw_kernel_params){0}, 1);
    ck_assert_int_eq(bench_run(b, 3), LW_ABORTED);
    ck_assert_contains(lw_last_error(), "shader abort: 5\n");
    ck_assert_contains(lw_last_error(), "invocation (5, 0, 0) of workgroup (0, 0, 0)");
    bench_close(b);
}
