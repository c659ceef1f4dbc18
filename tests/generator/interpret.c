/* Control flow: each statement takes the mask of those who reach it, and leaves those who go on. */
#include <stdlib.h>
#include <string.h>

#include "tests/generator/machine.h"

enum { STEP_LIMIT = 3000000 };

#define FOR_ACTIVE(m, active)                                                                                \
    for ((m)->lane = 0; (m)->lane < (m)->lanes; (m)->lane++)                                                 \
        if ((active)->on[(m)->lane])

/* Where those who jump wait. */
typedef struct exits {
    mask *broke, *continued, *returned;
    expression *result; /* the caller's target */
} exits;

static void run_list(machine *m, statement *first, mask *active, exits to);

[[noreturn]] void reject(machine *m, flaw why, expression *where)
{
    m->outcome.flaw = why;
    m->outcome.expression = where;
    longjmp(m->escape, 1);
}

static bool any_on(const machine *m, const mask *active)
{
    return memchr(active->on, true, m->lanes) != nullptr;
}

static void move_lanes(machine *m, mask *from, mask *to)
{
    if (!to)
        reject(m, FLAW_STATEMENT, nullptr);
    for (uint32_t lane = 0; lane < m->lanes; lane++) {
        to->on[lane] |= from->on[lane];
        from->on[lane] = false;
    }
}

/* Moves those for whom the statement's condition fails. */
static void split(machine *m, statement *s, mask *active, mask *failed)
{
    m->outcome.statement = s;
    FOR_ACTIVE(m, active)
    {
        failed->on[m->lane] = !evaluate(m, s->value).at[0].u;
        active->on[m->lane] = !failed->on[m->lane];
        m->outcome.went[s - m->program->statements][active->on[m->lane]] = true;
    }
}

static void run_if(machine *m, statement *s, mask *active, exits to)
{
    mask failed = {0};
    split(m, s, active, &failed);
    /* Those who only return have ended by the time that the others reach a barrier. */
    if (s->otherwise && s->otherwise->kind == STATEMENT_RETURN)
        run_list(m, s->otherwise, &failed, to);
    run_list(m, s->body, active, to);
    run_list(m, s->otherwise, &failed, to);
    move_lanes(m, &failed, active);
}

static void run_loop(machine *m, statement *s, mask *active, exits to)
{
    mask broke = {0}, continued = {0};
    to.broke = &broke;
    to.continued = &continued;
    if (s->kind == STATEMENT_FOR)
        split(m, s, active, &broke);
    while (any_on(m, active)) {
        run_list(m, s->body, active, to);
        move_lanes(m, &continued, active);
        m->outcome.statement = s;
        m->steps += m->lanes;
        if (m->steps > STEP_LIMIT)
            reject(m, FLAW_STATEMENT, nullptr);
        FOR_ACTIVE(m, active)
        assign(m, s->target, evaluate(m, s->extra));
        split(m, s, active, &broke);
    }
    move_lanes(m, &broke, active);
}

static uint32_t label_for(const statement *s, uint64_t selector)
{
    for (const statement *c = s->body; c; c = c->next)
        if (c->kind == STATEMENT_CASE && c->label == selector)
            return c->label;
    return DEFAULT_LABEL;
}

static void run_switch(machine *m, statement *s, mask *active, exits to)
{
    uint32_t labels[LW_MAX_INVOCATIONS] = {0};
    uint64_t previous = UINT64_MAX;
    bool divergent = false;
    FOR_ACTIVE(m, active)
    {
        uint64_t selector = evaluate(m, s->value).at[0].u;
        divergent |= previous != UINT64_MAX && selector != previous;
        previous = selector;
        labels[m->lane] = label_for(s, selector);
    }
    mask inside = {0}, broke = {0};
    to.broke = &broke;
    m->divergent_switches += divergent;
    for (statement *c = s->body; c; c = c->next) {
        if (c->kind != STATEMENT_CASE)
            continue;
        FOR_ACTIVE(m, active)
        {
            inside.on[m->lane] = labels[m->lane] == c->label;
            active->on[m->lane] = !inside.on[m->lane];
        }
        run_list(m, c->body, &inside, to);
    }
    m->divergent_switches -= divergent;
    move_lanes(m, &inside, active);
    move_lanes(m, &broke, active);
}

static void run_return(machine *m, statement *s, mask *active, exits to)
{
    if (to.result)
        FOR_ACTIVE(m, active)
    assign(m, to.result, evaluate(m, s->value));
    move_lanes(m, active, to.returned);
}

/* Nothing recurses, so each variable needs one place. */
static void enter(machine *m, const statement *call)
{
    const program *p = m->program;
    for (uint32_t i = 0; i < p->variable_count; i++)
        if (p->variables[i].owner == call->callee)
            *variable_in(m, &p->variables[i]) = (value){0};
    for (uint32_t i = 0; i < MAX_OPERANDS && call->arguments[i]; i++)
        *variable_in(m, call->callee->parameters[i]) = evaluate(m, call->arguments[i]);
}

static void run_call(machine *m, statement *s, mask *active)
{
    const function *callee = s->callee;
    FOR_ACTIVE(m, active)
    enter(m, s);
    mask returned = {0};
    run_list(m, callee->body, active, (exits){.returned = &returned, .result = s->target});
    FOR_ACTIVE(m, active)
    assign(m, s->target, evaluate(m, callee->result));
    move_lanes(m, &returned, active);
    for (uint32_t i = 0; i < MAX_OPERANDS && s->arguments[i]; i++)
        if (callee->parameters[i]->inout)
            FOR_ACTIVE(m, active)
    assign(m, s->arguments[i], *variable_in(m, callee->parameters[i]));
}

/* Lanewise promises that a barrier does not wait for invocations that have ended. */
static void run_barrier(machine *m, const mask *active)
{
    for (uint32_t lane = 0; lane < m->lanes; lane++)
        if (m->divergent_switches || (!active->on[lane] && (m->program->portable || !m->finished.on[lane])))
            reject(m, FLAW_STATEMENT, nullptr);
    m->epoch++;
}

static void run_relay(machine *m, statement *s)
{
    number *cells = m->outcome.cells[m->program->relay->id];
    m->lane = 0;
    uint64_t got = m->group_number > 1 ? cells[m->group_number - 2].u : 0;
    cells[m->group_number - 1] = wrap(U32, (got + evaluate(m, s->value).at[0].u) | 1);
}

static void run_statement(machine *m, statement *s, mask *active, exits to)
{
    m->outcome.statement = s;
    // clang-format off
    switch (s->kind) {
    case STATEMENT_NOTHING:
    case STATEMENT_CASE:     break;
    case STATEMENT_BLOCK:    run_list(m, s->body, active, to); break;
    case STATEMENT_ASSIGN:   FOR_ACTIVE (m, active) assign(m, s->target, evaluate(m, s->value)); break;
    case STATEMENT_IF:       run_if(m, s, active, to); break;
    case STATEMENT_FOR:
    case STATEMENT_DO:       run_loop(m, s, active, to); break;
    case STATEMENT_SWITCH:   run_switch(m, s, active, to); break;
    case STATEMENT_BREAK:    move_lanes(m, active, to.broke); break;
    case STATEMENT_CONTINUE: move_lanes(m, active, to.continued); break;
    case STATEMENT_RETURN:   run_return(m, s, active, to); break;
    case STATEMENT_CALL:     run_call(m, s, active); break;
    case STATEMENT_BARRIER:  run_barrier(m, active); break;
    case STATEMENT_ATOMIC:   FOR_ACTIVE (m, active) run_atomic(m, s); break;
    case STATEMENT_SUBGROUP: run_collective(m, s, active); break;
    case STATEMENT_RELAY:    run_relay(m, s); break;
    }
    // clang-format on
}

static void run_list(machine *m, statement *first, mask *active, exits to)
{
    for (statement *s = first; s && any_on(m, active); s = s->next)
        run_statement(m, s, active, to);
}

static void run_group(machine *m, uint32_t index)
{
    const program *p = m->program;
    m->group_number = index + 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        m->group_id[axis] = p->base_group[axis] + index % p->groups[axis];
        index /= p->groups[axis];
    }
    for (uint32_t i = 0; i < p->memory_count; i++)
        if (!p->memories[i].initial)
            memset(m->histories[i], 0, cells_kept(m, &p->memories[i]) * sizeof(history));
    memset(m->variables, 0, (size_t)p->variable_count * m->lanes * sizeof(value));
    mask active = m->finished = (mask){0};
    memset(active.on, true, m->lanes);
    run_list(m, p->functions[0].body, &active, (exits){.returned = &m->finished});
}

static void run_groups(machine *m)
{
    const uint32_t *groups = m->program->groups;
    if (setjmp(m->escape))
        return;
    for (uint32_t index = 0; index < groups[0] * groups[1] * groups[2]; index++)
        run_group(m, index);
}

outcome interpret(const program *p)
{
    machine m = {.program = p, .lanes = group_invocations(p)};
    m.variables = allocate((size_t)p->variable_count * m.lanes, sizeof(value));
    for (uint32_t i = 0; i < p->memory_count; i++) {
        const memory *array = &p->memories[i];
        size_t cells = cells_kept(&m, array);
        m.outcome.cells[i] = allocate(cells, sizeof(number));
        m.histories[i] = allocate(array->readonly ? 0 : cells, sizeof(history));
        if (array->initial)
            memcpy(m.outcome.cells[i], array->initial, cells * sizeof(number));
    }
    run_groups(&m);
    for (uint32_t i = 0; i < p->memory_count; i++)
        free(m.histories[i]);
    free(m.variables);
    return m.outcome;
}

void outcome_release(outcome *o)
{
    for (uint32_t i = 0; i < MAX_MEMORIES; i++)
        free(o->cells[i]);
}
