/* Runs four trips at once of a loop that walks through an array, `for (; i < n; i++) ... a[row + i]`.
 *
 * Where each lane has its own row, the four loads then merge into one vector load for each lane and a
 * transposition in place of four gathers. */
#include "codegen/plan.h"
#include "frontend/analysis/offset.h"
#include "frontend/analysis/trips.h"

enum { BATCH = 4, LARGEST_LOOP = 60, LARGEST_TOTAL = 400, MAX_DEPTH = 4 };

static bool steps_with(const lw_instr *index, const lw_instr *counter, unsigned depth)
{
    if (index == counter || !depth || index->op != LW_OP_iadd)
        return index == counter;
    unsigned inner = !lw_inside(index->args[0], counter->owner);
    return !lw_inside(index->args[!inner], counter->owner) &&
           steps_with(index->args[inner], counter, depth - 1);
}

static bool has_own_rows(const lw_shapes *shapes, const lw_term *term)
{
    const lw_shape *shape = shapes->values[term->sum->id];
    return !shape || (uint64_t)shape->delta[1] - (uint64_t)shape->delta[0] >= UINT64_C(2) * BATCH;
}

/* Returns the size of a loop that gains, and else 0. */
static unsigned gainful_size(const lw_shapes *shapes, const lw_instr *loop)
{
    lw_counter counter;
    if (loop->imm != 1 || !lw_find_counter(loop, &counter) || counter.step != 1 ||
        lw_inside(counter.test->args[1], loop) || !lw_exits_to(counter.guard->body[0]->first, loop))
        return 0;
    unsigned size = 0;
    bool gains = false;
    lw_walk (in, loop) {
        bool leaves = in->op == LW_OP_exit && in->owner != loop && !lw_inside(in->owner, loop);
        if (lw_has(in, LW_CONVERGENT | LW_WRITES) || in->op == LW_OP_loop || leaves)
            return 0;
        size += in->type != LW_I64;
        lw_offset offset = in->op == LW_OP_load ? lw_split_offset(in->args[LW_ARG_OFFSET]) : (lw_offset){0};
        gains |= offset.count == 1 && in->region == loop->body[0] && offset.terms[0].scale * BATCH <= 32 &&
                 has_own_rows(shapes, offset.terms) &&
                 steps_with(offset.terms[0].sum, counter.param, MAX_DEPTH);
    }
    return gains && size <= LARGEST_LOOP ? size : 0;
}

static void build_batches(lw_rewriter *rw, const lw_instr *loop)
{
    lw_builder *b = &rw->b;
    lw_counter counter;
    lw_find_counter(loop, &counter);
    const lw_instr *repeat = loop->body[0]->last;
    lw_instr *batches = lw_begin_loop(b, lw_mapped_args(rw, loop), loop->arg_count);
    lw_value index = batches->params[counter.param->imm], end = lw_mapped(rw, counter.test->args[1]);
    lw_value room = lw_ule(b, lw_i32(b, BATCH), lw_isub(b, end, index));
    lw_instr *guard = lw_begin_if(b, lw_not(b, lw_and(b, lw_binary(b, counter.test->op, index, end), room)));
    lw_exit(b, batches, batches->params, loop->arg_count);
    lw_end(b, guard);
    lw_value *values = batches->params;
    for (unsigned trip = 0; trip < BATCH; trip++) {
        lw_map_all(rw, loop->params, values, loop->arg_count);
        lw_visit_range(rw, loop->body[0]->first, counter.guard);
        lw_visit_range(rw, counter.guard->next, repeat);
        values = lw_mapped_args(rw, repeat);
    }
    lw_repeat(b, values, loop->arg_count);
    lw_end(b, batches);
    lw_copy_with(rw, loop, lw_copy(rw->old->arena, batches->results, loop->arg_count * sizeof(lw_value)));
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    if (((const bool *)rw->user)[in->id])
        build_batches(rw, in);
    else
        lw_copy_instr(rw, in);
}

lw_func *lw_batch_trips(const lw_plan *plan, lw_func *fn)
{
    lw_shapes certain = lw_find_shapes(fn, plan->width, LW_SHAPES_GANG),
              shapes = lw_guess_shapes(fn, &certain);
    bool *chosen = LW_NEW(fn->arena, bool, fn->id_count);
    unsigned total = 0;
    lw_walk (in, fn->body) {
        unsigned size = in->op == LW_OP_loop && total < LARGEST_TOTAL ? gainful_size(&shapes, in) : 0;
        chosen[in->id] = size > 0;
        total += size;
    }
    return total ? lw_rewrite(fn, visit, chosen) : fn;
}
