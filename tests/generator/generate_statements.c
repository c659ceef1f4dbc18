/* Assignments, control flow, calls and subgroup operations. */
#include <assert.h>

#include "tests/generator/generator.h"

enum { MAX_DEPTH = 4, MAX_LOOPS = 3 };

statement *emit(generator *g, statement_kind kind)
{
    assert(g->p->statement_count < MAX_STATEMENTS);
    statement *s = &g->p->statements[g->p->statement_count++];
    s->kind = kind;
    *g->at.tail = s;
    g->at.tail = &s->next;
    return s;
}

void emit_assign(generator *g, expression *target, expression *source)
{
    statement *s = emit(g, STATEMENT_ASSIGN);
    s->target = target;
    s->value = source;
}

variable *emit_variable(generator *g, role r, expression *first)
{
    variable *v = new_variable(g, first->type, r);
    emit_assign(g, read_of(g->p, v), first);
    return v;
}

place open_list(generator *g, statement **list)
{
    place outer = g->at;
    g->at.tail = list;
    g->at.depth++;
    return outer;
}

place open_if(generator *g, expression *condition, bool uniform)
{
    statement *s = emit(g, STATEMENT_IF);
    s->value = condition;
    s->uniform = uniform;
    place outer = open_list(g, &s->body);
    g->at.uniform &= uniform;
    return outer;
}

place open_loop(generator *g, variable *counter, expression *condition, expression *next, bool uniform)
{
    statement *s = emit(g, STATEMENT_FOR);
    s->target = read_of(g->p, counter);
    s->value = condition;
    s->extra = next;
    counter->locked = true;
    place outer = open_list(g, &s->body);
    g->at.together = g->at.uniform &= uniform;
    g->at.may_break = true;
    g->at.loops++;
    return outer;
}

void emit_observation(generator *g, variable *v)
{
    program *p = g->p;
    expression *sum = binary(p, OP_MULTIPLY, read_of(p, g->digest), word(p, 31));
    for (uint32_t c = 0; c < v->type.count; c++) {
        expression *part = component_of(p, read_of(p, v), c);
        if (is_float(part->type.scalar))
            part = convert(p, ONE(I32), part);
        if (scalar_bits(part->type.scalar) == 64)
            part = binary(
                p, OP_XOR, part,
                binary(p, OP_SHIFT_RIGHT, component_of(p, read_of(p, v), c), constant_of(p, part->type, 33)));
        sum = binary(p, c & 1 ? OP_XOR : OP_ADD, sum, convert(p, ONE(U32), part));
    }
    emit_assign(g, read_of(p, g->digest), sum);
}

void emit_digest(generator *g)
{
    emit_assign(g, load_of(g->p, g->digests, 0, read_of(g->p, g->id)), read_of(g->p, g->digest));
}

/* Fills the open list, and observes the last variable born in it. */
static void emit_body(generator *g)
{
    uint32_t visible = g->at.visible;
    emit_statements(g, 1 + below(g, 3));
    if (g->at.visible > visible)
        emit_observation(g, g->scope[g->at.visible - 1]);
}

static void emit_declaration(generator *g)
{
    role r = PICK(g, ROLE_DATA, ROLE_DATA, ROLE_DATA, ROLE_INDEX, ROLE_INDEX, ROLE_UNIFORM);
    type t = chance(g, 10) ? ONE(BOOL) : any_type(g);
    emit_variable(g, r, value_for(g, r, t));
}

static void emit_update(generator *g)
{
    program *p = g->p;
    variable *v =
        visible_variable(g, PICK(g, ROLE_DATA, ROLE_DATA, ROLE_DATA, ROLE_INDEX, ROLE_INDEX, ROLE_UNIFORM));
    if (!v || v->locked) {
        emit_declaration(g);
        return;
    }
    expression *target = read_of(p, v);
    if (v->type.count > 1 && chance(g, 30))
        target = component_of(p, target, below(g, v->type.count));
    expression *source = value_for(g, v->role, target->type);
    if (v->role == ROLE_INDEX && chance(g, 60))
        source =
            binary(p, OP_ADD, read_of(p, v), chance(g, 50) ? word(p, 1 + below(g, 8)) : any_uniform(g, 0));
    else if (v->type.scalar != BOOL && target->kind == EXPRESSION_VARIABLE && chance(g, 60))
        source = binary(p, OP_ADD, read_of(p, v), source);
    emit_assign(g, target, source);
}

static bool wants_barriers(const generator *g)
{
    return has(g, WITH_BARRIERS) && g->at.uniform;
}

static void emit_jump(generator *g, bool uniform)
{
    /* Invocations may part after the last barrier; if one follows, the repairs take it away. */
    uniform |= chance(g, 40);
    const function *f = g->function;
    bool in_main = f->id == 0, may_leave = g->at.may_break && (uniform || !g->at.together);
    bool may_return = uniform || !f->uniform || (in_main && !(g->p->portable && has(g, WITH_BARRIERS)));
    if (may_leave && chance(g, 75)) {
        emit(g, g->at.loops && chance(g, 40) ? STATEMENT_CONTINUE : STATEMENT_BREAK);
    } else if (may_return && !in_main) {
        expression *result = any_value(g, f->result->type, 1);
        emit(g, STATEMENT_RETURN)->value = result;
    } else if (may_return && has(g, WITH_RETURNS)) {
        emit_digest(g);
        emit(g, STATEMENT_RETURN);
    }
}

static void emit_if(generator *g)
{
    bool uniform = chance(g, wants_barriers(g) ? 55 : 25);
    expression *condition = uniform ? uniform_condition(g) : any_condition(g, 1);
    /* A flag that earlier branches set is what jump threading looks for. */
    variable *flag = visible_variable(g, ROLE_DATA);
    if (!uniform && flag && flag->type.scalar == BOOL)
        condition = read_of(g->p, flag);
    statement **slot = g->at.tail;
    place outer = open_if(g, condition, uniform);
    place inner = g->at;
    bool jumps = chance(g, g->at.may_break ? 50 : 20);
    if (!jumps || chance(g, 50))
        emit_body(g);
    if (jumps)
        emit_jump(g, g->at.uniform);
    if (chance(g, 35)) {
        g->at = inner;
        g->at.tail = &(*slot)->otherwise;
        emit_body(g);
        if (chance(g, 15))
            emit_jump(g, g->at.uniform);
    }
    g->at = outer;
}

/* Barriers inside a bounds test, as rust-gpu writes them: whoever fails it has ended. */
static void emit_survivors(generator *g)
{
    statement **slot = g->at.tail;
    place outer = open_if(g, any_condition(g, 0), true);
    emit_body(g);
    g->at.tail = &(*slot)->otherwise;
    emit(g, STATEMENT_RETURN);
    g->at = outer;
}

static expression *trip_count(generator *g, bool uniform)
{
    program *p = g->p;
    if (uniform && chance(g, 50))
        return word(p, PICK(g, 1, 2, 2, 3, 4, 4, 5, 8, g->at.loops ? 3 : 19));
    expression *count = uniform         ? any_uniform(g, 1)
                        : chance(g, 50) ? any_index(g, 2)
                                        : any_value(g, ONE(U32), 0);
    operation op = PICK(g, OP_MODULO, OP_AND, OP_MIN);
    return binary(p, op, count, word(p, PICK(g, 3, 5, 7)));
}

/* The three parts of a loop's header. */
typedef struct header {
    variable *counter;
    expression *condition, *next;
} header;

static header counting_header(generator *g, bool uniform)
{
    program *p = g->p;
    expression *count = trip_count(g, uniform);
    if (uniform && wants_barriers(g))
        count = maybe_disguised(g, count);
    if (chance(g, 25)) {
        variable *left = emit_variable(g, uniform ? ROLE_UNIFORM : ROLE_INDEX, count);
        operation op = PICK(g, OP_SUBTRACT, OP_SHIFT_RIGHT);
        return (header){left, binary(p, OP_GREATER, read_of(p, left), word(p, 0)),
                        binary(p, op, read_of(p, left), word(p, 1))};
    }
    variable *i = emit_variable(g, ROLE_UNIFORM, word(p, PICK(g, 0, 0, 0, 1, -2U)));
    operation test = PICK(g, OP_LESS, OP_LESS, OP_LESS_EQUAL);
    type t = chance(g, 35) ? ONE(I32) : ONE(U32);
    return (header){i, binary(p, test, convert(p, t, read_of(p, i)), convert(p, t, count)),
                    binary(p, OP_ADD, read_of(p, i), word(p, PICK(g, 1, 1, 1, 2)))};
}

/* for (i = lane; i < n; i += size), and its kin. */
static header striding_header(generator *g)
{
    program *p = g->p;
    uint32_t stride = PICK(g, group_invocations(p), group_invocations(p), g->invocations, p->size[0]);
    variable *i = emit_variable(g, ROLE_INDEX, any_index(g, below(g, 2)));
    expression *end = word(p, stride + below(g, 3 * stride));
    if (chance(g, 50))
        end = binary(p, OP_ADD, end, push_of(p, 0));
    return (header){i, binary(p, OP_LESS, read_of(p, i), end),
                    binary(p, OP_ADD, read_of(p, i), word(p, stride))};
}

static void emit_loop(generator *g)
{
    bool uniform = chance(g, wants_barriers(g) ? 75 : 55);
    header h = !uniform && chance(g, 35) ? striding_header(g) : counting_header(g, uniform);
    if (!uniform && chance(g, 20))
        h.condition = binary(g->p, OP_BOTH, h.condition, any_condition(g, 1));
    statement **slot = g->at.tail;
    place outer =
        open_loop(g, h.counter, h.condition, h.next, uniform && chance(g, has(g, WITH_BARRIERS) ? 80 : 30));
    if (chance(g, 15))
        (*slot)->kind = STATEMENT_DO;
    bool together = g->at.together;
    g->budget++;
    emit_body(g);
    g->at = outer;
    if (!together)
        h.counter->role = ROLE_INDEX;
}

static void emit_switch(generator *g)
{
    program *p = g->p;
    bool uniform = chance(g, wants_barriers(g) ? 60 : 30);
    expression *selector = uniform         ? any_uniform(g, 1)
                           : chance(g, 50) ? any_index(g, 2)
                                           : any_value(g, ONE(U32), 1);
    uint32_t count = 1 + below(g, 4), fallback = below(g, count + 1), first = below(g, 5);
    statement *s = emit(g, STATEMENT_SWITCH);
    s->value = binary(p, OP_MODULO, selector, word(p, 5));
    place outer = open_list(g, &s->body);
    g->at.uniform &= uniform;
    g->at.together |= g->at.uniform;
    g->at.may_break = true;
    for (uint32_t i = 0; i < count; i++) {
        statement *option = emit(g, STATEMENT_CASE);
        option->label = i == fallback ? DEFAULT_LABEL : (first + 2 * i) % 5;
        place cases = open_list(g, &option->body);
        g->at.depth--;
        g->budget += g->at.depth < 2;
        emit_body(g);
        if (chance(g, 15))
            emit_jump(g, g->at.uniform);
        else if (chance(g, 60))
            emit(g, STATEMENT_BREAK);
        g->at = cases;
    }
    g->at = outer;
}

static void emit_call(generator *g)
{
    program *p = g->p;
    const function *callee = &p->functions[1 + below(g, p->function_count - 1)];
    if (callee->uniform && !g->at.uniform)
        return;
    expression *arguments[MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < MAX_OPERANDS && callee->parameters[i]; i++) {
        const variable *parameter = callee->parameters[i];
        arguments[i] = value_for(g, parameter->role, parameter->type);
        if (parameter->inout)
            arguments[i] = read_of(p, emit_variable(g, ROLE_DATA, arguments[i]));
    }
    statement *s = emit(g, STATEMENT_CALL);
    s->callee = callee;
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        s->arguments[i] = arguments[i];
    s->target = read_of(p, new_variable(g, callee->result->type, ROLE_DATA));
}

static expression *shuffle_operand(generator *g, collective which)
{
    program *p = g->p;
    expression *from = which == COLLECTIVE_SHUFFLE && chance(g, 60) ? any_index(g, 2) : any_uniform(g, 0);
    if (chance(g, 50) || which >= COLLECTIVE_BROADCAST)
        return word(p, below(g, which == COLLECTIVE_QUAD_BROADCAST ? 4 : p->subgroup_size));
    return binary(p, OP_MODULO, from, word(p, p->subgroup_size));
}

static void emit_collective(generator *g)
{
    program *p = g->p;
    statement *s = emit(g, STATEMENT_SUBGROUP);
    s->collective = chance(g, 20) ? COLLECTIVE_REDUCE : below(g, COLLECTIVE_COUNT);
    role r = chance(g, 25) ? ROLE_INDEX : ROLE_DATA;
    type takes = r == ROLE_INDEX ? ONE(U32) : any_type(g), gives = takes;
    switch (s->collective) {
    case COLLECTIVE_ALL:
    case COLLECTIVE_ANY:
    case COLLECTIVE_ELECT:
        takes = gives = ONE(BOOL);
        break;
    case COLLECTIVE_ALL_EQUAL:
        takes = ONE(U32);
        gives = ONE(BOOL);
        break;
    case COLLECTIVE_BALLOT:
    case COLLECTIVE_RANK:
        takes = ONE(BOOL);
        gives = (type){U32, s->collective == COLLECTIVE_BALLOT ? 4 : 1};
        break;
    default:
        break;
    }
    if (s->collective != COLLECTIVE_ELECT)
        s->value = value_for(g, takes.scalar == BOOL ? ROLE_DATA : r, takes);
    s->operation = PICK(g, OP_ADD, OP_ADD, OP_MIN, OP_MAX);
    if (!is_float(takes.scalar) && chance(g, 40))
        s->operation = PICK(g, OP_MULTIPLY, OP_AND, OP_OR, OP_XOR);
    /* Partial sums of halves could be inexact in another order. */
    if (takes.scalar == F16 && s->operation == OP_ADD)
        s->operation = OP_MAX;
    s->label = p->subgroup_size >> below(g, 3);
    if (s->collective >= COLLECTIVE_SHUFFLE)
        s->extra = shuffle_operand(g, s->collective);
    s->target = read_of(p, new_variable(g, gives, same_type(gives, ONE(U32)) ? r : ROLE_DATA));
}

static void emit_observed_variable(generator *g)
{
    variable *v = visible_variable(g, PICK(g, ROLE_DATA, ROLE_INDEX, ROLE_UNIFORM));
    if (v)
        emit_observation(g, v);
}

void emit_statements(generator *g, uint32_t count)
{
    for (bool first = true; count > 0 && (first || g->budget > 0); count--, first = false) {
        bool nests = g->at.depth < MAX_DEPTH && g->budget > 0;
        const struct {
            uint32_t weight;
            void (*emit)(generator *g);
        } choices[] = {
            {3, emit_declaration},
            {g->at.depth ? 5 : 1, emit_update},
            {g->at.depth ? 1 : 0, emit_observed_variable},
            {5, emit_memory_statement},
            {g->at.loops < 2 ? 1 : 0, emit_row_walk},
            {g->at.loops ? 0 : 1, emit_unrolled_walk},
            {g->at.loops < 2 && g->at.uniform && group_invocations(g->p) >= 64 ? 2 : 0, emit_strided_walk},
            {g->at.loops < 2 ? 1 : 0, emit_stencil},
            {nests ? 5 : 0, emit_if},
            {nests && g->at.loops < MAX_LOOPS ? 4 : 0, emit_loop},
            {nests && has(g, WITH_SWITCHES) ? 2 : 0, emit_switch},
            {g->p->function_count > 1 ? 4 : 0, emit_call},
            {has(g, WITH_SUBGROUPS) ? 6 : 0, emit_collective},
            {has(g, WITH_ATOMICS) ? 4 : 0, emit_atomic},
            {wants_barriers(g) ? (g->at.depth ? 14 : 5) : 0, emit_cooperation},
            {nests && wants_barriers(g) && has(g, WITH_RETURNS) && !g->function->id && !g->p->portable ? 2
                                                                                                       : 0,
             emit_survivors},
        };
        uint32_t total = 0, i = 0;
        for (size_t k = 0; k < COUNT_OF(choices); k++)
            total += choices[k].weight;
        for (uint32_t draw = below(g, total); draw >= choices[i].weight; i++)
            draw -= choices[i].weight;
        g->budget--;
        choices[i].emit(g);
    }
}
