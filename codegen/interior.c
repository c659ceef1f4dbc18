/* Gives loops a second body for the common trips, in which no lane is at an edge.
 *
 * Bounds guards and clamps compare lanes at known distances with a uniform value, so a few scalar tests at
 * the top of a trip can settle them for the whole gang. The second body then runs with a full mask and
 * consecutive indices. Where the loop's own exit is such a guard, that body becomes a uniform loop of its
 * own, and the original only finishes the last trips. */
#include "codegen/plan.h"
#include "frontend/analysis/trips.h"

enum { LARGEST_BODY = 900, LARGEST_TOTAL = 2000, MOST_TESTS = 64, MOST_CLASSES = 8, MAX_DEPTH = 10 };

enum { WORTH_WITH_MASKS = 36, WORTH_WITHOUT = 50 };

/* In all lanes, `op(x, y)` is `holds`. */
typedef struct test {
    lw_op op;
    const lw_instr *x, *y;
    bool holds;
} test;

/* What an instruction comes to in the common body of one plan. */
typedef struct mark {
    unsigned plan;
    const lw_instr *value; /* the operand that a clamp gives; a comparison or a guard is itself */
    bool holds;
} mark;

typedef struct versioner {
    const lw_shapes *shapes;
    lw_arena *arena;
    const lw_instr *loop; /* whose common body is being planned or built */
    LW_LIST(test) tests;
    mark *marks; /* by id */
    unsigned plan, plans, total;
    unsigned gain;  /* the tests, those from inner loops counted several times */
    unsigned worth; /* how many instructions each test makes it worth compiling twice */
    bool common;
} versioner;

static const lw_instr *settled(const versioner *v, const lw_instr *in)
{
    return v->marks[in->id].plan == v->plan ? v->marks[in->id].value : nullptr;
}

static bool is_known_at_top(const versioner *v, const lw_instr *value, unsigned depth)
{
    if (lw_is_const(value) || !lw_inside(value, v->loop) ||
        (value->op == LW_OP_param && value->owner == v->loop))
        return true;
    if (!depth || !lw_can_speculate(value))
        return false;
    for (unsigned i = 0; i < value->arg_count; i++)
        if (!is_known_at_top(v, value->args[i], depth - 1))
            return false;
    return true;
}

/* Looks through the clamps that are settled already. */
static const lw_instr *unclamped(const versioner *v, const lw_instr *value)
{
    while (settled(v, value) && settled(v, value) != value)
        value = settled(v, value);
    return value;
}

static bool add_test(versioner *v, test t)
{
    t.x = unclamped(v, t.x);
    t.y = unclamped(v, t.y);
    const lw_shape *x = v->shapes->values[t.x->id], *y = v->shapes->values[t.y->id];
    if (!x || !y || x->uniform == y->uniform || LW_MAX(x->classes, y->classes) > MOST_CLASSES ||
        (x->align == LW_KNOWN && y->align == LW_KNOWN) || v->tests.count == MOST_TESTS ||
        !is_known_at_top(v, t.x, MAX_DEPTH) || !is_known_at_top(v, t.y, MAX_DEPTH))
        return false;
    LW_PUSH(v->arena, v->tests, t);
    return true;
}

static bool is_logic(const lw_instr *value)
{
    return value->type == LW_BOOL &&
           (value->op == LW_OP_and || value->op == LW_OP_or || value->op == LW_OP_xor);
}

/* Settles those of the comparisons in a condition that it can. Returns whether that settles the whole. */
static bool settle_condition(versioner *v, const lw_instr *condition, bool holds, unsigned depth)
{
    lw_op op = condition->op;
    if (!depth || condition->arg_count != 2 || !lw_has(condition, LW_PURE) ||
        lw_is_uniform(v->shapes, condition))
        return false;
    const lw_instr *x = condition->args[0], *y = condition->args[1];
    if (op == LW_OP_xor && lw_equals(y, 1))
        return settle_condition(v, x, !holds, depth - 1);
    if (op == (holds ? LW_OP_and : LW_OP_or)) {
        bool first = settle_condition(v, x, holds, depth - 1);
        return settle_condition(v, y, holds, depth - 1) && first;
    }
    mark *m = &v->marks[condition->id];
    bool orders = op == LW_OP_ult || op == LW_OP_ule || op == LW_OP_slt || op == LW_OP_sle;
    if (m->plan != v->plan && orders && add_test(v, (test){op, x, y, holds}))
        *m = (mark){v->plan, condition, holds};
    return m->plan == v->plan && m->holds == holds;
}

static void settle_clamp(versioner *v, const lw_instr *in)
{
    unsigned which = lw_is_uniform(v->shapes, in->args[0]);
    const lw_instr *x = in->args[which], *bound = in->args[!which];
    lw_op op = in->op == LW_OP_umin || in->op == LW_OP_umax ? LW_OP_ule : LW_OP_sle;
    bool least = in->op == LW_OP_umin || in->op == LW_OP_smin;
    if (!lw_is_uniform(v->shapes, x) && add_test(v, (test){op, least ? x : bound, least ? bound : x, true}))
        v->marks[in->id] = (mark){v->plan, x, false};
}

/* The likely side of a branch is the one that does not leave, or else the first. */
static void settle(versioner *v, const lw_instr *in)
{
    if (in->op == LW_OP_if) {
        if (settle_condition(v, in->args[0], !lw_is_guard(in), MAX_DEPTH) && lw_is_guard(in))
            v->marks[in->id] = (mark){v->plan, in, false};
    } else if (in->op == LW_OP_select && lw_is_const(in->args[2])) {
        settle_condition(v, in->args[0], true, MAX_DEPTH);
    } else if (in->op == LW_OP_umin || in->op == LW_OP_umax || in->op == LW_OP_smin || in->op == LW_OP_smax) {
        settle_clamp(v, in);
    }
}

/* Returns the size of the loop if it may get a common body, or else 0. */
static unsigned plan_loop(versioner *v, const lw_instr *loop)
{
    unsigned size = 0;
    v->loop = loop;
    v->plan = ++v->plans;
    if (loop->body[0]->last->op != LW_OP_repeat)
        return 0;
    lw_walk (in, loop) {

        if (++size > LARGEST_BODY || in->op == LW_OP_yield || in->op == LW_OP_hook)
            return 0;
    }
    /* Where shared memory is used, guards mostly pick a few of the workgroup's lanes, and are no edges. */
    lw_walk (in, loop) {
        bool picks = false;
        if (in->op == LW_OP_if && !lw_is_guard(in))
            lw_walk (inner, in)
                picks |= lw_is_memory(inner) && inner->access.space == LW_SPACE_SHARED;
        uint32_t before = v->tests.count;
        if (!picks)
            settle(v, in);
        const lw_instr *on = in->region->owner;
        while (on->op != LW_OP_loop)
            on = on->region->owner;
        v->gain += (v->tests.count - before) * (on == loop || lw_count_trips(on) ? 1 : 3);
    }
    return v->tests.count && v->total + size <= LARGEST_TOTAL ? size : 0;
}

static lw_value at_top(lw_rewriter *rw, const lw_instr *value)
{
    const versioner *v = rw->user;
    if (lw_has(value, LW_PURE) && lw_inside(value, v->loop)) {
        for (unsigned i = 0; i < value->arg_count; i++)
            at_top(rw, value->args[i]);
        lw_copy_instr(rw, value);
    }
    return lw_mapped(rw, value);
}

static lw_value pick(lw_builder *b, lw_value value, unsigned lane)
{
    return lw_build(
        b, &(lw_instr){.op = LW_OP_pick, .type = value->type, .imm = lane, .args = &value, .arg_count = 1});
}

/* A class that does not wrap is on one side of the bound if its nearer end is. */
static lw_value build_test(lw_rewriter *rw, const test *t)
{
    const versioner *v = rw->user;
    lw_builder *b = &rw->b;
    lw_value x = at_top(rw, t->x), y = at_top(rw, t->y), passes = lw_const(b, LW_BOOL, 1);
    bool left = !lw_is_uniform(v->shapes, t->x);
    const lw_shape *shape = v->shapes->values[left ? t->x->id : t->y->id];
    for (unsigned leader = 0; leader < v->shapes->width; leader++) {
        if (shape->leader[leader] != leader)
            continue;
        lw_ends ends = lw_find_ends(v->shapes->width, t->x->type, shape, leader);
        lw_value low = pick(b, left ? x : y, ends.low), high = pick(b, left ? x : y, ends.high);
        lw_value nearer = left == t->holds ? high : low;
        lw_value outcome = lw_binary(b, t->op, left ? nearer : x, left ? y : nearer);
        passes = lw_and(b, passes, t->holds ? outcome : lw_not(b, outcome));
        if (ends.spread)
            passes = lw_and(
                b, passes,
                lw_binary(b, t->op == LW_OP_slt || t->op == LW_OP_sle ? LW_OP_sle : LW_OP_ule, low, high));
        if (ends.spread >> (lw_bits(t->x->type) - 1))
            return lw_const(b, LW_BOOL, 0);
    }
    return passes;
}

static lw_instr *begin_copy(lw_rewriter *rw, const lw_instr *loop, const lw_value *first)
{
    lw_instr *copy = rw->map[loop->id] = lw_begin_loop(&rw->b, first, loop->arg_count);
    lw_map_all(rw, loop->params, copy->params, loop->arg_count);
    return copy;
}

static lw_value build_tests(lw_rewriter *rw)
{
    const versioner *v = rw->user;
    lw_value passes = lw_const(&rw->b, LW_BOOL, 1);
    for (uint32_t i = 0; i < v->tests.count; i++)
        passes = lw_and(&rw->b, passes, build_test(rw, &v->tests.items[i]));
    return passes;
}

static void visit(lw_rewriter *rw, const lw_instr *in);

static void visit_body(lw_rewriter *rw, const lw_instr *loop, bool common, const lw_instr *end)
{
    versioner *v = rw->user;
    v->common = common;
    rw->visit = common ? visit : lw_copy_instr;
    lw_visit_range(rw, loop->body[0]->first, end);
    rw->visit = visit;
    v->common = false;
}

static void peel(lw_rewriter *rw, const lw_instr *loop)
{
    lw_builder *b = &rw->b;
    lw_instr *uniform = begin_copy(rw, loop, lw_mapped_args(rw, loop));
    lw_instr *guard = lw_begin_if(b, lw_not(b, build_tests(rw)));
    lw_exit(b, uniform, uniform->params, loop->arg_count);
    lw_end(b, guard);
    visit_body(rw, loop, true, nullptr);
    lw_end(b, uniform);
    begin_copy(rw, loop, uniform->results);
    visit_body(rw, loop, false, nullptr);
    lw_end_copy(rw, loop);
}

static void choose_each_trip(lw_rewriter *rw, const lw_instr *loop)
{
    lw_builder *b = &rw->b;
    const lw_instr *repeat = loop->body[0]->last;
    begin_copy(rw, loop, lw_mapped_args(rw, loop));
    lw_instr *choice = lw_begin_if(b, build_tests(rw));
    for (unsigned arm = 0; arm < 2; arm++) {
        if (arm)
            lw_else(b, choice);
        visit_body(rw, loop, !arm, repeat);
        lw_exit(b, choice, lw_mapped_args(rw, repeat), repeat->arg_count);
    }
    lw_end(b, choice);
    lw_repeat(b, choice->results, choice->result_count);
    lw_end_copy(rw, loop);
}

/* Whether the loop's only exit is a settled guard. */
static bool peels(const versioner *v, const lw_instr *loop)
{
    lw_foreach (in, loop->body[0])
        if (lw_is_guard(in) && settled(v, in) && lw_exits_to(in->body[0]->last, loop))
            return loop->imm == 1 && !v->shapes->leaks[loop->id];
    return false;
}

static void visit_loop(lw_rewriter *rw, const lw_instr *loop)
{
    versioner *v = rw->user, outer = *v;
    *v = (versioner){.shapes = v->shapes,
                     .arena = v->arena,
                     .marks = v->marks,
                     .plans = v->plans,
                     .worth = v->worth,
                     .total = v->total};
    unsigned size = plan_loop(v, loop);
    bool peeled = size && peels(v, loop) && !lw_holds_loop(loop);
    bool chooses = size && size <= v->gain * v->worth && !outer.common && !v->shapes->divergent[loop->id];
    if (peeled)
        peel(rw, loop);
    else if (chooses)
        choose_each_trip(rw, loop);
    outer.total = v->total + (peeled || chooses ? size : 0);
    outer.plans = v->plans;
    *v = outer;
    if (!peeled && !chooses)
        lw_copy_instr(rw, loop);
}

/* Its comparisons may stand before the loop, where they are not settled. */
static lw_value rebuild_condition(lw_rewriter *rw, const lw_instr *condition, unsigned depth)
{
    const versioner *v = rw->user;
    if (settled(v, condition))
        return lw_const(&rw->b, LW_BOOL, v->marks[condition->id].holds);
    if (!depth || !is_logic(condition))
        return lw_mapped(rw, condition);
    lw_value x = rebuild_condition(rw, condition->args[0], depth - 1);
    return lw_binary(&rw->b, condition->op, x, rebuild_condition(rw, condition->args[1], depth - 1));
}

static void copy_with_condition(lw_rewriter *rw, const lw_instr *in)
{
    lw_value *args = lw_mapped_args(rw, in);
    args[0] = rebuild_condition(rw, in->args[0], MAX_DEPTH);
    lw_copy_with(rw, in, args);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const versioner *v = rw->user;
    const lw_instr *outcome = v->common ? settled(v, in) : nullptr;
    if (outcome && in->op == LW_OP_if)
        lw_visit_inline(rw, in->body[1]);
    else if (v->common && (in->op == LW_OP_if || in->op == LW_OP_select))
        copy_with_condition(rw, in);
    else if (outcome && outcome != in)
        rw->map[in->id] = lw_mapped(rw, outcome);
    else if (in->op == LW_OP_loop && (!v->common || v->shapes->divergent[in->id]))
        visit_loop(rw, in);
    else
        lw_copy_instr(rw, in);
}

lw_func *lw_version_interior(const lw_plan *plan, lw_func *fn)
{
    lw_shapes shapes = lw_find_shapes(fn, plan->width, LW_SHAPES_GANG);
    versioner v = {.shapes = &shapes, .arena = fn->arena, .marks = LW_NEW(fn->arena, mark, fn->id_count)};
    v.worth = plan->request->target.isa == LW_ISA_X86_64_V4 ? WORTH_WITH_MASKS : WORTH_WITHOUT;
    lw_func *versioned = lw_rewrite(fn, visit, &v);
    return v.total ? versioned : fn;
}
