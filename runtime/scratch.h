/* Memory that one thread reuses from dispatch to dispatch. */
#ifndef LW_SCRATCH_H
#define LW_SCRATCH_H

#include <stddef.h>

/* Zero is empty. */
typedef struct lw_scratch {
    void *data;
    size_t capacity;
} lw_scratch;

/* At least `size` bytes, aligned to a page, or NULL. What they hold is unspecified. */
void *lw_scratch_reserve(lw_scratch *scratch, size_t size);
/* The same, with `size` zeros. */
void *lw_scratch_zeroed(lw_scratch *scratch, size_t size);
void lw_scratch_free(lw_scratch *scratch);

#endif
