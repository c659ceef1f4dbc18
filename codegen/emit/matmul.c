/* Cooperative matrix products. A matrix's values, stored one after another, are the matrix row by row; a
 * block of the sum stays in registers while a loop over K adds an element of A times a piece of a row of B.
 */
#include "codegen/emit/emit.h"

enum { MAX_BLOCK = 16 };

typedef struct product {
    lw_type type;
    unsigned m, n, k, lanes;
    lw_ref a, b, c;
} product;

static lw_ref element_at(lw_emitter *e, lw_ref matrix, unsigned index)
{
    return lw_byte_offset_imm(e, matrix, (uint64_t)4 * index);
}

/* Vectors `first` to `first + count` of the sum. */
static void emit_block(lw_emitter *e, const product *p, unsigned first, unsigned count)
{
    LLVMTypeRef vector = lw_llvm_type(e, p->type, p->lanes == 1 ? 0 : p->lanes);
    lw_ref initial[MAX_BLOCK], sums[MAX_BLOCK], next[MAX_BLOCK], zero = lw_int64(e, 0);
    for (unsigned i = 0; i < count; i++)
        initial[i] = lw_read_memory(e, vector, element_at(e, p->c, (first + i) * p->lanes));
    lw_block before = lw_current_block(e), body = lw_new_block(e), after = lw_new_block(e);
    LLVMBuildBr(e->ir, body);
    lw_enter(e, body);
    lw_ref k = LLVMBuildPhi(e->ir, e->i64, "");
    LLVMAddIncoming(k, &zero, &before, 1);
    for (unsigned i = 0; i < count; i++) {
        sums[i] = LLVMBuildPhi(e->ir, vector, "");
        LLVMAddIncoming(sums[i], &initial[i], &before, 1);
    }
    lw_ref column = lw_row_element(e, p->a, p->type, k),
           row = lw_row_element(e, p->b, p->type, lw_op2_imm(e, LLVMMul, k, p->n));
    for (unsigned i = 0; i < count; i++) {
        unsigned at = (first + i) * p->lanes;
        lw_ref x = lw_read_memory(e, lw_llvm_type(e, p->type, 0), element_at(e, column, at / p->n * p->k));
        lw_ref y = lw_read_memory(e, vector, element_at(e, row, at % p->n));
        x = lw_splat(e, x, lw_lanes_of(y));
        next[i] = p->type == LW_F32 ? lw_emit_fma(e, x, y, sums[i])
                                    : lw_op2(e, LLVMAdd, lw_op2(e, LLVMMul, x, y), sums[i]);
        LLVMAddIncoming(sums[i], &next[i], &body, 1);
    }
    lw_ref following = lw_op2_imm(e, LLVMAdd, k, 1);
    LLVMAddIncoming(k, &following, &body, 1);
    LLVMBuildCondBr(e->ir, lw_icmp(e, LLVMIntNE, following, lw_int64(e, p->k)), body, after);
    lw_enter(e, after);
    for (unsigned i = 0; i < count; i++)
        lw_write_memory(e, next[i], element_at(e, p->c, (first + i) * p->lanes));
}

void lw_emit_matmul(lw_emitter *e, const lw_instr *in)
{
    product p = {
        in->args[0]->type, in->imm & 0xffff, in->imm >> 16 & 0xffff, (unsigned)(in->imm >> 32), 0, nullptr,
        nullptr,           nullptr};
    p.lanes = LW_MIN(e->lanes, p.n);
    p.a = lw_scratch(e, (uint64_t)4 * e->width * in->arg_count);
    p.b = element_at(e, p.a, p.m * p.k);
    p.c = element_at(e, p.b, p.k * p.n);
    for (unsigned i = 0; i < in->arg_count; i++)
        lw_write_row(e, element_at(e, p.a, i * e->width), p.type, lw_parts(e, in->args[i]));
    unsigned vectors = p.m * p.n / p.lanes, block = e->has_masks ? MAX_BLOCK : MAX_BLOCK / 2;
    for (unsigned first = 0; first < vectors; first += block)
        emit_block(e, &p, first, LW_MIN(block, vectors - first));
    for (unsigned i = 0; i < in->result_count; i++)
        lw_define(e, in->results[i], lw_read_row(e, element_at(e, p.c, i * e->width), p.type));
}
