/* Whatever the shapes say of a value's lanes must be true of the values that the folder computes. */
#include "codegen/shapes.h"
#include "tests/ir/support.h"

static bool holds(const lw_shape *shape, unsigned width, const lw_instr *value, uint64_t *leaves)
{
    uint32_t bases[LW_MAX_LANES];
    for (unsigned lane = 0; lane < width; lane++) {
        leaves[0] = lane;
        bases[lane] = (uint32_t)(evaluate_tree(value, leaves) - (uint64_t)shape->delta[lane]);
        if (bases[lane] != bases[shape->leader[lane]] ||
            bases[lane] % (UINT64_C(1) << LW_MIN(shape->align, 32)))
            return false;
    }
    return true;
}

TEST(shapes_hold_in_every_lane)
{
    TEST_ARENA(arena);
    unsigned structured = 0;
    for (uint64_t round = 0, random = 1; round < 20000; round++) {
        lw_builder b = lw_begin_func(&arena);
        unsigned width = b.fn->gang_width = 4U << round % 5;
        lw_value lane = lw_input(&b, LW_OP_lane, 0), x = lw_input(&b, LW_OP_argument, 1),
                 y = lw_input(&b, LW_OP_argument, 2);
        lw_value inputs[] = {
            lane, x, lw_iadd(&b, x, lane), lw_iadd(&b, lw_binary_imm(&b, LW_OP_imul, y, 16), lane),
            lw_iadd(&b, lw_binary_imm(&b, LW_OP_imul, lw_binary_imm(&b, LW_OP_and, y, 7), width), lane)};
        lw_value value = random_expression(&b, &(uint64_t){round}, inputs, LW_COUNT(inputs), 3);
        const lw_shape *shape = lw_find_shapes(lw_end_func(&b), width, LW_SHAPES_GANG).values[value->id];
        structured += shape && !shape->uniform;
        for (unsigned i = 0; i < 6 && shape; i++) {
            uint64_t leaves[3];
            for (unsigned k = 0; k < 3; k++)
                leaves[k] = edgy_random(&random);
            if (!holds(shape, width, value, leaves))
                ck_abort_msg("seed %u", (unsigned)round);
        }
        lw_arena_free(&arena);
    }
    ck_assert_uint_gt(structured, 3000);
}

TEST(a_class_lies_between_its_ends_however_its_lanes_wrap)
{
    enum { WIDTH = 16 };
    for (uint64_t round = 0, random = 1; round < 2000; round++) {
        uint32_t step = (uint32_t)edgy_random(&random) + (uint32_t)round * 0x9e3779b1U;
        lw_shape shape = {0};
        for (unsigned lane = 0; lane < WIDTH; lane++)
            shape.delta[lane] = (int32_t)(lane * step);
        lw_ends ends = lw_find_ends(WIDTH, LW_I32, &shape, 0);
        ck_assert_uint_eq((uint32_t)((ends.high - ends.low) * step), ends.spread);
        for (unsigned lane = 0; lane < WIDTH; lane++)
            ck_assert_uint_le((uint32_t)((lane - ends.low) * step), ends.spread);
    }
}
