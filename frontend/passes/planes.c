/* Splits a shared array of vectors or structs into one array for each member. Neighbouring invocations then
 * access neighbouring words, with no shuffles. */
#include "frontend/analysis/offset.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { MOST_PLANES = 8 };

typedef struct layout {
    uint64_t stride; /* divides every index's scale; 0 before the first */
    unsigned size;   /* of each member */
    bool refused;
    uint32_t first_plane;
} layout;

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static bool note_access(layout *l, const lw_instr *in)
{
    lw_offset offset = lw_split_offset(in->args[LW_ARG_OFFSET]);
    unsigned size = lw_bytes(lw_component_type(in));
    for (unsigned i = 0; i < offset.count; i++) {
        if (offset.terms[i].sum->type != LW_I32 || offset.terms[i].scale > UINT32_MAX)
            return false;
        l->stride = common_divisor(l->stride, offset.terms[i].scale);
    }
    l->size = l->size ? l->size : size;
    return l->size == size && offset.constant % size == 0 && offset.constant <= UINT32_MAX;
}

static const layout *layout_of(const layout *layouts, const lw_instr *in)
{
    const lw_instr *base = lw_is_memory(in) ? in->args[LW_ARG_BASE] : nullptr;
    return base && base->op == LW_OP_object && layouts[base->imm].first_plane ? &layouts[base->imm] : nullptr;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const layout *l = layout_of(rw->user, in);
    lw_builder *b = &rw->b;
    if (!l) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_offset offset = lw_split_offset(in->args[LW_ARG_OFFSET]);
    lw_value indexed = lw_i64(b, 0), *args = lw_mapped_args(rw, in);
    for (unsigned i = 0; i < offset.count; i++) {
        lw_value index = lw_convert(b, LW_OP_zext, LW_I64, lw_mapped(rw, offset.terms[i].sum));
        indexed = lw_iadd(b, indexed,
                          lw_binary_imm(b, LW_OP_imul, index, offset.terms[i].scale / l->stride * l->size));
    }
    for (unsigned i = 0; i < lw_components(in); i++) {
        uint64_t place = offset.constant + (uint64_t)i * l->size;
        lw_pointer at = lw_object_pointer(b, l->first_plane + (uint32_t)(place % l->stride / l->size));
        at.offset = lw_binary_imm(b, LW_OP_iadd, indexed, place / l->stride * l->size);
        lw_copy_component(rw, in, args, i, at);
    }
}

lw_func *lw_split_planes(lw_func *fn)
{
    layout *layouts = LW_NEW(fn->arena, layout, fn->objects.count);
    lw_walk (in, fn->body) {
        for (unsigned i = 0; i < in->arg_count; i++) {
            if (in->args[i]->op != LW_OP_object)
                continue;
            const lw_object *object = &fn->objects.items[in->args[i]->imm];
            layout *l = &layouts[in->args[i]->imm];
            l->refused = l->refused || object->space != LW_SPACE_SHARED || !lw_is_memory(in) ||
                         i != LW_ARG_BASE || !lw_equals(in->args[LW_ARG_LIMIT], object->size) ||
                         !note_access(l, in);
        }
    }
    lw_rewriter rw = lw_begin_rewrite(fn, visit, layouts);
    for (uint32_t i = 0; i < fn->objects.count; i++) {
        layout *l = &layouts[i];
        lw_object plane = fn->objects.items[i];
        if (l->refused || l->stride <= l->size || l->stride > (uint64_t)MOST_PLANES * l->size ||
            l->stride % l->size || plane.size % l->stride)
            continue;
        l->first_plane = rw.b.fn->objects.count;
        plane.size = (uint32_t)(plane.size / l->stride * l->size);
        for (uint64_t place = 0; place < l->stride; place += l->size)
            lw_add_object(&rw.b, plane);
        rw.b.fn->objects.items[i].zeroed = false;
        rw.changed = true;
    }
    return rw.changed ? lw_finish_rewrite(&rw) : fn;
}
