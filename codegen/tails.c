/* Puts what follows a region's last barrier into a block of its own.
 *
 * An invocation that returns there misses no barrier. As an exit from that block, the return no longer makes
 * the construct around the barriers divergent, which would cost every stretch a state. */
#include "codegen/plan.h"

/* Marks the instruction after the last one that holds a barrier. Returns whether `in` holds one. */
static bool find_tails(const lw_instr *in, bool *starts_tail)
{
    bool waits = lw_is_group_barrier(in);
    for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++) {
        const lw_instr *tail = nullptr;
        bool branches = false;
        lw_foreach (inner, in->body[arm]) {
            branches |= lw_has(inner, LW_CONSTRUCT);
            if (find_tails(inner, starts_tail)) {
                waits = true;
                tail = inner->next;
                branches = false;
            }
        }
        if (tail && branches && in->op != LW_OP_loop && in->imm > 1)
            starts_tail[tail->id] = true;
    }
    return waits;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    if (!((const bool *)rw->user)[in->id]) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_value *owner = &rw->map[in->region->owner->id], construct = *owner,
             tail = *owner = lw_begin_block(&rw->b);
    lw_copy_instr(rw, in);
    lw_visit_range(rw, in->next, nullptr);
    lw_end(&rw->b, tail);
    *owner = construct;
    /* This ends the region, so that the rest is not visited again. */
    lw_exit(&rw->b, construct, tail->results, tail->result_count);
}

lw_func *lw_enclose_tails(lw_func *fn)
{
    bool *starts_tail = LW_NEW(fn->arena, bool, fn->id_count);
    return find_tails(fn->body, starts_tail) ? lw_rewrite(fn, visit, starts_tail) : fn;
}
