/* The folder against known values, and the algebraic rules and ranges against the folder. */
#include "frontend/analysis/ranges.h"
#include "tests/ir/support.h"

static const struct {
    lw_op op;
    lw_type type;
    uint64_t x, y, expected;
} known[] = {
    {LW_OP_udiv, LW_I32, 7, 0, 0xffffffff},
    {LW_OP_urem, LW_I32, 7, 0, 7},
    {LW_OP_sdiv, LW_I32, 0x80000000, 0xffffffff, 0x80000000},
    {LW_OP_sdiv, LW_I8, 0xf9, 2, 0xfd},
    {LW_OP_srem, LW_I16, 0xfff9, 2, 0xffff},
    {LW_OP_shl, LW_I32, 1, 33, 2},
    {LW_OP_sshr, LW_I8, 0x80, 7, 0xff},
    {LW_OP_umulhi, LW_I64, UINT64_MAX, UINT64_MAX, UINT64_MAX - 1},
    {LW_OP_smulhi, LW_I32, 0xffffffff, 1, 0xffffffff},
    {LW_OP_sadd_sat, LW_I8, 0x80, 0xff, 0x80},
    {LW_OP_uadd_sat, LW_I16, 0xfffe, 2, 0xffff},
    {LW_OP_fadd, LW_F32, 0x4b800000, 0x3f800000, 0x4b800000}, /* 2^24 + 1 ties to even */
    {LW_OP_fmin, LW_F32, 0x7fc00000, 0x3f800000, 0x3f800000},
};

TEST_EACH(constants_fold_to_their_defined_values, LW_COUNT(known))
{
    TEST_ARENA(arena);
    lw_builder b = lw_begin_func(&arena);
    lw_value value = lw_binary(&b, known[_i].op, lw_const(&b, known[_i].type, known[_i].x),
                               lw_const(&b, known[_i].type, known[_i].y));
    ck_assert(lw_is_const(value));
    ck_assert_uint_eq(value->imm, known[_i].expected);
}

TEST(simplifying_keeps_every_value)
{
    TEST_ARENA(arena);
    for (uint64_t round = 0, random = 1; round < 20000; round++) {
        lw_value values[2];
        for (unsigned literal = 0; literal < 2; literal++) {
            lw_builder b = lw_begin_func(&arena);
            b.literal = literal;
            lw_value inputs[] = {lw_input(&b, LW_OP_group_id, 0), lw_input(&b, LW_OP_group_id, 1)};
            values[literal] = random_expression(&b, &(uint64_t){round}, inputs, 2, 4);
        }
        for (unsigned i = 0; i < 8; i++) {
            uint64_t leaves[2];
            for (unsigned k = 0; k < 2; k++)
                leaves[k] = edgy_random(&random);
            if (evaluate_tree(values[0], leaves) != evaluate_tree(values[1], leaves))
                ck_abort_msg("seed %u", (unsigned)round);
        }
        lw_arena_free(&arena);
    }
}

TEST(every_value_lies_in_its_range)
{
    TEST_ARENA(arena);
    unsigned narrow = 0;
    for (uint64_t round = 0, random = 1; round < 20000; round++) {
        lw_builder b = lw_begin_func(&arena);
        b.fn->group_size[0] = 40;
        b.fn->group_size[1] = 3;
        lw_value inputs[] = {lw_input(&b, LW_OP_local_id, 0), lw_input(&b, LW_OP_local_id, 1),
                             lw_input(&b, LW_OP_group_id, 2)};
        lw_value value = random_expression(&b, &(uint64_t){round}, inputs, 3, 4);
        lw_ranges ranges = lw_find_ranges(lw_end_func(&b), nullptr);
        lw_interval range = lw_range_of(&ranges, value);
        narrow += range.high - range.low < 1000;
        for (unsigned i = 0; i < 16; i++) {
            uint64_t leaves[] = {(round + 13 * i) % 40, i % 3, edgy_random(&random)};
            int64_t actual = lw_signed(LW_I32, evaluate_tree(value, leaves));
            if (actual < range.low || actual > range.high)
                ck_abort_msg("seed %u", (unsigned)round);
        }
        lw_arena_free(&arena);
    }
    ck_assert_uint_gt(narrow, 5000);
}
