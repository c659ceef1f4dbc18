/* Operands and results, and the dispatch of an instruction to its family. */
#include "frontend/spirv/reader.h"

#include <spirv/unified1/NonSemanticDebugPrintf.h>

const spv_value *spv_value_of(spv_reader *r, uint32_t id)
{
    spv_id *entry = spv_lookup(r, id);
    if (entry->value)
        return entry->value;
    if (entry->is_local)
        spv_invalid(r, "%%%u has no value here", id);
    return spv_evaluate(r, id);
}

const spv_value *spv_operand(spv_reader *r, uint32_t index)
{
    return spv_value_of(r, spv_word(r, index));
}

const spv_value *spv_number(spv_reader *r, uint32_t index)
{
    const spv_value *value = spv_operand(r, index);
    if (!spv_is_number(value->type))
        spv_invalid(r, "%%%u is not a scalar, a vector or a matrix", spv_word(r, index));
    return value;
}

const lw_value *spv_components(spv_reader *r, uint32_t index, uint64_t count)
{
    const spv_value *value = spv_number(r, index);
    if (value->type->parts != count)
        spv_invalid(r, "%%%u has %u components, not %u", spv_word(r, index), (unsigned)value->type->parts,
                    (unsigned)count);
    return value->parts;
}

lw_value spv_component(spv_reader *r, uint32_t index, unsigned i)
{
    return spv_components(r, index, spv_width(r))[i];
}

lw_value spv_scalar(spv_reader *r, uint32_t index)
{
    return spv_components(r, index, 1)[0];
}

lw_value spv_integer(spv_reader *r, uint32_t index)
{
    if (spv_operand(r, index)->type->kind != SPV_INT)
        spv_invalid(r, "%%%u is not an integer", spv_word(r, index));
    return spv_scalar(r, index);
}

lw_value spv_condition(spv_reader *r, uint32_t index)
{
    if (spv_operand(r, index)->type->kind != SPV_BOOL)
        spv_invalid(r, "%%%u is not a bool", spv_word(r, index));
    return spv_scalar(r, index);
}

uint64_t spv_constant(spv_reader *r, uint32_t index)
{
    lw_value value = spv_scalar(r, index);
    if (!lw_is_const(value) || lw_is_float(value->type))
        spv_invalid(r, "%%%u is not an integer constant", spv_word(r, index));
    return value->imm;
}

spv_value *spv_new_value(spv_reader *r, const spv_type *type)
{
    if (type->kind == SPV_FOREIGN)
        spv_unsupported(r, "the type %s is not supported", spv_grammar_of(spv_op_of(r, type->id)).name);
    if (type->is_unsized && !type->is_handle)
        spv_invalid(r, "a runtime array cannot be a value");
    spv_value *value = LW_NEW(r->scratch, spv_value, 1);
    value->type = type;
    spv_spend(r, 1);
    if (type->part_types) {
        spv_spend(r, type->parts);
        value->parts = LW_NEW(r->scratch, lw_value, type->parts);
    }
    return value;
}

static void expect_plain(spv_reader *r, const spv_type *type)
{
    if (spv_is_handle_array(type))
        spv_unsupported(r, "an array of images or samplers must come straight from its descriptors");
}

const spv_value *spv_zero(spv_reader *r, const spv_type *type)
{
    spv_value *zero = spv_new_value(r, type);
    expect_plain(r, type);
    if (spv_is_large(type))
        zero->pointer = spv_keep_pointer(r, (spv_pointer){.root = SPV_ROOT_ZEROS, .type = type});
    else
        for (unsigned i = 0; i < type->parts; i++)
            zero->parts[i] = lw_const(r->b, type->part_types[i], 0);
    return zero;
}

const lw_value *spv_parts(spv_reader *r, const spv_value *value)
{
    expect_plain(r, value->type);
    if (!value->parts)
        spv_invalid(r, "a value of the type %%%u cannot be used here", value->type->id);
    if (!value->pointer)
        return value->parts;
    if (spv_is_address(value->type) != (value->pointer->root == SPV_ROOT_ADDRESS))
        spv_invalid(r, "a pointer's type %%%u has the wrong storage class", value->type->id);
    lw_value *parts = LW_NEW(r->scratch, lw_value, value->type->parts);
    if (value->type->is_handle)
        spv_flatten_handle(r, value, parts);
    else
        spv_flatten_pointer(r, value->pointer, parts);
    return parts;
}

unsigned spv_width(spv_reader *r)
{
    if (!spv_is_number(r->in.result->type))
        spv_invalid(r, "the result must be a scalar, a vector or a matrix");
    return (unsigned)r->in.result->type->parts;
}

lw_type spv_integer_result(spv_reader *r)
{
    if (!lw_is_int(r->in.result->type->scalar))
        spv_invalid(r, "the result must be made of integers");
    return r->in.result->type->scalar;
}

lw_value *spv_results(spv_reader *r, uint64_t count)
{
    spv_value *result = r->in.result;
    if (!result->parts || result->type->parts != count)
        spv_invalid(r, "the result must have %u components", (unsigned)count);
    return result->parts;
}

bool spv_each_component(spv_reader *r, lw_value (*component)(spv_reader *r, unsigned i))
{
    lw_value first = r->in.result ? component(r, 0) : nullptr;
    for (unsigned i = 0; first && i < spv_width(r); i++)
        r->in.result->parts[i] = i ? component(r, i) : first;
    return first != nullptr;
}

void spv_give(spv_reader *r, const spv_value *value)
{
    const spv_type *type = r->in.result->type;
    spv_expect_type(r, value->type, type);
    *r->in.result = *value;
    r->in.result->type = type;
}

const spv_slot *spv_new_slot(spv_reader *r, const spv_type *type)
{
    spv_slot *slot = LW_NEW(r->scratch, spv_slot, 1);
    slot->type = spv_zero(r, type)->type;
    slot->first_variable = r->b->fn->variables.count;
    if (spv_is_large(type))
        slot->memory = spv_new_private(r, type, "");
    else
        for (unsigned i = 0; i < type->parts; i++)
            lw_variable(r->b, type->part_types[i]);
    return slot;
}

void spv_set_slot(spv_reader *r, const spv_slot *slot, const spv_value *value)
{
    spv_expect_type(r, value->type, slot->type);
    if (slot->memory) {
        spv_store(r, slot->memory, value);
        return;
    }
    const lw_value *parts = spv_parts(r, value);
    for (unsigned i = 0; i < slot->type->parts; i++)
        lw_set(r->b, slot->first_variable + i, parts[i]);
}

const spv_value *spv_get_slot(spv_reader *r, const spv_slot *slot)
{
    if (slot->memory)
        return spv_load(r, slot->memory);
    spv_value *value = spv_new_value(r, slot->type);
    for (unsigned i = 0; i < slot->type->parts; i++)
        value->parts[i] = lw_get(r->b, slot->first_variable + i);
    return value;
}

static void translate_extended(spv_reader *r)
{
    const spv_id *set = spv_lookup(r, spv_word(r, 3));
    uint32_t number = spv_word(r, 4);
    enum { RUST_ABORT = 4 };
    if (set->set == SPV_SET_PRINTF && number == NonSemanticDebugPrintfDebugPrintf) {
        spv_print(r);
    } else if (set->set == SPV_SET_RUST && number == RUST_ABORT) {
        spv_abort(r);
    } else if (set->set != SPV_SET_GLSL ||
               !(spv_translate_glsl(r, number) || spv_translate_geometry(r, number) ||
                 spv_translate_packing(r, number))) {
        if (spv_op_of(r, spv_word(r, 3)) != SpvOpExtInstImport)
            spv_invalid(r, "%%%u is not an instruction set", spv_word(r, 3));
        spv_unsupported(r, "instruction %u of the set \"%s\" is not supported", number,
                        (const char *)(r->words + set->at + 2));
    }
}

static bool translate_other(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpExtInst:
        translate_extended(r);
        return true;
    case SpvOpFunctionCall:
        spv_translate_call(r);
        return true;
    case SpvOpVariable:
    case SpvNewOpUntypedVariableKHR:
        spv_create_local(r);
        return true;
    case SpvOpNop:
    case SpvOpAssumeTrueKHR:
        return true;
    default:
        return false;
    }
}

static void check_result(spv_reader *r, const spv_value *result)
{
    const spv_type *type = result->type;
    bool fits = result->pointer ? type->kind == SPV_POINTER || type->is_handle || !result->parts
                                : result->parts != nullptr;
    for (unsigned i = 0; fits && !result->pointer && i < type->parts; i++)
        fits = result->parts[i] && result->parts[i]->type == type->part_types[i];
    if (!fits)
        spv_invalid(r, "the result cannot have the type %%%u", type->id);
}

void spv_translate(spv_reader *r)
{
    static bool (*const families[])(spv_reader *) = {
        spv_translate_memory,  spv_translate_pointer,     spv_translate_composite, spv_translate_integer,
        spv_translate_float,   spv_translate_conversion,  spv_translate_constant,  translate_other,
        spv_translate_matrix,  spv_translate_atomic,      spv_translate_subgroup,  spv_translate_image,
        spv_translate_variant, spv_translate_cooperative,
    };
    spv_grammar grammar = spv_grammar_of(r->in.op);
    bool has_result = grammar.operands[0] == 'T';
    spv_spend(r, 1 + r->in.count / 4);
    /* These may be declared, but nothing can use them. */
    const spv_type *undefined = r->in.op == SpvOpUndef ? spv_type_of(r, spv_word(r, 1)) : nullptr;
    if (undefined && (undefined->is_unsized || spv_is_handle_array(undefined)))
        return;
    if (has_result)
        r->in.result = spv_new_value(r, spv_type_of(r, spv_word(r, 1)));

    size_t family = 0;
    while (family < LW_COUNT(families) && !families[family](r))
        family++;
    if (family == LW_COUNT(families) && grammar.name)
        spv_unsupported(r, "%s is not supported", grammar.name);
    if (family == LW_COUNT(families))
        spv_unsupported(r, "opcode %u is not supported", r->in.op);

    if (has_result) {
        check_result(r, r->in.result);
        spv_lookup(r, spv_word(r, 2))->value = r->in.result;
    }
}
