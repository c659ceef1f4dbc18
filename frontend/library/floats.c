/* The float functions that need no approximation. */
#include "frontend/library/floats.h"

typedef struct float_layout {
    unsigned fraction_bits;
    uint32_t bias;
    double smallest_normal;
} float_layout;

static float_layout layout_of(lw_type type)
{
    return type == LW_F64 ? (float_layout){DBL_MANT_DIG - 1, DBL_MAX_EXP - 1, DBL_MIN}
                          : (float_layout){LW_F32_FRACTION_BITS, LW_F32_BIAS, FLT_MIN};
}

lw_value lw_polynomial(lw_builder *b, lw_value x, const float *coefficients, size_t count)
{
    lw_value sum = lw_f32(b, coefficients[count - 1]);
    for (size_t k = count - 1; k-- > 0;)
        sum = lw_fma(b, sum, x, lw_f32(b, coefficients[k]));
    return sum;
}

lw_value lw_radians(lw_builder *b, lw_value x)
{
    return lw_times(b, x, M_PI / 180);
}

lw_value lw_degrees(lw_builder *b, lw_value x)
{
    return lw_times(b, x, 180 / M_PI);
}

lw_value lw_copysign(lw_builder *b, lw_value magnitude, lw_value sign)
{
    lw_value sign_bit =
        lw_binary_imm(b, LW_OP_and, lw_bits_of(b, sign), UINT64_C(1) << (lw_bits(sign->type) - 1));
    return lw_float_of(b, lw_or(b, lw_bits_of(b, lw_fabs(b, magnitude)), sign_bit));
}

lw_value lw_fsign(lw_builder *b, lw_value x)
{
    lw_value positive = lw_flt(b, lw_float(b, x->type, 0), x);
    lw_value rest = lw_select(b, lw_below(b, x, 0), lw_float(b, x->type, -1), lw_float(b, x->type, 0));
    return lw_select(b, positive, lw_float(b, x->type, 1), rest);
}

lw_value lw_fract(lw_builder *b, lw_value x)
{
    return lw_fsub(b, x, lw_ffloor(b, x));
}

lw_value lw_modf(lw_builder *b, lw_value x, lw_value *whole)
{
    *whole = lw_ftrunc(b, x);
    lw_value fraction = lw_fsub(b, x, *whole);
    return lw_copysign(b, lw_select(b, lw_feq(b, x, *whole), lw_float(b, x->type, 0), fraction), x);
}

lw_value lw_frexp(lw_builder *b, lw_value x, lw_value *exponent)
{
    float_layout layout = layout_of(x->type);
    lw_value size = lw_fabs(b, x);
    lw_value denormal = lw_below(b, size, layout.smallest_normal);
    lw_value bits = lw_bits_of(b, lw_select(b, denormal, lw_times(b, x, 0x1p64), x));
    uint64_t field_mask = (uint64_t)(2 * layout.bias + 1) << layout.fraction_bits;
    lw_value field = lw_binary_imm(b, LW_OP_and, bits, field_mask);
    lw_value biased = lw_resize(b, LW_I32, lw_binary_imm(b, LW_OP_ushr, field, layout.fraction_bits), false);
    lw_value bias = lw_select(b, denormal, lw_i32(b, layout.bias - 1 + 64), lw_i32(b, layout.bias - 1));
    lw_value half = lw_bits_of(b, lw_float(b, x->type, 0.5));
    lw_value significand = lw_float_of(b, lw_or(b, lw_xor(b, bits, field), half));

    lw_value nonzero = lw_flt(b, lw_float(b, x->type, 0), size);
    lw_value ordinary = lw_and(b, nonzero, lw_below(b, size, INFINITY));
    *exponent = lw_select(b, ordinary, lw_isub(b, biased, bias), lw_i32(b, 0));
    return lw_select(b, ordinary, significand, x);
}

lw_value lw_ldexp(lw_builder *b, lw_value x, lw_value exponent)
{
    float_layout layout = layout_of(x->type);
    lw_type wide = exponent->type == LW_I64 ? LW_I64 : LW_I32;
    lw_value rest = lw_resize(b, wide, exponent, true);

    /* Three normal powers of two reach from the smallest denormal to infinity. */
    lw_value factors[3];
    for (size_t k = 0; k < LW_COUNT(factors); k++) {
        lw_value part = lw_binary_imm(b, LW_OP_smin, rest, layout.bias);
        part = lw_binary_imm(b, LW_OP_smax, part, UINT64_C(1) - layout.bias);
        rest = lw_isub(b, rest, part);
        lw_value field = lw_binary_imm(b, LW_OP_iadd, part, layout.bias);
        field = lw_resize(b, lw_int_type(lw_bits(x->type)), field, false);
        factors[k] = lw_float_of(b, lw_binary_imm(b, LW_OP_shl, field, layout.fraction_bits));
    }
    /* With the largest step last, a result among the denormals is rounded only once. */
    for (size_t k = LW_COUNT(factors); k-- > 0;)
        x = lw_fmul(b, x, factors[k]);
    return x;
}

lw_value lw_is_nan(lw_builder *b, lw_value x)
{
    return lw_not(b, lw_feq(b, x, x));
}

lw_value lw_is_inf(lw_builder *b, lw_value x)
{
    return lw_feq(b, lw_fabs(b, x), lw_float(b, x->type, INFINITY));
}

lw_value lw_nmin(lw_builder *b, lw_value x, lw_value y)
{
    return lw_select(b, lw_feq(b, y, y), lw_fmin(b, x, y), x);
}

lw_value lw_nmax(lw_builder *b, lw_value x, lw_value y)
{
    return lw_select(b, lw_feq(b, y, y), lw_fmax(b, x, y), x);
}

lw_value lw_nclamp(lw_builder *b, lw_value x, lw_value low, lw_value high)
{
    return lw_nmin(b, lw_nmax(b, x, low), high);
}

lw_value lw_fclamp(lw_builder *b, lw_value x, lw_value low, lw_value high)
{
    return lw_fmin(b, lw_fmax(b, x, low), high);
}

lw_value lw_fmix(lw_builder *b, lw_value x, lw_value y, lw_value weight)
{
    /* Unlike x + weight * (y - x), this is exact at both ends. */
    return lw_fma(b, y, weight, lw_fmul(b, x, lw_fsub(b, lw_float(b, x->type, 1), weight)));
}

lw_value lw_step(lw_builder *b, lw_value edge, lw_value x)
{
    return lw_select(b, lw_flt(b, x, edge), lw_float(b, x->type, 0), lw_float(b, x->type, 1));
}

lw_value lw_smoothstep(lw_builder *b, lw_value low, lw_value high, lw_value x)
{
    lw_value distance = lw_fsub(b, x, low);
    lw_value t = lw_fdiv(b, distance, lw_fsub(b, high, low));
    t = lw_fclamp(b, t, lw_float(b, x->type, 0), lw_float(b, x->type, 1));
    lw_value slope = lw_fma(b, t, lw_float(b, x->type, -2), lw_float(b, x->type, 3));
    return lw_fmul(b, lw_fmul(b, t, t), slope);
}

/* The product is not fused: where x / y rounds up to an integer, as 1 / 0.1 does, an exact product would
 * give a remainder of the wrong sign. */
static lw_value remainder_by(lw_builder *b, lw_op rounding, lw_value x, lw_value y)
{
    return lw_fsub(b, x, lw_fmul(b, y, lw_unary(b, rounding, lw_fdiv(b, x, y))));
}

lw_value lw_fmod(lw_builder *b, lw_value x, lw_value y)
{
    return remainder_by(b, LW_OP_ffloor, x, y);
}

lw_value lw_frem(lw_builder *b, lw_value x, lw_value y)
{
    return remainder_by(b, LW_OP_ftrunc, x, y);
}
