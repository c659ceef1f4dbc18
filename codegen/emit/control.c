/* Control flow under masks. A uniform branch is a branch. At a varying one each arm runs with its lanes, if
 * it has any; lanes that exit to a divergent construct leave their results and wait in its mask. */
#include "codegen/emit/emit.h"
#include "frontend/analysis/trips.h"

enum { FEW_CLASSES = 8, MANY_LOOPS = 256 };

/* A param or result on the stack, for LLVM to make phis of. */
typedef struct variable {
    lw_ref *parts, *leaders;
} variable;

typedef struct lw_landing {
    lw_block end, head;
    variable *results, *params;
    lw_ref *arrived; /* the mask at the end, unless that is the one at the start */
    lw_ref *running; /* a loop's mask, unless no lane leaves it early */
    bool has_results;
} lw_landing;

static lw_ref *new_slots(lw_emitter *e, lw_type type)
{
    lw_ref *slots = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++)
        slots[p] = lw_alloca(e, lw_part_type(e, type));
    return slots;
}

static lw_ref load_slot(lw_emitter *e, lw_ref slot)
{
    return LLVMBuildLoad2(e->ir, LLVMGetAllocatedType(slot), slot, "");
}

static lw_vectors load_slots(lw_emitter *e, const lw_ref *slots)
{
    lw_ref *vectors = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++)
        vectors[p] = load_slot(e, slots[p]);
    return vectors;
}

static void clear_slots(lw_emitter *e, const lw_ref *slots)
{
    for (unsigned p = 0; p < e->parts; p++)
        LLVMBuildStore(e->ir, LLVMConstNull(LLVMGetAllocatedType(slots[p])), slots[p]);
}

static void store_mask(lw_emitter *e, const lw_ref *slots)
{
    for (unsigned p = 0; p < e->parts && slots; p++)
        LLVMBuildStore(e->ir, lw_mask_part(e, e->mask, p), slots[p]);
}

static variable *new_variables(lw_emitter *e, const lw_value *values, unsigned count)
{
    variable *variables = LW_NEW(e->arena, variable, count);
    for (unsigned i = 0; i < count; i++) {
        const lw_shape *shape = lw_shape_of(e, values[i]);
        if (!lw_fits_scalars(e, shape))
            variables[i].parts = new_slots(e, values[i]->type);
        if (!shape || (variables[i].parts && shape->classes > FEW_CLASSES))
            continue;
        variables[i].leaders = LW_NEW(e->arena, lw_ref, e->width);
        for (unsigned lane = 0; lane < e->width; lane++)
            if (shape->leader[lane] == lane)
                variables[i].leaders[lane] = lw_alloca(e, lw_llvm_type(e, values[i]->type, 0));
    }
    return variables;
}

static void assign(lw_emitter *e, const variable *variables, const lw_instr *from, bool masked)
{
    for (unsigned i = 0; i < from->arg_count; i++) {
        const variable *var = &variables[i];
        for (unsigned p = 0; p < e->parts && var->parts; p++) {
            lw_ref vector = lw_part(e, from->args[i], p);
            LLVMBuildStore(e->ir, masked ? lw_if_active(e, p, vector, load_slot(e, var->parts[p])) : vector,
                           var->parts[p]);
        }
        for (unsigned lane = 0; lane < e->width && var->leaders; lane++)
            if (var->leaders[lane])
                LLVMBuildStore(e->ir, lw_lane(e, from->args[i], lane), var->leaders[lane]);
    }
}

/* LLVM's strength reduction takes quadratic time in the number of counters that it can follow, and it cannot
 * follow one through this intrinsic, which costs nothing. */
static lw_ref load_leader(lw_emitter *e, lw_ref slot)
{
    lw_ref value = load_slot(e, slot);
    bool hides = e->loop_count > MANY_LOOPS && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
    return hides ? LW_INTRINSIC(e, "llvm.expect", value, value) : value;
}

static void define_from(lw_emitter *e, const variable *variables, const lw_value *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (variables[i].parts)
            lw_define(e, values[i], load_slots(e, variables[i].parts));
        for (unsigned lane = 0; lane < e->width && variables[i].leaders; lane++)
            if (variables[i].leaders[lane])
                lw_define_lane(e, values[i], lane, load_leader(e, variables[i].leaders[lane]));
    }
}

/* Parks the lanes of `leaving`. The results are written for all active lanes, which needs no new mask: the
 * others will write theirs later. */
static void park(lw_emitter *e, const lw_instr *exit, lw_vectors leaving)
{
    lw_landing *landing = e->landings[exit->owner->id];
    bool repeated = false;
    for (const lw_region *on = exit->region; on != exit->owner->region; on = on->owner->region)
        repeated |= on->owner->op == LW_OP_loop;
    assign(e, landing->results, exit, landing->has_results || repeated);
    landing->has_results = true;
    for (unsigned p = 0; p < e->parts && landing->arrived; p++)
        LLVMBuildStore(e->ir,
                       lw_op2(e, LLVMOr, load_slot(e, landing->arrived[p]), lw_mask_part(e, leaving, p)),
                       landing->arrived[p]);
}

static void emit_exit(lw_emitter *e, const lw_instr *exit, lw_block idle)
{
    lw_landing *landing = e->landings[exit->owner->id];
    if (e->shapes.divergent[exit->owner->id]) {
        park(e, exit, e->mask);
        LLVMBuildBr(e->ir, idle);
    } else {
        assign(e, landing->results, exit, false);
        store_mask(e, landing->arrived);
        LLVMBuildBr(e->ir, landing->end);
    }
}

static bool may_run_long(const lw_instr *loop)
{
    unsigned trips = lw_count_trips(loop);
    lw_walk (in, loop)
        if (in->op == LW_OP_loop && !(trips && trips * lw_count_trips(in) <= LW_MAX_COUNTED_TRIPS))
            return true;
    return !trips;
}

static void emit_repeat(lw_emitter *e, const lw_instr *repeat)
{
    const lw_instr *loop = repeat->region->owner;
    lw_landing *landing = e->landings[loop->id];
    assign(e, landing->params, repeat, false);
    store_mask(e, landing->running);
    if (may_run_long(loop)) {
        lw_ref stop = LLVMBuildLoad2(e->ir, e->i32, e->stop, "");
        LLVMSetVolatile(stop, true);
        lw_expect(e, lw_icmp(e, LLVMIntEQ, stop, lw_int32(e, 0)), e->leave);
    }
    LLVMBuildBr(e->ir, landing->head);
}

static void continue_if_any(lw_emitter *e, lw_vectors mask, lw_block otherwise)
{
    lw_block next = lw_new_block(e);
    LLVMBuildCondBr(e->ir, lw_any(e, mask), next, otherwise);
    lw_enter(e, next);
    e->mask = mask;
}

static void emit_region(lw_emitter *e, const lw_region *region, lw_block idle);

/* Returns the lanes of the second arm. */
static lw_vectors emit_split(lw_emitter *e, const lw_instr *in, lw_block end)
{
    lw_vectors before = e->mask, condition = lw_parts(e, in->args[0]), masks[2];
    for (unsigned arm = 0; arm < 2; arm++)
        masks[arm] = lw_mask_and(e, before, condition, arm);
    /* Arms that only exit go first, so that their results need no blend and their lanes no test. */
    for (unsigned arm = 0; arm < 2; arm++) {
        e->mask = before;
        if (in->body[arm]->first->op == LW_OP_exit && (end || !arm)) {
            e->mask = arm && in->body[0]->first->op == LW_OP_exit ? masks[arm] : before;
            park(e, in->body[arm]->first, masks[arm]);
        }
    }
    for (unsigned arm = 0; arm < 2; arm++) {
        if (in->body[arm]->first->op == LW_OP_exit)
            continue;
        lw_block next = lw_new_block(e);
        continue_if_any(e, masks[arm], next);
        emit_region(e, in->body[arm], next);
        lw_enter(e, next);
    }
    if (end)
        LLVMBuildBr(e->ir, end);
    return masks[1];
}

static void emit_inside(lw_emitter *e, const lw_instr *in, lw_landing *landing, lw_block idle)
{
    if (lw_splits_lanes(&e->shapes, in)) {
        emit_split(e, in, landing->end);
    } else if (in->op == LW_OP_if) {
        lw_vectors before = e->mask;
        lw_block arms[2] = {lw_new_block(e), lw_new_block(e)};
        LLVMBuildCondBr(e->ir, lw_lane(e, in->args[0], 0), arms[0], arms[1]);
        for (unsigned arm = 0; arm < 2; arm++) {
            lw_enter(e, arms[arm]);
            e->mask = before;
            emit_region(e, in->body[arm], idle);
        }
    } else if (in->op == LW_OP_loop) {
        landing->params = new_variables(e, in->params, in->arg_count);
        if (e->shapes.divergent[in->id] || e->shapes.leaks[in->id])
            landing->running = new_slots(e, LW_BOOL);
        assign(e, landing->params, in, false);
        store_mask(e, landing->running);
        landing->head = lw_new_block(e);
        LLVMBuildBr(e->ir, landing->head);
        lw_enter(e, landing->head);
        define_from(e, landing->params, in->params, in->arg_count);
        if (landing->running)
            e->mask = load_slots(e, landing->running);
        emit_region(e, in->body[0], idle);
    } else {
        emit_region(e, in->body[0], idle);
    }
}

/* `idle` is where to go when no lane is left. */
static void emit_construct(lw_emitter *e, const lw_instr *in, lw_block idle)
{
    bool divergent = e->shapes.divergent[in->id], leaks = e->shapes.leaks[in->id];
    if (lw_is_guard(in) && !in->result_count && lw_splits_lanes(&e->shapes, in)) {
        continue_if_any(e, emit_split(e, in, nullptr), idle);
        return;
    }
    lw_vectors before = e->mask;
    lw_landing *landing = e->landings[in->id] = LW_NEW(e->arena, lw_landing, 1);
    landing->end = in->imm ? lw_new_block(e) : idle;
    landing->results = new_variables(e, in->results, in->result_count);
    landing->arrived = leaks && in->imm ? new_slots(e, LW_BOOL) : nullptr;
    for (unsigned i = 0; i < in->result_count && divergent; i++)
        clear_slots(e, landing->results[i].parts);
    if (divergent && landing->arrived)
        clear_slots(e, landing->arrived);
    emit_inside(e, in, landing, divergent ? landing->end : idle);
    if (!in->imm)
        return;
    lw_enter(e, landing->end);
    define_from(e, landing->results, in->results, in->result_count);
    e->mask = leaks ? load_slots(e, landing->arrived) : before;
    if (leaks && divergent)
        continue_if_any(e, e->mask, idle);
}

static void emit_region(lw_emitter *e, const lw_region *region, lw_block idle)
{
    lw_foreach (in, region) {
        if (lw_has(in, LW_CONSTRUCT))
            emit_construct(e, in, idle);
        else if (in->op == LW_OP_exit)
            emit_exit(e, in, idle);
        else if (in->op == LW_OP_repeat)
            emit_repeat(e, in);
        else
            lw_emit_instr(e, in);
    }
}

void lw_emit_body(lw_emitter *e)
{
    e->landings = LW_NEW(e->arena, lw_landing *, e->fn->id_count);
    lw_walk (in, e->fn->body)
        e->loop_count += in->op == LW_OP_loop;
    emit_construct(e, e->fn->body, e->leave);
    if (e->fn->body->imm)
        LLVMBuildBr(e->ir, e->leave);
}
