/* Builds SSA form: from variables, from private objects that are only accessed at constant offsets, and from
 * values that are used outside their region. Each construct gets a result, and each loop a param, for the
 * variables set inside it (Brandis and Mössenböck, 1994). Leaves no get or set. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { LARGEST_OBJECT = 8192 };

typedef struct variable {
    lw_type type;
    lw_value value;
    uint32_t needed_until; /* the position after which nothing reads it */
    uint32_t listed_at;    /* the position of its last set */
} variable;

typedef LW_LIST(uint32_t) variable_list;

typedef struct extent {
    uint32_t start, end;
    variable_list set;
} extent;

typedef struct promoter {
    const lw_func *fn;
    LW_LIST(variable) variables;
    uint32_t *escaping; /* by id: 1 + the variable that carries a value out of its region */
    uint32_t **cells;   /* by object and byte offset: 1 + the variable; NULL if the object stays */
    extent **extents;   /* by the id of a construct */
    uint32_t position;
} promoter;

static uint32_t add_variable(promoter *p, lw_type type)
{
    LW_PUSH(p->fn->arena, p->variables, (variable){.type = type});
    return p->variables.count;
}

static uint32_t *cells_of(const promoter *p, const lw_instr *in)
{
    bool direct = lw_is_memory(in) && in->args[LW_ARG_BASE]->op == LW_OP_object;
    return direct ? p->cells[in->args[LW_ARG_BASE]->imm] : nullptr;
}

static uint32_t *cell(const promoter *p, const lw_instr *in, unsigned component)
{
    return &cells_of(p,
                     in)[in->args[LW_ARG_OFFSET]->imm + (size_t)component * lw_bytes(lw_component_type(in))];
}

static bool claim_cells(promoter *p, const lw_instr *in, uint64_t size)
{
    const lw_instr *offset = in->args[LW_ARG_OFFSET];
    lw_type type = lw_component_type(in);
    if (in->op == LW_OP_atomic || !lw_is_const(offset) || !lw_equals(in->args[LW_ARG_LIMIT], size) ||
        offset->imm > size || (uint64_t)lw_components(in) * lw_bytes(type) > size - offset->imm)
        return false;
    for (unsigned i = 0; i < lw_components(in); i++) {
        uint32_t *slot = cell(p, in, i);
        if (!*slot)
            *slot = add_variable(p, type);
        if (lw_bits(p->variables.items[*slot - 1].type) != lw_bits(type))
            return false;
    }
    return true;
}

/* Returns whether any object can be promoted. */
static bool find_variables(promoter *p)
{
    const lw_func *fn = p->fn;
    bool *met = LW_NEW(fn->arena, bool, fn->objects.count);
    lw_walk (in, fn->body) {
        for (unsigned i = 0; i < in->arg_count; i++) {
            const lw_instr *arg = in->args[i];
            if (!fn->promoted && !p->escaping[arg->id] && !lw_region_within(in->region, arg->region))
                p->escaping[arg->id] = add_variable(p, arg->type);
            if (arg->op != LW_OP_object)
                continue;
            const lw_object *object = &fn->objects.items[arg->imm];
            if (!met[arg->imm] && object->space == LW_SPACE_PRIVATE && object->size <= LARGEST_OBJECT)
                p->cells[arg->imm] = LW_NEW(fn->arena, uint32_t, object->size);
            met[arg->imm] = true;
            if (p->cells[arg->imm] &&
                !(lw_is_memory(in) && i == LW_ARG_BASE && claim_cells(p, in, object->size)))
                p->cells[arg->imm] = nullptr;
        }
    }
    for (uint32_t i = 0; i < fn->objects.count; i++)
        if (p->cells[i])
            return true;
    return false;
}

static void number_constructs(promoter *p, const lw_instr *construct)
{
    extent *range = p->extents[construct->id] = LW_NEW(p->fn->arena, extent, 1);
    range->start = ++p->position;
    for (unsigned arm = 0; arm < 2 && construct->body[arm]; arm++) {
        lw_foreach (in, construct->body[arm]) {
            if (lw_has(in, LW_CONSTRUCT))
                number_constructs(p, in);
            else
                p->position++;
        }
    }
    range->end = p->position;
}

static void note_read(promoter *p, uint32_t index, uint32_t until)
{
    variable *var = &p->variables.items[index];
    var->needed_until = LW_MAX(var->needed_until, until);
}

/* The constructs that began before the variable's previous set list it already. */
static void note_write(promoter *p, uint32_t index, const lw_region *region)
{
    variable *var = &p->variables.items[index];
    for (; region->owner && p->extents[region->owner->id]->start > var->listed_at;
         region = region->owner->region)
        LW_PUSH(p->fn->arena, p->extents[region->owner->id]->set, index);
    var->listed_at = p->position;
}

static void note_definitions(promoter *p, const lw_instr *const *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (p->escaping[values[i]->id])
            note_write(p, p->escaping[values[i]->id] - 1, values[i]->region);
}

/* A read inside a loop may see any write before the end of the outermost one, which is `loop_end`. */
static void note_accesses(promoter *p, const lw_instr *in, uint32_t loop_end)
{
    p->position++;
    uint32_t until = LW_MAX(loop_end, p->position);
    for (unsigned i = 0; i < in->arg_count; i++)
        if (p->escaping[in->args[i]->id])
            note_read(p, p->escaping[in->args[i]->id] - 1, until);
    unsigned count = cells_of(p, in) ? lw_components(in) : in->op == LW_OP_get || in->op == LW_OP_set;
    for (unsigned i = 0; i < count; i++) {
        uint32_t index = lw_is_memory(in) ? *cell(p, in, i) - 1 : (uint32_t)in->imm;
        if (lw_has(in, LW_WRITES))
            note_write(p, index, in->region);
        else
            note_read(p, index, until);
    }
    if (in->op == LW_OP_loop) {
        loop_end = LW_MAX(loop_end, p->extents[in->id]->end);
        note_definitions(p, (const lw_instr *const *)in->params, in->arg_count);
    }
    for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++)
        lw_foreach (inner, in->body[arm])
            note_accesses(p, inner, loop_end);
    note_definitions(p, &in, 1);
    note_definitions(p, (const lw_instr *const *)in->results, in->result_count);
}

static lw_value current(lw_rewriter *rw, uint32_t index)
{
    variable *var = &((promoter *)rw->user)->variables.items[index];
    return var->value ? var->value : lw_const(&rw->b, var->type, 0);
}

static bool outlives(const promoter *p, uint32_t index, const lw_instr *construct)
{
    return p->variables.items[index].needed_until > p->extents[construct->id]->end;
}

/* The operands of `in`, followed by the variables that `construct` sets: all, or those needed after it. */
static lw_value *with_variables(lw_rewriter *rw, const lw_instr *in, const lw_instr *construct, bool all,
                                unsigned *count)
{
    promoter *p = rw->user;
    const variable_list *set = &p->extents[construct->id]->set;
    lw_value *values = LW_NEW(p->fn->arena, lw_value, in->arg_count + set->count);
    for (*count = 0; *count < in->arg_count; ++*count)
        values[*count] = lw_mapped(rw, in->args[*count]);
    for (uint32_t i = 0; i < set->count; i++)
        if (all || outlives(p, set->items[i], construct))
            values[(*count)++] = current(rw, set->items[i]);
    return values;
}

static void define(lw_rewriter *rw, const lw_instr *const *values, unsigned count)
{
    promoter *p = rw->user;
    for (unsigned i = 0; i < count; i++)
        if (p->escaping[values[i]->id])
            p->variables.items[p->escaping[values[i]->id] - 1].value = lw_mapped(rw, values[i]);
}

static void set_all(promoter *p, const variable_list *list, const lw_value *values)
{
    for (uint32_t i = 0; i < list->count; i++)
        p->variables.items[list->items[i]].value = values[i];
}

static void visit_construct(lw_rewriter *rw, const lw_instr *in)
{
    promoter *p = rw->user;
    const variable_list *set = &p->extents[in->id]->set;
    unsigned count;
    lw_value *before = with_variables(rw, in, in, true, &count);
    lw_instr *construct = rw->map[in->id] = in->op == LW_OP_loop ? lw_begin_loop(&rw->b, before, count)
                                            : in->op == LW_OP_if ? lw_begin_if(&rw->b, before[0])
                                                                 : lw_begin_block(&rw->b);
    if (in->op == LW_OP_loop) {
        lw_map_all(rw, in->params, construct->params, in->arg_count);
        set_all(p, set, construct->params + in->arg_count);
        define(rw, (const lw_instr *const *)in->params, in->arg_count);
    }
    lw_visit_range(rw, in->body[0]->first, nullptr);
    if (in->body[1]) {
        lw_else(&rw->b, construct);
        set_all(p, set, before + in->arg_count);
        lw_visit_range(rw, in->body[1]->first, nullptr);
    }
    lw_end_copy(rw, in);
    unsigned result = in->result_count;
    for (uint32_t i = 0; i < set->count; i++) {
        bool kept = construct->imm && outlives(p, set->items[i], in);
        p->variables.items[set->items[i]].value = kept ? construct->results[result++] : nullptr;
    }
}

static void visit_cells(lw_rewriter *rw, const lw_instr *in)
{
    promoter *p = rw->user;
    for (unsigned i = 0; i < lw_components(in); i++) {
        uint32_t index = *cell(p, in, i) - 1;
        variable *var = &p->variables.items[index];
        if (in->op == LW_OP_load)
            rw->map[in->results[i]->id] =
                lw_convert(&rw->b, LW_OP_bitcast, in->results[i]->type, current(rw, index));
        else
            var->value =
                lw_convert(&rw->b, LW_OP_bitcast, var->type, lw_mapped(rw, in->args[LW_ARG_VALUE + i]));
    }
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    promoter *p = rw->user;
    unsigned count;
    for (unsigned i = 0; i < in->arg_count; i++) {
        const lw_instr *arg = in->args[i];
        if (p->escaping[arg->id])
            rw->map[arg->id] = arg->op == LW_OP_object ? lw_input(&rw->b, LW_OP_object, arg->imm)
                                                       : current(rw, p->escaping[arg->id] - 1);
    }
    if (lw_has(in, LW_CONSTRUCT)) {
        visit_construct(rw, in);
    } else if (in->op == LW_OP_exit) {
        lw_value *values = with_variables(rw, in, in->owner, false, &count);
        lw_exit(&rw->b, rw->map[in->owner->id], values, count);
    } else if (in->op == LW_OP_repeat) {
        lw_value *values = with_variables(rw, in, in->region->owner, true, &count);
        lw_repeat(&rw->b, values, count);
    } else if (in->op == LW_OP_get) {
        rw->map[in->id] = current(rw, (uint32_t)in->imm);
    } else if (in->op == LW_OP_set) {
        p->variables.items[in->imm].value = lw_mapped(rw, in->args[0]);
    } else if (cells_of(p, in)) {
        visit_cells(rw, in);
    } else if (in->op != LW_OP_object || !p->cells[in->imm]) {
        lw_copy_instr(rw, in);
    }
    define(rw, &in, 1);
    define(rw, (const lw_instr *const *)in->results, in->result_count);
}

lw_func *lw_promote(lw_func *fn)
{
    promoter p = {.fn = fn};
    p.escaping = LW_NEW(fn->arena, uint32_t, fn->id_count);
    p.cells = LW_NEW(fn->arena, uint32_t *, fn->objects.count);
    p.extents = LW_NEW(fn->arena, extent *, fn->id_count);
    for (uint32_t i = 0; i < fn->variables.count; i++)
        add_variable(&p, fn->variables.items[i]);
    if (!find_variables(&p) && fn->promoted)
        return fn;
    number_constructs(&p, fn->body);
    p.position = 0;
    note_accesses(&p, fn->body, 0);

    fn = lw_rewrite(fn, visit, &p);
    fn->variables.count = 0;
    fn->promoted = true;
    return fn;
}
