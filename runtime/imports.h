/* Calls from a shader to the host's C functions, through libffi. */
#ifndef LW_IMPORTS_H
#define LW_IMPORTS_H

#include "frontend/arena.h"

typedef struct lw_host_function lw_host_function;

/* The host's function for each of the reflection's imports. The reader has made sure that each is given, and
 * takes only scalars and short vectors. Fails through the arena's trap. */
const lw_host_function *lw_imports_bind(lw_arena *arena, const lw_reflection *reflection,
                                        const lw_kernel_params *params);

/* Serves the hook of an LW_SITE_IMPORT: one call for each lane of the mask, in ascending order. */
void lw_imports_call(const lw_host_function *imports, uint32_t index, uint32_t gang_width, uint64_t mask,
                     uint64_t *values);

#endif
