/* Finds reads of Function and Private variables that nothing has written.
 *
 * Compilers copy such values all the time, into `inout` parameters or to replace one component, so a read
 * alone is no fault. As in MemorySanitizer, a value has a shadow, and is reported when it decides a branch or
 * an address, or leaves the invocation. The shadow is DEFINED, or else the site of the read that it comes
 * from. Only values that a walk cannot prove defined get one. */
#include "frontend/debug/instrument.h"

/* UNSET is in memory only; a read turns it into its own site, plus FIRST_SITE. */
enum { DEFINED, UNSET, FIRST_SITE };

/* A small object is followed byte by byte, and its shadow can be promoted along with it. */
enum { SMALL_BYTES = 256, SHADOW_BYTES = 4 };

/* An IR variable, or a private object. */
typedef struct place {
    bool declared;    /* without an initializer */
    bool copied_into; /* it may be given an undefined value */
    bool doubtful;    /* it may hold one when it is read, so it has a shadow */
    uint32_t shadow;
    /* During the walk, for each byte of a small object: it has been written wherever this region is open. */
    const lw_region **written;
} place;

typedef struct pass {
    lw_instrumenter *into;
    lw_arena *arena;
    place *variables, *objects;
    bool *doubtful;    /* by old id */
    lw_value *shadows; /* by old id; NULL is DEFINED */
    /* An object's shadow has an i32 for each component, at its offset times `spread`. */
    uint32_t spread;
    bool shadows_fit;
} pass;

static const lw_probe *probe_of(const pass *p, const lw_instr *in, lw_probe_kind kind)
{
    const lw_probe *probe = in->op == LW_OP_hook ? p->into->program->sites[in->imm].payload : nullptr;
    return probe && probe->kind == kind ? probe : nullptr;
}

/* The base of such an access is always an `object` instruction. */
static bool is_private(const lw_instr *in)
{
    return lw_is_memory(in) && in->access.space == LW_SPACE_PRIVATE;
}

static bool passes_shadow(const lw_instr *in)
{
    return lw_has(in, LW_PURE) || (lw_has(in, LW_CONVERGENT) && in->op != LW_OP_hook);
}

/* ---- Which values may be undefined ---- */

static bool raise_flag(bool *flag, bool value)
{
    bool changed = value && !*flag;
    *flag |= value;
    return changed;
}

static bool has_doubtful_operand(const pass *p, const lw_instr *in)
{
    for (uint32_t i = 0; i < in->arg_count; i++)
        if (p->doubtful[in->args[i]->id])
            return true;
    return false;
}

/* Whether all the bytes of an access are known to have been written before. Notes those of a store. */
static bool follow_bytes(const pass *p, const lw_instr *in)
{
    uint64_t index = in->args[LW_ARG_BASE]->imm, size = p->into->objects[index].size;
    const lw_region **written = p->objects[index].written;
    const lw_instr *offset = in->args[LW_ARG_OFFSET];
    if (!written || (in->op == LW_OP_store && !lw_is_const(offset)))
        return false;
    uint64_t from = lw_is_const(offset) ? LW_MIN(offset->imm, size) : 0;
    uint64_t bytes = lw_is_const(offset) ? lw_components(in) * lw_bytes(lw_component_type(in)) : size;
    bool all = true;
    for (uint64_t i = from; i < LW_MIN(from + bytes, size); i++) {
        if (written[i] && lw_region_within(in->region, written[i]))
            continue;
        all = false;
        if (in->op == LW_OP_store)
            written[i] = in->region;
    }
    return all;
}

/* Returns whether it learned something that earlier instructions must hear of. */
static bool study(pass *p, const lw_instr *in)
{
    const lw_probe *declaration = probe_of(p, in, LW_PROBE_DECLARE);
    bool doubtful = passes_shadow(in) && has_doubtful_operand(p, in), changed = false;
    if (declaration) {
        uint32_t size = p->into->objects[declaration->declared].size;
        place *object = &p->objects[declaration->declared];
        object->declared = true;
        object->written = size <= SMALL_BYTES ? LW_NEW(p->arena, const lw_region *, size) : nullptr;
    } else if (in->op == LW_OP_set) {
        changed = raise_flag(&p->variables[in->imm].doubtful, has_doubtful_operand(p, in));
    } else if (in->op == LW_OP_get) {
        doubtful = p->variables[in->imm].doubtful;
    } else if (is_private(in)) {
        p->spread = LW_MAX(p->spread, SHADOW_BYTES / lw_bytes(lw_component_type(in)));
        place *object = &p->objects[in->args[LW_ARG_BASE]->imm];
        bool written = follow_bytes(p, in);
        changed = raise_flag(&object->copied_into, in->op == LW_OP_store && has_doubtful_operand(p, in));
        doubtful = in->op == LW_OP_load && (object->copied_into || (object->declared && !written));
        object->doubtful |= doubtful;
    }
    p->doubtful[in->id] = doubtful;
    for (uint32_t i = 0; i < in->result_count; i++)
        p->doubtful[in->results[i]->id] = doubtful;
    return changed;
}

/* ---- Shadows ---- */

static lw_value shadow_of(lw_rewriter *rw, const lw_instr *old)
{
    pass *p = rw->user;
    return p->shadows[old->id] ? p->shadows[old->id] : lw_i32(&rw->b, DEFINED);
}

static lw_value worst_shadow(lw_rewriter *rw, const lw_value *old, uint32_t count)
{
    lw_value worst = lw_i32(&rw->b, DEFINED);
    for (uint32_t i = 0; i < count; i++)
        worst = lw_umax(&rw->b, worst, shadow_of(rw, old[i]));
    return worst;
}

/* An operand of && or || does not matter where the other is defined and decides the result. */
static lw_value logic_shadow(lw_rewriter *rw, const lw_instr *in)
{
    lw_builder *b = &rw->b;
    lw_value shadow = worst_shadow(rw, in->args, 2), defined = lw_i32(b, DEFINED);
    for (int i = 0; i < 2; i++) {
        lw_value decides = lw_binary_imm(b, LW_OP_ieq, lw_mapped(rw, in->args[i]), in->op == LW_OP_or);
        shadow =
            lw_select(b, lw_and(b, decides, lw_ieq(b, shadow_of(rw, in->args[i]), defined)), defined, shadow);
    }
    return shadow;
}

static lw_value result_shadow(lw_rewriter *rw, const lw_instr *in)
{
    lw_builder *b = &rw->b;
    lw_value first = shadow_of(rw, in->args[0]);
    if (in->op == LW_OP_select)
        return lw_umax(
            b, first,
            lw_select(b, lw_mapped(rw, in->args[0]), shadow_of(rw, in->args[1]), shadow_of(rw, in->args[2])));
    if ((in->op == LW_OP_and || in->op == LW_OP_or) && in->type == LW_BOOL)
        return logic_shadow(rw, in);
    if (in->op == LW_OP_first)
        return lw_unary(b, LW_OP_first, first);
    if (in->op == LW_OP_shuffle) {
        lw_value args[] = {first, lw_mapped(rw, in->args[1])};
        lw_value moved =
            lw_build(b, &(lw_instr){.op = LW_OP_shuffle, .type = LW_I32, .args = args, .arg_count = 2});
        return lw_umax(b, moved, shadow_of(rw, in->args[1]));
    }
    lw_value worst = worst_shadow(rw, in->args, in->arg_count);
    if (lw_has(in, LW_PURE))
        return worst;
    bool same_lanes = in->op == LW_OP_reduce || in->op == LW_OP_scan;
    return lw_build(b, &(lw_instr){.op = same_lanes ? in->op : LW_OP_reduce,
                                   .imm = (same_lanes ? in->imm & ~UINT64_C(0xff) : 0) | LW_COMBINE_UMAX,
                                   .args = &worst,
                                   .arg_count = 1});
}

static uint32_t add_read_site(pass *p, const lw_instr *in, const char *name)
{
    return lw_add_probe(p->into, (lw_site){.loc = in->loc, .name = name},
                        &(lw_probe){.kind = LW_PROBE_UNSET_READ});
}

static lw_value after_read(lw_builder *b, lw_value stored, uint32_t site)
{
    return lw_select(b, lw_binary_imm(b, LW_OP_ieq, stored, UNSET), lw_i32(b, site + FIRST_SITE), stored);
}

static void require_defined(lw_rewriter *rw, const lw_instr *in, const lw_value *old, uint32_t count,
                            const char *why)
{
    pass *p = rw->user;
    lw_builder *b = &rw->b;
    lw_value shadow = worst_shadow(rw, old, count);
    if (lw_equals(shadow, DEFINED))
        return;
    uint32_t site = lw_add_probe(p->into, (lw_site){.loc = in->loc, .text = why},
                                 &(lw_probe){.kind = LW_PROBE_UNSET_USE});
    lw_instr *guard = lw_begin_if(b, lw_binary_imm(b, LW_OP_ine, shadow, DEFINED));
    lw_value read_site = lw_binary_imm(b, LW_OP_isub, shadow, FIRST_SITE);
    lw_build_hook(b, site, &read_site, 1, nullptr, 0, nullptr);
    lw_end(b, guard);
}

/* ---- Private memory ---- */

static const lw_access shadow_memory = {.space = LW_SPACE_PRIVATE, .flags = LW_ACCESS_QUIET};

/* Gives no object a shadow unless all fit. */
static bool add_shadow_objects(pass *p, lw_builder *b)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < p->into->object_count; i++) {
        bool is_own = p->into->objects[i].space == LW_SPACE_PRIVATE;
        total += is_own * lw_round_up(p->into->objects[i].size, sizeof(uint64_t)) *
                 (1 + p->objects[i].doubtful * p->spread);
    }
    for (uint32_t i = 0; i < p->into->object_count && total <= LW_MAX_PRIVATE_BYTES; i++)
        if (p->objects[i].doubtful)
            p->objects[i].shadow = lw_add_object(
                b, (lw_object){LW_SPACE_PRIVATE, p->into->objects[i].size * p->spread, .name = "shadow"});
    return total <= LW_MAX_PRIVATE_BYTES;
}

static void mark_unset(const pass *p, lw_builder *b, uint32_t object)
{
    lw_pointer at = lw_object_pointer(b, p->objects[object].shadow);
    lw_value unset = lw_i32(b, UNSET);
    if (p->into->objects[object].size <= SMALL_BYTES) {
        for (; at.offset->imm < at.limit->imm; at.offset = lw_i64(b, at.offset->imm + SHADOW_BYTES))
            lw_store(b, shadow_memory, at, &unset, 1);
        return;
    }
    lw_instr *loop = lw_begin_loop(b, &at.offset, 1);
    at.offset = loop->params[0];
    lw_exit_if(b, lw_ule(b, at.limit, at.offset), loop);
    lw_store(b, shadow_memory, at, &unset, 1);
    lw_value next = lw_binary_imm(b, LW_OP_iadd, at.offset, SHADOW_BYTES);
    lw_repeat(b, &next, 1);
    lw_end(b, loop);
}

static void shadow_access(lw_rewriter *rw, const lw_instr *in)
{
    pass *p = rw->user;
    lw_builder *b = &rw->b;
    uint64_t object = in->args[LW_ARG_BASE]->imm;
    bool is_load = in->op == LW_OP_load;
    if (!(is_load ? p->doubtful[in->id] : p->objects[object].doubtful))
        return;
    uint32_t site = is_load ? add_read_site(p, in, p->into->objects[object].name) : 0;
    lw_pointer shadow = lw_object_pointer(b, p->objects[object].shadow);
    shadow.offset = lw_binary_imm(b, LW_OP_imul, lw_mapped(rw, in->args[LW_ARG_OFFSET]), p->spread);
    for (uint32_t i = 0; i < lw_components(in); i++) {
        lw_value value;
        if (is_load) {
            lw_load(b, shadow_memory, shadow, LW_I32, 1, &value);
            p->shadows[in->results[i]->id] = after_read(b, value, site);
        } else {
            value = shadow_of(rw, in->args[LW_ARG_VALUE + i]);
            lw_store(b, shadow_memory, shadow, &value, 1);
        }
        shadow.offset =
            lw_binary_imm(b, LW_OP_iadd, shadow.offset, lw_bytes(lw_component_type(in)) * p->spread);
    }
}

/* ---- The pass ---- */

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    pass *p = rw->user;
    lw_builder *b = &rw->b;
    const lw_probe *declaration = probe_of(p, in, LW_PROBE_DECLARE);
    if (declaration) {
        if (p->shadows_fit && p->objects[declaration->declared].doubtful)
            mark_unset(p, b, declaration->declared);
        return;
    }
    if (in->op == LW_OP_get) {
        if (p->doubtful[in->id])
            p->shadows[in->id] = lw_get(b, p->variables[in->imm].shadow);
    } else if (in->op == LW_OP_set) {
        if (p->variables[in->imm].doubtful)
            lw_set(b, p->variables[in->imm].shadow, shadow_of(rw, in->args[0]));
    } else if (lw_is_memory(in)) {
        require_defined(rw, in, in->args, LW_ARG_VALUE, "the value chooses this address");
        if (is_private(in) && in->op != LW_OP_atomic && p->shadows_fit)
            shadow_access(rw, in);
        else if (!is_private(in))
            require_defined(rw, in, in->args + LW_ARG_VALUE, in->arg_count - LW_ARG_VALUE,
                            "the value is stored here");
    } else if (passes_shadow(in)) {
        p->shadows[in->id] = p->doubtful[in->id] ? result_shadow(rw, in) : nullptr;
        for (uint32_t i = 0; i < in->result_count; i++)
            p->shadows[in->results[i]->id] = p->shadows[in->id];
    } else if (!probe_of(p, in, LW_PROBE_TRACE) && !probe_of(p, in, LW_PROBE_ACCESS)) {
        require_defined(rw, in, in->args, in->arg_count,
                        in->op == LW_OP_if ? "the value decides this branch" : "the value is used here");
    }
    lw_copy_instr(rw, in);
}

lw_func *lw_add_unset_checks(lw_instrumenter *into, const lw_func *fn)
{
    pass p = {.into = into,
              .arena = fn->arena,
              .variables = LW_NEW(fn->arena, place, fn->variables.count),
              .objects = LW_NEW(fn->arena, place, fn->objects.count),
              .doubtful = LW_NEW(fn->arena, bool, fn->id_count),
              .shadows = LW_NEW(fn->arena, lw_value, fn->id_count),
              .spread = 1};
    for (bool changed = true; changed;) {
        changed = false;
        lw_walk (in, fn->body)
            changed |= study(&p, in);
    }

    lw_rewriter rw = lw_begin_rewrite(fn, visit, &p);
    p.shadows_fit = add_shadow_objects(&p, &rw.b);
    for (uint32_t i = 0; i < fn->variables.count; i++)
        if (p.variables[i].doubtful)
            p.variables[i].shadow = lw_variable(&rw.b, LW_I32);
    return lw_finish_rewrite(&rw);
}
