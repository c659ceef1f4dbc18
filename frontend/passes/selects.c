/* Replaces small ifs and blocks that only compute with selects (Allen et al., 1983). Under a varying
 * condition both arms would run anyway; this spares the masks and the tests for an empty one. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { BUDGET = 14, COSTLY = 8, IMPOSSIBLE = BUDGET + 1 };

typedef struct arrival {
    lw_value predicate;
    lw_value *values;
} arrival;

typedef struct summary {
    unsigned cost;
    uint32_t outermost; /* the least depth of a construct that an exit inside goes to */
    LW_LIST(arrival) arrivals;
} summary;

static bool is_closed(const summary *summaries, const lw_instr *construct)
{
    return summaries[construct->id].outermost >= construct->region->depth;
}

static bool converts(const summary *summaries, const lw_instr *in)
{
    return lw_has(in, LW_CONSTRUCT) && summaries[in->id].cost <= BUDGET && is_closed(summaries, in);
}

/* Returns whether anything nested converts. */
static bool summarize(summary *summaries, const lw_instr *in)
{
    summary *sum = &summaries[in->id];
    bool found = false;
    sum->outermost = in->op == LW_OP_exit ? in->owner->region->depth : UINT32_MAX;
    if (in->op != LW_OP_exit && in->op != LW_OP_if && in->op != LW_OP_block)
        sum->cost = !lw_can_speculate(in) ? IMPOSSIBLE : lw_has(in, LW_COSTLY) ? COSTLY : 1;
    for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++) {
        lw_foreach (inner, in->body[arm]) {
            found |= summarize(summaries, inner);
            found |= converts(summaries, inner);
            sum->cost = LW_MIN(sum->cost + summaries[inner->id].cost, IMPOSSIBLE);
            sum->outermost = LW_MIN(sum->outermost, summaries[inner->id].outermost);
        }
    }
    return found;
}

static lw_value convert(lw_rewriter *rw, const lw_instr *construct, lw_value predicate);

static void convert_region(lw_rewriter *rw, const lw_region *region, lw_value predicate)
{
    summary *summaries = rw->user;
    lw_foreach (in, region) {
        rw->b.loc = in->loc;
        if (in->op == LW_OP_exit)
            LW_PUSH(rw->old->arena, summaries[in->owner->id].arrivals,
                    (arrival){predicate, lw_mapped_args(rw, in)});
        else if (!lw_has(in, LW_CONSTRUCT))
            lw_copy_instr(rw, in);
        else if (is_closed(summaries, in))
            convert(rw, in, lw_const(&rw->b, LW_BOOL, 1));
        else
            predicate = convert(rw, in, predicate);
    }
}

/* Returns the predicate of reaching the construct's end. */
static lw_value convert(lw_rewriter *rw, const lw_instr *construct, lw_value predicate)
{
    lw_builder *b = &rw->b;
    if (construct->op == LW_OP_if) {
        lw_value condition = lw_mapped(rw, construct->args[0]);
        convert_region(rw, construct->body[0], lw_and(b, predicate, condition));
        convert_region(rw, construct->body[1], lw_and(b, predicate, lw_not(b, condition)));
    } else {
        convert_region(rw, construct->body[0], predicate);
    }
    const summary *sum = &((summary *)rw->user)[construct->id];
    lw_value reached = lw_const(b, LW_BOOL, 0);
    for (uint32_t i = sum->arrivals.count; i-- > 0;) {
        const arrival *from = &sum->arrivals.items[i];
        reached = lw_or(b, reached, from->predicate);
        for (unsigned k = 0; k < construct->result_count; k++) {
            lw_value *result = &rw->map[construct->results[k]->id];
            *result = *result ? lw_select(b, from->predicate, from->values[k], *result) : from->values[k];
        }
    }
    return reached;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    if (converts(rw->user, in))
        convert(rw, in, lw_const(&rw->b, LW_BOOL, 1));
    else
        lw_copy_instr(rw, in);
}

lw_func *lw_form_selects(lw_func *fn)
{
    summary *summaries = LW_NEW(fn->arena, summary, fn->id_count);
    return summarize(summaries, fn->body) ? lw_rewrite(fn, visit, summaries) : fn;
}
