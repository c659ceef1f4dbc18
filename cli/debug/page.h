/* The stages of a compilation as one HTML page: side by side, with uses linked to definitions. */
#ifndef CLI_DEBUG_PAGE_H
#define CLI_DEBUG_PAGE_H

#include "cli/base/pool.h"

#include <stdio.h>

typedef struct cli_stage {
    const char *pipeline; /* NULL if the job has just one */
    const char *name;
    const char *text; /* NULL if it is that of the stage before */
} cli_stage;

void cli_write_page(FILE *out, const char *title, const cli_stage *stages, uint32_t count);

#endif
