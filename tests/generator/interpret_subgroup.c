/* Operations across the active lanes of a subgroup, which is a consecutive run of local indices. */
#include "tests/generator/machine.h"

typedef struct subgroup {
    uint32_t size;
    uint64_t active, holding; /* `holding`: the active lanes whose value is not zero */
    value values[LW_MAX_SUBGROUP_SIZE];
} subgroup;

static value combine(machine *m, const statement *s, const subgroup *g, uint32_t begin, uint32_t end)
{
    type t = s->value->type;
    value total = {0};
    for (uint32_t c = 0; c < t.count; c++) {
        total.at[c] = identity_of(s->operation, t.scalar);
        for (uint32_t lane = begin; lane < end; lane++) {
            number in[MAX_OPERANDS] = {total.at[c], g->values[lane].at[c]};
            if (g->active >> lane & 1 && compute(s->operation, t.scalar, in, &total.at[c]))
                reject(m, FLAW_STATEMENT, nullptr);
        }
        if (is_float(t.scalar) && check_exact(t.scalar, total.at[c].f))
            reject(m, FLAW_STATEMENT, nullptr);
    }
    return total;
}

static value shuffle(machine *m, const statement *s, const subgroup *g, uint32_t lane)
{
    uint32_t source = (uint32_t)evaluate(m, s->extra).at[0].u;
    if (s->collective == COLLECTIVE_SHUFFLE_XOR)
        source ^= lane;
    else if (s->collective == COLLECTIVE_SHUFFLE_UP)
        source = lane - source;
    else if (s->collective == COLLECTIVE_SHUFFLE_DOWN)
        source += lane;
    else if (s->collective == COLLECTIVE_QUAD_BROADCAST)
        source += lane & ~3U;
    else if (s->collective == COLLECTIVE_QUAD_DIAGONAL)
        source = lane ^ 3;
    if (source < g->size && g->active >> source & 1)
        return g->values[source];
    if (!s->checked)
        reject(m, FLAW_LANE, nullptr);
    return evaluate(m, s->target);
}

static bool all_equal(const subgroup *g, uint32_t own)
{
    for (uint32_t lane = 0; lane < g->size; lane++)
        if (g->active >> lane & 1 && g->values[lane].at[0].u != g->values[own].at[0].u)
            return false;
    return true;
}

static value result_in(machine *m, const statement *s, const subgroup *g, uint32_t lane)
{
    uint32_t first = (uint32_t)__builtin_ctzll(g->active), cluster = lane & -s->label;
    uint64_t lower = g->holding & ((1ULL << lane) - 1);
    // clang-format off
    switch (s->collective) {
    case COLLECTIVE_REDUCE:    return combine(m, s, g, 0, g->size);
    case COLLECTIVE_INCLUSIVE: return combine(m, s, g, 0, lane + 1);
    case COLLECTIVE_EXCLUSIVE: return combine(m, s, g, 0, lane);
    case COLLECTIVE_CLUSTERED: return combine(m, s, g, cluster, cluster + s->label);
    case COLLECTIVE_ALL:       return (value){{{g->holding == g->active}}};
    case COLLECTIVE_ANY:       return (value){{{g->holding != 0}}};
    case COLLECTIVE_ALL_EQUAL: return (value){{{all_equal(g, lane)}}};
    case COLLECTIVE_ELECT:     return (value){{{lane == first}}};
    case COLLECTIVE_BALLOT:    return (value){{{(uint32_t)g->holding}, {g->holding >> 32}}};
    case COLLECTIVE_RANK:      return (value){{{(uint64_t)__builtin_popcountll(lower)}}};
    case COLLECTIVE_FIRST:     return g->values[first];
    default:                   return shuffle(m, s, g, lane);
    }
    // clang-format on
}

void run_collective(machine *m, statement *s, const mask *active)
{
    if (m->divergent_switches)
        reject(m, FLAW_STATEMENT, nullptr);
    subgroup g = {.size = m->program->subgroup_size};
    for (uint32_t base = 0; base < m->lanes; base += g.size) {
        g.active = g.holding = 0;
        for (uint32_t lane = 0; lane < g.size; lane++) {
            m->lane = base + lane;
            if (!active->on[m->lane])
                continue;
            g.active |= 1ULL << lane;
            if (s->value)
                g.values[lane] = evaluate(m, s->value);
            g.holding |= (uint64_t)(g.values[lane].at[0].u != 0) << lane;
        }
        for (uint32_t lane = 0; lane < g.size; lane++) {
            m->lane = base + lane;
            if (active->on[m->lane])
                assign(m, s->target, result_in(m, s, &g, lane));
        }
    }
}
