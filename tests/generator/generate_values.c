/* Expressions of three sorts: uniform ones, indices that keep some relation between neighbouring lanes, and
 * plain data. No operation gets constants alone, as the GLSL compiler would fold it away. */
#include "tests/generator/generator.h"

variable *visible_variable(generator *g, role r)
{
    /* The newest are likeliest, so that values flow on. */
    uint32_t skip = below(g, g->at.visible);
    skip = below(g, skip + 1);
    for (uint32_t i = 0; i < g->at.visible; i++) {
        variable *v = g->scope[(2 * g->at.visible - 1 - skip - i) % g->at.visible];
        if (v->role == r && v != g->digest)
            return v;
    }
    return nullptr;
}

static uint32_t any_axis(generator *g)
{
    return PICK(g, 0, 0, 0, 0, 0, 1, 1, 2);
}

expression *maybe_disguised(generator *g, expression *uniform)
{
    program *p = g->p;
    if (!has(g, WITH_DISGUISES) || chance(g, 40))
        return uniform;
    expression *zero =
        binary(p, OP_DIVIDE, builtin_of(p, BUILTIN_LOCAL_INDEX, 0), push_of(p, PUSH_PAST_LOCAL));
    return binary(p, OP_ADD, uniform, zero);
}

static expression *uniform_leaf(generator *g)
{
    program *p = g->p;
    if (g->parameters && chance(g, 35))
        return load_of(p, g->parameters, 0, word(p, below(g, g->parameters->length + g->parameters->part)));
    if (chance(g, 6))
        return binary(p, OP_SUBTRACT, push_of(p, PICK(g, PUSH_POWER, PUSH_COUNT, PUSH_PITCH)), word(p, 1));
    switch (below(g, 12)) {
    case 0:
        return builtin_of(p, BUILTIN_GROUP_ID, any_axis(g));
    case 1:
        if (p->subgroup_size && chance(g, 60))
            return builtin_of(p, PICK(g, BUILTIN_SUBGROUP_SIZE, BUILTIN_SUBGROUP_COUNT), 0);
        return builtin_of(p, BUILTIN_GROUP_COUNT, any_axis(g));
    case 2:
        return push_of(p, PICK(g, PUSH_POWER, PUSH_POWER, PUSH_COUNT, PUSH_PITCH, PUSH_RANDOM));
    case 3:
        return maybe_disguised(g, read_of(p, g->group));
    case 4:
    case 5:
    case 6:
        return push_of(p, below(g, PUSH_SMALL_COUNT));
    default:
        return read_of(p, visible_variable(g, ROLE_UNIFORM));
    }
}

/* A constant that suits `op` in an index. */
static uint32_t index_constant(generator *g, operation op)
{
    uint32_t power = 1U << below(g, 7);
    switch (op) {
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return PICK(g, 1, 1, 2, 2, 3, 4, 5, 6, 30, 31);
    case OP_MULTIPLY:
        return PICK(g, 2, 2, 3, 4, 4, 5, 8, 16, 17, g->p->size[0], UINT32_MAX, 0x40000001, 0x80000000,
                    0x9e3779b1);
    case OP_DIVIDE:
    case OP_MODULO:
        return PICK(g, power, power, power, 3, 5, 6, 18, 24, g->p->size[0], g->invocations);
    case OP_AND:
        return PICK(g, 2 * power - 1, 2 * power - 1, -power, power, ~power, 6, 0x55);
    case OP_MIN:
    case OP_MAX:
        return below(g, g->invocations + 1);
    case OP_ADD:
    case OP_SUBTRACT:
        if (chance(g, 6))
            return PICK(g, 0x7ffffff5, 0x80000000, 0xffffffec, 0x40000000, 0xfff0, 0xf8);
        return PICK(g, 1, 1, 1, 2, 3, 4, 7, power, g->p->size[0]);
    default:
        return PICK(g, power, power, power - 1, 3, 5);
    }
}

static expression *index_step(generator *g, expression *from, expression *by)
{
    operation op =
        PICK(g, OP_ADD, OP_ADD, OP_ADD, OP_ADD, OP_SUBTRACT, OP_SUBTRACT, OP_MULTIPLY, OP_MULTIPLY,
             OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_AND, OP_OR, OP_XOR, OP_DIVIDE, OP_MODULO, OP_MIN, OP_MAX);
    by = by ? by : word(g->p, index_constant(g, op));
    return chance(g, 12) ? binary(g->p, op, by, from) : binary(g->p, op, from, by);
}

expression *any_uniform(generator *g, uint32_t depth)
{
    if (depth == 0 || chance(g, 45))
        return uniform_leaf(g);
    if (chance(g, 12))
        return load_of(g->p, g->indices, 0, any_uniform(g, depth - 1));
    expression *by = chance(g, 30) ? uniform_leaf(g) : nullptr;
    return index_step(g, any_uniform(g, depth - 1), by);
}

static expression *index_leaf(generator *g)
{
    program *p = g->p;
    switch (below(g, 9)) {
    case 0:
    case 1:
        return builtin_of(p, BUILTIN_LOCAL_ID, any_axis(g));
    case 2:
        return builtin_of(p, BUILTIN_GLOBAL_ID, any_axis(g));
    case 3:
        if (p->subgroup_size && chance(g, 70))
            return builtin_of(p, PICK(g, BUILTIN_SUBGROUP_LANE, BUILTIN_SUBGROUP_LANE, BUILTIN_SUBGROUP_ID),
                              0);
        return builtin_of(p, BUILTIN_LOCAL_INDEX, 0);
    case 4:
        return read_of(p, g->id);
    default:
        return read_of(p, visible_variable(g, ROLE_INDEX));
    }
}

/* The same step in signed, narrow or wide arithmetic, where it wraps elsewhere. */
static expression *step_in_other_type(generator *g, expression *from)
{
    program *p = g->p;
    type t = ONE(g->scalars[below(g, g->scalar_count)]);
    t = is_float(t.scalar) || t.scalar == U32 ? ONE(I32) : t;
    expression *moved =
        binary(p, OP_SUBTRACT, convert(p, t, from), constant_of(p, t, index_constant(g, OP_ADD)));
    operation op = PICK(g, OP_ADD, OP_MULTIPLY, OP_DIVIDE, OP_MODULO, OP_SHIFT_RIGHT, OP_MAX, OP_MIN);
    return convert(p, ONE(U32), binary(p, op, moved, constant_of(p, t, index_constant(g, op))));
}

expression *any_index(generator *g, uint32_t depth)
{
    if (depth == 0 || chance(g, 15))
        return index_leaf(g);
    expression *from = any_index(g, depth - 1);
    switch (below(g, 16)) {
    case 0:
        return load_of(g->p, g->indices, 0, from);
    case 1:
    case 2:
        return step_in_other_type(g, from);
    case 3: {
        expression *condition = any_condition(g, 0);
        return apply(g->p, OP_SELECT, (expression *[MAX_OPERANDS]){condition, from, any_index(g, depth - 1)});
    }
    case 4:
    case 5:
        return binary(g->p, PICK(g, OP_ADD, OP_ADD, OP_ADD, OP_SUBTRACT, OP_OR), from,
                      builtin_of(g->p, BUILTIN_LOCAL_ID, depth & 1));
    case 6:
        return index_step(g, from, any_index(g, depth - 1));
    case 7:
    case 8:
    case 9:
        return index_step(g, from, any_uniform(g, 1));
    default:
        return index_step(g, from, nullptr);
    }
}

static expression *compare(generator *g, expression *a, expression *b)
{
    operation op =
        PICK(g, OP_LESS, OP_LESS, OP_LESS, OP_LESS_EQUAL, OP_GREATER, OP_GREATER_EQUAL, OP_EQUAL, OP_UNEQUAL);
    return binary(g->p, op, a, b);
}

expression *uniform_condition(generator *g)
{
    expression *bound = chance(g, 70) ? word(g->p, below(g, 5)) : uniform_leaf(g);
    expression *tested = any_uniform(g, 1);
    tested = maybe_disguised(g, tested);
    return compare(g, tested, bound);
}

static expression *guard_on_lanes(generator *g)
{
    program *p = g->p;
    uint32_t limit = below(g, group_invocations(p) + 1);
    expression *bound =
        chance(g, 50) ? word(p, PICK(g, limit, limit, limit / 4, 0, 1, 8, 16, 32)) : any_uniform(g, 1);
    expression *index = any_index(g, below(g, 3));
    /* As in a hash, whose lanes lie all around the integers. */
    if (chance(g, 8)) {
        index = binary(p, OP_MULTIPLY, index, word(p, (uint32_t)random_bits(g)));
        bound = word(p, (uint32_t)random_bits(g));
    }
    if (chance(g, 20))
        return compare(g, convert(p, ONE(I32), index), convert(p, ONE(I32), bound));
    return compare(g, index, bound);
}

expression *any_condition(generator *g, uint32_t depth)
{
    program *p = g->p;
    uint32_t choice = below(g, depth ? 12 : 7);
    if (choice < 4)
        return guard_on_lanes(g);
    if (choice == 4)
        return uniform_condition(g);
    if (choice < 7) {
        expression *index = depth ? any_value(g, ONE(U32), 1) : any_index(g, 1);
        expression *rest = binary(p, OP_MODULO, index, word(p, PICK(g, 2, 2, 3, 4, 5, 16)));
        return compare(g, rest, word(p, 1));
    }
    if (choice < 9) {
        type t = ONE(any_type(g).scalar);
        expression *a = any_value(g, t, depth);
        return compare(g, a, any_value(g, t, 0));
    }
    expression *first = any_condition(g, depth - 1);
    if (choice == 9)
        return apply(p, OP_NOT, (expression *[MAX_OPERANDS]){first});
    operation op = PICK(g, OP_BOTH, OP_BOTH, OP_EITHER, OP_EITHER, OP_EQUAL, OP_UNEQUAL);
    return binary(p, op, first, any_condition(g, depth - 1));
}

expression *adapt(generator *g, type t, expression *e)
{
    program *p = g->p;
    if (e->type.count > 1 && e->type.count != t.count) {
        expression *picked = new_expression(p, EXPRESSION_SWIZZLE, (type){e->type.scalar, t.count});
        picked->operands[0] = e;
        for (uint32_t c = 0; c < t.count; c++)
            picked->which |= below(g, e->type.count) << 2 * c;
        e = picked;
    }
    scalar from = e->type.scalar;
    if (is_float(t.scalar) && !is_float(from) && from != BOOL)
        e = binary(p, OP_MODULO, convert(p, (type){U32, e->type.count}, e),
                   constant_of(p, (type){U32, e->type.count}, 8));
    if (is_float(from) && !is_float(t.scalar) && !is_signed(t.scalar))
        e = convert(p, (type){I32, e->type.count}, e);
    return convert(p, t, e);
}

static bool can_give(const generator *g, const operation_info *info, type t)
{
    if (!(info->accepts >> t.scalar & 1) || info->form == FORM_TESTS ||
        (info->accepts & EXTENDED && g->p->portable))
        return false;
    return t.count > 1 ? info->form != FORM_SCALARS && info->form != FORM_FOLDS
                       : info->form != FORM_VECTORS && info->form != FORM_MATRIX;
}

static expression *any_operation(generator *g, type t, uint32_t depth)
{
    operation op;
    do
        op = chance(g, 25) ? PICK(g, OP_ADD, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_XOR)
                           : below(g, OPERATION_COUNT);
    while (!can_give(g, &operations[op], t));
    form f = operations[op].form;
    /* The SPIR-V optimizer of Debian 12 rewrites -(a / b) as -a / b even where they are unsigned. */
    if (op == OP_NEGATE && g->p->optimized && !is_signed(t.scalar) && !is_float(t.scalar))
        op = OP_INVERT;
    if (f == FORM_FOLDS)
        t.count = 2 + below(g, 3);

    uint32_t count = operations[op].operands;
    uint32_t constant = count > 1 && chance(g, 45) ? PICK(g, 0, count - 1, count - 1) : count;
    expression *operands[MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 && f == FORM_SELECTS) {
            operands[i] = any_condition(g, depth - 1);
        } else if (i == constant) {
            operands[i] = constant_of(g->p, t, 0);
            operands[i]->constant = any_number(g, t.scalar);
        } else {
            operands[i] = any_value(g, t, i < 2 ? depth - 1 : 0);
        }
    }
    if (op == OP_CLAMP) {
        operands[1] = constant_of(g->p, t, below(g, 3));
        operands[2] = binary(g->p, OP_MAX, operands[2], constant_of(g->p, t, 2));
        operands[0] = any_value(g, t, depth - 1);
    }
    return apply(g->p, op, operands);
}

static expression *any_repacking(generator *g, uint32_t depth)
{
    static const type pairs[][2] = {{{U32, 1}, {U8, 4}}, {{U32, 1}, {U16, 2}}, {{U64, 1}, {U32, 2}}};
    const type *pair = pairs[below(g, COUNT_OF(pairs))];
    uint32_t side = below(g, 2);
    expression *e = new_expression(g->p, EXPRESSION_REPACK, pair[side]);
    e->operands[0] = any_value(g, pair[!side], depth);
    return e;
}

static expression *any_vector_form(generator *g, type t, uint32_t depth)
{
    program *p = g->p;
    if (chance(g, 25))
        return adapt(g, t, any_repacking(g, depth));
    if (t.count > 1) {
        expression *e = new_expression(p, EXPRESSION_COMPOSE, t);
        for (uint32_t c = 0; c < t.count; c++)
            e->operands[c] = any_value(g, ONE(t.scalar), c ? 0 : depth);
        return e;
    }
    expression *e = new_expression(p, EXPRESSION_COMPONENT, t);
    uint32_t count = 2 + below(g, 3);
    e->operands[0] = any_value(g, (type){t.scalar, count}, depth);
    e->operands[1] = binary(p, OP_MODULO, any_index(g, 1), word(p, count));
    return e;
}

static expression *data_leaf(generator *g)
{
    uint32_t choice = below(g, 10);
    variable *v = visible_variable(g, ROLE_DATA);
    if (v && choice < (has(g, WITH_CONSTANTS) ? 9 : 5))
        return read_of(g->p, v);
    if (choice < 8)
        return any_load(g);
    return choice == 8 ? any_index(g, 2) : any_uniform(g, 1);
}

expression *any_value(generator *g, type t, uint32_t depth)
{
    if (t.scalar == BOOL)
        return any_condition(g, depth);
    if (depth == 0 || chance(g, 15))
        return adapt(g, t, data_leaf(g));
    if (chance(g, 10))
        return adapt(g, t, any_value(g, any_type(g), depth - 1));
    if (chance(g, 3))
        return adapt(g, t, any_condition(g, depth - 1));
    if (has(g, WITH_VECTORS) && chance(g, 12))
        return any_vector_form(g, t, depth - 1);
    return any_operation(g, t, depth);
}

expression *value_for(generator *g, role r, type t)
{
    if (r == ROLE_DATA)
        return any_value(g, t, 1 + below(g, 2));
    return r == ROLE_INDEX ? any_index(g, 1 + below(g, 3)) : any_uniform(g, 2);
}
