#include "frontend/ir/rewrite.h"

lw_rewriter lw_begin_rewrite(const lw_func *old, lw_visit_fn *visit, void *user)
{
    lw_rewriter rw = {.b = lw_begin_func(old->arena), .old = old, .visit = visit, .user = user};
    lw_func *fn = rw.b.fn, fresh = *fn;
    *fn = *old;
    fn->body = fresh.body;
    fn->id_count = fresh.id_count;
    fn->values = fresh.values;
    rw.map = LW_NEW(old->arena, lw_value, old->id_count);
    rw.map[old->body->id] = fn->body;
    return rw;
}

lw_func *lw_finish_rewrite(lw_rewriter *rw)
{
    lw_visit_range(rw, rw->old->body->body[0]->first, nullptr);
    return lw_end_func(&rw->b);
}

lw_func *lw_rewrite(const lw_func *old, lw_visit_fn *visit, void *user)
{
    lw_rewriter rw = lw_begin_rewrite(old, visit, user);
    return lw_finish_rewrite(&rw);
}

lw_value lw_mapped(lw_rewriter *rw, const lw_instr *old)
{
    /* Before promotion, a value may come from code that was found to be unreachable. */
    if (!rw->map[old->id])
        rw->map[old->id] = lw_const(&rw->b, old->type, lw_is_const(old) ? old->imm : 0);
    return rw->map[old->id];
}

lw_value *lw_mapped_args(lw_rewriter *rw, const lw_instr *old)
{
    lw_value *args = LW_NEW(rw->old->arena, lw_value, old->arg_count);
    for (unsigned i = 0; i < old->arg_count; i++)
        args[i] = lw_mapped(rw, old->args[i]);
    return args;
}

lw_pointer lw_mapped_pointer(lw_rewriter *rw, const lw_instr *memory)
{
    lw_value *args = lw_mapped_args(rw, memory);
    return (lw_pointer){args[LW_ARG_BASE], args[LW_ARG_LIMIT], args[LW_ARG_OFFSET]};
}

void lw_map_all(lw_rewriter *rw, const lw_value *old, const lw_value *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        rw->map[old[i]->id] = values[i];
}

static bool is_kept(const lw_rewriter *rw, const lw_instr *part)
{
    return !rw->live || rw->live[part->id];
}

/* Removes from `values` those that feed dropped params or results. */
static unsigned keep_live(const lw_rewriter *rw, lw_value *values, const lw_value *parts, unsigned count)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++)
        if (is_kept(rw, parts[i]))
            values[kept++] = values[i];
    return kept;
}

static void map_live(lw_rewriter *rw, const lw_value *old, const lw_value *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (is_kept(rw, old[i]))
            rw->map[old[i]->id] = *values++;
}

void lw_end_copy(lw_rewriter *rw, const lw_instr *old)
{
    lw_instr *construct = rw->map[old->id];
    lw_end(&rw->b, construct);
    if (construct->imm)
        map_live(rw, old->results, construct->results, old->result_count);
}

static void copy_construct(lw_rewriter *rw, const lw_instr *in, lw_value *args)
{
    lw_builder *b = &rw->b;
    lw_instr *construct;
    if (in->op == LW_OP_loop) {
        construct = lw_begin_loop(b, args, keep_live(rw, args, in->params, in->arg_count));
        map_live(rw, in->params, construct->params, in->arg_count);
    } else {
        construct = in->op == LW_OP_if ? lw_begin_if(b, args[0]) : lw_begin_block(b);
    }
    rw->map[in->id] = construct;
    lw_visit_range(rw, in->body[0]->first, nullptr);
    if (in->body[1]) {
        lw_else(b, construct);
        lw_visit_range(rw, in->body[1]->first, nullptr);
    }
    lw_end_copy(rw, in);
}

static void copy_with_results(lw_rewriter *rw, const lw_instr *in, const lw_instr *like)
{
    lw_value *results = LW_NEW(rw->old->arena, lw_value, in->result_count);
    if (in->op == LW_OP_load && !in->imm) {
        lw_pointer at = {like->args[LW_ARG_BASE], like->args[LW_ARG_LIMIT], like->args[LW_ARG_OFFSET]};
        lw_load(&rw->b, in->access, at, lw_component_type(in), in->result_count, results);
    } else {
        lw_type *types = LW_NEW(rw->old->arena, lw_type, in->result_count);
        for (unsigned i = 0; i < in->result_count; i++)
            types[i] = in->results[i]->type;
        lw_build_many(&rw->b, like, types, in->result_count, results);
    }
    lw_map_all(rw, in->results, results, in->result_count);
}

void lw_copy_with(lw_rewriter *rw, const lw_instr *in, lw_value *args)
{
    lw_instr like = *in;
    like.args = args;
    if (lw_has(in, LW_CONSTRUCT))
        copy_construct(rw, in, args);
    else if (in->op == LW_OP_exit)
        lw_exit(&rw->b, rw->map[in->owner->id], args, keep_live(rw, args, in->owner->results, in->arg_count));
    else if (in->op == LW_OP_repeat)
        lw_repeat(&rw->b, args, keep_live(rw, args, in->region->owner->params, in->arg_count));
    else if (in->result_count)
        copy_with_results(rw, in, &like);
    else
        rw->map[in->id] = lw_build(&rw->b, &like);
}

void lw_copy_component(lw_rewriter *rw, const lw_instr *in, const lw_value *args, unsigned component,
                       lw_pointer at)
{
    if (in->op == LW_OP_load)
        lw_load(&rw->b, in->access, at, lw_component_type(in), 1, &rw->map[in->results[component]->id]);
    else if (in->op == LW_OP_store)
        lw_store(&rw->b, in->access, at, &args[LW_ARG_VALUE + component], 1);
    else
        rw->map[in->id] = lw_atomic(&rw->b, in->access, at, (lw_combine)in->imm, args[LW_ARG_VALUE],
                                    in->imm == LW_COMBINE_CMPXCHG ? args[LW_ARG_VALUE + 1] : nullptr);
}

void lw_copy_instr(lw_rewriter *rw, const lw_instr *in)
{
    lw_copy_with(rw, in, lw_mapped_args(rw, in));
}

void lw_visit_range(lw_rewriter *rw, const lw_instr *first, const lw_instr *end)
{
    for (const lw_instr *in = first; in != end && lw_reachable(&rw->b); in = in->next) {
        rw->b.loc = in->loc;
        rw->visit(rw, in);
    }
}

void lw_visit_inline(lw_rewriter *rw, const lw_region *region)
{
    const lw_instr *exit = lw_exits_to(region->last, region->owner) ? region->last : nullptr;
    lw_visit_range(rw, region->first, exit);
    if (exit)
        lw_map_all(rw, region->owner->results, lw_mapped_args(rw, exit), exit->arg_count);
}
