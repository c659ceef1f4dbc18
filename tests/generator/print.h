#ifndef TESTS_GENERATOR_PRINT_H
#define TESTS_GENERATOR_PRINT_H

#include "tests/generator/program.h"

/* The GLSL of what main reaches. The caller frees it. */
char *print_glsl(const program *p);

#endif
