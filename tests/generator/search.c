#include "tests/generator/search.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tests/generator/generate.h"

/* The lists' lengths share no factor, so that every combination comes up. */
static setting setting_for(uint64_t seed, uint32_t run)
{
    static const uint32_t widths[] = {0, 4, 8, 16, 0, 32, 64};
    static const uint32_t threads[] = {1, 1, 2, 1, 3};
#ifdef __x86_64__
    static const char *const cpus[] = {nullptr, "x86-64-v3", "x86-64-v2"};
#else
    static const char *const cpus[] = {nullptr};
#endif
    uint64_t turn = seed + 11ULL * run;
    return (setting){
        .plain = run == 1,
        .check = run == 3,
        .gang_width = widths[turn % COUNT_OF(widths)],
        .threads = threads[turn % COUNT_OF(threads)],
        .cpu = cpus[turn % COUNT_OF(cpus)],
    };
}

failure try_seed(uint64_t seed, uint32_t runs, bool portable)
{
    outcome expected;
    failure f = {.program = generate(seed, portable, &expected)};
    module m = build_module(f.program, &f.report);
    for (uint32_t run = 0; run < runs && f.report.verdict == VERDICT_RIGHT; run++) {
        f.how = setting_for(seed, run);
        f.report = run_trial(f.program, &expected, m, &f.how);
    }
    free(m.words);
    outcome_release(&expected);
    if (f.report.verdict == VERDICT_RIGHT) {
        program_destroy(f.program);
        f.program = nullptr;
    }
    return f;
}

void describe_failure(FILE *out, const failure *f)
{
    static const char *const verdicts[] = {"right", "wrong", "refused", "crashed", "hung"};
    const setting *how = &f->how;
    fprintf(out, "seed %" PRIu64 " %s (%s", f->program->seed, verdicts[f->report.verdict],
            how->plain ? "plain" : "tuned");
    if (how->check)
        fputs(", checked", out);
    if (how->gang_width)
        fprintf(out, ", width %u", how->gang_width);
    if (how->threads > 1)
        fprintf(out, ", %u threads", how->threads);
    if (how->cpu)
        fprintf(out, ", %s", how->cpu);
    if (how->some_passes)
        fprintf(out, ", passes \"%s\"", how->passes);
    fprintf(out, "): %s\n", f->report.why);
}
