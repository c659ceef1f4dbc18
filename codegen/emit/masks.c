/* Masks, and the ways to get at single lanes. */
#include "codegen/emit/emit.h"

LLVMTypeRef lw_part_type(lw_emitter *e, lw_type type)
{
    return lw_llvm_type(e, type == LW_BOOL && !e->has_masks ? LW_I32 : type, e->lanes);
}

lw_ref lw_to_i1(lw_emitter *e, lw_ref bools)
{
    return lw_element_type(bools) == e->i1 ? bools : lw_icmp(e, LLVMIntSLT, bools, lw_int_like(bools, 0));
}

lw_ref lw_from_i1(lw_emitter *e, lw_ref bits)
{
    return e->has_masks || !lw_lanes_of(bits) ? bits : lw_cast(e, LLVMSExt, bits, e->i32);
}

lw_ref lw_mask_part(lw_emitter *e, lw_vectors mask, unsigned part)
{
    return mask ? mask[part] : LLVMConstAllOnes(lw_part_type(e, LW_BOOL));
}

lw_vectors lw_mask_and(lw_emitter *e, lw_vectors mask, lw_vectors condition, bool negate)
{
    lw_ref *both = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref part = lw_mask_part(e, condition, p);
        both[p] = lw_both(e, mask ? mask[p] : nullptr, negate ? LLVMBuildNot(e->ir, part, "") : part);
    }
    return both;
}

static lw_ref part_bits(lw_emitter *e, lw_ref part)
{
    return lw_reinterpret(e, lw_to_i1(e, part), LLVMIntTypeInContext(e->context, e->lanes));
}

static lw_ref fold_parts(lw_emitter *e, LLVMOpcode opcode, lw_vectors mask, unsigned count)
{
    if (count == 1)
        return mask[0];
    lw_ref low = fold_parts(e, opcode, mask, count / 2);
    return lw_op2(e, opcode, low, fold_parts(e, opcode, mask + count / 2, count / 2));
}

lw_ref lw_any(lw_emitter *e, lw_vectors mask)
{
    lw_ref bits = part_bits(e, fold_parts(e, LLVMOr, mask, e->parts));
    return lw_icmp(e, LLVMIntNE, bits, lw_int_like(bits, 0));
}

lw_ref lw_all(lw_emitter *e, lw_vectors mask)
{
    if (!mask)
        return nullptr;
    lw_ref bits = part_bits(e, fold_parts(e, LLVMAnd, mask, e->parts));
    return lw_icmp(e, LLVMIntEQ, bits, lw_int_like(bits, UINT64_MAX));
}

uint64_t lw_possible_lanes(const lw_emitter *e, bool *certain)
{
    uint64_t lanes = 0;
    *certain = true;
    for (unsigned lane = 0; lane < e->width; lane++) {
        lw_ref part = e->mask ? e->mask[lane / e->lanes] : nullptr;
        bool known = part && LLVMIsConstant(part);
        *certain &= known || !part;
        lanes |= (uint64_t)!(known && LLVMIsNull(LLVMGetAggregateElement(part, lane % e->lanes))) << lane;
    }
    return lanes;
}

lw_ref lw_mask_bits(lw_emitter *e, lw_vectors mask)
{
    lw_ref bits = lw_int64(e, mask ? 0 : UINT64_MAX >> (64 - e->width));
    for (unsigned p = 0; p < e->parts && mask; p++) {
        lw_ref part = lw_op2_imm(e, LLVMShl, lw_cast(e, LLVMZExt, part_bits(e, mask[p]), e->i64),
                                 (uint64_t)p * e->lanes);
        bits = p ? lw_op2(e, LLVMOr, bits, part) : part;
    }
    return bits;
}

lw_ref lw_if_active(lw_emitter *e, unsigned part, lw_ref yes, lw_ref no)
{
    return e->mask ? lw_pick(e, lw_to_i1(e, e->mask[part]), yes, no) : yes;
}

enum { UNROLLED_WORK = 16 };

/* Runs the whole gang in unrolled steps if all its lanes are active, and else a loop over the mask's bits. */
lw_lane_loop lw_begin_lanes(lw_emitter *e, lw_vectors mask, unsigned work)
{
    lw_lane_loop loop = {.done = lw_new_block(e), .partial = mask ? lw_new_block(e) : nullptr, .steps = 1};
    while (2 * loop.steps * work <= UNROLLED_WORK && 2 * loop.steps <= e->width)
        loop.steps *= 2;
    if (mask) {
        lw_block full = lw_new_block(e);
        loop.bits = lw_mask_bits(e, mask);
        LLVMBuildCondBr(e->ir, lw_icmp(e, LLVMIntEQ, loop.bits, lw_mask_bits(e, nullptr)), full,
                        loop.partial);
        lw_enter(e, full);
    }
    return loop;
}

static void open_loop(lw_emitter *e, lw_lane_loop *loop, lw_ref first, lw_ref enters)
{
    lw_block before = lw_current_block(e);
    loop->head = lw_new_block(e);
    LLVMBuildCondBr(e->ir, enters, loop->head, loop->done);
    lw_enter(e, loop->head);
    loop->counter = LLVMBuildPhi(e->ir, e->i64, "");
    LLVMAddIncoming(loop->counter, &first, &before, 1);
}

static void close_loop(lw_emitter *e, const lw_lane_loop *loop, lw_ref next, uint64_t end)
{
    LLVMAddIncoming(loop->counter, &next, &(lw_block){lw_current_block(e)}, 1);
    LLVMBuildCondBr(e->ir, lw_icmp(e, LLVMIntNE, next, lw_int64(e, end)), loop->head, loop->done);
}

bool lw_next_lane(lw_emitter *e, lw_lane_loop *loop)
{
    unsigned step = loop->step++;
    if (step == 0)
        open_loop(e, loop, lw_int64(e, 0), LLVMConstAllOnes(e->i1));
    if (step < loop->steps) {
        loop->lane = lw_op2_imm(e, LLVMAdd, loop->counter, step);
        return true;
    }
    if (step == loop->steps) {
        close_loop(e, loop, lw_op2_imm(e, LLVMAdd, loop->counter, step), e->width);
        if (loop->partial) {
            lw_enter(e, loop->partial);
            open_loop(e, loop, loop->bits, lw_icmp(e, LLVMIntNE, loop->bits, lw_int64(e, 0)));
            loop->lane = LW_INTRINSIC(e, "llvm.cttz", loop->counter, LLVMConstAllOnes(e->i1));
            return true;
        }
    } else {
        close_loop(e, loop,
                   lw_op2(e, LLVMAnd, loop->counter, lw_op2_imm(e, LLVMAdd, loop->counter, UINT64_MAX)), 0);
    }
    lw_enter(e, loop->done);
    return false;
}

LLVMTypeRef lw_row_type(lw_emitter *e, lw_type type, unsigned lanes)
{
    return lw_llvm_type(e, type == LW_BOOL ? LW_I32 : type, lanes);
}

unsigned lw_row_bytes(lw_type type)
{
    return type == LW_BOOL ? 4 : lw_bytes(type);
}

lw_ref lw_to_row(lw_emitter *e, lw_type type, lw_ref value)
{
    return type == LW_BOOL ? lw_cast(e, LLVMSExt, value, e->i32) : value;
}

lw_ref lw_from_row(lw_emitter *e, lw_type type, lw_ref value)
{
    return type == LW_BOOL && (e->has_masks || !lw_lanes_of(value)) ? lw_to_i1(e, value) : value;
}

static lw_ref row_part(lw_emitter *e, lw_ref row, lw_type type, unsigned part)
{
    return lw_byte_offset_imm(e, row, (uint64_t)part * e->lanes * lw_row_bytes(type));
}

void lw_write_row(lw_emitter *e, lw_ref row, lw_type type, lw_vectors vectors)
{
    for (unsigned p = 0; p < e->parts; p++)
        lw_write_memory(e, lw_to_row(e, type, vectors[p]), row_part(e, row, type, p));
}

lw_vectors lw_read_row(lw_emitter *e, lw_ref row, lw_type type)
{
    lw_ref *vectors = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++)
        vectors[p] = lw_from_row(
            e, type, lw_read_memory(e, lw_row_type(e, type, e->lanes), row_part(e, row, type, p)));
    return vectors;
}

lw_ref lw_row_element(lw_emitter *e, lw_ref row, lw_type type, lw_ref lane)
{
    return LLVMBuildGEP2(e->ir, lw_row_type(e, type, 0), row, &lane, 1, "");
}
