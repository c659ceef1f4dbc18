/* The value of an expression in one invocation. */
#include "tests/generator/machine.h"

value *variable_in(machine *m, const variable *v)
{
    return &m->variables[(size_t)v->id * m->lanes + m->lane];
}

static uint32_t builtin_value(const machine *m, builtin which, uint32_t axis)
{
    const program *p = m->program;
    uint32_t local[3] = {m->lane % p->size[0], m->lane / p->size[0] % p->size[1],
                         m->lane / p->size[0] / p->size[1]};
    // clang-format off
    switch (which) {
    case BUILTIN_LOCAL_ID:      return local[axis];
    case BUILTIN_GLOBAL_ID:     return m->group_id[axis] * p->size[axis] + local[axis];
    case BUILTIN_GROUP_ID:      return m->group_id[axis];
    case BUILTIN_GROUP_COUNT:   return p->groups[axis];
    case BUILTIN_LOCAL_INDEX:   return m->lane;
    case BUILTIN_SUBGROUP_LANE: return m->lane % p->subgroup_size;
    case BUILTIN_SUBGROUP_ID:   return m->lane / p->subgroup_size;
    case BUILTIN_SUBGROUP_SIZE: return p->subgroup_size;
    default:                    return (m->lanes + p->subgroup_size - 1) / p->subgroup_size;
    }
    // clang-format on
}

/* Whether the GLSL compiler folds it, which it does with C's remainder. */
static bool is_constant(const expression *e)
{
    for (uint32_t i = 0; i < MAX_OPERANDS && e->operands[i]; i++)
        if (!is_constant(e->operands[i]))
            return false;
    if (e->kind == EXPRESSION_LOAD)
        return e->memory->space == SPACE_TABLE;
    return e->kind == EXPRESSION_CONSTANT || e->operands[0];
}

static value operate(machine *m, expression *e, const value *operands)
{
    const operation_info *info = &operations[e->operation];
    type t = e->operands[info->operands - 1]->type;
    bool promised =
        !m->program->portable && !m->program->optimized && !(e->operation == OP_MODULO && is_constant(e));
    value v = {0};
    if (info->form == FORM_MATRIX) {
        if (compute_matrix_form(t, operands, &v))
            reject(m, FLAW_VALUE, e);
        return v;
    }
    for (uint32_t c = 0; c < t.count; c++) {
        number in[MAX_OPERANDS] = {0};
        for (uint32_t i = 0; i < info->operands; i++)
            in[i] = operands[i].at[e->operands[i]->type.count > 1 ? c : 0];
        flaw found = compute(e->operation, t.scalar, in, &v.at[c]);
        /* SPIR-V defines the remainder of negative numbers, but Vulkan does not. */
        if (e->operation == OP_MODULO && !promised && is_signed(t.scalar) && (in[0].i < 0 || in[1].i < 0))
            found = FLAW_DIVISOR;
        if (!found && info->form == FORM_FOLDS && c > 0) {
            v.at[0].f += v.at[c].f;
            found = check_exact(t.scalar, v.at[0].f);
        }
        if (found)
            reject(m, found, e);
    }
    return v;
}

static value repack(type to, type from, value in)
{
    uint64_t bits = 0;
    for (uint32_t c = 0; c < from.count; c++)
        bits |= in.at[c].u << c * scalar_bits(from.scalar);
    value v = {0};
    for (uint32_t c = 0; c < to.count; c++)
        v.at[c] = wrap(to.scalar, bits >> c * scalar_bits(to.scalar));
    return v;
}

static number rearranged(machine *m, expression *e, const value *operands, uint32_t c)
{
    type from = e->operands[0]->type;
    switch (e->kind) {
    case EXPRESSION_CONVERT: {
        number converted;
        if (compute_conversion(e->type.scalar, from.scalar, operands[0].at[from.count > 1 ? c : 0],
                               &converted))
            reject(m, FLAW_VALUE, e);
        return converted;
    }
    case EXPRESSION_SWIZZLE:
        return operands[0].at[e->which >> 2 * c & 3];
    case EXPRESSION_COMPONENT:
        if (operands[1].at[0].u >= from.count)
            reject(m, FLAW_VALUE, e);
        return operands[0].at[operands[1].at[0].u];
    default:
        return operands[c].at[0];
    }
}

value evaluate(machine *m, expression *e)
{
    m->steps++;
    switch (e->kind) {
    case EXPRESSION_CONSTANT:
        return (value){{e->constant, e->constant, e->constant, e->constant}};
    case EXPRESSION_VARIABLE:
        return *variable_in(m, e->variable);
    case EXPRESSION_BUILTIN:
        return (value){{{builtin_value(m, e->builtin, e->which)}}};
    case EXPRESSION_PUSH:
        return (value){{{m->program->push[e->which]}}};
    case EXPRESSION_LENGTH:
        return (value){{{e->memory->length}}};
    case EXPRESSION_LOAD:
        return run_load(m, e);
    default:
        break;
    }
    /* Both sides of ?:, && and || must be defined, since a compiler may choose to evaluate them. */
    value operands[MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < MAX_OPERANDS && e->operands[i]; i++)
        operands[i] = evaluate(m, e->operands[i]);
    if (e->kind == EXPRESSION_OPERATION)
        return operate(m, e, operands);
    if (e->kind == EXPRESSION_REPACK)
        return repack(e->type, e->operands[0]->type, operands[0]);
    value v = {0};
    for (uint32_t c = 0; c < e->type.count; c++)
        v.at[c] = rearranged(m, e, operands, c);
    return v;
}

void assign(machine *m, expression *target, value v)
{
    uint32_t first = 0, count = target->type.count;
    if (target->kind == EXPRESSION_SWIZZLE) {
        first = target->which;
        target = target->operands[0];
    }
    if (target->kind == EXPRESSION_LOAD) {
        run_store(m, target, first, count, v);
        return;
    }
    for (uint32_t c = 0; c < count; c++)
        variable_in(m, target->variable)->at[first + c] = v.at[c];
}
