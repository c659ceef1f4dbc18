#include "cli/compare/tolerance.h"

#include <tgmath.h>

enum { DEFAULT_ULP = 4 };

const cli_flag cli_compare_flags[] = {
    {"ulp", "N", "floats agree within N units in the last place (default: 4)"},
    {"abs", "X", "or within this distance"},
    {"rel", "X", "or within this share of the larger magnitude"},
    {"json", nullptr, "report as JSON"},
    {0},
};

cli_status cli_tolerance_read(const cli_args *args, cli_tolerance *out)
{
    *out = (cli_tolerance){0};
    CLI_TRY(cli_arg_integer(args, "ulp", 0, UINT32_MAX, &out->ulp));
    CLI_TRY(cli_arg_real(args, "abs", &out->absolute));
    CLI_TRY(cli_arg_real(args, "rel", &out->relative));
    out->steps = out->ulp;
    if (!cli_arg(args, "ulp") && !cli_arg(args, "abs") && !cli_arg(args, "rel"))
        *out = (cli_tolerance){.ulp = DEFAULT_ULP, .steps = 1};
    return CLI_OK;
}

/* The loops have no branches, so that they become vector code. */
#define DEFINE_FLOAT_TALLY(name, stored, real, bits)                                                         \
    static cli_tally name(const uint8_t *a, const uint8_t *b, size_t count, const cli_tolerance *tolerance)  \
    {                                                                                                        \
        const bits sign = (bits)1 << (8 * sizeof(bits) - 1);                                                 \
        const bits ulp = tolerance->ulp < sign ? tolerance->ulp : sign;                                      \
        const real absolute = tolerance->absolute, relative = tolerance->relative;                           \
        uint32_t unlike = 0, wrong = 0;                                                                      \
        real largest = 0;                                                                                    \
        _Pragma("omp simd reduction(+ : unlike, wrong) reduction(max : largest)") for (size_t i = 0;         \
                                                                                       i < count; i++)       \
        {                                                                                                    \
            typedef bits __attribute__((aligned(1), may_alias)) any_bits;                                    \
            typedef stored __attribute__((aligned(1), may_alias)) any_stored;                                \
            bits p = ((const any_bits *)a)[i], q = ((const any_bits *)b)[i];                                 \
            real x = ((const any_stored *)a)[i], y = ((const any_stored *)b)[i];                             \
            bits p_order = p & sign ? -p : p + sign, q_order = q & sign ? -q : q + sign;                     \
            real gap = fabs(x - y), x_size = fabs(x), y_size = fabs(y);                                      \
            int finite = (x_size < INFINITY) & (y_size < INFINITY);                                          \
            int near = ((bits)CLI_DISTANCE(p_order, q_order) <= ulp) | (gap <= absolute) |                   \
                       (gap <= relative * x_size) | (gap <= relative * y_size);                              \
            int agree = (p == q) | (finite & near) | ((x != x) & (y != y));                                  \
            unlike += p != q;                                                                                \
            wrong += !agree;                                                                                 \
            gap = finite ? gap : INFINITY;                                                                   \
            gap = agree ? 0 : gap;                                                                           \
            largest = gap > largest ? gap : largest;                                                         \
        }                                                                                                    \
        return (cli_tally){unlike, wrong, largest};                                                          \
    }

#define DEFINE_INTEGER_TALLY(name, stored, bits)                                                             \
    static cli_tally name(const uint8_t *a, const uint8_t *b, size_t count, const cli_tolerance *tolerance)  \
    {                                                                                                        \
        (void)tolerance;                                                                                     \
        uint32_t wrong = 0;                                                                                  \
        bits largest = 0;                                                                                    \
        _Pragma("omp simd reduction(+ : wrong) reduction(max : largest)") for (size_t i = 0; i < count; i++) \
        {                                                                                                    \
            typedef stored __attribute__((aligned(1), may_alias)) any_stored;                                \
            stored x = ((const any_stored *)a)[i], y = ((const any_stored *)b)[i];                           \
            bits gap = x > y ? (bits)x - (bits)y : (bits)y - (bits)x;                                        \
            wrong += x != y;                                                                                 \
            largest = gap > largest ? gap : largest;                                                         \
        }                                                                                                    \
        return (cli_tally){wrong, wrong, (double)largest};                                                   \
    }

DEFINE_FLOAT_TALLY(tally_f16, _Float16, float, uint16_t)
DEFINE_FLOAT_TALLY(tally_f32, float, float, uint32_t)
DEFINE_FLOAT_TALLY(tally_f64, double, double, uint64_t)
DEFINE_INTEGER_TALLY(tally_i8, int8_t, uint8_t)
DEFINE_INTEGER_TALLY(tally_u8, uint8_t, uint8_t)
DEFINE_INTEGER_TALLY(tally_i16, int16_t, uint16_t)
DEFINE_INTEGER_TALLY(tally_u16, uint16_t, uint16_t)
DEFINE_INTEGER_TALLY(tally_i32, int32_t, uint32_t)
DEFINE_INTEGER_TALLY(tally_u32, uint32_t, uint32_t)
DEFINE_INTEGER_TALLY(tally_i64, int64_t, uint64_t)
DEFINE_INTEGER_TALLY(tally_u64, uint64_t, uint64_t)

static cli_tally (*const tallies[])(const uint8_t *, const uint8_t *, size_t, const cli_tolerance *) = {
    [LW_SCALAR_NONE] = tally_u8, [LW_SCALAR_BOOL] = tally_u32,    [LW_SCALAR_I8] = tally_i8,
    [LW_SCALAR_U8] = tally_u8,   [LW_SCALAR_I16] = tally_i16,     [LW_SCALAR_U16] = tally_u16,
    [LW_SCALAR_I32] = tally_i32, [LW_SCALAR_U32] = tally_u32,     [LW_SCALAR_I64] = tally_i64,
    [LW_SCALAR_U64] = tally_u64, [LW_SCALAR_F16] = tally_f16,     [LW_SCALAR_F32] = tally_f32,
    [LW_SCALAR_F64] = tally_f64, [LW_SCALAR_ADDRESS] = tally_u64,
};

cli_tally cli_tally_values(lw_scalar scalar, const void *a, const void *b, size_t count,
                           const cli_tolerance *tolerance)
{
    return tallies[scalar](a, b, count, tolerance);
}
