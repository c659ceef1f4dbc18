/* Each pass returns a new function, or the one it was given if it found nothing to do. */
#ifndef LW_PASSES_H
#define LW_PASSES_H

#include "frontend/frontend.h"

typedef lw_func *lw_pass_fn(lw_func *fn);

lw_pass_fn lw_shorten_exits, lw_promote, lw_simplify_branches, lw_remove_dead, lw_form_selects, lw_unroll,
    lw_form_tables, lw_split_planes, lw_use_ranges, lw_reuse_loads, lw_move_invariant_loads, lw_hoist;

/* lw_reuse_loads, which also makes one access of neighbouring ones that are `worthwhile`, by id. */
lw_func *lw_merge_accesses(lw_func *fn, const bool *worthwhile);

/* Unrolls the loops that have their lw_count_trips in `trips`, by id. */
lw_func *lw_unroll_loops(lw_func *fn, const unsigned *trips);

/* Promotes, and repeats the cheap passes until they find nothing more. */
lw_func *lw_tidy(const lw_request *request, lw_func *fn);

/* Passes leave their copies and tables in the arena. Once those are large, this frees all that came after
 * `start` but the function, which it moves. */
lw_func *lw_compact(lw_func *fn, lw_mark start);

/* Whether the mode and the caller's list let an optional pass run. */
bool lw_pass_enabled(const lw_request *request, const char *name);
/* Verifies a stage's outcome, and hands the text to the caller who asked for it. */
void lw_finish_stage(const lw_request *request, const lw_func *fn, const char *name);
/* Runs an optional pass as a stage. */
lw_func *lw_run_pass(const lw_request *request, lw_func *fn, lw_pass_fn *pass);

#endif
