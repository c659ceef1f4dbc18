/* Calls lw_slow_access. */
#include "codegen/emit/address.h"
#include "codegen/slow_access.h"

#include <string.h>

static const char keeps_registers[] = "no_caller_saved_registers";

/* The call goes through a function that keeps every register. Else LLVM would split each live vector around
 * each cold call, which spoils the hot code and takes time quadratic in their numbers. */
static lw_ref slow_call(lw_emitter *e)
{
    if (e->slow_call)
        return e->slow_call;
    LLVMTypeRef params[] = {e->ptr, e->i64, e->i64, e->ptr, e->i64, e->ptr};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(e->context), params, LW_COUNT(params), false);
    e->slow_call = LLVMAddFunction(e->module, "slow_access", type);
    LLVMSetLinkage(e->slow_call, LLVMInternalLinkage);
    if (e->target->isa == LW_ISA_AARCH64)
        LLVMSetFunctionCallConv(e->slow_call, LLVMPreserveMostCallConv);
    else
        lw_add_attribute(e, e->slow_call, keeps_registers, "");
    lw_add_attribute(e, e->slow_call, "nounwind", nullptr);
    lw_block here = lw_current_block(e);
    lw_enter(e, LLVMAppendBasicBlockInContext(e->context, e->slow_call, ""));
    /* LLVM would clear the upper halves after it has restored them. */
    if (e->has_gather) {
        lw_add_attribute(e, e->slow_call, "target-features", "-vzeroupper");
        lw_intrinsic(e, "llvm.x86.avx.vzeroupper", 0, &e->launch);
    }
    lw_ref args[LW_COUNT(params)];
    LLVMGetParams(e->slow_call, args);
    lw_ref target =
        lw_read_memory(e, e->ptr, lw_byte_offset_imm(e, args[0], offsetof(lw_launch, slow_access)));
    LLVMBuildCall2(e->ir, type, target, args, LW_COUNT(params), "");
    LLVMBuildRetVoid(e->ir);
    lw_enter(e, here);
    return e->slow_call;
}

static lw_slow_addressing choose_addressing(const lw_emitter *e, const lw_address *a, bool one_lane)
{
    const lw_term *term = &a->terms[0];
    if (one_lane)
        return LW_SLOW_ONE;
    bool indexed = a->one_region && a->term_count == 1 && term->sum->type == LW_I32 &&
                   term->scale <= UINT32_MAX && (!a->in->imm || a->in->imm >> 32 == term->scale);
    if (indexed && (!a->gate || (a->natural && term->scale && !e->plan->request->large && !a->in->imm)))
        return LW_SLOW_INDICES;
    return a->one_region && !a->gate ? LW_SLOW_OFFSETS : LW_SLOW_POINTERS;
}

lw_ref lw_access_slowly(lw_emitter *e, const lw_address *a, lw_which_lanes which)
{
    const lw_instr *in = a->in;
    bool one_lane = which == LW_ONE_LANE;
    lw_slow_addressing addressing = choose_addressing(e, a, one_lane);
    bool store = in->op == LW_OP_store, all_lanes = which == LW_ALL_LANES;
    lw_slow_form form = {{.lanes = (uint8_t)(one_lane ? 1 : e->width),
                          .size = (uint8_t)a->size,
                          .components = (uint8_t)a->count}};
    form.flags =
        (uint8_t)(addressing | (store ? LW_SLOW_STORE : 0) | (all_lanes ? LW_SLOW_ALL_LANES : 0) |
                  (in->access.flags & LW_ACCESS_QUIET ? LW_SLOW_QUIET : 0) | (in->imm ? LW_SLOW_WRAPS : 0));
    form.scale = (uint32_t)(addressing == LW_SLOW_INDICES ? a->terms[0].scale : in->imm >> 32);
    uint64_t row = (uint64_t)a->size * form.lanes;
    lw_ref operands = lw_scratch(e, lw_slow_values(form) + row * a->count),
           rows = lw_byte_offset_imm(e, operands, LW_SLOW_ROWS);
    lw_ref values = lw_byte_offset_imm(e, operands, lw_slow_values(form));

    if (addressing <= LW_SLOW_INDICES)
        lw_write_memory(e, a->common, operands);
    if (addressing == LW_SLOW_INDICES) {
        lw_ref *indices = lw_new_vectors(e);
        for (unsigned p = 0; p < e->parts; p++) {
            indices[p] = lw_part(e, a->terms[0].sum, p);
            if (a->gate)
                indices[p] = lw_pick(e, lw_to_i1(e, lw_part(e, a->gate, p)), indices[p],
                                     lw_int_like(indices[p], UINT32_MAX));
        }
        lw_write_row(e, rows, LW_I32, indices);
    }
    static const unsigned order[] = {LW_ARG_OFFSET, LW_ARG_BASE, LW_ARG_LIMIT};
    for (unsigned i = 0; i < (addressing == LW_SLOW_POINTERS ? 3U : addressing == LW_SLOW_OFFSETS); i++)
        lw_write_row(e, lw_byte_offset_imm(e, rows, (uint64_t)8 * i * e->width), LW_I64,
                     lw_parts(e, in->args[order[i]]));
    for (unsigned i = 0; i < a->count && store; i++)
        lw_write_row(e, lw_byte_offset_imm(e, values, i * row), a->type,
                     lw_parts(e, in->args[LW_ARG_VALUE + i]));

    lw_ref callee = slow_call(e);
    lw_ref args[] = {e->launch,
                     lw_int64(e, form.bits),
                     one_lane ? lw_int64(e, 1) : lw_mask_bits(e, e->mask),
                     a->one_region ? a->base : LLVMConstNull(e->ptr),
                     a->one_region ? a->limit : lw_int64(e, 0),
                     operands};
    lw_ref call = LLVMBuildCall2(e->ir, LLVMGlobalGetValueType(callee), callee, args, LW_COUNT(args), "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    LLVMAddCallSiteAttribute(
        call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(e->context, keeps_registers, (unsigned)strlen(keeps_registers), "", 0));
    return values;
}
