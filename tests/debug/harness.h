/* Runs a shader on three zeroed buffers, and keeps what it reports. */
#ifndef LW_DEBUG_HARNESS_H
#define LW_DEBUG_HARNESS_H

#include "tests/support/test.h"

enum { BUFFER_WORDS = 1024, BUFFER_COUNT = 3, MOST_FINDINGS = 16 };

typedef struct kept_finding {
    lw_finding facts; /* without its pointers */
    uint32_t line, other_line;
    char object[64];
} kept_finding;

typedef struct bench {
    lw_context *context;
    lw_kernel *kernel;
    alignas(16) uint32_t buffers[BUFFER_COUNT][BUFFER_WORDS];
    lw_binding bindings[BUFFER_COUNT];
    uint64_t address; /* of the second buffer; it is also the push constants */
    lw_trace_filter filter;

    /* Of the last run. */
    kept_finding findings[MOST_FINDINGS];
    uint32_t finding_count;
    char text[1 << 18]; /* of every message */
    size_t length;
    lw_dispatch_report report;
} bench;

/* `body` follows the version, the common extensions, and the buffers of uints `a`, `b` and `c`; its first
 * line has the number that BODY_LINE gives. In it, L is the local index and G the workgroup's x. */
enum { BODY_LINE = 16 };
test_module bench_module(uint32_t group_size, const char *body);

bench *bench_open(test_module module, lw_kernel_params params, uint32_t threads);
lw_status bench_run(bench *b, uint32_t groups);
void bench_close(bench *b);

#define ck_assert_contains(text, part)                                                                       \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in:\n%.3000s", part, text)

#endif
