/* Steps all of a workgroup's gangs together through a loop such as `for (i = id; i < n; i += size)`.
 *
 * One gang at a time would visit a few cache lines of each kilobyte, which no prefetcher follows. A barrier
 * at the end of each trip makes the fused schedule put the gangs inside, so that memory is read in order.
 * Where the counter differs between invocations, that is done for the trips that all of them make, and the
 * original loop finishes the rest. */
#include <string.h>

#include "codegen/plan.h"
#include "frontend/analysis/offset.h"
#include "frontend/analysis/trips.h"

enum {
    FEWEST_INVOCATIONS = 64,
    FEWEST_TRIPS = 5,
    MOST_CARRIED = 6,
    LARGEST_LOOP = 400,
    STEEPEST = 16,
    MAX_DEPTH = 8
};

typedef struct swapper {
    const lw_func *fn;
    lw_shapes shapes;
    unsigned invocations;
    bool *chosen; /* by id */
} swapper;

/* How a value changes from one invocation to the next, and from one trip to the next. */
typedef struct slopes {
    bool known;
    uint32_t across, along;
} slopes;

static bool counts_invocations(const lw_func *fn, const lw_instr *value)
{
    bool is_x = (value->op == LW_OP_local_id || value->op == LW_OP_global_id) && value->imm == 0;
    return value->op == LW_OP_local_index || (is_x && fn->group_size[1] * fn->group_size[2] == 1);
}

/* `along` is in strides of the counter, which may be NULL. */
static slopes find_slopes(const swapper *s, const lw_instr *value, const lw_instr *counter, unsigned depth)
{
    if (value == counter) {
        slopes first = find_slopes(s, counter->owner->args[counter->imm], nullptr, MAX_DEPTH);
        return (slopes){first.known, first.across, 1};
    }
    if (counts_invocations(s->fn, value))
        return (slopes){true, 1, 0};
    bool scales = value->op == LW_OP_imul && lw_is_const(value->args[1]);
    if (!depth || value->type != LW_I32 || !(scales || value->op == LW_OP_iadd))
        return (slopes){lw_is_const(value) || lw_is_uniform(&s->shapes, value), 0, 0};
    slopes x = find_slopes(s, value->args[0], counter, depth - 1),
           y = find_slopes(s, value->args[1], counter, depth - 1);
    uint32_t factor = (uint32_t)value->args[1]->imm;
    return scales ? (slopes){x.known, x.across * factor, x.along * factor}
                  : (slopes){x.known && y.known, x.across + y.across, x.along + y.along};
}

/* Whether the invocations lie side by side, and the next trip goes on behind them or a grid's width away. */
static bool streams(const swapper *s, const lw_instr *in, const lw_counter *counter)
{
    if (!lw_is_memory(in) || in->access.space > LW_SPACE_CONSTANT)
        return false;
    lw_offset offset = lw_split_offset(in->args[LW_ARG_OFFSET]);
    for (unsigned i = 0; i < offset.count; i++) {
        slopes index = find_slopes(s, offset.terms[i].sum, counter->param, MAX_DEPTH);
        bool by_id = !lw_is_uniform(&s->shapes, counter->param);
        if (index.known && index.across && index.across <= STEEPEST && index.along &&
            (by_id || index.along * counter->step == (int64_t)index.across * s->invocations))
            return true;
    }
    return false;
}

static bool gains(const swapper *s, const lw_instr *loop)
{
    lw_counter counter;
    if (loop->imm != 1 || !lw_find_counter(loop, &counter) ||
        !lw_exits_to(counter.guard->body[0]->first, loop))
        return false;
    slopes steps = find_slopes(s, counter.param, counter.param, 0);
    unsigned trips = lw_count_trips(loop), carried = 0, size = 0;
    if (!steps.known || steps.across > STEEPEST || (trips && trips <= FEWEST_TRIPS) ||
        !lw_is_uniform(&s->shapes, counter.stride) || !lw_is_uniform(&s->shapes, counter.test->args[1]))
        return false;
    for (unsigned i = 0; i < loop->arg_count; i++)
        carried += !lw_is_uniform(&s->shapes, loop->params[i]);
    bool found = false;
    lw_walk (in, loop) {
        bool leaves = in->op == LW_OP_exit && in->owner != loop && !lw_inside(in->owner, loop);
        if (++size > LARGEST_LOOP || leaves || in->op == LW_OP_loop || in->op == LW_OP_hook ||
            in->op == LW_OP_barrier)
            return false;
        found = found || streams(s, in, &counter);
    }
    return found && carried <= MOST_CARRIED;
}

/* Looks only where the whole workgroup passes together. */
static bool choose(const swapper *s, const lw_instr *construct)
{
    bool found = false;
    if (s->shapes.divergent[construct->id] || s->shapes.leaks[construct->id] ||
        lw_splits_lanes(&s->shapes, construct))
        return false;
    for (unsigned arm = 0; arm < 2 && construct->body[arm]; arm++) {
        lw_foreach (in, construct->body[arm]) {
            s->chosen[in->id] = in->op == LW_OP_loop && gains(s, in);
            found |= s->chosen[in->id] || (lw_has(in, LW_CONSTRUCT) && choose(s, in));
        }
    }
    return found;
}

static lw_value in_first_invocation(lw_rewriter *rw, const lw_instr *value)
{
    const swapper *s = rw->user;
    lw_builder *b = &rw->b;
    if (counts_invocations(s->fn, value))
        return lw_binary_imm(b, LW_OP_imul, lw_input(b, LW_OP_group_id, 0),
                             value->op == LW_OP_global_id ? s->invocations : 0);
    if (lw_is_const(value) || lw_is_uniform(&s->shapes, value))
        return lw_mapped(rw, value);
    lw_value x = in_first_invocation(rw, value->args[0]);
    return lw_binary(b, value->op, x, in_first_invocation(rw, value->args[1]));
}

static void wait_for_all(lw_builder *b)
{
    lw_build(b, &(lw_instr){.op = LW_OP_barrier,
                            .access = {.scope = LW_SCOPE_WORKGROUP, .execution = LW_SCOPE_WORKGROUP}});
}

static void swap(lw_rewriter *rw, const lw_instr *loop)
{
    const swapper *s = rw->user;
    lw_builder *b = &rw->b;
    lw_counter counter;
    lw_find_counter(loop, &counter);
    const lw_instr *repeat = loop->body[0]->last;
    uint64_t which = counter.param->imm, across = find_slopes(s, counter.param, counter.param, 0).across;
    lw_value *values = lw_mapped_args(rw, loop),
             own = lw_binary_imm(b, LW_OP_imul, lw_input(b, LW_OP_local_index, 0), across);
    values[which] = in_first_invocation(rw, loop->args[which]);

    lw_instr *common = lw_begin_loop(b, values, loop->arg_count);
    lw_value first = common->params[which],
             last = lw_binary_imm(b, LW_OP_iadd, first, across * (s->invocations - 1));
    lw_map_all(rw, loop->params, common->params, loop->arg_count);
    rw->map[counter.param->id] = lw_iadd(b, first, own);
    lw_visit_range(rw, loop->body[0]->first, counter.guard);
    lw_value ascends = lw_binary(b, counter.test->op == LW_OP_slt ? LW_OP_sle : LW_OP_ule, first, last);
    lw_value all_run =
        lw_and(b, ascends, lw_binary(b, counter.test->op, last, lw_mapped(rw, counter.test->args[1])));
    lw_instr *guard = lw_begin_if(b, lw_not(b, all_run));
    lw_exit(b, common, common->params, loop->arg_count);
    lw_end(b, guard);
    lw_visit_range(rw, counter.guard->next, repeat);
    wait_for_all(b);
    values = lw_mapped_args(rw, repeat);
    values[which] = lw_iadd(b, first, lw_mapped(rw, counter.stride));
    lw_repeat(b, values, loop->arg_count);
    lw_end(b, common);

    lw_map_all(rw, loop->params, common->results, loop->arg_count);
    values = lw_copy(rw->old->arena, common->results, loop->arg_count * sizeof(lw_value));
    values[which] = lw_iadd(b, values[which], own);
    if (across) {
        lw_copy_with(rw, loop, values);
        return;
    }
    lw_visit_range(rw, loop->body[0]->first, counter.guard);
    lw_map_all(rw, loop->results, lw_mapped_args(rw, counter.guard->body[0]->first), loop->result_count);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    if (((const swapper *)rw->user)->chosen[in->id])
        swap(rw, in);
    else
        lw_copy_instr(rw, in);
}

/* What one invocation waits for, another may only do after a new barrier. */
static bool polls(const lw_func *fn)
{
    return memchr(lw_find_polling_loops(fn), true, fn->id_count) != nullptr;
}

lw_func *lw_swap_loops(lw_func *fn)
{
    const uint32_t *size = fn->group_size;
    swapper s = {.fn = fn, .invocations = size[0] * size[1] * size[2]};
    if (s.invocations < FEWEST_INVOCATIONS || !lw_holds_loop(fn->body) || polls(fn))
        return fn;
    s.shapes = lw_find_shapes(fn, LW_MIN_SUBGROUP_SIZE, LW_SHAPES_WORKGROUP);
    s.chosen = LW_NEW(fn->arena, bool, fn->id_count);
    return choose(&s, fn->body) ? lw_rewrite(fn, visit, &s) : fn;
}
