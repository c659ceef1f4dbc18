/* Loads, stores and atomics, with the rules that make them defined. */
#include "tests/generator/machine.h"

enum { SEVERAL = UINT32_MAX >> 1, OUTSIDE = UINT32_MAX >> 1 };

size_t cells_kept(const machine *m, const memory *array)
{
    return cell_of(array, array->length * (array->space == SPACE_PRIVATE ? m->lanes : 1), 0);
}

static visit visit_now(const machine *m, const memory *array)
{
    bool ordered = array->space == SPACE_SHARED || m->program->fences_buffers;
    return (visit){m->group_number, ordered ? m->epoch : 0, m->lane};
}

static bool unordered(visit earlier, visit now)
{
    return earlier.group &&
           (earlier.group != now.group || (earlier.epoch == now.epoch && earlier.lane != now.lane));
}

static void record(visit *earlier, visit now)
{
    if (!unordered(*earlier, now))
        *earlier = now;
    else if (earlier->group != now.group)
        earlier->group = SEVERAL;
    else
        earlier->lane = SEVERAL;
}

/* The first cell of the place that `load` names, or OUTSIDE. */
static size_t locate(machine *m, expression *load)
{
    const memory *array = load->memory;
    uint64_t index = evaluate(m, load->operands[0]).at[0].u;
    if (index >= array->length) {
        if (m->program->portable || (m->program->optimized && array->space != SPACE_BUFFER))
            reject(m, FLAW_INDEX, load);
        return OUTSIDE;
    }
    uint32_t first = array->space == SPACE_PRIVATE ? m->lane * array->length : 0;
    return cell_of(array, first + (uint32_t)index, load->which);
}

static bool may_read(const memory *array, const history *h, visit now)
{
    return (array->initial || h->write.group) && !unordered(h->write, now);
}

value run_load(machine *m, expression *load)
{
    const memory *array = load->memory;
    size_t cell = locate(m, load);
    visit now = visit_now(m, array);
    value v = {0};
    for (uint32_t i = 0; cell != OUTSIDE && i < load->type.count; i++) {
        v.at[i] = m->outcome.cells[array->id][cell + i];
        if (array->readonly)
            continue;
        history *h = &m->histories[array->id][cell + i];
        if (!may_read(array, h, now) || unordered(h->atomic, now))
            reject(m, FLAW_VALUE, load);
        record(&h->read, now);
    }
    return v;
}

void run_store(machine *m, expression *load, uint32_t first, uint32_t count, value v)
{
    const memory *array = load->memory;
    size_t cell = locate(m, load);
    visit now = visit_now(m, array);
    for (uint32_t i = 0; cell != OUTSIDE && i < count; i++) {
        history *h = &m->histories[array->id][cell + first + i];
        number *place = &m->outcome.cells[array->id][cell + first + i];
        /* Many may store the same value: real shaders do, and no order shows. */
        if (unordered(h->read, now) || unordered(h->atomic, now) ||
            (unordered(h->write, now) && (m->program->portable || place->u != v.at[i].u)))
            reject(m, FLAW_STATEMENT, nullptr);
        record(&h->write, now);
        *place = v.at[i];
    }
}

static uint32_t spread(number n)
{
    uint32_t bits = (uint32_t)n.u;
    return (bits ^ bits >> 7) * 2654435761U;
}

static void record_atomic(machine *m, const statement *s, history *h)
{
    const memory *array = s->extra->memory;
    visit now = visit_now(m, array);
    uint32_t kind = s->operation * 2 + s->checked;
    bool commutes = !s->target && kind == h->atomic_kind;
    if (!may_read(array, h, now) || unordered(h->read, now) || (unordered(h->atomic, now) && !commutes))
        reject(m, FLAW_STATEMENT, nullptr);
    /* Whoever sees the old value, or follows atomics of another kind, must stay alone with the cell. */
    bool follows = h->atomic.group && (array->space == SPACE_BUFFER || h->atomic.epoch == now.epoch);
    if (s->target || (follows && !commutes))
        record(&h->read, now);
    record(&h->atomic, now);
    h->atomic_kind = kind;
}

void run_atomic(machine *m, statement *s)
{
    uint32_t id = s->extra->memory->id;
    size_t cell = locate(m, s->extra);
    number in[MAX_OPERANDS] = {{0}, evaluate(m, s->value).at[0]}, combined;
    if (cell != OUTSIDE)
        in[0] = m->outcome.cells[id][cell];
    if (compute(s->operation, s->value->type.scalar, in, &combined))
        reject(m, FLAW_STATEMENT, nullptr);
    if (s->swap != SWAP_NONE)
        combined = in[s->swap == SWAP_ALWAYS || m->lane & 1];
    if (cell != OUTSIDE) {
        record_atomic(m, s, &m->histories[id][cell]);
        m->outcome.cells[id][cell] = combined;
    }
    if (s->checked) {
        number *ledger = m->outcome.cells[m->program->ledger->id];
        *ledger = wrap(U32, ledger->u + spread(combined) - spread(in[0]));
    }
    if (s->target)
        assign(m, s->target, (value){{in[0]}});
}
