/* Algebraic rules, applied as instructions are built.
 *
 * Every rule keeps a result's bits, so that the tuned and the plain mode agree. Rules end because each
 * removes an instruction or moves a constant outwards. That leaves indices as `variable + constant`, where
 * neighbouring accesses share the variable part. A constant operand of a commutative op comes second. */
#include "frontend/ir/fold.h"

#include <math.h>

/* Whether `value` is `op` with a constant second operand. */
static bool with_const(const lw_instr *value, lw_op op)
{
    return value->op == op && lw_is_const(value->args[1]);
}

static bool is_not(const lw_instr *value)
{
    return value->type == LW_BOOL && with_const(value, LW_OP_xor);
}

static bool negates(const lw_instr *x, const lw_instr *y)
{
    return (is_not(x) && x->args[0] == y) || (is_not(y) && y->args[0] == x);
}

static bool is_power_of_two(const lw_instr *value)
{
    return lw_is_const(value) && __builtin_popcountll(value->imm) == 1;
}

static lw_value simplify_sum(lw_builder *b, lw_op op, lw_value x, lw_value y)
{
    if (lw_equals(y, 0))
        return x;
    if (op == LW_OP_isub) {
        if (x == y)
            return lw_const(b, x->type, 0);
        if (lw_is_const(y))
            return lw_binary_imm(b, LW_OP_iadd, x, -y->imm);
        if (x->op == LW_OP_iadd && (x->args[0] == y || x->args[1] == y))
            return x->args[x->args[0] == y];
        /* x - x / n * n is how HLSL compilers and people write a remainder. */
        if (with_const(y, LW_OP_imul) && is_power_of_two(y->args[1]) && with_const(y->args[0], LW_OP_ushr) &&
            y->args[0]->args[0] == x && y->args[1]->imm == UINT64_C(1) << y->args[0]->args[1]->imm)
            return lw_binary_imm(b, LW_OP_and, x, y->args[1]->imm - 1);
    }
    if (with_const(x, LW_OP_iadd))
        return lw_is_const(y) ? lw_iadd(b, x->args[0], lw_iadd(b, x->args[1], y))
                              : lw_iadd(b, lw_binary(b, op, x->args[0], y), x->args[1]);
    if (with_const(y, LW_OP_iadd))
        return lw_binary(b, op, lw_binary(b, op, x, y->args[0]), y->args[1]);
    return nullptr;
}

static lw_value simplify_product(lw_builder *b, lw_value x, lw_value y)
{
    if (!lw_is_const(y))
        return nullptr;
    if (y->imm <= 1)
        return y->imm ? x : y;
    if (with_const(x, LW_OP_imul))
        return lw_imul(b, x->args[0], lw_imul(b, x->args[1], y));
    if (with_const(x, LW_OP_iadd))
        return lw_iadd(b, lw_imul(b, x->args[0], y), lw_imul(b, x->args[1], y));
    return nullptr;
}

static lw_value simplify_shift(lw_builder *b, lw_op op, lw_value x, lw_value y)
{
    unsigned bits = lw_bits(x->type);
    if (lw_equals(x, 0))
        return x;
    if (!lw_is_const(y))
        return nullptr;
    uint64_t amount = y->imm & (bits - 1);
    if (amount == 0)
        return x;
    if (op == LW_OP_shl)
        return lw_binary_imm(b, LW_OP_imul, x, UINT64_C(1) << amount);
    if (with_const(x, op) && x->args[1]->imm + amount < bits)
        return lw_binary_imm(b, op, x->args[0], x->args[1]->imm + amount);
    return amount != y->imm ? lw_binary_imm(b, op, x, amount) : nullptr;
}

static lw_value simplify_logic(lw_builder *b, lw_op op, lw_value x, lw_value y)
{
    uint64_t neutral = op == LW_OP_and ? UINT64_MAX : 0;
    if (lw_equals(y, neutral))
        return x;
    if (op != LW_OP_xor && (x == y || lw_equals(y, ~neutral)))
        return y;
    if (x == y || negates(x, y))
        return lw_const(b, x->type, x != y && op != LW_OP_and);
    if (lw_is_const(y) && with_const(x, op))
        return lw_binary(b, op, x->args[0], lw_binary(b, op, x->args[1], y));
    for (unsigned side = 0; side < 2 && op != LW_OP_xor; side++) {
        lw_value whole = side ? y : x, part = side ? x : y;
        bool logic = whole->op == LW_OP_and || whole->op == LW_OP_or;
        if (logic && (whole->args[0] == part || whole->args[1] == part))
            return whole->op == op ? whole : part;
    }
    return nullptr;
}

/* Whether a value is one of two constants, by a condition. */
static bool is_choice(const lw_instr *value)
{
    return (value->op == LW_OP_select && lw_is_const(value->args[1]) && lw_is_const(value->args[2])) ||
           (value->op == LW_OP_zext && value->args[0]->type == LW_BOOL);
}

static lw_value simplify_comparison(lw_builder *b, lw_op op, lw_value x, lw_value y)
{
    if (x == y)
        return lw_const(b, LW_BOOL, op == LW_OP_ieq || op == LW_OP_ule || op == LW_OP_sle);
    if (x->type == LW_BOOL)
        return op == LW_OP_ine ? lw_xor(b, x, y) : lw_not(b, lw_xor(b, x, y));
    if (lw_is_const(y) && is_choice(x)) {
        bool chosen = x->op == LW_OP_select;
        return lw_select(b, x->args[0], lw_binary(b, op, chosen ? x->args[1] : lw_const(b, x->type, 1), y),
                         lw_binary(b, op, chosen ? x->args[2] : lw_const(b, x->type, 0), y));
    }
    if ((op == LW_OP_ult && lw_equals(y, 0)) || (op == LW_OP_ule && lw_equals(x, 0)))
        return lw_const(b, LW_BOOL, op == LW_OP_ule);
    return nullptr;
}

static lw_value simplify_select(lw_builder *b, lw_value condition, lw_value yes, lw_value no)
{
    if (lw_is_const(condition) || yes == no)
        return condition->imm ? yes : no;
    if (is_not(condition))
        return lw_select(b, condition->args[0], no, yes);
    if (yes->op == LW_OP_select && yes->args[0] == condition)
        return lw_select(b, condition, yes->args[1], no);
    if (no->op == LW_OP_select && no->args[0] == condition)
        return lw_select(b, condition, yes, no->args[2]);
    if (yes->type != LW_BOOL)
        return nullptr;
    if (yes == condition || lw_equals(yes, 1))
        return lw_or(b, condition, no);
    if (no == condition || lw_equals(no, 0))
        return lw_and(b, condition, yes);
    if (lw_is_const(yes))
        return lw_and(b, lw_not(b, condition), no);
    return lw_is_const(no) ? lw_or(b, lw_not(b, condition), yes) : nullptr;
}

static lw_value simplify_conversion(lw_builder *b, lw_op op, lw_type type, lw_value x)
{
    lw_value inner = x->arg_count ? x->args[0] : nullptr;
    bool extended = x->op == LW_OP_zext || x->op == LW_OP_sext;
    if ((x->op == op && op != LW_OP_to_half) || (op == LW_OP_sext && x->op == LW_OP_zext))
        return lw_convert(b, x->op, type, inner);
    if (op == LW_OP_trunc && extended)
        return lw_convert(b, lw_bits(inner->type) > lw_bits(type) ? op : x->op, type, inner);
    /* Lanes are 32 bits wide, so a byte is cheapest left where it is. */
    if (op == LW_OP_zext && x->op == LW_OP_trunc && inner->type == type)
        return lw_binary_imm(b, LW_OP_and, inner, lw_ones(x->type));
    if (op == LW_OP_trunc && type == LW_I32 && (x->op == LW_OP_iadd || x->op == LW_OP_imul) &&
        inner->op != LW_OP_iadd && lw_is_const(x->args[1]))
        return lw_binary(b, x->op, lw_convert(b, op, type, inner), lw_convert(b, op, type, x->args[1]));
    if (op == LW_OP_to_half && x->op == LW_OP_from_half)
        return inner;
    return nullptr;
}

static bool is_float(const lw_instr *value, double number)
{
    return lw_equals(value, lw_float_bits(value->type, number));
}

static lw_value simplify_division(lw_builder *b, lw_value x, lw_value y)
{
    int exponent;
    double divisor = lw_float_value(y->type, y->imm);
    if (lw_is_const(y) && fabs(frexp(divisor, &exponent)) == 0.5 && exponent > -100 && exponent < 100)
        return lw_fmul(b, x, lw_float(b, y->type, 1 / divisor));
    return nullptr;
}

lw_value lw_simplify(lw_builder *b, const lw_instr *like)
{
    if (like->arg_count == 0)
        return nullptr;
    lw_op op = like->op;
    lw_value x = like->args[0], y = like->args[like->arg_count > 1], z = like->args[like->arg_count - 1];
    switch (op) {
    case LW_OP_iadd:
    case LW_OP_isub:
        return simplify_sum(b, op, x, y);
    case LW_OP_imul:
        return simplify_product(b, x, y);
    case LW_OP_udiv:
        return is_power_of_two(y) ? lw_binary_imm(b, LW_OP_ushr, x, __builtin_ctzll(y->imm)) : nullptr;
    case LW_OP_urem:
        return is_power_of_two(y) ? lw_binary_imm(b, LW_OP_and, x, y->imm - 1) : nullptr;
    case LW_OP_sdiv:
        return lw_equals(y, 1) ? x : nullptr;
    case LW_OP_umin:
    case LW_OP_umax:
    case LW_OP_smin:
    case LW_OP_smax:
        return x == y ? x : nullptr;
    case LW_OP_shl:
    case LW_OP_ushr:
    case LW_OP_sshr:
        return simplify_shift(b, op, x, y);
    case LW_OP_and:
    case LW_OP_or:
    case LW_OP_xor:
        return simplify_logic(b, op, x, y);
    case LW_OP_ieq:
    case LW_OP_ine:
    case LW_OP_ult:
    case LW_OP_ule:
    case LW_OP_slt:
    case LW_OP_sle:
        return simplify_comparison(b, op, x, y);
    case LW_OP_select:
        return simplify_select(b, x, y, z);
    case LW_OP_zext:
    case LW_OP_sext:
    case LW_OP_trunc:
    case LW_OP_bitcast:
    case LW_OP_to_half:
        return simplify_conversion(b, op, like->type, x);
    case LW_OP_utof:
    case LW_OP_stof:
        return lw_bits(x->type) < 32
                   ? lw_convert(b, LW_OP_stof, like->type, lw_resize(b, LW_I32, x, op == LW_OP_stof))
                   : nullptr;
    case LW_OP_fadd:
        return is_float(y, -0.0) ? x : nullptr;
    case LW_OP_fsub:
        return is_float(y, 0) ? x : nullptr;
    case LW_OP_fmul:
        return is_float(y, 1) ? x : nullptr;
    case LW_OP_fma:
        return is_float(x, 1) ? lw_fadd(b, y, z) : is_float(y, 1) ? lw_fadd(b, x, z) : nullptr;
    case LW_OP_fdiv:
        return simplify_division(b, x, y);
    case LW_OP_fneg:
        return x->op == op ? x->args[0] : nullptr;
    case LW_OP_peek:
        return with_const(x, LW_OP_iadd) ? lw_peek(b, like->type, x->args[0], like->imm + x->args[1]->imm)
                                         : nullptr;
    default:
        return nullptr;
    }
}
