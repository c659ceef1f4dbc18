/* The passes that add hooks to a function as it was read. Each returns the new function. */
#ifndef LW_INSTRUMENT_H
#define LW_INSTRUMENT_H

#include "frontend/debug/probe.h"
#include "frontend/ir/rewrite.h"

typedef struct lw_instrumenter {
    lw_arena *keep;
    lw_program *program;
    const lw_object *objects; /* the function's, in `keep` */
    uint32_t object_count;
} lw_instrumenter;

/* Adds an LW_SITE_INSTRUMENT site with a copy of the probe, and returns its number. */
uint32_t lw_add_probe(lw_instrumenter *into, lw_site site, const lw_probe *probe);

lw_func *lw_add_tracing(lw_instrumenter *into, const lw_func *fn);
/* Of accesses, fences and barriers. */
lw_func *lw_add_memory_checks(lw_instrumenter *into, const lw_func *fn);
/* Of Function and Private variables. It removes the hooks that declare them. */
lw_func *lw_add_unset_checks(lw_instrumenter *into, const lw_func *fn);

#endif
