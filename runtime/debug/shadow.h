/* Shadow memory: the accesses that a later one could race with.
 *
 * A page exists once one of its bytes is touched. Its cells are as wide as every access so far allows, and
 * split when a narrower one comes. */
#ifndef LW_SHADOW_H
#define LW_SHADOW_H

#include "frontend/debug/probe.h"
#include "runtime/debug/table.h"

/* One access, in fields from the lowest bit: the invocation's local index, what it did, the site, and the
 * time. 0 is none. Stamps of later times are greater. */
typedef uint64_t lw_stamp;

enum {
    LW_STAMP_INDEX = LW_MAX_INVOCATIONS - 1,
    LW_STAMP_WRITES = 1 << 10,
    LW_STAMP_ATOMIC = 1 << 11,
    LW_STAMP_NARROW = 1 << 12, /* atomic within its workgroup only */
    LW_STAMP_SITE_SHIFT = 13,
    LW_STAMP_TIME_SHIFT = LW_STAMP_SITE_SHIFT + LW_PROBE_SITE_BITS,
};
static_assert(LW_STAMP_INDEX < LW_STAMP_WRITES, "a local index fits its field");

static inline uint64_t lw_stamp_time(lw_stamp stamp)
{
    return stamp >> LW_STAMP_TIME_SHIFT;
}

static inline uint32_t lw_stamp_index(lw_stamp stamp)
{
    return stamp & LW_STAMP_INDEX;
}

static inline uint32_t lw_stamp_site(lw_stamp stamp)
{
    return (stamp >> LW_STAMP_SITE_SHIFT) & ((1u << LW_PROBE_SITE_BITS) - 1);
}

/* Reads and atomics do not exclude one another. Of those since the last write, a cell keeps the newest, and
 * the oldest that the newest is not known to follow. */
typedef struct lw_visits {
    lw_stamp newest, oldest;
} lw_visits;

enum { LW_PAGE_SHIFT = 10, LW_PAGE_BYTES = 1 << LW_PAGE_SHIFT, LW_WIDEST_CELL_SHIFT = 4 };

typedef struct lw_page {
    unsigned cell_shift;
    lw_stamp *writes;
    lw_visits *visits; /* NULL while the page has had nothing but plain writes */
} lw_page;

/* Zero is empty. */
typedef struct lw_shadow {
    lw_table pages;
    struct lw_slab *slabs; /* hold the cells */
} lw_shadow;

/* The page of that number, with cells no wider than 1 << cell_shift bytes. */
lw_page *lw_shadow_page(lw_shadow *shadow, lw_trap *trap, uint64_t number, unsigned cell_shift, bool visited);
void lw_shadow_free(lw_shadow *shadow);

#endif
