/* Sweeps the approximated functions against libm's doubles. docs/precision.md quotes these limits.
 *
 * With LANEWISE_SWEEP=N it tries N times as many arguments, and prints the errors that it measured. */
#include "tests/library/compute.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 1 << 16 };

typedef enum error_unit { ULP, ABSOLUTE } error_unit;

typedef struct sweep {
    const char *expression; /* in x and y */
    double (*unary)(double);
    double (*binary)(double, double);
    double low, high; /* of x, and of y where there is one */
    error_unit unit;
    double limit;
    double growth; /* the limit grows by this much for each unit of the result's natural logarithm */
} sweep;

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

static double in_radians(double x)
{
    return x * M_PI / 180;
}

static double in_degrees(double x)
{
    return x * 180 / M_PI;
}

static double power_of_size(double x, double y)
{
    return pow(fabs(x), y);
}

static double fifth_power(double x)
{
    return pow(x, 5);
}

#define ALL -INFINITY, INFINITY

static const sweep sweeps[] = {
    {"exp2(x)", exp2, nullptr, ALL, ULP, 2.5, 0},
    {"exp(x)", exp, nullptr, ALL, ULP, 3, 1.3},
    {"log2(x)", log2, nullptr, -INFINITY, 0.5, ULP, 2, 0},
    {"log2(x)", log2, nullptr, 2, INFINITY, ULP, 2, 0},
    {"log2(x)", log2, nullptr, 0.5, 2, ABSOLUTE, 1.5e-7, 0},
    {"log2(x)", log2, nullptr, 0.5, 2, ULP, 8, 0},
    {"log(x)", log, nullptr, -INFINITY, 0.5, ULP, 2, 0},
    {"log(x)", log, nullptr, 2, INFINITY, ULP, 2, 0},
    {"log(x)", log, nullptr, 0.5, 2, ABSOLUTE, 1.5e-7, 0},
    {"log(x)", log, nullptr, 0.5, 2, ULP, 8, 0},
    {"pow(abs(x), y)", nullptr, power_of_size, -20, 20, ULP, 3, 8},
    {"pow(x, 5.0)", fifth_power, nullptr, ALL, ULP, 4, 0},
    {"sqrt(x)", sqrt, nullptr, ALL, ULP, 0.5, 0},
    {"inversesqrt(x)", inverse_root, nullptr, FLT_MIN, FLT_MAX, ULP, 2, 0},
    {"radians(x)", in_radians, nullptr, ALL, ULP, 1.5, 0},
    {"degrees(x)", in_degrees, nullptr, ALL, ULP, 1.5, 0},
    {"sin(x)", sin, nullptr, -M_PI, M_PI, ULP, 3, 0},
    {"sin(x)", sin, nullptr, -25000, 25000, ABSOLUTE, 2.5e-7, 0},
    {"cos(x)", cos, nullptr, -25000, 25000, ABSOLUTE, 3e-7, 0},
    {"tan(x)", tan, nullptr, -M_PI, M_PI, ULP, 5, 0},
    {"asin(x)", asin, nullptr, ALL, ULP, 3.5, 0},
    {"acos(x)", acos, nullptr, ALL, ULP, 3.5, 0},
    {"atan(x)", atan, nullptr, ALL, ULP, 4, 0},
    {"atan(x, y)", nullptr, atan2, ALL, ULP, 5, 0},
    {"atan(x, y)", nullptr, atan2, -4, 4, ULP, 5, 0},
    {"sinh(x)", sinh, nullptr, ALL, ULP, 4.5, 1.3},
    {"cosh(x)", cosh, nullptr, ALL, ULP, 4, 1.3},
    {"tanh(x)", tanh, nullptr, ALL, ULP, 7, 0},
    {"asinh(x)", asinh, nullptr, ALL, ULP, 5.5, 0},
    {"acosh(x)", acosh, nullptr, 1.25, INFINITY, ULP, 3.5, 0},
    {"acosh(x)", acosh, nullptr, -INFINITY, 1.25, ABSOLUTE, 2.5e-7, 0},
    {"atanh(x)", atanh, nullptr, ALL, ULP, 3.5, 0},
};

static const float specials[] = {0,           -0.0F,        1,         -1,           0.5F,
                                 2,           INFINITY,     -INFINITY, NAN,          FLT_MAX,
                                 -FLT_MAX,    FLT_MIN,      -FLT_MIN,  FLT_TRUE_MIN, -FLT_TRUE_MIN,
                                 1e-40F,      127.99999F,   128,       -126,         88.7F,
                                 88.75F,      -87.3F,       89.4F,     -89.5F,       1.0000001F,
                                 0.99999994F, (float)M_PI_2};

/* Floats in the order of their values. */
static int64_t rank_of(double x)
{
    return x < 0 ? -(int64_t)bits_of((float)-x) : bits_of((float)x);
}

/* By turns, any float of the range alike, and any number of its everyday part alike. */
static float argument(double low, double high, size_t index)
{
    if (index % 2 == 0) {
        double reach = index % 4 == 0 ? 4 : isinf(high - low) ? 130 : high - low;
        return (float)random_between(fmax(low, -reach), fmin(high, reach));
    }
    int64_t rank = (int64_t)random_between((double)rank_of(low), (double)rank_of(high));
    return rank < 0 ? -float_of((uint32_t)-rank) : float_of((uint32_t)rank);
}

static float special(double low, double high, size_t index)
{
    float value = specials[index % LW_COUNT(specials)];
    return value < low || value > high ? (float)low : value;
}

static double error_of(const sweep *row, float found, double expected)
{
    if (isnan(expected) || isnan(found))
        return isnan(expected) && isnan(found) ? 0 : INFINITY;
    /* The exponentials flush denormal results. */
    bool flushes = row->unary == exp || row->unary == exp2 || row->binary == power_of_size;
    if (found == (float)expected && (isinf(found) || found == expected))
        return 0;
    if (isinf(expected))
        return INFINITY;
    if (flushes && found == 0 && expected < FLT_MIN * 1.0001)
        return 0;
    double distance = fabs((isinf(found) ? copysign(0x1p128, found) : found) - expected);
    return row->unit == ABSOLUTE ? distance : ldexp(distance, 23 - ilogb(fmax(fabs(expected), FLT_MIN)));
}

static program compile_expression(const char *expression, int cpu_level)
{
    return compile(glsl_module(text("layout(binding = 0) buffer X { float xs[]; };\n"
                                    "layout(binding = 1) buffer Y { float ys[]; };\n"
                                    "layout(binding = 2) buffer R { float results[]; };\n"
                                    "void main() { float x = xs[i], y = ys[i]; results[i] = %s; }",
                                    expression)),
                   cpu_level);
}

static float xs[POINTS], ys[POINTS], results[POINTS];

static void evaluate(program made)
{
    const lw_binding bindings[] = {{.binding = 0, .data = xs, .size = sizeof xs},
                                   {.binding = 1, .data = ys, .size = sizeof ys},
                                   {.binding = 2, .data = results, .size = sizeof results}};
    run(made, POINTS, bindings, LW_COUNT(bindings));
}

static void choose_arguments(double low, double high)
{
    for (size_t k = 0; k < POINTS; k++) {
        bool is_special = k < LW_COUNT(specials) * LW_COUNT(specials);
        xs[k] = is_special ? special(low, high, k) : argument(low, high, k);
        ys[k] = is_special ? special(low, high, k / LW_COUNT(specials)) : argument(low, high, k);
    }
}

/* Gives the largest error, less the growth that its limit allows. */
static double check_results(const sweep *row, int cpu_level)
{
    double worst = 0;
    for (size_t k = 0; k < POINTS; k++) {
        double expected = row->unary ? row->unary(xs[k]) : row->binary(xs[k], ys[k]);
        /* C makes 1^NaN one, which Vulkan does not ask for. */
        if (row->binary == power_of_size && isnan(ys[k]))
            expected = NAN;
        /* Vulkan derives these from exp, so they overflow with it. Right at that point either result will do.
         */
        if ((row->unary == sinh || row->unary == cosh) &&
            fabs(expected) > 0x1p127 * (isinf(results[k]) ? 0.9999 : 1.0001))
            expected = copysign(INFINITY, expected);
        double error = error_of(row, results[k], expected);
        if (error > 0 && row->growth > 0 && isfinite(error))
            error -= row->growth * fmax(0, fmin(104, fabs(log(fabs(expected)))));
        if (!(error <= row->limit))
            ck_abort_msg("%s at x = %.9g, y = %.9g on CPU level %d is %.9g, not %.9g: an error of %g",
                         row->expression, xs[k], ys[k], cpu_level, results[k], expected, error);
        worst = fmax(worst, error);
    }
    return worst;
}

TEST_EACH(errors_stay_within_their_limits, LW_COUNT(sweeps))
{
    const sweep *row = &sweeps[_i];
    const char *rounds = getenv("LANEWISE_SWEEP");
    for (int level = 0; level < CPU_LEVELS; level++) {
        program made = compile_expression(row->expression, level);
        double worst = 0;
        for (long round = rounds ? strtol(rounds, nullptr, 10) : 1; round > 0; round--) {
            choose_arguments(row->low, row->high);
            evaluate(made);
            worst = fmax(worst, check_results(row, level));
        }
        if (rounds)
            printf("%-16s [%g, %g] %s: %.3g%s\n", row->expression, row->low, row->high,
                   lw_context_describe(made.context)->cpu, worst, row->unit == ULP ? " ULP" : "");
        release(made);
    }
    fflush(stdout);
}

/* The error of a result in units of a half's last place, with infinity as the half after the largest. */
static double half_error(uint16_t bits, double expected)
{
    double found = half_value(bits);
    if (isnan(expected) || isnan(found))
        return isnan(expected) && isnan(found) ? 0 : INFINITY;
    double distance = fabs(fmin(fmax(found, -65536), 65536) - fmin(fmax(expected, -65536), 65536));
    return ldexp(distance, 10 - ilogb(fmin(fmax(fabs(expected), 0x1p-14), 65504)));
}

TEST_EACH(every_half_float_is_rounded_almost_correctly, CPU_LEVELS)
{
    static const struct {
        const char *name;
        double (*reference)(double);
        double reach;
    } rows[] = {{"exp", exp, INFINITY},
                {"exp2", exp2, INFINITY},
                {"log", log, INFINITY},
                {"log2", log2, INFINITY},
                {"sqrt", sqrt, INFINITY},
                {"inversesqrt", inverse_root, INFINITY},
                {"radians", in_radians, INFINITY},
                {"degrees", in_degrees, INFINITY},
                {"sin", sin, M_PI},
                {"cos", cos, M_PI},
                {"tan", tan, M_PI},
                {"asin", asin, INFINITY},
                {"acos", acos, INFINITY},
                {"atan", atan, INFINITY},
                {"sinh", sinh, INFINITY},
                {"cosh", cosh, INFINITY},
                {"tanh", tanh, INFINITY},
                {"asinh", asinh, INFINITY},
                {"acosh", acosh, INFINITY},
                {"atanh", atanh, INFINITY}};
    enum { HALVES = 1 << 16 };
    const char *body = "";
    for (size_t k = 0; k < LW_COUNT(rows); k++)
        body = text("%s results[%zu + i] = %s(x);\n", body, k * HALVES, rows[k].name);
    program made = compile(glsl_module(text("layout(binding = 0) buffer R { float16_t results[]; };\n"
                                            "void main() { float16_t x = uint16BitsToHalf(uint16_t(i));\n%s}",
                                            body)),
                           _i);
    uint16_t (*found)[HALVES] = zeros(LW_COUNT(rows), sizeof *found);
    run(made, HALVES, &(lw_binding){.data = found, .size = LW_COUNT(rows) * sizeof *found}, 1);
    release(made);
    for (uint32_t bits = 0; bits < HALVES; bits++) {
        double x = half_value(bits);
        for (size_t k = 0; k < LW_COUNT(rows); k++) {
            double error = fabs(x) > rows[k].reach ? 0 : half_error(found[k][bits], rows[k].reference(x));
            bool by_constant = rows[k].reference == in_radians || rows[k].reference == in_degrees;
            if (error > (by_constant || rows[k].reference == cos ? 1.1 : 0.51))
                ck_abort_msg("%s(%g) is %g: an error of %g", rows[k].name, x, half_value(found[k][bits]),
                             error);
        }
    }
}

TEST_EACH(bounded_functions_stay_bounded_at_any_finite_argument, CPU_LEVELS)
{
    static const struct {
        const char *expression;
        float bound;
    } rows[] = {{"sin(x)", 1}, {"cos(x)", 1}, {"tanh(x)", 1}, {"tan(x)", INFINITY}};
    choose_arguments(-FLT_MAX, FLT_MAX);
    for (size_t row = 0; row < LW_COUNT(rows); row++) {
        program made = compile_expression(rows[row].expression, _i);
        evaluate(made);
        for (size_t k = 0; k < POINTS; k++)
            if (isnan(xs[k]) ? !isnan(results[k]) : !(fabsf(results[k]) <= rows[row].bound))
                ck_abort_msg("%s is %g at %.9g", rows[row].expression, results[k], xs[k]);
        release(made);
    }
}

/* Each in terms of x = 0, so that nothing is folded. */
static const struct {
    const char *expression;
    float expected;
} landmarks[] = {
    {"exp(x)", 1},
    {"exp(x - 1e-20)", 1},
    {"exp2(x + 10)", 1024},
    {"exp2(x - 126)", FLT_MIN},
    {"log(x + 1)", 0},
    {"log2(x + 4096)", 12},
    {"log2(x + 0.125)", -3},
    {"pow(x + 2, x + 5)", 32},
    {"pow(x, x)", 1},
    {"pow(x, x + 0.01)", 0},
    {"pow(x, x - 1)", INFINITY},
    {"pow(x - 3, 2.0)", 9},
    {"pow(x + 9, 0.5)", 3},
    {"pow(x - 2, x + 0.3)", NAN},
    {"sin(x)", 0},
    {"cos(x)", 1},
    {"cos(x + 3.14159265)", -1},
    {"sin(1 / x)", NAN},
    {"cos(1 / x)", NAN},
    {"tan(1 / x)", NAN},
    {"acos(x + 1)", 0},
    {"4 * atan(x + 1)", (float)M_PI},
    {"cosh(x)", 1},
    {"tanh(x + 10)", 1},
    {"tanh(-1 / x)", -1},
    {"acosh(x + 1)", 0},
    {"inversesqrt(x)", INFINITY},
    {"inversesqrt(1 / x)", 0},
    {"inversesqrt(x - 1)", NAN},
};

TEST_EACH(landmarks_are_exact, CPU_LEVELS)
{
    const char *body = "";
    for (size_t k = 0; k < LW_COUNT(landmarks); k++)
        body = text("%s if (i == %zu) results[i] = %s;\n", body, k, landmarks[k].expression);
    program made = compile(
        glsl_module(text(
            "layout(binding = 0) buffer R { float results[]; };\nvoid main() { float x = results[i];\n%s}",
            body)),
        _i);
    float *found = zeros(GROUP, sizeof *found);
    run(made, GROUP, &(lw_binding){.data = found, .size = GROUP * sizeof *found}, 1);
    for (size_t k = 0; k < LW_COUNT(landmarks); k++)
        ck_assert_msg(isnan(landmarks[k].expected) ? isnan(found[k]) : found[k] == landmarks[k].expected,
                      "%s is %.9g", landmarks[k].expression, found[k]);
    release(made);
}
