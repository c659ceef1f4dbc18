#include "tests/debug/harness.h"

#include <string.h>

static const char shader[] = "void main() {\n"
                             "    if (L % 2 == 1)\n"
                             "        a[G * 4 + L] = b[L] * 7;\n"
                             "}";

static bench *open_traced(void)
{
    bench *b = bench_open(bench_module(4, shader), (lw_kernel_params){.trace = true}, 2);
    b->buffers[1][1] = 10;
    b->buffers[1][3] = 30;
    return b;
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(shows_location_mask_operands_and_results)
{
    bench *b = open_traced();
    ck_assert_ok(bench_run(b, 1));
    ck_assert_contains(b->text, "test.comp:17: group 0,0,0 subgroup 0 mask 0x0000000f  if @");
    ck_assert_contains(b->text, "=[false true false true]\n");
    ck_assert_contains(b->text, "test.comp:18: group 0,0,0 subgroup 0 mask 0x0000000a  %");
    ck_assert_contains(b->text, "=[10 30] => [70 210]\n");
    ck_assert_contains(b->text, "; `B` %");
    ck_assert_uint_eq(b->buffers[0][3], 210);
    bench_close(b);
}

TEST(shows_only_what_the_filter_chooses)
{
    bench *b = open_traced();
    ck_assert_ok(bench_run(b, 3));
    int all = count_of(b->text, "\n");

    b->filter = (lw_trace_filter){.groups = (const uint32_t[][3]){{2, 0, 0}}, .group_count = 1};
    ck_assert_ok(bench_run(b, 3));
    ck_assert_int_eq(count_of(b->text, "\n"), all / 3);
    ck_assert_int_eq(count_of(b->text, "group 2,0,0"), all / 3);

    b->filter = (lw_trace_filter){.invocations = (const uint32_t[][3]){{7, 0, 0}}, .invocation_count = 1};
    ck_assert_ok(bench_run(b, 3));
    ck_assert_int_eq(count_of(b->text, "group 1,0,0"), count_of(b->text, "\n"));
    ck_assert_contains(b->text, "=30 => 210\n");

    b->filter = (lw_trace_filter){.every = 4};
    ck_assert_ok(bench_run(b, 3));
    ck_assert_int_eq(count_of(b->text, "\n"), (all + 3) / 4);
    bench_close(b);
}

TEST(tracing_and_checking_go_together)
{
    test_module module = bench_module(2, "void main() { uint x, y = x; a[0] = L; }");
    bench *b = bench_open(module, (lw_kernel_params){.trace = true, .check = true}, 1);
    ck_assert_ok(bench_run(b, 1));
    ck_assert_uint_eq(b->finding_count, 1);
    ck_assert_int_eq(b->findings[0].facts.kind, LW_FINDING_RACE);
    ck_assert_contains(b->text, "store.buffer");
    bench_close(b);
}
