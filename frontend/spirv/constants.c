/* Constants and their specialization. OpSpecConstantOp goes through the code for ordinary instructions, and
 * the builder folds it. */
#include "frontend/spirv/reader.h"

#include <string.h>

static uint8_t *new_table(spv_reader *r, const spv_type *type, const char *name, const spv_pointer **out)
{
    r->table_bytes += type->packed_size;
    if (r->table_bytes > SPV_MAX_TABLE_BYTES)
        spv_unsupported(r, "the constant arrays are larger than the limit of %d MiB",
                        SPV_MAX_TABLE_BYTES >> 20);
    uint8_t *bytes = lw_alloc(r->scratch, 1, type->packed_size);
    lw_object table = {
        .space = LW_SPACE_CONSTANT, .size = (uint32_t)type->packed_size, .name = name, .data = bytes};
    *out = spv_keep_pointer(
        r, (spv_pointer){.space = LW_SPACE_CONSTANT, .type = type, .number = lw_add_object(r->b, table)});
    return bytes;
}

static uint64_t packed_offset(const spv_type *type, uint32_t index)
{
    return type->members ? type->members[index].packed_offset : index * type->element->packed_size;
}

static void write_constant(spv_reader *r, uint8_t *bytes, const spv_value *value)
{
    const spv_type *type = value->type;
    if (value->pointer && value->pointer->root == SPV_ROOT_ZEROS)
        return;
    if (type->count) {
        for (uint32_t i = 0; type->parts && i < type->count; i++)
            write_constant(r, bytes + packed_offset(type, i), spv_extract(r, value, i));
        return;
    }
    const lw_value *parts = spv_parts(r, value);
    for (size_t i = 0; i < type->parts; i++) {
        size_t size = type->packed_size / type->parts;
        if (!lw_is_const(parts[i]))
            spv_invalid(r, "a constant is made from a value that is none");
        memcpy(bytes + i * size, &parts[i]->imm, size);
    }
}

const spv_pointer *spv_table_of(spv_reader *r, const spv_value *constant, const char *name)
{
    if (spv_is_large(constant->type) && constant->pointer->space == LW_SPACE_CONSTANT)
        return constant->pointer;
    const spv_pointer *table;
    write_constant(r, new_table(r, constant->type, name, &table), constant);
    return table;
}

static void read_composite(spv_reader *r, bool replicate)
{
    spv_value *result = r->in.result;
    if (!spv_is_large(result->type)) {
        spv_construct(r, replicate);
        return;
    }
    uint8_t *bytes = new_table(r, result->type, spv_name_of(r, spv_word(r, 2)), &result->pointer);
    for (uint32_t i = 0; i < result->type->count; i++) {
        const spv_value *child = spv_operand(r, replicate ? 3 : 3 + i);
        spv_expect_type(r, child->type, spv_child(r, result->type, i, nullptr));
        spv_spend(r, 1);
        write_constant(r, bytes + packed_offset(result->type, i), child);
    }
}

static void read_data(spv_reader *r)
{
    const spv_type *type = r->in.result->type;
    if (type->kind != SPV_ARRAY || type->element->kind != SPV_INT ||
        type->packed_size > (r->in.count - 3) * 4ULL)
        spv_invalid(r, "the data does not fill an array of integers");
    const spv_pointer *table;
    memcpy(new_table(r, type, "", &table), r->in.words + 3, type->packed_size);
    spv_give(r, spv_load(r, table));
}

static uint64_t specialize(spv_reader *r, uint64_t bits)
{
    const spv_decoration *id = spv_decoration_of(r, spv_word(r, 2), SpvDecorationSpecId);
    const lw_kernel_params *params = r->request->params;
    for (uint32_t i = 0; id && i < params->spec_count; i++)
        if (params->specs[i].id == spv_decoration_word(r, id, 0))
            bits = params->specs[i].bits;
    return bits;
}

static void read_scalar(spv_reader *r)
{
    uint32_t op = r->in.op;
    const spv_type *type = r->in.result->type;
    bool is_bool = op != SpvOpConstant && op != SpvOpSpecConstant;
    if (is_bool ? type->kind != SPV_BOOL : type->kind != SPV_INT && type->kind != SPV_FLOAT)
        spv_invalid(r, "the result cannot have the type %%%u", type->id);
    uint64_t bits = is_bool ? op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue : spv_word(r, 3);
    if (lw_bits(type->scalar) == 64)
        bits |= (uint64_t)spv_word(r, 4) << 32;
    if (op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse)
        bits = specialize(r, bits);
    spv_results(r, 1)[0] = lw_const(r->b, type->scalar, is_bool ? bits != 0 : bits & lw_ones(type->scalar));
}

static void read_operation(spv_reader *r)
{
    spv_instr outer = r->in;
    uint32_t op = spv_word(r, 3);
    uint32_t *words = LW_NEW(r->scratch, uint32_t, outer.count);
    memcpy(words, outer.words, 3 * sizeof *words);
    memcpy(words + 3, outer.words + 4, (outer.count - 4) * sizeof *words);
    r->in = (spv_instr){words, op, outer.count - 1, outer.at, outer.result};
    if (op == SpvNewOpCooperativeMatrixLengthKHR)
        spv_translate_cooperative(r);
    else if (!spv_translate_composite(r) && !spv_translate_integer(r) && !spv_translate_float(r) &&
             !spv_translate_conversion(r))
        spv_unsupported(r, "opcode %u is not supported in a specialization constant", op);
    r->in = outer;
}

bool spv_translate_constant(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        read_scalar(r);
        return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        read_composite(r, r->in.result->type->kind == SPV_COOPERATIVE);
        return true;
    case SpvNewOpConstantCompositeReplicateEXT:
    case SpvNewOpSpecConstantCompositeReplicateEXT:
        read_composite(r, true);
        return true;
    case SpvNewOpConstantDataKHR:
    case SpvNewOpSpecConstantDataKHR:
        read_data(r);
        return true;
    case SpvOpConstantNull:
    case SpvOpUndef:
    case SpvNewOpPoisonKHR:
        spv_give(r, spv_zero(r, r->in.result->type));
        return true;
    case SpvOpSpecConstantOp:
        read_operation(r);
        return true;
    default:
        return false;
    }
}

static bool is_folded(const spv_value *value)
{
    if (value->pointer)
        return value->pointer->root == SPV_ROOT_ZEROS ||
               (spv_is_large(value->type) && value->pointer->space == LW_SPACE_CONSTANT);
    for (unsigned i = 0; i < value->type->parts; i++)
        if (!lw_is_const(value->parts[i]))
            return false;
    return true;
}

const spv_value *spv_evaluate(spv_reader *r, uint32_t id)
{
    uint32_t op = spv_op_of(r, id);
    const char *name = spv_grammar_of(op).name;
    if (!strstr(name, "Constant") && op != SpvOpUndef && op != SpvNewOpPoisonKHR &&
        op != SpvNewOpConditionalCopyObjectINTEL)
        spv_invalid(r, "%%%u is not a value", id);
    spv_instr outer = spv_enter(r, id);
    spv_translate(r);
    const spv_value *value = r->in.result;
    if (!value || !is_folded(value))
        spv_unsupported(r, "%%%u cannot be computed before the shader runs", id);
    spv_leave(r, id, outer);
    return value;
}
