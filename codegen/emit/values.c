/* Makes the vector and scalar forms of values, each when it is first needed. */
#include "codegen/emit/emit.h"

#include <string.h>

const lw_shape *lw_shape_of(const lw_emitter *e, const lw_instr *value)
{
    return e->shapes.values[value->id];
}

lw_ref *lw_new_vectors(lw_emitter *e)
{
    return LW_NEW(e->arena, lw_ref, e->parts);
}

static lw_ref *part_form(lw_emitter *e, const lw_instr *value, unsigned part)
{
    lw_forms *forms = &e->forms[value->id];
    if (!forms->parts)
        forms->parts = lw_new_vectors(e);
    return &forms->parts[part];
}

static lw_ref *lane_form(lw_emitter *e, lw_ref **lanes, const lw_shape *shape, unsigned lane)
{
    if (!*lanes)
        *lanes = LW_NEW(e->arena, lw_ref, lw_is_uniform_shape(shape) ? 1 : e->width);
    return &(*lanes)[shape ? shape->twin[lane] : lane];
}

void lw_define_part(lw_emitter *e, const lw_instr *value, unsigned part, lw_ref vector)
{
    e->forms[value->id].block = lw_current_block(e);
    *part_form(e, value, part) = vector;
}

void lw_define_lane(lw_emitter *e, const lw_instr *value, unsigned lane, lw_ref scalar)
{
    e->forms[value->id].block = lw_current_block(e);
    *lane_form(e, &e->forms[value->id].lanes, lw_shape_of(e, value), lane) = scalar;
}

void lw_define(lw_emitter *e, const lw_instr *value, lw_vectors vectors)
{
    for (unsigned p = 0; p < e->parts; p++)
        lw_define_part(e, value, p, vectors[p]);
}

lw_block lw_enter_definition(lw_emitter *e, const lw_instr *value)
{
    lw_block here = lw_current_block(e);
    lw_enter(e, e->forms[value->id].block ? e->forms[value->id].block : e->entry);
    return here;
}

static lw_ref constant(lw_emitter *e, lw_type type, int64_t bits)
{
    lw_ref integer =
        LLVMConstInt(LLVMIntTypeInContext(e->context, lw_bits(type)), (uint64_t)bits & lw_ones(type), false);
    return LLVMConstBitCast(integer, lw_llvm_type(e, type, 0));
}

static lw_ref deltas(lw_emitter *e, lw_type type, const lw_shape *shape, unsigned part, bool from_leader)
{
    lw_ref elements[LW_MAX_VECTOR];
    for (unsigned i = 0, lane = part * e->lanes; i < e->lanes; i++, lane++)
        elements[i] = constant(e, type,
                               (int64_t)((uint64_t)shape->delta[lane] -
                                         (uint64_t)(from_leader ? shape->delta[shape->leader[lane]] : 0)));
    return LLVMConstVector(elements, e->lanes);
}

static bool part_in_one_class(const lw_emitter *e, const lw_shape *shape, unsigned part)
{
    const uint8_t *leaders = shape->leader + (size_t)part * e->lanes;
    return !memcmp(leaders, leaders + 1, e->lanes - 1);
}

bool lw_fits_scalars(const lw_emitter *e, const lw_shape *shape)
{
    for (unsigned p = 0; p < e->parts; p++)
        if (!shape || !part_in_one_class(e, shape, p))
            return false;
    return true;
}

typedef lw_ref lane_fn(lw_emitter *e, const lw_instr *value, unsigned lane);

static lw_ref from_leaders(lw_emitter *e, const lw_instr *value, const lw_shape *shape, unsigned part,
                           lane_fn *lane_of)
{
    const uint8_t *leaders = shape->leader + (size_t)part * e->lanes;
    lw_ref vector = nullptr;
    for (unsigned first = 0; first < e->lanes; first++) {
        if (memchr(leaders, leaders[first], first))
            continue;
        lw_ref members[LW_MAX_VECTOR];
        for (unsigned i = 0; i < e->lanes; i++)
            members[i] = constant(e, LW_BOOL, leaders[i] == leaders[first]);
        lw_ref scalar = lane_of(e, value, leaders[first]);
        lw_ref base = lw_splat(
            e, value->type == LW_BOOL && !e->has_masks ? lw_to_row(e, LW_BOOL, scalar) : scalar, e->lanes);
        vector = vector ? lw_pick(e, LLVMConstVector(members, e->lanes), base, vector) : base;
    }
    return lw_is_int(value->type) ? lw_op2(e, LLVMAdd, vector, deltas(e, value->type, shape, part, true))
                                  : vector;
}

static lw_ref make_part(lw_emitter *e, const lw_instr *value, unsigned part)
{
    const lw_shape *shape = lw_shape_of(e, value);
    if (shape && shape->align == LW_KNOWN) {
        lw_ref vector = deltas(e, value->type, shape, part, false);
        return value->type == LW_BOOL ? lw_from_i1(e, vector) : vector;
    }
    for (unsigned earlier = 0; shape && earlier < part; earlier++)
        if (!memcmp(shape->twin + (size_t)earlier * e->lanes, shape->twin + (size_t)part * e->lanes,
                    e->lanes))
            return lw_part(e, value, earlier);
    /* A comparison of vectors is cheaper than a mask made of scalars. */
    bool by_scalars = shape && (value->type == LW_BOOL ? shape->uniform : part_in_one_class(e, shape, part));
    if (by_scalars || (shape && !lw_has(value, LW_PURE)))
        return from_leaders(e, value, shape, part, lw_lane);
    if (value->op == LW_OP_lane) {
        lw_shape lanes = {0};
        for (unsigned lane = 0; lane < e->width; lane++)
            lanes.delta[lane] = lane;
        return deltas(e, LW_I32, &lanes, part, false);
    }
    lw_ref args[3];
    for (unsigned i = 0; i < value->arg_count; i++)
        args[i] = lw_part(e, value->args[i], part);
    if (value->op != LW_OP_peek)
        return lw_emit_arithmetic(e, value, args);
    lw_ref pointers = lw_cast(e, LLVMIntToPtr, lw_op2_imm(e, LLVMAdd, args[0], value->imm), e->ptr);
    return lw_masked_read(e, lw_part_type(e, value->type), pointers,
                          lw_to_i1(e, lw_mask_part(e, e->mask, part)));
}

uint32_t lw_begin_cold(lw_emitter *e, lw_block block)
{
    lw_enter(e, block);
    e->cold++;
    return e->cold_forms.count;
}

void lw_end_cold(lw_emitter *e, uint32_t mark)
{
    while (e->cold_forms.count > mark)
        *e->cold_forms.items[--e->cold_forms.count] = nullptr;
    e->cold--;
}

lw_ref lw_part(lw_emitter *e, const lw_instr *value, unsigned part)
{
    lw_ref *form = part_form(e, value, part);
    if (*form)
        return *form;
    if (e->cold) {
        LW_PUSH(e->arena, e->cold_forms, form);
        return *form = make_part(e, value, part);
    }
    lw_block here = lw_enter_definition(e, value);
    *form = make_part(e, value, part);
    lw_enter(e, here);
    return *form;
}

lw_vectors lw_parts(lw_emitter *e, const lw_instr *value)
{
    for (unsigned p = 0; p < e->parts; p++)
        lw_part(e, value, p);
    return e->forms[value->id].parts;
}

static lw_ref from_vector(lw_emitter *e, const lw_instr *value, unsigned lane)
{
    lw_ref scalar = lw_extract(e, lw_part(e, value, lane / e->lanes), lane % e->lanes);
    return value->type == LW_BOOL ? lw_to_i1(e, scalar) : scalar;
}

static lw_ref from_operands(lw_emitter *e, const lw_instr *value, unsigned lane, lane_fn *lane_of)
{
    if (value->op == LW_OP_pick)
        return lw_lane(e, value->args[0], (unsigned)value->imm);
    lw_ref args[3];
    for (unsigned i = 0; i < value->arg_count; i++)
        args[i] = lane_of(e, value->args[i], lane);
    return lw_emit_arithmetic(e, value, args);
}

/* `computes` says whether a leader follows from the same lane of the operands. */
static lw_ref lane_in(lw_emitter *e, const lw_instr *value, unsigned lane, const lw_shape *shape,
                      lw_ref **cache, bool computes, lane_fn *lane_of)
{
    if (shape && shape->align == LW_KNOWN && computes)
        return constant(e, value->type, shape->delta[lane]);
    lw_ref *form = lane_form(e, cache, shape, lane);
    if (*form)
        return *form;
    lw_block here = lw_enter_definition(e, value);
    unsigned cold = e->cold;
    e->cold = 0;
    unsigned leader = shape ? shape->leader[lane] : lane;
    if (shape && shape->twin[lane] != leader)
        *form = lw_op2_imm(e, LLVMAdd, lane_of(e, value, leader),
                           (uint64_t)shape->delta[lane] - (uint64_t)shape->delta[leader]);
    else
        *form = computes && shape ? from_operands(e, value, leader, lane_of) : from_vector(e, value, leader);
    e->cold = cold;
    lw_enter(e, here);
    return *form;
}

lw_ref lw_lane(lw_emitter *e, const lw_instr *value, unsigned lane)
{
    const lw_shape *shape = lw_shape_of(e, value);
    return lane_in(e, value, lane, shape, &e->forms[value->id].lanes,
                   lw_has(value, LW_PURE) || (shape && shape->align == LW_KNOWN), lw_lane);
}

lw_ref lw_guessed_lane(lw_emitter *e, const lw_instr *value, unsigned lane)
{
    const lw_shape *shape = e->guesses.values[value->id];
    if (shape == lw_shape_of(e, value))
        return lw_lane(e, value, lane);
    const lw_instr *unchanged = lw_guess_passes(e, value);
    if (unchanged)
        return lw_guessed_lane(e, unchanged, lane);
    return lane_in(e, value, lane, shape, &e->forms[value->id].guessed_lanes, lw_guess_is_scalar(e, value),
                   lw_guessed_lane);
}

lw_ref lw_guessed_part(lw_emitter *e, const lw_instr *value, unsigned part)
{
    return from_leaders(e, value, e->guesses.values[value->id], part, lw_guessed_lane);
}

/* Each access that finds the guess wrong would divide again. */
static void divide_unless_guessed(lw_emitter *e, const lw_instr *in)
{
    lw_ref holds = lw_guess_holds(e, in), *guessed = lw_new_vectors(e), *divided = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++)
        guessed[p] = lw_guessed_part(e, in, p);
    lw_block right = lw_current_block(e), wrong = lw_new_block(e);
    lw_expect(e, holds, wrong);
    lw_block joined = lw_current_block(e);
    uint32_t cold = lw_begin_cold(e, wrong);
    for (unsigned p = 0; p < e->parts; p++)
        divided[p] = make_part(e, in, p);
    lw_end_cold(e, cold);
    LLVMBuildBr(e->ir, joined);
    lw_enter(e, joined);
    for (unsigned p = 0; p < e->parts; p++)
        lw_define_part(e, in, p, lw_phi(e, guessed[p], right, divided[p], wrong));
}

/* Offsets, and the indices that have a guessed shape, mostly need vectors on slow paths alone. */
static bool may_be_unneeded(const lw_emitter *e, const lw_instr *in)
{
    bool offset =
        in->type == LW_I64 && (in->op == LW_OP_zext || in->op == LW_OP_iadd || in->op == LW_OP_imul);
    return offset || (e->guesses.values[in->id] && lw_is_int(in->type));
}

/* Making forms late recurses through the operands, so a long chain gets its forms at once. */
enum { LONGEST_CHAIN = 200 };

void lw_define_pure(lw_emitter *e, const lw_instr *in)
{
    const lw_shape *shape = lw_shape_of(e, in);
    lw_forms *forms = &e->forms[in->id];
    forms->block = lw_current_block(e);
    for (unsigned i = 0; i < in->arg_count; i++)
        forms->chain = LW_MAX(forms->chain, e->forms[in->args[i]->id].chain + 1);
    bool long_chain = forms->chain > LONGEST_CHAIN;
    if (!shape && lw_has(in, LW_COSTLY) && lw_is_int(in->type) && e->guesses.values[in->id] &&
        e->guesses.guessed[in->id] && !lw_is_const(in->args[1]))
        divide_unless_guessed(e, in);
    else if (lw_is_uniform_shape(shape))
        lw_lane(e, in, 0);
    else if (long_chain || !(shape || may_be_unneeded(e, in)))
        lw_parts(e, in);
    if (!long_chain)
        return;
    for (unsigned lane = 0; lane < e->width; lane++) {
        lw_lane(e, in, lane);
        lw_guessed_lane(e, in, lane);
    }
    lw_guess_holds(e, in);
    forms->chain = 0;
}
