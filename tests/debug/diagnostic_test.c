#include "frontend/debug/diagnostic.h"
#include "tests/support/test.h"

#include <string.h>

static const char *render(const lw_loc *loc)
{
    lw_trap trap;
    lw_arena arena = {.trap = &trap};
    lw_text text = {.arena = &arena};
    lw_append_backtrace(&text, loc, "here");
    char *copy = test_keep(strdup(text.chars));
    lw_arena_free(&arena);
    return copy;
}

TEST_EACH(underlines_the_range_however_the_file_was_saved, 3)
{
    static const char *const sources[] = {
        "let x = y;\n    call();\n", "\xef\xbb\xbflet x = y;\r\n    call();\r\n", "let x = y;\n\tcall();"};
    lw_loc caller = {{"main", "a.rs", .line = 2}, .source = sources[_i]};
    lw_loc loc = {{"inner", "a.rs", 1, 5, 1, 10}, .source = sources[_i], .caller = &caller};
    ck_assert_str_eq(render(&loc), "  --> a.rs:1:5 in inner\n"
                                   " 1 | let x = y;\n"
                                   "   |     ^^^^^ here\n"
                                   "  ::: called by main at a.rs:2\n"
                                   " 2 |     call();\n"
                                   "   |     ^^^^^^^\n");
}

TEST(underlines_every_line_of_a_range)
{
    lw_loc loc = {{"f", "a.rs", 1, 5, 2, 5}, .source = "x = g(1,\n  2); y\n"};
    ck_assert_str_eq(render(&loc), "  --> a.rs:1:5 in f\n"
                                   " 1 | x = g(1,\n"
                                   "   |     ^^^^\n"
                                   " 2 |   2); y\n"
                                   "   |   ^^ here\n");
}

TEST(counts_columns_in_characters)
{
    lw_loc loc = {{"f", "a.rs", 1, 5, 1, 6}, .source = "\xc3\xa9 = \xcf\x80;"};
    ck_assert_ptr_nonnull(strstr(render(&loc), "\n   |     ^ here\n"));
}

TEST(shows_the_place_alone_when_the_line_is_not_at_hand)
{
    lw_loc loc = {{"f", "a.rs", 9, 2, 9, 4}, .source = "short\n"};
    ck_assert_str_eq(render(&loc), "  --> a.rs:9:2 in f\n   = here\n");
}

TEST(lets_no_control_character_through)
{
    lw_loc loc = {{"f\x1b[2J", "a\n.rs", .line = 1}, .source = "x\x1b[0m\a"};
    ck_assert_str_eq(render(&loc), "  --> a?.rs:1 in f?[2J\n 1 | x?[0m?\n   | ^^^^^^ here\n");
}

TEST(shows_part_of_a_very_long_line)
{
    static char source[100000];
    memset(source, '\t', sizeof source - 1);
    memcpy(source + 50000, "fault", sizeof "fault" - 1);
    const char *text = render(&(lw_loc){{"f", "a.rs", 1, 50001, 1, 50006}, .source = source});
    const char *line = strchr(text, '\n'), *marks = strchr(line + 1, '\n');
    ck_assert_int_eq(strstr(line, "fault") - line, strstr(marks, " ^^^^^ here") + 1 - marks);
    ck_assert_uint_lt(strlen(text), 1500);
}
