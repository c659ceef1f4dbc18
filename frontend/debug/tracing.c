/* Puts a hook at each instruction, with its operands and results. A trace shows an instruction as the dump of
 * the stage "read" does in the plain mode, under the same numbers. */
#include "frontend/debug/instrument.h"

#include <string.h>

typedef struct tracer {
    lw_instrumenter *into;
    const char **lines; /* by id */
} tracer;

static void note_line(void *user, const lw_instr *in, lw_text *text)
{
    tracer *t = user;
    const char *start = text->chars + text->length;
    while (start > text->chars && start[-1] != '\n')
        start--;
    start += strspn(start, " ");
    int length = (int)strlen(start) - (in->body[0] ? (int)strlen(" {") : 0);
    t->lines[in->id] = lw_printf(t->into->keep, "%.*s", length, start);
}

/* Host addresses and the like would differ from run to run, and say nothing about the shader. */
static bool is_plumbing(const lw_instr *in)
{
    return in->op == LW_OP_launch || in->op == LW_OP_object || in->op == LW_OP_block ||
           in->op == LW_OP_hook || (in->op == LW_OP_peek && in->type == LW_I64) ||
           (in->op == LW_OP_exit && in->owner == in->region->owner && !in->arg_count);
}

static const char *memory_name(const tracer *t, const lw_instr *in)
{
    if (!lw_is_memory(in))
        return "";
    if (in->args[LW_ARG_BASE]->op == LW_OP_object)
        return t->into->objects[in->args[LW_ARG_BASE]->imm].name;
    if (in->access.binding <= 0)
        return "";
    const lw_binding_info *binding = &t->into->program->reflection.bindings[in->access.binding - 1];
    return *binding->name ? binding->name : binding->block_name;
}

static void add_hook(lw_rewriter *rw, const lw_instr *in)
{
    tracer *t = rw->user;
    lw_arena *keep = t->into->keep;
    const char *line = t->lines[in->id];
    uint32_t count = 0, most = in->arg_count + in->result_count + 1;
    lw_traced_value *traced = LW_NEW(keep, lw_traced_value, most);
    lw_value *values = LW_NEW(rw->old->arena, lw_value, most);

    /* The operands that are no constants are the line's last names. A loop's stand among its params. */
    const char *name = strstr(line, lw_ops[in->op].name);
    for (uint32_t i = 0; i < in->arg_count && in->op != LW_OP_loop; i++) {
        if (lw_is_const(in->args[i]))
            continue;
        name = strchr(name + 1, '%');
        if (lw_is_memory(in) && i == LW_ARG_BASE)
            continue;
        traced[count] =
            (lw_traced_value){lw_printf(keep, "%.*s", (int)strcspn(name, ", "), name), in->args[i]->type};
        values[count++] = lw_mapped(rw, in->args[i]);
    }
    uint32_t result_count = in->body[0] ? 0 : in->type != LW_VOID ? 1 : in->result_count;
    for (uint32_t i = 0; i < result_count; i++) {
        const lw_instr *result = in->type != LW_VOID ? in : in->results[i];
        traced[count] = (lw_traced_value){nullptr, result->type};
        values[count++] = lw_mapped(rw, result);
    }
    lw_probe probe = {.kind = LW_PROBE_TRACE, .traced = traced, .traced_count = count};
    uint32_t site =
        lw_add_probe(t->into, (lw_site){.loc = in->loc, .text = line, .name = memory_name(t, in)}, &probe);
    lw_build_hook(&rw->b, site, values, count, nullptr, 0, nullptr);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    bool before = lw_has(in, LW_CONSTRUCT | LW_TERMINATOR) || in->op == LW_OP_barrier;
    if (before && !is_plumbing(in))
        add_hook(rw, in);
    lw_copy_instr(rw, in);
    if (!before && !is_plumbing(in))
        add_hook(rw, in);
}

lw_func *lw_add_tracing(lw_instrumenter *into, const lw_func *fn)
{
    tracer t = {into, LW_NEW(fn->arena, const char *, fn->id_count)};
    lw_print(fn, note_line, &t);
    return lw_rewrite(fn, visit, &t);
}
