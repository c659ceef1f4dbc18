/* The circular functions and their inverses, in f32. fit.py made the coefficients. */
#include "frontend/library/floats.h"

/* An angle as a whole number of steps and a rest of at most half a step. */
typedef struct reduced {
    lw_value rest;
    lw_value odd; /* an i32 with only its sign bit set if the number of steps is odd, and else zero */
} reduced;

/* Cody and Waite's reduction, by steps of `share` times pi. */
static reduced reduce(lw_builder *b, lw_value x, double share)
{
    /* Without FMA the leading parts of pi must be short, for their products to be exact. */
    static const double fused[] = {0x1.921fb6p1, M_PI - 0x1.921fb6p1};
    static const double unfused[] = {0x1.92p1, 0x1.fb4p-11, M_PI - 0x1.92p1 - 0x1.fb4p-11};
    const double *parts = b->fn->has_fma ? fused : unfused;
    size_t count = b->fn->has_fma ? LW_COUNT(fused) : LW_COUNT(unfused);

    lw_value rounded = lw_fma(b, x, lw_f32(b, M_1_PI / share), lw_f32(b, LW_ROUNDER));
    lw_value steps = lw_plus(b, rounded, -LW_ROUNDER);
    for (size_t k = 0; k < count; k++)
        x = lw_fma(b, steps, lw_f32(b, -share * parts[k]), x);
    return (reduced){x, lw_binary_imm(b, LW_OP_shl, lw_bits_of(b, rounded), 31)};
}

/* The rest of a huge angle is not small, so its polynomial needs the clamp. */
static lw_value unfold(lw_builder *b, reduced angle, lw_value value)
{
    return lw_confine(b, lw_float_of(b, lw_xor(b, lw_bits_of(b, value), angle.odd)), -1, 1);
}

lw_value lw_sin(lw_builder *b, lw_value x)
{
    reduced angle = reduce(b, x, 1);
    return unfold(
        b, angle,
        LW_ODD_POLYNOMIAL(b, angle.rest, 1, -0.1666666F, 0.0083330665F, -0.0001980944F, 2.6051405e-06F));
}

lw_value lw_cos(lw_builder *b, lw_value x)
{
    reduced angle = reduce(b, x, 1);
    lw_value square = lw_fmul(b, angle.rest, angle.rest);
    return unfold(b, angle,
                  LW_POLYNOMIAL(b, square, 1, -0.49999928F, 0.041663878F, -0.0013855022F, 2.3172697e-05F));
}

lw_value lw_tan(lw_builder *b, lw_value x)
{
    reduced angle = reduce(b, x, 0.5);
    lw_value rest = lw_confine(b, angle.rest, -1, 1);
    lw_value square = lw_fmul(b, rest, rest);
    lw_value above = lw_fmul(b, rest, LW_POLYNOMIAL(b, square, 1, -0.09578656F));
    lw_value below = LW_POLYNOMIAL(b, square, 1, -0.4291204F, 0.009711306F);
    lw_value odd = lw_binary_imm(b, LW_OP_slt, angle.odd, 0);
    lw_value dividend = lw_select(b, odd, lw_fneg(b, below), above);
    return lw_fdiv(b, dividend, lw_select(b, odd, above, below));
}

lw_value lw_asin(lw_builder *b, lw_value x)
{
    /* Beyond a half, asin(x) = pi/2 - 2 asin(sqrt((1 - x) / 2)). */
    lw_value size = lw_fabs(b, x);
    lw_value near = lw_below(b, size, 0.5);
    lw_value root = lw_fsqrt(b, lw_fma(b, size, lw_f32(b, -0.5), lw_f32(b, 0.5)));
    lw_value sine = lw_select(b, near, size, root);
    lw_value arc =
        LW_ODD_POLYNOMIAL(b, sine, 1, 0.16666752F, 0.074953094F, 0.04546915F, 0.024184778F, 0.042158306F);
    return lw_copysign(b, lw_select(b, near, arc, lw_fma(b, arc, lw_f32(b, -2), lw_f32(b, M_PI_2))), x);
}

/* `whole - arc` where the condition holds, and else `arc`. */
static lw_value complement_if(lw_builder *b, lw_value condition, double whole, lw_value arc)
{
    return lw_select(b, condition, lw_fsub(b, lw_f32(b, whole), arc), arc);
}

lw_value lw_acos(lw_builder *b, lw_value x)
{
    lw_value size = lw_fabs(b, x);
    lw_value ratio = LW_POLYNOMIAL(b, size, (float)M_PI_2, -0.2146032F, 0.08903778F, -0.050488662F,
                                   0.03171938F, -0.0182291F, 0.0074606687F, -0.0014797151F);
    lw_value arc = lw_fmul(b, ratio, lw_fsqrt(b, lw_fsub(b, lw_f32(b, 1), size)));
    return complement_if(b, lw_below(b, x, 0), M_PI, arc);
}

/* The angle in the first quadrant whose tangent is `slope`, or 1 / slope where it is steep. */
static lw_value quadrant_angle(lw_builder *b, lw_value slope, lw_value steep)
{
    lw_value arc = LW_ODD_POLYNOMIAL(b, slope, 1, -0.3333223F, 0.19971868F, -0.14027536F, 0.09928523F,
                                     -0.05960001F, 0.024279349F, -0.004687422F);
    return complement_if(b, steep, M_PI_2, arc);
}

lw_value lw_atan(lw_builder *b, lw_value x)
{
    lw_value size = lw_fabs(b, x);
    lw_value slope = lw_fmin(b, size, lw_fdiv(b, lw_f32(b, 1), size));
    return lw_copysign(b, quadrant_angle(b, slope, lw_flt(b, lw_f32(b, 1), size)), x);
}

lw_value lw_atan2(lw_builder *b, lw_value y, lw_value x)
{
    lw_value rise = lw_fabs(b, y);
    lw_value run = lw_fabs(b, x);
    /* In these orders, a NaN in either operand reaches the quotient. */
    lw_value shorter = lw_fmin(b, run, rise);
    lw_value slope = lw_fdiv(b, shorter, lw_fmax(b, rise, run));
    /* Two zeros or two infinities have no quotient, but do have an angle. */
    lw_value diagonal = lw_select(b, lw_feq(b, rise, lw_f32(b, 0)), lw_f32(b, 0), lw_f32(b, 1));
    slope = lw_select(b, lw_feq(b, rise, run), diagonal, slope);
    lw_value arc = quadrant_angle(b, slope, lw_flt(b, run, rise));
    lw_value leftward = lw_binary_imm(b, LW_OP_slt, lw_bits_of(b, x), 0);
    return lw_copysign(b, complement_if(b, leftward, M_PI, arc), y);
}
