/* A module, read and compiled for one combination of image states and range sizes. */
#ifndef LW_VARIANT_H
#define LW_VARIANT_H

#include "codegen/codegen.h"
#include "frontend/abi.h"
#include "runtime/thread.h"

typedef struct lw_variant {
    lw_entry_fn *entry; /* NULL when the module was only read */
    lw_code_facts facts;
    const lw_image_key *images; /* NULL unless the code depends on them */
    bool large, from_cache, from_given_cache;
    struct lw_variant *next;
    lw_program program;
    lw_arena arena;
    lw_range code;
    /* See lw_job.pace. Apart, because every dispatch writes it while workers read the rest. */
    alignas(LW_APART) _Atomic float pace;
} lw_variant;

/* Reads the request's module, then finds its code in a cache or compiles it. There is no code for a request
 * that only reflects, nor for one that needs image keys and has none, unless a dump is asked for.
 * `image_count` is the length of the request's `images`. The variant may refer to the request's parameters.
 */
lw_status lw_variant_create(const lw_context *context, const lw_request *request, uint32_t image_count,
                            lw_variant **out);
void lw_variant_destroy(lw_variant *variant);

#endif
