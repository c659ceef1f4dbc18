/* The main function of every Check suite. */
#include "tests/support/test.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TESTS = 4096, TIMEOUT_SECONDS = 300, OPEN_FOLDERS = 16 };

static struct {
    const TTest *test;
    int count;
} tests[MAX_TESTS];
static size_t test_count;

static char root[] = P_tmpdir "/lanewise-test-XXXXXX";
static char folder[sizeof root + sizeof "/XXXXXX"];

static struct kept {
    struct kept *next;
    void (*clean_up)(void *object);
    void *object;
} *kept;

void test_register(const TTest *test, int count)
{
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count].test = test;
    tests[test_count++].count = count;
}

const char *test_folder(void)
{
    return folder;
}

void *test_defer(void (*clean_up)(void *object), void *object)
{
    struct kept *entry = malloc(sizeof *entry);
    if (!entry || !object)
        abort();
    *entry = (struct kept){kept, clean_up, object};
    kept = entry;
    return object;
}

void *test_keep(void *memory)
{
    return test_defer(free, memory);
}

void *test_read_file(const char *path, size_t *size)
{
    char full[PATH_MAX];
    snprintf(full, sizeof full, "%s%s", path[0] == '/' ? "" : LW_SOURCE_DIR "/", path);
    FILE *file = fopen(full, "rb");
    ck_assert_msg(file, "cannot open %s", full);
    ck_assert_int_eq(fseek(file, 0, SEEK_END), 0);
    size_t length = (size_t)ftell(file);
    ck_assert_int_eq(fseek(file, 0, SEEK_SET), 0);
    char *data = test_keep(calloc(length + 1, 1));
    ck_assert_uint_eq(fread(data, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return data;
}

static void set_up(void)
{
    snprintf(folder, sizeof folder, "%s/XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(folder));
    setenv("XDG_CACHE_HOME", folder, 1);
    unsetenv("LANEWISE_CACHE");
}

static void tear_down(void)
{
    while (kept) {
        struct kept *entry = kept;
        kept = entry->next;
        entry->clean_up(entry->object);
        free(entry);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    if (!mkdtemp(root)) {
        perror(root);
        return EXIT_FAILURE;
    }
    const char *word = argc > 1 ? argv[1] : "";
    Suite *suite = suite_create(basename(argv[0]));
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(all, set_up, tear_down);
    for (size_t i = 0; i < test_count; i++)
        if (strstr(tests[i].test->name, word) || strstr(basename(tests[i].test->file), word))
            tcase_add_loop_test(all, tests[i].test, 0, tests[i].count);
    suite_add_tcase(suite, all);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
