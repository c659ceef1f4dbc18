/* Lets the workgroup's invocations clear the shared memory that has an initializer, before a barrier. */
#include "codegen/plan.h"

static void clear(lw_builder *b, uint32_t object)
{
    const uint32_t *group = b->fn->group_size;
    uint32_t size = b->fn->objects.items[object].size;
    lw_type type = size % 4 ? LW_I8 : LW_I32;
    lw_pointer at = lw_object_pointer(b, object);
    lw_value first = lw_input(b, LW_OP_local_index, 0), zero = lw_const(b, type, 0);
    lw_instr *loop = lw_begin_loop(b, &first, 1);
    lw_value index = loop->params[0];
    lw_exit_if(b, lw_ule(b, lw_i32(b, size / lw_bytes(type)), index), loop);
    at.offset = lw_binary_imm(b, LW_OP_imul, lw_convert(b, LW_OP_zext, LW_I64, index), lw_bytes(type));
    lw_store(b, (lw_access){.space = LW_SPACE_SHARED}, at, &zero, 1);
    lw_repeat(b, &(lw_value){lw_iadd(b, index, lw_i32(b, group[0] * group[1] * group[2]))}, 1);
    lw_end(b, loop);
}

lw_func *lw_zero_shared(lw_func *fn)
{
    lw_rewriter rw = lw_begin_rewrite(fn, lw_copy_instr, nullptr);
    for (uint32_t i = 0; i < fn->objects.count; i++) {
        if (fn->objects.items[i].space == LW_SPACE_SHARED && fn->objects.items[i].zeroed) {
            clear(&rw.b, i);
            rw.changed = true;
        }
    }
    if (!rw.changed)
        return fn;
    lw_build(&rw.b, &(lw_instr){.op = LW_OP_barrier, .access.execution = LW_SCOPE_WORKGROUP});
    return lw_finish_rewrite(&rw);
}
