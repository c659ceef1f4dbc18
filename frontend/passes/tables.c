/* Turns a private array into one table for all lanes, where each byte is only ever given one constant.
 * That is how GLSL compilers index a constant array. Reading a byte before it was written is undefined, so
 * the order of the accesses does not matter. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

#include <string.h>

typedef struct table {
    uint8_t *bytes;
    bool *written;
    bool refused;
    uint32_t object;
} table;

static bool record_store(lw_arena *arena, table *t, const lw_instr *store, uint32_t size)
{
    uint64_t at = store->args[LW_ARG_OFFSET]->imm, bytes = lw_bytes(lw_component_type(store));
    if (!lw_is_const(store->args[LW_ARG_OFFSET]) || at > size || bytes * lw_components(store) > size - at)
        return false;
    for (unsigned i = LW_ARG_VALUE; i < store->arg_count; i++, at += bytes) {
        const lw_instr *value = store->args[i];
        if (!lw_is_const(value))
            return false;
        if (!t->bytes) {
            t->bytes = LW_NEW(arena, uint8_t, size);
            t->written = LW_NEW(arena, bool, size);
        }
        if (memchr(t->written + at, true, bytes) && memcmp(t->bytes + at, &value->imm, bytes) != 0)
            return false;
        memcpy(t->bytes + at, &value->imm, bytes);
        memset(t->written + at, true, bytes);
    }
    return true;
}

static const table *table_of(const table *tables, const lw_instr *base)
{
    const table *t = base->op == LW_OP_object ? &tables[base->imm] : nullptr;
    return t && t->bytes && !t->refused ? t : nullptr;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const table *t = table_of(rw->user, lw_is_memory(in) ? in->args[LW_ARG_BASE] : in);
    lw_instr changed = *in;
    if (t && in->op == LW_OP_store)
        return;
    if (t && in->op == LW_OP_object)
        changed.imm = t->object;
    else if (t)
        changed.access.space = LW_SPACE_CONSTANT;
    lw_copy_instr(rw, t ? &changed : in);
}

lw_func *lw_form_tables(lw_func *fn)
{
    uint32_t count = fn->objects.count;
    table *tables = LW_NEW(fn->arena, table, count);
    lw_walk (in, fn->body) {
        for (unsigned i = 0; i < in->arg_count; i++) {
            if (in->args[i]->op != LW_OP_object)
                continue;
            const lw_object *object = &fn->objects.items[in->args[i]->imm];
            table *t = &tables[in->args[i]->imm];
            bool base = i == LW_ARG_BASE && object->space == LW_SPACE_PRIVATE && !t->refused;
            t->refused = !base || !(in->op == LW_OP_load ||
                                    (in->op == LW_OP_store && record_store(fn->arena, t, in, object->size)));
        }
    }
    lw_rewriter rw = lw_begin_rewrite(fn, visit, tables);
    for (uint32_t i = 0; i < count; i++) {
        if (!tables[i].bytes || tables[i].refused)
            continue;
        lw_object object = fn->objects.items[i];
        object.space = LW_SPACE_CONSTANT;
        object.data = tables[i].bytes;
        tables[i].object = lw_add_object(&rw.b, object);
        rw.changed = true;
    }
    return rw.changed ? lw_finish_rewrite(&rw) : fn;
}
