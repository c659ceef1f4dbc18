/* Arrays in every space, and the ways in which shaders read, write and share them. */
#include "tests/generator/generator.h"

static memory *new_memory(generator *g, space where, uint32_t length, type element)
{
    memory *m = &g->p->memories[g->p->memory_count];
    *m = (memory){.space = where, .id = g->p->memory_count++, .length = length, .field_count = 1};
    m->fields[0] = element;
    return m;
}

static void fill_with_noise(generator *g, memory *m)
{
    m->initial = allocate(cell_of(m, m->length, 0), sizeof(number));
    number *next = m->initial;
    for (uint32_t element = 0; element < m->length; element++)
        for (uint32_t field = 0; field < m->field_count; field++)
            for (uint32_t c = 0; c < m->fields[field].count; c++)
                *next++ = any_number(g, m->fields[field].scalar);
}

static memory *word_buffer(generator *g, uint32_t length)
{
    memory *m = new_memory(g, SPACE_BUFFER, length, ONE(U32));
    m->initial = allocate(length, sizeof(number));
    return m;
}

static memory *data_memory(generator *g, space where, uint32_t length, bool readonly)
{
    memory *m = new_memory(g, where, length, any_type(g));
    /* Shared memory is scarce. */
    bool large = where == SPACE_SHARED && length > 128;
    if (large && length > 256)
        m->fields[0].count = 1;
    while (has(g, WITH_STRUCTS) && !large && m->field_count < MAX_FIELDS && chance(g, 60))
        m->fields[m->field_count++] = any_type(g);
    m->readonly = readonly;
    m->scalar_layout = chance(g, 40);
    m->aliased = where == SPACE_BUFFER && !readonly && !g->p->portable && chance(g, 15);
    m->restricted = !m->aliased && chance(g, 25);
    if (where == SPACE_BUFFER || where == SPACE_TABLE)
        fill_with_noise(g, m);
    g->usable[g->usable_count++] = m;
    return m;
}

/* Often just enough for its owners; else a little more, or a little less. */
static void owned_memory(generator *g, space where, uint32_t owners)
{
    uint32_t rows = PICK(g, 1, 1, 1, 2, 2, 3, 4, 5, 8);
    while (where == SPACE_SHARED && rows > 1 && owners * rows > 512)
        rows /= 2;
    uint32_t length = owners * rows;
    if (chance(g, 25))
        length += below(g, 9);
    else if (!g->p->portable && where == SPACE_BUFFER && chance(g, 25))
        length -= below(g, length < 40 ? length : 40);
    const memory *m = data_memory(g, where, length, false);
    g->owned[m->id] = (ownership){.rows = rows, .owners = owners, .interleaved = chance(g, 40)};
}

/* Mostly consecutive, to tempt the compiler's guesses. */
static const memory *index_buffer(generator *g)
{
    memory *m = word_buffer(g, g->invocations + 8);
    m->readonly = true;
    uint32_t noise = PICK(g, 0, 3, 3, 20, 100);
    for (uint32_t i = 0; i < m->length; i++)
        m->initial[i].u = chance(g, noise) ? below(g, m->length + 2) : i;
    return m;
}

void declare_memories(generator *g)
{
    program *p = g->p;
    g->digests = word_buffer(g, g->invocations);
    g->indices = index_buffer(g);
    for (uint32_t left = 1 + below(g, 2); left > 0; left--) {
        uint32_t length = g->invocations * PICK(g, 1, 1, 2, 4, 5);
        data_memory(g, SPACE_BUFFER, length + PICK(g, 0, 0, 1, 3, 17, 64), true);
    }
    for (uint32_t left = 1 + below(g, 2); left > 0; left--)
        owned_memory(g, SPACE_BUFFER, g->invocations);
    for (uint32_t left = has(g, WITH_BARRIERS) ? 1 + below(g, 2) : 0; left > 0; left--)
        owned_memory(g, SPACE_SHARED, group_invocations(p));
    if (has(g, WITH_PRIVATE_ARRAYS)) {
        data_memory(g, SPACE_PRIVATE, PICK(g, 1, 2, 3, 4, 4, 5, 8, 16, 40), false);
        data_memory(g, SPACE_TABLE, PICK(g, 2, 3, 4, 7, 8, 16, 17, 33), true);
    }
    if (has(g, WITH_ATOMICS)) {
        p->ledger = word_buffer(g, 1);
        scalar s = PICK(g, U32, U32, I32, I32, U64, I64);
        memory *counters = new_memory(g, SPACE_BUFFER, PICK(g, 1, 4, 7, 64), ONE(s));
        counters->field_count = MAX_FIELDS;
        counters->fields[1] = counters->fields[2] = ONE(s);
        fill_with_noise(g, counters);
        g->counters = counters;
    }
    if (has(g, WITH_RELAY))
        p->relay = word_buffer(g, g->invocations / group_invocations(p));
}

static expression *element_of(generator *g, const memory *m, uint32_t field, expression *index)
{
    expression *e = load_of(g->p, m, field, index);
    e->through_alias = m->aliased && chance(g, 50);
    return e;
}

static expression *any_field_at(generator *g, const memory *m, expression *index)
{
    return element_of(g, m, below(g, m->field_count), index);
}

static expression *own_number(generator *g, const memory *m)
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

static void emit_new_slot(generator *g, const memory *m)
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

static expression *own_index(generator *g, const memory *m)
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

static expression *index_into(generator *g, const memory *m)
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

static const memory *any_memory(generator *g, bool writable)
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
    if (target->type.count > 1 && chance(g, 25))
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
    variable *base = own ? NULL : emit_variable(g, ROLE_INDEX, convert(p, ONE(U32), index_into(g, m)));
    variable *sum = stores ? NULL : emit_variable(g, ROLE_DATA, constant_of(p, m->fields[0], 0));
    for (uint32_t k = 0; k < count && k < 5; k++) {
        for (uint32_t field = 0; field < m->field_count; field++) {
            if (chance(g, 10))
                continue;
            expression *row = word(p, (first + k) % count);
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

void emit_memory_statement(generator *g)
{
    uint32_t choice = below(g, 14);
    const memory *m = any_memory(g, true);
    bool owned = g->owned[m->id].slot != NULL;
    if (choice < 3)
        emit_run(g, choice == 0);
    else if (choice == 3)
        emit_guarded_load(g);
    else if (choice < 6)
        emit_variable(g, ROLE_DATA, any_load(g));
    else if (choice == 6 && owned)
        emit_lone_store(g, m);
    else
        emit_store(g, any_field_at(g, m, owned && choice > 7 ? own_index(g, m) : index_into(g, m)));
}

void emit_atomic(generator *g)
{
    static const operation by_field[MAX_FIELDS][3] = {
        {OP_ADD, OP_ADD, OP_ADD}, {OP_MIN, OP_MAX, OP_MAX}, {OP_AND, OP_OR, OP_XOR}};
    const memory *m = any_memory(g, true);
    type t = m->fields[0];
    bool fits = m->space != SPACE_PRIVATE && (same_type(t, ONE(U32)) || same_type(t, ONE(I32)));
    bool own = fits && chance(g, 40);
    m = own || (fits && m->space == SPACE_SHARED) ? m : g->counters;
    /* Each field of the counters keeps to one kind of atomic, since only those commute. */
    uint32_t kind = below(g, MAX_FIELDS);
    statement *s = emit(g, STATEMENT_ATOMIC);
    s->operation = by_field[kind][g->p->seed % 3];
    s->extra = element_of(g, m, m == g->counters ? kind : 0, own ? own_index(g, m) : index_into(g, m));
    s->value =
        chance(g, 30) ? constant_of(g->p, s->extra->type, 1) : any_value(g, s->extra->type, below(g, 2));
    s->checked = !own && (g->p->seed / 3 + kind) % 2;
    if (own)
        s->target = read_of(g->p, new_variable(g, t, ROLE_DATA));
}

static expression *lane_plus(generator *g, operation op, variable *by)
{
    return binary(g->p, op, builtin_of(g->p, BUILTIN_LOCAL_INDEX, 0), read_of(g->p, by));
}

static expression *own_element(generator *g, const memory *m)
{
    return load_of(g->p, m, 0, own_number(g, m));
}

static void emit_tree_reduction(generator *g, const memory *m)
{
    program *p = g->p;
    operation op = PICK(g, OP_ADD, OP_ADD, OP_MAX);
    variable *reach = emit_variable(g, ROLE_UNIFORM, word(p, group_invocations(p) / 2));
    place outer = open_loop(g, reach, binary(p, OP_GREATER, read_of(p, reach), word(p, 0)),
                            binary(p, OP_SHIFT_RIGHT, read_of(p, reach), word(p, 1)), true);
    place loop = open_if(g, lane_plus(g, OP_LESS, reach), false);
    emit_assign(g, own_element(g, m),
                binary(p, op, own_element(g, m), load_of(p, m, 0, lane_plus(g, OP_ADD, reach))));
    if (chance(g, 25))
        emit_statements(g, 1);
    g->at = loop;
    emit(g, STATEMENT_BARRIER);
    g->at = outer;
    emit_variable(g, ROLE_DATA, load_of(p, m, 0, word(p, 0)));
}

static void emit_doubling_scan(generator *g, const memory *m)
{
    program *p = g->p;
    variable *sum = emit_variable(g, ROLE_DATA, own_element(g, m));
    variable *reach = emit_variable(g, ROLE_UNIFORM, word(p, 1));
    place outer = open_loop(g, reach, binary(p, OP_LESS, read_of(p, reach), word(p, group_invocations(p))),
                            binary(p, OP_SHIFT_LEFT, read_of(p, reach), word(p, 1)), true);
    place loop = open_if(g, lane_plus(g, OP_GREATER_EQUAL, reach), false);
    emit_assign(g, read_of(p, sum),
                binary(p, OP_ADD, read_of(p, sum), load_of(p, m, 0, lane_plus(g, OP_SUBTRACT, reach))));
    g->at = loop;
    emit(g, STATEMENT_BARRIER);
    emit_assign(g, own_element(g, m), read_of(p, sum));
    emit(g, STATEMENT_BARRIER);
    g->at = outer;
}

/* Each writes its own element, and after a barrier reads another's. */
static void emit_exchange(generator *g, const memory *m)
{
    bool shared = m->space == SPACE_SHARED;
    if (shared && chance(g, 30))
        emit_new_slot(g, m);
    expression *target = any_field_at(g, m, own_index(g, m));
    variable *sent = emit_variable(g, ROLE_DATA, any_value(g, target->type, 1));
    emit(g, STATEMENT_BARRIER);
    emit_assign(g, target, read_of(g->p, sent));
    emit(g, STATEMENT_BARRIER);
    expression *neighbour = binary(g->p, OP_XOR, own_index(g, m), word(g->p, 1));
    emit_variable(g, ROLE_DATA, element_of(g, m, target->which, shared ? index_into(g, m) : neighbour));
}

void emit_cooperation(generator *g)
{
    const memory *m;
    bool buffer = g->p->fences_buffers && chance(g, 15);
    do
        m = any_memory(g, true);
    while (m->space != (buffer ? SPACE_BUFFER : SPACE_SHARED));
    uint32_t choice = buffer ? 0 : below(g, 10);
    if (choice < 5) {
        emit_exchange(g, m);
        return;
    }
    emit(g, STATEMENT_BARRIER);
    if (choice < 7)
        emit_tree_reduction(g, m);
    else if (choice == 7)
        emit_doubling_scan(g, m);
}
