/* The arrays of a shader, in every space, with their first contents. */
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

static bool could_be_image(const memory *m)
{
    type t = m->fields[0];
    return m->space == SPACE_BUFFER && !m->aliased && m->field_count == 1 && t.count != 3 &&
           scalar_bits(t.scalar) <= 32;
}

static void choose_reach(generator *g, memory *m)
{
    if (m->space == SPACE_SHARED || m->space == SPACE_PRIVATE) {
        m->part = PICK(g, 2, 3, 4, 8, 16, g->p->size[0]);
        m->reach = m->length % m->part == 0 && chance(g, 35) ? REACH_ROWS : REACH_DIRECT;
    } else if (has(g, WITH_IMAGES) && could_be_image(m) && !g->p->portable && chance(g, 70)) {
        m->part = PICK(g, g->p->push[PUSH_PITCH], g->p->push[PUSH_PITCH], m->length, 1 + below(g, 70));
        while (m->length % m->part)
            m->part--;
        m->reach = m->readonly ? PICK(g, REACH_IMAGE, REACH_FETCH, REACH_SAMPLER) : REACH_IMAGE;
    } else if (m->space == SPACE_BUFFER && m->length > 1 && !m->aliased && !g->p->portable) {
        m->part = 1 + below(g, m->length - 1);
        m->reach = chance(g, 4) ? REACH_DESCRIPTORS : REACH_DIRECT;
        if (has(g, WITH_ADDRESSES) && chance(g, 40)) {
            m->reach = REACH_ADDRESSES;
            g->features &= ~WITH_ADDRESSES; /* the push constants hold one pair */
        }
    }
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
    m->aliased = where == SPACE_BUFFER && !readonly && !g->p->portable && chance(g, 25);
    m->restricted = !m->aliased && chance(g, 25);
    choose_reach(g, m);
    m->vast =
        where == SPACE_BUFFER && readonly && m->reach == REACH_DIRECT && !g->p->portable && chance(g, 6);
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

static const memory *parameter_buffer(generator *g)
{
    memory *m = word_buffer(g, 2 + below(g, 5));
    m->readonly = m->uniform = m->scalar_layout = true;
    m->part = !g->p->portable && chance(g, 20);
    for (uint32_t i = 0; i < m->length; i++)
        m->initial[i].u = g->p->push[below(g, PUSH_WORDS)];
    return m;
}

void declare_memories(generator *g)
{
    program *p = g->p;
    g->digests = word_buffer(g, g->invocations);
    g->indices = index_buffer(g);
    g->parameters = chance(g, 40) ? parameter_buffer(g) : nullptr;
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
        scalar s = PICK(g, U32, U32, U32, I32, I32, U64, I64, F32, F64);
        memory *counters = new_memory(g, SPACE_BUFFER, PICK(g, 1, 4, 7, 64), ONE(s));
        counters->field_count = MAX_FIELDS;
        counters->fields[1] = counters->fields[2] = ONE(s);
        fill_with_noise(g, counters);
        g->counters = counters;
    }
    if (has(g, WITH_RELAY))
        p->relay = word_buffer(g, g->invocations / group_invocations(p));
}
