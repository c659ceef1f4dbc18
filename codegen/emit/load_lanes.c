/* Loads whose lanes may lie anywhere: lookups in registers where they are close, and else gathers. */
#include "codegen/emit/load.h"

#include <stdlib.h>

/* One load for each lane fetches all its components. Lanes that need nothing read the start. */
static void read_each_lane(const lw_loader *l, const lw_lane_offsets *offsets, lw_vectors needed,
                           unsigned elements, lw_loaded *out)
{
    lw_emitter *e = l->e;
    lw_type index_type = lw_element_type(offsets->indices[0]) == e->i32 ? LW_I32 : LW_I64;
    lw_ref *indices = lw_new_vectors(e), row = lw_scratch(e, (uint64_t)8 * e->width);
    for (unsigned p = 0; p < e->parts; p++)
        indices[p] = needed ? lw_pick(e, lw_to_i1(e, needed[p]), offsets->indices[p],
                                      lw_int_like(offsets->indices[p], 0))
                            : offsets->indices[p];
    lw_write_row(e, row, index_type, indices);
    lw_part_plan plan = {.length = LW_MIN(elements, e->lanes)};
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref *pieces = LW_NEW(e->arena, lw_ref, (size_t)e->lanes * elements);
        unsigned count = 0;
        for (unsigned lane = 0; lane < e->lanes; lane++) {
            lw_ref index =
                lw_read_memory(e, lw_llvm_type(e, index_type, 0),
                               lw_row_element(e, row, index_type, lw_int32(e, p * e->lanes + lane)));
            plan.first[lane] = (int)(lane * elements);
            for (unsigned done = 0; done < elements; done += plan.length)
                pieces[count++] =
                    lw_read_piece(l, plan.length,
                                  lw_indexed_pointer(e, offsets, lw_cast(e, LLVMZExt, index, e->i64),
                                                     (uint64_t)done * l->size));
        }
        lw_assemble_part(l, &plan, pieces, count, p, out);
    }
}

bool lw_read_table(const lw_loader *l, lw_loaded *out)
{
    lw_emitter *e = l->e;
    const lw_address *a = &l->a;
    unsigned bytes = 4 * e->lanes,
             count = lw_power_of_two_from((unsigned)(a->extent->imm + bytes - 1) / bytes);
    if (!lw_can_look_up(e) || a->size != 4 || !a->padded || !lw_is_const(a->extent) ||
        a->extent->imm > bytes * e->lanes / 2 || !(l->all_lanes ? a->safe : a->safe_if_active) ||
        (a->count > 1 && count > 2 && a->count * count > 64))
        return false;
    lw_lane_offsets offsets = lw_find_lane_offsets(e, a, a->size, l->all_lanes);
    if (offsets.scale < 4 || lw_element_type(offsets.indices[0]) != e->i32)
        return false;
    for (unsigned j = 0; j < a->count; j++) {
        lw_ref table[LW_MAX_VECTOR];
        for (unsigned i = 0; i < count; i++)
            table[i] =
                lw_read_memory(e, lw_part_type(e, a->type),
                               lw_byte_offset_imm(e, offsets.base, (uint64_t)i * bytes + (uint64_t)4 * j));
        for (unsigned p = 0; p < e->parts; p++)
            out->at[j][p] =
                lw_look_up(e, table, count, lw_op2_imm(e, LLVMMul, offsets.indices[p], offsets.scale / 4));
    }
    return true;
}

/* Whether neighbouring lanes tend to have neighbouring values, as coordinates do. */
static bool is_smooth(const lw_emitter *e, const lw_instr *value, unsigned *budget)
{
    const lw_shape *shape = e->guesses.values[value->id];
    if (shape)
        return shape->leader[e->lanes / 4] == 0 &&
               llabs(shape->delta[e->lanes / 4] - shape->delta[0]) <= e->lanes / 2;
    if (!lw_has(value, LW_PURE) || value->op == LW_OP_xor || value->op == LW_OP_shl || !*budget)
        return false;
    --*budget;
    for (unsigned i = value->op == LW_OP_select; i < value->arg_count; i++) {
        const lw_instr *arg = value->args[i];
        bool steps = arg->op == LW_OP_udiv || arg->op == LW_OP_sdiv || lw_is_uniform(&e->shapes, arg);
        if ((value->op == LW_OP_imul && !steps && !lw_equals(value->args[1], 2)) ||
            !is_smooth(e, arg, budget))
            return false;
    }
    return true;
}

lw_block lw_read_nearby(const lw_loader *l, lw_loaded *out)
{
    lw_emitter *e = l->e;
    const lw_address *a = &l->a;
    unsigned budget = 100;
    if (!lw_can_look_up(e) || a->size > 4 || l->all_lanes || a->term_count != 1 ||
        a->terms[0].scale != a->size || !is_smooth(e, a->terms[0].sum, &budget))
        return nullptr;
    lw_lane_offsets offsets = lw_find_lane_offsets(e, a, a->size, false);
    if (offsets.scale != a->size || lw_element_type(offsets.indices[0]) != e->i32 || !a->natural ||
        a->terms[0].sum->type != LW_I32)
        return nullptr;
    lw_ref starts[LW_MAX_PARTS][2], *picks = lw_new_vectors(e), *near = lw_new_vectors(e),
                                    highest = lw_int32(e, 0);
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref indices = offsets.indices[p], within[2], places[2];
        starts[p][0] = lw_extract(e, indices, 0);
        starts[p][1] =
            LW_INTRINSIC(e, "llvm.usub.sat", lw_extract(e, indices, e->lanes - 1), lw_int32(e, e->lanes - 1));
        for (unsigned k = 0; k < 2; k++) {
            places[k] = lw_op2(e, LLVMSub, indices, lw_splat(e, starts[p][k], e->lanes));
            within[k] = lw_icmp(e, LLVMIntULT, places[k], lw_int_like(indices, e->lanes));
            highest = LW_INTRINSIC(e, "llvm.umax", highest, starts[p][k]);
        }
        near[p] = lw_both(e, lw_from_i1(e, lw_op2(e, LLVMOr, within[0], within[1])),
                          a->gate ? lw_part(e, a->gate, p) : nullptr);
        picks[p] = lw_pick(e, within[0], places[0], lw_op2_imm(e, LLVMAdd, places[1], e->lanes));
    }
    lw_ref fits = lw_icmp(e, LLVMIntULT, lw_cast(e, LLVMZExt, highest, e->i64),
                          lw_room(e, a, a->common, (uint64_t)(e->lanes + a->count - 1) * a->size, a->size));
    lw_block far = lw_new_block(e), next = lw_new_block(e);
    LLVMBuildCondBr(e->ir,
                    lw_both(e, fits, LLVMBuildNot(e->ir, lw_any(e, lw_mask_and(e, e->mask, near, true)), "")),
                    next, far);
    lw_enter(e, next);
    for (unsigned j = 0; j < a->count; j++) {
        for (unsigned p = 0; p < e->parts; p++) {
            lw_ref windows[2];
            for (unsigned k = 0; k < 2; k++) {
                lw_ref pointer = lw_indexed_pointer(e, &offsets, lw_cast(e, LLVMZExt, starts[p][k], e->i64),
                                                    (uint64_t)j * a->size);
                windows[k] = lw_cast(
                    e, LLVMZExt,
                    lw_read_memory(e, lw_llvm_type(e, lw_int_type(8 * a->size), e->lanes), pointer), e->i32);
            }
            lw_ref found = lw_cast(e, LLVMTrunc, lw_look_up(e, windows, 2, picks[p]),
                                   LLVMIntTypeInContext(e->context, 8 * a->size));
            out->at[j][p] = lw_reinterpret(e, found, lw_part_type(e, a->type));
        }
    }
    return far;
}

void lw_gather(lw_loader *l, lw_loaded *out)
{
    lw_emitter *e = l->e;

    lw_remark(e, l->a.in, "a load at addresses that are not known to be related is a gather");
    if (e->cold && lw_read_masked(l, false, out))
        return;
    if (l->size < 4)
        lw_load_words(l, 4);
    bool by_instruction = e->gathers_well && l->count == 1;
    unsigned elements = by_instruction ? l->count : lw_power_of_two_from(l->count);
    lw_vectors needed = l->all_lanes ? nullptr : e->mask;
    lw_lane_offsets offsets = lw_find_lane_offsets(e, &l->a, (uint64_t)elements * l->size, l->all_lanes);
    lw_block slow = lw_branch_unless(e, lw_all_inside(e, &offsets, needed));
    for (unsigned p = 0; p < e->parts && by_instruction; p++)
        out->at[0][p] = lw_masked_read(e, lw_part_type(e, l->type),
                                       lw_indexed_pointer(e, &offsets, offsets.indices[p], 0),
                                       lw_to_i1(e, lw_mask_part(e, needed, p)));
    if (!by_instruction)
        read_each_lane(l, &offsets, needed, elements, out);
    lw_unpack_words(l, out);
    if (slow)
        lw_join_paths(l, slow, lw_read_checked, out);
}
