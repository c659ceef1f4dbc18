/* What is decided about a kernel before its code is emitted, and the passes that carry that out. */
#ifndef LW_PLAN_H
#define LW_PLAN_H

#include "codegen/codegen.h"
#include "codegen/shapes.h"
#include "frontend/ir/rewrite.h"

typedef struct lw_plan {
    const lw_request *request;
    unsigned width;        /* of a gang */
    unsigned vector_lanes; /* of one hardware vector, at most the width */
    lw_schedule schedule;
    bool along_x;       /* gangs run along the dispatch's rows, whatever workgroups that crosses */
    bool rows_inside;   /* then, a workgroup's rows are the inner loop, as they may share data */
    unsigned row_lanes; /* else a workgroup's rows are padded to this; 0 if they are not */
    unsigned gang_count;
    bool one_group;      /* the function runs one workgroup, and is called for each */
    bool side_by_side;   /* loops over gangs were unrolled */
    const bool *polling; /* by the id of a loop, before scheduling */
    bool polls, open_ended;
    uint64_t cost;
} lw_plan;

lw_plan lw_make_plan(const lw_request *request, const lw_func *fn);

/* By id. */
const bool *lw_find_polling_loops(const lw_func *fn);

/* Passes before scheduling, which say in their files what they do. */
lw_func *lw_choose_elements(lw_func *fn);
lw_func *lw_enclose_tails(lw_func *fn);
lw_func *lw_swap_loops(lw_func *fn);

/* Clears the shared memory that must start as zero. */
lw_func *lw_zero_shared(lw_func *fn);

/* Makes the function run a gang at a time over the workgroups that lw_entry_fn is given: the result has no
 * invocation ids, and private memory is laid out by lane. */
lw_func *lw_schedule_gangs(const lw_plan *plan, const lw_func *fn);

/* Passes on scheduled functions, which say in their files what they do. */
lw_func *lw_spread_gangs(const lw_plan *plan, lw_func *fn);
lw_func *lw_serve_buffers_in_turn(const lw_plan *plan, lw_func *fn);
lw_func *lw_resume_uniformly(const lw_plan *plan, lw_func *fn);
lw_func *lw_tally_privately(const lw_plan *plan, lw_func *fn);
lw_func *lw_batch_trips(const lw_plan *plan, lw_func *fn);
lw_func *lw_version_interior(const lw_plan *plan, lw_func *fn);

#endif
