#ifndef LW_GUARD_H
#define LW_GUARD_H

#include "frontend/arena.h"

/* Runs `body` as the compiler needs it: under `trap`, in the default floating-point environment and on a
 * large stack, which may be another thread's. A failure becomes the calling thread's last error. */
lw_status lw_guarded(lw_trap *trap, void (*body)(void *user), void *user);

#endif
