/* Trying seeds, and making what fails small. */
#ifndef TESTS_GENERATOR_SEARCH_H
#define TESTS_GENERATOR_SEARCH_H

#include <stdio.h>

#include "tests/generator/trial.h"

typedef struct failure {
    program *program; /* NULL if every run was right; else the caller destroys it */
    setting how;
    report report;
} failure;

/* Runs the seed's shader in `runs` ways, up to the first that fails: the second is plain, the fourth checked.
 * Gang widths, thread counts and instruction sets rotate with the seed. */
failure try_seed(uint64_t seed, uint32_t runs, bool portable);
/* One line. */
void describe_failure(FILE *out, const failure *f);

/* Makes the program and the setting as simple as they can be with the same verdict. */
void shrink(failure *f);
/* An AmberScript with the shader, its inputs and the expected buffers. */
void write_script(FILE *out, const program *p, const setting *how);

#endif
