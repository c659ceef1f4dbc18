/* What the schedules share. */
#ifndef LW_SCHEDULE_H
#define LW_SCHEDULE_H

#include "codegen/plan.h"

/* Of the `argument` instruction. */
enum { LW_ARGUMENT_X, LW_ARGUMENT_X_END, LW_ARGUMENT_Y, LW_ARGUMENT_Z };

/* Where the gang that is being built stands. */
typedef struct lw_scheduler {
    lw_rewriter rw; /* its `user` is the scheduler */
    const lw_plan *plan;
    lw_value group[3], local[3], global[3], local_index;
    lw_value gang;    /* whose private memory to use */
    lw_value present; /* the lanes that hold an invocation */
    struct fuser *fuser;
} lw_scheduler;

/* A loop whose param runs from `first` in steps, while it is below `end`. The first trip always runs. */
typedef struct lw_counted_loop {
    lw_instr *loop; /* NULL if one trip is all */
    lw_value counter, end;
    uint32_t step;
} lw_counted_loop;

lw_counted_loop lw_begin_counting(lw_builder *b, lw_value first, lw_value end, uint32_t step);
void lw_end_counting(lw_builder *b, lw_counted_loop counted);

/* Sets the ids for a gang of the workgroup `group`. */
void lw_enter_gang(lw_scheduler *s, lw_value gang);

/* Runs one workgroup, with each stretch between barriers as a loop over its gangs. */
void lw_fuse_barriers(lw_scheduler *s);

#endif
