/* Indexes a module in one pass, and gives checked access to its instructions, ids and decorations. */
#include "frontend/spirv/reader.h"

#include <string.h>

void spv_spend(spv_reader *r, uint64_t work)
{
    r->work += work;
    if (r->work > SPV_MAX_WORK)
        spv_unsupported(r, "with its calls inlined, the shader is past the limit of %d steps", SPV_MAX_WORK);
}

spv_instr spv_visit(spv_reader *r, uint32_t at)
{
    spv_instr outer = r->in;
    uint32_t first = r->words[at];
    r->in = (spv_instr){r->words + at, first & SpvOpCodeMask, first >> SpvWordCountShift, at, nullptr};
    return outer;
}

spv_instr spv_enter(spv_reader *r, uint32_t id)
{
    spv_id *entry = spv_lookup(r, id);
    if (entry->busy)
        spv_invalid(r, "%%%u is defined in terms of itself", id);
    if (++r->depth > SPV_MAX_DEPTH)
        spv_unsupported(r, "types or constants are nested deeper than the limit of %d", SPV_MAX_DEPTH);
    entry->busy = true;
    return spv_visit(r, entry->at);
}

void spv_leave(spv_reader *r, uint32_t id, spv_instr outer)
{
    r->ids[id]->busy = false;
    r->depth--;
    r->in = outer;
}

uint32_t spv_word(spv_reader *r, uint32_t index)
{
    if (index >= r->in.count)
        spv_invalid(r, "an operand is missing");
    return r->in.words[index];
}

const char *spv_string(spv_reader *r, uint32_t index, uint32_t *next)
{
    spv_word(r, index);
    const char *text = (const char *)(r->in.words + index);
    const char *end = memchr(text, 0, (size_t)(r->in.count - index) * 4);
    if (!end)
        spv_invalid(r, "a string has no end");
    if (next)
        *next = index + (uint32_t)(end - text) / 4 + 1;
    return text;
}

spv_id *spv_lookup(spv_reader *r, uint32_t id)
{
    if (id >= r->id_count || !r->ids[id] || !r->ids[id]->at)
        spv_invalid(r, "%%%u is not defined", id);
    return r->ids[id];
}

uint32_t spv_op_of(spv_reader *r, uint32_t id)
{
    return r->words[spv_lookup(r, id)->at] & SpvOpCodeMask;
}

const spv_decoration *spv_decoration_of(spv_reader *r, uint32_t id, uint32_t kind)
{
    for (const spv_decoration *d = spv_lookup(r, id)->decorations; d; d = d->next) {
        if (d->kind == kind && d->member == SPV_WHOLE)
            return d;
        spv_spend(r, 1);
    }
    return nullptr;
}

uint32_t spv_decoration_word(spv_reader *r, const spv_decoration *decoration, uint32_t index)
{
    spv_instr outer = spv_visit(r, decoration->at);
    uint32_t word = spv_word(r, decoration->first + index);
    r->in = outer;
    return word;
}

static const char *keep_string(spv_reader *r, uint32_t at, uint32_t index, uint32_t *next)
{
    spv_instr outer = spv_visit(r, at);
    const char *text = spv_string(r, index, next);
    spv_spend(r, r->in.count / 8);
    r->in = outer;
    return lw_copy(r->keep, text, strlen(text) + 1);
}

const char *spv_decoration_text(spv_reader *r, const spv_decoration *decoration, uint32_t *after)
{
    uint32_t next;
    const char *text = keep_string(r, decoration->at, decoration->first, &next);
    if (after)
        *after = spv_decoration_word(r, decoration, next - decoration->first);
    return text;
}

const char *spv_name_of(spv_reader *r, uint32_t id)
{
    const spv_decoration *name = spv_decoration_of(r, id, SPV_NAMED);
    return name ? spv_decoration_text(r, name, nullptr) : "";
}

const char *spv_text_of(spv_reader *r, uint32_t string_id)
{
    if (spv_op_of(r, string_id) != SpvOpString)
        spv_invalid(r, "%%%u is not a string", string_id);
    spv_id *entry = r->ids[string_id];
    if (!entry->text)
        entry->text = keep_string(r, entry->at, 2, nullptr);
    return entry->text;
}

void spv_refuse_number(spv_reader *r, const char *what, const char *kind, uint32_t number)
{
    const char *name = spv_number_name(kind, number);
    if (name)
        spv_unsupported(r, "the %s %s is not supported", what, name);
    spv_unsupported(r, "the %s %u is not supported", what, number);
}

/* The entry of an id that may not have been defined yet. */
static spv_id *mention(spv_reader *r, uint32_t index)
{
    uint32_t id = spv_word(r, index);
    if (id == 0 || id >= r->id_count)
        spv_invalid(r, "%%%u is outside the module's bound of %u", id, r->id_count);
    if (!r->ids[id])
        r->ids[id] = LW_NEW(r->scratch, spv_id, 1);
    return r->ids[id];
}

static void decorate(spv_reader *r, spv_id *target, spv_decoration decoration)
{
    decoration.next = target->decorations;
    target->decorations = lw_copy(r->scratch, &decoration, sizeof decoration);
}

static void add_decoration(spv_reader *r, bool of_member, bool is_name)
{
    uint32_t next = 2;
    spv_decoration decoration = {.at = r->in.at};
    decoration.member = of_member ? spv_word(r, next++) : SPV_WHOLE;
    decoration.kind = is_name ? SPV_NAMED : spv_word(r, next++);
    decoration.first = next;
    decorate(r, mention(r, 1), decoration);
}

static void apply_group(spv_reader *r, bool to_members)
{
    const spv_decoration *group = mention(r, 1)->decorations;
    for (uint32_t i = 2; i < r->in.count; i += to_members ? 2 : 1) {
        for (const spv_decoration *d = group; d; d = d->next) {
            spv_decoration copy = *d;
            copy.member = to_members ? spv_word(r, i + 1) : SPV_WHOLE;
            spv_spend(r, 1);
            if (d->kind != SPV_NAMED)
                decorate(r, mention(r, i), copy);
        }
    }
}

static spv_set set_named(const char *name)
{
    static const struct {
        const char *prefix;
        spv_set set;
    } sets[] = {
        {"GLSL.std.450", SPV_SET_GLSL},
        {"NonSemantic.DebugPrintf", SPV_SET_PRINTF},
        {"NonSemantic.Shader.DebugInfo.", SPV_SET_DEBUG},
        {"Rust.rustc_codegen_spirv.", SPV_SET_RUST},
        {"NonSemantic.", SPV_SET_IGNORED},
        {"OpenCL.DebugInfo.100", SPV_SET_IGNORED},
        {"DebugInfo", SPV_SET_IGNORED},
    };
    for (size_t i = 0; i < LW_COUNT(sets); i++)
        if (strncmp(name, sets[i].prefix, strlen(sets[i].prefix)) == 0)
            return sets[i].set;
    return SPV_SET_UNKNOWN;
}

static void add_variable(spv_reader *r, spv_id *entry)
{
    uint32_t initializer = r->in.op == SpvOpVariable ? 4 : 5;
    spv_variable *variable = entry->variable = LW_NEW(r->scratch, spv_variable, 1);
    variable->id = spv_word(r, 2);
    variable->storage = spv_word(r, 3);
    variable->initializer = variable->constant = initializer < r->in.count ? spv_word(r, initializer) : 0;
    if (!entry->is_local)
        LW_PUSH(r->scratch, r->globals, variable);
}

static void index_annotation(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpName:
    case SpvOpMemberName:
        add_decoration(r, r->in.op == SpvOpMemberName, true);
        break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpMemberDecorate:
        add_decoration(r, r->in.op == SpvOpMemberDecorate, false);
        break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        apply_group(r, r->in.op == SpvOpGroupMemberDecorate);
        break;
    case SpvOpSource:
        if (r->in.count > 4)
            mention(r, 3)->source_at = r->in.at;
        break;
    case SpvOpCapability:
    case SpvNewOpConditionalCapabilityINTEL:
        LW_PUSH(r->scratch, r->capabilities, r->in.at);
        break;
    case SpvOpMemoryModel:
        r->memory_model = r->in.at;
        break;
    case SpvOpEntryPoint:
    case SpvNewOpConditionalEntryPointINTEL:
        LW_PUSH(r->scratch, r->entries, r->in.at);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        LW_PUSH(r->scratch, r->modes, r->in.at);
        break;
    default:
        break;
    }
}

static void index_definition(spv_reader *r, uint32_t index, spv_function **open)
{
    spv_id *entry = mention(r, index);
    if (entry->at)
        spv_invalid(r, "%%%u is defined twice", spv_word(r, index));
    entry->at = r->in.at;
    entry->is_local = *open != nullptr;
    switch (r->in.op) {
    case SpvOpExtInstImport:
        entry->set = set_named(spv_string(r, 2, nullptr));
        break;
    case SpvOpVariable:
    case SpvNewOpUntypedVariableKHR:
        add_variable(r, entry);
        break;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstantOp:
        LW_PUSH(r->scratch, r->spec_constants, spv_word(r, 2));
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvNewOpConstantCompositeReplicateEXT:
    case SpvNewOpSpecConstantCompositeReplicateEXT:
        /* WorkgroupSize is the one built-in that a constant can be. */
        if (spv_decoration_of(r, spv_word(r, 2), SpvDecorationBuiltIn))
            r->workgroup_size = spv_word(r, 2);
        break;
    case SpvOpFunction:
        if (*open)
            spv_invalid(r, "a function begins inside another");
        *open = entry->function = LW_NEW(r->scratch, spv_function, 1);
        **open = (spv_function){.id = spv_word(r, 2), .at = r->in.at};
        LW_PUSH(r->scratch, r->functions, *open);
        break;
    case SpvOpLabel:
        if (!*open)
            spv_invalid(r, "a block lies outside any function");
        (*open)->has_body = true;
        break;
    default:
        break;
    }
}

static void read_header(spv_reader *r)
{
    const lw_kernel_params *params = r->request->params;
    const uint32_t *words = params->words;
    if (!words || params->word_count < SPV_HEADER_WORDS)
        spv_invalid(r, "this is not SPIR-V: it is shorter than a header");
    if (words[0] != SpvMagicNumber && __builtin_bswap32(words[0]) != SpvMagicNumber)
        spv_invalid(r, "this is not SPIR-V: it begins with 0x%08x", words[0]);
    r->word_count = (uint32_t)params->word_count;
    uint32_t *copy = lw_copy(r->keep, words, r->word_count * sizeof *words);
    for (uint32_t i = 0; words[0] != SpvMagicNumber && i < r->word_count; i++)
        copy[i] = __builtin_bswap32(words[i]);
    r->words = words = copy;

    uint32_t major = words[1] >> 16 & 0xff, minor = words[1] >> 8 & 0xff;
    if (major != 1 || minor > 6)
        spv_unsupported(r, "SPIR-V %u.%u is not supported, only 1.0 to 1.6", major, minor);
    r->generator = words[2] >> 16;
    r->id_count = words[3];
    if (r->id_count > SPV_MAX_IDS)
        spv_unsupported(r, "the module's bound of %u ids is past the limit of %d", r->id_count, SPV_MAX_IDS);
    r->ids = LW_NEW(r->scratch, spv_id *, r->id_count);
}

void spv_index_module(spv_reader *r)
{
    read_header(r);
    spv_function *open = nullptr;
    for (uint32_t at = SPV_HEADER_WORDS; at < r->word_count; at += r->in.count) {
        spv_visit(r, at);
        if (r->in.count == 0)
            spv_invalid(r, "an instruction has a length of zero");
        if (r->in.count > r->word_count - at)
            spv_invalid(r, "the module ends within an instruction");
        const char *operands = spv_grammar_of(r->in.op).operands;
        if (operands[0] == 'T' || operands[0] == 'R') {
            index_definition(r, operands[0] == 'T' ? 2 : 1, &open);
        } else if (!open) {
            index_annotation(r);
        } else if (r->in.op == SpvOpFunctionEnd) {
            open->end = at;
            open = nullptr;
        }
    }
    if (open)
        spv_invalid(r, "the module ends within a function");
    r->in = (spv_instr){0};
}
