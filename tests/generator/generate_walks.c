/* Loops that read through an array: along an invocation's own row, and around its own place. */
#include "tests/generator/generator.h"

/* One that no invocation is writing to. */
static const memory *settled_memory(generator *g)
{
    const memory *m;
    do
        m = any_memory(g, false);
    while (m->space == SPACE_BUFFER && !m->readonly);
    return m;
}

/* The order of the elements shows in the result. */
static void emit_fold(generator *g, variable *sum, expression *element)
{
    program *p = g->p;
    expression *scaled = binary(p, OP_MULTIPLY, read_of(p, sum), word(p, 3));
    emit_assign(g, read_of(p, sum), binary(p, OP_ADD, scaled, adapt(g, ONE(U32), element)));
}

/* Evaluated anew for each trip. */
static expression *row_end(generator *g)
{
    program *p = g->p;
    switch (below(g, 4)) {
    case 0:
        return binary(p, OP_MODULO, load_of(p, g->indices, 0, any_index(g, 0)), word(p, 14));
    case 1:
        return binary(p, OP_MIN, any_index(g, 1), word(p, 13));
    default:
        return binary(p, OP_ADD, push_of(p, below(g, PUSH_SMALL_COUNT)), word(p, 4));
    }
}

void emit_row_walk(generator *g)
{
    program *p = g->p;
    const memory *m = settled_memory(g);
    expression *first = any_index(g, below(g, 2));
    first = chance(g, 70) ? binary(p, OP_MULTIPLY, first, push_of(p, 1)) : load_of(p, g->indices, 0, first);
    variable *row = emit_variable(g, ROLE_INDEX, first);
    variable *sum = emit_variable(g, ROLE_DATA, word(p, 1));
    variable *i =
        emit_variable(g, ROLE_INDEX, chance(g, 70) ? word(p, PICK(g, 0, 0, 1, -3U)) : any_index(g, 0));
    type t = chance(g, 40) ? ONE(I32) : ONE(U32);
    operation test = PICK(g, OP_LESS, OP_LESS, OP_LESS_EQUAL);
    place outer = open_loop(g, i, binary(p, test, convert(p, t, read_of(p, i)), convert(p, t, row_end(g))),
                            binary(p, OP_ADD, read_of(p, i), word(p, 1)), false);
    emit_fold(g, sum, any_field_at(g, m, binary(p, OP_ADD, read_of(p, row), read_of(p, i))));
    if (g->budget > 0 && chance(g, 25))
        emit_statements(g, 1);
    g->at = outer;
}

/* A loop unrolled by hand, then one for what remains. Some invocations have one element more to read. */
void emit_unrolled_walk(generator *g)
{
    program *p = g->p;
    const memory *m = settled_memory(g);
    expression *more = any_condition(g, 0), *most = binary(p, OP_ADD, push_of(p, 0), word(p, 1));
    expression *length = apply(p, OP_SELECT, (expression *[MAX_OPERANDS]){more, most, push_of(p, 0)});
    variable *count = emit_variable(g, ROLE_INDEX, length),
             *own = emit_variable(g, ROLE_INDEX, any_index(g, 1));
    variable *sum = emit_variable(g, ROLE_DATA, word(p, 1)), *i = emit_variable(g, ROLE_INDEX, word(p, 0));
    for (uint32_t step = PICK(g, 2, 2, 4); step > 0; step /= 2) {
        expression *end = binary(p, OP_AND, read_of(p, count), word(p, -step));
        place outer = open_loop(g, i, binary(p, OP_LESS, read_of(p, i), end),
                                binary(p, OP_ADD, read_of(p, i), word(p, step)), false);
        expression *row = binary(p, OP_MULTIPLY, read_of(p, i), word(p, group_invocations(p)));
        emit_fold(g, sum, any_field_at(g, m, binary(p, OP_ADD, row, read_of(p, own))));
        g->at = outer;
    }
}

/* The workgroup reads side by side and steps on together. The counter holds the invocation's place, or not.
 */
void emit_strided_walk(generator *g)
{
    program *p = g->p;
    const memory *m = settled_memory(g);
    uint32_t across = PICK(g, 1, 1, 1, 2, 4), stride = across * group_invocations(p);
    expression *own = builtin_of(p, PICK(g, BUILTIN_LOCAL_INDEX, BUILTIN_LOCAL_ID, BUILTIN_GLOBAL_ID), 0);
    own = binary(p, OP_MULTIPLY, own, word(p, across));
    expression *first = chance(g, 70) ? word(p, PICK(g, 0, 0, 0, 3, -40U, 0x7fffff80)) : any_uniform(g, 0);
    expression *end =
        binary(p, OP_MULTIPLY, push_of(p, below(g, PUSH_SMALL_COUNT)), word(p, stride - PICK(g, 0, 0, 1, 9)));
    bool by_id = chance(g, 70);
    variable *sum = emit_variable(g, ROLE_DATA, word(p, 1));
    variable *i = emit_variable(g, ROLE_INDEX, by_id ? binary(p, OP_ADD, own, first) : first);
    expression *step = by_id && chance(g, 25) ? push_of(p, PUSH_PITCH) : word(p, stride);
    type t = chance(g, 35) ? ONE(I32) : ONE(U32);
    place outer = open_loop(g, i, binary(p, OP_LESS, convert(p, t, read_of(p, i)), convert(p, t, end)),
                            binary(p, OP_ADD, read_of(p, i), step), false);
    emit_fold(g, sum, any_field_at(g, m, by_id ? read_of(p, i) : binary(p, OP_ADD, read_of(p, i), own)));
    if (g->budget > 0 && chance(g, 40))
        emit_statements(g, 1);
    g->at = outer;
}

static expression *as_int(generator *g, expression *e)
{
    return convert(g->p, ONE(I32), e);
}

void emit_stencil(generator *g)
{
    program *p = g->p;
    const memory *m = settled_memory(g);
    uint32_t radius = PICK(g, 1, 1, 2, 5), extent = PICK(g, PUSH_COUNT, PUSH_COUNT, PUSH_PITCH);
    variable *sum = emit_variable(g, ROLE_DATA, word(p, 1));
    variable *offset = emit_variable(g, ROLE_UNIFORM, word(p, -radius));
    expression *end = chance(g, 70) ? word(p, radius) : push_of(p, 2);
    place outer =
        open_loop(g, offset, binary(p, OP_LESS_EQUAL, as_int(g, read_of(p, offset)), as_int(g, end)),
                  binary(p, OP_ADD, read_of(p, offset), word(p, 1)), false);
    expression *centre = chance(g, 50) ? read_of(p, g->id) : any_index(g, below(g, 2));
    variable *at = emit_variable(g, ROLE_INDEX, binary(p, OP_ADD, centre, read_of(p, offset)));
    expression *index = as_int(g, read_of(p, at)), *zero = constant_of(p, ONE(I32), 0);
    if (chance(g, 50)) {
        expression *last = as_int(g, binary(p, OP_SUBTRACT, push_of(p, extent), word(p, 1)));
        index = apply(p, OP_CLAMP, (expression *[MAX_OPERANDS]){index, zero, last});
    } else {
        expression *before_end = binary(p, OP_LESS, as_int(g, read_of(p, at)), as_int(g, push_of(p, extent)));
        open_if(g, binary(p, OP_BOTH, binary(p, OP_GREATER_EQUAL, index, zero), before_end), false);
        index = read_of(p, at);
    }
    emit_fold(g, sum, any_field_at(g, m, index));
    g->at = outer;
}
