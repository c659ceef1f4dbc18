#ifndef LW_DECLARE_H
#define LW_DECLARE_H

#include "frontend/sites.h"

/* Tells the checker that the lifetime of a private object without an initializer starts here.
 * Only with params->check. */
void lw_declare_unset(lw_builder *b, lw_arena *keep, lw_program *program, uint32_t object);

#endif
