/* Loads whose lanes lie at known distances: vector loads and shuffles behind one scalar test. Reading does no
 * harm, so these ignore the mask, and may read more than they need as long as that is in range. */
#include "codegen/emit/load.h"

#include <string.h>

enum { MOST_CLASSES = 16, WIDEST_GAP = 8 };

/* Lanes that lie close together and are not a whole number of words apart need a finer shuffle. */
static unsigned word_granule(const lw_loader *l)
{
    const lw_address *a = &l->a;
    int64_t gaps = 4;
    for (unsigned i = 0; i < l->e->width; i++)
        for (unsigned k = 0; k < l->e->width; k++)
            if (a->anchor[i] == a->anchor[k] && a->delta[k] > a->delta[i] &&
                a->delta[k] <= a->delta[i] + WIDEST_GAP * INT64_C(4))
                gaps |= a->delta[k] - a->delta[i];
    return (unsigned)(gaps & -gaps);
}

static void sort_lanes(const lw_address *a, unsigned first, unsigned count, unsigned *order)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned lane = first + i, k = i;
        for (; k && (a->anchor[order[k - 1]] != a->anchor[lane] ? a->anchor[order[k - 1]] > a->anchor[lane]
                                                                : a->delta[order[k - 1]] > a->delta[lane]);
             k--)
            order[k] = order[k - 1];
        order[k] = lane;
    }
}

/* Lanes that lie close together form a segment, and each segment is cut into pieces of one length. */
static lw_part_plan plan_part(const lw_loader *l, unsigned part, int64_t *reach)
{
    const lw_address *a = &l->a;
    unsigned lanes = l->e->lanes, order[LW_MAX_VECTOR], segment[LW_MAX_VECTOR],
             last = part * lanes + lanes - 1;
    int64_t size = l->granule, bytes = (int64_t)l->size * l->count;
    bool aligns = l->e->plan->side_by_side && lw_misalignment(l->e, a, part * lanes) >= 0;
    lw_part_plan plan = {.consecutive = l->scalars || (lw_has_stride(l->e, a, part, l->size) &&
                                                       !(aligns && lw_misalignment(l->e, a, part * lanes)))};
    if (plan.consecutive) {
        reach[a->anchor[last]] = LW_MAX(reach[a->anchor[last]], a->delta[last] + bytes);
        return plan;
    }
    sort_lanes(a, part * lanes, lanes, order);
    int64_t longest = bytes;
    for (unsigned i = 0; i < lanes; i++) {
        int64_t step = i ? a->delta[order[i]] - a->delta[order[i - 1]] : 0;
        bool joins = i && a->anchor[order[i]] == a->anchor[order[i - 1]] && step % size == 0 &&
                     step <= LW_MAX(WIDEST_GAP * (int64_t)l->size, 2 * bytes);
        segment[i] = joins ? segment[i - 1] : order[i];
        longest = LW_MAX(longest, a->delta[order[i]] + bytes - a->delta[segment[i]]);
    }
    plan.length = LW_MIN(lw_power_of_two_from((unsigned)(longest / size)), lanes * l->size / l->granule);
    int64_t covered = 0, origin = 0;
    for (unsigned i = 0; i < lanes; i++) {
        unsigned anchor = a->anchor[order[i]];
        if (segment[i] == order[i]) {
            covered = a->delta[order[i]] -
                      (aligns && plan.length == lanes ? LW_MAX(lw_misalignment(l->e, a, order[i]), 0) : 0);
            origin = covered - (int64_t)plan.pieces.count * plan.length * size;
        }
        for (; covered < a->delta[order[i]] + bytes; covered += plan.length * size)
            LW_PUSH(l->e->arena, plan.pieces, (lw_piece){anchor, covered});
        plan.first[order[i] % lanes] = (int)((a->delta[order[i]] - origin) / size);
        reach[anchor] =
            LW_MAX(reach[anchor], a->padded ? a->delta[order[i]] + (int64_t)a->size * a->count : covered);
    }
    return plan;
}

void lw_assemble_part(const lw_loader *l, const lw_part_plan *plan, const lw_ref *pieces,
                      unsigned piece_count, unsigned part, lw_loaded *out)
{
    lw_emitter *e = l->e;
    unsigned fine = l->size / l->granule, per_vector = e->lanes * fine / plan->length,
             count = (piece_count + per_vector - 1) / per_vector;
    lw_ref *vectors = LW_NEW(e->arena, lw_ref, count);
    for (unsigned i = 0; i < count; i++)
        vectors[i] = lw_concatenate(e, pieces + (size_t)i * per_vector, per_vector);
    bool structs = fine == 1 && count <= LW_MAX_COMPONENTS && count >= l->count && count % 2 == 0;
    for (unsigned lane = 0; lane < e->lanes; lane++)
        structs &= plan->first[lane] == (int)(lane * count);
    if (structs)
        lw_deinterleave(e, vectors, count);
    for (unsigned j = 0; j < l->count; j++) {
        int indices[LW_MAX_LANES];
        for (unsigned i = 0; i < e->lanes * fine; i++)
            indices[i] = plan->first[i / fine] + (int)(j * fine + i % fine);
        out->at[j][part] = structs ? vectors[j]
                                   : lw_reinterpret(e, lw_permute(e, vectors, indices, e->lanes * fine),
                                                    lw_part_type(e, l->type));
    }
}

lw_ref lw_read_piece(const lw_loader *l, unsigned length, lw_ref pointer)
{
    lw_type type = l->granule == l->size ? l->type : lw_int_type(8 * l->granule);
    return lw_read_memory(l->e, lw_llvm_type(l->e, type, length == 1 ? 0 : length), pointer);
}

static void read_part(const lw_loader *l, const lw_part_plan *plan, const lw_ref *pointers, unsigned part,
                      lw_loaded *out)
{
    lw_emitter *e = l->e;
    if (plan->consecutive) {
        unsigned lane = part * e->lanes;
        for (unsigned j = 0; j < l->count; j++)
            out->at[j][part] =
                lw_read_memory(e, lw_llvm_type(e, l->type, l->scalars ? 0 : e->lanes),
                               lw_byte_offset_imm(e, pointers[l->a.anchor[lane]],
                                                  (uint64_t)l->a.delta[lane] + (uint64_t)j * l->size));
        return;
    }
    lw_ref *pieces = LW_NEW(e->arena, lw_ref, plan->pieces.count + LW_MAX_LANES);
    for (unsigned i = 0; i < plan->pieces.count; i++)
        pieces[i] = lw_read_piece(l, plan->length,
                                  lw_byte_offset_imm(e, pointers[plan->pieces.items[i].anchor],
                                                     (uint64_t)plan->pieces.items[i].start));
    lw_assemble_part(l, plan, pieces, plan->pieces.count, part, out);
}

static void read_after_wrong_guess(lw_loader *l, lw_loaded *out)
{
    l->a.guessed = l->consecutive = false;
    lw_block far = l->a.count == 1 ? lw_read_nearby(l, out) : nullptr;
    if (far)
        lw_join_paths(l, far, lw_read_checked, out);
    else
        lw_read_checked(l, out);
}

/* The last trip of a loop over a short vector often leaves the upper lanes idle, and past its end. */
static void read_first_half(lw_loader *l, lw_loaded *out)
{
    lw_emitter *e = l->e;
    lw_ref *upper = lw_new_vectors(e), pointers[LW_MAX_LANES];
    for (unsigned p = 0; p < e->parts; p++)
        upper[p] = e->mask[p | e->parts / 2];
    lw_block other = lw_new_block(e);
    lw_ref idle = LLVMBuildNot(e->ir, lw_any(e, upper), "");
    lw_expect(e, lw_both(e, idle, lw_check_anchors(e, &l->a, l->half_reach, pointers)), other);
    for (unsigned p = 0; p < e->parts; p++) {
        if (p < e->parts / 2)
            read_part(l, &l->plans[p], pointers, p, out);
        for (unsigned j = 0; j < l->count && p >= e->parts / 2; j++)
            out->at[j][p] = LLVMConstNull(lw_part_type(e, l->type));
    }
    lw_unpack_words(l, out);
    lw_join_paths(l, other, l->a.guessed ? read_after_wrong_guess : lw_read_checked, out);
}

static bool is_one_run(const lw_loader *l, bool consecutive)
{
    const lw_address *a = &l->a;
    if (a->guessed || a->gate || a->classes != 1 || a->anchor[0] != 0)
        return false;
    for (unsigned lane = 0; lane < l->e->width && consecutive; lane++)
        consecutive = a->delta[lane] == (int64_t)lane * a->size;
    return consecutive || (l->scalars && !a->term_count);
}

/* The slow path makes a checked copy of the run, and both paths then load from one pointer. Those loads can
 * wait until their values are needed, where values from two paths would all be in registers at once. */
static lw_ref copy_if_stray(const lw_loader *l, lw_ref pointer, lw_block slow)
{
    lw_emitter *e = l->e;
    lw_block fast = lw_current_block(e), joined = lw_new_block(e);
    LLVMBuildBr(e->ir, joined);
    uint32_t cold = lw_begin_cold(e, slow);
    lw_ref copy = lw_access_slowly(e, &l->a, l->scalars ? LW_ONE_LANE : LW_ALL_LANES);
    /* The first row is the run's start, and the last lane of each other row continues it. */
    for (unsigned j = 1; j < l->count && !l->scalars; j++) {
        lw_ref last = lw_read_memory(e, lw_llvm_type(e, l->type, 0),
                                     lw_row_element(e, copy, l->type, lw_int32(e, (j + 1) * e->width - 1)));
        lw_write_memory(e, last, lw_row_element(e, copy, l->type, lw_int32(e, e->width + j - 1)));
    }
    lw_end_cold(e, cold);
    LLVMBuildBr(e->ir, joined);
    lw_enter(e, joined);
    return lw_phi(e, pointer, fast, copy, slow);
}

bool lw_read_spans(lw_loader *l, lw_loaded *out)
{
    lw_emitter *e = l->e;
    if (!l->a.classes || l->a.classes > MOST_CLASSES)
        return false;
    l->scalars = !l->a.guessed && lw_fits_scalars(e, lw_shape_of(e, l->a.in->results[0]));
    for (unsigned p = 0; p < e->parts; p++)
        l->scalars &= lw_has_stride(e, &l->a, p, 0);
    if (l->size < 4 && !l->scalars && !lw_has_stride(e, &l->a, 0, l->size))
        lw_load_words(l, word_granule(l));

    lw_part_plan *plans = LW_NEW(e->arena, lw_part_plan, e->parts);
    int64_t reach[LW_MAX_LANES] = {0};
    lw_ref pointers[LW_MAX_LANES];
    bool consecutive = !l->scalars && l->size == l->a.size;
    for (unsigned p = 0; p < e->parts; p++) {
        if (p == e->parts / 2)
            memcpy(l->half_reach, reach, sizeof reach);
        plans[p] = plan_part(l, p, reach);
        consecutive &= lw_has_stride(e, &l->a, p, l->size);
    }
    if (plans[0].pieces.count * 2 > e->lanes && plans[0].length == 1)
        lw_remark(e, l->a.in, "a load whose lanes lie far apart reads them one by one");
    lw_block slow = lw_branch_unless(e, lw_check_anchors(e, &l->a, reach, pointers));
    lw_prefetch(e, &l->a, reach, pointers);
    if (slow && l->count > 1 && is_one_run(l, consecutive)) {
        pointers[0] = copy_if_stray(l, pointers[0], slow);
        slow = nullptr;
    }
    for (unsigned p = 0; p < e->parts; p++)
        read_part(l, &plans[p], pointers, p, out);
    lw_unpack_words(l, out);
    l->consecutive = consecutive;
    l->plans = plans;
    bool may_idle =
        e->mask && e->parts > 1 && e->fn->uses_subgroups && !l->all_lanes && l->a.size * l->a.count >= 8;
    if (slow)
        lw_join_paths(l, slow,
                      may_idle       ? read_first_half
                      : l->a.guessed ? read_after_wrong_guess
                                     : lw_read_checked,
                      out);
    return true;
}
