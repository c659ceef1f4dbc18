/* Greedy shrinking. A change stays if the interpreter still finds the program well defined, and Lanewise
 * still fails on it in the same way. */
#include <stdlib.h>
#include <string.h>

#include "tests/generator/search.h"

typedef struct shrinker {
    failure *f;
    program *p;
    bool progressed;
} shrinker;

static bool still_fails(shrinker *k)
{
    outcome expected = interpret(k->p);
    report now = {VERDICT_RIGHT, ""};
    module m = expected.flaw ? (module){0} : build_module(k->p, &(report){0});
    if (m.words)
        now = run_trial(k->p, &expected, m, &k->f->how);
    free(m.words);
    outcome_release(&expected);
    if (now.verdict != k->f->report.verdict)
        return false;
    k->f->report = now;
    return k->progressed = true;
}

/* Writes `size` bytes at `place`, and takes them back if the failure goes away. */
static bool try_change(shrinker *k, void *place, const void *simpler, size_t size)
{
    if (memcmp(place, simpler, size) == 0)
        return false;
    void *saved = memcpy(allocate(size, 1), place, size);
    memmove(place, simpler, size);
    bool kept = still_fails(k);
    if (!kept)
        memcpy(place, saved, size);
    free(saved);
    return kept;
}

#define TRY(k, place, ...) try_change(k, &(place), &(typeof(place)){__VA_ARGS__}, sizeof(place))

static bool try_expression(shrinker *k, expression *e, const expression *simpler)
{
    return try_change(k, e, simpler, sizeof *e);
}

static void shrink_expression(shrinker *k, expression *e)
{
    if (!e || e->kind == EXPRESSION_CONSTANT)
        return;
    expression one = {.kind = EXPRESSION_CONSTANT, .type = e->type};
    one.constant = is_float(e->type.scalar) ? (number){.f = 1} : (number){.u = 1};
    if (try_expression(k, e, &one))
        return;
    for (uint32_t i = 0; i < MAX_OPERANDS && e->operands[i]; i++) {
        if (same_type(e->operands[i]->type, e->type) && try_expression(k, e, e->operands[i])) {
            shrink_expression(k, e);
            return;
        }
    }
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        shrink_expression(k, e->operands[i]);
}

/* A place that is written stays a place; only its index can shrink. */
static void shrink_place(shrinker *k, expression *e)
{
    if (e && e->kind == EXPRESSION_SWIZZLE)
        e = e->operands[0];
    if (e && e->kind == EXPRESSION_LOAD)
        shrink_expression(k, e->operands[0]);
}

static void shrink_expressions_in(shrinker *k, statement *s)
{
    shrink_place(k, s->target);
    shrink_expression(k, s->value);
    if (s->kind == STATEMENT_ATOMIC)
        shrink_place(k, s->extra);
    else if (s->kind != STATEMENT_RELAY)
        shrink_expression(k, s->extra);
    for (uint32_t i = 0; i < MAX_OPERANDS && s->arguments[i]; i++)
        if (!s->callee->parameters[i]->inout)
            shrink_expression(k, s->arguments[i]);
}

static void shrink_statement(shrinker *k, statement *s)
{
    if (TRY(k, s->kind, STATEMENT_NOTHING))
        return;
    if (s->kind != STATEMENT_IF && s->kind != STATEMENT_FOR && s->kind != STATEMENT_DO)
        return;
    if (!TRY(k, *s, .kind = STATEMENT_BLOCK, .next = s->next, .body = s->body) && s->otherwise &&
        !TRY(k, *s, .kind = STATEMENT_BLOCK, .next = s->next, .body = s->otherwise))
        TRY(k, s->otherwise, nullptr);
}

/* Uses go before what they use, and a construct before what is in it. */
static void visit_backwards(shrinker *k, statement *s, void (*shrink_one)(shrinker *, statement *))
{
    if (!s)
        return;
    visit_backwards(k, s->next, shrink_one);
    if (s->kind != STATEMENT_NOTHING)
        shrink_one(k, s);
    if (s->kind != STATEMENT_NOTHING) {
        visit_backwards(k, s->otherwise, shrink_one);
        visit_backwards(k, s->body, shrink_one);
    }
}

static void shrink_functions(shrinker *k, void (*shrink_one)(shrinker *, statement *))
{
    for (uint32_t i = 0; i < k->p->function_count; i++) {
        function *f = &k->p->functions[i ? k->p->function_count - i : 0];
        usage used;
        find_usage(k->p, &used);
        if (!used.functions[f->id])
            continue;
        if (shrink_one == shrink_expressions_in)
            shrink_expression(k, f->result);
        visit_backwards(k, f->body, shrink_one);
    }
}

/* AmberScript has no base group, so a script can show only a failure that needs none. */
static void try_without_base_group(shrinker *k)
{
    program *moved = memcpy(allocate(1, sizeof *moved), k->p, sizeof *moved);
    memset(moved->base_group, 0, sizeof moved->base_group);
    for (uint32_t i = 0; i < moved->expression_count; i++)
        if (moved->expressions[i].is_origin)
            moved->expressions[i].constant.u = 0;
    try_change(k, k->p, moved, sizeof *moved);
    free(moved);
}

static void shrink_launch(shrinker *k)
{
    setting *how = &k->f->how;
    TRY(k, how->check, false);
    TRY(k, how->threads, 1);
    TRY(k, how->cpu, nullptr);
    TRY(k, how->gang_width, 0);
    TRY(k, k->p->optimized, false);
    TRY(k, k->p->fences_buffers, false);
    try_without_base_group(k);
    for (uint32_t i = 0; i < k->p->memory_count; i++) {
        TRY(k, k->p->memories[i].reach, REACH_DIRECT);
        TRY(k, k->p->memories[i].vast, false);
    }
    for (uint32_t axis = 0; axis < 3; axis++)
        if (!TRY(k, k->p->groups[axis], 1))
            TRY(k, k->p->groups[axis], (k->p->groups[axis] + 1) / 2);
}

static void shrink_passes(shrinker *k)
{
    setting *how = &k->f->how, listed = *how;
    module m = build_module(k->p, &(report){0});
    listed.some_passes = true;
    list_passes(k->p, m, listed.passes);
    free(m.words);
    if (!try_change(k, how, &listed, sizeof listed))
        return;
    for (size_t start = 0; how->passes[start];) {
        size_t length = strcspn(how->passes + start, ",");
        length += how->passes[start + length] == ',';
        setting fewer = *how;
        snprintf(fewer.passes + start, PASS_LIST_SIZE - start, "%s", how->passes + start + length);
        if (start > 0 && !fewer.passes[start])
            fewer.passes[start - 1] = '\0';
        if (!try_change(k, how, &fewer, sizeof fewer))
            start += length;
    }
}

void shrink(failure *f)
{
    shrinker k = {f, f->program, false};
    f->how.impatient = f->report.verdict == VERDICT_HUNG;
    /* The plain mode has less in it that could be at fault. */
    TRY(&k, f->how.plain, true);
    do {
        k.progressed = false;
        shrink_launch(&k);
        shrink_functions(&k, shrink_statement);
        if (!k.progressed)
            shrink_functions(&k, shrink_expressions_in);
    } while (k.progressed);
    if (!f->how.plain)
        shrink_passes(&k);
}
