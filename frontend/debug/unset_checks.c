/* Finds reads of Function and Private variables that nothing has written.
 *
 * Compilers copy such values all the time, into `inout` parameters or to replace one component, so a read
 * alone is no fault. As in MemorySanitizer, a value has a shadow, and is reported when it decides a branch or
 * an address, or leaves the invocation. The shadow is DEFINED, or else the site of the read that it comes
 * from. Only values that a walk cannot prove defined get one. */
#include "frontend/debug/instrument.h"

/* UNSET is in variables and memory only; a read turns it into its own site, plus FIRST_SITE. */
enum { DEFINED, UNSET, FIRST_SITE, SHADOW_BYTES = 4 };

typedef struct variable {
    const char *name;
    bool declared;            /* without an initializer */
    const lw_region *written; /* during the walk: it has been written wherever this region is open */
    bool doubtful;            /* it may hold an undefined value when it is read */
    bool copied_into;         /* it is given such a value */
    uint32_t shadow;
} variable;

typedef struct pass {
    lw_instrumenter *into;
    variable *variables;
    bool *doubtful;    /* by old id */
    lw_value *shadows; /* by old id; NULL is DEFINED */
    /* A private object has its shadow behind it: an i32 for each component, at its offset times `spread`. */
    bool shadows_memory;
    uint32_t spread;
} pass;

static const lw_probe *probe_of(const pass *p, const lw_instr *in)
{
    return in->op == LW_OP_hook ? p->into->program->sites[in->imm].payload : NULL;
}

static const lw_declaration *declaration_of(const pass *p, const lw_instr *in)
{
    const lw_probe *probe = probe_of(p, in);
    return probe && probe->kind == LW_PROBE_DECLARE ? &probe->declaration : NULL;
}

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

/* Returns whether it learned something that earlier instructions must hear of. */
static bool study(pass *p, const lw_instr *in)
{
    const lw_declaration *declaration = declaration_of(p, in);
    bool doubtful = passes_shadow(in) && has_doubtful_operand(p, in), changed = false;
    if (declaration) {
        for (uint32_t i = 0; i < declaration->variable_count; i++) {
            variable *v = &p->variables[declaration->variables[i]];
            v->name = declaration->name;
            v->declared = true;
            v->written = NULL;
        }
        changed = raise_flag(&p->shadows_memory, declaration->object >= 0);
    } else if (in->op == LW_OP_set) {
        variable *v = &p->variables[in->imm];
        if (!v->written || !lw_region_within(in->region, v->written))
            v->written = in->region;
        changed = raise_flag(&v->copied_into, p->doubtful[in->args[0]->id]);
    } else if (in->op == LW_OP_get) {
        variable *v = &p->variables[in->imm];
        doubtful =
            v->copied_into || (v->declared && !(v->written && lw_region_within(in->region, v->written)));
        v->doubtful |= doubtful;
    } else if (is_private(in)) {
        p->spread = LW_MAX(p->spread, SHADOW_BYTES / lw_bytes(lw_component_type(in)));
        changed = raise_flag(&p->shadows_memory, has_doubtful_operand(p, in));
        doubtful = in->op == LW_OP_load && p->shadows_memory;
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
    lw_build_hook(b, site, &read_site, 1, NULL, 0, NULL);
    lw_end(b, guard);
}

/* ---- Private memory ---- */

static uint64_t shadow_start(uint64_t size)
{
    return lw_round_up(size, sizeof(uint64_t));
}

/* It is out of range where the byte at `at` is. */
static lw_pointer shadow_pointer(const pass *p, lw_builder *b, lw_pointer at)
{
    uint64_t spare = shadow_start(1) - 1;
    lw_value start = lw_binary_imm(b, LW_OP_and, lw_binary_imm(b, LW_OP_iadd, at.limit, spare), ~spare);
    lw_value limit = lw_iadd(b, start, lw_binary_imm(b, LW_OP_imul, at.limit, p->spread));
    lw_value offset = lw_binary_imm(b, LW_OP_imul, lw_umin(b, at.offset, at.limit), p->spread);
    return (lw_pointer){at.base, limit, lw_iadd(b, start, offset)};
}

static const lw_access private_access = {.space = LW_SPACE_PRIVATE, .flags = LW_ACCESS_QUIET};

static void mark_object_unset(const pass *p, lw_builder *b, uint32_t object)
{
    lw_value size = lw_i64(b, p->into->objects[object].size), unset = lw_i32(b, UNSET);
    lw_pointer at = shadow_pointer(p, b, (lw_pointer){lw_input(b, LW_OP_object, object), size, lw_i64(b, 0)});
    lw_instr *loop = lw_begin_loop(b, &at.offset, 1);
    at.offset = loop->params[0];
    lw_exit_if(b, lw_ule(b, at.limit, at.offset), loop);
    lw_store(b, private_access, at, &unset, 1);
    lw_value next = lw_binary_imm(b, LW_OP_iadd, at.offset, SHADOW_BYTES);
    lw_repeat(b, &next, 1);
    lw_end(b, loop);
}

static void shadow_access(lw_rewriter *rw, const lw_instr *in)
{
    pass *p = rw->user;
    lw_builder *b = &rw->b;
    lw_pointer at = lw_mapped_pointer(rw, in);
    const char *name = at.base->op == LW_OP_object ? p->into->objects[at.base->imm].name : NULL;
    uint32_t site = in->op == LW_OP_load ? add_read_site(p, in, name) : 0;
    for (uint32_t i = 0; i < lw_components(in); i++) {
        lw_value shadow;
        if (in->op == LW_OP_load) {
            lw_load(b, private_access, shadow_pointer(p, b, at), LW_I32, 1, &shadow);
            p->shadows[in->results[i]->id] = after_read(b, shadow, site);
        } else {
            shadow = shadow_of(rw, in->args[LW_ARG_VALUE + i]);
            lw_store(b, private_access, shadow_pointer(p, b, at), &shadow, 1);
        }
        at.offset = lw_binary_imm(b, LW_OP_iadd, at.offset, lw_bytes(lw_component_type(in)));
    }
}

/* Returns false, and changes nothing, if the shadows would not fit. */
static bool grow_objects(const pass *p, lw_func *fn)
{
    lw_object *objects = lw_copy(fn->arena, fn->objects.items, fn->objects.count * sizeof *objects);
    uint64_t total = 0;
    for (lw_object *object = objects; object < objects + fn->objects.count; object++) {
        if (object->space == LW_SPACE_PRIVATE) {
            object->size = (uint32_t)shadow_start(object->size) * (1 + p->spread);
            total += object->size;
        }
    }
    if (total > LW_MAX_PRIVATE_BYTES)
        return false;
    fn->objects.items = objects;
    fn->objects.capacity = fn->objects.count;
    return true;
}

/* ---- The pass ---- */

static void declare(lw_rewriter *rw, const lw_declaration *declared)
{
    pass *p = rw->user;
    for (uint32_t i = 0; i < declared->variable_count; i++)
        if (p->variables[declared->variables[i]].doubtful)
            lw_set(&rw->b, p->variables[declared->variables[i]].shadow, lw_i32(&rw->b, UNSET));
    if (declared->object >= 0 && p->shadows_memory)
        mark_object_unset(p, &rw->b, (uint32_t)declared->object);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    pass *p = rw->user;
    lw_builder *b = &rw->b;
    const lw_declaration *declaration = declaration_of(p, in);
    if (declaration) {
        declare(rw, declaration);
        return;
    }
    if (in->op == LW_OP_get) {
        const variable *v = &p->variables[in->imm];
        if (p->doubtful[in->id])
            p->shadows[in->id] = after_read(b, lw_get(b, v->shadow), add_read_site(p, in, v->name));
    } else if (in->op == LW_OP_set) {
        if (p->variables[in->imm].doubtful)
            lw_set(b, p->variables[in->imm].shadow, shadow_of(rw, in->args[0]));
    } else if (lw_is_memory(in)) {
        require_defined(rw, in, in->args, LW_ARG_VALUE, "the value chooses this address");
        if (is_private(in) && in->op != LW_OP_atomic && p->shadows_memory)
            shadow_access(rw, in);
        else if (!is_private(in))
            require_defined(rw, in, in->args + LW_ARG_VALUE, in->arg_count - LW_ARG_VALUE,
                            "the value is stored here");
    } else if (passes_shadow(in)) {
        p->shadows[in->id] = p->doubtful[in->id] ? result_shadow(rw, in) : NULL;
        for (uint32_t i = 0; i < in->result_count; i++)
            p->shadows[in->results[i]->id] = p->shadows[in->id];
    } else if (!probe_of(p, in)) {
        require_defined(rw, in, in->args, in->arg_count,
                        in->op == LW_OP_if ? "the value decides this branch" : "the value is used here");
    }
    lw_copy_instr(rw, in);
}

lw_func *lw_add_unset_checks(lw_instrumenter *into, const lw_func *fn)
{
    pass p = {.into = into,
              .variables = LW_NEW(fn->arena, variable, fn->variables.count),
              .doubtful = LW_NEW(fn->arena, bool, fn->id_count),
              .shadows = LW_NEW(fn->arena, lw_value, fn->id_count),
              .spread = 1};
    for (bool changed = true; changed;) {
        changed = false;
        lw_walk (in, fn->body)
            changed |= study(&p, in);
    }

    lw_rewriter rw = lw_begin_rewrite(fn, visit, &p);
    p.shadows_memory = p.shadows_memory && grow_objects(&p, rw.b.fn);
    for (uint32_t i = 0; i < fn->variables.count; i++)
        if (p.variables[i].doubtful)
            p.variables[i].shadow = lw_variable(&rw.b, LW_I32);
    return lw_finish_rewrite(&rw);
}
