/* The float functions of GLSL.std.450, as branch-free scalar IR. docs/precision.md states their errors.
 *
 * The caller widens half floats to f32, and applies these to each component of a vector. */
#ifndef LW_LIBRARY_MATH_H
#define LW_LIBRARY_MATH_H

#include "frontend/ir/builder.h"

/* ---- f32 only, as in SPIR-V ---- */

lw_value lw_exp(lw_builder *b, lw_value x);
lw_value lw_exp2(lw_builder *b, lw_value x);
lw_value lw_log(lw_builder *b, lw_value x);
lw_value lw_log2(lw_builder *b, lw_value x);
lw_value lw_pow(lw_builder *b, lw_value x, lw_value y);
lw_value lw_sin(lw_builder *b, lw_value x);
lw_value lw_cos(lw_builder *b, lw_value x);
lw_value lw_tan(lw_builder *b, lw_value x);
lw_value lw_asin(lw_builder *b, lw_value x);
lw_value lw_acos(lw_builder *b, lw_value x);
lw_value lw_atan(lw_builder *b, lw_value x);
lw_value lw_atan2(lw_builder *b, lw_value y, lw_value x);
lw_value lw_sinh(lw_builder *b, lw_value x);
lw_value lw_cosh(lw_builder *b, lw_value x);
lw_value lw_tanh(lw_builder *b, lw_value x);
lw_value lw_asinh(lw_builder *b, lw_value x);
lw_value lw_acosh(lw_builder *b, lw_value x);
lw_value lw_atanh(lw_builder *b, lw_value x);

/* ---- f32 and f64. Round and RoundEven are lw_fround; FMin and FMax are lw_fmin and lw_fmax. ---- */

lw_value lw_radians(lw_builder *b, lw_value x);
lw_value lw_degrees(lw_builder *b, lw_value x);
lw_value lw_fsign(lw_builder *b, lw_value x);
lw_value lw_copysign(lw_builder *b, lw_value magnitude, lw_value sign);
lw_value lw_fract(lw_builder *b, lw_value x);
/* Gives the fraction. */
lw_value lw_modf(lw_builder *b, lw_value x, lw_value *whole);
/* Gives the significand; the exponent is an i32. */
lw_value lw_frexp(lw_builder *b, lw_value x, lw_value *exponent);
/* The exponent is a signed integer of any width. */
lw_value lw_ldexp(lw_builder *b, lw_value x, lw_value exponent);
lw_value lw_nmin(lw_builder *b, lw_value x, lw_value y);
lw_value lw_nmax(lw_builder *b, lw_value x, lw_value y);
lw_value lw_nclamp(lw_builder *b, lw_value x, lw_value low, lw_value high);
/* A NaN gives `low`. */
lw_value lw_fclamp(lw_builder *b, lw_value x, lw_value low, lw_value high);
lw_value lw_fmix(lw_builder *b, lw_value x, lw_value y, lw_value weight);
lw_value lw_step(lw_builder *b, lw_value edge, lw_value x);
lw_value lw_smoothstep(lw_builder *b, lw_value low, lw_value high, lw_value x);
/* OpFMod has the sign of y, and OpFRem that of x. */
lw_value lw_fmod(lw_builder *b, lw_value x, lw_value y);
lw_value lw_frem(lw_builder *b, lw_value x, lw_value y);
lw_value lw_is_nan(lw_builder *b, lw_value x);
lw_value lw_is_inf(lw_builder *b, lw_value x);

/* ---- Conversions ---- */

/* The numbers of SPIR-V's FPRoundingMode. */
typedef enum lw_rounding { LW_ROUND_NEAREST, LW_ROUND_TO_ZERO, LW_ROUND_UP, LW_ROUND_DOWN } lw_rounding;

/* An f32 or f64 as the i16 bits of a half float, rounded once. */
lw_value lw_round_to_half(lw_builder *b, lw_value x, lw_rounding rounding);
/* An f64 as an f32. */
lw_value lw_round_to_single(lw_builder *b, lw_value x, lw_rounding rounding);
/* OpQuantizeToF16, from f32 to f32. */
lw_value lw_quantize_to_half(lw_builder *b, lw_value x);

/* Between an f32 and a normalized field of at most 16 bits in the low end of an i32, whose other bits are
 * zero. A NaN packs as zero. */
lw_value lw_to_norm(lw_builder *b, lw_value x, unsigned bits, bool is_signed);
lw_value lw_from_norm(lw_builder *b, lw_value field, unsigned bits, bool is_signed);
/* PackUnorm4x8, PackSnorm2x16 and their kin: `count` f32 values, 2 or 4, in one i32. */
lw_value lw_pack_norm(lw_builder *b, const lw_value *values, unsigned count, bool is_signed);
void lw_unpack_norm(lw_builder *b, lw_value word, unsigned count, bool is_signed, lw_value *out);

#endif
