/* When two values agree. */
#ifndef CLI_TOLERANCE_H
#define CLI_TOLERANCE_H

#include "cli/args.h"

#define CLI_DISTANCE(x, y) ((x) > (y) ? (x) - (y) : (y) - (x))

/* Two floats agree if any one of these covers their distance. */
typedef struct cli_tolerance {
    uint32_t ulp;
    uint32_t steps; /* stands for `ulp` in an image's channels of fixed point, or of floats under 16 bits */
    double absolute, relative;
} cli_tolerance;

/* --ulp, --abs, --rel, --json. */
extern const cli_flag cli_compare_flags[];
cli_status cli_tolerance_read(const cli_args *args, cli_tolerance *out);

typedef struct cli_tally {
    uint32_t unlike, wrong; /* values with other bits; and those of them that do not agree */
    double largest;         /* distance among the wrong */
} cli_tally;

cli_tally cli_tally_values(lw_scalar scalar, const void *a, const void *b, size_t count,
                           const cli_tolerance *tolerance);

#endif
