/* Random reducible graphs with phis and no merge instructions, against a walk of the same graph. */
#include "tests/reader/modules.h"

enum { BLOCKS = 20, FUEL = 40, GRAPHS = 24 };

/* A block mixes its number into the state, and goes to one of three others by the state's bits. A loop is a
 * run of blocks that is entered at its first. Once the fuel is spent every block takes its first way, which
 * leads forward. */
typedef struct graph {
    unsigned loop_end[BLOCKS]; /* of the loop that starts here, or 0 */
    unsigned next[BLOCKS][3];
    unsigned ways[BLOCKS];
} graph;

static bool may_branch(const graph *g, unsigned from, unsigned to)
{
    if (to <= from)
        return g->loop_end[to] > from;
    for (unsigned head = from + 1; head < to && to < BLOCKS; head++)
        if (g->loop_end[head] > to)
            return false;
    return true;
}

static graph random_graph(uint64_t seed)
{
    graph g = {0};
    for (unsigned head = 1; head < BLOCKS; head++) {
        unsigned end = BLOCKS;
        for (unsigned outer = 0; outer < head; outer++)
            end = g.loop_end[outer] > head ? g.loop_end[outer] : end;
        if (next_random(&seed) % 4 == 0)
            g.loop_end[head] = head + 1 + next_random(&seed) % (end - head);
    }
    for (unsigned from = 0; from < BLOCKS; from++) {
        g.ways[from] = 1 + next_random(&seed) % 3;
        for (unsigned way = 0; way < 3; way++) {
            unsigned to;
            do
                to = way ? next_random(&seed) % (BLOCKS + 1) : from + 1 + next_random(&seed) % 2;
            while (to > BLOCKS || !may_branch(&g, from, to));
            g.next[from][way] = way < g.ways[from] ? to : g.next[from][0];
        }
    }
    return g;
}

static uint32_t walk(const graph *g, uint32_t id)
{
    uint32_t state = id, other = 0, steps = 0;
    for (unsigned at = 0; at < BLOCKS; steps++) {
        uint32_t mixed = other * 2654435761U + at;
        other = state;
        state = mixed ^ state >> 3;
        unsigned way = steps < FUEL ? state % 3 : 0;
        at = g->next[at][way];
    }
    return state;
}

static void append_phi(lw_text *code, const graph *g, unsigned block, const char *name, const char *source,
                       const char *first)
{
    lw_append(code, "%%%s%u = OpPhi %%u32 %s", name, block, block ? "" : first);
    for (unsigned from = 0; from < BLOCKS; from++)
        if (g->next[from][0] == block || g->next[from][1] == block || g->next[from][2] == block)
            lw_append(code, " %%%s%u %%block%u", source, from, from);
    lw_append(code, "\n");
}

static test_module build(const graph *g)
{
    lw_text constants = new_text(), code = new_text();
    lw_append(&constants, "%%factor = OpConstant %%u32 2654435761\n%%fuel = OpConstant %%u32 %d\n", FUEL);
    lw_append(&code, "OpBranch %%block0\n");
    for (unsigned i = 0; i <= BLOCKS; i++) {
        lw_append(&constants, "%%number%u = OpConstant %%u32 %u\n", i, i);
        lw_append(&code, "%%block%u = OpLabel\n", i);
        append_phi(&code, g, i, "state", "new_state", "%id %entry");
        append_phi(&code, g, i, "other", "state", "%c0 %entry");
        append_phi(&code, g, i, "steps", "new_steps", "%c0 %entry");
        if (i == BLOCKS)
            break;
        static const char body[] = "%product# = OpIMul %u32 %other# %factor\n"
                                   "%mixed# = OpIAdd %u32 %product# %number#\n"
                                   "%shifted# = OpShiftRightLogical %u32 %state# %c3\n"
                                   "%new_state# = OpBitwiseXor %u32 %mixed# %shifted#\n"
                                   "%new_steps# = OpIAdd %u32 %steps# %c1\n"
                                   "%has_fuel# = OpULessThan %bool %steps# %fuel\n"
                                   "%rest# = OpUMod %u32 %new_state# %c3\n"
                                   "%way# = OpSelect %u32 %has_fuel# %rest# %c0\n"
                                   "%second# = OpIEqual %bool %way# %c1\n";
        for (const char *c = body; *c; c++)
            lw_append(&code, *c == '#' ? "%u" : "%c", *c == '#' ? i : (unsigned)*c);
        const unsigned *next = g->next[i];
        if (g->ways[i] == 1)
            lw_append(&code, "OpBranch %%block%u\n", next[0]);
        else if (g->ways[i] == 2)
            lw_append(&code, "OpBranchConditional %%second%u %%block%u %%block%u\n", i, next[1], next[0]);
        else
            lw_append(&code, "OpSwitch %%way%u %%block%u 1 %%block%u 2 %%block%u\n", i, next[0], next[1],
                      next[2]);
    }
    lw_append(&code, "%%p = OpAccessChain %%item_ptr %%data %%c0 %%id\nOpStore %%p %%state%d", BLOCKS);
    return module_of((module_parts){.declarations = constants.chars, .code = code.chars});
}

TEST_EACH(any_reducible_graph_runs, GRAPHS)
{
    graph g = random_graph((uint64_t)_i);
    uint32_t data[256];
    run_module(build(&g), (lw_kernel_params){.plain = _i % 4 == 3, .gang_width = 8}, 4, data, sizeof data);
    for (uint32_t id = 0; id < LW_COUNT(data); id++)
        ck_assert_uint_eq(data[id], walk(&g, id));
}
