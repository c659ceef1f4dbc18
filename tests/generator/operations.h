/* What each operation accepts, how GLSL spells it, and what it computes. */
#ifndef TESTS_GENERATOR_OPERATIONS_H
#define TESTS_GENERATOR_OPERATIONS_H

#include "tests/generator/program.h"

typedef enum form {
    FORM_SAME,    /* the operands and the result have one type */
    FORM_SCALARS, /* likewise, but no vectors */
    FORM_VECTORS, /* likewise, but no scalars */
    FORM_MATRIX,  /* vectors: the first times the dot product of the others, by way of a matrix */
    FORM_FOLDS,   /* vectors to their scalar */
    FORM_SELECTS, /* a bool comes first */
    FORM_TESTS,   /* scalars to a bool */
} form;

enum { EXTENDED = 1 << SCALAR_COUNT }; /* needs an extension that few drivers have */

typedef struct operation_info {
    uint32_t operands;
    form form;
    uint32_t accepts; /* a bit for each scalar, and EXTENDED */
    const char *glsl;
} operation_info;

extern const operation_info operations[OPERATION_COUNT];

/* Why a program has no single right result. */
typedef enum flaw {
    FLAW_NONE,
    FLAW_DIVISOR,
    FLAW_SHIFT,
    FLAW_INDEX,
    FLAW_VALUE,     /* an inexact float, or a load that races or comes before any store */
    FLAW_LANE,      /* a shuffle from an inactive lane */
    FLAW_STATEMENT, /* a store that races, a barrier that some miss, a loop that takes too long */
} flaw;

/* One component. `s` is the type of the last operand. */
flaw compute(operation op, scalar s, const number *in, number *out);
flaw compute_matrix_form(type t, const value *in, value *out);
flaw compute_conversion(scalar to, scalar from, number in, number *out);
/* Floats stay small multiples of a sixteenth, where neither contraction nor order changes a result. */
flaw check_exact(scalar s, double f);
/* The value that leaves another unchanged under `op`. */
number identity_of(operation op, scalar s);

#endif
