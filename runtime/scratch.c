#include "runtime/scratch.h"

#include "frontend/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, KEPT_BYTES = 16 << 20 };

void *lw_scratch_reserve(lw_scratch *scratch, size_t size)
{
    /* One shader with huge private arrays must not hold their memory for the rest of the process. */
    bool wasteful = scratch->capacity > KEPT_BYTES && size < scratch->capacity / 2;
    if (size >= scratch->capacity || wasteful) {
        size_t capacity = lw_round_up(size + 1, PAGE);
        free(scratch->data);
        scratch->data = aligned_alloc(PAGE, capacity);
        scratch->capacity = scratch->data ? capacity : 0;
    }
    return scratch->data;
}

void *lw_scratch_zeroed(lw_scratch *scratch, size_t size)
{
    void *data = lw_scratch_reserve(scratch, size);
    /* Dropped pages come back as zeros, and take memory only if the shader touches them. */
    if (data && (size <= KEPT_BYTES || madvise(data, scratch->capacity, MADV_DONTNEED) != 0))
        memset(data, 0, size);
    return data;
}

void lw_scratch_free(lw_scratch *scratch)
{
    free(scratch->data);
    *scratch = (lw_scratch){0};
}
