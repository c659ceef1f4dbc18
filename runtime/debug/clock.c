#include "runtime/debug/clock.h"

struct lw_clock {
    uint64_t key; /* of a branch: the bits above `bit` that its keys share */
    uint64_t bit; /* where a branch's sides differ; 0 for a leaf */
    uint64_t references;
    union {
        uint64_t time;
        lw_clock *sides[2];
    };
};

static lw_clock *keep(lw_clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

static void drop(lw_clock_pool *pool, lw_clock *clock)
{
    if (!clock || --clock->references)
        return;
    if (clock->bit) {
        drop(pool, clock->sides[0]);
        drop(pool, clock->sides[1]);
    }
    clock->sides[0] = pool->unused;
    pool->unused = clock;
}

static lw_clock *make(lw_clock_pool *pool, lw_clock value)
{
    lw_clock *clock = pool->unused;
    if (clock)
        pool->unused = clock->sides[0];
    else
        clock = LW_NEW(pool->arena, lw_clock, 1);
    *clock = value;
    return keep(clock);
}

static uint64_t prefix(uint64_t key, uint64_t bit)
{
    return bit ? key & ~(bit | (bit - 1)) : key;
}

static bool has_sides(const lw_clock *clock, lw_clock *const sides[2])
{
    return clock->bit && clock->sides[0] == sides[0] && clock->sides[1] == sides[1];
}

/* Returns a new reference, to one of the two if it already covers the other. */
static lw_clock *merge(lw_clock_pool *pool, lw_clock *a, lw_clock *b)
{
    if (!a || !b || a == b)
        return keep(a ? a : b);
    if (a->bit < b->bit)
        return merge(pool, b, a);

    lw_clock *sides[2];
    uint64_t bit = a->bit;
    if (prefix(b->key, bit) != a->key) {
        bit = UINT64_C(1) << (63 - __builtin_clzll(a->key ^ b->key));
        sides[(a->key & bit) != 0] = keep(a);
        sides[(b->key & bit) != 0] = keep(b);
    } else if (!bit) {
        return keep(a->time >= b->time ? a : b);
    } else {
        for (int side = 0; side < 2; side++) {
            lw_clock *part = b->bit == bit ? b->sides[side] : ((b->key & bit) != 0) == side ? b : nullptr;
            sides[side] = merge(pool, a->sides[side], part);
        }
    }
    lw_clock *same = has_sides(a, sides) ? a : has_sides(b, sides) ? b : nullptr;
    if (!same)
        return make(pool, (lw_clock){.key = prefix(a->key, bit), .bit = bit, .sides = {sides[0], sides[1]}});
    drop(pool, sides[0]);
    drop(pool, sides[1]);
    return keep(same);
}

uint64_t lw_clock_time(const lw_clock *clock, uint64_t key)
{
    while (clock && clock->bit)
        clock = clock->sides[(key & clock->bit) != 0];
    return clock && clock->key == key ? clock->time : 0;
}

void lw_clock_assign(lw_clock_pool *pool, lw_clock **clock, lw_clock *other)
{
    keep(other);
    drop(pool, *clock);
    *clock = other;
}

void lw_clock_join(lw_clock_pool *pool, lw_clock **clock, lw_clock *other)
{
    lw_clock *joined = merge(pool, *clock, other);
    drop(pool, *clock);
    *clock = joined;
}

void lw_clock_advance(lw_clock_pool *pool, lw_clock **clock, uint64_t key, uint64_t time)
{
    lw_clock *leaf = make(pool, (lw_clock){.key = key, .time = time});
    lw_clock_join(pool, clock, leaf);
    drop(pool, leaf);
}
