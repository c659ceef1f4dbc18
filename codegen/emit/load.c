/* Picks the form of a load. What fails its test takes a slow path that checks lane by lane. */
#include "codegen/emit/load.h"

void lw_load_words(lw_loader *l, unsigned granule)
{
    l->type = LW_I32;
    l->count = (l->count * l->size + 3) / 4;
    l->size = 4;
    l->granule = granule;
}

void lw_unpack_words(const lw_loader *l, lw_loaded *values)
{
    lw_emitter *e = l->e;
    for (unsigned j = l->a.count; l->size != l->a.size && j-- > 0;) {
        unsigned byte = j * l->a.size;
        for (unsigned p = 0; p < e->parts; p++)
            values->at[j][p] = lw_cast(
                e, LLVMTrunc, lw_op2_imm(e, LLVMLShr, values->at[byte / 4][p], (uint64_t)byte % 4 * 8),
                lw_llvm_type(e, l->a.type, 0));
    }
}

static void read_slowly(const lw_loader *l, lw_loaded *out)
{
    lw_emitter *e = l->e;
    const lw_address *a = &l->a;
    bool one_lane = l->scalars && !a->term_count;
    if (one_lane && a->count == 1) {
        lw_report_stray(e, a, nullptr);
        for (unsigned p = 0; p < e->parts; p++)
            out->at[0][p] = LLVMConstNull(lw_llvm_type(e, a->type, 0));
        return;
    }
    lw_ref rows = lw_access_slowly(e, a,
                                   one_lane       ? LW_ONE_LANE
                                   : l->all_lanes ? LW_ALL_LANES
                                                  : LW_ACTIVE_LANES);
    for (unsigned j = 0; j < a->count; j++) {
        for (unsigned p = 0; p < e->parts; p++) {
            uint64_t element = one_lane ? j : j * e->width + p * e->lanes;
            out->at[j][p] = lw_read_memory(e, lw_llvm_type(e, a->type, l->scalars ? 0 : e->lanes),
                                           lw_byte_offset_imm(e, rows, element * a->size));
        }
    }
}

bool lw_read_masked(const lw_loader *l, bool consecutive, lw_loaded *out)
{
    lw_emitter *e = l->e;
    const lw_address *a = &l->a;
    consecutive &= !a->guessed && a->term_count == 1 && a->terms[0].sum->type == LW_I32 &&
                   !e->plan->request->large && a->natural;
    if (a->count > 1 || l->all_lanes || l->scalars || !e->has_gather ||
        (a->size < 4 && !(consecutive && e->has_masks)))
        return false;
    lw_lane_offsets offsets = lw_find_lane_offsets(e, a, a->size, false);
    lw_vectors mask = lw_keep_inside(e, a, offsets.inside);
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref pointer = lw_indexed_pointer(e, &offsets, offsets.indices[p], 0);
        /* If any lane is in range, the first is at most a few below zero. */
        if (consecutive) {
            lw_ref index = lw_cast(e, LLVMSExt, lw_lane(e, a->terms[0].sum, p * e->lanes), e->i64);
            pointer = lw_byte_offset(e, offsets.base, lw_op2_imm(e, LLVMMul, index, a->terms[0].scale));
        }
        out->at[0][p] =
            lw_masked_read(e, lw_part_type(e, a->type), pointer, lw_to_i1(e, lw_mask_part(e, mask, p)));
    }
    return true;
}

void lw_read_checked(lw_loader *l, lw_loaded *out)
{
    if (!lw_read_masked(l, l->consecutive, out))
        read_slowly(l, out);
}

void lw_join_paths(lw_loader *l, lw_block block, lw_reader_fn *other, lw_loaded *values)
{
    lw_emitter *e = l->e;
    lw_block first = lw_current_block(e), joined = lw_new_block(e);
    lw_loaded others;
    LLVMBuildBr(e->ir, joined);
    uint32_t cold = lw_begin_cold(e, block);
    other(l, &others);
    lw_end_cold(e, cold);
    block = lw_current_block(e);
    LLVMBuildBr(e->ir, joined);
    lw_enter(e, joined);
    for (unsigned j = 0; j < l->a.count; j++)
        for (unsigned p = 0; p < e->parts; p++)
            values->at[j][p] = lw_phi(e, values->at[j][p], first, others.at[j][p], block);
}

lw_block lw_branch_unless(lw_emitter *e, lw_ref fast)
{
    lw_block slow = fast ? lw_new_block(e) : nullptr;
    if (slow)
        lw_expect(e, fast, slow);
    return slow;
}

void lw_emit_load(lw_emitter *e, const lw_instr *in)
{
    lw_order_access(e, in, false);
    lw_loader l = {
        .e = e, .a = lw_find_address(e, in), .all_lanes = lw_shape_of(e, in->results[0]) != nullptr};
    l.type = l.a.type;
    l.size = l.granule = l.a.size;
    l.count = l.a.count;
    lw_loaded values;
    if (!l.a.one_region || e->plan->request->params->plain) {
        lw_remark(e, in, "a load from a buffer that may differ between lanes goes lane by lane");
        read_slowly(&l, &values);
    } else if (!lw_read_spans(&l, &values)) {
        l.a.guessed = false;
        bool in_table = lw_read_table(&l, &values);
        lw_block far = in_table ? nullptr : lw_read_nearby(&l, &values);
        if (far)
            lw_join_paths(&l, far, lw_gather, &values);
        else if (!in_table)
            lw_gather(&l, &values);
    }
    for (unsigned j = 0; j < in->result_count; j++) {
        for (unsigned p = e->parts; p-- > 0;) {
            if (l.scalars)
                lw_define_lane(e, in->results[j], p * e->lanes, values.at[j][p]);
            else
                lw_define_part(e, in->results[j], p, values.at[j][p]);
        }
    }
    lw_order_access(e, in, true);
}
