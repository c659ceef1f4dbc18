#include "tests/library/compute.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

test_module glsl_module(const char *source)
{
    return test_glsl(text("#version 460\n"
                          "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                          "#extension GL_EXT_nonuniform_qualifier : require\n"
                          "#extension GL_EXT_shader_image_load_formatted : require\n"
                          "#extension GL_EXT_shader_image_int64 : require\n"
                          "layout(local_size_x = %d) in;\n"
                          "#define i gl_GlobalInvocationID.x\n%s\n",
                          GROUP, source));
}

program compile(test_module module, int cpu_level)
{
    lw_context_params params = {.no_cache = true, .threads = 1};
#ifdef __x86_64__
    params.cpu = text("x86-64-v%d", 2 + cpu_level);
#else
    (void)cpu_level;
#endif
    program made;
    ck_assert_ok(lw_context_create(&params, &made.context));
    ck_assert_ok(lw_kernel_create(made.context,
                                  &(lw_kernel_params){.words = module.words, .word_count = module.word_count},
                                  &made.kernel));
    return made;
}

bool run(program made, size_t invocations, const lw_binding *bindings, uint32_t binding_count)
{
    lw_dispatch_report report;
    lw_dispatch_params params = {.groups = {invocations / GROUP, 1, 1},
                                 .bindings = bindings,
                                 .binding_count = binding_count,
                                 .report = &report};
    ck_assert_ok(lw_dispatch(made.kernel, &params));
    return report.out_of_bounds;
}

void release(program made)
{
    lw_kernel_destroy(&made.kernel);
    lw_context_destroy(&made.context);
}

char *text(const char *format, ...)
{
    char *chars;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&chars, format, args);
    va_end(args);
    ck_assert_int_ge(length, 0);
    return test_keep(chars);
}

void *zeros(size_t count, size_t size)
{
    return test_keep(calloc(count, size));
}

uint32_t random_bits(void)
{
    static unsigned short state[3] = {1, 2, 3};
    return (uint32_t)jrand48(state);
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits() * limit >> 32);
}

double random_between(double low, double high)
{
    return low + (high - low) * (random_bits() * 0x1p-32 + random_bits() * 0x1p-64);
}

float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double small_float(uint32_t bits, int fraction_bits)
{
    int exponent = (int)(bits >> fraction_bits);
    double fraction = ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
    if (exponent == 31)
        return fraction == 0 ? INFINITY : NAN;
    return exponent == 0 ? ldexp(fraction, -14) : ldexp(1 + fraction, exponent - 15);
}

double half_value(uint16_t bits)
{
    return (bits >> 15 ? -1 : 1) * small_float(bits & 0x7fff, 10);
}
