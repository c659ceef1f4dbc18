/* Building, taking apart, copying and selecting values of any type. */
#include "frontend/spirv/reader.h"

#include <string.h>

static void copy_parts(lw_value *to, const lw_value *from, uint64_t count)
{
    memcpy(to, from, count * sizeof(lw_value));
}

const spv_value *spv_extract(spv_reader *r, const spv_value *composite, uint32_t index)
{
    uint64_t first;
    const spv_type *type = spv_child(r, composite->type, index, &first);
    if (!composite->pointer) {
        spv_value *value = LW_NEW(r->scratch, spv_value, 1);
        spv_spend(r, 1);
        *value = (spv_value){.type = type, .parts = composite->parts + first};
        return value;
    }
    spv_pointer child = spv_step_to(r, *composite->pointer, index);
    spv_expect_type(r, child.type, type);
    if (!spv_is_large(type))
        return spv_load(r, &child);
    spv_value *value = spv_new_value(r, type);
    value->pointer = spv_keep_pointer(r, child);
    return value;
}

void spv_construct(spv_reader *r, bool replicate)
{
    spv_value *result = r->in.result;
    const spv_type *type = result->type;
    if (type->is_handle || (!type->count && type->kind != SPV_STRUCT))
        spv_invalid(r, "the result is not a composite");
    if (spv_is_large(type))
        result->pointer = spv_new_private(r, type, "");
    uint32_t count = replicate ? type->count : r->in.count - 3;
    uint64_t filled = 0;
    for (uint32_t i = 0; i < count && type->parts; i++) {
        const spv_value *child = spv_operand(r, replicate ? 3 : 3 + i);
        if (type->kind != SPV_VECTOR)
            spv_expect_type(r, child->type, spv_child(r, type, i, nullptr));
        if (child->type->parts > type->parts - filled)
            spv_invalid(r, "there are too many constituents");
        if (result->pointer) {
            spv_pointer to = spv_step_to(r, *result->pointer, i);
            spv_store(r, &to, child);
        } else {
            copy_parts(result->parts + filled, spv_parts(r, child), child->type->parts);
        }
        filled += child->type->parts;
    }
    if (filled != type->parts)
        spv_invalid(r, "there are too few constituents");
}

static void insert(spv_reader *r)
{
    const spv_value *object = spv_operand(r, 3), *composite = spv_operand(r, 4);
    spv_value *result = r->in.result;
    const spv_type *type = result->type;
    spv_expect_type(r, composite->type, type);
    if (spv_is_large(type)) {
        result->pointer = spv_new_private(r, type, "");
        spv_store(r, result->pointer, composite);
        spv_pointer to = *result->pointer;
        for (uint32_t i = 5; i < r->in.count; i++)
            to = spv_step_to(r, to, spv_word(r, i));
        spv_store(r, &to, object);
        return;
    }
    const lw_value *parts = spv_parts(r, composite);
    copy_parts(result->parts, parts, type->parts);
    uint64_t start = 0;
    for (uint32_t i = 5; i < r->in.count; i++) {
        uint64_t first;
        type = spv_child(r, type, spv_word(r, i), &first);
        start += first;
    }
    spv_expect_type(r, object->type, type);
    copy_parts(result->parts + start, spv_parts(r, object), type->parts);
}

static void shuffle(spv_reader *r)
{
    const spv_value *x = spv_number(r, 3), *y = spv_number(r, 4);
    lw_value *out = spv_results(r, r->in.count - 5);
    for (uint32_t i = 5; i < r->in.count; i++) {
        uint32_t index = spv_word(r, i);
        if (index == UINT32_MAX)
            out[i - 5] = lw_const(r->b, x->type->scalar, 0);
        else if (index < x->type->parts + y->type->parts)
            out[i - 5] = index < x->type->parts ? x->parts[index] : y->parts[index - x->type->parts];
        else
            spv_invalid(r, "the vectors have no component %u", index);
    }
}

static void check_index(spv_reader *r, lw_value index, unsigned count)
{
    if (spv_checks(r))
        spv_check_index(r, lw_const(r->b, LW_BOOL, 1), index, count);
}

lw_value spv_pick(spv_reader *r, const lw_value *parts, unsigned count, lw_value index)
{
    check_index(r, index, count);
    if (lw_is_const(index) && index->imm < count)
        return parts[index->imm];
    lw_value picked = lw_const(r->b, parts[0]->type, 0);
    for (unsigned i = 0; i < count; i++)
        picked = lw_select(r->b, lw_binary_imm(r->b, LW_OP_ieq, index, i), parts[i], picked);
    return picked;
}

static void insert_dynamic(spv_reader *r)
{
    unsigned count = spv_width(r);
    const lw_value *vector = spv_components(r, 3, count);
    lw_value component = spv_scalar(r, 4), index = spv_integer(r, 5);
    check_index(r, index, count);
    for (unsigned i = 0; i < count; i++)
        spv_results(r, count)[i] =
            lw_select(r->b, lw_binary_imm(r->b, LW_OP_ieq, index, i), component, vector[i]);
}

static void select_large(spv_reader *r, lw_value condition, const spv_value *yes, const spv_value *no)
{
    const spv_pointer *result = r->in.result->pointer = spv_new_private(r, r->in.result->type, "");
    lw_instr *branch = lw_begin_if(r->b, condition);
    spv_store(r, result, yes);
    lw_else(r->b, branch);
    spv_store(r, result, no);
    lw_end(r->b, branch);
}

static void select_value(spv_reader *r)
{
    const spv_value *condition = spv_number(r, 3), *yes = spv_operand(r, 4), *no = spv_operand(r, 5);
    const spv_type *type = r->in.result->type;
    spv_expect_type(r, yes->type, type);
    spv_expect_type(r, no->type, type);
    bool is_scalar = condition->type->parts == 1;
    if (is_scalar && lw_is_const(spv_condition(r, 3))) {
        spv_give(r, condition->parts[0]->imm ? yes : no);
        /* The plain mode finds fewer constants, and must fuse the same sums. */
        r->in.result->factors[0] = nullptr;
    } else if (is_scalar && spv_is_large(type)) {
        select_large(r, condition->parts[0], yes, no);
    } else {
        const lw_value *x = spv_parts(r, yes), *y = spv_parts(r, no);
        lw_value *out = spv_results(r, is_scalar ? type->parts : condition->type->parts);
        for (unsigned i = 0; i < type->parts; i++)
            out[i] = lw_select(r->b, condition->parts[is_scalar ? 0 : i], x[i], y[i]);
    }
}

bool spv_translate_composite(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpCompositeConstruct:
        spv_construct(r, r->in.result->type->kind == SPV_COOPERATIVE);
        return true;
    case SpvNewOpCompositeConstructReplicateEXT:
        spv_construct(r, true);
        return true;
    case SpvOpCompositeExtract: {
        const spv_value *value = spv_operand(r, 3);
        for (uint32_t i = 4; i < r->in.count; i++)
            value = spv_extract(r, value, spv_word(r, i));
        spv_give(r, value);
        return true;
    }
    case SpvOpCompositeInsert:
        insert(r);
        return true;
    case SpvOpVectorShuffle:
        shuffle(r);
        return true;
    case SpvOpVectorExtractDynamic: {
        const spv_value *vector = spv_number(r, 3);
        spv_results(r, 1)[0] = spv_pick(r, vector->parts, (unsigned)vector->type->parts, spv_integer(r, 4));
        return true;
    }
    case SpvOpVectorInsertDynamic:
        insert_dynamic(r);
        return true;
    case SpvOpSelect:
        select_value(r);
        return true;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR:
    case SpvNewOpFreezeKHR:
    case SpvNewOpArithmeticFenceEXT:
        spv_give(r, spv_operand(r, 3));
        r->in.result->factors[0] = nullptr;
        return true;
    default:
        return false;
    }
}
