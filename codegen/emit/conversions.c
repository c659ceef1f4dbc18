/* Conversions between types. */
#include "codegen/emit/emit.h"

#include <math.h>

static lw_ref to_integer(lw_emitter *e, lw_type type, bool is_signed, lw_ref x)
{
    double end = ldexp(1, (int)lw_bits(type) - is_signed);
    lw_ref least = lw_real_like(x, is_signed ? -end : 0);
    lw_ref raised = lw_pick(e, LLVMBuildFCmp(e->ir, LLVMRealOGT, x, least, ""), x, least);
    lw_ref integer = lw_cast(e, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, lw_llvm_type(e, type, 0));
    integer = lw_pick(e, LLVMBuildFCmp(e->ir, LLVMRealOGE, x, lw_real_like(x, end), ""),
                      lw_int_like(integer, lw_ones(type) >> is_signed), integer);
    return is_signed
               ? lw_pick(e, LLVMBuildFCmp(e->ir, LLVMRealORD, x, x, ""), integer, lw_int_like(integer, 0))
               : integer;
}

/* x86-64-v2 has no instructions for halves. Scaling by 2^112 moves the exponent, and normalizes denormals. */
static lw_ref from_half_by_hand(lw_emitter *e, lw_ref half)
{
    LLVMTypeRef f32 = lw_llvm_type(e, LW_F32, 0);
    lw_ref bits = lw_cast(e, LLVMZExt, half, e->i32), magnitude = lw_op2_imm(e, LLVMAnd, bits, 0x7fff);
    lw_ref moved = lw_cast(e, LLVMBitCast, lw_op2_imm(e, LLVMShl, magnitude, 13), f32);
    lw_ref scaled = lw_cast(e, LLVMBitCast, lw_op2(e, LLVMFMul, moved, lw_real_like(moved, 0x1p112)), e->i32);
    lw_ref special = lw_icmp(e, LLVMIntSGE, magnitude, lw_int_like(bits, 0x7c00));
    scaled = lw_pick(e, special, lw_op2_imm(e, LLVMOr, scaled, 0x7f800000), scaled);
    return lw_cast(e, LLVMBitCast,
                   lw_op2(e, LLVMOr, scaled, lw_op2_imm(e, LLVMShl, lw_op2(e, LLVMXor, bits, magnitude), 16)),
                   f32);
}

/* Adding 0.5 rounds what becomes a denormal at the right place; the others round in integers. */
static lw_ref to_half_by_hand(lw_emitter *e, lw_ref x)
{
    lw_ref bits = lw_cast(e, LLVMBitCast, x, e->i32), magnitude = lw_op2_imm(e, LLVMAnd, bits, 0x7fffffff);
    lw_ref shifted = lw_op2(e, LLVMFAdd, LW_INTRINSIC(e, "llvm.fabs", x), lw_real_like(x, 0.5));
    lw_ref denormal = lw_op2_imm(e, LLVMSub, lw_cast(e, LLVMBitCast, shifted, e->i32), 0x3f000000);
    lw_ref odd = lw_op2_imm(e, LLVMAnd, lw_op2_imm(e, LLVMLShr, magnitude, 13), 1);
    lw_ref half = lw_op2_imm(
        e, LLVMLShr, lw_op2(e, LLVMAdd, lw_op2_imm(e, LLVMSub, magnitude, 0x38000000 - 0xfff), odd), 13);
    half = lw_pick(e, lw_icmp(e, LLVMIntSLT, magnitude, lw_int_like(bits, 0x38800000)), denormal, half);
    half = LW_INTRINSIC(e, "llvm.umin", half, lw_int_like(bits, 0x7c00));
    half = lw_pick(e, lw_icmp(e, LLVMIntSGT, magnitude, lw_int_like(bits, 0x7f800000)),
                   lw_int_like(bits, 0x7e00), half);
    half = lw_op2(e, LLVMOr, half, lw_op2_imm(e, LLVMLShr, lw_op2(e, LLVMXor, bits, magnitude), 16));
    return lw_cast(e, LLVMTrunc, half, lw_llvm_type(e, LW_I16, 0));
}

lw_ref lw_emit_conversion(lw_emitter *e, const lw_instr *in, lw_ref x)
{
    static const LLVMOpcode casts[LW_OP_COUNT] = {[LW_OP_sext] = LLVMSExt,
                                                  [LW_OP_trunc] = LLVMTrunc,
                                                  [LW_OP_bitcast] = LLVMBitCast,
                                                  [LW_OP_utof] = LLVMUIToFP,
                                                  [LW_OP_stof] = LLVMSIToFP};
    LLVMTypeRef type = lw_llvm_type(e, in->type, 0), half = LLVMHalfTypeInContext(e->context);
    bool has_halves = e->target->isa != LW_ISA_X86_64_V2;
    if (casts[in->op])
        return lw_cast(e, casts[in->op], x, type);
    switch (in->op) {
    case LW_OP_zext:
        return lw_cast(e, LLVMZExt, in->args[0]->type == LW_BOOL ? lw_to_i1(e, x) : x, type);
    case LW_OP_ftou:
    case LW_OP_ftos:
        return to_integer(e, in->type, in->op == LW_OP_ftos, x);
    case LW_OP_ftos_fit:
        return LLVMBuildFreeze(e->ir, lw_cast(e, LLVMFPToSI, x, type), "");
    case LW_OP_fconvert:
        return lw_cast(e, in->type == LW_F64 ? LLVMFPExt : LLVMFPTrunc, x, type);
    case LW_OP_from_half:
        return has_halves ? lw_cast(e, LLVMFPExt, lw_cast(e, LLVMBitCast, x, half), type)
                          : from_half_by_hand(e, x);
    case LW_OP_to_half:
        return has_halves ? lw_cast(e, LLVMBitCast, lw_cast(e, LLVMFPTrunc, x, half), type)
                          : to_half_by_hand(e, x);
    default:
        lw_fail(e->arena->trap, LW_INTERNAL, "codegen has no form for %s", lw_ops[in->op].name);
    }
}
