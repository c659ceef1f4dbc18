/* Bad and unsupported modules, each with the message that it must get. */
#include "tests/reader/modules.h"

#include <stdlib.h>

#define POINTER "%p = OpAccessChain %item_ptr %data %c0 %id\n"
#define CONDITION "%odd = OpIEqual %bool %id %c1\n"

// clang-format off
static const struct {
    lw_status status;
    const char *message;
    module_parts parts;
} refusals[] = {
    {LW_UNSUPPORTED, "the capability RayQueryKHR is not supported\n  at word 7: OpCapability",
     {.capabilities = "OpCapability RayQueryKHR"}},
    {LW_UNSUPPORTED, "the execution mode OriginUpperLeft is not supported",
     {.modes = "OpExecutionMode %main OriginUpperLeft"}},
    {LW_UNSUPPORTED, "RoundingModeRTZ is not supported for 64-bit floats",
     {.modes = "OpExecutionMode %main RoundingModeRTZ 64"}},
    {LW_UNSUPPORTED, "a workgroup of 32 x 32 x 2 is past the limit of 1024",
     {.modes = "OpExecutionMode %main LocalSize 32 32 2"}},
    {LW_UNSUPPORTED, "OpDPdx is not supported\n  at word ",
     {.code = "%x = OpConvertUToF %f32 %id\n%d = OpDPdx %f32 %x"}},
    {LW_UNSUPPORTED, "of the set \"SPV_AMD_gcn_shader\" is not supported",
     {.capabilities = "%amd = OpExtInstImport \"SPV_AMD_gcn_shader\"", .code = "%t = OpExtInst %u32 %amd TimeAMD"}},
    {LW_UNSUPPORTED, "the built-in FragCoord is not supported",
     {.decorations = "OpDecorate %v BuiltIn FragCoord", .declarations = "%v = OpVariable %input_ptr Input",
      .code = "%x = OpLoad %uvec3 %v"}},
    {LW_UNSUPPORTED, "the storage class Output is not supported",
     {.declarations = "%t = OpTypePointer Output %u32\n%v = OpVariable %t Output", .code = "OpStore %v %c1"}},
    {LW_UNSUPPORTED, "24-bit integers are not supported",
     {.declarations = "%u24 = OpTypeInt 24 0", .code = "%x = OpUConvert %u24 %id"}},
    {LW_UNSUPPORTED, "past the limit of 1048576 for an invocation's own memory",
     {.declarations = "%n = OpConstant %u32 0xffffffff\n%a = OpTypeArray %u32 %n\n%b = OpTypeArray %a %n\n"
                      "%c = OpTypeArray %b %n\n%t = OpTypePointer Private %c\n%v = OpVariable %t Private",
      .code = "%x = OpLoad %c %v"}},
    {LW_UNSUPPORTED, "80000 bytes of Workgroup memory are past the limit of 65536",
     {.declarations = "%n = OpConstant %u32 10000\n%a = OpTypeArray %u32 %n\n%t = OpTypePointer Workgroup %a\n"
                      "%v = OpVariable %t Workgroup\n%w = OpVariable %t Workgroup",
      .code = "OpCopyMemory %v %w"}},
    {LW_INVALID, "is not defined", {.code = "%x = OpIAdd %u32 %id %nothing"}},
    {LW_INVALID, "has no value here", {.code = "%x = OpIAdd %u32 %id %y\n%y = OpIAdd %u32 %id %x"}},
    {LW_INVALID, "is not a type", {.code = "%x = OpIAdd %c1 %id %id"}},
    {LW_INVALID, "is not a value", {.code = "%x = OpIAdd %u32 %id %u32"}},
    {LW_INVALID, "has 3 components, not 1", {.code = "%x = OpIAdd %u32 %id %ids"}},
    {LW_INVALID, "the result cannot have the type", {.code = "%x = OpIAdd %f32 %id %id"}},
    {LW_INVALID, "a float is needed", {.code = "%x = OpFAdd %u32 %id %id"}},
    {LW_INVALID, "has no element or member 3", {.code = "%x = OpCompositeExtract %u32 %ids 3"}},
    {LW_INVALID, "too few constituents", {.code = "%x = OpCompositeConstruct %uvec3 %id %id"}},
    {LW_INVALID, "is defined in terms of itself",
     {.declarations = "%s = OpTypeStruct %s", .code = "%x = OpUndef %s"}},
    {LW_INVALID, "is defined in terms of itself", {.declarations = "%k = OpSpecConstantOp %u32 IAdd %k %c1"}},
    {LW_INVALID, "an array has a length of 0",
     {.declarations = "%a = OpTypeArray %u32 %c0", .code = "%x = OpUndef %a"}},
    {LW_INVALID, "a struct's member must be chosen by a constant",
     {.code = "%p = OpAccessChain %item_ptr %data %id %id"}},
    {LW_INVALID, "is not a pointer", {.code = "OpStore %id %id"}},
    {LW_INVALID, "an input is used as memory", {.code = "OpStore %global_id %ids"}},
    {LW_INVALID, "a runtime array cannot be a value", {.code = "%x = OpLoad %block %data"}},
    {LW_INVALID, "cannot be cast", {.code = "%p = OpBitcast %item_ptr %id"}},
    {LW_INVALID, "read-only memory is written",
     {.declarations = "%s = OpTypeStruct %u32\n%t = OpTypePointer PushConstant %s\n%v = OpVariable %t PushConstant",
      .decorations = "OpMemberDecorate %s 0 Offset 0", .code = "%x = OpLoad %s %v\nOpStore %v %x"}},
    {LW_INVALID, "has no Offset",
     {.declarations = "%s = OpTypeStruct %u32\n%t = OpTypePointer PushConstant %s\n%v = OpVariable %t PushConstant",
      .code = "%x = OpLoad %s %v"}},
    {LW_INVALID, "has no Binding",
     {.declarations = "%v = OpVariable %block_ptr StorageBuffer", .code = "%n = OpArrayLength %u32 %v 0"}},
    {LW_INVALID, "a variable pointer can only be kept in Function or Private memory",
     {.code = POINTER "%forged = OpLoad %item_ptr %p"}},
    {LW_INVALID, "a variable pointer must point into a storage buffer or Workgroup memory",
     {.declarations = "%t = OpTypePointer Private %u32\n%v = OpVariable %t Private\n%w = OpVariable %t Private",
      .code = CONDITION "%p = OpSelect %t %odd %v %w"}},
    {LW_INVALID, "an image or a sampler can only be kept in Function or Private memory",
     {.decorations = "OpDecorate %v Binding 1",
      .declarations = "%s = OpTypeSampler\n%t = OpTypePointer UniformConstant %s\n%v = OpVariable %t UniformConstant",
      .code = "OpCopyMemory %v %v"}},
    {LW_UNSUPPORTED, "an array of images or samplers must come straight from its descriptors",
     {.decorations = "OpDecorate %v Binding 1",
      .declarations = "%s = OpTypeSampler\n%a = OpTypeArray %s %c2\n%t = OpTypePointer UniformConstant %a\n"
                      "%v = OpVariable %t UniformConstant",
      .code = CONDITION "%x = OpLoad %a %v\n%y = OpSelect %a %odd %x %x"}},
    {LW_INVALID, "has the wrong storage class",
     {.declarations = "%t = OpTypePointer PhysicalStorageBuffer %u32\n%v = OpVariable %t Workgroup",
      .code = "%n = OpConvertPtrToU %u32 %v"}},
    {LW_INVALID, "calls itself, and shaders cannot be recursive", {.code = "%r = OpFunctionCall %void %main"}},
    {LW_INVALID, "takes 0 arguments, not 1",
     {.code = "%r = OpFunctionCall %void %f %id",
      .functions = "%f = OpFunction %void None %procedure\n%l = OpLabel\nOpReturn\nOpFunctionEnd"}},
    {LW_INVALID, "imports the function \"helper\", and none is bound",
     {.decorations = "OpDecorate %f LinkageAttributes \"helper\" Import", .code = "%r = OpFunctionCall %void %f",
      .functions = "%f = OpFunction %void None %procedure\nOpFunctionEnd"}},
    {LW_INVALID, "has no terminator", {.code = "%next = OpLabel"}},
    {LW_INVALID, "is not a block of this function", {.code = "OpBranch %id\n%next = OpLabel"}},
    {LW_INVALID, "there is no value for the branch from",
     {.code = "OpBranch %next\n%next = OpLabel\n%x = OpPhi %u32 %id %next"}},
    {LW_INVALID, "the control flow is not structured",
     {.code = CONDITION "OpBranchConditional %odd %a %b\n%a = OpLabel\nOpBranch %b\n"
                        "%b = OpLabel\nOpBranchConditional %odd %a %end\n%end = OpLabel"}},
    {LW_INVALID, "OpKill is for fragment shaders only", {.code = "OpKill\n%next = OpLabel"}},
};
// clang-format on

static void expect_refusal(test_module module, lw_status status, const char *message)
{
    reading result = read_module(module, (lw_kernel_params){0}, nullptr);
    ck_assert_msg(result.status == status && strstr(result.message, message),
                  "status %d and \"%s\", not \"%s\"", result.status, result.message, message);
}

TEST_EACH(a_bad_module_gets_its_message, LW_COUNT(refusals))
{
    expect_refusal(module_of(refusals[_i].parts), refusals[_i].status, refusals[_i].message);
}

static test_module with_word(test_module module, size_t index, uint32_t word)
{
    uint32_t *words = memcpy(test_keep(malloc(module.word_count * 4)), module.words, module.word_count * 4);
    words[index] = word;
    return (test_module){words, module.word_count};
}

TEST(a_damaged_header_or_length_is_named)
{
    test_module good = module_of((module_parts){0});
    expect_refusal((test_module){good.words, 4}, LW_INVALID, "shorter than a header");
    expect_refusal(with_word(good, 0, 0x72657623), LW_INVALID, "this is not SPIR-V");
    expect_refusal(with_word(good, 1, 0x10700), LW_UNSUPPORTED, "SPIR-V 1.7");
    expect_refusal(with_word(good, 3, 2), LW_INVALID, "outside the module's bound of 2");
    expect_refusal(with_word(good, 3, UINT32_MAX), LW_UNSUPPORTED, "past the limit");
    expect_refusal(with_word(good, 5, 0), LW_INVALID, "a length of zero\n  at word 5");
    expect_refusal(with_word(good, 5, 0xffff0011), LW_INVALID, "ends within an instruction");
    expect_refusal((test_module){good.words, good.word_count - 1}, LW_INVALID, "ends within a function");
}

TEST(a_refusal_shows_the_source_line_and_its_callers)
{
    test_module module = test_glsl_debug("#version 460\n"
                                         "#extension GL_EXT_spirv_intrinsics : require\n"
                                         "spirv_instruction(id = 207) float slope(float x);\n"
                                         "layout(binding = 0) buffer Data { float x; };\n"
                                         "void inner() {\n"
                                         "    x = slope(x);\n"
                                         "}\n"
                                         "void main() { inner(); }\n");
    static const char *const pieces[] = {"OpDPdx is not supported", "test.comp:6", "x = slope(x);",
                                         "called by main", "test.comp:8"};
    for (size_t i = 0; i < LW_COUNT(pieces); i++)
        expect_refusal(module, LW_UNSUPPORTED, pieces[i]);
}

TEST_EACH(a_refused_variable_is_named_with_its_first_use, 2)
{
    lw_text glsl = new_text();
    lw_append(&glsl, TEST_HEAD "%svoid main() {\n%s    big[data[0]] = 1;\n    data[1] = big[data[2]];\n}\n",
              _i ? "shared uint big[300000];\n" : "", _i ? "" : "    uint big[300000];\n");
    test_module module = test_glsl_debug(glsl.chars);
    static const char *const pieces[] = {"`big` has 1200000 bytes", "test.comp:5", "big[data[0]] = 1;",
                                         "first used here"};
    for (size_t i = 0; i < LW_COUNT(pieces); i++)
        expect_refusal(module, LW_UNSUPPORTED, pieces[i]);
}

/* Each function calls the next `calls` times. */
static test_module call_chain(unsigned depth, unsigned calls)
{
    lw_text functions = new_text();
    for (unsigned i = 0; i <= depth; i++) {
        lw_append(&functions, "%%fn%u = OpFunction %%void None %%procedure\n%%l%u = OpLabel\n", i, i);
        for (unsigned k = 0; k < calls && i < depth; k++)
            lw_append(&functions, "%%r%u_%u = OpFunctionCall %%void %%fn%u\n", i, k, i + 1);
        lw_append(&functions, "OpReturn\nOpFunctionEnd\n");
    }
    return module_of((module_parts){.code = "%r = OpFunctionCall %void %fn0", .functions = functions.chars});
}

TEST(inlining_has_limits)
{
    ck_assert_int_eq(read_module(call_chain(200, 1), (lw_kernel_params){0}, nullptr).status, LW_OK);
    expect_refusal(call_chain(300, 1), LW_UNSUPPORTED, "calls are nested deeper than the limit of 256");
    expect_refusal(call_chain(60, 2), LW_UNSUPPORTED, "with its calls inlined, the shader is past the limit");
}

TEST(types_have_a_limit_on_their_depth)
{
    lw_text types = new_text();
    lw_append(&types, "%%t0 = OpTypeStruct %%u32\n");
    for (unsigned i = 1; i <= 5000; i++)
        lw_append(&types, "%%t%u = OpTypeStruct %%t%u\n", i, i - 1);
    module_parts parts = {.declarations = types.chars, .code = "%x = OpUndef %t5000"};
    expect_refusal(module_of(parts), LW_UNSUPPORTED, "nested deeper than the limit of 256");
}

/* Every word in turn becomes a number that is likely to be an id, or a count. */
TEST(no_damaged_word_gets_past_the_verifier)
{
    test_module good = module_file("tests/reader/data/newer.spv");
    uint64_t seed = 11;
    for (size_t i = 0; i < good.word_count; i++) {
        for (unsigned round = 0; round < 4; round++) {
            uint32_t word = (good.words[i] & 0xffff0000) | next_random(&seed) % (round ? good.words[3] : 400);
            reading result = read_module(with_word(good, i, word), (lw_kernel_params){0}, nullptr);
            if (result.status == LW_INTERNAL)
                ck_abort_msg("word %zu as %u: %s", i, word, result.message);
        }
    }
}
