/* Narrowing conversions in each rounding mode, from the IR that the library builds for constants. */
#include "frontend/ir/fold.h"
#include "frontend/library/math.h"
#include "tests/library/compute.h"

#include <fenv.h>
#include <math.h>

enum { HALF_INFINITY = 0x7c00, ROUNDINGS = 4 };

static lw_trap trap;
static lw_arena arena = {.trap = &trap};

/* For a size between the half `below` and the next, whether it rounds to the next. */
static bool rounds_outward(lw_rounding rounding, bool negative, double position, uint32_t below)
{
    if (rounding == LW_ROUND_NEAREST)
        return position > 0.5 || (position == 0.5 && below % 2 == 1);
    return position > 0 && rounding == (negative ? LW_ROUND_DOWN : LW_ROUND_UP);
}

TEST_EACH(halves_are_rounded_once, ROUNDINGS * 2)
{
    lw_rounding rounding = (lw_rounding)(_i / 2);
    lw_type type = _i % 2 ? LW_F64 : LW_F32;
    /* For a double, the nudge is too small to survive a first rounding to float. */
    double nudge = type == LW_F64 ? 0x1p-40 : 0x1p-13;
    const double positions[] = {0, nudge, 0.5 - nudge, 0.5, 0.5 + nudge, 1 - nudge};
    lw_builder b = lw_begin_func(&arena);
    for (uint32_t below = 0; below < HALF_INFINITY;
         below += below > 2 && below < HALF_INFINITY - 40 ? 31 : 1) {
        double low = half_value(below);
        double high = below + 1 == HALF_INFINITY ? 65536 : half_value(below + 1);
        for (size_t k = 0; k < 2 * LW_COUNT(positions); k++) {
            bool negative = k % 2;
            double x = (low + (high - low) * positions[k / 2]) * (negative ? -1 : 1);
            uint32_t expected =
                (below + rounds_outward(rounding, negative, positions[k / 2], below)) | negative << 15;
            lw_value found = lw_round_to_half(&b, lw_float(&b, type, x), rounding);
            if (!lw_equals(found, expected))
                ck_abort_msg("%a in mode %d gives %#x, not %#x", x, rounding, (unsigned)found->imm, expected);
        }
    }
    bool overflows = rounding == LW_ROUND_NEAREST || rounding == LW_ROUND_UP;
    ck_assert_uint_eq(lw_round_to_half(&b, lw_float(&b, type, type == LW_F64 ? 1e300 : 1e30), rounding)->imm,
                      HALF_INFINITY - !overflows);
    ck_assert_uint_eq(lw_round_to_half(&b, lw_float(&b, type, INFINITY), rounding)->imm, HALF_INFINITY);
    ck_assert_uint_eq(
        lw_round_to_half(&b, lw_float(&b, type, type == LW_F64 ? 1e-300 : 1e-40), rounding)->imm,
        rounding == LW_ROUND_UP);
    ck_assert_double_nan(half_value(lw_round_to_half(&b, lw_float(&b, type, NAN), rounding)->imm));
    lw_arena_free(&arena);
}

TEST_EACH(doubles_narrow_as_the_hardware_does, ROUNDINGS)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    lw_builder b = lw_begin_func(&arena);
    for (int k = 0; k < 5000; k++) {
        volatile double x =
            ldexp(k % 8 ? random_between(-2, 2) : random_below(100), (int)random_below(320) - 170);
        fesetround(modes[_i]);
        volatile float expected = (float)x;
        fesetround(FE_TONEAREST);
        if (!lw_equals(lw_round_to_single(&b, lw_float(&b, LW_F64, x), (lw_rounding)_i), bits_of(expected)))
            ck_abort_msg("%a in mode %d does not give %a", x, _i, expected);
    }
    lw_arena_free(&arena);
}

TEST(quantizing_flushes_what_a_normal_half_cannot_hold)
{
    static const float pairs[][2] = {{1.0004F, 1},      {1.0005F, 0x1.004p0F}, {0x1p-14F, 0x1p-14F},
                                     {0x1p-15F, 0},     {-0x1p-15F, -0.0F},    {65519, 65504},
                                     {-1e6F, -INFINITY}};
    lw_builder b = lw_begin_func(&arena);
    for (size_t k = 0; k < LW_COUNT(pairs); k++)
        ck_assert_uint_eq(lw_quantize_to_half(&b, lw_float(&b, LW_F32, pairs[k][0]))->imm,
                          bits_of(pairs[k][1]));
    lw_arena_free(&arena);
}

TEST(remainders_take_the_sign_that_their_instruction_says)
{
    static const double rows[][4] = {{7.5, 2, 1.5, 1.5},     {-7.5, 2, 0.5, -1.5}, {7.5, -2, -0.5, 1.5},
                                     {-7.5, -2, -1.5, -1.5}, {41, 41, 0, 0},       {1, 0.1, 0, 0}};
    lw_builder b = lw_begin_func(&arena);
    b.fn->has_fma = true;
    for (size_t k = 0; k < LW_COUNT(rows); k++) {
        lw_value x = lw_float(&b, LW_F32, rows[k][0]), y = lw_float(&b, LW_F32, rows[k][1]);
        ck_assert_double_eq(lw_float_value(LW_F32, lw_fmod(&b, x, y)->imm), rows[k][2]);
        ck_assert_double_eq(lw_float_value(LW_F32, lw_frem(&b, x, y)->imm), rows[k][3]);
    }
    lw_arena_free(&arena);
}
