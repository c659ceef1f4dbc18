#ifndef LW_KERNEL_H
#define LW_KERNEL_H

#include "runtime/imports.h"
#include "runtime/variant.h"

struct lw_kernel {
    lw_reflection reflection; /* first, so that lw_reflection_destroy finds the kernel */
    lw_context *context;
    lw_variant *base;               /* as read at creation, with small ranges and no images */
    _Atomic(lw_variant *) variants; /* those that dispatches asked for, newest first; the list only grows */
    pthread_mutex_t compiling;
    lw_kernel_params params;         /* a deep copy, to compile them from */
    const lw_host_function *imports; /* one for each of the reflection's */
    lw_arena arena;
};

/* The code for these descriptors, compiled now if need be. `images` is NULL unless the program needs keys. */
lw_status lw_kernel_variant(lw_kernel *kernel, const lw_image_key *images, bool large, lw_variant **out);

#endif
