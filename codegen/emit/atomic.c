/* Atomics and fences. A workgroup runs on one thread, so only buffers need the CPU's atomic instructions. */
#include "codegen/emit/address.h"

void lw_emit_fence(lw_emitter *e, lw_access access)
{
    if (access.scope == LW_SCOPE_DEVICE && access.flags & (LW_ACCESS_ACQUIRE | LW_ACCESS_RELEASE))
        LLVMBuildFence(e->ir, LLVMAtomicOrderingAcquireRelease, false, "");
}

void lw_order_access(lw_emitter *e, const lw_instr *in, bool after)
{
    unsigned flags = in->access.flags;
    if (flags & (after ? LW_ACCESS_ACQUIRE : LW_ACCESS_RELEASE))
        lw_emit_fence(e, in->access);
    /* This keeps LLVM from reusing an earlier load, and costs no instruction. */
    if (!after && flags & (LW_ACCESS_ATOMIC | LW_ACCESS_VOLATILE) && in->op != LW_OP_atomic)
        LLVMBuildFence(e->ir, LLVMAtomicOrderingAcquireRelease, true, "");
}

static lw_ref compare_exchange(lw_emitter *e, lw_ref pointer, lw_ref expected, lw_ref value)
{
    return LLVMBuildAtomicCmpXchg(e->ir, pointer, expected, value, LLVMAtomicOrderingMonotonic,
                                  LLVMAtomicOrderingMonotonic, false);
}

static lw_ref update_by_retrying(lw_emitter *e, const lw_instr *in, lw_ref pointer, lw_ref value)
{
    LLVMTypeRef bits = LLVMIntTypeInContext(e->context, lw_bits(in->type));
    lw_ref first = lw_read_memory(e, bits, pointer);
    lw_block before = lw_current_block(e), retry = lw_new_block(e), done = lw_new_block(e);
    LLVMBuildBr(e->ir, retry);
    lw_enter(e, retry);
    lw_ref seen = LLVMBuildPhi(e->ir, bits, ""), old = lw_reinterpret(e, seen, LLVMTypeOf(value));
    lw_ref outcome = compare_exchange(
        e, pointer, seen, lw_reinterpret(e, lw_emit_combine(e, (lw_combine)in->imm, old, value), bits));
    LLVMAddIncoming(seen, (lw_ref[]){first, LLVMBuildExtractValue(e->ir, outcome, 0, "")},
                    (lw_block[]){before, retry}, 2);
    LLVMBuildCondBr(e->ir, LLVMBuildExtractValue(e->ir, outcome, 1, ""), done, retry);
    lw_enter(e, done);
    return old;
}

/* Returns the old value. */
static lw_ref update(lw_emitter *e, const lw_instr *in, lw_ref pointer, lw_ref value, lw_ref comparator)
{
    static const LLVMAtomicRMWBinOp forms[] = {
        [LW_COMBINE_IADD] = LLVMAtomicRMWBinOpAdd,     [LW_COMBINE_UMIN] = LLVMAtomicRMWBinOpUMin,
        [LW_COMBINE_UMAX] = LLVMAtomicRMWBinOpUMax,    [LW_COMBINE_SMIN] = LLVMAtomicRMWBinOpMin,
        [LW_COMBINE_SMAX] = LLVMAtomicRMWBinOpMax,     [LW_COMBINE_AND] = LLVMAtomicRMWBinOpAnd,
        [LW_COMBINE_OR] = LLVMAtomicRMWBinOpOr,        [LW_COMBINE_XOR] = LLVMAtomicRMWBinOpXor,
        [LW_COMBINE_EXCHANGE] = LLVMAtomicRMWBinOpXchg};
    lw_combine combine = (lw_combine)in->imm;
    if (in->access.space != LW_SPACE_BUFFER) {
        lw_ref old = lw_read_memory(e, LLVMTypeOf(value), pointer);
        lw_write_memory(e,
                        comparator ? lw_pick(e, lw_icmp(e, LLVMIntEQ, old, comparator), value, old)
                                   : lw_emit_combine(e, combine, old, value),
                        pointer);
        return old;
    }
    if (comparator)
        return LLVMBuildExtractValue(e->ir, compare_exchange(e, pointer, comparator, value), 0, "");
    if (lw_is_float(in->type) || combine == LW_COMBINE_IMUL)
        return update_by_retrying(e, in, pointer, value);
    return LLVMBuildAtomicRMW(e->ir, forms[combine], pointer, value, LLVMAtomicOrderingMonotonic, false);
}

/* Lanes with one address combine their values first, and each sees the old value plus those before it. */
static void update_together(lw_emitter *e, const lw_instr *in, const lw_address *a)
{
    lw_combine combine = (lw_combine)in->imm;
    lw_vectors values = lw_parts(e, in->args[LW_ARG_VALUE]);
    lw_ref total = lw_extract(e, lw_reduce_lanes(e, combine, values, e->width)[0], 0), pointers[LW_MAX_LANES];
    lw_ref inside = lw_check_anchors(e, a, (int64_t[LW_MAX_LANES]){a->size}, pointers);
    if (inside)
        lw_report_stray(e, a, LLVMBuildNot(e->ir, inside, ""));
    lw_ref old = update(e, in, inside ? lw_pick(e, inside, pointers[0], lw_scratch(e, 8)) : pointers[0],
                        total, nullptr);
    if (!e->used[in->id])
        return;
    lw_vectors before = lw_scan_lanes(e, combine, values, true);
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref seen = lw_emit_combine(e, combine, lw_splat(e, old, e->lanes), before[p]);
        lw_define_part(e, in, p, inside ? lw_pick(e, inside, seen, LLVMConstNull(LLVMTypeOf(seen))) : seen);
    }
}

/* The address of each lane, in a row of i64 or of indices, and the lanes that are in range. */
static lw_lane_offsets find_targets(lw_emitter *e, const lw_address *a)
{
    if (a->one_region)
        return lw_find_lane_offsets(e, a, a->size, false);
    lw_ref *addresses = lw_new_vectors(e), *inside = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref offset = lw_part(e, a->in->args[LW_ARG_OFFSET], p),
               limit = lw_part(e, a->in->args[LW_ARG_LIMIT], p);
        addresses[p] = lw_op2(e, LLVMAdd, lw_part(e, a->in->args[LW_ARG_BASE], p), offset);
        inside[p] =
            lw_from_i1(e, lw_icmp(e, LLVMIntULT, offset,
                                  LW_INTRINSIC(e, "llvm.usub.sat", limit, lw_int_like(limit, a->size - 1))));
    }
    return (lw_lane_offsets){.indices = addresses, .inside = inside};
}

enum { ROW_INDEX, ROW_VALUE, ROW_COMPARATOR, ROW_OLD, ROW_COUNT };

static lw_ref operand(lw_emitter *e, const lw_instr *in, const lw_ref *rows, unsigned row, lw_ref lane)
{
    unsigned arg = LW_ARG_VALUE + row - ROW_VALUE;
    if (arg >= in->arg_count)
        return nullptr;
    return lw_is_uniform(&e->shapes, in->args[arg])
               ? lw_lane(e, in->args[arg], 0)
               : lw_read_memory(e, lw_llvm_type(e, in->type, 0),
                                lw_row_element(e, rows[row], in->type, lane));
}

static void update_each_lane(lw_emitter *e, const lw_instr *in, const lw_address *a)
{
    lw_lane_offsets targets = find_targets(e, a);
    lw_vectors mask = lw_keep_inside(e, a, targets.inside);
    lw_type index_type = lw_element_type(targets.indices[0]) == e->i32 ? LW_I32 : LW_I64;
    lw_ref rows[ROW_COUNT], *zeros = lw_new_vectors(e);
    for (unsigned i = 0; i < ROW_COUNT; i++)
        rows[i] = lw_byte_offset_imm(e, lw_scratch(e, (uint64_t)8 * e->width * ROW_COUNT),
                                     (uint64_t)8 * e->width * i);
    lw_write_row(e, rows[ROW_INDEX], index_type, targets.indices);
    for (unsigned arg = LW_ARG_VALUE; arg < in->arg_count; arg++)
        if (!lw_is_uniform(&e->shapes, in->args[arg]))
            lw_write_row(e, rows[ROW_VALUE + arg - LW_ARG_VALUE], in->type, lw_parts(e, in->args[arg]));
    for (unsigned p = 0; p < e->parts; p++)
        zeros[p] = LLVMConstNull(lw_part_type(e, in->type));
    if (e->used[in->id])
        lw_write_row(e, rows[ROW_OLD], in->type, zeros);

    for (lw_lane_loop loop = lw_begin_lanes(e, mask, in->access.space == LW_SPACE_BUFFER ? 16 : 2);
         lw_next_lane(e, &loop);) {
        lw_ref index = lw_read_memory(e, lw_llvm_type(e, index_type, 0),
                                      lw_row_element(e, rows[ROW_INDEX], index_type, loop.lane));
        lw_ref pointer = targets.base
                             ? lw_indexed_pointer(e, &targets, lw_cast(e, LLVMZExt, index, e->i64), 0)
                             : lw_cast(e, LLVMIntToPtr, index, e->ptr);
        lw_ref value = operand(e, in, rows, ROW_VALUE, loop.lane);
        lw_ref old = update(e, in, pointer, value, operand(e, in, rows, ROW_COMPARATOR, loop.lane));
        if (e->used[in->id])
            lw_write_memory(e, old, lw_row_element(e, rows[ROW_OLD], in->type, loop.lane));
    }
    if (e->used[in->id])
        lw_define(e, in, lw_read_row(e, rows[ROW_OLD], in->type));
}

void lw_emit_atomic(lw_emitter *e, const lw_instr *in)
{
    lw_order_access(e, in, false);
    lw_address a = lw_find_address(e, in);
    if (a.classes && !a.term_count && !a.gate && in->imm <= LW_COMBINE_FADD) {
        update_together(e, in, &a);
    } else {
        lw_remark(e, in, "an atomic operation goes lane by lane");
        update_each_lane(e, in, &a);
    }
    lw_order_access(e, in, true);
}
