/* Loads and stores, at the kinds of index that shaders use. */
#include "tests/generator/generator.h"

expression *element_of(generator *g, const memory *m, uint32_t field, expression *index)
{
    expression *e = load_of(g->p, m, field, index);
    e->through_alias = m->aliased && chance(g, 50);
    return e;
}

expression *any_field_at(generator *g, const memory *m, expression *index)
{
    return element_of(g, m, below(g, m->field_count), index);
}

expression *own_number(generator *g, const memory *m)
{
    return m->space == SPACE_SHARED ? builtin_of(g->p, BUILTIN_LOCAL_INDEX, 0) : read_of(g->p, g->id);
}

/* A different number below `count` for each owner. */
static expression *permutation(generator *g, const memory *m, uint32_t count)
{
    program *p = g->p;
    uint32_t power = count & -count, width = 1U << below(g, 5);
    expression *id = own_number(g, m);
    switch (below(g, 10)) {
    case 0:
        return binary(p, OP_SUBTRACT, word(p, count - 1), id);
    case 1:
        return binary(p, OP_XOR, id, word(p, below(g, power)));
    case 2:
        return binary(p, OP_MODULO, binary(p, OP_ADD, id, push_of(p, below(g, PUSH_POWER + 1))),
                      word(p, count));
    case 3: { /* a transpose */
        width = width < power ? width : power;
        expression *column =
            binary(p, OP_MULTIPLY, binary(p, OP_MODULO, id, word(p, width)), word(p, count / width));
        return binary(p, OP_ADD, column, binary(p, OP_DIVIDE, own_number(g, m), word(p, width)));
    }
    default:
        return id;
    }
}

void emit_new_slot(generator *g, const memory *m)
{
    const ownership *o = &g->owned[m->id];
    expression *slot = permutation(g, m, o->owners);
    if (!o->interleaved && o->rows > 1)
        slot = binary(g->p, OP_MULTIPLY, slot, word(g->p, o->rows));
    emit_assign(g, read_of(g->p, o->slot), slot);
}

static expression *own_row(generator *g, const memory *m, expression *row)
{
    program *p = g->p;
    const ownership *o = &g->owned[m->id];
    if (o->rows == 1)
        return read_of(p, o->slot);
    return binary(p, OP_ADD, read_of(p, o->slot),
                  o->interleaved ? binary(p, OP_MULTIPLY, row, word(p, o->owners)) : row);
}

expression *own_index(generator *g, const memory *m)
{
    program *p = g->p;
    uint32_t rows = g->owned[m->id].rows;
    if (chance(g, 55))
        return own_row(g, m, word(p, below(g, rows)));
    expression *row = chance(g, 70) ? any_uniform(g, 0) : any_index(g, 1);
    return own_row(g, m, binary(p, OP_MODULO, row, word(p, rows)));
}

static expression *length_of(generator *g, const memory *m)
{
    if (m->space != SPACE_BUFFER || chance(g, 50))
        return word(g->p, m->length);
    expression *e = new_expression(g->p, EXPRESSION_LENGTH, ONE(U32));
    e->memory = m;
    return e;
}

/* Brings an index into range as shaders do, or nearly so, or not at all. */
static expression *fitted(generator *g, const memory *m, expression *index)
{
    program *p = g->p;
    expression *length = length_of(g, m);
    expression *last = binary(p, OP_SUBTRACT, length, word(p, chance(g, 90)));
    switch (below(g, m->length < 16 ? 6 : 9)) {
    case 0:
    case 1:
        return binary(p, OP_MODULO, index, length);
    case 2:
        return binary(p, OP_MIN, index, last);
    case 3:
        return apply(p, OP_CLAMP,
                     (expression *[MAX_OPERANDS]){convert(p, ONE(I32), index), constant_of(p, ONE(I32), 0),
                                                  convert(p, ONE(I32), last)});
    case 4:
        return binary(p, OP_AND, index, word(p, (UINT32_MAX >> __builtin_clz(m->length)) >> chance(g, 80)));
    default:
        return convert(p, chance(g, 25) ? ONE(I32) : ONE(U32), index);
    }
}

expression *index_into(generator *g, const memory *m)
{
    uint32_t choice = below(g, 20);
    if (choice < (m->length < 16 ? 5 : 1))
        return word(g->p, below(g, m->length));
    if (choice < 7)
        return fitted(g, m, any_uniform(g, 1));
    variable *data = visible_variable(g, ROLE_DATA);
    if (data && choice == 7)
        return fitted(g, m, adapt(g, ONE(U32), read_of(g->p, data)));
    return fitted(g, m, any_index(g, below(g, 3)));
}

const memory *any_memory(generator *g, bool writable)
{
    const memory *m;
    do
        m = g->usable[below(g, g->usable_count)];
    while (writable && m->readonly);
    return m;
}

expression *any_load(generator *g)
{
    const memory *m = any_memory(g, false);
    bool own = g->owned[m->id].slot && chance(g, m->space == SPACE_BUFFER ? 90 : 30);
    return any_field_at(g, m, own ? own_index(g, m) : index_into(g, m));
}

static void emit_store(generator *g, expression *target)
{
    if (target->type.count > 1 && !is_image(target->memory) && chance(g, 25))
        target = component_of(g->p, target, below(g, target->type.count));
    emit_assign(g, target, any_value(g, target->type, below(g, 3)));
}

/* Every element gets a value that depends on its index; shared memory is filled by all together. */
static void emit_fill(generator *g, const memory *m)
{
    program *p = g->p;
    bool shared = m->space == SPACE_SHARED;
    uint32_t visible = g->at.visible;
    variable *i =
        emit_variable(g, shared ? ROLE_INDEX : ROLE_UNIFORM, shared ? own_number(g, m) : word(p, 0));
    place outer =
        open_loop(g, i, binary(p, OP_LESS, read_of(p, i), word(p, m->length)),
                  binary(p, OP_ADD, read_of(p, i), word(p, shared ? group_invocations(p) : 1)), false);
    for (uint32_t field = 0; field < m->field_count; field++) {
        expression *seed = binary(p, OP_ADD, binary(p, OP_MULTIPLY, read_of(p, i), word(p, 5 + 2 * field)),
                                  read_of(p, shared ? g->group : g->id));
        emit_assign(g, load_of(p, m, field, read_of(p, i)), adapt(g, m->fields[field], seed));
    }
    g->at = outer;
    g->at.visible = visible;
}

void emit_memory_setup(generator *g)
{
    for (uint32_t i = 0; i < g->usable_count; i++) {
        const memory *m = g->usable[i];
        if (!m->initial)
            emit_fill(g, m);
        if (g->owned[m->id].rows) {
            g->owned[m->id].slot = new_variable(g, ONE(U32), ROLE_INDEX);
            g->owned[m->id].slot->locked = true;
            emit_new_slot(g, m);
        }
    }
    if (has(g, WITH_BARRIERS))
        emit(g, STATEMENT_BARRIER);
}

/* Neighbouring elements, which the compiler may merge or forward; at times with something between them. */
static void emit_run(generator *g, bool stores)
{
    program *p = g->p;
    const memory *m = any_memory(g, stores);
    const ownership *o = &g->owned[m->id];
    bool own = o->slot && (stores || m->space == SPACE_BUFFER);
    uint32_t count = own ? o->rows : 2 + below(g, 3), first = chance(g, 70) ? 0 : below(g, count);
    uint32_t step = own ? 1 : PICK(g, 1, 1, 1, 2, 3), before = own ? 0 : PICK(g, 0, 0, 1, 2);
    variable *base = own ? nullptr : emit_variable(g, ROLE_INDEX, convert(p, ONE(U32), index_into(g, m)));
    variable *sum = stores ? nullptr : emit_variable(g, ROLE_DATA, constant_of(p, m->fields[0], 0));
    for (uint32_t k = 0; k < count && k < 5; k++) {
        for (uint32_t field = 0; field < m->field_count; field++) {
            if (chance(g, 10))
                continue;
            expression *row = word(p, (first + k) % count * step - before);
            expression *e =
                element_of(g, m, field, own ? own_row(g, m, row) : binary(p, OP_ADD, read_of(p, base), row));
            if (stores)
                emit_assign(g, e, any_value(g, e->type, 0));
            else
                emit_assign(g, read_of(p, sum),
                            binary(p, OP_SUBTRACT, adapt(g, sum->type, e), read_of(p, sum)));
        }
        if (g->budget > 0 && chance(g, 10))
            emit_statements(g, 1);
    }
}

/* The bounds test that a careful shader makes, at times off by one. */
static void emit_guarded_load(generator *g)
{
    program *p = g->p;
    const memory *m = any_memory(g, false);
    variable *got = emit_variable(g, ROLE_DATA, constant_of(p, m->fields[0], 1));
    variable *i = emit_variable(g, ROLE_INDEX, any_index(g, 2));
    operation test = PICK(g, OP_LESS, OP_LESS, OP_LESS_EQUAL);
    type t = chance(g, 30) ? ONE(I32) : ONE(U32);
    place outer =
        open_if(g, binary(p, test, convert(p, t, read_of(p, i)), convert(p, t, length_of(g, m))), false);
    emit_assign(g, read_of(p, got),
                element_of(g, m, 0, binary(p, OP_ADD, read_of(p, i), word(p, chance(g, 20)))));
    g->at = outer;
}

static void emit_lone_store(generator *g, const memory *m)
{
    uint32_t owners = g->owned[m->id].owners;
    expression *chosen = word(g->p, chance(g, 50) ? 0 : below(g, owners));
    place outer = open_if(g, binary(g->p, OP_EQUAL, own_number(g, m), chosen), false);
    emit_store(g, any_field_at(g, m, own_index(g, m)));
    g->at = outer;
}

/* One element is read, perhaps overwritten under another name, and read again. */
static void emit_reload(generator *g, const memory *m)
{
    program *p = g->p;
    variable *index = emit_variable(g, ROLE_INDEX, own_index(g, m));
    emit_variable(g, ROLE_DATA, load_of(p, m, 0, read_of(p, index)));
    place outer = chance(g, 30) ? open_if(g, any_condition(g, 0), false) : (place){0};
    expression *written = chance(g, 60) ? read_of(p, index) : own_index(g, m);
    expression *target = load_of(p, m, 0, written);
    target->through_alias = m->aliased;
    emit_store(g, target);
    if (outer.tail)
        g->at = outer;
    emit_variable(g, ROLE_DATA, load_of(p, m, 0, read_of(p, index)));
}

void emit_memory_statement(generator *g)
{
    uint32_t choice = below(g, 16);
    const memory *m = any_memory(g, true);
    bool owned = g->owned[m->id].slot != nullptr;
    if (choice < 3)
        emit_run(g, choice == 0);
    else if (choice == 3)
        emit_guarded_load(g);
    else if (choice < 6)
        emit_variable(g, ROLE_DATA, any_load(g));
    else if (choice == 6 && owned)
        emit_lone_store(g, m);
    else if (choice > 13 && owned)
        emit_reload(g, m);
    else
        emit_store(g, any_field_at(g, m, owned && choice > 7 ? own_index(g, m) : index_into(g, m)));
}
