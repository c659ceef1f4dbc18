/* Shorthands for the library's own float code. */
#ifndef LW_LIBRARY_FLOATS_H
#define LW_LIBRARY_FLOATS_H

#include "frontend/library/math.h"

#include <float.h>
#include <math.h>

/* Adding it to an f32 below 2^22 rounds that to an integer, and leaves the integer in the low bits. */
#define LW_ROUNDER 0x1.8p23

enum { LW_F32_FRACTION_BITS = 23, LW_F32_BIAS = 127 };

static inline lw_value lw_f32(lw_builder *b, double value)
{
    return lw_float(b, LW_F32, value);
}

static inline lw_value lw_bits_of(lw_builder *b, lw_value x)
{
    return lw_convert(b, LW_OP_bitcast, lw_int_type(lw_bits(x->type)), x);
}

static inline lw_value lw_float_of(lw_builder *b, lw_value bits)
{
    return lw_convert(b, LW_OP_bitcast, bits->type == LW_I64 ? LW_F64 : LW_F32, bits);
}

static inline lw_value lw_plus(lw_builder *b, lw_value x, double y)
{
    return lw_fadd(b, x, lw_float(b, x->type, y));
}

static inline lw_value lw_times(lw_builder *b, lw_value x, double y)
{
    return lw_fmul(b, x, lw_float(b, x->type, y));
}

static inline lw_value lw_below(lw_builder *b, lw_value x, double y)
{
    return lw_flt(b, x, lw_float(b, x->type, y));
}

/* A clamp through which a NaN passes. */
static inline lw_value lw_confine(lw_builder *b, lw_value x, double low, double high)
{
    return lw_fmin(b, lw_float(b, x->type, high), lw_fmax(b, lw_float(b, x->type, low), x));
}

/* A polynomial in the f32 `x`, from its coefficients, lowest power first. */
#define LW_POLYNOMIAL(b, x, ...)                                                                             \
    lw_polynomial(b, x, (const float[]){__VA_ARGS__}, LW_COUNT(((const float[]){__VA_ARGS__})))
lw_value lw_polynomial(lw_builder *b, lw_value x, const float *coefficients, size_t count);

/* x times a polynomial in its square. */
#define LW_ODD_POLYNOMIAL(b, x, ...) lw_fmul(b, x, LW_POLYNOMIAL(b, lw_fmul(b, x, x), __VA_ARGS__))

/* Some bits of an i32, moved to its low end. */
lw_value lw_bit_field(lw_builder *b, lw_value word, unsigned shift, unsigned bits);
lw_value lw_extend_sign(lw_builder *b, lw_value field, unsigned bits);

/* The f32 `x` over the integer `largest`, of at most 16 bits; rounded correctly where x is an integer. */
lw_value lw_normalize(lw_builder *b, lw_value x, uint32_t largest);

#endif
