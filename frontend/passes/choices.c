/* Turns a load from a private array of a few elements, at a run-time index, into selects among all of them.
 * The array can then be promoted. */
#include "frontend/analysis/offset.h"
#include "frontend/analysis/ranges.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { MOST_ELEMENTS = 4 };

static bool chooses(const lw_instr *in, const lw_ranges *ranges)
{
    if (in->op != LW_OP_load || in->access.space != LW_SPACE_PRIVATE || in->result_count != 1 ||
        !ranges->in_bounds[in->id])
        return false;
    uint64_t size = lw_bytes(in->results[0]->type);
    return !lw_is_const(in->args[LW_ARG_OFFSET]) && in->args[LW_ARG_LIMIT]->imm <= MOST_ELEMENTS * size &&
           lw_trailing_zeros(in->args[LW_ARG_OFFSET]) >= (unsigned)__builtin_ctzll(size);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    lw_builder *b = &rw->b;
    if (!chooses(in, rw->user)) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_type type = in->results[0]->type;
    lw_pointer at = lw_mapped_pointer(rw, in);
    lw_value offset = lw_resize(b, LW_I32, at.offset, false), elements[MOST_ELEMENTS];
    unsigned count = (unsigned)at.limit->imm / lw_bytes(type);
    at.offset = lw_i64(b, 0);
    lw_load(b, in->access, at, type, count, elements);
    for (unsigned i = 1; i < count; i++)
        elements[0] = lw_select(b, lw_binary_imm(b, LW_OP_ieq, offset, (uint64_t)i * lw_bytes(type)),
                                elements[i], elements[0]);
    rw->map[in->results[0]->id] = elements[0];
}

lw_func *lw_choose_elements(lw_func *fn)
{
    lw_ranges ranges = lw_find_ranges(fn, NULL);
    lw_walk (in, fn->body)
        if (chooses(in, &ranges))
            return lw_rewrite(fn, visit, &ranges);
    return fn;
}
