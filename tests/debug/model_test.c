/* Random programs of accesses, barriers, fences and flags, checked against plain vector clocks. One shader
 * interprets them all. */
#include "tests/debug/harness.h"

#include <string.h>

enum { SIZE = 12, SUBGROUP = 4, GROUPS = 2, AGENTS = SIZE * GROUPS, STEPS = 14, FLAGS = 2, PROGRAMS = 3000 };
enum { LOAD, STORE, BARRIER, SUBGROUP_BARRIER, RELEASE, ACQUIRE, KINDS };

/* Each step ends with a barrier that orders no buffer, so that the steps run in the order of the list. */
static const char interpreter[] =
    "#define ORDERED gl_ScopeDevice, gl_StorageSemanticsBuffer\n"
    "void main() {\n"
    "    for (uint i = 0; i < 14; i++) {\n"
    "        uint kind = c[(G * 14 + i) * 2], who = c[(G * 14 + i) * 2 + 1] % 12, flag = 8 + c[(G * 14 + i) "
    "* 2 + 1] / 12;\n"
    "        if (kind == 0 && L == who) b[G * 12 + L] = a[0];\n"
    "        if (kind == 1 && L == who) a[0] = 1;\n"
    "        if (kind == 2) controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, "
    "gl_SemanticsAcquireRelease);\n"
    "        if (kind == 3 && L / 4 == who / 4) subgroupBarrier();\n"
    "        if (kind == 4 && L == who) atomicAdd(a[flag], 1u, ORDERED, gl_SemanticsRelease);\n"
    "        if (kind == 5 && L == who) b[G * 12 + L] = atomicLoad(a[flag], ORDERED, gl_SemanticsAcquire);\n"
    "        barrier();\n"
    "    }\n"
    "}";

typedef struct clock {
    uint32_t of[AGENTS];
} vector_clock;

static void join(vector_clock *into, const vector_clock *from)
{
    for (int i = 0; i < AGENTS; i++)
        into->of[i] = into->of[i] > from->of[i] ? into->of[i] : from->of[i];
}

static void meet(vector_clock *agents, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        join(&agents[0], &agents[i]);
    for (uint32_t i = 1; i < count; i++)
        agents[i] = agents[0];
}

static bool has_race(const uint32_t *program)
{
    vector_clock agents[AGENTS] = {0}, flags[FLAGS] = {0}, reads = {0}, writes = {0};
    bool race = false;
    for (uint32_t step = 0; step < GROUPS * STEPS; step++) {
        uint32_t kind = program[2 * step], first = step / STEPS * SIZE,
                 who = first + program[2 * step + 1] % SIZE;
        vector_clock *flag = &flags[program[2 * step + 1] / SIZE];
        if (kind == LOAD || kind == STORE) {
            for (int other = 0; other < AGENTS; other++)
                race |= writes.of[other] > agents[who].of[other] ||
                        (kind == STORE && reads.of[other] > agents[who].of[other]);
            (kind == LOAD ? &reads : &writes)->of[who] = ++agents[who].of[who];
        } else if (kind == BARRIER) {
            meet(&agents[first], SIZE);
        } else if (kind == SUBGROUP_BARRIER) {
            meet(&agents[who - who % SUBGROUP], SUBGROUP);
        } else {
            join(kind == RELEASE ? flag : &agents[who], kind == RELEASE ? &agents[who] : flag);
        }
    }
    return race;
}

static uint32_t draw(uint64_t *state, uint32_t below)
{
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407u;
    return (uint32_t)(*state >> 33) % below;
}

/* With up to three accesses the checker forgets none, and must agree. With more it may only miss a race. */
TEST_EACH(agrees_with_vector_clocks, 2)
{
    lw_kernel_params params = {.check = true, .plain = _i, .subgroup_size = SUBGROUP};
    bench *b = bench_open(bench_module(SIZE, interpreter), params, 1);
    uint64_t state = 1 + (uint64_t)_i;
    uint32_t *program = b->buffers[2], racy = 0;
    for (int round = 0; round < PROGRAMS; round++) {
        for (int step = 0; step < GROUPS * STEPS; step++) {
            program[2 * step] = BARRIER + draw(&state, KINDS - BARRIER);
            program[2 * step + 1] = draw(&state, SIZE * FLAGS);
        }
        uint32_t accesses = 2 + draw(&state, 5);
        for (uint32_t i = 0; i < accesses; i++)
            program[2 * draw(&state, GROUPS * STEPS)] = draw(&state, 2);
        ck_assert_ok(bench_run(b, GROUPS));
        bool expected = has_race(program), found = b->finding_count;
        ck_assert_msg(found == expected || (expected && accesses > 3), "program %d: %s", round,
                      found ? b->text : "missed");
        racy += expected;
    }
    ck_assert(racy > PROGRAMS / 5 && racy < PROGRAMS * 4 / 5);
    bench_close(b);
}
