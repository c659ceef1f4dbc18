/* Dot products of packed bytes. x86 multiplies unsigned bytes by signed ones, and nothing else. */
#include "codegen/emit/emit.h"

/* The bits of a value that may be set. */
static uint64_t possible_bits(const lw_instr *value, unsigned depth)
{
    if (lw_is_const(value))
        return value->imm;
    if (depth == 0 || value->arg_count != 2 || !lw_has(value, LW_PURE))
        return UINT32_MAX;
    uint64_t x = possible_bits(value->args[0], depth - 1), y = possible_bits(value->args[1], depth - 1);
    bool by_constant = lw_is_const(value->args[1]);
    if (value->op == LW_OP_and)
        return x & y;
    if (value->op == LW_OP_or || value->op == LW_OP_xor || (value->op == LW_OP_iadd && !(x & y)))
        return x | y;
    if (value->op == LW_OP_imul && by_constant && __builtin_popcountll(y) == 1)
        return x * y & UINT32_MAX;
    return value->op == LW_OP_ushr && by_constant ? x >> (y & 31) : UINT32_MAX;
}

/* Whether its bytes mean the same signed and unsigned. */
static bool is_small(const lw_instr *value)
{
    return !(possible_bits(value, 5) & 0x80808080);
}

static lw_ref by_bytes(lw_emitter *e, const lw_ref *args, const bool *is_signed)
{
    lw_ref sum = args[2];
    for (unsigned shift = 0; shift < 32; shift += 8) {
        lw_ref bytes[2];
        for (unsigned i = 0; i < 2; i++)
            bytes[i] =
                lw_op2_imm(e, is_signed[i] ? LLVMAShr : LLVMLShr, lw_op2_imm(e, LLVMShl, args[i], shift), 24);
        sum = lw_op2(e, LLVMAdd, sum, lw_op2(e, LLVMMul, bytes[0], bytes[1]));
    }
    return sum;
}

static lw_ref add_word_pairs(lw_emitter *e, lw_ref sum, lw_ref x, lw_ref y)
{
    const char *name = e->lanes == 16  ? "llvm.x86.avx512.pmaddw.d.512"
                       : e->lanes == 8 ? "llvm.x86.avx2.pmadd.wd"
                                       : "llvm.x86.sse2.pmadd.wd";
    return lw_op2(e, LLVMAdd, sum, LW_INTRINSIC(e, name, x, y));
}

static lw_ref by_words(lw_emitter *e, const lw_ref *args, const bool *is_signed)
{
    lw_ref sum = args[2];
    for (unsigned shift = 0; shift < 16; shift += 8) {
        lw_ref words[2];
        for (unsigned i = 0; i < 2; i++) {
            words[i] = lw_op2_imm(e, LLVMShl,
                                  lw_reinterpret(e, args[i], lw_llvm_type(e, LW_I16, 2 * e->lanes)), shift);
            words[i] = lw_op2_imm(e, is_signed[i] ? LLVMAShr : LLVMLShr, words[i], 8);
        }
        sum = add_word_pairs(e, sum, words[0], words[1]);
    }
    return sum;
}

static lw_ref vnni(lw_emitter *e, lw_ref sum, lw_ref unsigned_bytes, lw_ref signed_bytes)
{
    return LW_INTRINSIC(e, lw_printf(e->arena, "llvm.x86.avx512.vpdpbusd.%u", 32 * e->lanes), sum,
                        unsigned_bytes, signed_bytes);
}

lw_ref lw_emit_dot(lw_emitter *e, const lw_instr *in, const lw_ref *args)
{
    bool is_signed[2] = {in->op != LW_OP_udot4, in->op == LW_OP_sdot4};
    if (!lw_lanes_of(args[0]) || e->target->isa == LW_ISA_AARCH64)
        return by_bytes(e, args, is_signed);
    bool small[2] = {is_small(in->args[0]), is_small(in->args[1])},
         has_vnni = e->target->extras & LW_HAS_VNNI;
    for (unsigned u = 0; u < 2; u++) {
        if ((is_signed[u] && !small[u]) || (!is_signed[!u] && !small[!u]))
            continue;
        if (has_vnni)
            return vnni(e, args[2], args[u], args[!u]);
        /* Sums of two products must not saturate 16 bits. */
        if (small[u]) {
            const char *name = e->lanes == 16  ? "llvm.x86.avx512.pmaddubs.w.512"
                               : e->lanes == 8 ? "llvm.x86.avx2.pmadd.ub.sw"
                                               : "llvm.x86.ssse3.pmadd.ub.sw.128";
            lw_ref pairs = LW_INTRINSIC(e, name, args[u], args[!u]);
            return add_word_pairs(e, args[2], pairs, lw_int_like(pairs, 1));
        }
    }
    if (!has_vnni || in->op != LW_OP_sdot4)
        return by_words(e, args, is_signed);
    /* (x + 128) . y - 128 . y */
    lw_ref bias = lw_int_like(args[0], 0x80808080);
    return lw_op2(e, LLVMSub, vnni(e, args[2], lw_op2(e, LLVMXor, args[0], bias), args[1]),
                  vnni(e, lw_int_like(bias, 0), bias, args[1]));
}
