/* Keeps the counters of a remainder loop uniform.
 *
 * A loop that is unrolled by hand is followed by one that goes on where it stopped. If some lanes had one
 * trip more than others, that start is varying, and with it every address. But it takes only a few values, so
 * the second loop can run once for each of them, with counters that have their shapes again. */
#include "codegen/plan.h"
#include "frontend/analysis/trips.h"

enum { MAX_DEPTH = 8 };

typedef struct resumer {
    lw_shapes shapes, guesses;
    const lw_instr **exits;
} resumer;

static const lw_instr *origin_of(const resumer *r, const lw_instr *value, unsigned depth);

/* Whether all lanes hold one of a few uniform values. */
static bool takes_few_values(const resumer *r, const lw_instr *value, unsigned depth)
{
    if (lw_is_uniform(&r->shapes, value) || !depth)
        return depth > 0;
    if (value->op == LW_OP_select)
        return lw_is_uniform(&r->shapes, value->args[1]) && lw_is_uniform(&r->shapes, value->args[2]);
    if (value->op == LW_OP_param) {
        const lw_instr *next = value->owner->body[0]->last->args[value->imm];
        bool counts = next->op == LW_OP_iadd && next->args[0] == value && lw_is_const(next->args[1]);
        return (counts || lw_is_uniform(&r->guesses, value)) &&
               takes_few_values(r, value->owner->args[value->imm], depth - 1);
    }
    if (value->op == LW_OP_result)
        return origin_of(r, value, depth - 1) &&
               takes_few_values(r, r->exits[value->owner->id]->args[value->imm], depth - 1);
    for (unsigned i = 0; i < value->arg_count; i++)
        if (!takes_few_values(r, value->args[i], depth - 1))
            return false;
    return lw_has(value, LW_PURE) && value->arg_count > 0;
}

/* If `value` is a counter as a loop left it, after one of a few numbers of trips: the counter's first value.
 */
static const lw_instr *origin_of(const resumer *r, const lw_instr *value, unsigned depth)
{
    const lw_instr *loop = value->owner;
    if (!depth || value->op != LW_OP_result || loop->op != LW_OP_loop || loop->imm != 1 ||
        loop->body[0]->last->op != LW_OP_repeat)
        return nullptr;
    const lw_instr *guard = lw_first_effect(loop), *param = r->exits[loop->id]->args[value->imm];
    if (!lw_is_guard(guard) || !lw_exits_to(guard->body[0]->first, loop) || param->op != LW_OP_param ||
        param->owner != loop || !takes_few_values(r, guard->args[0], depth - 1))
        return nullptr;
    const lw_instr *first = loop->args[param->imm];
    return r->shapes.values[first->id] || !origin_of(r, first, depth - 1) ? first
                                                                          : origin_of(r, first, depth - 1);
}

/* The value that a param's start differs from by one of a few amounts, or NULL. */
static const lw_instr *resumed_from(const resumer *r, const lw_instr *loop, unsigned param)
{
    const lw_instr *start = loop->args[param];
    const lw_shape *guess = r->guesses.values[loop->params[param]->id];
    const lw_instr *origin = !r->shapes.values[start->id] && guess && guess->classes == 1
                                 ? origin_of(r, start, 2 * MAX_DEPTH)
                                 : nullptr;
    return origin && r->shapes.values[origin->id] && lw_region_within(loop->region, origin->region) ? origin
                                                                                                    : nullptr;
}

static bool resumes(const resumer *r, const lw_instr *in)
{
    bool found = false;
    for (unsigned i = 0; in->op == LW_OP_loop && i < in->arg_count; i++)
        found = found || resumed_from(r, in, i);
    if (!found || !in->imm)
        return false;
    lw_walk (inner, in)
        if (lw_has(inner, LW_CONVERGENT))
            return false;
    return true;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const resumer *r = rw->user;
    lw_builder *b = &rw->b;
    if (!resumes(r, in)) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_instr *turns = lw_begin_loop(b, nullptr, 0);
    lw_value *starts = lw_mapped_args(rw, in), alike = lw_const(b, LW_BOOL, 1);
    for (unsigned i = 0; i < in->arg_count; i++) {
        const lw_instr *origin = resumed_from(r, in, i);
        if (!origin)
            continue;
        lw_value own = lw_isub(b, starts[i], lw_mapped(rw, origin)), chosen = lw_first(b, own);
        alike = lw_and(b, alike, lw_ieq(b, own, chosen));
        starts[i] = lw_iadd(b, lw_mapped(rw, origin), chosen);
    }
    lw_instr *served = lw_begin_if(b, alike);
    lw_copy_with(rw, in, starts);
    lw_exit(b, turns, rw->map[in->id]->results, in->result_count);
    lw_end(b, served);
    lw_end(b, turns);
    lw_map_all(rw, in->results, turns->results, in->result_count);
}

lw_func *lw_resume_uniformly(const lw_plan *plan, lw_func *fn)
{
    resumer r = {.shapes = lw_find_shapes(fn, plan->width, LW_SHAPES_GANG), .exits = lw_link_exits(fn)};
    r.guesses = lw_guess_shapes(fn, &r.shapes);
    lw_walk (in, fn->body)
        if (resumes(&r, in))
            return lw_rewrite(fn, visit, &r);
    return fn;
}
