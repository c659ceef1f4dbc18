/* What a finding says, and when the checker is on. */
#include "tests/debug/harness.h"

#include <stdlib.h>
#include <string.h>

static bench *open_checked(uint32_t group_size, const char *body)
{
    return bench_open(bench_module(group_size, body), (lw_kernel_params){.check = true}, 2);
}

TEST(a_site_is_reported_once_with_its_first_invocation_and_a_count)
{
    bench *b = open_checked(100, "void main() {\n b[G * 100 + L] = 1;\n}");
    ck_assert_ok(bench_run(b, 12));
    ck_assert_uint_eq(b->finding_count, 1);
    const kept_finding *found = &b->findings[0];
    ck_assert_uint_eq(found->facts.count, 1200 - BUFFER_WORDS);
    ck_assert_int_eq(found->facts.set, 0);
    ck_assert_int_eq(found->facts.binding, 1);
    ck_assert_uint_eq(found->facts.offset, 4 * BUFFER_WORDS);
    ck_assert_uint_eq(found->facts.size, 4);
    ck_assert_uint_eq(found->facts.event.group[0], 10);
    ck_assert_uint_eq(found->facts.event.local[0], 24);
    ck_assert_uint_eq(found->line, BODY_LINE + 1);
    ck_assert_str_eq(found->object, "B");
    ck_assert_uint_eq(b->buffers[1][BUFFER_WORDS - 1], 1);
    ck_assert_uint_eq(b->buffers[2][0], 0);
    bench_close(b);
}

TEST(a_race_names_both_accesses)
{
    bench *b = open_checked(8, "void main() {\n"
                               "    if (G == 1 && L == 3) b[5] = 1;\n"
                               "    if (G == 4 && L == 6) a[0] = b[5];\n"
                               "}");
    ck_assert_ok(bench_run(b, 6));
    ck_assert_uint_eq(b->finding_count, 1);
    const kept_finding *found = &b->findings[0];
    ck_assert_uint_eq(found->facts.offset, 20);
    ck_assert_uint_eq(found->line, BODY_LINE + 2);
    ck_assert_uint_eq(found->facts.event.group[0], 4);
    ck_assert_uint_eq(found->facts.event.local[0], 6);
    ck_assert_uint_eq(found->other_line, BODY_LINE + 1);
    ck_assert_uint_eq(found->facts.other.group[0], 1);
    ck_assert_uint_eq(found->facts.other.local[0], 3);
    bench_close(b);
}

TEST(a_read_only_binding_races_where_it_aliases_a_written_one)
{
    bench *b = open_checked(8, "void main() { a[L] = b[L + 1]; }");
    ck_assert_ok(bench_run(b, 1));
    ck_assert_uint_eq(b->finding_count, 0);
    b->bindings[1].data = b->buffers[0];
    ck_assert_ok(bench_run(b, 1));
    ck_assert_uint_eq(b->finding_count, 1);
    ck_assert_int_eq(b->findings[0].facts.kind, LW_FINDING_RACE);
    bench_close(b);
}

TEST(one_instruction_gives_one_finding)
{
    bench *b =
        open_checked(1, "layout(binding = 1) buffer M { mat4 m[]; };\nvoid main() { m[100] = mat4(1); }");
    ck_assert_ok(bench_run(b, 1));
    ck_assert_uint_eq(b->finding_count, 1);
    bench_close(b);
}

TEST(barriers_at_different_places_are_divergent)
{
    bench *b = open_checked(64, "void main() { if (L < 32) barrier(); else barrier(); }");
    ck_assert_ok(bench_run(b, 1));
    ck_assert_uint_ge(b->finding_count, 1);
    ck_assert_contains(b->text, "only 32 of the workgroup's 64");
    bench_close(b);
}

TEST(a_long_chain_of_workgroups_stays_ordered)
{
    bench *b = open_checked(
        1, "void main() { while (atomicOr(c[0], 0) != G) {} memoryBarrierBuffer();\n"
           "a[G % 1000] += b[0]; if (G == 0) b[0] = 1; memoryBarrierBuffer(); atomicAdd(c[0], 1); }");
    ck_assert_ok(bench_run(b, 30000));
    ck_assert_msg(!b->finding_count, "%s", b->text);
    ck_assert_uint_eq(b->buffers[0][999], 30);
    bench_close(b);
}

TEST_EACH(the_environment_turns_checking_on, 2)
{
    setenv("LANEWISE_CHECK", _i ? "1" : "off", 1);
    bench *b = bench_open(bench_module(2, "void main() { a[0] = L; }"), (lw_kernel_params){0}, 1);
    unsetenv("LANEWISE_CHECK");
    ck_assert_ok(bench_run(b, 1));
    ck_assert_uint_eq(b->finding_count, _i);
    bench_close(b);
}

static void count_hooks(void *user, const char *stage, const char *text)
{
    if (!strcmp(stage, "shapes"))
        *(bool *)user = strstr(text, "hook");
}

TEST_EACH(only_a_checked_kernel_has_hooks, 2)
{
    bool has_hooks = !_i;
    lw_kernel_params params = {.check = _i, .on_dump = count_hooks, .user = &has_hooks};
    bench_close(bench_open(bench_module(8, "void main() { uint x; a[L] = x / b[L] << c[L]; barrier(); }"),
                           params, 1));
    ck_assert_int_eq(has_hooks, _i);
}
