#ifndef LW_DECLARE_H
#define LW_DECLARE_H

#include "frontend/sites.h"

/* A Function or Private variable that has no initializer: the IR's variables for its scalars, or an object.
 */
typedef struct lw_declaration {
    const char *name; /* may be NULL */
    const uint32_t *variables;
    uint32_t variable_count;
    int32_t object; /* -1 for none */
} lw_declaration;

/* Tells the checker that its lifetime starts here. Only with params->check. Keeps a copy of the arguments. */
void lw_declare_unset(lw_builder *b, lw_arena *keep, lw_program *program, lw_declaration declaration);

#endif
