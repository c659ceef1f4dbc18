/* Threads of our own, and the ways in which they wait. */
#ifndef LW_THREAD_H
#define LW_THREAD_H

#include "lanewise.h"

#include <pthread.h>
#include <stdatomic.h>

/* Data that different threads write lies this far apart. CPUs fetch cache lines in pairs. */
enum { LW_APART = 128 };

/* Zero is a thread that is not running. */
typedef struct lw_thread {
    pthread_t handle;
    uint32_t process; /* see lw_thread_is_running */
} lw_thread;

/* The thread has a large stack, and takes no signal that is meant for the host. Gives 0 or an errno. */
int lw_thread_start(lw_thread *thread, const char *name, void *(*body)(void *user), void *user);
/* False in the child of a fork, which has none of its parent's threads. */
bool lw_thread_is_running(const lw_thread *thread);
/* Does nothing unless it is running. */
void lw_thread_join(lw_thread *thread);
lw_status lw_thread_error(int error);

/* Whether the calling thread's stack is about as large as those of our own threads. */
bool lw_stack_is_large(void);

/* Monotonic nanoseconds. */
uint64_t lw_now(void);

#define LW_NEVER UINT64_MAX

/* Sleeps while the word holds `value`, until the time `deadline` at most. It may return early. */
void lw_sleep_on(_Atomic uint32_t *word, uint32_t value, uint64_t deadline);
void lw_wake(_Atomic uint32_t *word);

/* How long a thread spins before it sleeps: far longer than the gap between dependent dispatches. */
enum { LW_SPIN_NS = 200000 };

/* Zero-initialize for each wait. */
typedef struct lw_spinner {
    uint64_t start;
    uint32_t turns;
} lw_spinner;

/* Waits a moment. False once it is time to sleep instead. */
bool lw_spin(lw_spinner *spinner);

#endif
