/* Where two versions of a buffer or image differ, and the reports of it. */
#ifndef CLI_COMPARE_H
#define CLI_COMPARE_H

#include "cli/base/files.h"
#include "cli/compare/results.h"
#include "cli/compare/tolerance.h"

enum { CLI_LISTED_DIFFERENCES = 10 };

typedef struct cli_difference {
    uint64_t offset;  /* of the scalar, or of the texel */
    uint32_t channel; /* of the texel */
    lw_scalar scalar; /* of `values`; LW_SCALAR_NONE for a raw byte */
    uint64_t values[2];
    double absolute, relative; /* infinite beside a NaN or an infinity */
    uint64_t ulp;              /* for integers, the exact distance */
} cli_difference;

typedef struct cli_differences {
    uint64_t count;
    uint64_t tolerated; /* values that agree, but not in every bit */
    cli_difference largest, first[CLI_LISTED_DIFFERENCES];
} cli_differences;

typedef struct cli_comparison {
    const cli_resource *subject; /* gives the name and the type */
    cli_array sides[2];
    const char *mismatch; /* how their lengths, types or shapes differ, or NULL */
    cli_differences found;
    const char *picture; /* the path of the difference picture, or NULL */
} cli_comparison;

/* Fills `found`, and `mismatch` for different lengths. */
void cli_compare(cli_pool *pool, lw_context *context, const cli_tolerance *tolerance,
                 cli_comparison *comparison);
/* For the image's first level: red where it differs, yellow where that is tolerated, else dim grey. */
cli_status cli_difference_picture(cli_pool *pool, const cli_tolerance *tolerance,
                                  const cli_comparison *comparison, cli_array *out);

typedef struct cli_report {
    const char *labels[2];
    cli_tolerance tolerance;
    CLI_LIST(cli_comparison) comparisons;
} cli_report;

bool cli_comparison_agrees(const cli_comparison *comparison);
bool cli_report_agrees(const cli_report *report);
/* Compares every output of the job. */
cli_report cli_compare_results(lw_context *context, const cli_job *job, const cli_results *a,
                               const cli_results *b, const cli_tolerance *tolerance);
void cli_report_print(cli_pool *pool, const cli_report *report);
json_object *cli_report_json(cli_pool *pool, const cli_report *report);
/* Prints it, and frees it. */
void cli_print_json(json_object *object);

#endif
