#include "tests/generator/operations.h"

#include <math.h>

enum {
    BOOLS = 1 << BOOL,
    SIGNED = 1 << I8 | 1 << I16 | 1 << I32 | 1 << I64,
    INTEGERS = SIGNED | 1 << U8 | 1 << U16 | 1 << U32 | 1 << U64,
    WORDS = 1 << I32 | 1 << U32,
    SINGLES = 1 << F32,
    WIDE_FLOATS = SINGLES | 1 << F64,
    FLOATS = WIDE_FLOATS | 1 << F16,
    EVERYTHING = BOOLS | INTEGERS | FLOATS,
};

/* An inexact function is rounded to a quarter, at a point where no exact result lies. */
#define SNAPPED(text) "(floor(" text " * 4.0 + 0.3) * 0.25)"
#define SMALL(x) "clamp(" #x ", -2.0, 2.0)"
#define POSITIVE(x) "(abs(" #x ") + 1.0)"

const operation_info operations[OPERATION_COUNT] = {
#define OPERATION(name, operands, form, accepts, glsl) {operands, FORM_##form, accepts, glsl},
#include "tests/generator/operations.def"
#undef OPERATION
};

flaw check_exact(scalar s, double f)
{
    /* Room is left for a sum of four halves, or of a subgroup's wider floats. */
    double limit = s == F16 ? 32 : 8192;
    return fabs(f) < limit && f * 16 == floor(f * 16) ? FLAW_NONE : FLAW_VALUE;
}

static bool less(scalar s, number a, number b)
{
    if (is_float(s))
        return a.f < b.f;
    return is_signed(s) ? a.i < b.i : a.u < b.u;
}

static uint64_t lowest_signed(scalar s)
{
    return UINT64_MAX << (scalar_bits(s) - 1);
}

static flaw divide(operation op, scalar s, number a, number b, uint64_t *out)
{
    if (b.u == 0 || (is_signed(s) && b.i == -1 && a.u == lowest_signed(s)))
        return FLAW_DIVISOR;
    if (!is_signed(s)) {
        *out = op == OP_DIVIDE ? a.u / b.u : a.u % b.u;
    } else if (op == OP_DIVIDE) {
        *out = (uint64_t)(a.i / b.i);
    } else {
        /* GLSL's % is OpSMod, whose result has the sign of the divisor. */
        int64_t rest = a.i % b.i;
        *out = (uint64_t)(rest != 0 && (rest < 0) != (b.i < 0) ? rest + b.i : rest);
    }
    return FLAW_NONE;
}

static uint64_t saturated(scalar s, int64_t exact)
{
    int64_t low = is_signed(s) ? INT32_MIN : 0, high = is_signed(s) ? INT32_MAX : UINT32_MAX;
    return (uint64_t)(exact < low ? low : exact > high ? high : exact);
}

static uint64_t dot_bytes(scalar s, const number *in)
{
    scalar byte = is_signed(s) ? I8 : U8;
    uint64_t sum = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8)
        sum += wrap(byte, in[0].u >> shift).u * wrap(byte, in[1].u >> shift).u;
    return sum;
}

static uint64_t compute_on_word(operation op, scalar s, const number *in)
{
    uint32_t bits = (uint32_t)in[0].u;
    switch (op) {
    case OP_COUNT_BITS:
        return (uint64_t)__builtin_popcount(bits);
    case OP_LOWEST_BIT:
        return bits ? (uint64_t)__builtin_ctz(bits) : UINT64_MAX;
    case OP_HIGHEST_BIT:
        bits = in[0].i < 0 ? ~bits : bits;
        return bits ? 31U - (uint64_t)__builtin_clz(bits) : UINT64_MAX;
    case OP_MULTIPLY_HIGH:
        return in[0].u * in[1].u >> 32;
    case OP_CARRY:
        return ((uint64_t)bits + (uint32_t)in[1].u) >> 32;
    case OP_THROUGH_UNORM:
        return bits;
    case OP_ADD_SATURATED:
        return saturated(s, in[0].i + in[1].i);
    case OP_SUB_SATURATED:
        return saturated(s, in[0].i - in[1].i);
    case OP_AVERAGE:
        return (uint64_t)((in[0].i + in[1].i) >> 1);
    case OP_DOT_BYTES:
        return dot_bytes(s, in);
    case OP_REVERSE_BITS: {
        uint32_t reversed = 0;
        for (uint32_t i = 0; i < 32; i++)
            reversed |= (bits >> i & 1) << (31 - i);
        return reversed;
    }
    case OP_EXTRACT_BITS: {
        uint64_t width = in[2].u & 15, field = bits >> (in[1].u & 15) & ((1U << width) - 1);
        return is_signed(s) && width && field >> (width - 1) ? field | UINT64_MAX << width : field;
    }
    default: {
        uint64_t offset = in[2].u & 15, field = ((1ULL << (in[3].u & 15)) - 1) << offset;
        return (bits & ~field) | (in[1].u << offset & field);
    }
    }
}

static flaw compute_integer(operation op, scalar s, const number *in, uint64_t *out)
{
    uint64_t a = in[0].u, b = in[1].u;
    if ((op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) && b >= scalar_bits(s))
        return FLAW_SHIFT;
    // clang-format off
    switch (op) {
    case OP_DIVIDE:
    case OP_MODULO:      return divide(op, s, in[0], in[1], out);
    case OP_ADD:         *out = a + b; break;
    case OP_SUBTRACT:    *out = a - b; break;
    case OP_MULTIPLY:    *out = a * b; break;
    case OP_NEGATE:      *out = -a; break;
    case OP_ABS:         *out = in[0].i < 0 ? -a : a; break;
    case OP_SIGN:        *out = in[0].i < 0 ? UINT64_MAX : a != 0; break;
    case OP_BOTH:
    case OP_AND:         *out = a & b; break;
    case OP_EITHER:
    case OP_OR:          *out = a | b; break;
    case OP_XOR:         *out = a ^ b; break;
    case OP_NOT:
    case OP_INVERT:      *out = ~a; break;
    case OP_SHIFT_LEFT:  *out = a << b; break;
    case OP_SHIFT_RIGHT: *out = is_signed(s) ? (uint64_t)(in[0].i >> b) : a >> b; break;
    default:             *out = compute_on_word(op, s, in); break;
    }
    // clang-format on
    return FLAW_NONE;
}

/* Not a number where an error within Vulkan's bounds could change the result. */
static double snapped(double exact)
{
    double scaled = exact * 4 + 0.3, margin = fmax(fabs(scaled), 4) / 1024;
    return floor(scaled - margin) == floor(scaled + margin) ? floor(scaled) / 4 : NAN;
}

static double small(double f)
{
    return fmin(fmax(f, -2), 2);
}

static double compute_float(operation op, const number *in)
{
    double a = in[0].f, b = in[1].f;
    // clang-format off
    switch (op) {
    case OP_ADD:          return a + b;
    case OP_SUBTRACT:     return a - b;
    case OP_DOT:
    case OP_MULTIPLY:     return a * b;
    case OP_NEGATE:       return -a;
    case OP_ABS:          return fabs(a);
    case OP_SIGN:         return (a > 0) - (a < 0);
    case OP_HALVE:        return a / 2;
    case OP_STEP:         return b >= a;
    case OP_FLOOR:        return floor(a);
    case OP_CEIL:         return ceil(a);
    case OP_TRUNCATE:     return trunc(a);
    case OP_ROUND:        return nearbyint(a);
    case OP_FRACTION:     return a - floor(a);
    case OP_MIDPOINT:     return (a + b) / 2;
    case OP_THROUGH_HALF: return check_exact(F16, a) ? NAN : a;
    case OP_EXPONENT:     return a == 0 ? 0 : ilogb(a) + 127;
    case OP_SCALE:        return ldexp(a, (int)a & 3);
    case OP_SINE:         return snapped(sin(small(a)));
    case OP_COSINE:       return snapped(cos(small(a)));
    case OP_ANGLE:        return snapped(atan2(a, fabs(b) + 1));
    case OP_TANH:         return snapped(tanh(small(a)));
    case OP_EXPONENTIAL:  return snapped(exp(small(a)));
    case OP_LOGARITHM:    return snapped(log(fabs(a) + 1));
    case OP_POWER:        return snapped(pow(fabs(a) + 1, -fabs(small(b))));
    case OP_ROOT:         return snapped(sqrt(fabs(a)));
    case OP_INVERSE_ROOT: return snapped(1 / sqrt(fabs(a) + 1));
    case OP_QUOTIENT:     return snapped(a / (fabs(b) + 1));
    case OP_LENGTH:       return snapped(hypot(a, b));
    case OP_DIRECTION:    return snapped(a / hypot(a, fabs(b) + 1));
    case OP_DETERMINANT:  return a * b - 6;
    default:              return a * b + in[2].f;
    }
    // clang-format on
}

flaw compute(operation op, scalar s, const number *in, number *out)
{
    // clang-format off
    switch (op) {
    case OP_MIN:           *out = in[less(s, in[1], in[0])]; return FLAW_NONE;
    case OP_MAX:           *out = in[less(s, in[0], in[1])]; return FLAW_NONE;
    case OP_MIX_IF_LESS:   *out = in[less(s, in[2], in[3])]; return FLAW_NONE;
    case OP_SELECT:        *out = in[in[0].u ? 1 : 2]; return FLAW_NONE;
    case OP_EQUAL:         out->u = !less(s, in[0], in[1]) && !less(s, in[1], in[0]); return FLAW_NONE;
    case OP_UNEQUAL:       out->u = less(s, in[0], in[1]) || less(s, in[1], in[0]); return FLAW_NONE;
    case OP_LESS:          out->u = less(s, in[0], in[1]); return FLAW_NONE;
    case OP_LESS_EQUAL:    out->u = !less(s, in[1], in[0]); return FLAW_NONE;
    case OP_GREATER:       out->u = less(s, in[1], in[0]); return FLAW_NONE;
    case OP_GREATER_EQUAL: out->u = !less(s, in[0], in[1]); return FLAW_NONE;
    default:               break;
    }
    // clang-format on
    if (op == OP_CLAMP) {
        *out = less(s, in[2], in[0]) ? in[2] : in[less(s, in[0], in[1])];
        return less(s, in[2], in[1]) ? FLAW_VALUE : FLAW_NONE;
    }
    if (is_float(s)) {
        if (op == OP_MULTIPLY_ADD && check_exact(s, in[0].f * in[1].f))
            return FLAW_VALUE;
        out->f = compute_float(op, in);
        return check_exact(s, out->f);
    }
    uint64_t bits = 0;
    flaw found = compute_integer(op, s, in, &bits);
    *out = wrap(s, bits);
    return found;
}

flaw compute_matrix_form(type t, const value *in, value *out)
{
    double dot = 0, largest = 0;
    for (uint32_t c = 0; c < t.count; c++) {
        dot += in[1].at[c].f * in[2].at[c].f;
        for (uint32_t i = 0; i < 3; i++)
            largest = fmax(largest, fabs(in[i].at[c].f));
    }
    /* Up to there, four products of three sum exactly in any order. */
    flaw found = largest > 8 ? FLAW_VALUE : FLAW_NONE;
    for (uint32_t c = 0; c < t.count && !found; c++) {
        out->at[c].f = in[0].at[c].f * dot;
        found = check_exact(t.scalar, out->at[c].f);
    }
    return found;
}

flaw compute_conversion(scalar to, scalar from, number in, number *out)
{
    if (to == BOOL) {
        out->u = is_float(from) ? in.f != 0 : in.u != 0;
        return FLAW_NONE;
    }
    if (is_float(to)) {
        if (is_float(from))
            out->f = in.f;
        else
            out->f = is_signed(from) ? (double)in.i : (double)in.u;
        return check_exact(to, out->f);
    }
    if (!is_float(from)) {
        *out = wrap(to, in.u);
        return FLAW_NONE;
    }
    int64_t whole = (int64_t)in.f;
    *out = wrap(to, (uint64_t)whole);
    return out->i == whole && (is_signed(to) || in.f >= 0) ? FLAW_NONE : FLAW_VALUE;
}

number identity_of(operation op, scalar s)
{
    if (is_float(s) && op == OP_ADD)
        return (number){.f = 0};
    if (is_float(s))
        return (number){.f = op == OP_MIN ? INFINITY : -INFINITY};
    if (op == OP_MIN)
        return wrap(s, is_signed(s) ? ~lowest_signed(s) : UINT64_MAX);
    if (op == OP_MAX)
        return wrap(s, is_signed(s) ? lowest_signed(s) : 0);
    return wrap(s, op == OP_AND ? UINT64_MAX : op == OP_MULTIPLY);
}
