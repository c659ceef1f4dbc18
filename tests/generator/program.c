#include "tests/generator/program.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "tests/generator/operations.h"

void *allocate(size_t count, size_t size)
{
    void *data = calloc(count ? count : 1, size);
    if (!data)
        abort();
    return data;
}

void program_destroy(program *p)
{
    for (uint32_t i = 0; i < p->memory_count; i++)
        free(p->memories[i].initial);
    free(p);
}

static void use_expression(const program *p, const expression *e, usage *out)
{
    if (!e)
        return;
    out->expressions[e - p->expressions] = true;
    if (e->variable)
        out->variables[e->variable->id] = true;
    if (e->kind == EXPRESSION_OPERATION)
        out->operations[e->operation] = true;
    if (e->memory)
        out->memories[e->memory->id] = true;
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        use_expression(p, e->operands[i], out);
}

static void use_statements(const program *p, const statement *first, usage *out)
{
    for (const statement *s = first; s; s = s->next) {
        if (s->kind == STATEMENT_NOTHING)
            continue;
        out->statements[s - p->statements] = true;
        use_expression(p, s->target, out);
        use_expression(p, s->value, out);
        use_expression(p, s->extra, out);
        for (uint32_t i = 0; i < MAX_OPERANDS; i++)
            use_expression(p, s->arguments[i], out);
        use_statements(p, s->body, out);
        use_statements(p, s->otherwise, out);
        if (s->kind == STATEMENT_ATOMIC && s->checked)
            out->memories[p->ledger->id] = true;
        if (s->kind == STATEMENT_RELAY)
            out->memories[p->relay->id] = true;
        if (s->callee && !out->functions[s->callee->id]) {
            out->functions[s->callee->id] = true;
            use_statements(p, s->callee->body, out);
            use_expression(p, s->callee->result, out);
        }
    }
}

void find_usage(const program *p, usage *out)
{
    memset(out, 0, sizeof *out);
    out->functions[0] = true;
    use_statements(p, p->functions[0].body, out);
}

uint32_t group_invocations(const program *p)
{
    return p->size[0] * p->size[1] * p->size[2];
}

uint32_t scalar_bits(scalar s)
{
    static const uint32_t bits[SCALAR_COUNT] = {1, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64};
    return bits[s];
}

bool is_float(scalar s)
{
    return s == F16 || s == F32 || s == F64;
}

bool is_signed(scalar s)
{
    return s == I8 || s == I16 || s == I32 || s == I64;
}

bool same_type(type a, type b)
{
    return a.scalar == b.scalar && a.count == b.count;
}

number wrap(scalar s, uint64_t bits)
{
    uint32_t spare = 64 - scalar_bits(s);
    if (is_signed(s))
        return (number){.i = (int64_t)(bits << spare) >> spare};
    return (number){.u = bits << spare >> spare};
}

bool is_image(const memory *m)
{
    return m->reach >= REACH_IMAGE;
}

size_t cell_of(const memory *m, uint32_t element, uint32_t field)
{
    size_t cell = 0;
    for (uint32_t i = 0; i < m->field_count; i++)
        cell += (size_t)m->fields[i].count * (element + (i < field));
    return cell;
}

expression *new_expression(program *p, expression_kind kind, type t)
{
    assert(p->expression_count < MAX_EXPRESSIONS);
    expression *e = &p->expressions[p->expression_count++];
    *e = (expression){.kind = kind, .type = t};
    return e;
}

expression *constant_of(program *p, type t, int64_t whole)
{
    expression *e = new_expression(p, EXPRESSION_CONSTANT, t);
    e->constant = is_float(t.scalar) ? (number){.f = (double)whole} : wrap(t.scalar, (uint64_t)whole);
    return e;
}

expression *word(program *p, uint32_t bits)
{
    return constant_of(p, ONE(U32), bits);
}

expression *read_of(program *p, variable *v)
{
    expression *e = new_expression(p, EXPRESSION_VARIABLE, v->type);
    e->variable = v;
    return e;
}

expression *builtin_of(program *p, builtin which, uint32_t axis)
{
    expression *e = new_expression(p, EXPRESSION_BUILTIN, ONE(U32));
    e->builtin = which;
    e->which = axis;
    return e;
}

expression *push_of(program *p, uint32_t which)
{
    expression *e = new_expression(p, EXPRESSION_PUSH, ONE(U32));
    e->which = which;
    return e;
}

expression *load_of(program *p, const memory *m, uint32_t field, expression *index)
{
    expression *e = new_expression(p, EXPRESSION_LOAD, m->fields[field]);
    e->memory = m;
    e->which = field;
    e->operands[0] = index;
    return e;
}

expression *convert(program *p, type t, expression *from)
{
    if (same_type(t, from->type))
        return from;
    expression *e = new_expression(p, EXPRESSION_CONVERT, t);
    e->operands[0] = from;
    return e;
}

expression *component_of(program *p, expression *vector, uint32_t component)
{
    if (vector->type.count == 1)
        return vector;
    expression *e = new_expression(p, EXPRESSION_SWIZZLE, ONE(vector->type.scalar));
    e->operands[0] = vector;
    e->which = component;
    return e;
}

expression *apply(program *p, operation op, expression *const operands[MAX_OPERANDS])
{
    const operation_info *info = &operations[op];
    type t = operands[info->operands - 1]->type;
    if (info->form == FORM_TESTS)
        t = ONE(BOOL);
    if (info->form == FORM_FOLDS)
        t.count = 1;
    expression *e = new_expression(p, EXPRESSION_OPERATION, t);
    e->operation = op;
    for (uint32_t i = 0; i < info->operands; i++)
        e->operands[i] = operands[i];
    return e;
}

expression *binary(program *p, operation op, expression *a, expression *b)
{
    return apply(p, op, (expression *[MAX_OPERANDS]){a, b});
}
