/* The interpreter's state. A whole workgroup steps through each statement together, under a mask, so that
 * invocations reconverge as early as they can. Any other order gives the same result, unless the history
 * kept for each cell of memory shows a race. */
#ifndef TESTS_GENERATOR_MACHINE_H
#define TESTS_GENERATOR_MACHINE_H

#include <setjmp.h>

#include "lanewise.h"
#include "tests/generator/interpret.h"

typedef struct mask {
    bool on[LW_MAX_INVOCATIONS];
} mask;

/* Who has touched a cell in one way. Groups count from 1; 0 is nobody. */
typedef struct visit {
    uint32_t group, epoch, lane;
} visit;

typedef struct history {
    visit read, write, atomic;
    uint32_t atomic_kind; /* atomics of one kind commute */
} history;

typedef struct machine {
    const program *program;
    outcome outcome;
    history *histories[MAX_MEMORIES];
    value *variables; /* by variable, then lane */
    uint32_t lanes, lane;
    uint32_t group_id[3], group_number;
    uint32_t epoch;              /* barriers passed */
    uint32_t divergent_switches; /* around the statement; who runs together in one is not defined */
    uint64_t steps;
    mask finished;
    jmp_buf escape;
} machine;

/* Ends the run, and blames the current statement or an expression in it. */
[[noreturn]] void reject(machine *m, flaw why, expression *where);

/* These work for the invocation `m->lane`. */
value *variable_in(machine *m, const variable *v);
value evaluate(machine *m, expression *e);
void assign(machine *m, expression *target, value v);
value run_load(machine *m, expression *load);
/* Writes `count` components of the place that `load` names, from `first` on. */
void run_store(machine *m, expression *load, uint32_t first, uint32_t count, value v);
void run_atomic(machine *m, statement *s);

void run_collective(machine *m, statement *s, const mask *active);
/* How many cells the machine keeps for it. */
size_t cells_kept(const machine *m, const memory *array);

#endif
