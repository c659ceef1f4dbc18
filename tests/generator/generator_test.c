#include <stdlib.h>

#include "tests/generator/generate.h"
#include "tests/generator/print.h"
#include "tests/generator/search.h"
#include "tests/support/test.h"

enum { BATCHES = 20, SEEDS_IN_BATCH = 10 };

static void try_batch(int batch, uint32_t runs, bool portable)
{
    for (uint64_t i = 0; i < SEEDS_IN_BATCH; i++) {
        failure f = try_seed((uint64_t)batch * SEEDS_IN_BATCH + i, runs, portable);
        if (f.program)
            describe_failure(stderr, &f);
        ck_assert_msg(!f.program,
                      "`build/generate SEED --runs %u%s --shrink .` makes the failure above small", runs,
                      portable ? " --portable" : "");
    }
}

TEST_EACH(generated_shaders_give_the_interpreters_results, BATCHES)
{
    try_batch(_i, 2, false);
}

TEST_EACH(the_checker_finds_nothing_in_shaders_that_vulkan_defines, 2)
{
    try_batch(BATCHES + _i, 4, true);
}

TEST(a_seed_always_gives_the_same_shader)
{
    char *texts[3];
    for (uint64_t i = 0; i < COUNT_OF(texts); i++) {
        outcome expected;
        program *p = generate(7 + i / 2, false, &expected);
        texts[i] = test_keep(print_glsl(p));
        outcome_release(&expected);
        program_destroy(p);
    }
    ck_assert_str_eq(texts[0], texts[1]);
    ck_assert_str_ne(texts[0], texts[2]);
}

TEST(one_wrong_bit_is_noticed)
{
    outcome expected;
    program *p = generate(1, false, &expected);
    module m = build_module(p, &(report){0});
    ck_assert_int_eq(run_trial(p, &expected, m, &(setting){.threads = 1}).verdict, VERDICT_RIGHT);
    expected.cells[0][p->memories[0].length - 1].u ^= 1;
    ck_assert_int_eq(run_trial(p, &expected, m, &(setting){.threads = 1}).verdict, VERDICT_WRONG);
    free(m.words);
    outcome_release(&expected);
    program_destroy(p);
}
