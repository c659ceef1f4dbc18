/* Pure instructions, as frontend/ir/fold.c defines them. None may give LLVM's poison, which would let it
 * drop a bounds check, and none may need a library call. */
#include "codegen/emit/emit.h"

typedef struct simple_form {
    LLVMOpcode opcode;
    const char *intrinsic;
    LLVMIntPredicate int_test;
    LLVMRealPredicate real_test;
} simple_form;

static const simple_form simple_forms[LW_OP_COUNT] = {
    [LW_OP_iadd] = {.opcode = LLVMAdd},
    [LW_OP_isub] = {.opcode = LLVMSub},
    [LW_OP_imul] = {.opcode = LLVMMul},
    [LW_OP_and] = {.opcode = LLVMAnd},
    [LW_OP_or] = {.opcode = LLVMOr},
    [LW_OP_xor] = {.opcode = LLVMXor},
    [LW_OP_fadd] = {.opcode = LLVMFAdd},
    [LW_OP_fsub] = {.opcode = LLVMFSub},
    [LW_OP_fmul] = {.opcode = LLVMFMul},
    [LW_OP_fdiv] = {.opcode = LLVMFDiv},
    [LW_OP_umin] = {.intrinsic = "llvm.umin"},
    [LW_OP_umax] = {.intrinsic = "llvm.umax"},
    [LW_OP_smin] = {.intrinsic = "llvm.smin"},
    [LW_OP_smax] = {.intrinsic = "llvm.smax"},
    [LW_OP_uadd_sat] = {.intrinsic = "llvm.uadd.sat"},
    [LW_OP_sadd_sat] = {.intrinsic = "llvm.sadd.sat"},
    [LW_OP_usub_sat] = {.intrinsic = "llvm.usub.sat"},
    [LW_OP_ssub_sat] = {.intrinsic = "llvm.ssub.sat"},
    [LW_OP_popcount] = {.intrinsic = "llvm.ctpop"},
    [LW_OP_bitreverse] = {.intrinsic = "llvm.bitreverse"},
    [LW_OP_fma] = {.intrinsic = "llvm.fma"},
    [LW_OP_fabs] = {.intrinsic = "llvm.fabs"},
    [LW_OP_fsqrt] = {.intrinsic = "llvm.sqrt"},
    [LW_OP_ffloor] = {.intrinsic = "llvm.floor"},
    [LW_OP_fceil] = {.intrinsic = "llvm.ceil"},
    [LW_OP_ftrunc] = {.intrinsic = "llvm.trunc"},
    [LW_OP_fround] = {.intrinsic = "llvm.roundeven"},
    [LW_OP_ieq] = {.int_test = LLVMIntEQ},
    [LW_OP_ine] = {.int_test = LLVMIntNE},
    [LW_OP_ult] = {.int_test = LLVMIntULT},
    [LW_OP_ule] = {.int_test = LLVMIntULE},
    [LW_OP_slt] = {.int_test = LLVMIntSLT},
    [LW_OP_sle] = {.int_test = LLVMIntSLE},
    [LW_OP_feq] = {.real_test = LLVMRealOEQ},
    [LW_OP_flt] = {.real_test = LLVMRealOLT},
    [LW_OP_fle] = {.real_test = LLVMRealOLE},
};

static lw_ref emit_simple(lw_emitter *e, lw_op op, const lw_ref *args)
{
    const simple_form *form = &simple_forms[op];
    if (form->opcode)
        return lw_op2(e, form->opcode, args[0], args[1]);
    if (form->intrinsic)
        return lw_intrinsic(e, form->intrinsic, (unsigned)lw_ops[op].operands, args);
    if (form->int_test)
        return lw_from_i1(e, lw_icmp(e, form->int_test, args[0], args[1]));
    return form->real_test ? lw_from_i1(e, LLVMBuildFCmp(e->ir, form->real_test, args[0], args[1], ""))
                           : nullptr;
}

lw_ref lw_emit_fma(lw_emitter *e, lw_ref x, lw_ref y, lw_ref z)
{
    return e->fn->has_fma ? LW_INTRINSIC(e, "llvm.fma", x, y, z)
                          : lw_op2(e, LLVMFAdd, lw_op2(e, LLVMFMul, x, y), z);
}

static lw_ref extreme(lw_emitter *e, LLVMRealPredicate better, lw_ref x, lw_ref y)
{
    return lw_pick(e, LLVMBuildFCmp(e->ir, better, x, y, ""), x, y);
}

lw_ref lw_emit_combine(lw_emitter *e, lw_combine combine, lw_ref x, lw_ref y)
{
    static const lw_op ops[] = {
        [LW_COMBINE_IADD] = LW_OP_iadd, [LW_COMBINE_IMUL] = LW_OP_imul, [LW_COMBINE_UMIN] = LW_OP_umin,
        [LW_COMBINE_UMAX] = LW_OP_umax, [LW_COMBINE_SMIN] = LW_OP_smin, [LW_COMBINE_SMAX] = LW_OP_smax,
        [LW_COMBINE_AND] = LW_OP_and,   [LW_COMBINE_OR] = LW_OP_or,     [LW_COMBINE_XOR] = LW_OP_xor,
        [LW_COMBINE_FADD] = LW_OP_fadd, [LW_COMBINE_FMUL] = LW_OP_fmul};
    if (combine < LW_COUNT(ops))
        return emit_simple(e, ops[combine], (lw_ref[]){x, y});
    if (combine == LW_COMBINE_EXCHANGE)
        return y;
    lw_ref chosen = extreme(e, combine == LW_COMBINE_FMIN ? LLVMRealOLT : LLVMRealOGT, y, x);
    return lw_pick(e, LLVMBuildFCmp(e->ir, LLVMRealUNO, x, x, ""), y, chosen);
}

/* One Newton step from AVX-512's 14 bits. The 12 bits of older CPUs would not reach Vulkan's 2 ULP. */
static lw_ref inverse_root(lw_emitter *e, lw_type type, lw_ref x)
{
    if (e->target->isa != LW_ISA_X86_64_V4 || type != LW_F32)
        return lw_op2(e, LLVMFDiv, lw_real_like(x, 1), LW_INTRINSIC(e, "llvm.sqrt", x));
    unsigned lanes = lw_lanes_of(x) ? lw_lanes_of(x) : 4;
    lw_ref vector = lw_lanes_of(x) ? x : lw_splat(e, x, lanes);
    lw_ref rough = LW_INTRINSIC(e, lw_printf(e->arena, "llvm.x86.avx512.rsqrt14.ps.%u", 32 * lanes), vector,
                                vector, LLVMConstAllOnes(lw_llvm_type(e, lanes == 16 ? LW_I16 : LW_I8, 0)));
    rough = lw_lanes_of(x) ? rough : lw_extract(e, rough, 0);
    lw_ref error =
        lw_emit_fma(e, lw_op2(e, LLVMFMul, x, rough), LLVMBuildFNeg(e->ir, rough, ""), lw_real_like(x, 1));
    /* For zero and infinity the error is NaN, and the estimate exact. */
    error = extreme(e, LLVMRealOLT, error, lw_real_like(x, 1));
    return lw_emit_fma(e, lw_op2(e, LLVMFMul, rough, lw_real_like(x, 0.5)), error, rough);
}

static lw_ref emit_input(lw_emitter *e, const lw_instr *in, const lw_ref *args)
{
    switch (in->op) {
    case LW_OP_launch:
        return lw_cast(e, LLVMPtrToInt, e->launch, e->i64);
    case LW_OP_argument:
        return LLVMGetParam(e->function, 2 + (unsigned)in->imm);
    case LW_OP_object:
        return lw_cast(e, LLVMPtrToInt, lw_object_address(e, (uint32_t)in->imm), e->i64);
    case LW_OP_peek:
        return lw_read_memory(e, lw_llvm_type(e, in->type, 0),
                              lw_byte_offset_imm(e, lw_cast(e, LLVMIntToPtr, args[0], e->ptr), in->imm));
    default:
        return lw_emit_conversion(e, in, args[0]);
    }
}

lw_ref lw_emit_arithmetic(lw_emitter *e, const lw_instr *in, const lw_ref *args)
{
    lw_ref simple = emit_simple(e, in->op, args);
    if (simple)
        return simple;
    switch (in->op) {
    case LW_OP_umulhi:
    case LW_OP_smulhi:
        return lw_emit_high_product(e, in->op == LW_OP_smulhi, args[0], args[1]);
    case LW_OP_udiv:
    case LW_OP_sdiv:
    case LW_OP_urem:
    case LW_OP_srem:
        return lw_emit_division(e, in, args[0], args[1]);
    case LW_OP_shl:
    case LW_OP_ushr:
    case LW_OP_sshr:
        return lw_op2(e,
                      in->op == LW_OP_shl    ? LLVMShl
                      : in->op == LW_OP_ushr ? LLVMLShr
                                             : LLVMAShr,
                      args[0], lw_op2_imm(e, LLVMAnd, args[1], lw_bits(in->type) - 1));
    case LW_OP_iabs:
    case LW_OP_clz:
    case LW_OP_ctz:
        return LW_INTRINSIC(e,
                            in->op == LW_OP_iabs  ? "llvm.abs"
                            : in->op == LW_OP_clz ? "llvm.ctlz"
                                                  : "llvm.cttz",
                            args[0], LLVMConstNull(e->i1));
    case LW_OP_udot4:
    case LW_OP_sdot4:
    case LW_OP_sudot4:
        return lw_emit_dot(e, in, args);
    case LW_OP_select:
        return lw_pick(e, lw_to_i1(e, args[0]), args[1], args[2]);
    case LW_OP_fneg:
        return LLVMBuildFNeg(e->ir, args[0], "");
    case LW_OP_fmin:
    case LW_OP_fmax:
        return extreme(e, in->op == LW_OP_fmin ? LLVMRealOLT : LLVMRealOGT, args[0], args[1]);
    case LW_OP_frsqrt:
        return inverse_root(e, in->type, args[0]);
    default:
        return emit_input(e, in, args);
    }
}
