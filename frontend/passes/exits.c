/* Sends each exit to the innermost construct after which the same thing happens.
 *
 * SPIR-V gives every selection a merge block, so that `if (c) a; else b;` arrives as an if in a block, with
 * both arms leaving the block. Afterwards they leave the if, and the block is trivial. Lanes reconverge
 * before the same instruction as they did. Runs before promotion, while few exits have operands. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

/* By id, the outermost construct whose end comes directly after this one's. */
static const lw_instr **find_ends(const lw_func *fn)
{
    const lw_instr **ends = LW_NEW(fn->arena, const lw_instr *, fn->id_count);
    ends[fn->body->id] = fn->body;
    lw_walk (in, fn->body) {
        if (!lw_has(in, LW_CONSTRUCT))
            continue;
        const lw_instr *then = nullptr, *parent = in->region->owner;
        if (in->next && in->next->op == LW_OP_exit)
            then = in->next->owner;
        else if (!in->next && parent->op != LW_OP_loop)
            then = parent;
        ends[in->id] = then && !then->result_count && !in->result_count ? ends[then->id] : in;
    }
    return ends;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const lw_instr **ends = rw->user;
    if (in->op != LW_OP_exit) {
        lw_copy_instr(rw, in);
        return;
    }
    const lw_instr *target = in->region->owner;
    while (ends[target->id] != ends[in->owner->id])
        target = target->region->owner;
    lw_exit(&rw->b, rw->map[target->id], lw_mapped_args(rw, in), in->arg_count);
}

lw_func *lw_shorten_exits(lw_func *fn)
{
    return lw_rewrite(fn, visit, (void *)find_ends(fn));
}
