/* The text form, the verifier and promotion, on functions built by hand. */
#include "frontend/passes/passes.h"
#include "tests/ir/support.h"

#include <string.h>

static void store_word(lw_builder *b, lw_value value)
{
    uint32_t object = lw_add_object(b, (lw_object){.space = LW_SPACE_SHARED, .size = 4});
    lw_store(b, (lw_access){.space = LW_SPACE_SHARED}, lw_object_pointer(b, object), &value, 1);
}

/* A value from inside a loop is used after it. */
static lw_func *count_to_the_local_id(lw_arena *arena)
{
    lw_builder b = lw_begin_func(arena);
    uint32_t counter = lw_variable(&b, LW_I32);
    lw_value id = lw_input(&b, LW_OP_local_index, 0);
    lw_instr *loop = lw_begin_loop(&b, nullptr, 0);
    lw_value next = lw_binary_imm(&b, LW_OP_iadd, lw_get(&b, counter), 1);
    lw_set(&b, counter, next);
    lw_exit_if(&b, lw_ult(&b, id, next), loop);
    lw_end(&b, loop);
    store_word(&b, next);
    return lw_end_func(&b);
}

TEST(promotion_makes_params_and_results)
{
    TEST_ARENA(arena);
    lw_func *fn = lw_remove_dead(lw_promote(count_to_the_local_id(&arena)));
    lw_verify(fn, "the test");
    ck_assert_str_eq(lw_print(fn, nullptr, nullptr), "block @1 {\n"
                                                     "  %2:i32 = local_index\n"
                                                     "  %3:i32 = loop @4 %5:i32 = 0 {\n"
                                                     "    %6:i32 = iadd %5, 1\n"
                                                     "    %7:bool = ult %2, %6\n"
                                                     "    if @8 %7 {\n"
                                                     "      exit @4 %6\n"
                                                     "    }\n"
                                                     "    repeat %6\n"
                                                     "  }\n"
                                                     "  %9:i64 = object[0]\n"
                                                     "  store.shared %9, 4, 0, %3\n"
                                                     "  exit @1\n"
                                                     "}\n");
}

static void use_out_of_scope(void *arena)
{
    lw_builder b = lw_begin_func(arena);
    b.fn->promoted = true;
    lw_instr *block = lw_begin_block(&b);
    lw_value id = lw_input(&b, LW_OP_local_index, 0);
    lw_end(&b, block);
    store_word(&b, id);
    lw_verify(lw_end_func(&b), "the test");
}

static void exit_with_other_operands(void *arena)
{
    lw_builder b = lw_begin_func(arena);
    lw_instr *branch = lw_begin_if(&b, lw_const(&b, LW_BOOL, 1));
    lw_exit(&b, branch, &(lw_value){lw_i32(&b, 1)}, 1);
    lw_end(&b, branch);
    lw_verify(lw_end_func(&b), "the test");
}

static void add_two_types(void *arena)
{
    lw_builder b = lw_begin_func(arena);
    lw_iadd(&b, lw_i32(&b, 1), lw_i64(&b, 1));
}

static void nest_without_end(void *arena)
{
    lw_builder b = lw_begin_func(arena);
    for (;;)
        lw_begin_block(&b);
}

static const struct {
    void (*build)(void *arena);
    lw_status status;
    const char *words;
} faults[] = {
    {use_out_of_scope, LW_INTERNAL, "store has an operand that is out of scope"},
    {exit_with_other_operands, LW_INTERNAL, "exit has operands that differ from the results"},
    {add_two_types, LW_INVALID, "iadd operands of different types"},
    {nest_without_end, LW_UNSUPPORTED, "nested deeper than the limit"},
};

TEST_EACH(a_faulty_function_is_refused, LW_COUNT(faults))
{
    TEST_ARENA(arena);
    ck_assert_int_eq(lw_try(arena.trap, faults[_i].build, &arena), faults[_i].status);
    ck_assert_msg(strstr(arena.trap->message, faults[_i].words), "%s", arena.trap->message);
}
