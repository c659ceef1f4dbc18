/* What the fuzzers share. */
#ifndef LW_FUZZ_H
#define LW_FUZZ_H

#include "cli/base/pool.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* A file may ask for any amount of memory, which is no fault of its reader. */
#define FUZZ_POOL {.data_limit = 1 << 20}

static inline void fuzz_require(bool holds, const char *promise)
{
    if (!holds) {
        fprintf(stderr, "broken promise: %s (last error: %s)\n", promise, lw_last_error());
        abort();
    }
}

static inline void fuzz_ignore(void *user, const lw_message *message)
{
    (void)user, (void)message;
}

static inline lw_context *fuzz_context(void)
{
    static lw_context *context;
    const lw_context_params params = {.threads = 1, .no_cache = true, .on_message = fuzz_ignore};
    fuzz_require(context || lw_context_create(&params, &context) == LW_OK, "a context can be made");
    return context;
}

#endif
