/* Fuses barriers into loops over gangs (after Jääskeläinen et al., "pocl", 2015).
 *
 * A construct that holds a barrier is "outer": it runs once for the workgroup. What lies between outer
 * constructs and barriers is a "stretch", and becomes a loop over the gangs. A value that a later stretch
 * needs is computed again if that is cheap, and else goes through a slot of the gang's frame.
 *
 * Where an outer construct is not uniform over the workgroup, each invocation has a state in the frame: zero
 * while it runs, or the tag of the place where it waits. Stretches then run only those that do not wait. */
#include "codegen/schedule.h"
#include "codegen/shapes.h"

enum { SLOT_STATE, SLOT_ANYONE, FIRST_SLOT };
enum { FILL_COST = 6, RECOMPUTE_COST = 10, RECOMPUTE_DEPTH = 24, UNAVAILABLE = RECOMPUTE_COST + 1 };

typedef struct value_info {
    uint32_t slot;   /* 0 for none */
    uint32_t mapped; /* the stretch in which the rewriter's map is good for it */
    uint8_t cost, depth;
    bool outer; /* a construct; or a param or result that is a value between the stretches */
} value_info;

typedef struct fuser {
    lw_scheduler *s;
    lw_rewriter *rw;
    lw_visit_fn *visit;
    lw_shapes shapes;
    value_info *values;
    uint32_t slot_count, stretch;
    bool stateful;
    lw_counted_loop gangs;
    lw_instr *running; /* the open stretch's branch on the invocations that run, or NULL */
    lw_instr *idle;    /* where to go when none of them runs any more */
} fuser;

static fuser *fuser_of(lw_rewriter *rw)
{
    return ((lw_scheduler *)rw->user)->fuser;
}

static void mark_outer(fuser *f, const lw_instr *in)
{
    for (const lw_instr *on = in->region->owner; on && !f->values[on->id].outer; on = on->region->owner)
        f->values[on->id].outer = true;
}

static void price(fuser *f, const lw_instr *in)
{
    value_info *info = &f->values[in->id];
    unsigned cost = 0, depth = 0;
    for (unsigned i = 0; i < in->arg_count; i++) {
        const value_info *arg = &f->values[in->args[i]->id];
        bool recomputed = lw_has(in->args[i], LW_PURE) && arg->cost < UNAVAILABLE;
        cost += recomputed ? arg->cost : lw_is_uniform(&f->shapes, in->args[i]) ? 0 : FILL_COST;
        depth = LW_MAX(depth, recomputed ? arg->depth + 1U : 0);
    }
    /* Integers made of ids alone are mostly addresses, which must stay recognizable. */
    if (!lw_is_uniform(&f->shapes, in) && (cost || lw_is_float(in->type)))
        cost += lw_has(in, LW_COSTLY) ? UNAVAILABLE : 1;
    info->depth = (uint8_t)LW_MIN(depth, UINT8_MAX);
    info->cost =
        depth > RECOMPUTE_DEPTH || !lw_can_speculate(in) ? UNAVAILABLE : (uint8_t)LW_MIN(cost, UNAVAILABLE);
}

static void classify(fuser *f)
{
    const lw_func *fn = f->rw->old;
    lw_walk (in, fn->body) {
        if (lw_is_group_barrier(in))
            mark_outer(f, in);
        if (lw_has(in, LW_PURE))
            price(f, in);
    }
    /* An exit to a uniform outer construct is taken by the workgroup as a whole. That makes the constructs
     * around it outer, and so their exits in turn. */
    for (bool changed = true; changed;) {
        changed = false;
        lw_walk (in, fn->body) {
            if (in->op == LW_OP_exit && f->values[in->owner->id].outer &&
                !f->shapes.divergent[in->owner->id]) {
                changed |= !f->values[in->region->owner->id].outer;
                mark_outer(f, in);
            }
        }
    }
    f->stateful = f->shapes.divergent[fn->body->id];
    lw_walk (in, fn->body)
        if (lw_has(in, LW_CONSTRUCT) && f->values[in->id].outer)
            f->stateful |= f->shapes.divergent[in->id] || lw_splits_lanes(&f->shapes, in);
}

static uint32_t slot_of(fuser *f, const lw_instr *value)
{
    if (!f->values[value->id].slot)
        f->values[value->id].slot = f->slot_count++;
    return f->values[value->id].slot;
}

static void spill(fuser *f, lw_op op, uint32_t slot, lw_value gang, lw_value value)
{
    lw_build(&f->rw->b,
             &(lw_instr){.op = op, .imm = slot, .args = (lw_value[]){gang, value}, .arg_count = 2});
}

static lw_value fill(fuser *f, uint32_t slot, lw_value gang, lw_type type)
{
    return lw_build(&f->rw->b,
                    &(lw_instr){.op = LW_OP_fill, .type = type, .imm = slot, .args = &gang, .arg_count = 1});
}

/* What is uniform over the workgroup is kept once, in the first gang's frame. */
static lw_value frame_of(fuser *f, const lw_instr *value)
{
    return lw_is_uniform(&f->shapes, value) ? lw_i32(&f->rw->b, 0) : f->s->gang;
}

/* Maps a value here, wherever it was defined. */
static lw_value fetch(fuser *f, const lw_instr *value)
{
    value_info *info = &f->values[value->id];
    if (lw_is_const(value) || info->outer || info->mapped == f->stretch)
        return lw_mapped(f->rw, value);
    if (lw_has(value, LW_PURE) && info->cost < UNAVAILABLE) {
        for (unsigned i = 0; i < value->arg_count; i++)
            fetch(f, value->args[i]);
        f->visit(f->rw, value);
    } else {
        f->rw->map[value->id] = fill(f, slot_of(f, value), frame_of(f, value), value->type);
    }
    info->mapped = f->stretch;
    return f->rw->map[value->id];
}

static void begin_gangs(fuser *f)
{
    lw_builder *b = &f->rw->b;
    f->gangs = lw_begin_counting(b, lw_i32(b, 0), lw_i32(b, f->s->plan->gang_count), 1);
    lw_enter_gang(f->s, f->gangs.counter);
}

static void open_stretch(fuser *f)
{
    lw_builder *b = &f->rw->b;
    if (f->running)
        return;
    f->stretch++;
    begin_gangs(f);
    lw_value runs =
        f->stateful ? lw_binary_imm(b, LW_OP_ieq, fill(f, SLOT_STATE, f->s->gang, LW_I32), 0) : f->s->present;
    f->running = lw_equals(runs, 1) ? lw_begin_block(b) : lw_begin_if(b, runs);
}

static void close_stretch(fuser *f)
{
    f->stretch++;
    if (!f->running)
        return;
    lw_end(&f->rw->b, f->running);
    lw_end_counting(&f->rw->b, f->gangs);
    f->running = nullptr;
}

static uint32_t tag_of(const lw_instr *construct, unsigned arm)
{
    return 2 * construct->id + 2 + arm;
}

static void park(fuser *f, uint32_t tag)
{
    spill(f, LW_OP_spill_masked, SLOT_STATE, f->s->gang, lw_i32(&f->rw->b, tag));
    lw_exit(&f->rw->b, f->running, nullptr, 0);
}

static void wake(fuser *f, uint32_t tag)
{
    lw_builder *b = &f->rw->b;
    begin_gangs(f);
    lw_value state = fill(f, SLOT_STATE, f->s->gang, LW_I32);
    spill(f, LW_OP_spill, SLOT_STATE, f->s->gang,
          lw_select(b, lw_binary_imm(b, LW_OP_ieq, state, tag), lw_i32(b, 0), state));
    lw_end_counting(b, f->gangs);
}

/* Within a stretch, the only exits to outer constructs are divergent ones. */
static void visit_in_stretch(lw_rewriter *rw, const lw_instr *in)
{
    fuser *f = fuser_of(rw);
    if (in->op != LW_OP_exit || !f->values[in->owner->id].outer) {
        f->visit(rw, in);
        return;
    }
    for (unsigned i = 0; i < in->arg_count; i++)
        spill(f, LW_OP_spill_masked, slot_of(f, in->owner->results[i]), f->s->gang,
              lw_mapped(rw, in->args[i]));
    park(f, tag_of(in->owner, 0));
}

static void publish(fuser *f, const lw_instr *value)
{
    lw_value mapped = lw_mapped(f->rw, value);
    f->values[value->id].mapped = f->stretch;
    if (f->values[value->id].slot)
        spill(f, LW_OP_spill, slot_of(f, value), frame_of(f, value),
              lw_is_uniform(&f->shapes, value) ? lw_first(&f->rw->b, mapped) : mapped);
}

static void add_to_stretch(fuser *f, const lw_instr *in)
{
    open_stretch(f);
    for (unsigned i = 0; i < in->arg_count; i++)
        fetch(f, in->args[i]);
    if (lw_has(in, LW_CONSTRUCT))
        lw_walk (inner, in)
            for (unsigned i = 0; i < inner->arg_count; i++)
                if (!lw_inside(inner->args[i], in))
                    fetch(f, inner->args[i]);
    visit_in_stretch(f->rw, in);
    if (in->type != LW_VOID)
        publish(f, in);
    for (unsigned i = 0; i < in->result_count; i++)
        publish(f, in->results[i]);
}

/* Hands values to the params or results `parts`: the varying ones through the frame, in the open stretch.
 * Then closes that, and returns the uniform ones. */
static lw_value *hand_over(fuser *f, const lw_instr *from, const lw_value *parts, unsigned *count)
{
    lw_value *values = LW_NEW(f->rw->old->arena, lw_value, from->arg_count);
    for (unsigned i = 0; i < from->arg_count; i++) {
        if (!lw_is_uniform(&f->shapes, parts[i]) && from->args[i] != parts[i]) {
            open_stretch(f);
            values[i] = fetch(f, from->args[i]);
        }
    }
    for (unsigned i = 0; i < from->arg_count; i++)
        if (values[i])
            spill(f, LW_OP_spill, slot_of(f, parts[i]), f->s->gang, values[i]);
    close_stretch(f);
    *count = 0;
    for (unsigned i = 0; i < from->arg_count; i++)
        if (lw_is_uniform(&f->shapes, parts[i]))
            values[(*count)++] = fetch(f, from->args[i]);
    return values;
}

static void map_uniform(fuser *f, const lw_value *parts, unsigned count, const lw_value *values)
{
    for (unsigned i = 0; i < count; i++) {
        f->values[parts[i]->id].outer = lw_is_uniform(&f->shapes, parts[i]);
        if (f->values[parts[i]->id].outer)
            f->rw->map[parts[i]->id] = *values++;
    }
}

static void fuse_region(fuser *f, const lw_region *region);

/* Its uniform values could be stale, and the loop endless, once nobody runs. */
static void leave_if_idle(fuser *f)
{
    lw_builder *b = &f->rw->b;
    lw_value zero = lw_i32(b, 0);
    spill(f, LW_OP_spill, SLOT_ANYONE, zero, zero);
    open_stretch(f);
    spill(f, LW_OP_spill, SLOT_ANYONE, zero, lw_i32(b, 1));
    close_stretch(f);
    lw_exit_if(b, lw_ieq(b, fill(f, SLOT_ANYONE, zero, LW_I32), zero), f->idle);
}

static lw_instr *begin_outer(fuser *f, const lw_instr *in)
{
    lw_builder *b = &f->rw->b;
    if (in->op != LW_OP_loop)
        return in->op == LW_OP_if ? lw_begin_if(b, fetch(f, in->args[0])) : lw_begin_block(b);
    unsigned count;
    lw_value *first = hand_over(f, in, in->params, &count);
    lw_instr *loop = lw_begin_loop(b, first, count);
    map_uniform(f, in->params, in->arg_count, loop->params);
    return loop;
}

/* The arms run one after the other, each for its own invocations. */
static void fuse_split(fuser *f, const lw_instr *in)
{
    lw_builder *b = &f->rw->b;
    open_stretch(f);
    lw_instr *others = lw_begin_if(b, lw_not(b, fetch(f, in->args[0])));
    park(f, tag_of(in, 1));
    lw_end(b, others);
    close_stretch(f);
    for (unsigned arm = 0; arm < 2; arm++) {
        lw_instr *block = f->idle = lw_begin_block(b);
        if (arm)
            wake(f, tag_of(in, 1));
        fuse_region(f, in->body[arm]);
        lw_end(b, block);
    }
}

static void fuse_construct(fuser *f, const lw_instr *in)
{
    lw_builder *b = &f->rw->b;
    lw_instr *idle = f->idle;
    bool divergent = f->shapes.divergent[in->id];
    if (lw_splits_lanes(&f->shapes, in)) {
        fuse_split(f, in);
    } else {
        if (in->op != LW_OP_loop)
            close_stretch(f);
        lw_instr *construct = f->rw->map[in->id] = begin_outer(f, in);
        f->idle = divergent ? construct : idle;
        if (in->op == LW_OP_loop && f->stateful)
            leave_if_idle(f);
        fuse_region(f, in->body[0]);
        if (in->body[1]) {
            lw_else(b, construct);
            fuse_region(f, in->body[1]);
        }
        lw_end(b, construct);
        if (construct->imm)
            map_uniform(f, in->results, in->result_count, construct->results);
    }
    f->idle = idle;
    if (divergent && in != f->rw->old->body)
        wake(f, tag_of(in, 0));
    if (!in->next && idle)
        lw_exit(b, idle, nullptr, 0);
}

static void fuse_terminator(fuser *f, const lw_instr *in)
{
    lw_builder *b = &f->rw->b;
    unsigned count;
    if (in->op == LW_OP_repeat) {
        lw_value *next = hand_over(f, in, in->region->owner->params, &count);
        lw_repeat(b, next, count);
    } else if (f->shapes.divergent[in->owner->id]) {
        if (in->region->owner != f->rw->old->body)
            add_to_stretch(f, in);
        close_stretch(f);
        lw_exit(b, f->idle, nullptr, 0);
    } else {
        lw_value *results = hand_over(f, in, in->owner->results, &count);
        lw_exit(b, f->rw->map[in->owner->id], results, count);
    }
}

/* A barrier only ends the stretch once something follows that touches memory. */
static void fuse_region(fuser *f, const lw_region *region)
{
    bool at_barrier = false;
    f->stretch++;
    lw_foreach (in, region) {
        f->rw->b.loc = in->loc;
        if (!lw_reachable(&f->rw->b) && !f->running)
            break;
        if (lw_has(in, LW_TERMINATOR)) {
            fuse_terminator(f, in);
        } else if (lw_has(in, LW_CONSTRUCT) && f->values[in->id].outer) {
            fuse_construct(f, in);
        } else if (lw_is_group_barrier(in)) {
            at_barrier = true;
            if (in->access.scope == LW_SCOPE_DEVICE && in->access.flags & LW_ORDERS_BUFFERS)
                add_to_stretch(f, in);
        } else if (!lw_has(in, LW_PURE) || f->values[in->id].cost == UNAVAILABLE) {
            if (at_barrier)
                close_stretch(f);
            at_barrier = false;
            add_to_stretch(f, in);
        }
    }
    close_stretch(f);
    if (f->idle)
        lw_exit(&f->rw->b, f->idle, nullptr, 0);
}

static void fuse_body(fuser *f)
{
    lw_builder *b = &f->rw->b;
    if (f->stateful) {
        begin_gangs(f);
        spill(f, LW_OP_spill, SLOT_STATE, f->s->gang,
              lw_convert(b, LW_OP_zext, LW_I32, lw_not(b, f->s->present)));
        lw_end_counting(b, f->gangs);
    }
    lw_instr *done = f->idle = lw_begin_block(b);
    fuse_construct(f, f->rw->old->body);
    lw_end(b, done);
}

void lw_fuse_barriers(lw_scheduler *s)
{
    const lw_func *old = s->rw.old;
    fuser f = {.s = s, .rw = &s->rw, .visit = s->rw.visit, .slot_count = FIRST_SLOT};
    f.shapes = lw_find_shapes(old, LW_MIN_SUBGROUP_SIZE, LW_SHAPES_WORKGROUP);
    f.values = LW_NEW(old->arena, value_info, old->id_count);
    s->fuser = &f;
    s->rw.visit = visit_in_stretch;
    classify(&f);

    /* A rehearsal, in a branch that is never taken, finds the values that need slots. */
    lw_instr *never = lw_begin_if(&s->rw.b, lw_const(&s->rw.b, LW_BOOL, 0));
    fuse_body(&f);
    lw_end(&s->rw.b, never);
    lw_discard_last(&s->rw.b);
    fuse_body(&f);
    s->rw.visit = f.visit;
    s->fuser = nullptr;
}
