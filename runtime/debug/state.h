/* What the files of this folder share. Their functions fail through lw_debug.trap. */
#ifndef LW_DEBUG_STATE_H
#define LW_DEBUG_STATE_H

#include "frontend/debug/probe.h"
#include "runtime/debug/debug.h"

#include <pthread.h>

typedef struct lw_invocation {
    uint32_t group[3];
    uint32_t index; /* within the workgroup */
} lw_invocation;

/* One run of a hook. */
typedef struct lw_hook_call {
    uint32_t number;
    const lw_site *site;
    uint64_t mask;
    const uint64_t *values;
    uint32_t width;
} lw_hook_call;

typedef struct lw_printed {
    lw_invocation by;
    uint32_t sequence;
    const char *text;
} lw_printed;

struct lw_debug {
    lw_debug_params params;
    pthread_mutex_t lock; /* for prints and aborts; the checker and the tracer have one thread */
    lw_trap trap;
    lw_arena arena;
    lw_text line; /* reused for text that is delivered or copied at once */

    LW_LIST(lw_printed) prints;
    size_t print_bytes;
    uint64_t prints_dropped;

    lw_status status; /* the first reason to stop */
    char message[LW_ERROR_BYTES];
    lw_invocation aborter;

    struct lw_checker *checker;
    struct lw_findings *findings;
    uint64_t traced; /* instructions that the filter's lists let through */
};

#define lw_foreach_lane(lane, mask)                                                                          \
    for (uint64_t lane##_rest = (mask), lane;                                                                \
         lane##_rest && (lane = (uint64_t)__builtin_ctzll(lane##_rest), true);                               \
         lane##_rest &= lane##_rest - 1)

static inline uint64_t lw_operand(const lw_hook_call *call, unsigned operand, uint64_t lane)
{
    return call->values[(uint64_t)operand * call->width + lane];
}

static inline lw_invocation lw_invocation_at(const lw_hook_call *call, uint64_t lane)
{
    return (lw_invocation){{(uint32_t)lw_operand(call, LW_HOOK_GROUP_X, lane),
                            (uint32_t)lw_operand(call, LW_HOOK_GROUP_Y, lane),
                            (uint32_t)lw_operand(call, LW_HOOK_GROUP_Z, lane)},
                           (uint32_t)lw_operand(call, LW_HOOK_LOCAL_INDEX, lane)};
}

static inline uint64_t lw_first_lane(const lw_hook_call *call)
{
    return (uint64_t)__builtin_ctzll(call->mask);
}

/* messages.c */
void lw_local_id(const lw_debug *debug, uint32_t index, uint32_t local[3]);
/* "invocation (1, 0, 0) of workgroup (2, 0, 0)" */
const char *lw_describe_invocation(lw_debug *debug, lw_invocation who);
/* Empties lw_debug.line. */
lw_text *lw_start_line(lw_debug *debug);
void lw_deliver(lw_debug *debug, lw_message message);

/* format.c: the site's text as a debugPrintf format for the lane's operands. */
void lw_append_formatted(lw_text *text, const lw_hook_call *call, uint64_t lane);

/* printing.c */
void lw_record_prints(lw_debug *debug, const lw_hook_call *call);
void lw_record_abort(lw_debug *debug, const lw_hook_call *call);
void lw_deliver_prints(lw_debug *debug);

/* trace.c */
void lw_trace(lw_debug *debug, const lw_hook_call *call);

/* checker.c */
void lw_check(lw_debug *debug, const lw_hook_call *call);
void lw_check_finish(lw_debug *debug);
void lw_check_free(lw_debug *debug);

#endif
