/* Unrolls the short loops over gangs that fusion made, so that the whole workgroup lies side by side.
 *
 * Local ids are then constants: gangs that a guard shuts out vanish, shared memory is accessed at known
 * places, and what went through the gangs' frames becomes ordinary values. */
#include "codegen/plan.h"
#include "frontend/analysis/trips.h"
#include "frontend/passes/passes.h"

#include <stdlib.h>

/* In vector instructions, of which LLVM compiles about fifty in a millisecond. */
enum { LARGEST_LOOP = 1100, LARGEST_ATTEMPT = 24000, LARGEST_GROWTH = 1300 };

enum { MOST_CHECKED = 2 };

typedef struct slots {
    const lw_plan *plan;
    uint32_t count;
    bool *indexed;       /* by slot: some loop over gangs still uses it */
    uint32_t *variables; /* by slot and gang: 1 + the variable */
} slots;

static bool uses_slot(const lw_instr *in)
{
    return lw_is_spill(in) || in->op == LW_OP_fill;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const slots *s = rw->user;
    if (!uses_slot(in) || s->indexed[in->imm]) {
        lw_copy_instr(rw, in);
        return;
    }
    uint32_t *variable = &s->variables[in->imm * s->plan->gang_count + in->args[0]->imm];
    if (!*variable)
        *variable = 1 + lw_variable(&rw->b, in->op == LW_OP_fill ? in->type : in->args[1]->type);
    if (in->op == LW_OP_fill)
        rw->map[in->id] = lw_get(&rw->b, *variable - 1);
    else
        lw_set(&rw->b, *variable - 1, lw_mapped(rw, in->args[1]));
}

static lw_func *slots_to_variables(const lw_plan *plan, const lw_func *fn, const lw_shapes *shapes)
{
    slots s = {
        .plan = plan, .count = shapes->slot_count, .indexed = LW_NEW(fn->arena, bool, shapes->slot_count)};
    s.variables = LW_NEW(fn->arena, uint32_t, (size_t)s.count * plan->gang_count);
    lw_walk (in, fn->body) {
        if (!uses_slot(in))
            continue;
        s.indexed[in->imm] |= !lw_is_const(in->args[0]);
        /* A variable is only written in the active lanes, and would lose its shape. */
        for (const lw_instr *on = in->region->owner; on && lw_is_spill(in) && shapes->slots[in->imm];
             on = on->region->owner)
            s.indexed[in->imm] |= shapes->divergent[on->id];
    }
    lw_func *changed = lw_rewrite(fn, visit, &s);
    changed->promoted = false;
    return changed;
}

static unsigned weigh_access(const lw_plan *plan, const lw_shapes *shapes, const lw_instr *in)
{
    const lw_shape *shape = shapes->values[in->args[LW_ARG_OFFSET]->id];
    bool scattered =
        in->region->owner->op != LW_OP_if && shape && llabs(shape->delta[1] - shape->delta[0]) > 64;
    return lw_components(in) * (shapes->ranges.in_bounds[in->id] ? 1 : 6) +
           (scattered ? 2 * plan->vector_lanes : 0);
}

static unsigned weigh(const lw_plan *plan, const lw_shapes *shapes, const lw_instr *construct)
{
    unsigned vectors = 0, scalars = 0;
    lw_walk (in, construct) {
        if (lw_is_memory(in) || uses_slot(in))
            vectors += uses_slot(in) ? 1 : weigh_access(plan, shapes, in);
        else if (lw_has(in, LW_CONVERGENT))
            vectors += 6 + in->arg_count;
        else if (lw_has(in, LW_CONSTRUCT))
            scalars += 2;
        else
            vectors += in->type != LW_VOID && in->type != LW_I64 && !shapes->values[in->id];
    }
    return scalars + vectors * plan->width / plan->vector_lanes;
}

static bool is_gang_loop(const lw_plan *plan, const lw_instr *in)
{
    return in->op == LW_OP_loop && in->arg_count == 1 && lw_count_trips(in) == plan->gang_count + 1;
}

static bool comes_from_ids(const lw_shapes *shapes, const lw_instr *value, unsigned *budget)
{
    if (shapes->values[value->id])
        return true;
    if (!lw_has(value, LW_PURE) || !*budget)
        return false;
    --*budget;
    for (unsigned i = 0; i < value->arg_count; i++)
        if (!comes_from_ids(shapes, value->args[i], budget))
            return false;
    return true;
}

/* Known ids turn divisions of them into constants, and with that gathers into rows. */
static bool loses_gathers(const lw_shapes *shapes, const lw_instr *loop)
{
    lw_walk (in, loop) {
        unsigned budget = 50;
        const lw_instr *offset = lw_is_memory(in) ? in->args[LW_ARG_OFFSET] : nullptr;
        if (offset && !shapes->values[offset->id] && comes_from_ids(shapes, offset, &budget))
            return true;
    }
    return false;
}

/* Accesses that need a check at run time stay what they are, however often they are written out. The use
 * of a frame counts as one. */
static unsigned checked_accesses(const lw_shapes *shapes, const lw_instr *loop)
{
    unsigned checked = 0, frames = 0;
    lw_walk (in, loop) {
        if (lw_is_memory(in) && in->access.space <= LW_SPACE_CONSTANT)
            checked += shapes->values[in->args[LW_ARG_OFFSET]->id] ? 1 : MOST_CHECKED + 1;
        frames |= uses_slot(in) && !lw_is_const(in->args[0]);
    }
    return LW_MAX(checked, frames);
}

/* Marks the loops to unroll in `trips`, and returns the weight that they will have. A loop that only fills a
 * tile gains if its values then stay in registers, and that takes all the others. */
static unsigned choose_loops(const lw_plan *plan, const lw_func *fn, const lw_shapes *shapes,
                             bool only_gathers, unsigned *trips)
{
    lw_shapes guesses = only_gathers ? lw_guess_shapes(fn, shapes) : *shapes;
    unsigned total = 0, most_checked = MOST_CHECKED;
    for (unsigned round = 0; round < 2; round++) {
        total = 0;
        lw_walk (in, fn->body) {
            if (!is_gang_loop(plan, in))
                continue;
            unsigned weight = weigh(plan, shapes, in) * plan->gang_count;
            bool gains = only_gathers
                             ? loses_gathers(&guesses, in)
                             : weight <= LARGEST_LOOP && checked_accesses(shapes, in) <= most_checked;
            trips[in->id] = gains && !lw_holds_loop(in) ? plan->gang_count + 1 : 0;
            total += trips[in->id] ? weight : 0;
            most_checked = trips[in->id] ? most_checked : 0;
        }
    }
    return total;
}

/* How much folds away is only known by trying. Where the code grows too much, nothing changes. */
static lw_func *attempt(const lw_plan *plan, lw_func *fn, bool only_gathers)
{
    const lw_shapes before = lw_find_shapes(fn, plan->width, LW_SHAPES_GANG), *shapes = &before;
    unsigned *trips = LW_NEW(fn->arena, unsigned, fn->id_count),
             total = choose_loops(plan, fn, shapes, only_gathers, trips);
    if (!total || total > LARGEST_ATTEMPT)
        return fn;
    lw_request quiet = *plan->request;
    lw_kernel_params params = *quiet.params;
    params.on_dump = nullptr;
    quiet.params = &params;
    lw_func *spread = lw_tidy(&quiet, lw_use_ranges(lw_tidy(&quiet, lw_unroll_loops(fn, trips))));
    lw_shapes after = lw_find_shapes(spread, plan->width, LW_SHAPES_GANG);
    spread = lw_tidy(&quiet, lw_use_ranges(lw_tidy(&quiet, slots_to_variables(plan, spread, &after))));
    after = lw_find_shapes(spread, plan->width, LW_SHAPES_GANG);
    unsigned growth = plan->vector_lanes < 16 ? LARGEST_GROWTH * 3 / 2 : LARGEST_GROWTH;
    return weigh(plan, &after, spread->body) <= weigh(plan, shapes, fn->body) + growth ? spread : fn;
}

lw_func *lw_spread_gangs(const lw_plan *plan, lw_func *fn)
{
    if (plan->schedule != LW_SCHEDULE_FUSED || plan->gang_count == 1)
        return fn;
    return attempt(plan, attempt(plan, fn, true), false);
}
