/* Numbers of every type that a shader stores. A value travels as its bits, in the low end of 64. */
#ifndef CLI_SCALAR_H
#define CLI_SCALAR_H

#include "cli/base/pool.h"

typedef struct cli_scalar_info {
    const char *name;        /* "f32" */
    const char *script_name; /* "float" */
    uint32_t bytes;
    char kind; /* numpy's: 'i', 'u' or 'f' */
} cli_scalar_info;

/* Indexed by lw_scalar. Raw bytes count as unsigned. */
extern const cli_scalar_info cli_scalars[LW_SCALAR_ADDRESS + 1];

typedef struct cli_number {
    char text[32];
} cli_number;

/* LW_SCALAR_NONE if there is none. */
lw_scalar cli_scalar_find(char kind, uint32_t bytes);
uint64_t cli_load(lw_scalar scalar, const void *from);
void cli_store(lw_scalar scalar, uint64_t bits, void *to);

double cli_to_real(lw_scalar scalar, uint64_t bits);
/* For a float type; rounds to nearest. */
uint64_t cli_from_real(lw_scalar scalar, double value);
/* A key that sorts as the values do, and that differs by one between neighbours. Both zeros share one. */
uint64_t cli_order(lw_scalar scalar, uint64_t bits);

/* An integer may be written signed or unsigned, in decimal or in hexadecimal, but must fit the width. */
cli_status cli_parse_scalar(lw_scalar scalar, const char *text, uint64_t *bits);
cli_status cli_parse_count(const char *text, uint64_t min, uint64_t max, uint64_t *out);
/* Floats get the fewest digits that read back as the same value. */
cli_number cli_show(lw_scalar scalar, uint64_t bits);

#endif
