/* The kernel's function: its signature, its memory in the worker's arena, and its life as a fiber. */
#include "codegen/emit/emit.h"

#include <string.h>

enum { LINE = 64 };

uint64_t lw_slot_bytes(const lw_emitter *e, uint32_t slot, lw_type type)
{
    return (uint64_t)lw_row_bytes(type) * (lw_fits_scalars(e, e->shapes.slots[slot]) ? e->parts : e->width);
}

static uint64_t reserve(lw_emitter *e, uint64_t bytes)
{
    uint64_t offset = LW_MAX(e->arena_bytes, LW_ARENA_PADDING);
    e->arena_bytes = offset + lw_round_up(bytes, LINE);
    return offset;
}

static void lay_out_arena(lw_emitter *e)
{
    uint64_t areas = (uint64_t)e->width * (e->plan->schedule == LW_SCHEDULE_FLAT ? 1 : e->plan->gang_count);
    e->object_offsets = LW_NEW(e->arena, uint64_t, e->fn->objects.count);
    e->slot_offsets = LW_NEW(e->arena, uint64_t, e->shapes.slot_count);
    e->tables = LW_NEW(e->arena, lw_ref, e->fn->objects.count);
    lw_walk (in, e->fn->body) {
        for (unsigned i = 0; i < in->arg_count; i++)
            e->used[in->args[i]->id] = true;
        if (in->op == LW_OP_object && !e->object_offsets[in->imm]) {
            const lw_object *object = &e->fn->objects.items[in->imm];
            if (object->space != LW_SPACE_CONSTANT)
                e->object_offsets[in->imm] =
                    reserve(e, object->size * (object->space == LW_SPACE_PRIVATE ? areas : 1));
        } else if ((lw_is_spill(in) || in->op == LW_OP_fill) && !e->slot_offsets[in->imm]) {
            lw_type type = in->op == LW_OP_fill ? in->type : in->args[1]->type;
            e->slot_offsets[in->imm] =
                reserve(e, lw_slot_bytes(e, (uint32_t)in->imm, type) * e->plan->gang_count);
        }
    }
    if (e->arena_bytes)
        reserve(e, LW_ARENA_PADDING);
}

lw_ref lw_object_address(lw_emitter *e, uint32_t object)
{
    const lw_object *table = &e->fn->objects.items[object];
    if (table->space != LW_SPACE_CONSTANT)
        return lw_byte_offset_imm(e, e->memory, e->object_offsets[object]);
    if (!e->tables[object]) {
        /* A vector load may run past the last element that it needs. */
        size_t padded = (size_t)table->size + (size_t)LW_ARENA_PADDING / 2;
        char *bytes = memcpy(LW_NEW(e->arena, char, padded), table->data, table->size);
        lw_ref contents = LLVMConstStringInContext2(e->context, bytes, padded, true);
        lw_ref global = e->tables[object] = LLVMAddGlobal(e->module, LLVMTypeOf(contents), "table");
        LLVMSetInitializer(global, contents);
        LLVMSetGlobalConstant(global, true);
        LLVMSetLinkage(global, LLVMPrivateLinkage);
        LLVMSetAlignment(global, LINE);
    }
    return e->tables[object];
}

void lw_remark(lw_emitter *e, const lw_instr *in, const char *text)
{
    const lw_kernel_params *params = e->plan->request->params;
    if (params->on_remark && !params->plain)
        params->on_remark(params->user, in->loc ? &in->loc->frame : &(lw_frame){0}, text);
}

static lw_ref read_field(lw_emitter *e, lw_ref record, size_t offset)
{
    return lw_read_memory(e, e->ptr, lw_byte_offset_imm(e, record, offset));
}

static void set_wait(lw_emitter *e, lw_wait wait)
{
    lw_write_memory(e, lw_int32(e, wait), lw_byte_offset_imm(e, e->worker, offsetof(lw_worker, wait)));
}

static lw_ref no_token(lw_emitter *e)
{
    return LLVMConstNull(LLVMTokenTypeInContext(e->context));
}

void lw_emit_yield(lw_emitter *e, lw_wait wait)
{
    set_wait(e, wait);
    lw_block resumed = lw_new_block(e);
    lw_ref outcome = LW_INTRINSIC(e, "llvm.coro.suspend", no_token(e), LLVMConstNull(e->i1));
    LLVMAddCase(LLVMBuildSwitch(e->ir, outcome, e->suspend, 1), LLVMConstNull(e->i8), resumed);
    lw_enter(e, resumed);
}

static void begin_fiber(lw_emitter *e)
{
    lw_ref null = LLVMConstNull(e->ptr);
    lw_add_attribute(e, e->function, "presplitcoroutine", nullptr);
    lw_ref id = LW_INTRINSIC(e, "llvm.coro.id", lw_int32(e, LINE), null, null, null);
    e->coroutine =
        LW_INTRINSIC(e, "llvm.coro.begin", id, read_field(e, e->worker, offsetof(lw_worker, fiber)));
    e->suspend = lw_new_block(e);
}

static void end_fiber(lw_emitter *e)
{
    set_wait(e, LW_WAIT_DONE);
    LLVMBuildBr(e->ir, e->suspend);
    lw_enter(e, e->suspend);
    LW_INTRINSIC(e, "llvm.coro.end", e->coroutine, LLVMConstNull(e->i1), no_token(e));
}

static void add_function(lw_emitter *e, const char *name)
{
    LLVMTypeRef params[] = {e->ptr, e->ptr, e->i32, e->i32, e->i32, e->i32};
    e->function =
        LLVMAddFunction(e->module, name,
                        LLVMFunctionType(LLVMVoidTypeInContext(e->context), params, LW_COUNT(params), false));
    lw_add_attribute(e, e->function, "nounwind", nullptr);
    e->launch = LLVMGetParam(e->function, 0);
    e->worker = LLVMGetParam(e->function, 1);
    e->entry = lw_new_block(e);
    e->leave = lw_new_block(e);
    lw_enter(e, e->entry);
}

static void call_for_each_group(lw_emitter *e)
{
    lw_ref group = e->function, args[6];
    LLVMSetLinkage(group, LLVMInternalLinkage);
    add_function(e, "kernel");
    LLVMGetParams(e->function, args);
    lw_block each = lw_new_block(e);
    LLVMBuildBr(e->ir, each);
    lw_enter(e, each);
    lw_ref first = args[2], x = args[2] = LLVMBuildPhi(e->ir, e->i32, ""),
           next = lw_op2_imm(e, LLVMAdd, x, 1);
    LLVMAddIncoming(x, (lw_ref[]){first, next}, (lw_block[]){e->entry, each}, 2);
    LLVMBuildCall2(e->ir, LLVMGlobalGetValueType(group), group, args, LW_COUNT(args), "");
    lw_ref stop = lw_read_memory(e, e->i32, read_field(e, e->launch, offsetof(lw_launch, stop)));
    lw_ref goes_on =
        lw_both(e, lw_icmp(e, LLVMIntNE, next, args[3]), lw_icmp(e, LLVMIntEQ, stop, lw_int32(e, 0)));
    LLVMBuildCondBr(e->ir, goes_on, each, e->leave);
    lw_enter(e, e->leave);
    LLVMBuildRetVoid(e->ir);
}

void lw_emit_kernel(lw_emitter *e)
{
    e->i1 = LLVMInt1TypeInContext(e->context);
    e->i8 = LLVMInt8TypeInContext(e->context);
    e->i32 = LLVMInt32TypeInContext(e->context);
    e->i64 = LLVMInt64TypeInContext(e->context);
    e->ptr = LLVMPointerTypeInContext(e->context, 0);
    e->forms = LW_NEW(e->arena, lw_forms, e->fn->id_count);
    e->used = LW_NEW(e->arena, bool, e->fn->id_count);
    lay_out_arena(e);
    lw_choose_prefetches(e);

    add_function(e, e->plan->one_group ? "group" : "kernel");
    lw_add_attribute(e, e->function, "no-builtins", "");
    lw_add_attribute(e, e->function, "no-jump-tables", "true");
    lw_add_attribute(e, e->function, "probe-stack", "inline-asm");
    lw_add_attribute(e, e->function, "prefer-vector-width", "512");
    e->scratch = LLVMBuildAlloca(e->ir, e->i8, "");
    if (e->plan->schedule == LW_SCHEDULE_FIBERS)
        begin_fiber(e);
    e->memory = read_field(e, e->worker, offsetof(lw_worker, arena));
    e->stop = read_field(e, e->launch, offsetof(lw_launch, stop));

    lw_emit_body(e);
    lw_enter(e, e->leave);
    if (e->coroutine)
        end_fiber(e);
    LLVMBuildRetVoid(e->ir);

    lw_ref scratch = lw_alloca(e, LLVMArrayType2(e->i8, e->scratch_bytes));
    LLVMSetAlignment(scratch, LINE);
    LLVMReplaceAllUsesWith(e->scratch, scratch);
    if (e->plan->one_group)
        call_for_each_group(e);
}
