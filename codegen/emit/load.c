/* Loads. Where lanes lie at known distances, they are vector loads and shuffles behind one scalar test.
 * Reading does no harm, so these ignore the mask, and may read more than they need as long as that is in
 * range. Else each lane loads for itself. What fails the test takes a slow path that checks lane by lane. */
#include "codegen/emit/address.h"

#include <stdlib.h>

enum { MOST_CLASSES = 16, WIDEST_GAP = 8 };

typedef struct piece {
    unsigned anchor;
    int64_t start;
} piece;

/* The vector loads for one part. Component j of lane l is element first[l] + j of them, laid end to end. */
typedef struct part_plan {
    bool consecutive; /* then there are no pieces: each component is one load */
    unsigned length;  /* of a piece, in elements */
    LW_LIST(piece) pieces;
    int first[LW_MAX_VECTOR];
} part_plan;

typedef struct loader {
    lw_emitter *e;
    lw_address a;
    lw_type type; /* what is loaded: small components travel in whole words, where their places allow */
    unsigned size, count;
    unsigned granule; /* bytes of the elements that are shuffled, which may be less than a word */
    bool scalars;     /* all lanes of a part have one address, and the results are scalars */
    bool consecutive;
    bool all_lanes; /* the results have a shape, which must hold in inactive lanes too */
} loader;

/* Values by component and part. */
typedef struct loaded {
    lw_ref at[LW_MAX_COMPONENTS][LW_MAX_PARTS];
} loaded;

static unsigned power_of_two_from(unsigned value)
{
    return value <= 1 ? 1 : 2U << (31 - __builtin_clz(value - 1));
}

static void use_words(loader *l, unsigned granule)
{
    l->type = LW_I32;
    l->count = (l->count * l->size + 3) / 4;
    l->size = 4;
    l->granule = granule;
}

/* Lanes that lie close together and are not a whole number of words apart need a finer shuffle. */
static unsigned word_granule(const loader *l)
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

static void unpack_words(const loader *l, loaded *values)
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
static part_plan plan_part(const loader *l, unsigned part, int64_t *reach)
{
    const lw_address *a = &l->a;
    unsigned lanes = l->e->lanes, order[LW_MAX_VECTOR], segment[LW_MAX_VECTOR],
             last = part * lanes + lanes - 1;
    int64_t size = l->granule, bytes = (int64_t)l->size * l->count;
    bool aligns = l->e->plan->side_by_side && lw_misalignment(l->e, a, part * lanes) >= 0;
    part_plan plan = {.consecutive = l->scalars || (lw_has_stride(l->e, a, part, l->size) &&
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
    plan.length = LW_MIN(power_of_two_from((unsigned)(longest / size)), lanes * l->size / l->granule);
    int64_t covered = 0, origin = 0;
    for (unsigned i = 0; i < lanes; i++) {
        unsigned anchor = a->anchor[order[i]];
        if (segment[i] == order[i]) {
            covered = a->delta[order[i]] -
                      (aligns && plan.length == lanes ? LW_MAX(lw_misalignment(l->e, a, order[i]), 0) : 0);
            origin = covered - (int64_t)plan.pieces.count * plan.length * size;
        }
        for (; covered < a->delta[order[i]] + bytes; covered += plan.length * size)
            LW_PUSH(l->e->arena, plan.pieces, (piece){anchor, covered});
        plan.first[order[i] % lanes] = (int)((a->delta[order[i]] - origin) / size);
        reach[anchor] =
            LW_MAX(reach[anchor], a->padded ? a->delta[order[i]] + (int64_t)a->size * a->count : covered);
    }
    return plan;
}

/* Sorts the elements of the loaded pieces into one vector for each component. */
static void assemble(const loader *l, const part_plan *plan, const lw_ref *pieces, unsigned piece_count,
                     unsigned part, loaded *out)
{
    lw_emitter *e = l->e;
    unsigned fine = l->size / l->granule, per_vector = e->lanes * fine / plan->length,
             count = (piece_count + per_vector - 1) / per_vector;
    lw_ref *vectors = LW_NEW(e->arena, lw_ref, count);
    for (unsigned i = 0; i < count; i++)
        vectors[i] = lw_concatenate(e, pieces + (size_t)i * per_vector, per_vector);
    bool structs = fine == 1 && count <= LW_MAX_COMPONENTS && count >= l->count && (count & (count - 1)) == 0;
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

static lw_ref read_piece(const loader *l, unsigned length, lw_ref pointer)
{
    lw_type type = l->granule == l->size ? l->type : lw_int_type(8 * l->granule);
    return lw_read_memory(l->e, lw_llvm_type(l->e, type, length == 1 ? 0 : length), pointer);
}

static void read_part(const loader *l, const part_plan *plan, const lw_ref *pointers, unsigned part,
                      loaded *out)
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
        pieces[i] = read_piece(l, plan->length,
                               lw_byte_offset_imm(e, pointers[plan->pieces.items[i].anchor],
                                                  (uint64_t)plan->pieces.items[i].start));
    assemble(l, plan, pieces, plan->pieces.count, part, out);
}

static void read_slowly(const loader *l, loaded *out)
{
    lw_emitter *e = l->e;
    const lw_address *a = &l->a;
    bool one_lane = l->scalars && !a->term_count;
    if (one_lane && a->count == 1) {
        lw_report_stray(e, a, NULL);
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

/* A masked load or a gather checks each lane in a few instructions, which spares the call. */
static bool read_masked(const loader *l, bool consecutive, loaded *out)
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

typedef void reader_fn(loader *l, loaded *out);

/* Emits `other` at `block`, for where the path so far does not apply, and joins their values. */
static void join_paths(loader *l, lw_block block, reader_fn *other, loaded *values)
{
    lw_emitter *e = l->e;
    lw_block first = lw_current_block(e), joined = lw_new_block(e);
    loaded others;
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

static lw_block read_nearby(const loader *l, loaded *out);

static void read_checked(loader *l, loaded *out)
{
    if (!read_masked(l, l->consecutive, out))
        read_slowly(l, out);
}

static void read_after_wrong_guess(loader *l, loaded *out)
{
    l->a.guessed = l->consecutive = false;
    lw_block far = l->a.count == 1 ? read_nearby(l, out) : NULL;
    if (far)
        join_paths(l, far, read_checked, out);
    else
        read_checked(l, out);
}

static lw_block branch_unless(lw_emitter *e, lw_ref fast)
{
    lw_block slow = fast ? lw_new_block(e) : NULL;
    if (slow)
        lw_expect(e, fast, slow);
    return slow;
}

static bool is_one_run(const loader *l, bool consecutive)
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
static lw_ref copy_if_stray(const loader *l, lw_ref pointer, lw_block slow)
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

static bool read_spans(loader *l, loaded *out)
{
    lw_emitter *e = l->e;
    if (!l->a.classes || l->a.classes > MOST_CLASSES)
        return false;
    l->scalars = !l->a.guessed && lw_fits_scalars(e, lw_shape_of(e, l->a.in->results[0]));
    for (unsigned p = 0; p < e->parts; p++)
        l->scalars &= lw_has_stride(e, &l->a, p, 0);
    if (l->size < 4 && !l->scalars && !lw_has_stride(e, &l->a, 0, l->size))
        use_words(l, word_granule(l));

    part_plan plans[LW_MAX_PARTS];
    int64_t reach[LW_MAX_LANES] = {0};
    lw_ref pointers[LW_MAX_LANES];
    bool consecutive = !l->scalars && l->size == l->a.size;
    for (unsigned p = 0; p < e->parts; p++) {
        plans[p] = plan_part(l, p, reach);
        consecutive &= lw_has_stride(e, &l->a, p, l->size);
    }
    if (plans[0].pieces.count * 2 > e->lanes && plans[0].length == 1)
        lw_remark(e, l->a.in, "a load whose lanes lie far apart reads them one by one");
    lw_block slow = branch_unless(e, lw_check_anchors(e, &l->a, reach, pointers));
    if (slow && l->count > 1 && is_one_run(l, consecutive)) {
        pointers[0] = copy_if_stray(l, pointers[0], slow);
        slow = NULL;
    }
    for (unsigned p = 0; p < e->parts; p++)
        read_part(l, &plans[p], pointers, p, out);
    unpack_words(l, out);
    l->consecutive = consecutive;
    if (slow)
        join_paths(l, slow, l->a.guessed ? read_after_wrong_guess : read_checked, out);
    return true;
}

/* One load for each lane fetches all its components. Lanes that need nothing read the start. */
static void read_each_lane(const loader *l, const lw_lane_offsets *offsets, lw_vectors needed,
                           unsigned elements, loaded *out)
{
    lw_emitter *e = l->e;
    lw_type index_type = lw_element_type(offsets->indices[0]) == e->i32 ? LW_I32 : LW_I64;
    lw_ref *indices = lw_new_vectors(e), row = lw_scratch(e, (uint64_t)8 * e->width);
    for (unsigned p = 0; p < e->parts; p++)
        indices[p] = needed ? lw_pick(e, lw_to_i1(e, needed[p]), offsets->indices[p],
                                      lw_int_like(offsets->indices[p], 0))
                            : offsets->indices[p];
    lw_write_row(e, row, index_type, indices);
    part_plan plan = {.length = LW_MIN(elements, e->lanes)};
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
                    read_piece(l, plan.length,
                               lw_indexed_pointer(e, offsets, lw_cast(e, LLVMZExt, index, e->i64),
                                                  (uint64_t)done * l->size));
        }
        assemble(l, &plan, pieces, count, p, out);
    }
}

/* A small table is held in registers. */
static bool read_table(const loader *l, loaded *out)
{
    lw_emitter *e = l->e;
    const lw_address *a = &l->a;
    unsigned bytes = 4 * e->lanes, count = power_of_two_from((unsigned)(a->extent->imm + bytes - 1) / bytes);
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

/* Lanes that all lie within a vector's length after the first, or before the last, take two loads and a
 * shuffle. That serves resampling, clamped edges and the end of a row. Returns where the others go. */
static lw_block read_nearby(const loader *l, loaded *out)
{
    lw_emitter *e = l->e;
    const lw_address *a = &l->a;
    unsigned budget = 100;
    if (!lw_can_look_up(e) || a->size > 4 || l->all_lanes || a->term_count != 1 ||
        a->terms[0].scale != a->size || !is_smooth(e, a->terms[0].sum, &budget))
        return NULL;
    lw_lane_offsets offsets = lw_find_lane_offsets(e, a, a->size, false);
    if (offsets.scale != a->size || lw_element_type(offsets.indices[0]) != e->i32 || !a->natural ||
        a->terms[0].sum->type != LW_I32)
        return NULL;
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
                          a->gate ? lw_part(e, a->gate, p) : NULL);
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

static void gather(loader *l, loaded *out)
{
    lw_emitter *e = l->e;

    lw_remark(e, l->a.in, "a load at addresses that are not known to be related is a gather");
    if (e->cold && read_masked(l, false, out))
        return;
    if (l->size < 4)
        use_words(l, 4);
    bool by_instruction = e->gathers_well && l->count == 1;
    unsigned elements = by_instruction ? l->count : power_of_two_from(l->count);
    lw_vectors needed = l->all_lanes ? NULL : e->mask;
    lw_lane_offsets offsets = lw_find_lane_offsets(e, &l->a, (uint64_t)elements * l->size, l->all_lanes);
    lw_block slow = branch_unless(e, lw_all_inside(e, &offsets, needed));
    for (unsigned p = 0; p < e->parts && by_instruction; p++)
        out->at[0][p] = lw_masked_read(e, lw_part_type(e, l->type),
                                       lw_indexed_pointer(e, &offsets, offsets.indices[p], 0),
                                       lw_to_i1(e, lw_mask_part(e, needed, p)));
    if (!by_instruction)
        read_each_lane(l, &offsets, needed, elements, out);
    unpack_words(l, out);
    if (slow)
        join_paths(l, slow, read_checked, out);
}

void lw_emit_load(lw_emitter *e, const lw_instr *in)
{
    lw_order_access(e, in, false);
    loader l = {.e = e, .a = lw_find_address(e, in), .all_lanes = lw_shape_of(e, in->results[0]) != NULL};
    l.type = l.a.type;
    l.size = l.granule = l.a.size;
    l.count = l.a.count;
    loaded values;
    if (!l.a.one_region || e->plan->request->params->plain) {
        lw_remark(e, in, "a load from a buffer that may differ between lanes goes lane by lane");
        read_slowly(&l, &values);
    } else if (!read_spans(&l, &values)) {
        l.a.guessed = false;
        bool in_table = read_table(&l, &values);
        lw_block far = in_table ? NULL : read_nearby(&l, &values);
        if (far)
            join_paths(&l, far, gather, &values);
        else if (!in_table)
            gather(&l, &values);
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
