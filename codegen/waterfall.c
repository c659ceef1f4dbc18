/* Gives each access one buffer for all its lanes.
 *
 * A device address or an index into an array of descriptors may differ between lanes, but nearly always names
 * one buffer. So a loop takes the first active lane's, serves the lanes that share it, and repeats for the
 * rest. */
#include "codegen/plan.h"

enum { MAX_DEPTH = 12 };

/* Its only operand that varies, or NULL. */
static const lw_instr *varying_operand(const lw_shapes *shapes, const lw_instr *value)
{
    const lw_instr *found = nullptr;
    for (unsigned i = 0; i < value->arg_count && lw_has(value, LW_PURE); i++) {
        if (lw_is_uniform(shapes, value->args[i]))
            continue;
        if (found && found != value->args[i])
            return nullptr;
        found = value->args[i];
    }
    return found;
}

static bool follows_from(const lw_shapes *shapes, const lw_instr *value, const lw_instr *key)
{
    for (unsigned depth = 0; depth < MAX_DEPTH && value && value != key; depth++)
        value = varying_operand(shapes, value);
    return value == key;
}

/* The nearest value that both the base and the limit follow from, such as a descriptor's address. */
static const lw_instr *find_key(const lw_shapes *shapes, const lw_instr *in)
{
    if (!lw_is_memory(in) || in->access.space > LW_SPACE_CONSTANT ||
        lw_is_uniform(shapes, in->args[LW_ARG_BASE]))
        return nullptr;
    const lw_instr *key = in->args[LW_ARG_BASE];
    for (unsigned depth = 0; depth < MAX_DEPTH && key; depth++, key = varying_operand(shapes, key))
        if (lw_is_int(key->type) && follows_from(shapes, in->args[LW_ARG_LIMIT], key))
            return key;
    return nullptr;
}

static lw_value with_key(lw_rewriter *rw, const lw_instr *value, const lw_instr *key, lw_value chosen)
{
    if (value == key)
        return chosen;
    const lw_instr *operand = varying_operand(rw->user, value);
    lw_value replacement = with_key(rw, operand, key, chosen);
    lw_instr like = *value;
    like.args = lw_mapped_args(rw, value);
    for (unsigned i = 0; i < value->arg_count; i++)
        like.args[i] = value->args[i] == operand ? replacement : like.args[i];
    return lw_build(&rw->b, &like);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    lw_builder *b = &rw->b;
    const lw_instr *key = find_key(rw->user, in);
    if (!key) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_instr *loop = lw_begin_loop(b, nullptr, 0);
    lw_value own = lw_mapped(rw, key), chosen = lw_first(b, own), *args = lw_mapped_args(rw, in);
    lw_instr *served = lw_begin_if(b, lw_ieq(b, own, chosen));
    args[LW_ARG_BASE] = with_key(rw, in->args[LW_ARG_BASE], key, chosen);
    args[LW_ARG_LIMIT] = with_key(rw, in->args[LW_ARG_LIMIT], key, chosen);
    lw_copy_with(rw, in, args);

    lw_value atomic = (lw_value)in, values[LW_MAX_COMPONENTS];
    const lw_value *results = in->op == LW_OP_atomic ? &atomic : in->results;
    unsigned count = in->op == LW_OP_atomic ? 1 : in->result_count;
    for (unsigned i = 0; i < count; i++)
        values[i] = lw_mapped(rw, results[i]);
    lw_exit(b, loop, values, count);
    lw_end(b, served);
    lw_end(b, loop);
    lw_map_all(rw, results, loop->results, count);
}

lw_func *lw_serve_buffers_in_turn(const lw_plan *plan, lw_func *fn)
{
    lw_shapes shapes = lw_find_shapes(fn, plan->width, LW_SHAPES_GANG);
    lw_walk (in, fn->body)
        if (find_key(&shapes, in))
            return lw_rewrite(fn, visit, &shapes);
    return fn;
}
