/* What the Check suites share. Tests register themselves, and each runs in a process of its own:
 *
 *     TEST(adds_one) { ck_assert_int_eq(1 + 1, 2); }
 *     TEST_EACH(holds_at_every_width, LW_COUNT(widths)) { ... widths[_i] ... }
 *
 * `build/test_FOLDER WORD` runs the tests with WORD in their name or file. CK_FORK=no suits a debugger.
 * LW_SOURCE_DIR and LW_BUILD_DIR are string constants. */
#ifndef LW_TEST_H
#define LW_TEST_H

#include "lanewise.h"

#include <check.h>

void test_register(const TTest *test, int count);

#define TEST_EACH(name, count)                                                                               \
    static void name(int _i);                                                                                \
    [[gnu::constructor]] static void register_##name(void)                                                   \
    {                                                                                                        \
        static const TTest test = {#name, name, __FILE__, __LINE__};                                         \
        test_register(&test, (int)(count));                                                                  \
    }                                                                                                        \
    static void name([[maybe_unused]] int _i)
#define TEST(name) TEST_EACH(name, 1)

#define ck_assert_ok(call) ck_assert_msg((call) == LW_OK, "%s: %s", #call, lw_last_error())

/* An empty folder for this test, removed when the program ends. The user's cache folder is inside it. */
const char *test_folder(void);

/* The words are valid until the test ends. */
typedef struct test_module {
    const uint32_t *words;
    size_t word_count;
} test_module;

/* These fail the test, with the compiler's message, if the text is wrong. They target Vulkan 1.3. */
test_module test_glsl(const char *source);
/* With the source and its lines in the module, under the name "test.comp". */
test_module test_glsl_debug(const char *source);
test_module test_assembly(const char *text);

/* A whole file, with a zero after it, valid until the test ends. A relative path starts at the project's
 * root. `size` may be NULL. */
void *test_read_file(const char *path, size_t *size);
/* Frees `memory` when the test ends, and returns it. */
void *test_keep(void *memory);
/* The same for any object. The last one given is cleaned up first. */
void *test_defer(void (*clean_up)(void *object), void *object);

#endif
