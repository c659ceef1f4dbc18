/* lw_read: chooses the entry point, applies its execution modes, and says where a failure lies. */
#include "frontend/debug/diagnostic.h"
#include "frontend/spirv/reader.h"

#include <string.h>

typedef struct entry_point {
    const char *name;
    spv_function *function;
    uint32_t condition;
} entry_point;

typedef LW_LIST(entry_point) entry_list;

static const entry_point *entry_named(spv_reader *r, const entry_list *entries, const char *name)
{
    spv_spend(r, entries->count / 4);
    for (uint32_t i = 0; i < entries->count; i++)
        if (strcmp(entries->items[i].name, name) == 0)
            return &entries->items[i];
    return nullptr;
}

/* Where several variants of one name apply to this CPU, the first is taken. */
static entry_list list_entries(spv_reader *r)
{
    entry_list entries = {0};
    LW_LIST(const char *) names = {0};
    for (uint32_t i = 0; i < r->entries.count; i++) {
        spv_visit(r, r->entries.items[i]);
        uint32_t skip = r->in.op != SpvOpEntryPoint;
        entry_point entry = {.name = spv_string(r, 3 + skip, nullptr),
                             .condition = skip ? spv_word(r, 1) : 0};
        if (spv_word(r, 1 + skip) != SpvExecutionModelGLCompute || (skip && !spv_holds(r, entry.condition)) ||
            entry_named(r, &entries, entry.name))
            continue;
        entry.name = lw_copy(r->keep, entry.name, strlen(entry.name) + 1);
        entry.function = spv_function_of(r, spv_word(r, 2 + skip));
        LW_PUSH(r->scratch, entries, entry);
        LW_PUSH(r->keep, names, entry.name);
    }
    r->in = (spv_instr){0};
    r->program->reflection.entries = names.items;
    r->program->reflection.entry_count = names.count;
    return entries;
}

/* NULL where only the list is wanted. */
static const entry_point *choose_entry(spv_reader *r, const entry_list *entries)
{
    const char *wanted = r->request->params->entry;
    const entry_point *entry = wanted                ? entry_named(r, entries, wanted)
                               : entries->count == 1 ? entries->items
                                                     : nullptr;
    if (entry || (!wanted && entries->count && r->request->reflect_only))
        return entry;
    if (!entries->count)
        spv_invalid(r, "the module has no compute entry point");
    lw_text names = {.arena = r->scratch};
    for (uint32_t i = 0; i < entries->count; i++) {
        lw_append(&names, "%s", i ? ", " : "");
        lw_append_shown(&names, entries->items[i].name, strlen(entries->items[i].name));
    }
    if (wanted)
        spv_invalid(r, "the module has no compute entry point \"%s\"; it has: %s", wanted, names.chars);
    spv_invalid(r, "the module has several compute entry points, so one must be chosen: %s", names.chars);
}

static spv_float_mode *mode_of_width(spv_reader *r)
{
    uint32_t bits = spv_word(r, 3);
    if (bits != 16 && bits != 32 && bits != 64)
        spv_invalid(r, "there are no floats of %u bits", bits);
    return &r->float_modes[bits / 32];
}

static void apply_mode(spv_reader *r, uint64_t *size)
{
    uint32_t mode = spv_word(r, 2);
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] =
                mode == SpvExecutionModeLocalSize ? spv_word(r, 3 + axis) : spv_constant(r, 3 + axis);
        break;
    case SpvExecutionModeDenormFlushToZero:
        mode_of_width(r)->flush = true;
        break;
    case SpvExecutionModeRoundingModeRTZ:
        if (spv_word(r, 3) == 64)
            spv_unsupported(r, "the execution mode RoundingModeRTZ is not supported for 64-bit floats");
        mode_of_width(r)->toward_zero = true;
        break;
    case SpvNewExecutionModeFPFastMathDefault:
        spv_mode_of(r, spv_type_of(r, spv_word(r, 3))->scalar)->forbidden = ~(uint32_t)spv_constant(r, 4);
        break;
    case SpvExecutionModeContractionOff:
        for (size_t i = 0; i < LW_COUNT(r->float_modes); i++)
            r->float_modes[i].forbidden |= SpvNewFPFastMathModeAllowContract;
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve:
        mode_of_width(r)->forbidden |= SpvFPFastMathModeNSZMask;
        break;
    /* These always hold. */
    case SpvExecutionModeDenormPreserve:
    case SpvExecutionModeRoundingModeRTE:
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
    case SpvNewExecutionModeMaximallyReconvergesKHR:
    case SpvNewExecutionModeShader64BitIndexingEXT:
        break;
    default:
        spv_refuse_number(r, "execution mode", "ExecutionMode", mode);
    }
}

static void apply_modes(spv_reader *r, const spv_function *function)
{
    uint64_t size[3] = {0};
    for (uint32_t i = 0; i < r->modes.count; i++) {
        spv_visit(r, r->modes.items[i]);
        if (spv_word(r, 1) == function->id)
            apply_mode(r, size);
    }
    r->in = (spv_instr){0};
    if (r->workgroup_size) {
        const spv_value *constant = spv_value_of(r, r->workgroup_size);
        if (constant->type->scalar != LW_I32 || constant->type->parts != 3)
            spv_invalid(r, "the built-in WorkgroupSize has the wrong type");
        for (unsigned axis = 0; axis < 3; axis++)
            size[axis] = constant->parts[axis]->imm;
    }
    if (!size[0] || !size[1] || !size[2])
        spv_invalid(r, "the workgroup size is missing, or is zero on some axis");
    if (LW_MAX(size[0], LW_MAX(size[1], size[2])) > LW_MAX_INVOCATIONS ||
        size[0] * size[1] * size[2] > LW_MAX_INVOCATIONS)
        spv_unsupported(r, "a workgroup of %llu x %llu x %llu is past the limit of %d invocations",
                        (unsigned long long)size[0], (unsigned long long)size[1], (unsigned long long)size[2],
                        LW_MAX_INVOCATIONS);
    for (unsigned axis = 0; axis < 3; axis++)
        r->b->fn->group_size[axis] = (uint32_t)size[axis];
}

static void read_module(void *user)
{
    spv_reader *r = user;
    const lw_kernel_params *params = r->request->params;
    lw_reflection *reflection = &r->program->reflection;
    lw_func *fn = r->b->fn;
    spv_index_module(r);
    spv_check_capabilities(r);

    entry_list entries = list_entries(r);
    const entry_point *entry = params->function ? nullptr : choose_entry(r, &entries);
    if (!entry && !params->function)
        return;
    spv_function *root = entry ? entry->function : spv_find_function(r, params->function);
    if (entry) {
        reflection->entry = entry->name;
        if (!*spv_name_of(r, root->id))
            root->name = entry->name;
        apply_modes(r, root);
    }
    memcpy(reflection->group_size, fn->group_size, sizeof fn->group_size);

    spv_reflect_specs(r);
    spv_find_usage(r, root);
    spv_list_variants(r, entry ? entry->condition : 0);
    spv_list_imports(r);
    spv_create_globals(r);
    if (entry)
        spv_inline_entry(r, root);
    else
        spv_wrap_function(r, root);
    r->program->fn = lw_end_func(r->b);
}

[[noreturn]] static void fail_in_place(spv_reader *r)
{
    lw_status status = r->trap->status;
    lw_trap *trap = r->trap;
    /* The arenas may be what ran out. */
    if (!r->in.words || status == LW_OUT_OF_MEMORY)
        lw_fail(trap, status, "%s", trap->message);
    char instruction[160];
    lw_disassemble(r->words, r->word_count, r->in.at, instruction, sizeof instruction);
    lw_text text = {.arena = r->keep};
    lw_append_shown(&text, trap->message, strlen(trap->message));
    const lw_loc *loc = r->call ? r->b->loc : nullptr;
    /* glslang gives a declaration no line. */
    const lw_loc *use = loc && loc->frame.line ? nullptr : spv_first_use(r);
    loc = use ? use : loc;
    /* A frame without a line shows its instruction. */
    if (!loc || loc->frame.line || !loc->caller || loc->word != r->in.at)
        lw_append(&text, "\n  at word %u: %s", r->in.at, instruction);
    if (loc && (loc->frame.line || loc->caller)) {
        lw_append(&text, "\n");
        lw_append_backtrace(&text, loc, use ? "first used here" : nullptr);
        text.length--;
    }
    lw_fail(trap, status, "%.*s", (int)text.length, text.chars);
}

void lw_read(const lw_request *request, lw_arena *keep, lw_arena *scratch, lw_program *out)
{
    const lw_kernel_params *params = request->params;
    *out = (lw_program){0};
    lw_builder b = lw_begin_func(scratch);
    b.literal = params->plain || params->trace;
    b.fn->has_fma = request->target.isa != LW_ISA_X86_64_V2;
    b.fn->subgroup_size = params->subgroup_size ? params->subgroup_size : LW_DEFAULT_SUBGROUP_SIZE;
    b.fn->group_size[0] = b.fn->group_size[1] = b.fn->group_size[2] = 1;
    spv_reader r = {
        .request = request, .program = out, .keep = keep, .scratch = scratch, .trap = scratch->trap, .b = &b};
    if (lw_try(r.trap, read_module, &r) != LW_OK)
        fail_in_place(&r);
}
