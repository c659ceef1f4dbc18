/* Integer division, which never traps. */
#include "codegen/emit/emit.h"

lw_ref lw_emit_high_product(lw_emitter *e, bool is_signed, lw_ref x, lw_ref y)
{
    unsigned bits = LLVMGetIntTypeWidth(lw_element_type(x));
    LLVMTypeRef wide = LLVMIntTypeInContext(e->context, 2 * bits);
    LLVMOpcode extend = is_signed ? LLVMSExt : LLVMZExt;
    lw_ref product = lw_op2(e, LLVMMul, lw_cast(e, extend, x, wide), lw_cast(e, extend, y, wide));
    return lw_cast(e, LLVMTrunc, lw_op2_imm(e, LLVMLShr, product, bits), lw_element_type(x));
}

/* A multiplication that is prepared where the divisor is defined (Granlund and Montgomery, 1994, figure 4.1).
 */
static lw_ref divide_by_uniform(lw_emitter *e, const lw_instr *divisor, bool is_signed, lw_ref x)
{
    lw_ref y = lw_lane(e, divisor, 0), no = LLVMConstNull(e->i1), one = lw_int32(e, 1);
    lw_block here = lw_enter_definition(e, divisor);
    lw_ref size = LW_INTRINSIC(e, "llvm.umax", is_signed ? LW_INTRINSIC(e, "llvm.abs", y, no) : y, one);
    lw_ref bits =
        lw_op2(e, LLVMSub, lw_int32(e, 32), LW_INTRINSIC(e, "llvm.ctlz", lw_op2(e, LLVMSub, size, one), no));
    lw_ref wide = lw_cast(e, LLVMZExt, size, e->i64),
           power = lw_op2(e, LLVMShl, lw_int64(e, 1), lw_cast(e, LLVMZExt, bits, e->i64));
    lw_ref factor = lw_op2(e, LLVMUDiv, lw_op2_imm(e, LLVMShl, lw_op2(e, LLVMSub, power, wide), 32), wide);
    unsigned lanes = lw_lanes_of(x);
    factor = lw_splat(e, lw_op2(e, LLVMAdd, lw_cast(e, LLVMTrunc, factor, e->i32), one), lanes);
    lw_ref first = LW_INTRINSIC(e, "llvm.umin", bits, one),
           second = lw_splat(e, lw_op2(e, LLVMSub, bits, first), lanes);
    first = lw_splat(e, first, lanes);
    lw_enter(e, here);

    lw_ref magnitude = is_signed ? LW_INTRINSIC(e, "llvm.abs", x, no) : x,
           high = lw_emit_high_product(e, false, magnitude, factor);
    lw_ref quotient =
        lw_op2(e, LLVMAdd, high, lw_op2(e, LLVMLShr, lw_op2(e, LLVMSub, magnitude, high), first));
    quotient = lw_op2(e, LLVMLShr, quotient, second);
    if (!is_signed)
        return quotient;
    lw_ref sign = lw_op2_imm(e, LLVMAShr, lw_op2(e, LLVMXor, x, lw_splat(e, y, lanes)), 31);
    return lw_op2(e, LLVMSub, lw_op2(e, LLVMXor, quotient, sign), sign);
}

/* No CPU divides vectors of integers, but a double holds the quotient of two i32 closely enough. */
static lw_ref divide_safe(lw_emitter *e, lw_type type, bool is_signed, lw_ref x, lw_ref y)
{
    if (!lw_lanes_of(x) || type == LW_I64)
        return lw_op2(e, is_signed ? LLVMSDiv : LLVMUDiv, x, y);
    LLVMTypeRef real = lw_llvm_type(e, type == LW_I32 ? LW_F64 : LW_F32, 0);
    LLVMOpcode convert = is_signed ? LLVMSIToFP : LLVMUIToFP;
    lw_ref quotient = lw_op2(e, LLVMFDiv, lw_cast(e, convert, x, real), lw_cast(e, convert, y, real));
    return lw_cast(e, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, lw_element_type(x));
}

lw_ref lw_emit_division(lw_emitter *e, const lw_instr *in, lw_ref x, lw_ref y)
{
    bool is_signed = in->op == LW_OP_sdiv || in->op == LW_OP_srem;
    const lw_instr *divisor = in->args[1];
    lw_ref quotient, ones = lw_int_like(y, UINT64_MAX);
    if (lw_is_const(divisor) && !lw_equals(divisor, 0) && !lw_equals(divisor, UINT64_MAX)) {
        quotient = lw_op2(e, is_signed ? LLVMSDiv : LLVMUDiv, x, y);
    } else if (in->type == LW_I32 && lw_is_uniform(&e->shapes, divisor) && !lw_is_uniform(&e->shapes, in)) {
        quotient = divide_by_uniform(e, divisor, is_signed, x);
        quotient = lw_op2(e, LLVMOr, quotient,
                          lw_cast(e, LLVMSExt, lw_icmp(e, LLVMIntEQ, y, lw_int_like(y, 0)), e->i32));
    } else {
        lw_ref zero = lw_icmp(e, LLVMIntEQ, y, lw_int_like(y, 0)), negates = lw_icmp(e, LLVMIntEQ, y, ones);
        lw_ref traps = is_signed ? lw_op2(e, LLVMOr, zero, negates) : zero;
        quotient = divide_safe(e, in->type, is_signed, x, lw_pick(e, traps, lw_int_like(y, 1), y));
        if (is_signed)
            quotient = lw_pick(e, negates, LLVMBuildNeg(e->ir, x, ""), quotient);
        quotient = lw_pick(e, zero, ones, quotient);
    }
    return in->op == LW_OP_udiv || in->op == LW_OP_sdiv
               ? quotient
               : lw_op2(e, LLVMSub, x, lw_op2(e, LLVMMul, quotient, y));
}
