/* The runtime's side of the hooks that print, abort, check and trace.
 *
 * A dispatch of a kernel that has sites makes one lw_debug. A kernel made with `check` or `trace` must run
 * on the calling thread alone, its workgroups one after another in ascending order. */
#ifndef LW_DEBUG_H
#define LW_DEBUG_H

#include "frontend/abi.h"
#include "frontend/frontend.h"

typedef struct lw_debug lw_debug;

/* What these point to must last until lw_debug_end. */
typedef struct lw_debug_params {
    const lw_program *program; /* of the variant that runs; its `fn` is not used */
    const lw_launch *launch;   /* with its slots filled */
    uint32_t gang_width;
    const lw_trace_filter *trace; /* may be NULL */
    lw_message_fn *on_message;    /* NULL: prints go to stdout, findings and traces to stderr */
    void *user;
} lw_debug_params;

/* NULL when memory ran out. */
lw_debug *lw_debug_begin(const lw_debug_params *params);

/* Serves lw_worker.hook, on any thread, for every site but a call of an import.
 * Returns false when the dispatch must stop; lw_debug_end then says why. */
bool lw_debug_hook(lw_debug *debug, uint32_t site, uint64_t mask, const uint64_t *values);

/* Delivers prints and findings on the calling thread, and frees `debug`. Call it however the dispatch ended;
 * `finished` is false if it was cut short. A status other than LW_OK comes with a message. */
lw_status lw_debug_end(lw_debug *debug, bool finished, uint32_t *findings, char message[LW_ERROR_BYTES]);

/* With LANEWISE_PERF=1, tells `perf` the name of code that was just made executable. Thread-safe. */
void lw_perf_name(const void *code, size_t size, const char *entry, uint64_t hash);

#endif
