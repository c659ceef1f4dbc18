/* Invocations working together, through atomics and across barriers. */
#include "tests/generator/generator.h"

void emit_atomic(generator *g)
{
    static const operation by_field[MAX_FIELDS][3] = {
        {OP_ADD, OP_ADD, OP_ADD}, {OP_MIN, OP_MAX, OP_MAX}, {OP_AND, OP_OR, OP_XOR}};
    const memory *m = any_memory(g, true);
    type t = m->fields[0];
    bool fits = m->space != SPACE_PRIVATE && (same_type(t, ONE(U32)) || same_type(t, ONE(I32)));
    bool own = fits && !has(g, WITH_SUMS_ALONE) && chance(g, 40);
    m = own || (fits && m->space == SPACE_SHARED) ? m : g->counters;
    /* Each field of the counters keeps to one kind of atomic, since only those commute. */
    bool floats = is_float(m->fields[0].scalar);
    uint32_t kind = has(g, WITH_SUMS_ALONE) ? 0 : below(g, MAX_FIELDS - floats);
    statement *s = emit(g, STATEMENT_ATOMIC);
    s->operation = by_field[kind][g->p->seed % 3];
    s->extra = element_of(g, m, m == g->counters ? kind : 0, own ? own_index(g, m) : index_into(g, m));
    s->value =
        chance(g, 30) ? constant_of(g->p, s->extra->type, 1) : any_value(g, s->extra->type, below(g, 2));
    s->checked = !own && !floats && !has(g, WITH_SUMS_ALONE) && (g->p->seed / 3 + kind) % 2;
    if (own) {
        s->swap = PICK(g, SWAP_NONE, SWAP_NONE, SWAP_ALWAYS, SWAP_IF_EQUAL);
        s->target = read_of(g->p, new_variable(g, t, ROLE_DATA));
    }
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
    variable *span = emit_variable(g, ROLE_UNIFORM, word(p, group_invocations(p) / 2));
    place outer = open_loop(g, span, binary(p, OP_GREATER, read_of(p, span), word(p, 0)),
                            binary(p, OP_SHIFT_RIGHT, read_of(p, span), word(p, 1)), true);
    place loop = open_if(g, lane_plus(g, OP_LESS, span), false);
    emit_assign(g, own_element(g, m),
                binary(p, op, own_element(g, m), load_of(p, m, 0, lane_plus(g, OP_ADD, span))));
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
    variable *span = emit_variable(g, ROLE_UNIFORM, word(p, 1));
    place outer = open_loop(g, span, binary(p, OP_LESS, read_of(p, span), word(p, group_invocations(p))),
                            binary(p, OP_SHIFT_LEFT, read_of(p, span), word(p, 1)), true);
    place loop = open_if(g, lane_plus(g, OP_GREATER_EQUAL, span), false);
    emit_assign(g, read_of(p, sum),
                binary(p, OP_ADD, read_of(p, sum), load_of(p, m, 0, lane_plus(g, OP_SUBTRACT, span))));
    g->at = loop;
    emit(g, STATEMENT_BARRIER);
    emit_assign(g, own_element(g, m), read_of(p, sum));
    emit(g, STATEMENT_BARRIER);
    g->at = outer;
}

/* Rounds of a sorting network: each takes from a partner at a halving distance. */
static void emit_butterfly(generator *g, const memory *m)
{
    program *p = g->p;
    operation partner = PICK(g, OP_XOR, OP_XOR, OP_ADD), op = PICK(g, OP_ADD, OP_SUBTRACT, OP_MIN);
    variable *span = emit_variable(g, ROLE_UNIFORM, word(p, PICK(g, 2, 4, 16, 32, 64)));
    place outer = open_loop(g, span, binary(p, OP_GREATER, read_of(p, span), word(p, 0)),
                            binary(p, OP_SHIFT_RIGHT, read_of(p, span), word(p, 1)), true);
    expression *index = binary(p, OP_MODULO, lane_plus(g, partner, span), word(p, group_invocations(p)));
    variable *taken = emit_variable(g, ROLE_DATA, load_of(p, m, 0, index));
    emit(g, STATEMENT_BARRIER);
    emit_assign(g, own_element(g, m), binary(p, op, own_element(g, m), read_of(p, taken)));
    emit(g, STATEMENT_BARRIER);
    g->at = outer;
    emit_variable(g, ROLE_DATA, own_element(g, m));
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
    else if (choice == 8)
        emit_butterfly(g, m);
}
