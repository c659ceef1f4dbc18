/* The instructions of GLSL.std.450 that work component by component. */
#include "frontend/library/math.h"
#include "frontend/spirv/reader.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct function {
    lw_value (*unary)(lw_builder *, lw_value);
    lw_value (*binary)(lw_builder *, lw_value, lw_value);
    lw_value (*ternary)(lw_builder *, lw_value, lw_value, lw_value);
    enum { FLOATS, SINGLES, INTEGERS } takes;
} function;

static lw_value ssign(lw_builder *b, lw_value x)
{
    return lw_binary_imm(b, LW_OP_smin, lw_binary_imm(b, LW_OP_smax, x, UINT64_MAX), 1);
}

static lw_value uclamp(lw_builder *b, lw_value x, lw_value low, lw_value high)
{
    return lw_umin(b, lw_umax(b, x, low), high);
}

static lw_value sclamp(lw_builder *b, lw_value x, lw_value low, lw_value high)
{
    return lw_smin(b, lw_smax(b, x, low), high);
}

static lw_value lowest_one(lw_builder *b, lw_value x)
{
    lw_value position = lw_ctz(b, x);
    return lw_select(b, lw_binary_imm(b, LW_OP_ieq, x, 0), lw_const(b, x->type, UINT64_MAX), position);
}

static lw_value highest_one(lw_builder *b, lw_value x)
{
    lw_value zeros = lw_clz(b, x);
    return lw_isub(b, lw_const(b, x->type, lw_bits(x->type) - 1), zeros);
}

static lw_value highest_unlike_sign(lw_builder *b, lw_value x)
{
    return highest_one(b, lw_xor(b, x, lw_binary_imm(b, LW_OP_sshr, x, lw_bits(x->type) - 1)));
}

// clang-format off
static const function functions[GLSLstd450Count] = {
    [GLSLstd450Round]       = {.unary = lw_fround},
    [GLSLstd450RoundEven]   = {.unary = lw_fround},
    [GLSLstd450Trunc]       = {.unary = lw_ftrunc},
    [GLSLstd450FAbs]        = {.unary = lw_fabs},
    [GLSLstd450FSign]       = {.unary = lw_fsign},
    [GLSLstd450Floor]       = {.unary = lw_ffloor},
    [GLSLstd450Ceil]        = {.unary = lw_fceil},
    [GLSLstd450Fract]       = {.unary = lw_fract},
    [GLSLstd450Radians]     = {.unary = lw_radians},
    [GLSLstd450Degrees]     = {.unary = lw_degrees},
    [GLSLstd450Sqrt]        = {.unary = lw_fsqrt},
    [GLSLstd450InverseSqrt] = {.unary = lw_frsqrt},
    [GLSLstd450FMin]        = {.binary = lw_fmin},
    [GLSLstd450FMax]        = {.binary = lw_fmax},
    [GLSLstd450NMin]        = {.binary = lw_nmin},
    [GLSLstd450NMax]        = {.binary = lw_nmax},
    [GLSLstd450Step]        = {.binary = lw_step},
    [GLSLstd450FClamp]      = {.ternary = lw_fclamp},
    [GLSLstd450NClamp]      = {.ternary = lw_nclamp},
    [GLSLstd450FMix]        = {.ternary = lw_fmix},
    [GLSLstd450SmoothStep]  = {.ternary = lw_smoothstep},
    [GLSLstd450Sin]         = {.unary = lw_sin,              .takes = SINGLES},
    [GLSLstd450Cos]         = {.unary = lw_cos,              .takes = SINGLES},
    [GLSLstd450Tan]         = {.unary = lw_tan,              .takes = SINGLES},
    [GLSLstd450Asin]        = {.unary = lw_asin,             .takes = SINGLES},
    [GLSLstd450Acos]        = {.unary = lw_acos,             .takes = SINGLES},
    [GLSLstd450Atan]        = {.unary = lw_atan,             .takes = SINGLES},
    [GLSLstd450Sinh]        = {.unary = lw_sinh,             .takes = SINGLES},
    [GLSLstd450Cosh]        = {.unary = lw_cosh,             .takes = SINGLES},
    [GLSLstd450Tanh]        = {.unary = lw_tanh,             .takes = SINGLES},
    [GLSLstd450Asinh]       = {.unary = lw_asinh,            .takes = SINGLES},
    [GLSLstd450Acosh]       = {.unary = lw_acosh,            .takes = SINGLES},
    [GLSLstd450Atanh]       = {.unary = lw_atanh,            .takes = SINGLES},
    [GLSLstd450Exp]         = {.unary = lw_exp,              .takes = SINGLES},
    [GLSLstd450Log]         = {.unary = lw_log,              .takes = SINGLES},
    [GLSLstd450Exp2]        = {.unary = lw_exp2,             .takes = SINGLES},
    [GLSLstd450Log2]        = {.unary = lw_log2,             .takes = SINGLES},
    [GLSLstd450Atan2]       = {.binary = lw_atan2,           .takes = SINGLES},
    [GLSLstd450Pow]         = {.binary = lw_pow,             .takes = SINGLES},
    [GLSLstd450SAbs]        = {.unary = lw_iabs,             .takes = INTEGERS},
    [GLSLstd450SSign]       = {.unary = ssign,               .takes = INTEGERS},
    [GLSLstd450FindILsb]    = {.unary = lowest_one,          .takes = INTEGERS},
    [GLSLstd450FindUMsb]    = {.unary = highest_one,         .takes = INTEGERS},
    [GLSLstd450FindSMsb]    = {.unary = highest_unlike_sign, .takes = INTEGERS},
    [GLSLstd450UMin]        = {.binary = lw_umin,            .takes = INTEGERS},
    [GLSLstd450SMin]        = {.binary = lw_smin,            .takes = INTEGERS},
    [GLSLstd450UMax]        = {.binary = lw_umax,            .takes = INTEGERS},
    [GLSLstd450SMax]        = {.binary = lw_smax,            .takes = INTEGERS},
    [GLSLstd450UClamp]      = {.ternary = uclamp,            .takes = INTEGERS},
    [GLSLstd450SClamp]      = {.ternary = sclamp,            .takes = INTEGERS},
};
// clang-format on

static lw_value apply(spv_reader *r, const function *f, unsigned i)
{
    lw_value x[3];
    for (unsigned k = 0; k < (f->unary ? 1U : f->binary ? 2U : 3U); k++) {
        x[k] = f->takes == INTEGERS ? spv_component(r, SPV_EXTENDED + k, i)
                                    : spv_wide_component(r, SPV_EXTENDED + k, i);
        if (f->takes == SINGLES && x[k]->type != LW_F32)
            spv_invalid(r, "this function takes 16- and 32-bit floats only");
    }
    lw_value y = f->unary    ? f->unary(r->b, x[0])
                 : f->binary ? f->binary(r->b, x[0], x[1])
                             : f->ternary(r->b, x[0], x[1], x[2]);
    if (f->takes == INTEGERS)
        return lw_resize(r->b, spv_integer_result(r), y, true);
    return spv_narrow(r, r->in.result->type->scalar, y);
}

/* A minimum or maximum for which -0 is below +0. Two floats that are equal differ at most in that sign. */
static lw_value ordered(spv_reader *r, uint32_t number, lw_value x, lw_value y)
{
    lw_builder *b = r->b;
    lw_op merge = number == GLSLstd450FMin || number == GLSLstd450NMin ? LW_OP_or : LW_OP_and;
    lw_value usual = functions[number].binary(b, x, y);
    lw_value bits = lw_binary(b, merge, spv_bits_of(r, x), spv_bits_of(r, y));
    return lw_select(b, lw_feq(b, x, y), lw_convert(b, LW_OP_bitcast, x->type, bits), usual);
}

/* NULL unless the instruction is a minimum, maximum or clamp that must keep the sign of zero. */
static lw_value bound_exactly(spv_reader *r, uint32_t number, unsigned i)
{
    bool is_clamp = number == GLSLstd450FClamp || number == GLSLstd450NClamp;
    bool is_bound = is_clamp || number == GLSLstd450FMin || number == GLSLstd450FMax ||
                    number == GLSLstd450NMin || number == GLSLstd450NMax;
    lw_type type = r->in.result->type->scalar;
    if (!is_bound || spv_allows(r, type, SpvFPFastMathModeNSZMask))
        return nullptr;
    lw_value x = spv_wide_component(r, SPV_EXTENDED, i), y = spv_wide_component(r, SPV_EXTENDED + 1, i);
    if (!is_clamp)
        return spv_narrow(r, type, ordered(r, number, x, y));
    x = ordered(r, GLSLstd450NMax, x, y);
    return spv_narrow(r, type, ordered(r, GLSLstd450NMin, x, spv_wide_component(r, SPV_EXTENDED + 2, i)));
}

static lw_value component(spv_reader *r, unsigned i)
{
    enum { X = SPV_EXTENDED, Y, Z };
    uint32_t number = spv_word(r, 4);
    if (number == GLSLstd450Fma)
        return spv_fma(r, spv_component(r, X, i), spv_component(r, Y, i), spv_component(r, Z, i));
    if (number == GLSLstd450Ldexp) {
        lw_value scaled = lw_ldexp(r->b, spv_wide_component(r, X, i), spv_component(r, Y, i));
        return spv_narrow(r, r->in.result->type->scalar, scaled);
    }
    /* Vulkan defines these as a product with a constant of the operand's own precision. */
    if ((number == GLSLstd450Degrees || number == GLSLstd450Radians) &&
        r->in.result->type->scalar == LW_I16) {
        lw_value factor = functions[number].unary(r->b, lw_float(r->b, LW_F32, 1));
        return spv_arithmetic(r, LW_OP_fmul, spv_component(r, X, i), lw_unary(r->b, LW_OP_to_half, factor));
    }
    lw_value bounded = bound_exactly(r, number, i);
    if (bounded)
        return bounded;
    const function *f = &functions[number < GLSLstd450Count ? number : GLSLstd450Bad];
    return f->unary || f->binary || f->ternary ? apply(r, f, i) : nullptr;
}

/* Modf and Frexp give their second result in a struct, or through a pointer. */
static void split(spv_reader *r, bool is_frexp, bool in_struct)
{
    const spv_value *x = spv_number(r, SPV_EXTENDED);
    uint64_t count = x->type->parts;
    lw_value *out = spv_results(r, in_struct ? 2 * count : count);
    spv_pointer to = in_struct ? (spv_pointer){0} : spv_pointer_operand(r, SPV_EXTENDED + 1);
    const spv_type *type = in_struct ? spv_child(r, r->in.result->type, 1, nullptr) : to.type;
    if (!type || !spv_is_number(type) || type->parts != count || type->is_float == is_frexp)
        spv_invalid(r, "the second result has the wrong type");
    spv_value *second = spv_new_value(r, type);
    if (in_struct)
        second->parts = out + count;
    for (unsigned i = 0; i < count; i++) {
        lw_value other, wide = spv_widen(r, x->parts[i]);
        out[i] = spv_narrow(r, x->type->scalar,
                            is_frexp ? lw_frexp(r->b, wide, &other) : lw_modf(r->b, wide, &other));
        second->parts[i] =
            is_frexp ? lw_resize(r->b, type->scalar, other, true) : spv_narrow(r, type->scalar, other);
    }
    if (!in_struct)
        spv_store(r, &to, second);
}

bool spv_translate_glsl(spv_reader *r, uint32_t number)
{
    bool is_frexp = number == GLSLstd450Frexp || number == GLSLstd450FrexpStruct;
    if (!is_frexp && number != GLSLstd450Modf && number != GLSLstd450ModfStruct)
        return spv_each_component(r, component);
    split(r, is_frexp, number == GLSLstd450FrexpStruct || number == GLSLstd450ModfStruct);
    return true;
}
