/* Runs a program on Lanewise and compares its buffers with the interpreter's. */
#ifndef TESTS_GENERATOR_TRIAL_H
#define TESTS_GENERATOR_TRIAL_H

#include "tests/generator/interpret.h"

enum { PASS_LIST_SIZE = 512 };

typedef struct setting {
    bool plain;
    bool check;                   /* under the checker, which must find nothing in a portable program */
    uint32_t gang_width, threads; /* a width of 0 leaves the choice to the compiler */
    const char *cpu;              /* NULL for the host's best */
    bool impatient;               /* gives up sooner, for the many runs that shrink an endless loop */
    bool some_passes;             /* only those of `passes` */
    char passes[PASS_LIST_SIZE];
} setting;

typedef enum verdict { VERDICT_RIGHT, VERDICT_WRONG, VERDICT_REFUSED, VERDICT_CRASHED, VERDICT_HUNG } verdict;

typedef struct report {
    verdict verdict;
    char why[512];
} report;

typedef struct module {
    uint32_t *words; /* NULL if the GLSL compiler refused; else the caller frees it */
    size_t word_count;
} module;

/* On failure, fills `failure` with the GLSL compiler's message. */
module build_module(const program *p, report *failure);
/* As assembly text, which the caller frees. */
char *module_text(const program *p);

/* In a process of its own, so that a crash or an endless loop is only a verdict. */
report run_trial(const program *p, const outcome *expected, module m, const setting *how);
/* All the compiler's optional passes, with commas between. */
void list_passes(const program *p, module m, char passes[PASS_LIST_SIZE]);

#endif
