/* Floats to narrower floats, and to and from normalized integers. */
#include "frontend/library/floats.h"

/* Gives the bits of `x` rounded as asked, from the bits and the value of x rounded to nearest. */
static lw_value redirect(lw_builder *b, lw_value x, lw_value bits, lw_value nearest, lw_rounding rounding)
{
    lw_value inward = lw_binary_imm(b, LW_OP_isub, bits, 1);
    if (rounding == LW_ROUND_TO_ZERO) {
        lw_value size = lw_fabs(b, x);
        return lw_select(b, lw_flt(b, size, lw_fabs(b, nearest)), inward, bits);
    }
    lw_value outward = lw_binary_imm(b, LW_OP_iadd, bits, 1);
    lw_value negative = lw_below(b, x, 0);
    if (rounding == LW_ROUND_UP) {
        lw_value above = lw_select(b, negative, inward, outward);
        return lw_select(b, lw_flt(b, nearest, x), above, bits);
    }
    lw_value beneath = lw_select(b, negative, outward, inward);
    return lw_select(b, lw_flt(b, x, nearest), beneath, bits);
}

lw_value lw_round_to_single(lw_builder *b, lw_value x, lw_rounding rounding)
{
    lw_value nearest = lw_convert(b, LW_OP_fconvert, LW_F32, x);
    if (rounding == LW_ROUND_NEAREST)
        return nearest;
    lw_value widened = lw_convert(b, LW_OP_fconvert, x->type, nearest);
    return lw_float_of(b, redirect(b, x, lw_bits_of(b, nearest), widened, rounding));
}

/* An inexact result gets its last bit set, so that a second, coarser rounding goes the right way. */
static lw_value round_to_odd(lw_builder *b, lw_value x)
{
    lw_value chopped = lw_round_to_single(b, x, LW_ROUND_TO_ZERO);
    lw_value exact = lw_feq(b, lw_convert(b, LW_OP_fconvert, LW_F64, chopped), x);
    lw_value odd = lw_float_of(b, lw_binary_imm(b, LW_OP_or, lw_bits_of(b, chopped), 1));
    return lw_select(b, exact, chopped, odd);
}

lw_value lw_round_to_half(lw_builder *b, lw_value x, lw_rounding rounding)
{
    if (x->type == LW_F64)
        x = round_to_odd(b, x);
    lw_value nearest = lw_unary(b, LW_OP_to_half, x);
    if (rounding == LW_ROUND_NEAREST)
        return nearest;
    /* In 32 bits, the choice has lanes as wide as its condition's. */
    lw_value bits = lw_resize(b, LW_I32, nearest, false);
    return lw_resize(b, LW_I16, redirect(b, x, bits, lw_unary(b, LW_OP_from_half, nearest), rounding), false);
}

lw_value lw_quantize_to_half(lw_builder *b, lw_value x)
{
    lw_value rounded = lw_unary(b, LW_OP_from_half, lw_unary(b, LW_OP_to_half, x));
    lw_value zero = lw_copysign(b, lw_f32(b, 0), x);
    return lw_select(b, lw_below(b, lw_fabs(b, rounded), 0x1p-14), zero, rounded);
}

lw_value lw_to_norm(lw_builder *b, lw_value x, unsigned bits, bool is_signed)
{
    uint32_t mask = (UINT32_C(1) << bits) - 1;
    if (is_signed)
        x = lw_select(b, lw_feq(b, x, x), x, lw_f32(b, 0));
    x = lw_fclamp(b, x, lw_f32(b, is_signed ? -1 : 0), lw_f32(b, 1));
    /* Not fused, so that ties fall alike on every CPU. */
    lw_value rounded = lw_plus(b, lw_times(b, x, is_signed ? mask / 2 : mask), LW_ROUNDER);
    return lw_binary_imm(b, LW_OP_and, lw_bits_of(b, rounded), mask);
}

lw_value lw_normalize(lw_builder *b, lw_value x, uint32_t largest)
{
    if (largest == 1)
        return x;
    /* The reciprocal in two parts. The first has eight bits, so that its product is exact without FMA. */
    int exponent;
    double significand = frexp(1.0 / largest, &exponent);
    double high = ldexp(floor(significand * 256), exponent - 8);
    return lw_fma(b, x, lw_f32(b, high), lw_times(b, x, 1.0 / largest - high));
}

lw_value lw_from_norm(lw_builder *b, lw_value field, unsigned bits, bool is_signed)
{
    uint32_t mask = (UINT32_C(1) << bits) - 1;
    if (!is_signed)
        return lw_normalize(b, lw_convert(b, LW_OP_stof, LW_F32, field), mask);
    field = lw_extend_sign(b, field, bits);
    return lw_fmax(b, lw_normalize(b, lw_convert(b, LW_OP_stof, LW_F32, field), mask / 2), lw_f32(b, -1));
}

lw_value lw_pack_norm(lw_builder *b, const lw_value *values, unsigned count, bool is_signed)
{
    unsigned bits = 32 / count;
    lw_value word = lw_to_norm(b, values[0], bits, is_signed);
    for (unsigned k = 1; k < count; k++) {
        lw_value field = lw_to_norm(b, values[k], bits, is_signed);
        word = lw_or(b, word, lw_binary_imm(b, LW_OP_shl, field, (uint64_t)k * bits));
    }
    return word;
}

void lw_unpack_norm(lw_builder *b, lw_value word, unsigned count, bool is_signed, lw_value *out)
{
    unsigned bits = 32 / count;
    for (unsigned k = 0; k < count; k++)
        out[k] = lw_from_norm(b, lw_bit_field(b, word, k * bits, bits), bits, is_signed);
}

lw_value lw_bit_field(lw_builder *b, lw_value word, unsigned shift, unsigned bits)
{
    if (shift > 0)
        word = lw_binary_imm(b, LW_OP_ushr, word, shift);
    return shift + bits < 32 ? lw_binary_imm(b, LW_OP_and, word, (UINT32_C(1) << bits) - 1) : word;
}

lw_value lw_extend_sign(lw_builder *b, lw_value field, unsigned bits)
{
    return lw_binary_imm(b, LW_OP_sshr, lw_binary_imm(b, LW_OP_shl, field, 32 - bits), 32 - bits);
}
