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
