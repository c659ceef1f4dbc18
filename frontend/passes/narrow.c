/* Uses value ranges: settles comparisons, drops needless masks and clamps, and gives signed operations on
 * natural numbers their unsigned forms, which are cheaper and keep lane shapes. */
#include "frontend/analysis/offset.h"
#include "frontend/analysis/ranges.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

static bool fits_below(lw_interval range, unsigned bits)
{
    return range.low >= 0 && (bits >= 63 || range.high >> bits == 0);
}

static lw_value narrow_binary(lw_rewriter *rw, const lw_instr *in)
{
    lw_builder *b = &rw->b;
    lw_interval left = lw_range_of(rw->user, in->args[0]), right = lw_range_of(rw->user, in->args[1]);
    lw_value x = lw_mapped(rw, in->args[0]), y = lw_mapped(rw, in->args[1]);
    bool natural = left.low >= 0 && right.low >= 0;
    switch (in->op) {
    case LW_OP_sdiv:
        return natural ? lw_udiv(b, x, y) : nullptr;
    case LW_OP_srem:
        return natural ? lw_urem(b, x, y) : nullptr;
    case LW_OP_sshr:
        return left.low >= 0 ? lw_ushr(b, x, y) : nullptr;
    case LW_OP_urem:
        return natural && left.high < right.low ? x : nullptr;
    case LW_OP_and:
        return lw_is_const(y) && ~y->imm && fits_below(left, (unsigned)__builtin_ctzll(~y->imm)) ? x
                                                                                                 : nullptr;
    case LW_OP_or:
        return fits_below(left, lw_trailing_zeros(y)) || fits_below(right, lw_trailing_zeros(x))
                   ? lw_iadd(b, x, y)
                   : nullptr;
    case LW_OP_umin:
    case LW_OP_smin:
    case LW_OP_umax:
    case LW_OP_smax: {
        bool least = in->op == LW_OP_umin || in->op == LW_OP_smin;
        if (!natural && (in->op == LW_OP_umin || in->op == LW_OP_umax))
            return nullptr;
        return left.high <= right.low ? (least ? x : y) : right.high <= left.low ? (least ? y : x) : nullptr;
    }
    default:
        return nullptr;
    }
}

static lw_value narrow(lw_rewriter *rw, const lw_instr *in)
{
    lw_interval range = lw_range_of(rw->user, in);
    if (range.low == range.high)
        return lw_const(&rw->b, in->type, (uint64_t)range.low);
    if (in->op == LW_OP_sext && lw_range_of(rw->user, in->args[0]).low >= 0)
        return lw_convert(&rw->b, LW_OP_zext, in->type, lw_mapped(rw, in->args[0]));
    /* x86 has no unsigned conversion before AVX-512. */
    if (in->op == LW_OP_utof && lw_range_of(rw->user, in->args[0]).low >= 0)
        return lw_convert(&rw->b, LW_OP_stof, in->type, lw_mapped(rw, in->args[0]));
    return in->arg_count == 2 && lw_is_int(in->type) ? narrow_binary(rw, in) : nullptr;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    lw_value narrower = lw_has(in, LW_PURE) ? narrow(rw, in) : nullptr;
    rw->changed |= narrower != nullptr;
    if (narrower)
        rw->map[in->id] = narrower;
    else
        lw_copy_instr(rw, in);
}

lw_func *lw_use_ranges(lw_func *fn)
{
    lw_ranges ranges = lw_find_ranges(fn, nullptr);
    lw_rewriter rw = lw_begin_rewrite(fn, visit, &ranges);
    lw_func *narrower = lw_finish_rewrite(&rw);
    return rw.changed ? narrower : fn;
}
