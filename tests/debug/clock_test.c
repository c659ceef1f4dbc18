#include "runtime/debug/clock.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

enum { CLOCKS = 6, KEYS = 40 };

static uint64_t key_of(int index)
{
    return (uint64_t)(index % 5) << 40 | (uint64_t)(index / 5) * 3;
}

TEST(clocks_behave_as_arrays_and_reuse_their_nodes)
{
    lw_trap trap;
    lw_arena arena = {.trap = &trap};
    lw_clock_pool pool = {.arena = &arena};
    lw_clock *clocks[CLOCKS] = {0};
    uint64_t arrays[CLOCKS][KEYS] = {0};
    unsigned seed = 1;
    for (int step = 0; step < 50000; step++) {
        int to = rand_r(&seed) % CLOCKS, from = rand_r(&seed) % CLOCKS, key = rand_r(&seed) % KEYS;
        int choice = rand_r(&seed) % 16;
        if (choice < 9) {
            uint64_t time = 1 + (uint64_t)(rand_r(&seed) % (step + 1));
            lw_clock_advance(&pool, &clocks[to], key_of(key), time);
            arrays[to][key] = LW_MAX(arrays[to][key], time);
        } else if (choice < 13) {
            lw_clock_join(&pool, &clocks[to], clocks[from]);
            for (int i = 0; i < KEYS; i++)
                arrays[to][i] = LW_MAX(arrays[to][i], arrays[from][i]);
        } else if (choice < 14) {
            lw_clock_assign(&pool, &clocks[to], clocks[from]);
            memmove(arrays[to], arrays[from], sizeof arrays[to]);
        } else {
            lw_clock_assign(&pool, &clocks[to], nullptr);
            memset(arrays[to], 0, sizeof arrays[to]);
        }
        for (int i = 0; i < CLOCKS * KEYS; i++)
            if (lw_clock_time(clocks[i / KEYS], key_of(i % KEYS)) != arrays[i / KEYS][i % KEYS])
                ck_abort_msg("step %d, clock %d, key %d", step, i / KEYS, i % KEYS);
    }
    ck_assert_uint_le(arena.total, 64 << 10);
    lw_arena_free(&arena);
}
