#include "codegen/emit/address.h"

#include <stdlib.h>
#include <string.h>

enum { NEAR = 1 << 24, LARGEST_SCALE = 1 << 20, SMALL_KERNEL = 1500 };

static bool is_natural(const lw_emitter *e, const lw_instr *value, unsigned depth)
{
    if (lw_range_of(&e->active, value).low >= 0)
        return true;
    return depth && (value->op == LW_OP_imul || value->op == LW_OP_iadd) &&
           is_natural(e, value->args[0], depth - 1) && is_natural(e, value->args[1], depth - 1);
}

static lw_ref widen(lw_emitter *e, lw_ref value, bool is_signed)
{
    return lw_cast(e, is_signed ? LLVMSExt : LLVMZExt, value, e->i64);
}

/* A term's part of a lane's offset. An index that is known to be in range cannot have wrapped, so its
 * constant part goes to `constant`, and neighbouring accesses share the rest. */
static lw_ref term_offset(lw_emitter *e, const lw_address *a, const lw_term *term, unsigned lane,
                          uint64_t *constant)
{
    const lw_shape *shape = lw_shape_of(e, term->index);
    bool narrow = term->sum->type == LW_I32;
    lw_ref index;
    if (narrow && a->safe_if_active && !a->guessed && shape && llabs(term->addend) < NEAR &&
        shape->align != LW_KNOWN) {
        unsigned leader = shape->leader[lane];
        int64_t delta = lw_signed(LW_I32, (uint64_t)(shape->delta[lane] - shape->delta[leader]));
        bool near = llabs(delta) < NEAR && (a->safe || leader == 0);
        index = widen(e, lw_lane(e, term->index, near ? leader : lane), true);
        *constant += (uint64_t)(term->addend + (near ? delta : 0)) * term->scale;
    } else {
        index = a->guessed ? lw_guessed_lane(e, term->sum, lane) : lw_lane(e, term->sum, lane);
        index = widen(e, index, a->safe_if_active && !a->guessed);
    }
    return lw_op2_imm(e, LLVMMul, index, term->scale);
}

/* Returns the number of classes, or 0 if some term varies. */
static unsigned find_classes(const lw_emitter *e, lw_address *a, const lw_shapes *shapes)
{
    uint8_t leader[LW_MAX_LANES] = {0};
    int64_t far[LW_MAX_LANES] = {0};
    memset(a->delta, 0, sizeof a->delta);
    for (unsigned i = 0; i < a->term_count; i++) {
        const lw_term *term = &a->terms[i];
        const lw_shape *shape = shapes->values[term->sum->id];
        if (!shape || term->scale > LARGEST_SCALE)
            return 0;
        lw_meet_classes(e->width, leader, shape->leader);
        for (unsigned lane = 0; lane < e->width; lane++) {
            int64_t delta = lw_signed(term->sum->type, (uint64_t)shape->delta[lane] -
                                                           (uint64_t)shape->delta[shape->leader[lane]]);
            if (delta <= -NEAR || delta >= NEAR)
                far[lane] = lane;
            else
                a->delta[lane] += delta * (int64_t)term->scale;
        }
    }
    lw_split_classes(e->width, leader, far);
    unsigned classes = 0;
    uint8_t lowest[LW_MAX_LANES];
    for (unsigned lane = 0; lane < e->width; lane++) {
        classes += leader[lane] == lane;
        if (leader[lane] == lane || a->delta[lane] < a->delta[lowest[leader[lane]]])
            lowest[leader[lane]] = (uint8_t)lane;
    }
    for (unsigned lane = 0; lane < e->width; lane++) {
        a->anchor[lane] = lowest[leader[lane]];
        far[lane] = a->delta[lane] - a->delta[a->anchor[lane]];
    }
    memcpy(a->delta, far, sizeof far);
    return classes;
}

static void choose_classes(const lw_emitter *e, lw_address *a)
{
    a->classes = find_classes(e, a, &e->shapes);
    bool whole_parts = a->classes;
    for (unsigned lane = 0; lane < e->width; lane++)
        whole_parts &= a->anchor[lane] == a->anchor[lane - lane % e->lanes];
    if (whole_parts)
        return;
    lw_address hoped = *a;
    hoped.classes = find_classes(e, &hoped, &e->guesses);
    hoped.guessed = true;
    if (hoped.classes && hoped.classes <= 2 * e->parts && (!a->classes || 2 * hoped.classes <= a->classes))
        *a = hoped;
}

/* In the later rounds of a tree, a few lanes lie far apart, and the idle ones would reach much further. */
static void ignore_idle_lanes(const lw_emitter *e, lw_address *a)
{
    if (a->classes != 1 || a->guessed || !(a->lanes >> a->anchor[0] & 1))
        return;
    for (unsigned p = 0; p < e->parts; p++) {
        uint64_t part = a->lanes & (UINT64_MAX >> (64 - e->lanes)) << p * e->lanes;
        if (part && lw_has_stride(e, a, p, (int64_t)a->size * a->count))
            continue;
        for (unsigned lane = p * e->lanes; lane < (p + 1) * e->lanes; lane++)
            if (!(a->lanes >> lane & 1))
                a->delta[lane] = part ? a->delta[__builtin_ctzll(part)] : 0;
    }
}

lw_address lw_find_address(lw_emitter *e, const lw_instr *in)
{
    lw_address a = {.in = in,
                    .type = lw_component_type(in),
                    .count = lw_components(in),
                    .extent = in->args[LW_ARG_LIMIT]};
    a.size = lw_bytes(a.type);
    if (!lw_is_uniform(&e->shapes, a.extent) && a.extent->op == LW_OP_select &&
        lw_equals(a.extent->args[2], 0)) {
        a.gate = a.extent->args[0];
        a.extent = a.extent->args[1];
    }
    a.one_region = lw_is_uniform(&e->shapes, in->args[LW_ARG_BASE]) && lw_is_uniform(&e->shapes, a.extent);
    if (!a.one_region)
        return a;
    a.base = lw_cast(e, LLVMIntToPtr, lw_lane(e, in->args[LW_ARG_BASE], 0), e->ptr);
    a.limit = lw_lane(e, a.extent, 0);
    /* Only objects are padded for the loads that run past their last element. */
    a.padded = in->args[LW_ARG_BASE]->op == LW_OP_object || in->access.space >= LW_SPACE_SHARED;
    if (!e->plan->request->params->plain && a.padded) {
        a.safe = e->shapes.ranges.in_bounds[in->id];
        a.safe_if_active = a.safe || e->active.in_bounds[in->id];
    }

    lw_offset offset = lw_split_offset(in->args[LW_ARG_OFFSET]);
    a.common = lw_int64(e, 0);
    a.natural = (int64_t)offset.constant >= 0;
    for (unsigned i = 0; i < offset.count; i++) {
        const lw_term *term = &offset.terms[i];
        if (!lw_is_uniform(&e->shapes, term->sum)) {
            a.terms[a.term_count++] = *term;
            continue;
        }
        a.natural &= term->scale <= UINT32_MAX && (term->sum->type == LW_I32 || is_natural(e, term->sum, 3));
        a.common = lw_op2(e, LLVMAdd, a.common, term_offset(e, &a, term, 0, &offset.constant));
    }
    a.common = lw_op2_imm(e, LLVMAdd, a.common, offset.constant);
    if (!e->plan->request->params->plain)
        choose_classes(e, &a);
    a.lanes = lw_possible_lanes(e, &a.lanes_certain);
    if (in->op == LW_OP_store || (in->op == LW_OP_load && !lw_shape_of(e, in->results[0])))
        ignore_idle_lanes(e, &a);
    return a;
}

bool lw_has_stride(const lw_emitter *e, const lw_address *a, unsigned part, int64_t stride)
{
    for (unsigned lane = part * e->lanes + 1; lane < (part + 1) * e->lanes; lane++)
        if (a->anchor[lane] != a->anchor[lane - 1] || a->delta[lane] != a->delta[lane - 1] + stride)
            return false;
    return true;
}

int64_t lw_misalignment(const lw_emitter *e, const lw_address *a, unsigned lane)
{
    const lw_shape *shape = lw_shape_of(e, a->in->args[LW_ARG_OFFSET]);
    unsigned bytes = e->lanes * a->size;
    bool known = a->in->access.space == LW_SPACE_SHARED && a->in->args[LW_ARG_BASE]->op == LW_OP_object &&
                 !a->guessed && a->size == 4 && shape && shape->align >= __builtin_ctz(bytes) &&
                 shape->delta[lane] % a->size == 0;
    return known ? shape->delta[lane] & (bytes - 1) : -1;
}

/* It mostly depends on the limit alone, and is then computed beside that, outside any loop.
 * In a large kernel, so many long-lived values would make LLVM's time quadratic. */
lw_ref lw_room(lw_emitter *e, const lw_address *a, lw_ref from, uint64_t bytes, uint64_t step)
{
    lw_block here = LLVMIsConstant(from) && e->fn->id_count <= SMALL_KERNEL
                        ? lw_enter_definition(e, a->extent)
                        : lw_current_block(e);
    lw_ref left = a->limit;
    if (LLVMIsAConstantInt(from) && LLVMConstIntGetZExtValue(from) < INT64_MAX)
        bytes += LLVMConstIntGetZExtValue(from);
    else
        left = LW_INTRINSIC(e, "llvm.usub.sat", left, from);
    left = LW_INTRINSIC(e, "llvm.usub.sat", lw_op2_imm(e, LLVMAdd, left, step), lw_int64(e, bytes));
    left = lw_op2_imm(e, LLVMUDiv, left, step);
    lw_enter(e, here);
    return left;
}

/* With one index and a range under 2 GiB, an anchor that is in range shows that its class does not wrap. */
static lw_ref check_wraps(lw_emitter *e, const lw_address *a, unsigned anchor)
{
    lw_ref holds = nullptr;
    if (a->term_count == 1 && a->natural && !e->plan->request->large)
        return nullptr;
    for (unsigned i = 0; i < a->term_count; i++) {
        const lw_instr *sum = a->terms[i].sum;
        const lw_shape *shape = (a->guessed ? &e->guesses : &e->shapes)->values[sum->id];
        unsigned lowest = anchor;
        for (unsigned lane = 0; lane < e->width; lane++)
            if (a->anchor[lane] == anchor &&
                lw_signed(sum->type, (uint64_t)shape->delta[lane] - (uint64_t)shape->delta[lowest]) < 0)
                lowest = lane;
        bool implied = lowest == anchor && a->natural && !e->plan->request->large;
        if (sum->type != LW_I32 || implied || lw_range_of(&e->shapes.ranges, sum).low >= 0)
            continue;
        lw_ref index = a->guessed ? lw_guessed_lane(e, sum, lowest) : lw_lane(e, sum, lowest);
        holds = lw_both(e, holds, lw_icmp(e, LLVMIntULT, index, lw_int32(e, UINT32_MAX - 2 * NEAR)));
    }
    return holds;
}

lw_ref lw_check_anchors(lw_emitter *e, const lw_address *a, const int64_t *reach, lw_ref *pointers)
{
    int64_t longest = 0;
    for (unsigned lane = 0; lane < e->width; lane++)
        longest = LW_MAX(longest, reach[lane]);
    bool padded = a->in->access.space != LW_SPACE_CONSTANT && a->classes == 1 && longest <= LW_ARENA_PADDING;
    bool proven = !a->guessed && (a->safe || (a->safe_if_active && padded));
    bool by_index = a->term_count == 1 && a->terms[0].sum->type == LW_I32 && LLVMIsConstant(a->common) &&
                    a->natural && !a->safe_if_active && a->terms[0].scale;
    lw_ref holds = nullptr, highest = nullptr;
    for (unsigned lane = 0; lane < e->width; lane++) {
        if (a->anchor[lane] != lane || !reach[lane])
            continue;
        uint64_t constant = 0;
        lw_ref offset = lw_int64(e, 0);
        for (unsigned i = 0; i < a->term_count; i++)
            offset = lw_op2(e, LLVMAdd, offset, term_offset(e, a, &a->terms[i], lane, &constant));
        offset = lw_op2_imm(e, LLVMAdd, lw_op2(e, LLVMAdd, offset, a->common), constant);
        pointers[lane] = lw_byte_offset(e, a->base, offset);
        if (proven)
            continue;
        lw_ref key = by_index ? widen(e,
                                      a->guessed ? lw_guessed_lane(e, a->terms[0].sum, lane)
                                                 : lw_lane(e, a->terms[0].sum, lane),
                                      false)
                              : offset;
        highest = highest ? LW_INTRINSIC(e, "llvm.umax", highest, key) : key;
        holds = lw_both(e, holds, check_wraps(e, a, lane));
    }
    if (highest) {
        lw_ref end = lw_room(e, a, by_index ? a->common : lw_int64(e, 0), (uint64_t)longest,
                             by_index ? a->terms[0].scale : 1);
        holds = lw_both(e, holds, lw_icmp(e, LLVMIntULT, highest, end));
    }
    for (unsigned i = 0; i < a->term_count && a->guessed; i++)
        holds = lw_both(e, holds, lw_guess_holds(e, a->terms[i].sum));
    if (a->gate)
        holds =
            lw_both(e, holds,
                    LLVMBuildNot(e->ir, lw_any(e, lw_mask_and(e, e->mask, lw_parts(e, a->gate), true)), ""));
    return holds;
}

static lw_ref below(lw_emitter *e, lw_ref vector, lw_ref end)
{
    lw_ref bound = lw_splat(e, lw_cast(e, LLVMTrunc, end, lw_element_type(vector)), e->lanes);
    return lw_from_i1(e, lw_icmp(e, LLVMIntULT, vector, bound));
}

/* The unit of 32-bit indices, or 0 if the offsets need 64 bits. Two terms below 2 GiB cannot overflow. */
static uint64_t index_unit(const lw_emitter *e, const lw_address *a, bool proven)
{
    uint64_t scales = 0;
    if (e->plan->request->large || !a->term_count || !(proven || (a->natural && a->term_count <= 2)))
        return 0;
    for (unsigned i = 0; i < a->term_count; i++) {
        if (a->terms[i].sum->type != LW_I32 || a->terms[i].scale > LARGEST_SCALE || !a->terms[i].scale)
            return 0;
        scales |= a->terms[i].scale;
    }
    return a->term_count == 1 ? scales : scales & -scales;
}

lw_lane_offsets lw_find_lane_offsets(lw_emitter *e, const lw_address *a, uint64_t bytes, bool all_lanes)
{
    bool proven = all_lanes ? a->safe : a->safe_if_active;
    uint64_t unit = index_unit(e, a, proven);
    lw_ref *indices = lw_new_vectors(e), *inside = lw_new_vectors(e);
    lw_lane_offsets out = {unit ? lw_byte_offset(e, a->base, a->common) : a->base, indices,
                           unit ? LW_MIN(unit & -unit, 8) : 1, proven ? nullptr : inside};
    lw_ref end = proven ? nullptr : lw_room(e, a, unit ? a->common : lw_int64(e, 0), bytes, unit ? unit : 1);
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref index = unit ? nullptr : lw_part(e, a->in->args[LW_ARG_OFFSET], p);
        for (unsigned i = 0; i < a->term_count && unit; i++) {
            const lw_term *term = &a->terms[i];
            lw_ref part = lw_part(e, term->sum, p);
            lw_interval range = lw_range_of(all_lanes ? &e->shapes.ranges : &e->active, term->sum);
            uint64_t most = LW_SMALL_RANGE / term->scale;
            if (a->term_count > 1 && !proven && (range.low < 0 || (uint64_t)range.high > most))
                inside[p] = lw_both(e, inside[p], below(e, part, lw_int32(e, most + 1)));
            part = lw_op2_imm(e, LLVMMul, part, term->scale / unit);
            index = index ? lw_op2(e, LLVMAdd, index, part) : part;
        }
        if (!proven)
            inside[p] = lw_both(e, lw_both(e, inside[p], below(e, index, end)),
                                a->gate ? lw_part(e, a->gate, p) : nullptr);
        indices[p] = unit                      ? lw_op2_imm(e, LLVMMul, index, unit / out.scale)
                     : e->plan->request->large ? index
                                               : lw_cast(e, LLVMTrunc, index, e->i32);
    }
    return out;
}

lw_ref lw_indexed_pointer(lw_emitter *e, const lw_lane_offsets *offsets, lw_ref index, uint64_t plus)
{
    lw_ref base = lw_byte_offset_imm(e, offsets->base, plus);
    return LLVMBuildGEP2(e->ir, LLVMIntTypeInContext(e->context, 8 * offsets->scale), base, &index, 1, "");
}

lw_ref lw_all_inside(lw_emitter *e, const lw_lane_offsets *offsets, lw_vectors mask)
{
    if (!offsets->inside || !mask)
        return lw_all(e, offsets->inside);
    return LLVMBuildNot(e->ir, lw_any(e, lw_mask_and(e, mask, offsets->inside, true)), "");
}

void lw_report_stray(lw_emitter *e, const lw_address *a, lw_ref strayed)
{
    if (a->in->access.flags & LW_ACCESS_QUIET)
        return;
    lw_ref flag = lw_byte_offset_imm(e, e->launch, offsetof(lw_launch, out_of_bounds));
    lw_write_memory(e, lw_int32(e, 1), strayed ? lw_pick(e, strayed, flag, lw_scratch(e, 4)) : flag);
}

lw_vectors lw_keep_inside(lw_emitter *e, const lw_address *a, lw_vectors inside)
{
    if (!inside)
        return e->mask;
    lw_report_stray(e, a, lw_any(e, lw_mask_and(e, e->mask, inside, true)));
    return lw_mask_and(e, e->mask, inside, false);
}
