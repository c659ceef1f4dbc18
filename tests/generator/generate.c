/* From a seed to a program: its shape, its functions, and the repairs that leave it well defined. */
#include "tests/generator/generate.h"

#include <assert.h>

#include "tests/generator/generator.h"

/* SplitMix64. */
uint64_t random_bits(generator *g)
{
    uint64_t z = g->random += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

uint32_t below(generator *g, uint32_t limit)
{
    return (uint32_t)(random_bits(g) % limit);
}

bool chance(generator *g, uint32_t percent)
{
    return below(g, 100) < percent;
}

bool has(const generator *g, feature f)
{
    return (g->features & f) != 0;
}

type any_type(generator *g)
{
    scalar s = g->scalars[below(g, g->scalar_count)];
    return (type){s, has(g, WITH_VECTORS) && chance(g, 35) ? 2 + below(g, 3) : 1};
}

number any_number(generator *g, scalar s)
{
    if (is_float(s))
        return (number){.f = ((double)below(g, 25) - 12) / 2};
    uint64_t near = below(g, 9) - 4ULL;
    switch (below(g, 6)) {
    case 0:
        return wrap(s, near);
    case 1:
        return wrap(s, (1ULL << (scalar_bits(s) - 1)) + near);
    case 2:
        return wrap(s, (1ULL << below(g, scalar_bits(s))) - (near & 1));
    case 3:
        return wrap(s, below(g, 70));
    default:
        return wrap(s, random_bits(g));
    }
}

variable *new_variable(generator *g, type t, role r)
{
    assert(g->p->variable_count < MAX_VARIABLES);
    variable *v = &g->p->variables[g->p->variable_count];
    *v = (variable){.type = t, .id = g->p->variable_count++, .owner = g->function, .role = r};
    g->scope[g->at.visible++] = v;
    return v;
}

static void choose_features(generator *g)
{
    static const uint32_t odds[][2] = {
        {WITH_BARRIERS, 45},  {WITH_SUBGROUPS, 25}, {WITH_ATOMICS, 25},        {WITH_CALLS, 30},
        {WITH_SWITCHES, 30},  {WITH_VECTORS, 35},   {WITH_PRIVATE_ARRAYS, 30}, {WITH_STRUCTS, 25},
        {WITH_RETURNS, 45},   {WITH_RELAY, 4},      {WITH_ADDRESSES, 10},      {WITH_DISGUISES, 40},
        {WITH_CONSTANTS, 12}, {WITH_IMAGES, 20},    {WITH_SUMS_ALONE, 30},
    };
    for (size_t i = 0; i < COUNT_OF(odds); i++)
        g->features |= chance(g, odds[i][1]) ? odds[i][0] : 0;
    g->scalars[g->scalar_count++] = U32;
    for (scalar s = I8; s < SCALAR_COUNT; s++)
        if (s != U32 && chance(g, s == I32 || s == F32 ? 50 : 12))
            g->scalars[g->scalar_count++] = s;

    program *p = g->p;
    p->optimized = chance(g, 30);
    p->fences_buffers = chance(g, 50);
    if (has(g, WITH_SUBGROUPS))
        p->subgroup_size = p->portable ? 8 : PICK(g, 4, 8, 8, 16, 16, 32, 32, 64);
}

static void choose_shape(generator *g)
{
    static const uint32_t sizes[][3] = {
        {1, 1, 1},   {2, 1, 1},   {3, 1, 1},   {4, 1, 1},  {7, 1, 1},  {8, 1, 1},  {16, 1, 1}, {24, 1, 1},
        {32, 1, 1},  {32, 1, 1},  {33, 1, 1},  {48, 1, 1}, {64, 1, 1}, {64, 1, 1}, {64, 1, 1}, {100, 1, 1},
        {128, 1, 1}, {128, 1, 1}, {256, 1, 1}, {2, 2, 1},  {4, 4, 1},  {8, 4, 1},  {8, 8, 1},  {8, 8, 1},
        {16, 4, 1},  {16, 16, 1}, {32, 2, 1},  {64, 2, 1}, {1, 16, 1}, {2, 32, 1}, {5, 3, 1},  {12, 6, 1},
        {4, 4, 4},   {8, 2, 4},   {3, 5, 2},   {1, 1, 9},
    };
    program *p = g->p;
    const uint32_t *size = sizes[below(g, COUNT_OF(sizes))];
    bool odd = chance(g, 10), flat = size[1] * size[2] == 1 && chance(g, 80);
    for (uint32_t axis = 0; axis < 3; axis++)
        p->size[axis] = odd ? 1 + below(g, 12 >> axis) : size[axis];
    if (chance(g, 1))
        p->size[0] = 1024 / (p->size[1] * p->size[2]);

    uint32_t room = 1 + 300 / group_invocations(p);
    p->groups[0] = 1 + below(g, room < 70 ? room : 70);
    room = 1 + room / p->groups[0];
    p->groups[1] = flat ? 1 : 1 + below(g, room < 3 ? room : 3);
    p->groups[2] = !flat && chance(g, 20) ? 2 : 1;
    if (!p->portable && chance(g, 25))
        for (uint32_t axis = 0; axis < 3; axis++)
            p->base_group[axis] = PICK(g, 0, 0, 1, 2, 5, 255, 65000);
    g->invocations = group_invocations(p) * p->groups[0] * p->groups[1] * p->groups[2];

    for (uint32_t i = 0; i < PUSH_SMALL_COUNT; i++)
        p->push[i] = PICK(g, 0, 1, 1, 1, 2, 2, 3, 4, 5, 7, 9);
    p->push[PUSH_POWER] = 1U << below(g, 7);
    p->push[PUSH_COUNT] = g->invocations - (chance(g, 30) ? 0 : below(g, g->invocations / 4 + 1));
    p->push[PUSH_RANDOM] = (uint32_t)any_number(g, U32).u;
    p->push[PUSH_PAST_LOCAL] = 2000;
    p->push[PUSH_PITCH] = p->size[0] * p->groups[0];
}

/* Counts a built-in id through the dispatch, row by row; `scale` is its step for each workgroup. */
static expression *flattened(generator *g, builtin which, const uint32_t scale[3])
{
    program *p = g->p;
    expression *sum = nullptr;
    for (uint32_t axis = 3; axis-- > 0;) {
        uint32_t extent = scale[axis] * p->groups[axis];
        if (extent == 1 && axis > 0)
            continue;
        expression *id = builtin_of(p, which, axis), *pitch = word(p, extent);
        if (p->base_group[axis]) {
            id = binary(p, OP_SUBTRACT, id, word(p, p->base_group[axis] * scale[axis]));
            id->operands[1]->is_origin = true;
        }
        if (axis == 0 && extent == p->push[PUSH_PITCH] && chance(g, 60))
            pitch = push_of(p, PUSH_PITCH);
        sum = sum ? binary(p, OP_ADD, binary(p, OP_MULTIPLY, sum, pitch), id) : id;
    }
    return sum;
}

static void emit_identity(generator *g)
{
    program *p = g->p;
    g->group = emit_variable(g, ROLE_UNIFORM, flattened(g, BUILTIN_GROUP_ID, (const uint32_t[]){1, 1, 1}));
    expression *first = binary(p, OP_MULTIPLY, read_of(p, g->group), word(p, group_invocations(p)));
    expression *by_group = binary(p, OP_ADD, first, builtin_of(p, BUILTIN_LOCAL_INDEX, 0));
    g->id = emit_variable(g, ROLE_INDEX, chance(g, 30) ? by_group : flattened(g, BUILTIN_GLOBAL_ID, p->size));
    g->digest = emit_variable(g, ROLE_DATA, word(p, 1));
    g->group->locked = g->id->locked = g->digest->locked = true;
}

/* From two levels down, a return cannot be rewritten as an else. */
static void emit_early_return(generator *g, uint32_t levels)
{
    if (levels == 0) {
        expression *result = any_value(g, g->function->result->type, 0);
        emit(g, STATEMENT_RETURN)->value = result;
        return;
    }
    place outer = open_if(g, any_condition(g, 0), false);
    emit_early_return(g, levels - 1);
    g->at = outer;
    emit_memory_statement(g);
}

static void generate_function(generator *g)
{
    function *f = &g->p->functions[g->p->function_count];
    *f = (function){.id = g->p->function_count, .uniform = has(g, WITH_BARRIERS) && chance(g, 50)};
    place outer = open_list(g, &f->body);
    g->function = f;
    g->at.uniform = f->uniform;
    for (uint32_t i = 0, count = 1 + below(g, 3); i < count; i++) {
        role r = PICK(g, ROLE_DATA, ROLE_DATA, ROLE_INDEX, ROLE_UNIFORM);
        f->parameters[i] = new_variable(g, r == ROLE_DATA ? any_type(g) : ONE(U32), r);
        f->parameters[i]->parameter = true;
        f->parameters[i]->inout = r == ROLE_DATA && chance(g, 40);
    }
    /* An early return takes its type from this. */
    f->result = constant_of(g->p, any_type(g), 0);
    g->budget = 2 + (int)below(g, 4);
    if (f->uniform && chance(g, 50))
        emit_cooperation(g);
    emit_statements(g, 4);
    if (chance(g, 40))
        emit_early_return(g, 1 + below(g, 2));
    f->result = any_value(g, f->result->type, 2);
    g->at = outer;
    g->p->function_count++;
}

static void generate_program(generator *g)
{
    program *p = g->p;
    choose_features(g);
    choose_shape(g);
    declare_memories(g);
    p->function_count = 1;
    p->functions[0].uniform = true;
    g->at = (place){.tail = &p->functions[0].body, .uniform = true};
    emit_identity(g);
    emit_memory_setup(g);
    uint32_t globals = g->at.visible;
    for (uint32_t left = has(g, WITH_CALLS) ? 1 + below(g, MAX_FUNCTIONS - 1) : 0; left > 0; left--)
        generate_function(g);

    g->function = &p->functions[0];
    if (p->relay) {
        statement *relay = emit(g, STATEMENT_RELAY);
        relay->value = any_uniform(g, 1);
        relay->extra = read_of(p, g->group);
    }
    if (has(g, WITH_RETURNS) && chance(g, 40) && !(p->portable && has(g, WITH_BARRIERS))) {
        place outer =
            open_if(g, binary(p, OP_GREATER_EQUAL, read_of(p, g->id), push_of(p, PUSH_COUNT)), false);
        emit(g, STATEMENT_RETURN);
        g->at = outer;
    }
    for (uint32_t left = has(g, WITH_CONSTANTS) ? 4 : 0; left > 0; left--) {
        expression *constant = constant_of(p, any_type(g), 0);
        constant->constant = any_number(g, constant->type.scalar);
        emit_variable(g, ROLE_DATA, constant);
    }
    g->budget = chance(g, 2) ? 60 : (int)PICK(g, 2, 3, 4, 6, 8, 10, 14, 24);
    emit_statements(g, (uint32_t)g->budget);
    for (uint32_t i = globals; i < g->at.visible; i++)
        emit_observation(g, g->scope[i]);
    emit_digest(g);
}

/* Takes away the flaw at its place, and as little else as it can. */
static void repair(program *p, const outcome *o)
{
    expression *e = o->expression;
    switch (o->flaw) {
    case FLAW_DIVISOR:
        e->operands[1] = binary(p, OP_MAX, e->operands[1], constant_of(p, e->type, 1));
        if (e->operation == OP_MODULO && is_signed(e->type.scalar))
            e->operands[0] = binary(p, OP_MAX, e->operands[0], constant_of(p, e->type, 0));
        break;
    case FLAW_SHIFT:
        e->operands[1] =
            binary(p, OP_AND, e->operands[1], constant_of(p, e->type, scalar_bits(e->type.scalar) - 1));
        break;
    case FLAW_INDEX:
        e->operands[0] =
            binary(p, OP_MODULO, convert(p, ONE(U32), e->operands[0]), word(p, e->memory->length));
        break;
    case FLAW_VALUE:
        *e = *convert(p, e->type, push_of(p, 0));
        break;
    case FLAW_LANE:
        o->statement->checked = true;
        break;
    default:
        o->statement->kind = STATEMENT_NOTHING;
        break;
    }
}

static outcome repaired(program *p)
{
    for (;;) {
        outcome o = interpret(p);
        if (!o.flaw)
            return o;
        repair(p, &o);
        outcome_release(&o);
    }
}

/* A random condition often goes one way only, and leaves code that tests nothing. Turns most of those
 * around, for some invocations or for all. */
static bool enliven(generator *g, const outcome *o)
{
    program *p = g->p;
    bool changed = false;
    for (uint32_t i = 0; i < p->statement_count; i++) {
        statement *s = &p->statements[i];
        bool skipped = o->went[i][false], entered = o->went[i][true];
        if (skipped == entered || (entered && (s->uniform || s->kind != STATEMENT_IF)) ||
            chance(g, entered ? 60 : 15))
            continue;
        changed = true;
        if (s->kind != STATEMENT_IF) {
            s->kind = STATEMENT_DO;
        } else if (s->uniform) {
            s->value = apply(p, OP_NOT, (expression *[MAX_OPERANDS]){s->value});
        } else {
            expression *rest = binary(p, OP_MODULO, read_of(p, g->id), word(p, PICK(g, 3, 7, 24, 64)));
            s->value =
                binary(p, OP_UNEQUAL, s->value,
                       binary(p, OP_LESS, rest, word(p, 1 + (uint32_t)rest->operands[1]->constant.u / 3)));
        }
    }
    return changed;
}

program *generate(uint64_t seed, bool portable, outcome *expected)
{
    program *p = allocate(1, sizeof *p);
    p->seed = seed;
    p->portable = portable;
    generator g = {.p = p, .random = seed};
    generate_program(&g);
    *expected = repaired(p);
    for (uint32_t round = 0; round < 2 && enliven(&g, expected); round++) {
        outcome_release(expected);
        *expected = repaired(p);
    }
    return p;
}
