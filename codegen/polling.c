/* Finds the loops that may wait for another invocation: those whose exits depend on an atomic or volatile
 * read inside them. */
#include "codegen/plan.h"

typedef struct tracer {
    const lw_instr *loop;
    uint32_t *tainted; /* by id: 1 + the id of the loop whose reads the value depends on */
    bool changed, polls;
} tracer;

/* A compare-and-swap that retries with the value it found waits for nobody, nor does taking a ticket. */
static bool may_await(const lw_instr *in, const lw_instr *loop)
{
    if (in->op != LW_OP_atomic)
        return in->op == LW_OP_load && in->access.flags & (LW_ACCESS_ATOMIC | LW_ACCESS_VOLATILE);
    if (in->imm == LW_COMBINE_CMPXCHG)
        return !lw_inside(in->args[LW_ARG_VALUE + 1], loop);
    return in->imm != LW_COMBINE_IADD || !lw_equals(in->args[LW_ARG_VALUE], 1);
}

static bool is_tainted(const tracer *t, const lw_instr *value)
{
    return t->tainted[value->id] == t->loop->id + 1;
}

static void taint(tracer *t, const lw_instr *value)
{
    t->changed |= !is_tainted(t, value);
    t->tainted[value->id] = t->loop->id + 1;
}

/* Where a branch on such a value decides an exit, all that happens until its target depends on it. */
static void trace_exit(tracer *t, const lw_instr *exit)
{
    bool decided = is_tainted(t, exit->owner);
    for (const lw_instr *on = exit->region->owner; on != exit->owner && on != t->loop; on = on->region->owner)
        decided |= is_tainted(t, on);
    if (!lw_inside(exit->owner, t->loop))
        t->polls |= decided;
    else if (decided)
        taint(t, exit->owner);
    for (unsigned i = 0; i < exit->arg_count && lw_inside(exit->owner, t->loop); i++)
        if (is_tainted(t, exit->args[i]))
            taint(t, exit->owner->results[i]);
}

static void trace(tracer *t, const lw_instr *in)
{
    if (in->op == LW_OP_exit) {
        trace_exit(t, in);
        return;
    }
    const lw_instr *loop = in->op == LW_OP_loop ? in : in->op == LW_OP_repeat ? in->region->owner : nullptr;
    for (unsigned i = 0; i < in->arg_count; i++)
        if (is_tainted(t, in->args[i]))
            taint(t, loop ? loop->params[i] : in);
    /* Such a value may also have been passed on through memory. */
    if (may_await(in, t->loop) || (in->op == LW_OP_load && in->access.space >= LW_SPACE_SHARED))
        taint(t, in);
    for (unsigned i = 0; i < in->result_count && is_tainted(t, in); i++)
        taint(t, in->results[i]);
}

const bool *lw_find_polling_loops(const lw_func *fn)
{
    bool *polls = LW_NEW(fn->arena, bool, fn->id_count), *used = LW_NEW(fn->arena, bool, fn->id_count);
    uint32_t *tainted = LW_NEW(fn->arena, uint32_t, fn->id_count);
    lw_walk (in, fn->body)
        for (unsigned i = 0; i < in->arg_count; i++)
            used[in->args[i]->id] = true;
    lw_walk (loop, fn->body) {
        if (loop->op != LW_OP_loop)
            continue;
        tracer t = {.loop = loop, .tainted = tainted};
        lw_walk (in, loop)
            t.changed |= may_await(in, loop) && (in->op == LW_OP_load || used[in->id]);
        while (t.changed && !t.polls) {
            t.changed = false;
            lw_walk (in, loop)
                trace(&t, in);
        }
        polls[loop->id] = t.polls;
    }
    return polls;
}
