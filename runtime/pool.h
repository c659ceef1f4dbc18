/* The worker threads, and how a job's units are spread over them. */
#ifndef LW_POOL_H
#define LW_POOL_H

#include "runtime/scratch.h"
#include "runtime/thread.h"

enum { LW_MAX_THREADS = 1024 };

typedef struct lw_pool lw_pool;
typedef struct lw_job lw_job;

/* One thread's turn at a job. */
typedef struct lw_shift {
    lw_job *job;
    lw_scratch *scratch; /* the thread's own */
    uint32_t seat;       /* below the pool's thread count; 0 is the thread that brought the job */
    void *state;         /* for the job's functions */
} lw_shift;

/* Units of work, numbered from zero. Embed it at the start of a larger struct. */
struct lw_job {
    /* Readies a thread before its first unit, or says that it cannot take part. May be NULL. */
    bool (*join)(lw_shift *shift);
    void (*run)(lw_shift *shift, uint64_t begin, uint64_t end);
    uint64_t count;
    const _Atomic uint32_t *stop; /* no more units start once this is not zero */
    /* Nanoseconds for a unit, as measured by the last such job and then by this one; 0 if unknown. */
    float pace;
    float least_pace; /* a guess that stands in for it */
    bool uneven;      /* a unit may take far longer than either says */
    bool in_order;    /* a unit may wait for earlier ones, so hand them out one by one */
    bool alone;       /* use no worker */
    bool best_effort; /* go on with fewer threads when one cannot be started */
};

/* `threads` counts the caller. The workers start when a job first needs them. NULL when out of memory. */
lw_pool *lw_pool_create(uint32_t threads);
void lw_pool_destroy(lw_pool *pool);

/* Runs the job on this thread and, if it is long enough and they are free, on the workers. Thread-safe, and
 * a unit may call it. */
lw_status lw_pool_run(lw_pool *pool, lw_job *job, lw_scratch *scratch);

#endif
