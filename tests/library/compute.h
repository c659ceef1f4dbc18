/* Runs small shaders through the public API, for this folder's tests. */
#ifndef LW_TEST_COMPUTE_H
#define LW_TEST_COMPUTE_H

#include "frontend/arena.h"
#include "tests/support/test.h"

/* Indices below it name the instruction sets of this architecture. One that the host lacks is capped. */
enum { CPU_LEVELS = 3 };

/* Shaders have 64 invocations in a group, and counts of invocations are multiples of it. */
enum { GROUP = 64 };

typedef struct program {
    lw_context *context;
    lw_kernel *kernel;
} program;

/* `source` lacks the version and the group size, and sees its invocation's number as `i`. */
test_module glsl_module(const char *source);
program compile(test_module module, int cpu_level);
/* Gives whether an access was out of bounds. */
bool run(program made, size_t invocations, const lw_binding *bindings, uint32_t binding_count);
void release(program made);

/* These are freed when the test ends. */
[[gnu::format(printf, 1, 2)]] char *text(const char *format, ...);
void *zeros(size_t count, size_t size);

/* Seeded anew for each test. */
uint32_t random_bits(void);
uint32_t random_below(uint32_t limit);
double random_between(double low, double high);

float float_of(uint32_t bits);
uint32_t bits_of(float value);

/* The value of an unsigned float with five exponent bits, such as a half without its sign. */
double small_float(uint32_t bits, int fraction_bits);
double half_value(uint16_t bits);

#endif
