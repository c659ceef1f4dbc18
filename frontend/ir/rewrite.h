/* Copies a function through the builder, which is how passes change it: what they do not handle is folded
 * and simplified on the way, and unreachable code is left behind. */
#ifndef LW_REWRITE_H
#define LW_REWRITE_H

#include "frontend/ir/builder.h"

typedef struct lw_rewriter lw_rewriter;

/* Builds what replaces `in`, mapping its value or results. lw_copy_instr is the one that changes nothing. */
typedef void lw_visit_fn(lw_rewriter *rw, const lw_instr *in);

struct lw_rewriter {
    lw_builder b; /* its `loc` follows the visited instruction */
    const lw_func *old;
    lw_value *map; /* by old id: the new value or construct */
    lw_visit_fn *visit;
    void *user;
    const bool
        *live;    /* by old id, if given: params and results of constructs that are not live are dropped */
    bool changed; /* for the pass to set */
};

lw_rewriter lw_begin_rewrite(const lw_func *old, lw_visit_fn *visit, void *user);
/* Visits the whole body, and returns the new function. */
lw_func *lw_finish_rewrite(lw_rewriter *rw);
/* Both of the above. */
lw_func *lw_rewrite(const lw_func *old, lw_visit_fn *visit, void *user);

lw_value lw_mapped(lw_rewriter *rw, const lw_instr *old);
lw_value *lw_mapped_args(lw_rewriter *rw, const lw_instr *old);
lw_pointer lw_mapped_pointer(lw_rewriter *rw, const lw_instr *memory);
void lw_map_all(lw_rewriter *rw, const lw_value *old, const lw_value *values, unsigned count);

/* Copies one instruction, visiting what is nested in it. */
void lw_copy_instr(lw_rewriter *rw, const lw_instr *in);
/* The same with operands that are new values already. */
void lw_copy_with(lw_rewriter *rw, const lw_instr *in, lw_value *args);
/* One component of a memory instruction, as an access of its own at another place. */
void lw_copy_component(lw_rewriter *rw, const lw_instr *in, const lw_value *args, unsigned component,
                       lw_pointer at);
/* Closes the construct that `old` is mapped to, and maps the results. */
void lw_end_copy(lw_rewriter *rw, const lw_instr *old);

/* Visits from `first` up to `end`, which is NULL for the end of the region. */
void lw_visit_range(lw_rewriter *rw, const lw_instr *first, const lw_instr *end);
/* Visits a region of `owner`, whose only exit to it is the last instruction, as part of the current one. */
void lw_visit_inline(lw_rewriter *rw, const lw_region *region);

#endif
