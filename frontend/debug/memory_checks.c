/* Puts a hook before each access, fence and barrier. */
#include "frontend/debug/instrument.h"

#include "frontend/abi.h"

typedef struct pass {
    lw_instrumenter *into;
    lw_value *may_change; /* for each binding: whether the dispatch can write its memory */
} pass;

typedef struct span {
    lw_value start, end;
} span;

static span span_of(lw_builder *b, const lw_reflection *reflection, uint32_t binding)
{
    lw_value holder = lw_input(b, LW_OP_launch, 0);
    uint64_t slot = offsetof(lw_launch, slots) + binding * sizeof(lw_slot);
    uint64_t data = slot + offsetof(lw_descriptor, data), size = slot + offsetof(lw_descriptor, size);
    if (reflection->bindings[binding].kind > LW_BINDING_UNIFORM_BUFFER) {
        holder = lw_peek(b, LW_I64, holder, slot + offsetof(lw_descriptor, image));
        data = offsetof(lw_image, data);
        size = offsetof(lw_image, size);
    }
    lw_value start = lw_peek(b, LW_I64, holder, data);
    return (span){start, lw_iadd(b, start, lw_peek(b, LW_I64, holder, size))};
}

/* A binding that is only read cannot race, and most loads are of such. But a written one may alias it. */
static lw_value may_change(lw_builder *b, const lw_program *program, uint32_t binding)
{
    enum { MOST_BINDINGS_TO_COMPARE = 64 };
    const lw_reflection *reflection = &program->reflection;
    const lw_binding_info *infos = reflection->bindings;
    if (program->uses_addresses || infos[binding].written ||
        reflection->binding_count > MOST_BINDINGS_TO_COMPARE)
        return lw_const(b, LW_BOOL, true);
    lw_value overlaps = lw_const(b, LW_BOOL, false);
    for (uint32_t other = 0; other < reflection->binding_count; other++) {
        if (!infos[other].written)
            continue;
        if (infos[binding].count != 1 || infos[other].count != 1)
            return lw_const(b, LW_BOOL, true);
        span x = span_of(b, reflection, binding), y = span_of(b, reflection, other);
        overlaps = lw_or(b, overlaps, lw_and(b, lw_ult(b, x.start, y.end), lw_ult(b, y.start, x.end)));
    }
    return overlaps;
}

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
    const pass *p = rw->user;
    lw_instrumenter *into = p->into;
    lw_builder *b = &rw->b;
    lw_pointer at = lw_mapped_pointer(rw, in);
    uint32_t component_bytes = lw_bytes(lw_component_type(in)), bytes = component_bytes * lw_components(in);

    lw_value wanted = in->access.space == LW_SPACE_BUFFER && in->access.binding > 0
                          ? p->may_change[in->access.binding - 1]
                          : lw_const(b, LW_BOOL, lw_may_race(in->access));
    if (!lw_equals(wanted, true) && !(in->access.flags & LW_ACCESS_QUIET))
        wanted =
            lw_or(b, wanted, lw_ule(b, lw_binary_imm(b, LW_OP_usub_sat, at.limit, bytes - 1), at.offset));
    if (lw_equals(wanted, false))
        return;
    lw_instr *guard = lw_equals(wanted, true) ? nullptr : lw_begin_if(b, wanted);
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
    lw_build_hook(b, site, values, LW_COUNT(values), nullptr, 0, nullptr);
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
        lw_build_hook(&rw->b, lw_add_probe(((pass *)rw->user)->into, (lw_site){.loc = in->loc}, &probe),
                      nullptr, 0, nullptr, 0, nullptr);
    }
    lw_copy_instr(rw, in);
}

lw_func *lw_add_memory_checks(lw_instrumenter *into, const lw_func *fn)
{
    lw_site *sites = (lw_site *)into->program->sites;
    for (uint32_t i = 0; i < into->program->site_count; i++)
        if (sites[i].kind == LW_SITE_UNDEFINED)
            sites[i].payload = lw_copy(into->keep, &(lw_probe){.kind = LW_PROBE_UNDEFINED}, sizeof(lw_probe));

    uint32_t binding_count = into->program->reflection.binding_count;
    pass p = {into, LW_NEW(fn->arena, lw_value, binding_count)};
    lw_rewriter rw = lw_begin_rewrite(fn, visit, &p);
    for (uint32_t i = 0; i < binding_count; i++)
        p.may_change[i] = may_change(&rw.b, into->program, i);
    return lw_finish_rewrite(&rw);
}
