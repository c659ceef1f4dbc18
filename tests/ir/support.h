/* Seeded numbers and small functions for the tests of the IR and of codegen. */
#ifndef LW_TEST_IR_SUPPORT_H
#define LW_TEST_IR_SUPPORT_H

#include "frontend/ir/fold.h"
#include "tests/support/test.h"

#include <stdlib.h>

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state >> 32 ^ *state << 21;
}

/* Half of them lie at or beside a power of two, where rules break. */
static inline uint64_t edgy_random(uint64_t *state)
{
    uint64_t kind = next_random(state), power = UINT64_C(1) << (kind >> 8 & 63);
    switch (kind & 7) {
    case 0:
        return kind >> 16 & 7;
    case 1:
        return power + (kind >> 16) % 3 - 1;
    case 2:
        return -(kind >> 16 & 3);
    case 3:
        return UINT64_C(1) << (kind >> 8 & 7);
    default:
        return next_random(state);
    }
}

static inline void free_arena(void *arena)
{
    lw_arena_free(arena);
}

/* A failure through its trap fails the test. */
#define TEST_ARENA(name)                                                                                     \
    static lw_trap name##_trap;                                                                              \
    static lw_arena name = {.trap = &name##_trap};                                                           \
    test_defer(free_arena, &(name));                                                                         \
    if (setjmp(name##_trap.jump))                                                                            \
    ck_abort_msg("%s", name##_trap.message)

/* A random expression of i32 arithmetic on `inputs`, which depends on the seed alone. */
static inline lw_value random_expression(lw_builder *b, uint64_t *seed, const lw_value *inputs,
                                         unsigned count, unsigned depth)
{
    static const lw_op ops[] = {LW_OP_iadd, LW_OP_iadd, LW_OP_isub, LW_OP_imul, LW_OP_udiv, LW_OP_urem,
                                LW_OP_sdiv, LW_OP_srem, LW_OP_and,  LW_OP_or,   LW_OP_xor,  LW_OP_shl,
                                LW_OP_ushr, LW_OP_sshr, LW_OP_umin, LW_OP_smin, LW_OP_umax, LW_OP_smax,
                                LW_OP_ult,  LW_OP_sle,  LW_OP_slt,  LW_OP_ule,  LW_OP_ieq};
    uint64_t choice = next_random(seed);
    if (depth == 0 || choice % 8 == 0)
        return inputs[(choice >> 8) % count];
    lw_value x = random_expression(b, seed, inputs, count, depth - 1);
    if (choice % 8 == 1)
        return lw_resize(b, LW_I32, lw_resize(b, choice >> 8 & 1 ? LW_I8 : LW_I64, x, choice >> 9 & 1),
                         choice >> 10 & 1);
    lw_value y = choice >> 20 & 1 ? lw_i32(b, (uint32_t)edgy_random(seed))
                                  : random_expression(b, seed, inputs, count, depth - 1);
    lw_value value = lw_binary(b, ops[(choice >> 8) % LW_COUNT(ops)], x, y);
    if (value->type != LW_BOOL)
        return value;
    return choice >> 21 & 1 ? lw_convert(b, LW_OP_zext, LW_I32, value) : lw_select(b, value, x, y);
}

/* The value of a pure expression, where each instruction without operands is `leaves[imm]`. */
static inline uint64_t evaluate_tree(const lw_instr *value, const uint64_t *leaves)
{
    if (value->arg_count == 0)
        return lw_is_const(value) ? value->imm : leaves[value->imm] & lw_ones(value->type);
    uint64_t args[3] = {0}, result = 0;
    for (unsigned i = 0; i < value->arg_count; i++)
        args[i] = evaluate_tree(value->args[i], leaves);
    if (!lw_evaluate(value, args, &result))
        ck_abort_msg("%s has no value", lw_ops[value->op].name);
    return result;
}

#endif
