/* Turns accesses to a short private array, at an index that differs between lanes, into selects among all its
 * elements. That beats a gather or a scatter, and the array can then be promoted. */
#include "codegen/plan.h"
#include "frontend/analysis/offset.h"

enum { MOST_ELEMENTS = 16, MOST_SELECTS = 600 };

typedef struct chooser {
    lw_shapes shapes;
    lw_ranges ranges;
    unsigned *selects; /* by object: how many it would take */
} chooser;

static unsigned element_count(const lw_instr *in)
{
    return (unsigned)in->args[LW_ARG_LIMIT]->imm / lw_bytes(lw_component_type(in));
}

static bool is_varying_private(const chooser *c, const lw_instr *in)
{
    return (in->op == LW_OP_load || in->op == LW_OP_store) && in->access.space == LW_SPACE_PRIVATE &&
           in->args[LW_ARG_BASE]->op == LW_OP_object && !lw_is_uniform(&c->shapes, in->args[LW_ARG_OFFSET]);
}

/* The offset must be one index into elements of the accessed type. */
static bool is_plain_index(const lw_instr *in)
{
    lw_offset offset = lw_split_offset(in->args[LW_ARG_OFFSET]);
    return lw_components(in) == 1 && lw_is_const(in->args[LW_ARG_LIMIT]) && offset.count == 1 &&
           !offset.constant && offset.terms[0].sum->type == LW_I32 &&
           offset.terms[0].scale == lw_bytes(lw_component_type(in)) && element_count(in) <= MOST_ELEMENTS;
}

static bool chooses(const chooser *c, const lw_instr *in)
{
    return is_varying_private(c, in) && c->selects[in->args[LW_ARG_BASE]->imm] <= MOST_SELECTS;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const chooser *c = rw->user;
    lw_builder *b = &rw->b;
    if (!chooses(c, in)) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_type type = lw_component_type(in);
    unsigned count = element_count(in);
    lw_pointer at = lw_mapped_pointer(rw, in);
    lw_value index = lw_mapped(rw, lw_split_offset(in->args[LW_ARG_OFFSET]).terms[0].sum),
             elements[MOST_ELEMENTS];
    lw_value chosen = lw_const(b, type, 0);
    if (!c->ranges.in_bounds[in->id])
        lw_report_stray_if(b, lw_ule(b, lw_i32(b, count), index));
    at.offset = lw_i64(b, 0);
    lw_load(b, in->access, at, type, count, elements);
    for (unsigned i = 0; i < count; i++) {
        lw_value here = lw_binary_imm(b, LW_OP_ieq, index, i);
        if (in->op == LW_OP_store)
            elements[i] = lw_select(b, here, lw_mapped(rw, in->args[LW_ARG_VALUE]), elements[i]);
        else
            chosen =
                i == 0 && c->ranges.in_bounds[in->id] ? elements[0] : lw_select(b, here, elements[i], chosen);
    }
    if (in->op == LW_OP_store)
        lw_store(b, in->access, at, elements, count);
    else
        rw->map[in->results[0]->id] = chosen;
}

lw_func *lw_choose_elements(lw_func *fn)
{
    chooser c = {lw_find_shapes(fn, LW_MIN_SUBGROUP_SIZE, LW_SHAPES_WORKGROUP), lw_find_ranges(fn, nullptr),
                 LW_NEW(fn->arena, unsigned, fn->objects.count)};
    lw_walk (in, fn->body)
        if (is_varying_private(&c, in) && c.selects[in->args[LW_ARG_BASE]->imm] <= MOST_SELECTS)
            c.selects[in->args[LW_ARG_BASE]->imm] +=
                is_plain_index(in) ? element_count(in) : MOST_SELECTS + 1;
    lw_walk (in, fn->body)
        if (chooses(&c, in))
            return lw_rewrite(fn, visit, &c);
    return fn;
}
