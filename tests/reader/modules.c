#include "tests/reader/modules.h"

#include <stdlib.h>

static void free_arena(void *arena)
{
    lw_arena_free(arena);
}

static lw_arena *new_arena(void)
{
    lw_arena *arena = test_keep(calloc(1, sizeof *arena));
    arena->trap = test_keep(calloc(1, sizeof *arena->trap));
    return test_defer(free_arena, arena);
}

lw_text new_text(void)
{
    lw_text text = {.arena = new_arena()};
    lw_append(&text, "%s", "");
    return text;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

test_module module_of(module_parts parts)
{
    unsigned bits = parts.item_bits ? parts.item_bits : 32;
    lw_text text = new_text();
    lw_append(&text, "OpCapability Shader\n%s\n", or_empty(parts.capabilities));
    lw_append(&text, "%%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                     "OpMemoryModel Logical GLSL450\n"
                     "OpEntryPoint GLCompute %%main \"main\" %%data %%global_id\n"
                     "OpExecutionMode %%main LocalSize 64 1 1\n");
    lw_append(&text, "%s\n%s\n", or_empty(parts.modes), or_empty(parts.decorations));
    lw_append(&text,
              "OpDecorate %%global_id BuiltIn GlobalInvocationId\n"
              "OpDecorate %%items ArrayStride %u\n"
              "OpDecorate %%block Block\n"
              "OpMemberDecorate %%block 0 Offset 0\n"
              "OpDecorate %%data DescriptorSet 0\n"
              "OpDecorate %%data Binding 0\n"
              "%%void = OpTypeVoid\n"
              "%%bool = OpTypeBool\n"
              "%%u32 = OpTypeInt 32 0\n"
              "%%f32 = OpTypeFloat 32\n"
              "%%item = OpTypeInt %u 0\n",
              bits / 8, bits);
    for (unsigned i = 0; i <= 4; i++)
        lw_append(&text, "%%c%u = OpConstant %%u32 %u\n", i, i);
    lw_append(&text,
              "%%uvec3 = OpTypeVector %%u32 3\n"
              "%%input_ptr = OpTypePointer Input %%uvec3\n"
              "%%global_id = OpVariable %%input_ptr Input\n"
              "%%items = OpTypeRuntimeArray %%item\n"
              "%%block = OpTypeStruct %%items\n"
              "%%block_ptr = OpTypePointer StorageBuffer %%block\n"
              "%%item_ptr = OpTypePointer StorageBuffer %%item\n"
              "%%data = OpVariable %%block_ptr StorageBuffer\n"
              "%%procedure = OpTypeFunction %%void\n"
              "%s\n"
              "%%main = OpFunction %%void None %%procedure\n"
              "%%entry = OpLabel\n"
              "%%ids = OpLoad %%uvec3 %%global_id\n"
              "%%id = OpCompositeExtract %%u32 %%ids 0\n"
              "%s\n"
              "OpReturn\n"
              "OpFunctionEnd\n"
              "%s\n",
              or_empty(parts.declarations), or_empty(parts.code), or_empty(parts.functions));
    return test_assembly(text.chars);
}

test_module module_file(const char *path)
{
    size_t size;
    const uint32_t *words = test_read_file(path, &size);
    return (test_module){words, size / sizeof *words};
}

typedef struct job {
    lw_request request;
    lw_arena *arena;
    lw_program *program;
} job;

static void read_and_verify(void *user)
{
    job *it = user;
    lw_read(&it->request, it->arena, it->arena, it->program);
    if (it->program->fn)
        lw_verify(it->program->fn, "read");
}

reading read_module(test_module module, lw_kernel_params params, const lw_target *target)
{
    params = test_params(module, params);
    reading result = {0};
    job it = {{.params = &params, .target.isa = LW_ISA_X86_64_V3}, new_arena(), &result.program};
    if (target)
        it.request.target = *target;
    result.status = lw_try(it.arena->trap, read_and_verify, &it);
    result.message = it.arena->trap->message;
    return result;
}

void run_module(test_module module, lw_kernel_params params, uint32_t groups, void *data, size_t size)
{
    lw_context *context = test_context((lw_context_params){.no_cache = true, .threads = 1});
    ck_assert_ok(test_run(test_kernel(context, nullptr, test_params(module, params)), groups, data, size));
}

uint32_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 32);
}
