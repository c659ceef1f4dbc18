/* Operations across a gang's lanes. Sums are taken in an order that depends on the subgroup size alone, so
 * that they round alike on every CPU. */
#include "codegen/emit/emit.h"

#include <math.h>

static lw_ref identity(lw_combine combine, lw_ref like)
{
    if (combine >= LW_COMBINE_FADD)
        return lw_real_like(like, combine == LW_COMBINE_FADD   ? -0.0
                                  : combine == LW_COMBINE_FMUL ? 1
                                  : combine == LW_COMBINE_FMIN ? INFINITY
                                                               : -INFINITY);
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(lw_element_type(like)) - 1);
    switch (combine) {
    case LW_COMBINE_IMUL:
        return lw_int_like(like, 1);
    case LW_COMBINE_UMIN:
    case LW_COMBINE_AND:
        return lw_int_like(like, UINT64_MAX);
    case LW_COMBINE_SMIN:
        return lw_int_like(like, sign - 1);
    default:
        return lw_int_like(like, combine == LW_COMBINE_SMAX ? sign : 0);
    }
}

/* Room for one more part after the values, which holds `others`, as the inactive lanes do. */
static lw_ref *active_or(lw_emitter *e, lw_vectors values, lw_ref others)
{
    lw_ref *vectors = LW_NEW(e->arena, lw_ref, e->parts + 1);
    for (unsigned p = 0; p < e->parts; p++)
        vectors[p] = lw_if_active(e, p, values[p], others);
    vectors[e->parts] = others;
    return vectors;
}

lw_vectors lw_reduce_lanes(lw_emitter *e, lw_combine combine, lw_vectors values, unsigned cluster)
{
    lw_ref *vectors = active_or(e, values, identity(combine, values[0]));
    for (unsigned step = cluster / 2; step; step /= 2) {
        int partners[LW_MAX_VECTOR];
        for (unsigned i = 0; i < e->lanes; i++)
            partners[i] = (int)(i ^ step);
        for (unsigned p = 0, other = step / e->lanes; p < e->parts; p++) {
            if (!other)
                vectors[p] =
                    lw_emit_combine(e, combine, vectors[p], lw_permute(e, &vectors[p], partners, e->lanes));
            else if (!(p & other))
                vectors[p] = vectors[p | other] = lw_emit_combine(e, combine, vectors[p], vectors[p | other]);
        }
    }
    return vectors;
}

static lw_ref shifted_up(lw_emitter *e, const lw_ref *vectors, unsigned part, unsigned step)
{
    int indices[LW_MAX_VECTOR];
    for (unsigned i = 0, lane = part * e->lanes; i < e->lanes; i++, lane++)
        indices[i] = (int)(lane >= step ? lane - step : e->width + (lane - step) % e->lanes);
    return lw_permute(e, vectors, indices, e->lanes);
}

lw_vectors lw_scan_lanes(lw_emitter *e, lw_combine combine, lw_vectors values, bool exclusive)
{
    lw_ref *vectors = active_or(e, values, identity(combine, values[0]));
    for (unsigned step = 1; step < e->width; step *= 2)
        for (unsigned p = e->parts; p-- > step / e->lanes;)
            vectors[p] = lw_emit_combine(e, combine, shifted_up(e, vectors, p, step), vectors[p]);
    for (unsigned p = e->parts; exclusive && p-- > 0;) {
        vectors[p] = shifted_up(e, vectors, p, 1);
        /* An empty sum is +0. */
        if (combine == LW_COMBINE_FADD)
            vectors[p] = lw_op2(e, LLVMFAdd, vectors[p], lw_real_like(vectors[p], 0));
    }
    return vectors;
}

static void define_element(lw_emitter *e, const lw_instr *in, lw_vectors vectors, lw_ref lane)
{
    lw_ref element;
    if (LLVMIsAConstantInt(lane)) {
        unsigned known = (unsigned)LLVMConstIntGetZExtValue(lane);
        element = lw_extract(e, vectors[known / e->lanes], known % e->lanes);
    } else {
        lw_ref row = lw_scratch(e, (uint64_t)8 * e->width);
        lw_write_row(e, row, in->type, vectors);
        element = lw_read_memory(e, lw_row_type(e, in->type, 0), lw_row_element(e, row, in->type, lane));
    }
    lw_define_lane(e, in, 0, lw_from_row(e, in->type, element));
}

static lw_ref shuffle_through_memory(lw_emitter *e, lw_type type, lw_ref row, lw_ref lanes)
{
    lw_ref elements[LW_MAX_VECTOR];
    for (unsigned i = 0; i < e->lanes; i++)
        elements[i] =
            lw_read_memory(e, lw_row_type(e, type, 0), lw_row_element(e, row, type, lw_extract(e, lanes, i)));
    return lw_concatenate(e, elements, e->lanes);
}

static lw_vectors shuffle(lw_emitter *e, const lw_instr *in, lw_vectors values)
{
    const lw_shape *shape = lw_shape_of(e, in->args[1]);
    bool known = shape && shape->align < 64 ? (UINT64_C(1) << shape->align) >= e->width : shape != nullptr;
    bool in_registers = lw_can_look_up(e) && lw_row_bytes(in->type) == 4;
    lw_ref *shuffled = lw_new_vectors(e), row = nullptr;
    if (!known && !in_registers) {
        row = lw_scratch(e, (uint64_t)8 * e->width);
        lw_write_row(e, row, in->type, values);
    }
    for (unsigned p = 0; p < e->parts; p++) {
        int indices[LW_MAX_VECTOR];
        for (unsigned i = 0; i < e->lanes && known; i++)
            indices[i] = (int)(shape->delta[p * e->lanes + i] & (e->width - 1));
        if (known)
            shuffled[p] = lw_permute(e, values, indices, e->lanes);
        else if (in_registers)
            shuffled[p] = lw_look_up(e, values, e->parts, lw_part(e, in->args[1], p));
        else
            shuffled[p] = shuffle_through_memory(
                e, in->type, row, lw_op2_imm(e, LLVMAnd, lw_part(e, in->args[1], p), e->width - 1));
    }
    return shuffled;
}

void lw_emit_subgroup(lw_emitter *e, const lw_instr *in)
{
    const lw_instr *value = in->args[0];
    if (in->op == LW_OP_ballot) {
        lw_define_lane(e, in, 0, lw_mask_bits(e, lw_mask_and(e, e->mask, lw_parts(e, value), false)));
        return;
    }
    if (in->op == LW_OP_first && (!e->mask || lw_is_uniform(&e->shapes, value))) {
        lw_define_lane(e, in, 0, lw_lane(e, value, 0));
        return;
    }
    lw_ref *values = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++)
        values[p] = lw_to_row(e, value->type, lw_part(e, value, p));
    if (in->op == LW_OP_first) {
        define_element(e, in, values,
                       LW_INTRINSIC(e, "llvm.cttz", lw_mask_bits(e, e->mask), LLVMConstAllOnes(e->i1)));
        return;
    }
    unsigned detail = (unsigned)(in->imm >> 8);
    lw_vectors results;
    if (in->op == LW_OP_reduce) {
        results = lw_reduce_lanes(e, in->imm & 0xff, values, detail ? LW_MIN(detail, e->width) : e->width);
    } else if (in->op == LW_OP_scan) {
        results = lw_scan_lanes(e, in->imm & 0xff, values, detail);
    } else {
        results = active_or(e, values, LLVMConstNull(LLVMTypeOf(values[0])));
        if (lw_is_uniform(&e->shapes, in)) {
            define_element(e, in, results, lw_op2_imm(e, LLVMAnd, lw_lane(e, in->args[1], 0), e->width - 1));
            return;
        }
        results = shuffle(e, in, results);
    }
    for (unsigned p = 0; p < e->parts; p++)
        lw_define_part(e, in, p, lw_from_row(e, in->type, results[p]));
}
