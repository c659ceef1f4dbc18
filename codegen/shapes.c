/* Propagates shapes and divergence optimistically, until nothing changes (after Karrenberg and Hack,
 * "Whole-Function Vectorization", 2011). A result is varying where lanes arrive at different times. */
#include "codegen/shapes.h"

#include <string.h>

enum { PATIENT_ROUNDS = 24 };

typedef struct analysis {
    const lw_func *fn;
    lw_shape_mode mode;
    lw_shapes out;
    const lw_shapes *certain; /* while guessing */
    const lw_ranges *ranges;
    bool *seen, *slot_seen;
    lw_shape *uniforms[LW_KNOWN]; /* by alignment */
    unsigned round;
    bool changed;
} analysis;

static bool same_shape(unsigned width, const lw_shape *a, const lw_shape *b)
{
    return a == b || (a && b && a->align == b->align && !memcmp(a->leader, b->leader, width) &&
                      !memcmp(a->delta, b->delta, width * sizeof *a->delta));
}

static const lw_shape *uniform(analysis *a, unsigned align)
{
    if (!a->uniforms[align]) {
        a->uniforms[align] = LW_NEW(a->fn->arena, lw_shape, 1);
        *a->uniforms[align] = (lw_shape){.classes = 1, .align = (uint8_t)align, .uniform = true};
    }
    return a->uniforms[align];
}

/* A lasting copy of `shape`, which is `before` if that is the same. */
static const lw_shape *keep(analysis *a, const lw_shape *shape, const lw_shape *before)
{
    if (shape->uniform && shape->align != LW_KNOWN)
        return uniform(a,
                       LW_MIN(shape->align, __builtin_ctzll((uint64_t)shape->delta[0] | UINT64_C(1) << 63)));
    return same_shape(a->out.width, shape, before) ? before : lw_copy(a->fn->arena, shape, sizeof *shape);
}

static const lw_shape *shape_of(analysis *a, const lw_instr *value)
{
    const lw_shape **shape = &a->out.values[value->id];
    if (lw_is_const(value) && !*shape) {
        lw_shape known = {.align = LW_KNOWN};
        for (unsigned lane = 0; lane < a->out.width; lane++)
            known.delta[lane] = (int64_t)value->imm;
        lw_finish_shape(a->out.width, value->type, &known);
        *shape = a->certain ? a->certain->values[value->id] : keep(a, &known, nullptr);
    }
    return *shape;
}

/* Returns whether `into` had a shape before, and now has a weaker one. */
static bool join(analysis *a, const lw_shape **into, bool *seen, const lw_instr *value)
{
    const lw_shape *before = *into, *incoming = a->mode == LW_SHAPES_PLAIN ? nullptr : shape_of(a, value);
    lw_shape joined;
    if (!*seen) {
        *seen = true;
        *into = incoming;
        return false;
    }
    if (before != incoming)
        *into = lw_join_shapes(a->out.width, value->type, before, incoming, &joined)
                    ? keep(a, &joined, before)
                    : nullptr;
    return *into != before;
}

static void join_params(analysis *a, const lw_instr *loop, const lw_value *values)
{
    for (unsigned i = 0; i < loop->arg_count; i++) {
        uint32_t id = loop->params[i]->id;
        a->changed |= join(a, &a->out.values[id], &a->seen[id], values[i]);
        if (a->round > PATIENT_ROUNDS && !a->certain && !lw_is_const(loop->args[i]))
            a->out.values[id] = nullptr;
    }
}

/* Lanes that are alike in `classes` agree. */
static const lw_shape *by_classes(analysis *a, const lw_instr *value, const uint8_t *classes)
{
    lw_shape shape = {0};
    memcpy(shape.leader, classes, a->out.width);
    return lw_finish_shape(a->out.width, value->type, &shape) ? keep(a, &shape, a->out.values[value->id])
                                                              : nullptr;
}

static const lw_shape *guess(analysis *a, const lw_instr *in, const lw_shape *const *args,
                             const lw_shape *derived)
{
    const lw_shape *certain = a->certain->values[in->id];
    lw_shape shape;
    unsigned classes = derived ? derived->classes : a->out.width;
    a->out.guessed[in->id] =
        classes > 1 && lw_guess_shape(a->out.width, in, args, &shape) && shape.classes < classes;
    if (a->out.guessed[in->id])
        derived = keep(a, &shape, a->out.values[in->id]);
    return !derived || (certain && certain->classes <= derived->classes) ? certain : derived;
}

static const lw_shape *pure_shape(analysis *a, const lw_instr *in)
{
    const lw_shape *args[3] = {0};
    bool all_uniform = !lw_has(in, LW_PER_LANE);
    for (unsigned i = 0; i < in->arg_count; i++) {
        args[i] = shape_of(a, in->args[i]);
        all_uniform &= lw_is_uniform_shape(args[i]);
    }
    lw_shape shape = {.align = LW_KNOWN};
    if (in->op == LW_OP_pick)
        return uniform(a, 0);
    if (a->certain && (!in->arg_count || in->op == LW_OP_peek))
        return a->certain->values[in->id];
    if (in->op == LW_OP_lane && a->mode == LW_SHAPES_GANG) {
        for (unsigned lane = 0; lane < a->out.width; lane++)
            shape.delta[lane] = lane;
        lw_finish_shape(a->out.width, LW_I32, &shape);
        return keep(a, &shape, a->out.values[in->id]);
    }
    if (!in->arg_count || in->op == LW_OP_peek || a->mode != LW_SHAPES_GANG ||
        (all_uniform && !lw_is_int(in->type)))
        return all_uniform ? uniform(a, 0) : nullptr;
    const lw_shape *derived = lw_derive_shape(a->out.width, in, args, a->ranges, &shape)
                                  ? keep(a, &shape, a->out.values[in->id])
                                  : nullptr;
    return a->certain ? guess(a, in, args, derived) : derived;
}

static const lw_shape *loaded_shape(analysis *a, const lw_instr *load)
{
    const lw_shape *offset = shape_of(a, load->args[LW_ARG_OFFSET]);
    bool unsteady = load->access.space == LW_SPACE_PRIVATE ||
                    load->access.flags & (LW_ACCESS_ATOMIC | LW_ACCESS_VOLATILE);
    if (!offset || !lw_is_uniform_shape(shape_of(a, load->args[LW_ARG_BASE])) ||
        !lw_is_uniform_shape(shape_of(a, load->args[LW_ARG_LIMIT])) || a->mode == LW_SHAPES_PLAIN ||
        (unsteady && a->mode == LW_SHAPES_WORKGROUP))
        return nullptr;
    return by_classes(a, load->results[0], offset->twin);
}

static const lw_shape *collective_shape(analysis *a, const lw_instr *in)
{
    uint8_t clusters[LW_MAX_LANES] = {0};
    if (a->mode == LW_SHAPES_WORKGROUP || lw_has(in, LW_PER_LANE))
        return nullptr;
    if (in->op == LW_OP_shuffle)
        return lw_is_uniform_shape(shape_of(a, in->args[1])) ? uniform(a, 0) : nullptr;
    for (unsigned lane = 0; in->op == LW_OP_reduce && in->imm >> 8 && lane < a->out.width; lane++)
        clusters[lane] = (uint8_t)(lane & ~((in->imm >> 8) - 1));
    return by_classes(a, in, clusters);
}

static void raise_flag(analysis *a, bool *flag)
{
    a->changed |= !*flag;
    *flag = true;
}

/* A guess is that lanes leave a loop together. */
static void visit_exit(analysis *a, const lw_instr *exit)
{
    const lw_instr *target = exit->owner;
    bool parted = lw_splits_lanes(&a->out, target);
    for (const lw_instr *on = exit->region->owner; on != target && !a->certain; on = on->region->owner) {
        parted |= a->out.divergent[on->id] || lw_splits_lanes(&a->out, on);
        a->out.leaks[on->id] |= a->out.divergent[target->id];
    }
    if (parted && !a->certain)
        raise_flag(a, &a->out.divergent[target->id]);
    for (unsigned i = 0; i < exit->arg_count; i++) {
        uint32_t id = target->results[i]->id;
        join(a, &a->out.values[id], &a->seen[id], exit->args[i]);
        if (a->out.divergent[target->id] &&
            !(a->certain && target->op == LW_OP_loop && lw_is_int(exit->args[i]->type)))
            a->out.values[id] = nullptr;
    }
}

static void visit(analysis *a, const lw_instr *in)
{
    const lw_shape **values = a->out.values;
    for (unsigned i = 0; i < in->arg_count; i++)
        shape_of(a, in->args[i]);
    for (unsigned i = 0; i < in->result_count; i++)
        a->seen[in->results[i]->id] = false;

    if (lw_has(in, LW_PURE)) {
        values[in->id] = pure_shape(a, in);
    } else if (in->op == LW_OP_loop || in->op == LW_OP_repeat) {
        join_params(a, in->op == LW_OP_loop ? in : in->region->owner, in->args);
    } else if (in->op == LW_OP_exit) {
        visit_exit(a, in);
    } else if (lw_is_spill(in)) {
        a->changed |= join(a, &a->out.slots[in->imm], &a->slot_seen[in->imm], in->args[1]);
        if (in->op == LW_OP_spill_masked && a->out.slots[in->imm]) {
            a->out.slots[in->imm] = nullptr;
            a->changed = true;
        }
    } else if (in->op == LW_OP_fill) {
        values[in->id] = a->out.slots[in->imm];
    } else if (in->op == LW_OP_load) {
        const lw_shape *shape = a->certain ? a->certain->values[in->results[0]->id] : loaded_shape(a, in);
        for (unsigned i = 0; i < in->result_count; i++)
            values[in->results[i]->id] = shape;
    } else if (in->type != LW_VOID) {
        values[in->id] = a->certain ? a->certain->values[in->id] : collective_shape(a, in);
    }
}

static lw_shapes solve(analysis *a)
{
    const lw_func *fn = a->fn;
    lw_walk (in, fn->body)
        if (lw_is_spill(in) || in->op == LW_OP_fill)
            a->out.slot_count = LW_MAX(a->out.slot_count, (uint32_t)in->imm + 1);
    a->out.values = LW_NEW(fn->arena, const lw_shape *, fn->id_count);
    a->out.slots = LW_NEW(fn->arena, const lw_shape *, a->out.slot_count);
    a->out.guessed = LW_NEW(fn->arena, bool, fn->id_count);
    a->seen = LW_NEW(fn->arena, bool, fn->id_count);
    a->slot_seen = LW_NEW(fn->arena, bool, a->out.slot_count);
    if (!a->certain) {
        a->out.divergent = LW_NEW(fn->arena, bool, fn->id_count);
        a->out.leaks = LW_NEW(fn->arena, bool, fn->id_count);
    }
    a->round = 0;
    do {
        a->changed = false;
        lw_walk (in, fn->body)
            visit(a, in);
        a->round++;
    } while (a->changed);
    return a->out;
}

lw_shapes lw_find_shapes(const lw_func *fn, unsigned width, lw_shape_mode mode)
{
    analysis a = {.fn = fn, .mode = mode, .out.width = width};
    lw_shapes rough = solve(&a);
    if (mode != LW_SHAPES_GANG)
        return rough;
    /* Ranges need to know the uniform branches, and in turn show which values cannot wrap between lanes. */
    bool *varying = LW_NEW(fn->arena, bool, fn->id_count);
    for (uint32_t id = 0; id < fn->id_count; id++)
        varying[id] = !lw_is_uniform_shape(rough.values[id]);
    a.out.ranges = lw_find_ranges(fn, varying);
    a.ranges = &a.out.ranges;
    return solve(&a);
}

lw_shapes lw_guess_shapes(const lw_func *fn, const lw_shapes *certain)
{
    analysis a = {.fn = fn, .out = *certain, .certain = certain, .ranges = &certain->ranges};
    lw_shapes hoped = solve(&a);
    for (uint32_t id = 0; id < fn->id_count; id++)
        if (!hoped.values[id] || same_shape(certain->width, hoped.values[id], certain->values[id]))
            hoped.values[id] = certain->values[id];
    return hoped;
}

static void note_shape(void *user, const lw_instr *in, lw_text *text)
{
    const lw_shapes *shapes = user;
    if (lw_has(in, LW_CONSTRUCT)) {
        lw_append(text, "  ; %s", shapes->divergent[in->id] ? "divergent" : "uniform");
    } else if (in->type != LW_VOID || in->result_count) {
        lw_append(text, "  ; ");
        lw_print_shape(text, shapes->width, shapes->values[in->result_count ? in->results[0]->id : in->id]);
    }
}

char *lw_print_shapes(const lw_func *fn, const lw_shapes *shapes)
{
    return lw_print(fn, note_shape, (void *)shapes);
}
