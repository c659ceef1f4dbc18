/* Unrolls loops of a known length completely, innermost first: small ones, and larger ones whose counter
 * indexes a private array, which can then live in registers. */
#include "frontend/analysis/trips.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { SMALL = 320, FOR_ARRAYS = 3000, GROWTH = 12000, LARGEST_ARRAY = 1024, MAX_DEPTH = 6 };

typedef struct planner {
    const lw_func *fn;
    unsigned *trips; /* by id, for the loops to unroll */
    unsigned growth, planned;
} planner;

static bool follows_counter(const lw_instr *value, const lw_instr *loop, unsigned depth)
{
    if (value->op == LW_OP_param)
        return value->owner == loop && lw_is_const(loop->args[value->imm]);
    for (unsigned i = 0; i < value->arg_count && depth && lw_has(value, LW_PURE); i++)
        if (follows_counter(value->args[i], loop, depth - 1))
            return true;
    return false;
}

static bool indexes_array(const lw_instr *in, const lw_instr *loop)
{
    return lw_is_memory(in) && in->access.space == LW_SPACE_PRIVATE && lw_is_const(in->args[LW_ARG_LIMIT]) &&
           in->args[LW_ARG_LIMIT]->imm <= LARGEST_ARRAY &&
           follows_counter(in->args[LW_ARG_OFFSET], loop, 2 * MAX_DEPTH);
}

static void plan_loop(planner *p, const lw_instr *loop)
{
    unsigned trips = lw_count_trips(loop), size = 0;
    bool arrays = false, nested = false;
    if (!trips)
        return;
    lw_walk (in, loop) {
        if (lw_is_group_barrier(in) || size > FOR_ARRAYS)
            return;
        size += 1 + in->result_count;
        arrays |= indexes_array(in, loop);
        nested |= in->op == LW_OP_loop;
    }
    /* The last trip is mostly just the test. */
    unsigned grown = size * LW_MAX(trips - 1, 1);
    if (trips > 2 && (grown > (arrays ? FOR_ARRAYS : nested ? 0 : SMALL) || p->growth + grown > GROWTH))
        return;
    p->trips[loop->id] = trips;
    p->growth += grown;
    p->planned++;
}

static void plan(planner *p, const lw_instr *in)
{
    unsigned before = p->planned;
    for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++)
        lw_foreach (inner, in->body[arm])
            plan(p, inner);
    if (in->op == LW_OP_loop && p->planned == before)
        plan_loop(p, in);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const planner *p = rw->user;
    if (lw_is_guard(in) && !in->result_count && lw_is_const(lw_mapped(rw, in->args[0]))) {
        if (lw_mapped(rw, in->args[0])->imm)
            lw_visit_range(rw, in->body[0]->first, NULL);
        return;
    }
    if (!p->trips[in->id]) {
        lw_copy_instr(rw, in);
        return;
    }
    const lw_instr *repeat = in->body[0]->last->op == LW_OP_repeat ? in->body[0]->last : NULL, *source = in;
    rw->map[in->id] = lw_begin_block(&rw->b);
    for (unsigned trip = 0; trip < p->trips[in->id]; trip++, source = repeat) {
        lw_map_all(rw, in->params, lw_mapped_args(rw, source), in->arg_count);
        lw_visit_range(rw, in->body[0]->first, repeat);
    }
    lw_end_copy(rw, in);
}

lw_func *lw_unroll(lw_func *fn)
{
    planner p = {.fn = fn, .trips = LW_NEW(fn->arena, unsigned, fn->id_count)};
    plan(&p, fn->body);
    return p.planned ? lw_rewrite(fn, visit, &p) : fn;
}
