/* Moves pure instructions out of the loops that they do not depend on; the builder does the moving. Out of a
 * large loop only costly ones move, as the rest would be spilled, and LLVM's time grows with the number of
 * long-lived values times the number of blocks. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { LARGE_LOOP = 700 };

typedef struct hoister {
    bool *large;  /* by the id of a loop */
    bool *costly; /* by id: it is costly, or something costly needs it */
    const lw_region *within;
} hoister;

/* Goes backwards, so that users come before their operands. Returns the number of instructions. */
static unsigned survey(hoister *h, const lw_instr *in)
{
    unsigned size = 1;
    for (unsigned arm = 2; arm-- > 0;)
        for (const lw_instr *inner = in->body[arm] ? in->body[arm]->last : nullptr; inner;
             inner = inner->prev)
            size += survey(h, inner);
    h->large[in->id] = in->op == LW_OP_loop && size > LARGE_LOOP;
    h->costly[in->id] |= lw_has(in, LW_COSTLY);
    for (unsigned i = 0; i < in->arg_count && lw_has(in, LW_PURE); i++)
        h->costly[in->args[i]->id] |= h->costly[in->id];
    return size;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    hoister *h = rw->user;
    if (in == in->region->first && h->large[in->region->owner->id])
        h->within = rw->b.region;
    const lw_region *within = h->within;
    rw->b.hoist_within = h->costly[in->id] || !within ? rw->b.fn->body->body[0] : within;
    lw_copy_instr(rw, in);
    h->within = within;
}

lw_func *lw_hoist(lw_func *fn)
{
    hoister h = {.large = LW_NEW(fn->arena, bool, fn->id_count),
                 .costly = LW_NEW(fn->arena, bool, fn->id_count)};
    survey(&h, fn->body);
    return lw_rewrite(fn, visit, &h);
}
