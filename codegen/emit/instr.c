/* Hands each instruction to the file that knows it, and emits those that talk to the runtime or the frame. */
#include "codegen/emit/emit.h"

static void emit_hook(lw_emitter *e, const lw_instr *in)
{
    uint64_t row = (uint64_t)8 * e->width;
    lw_ref values = lw_scratch(e, row * LW_MAX(in->arg_count, in->result_count));
    for (unsigned i = 0; i < in->arg_count; i++) {
        lw_ref *wide = lw_new_vectors(e);
        LLVMTypeRef bits = LLVMIntTypeInContext(e->context, lw_bits(in->args[i]->type));
        for (unsigned p = 0; p < e->parts; p++) {
            lw_ref part = lw_part(e, in->args[i], p);
            wide[p] = lw_cast(
                e, LLVMZExt, bits == e->i1 ? lw_to_i1(e, part) : lw_cast(e, LLVMBitCast, part, bits), e->i64);
        }
        lw_write_row(e, lw_byte_offset_imm(e, values, i * row), LW_I64, wide);
    }
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(e->context),
                                        (LLVMTypeRef[]){e->ptr, e->i32, e->i64, e->ptr}, 4, false);
    lw_ref hook = lw_read_memory(e, e->ptr, lw_byte_offset_imm(e, e->worker, offsetof(lw_worker, hook)));
    LLVMBuildCall2(e->ir, type, hook,
                   (lw_ref[]){e->worker, lw_int32(e, in->imm), lw_mask_bits(e, e->mask), values}, 4, "");
    for (unsigned i = 0; i < in->result_count; i++) {
        lw_type result = in->results[i]->type;
        lw_vectors wide = lw_read_row(e, lw_byte_offset_imm(e, values, i * row), LW_I64);
        for (unsigned p = 0; p < e->parts; p++) {
            lw_ref part = lw_cast(e, LLVMTrunc, wide[p], LLVMIntTypeInContext(e->context, lw_bits(result)));
            part = result == LW_BOOL ? lw_from_i1(e, part)
                                     : lw_cast(e, LLVMBitCast, part, lw_llvm_type(e, result, 0));
            lw_define_part(e, in->results[i], p, part);
        }
    }
}

static lw_ref slot_address(lw_emitter *e, const lw_instr *in, lw_type type)
{
    uint64_t bytes = lw_slot_bytes(e, (uint32_t)in->imm, type);
    lw_ref gang = lw_cast(e, LLVMZExt, lw_lane(e, in->args[0], 0), e->i64);
    return lw_byte_offset_imm(e, lw_byte_offset(e, e->memory, lw_op2_imm(e, LLVMMul, gang, bytes)),
                              e->slot_offsets[in->imm]);
}

/* A slot holds the leaders alone where they are enough. */
static void emit_spill(lw_emitter *e, const lw_instr *in)
{
    const lw_instr *value = in->args[1];
    const lw_shape *shape = e->shapes.slots[in->imm];
    lw_ref row = slot_address(e, in, value->type);
    if (lw_fits_scalars(e, shape)) {
        for (unsigned lane = 0; lane < e->width; lane++)
            if (shape->leader[lane] == lane)
                lw_write_memory(e, lw_to_row(e, value->type, lw_lane(e, value, lane)),
                                lw_row_element(e, row, value->type, lw_int32(e, lane / e->lanes)));
        return;
    }
    lw_vectors before = in->op == LW_OP_spill_masked && e->mask ? lw_read_row(e, row, value->type) : nullptr;
    lw_ref *vectors = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++)
        vectors[p] = before ? lw_if_active(e, p, lw_part(e, value, p), before[p]) : lw_part(e, value, p);
    lw_write_row(e, row, value->type, vectors);
}

static void emit_fill(lw_emitter *e, const lw_instr *in)
{
    const lw_shape *shape = lw_shape_of(e, in);
    lw_ref row = slot_address(e, in, in->type);
    bool leaders = lw_fits_scalars(e, shape);
    if (!leaders)
        lw_define(e, in, lw_read_row(e, row, in->type));
    for (unsigned lane = 0; shape && lane < e->width; lane++) {
        if (shape->leader[lane] != lane)
            continue;
        lw_ref element = lw_row_element(e, row, in->type, lw_int32(e, leaders ? lane / e->lanes : lane));
        lw_define_lane(e, in, lane,
                       lw_from_row(e, in->type, lw_read_memory(e, lw_row_type(e, in->type, 0), element)));
    }
}

void lw_emit_instr(lw_emitter *e, const lw_instr *in)
{
    switch (in->op) {
    case LW_OP_load:
        lw_emit_load(e, in);
        break;
    case LW_OP_store:
        lw_emit_store(e, in);
        break;
    case LW_OP_atomic:
        lw_emit_atomic(e, in);
        break;
    case LW_OP_fence:
    case LW_OP_barrier:
        lw_emit_fence(e, in->access);
        break;
    case LW_OP_matmul:
        lw_emit_matmul(e, in);
        break;
    case LW_OP_hook:
        emit_hook(e, in);
        break;
    case LW_OP_spill:
    case LW_OP_spill_masked:
        emit_spill(e, in);
        break;
    case LW_OP_fill:
        emit_fill(e, in);
        break;
    case LW_OP_yield:
        lw_emit_yield(e, (lw_wait)in->imm);
        break;
    default:
        if (lw_has(in, LW_PURE))
            lw_define_pure(e, in);
        else
            lw_emit_subgroup(e, in);
    }
}
