/* Unrolls loops of a known length completely, innermost first: small ones, larger ones whose counter indexes
 * a private array, which can then live in registers, and the rounds of reductions, scans and sorting
 * networks, whose distances then are constants. */
#include "frontend/analysis/ranges.h"
#include "frontend/analysis/trips.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum {
    SMALL = 240,
    FOR_ROUNDS = 480,
    FOR_ARRAYS = 3000,
    GROWTH = 12000,
    LARGEST_ARRAY = 1024,
    MAX_DEPTH = 6
};
enum { MOST_ROUNDS = 12, MOST_STRIDES = 8 };

typedef struct planner {
    const lw_func *fn;
    lw_ranges ranges;
    unsigned *trips;          /* by id, for the loops to unroll */
    const lw_instr **folding; /* by id: the loop in whose trips it is constant */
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

/* `for (i = id; i < 300; i += 128)` has no constant counter, but the range of its start bounds it. */
static unsigned count_strides(const planner *p, const lw_instr *loop)
{
    lw_counter found;
    if (!lw_find_counter(loop, &found))
        return 0;
    const lw_instr *counter = found.param, *test = found.test;
    int64_t step = found.step;
    lw_interval start = lw_range_of(&p->ranges, loop->args[counter->imm]),
                end = lw_range_of(&p->ranges, test->args[1]);
    if (step <= 0 || start.low < 0 || end.low < 0 || end.high + step > INT32_MAX)
        return 0;
    const lw_instr *bound = test->args[1];
    bool from_start =
        bound->op == LW_OP_iadd && bound->args[0] == loop->args[counter->imm] && lw_is_const(bound->args[1]);
    int64_t strides =
        (LW_MAX(from_start ? lw_signed(LW_I32, bound->args[1]->imm) : end.high - start.low, 0) + step - 1) /
        step;
    return strides <= MOST_STRIDES ? (unsigned)strides + 1 : 0;
}

static bool steers_lanes(const lw_instr *in, const lw_instr *loop)
{
    if (in->op == LW_OP_loop)
        for (unsigned i = 0; i < in->arg_count; i++)
            if (follows_counter(in->args[i], loop, MAX_DEPTH))
                return true;
    return lw_is_memory(in) && in->access.space == LW_SPACE_SHARED &&
           follows_counter(in->args[LW_ARG_OFFSET], loop, 2 * MAX_DEPTH);
}

/* Whether an instruction becomes a constant in each trip. Its operands have been asked about before. */
static bool folds(const planner *p, const lw_instr *in, const lw_instr *loop)
{
    bool constant = lw_has(in, LW_PURE) && in->arg_count > 0;
    for (unsigned i = 0; i < in->arg_count && constant; i++) {
        const lw_instr *arg = in->args[i];
        const lw_instr *next = arg->op == LW_OP_param && arg->owner == loop ? loop->body[0]->last : nullptr;
        next = next && next->op == LW_OP_repeat ? next->args[arg->imm] : nullptr;
        bool counts = next && lw_is_const(loop->args[arg->imm]) && next->arg_count == 2 &&
                      next->args[0] == arg && lw_is_const(next->args[1]);
        constant = lw_is_const(arg) || counts || p->folding[arg->id] == loop;
    }
    p->folding[in->id] = constant ? loop : nullptr;
    return constant;
}

static void plan_loop(planner *p, const lw_instr *loop)
{
    unsigned trips = lw_count_trips(loop), size = 0, copied = 0;
    bool arrays = false, nested = false, barriers = false, steers = false;
    trips = trips ? trips : count_strides(p, loop);
    if (!trips)
        return;
    lw_walk (in, loop) {
        if (copied > FOR_ARRAYS)
            return;
        /* Offsets are i64, and become part of their accesses. */
        size += (!folds(p, in, loop) && in->type != LW_I64) + in->result_count;
        copied++;
        arrays |= indexes_array(in, loop);
        steers |= steers_lanes(in, loop);
        barriers |= lw_is_group_barrier(in);
        nested |= in->op == LW_OP_loop;
    }
    /* The last trip is mostly just the test. */
    unsigned grown = LW_MAX(size, copied / 8 + 1) * LW_MAX(trips - 1, 1);
    unsigned budget = barriers ? (steers && trips <= MOST_ROUNDS ? FOR_ROUNDS : 0)
                      : arrays ? FOR_ARRAYS
                      : nested ? 0
                               : SMALL;
    if ((trips > 2 || !lw_count_trips(loop)) && (grown > budget || p->growth + grown > GROWTH))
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
    const unsigned *trips = rw->user;
    if (lw_is_guard(in) && !in->result_count && lw_is_const(lw_mapped(rw, in->args[0]))) {
        if (lw_mapped(rw, in->args[0])->imm)
            lw_visit_range(rw, in->body[0]->first, nullptr);
        return;
    }
    if (!trips[in->id]) {
        lw_copy_instr(rw, in);
        return;
    }
    const lw_instr *repeat = in->body[0]->last->op == LW_OP_repeat ? in->body[0]->last : nullptr,
                   *source = in;
    rw->map[in->id] = lw_begin_block(&rw->b);
    for (unsigned trip = 0; trip < trips[in->id]; trip++, source = repeat) {
        lw_map_all(rw, in->params, lw_mapped_args(rw, source), in->arg_count);
        const lw_instr *guard = lw_first_effect(in);

        /* Where only the ranges show that the last trip leaves, its guard is no constant. */
        bool leaves = trip + 1 == trips[in->id] && !lw_count_trips(in);
        lw_visit_range(rw, in->body[0]->first, leaves ? guard : repeat);
        if (leaves)
            lw_visit_range(rw, guard->body[0]->first, nullptr);
    }
    lw_end_copy(rw, in);
}

lw_func *lw_unroll_loops(lw_func *fn, const unsigned *trips)
{
    return lw_rewrite(fn, visit, (void *)trips);
}

lw_func *lw_unroll(lw_func *fn)
{
    planner p = {
        .fn = fn, .ranges = lw_find_ranges(fn, nullptr), .trips = LW_NEW(fn->arena, unsigned, fn->id_count)};
    p.folding = LW_NEW(fn->arena, const lw_instr *, fn->id_count);
    plan(&p, fn->body);
    return p.planned ? lw_unroll_loops(fn, p.trips) : fn;
}
