/* Powers, logarithms and the hyperbolic functions, in f32. fit.py made the coefficients. */
#include "frontend/library/floats.h"

enum { LARGEST_MULTIPLIED_POWER = 32 };

/* 2^(whole + fraction), for a fraction in [0, 1]. An exponent field of zero makes it zero, and one
 * of all ones makes it infinite, so the caller need only keep `whole` within [-127, 128]. */
static lw_value raise_two(lw_builder *b, lw_value whole, lw_value fraction)
{
    lw_value field = lw_bits_of(b, lw_plus(b, whole, LW_ROUNDER + LW_F32_BIAS));
    lw_value scale = lw_float_of(b, lw_binary_imm(b, LW_OP_shl, field, LW_F32_FRACTION_BITS));
    return lw_fmul(
        b, scale,
        LW_POLYNOMIAL(b, fraction, 1, 0.69315296F, 0.24014726F, 0.055854887F, 0.00894824F, 0.0018966446F));
}

/* e^x, for an x that keeps raise_two in range. */
static lw_value raise_e(lw_builder *b, lw_value x)
{
    lw_value whole = lw_ffloor(b, lw_times(b, x, M_LOG2E));
    return raise_two(b, whole, lw_fma(b, x, lw_f32(b, M_LOG2E), lw_fneg(b, whole)));
}

lw_value lw_exp2(lw_builder *b, lw_value x)
{
    x = lw_confine(b, x, -127, 128);
    lw_value whole = lw_ffloor(b, x);
    return raise_two(b, whole, lw_fsub(b, x, whole));
}

lw_value lw_exp(lw_builder *b, lw_value x)
{
    return raise_e(b, lw_confine(b, x, -88, 89));
}

typedef enum log_base { BASE_TWO, BASE_E } log_base;

/* The logarithm of a positive number with these bits, whose exponent may have run on below zero. */
static lw_value log_of_bits(lw_builder *b, lw_value bits, log_base base)
{
    /* The number is 2^exponent * (1 + f), with 1 + f between the square roots of a half and of two. */
    lw_value distance = lw_isub(b, bits, lw_bits_of(b, lw_f32(b, M_SQRT1_2)));
    lw_value field = lw_binary_imm(b, LW_OP_and, distance, UINT32_MAX << LW_F32_FRACTION_BITS);
    lw_value f = lw_plus(b, lw_float_of(b, lw_isub(b, bits, field)), -1);
    lw_value slope = base == BASE_E ? LW_POLYNOMIAL(b, f, 1, -0.5000043F, 0.3333521F, -0.24967395F,
                                                    0.19890463F, -0.17265686F, 0.16311194F, -0.10184679F)
                                    : LW_POLYNOMIAL(b, f, 1.4426948F, -0.72135425F, 0.48093864F, -0.36019212F,
                                                    0.28674284F, -0.2490356F, 0.2364744F, -0.1482389F);
    lw_value exponent = lw_convert(b, LW_OP_stof, LW_F32, field);
    return lw_fma(b, exponent, lw_f32(b, base == BASE_E ? M_LN2 * 0x1p-23 : 0x1p-23), lw_fmul(b, f, slope));
}

/* Gives `x` where that is infinite or NaN, and else `result`, which must not be negative if x is huge. */
static lw_value unless_infinite(lw_builder *b, lw_value x, lw_value result)
{
    return lw_fmax(b, result, lw_plus(b, x, -FLT_MAX));
}

static lw_value logarithm(lw_builder *b, lw_value x, log_base base)
{
    lw_value bits = lw_bits_of(b, x);
    lw_value raised = lw_bits_of(b, lw_times(b, x, 0x1p23));
    lw_value extended = lw_binary_imm(b, LW_OP_isub, raised, 23 << LW_F32_FRACTION_BITS);
    lw_value result = log_of_bits(b, lw_select(b, lw_below(b, x, FLT_MIN), extended, bits), base);
    /* As unsigned integers, the negative numbers lie above this NaN. */
    lw_value nan_if_negative = lw_float_of(b, lw_binary_imm(b, LW_OP_umin, bits, 0x7fc00000));
    result = unless_infinite(b, nan_if_negative, result);
    return lw_select(b, lw_feq(b, x, lw_f32(b, 0)), lw_f32(b, -INFINITY), result);
}

lw_value lw_log(lw_builder *b, lw_value x)
{
    return logarithm(b, x, BASE_E);
}

lw_value lw_log2(lw_builder *b, lw_value x)
{
    return logarithm(b, x, BASE_TWO);
}

static lw_value multiply_out(lw_builder *b, lw_value x, unsigned power)
{
    lw_value product = nullptr;
    for (; power > 0; power /= 2) {
        if (power % 2 == 1)
            product = product ? lw_fmul(b, product, x) : x;
        if (power > 1)
            x = lw_fmul(b, x, x);
    }
    return product ? product : lw_f32(b, 1);
}

lw_value lw_pow(lw_builder *b, lw_value x, lw_value y)
{
    if (lw_is_const(y)) {
        if (y->imm == lw_f32(b, 0.5)->imm)
            return lw_fsqrt(b, x);
        for (unsigned power = 0; power <= LARGEST_MULTIPLIED_POWER; power++)
            if (y->imm == lw_f32(b, power)->imm)
                return multiply_out(b, x, power);
    }
    lw_value power = lw_exp2(b, lw_fmul(b, y, lw_log2(b, x)));
    return lw_select(b, lw_feq(b, y, lw_f32(b, 0)), lw_f32(b, 1), power);
}

/* (e^size + sign * e^-size) / 2. It overflows with e^size, a little early, as Vulkan's formula does. */
static lw_value hyperbola(lw_builder *b, lw_value size, double sign)
{
    lw_value power = raise_e(b, lw_fmin(b, lw_f32(b, 89), size));
    return lw_fma(b, power, lw_f32(b, 0.5), lw_fdiv(b, lw_f32(b, sign / 2), power));
}

/* An odd function: `near` while |x| is below the limit, and beyond it `far`, which was computed from |x|. */
static lw_value join_odd(lw_builder *b, lw_value x, double limit, lw_value near, lw_value far)
{
    far = lw_copysign(b, far, x);
    return lw_select(b, lw_below(b, lw_fabs(b, x), limit), near, far);
}

lw_value lw_sinh(lw_builder *b, lw_value x)
{
    lw_value near = LW_ODD_POLYNOMIAL(b, x, 1, 0.16666716F, 0.008330272F, 0.00020373215F);
    return join_odd(b, x, 1, near, hyperbola(b, lw_fabs(b, x), -1));
}

lw_value lw_cosh(lw_builder *b, lw_value x)
{
    return hyperbola(b, lw_fabs(b, x), 1);
}

lw_value lw_tanh(lw_builder *b, lw_value x)
{
    /* At the cut, the ratio has passed one by more than its rounding errors. */
    x = lw_confine(b, x, -10, 10);
    lw_value square = lw_fmul(b, x, x);
    lw_value above = LW_POLYNOMIAL(b, square, 1, 0.13377501F, 0.003491292F, 2.053412e-05F, 1.3242904e-08F);
    lw_value below = LW_POLYNOMIAL(b, square, 1, 0.46710822F, 0.025860919F, 0.00032784243F, 7.732475e-07F);
    return lw_confine(b, lw_fdiv(b, lw_fmul(b, x, above), below), -1, 1);
}

/* log(x + root), where the sum is at least one. A root that overflowed is as good as x. */
static lw_value log_of_sum(lw_builder *b, lw_value x, lw_value root)
{
    root = lw_select(b, lw_below(b, x, 0x1p60), root, x);
    lw_value mean = lw_fma(b, x, lw_f32(b, 0.5), lw_times(b, root, 0.5));
    lw_value doubled = lw_binary_imm(b, LW_OP_iadd, lw_bits_of(b, mean), 1 << LW_F32_FRACTION_BITS);
    return unless_infinite(b, mean, log_of_bits(b, doubled, BASE_E));
}

lw_value lw_asinh(lw_builder *b, lw_value x)
{
    lw_value near = LW_ODD_POLYNOMIAL(b, x, 1, -0.16666289F, 0.0748477F, -0.04270004F, 0.020123363F);
    lw_value root = lw_fsqrt(b, lw_fma(b, x, x, lw_f32(b, 1)));
    return join_odd(b, x, 0.5, near, log_of_sum(b, lw_fabs(b, x), root));
}

lw_value lw_acosh(lw_builder *b, lw_value x)
{
    lw_value excess = lw_plus(b, x, -1);
    /* Unlike x + 1, this factor leaves the product negative for every x below one. */
    lw_value root = lw_fsqrt(b, lw_fmul(b, excess, lw_plus(b, lw_fabs(b, x), 1)));
    return log_of_sum(b, x, root);
}

lw_value lw_atanh(lw_builder *b, lw_value x)
{
    lw_value near =
        LW_ODD_POLYNOMIAL(b, x, 1, 0.3333373F, 0.19978194F, 0.14669392F, 0.08242594F, 0.18175744F);
    lw_value size = lw_fabs(b, x);
    lw_value gap = lw_fsub(b, lw_f32(b, 1), size);
    lw_value far = lw_times(b, lw_log(b, lw_fdiv(b, lw_plus(b, size, 1), gap)), 0.5);
    return join_odd(b, x, 0.5, near, far);
}
