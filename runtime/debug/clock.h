/* Vector clocks: for each of some keys, a time.
 *
 * A chain of releases through N workgroups makes N clocks of up to N entries, so clocks are immutable and
 * share their nodes. They are the big-endian Patricia trees of Okasaki and Gill, "Fast Mergeable Integer
 * Maps", with reference counts. NULL is the empty clock. */
#ifndef LW_CLOCK_H
#define LW_CLOCK_H

#include "frontend/arena.h"

typedef struct lw_clock lw_clock;

typedef struct lw_clock_pool {
    lw_arena *arena;
    lw_clock *unused;
} lw_clock_pool;

/* 0 for a key that it lacks. */
uint64_t lw_clock_time(const lw_clock *clock, uint64_t key);

/* These replace the clock that `*clock` holds a reference to. */
void lw_clock_assign(lw_clock_pool *pool, lw_clock **clock, lw_clock *other);
/* Keeps the later time for each key. */
void lw_clock_join(lw_clock_pool *pool, lw_clock **clock, lw_clock *other);
void lw_clock_advance(lw_clock_pool *pool, lw_clock **clock, uint64_t key, uint64_t time);

#endif
