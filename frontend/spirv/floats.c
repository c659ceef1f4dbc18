/* Float arithmetic and comparisons, under the entry point's float controls.
 *
 * Half floats are computed in f32, whose precision is more than twice theirs, so that rounding twice gives
 * the same bits as rounding once. */
#include "frontend/library/math.h"
#include "frontend/spirv/reader.h"

spv_float_mode *spv_mode_of(spv_reader *r, lw_type stored_type)
{
    if (stored_type != LW_I16 && !lw_is_float(stored_type))
        spv_invalid(r, "a float is needed, not %s", lw_type_name(stored_type));
    return &r->float_modes[lw_bits(stored_type) / 32];
}

static lw_value flush(spv_reader *r, lw_value stored)
{
    if (!spv_mode_of(r, stored->type)->flush)
        return stored;
    static const uint64_t exponents[] = {0x7c00, 0x7f800000, UINT64_C(0x7ff0000000000000)};
    lw_builder *b = r->b;
    lw_value bits = spv_bits_of(r, stored);
    lw_value exponent = lw_binary_imm(b, LW_OP_and, bits, exponents[lw_bits(bits->type) / 32]);
    lw_value sign = lw_binary_imm(b, LW_OP_and, bits, lw_ones(bits->type) / 2 + 1);
    bits = lw_select(b, lw_binary_imm(b, LW_OP_ieq, exponent, 0), sign, bits);
    return lw_convert(b, LW_OP_bitcast, stored->type, bits);
}

lw_value spv_widen(spv_reader *r, lw_value stored)
{
    stored = flush(r, stored);
    return stored->type == LW_I16 ? lw_unary(r->b, LW_OP_from_half, stored) : stored;
}

lw_value spv_round_to(spv_reader *r, lw_type stored_type, lw_value x, SpvFPRoundingMode rounding)
{
    spv_mode_of(r, stored_type);
    if (stored_type == LW_I16)
        return flush(r, lw_round_to_half(r->b, x, (lw_rounding)rounding));
    if (stored_type == LW_F32 && x->type == LW_F64)
        return flush(r, lw_round_to_single(r->b, x, (lw_rounding)rounding));
    return flush(r, lw_convert(r->b, LW_OP_fconvert, stored_type, x));
}

lw_value spv_narrow(spv_reader *r, lw_type stored_type, lw_value x)
{
    bool toward_zero = spv_mode_of(r, stored_type)->toward_zero;
    return spv_round_to(r, stored_type, x, toward_zero ? SpvFPRoundingModeRTZ : SpvFPRoundingModeRTE);
}

static lw_value as_double(spv_reader *r, lw_value stored)
{
    return lw_convert(r->b, LW_OP_fconvert, LW_F64, spv_widen(r, stored));
}

/* The sum of two doubles, rounded to an odd last bit where it is inexact. Rounding that to a narrower type
 * gives what rounding the exact sum would (Boldo and Melquiond). The error is Knuth's TwoSum. */
static lw_value add_to_odd(lw_builder *b, lw_value x, lw_value y)
{
    lw_value sum = lw_fadd(b, x, y);
    lw_value y_part = lw_fsub(b, sum, x);
    lw_value x_error = lw_fsub(b, x, lw_fsub(b, sum, y_part));
    lw_value error = lw_fadd(b, x_error, lw_fsub(b, y, y_part));
    lw_value inexact = lw_flt(b, lw_float(b, LW_F64, 0), lw_fabs(b, error));
    lw_value bits = lw_convert(b, LW_OP_bitcast, LW_I64, sum);
    lw_value signs = lw_xor(b, bits, lw_convert(b, LW_OP_bitcast, LW_I64, error));
    lw_value truncated = lw_isub(b, bits, lw_binary_imm(b, LW_OP_ushr, signs, 63));
    return lw_select(b, inexact,
                     lw_convert(b, LW_OP_bitcast, LW_F64, lw_binary_imm(b, LW_OP_or, truncated, 1)), sum);
}

static void expect_same(spv_reader *r, lw_value x, lw_value y)
{
    if (x->type != y->type)
        spv_invalid(r, "the operands are of different types");
}

lw_value spv_arithmetic(spv_reader *r, lw_op op, lw_value x, lw_value y)
{
    lw_builder *b = r->b;
    lw_type type = x->type;
    expect_same(r, x, y);
    bool toward_zero = spv_mode_of(r, type)->toward_zero;
    x = toward_zero ? as_double(r, x) : spv_widen(r, x);
    y = toward_zero ? as_double(r, y) : spv_widen(r, y);
    if (toward_zero && (op == LW_OP_fadd || op == LW_OP_fsub))
        return spv_narrow(r, type, add_to_odd(b, x, op == LW_OP_fsub ? lw_fneg(b, y) : y));
    return spv_narrow(r, type, lw_binary(b, op, x, y));
}

bool spv_allows(spv_reader *r, lw_type stored_type, uint32_t liberty)
{
    const spv_decoration *fast = spv_decoration_of(r, spv_word(r, 2), SpvDecorationFPFastMathMode);
    if (fast)
        return spv_decoration_word(r, fast, 0) & (liberty | SpvFPFastMathModeFastMask);
    return !(spv_mode_of(r, stored_type)->forbidden & liberty);
}

bool spv_may_contract(spv_reader *r, lw_type stored_type)
{
    const spv_float_mode *mode = spv_mode_of(r, stored_type);
    uint32_t id = spv_word(r, 2);
    return !mode->flush && !mode->toward_zero && r->ids[id]->is_local &&
           !spv_decoration_of(r, id, SpvDecorationNoContraction) &&
           spv_allows(r, stored_type, SpvNewFPFastMathModeAllowContract);
}

static lw_value contracted(spv_reader *r, lw_value x, lw_value y, lw_value z)
{
    lw_type type = x->type;
    expect_same(r, x, y);
    expect_same(r, x, z);
    x = spv_widen(r, x);
    y = spv_widen(r, y);
    return spv_narrow(r, type, lw_fma(r->b, x, y, spv_widen(r, z)));
}

lw_value spv_multiply_add(spv_reader *r, lw_value x, lw_value y, lw_value z)
{
    if (spv_may_contract(r, x->type))
        return contracted(r, x, y, z);
    return spv_arithmetic(r, LW_OP_fadd, spv_arithmetic(r, LW_OP_fmul, x, y), z);
}

lw_value spv_fma(spv_reader *r, lw_value x, lw_value y, lw_value z)
{
    return spv_mode_of(r, x->type)->toward_zero ? spv_multiply_add(r, x, y, z) : contracted(r, x, y, z);
}

/* Rounds once, on any CPU. */
static lw_value fused(spv_reader *r, lw_value x, lw_value y, lw_value z)
{
    lw_type type = x->type;
    if (type != LW_I16 && r->b->fn->has_fma && !spv_mode_of(r, type)->toward_zero)
        return contracted(r, x, y, z);
    if (type == LW_F64)
        spv_unsupported(r, "OpFmaKHR of 64-bit floats needs a CPU with FMA");
    x = as_double(r, x);
    lw_value product = lw_fmul(r->b, x, as_double(r, y));
    return spv_narrow(r, type, add_to_odd(r->b, product, as_double(r, z)));
}

static lw_value negate(spv_reader *r, lw_value stored)
{
    stored = flush(r, stored);
    return stored->type == LW_I16 ? lw_binary_imm(r->b, LW_OP_xor, stored, 0x8000) : lw_fneg(r->b, stored);
}

static lw_value add_or_subtract(spv_reader *r, unsigned i)
{
    bool subtracts = r->in.op == SpvOpFSub;
    lw_value x = spv_component(r, 3, i), y = spv_component(r, 4, i);
    const lw_value *const *left = spv_operand(r, 3)->factors, *const *right = spv_operand(r, 4)->factors;
    if (right[0] && spv_may_contract(r, x->type))
        return contracted(r, subtracts ? negate(r, right[0][i]) : right[0][i], right[1][i], x);
    if (left[0] && spv_may_contract(r, x->type))
        return contracted(r, left[0][i], left[1][i], subtracts ? negate(r, y) : y);
    return spv_arithmetic(r, subtracts ? LW_OP_fsub : LW_OP_fadd, x, y);
}

static void multiply(spv_reader *r, bool by_scalar)
{
    unsigned count = spv_width(r);
    spv_value *result = r->in.result;
    const lw_value *x = spv_components(r, 3, count);
    lw_value *y = LW_NEW(r->scratch, lw_value, count);
    bool is_float = result->type->is_float || !by_scalar;
    for (unsigned i = 0; i < count; i++) {
        y[i] = by_scalar ? spv_scalar(r, 4) : spv_component(r, 4, i);
        result->parts[i] = is_float ? spv_arithmetic(r, LW_OP_fmul, x[i], y[i]) : lw_imul(r->b, x[i], y[i]);
    }
    if (is_float && spv_may_contract(r, x[0]->type)) {
        result->factors[0] = x;
        result->factors[1] = y;
    }
}

lw_value spv_wide_component(spv_reader *r, uint32_t index, unsigned i)
{
    return spv_widen(r, spv_component(r, index, i));
}

static lw_value compare(spv_reader *r, unsigned i)
{
    lw_builder *b = r->b;
    lw_value x = spv_wide_component(r, 3, i), y = spv_wide_component(r, 4, i);
    switch (r->in.op) {
    case SpvOpFOrdEqual:
        return lw_feq(b, x, y);
    case SpvOpFUnordNotEqual:
        return lw_not(b, lw_feq(b, x, y));
    case SpvOpFOrdLessThan:
        return lw_flt(b, x, y);
    case SpvOpFUnordGreaterThanEqual:
        return lw_not(b, lw_flt(b, x, y));
    case SpvOpFOrdGreaterThan:
        return lw_flt(b, y, x);
    case SpvOpFUnordLessThanEqual:
        return lw_not(b, lw_flt(b, y, x));
    case SpvOpFOrdLessThanEqual:
        return lw_fle(b, x, y);
    case SpvOpFUnordGreaterThan:
        return lw_not(b, lw_fle(b, x, y));
    case SpvOpFOrdGreaterThanEqual:
        return lw_fle(b, y, x);
    case SpvOpFUnordLessThan:
        return lw_not(b, lw_fle(b, y, x));
    default: {
        lw_value less = lw_flt(b, x, y);
        lw_value differ = lw_or(b, less, lw_flt(b, y, x));
        return r->in.op == SpvOpFOrdNotEqual ? differ : lw_not(b, differ);
    }
    }
}

static lw_value take_remainder(spv_reader *r, unsigned i)
{
    lw_value x = spv_wide_component(r, 3, i), y = spv_wide_component(r, 4, i);
    return spv_narrow(r, r->in.result->type->scalar,
                      r->in.op == SpvOpFMod ? lw_fmod(r->b, x, y) : lw_frem(r->b, x, y));
}

static lw_value component(spv_reader *r, unsigned i)
{
    switch (r->in.op) {
    case SpvOpFNegate:
        return negate(r, spv_component(r, 3, i));
    case SpvOpFAdd:
    case SpvOpFSub:
        return add_or_subtract(r, i);
    case SpvOpFDiv:
        return spv_arithmetic(r, LW_OP_fdiv, spv_component(r, 3, i), spv_component(r, 4, i));
    case SpvOpFMod:
    case SpvOpFRem:
        return take_remainder(r, i);
    case SpvNewOpFmaKHR:
        return fused(r, spv_component(r, 3, i), spv_component(r, 4, i), spv_component(r, 5, i));
    case SpvOpIsNan:
        return lw_is_nan(r->b, spv_wide_component(r, 3, i));
    case SpvOpIsInf:
        return lw_is_inf(r->b, spv_wide_component(r, 3, i));
    default:
        return r->in.op >= SpvOpFOrdEqual && r->in.op <= SpvOpFUnordGreaterThanEqual ? compare(r, i)
                                                                                     : nullptr;
    }
}

bool spv_translate_float(spv_reader *r)
{
    uint32_t op = r->in.op;
    if (op != SpvOpFMul && op != SpvOpVectorTimesScalar && op != SpvOpMatrixTimesScalar)
        return spv_each_component(r, component);
    multiply(r, op != SpvOpFMul);
    return true;
}
