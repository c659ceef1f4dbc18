/* What the two halves of the GLSL printer share. */
#ifndef TESTS_GENERATOR_PRINTER_H
#define TESTS_GENERATOR_PRINTER_H

#include <stdio.h>

#include "tests/generator/program.h"

typedef struct printer {
    FILE *out;
    const program *p;
    usage used;
    int depth;
} printer;

void print_type(printer *w, type t);
/* In `format`, $0 to $3 stand for the operands and $T for the type. */
void print_format(printer *w, const char *format, type t, expression *const *operands);
void print_constant(printer *w, type t, const number *components, uint32_t count);
void print_list(printer *w, const statement *first);

#endif
