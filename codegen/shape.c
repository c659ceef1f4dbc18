/* The arithmetic of shapes. */
#include "codegen/shape.h"

#include "frontend/ir/fold.h"

#include <inttypes.h>
#include <string.h>

void lw_split_classes(unsigned width, uint8_t *leader, const int64_t *keys)
{
    uint8_t before[LW_MAX_LANES];
    memcpy(before, leader, width);
    int64_t highest = INT64_MIN;
    for (unsigned lane = 0; lane < width; lane++) {
        /* Keys mostly ascend, and a new highest needs no search. */
        unsigned first = keys[lane] > highest ? lane : before[lane];
        highest = LW_MAX(highest, keys[lane]);
        while (before[first] != before[lane] || keys[first] != keys[lane])
            first++;
        leader[lane] = (uint8_t)first;
    }
}

void lw_meet_classes(unsigned width, uint8_t *leader, const uint8_t *other)
{
    int64_t keys[LW_MAX_LANES];
    for (unsigned lane = 0; lane < width; lane++)
        keys[lane] = other[lane];
    lw_split_classes(width, leader, keys);
}

/* Deltas wrap, so only their distances from one lane put them in an order. */
lw_ends lw_find_ends(unsigned width, lw_type type, const lw_shape *shape, unsigned leader)
{
    lw_ends found = {leader, leader, 0};
    int64_t least = 0, most = 0;
    for (unsigned lane = leader; lane < width; lane++) {
        if (shape->leader[lane] != leader)
            continue;
        int64_t distance = lw_signed(type, (uint64_t)shape->delta[lane] - (uint64_t)shape->delta[leader]);
        found.low = distance < least ? lane : found.low;
        found.high = distance > most ? lane : found.high;
        least = LW_MIN(least, distance);
        most = LW_MAX(most, distance);
    }
    found.spread = (uint64_t)most - (uint64_t)least;
    return found;
}

static unsigned zeros(uint64_t value)
{
    return value ? (unsigned)__builtin_ctzll(value) : LW_KNOWN;
}

bool lw_finish_shape(unsigned width, lw_type type, lw_shape *shape)
{
    if (shape->align >= lw_bits(type)) {
        shape->align = LW_KNOWN;
        memset(shape->leader, 0, width);
    } else if (!lw_is_int(type)) {
        lw_split_classes(width, shape->leader, shape->delta);
        memset(shape->delta, 0, sizeof shape->delta);
        shape->align = 0;
    }
    shape->classes = 0;
    shape->uniform = true;
    for (unsigned lane = 0; lane < width; lane++) {
        shape->delta[lane] = lw_signed(type, (uint64_t)shape->delta[lane]);
        shape->classes += shape->leader[lane] == lane;
        shape->uniform &= shape->leader[lane] == 0 && shape->delta[lane] == shape->delta[0];
    }
    memcpy(shape->twin, shape->leader, width);
    if (!shape->uniform)
        lw_split_classes(width, shape->twin, shape->delta);
    return shape->classes < width;
}

bool lw_join_shapes(unsigned width, lw_type type, const lw_shape *a, const lw_shape *b, lw_shape *out)
{
    if (!a || !b)
        return false;
    int64_t gaps[LW_MAX_LANES];
    *out = *a;
    out->align = LW_MIN(a->align, b->align);
    for (unsigned lane = 0; lane < width; lane++) {
        gaps[lane] = lw_signed(type, (uint64_t)a->delta[lane] - (uint64_t)b->delta[lane]);
        out->align = (uint8_t)LW_MIN(out->align, zeros((uint64_t)gaps[lane]));
    }
    lw_meet_classes(width, out->leader, b->leader);
    lw_split_classes(width, out->leader, gaps);
    return lw_finish_shape(width, type, out);
}

static bool evaluate_lanes(unsigned width, const lw_instr *in, const lw_shape *const *args, lw_shape *out)
{
    for (unsigned lane = 0; lane < width; lane++) {
        uint64_t bits[3] = {0}, result;
        for (unsigned i = 0; i < in->arg_count; i++) {
            if (args[i]->align != LW_KNOWN)
                return false;
            bits[i] = (uint64_t)args[i]->delta[lane] & lw_ones(in->args[i]->type);
        }
        if (!lw_evaluate(in, bits, &result))
            return false;
        out->delta[lane] = (int64_t)result;
    }
    out->align = LW_KNOWN;
    return true;
}

static void derive_sum(unsigned width, bool subtracts, const lw_shape *x, const lw_shape *y, lw_shape *out)
{
    *out = *x;
    out->align = LW_MIN(x->align, y->align);
    lw_meet_classes(width, out->leader, y->leader);
    for (unsigned lane = 0; lane < width; lane++) {
        uint64_t other = (uint64_t)y->delta[lane];
        out->delta[lane] = (int64_t)((uint64_t)x->delta[lane] + (subtracts ? -other : other));
    }
}

static unsigned value_alignment(unsigned width, const lw_shape *shape)
{
    unsigned align = shape->align;
    for (unsigned lane = 0; lane < width; lane++)
        align = LW_MIN(align, zeros((uint64_t)shape->delta[lane]));
    return align;
}

/* Lanes whose operands agree, agree. */
static void derive_any(unsigned width, const lw_instr *in, const lw_shape *const *args, lw_shape *out)
{
    *out = (lw_shape){0};
    for (unsigned i = 0; i < in->arg_count; i++)
        if (!args[i]->uniform)
            lw_meet_classes(width, out->leader, args[i]->twin);
    if (in->op == LW_OP_imul)
        out->align = (uint8_t)(value_alignment(width, args[0]) + value_alignment(width, args[1]));
    else if (in->op == LW_OP_shl)
        out->align = (uint8_t)value_alignment(width, args[0]);
}

/* Splits the classes of `out` so that lanes of one class agree in all the bits of `x` from `bit` upwards.
 * The lower bits then come from the deltas alone, if `bit` is at most the alignment. */
static void agree_above(unsigned width, const lw_shape *x, unsigned bit, lw_shape *out)
{
    int64_t high[LW_MAX_LANES];
    for (unsigned lane = 0; lane < width; lane++)
        high[lane] = x->delta[lane] >> bit;
    lw_meet_classes(width, out->leader, x->leader);
    lw_split_classes(width, out->leader, high);
}

static void derive_bitwise(unsigned width, const lw_instr *in, const lw_shape *x, const lw_shape *y,
                           lw_shape *out)
{
    unsigned bit = LW_MIN(LW_MIN(x->align, y->align), 63);
    uint64_t low = (UINT64_C(1) << bit) - 1;
    bool constant = y->align == LW_KNOWN && y->uniform;
    int64_t high = y->delta[0] >> bit;
    *out = (lw_shape){.align = (uint8_t)bit};
    if (constant && in->op == LW_OP_and && high == 0) {
        out->align = LW_KNOWN;
    } else if (constant && high == (in->op == LW_OP_and ? -1 : 0)) {
        memcpy(out->leader, x->leader, width);
        low = UINT64_MAX;
    } else {
        agree_above(width, x, bit, out);
        agree_above(width, y, bit, out);
        if (in->op == LW_OP_and)
            out->align = (uint8_t)LW_MAX(bit, LW_MAX(value_alignment(width, x), value_alignment(width, y)));
    }
    for (unsigned lane = 0; lane < width; lane++) {
        uint64_t a = (uint64_t)x->delta[lane], b = (uint64_t)y->delta[lane];
        out->delta[lane] = (int64_t)((in->op == LW_OP_and  ? a & b
                                      : in->op == LW_OP_or ? a | b
                                                           : a ^ b) &
                                     low);
    }
}

/* Whether the differences between lanes are the deltas' as true integers, not only modulo the width. */
static bool never_wraps(unsigned width, const lw_instr *value, const lw_shape *shape, const lw_ranges *ranges)
{
    int64_t quarter = (int64_t)(lw_ones(value->type) >> 2);
    for (unsigned lane = 0; lane < width; lane++)
        if (shape->delta[lane] > quarter || shape->delta[lane] < -quarter)
            return false;
    return ranges && lw_range_of(ranges, value).low >= 0;
}

static void derive_shift(unsigned width, const lw_shape *x, unsigned amount, bool exact, lw_shape *out)
{
    *out = (lw_shape){0};
    exact = exact && amount <= x->align;
    if (exact)
        memcpy(out->leader, x->leader, width);
    else
        agree_above(width, x, x->align, out);
    if (amount > x->align)
        return;
    out->align = (uint8_t)(x->align - amount);
    for (unsigned lane = 0; lane < width; lane++)
        out->delta[lane] =
            (exact ? x->delta[lane] : x->delta[lane] & ((INT64_C(1) << x->align) - 1)) >> amount;
}

/* x < y does not look at the bits of x below the lowest that y may have set. */
static void derive_less(unsigned width, const lw_instr *in, const lw_shape *x, const lw_shape *y,
                        lw_shape *out)
{
    unsigned bit = LW_MIN(LW_MIN(x->align, value_alignment(width, y)), lw_bits(in->args[0]->type) - 1);
    *out = (lw_shape){0};
    agree_above(width, x, bit, out);
    lw_meet_classes(width, out->leader, y->twin);
}

static void derive(unsigned width, const lw_instr *in, const lw_shape *const *args, const lw_ranges *ranges,
                   lw_shape *out)
{
    const lw_shape *x = args[0], *y = args[in->arg_count > 1];
    const lw_instr *second = in->args[in->arg_count > 1];
    bool integers = lw_is_int(in->args[0]->type) && x->align < 63;
    lw_op op = in->op;
    if (op == LW_OP_iadd || op == LW_OP_isub) {
        derive_sum(width, op == LW_OP_isub, x, y, out);
    } else if (op == LW_OP_imul && lw_is_const(second)) {
        *out = *x;
        out->align = (uint8_t)(x->align + zeros(second->imm));
        for (unsigned lane = 0; lane < width; lane++)
            out->delta[lane] = (int64_t)((uint64_t)x->delta[lane] * second->imm);
    } else if ((op == LW_OP_and || op == LW_OP_or || op == LW_OP_xor) && lw_is_int(in->type)) {
        derive_bitwise(width, in, x, y, out);
    } else if ((op == LW_OP_ushr || op == LW_OP_sshr) && lw_is_const(second) && integers) {
        derive_shift(width, x, second->imm & (lw_bits(in->type) - 1),
                     never_wraps(width, in->args[0], x, ranges), out);
    } else if ((op == LW_OP_zext || op == LW_OP_sext) && integers && x->align < lw_bits(in->args[0]->type)) {
        derive_shift(width, x, 0, never_wraps(width, in->args[0], x, ranges), out);
    } else if (op == LW_OP_trunc) {
        *out = *x;
    } else if (op == LW_OP_ult || op == LW_OP_slt) {
        derive_less(width, in, x, y, out);
    } else if (op == LW_OP_ule || op == LW_OP_sle) {
        derive_less(width, in, y, x, out);
    } else if (op != LW_OP_select || !x->uniform || !lw_join_shapes(width, in->type, y, args[2], out)) {
        derive_any(width, in, args, out);
    }
}

bool lw_derive_shape(unsigned width, const lw_instr *in, const lw_shape *const *args, const lw_ranges *ranges,
                     lw_shape *out)
{
    for (unsigned i = 0; i < in->arg_count; i++)
        if (!args[i])
            return false;
    if (!evaluate_lanes(width, in, args, out))
        derive(width, in, args, ranges, out);
    return lw_finish_shape(width, in->type, out);
}

static uint64_t spread(unsigned width, const lw_shape *shape)
{
    uint64_t widest = 0;
    for (unsigned lane = 0; lane < width; lane++) {
        uint64_t gap = (uint64_t)shape->delta[lane] - (uint64_t)shape->delta[shape->leader[lane]];
        widest = LW_MAX(widest, LW_MIN(gap, -gap));
    }
    return widest;
}

uint64_t lw_aligning_period(const lw_instr *in, const lw_shape *x, unsigned width)
{
    const lw_instr *y = in->args[in->arg_count - 1];
    bool shifts = in->op == LW_OP_ushr || in->op == LW_OP_sshr;
    if (!lw_is_const(y) || y->imm > (shifts ? 30 : INT32_MAX / 2))
        return 0;
    uint64_t period = shifts                                         ? UINT64_C(1) << y->imm
                      : in->op == LW_OP_and                          ? y->imm + 1
                      : in->op == LW_OP_sdiv || in->op == LW_OP_srem ? y->imm
                                                                     : 0;
    for (unsigned lane = 0; lane < width; lane++)
        if (x->delta[lane] < x->delta[x->leader[lane]])
            return 0;
    return __builtin_popcountll(period) == 1 && period / 4 <= spread(width, x) &&
                   spread(width, x) < INT32_MAX / 8
               ? period
               : 0;
}

/* As if each leader were a multiple of the period. */
static void guess_aligned(unsigned width, const lw_instr *in, const lw_shape *x, int64_t period,
                          lw_shape *out)
{
    bool remainder = in->op == LW_OP_and || in->op == LW_OP_srem;
    *out = *x;
    out->align = remainder ? LW_KNOWN : 0;
    for (unsigned lane = 0; lane < width; lane++) {
        int64_t delta = x->delta[lane] - x->delta[x->leader[lane]];
        out->delta[lane] = remainder ? delta % period : delta / period;
    }
}

/* Of two alternatives, the one that follows the lanes: the other is the value at an edge. */
static const lw_shape *likelier(unsigned width, const lw_shape *x, const lw_shape *y)
{
    return !x || !y ? nullptr : spread(width, x) >= spread(width, y) ? x : y;
}

bool lw_guess_shape(unsigned width, const lw_instr *in, const lw_shape *const *args, lw_shape *out)
{
    if (in->type != LW_I32 && in->type != LW_I64)
        return false;
    const lw_shape *x = args[0], *y = args[in->arg_count > 1], *same = nullptr;
    const lw_instr *second = in->args[in->arg_count > 1];
    if (in->op == LW_OP_select)
        x = args[2];
    if (!x || !y)
        return false;
    uint64_t period = lw_aligning_period(in, x, width);
    if (period) {
        guess_aligned(width, in, x, (int64_t)period, out);
        return lw_finish_shape(width, in->type, out);
    }
    /* A period that is short for the gang would make the guess fail more often than not. */
    bool rare = y->uniform && (!lw_is_const(second) || second->imm / 4 > spread(width, x));
    switch (in->op) {
    case LW_OP_umin:
    case LW_OP_umax:
    case LW_OP_smin:
    case LW_OP_smax:
    case LW_OP_select:
        same = likelier(width, x, y);
        break;
    case LW_OP_and:
        same = lw_is_const(second) && !(rare && (second->imm & (second->imm + 1)) == 0)
                   ? nullptr
                   : likelier(width, x, y);
        break;
    case LW_OP_or:
    case LW_OP_xor:
        same = lw_is_const(second) || !(x->uniform || y->uniform) ? nullptr : likelier(width, x, y);
        break;
    case LW_OP_urem:
    case LW_OP_srem:
        same = rare ? x : nullptr;
        break;
    case LW_OP_zext:
    case LW_OP_sext:
        same = in->args[0]->type == LW_I32 ? x : nullptr;
        break;
    case LW_OP_udiv:
    case LW_OP_sdiv:
    case LW_OP_ushr:
    case LW_OP_sshr:
        if (in->op == LW_OP_udiv || in->op == LW_OP_sdiv ? !rare : !y->uniform)
            return false;
        *out = (lw_shape){0};
        memcpy(out->leader, x->leader, width);
        return lw_finish_shape(width, in->type, out);
    default:
        break;
    }
    if (!same || !spread(width, same))
        return false;
    *out = *same;
    out->align = 0;
    return lw_finish_shape(width, in->type, out);
}

void lw_print_shape(lw_text *text, unsigned width, const lw_shape *shape)
{
    if (!shape || shape->uniform) {
        lw_append(text, "%s", shape ? "uniform" : "varying");
        return;
    }
    if (shape->align == LW_KNOWN)
        lw_append(text, "known:");
    else
        lw_append(text, "%u base%s +", shape->classes, shape->classes > 1 ? "s" : "");
    for (unsigned lane = 0; lane < LW_MIN(width, 6); lane++)
        lw_append(text, " %" PRId64, shape->delta[lane]);
    lw_append(text, " .. %" PRId64, shape->delta[width - 1]);
}
