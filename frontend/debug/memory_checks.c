/* Puts a hook before each access, fence and barrier. */
#include "frontend/debug/instrument.h"

/* The index of the object that a pointer is in. Only a variable pointer leaves that to run time. */
static lw_value object_of(lw_builder *b, lw_value base, lw_space space)
{
    if (base->op == LW_OP_object)
        return lw_i32(b, (uint32_t)base->imm);
    lw_value index = lw_i32(b, UINT32_MAX);
    for (uint32_t i = 0; space == LW_SPACE_SHARED && i < b->fn->objects.count; i++)
        if (b->fn->objects.items[i].space == space)
            index = lw_select(b, lw_ieq(b, base, lw_input(b, LW_OP_object, i)), lw_i32(b, i), index);
    return index;
}

static void hook_access(lw_rewriter *rw, const lw_instr *in)
{
    lw_instrumenter *into = rw->user;
    lw_builder *b = &rw->b;
    lw_pointer at = lw_mapped_pointer(rw, in);
    uint32_t component_bytes = lw_bytes(lw_component_type(in)), bytes = component_bytes * lw_components(in);

    lw_instr *guard = NULL;
    if (!lw_may_race(in->access)) {
        lw_value outside = lw_ule(b, lw_binary_imm(b, LW_OP_usub_sat, at.limit, bytes - 1), at.offset);
        if (lw_equals(outside, 0) || (in->access.flags & LW_ACCESS_QUIET))
            return;
        guard = lw_begin_if(b, outside);
    }
    lw_probe probe = {.kind = LW_PROBE_ACCESS,
                      .op = in->op,
                      .access = in->access,
                      .component_bytes = component_bytes,
                      .bytes = bytes,
                      .overwrites = in->op == LW_OP_atomic && in->imm == LW_COMBINE_EXCHANGE,
                      .objects = into->objects,
                      .object_count = into->object_count};
    uint32_t site = lw_add_probe(into, (lw_site){.loc = in->loc}, &probe);
    if (site >> LW_PROBE_SITE_BITS)
        lw_fail(b->fn->arena->trap, LW_UNSUPPORTED, "the shader exceeds the checker's limit of %d checks",
                1 << LW_PROBE_SITE_BITS);
    /* An object whose address is taken could not be promoted. */
    lw_value base = in->access.space == LW_SPACE_PRIVATE ? lw_i64(b, 0) : at.base;
    lw_value values[] = {base, at.offset, object_of(b, at.base, in->access.space), at.limit};
    lw_build_hook(b, site, values, LW_COUNT(values), NULL, 0, NULL);
    if (guard)
        lw_end(b, guard);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    if (lw_is_memory(in)) {
        hook_access(rw, in);
    } else if (in->op == LW_OP_fence || in->op == LW_OP_barrier) {
        lw_probe probe = {.kind = in->op == LW_OP_fence ? LW_PROBE_FENCE : LW_PROBE_BARRIER,
                          .access = in->access};
        lw_build_hook(&rw->b, lw_add_probe(rw->user, (lw_site){.loc = in->loc}, &probe), NULL, 0, NULL, 0,
                      NULL);
    }
    lw_copy_instr(rw, in);
}

lw_func *lw_add_memory_checks(lw_instrumenter *into, const lw_func *fn)
{
    lw_site *sites = (lw_site *)into->program->sites;
    for (uint32_t i = 0; i < into->program->site_count; i++)
        if (sites[i].kind == LW_SITE_UNDEFINED)
            sites[i].payload = lw_copy(into->keep, &(lw_probe){.kind = LW_PROBE_UNDEFINED}, sizeof(lw_probe));
    return lw_rewrite(fn, visit, into);
}
