/* Removes what has no effect, by marking from the effects. Loops always stay, as they might never end. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

typedef struct marker {
    lw_arena *arena;
    const lw_instr **exits;
    bool *live;
    LW_LIST(const lw_instr *) pending;
} marker;

static void mark(marker *m, const lw_instr *in)
{
    if (m->live[in->id] || lw_is_const(in))
        return;
    m->live[in->id] = true;
    LW_PUSH(m->arena, m->pending, in);
}

static void mark_needs(marker *m, const lw_instr *in)
{
    if (in->region->owner)
        mark(m, in->region->owner);
    if (in->op == LW_OP_param) {
        const lw_instr *repeat = in->owner->body[0]->last;
        mark(m, in->owner->args[in->imm]);
        if (repeat->op == LW_OP_repeat)
            mark(m, repeat->args[in->imm]);
    } else if (in->op == LW_OP_result) {
        mark(m, in->owner);
        lw_foreach_exit (exit, m->exits, in->owner)
            mark(m, exit->args[in->imm]);
    } else if (lw_has(in, LW_CONSTRUCT)) {
        lw_foreach_exit (exit, m->exits, in)
            mark(m, exit);
    }
    for (unsigned i = 0; i < in->arg_count && in->op != LW_OP_loop && !lw_has(in, LW_TERMINATOR); i++)
        mark(m, in->args[i]);
}

static bool has_effect(const lw_instr *in)
{
    return lw_has(in, LW_WRITES) || in->op == LW_OP_repeat || (in->access.flags & LW_ACCESS_ATOMIC);
}

/* The components of a load that are needed, which may leave some off each end. */
static unsigned needed_span(const bool *live, const lw_instr *load, unsigned *first)
{
    unsigned end = load->result_count;
    *first = 0;
    while (end > 1 && !live[load->results[end - 1]->id])
        end--;
    while (*first + 1 < end && !load->imm && !live[load->results[*first]->id])
        ++*first;
    return end - *first;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    unsigned first;
    if (!rw->live[in->id])
        return;
    if (in->op != LW_OP_load || in->imm || needed_span(rw->live, in, &first) == in->result_count) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_value values[LW_MAX_COMPONENTS];
    lw_type type = lw_component_type(in);
    unsigned count = needed_span(rw->live, in, &first);
    lw_pointer at = lw_mapped_pointer(rw, in);
    at.offset = lw_binary_imm(&rw->b, LW_OP_iadd, at.offset, (uint64_t)first * lw_bytes(type));
    lw_load(&rw->b, in->access, at, type, count, values);
    lw_map_all(rw, in->results + first, values, count);
}

static bool all_live(const bool *live, const lw_value *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (!live[values[i]->id])
            return false;
    return true;
}

static bool is_wholly_live(const bool *live, const lw_instr *in)
{
    unsigned first;
    if (!live[in->id])
        return false;
    if (in->op == LW_OP_load)
        return in->imm || needed_span(live, in, &first) == in->result_count;
    return !lw_has(in, LW_CONSTRUCT) || (all_live(live, in->results, in->result_count) &&
                                         (in->op != LW_OP_loop || all_live(live, in->params, in->arg_count)));
}

lw_func *lw_remove_dead(lw_func *fn)
{
    marker m = {
        .arena = fn->arena, .exits = lw_link_exits(fn), .live = LW_NEW(fn->arena, bool, fn->id_count)};
    mark(&m, fn->body);
    lw_walk (in, fn->body)
        if (has_effect(in))
            mark(&m, in);
    while (m.pending.count)
        mark_needs(&m, m.pending.items[--m.pending.count]);

    lw_walk (in, fn->body) {
        if (!is_wholly_live(m.live, in)) {
            lw_rewriter rw = lw_begin_rewrite(fn, visit, nullptr);
            rw.live = m.live;
            return lw_finish_rewrite(&rw);
        }
    }
    return fn;
}
