/* Integer and logical instructions, with those of SPV_INTEL_shader_integer_functions2. */
#include "frontend/spirv/reader.h"

typedef lw_value binary_fn(lw_builder *b, lw_value x, lw_value y);

static lw_value is_negative(lw_builder *b, lw_value x)
{
    return lw_binary_imm(b, LW_OP_slt, x, 0);
}

/* The remainder with the divisor's sign. */
static lw_value smod(lw_builder *b, lw_value x, lw_value y)
{
    lw_value rest = lw_srem(b, x, y);
    lw_value wrong_sign = lw_and(b, lw_binary_imm(b, LW_OP_ine, rest, 0), is_negative(b, lw_xor(b, rest, y)));
    return lw_select(b, wrong_sign, lw_iadd(b, rest, y), rest);
}

static lw_value sdistance(lw_builder *b, lw_value x, lw_value y)
{
    return lw_isub(b, lw_smax(b, x, y), lw_smin(b, x, y));
}

static lw_value udistance(lw_builder *b, lw_value x, lw_value y)
{
    return lw_isub(b, lw_umax(b, x, y), lw_umin(b, x, y));
}

/* x + y is both 2 (x & y) + (x ^ y) and 2 (x | y) - (x ^ y), and neither half overflows. */
static lw_value average(lw_builder *b, uint32_t op, lw_value x, lw_value y)
{
    bool is_signed = op == SpvOpIAverageINTEL || op == SpvOpIAverageRoundedINTEL;
    lw_value half = lw_binary_imm(b, is_signed ? LW_OP_sshr : LW_OP_ushr, lw_xor(b, x, y), 1);
    if (op == SpvOpIAverageINTEL || op == SpvOpUAverageINTEL)
        return lw_iadd(b, lw_and(b, x, y), half);
    return lw_isub(b, lw_or(b, x, y), half);
}

static lw_value times_low_half(lw_builder *b, lw_value x, lw_value y, bool is_signed)
{
    return lw_imul(b, x, lw_resize(b, x->type, lw_resize(b, LW_I16, y, false), is_signed));
}

static lw_value divide(spv_reader *r, binary_fn *op, lw_value x, lw_value y)
{
    lw_builder *b = r->b;
    if (spv_checks(r))
        spv_undefined(r, lw_binary_imm(b, LW_OP_ieq, y, 0), "integer division by zero", nullptr, nullptr);
    if (spv_checks(r) && r->in.op != SpvOpUDiv && r->in.op != SpvOpUMod) {
        lw_value is_lowest = lw_binary_imm(b, LW_OP_ieq, x, lw_ones(x->type) / 2 + 1);
        spv_undefined(r, lw_and(b, is_lowest, lw_binary_imm(b, LW_OP_ieq, y, UINT64_MAX)),
                      "division of the lowest integer by -1, which overflows", nullptr, nullptr);
    }
    return op(b, x, y);
}

static lw_value shift(spv_reader *r, lw_op op, lw_value x, lw_value amount)
{
    lw_builder *b = r->b;
    unsigned width = lw_bits(x->type);
    if (spv_checks(r))
        spv_undefined(r, lw_ule(b, lw_const(b, amount->type, width), amount),
                      lw_printf(r->keep, "shift by %%u, which is not below the width of %u", width), amount,
                      nullptr);
    return lw_binary(b, op, x, lw_resize(b, x->type, amount, false));
}

/* The instructions that are one of the IR's. */
static lw_op same_op(uint32_t op, bool *swapped)
{
    // clang-format off
    static const struct { uint16_t spirv; lw_op op; bool swapped; } ops[] = {
        {SpvOpIAdd,              LW_OP_iadd,     false},
        {SpvOpISub,              LW_OP_isub,     false},
        {SpvOpIMul,              LW_OP_imul,     false},
        {SpvOpBitwiseAnd,        LW_OP_and,      false},
        {SpvOpBitwiseOr,         LW_OP_or,       false},
        {SpvOpBitwiseXor,        LW_OP_xor,      false},
        {SpvOpLogicalAnd,        LW_OP_and,      false},
        {SpvOpLogicalOr,         LW_OP_or,       false},
        {SpvOpLogicalEqual,      LW_OP_ieq,      false},
        {SpvOpLogicalNotEqual,   LW_OP_ine,      false},
        {SpvOpIEqual,            LW_OP_ieq,      false},
        {SpvOpINotEqual,         LW_OP_ine,      false},
        {SpvOpULessThan,         LW_OP_ult,      false},
        {SpvOpULessThanEqual,    LW_OP_ule,      false},
        {SpvOpUGreaterThan,      LW_OP_ult,      true},
        {SpvOpUGreaterThanEqual, LW_OP_ule,      true},
        {SpvOpSLessThan,         LW_OP_slt,      false},
        {SpvOpSLessThanEqual,    LW_OP_sle,      false},
        {SpvOpSGreaterThan,      LW_OP_slt,      true},
        {SpvOpSGreaterThanEqual, LW_OP_sle,      true},
        {SpvOpIAddSatINTEL,      LW_OP_sadd_sat, false},
        {SpvOpUAddSatINTEL,      LW_OP_uadd_sat, false},
        {SpvOpISubSatINTEL,      LW_OP_ssub_sat, false},
        {SpvOpUSubSatINTEL,      LW_OP_usub_sat, false},
    };
    // clang-format on
    for (size_t i = 0; i < LW_COUNT(ops); i++) {
        if (ops[i].spirv == op) {
            *swapped = ops[i].swapped;
            return ops[i].op;
        }
    }
    return LW_OP_COUNT;
}

/* The range of a bit field, from the operands at `index`, in the type of its base. */
static void field_range(spv_reader *r, uint32_t index, lw_type type, lw_value *offset, lw_value *count)
{
    lw_builder *b = r->b;
    if (spv_checks(r)) {
        lw_value first = lw_resize(b, LW_I64, spv_integer(r, index), false);
        lw_value bits = lw_resize(b, LW_I64, spv_integer(r, index + 1), false);
        spv_undefined(r, lw_ult(b, lw_i64(b, lw_bits(type)), lw_uadd_sat(b, first, bits)),
                      lw_printf(r->keep, "a field at bit %%u of %%u bits, which ends past the width of %u",
                                lw_bits(type)),
                      spv_integer(r, index), spv_integer(r, index + 1));
    }
    *offset = lw_resize(b, type, spv_integer(r, index), false);
    *count = lw_resize(b, type, spv_integer(r, index + 1), false);
}

static lw_value low_ones(lw_builder *b, lw_value count)
{
    lw_value ones = lw_const(b, count->type, UINT64_MAX);
    lw_value is_partial = lw_binary_imm(b, LW_OP_ult, count, lw_bits(count->type));
    return lw_select(b, is_partial, lw_not(b, lw_shl(b, ones, count)), ones);
}

static lw_value insert_field(spv_reader *r, lw_value base, lw_value field)
{
    lw_builder *b = r->b;
    lw_value offset, count;
    field_range(r, 5, base->type, &offset, &count);
    lw_value mask = lw_shl(b, low_ones(b, count), offset);
    lw_value kept = lw_and(b, base, lw_not(b, mask));
    return lw_or(b, kept, lw_and(b, lw_shl(b, field, offset), mask));
}

static lw_value extract_field(spv_reader *r, lw_value base, bool is_signed)
{
    lw_builder *b = r->b;
    lw_value offset, count;
    field_range(r, 4, base->type, &offset, &count);
    if (!is_signed) {
        lw_value mask = low_ones(b, count);
        return lw_and(b, lw_ushr(b, base, offset), mask);
    }
    lw_value spare = lw_isub(b, lw_const(b, base->type, lw_bits(base->type)), count);
    lw_value field = lw_sshr(b, lw_shl(b, base, lw_isub(b, spare, offset)), spare);
    return lw_select(b, lw_binary_imm(b, LW_OP_ieq, count, 0), lw_const(b, base->type, 0), field);
}

/* Component `i` of the result, or NULL if the instruction does not work component by component. */
static lw_value component(spv_reader *r, unsigned i)
{
#define X spv_component(r, 3, i)
#define Y spv_component(r, 4, i)
    lw_builder *b = r->b;
    switch (r->in.op) {
    case SpvOpSNegate:
        return lw_isub(b, lw_const(b, X->type, 0), X);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return lw_not(b, X);
    case SpvOpUDiv:
        return divide(r, lw_udiv, X, Y);
    case SpvOpSDiv:
        return divide(r, lw_sdiv, X, Y);
    case SpvOpUMod:
        return divide(r, lw_urem, X, Y);
    case SpvOpSRem:
        return divide(r, lw_srem, X, Y);
    case SpvOpSMod:
        return divide(r, smod, X, Y);
    case SpvOpShiftLeftLogical:
        return shift(r, LW_OP_shl, X, Y);
    case SpvOpShiftRightLogical:
        return shift(r, LW_OP_ushr, X, Y);
    case SpvOpShiftRightArithmetic:
        return shift(r, LW_OP_sshr, X, Y);
    case SpvOpBitFieldInsert:
        return insert_field(r, X, Y);
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return extract_field(r, X, r->in.op == SpvOpBitFieldSExtract);
    case SpvOpBitReverse:
        return lw_bitreverse(b, X);
    case SpvOpBitCount:
        return lw_resize(b, spv_integer_result(r), lw_popcount(b, X), false);
    case SpvOpUCountLeadingZerosINTEL:
        return lw_clz(b, X);
    case SpvOpUCountTrailingZerosINTEL:
        return lw_ctz(b, X);
    case SpvOpAbsISubINTEL:
        return sdistance(b, X, Y);
    case SpvOpAbsUSubINTEL:
        return udistance(b, X, Y);
    case SpvOpIAverageINTEL:
    case SpvOpUAverageINTEL:
    case SpvOpIAverageRoundedINTEL:
    case SpvOpUAverageRoundedINTEL:
        return average(b, r->in.op, X, Y);
    case SpvOpIMul32x16INTEL:
    case SpvOpUMul32x16INTEL:
        return times_low_half(b, X, Y, r->in.op == SpvOpIMul32x16INTEL);
    default: {
        bool swapped;
        lw_op op = same_op(r->in.op, &swapped);
        return op == LW_OP_COUNT ? nullptr : lw_binary(b, op, swapped ? Y : X, swapped ? X : Y);
    }
    }
#undef X
#undef Y
}

/* The instructions that give a struct of a low and a high part. */
static void extended(spv_reader *r)
{
    lw_builder *b = r->b;
    const spv_value *left = spv_number(r, 3);
    uint64_t count = left->type->parts;
    const lw_value *x = left->parts, *y = spv_components(r, 4, count);
    lw_value *low = spv_results(r, 2 * count), *high = low + count;
    for (unsigned i = 0; i < count; i++) {
        if (r->in.op == SpvOpIAddCarry) {
            low[i] = lw_iadd(b, x[i], y[i]);
            high[i] = lw_convert(b, LW_OP_zext, x[i]->type, lw_ult(b, low[i], x[i]));
        } else if (r->in.op == SpvOpISubBorrow) {
            low[i] = lw_isub(b, x[i], y[i]);
            high[i] = lw_convert(b, LW_OP_zext, x[i]->type, lw_ult(b, x[i], y[i]));
        } else {
            low[i] = lw_imul(b, x[i], y[i]);
            high[i] = lw_binary(b, r->in.op == SpvOpUMulExtended ? LW_OP_umulhi : LW_OP_smulhi, x[i], y[i]);
        }
    }
}

static void dot(spv_reader *r, bool x_signed, bool y_signed, bool accumulates)
{
    lw_builder *b = r->b;
    const spv_value *left = spv_number(r, 3);
    unsigned count = (unsigned)left->type->parts;
    const lw_value *x = left->parts, *y = spv_components(r, 4, count);
    lw_type type = spv_integer_result(r);
    lw_value sum = lw_const(b, type, 0);
    if (count * lw_bits(x[0]->type) == 32 && count != 2) {
        lw_op op = y_signed ? LW_OP_sdot4 : x_signed ? LW_OP_sudot4 : LW_OP_udot4;
        lw_value x_bytes = spv_join_bits(r, LW_I32, x, count), y_bytes = spv_join_bits(r, LW_I32, y, count);
        sum = lw_resize(b, type, lw_ternary(b, op, x_bytes, y_bytes, lw_i32(b, 0)), x_signed);
    } else {
        for (unsigned i = 0; i < count; i++) {
            lw_value factor = lw_resize(b, type, x[i], x_signed);
            sum = lw_iadd(b, sum, lw_imul(b, factor, lw_resize(b, type, y[i], y_signed)));
        }
    }
    if (accumulates)
        sum = lw_binary(b, x_signed ? LW_OP_sadd_sat : LW_OP_uadd_sat, sum, spv_integer(r, 5));
    spv_results(r, 1)[0] = sum;
}

static void any_or_all(spv_reader *r)
{
    const spv_value *vector = spv_number(r, 3);
    lw_value result = vector->parts[0];
    for (unsigned i = 1; i < vector->type->parts; i++)
        result = lw_binary(r->b, r->in.op == SpvOpAny ? LW_OP_or : LW_OP_and, result, vector->parts[i]);
    spv_results(r, 1)[0] = result;
}

bool spv_translate_integer(spv_reader *r)
{
    uint32_t op = r->in.op;
    switch (op) {
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        extended(r);
        return true;
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
        dot(r, op != SpvOpUDot, op == SpvOpSDot, false);
        return true;
    case SpvOpSDotAccSat:
    case SpvOpUDotAccSat:
    case SpvOpSUDotAccSat:
        dot(r, op != SpvOpUDotAccSat, op == SpvOpSDotAccSat, true);
        return true;
    case SpvOpAny:
    case SpvOpAll:
        any_or_all(r);
        return true;
    default:
        return spv_each_component(r, component);
    }
}
