#include "frontend/analysis/trips.h"

#include "frontend/ir/fold.h"

enum { MAX_COUNTERS = 4, MAX_GUARDS = 4, MAX_DEPTH = 5 };

typedef struct counters {
    const lw_instr *loop;
    unsigned count, params[MAX_COUNTERS];
    uint64_t values[MAX_COUNTERS];
} counters;

/* A param with a constant start becomes a counter when it is first met. */
static bool read_counter(counters *c, unsigned param, uint64_t *out)
{
    unsigned i = 0;
    while (i < c->count && c->params[i] != param)
        i++;
    if (i == MAX_COUNTERS || !lw_is_const(c->loop->args[param]))
        return false;
    if (i == c->count) {
        c->params[c->count] = param;
        c->values[c->count++] = c->loop->args[param]->imm;
    }
    *out = c->values[i];
    return true;
}

static bool evaluate(counters *c, const lw_instr *value, unsigned depth, uint64_t *out)
{
    if (lw_is_const(value)) {
        *out = value->imm;
        return true;
    }
    if (value->op == LW_OP_param)
        return value->owner == c->loop && read_counter(c, (unsigned)value->imm, out);
    if (depth == 0 || !lw_has(value, LW_PURE))
        return false;
    uint64_t args[3] = {0};
    for (unsigned i = 0; i < value->arg_count; i++)
        if (!evaluate(c, value->args[i], depth - 1, &args[i]))
            return false;
    return lw_evaluate(value, args, out);
}

static unsigned trips_until(const lw_instr *loop, const lw_instr *condition)
{
    counters c = {.loop = loop};
    const lw_instr *repeat = loop->body[0]->last;
    for (unsigned trips = 1; trips <= LW_MAX_COUNTED_TRIPS + 1; trips++) {
        uint64_t leaves, next[MAX_COUNTERS] = {0};
        if (!evaluate(&c, condition, MAX_DEPTH, &leaves))
            return 0;
        if (leaves)
            return trips;
        for (unsigned i = 0; i < c.count; i++)
            if (!evaluate(&c, repeat->args[c.params[i]], MAX_DEPTH, &next[i]))
                return 0;
        for (unsigned i = 0; i < c.count; i++)
            c.values[i] = next[i];
    }
    return 0;
}

unsigned lw_count_trips(const lw_instr *loop)
{
    if (loop->body[0]->last->op != LW_OP_repeat)
        return 1;
    unsigned guards = 0;
    lw_foreach (in, loop->body[0]) {
        unsigned trips = lw_is_guard(in) && guards++ < MAX_GUARDS ? trips_until(loop, in->args[0]) : 0;
        if (trips)
            return trips;
    }
    return 0;
}

const lw_instr *lw_first_effect(const lw_instr *loop)
{
    const lw_instr *in = loop->body[0]->first;
    while (lw_has(in, LW_PURE))
        in = in->next;
    return in;
}

bool lw_find_counter(const lw_instr *loop, lw_counter *out)
{
    const lw_instr *guard = lw_first_effect(loop), *repeat = loop->body[0]->last;
    if (repeat->op != LW_OP_repeat || !lw_is_guard(guard) || guard->result_count ||
        guard->args[0]->op != LW_OP_xor || !lw_equals(guard->args[0]->args[1], 1))
        return false;
    const lw_instr *test = guard->args[0]->args[0];
    if ((test->op != LW_OP_ult && test->op != LW_OP_slt) || test->args[0]->op != LW_OP_param ||
        test->args[0]->owner != loop)
        return false;
    const lw_instr *param = test->args[0], *next = repeat->args[param->imm];
    if (next->op != LW_OP_iadd || (next->args[0] != param && next->args[1] != param) || param->type != LW_I32)
        return false;
    const lw_instr *stride = next->args[next->args[0] == param];
    *out = (lw_counter){param, test, guard, stride, lw_is_const(stride) ? lw_signed(LW_I32, stride->imm) : 0};
    return true;
}

bool lw_holds_loop(const lw_instr *loop)
{
    lw_walk (in, loop)
        if (in->op == LW_OP_loop)
            return true;
    return false;
}
