/* What generated code and the runtime share. The compiler takes these layouts from offsetof. */
#ifndef LW_ABI_H
#define LW_ABI_H

#include "lanewise.h"

#include <stdatomic.h>

/* A device address is slot << LW_ADDRESS_SHIFT | offset. Slot 0 is empty, so that null is out of range. */
enum { LW_ADDRESS_SHIFT = 40 };

enum { LW_MAX_RUN = 1 << 20 };

/* Code uses 32-bit vector offsets unless it was compiled for `large` ranges, those above this. */
#define LW_SMALL_RANGE UINT64_C(0x7fffffff)

typedef struct lw_range {
    void *data;
    uint64_t size;
} lw_range;

/* One for each of the reflection's bindings, in that order. */
typedef struct lw_slot {
    lw_descriptor first; /* a copy of array[0]; its image and sampler are never NULL */
    const lw_descriptor *array;
    uint64_t count;
} lw_slot;

struct lw_launch;

/* Loads or stores lane by lane, where generated code has no fast form; codegen/slow_access.h has the details.
 */
typedef void lw_slow_access_fn(struct lw_launch *launch, uint64_t form, uint64_t mask, uint8_t *base,
                               uint64_t limit, void *operands);

/* One dispatch. Only `stop` and `out_of_bounds` change while it runs. */
typedef struct lw_launch {
    uint32_t total_groups[3];
    uint32_t address_count; /* at least 1 */
    const lw_range *addresses;
    lw_range call;          /* for lw_call: see lw_program.call_offsets */
    _Atomic uint32_t *stop; /* when it is not zero, long loops return from the kernel */
    _Atomic uint32_t out_of_bounds;
    const lw_descriptor *null_descriptor; /* all zero */
    const lw_image *null_image;           /* all zero */
    const lw_sampler *null_sampler;       /* all zero */
    lw_slow_access_fn *slow_access;       /* lw_slow_access */
    alignas(16) uint8_t push[LW_MAX_PUSH_BYTES];
    lw_slot slots[];
} lw_launch;

typedef enum lw_wait { LW_WAIT_DONE, LW_WAIT_BARRIER, LW_WAIT_POLL } lw_wait;

/* One thread's part in a dispatch. The runtime may embed it at the start of a larger struct. */
typedef struct lw_worker {
    /* Runs the `hook` instruction of a site for the lanes in `mask`. Operand k of a lane is
     * values[k * gang width + lane], zero-extended; result k is left in the same place. */
    void (*hook)(struct lw_worker *worker, uint32_t site, uint64_t mask, uint64_t *values);
    uint8_t *arena; /* lw_code_facts.arena_bytes, aligned to 64 */
    void *fiber;    /* the frame of the fiber that is being started */
    uint32_t wait;  /* lw_wait: why the fiber that ran last came back */
} lw_worker;

/* Runs the workgroups from `x` up to `x_end` of row (y, z), at most LW_MAX_RUN of them.
 *
 * Under LW_SCHEDULE_FIBERS it instead starts gang number `x_end` of workgroup (x, y, z), in the frame at
 * worker->fiber, and comes back at its first wait. The frame begins with an lw_resume_fn. */
typedef void lw_entry_fn(lw_launch *launch, lw_worker *worker, uint32_t x, uint32_t x_end, uint32_t y,
                         uint32_t z);
typedef void lw_resume_fn(void *frame);

#endif
