/* The reference: runs a program's tree, and either gives its one right result or says why it has none. */
#ifndef TESTS_GENERATOR_INTERPRET_H
#define TESTS_GENERATOR_INTERPRET_H

#include "tests/generator/operations.h"

typedef struct outcome {
    flaw flaw;
    statement *statement; /* where the flaw is */
    expression *expression;
    number *cells[MAX_MEMORIES];  /* each buffer at the end */
    bool went[MAX_STATEMENTS][2]; /* whether a statement's condition was ever false, and ever true */
} outcome;

outcome interpret(const program *p);
void outcome_release(outcome *o);

#endif
