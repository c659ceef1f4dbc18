/* The GLSL.std.450 functions whose results are exact, or follow from a formula, in each float width. */
#include "tests/library/compute.h"

#include <float.h>
#include <math.h>

enum { CASES = 4096, INPUTS = 16 };

typedef long double wide;

typedef struct float_type {
    const char *scalar, *prefix; /* GLSL's names */
    int digits, min_exponent, max_exponent;
} float_type;

static const float_type types[] = {
    {"float16_t", "f16", 11, -14, 15}, {"float", "f32", 24, -126, 127}, {"double", "f64", 53, -1022, 1023}};

static wide rounded(const float_type *type, wide x)
{
    if (x == 0 || !isfinite(x))
        return x;
    int step = LW_MAX(ilogbl(x), type->min_exponent) - type->digits + 1;
    x = ldexpl(nearbyintl(ldexpl(x, -step)), step);
    return ilogbl(x) > type->max_exponent ? x * INFINITY : x;
}

static wide significand_of(wide x)
{
    int exponent;
    return frexpl(x, &exponent);
}

static wide fraction_of(wide x)
{
    wide whole;
    return modfl(x, &whole);
}

static wide dot(const wide *u, const wide *v)
{
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

static wide smooth(wide t)
{
    t = fminl(fmaxl(t, 0), 1);
    return t * t * (3 - 2 * t);
}

static wide refracted(const wide *incident, const wide *normal, wide ratio)
{
    wide cosine = dot(normal, incident);
    wide k = 1 - ratio * ratio * (1 - cosine * cosine);
    return k < 0 ? 0 : ratio * incident[1] - (ratio * cosine + sqrtl(k)) * normal[1];
}

/* Of the leading `size` rows and columns of a 4x4 matrix, without those whose bits are set in the masks. */
static wide minor(const wide *m, int size, unsigned columns, unsigned rows)
{
    int column = __builtin_ctz(~columns);
    wide sum = column >= size, sign = 1;
    for (int row = 0; column < size && row < size; row++)
        if (!(rows >> row & 1)) {
            sum += sign * m[4 * column + row] * minor(m, size, columns | 1U << column, rows | 1U << row);
            sign = -sign;
        }
    return sum;
}

/* Column 0, row 1 of the inverse. */
static wide inverse_entry(const wide *m, int size)
{
    return -minor(m, size, 1U << 1, 1U << 0) / minor(m, size, 0, 0);
}

/* Each row has a GLSL expression and its value in C. For these the arguments take every kind of value. */
#define EXACT(ROW)                                                                                           \
    ROW("round(x)", nearbyintl(x))                                                                           \
    ROW("roundEven(x)", nearbyintl(x))                                                                       \
    ROW("trunc(x)", truncl(x))                                                                               \
    ROW("floor(x)", floorl(x))                                                                               \
    ROW("ceil(x)", ceill(x))                                                                                 \
    ROW("abs(x)", fabsl(x))                                                                                  \
    ROW("sign(x)", (x > 0) - (x < 0))                                                                        \
    ROW("fract(x)", type->digits > 24 ? (double)x - floor((double)x) : x - floorl(x))                        \
    ROW("modf(x, whole)", fraction_of(x))                                                                    \
    ROW("(modf(x, whole), whole)", truncl(x))                                                                \
    ROW("frexp(x, exponent)", significand_of(x))                                                             \
    ROW("(frexp(x, exponent), exponent)", isfinite(x) && x != 0 ? ilogbl(x) + 1 : 0)                         \
    ROW("ldexp(x, int(i) - 2048)", ldexpl(x, (int)i - 2048))                                                 \
    ROW("ldexp(x, int(i % 64) - 32)", ldexpl(x, (int)(i % 64) - 32))                                         \
    ROW("isnan(y) ? x : min(x, y)", isnan(y) ? x : fminl(x, y))                                              \
    ROW("isnan(y) ? x : max(x, y)", isnan(y) ? x : fmaxl(x, y))                                              \
    ROW("clamp(x, T(-1), T(2))", fminl(fmaxl(x, -1), 2))                                                     \
    ROW("nmin(x, y)", fminl(x, y))                                                                           \
    ROW("nmax(x, y)", fmaxl(x, y))                                                                           \
    ROW("nclamp(x, -abs(y), abs(z))", fminl(fmaxl(x, -fabsl(y)), fabsl(z)))                                  \
    ROW("step(x, y)", y < x ? 0 : 1)                                                                         \
    ROW("isnan(x)", isnan(x) != 0)                                                                           \
    ROW("isinf(x)", isinf(x) != 0)

/* For these they are eighths from -2 to 2, and the matrix is far from singular. */
#define FORMULAS(ROW)                                                                                        \
    ROW("fma(x, y, z)", (x * y) + z)                                                                         \
    ROW("mix(x, y, z)", (x * (1 - z)) + (y * z))                                                             \
    ROW("smoothstep(x, x + T(1.5), y)", smooth((y - x) / 1.5))                                               \
    ROW("mod(x, y + T(3))", x - (y + 3) * floorl(x / (y + 3)))                                               \
    ROW("mod(x, y - T(3))", x - (y - 3) * floorl(x / (y - 3)))                                               \
    ROW("sqrt(x + T(3))", sqrtl(x + 3))                                                                      \
    ROW("inversesqrt(x + T(3))", 1 / sqrtl(x + 3))                                                           \
    ROW("length(u)", sqrtl(dot(u, u)))                                                                       \
    ROW("distance(u, v)", sqrtl(dot(u, u) + dot(v, v) - 2 * dot(u, v)))                                      \
    ROW("cross(u, v).y", (u[2] * v[0]) - (u[0] * v[2]))                                                      \
    ROW("normalize(u).z", u[2] / sqrtl(dot(u, u)))                                                           \
    ROW("faceforward(u, v, u).x", dot(u, v) < 0 ? u[0] : -u[0])                                              \
    ROW("reflect(u, v).y", u[1] - 2 * dot(u, v) * v[1])                                                      \
    ROW("refract(u, v, T(0.5)).y", refracted(u, v, 0.5))                                                     \
    ROW("determinant(M(2)(m))", minor(m, 2, 0, 0))                                                           \
    ROW("determinant(M(3)(m))", minor(m, 3, 0, 0))                                                           \
    ROW("determinant(m)", minor(m, 4, 0, 0))                                                                 \
    ROW("inverse(M(2)(m))[0][1]", inverse_entry(m, 2))                                                       \
    ROW("inverse(M(3)(m))[0][1]", inverse_entry(m, 3))                                                       \
    ROW("inverse(m)[0][1]", inverse_entry(m, 4))

#define AS_TEXT(glsl, value) glsl,
#define AS_VALUE(glsl, value) *out++ = (value);

static const char *const exact[] = {EXACT(AS_TEXT)};
static const char *const formulas[] = {FORMULAS(AS_TEXT)};

static void expect_exact(const float_type *type, size_t i, const double *in, wide *out)
{
    wide x = in[0], y = in[1], z = in[2];
    EXACT(AS_VALUE)
}

static void expect_formulas(const double *in, wide *out)
{
    wide m[INPUTS];
    for (size_t k = 0; k < INPUTS; k++)
        m[k] = in[k] + (k % 5 == 0 ? 8 : 0);
    wide x = in[0], y = in[1], z = in[2];
    const wide u[] = {x, y, z}, v[] = {in[3], in[4], in[5]};
    FORMULAS(AS_VALUE)
}

static double inputs[CASES][INPUTS];

/* Gives `count` results for each case. */
static const double *evaluate(const float_type *type, int cpu_level, const char *const *expressions,
                              size_t count)
{
    const char *body = "";
    for (size_t k = 0; k < count; k++)
        body = text("%s results[%zu * i + %zu] = double(%s);\n", body, count, k, expressions[k]);
    const char *source = text("#extension GL_EXT_spirv_intrinsics : require\n"
                              "#define T %s\n#define M(n) %smat##n\n#define V %svec3\n"
                              "spirv_instruction(set = \"GLSL.std.450\", id = 79) T nmin(T x, T y);\n"
                              "spirv_instruction(set = \"GLSL.std.450\", id = 80) T nmax(T x, T y);\n"
                              "spirv_instruction(set = \"GLSL.std.450\", id = 81) T nclamp(T x, T y, T z);\n"
                              "layout(binding = 0) buffer I { dmat4 inputs[]; };\n"
                              "layout(binding = 1) buffer R { double results[]; };\n"
                              "void main() {\n"
                              "  M(4) m = M(4)(inputs[i]);\n"
                              "  V u = m[0].xyz, v = V(m[0].w, m[1].xy);\n"
                              "  T x = u.x, y = u.y, z = u.z, whole;\n"
                              "  vec4 f = vec4(inputs[i][0]);\n"
                              "  uint a = uint(inputs[i][1].x), b = uint(inputs[i][1].y);\n"
                              "  int p = int(a), q = int(b), exponent;\n"
                              "  m += M(4)(8);\n%s}",
                              type->scalar, type->prefix, type->prefix, body);
    program made = compile(glsl_module(source), cpu_level);
    double *results = zeros(CASES * count, sizeof *results);
    const lw_binding bindings[] = {{.binding = 0, .data = inputs, .size = sizeof inputs},
                                   {.binding = 1, .data = results, .size = CASES * count * sizeof *results}};
    run(made, CASES, bindings, LW_COUNT(bindings));
    release(made);
    return results;
}

static double any_value(const float_type *type)
{
    const double specials[] = {
        0, 0.5, 1, 1.5, 2.5, INFINITY, NAN, ldexp(1, type->min_exponent), ldexp(1, type->digits - 1) - 0.5};
    double sign = random_below(2) ? -1 : 1;
    int lowest = type->min_exponent - type->digits;
    switch (random_below(3)) {
    case 0:
        return sign * specials[random_below(LW_COUNT(specials))];
    case 1:
        return (double)rounded(type, random_between(-10, 10));
    default:
        return (double)rounded(type, ldexpl(sign * random_between(1, 2),
                                            lowest + (int)random_below(type->max_exponent + 1 - lowest)));
    }
}

static bool same(wide found, wide expected, wide tolerance)
{
    return isnan(expected) ? isnan(found) : found == expected || fabsl(found - expected) <= tolerance;
}

TEST_EACH(exact_functions_are_exact, LW_COUNT(types) * CPU_LEVELS)
{
    const float_type *type = &types[_i / CPU_LEVELS];
    for (size_t i = 0; i < CASES; i++)
        for (size_t k = 0; k < 3; k++)
            inputs[i][k] = any_value(type);
    const double *found = evaluate(type, _i % CPU_LEVELS, exact, LW_COUNT(exact));
    for (size_t i = 0; i < CASES; i++) {
        wide expected[LW_COUNT(exact)];
        expect_exact(type, i, inputs[i], expected);
        for (size_t k = 0; k < LW_COUNT(exact); k++, found++)
            if (!same(*found, rounded(type, expected[k]), 0))
                ck_abort_msg("%s %s of %a, %a, %a at %zu is %a, not %La", type->scalar, exact[k],
                             inputs[i][0], inputs[i][1], inputs[i][2], i, *found, expected[k]);
    }
}

TEST_EACH(formulas_hold_to_a_few_roundings, LW_COUNT(types) * CPU_LEVELS)
{
    const float_type *type = &types[_i / CPU_LEVELS];
    for (size_t i = 0; i < CASES; i++)
        for (size_t k = 0; k < INPUTS; k++)
            inputs[i][k] = ((double)random_below(33) - 16) / 8;
    const double *found = evaluate(type, _i % CPU_LEVELS, formulas, LW_COUNT(formulas));
    for (size_t i = 0; i < CASES; i++) {
        wide expected[LW_COUNT(formulas)];
        expect_formulas(inputs[i], expected);
        for (size_t k = 0; k < LW_COUNT(formulas); k++, found++)
            if (!same(*found, expected[k], ldexpl(fmaxl(1, fabsl(expected[k])), 4 - type->digits)))
                ck_abort_msg("%s %s in case %zu is %.17g, not %.17Lg", type->scalar, formulas[k], i, *found,
                             expected[k]);
    }
}

static int highest_bit(uint32_t x)
{
    return x ? ilogb(x) : -1;
}

static uint32_t packed(const double *values, int count, double low, double scale)
{
    uint32_t word = 0;
    for (int k = 0; k < count; k++) {
        long field = lrintf((float)(fmin(fmax(values[k], low), 1) * scale));
        word |= ((uint32_t)field & (UINT32_MAX >> (32 - 32 / count))) << (k * 32 / count);
    }
    return word;
}

/* Of the integers a and b, which are signed as p and q, and of the floats f. */
#define INTEGERS(ROW)                                                                                        \
    ROW("abs(p)", p < 0 ? -a : a)                                                                            \
    ROW("sign(p)", (p > 0) - (p < 0))                                                                        \
    ROW("min(p, q)", LW_MIN(p, q))                                                                           \
    ROW("max(p, q)", LW_MAX(p, q))                                                                           \
    ROW("min(a, b)", LW_MIN(a, b))                                                                           \
    ROW("max(a, b)", LW_MAX(a, b))                                                                           \
    ROW("clamp(p, -9, 70000)", LW_MIN(LW_MAX(p, -9), 70000))                                                 \
    ROW("clamp(a, 9u, 70000u)", LW_MIN(LW_MAX(a, 9U), 70000U))                                               \
    ROW("findLSB(a)", highest_bit(a & -a))                                                                   \
    ROW("findMSB(a)", highest_bit(a))                                                                        \
    ROW("findMSB(p)", highest_bit(p < 0 ? ~a : a))                                                           \
    ROW("packUnorm4x8(f)", packed(f, 4, 0, 255))                                                             \
    ROW("packSnorm4x8(f)", packed(f, 4, -1, 127))                                                            \
    ROW("packUnorm2x16(f.xy)", packed(f, 2, 0, 65535))                                                       \
    ROW("packSnorm2x16(f.xy)", packed(f, 2, -1, 32767))                                                      \
    ROW("floatBitsToUint(unpackUnorm4x8(a).y)", bits_of((uint8_t)(a >> 8) / 255.0F))                         \
    ROW("floatBitsToUint(unpackSnorm4x8(a).w)", bits_of(fmaxf((int8_t)(a >> 24) / 127.0F, -1)))              \
    ROW("floatBitsToUint(unpackUnorm2x16(a).y)", bits_of((uint16_t)(a >> 16) / 65535.0F))                    \
    ROW("floatBitsToUint(unpackSnorm2x16(a).x)", bits_of(fmaxf((int16_t)a / 32767.0F, -1)))                  \
    ROW("floatBitsToUint(unpackHalf2x16(a & 0xfbff0000).y)", bits_of((float)half_value(a >> 16 & 0xfbff)))   \
    ROW("packHalf2x16(unpackHalf2x16(a & 0xfbfffbff))", a & 0xfbfffbff)                                      \
    ROW("unpackDouble2x32(-packDouble2x32(uvec2(a, b))).y", b ^ 0x80000000)

TEST_EACH(integer_and_packing_functions_are_exact, CPU_LEVELS)
{
    static const char *const expressions[] = {INTEGERS(AS_TEXT)};
    for (size_t i = 0; i < CASES; i++) {
        for (size_t k = 0; k < 4; k++)
            inputs[i][k] = (float)random_between(-1.25, 1.25);
        for (size_t k = 4; k < 6; k++)
            inputs[i][k] = (random_bits() >> random_below(32) << random_below(32)) ^ -random_below(2);
    }
    const char *wrapped[LW_COUNT(expressions)];
    for (size_t k = 0; k < LW_COUNT(expressions); k++)
        wrapped[k] = text("uint(%s)", expressions[k]);
    const double *found = evaluate(&types[1], _i, wrapped, LW_COUNT(wrapped));
    for (size_t i = 0; i < CASES; i++) {
        const double *f = inputs[i];
        uint32_t a = (uint32_t)f[4], b = (uint32_t)f[5], expected[LW_COUNT(expressions)], *out = expected;
        int32_t p = (int32_t)a, q = (int32_t)b;
        INTEGERS(AS_VALUE)
        for (size_t k = 0; k < LW_COUNT(expressions); k++, found++)
            if (*found != expected[k])
                ck_abort_msg("%s of %#x, %#x is %#x, not %#x", expressions[k], a, b, (uint32_t)*found,
                             expected[k]);
    }
}
