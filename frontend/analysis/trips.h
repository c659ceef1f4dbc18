#ifndef LW_TRIPS_H
#define LW_TRIPS_H

#include "frontend/ir/ir.h"

enum { LW_MAX_COUNTED_TRIPS = 1024 };

/* How often a loop's body is entered at most, found by running its constant counters; 0 if unknown. */
unsigned lw_count_trips(const lw_instr *loop);

/* The parts of `for (; param < bound; param += stride)`, where the test comes before any effect. */
typedef struct lw_counter {
    const lw_instr *param, *test,
        *guard; /* an i32; its ult or slt; the guard that leaves unless that holds */
    const lw_instr *stride;
    int64_t step; /* the stride if that is a constant, and else 0 */
} lw_counter;

bool lw_find_counter(const lw_instr *loop, lw_counter *out);
bool lw_holds_loop(const lw_instr *loop);
/* The first instruction of a loop's body that is not pure. */
const lw_instr *lw_first_effect(const lw_instr *loop);

/* Whether `in` is `if (c) { leave }`: an if whose first arm never falls through, with an empty second. */
static inline bool lw_is_guard(const lw_instr *in)
{
    return in->op == LW_OP_if && in->imm == 1 && lw_exits_to(in->body[1]->first, in);
}

#endif
