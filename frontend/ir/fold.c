/* Evaluates pure instructions. This is the definition that codegen must agree with. */
#include "frontend/ir/fold.h"

#include <math.h>
#include <string.h>

double lw_float_value(lw_type type, uint64_t bits)
{
    if (type == LW_F32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t lw_float_bits(lw_type type, double value)
{
    if (type == LW_F32) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)value}, sizeof bits);
        return bits;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t dot4(uint64_t a, uint64_t b, bool a_signed, bool b_signed)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint64_t x = a >> shift & 0xff, y = b >> shift & 0xff;
        sum += (a_signed ? lw_signed(LW_I8, x) : (int64_t)x) * (b_signed ? lw_signed(LW_I8, y) : (int64_t)y);
    }
    return (uint64_t)sum;
}

static uint64_t saturate(lw_type type, __int128 value)
{
    __int128 most = lw_ones(type) >> 1;
    return (uint64_t)(value > most ? most : value < -most - 1 ? -most - 1 : value);
}

static uint64_t reverse(uint64_t value, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

#define GIVES(name, value)                                                                                   \
    case LW_OP_##name:                                                                                       \
        *out = (uint64_t)(value);                                                                            \
        return true

static bool evaluate_integer(const lw_instr *in, const uint64_t args[3], uint64_t *out)
{
    lw_type type = in->args[0]->type;
    unsigned bits = lw_bits(type), shift = args[1] & (bits - 1);
    uint64_t a = args[0], b = args[1];
    int64_t sa = lw_signed(type, a), sb = lw_signed(type, b);
    switch (in->op) {
        GIVES(iadd, a + b);
        GIVES(isub, a - b);
        GIVES(imul, a * b);
        GIVES(umulhi, (unsigned __int128)a * b >> bits);
        GIVES(smulhi, (__int128)sa * sb >> bits);
        GIVES(udiv, b ? a / b : UINT64_MAX);
        GIVES(urem, b ? a % b : a);
        GIVES(sdiv, sb == 0 ? UINT64_MAX : sb == -1 ? -a : (uint64_t)(sa / sb));
        GIVES(srem, sb == 0 ? sa : sb == -1 ? 0 : sa % sb);
        GIVES(umin, LW_MIN(a, b));
        GIVES(umax, LW_MAX(a, b));
        GIVES(smin, LW_MIN(sa, sb));
        GIVES(smax, LW_MAX(sa, sb));
        GIVES(iabs, sa < 0 ? -a : a);
        GIVES(uadd_sat, a > lw_ones(type) - b ? UINT64_MAX : a + b);
        GIVES(usub_sat, a < b ? 0 : a - b);
        GIVES(sadd_sat, saturate(type, (__int128)sa + sb));
        GIVES(ssub_sat, saturate(type, (__int128)sa - sb));
        GIVES(and, a & b);
        GIVES(or, a | b);
        GIVES(xor, a ^ b);
        GIVES(shl, a << shift);
        GIVES(ushr, a >> shift);
        GIVES(sshr, sa >> shift);
        GIVES(popcount, __builtin_popcountll(a));
        GIVES(clz, a ? __builtin_clzll(a) - (64 - bits) : bits);
        GIVES(ctz, a ? (unsigned)__builtin_ctzll(a) : bits);
        GIVES(bitreverse, reverse(a, bits));
        GIVES(udot4, dot4(a, b, false, false) + args[2]);
        GIVES(sdot4, dot4(a, b, true, true) + args[2]);
        GIVES(sudot4, dot4(a, b, true, false) + args[2]);
        GIVES(ieq, a == b);
        GIVES(ine, a != b);
        GIVES(ult, a < b);
        GIVES(ule, a <= b);
        GIVES(slt, sa < sb);
        GIVES(sle, sa <= sb);
        GIVES(select, a ? b : args[2]);
        GIVES(pick, a);
        GIVES(zext, a);
        GIVES(sext, sa);
        GIVES(trunc, a);
        GIVES(bitcast, a);
        GIVES(utof, lw_float_bits(in->type, in->type == LW_F32 ? (float)a : (double)a));
        GIVES(stof, lw_float_bits(in->type, in->type == LW_F32 ? (float)sa : (double)sa));
    case LW_OP_from_half: {
        _Float16 half;
        memcpy(&half, &(uint16_t){(uint16_t)a}, sizeof half);
        *out = lw_float_bits(LW_F32, half);
        return true;
    }
    default:
        return false;
    }
}

static uint64_t to_integer(double value, lw_type type, bool is_signed)
{
    double end = ldexp(1, (int)lw_bits(type) - is_signed);
    if (value >= end)
        return lw_ones(type) >> is_signed;
    if (isnan(value) || (!is_signed && value < 0))
        return 0;
    return is_signed ? (uint64_t)(int64_t)fmax(value, -end) : (uint64_t)value;
}

/* A double has over twice the digits of a float, so rounding twice does no harm to + - * / and sqrt. */
static bool evaluate_float(const lw_instr *in, const uint64_t args[3], uint64_t *out)
{
    lw_type type = in->args[0]->type;
    double a = lw_float_value(type, args[0]), b = lw_float_value(type, args[1]);
    double c = lw_float_value(type, args[2]);
    uint64_t sign = lw_ones(type) ^ lw_ones(type) >> 1;
    switch (in->op) {
        GIVES(fadd, lw_float_bits(type, a + b));
        GIVES(fsub, lw_float_bits(type, a - b));
        GIVES(fmul, lw_float_bits(type, a * b));
        GIVES(fdiv, lw_float_bits(type, a / b));
        GIVES(fma, lw_float_bits(type, type == LW_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c)));
        GIVES(fneg, args[0] ^ sign);
        GIVES(fabs, args[0] & ~sign);
        GIVES(fmin, args[a < b ? 0 : 1]);
        GIVES(fmax, args[a > b ? 0 : 1]);
        GIVES(fsqrt, lw_float_bits(type, sqrt(a)));
        GIVES(ffloor, lw_float_bits(type, floor(a)));
        GIVES(fceil, lw_float_bits(type, ceil(a)));
        GIVES(ftrunc, lw_float_bits(type, trunc(a)));
        GIVES(fround, lw_float_bits(type, nearbyint(a)));
        GIVES(feq, a == b);
        GIVES(flt, a < b);
        GIVES(fle, a <= b);
        GIVES(bitcast, args[0]);
        GIVES(ftou, to_integer(a, in->type, false));
        GIVES(ftos, to_integer(a, in->type, true));
        GIVES(fconvert, lw_float_bits(in->type, a));
    case LW_OP_ftos_fit:
        *out = to_integer(a, in->type, true);
        return fabs(a) < ldexp(1, (int)lw_bits(in->type) - 1);
    case LW_OP_to_half: {
        uint16_t bits;
        memcpy(&bits, &(_Float16){(_Float16)a}, sizeof bits);
        *out = bits;
        return true;
    }
    default:
        return false;
    }
}

bool lw_evaluate(const lw_instr *in, const uint64_t args[3], uint64_t *out)
{
    if (!lw_has(in, LW_PURE) || in->arg_count == 0)
        return false;
    if (!(lw_is_float(in->args[0]->type) ? evaluate_float : evaluate_integer)(in, args, out))
        return false;
    *out &= lw_ones(in->type);
    return true;
}
