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
        both[p] = lw_both(e, mask ? mask[p] : NULL, negate ? LLVMBuildNot(e->ir, part, "") : part);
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
        return NULL;
    lw_ref bits = part_bits(e, fold_parts(e, LLVMAnd, mask, e->parts));
    return lw_icmp(e, LLVMIntEQ, bits, lw_int_like(bits, UINT64_MAX));
}

lw_ref lw_mask_bits(lw_emitter *e, lw_vectors mask)
{
    lw_ref bits = lw_int64(e, mask ? 0 : UINT64_MAX >> (64 - e->width));
    for (unsigned p = 0; p < e->parts && mask; p++) {
        lw_ref part = lw_op2_imm(e, LLVMShl, lw_cast(e, LLVMZExt, part_bits(e, mask[p]), e->i64), (uint64_t)p * e->lanes);
        bits = p ? lw_op2(e, LLVMOr, bits, part) : part;
    }
    return bits;
}

lw_ref lw_if_active(lw_emitter *e, unsigned part, lw_ref yes, lw_ref no)
{
    return e->mask ? lw_pick(e, lw_to_i1(e, e->mask[part]), yes, no) : yes;
}

lw_lane_loop lw_begin_lanes(lw_emitter *e, lw_ref bits)
{
    lw_block before = lw_current_block(e);
    lw_lane_loop loop = {.head = lw_new_block(e)};
    LLVMBuildBr(e->ir, loop.head);
    lw_enter(e, loop.head);
    loop.bits = LLVMBuildPhi(e->ir, e->i64, "");
    LLVMAddIncoming(loop.bits, &bits, &before, 1);
    loop.lane = LW_INTRINSIC(e, "llvm.cttz", loop.bits, LLVMConstAllOnes(e->i1));
    return loop;
}

void lw_end_lanes(lw_emitter *e, lw_lane_loop loop)
{
    lw_ref rest = lw_op2(e, LLVMAnd, loop.bits, lw_op2_imm(e, LLVMAdd, loop.bits, UINT64_MAX));
    lw_block last = lw_current_block(e), after = lw_new_block(e);
    LLVMAddIncoming(loop.bits, &rest, &last, 1);
    LLVMBuildCondBr(e->ir, lw_icmp(e, LLVMIntNE, rest, lw_int64(e, 0)), loop.head, after);
    lw_enter(e, after);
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
        vectors[p] = lw_from_row(e, type, lw_read_memory(e, lw_row_type(e, type, e->lanes), row_part(e, row, type, p)));
    return vectors;
}

lw_ref lw_row_element(lw_emitter *e, lw_ref row, lw_type type, lw_ref lane)
{
    return LLVMBuildGEP2(e->ir, lw_row_type(e, type, 0), row, &lane, 1, "");
}
