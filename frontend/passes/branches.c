/* Simplifies control flow.
 *
 * Constant branches and trivial constructs dissolve, results and params that can only have one value become
 * that value, and an if with one arm that leaves becomes a guard, `if (c) { leave }`, followed by the other
 * arm. Under a branch its condition is known, which settles selects on it: that turns the Option of a Rust
 * `for` loop back into a `while` loop. */
#include "frontend/analysis/trips.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { RECENT_FACTS = 8, FACT_DEPTH = 3 };

typedef struct fact {
    lw_value condition;
    bool holds;
    const lw_region *region;
} fact;

typedef struct simplifier {
    const lw_instr **exits;
    LW_LIST(fact) facts;
} simplifier;

static void learn(lw_rewriter *rw, lw_value condition, bool holds)
{
    simplifier *s = rw->user;
    if (condition->op == LW_OP_xor && lw_equals(condition->args[1], 1))
        learn(rw, condition->args[0], !holds);
    else
        LW_PUSH(rw->old->arena, s->facts, (fact){condition, holds, rw->b.region});
}

/* Rebuilds a value with what is known here. An i64 may be an address, whose selects keep a peek valid. */
static lw_value settle(lw_rewriter *rw, lw_value value, unsigned depth)
{
    simplifier *s = rw->user;
    while (s->facts.count && s->facts.items[s->facts.count - 1].region->closed)
        s->facts.count--;
    for (uint32_t i = 0; i < LW_MIN(s->facts.count, RECENT_FACTS) && value->type == LW_BOOL; i++) {
        const fact *known = &s->facts.items[s->facts.count - 1 - i];
        if (known->condition == value && !known->region->closed)
            return lw_const(&rw->b, LW_BOOL, known->holds);
    }
    if (!depth || !s->facts.count || !lw_has(value, LW_PURE) || lw_has(value, LW_COSTLY) ||
        value->type == LW_I64)
        return value;
    lw_instr like = *value;
    lw_value args[3];
    bool changed = false;
    for (unsigned i = 0; i < value->arg_count; i++) {
        args[i] = settle(rw, value->args[i], depth - 1);
        changed |= args[i] != value->args[i];
    }
    like.args = args;
    return changed ? lw_build(&rw->b, &like) : value;
}

static void map_sole_results(lw_rewriter *rw, const lw_instr *in)
{
    const simplifier *s = rw->user;
    for (unsigned i = 0; i < in->result_count && in->imm; i++) {
        const lw_instr *sole = s->exits[in->id]->args[i];
        lw_foreach_exit (exit, s->exits, in)
            sole = exit->args[i] == sole ? sole : nullptr;
        if (sole && (lw_is_const(sole) || !lw_inside(sole, in))) {
            rw->map[in->results[i]->id] = lw_mapped(rw, sole);
            rw->changed = true;
        }
    }
}

static void visit_as_block(lw_rewriter *rw, const lw_region *region, bool only_tail_exits)
{
    rw->changed |= only_tail_exits || region->owner->op != LW_OP_block;
    if (only_tail_exits) {
        lw_visit_inline(rw, region);
        return;
    }
    rw->map[region->owner->id] = lw_begin_block(&rw->b);
    lw_visit_range(rw, region->first, nullptr);
    lw_end_copy(rw, region->owner);
    map_sole_results(rw, region->owner);
}

static void visit_if(lw_rewriter *rw, const lw_instr *in, lw_value condition)
{
    lw_builder *b = &rw->b;
    bool falls[2] = {lw_exits_to(in->body[0]->last, in), lw_exits_to(in->body[1]->last, in)};
    bool only_tail_exits = in->imm == (unsigned)falls[0] + falls[1];
    if (lw_is_const(condition)) {
        visit_as_block(rw, in->body[!condition->imm], only_tail_exits);
        return;
    }
    bool guard = only_tail_exits && in->imm < 2;
    bool swap =
        guard ? falls[0] : lw_exits_to(in->body[0]->first, in) && !lw_exits_to(in->body[1]->first, in);
    rw->changed |= swap || (guard && (!lw_is_guard(in) || in->result_count));
    lw_instr *branch = rw->map[in->id] = lw_begin_if(b, swap ? lw_not(b, condition) : condition);
    learn(rw, condition, !swap);
    lw_visit_range(rw, in->body[swap]->first, nullptr);
    if (guard) {
        lw_end(b, branch);
        learn(rw, condition, swap);
        lw_visit_inline(rw, in->body[!swap]);
    } else {
        lw_else(b, branch);
        learn(rw, condition, swap);
        lw_visit_range(rw, in->body[!swap]->first, nullptr);
        lw_end_copy(rw, in);
        map_sole_results(rw, in);
    }
}

static void visit_loop(lw_rewriter *rw, const lw_instr *in, lw_value *first)
{
    const lw_instr *repeat = in->body[0]->last;
    if (repeat->op != LW_OP_repeat) {
        lw_map_all(rw, in->params, first, in->arg_count);
        visit_as_block(rw, in->body[0], false);
        return;
    }
    lw_instr *loop = rw->map[in->id] = lw_begin_loop(&rw->b, first, in->arg_count);
    for (unsigned i = 0; i < in->arg_count; i++) {
        bool unchanging = repeat->args[i] == in->params[i] || repeat->args[i] == in->args[i];
        rw->map[in->params[i]->id] = unchanging ? first[i] : loop->params[i];
        rw->changed |= unchanging;
    }
    lw_visit_range(rw, in->body[0]->first, nullptr);
    lw_end_copy(rw, in);
    map_sole_results(rw, in);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    lw_value *args = lw_mapped_args(rw, in);
    for (unsigned i = 0; i < in->arg_count; i++) {
        lw_value settled = settle(rw, args[i], lw_has(in, LW_PURE) ? 1 : FACT_DEPTH);
        if (in->op == LW_OP_select && in->type == LW_I64)
            break;
        rw->changed |= settled != args[i];
        args[i] = settled;
    }
    if (in->op == LW_OP_if)
        visit_if(rw, in, args[0]);
    else if (in->op == LW_OP_loop)
        visit_loop(rw, in, args);
    else if (in->op == LW_OP_block)
        visit_as_block(rw, in->body[0], in->imm == lw_exits_to(in->body[0]->last, in));
    else
        lw_copy_with(rw, in, args);
}

lw_func *lw_simplify_branches(lw_func *fn)
{
    simplifier s = {.exits = lw_link_exits(fn)};
    lw_rewriter rw = lw_begin_rewrite(fn, visit, &s);
    lw_func *simpler = lw_finish_rewrite(&rw);
    return rw.changed ? simpler : fn;
}
