/* Interval analysis with widening (Cousot and Cousot, 1977): the function is walked until the ranges of its
 * loop params stop growing. */
#include "frontend/analysis/ranges.h"

#include "frontend/analysis/offset.h"

typedef __int128 wide;

typedef struct narrowed {
    uint32_t id;
    lw_interval before;
} narrowed;

typedef struct analysis {
    const lw_func *fn;

    const bool *varying;
    lw_ranges out;
    bool *seen; /* a param or result has had a value */
    LW_LIST(narrowed) undo;
    unsigned round;
    bool grew;
} analysis;

enum { PATIENT_ROUNDS = 6 };

static lw_interval whole(lw_type type)
{
    int64_t most = (int64_t)(lw_ones(type) >> 1);
    return type == LW_BOOL ? (lw_interval){0, 1} : (lw_interval){-most - 1, most};
}

lw_interval lw_range_of(const lw_ranges *ranges, const lw_instr *value)
{
    if (!lw_is_const(value))
        return ranges->values[value->id];
    int64_t number = value->type == LW_BOOL ? (int64_t)value->imm : lw_signed(value->type, value->imm);
    return (lw_interval){number, number};
}

static lw_interval fit(lw_type type, wide low, wide high)
{
    lw_interval all = whole(type);
    return low < all.low || high > all.high ? all : (lw_interval){(int64_t)low, (int64_t)high};
}

static lw_interval hull(lw_interval a, lw_interval b)
{
    return (lw_interval){LW_MIN(a.low, b.low), LW_MAX(a.high, b.high)};
}

static lw_interval product(lw_type type, lw_interval a, lw_interval b)
{
    wide p = (wide)a.low * b.low, q = (wide)a.low * b.high, r = (wide)a.high * b.low,
         s = (wide)a.high * b.high;
    return fit(type, LW_MIN(LW_MIN(p, q), LW_MIN(r, s)), LW_MAX(LW_MAX(p, q), LW_MAX(r, s)));
}

static lw_interval truth(bool always, bool never)
{
    return (lw_interval){always, !never};
}

static lw_interval compare(lw_op op, lw_interval a, lw_interval b)
{
    bool apart = a.high < b.low || b.high < a.low, same = a.low == b.high && a.high == b.low;
    if ((op == LW_OP_ult || op == LW_OP_ule) && (a.low < 0 || b.low < 0))
        return truth(false, false);
    switch (op) {
    case LW_OP_ieq:
        return truth(same, apart);
    case LW_OP_ine:
        return truth(apart, same);
    case LW_OP_ult:
    case LW_OP_slt:
        return truth(a.high < b.low, a.low >= b.high);
    default:
        return truth(a.high <= b.low, a.low > b.high);
    }
}

static int64_t fill_below(int64_t value)
{
    return value ? (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)value)) : 0;
}

static lw_interval binary(lw_op op, lw_type type, lw_interval a, lw_interval b)
{
    bool natural = a.low >= 0 && b.low >= 0, short_shift = b.low >= 0 && b.high < (int64_t)lw_bits(type);
    wide least = a.low >= 0 ? a.low : 0, most = a.low >= 0 ? (wide)a.high : (wide)lw_ones(type);
    switch (op) {
    case LW_OP_iadd:
        return fit(type, (wide)a.low + b.low, (wide)a.high + b.high);
    case LW_OP_isub:
        return fit(type, (wide)a.low - b.high, (wide)a.high - b.low);
    case LW_OP_imul:
        return product(type, a, b);
    case LW_OP_udiv:
        return b.low > 0 ? fit(type, least / b.high, most / b.low) : whole(type);
    case LW_OP_sdiv:
        return b.low > 0 ? (lw_interval){LW_MIN(0, a.low / b.low), LW_MAX(0, a.high / b.low)} : whole(type);
    case LW_OP_urem:
        return fit(type, 0, b.low > 0 ? LW_MIN(most, b.high - 1) : most);
    case LW_OP_srem:
        return b.low > 0 ? (lw_interval){a.low < 0 ? 1 - b.high : 0, b.high - 1} : whole(type);
    case LW_OP_umin:
    case LW_OP_and:
        if (natural)
            return (lw_interval){op == LW_OP_and ? 0 : LW_MIN(a.low, b.low), LW_MIN(a.high, b.high)};
        return fit(type, 0, b.low >= 0 ? b.high : most);
    case LW_OP_or:
    case LW_OP_xor:
        return natural ? (lw_interval){0, fill_below(a.high | b.high)} : whole(type);
    case LW_OP_smin:
        return (lw_interval){LW_MIN(a.low, b.low), LW_MIN(a.high, b.high)};
    case LW_OP_umax:
    case LW_OP_smax:
        return natural || op == LW_OP_smax ? (lw_interval){LW_MAX(a.low, b.low), LW_MAX(a.high, b.high)}
                                           : whole(type);
    case LW_OP_shl:
        return short_shift && b.high < 62 ? product(type, a, (lw_interval){1LL << b.low, 1LL << b.high})
                                          : whole(type);
    case LW_OP_ushr:
        return short_shift ? fit(type, least >> b.high, most >> b.low) : fit(type, 0, most);
    case LW_OP_sshr:
        return short_shift && b.low == b.high ? (lw_interval){a.low >> b.low, a.high >> b.low}
                                              : hull(a, (lw_interval){0, 0});
    case LW_OP_ieq:
    case LW_OP_ine:
    case LW_OP_ult:
    case LW_OP_ule:
    case LW_OP_slt:
    case LW_OP_sle:
        return compare(op, a, b);
    default:
        return whole(type);
    }
}

/* `value` is the result plus `addend`, without wrapping. */
static const lw_instr *strip_addend(const analysis *a, const lw_instr *value, int64_t *addend)
{
    bool adds = value->op == LW_OP_iadd && lw_is_const(value->args[1]) &&
                lw_range_of(&a->out, value->args[0]).low >= 0;
    *addend = adds ? lw_signed(value->type, value->args[1]->imm) : 0;
    return adds && *addend >= 0 &&
                   (wide)lw_range_of(&a->out, value->args[0]).high + *addend <= whole(value->type).high
               ? value->args[0]
               : value;
}

static lw_interval transfer(const analysis *a, const lw_instr *in)
{
    const uint32_t *size = a->fn->group_size;
    lw_interval x = in->arg_count ? lw_range_of(&a->out, in->args[0]) : whole(in->type);
    switch (in->op) {
    case LW_OP_local_id:
        return (lw_interval){0, size[in->imm] - 1};
    case LW_OP_local_index:
        return (lw_interval){0, size[0] * size[1] * size[2] - 1};
    case LW_OP_lane:
        return (lw_interval){0, a->fn->gang_width - 1};
    case LW_OP_ballot:
        return a->fn->uses_subgroups ? fit(LW_I64, 0, ((wide)1 << a->fn->subgroup_size) - 1) : whole(LW_I64);
    case LW_OP_popcount:
    case LW_OP_clz:
    case LW_OP_ctz:
        return (lw_interval){0, lw_bits(in->type)};
    case LW_OP_zext:
        return x.low >= 0 ? x : (lw_interval){0, (int64_t)lw_ones(in->args[0]->type)};
    case LW_OP_sext:
    case LW_OP_trunc:
        return fit(in->type, x.low, x.high);
    case LW_OP_ult:
    case LW_OP_slt: {
        int64_t left, right;
        const lw_instr *first = strip_addend(a, in->args[0], &left),
                       *second = strip_addend(a, in->args[1], &right);
        if (first != second)
            return compare(in->op, x, lw_range_of(&a->out, in->args[1]));
        bool less = (first == in->args[0] ? 0 : left) < (second == in->args[1] ? 0 : right);
        return truth(less, !less);
    }
    case LW_OP_select:
        return hull(lw_range_of(&a->out, in->args[1]), lw_range_of(&a->out, in->args[2]));
    default:
        return in->arg_count == 2 && lw_has(in, LW_PURE)
                   ? binary(in->op, in->type, x, lw_range_of(&a->out, in->args[1]))
                   : whole(in->type);
    }
}

static void narrow(analysis *a, const lw_instr *value, wide low, wide high)
{
    lw_interval now = lw_range_of(&a->out, value);
    low = LW_MAX(low, now.low);
    high = LW_MIN(high, now.high);
    if (lw_is_const(value) || low > high)
        return;
    LW_PUSH(a->fn->arena, a->undo, (narrowed){value->id, now});
    a->out.values[value->id] = (lw_interval){(int64_t)low, (int64_t)high};
}

static void assume_less(analysis *a, const lw_instr *x, const lw_instr *y, bool strictly, bool is_signed)
{
    lw_interval left = lw_range_of(&a->out, x), right = lw_range_of(&a->out, y);
    if (!is_signed && right.low < 0)
        return;
    narrow(a, x, is_signed ? left.low : 0, (wide)right.high - strictly);
    narrow(a, y, (wide)lw_range_of(&a->out, x).low + strictly, right.high);
}

static void assume(analysis *a, const lw_instr *condition, bool holds, unsigned depth)
{
    if (condition->arg_count != 2 || depth == 0 || (a->varying && a->varying[condition->id]))
        return;
    const lw_instr *x = condition->args[0], *y = condition->args[1];
    lw_op op = condition->op;
    if (op == LW_OP_xor && lw_equals(y, 1)) {
        assume(a, x, !holds, depth - 1);
    } else if (op == (holds ? LW_OP_and : LW_OP_or)) {
        assume(a, x, holds, depth - 1);
        assume(a, y, holds, depth - 1);
    } else if (op == (holds ? LW_OP_ieq : LW_OP_ine) && lw_is_const(y)) {
        narrow(a, x, lw_range_of(&a->out, y).low, lw_range_of(&a->out, y).high);
    } else if (op == LW_OP_ult || op == LW_OP_ule || op == LW_OP_slt || op == LW_OP_sle) {
        bool strictly = op == LW_OP_ult || op == LW_OP_slt;
        assume_less(a, holds ? x : y, holds ? y : x, strictly == holds, op == LW_OP_slt || op == LW_OP_sle);
    }
}

static void join(analysis *a, const lw_instr *part, const lw_instr *value)
{
    lw_interval incoming = lw_range_of(&a->out, value), *range = &a->out.values[part->id];
    if (a->varying && part->op == LW_OP_result && a->varying[part->id])
        incoming = whole(part->type);
    *range = a->seen[part->id] ? hull(*range, incoming) : incoming;
    a->seen[part->id] = true;
}

/* Jumps to a bound that holds for good, so that the walk ends. */
static void widen(analysis *a, const lw_instr *param, lw_interval *range, lw_interval next)
{
    lw_interval all = whole(param->type), before = *range;
    if (next.low < range->low)
        range->low = next.low >= 0 ? 0 : all.low;
    if (next.high > range->high)
        range->high = all.high;
    if (before.low != range->low || before.high != range->high) {
        a->grew = true;
        if (a->round >= PATIENT_ROUNDS)
            *range = all;
    }
}

static bool proves_in_bounds(const analysis *a, const lw_instr *in)
{
    if (!lw_is_const(in->args[LW_ARG_LIMIT]))
        return false;
    lw_offset offset = lw_split_offset(in->args[LW_ARG_OFFSET]);
    wide end = (wide)offset.constant + (wide)lw_components(in) * lw_bytes(lw_component_type(in));
    for (unsigned i = 0; i < offset.count; i++) {
        const lw_term *term = &offset.terms[i];
        lw_interval index = lw_range_of(&a->out, term->index), range = lw_range_of(&a->out, term->sum);
        index = fit(term->sum->type, (wide)index.low + term->addend, (wide)index.high + term->addend);
        if (LW_MAX(range.low, index.low) < 0 || term->scale > UINT32_MAX)
            return false;
        end += (wide)LW_MIN(range.high, index.high) * term->scale;
    }
    return end <= in->args[LW_ARG_LIMIT]->imm;
}

static bool falls_through(const lw_instr *branch, unsigned arm)
{
    return branch->imm != 1 || lw_exits_to(branch->body[arm]->last, branch) ||
           !lw_exits_to(branch->body[!arm]->last, branch);
}

static void visit_region(analysis *a, const lw_region *region, const lw_instr *condition, lw_interval *next);

static void visit_loop(analysis *a, const lw_instr *loop)
{
    lw_interval *next = LW_NEW(a->fn->arena, lw_interval, loop->arg_count);
    for (unsigned i = 0; i < loop->arg_count; i++) {
        const lw_instr *param = loop->params[i];
        if (a->seen[param->id])
            widen(a, param, &a->out.values[param->id], lw_range_of(&a->out, loop->args[i]));
        else
            join(a, param, loop->args[i]);
        next[i] = a->out.values[param->id];
    }
    visit_region(a, loop->body[0], nullptr, next);
    for (unsigned i = 0; i < loop->arg_count; i++)
        widen(a, loop->params[i], &a->out.values[loop->params[i]->id], next[i]);
}

/* `next` receives the operands of the region's repeat. */
static void visit_region(analysis *a, const lw_region *region, const lw_instr *condition, lw_interval *next)
{
    uint32_t mark = a->undo.count;
    if (condition)
        assume(a, condition, region == region->owner->body[0], 4);
    lw_foreach (in, region) {
        for (unsigned i = 0; i < in->result_count; i++) {
            a->out.values[in->results[i]->id] = whole(in->results[i]->type);
            a->seen[in->results[i]->id] = false;
        }
        if (in->op == LW_OP_loop) {
            visit_loop(a, in);
        } else if (in->op == LW_OP_block) {
            visit_region(a, in->body[0], nullptr, nullptr);
        } else if (in->op == LW_OP_if) {
            visit_region(a, in->body[0], in->args[0], nullptr);
            visit_region(a, in->body[1], in->args[0], nullptr);
            if (!falls_through(in, 0) || !falls_through(in, 1))
                assume(a, in->args[0], falls_through(in, 0), 4);
        } else if (in->op == LW_OP_exit) {
            for (unsigned i = 0; i < in->arg_count; i++)
                join(a, in->owner->results[i], in->args[i]);
        } else if (in->op == LW_OP_repeat && next) {
            for (unsigned i = 0; i < in->arg_count; i++)
                next[i] = lw_range_of(&a->out, in->args[i]);
        } else {
            a->out.values[in->id] = lw_is_float(in->type) ? whole(in->type) : transfer(a, in);
            a->out.in_bounds[in->id] = lw_is_memory(in) && proves_in_bounds(a, in);
        }
    }
    while (a->undo.count > mark) {
        narrowed undone = a->undo.items[--a->undo.count];
        a->out.values[undone.id] = undone.before;
    }
}

lw_ranges lw_find_ranges(const lw_func *fn, const bool *varying)
{
    analysis a = {.fn = fn, .varying = varying};
    a.out.values = LW_NEW(fn->arena, lw_interval, fn->id_count);
    a.out.in_bounds = LW_NEW(fn->arena, bool, fn->id_count);
    a.seen = LW_NEW(fn->arena, bool, fn->id_count);
    do {
        a.grew = false;
        visit_region(&a, fn->body->body[0], nullptr, nullptr);
        a.round++;
    } while (a.grew);
    return a.out;
}
