/* The interval that each integer lies in, and the accesses that this proves to be in bounds. */
#ifndef LW_RANGES_H
#define LW_RANGES_H

#include "frontend/ir/ir.h"

/* Both ends included, as signed numbers; a bool is 0 or 1. */
typedef struct lw_interval {
    int64_t low, high;
} lw_interval;

typedef struct lw_ranges {
    lw_interval *values; /* by id, where the value is defined */
    bool *in_bounds;     /* by the id of a memory instruction */
} lw_ranges;

/* Branches narrow what they compare, which holds for the lanes that are active. Given `varying`, a table by
 * id, only uniform branches and results count, and the answers hold for inactive lanes too. */
lw_ranges lw_find_ranges(const lw_func *fn, const bool *varying);

lw_interval lw_range_of(const lw_ranges *ranges, const lw_instr *value);

#endif
