/* The cache folder and lw_cache. */
#include "tests/support/kernels.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *in_folder(const char *name)
{
    char *path;
    ck_assert_int_gt(asprintf(&path, "%s/%s", test_folder(), name), 0);
    return test_keep(path);
}

/* Counts the files in the default folder, and gives the path of the first. */
static size_t list_entries(const char **first)
{
    glob_t found = {0};
    glob(in_folder("lanewise/*/*"), 0, nullptr, &found);
    size_t count = found.gl_pathc;
    if (first && count)
        *first = test_keep(strdup(found.gl_pathv[0]));
    globfree(&found);
    return count;
}

/* Runs the ramp in a new context, and says whether its code came from a cache. */
static bool hits(lw_context_params context, lw_kernel_params params)
{
    lw_kernel *kernel = test_kernel(test_context(context), test_ramp, params);
    test_check_ramp(kernel, 3);
    return lw_kernel_describe(kernel).from_cache;
}

static bool hits_by_default(void)
{
    return hits((lw_context_params){0}, (lw_kernel_params){0});
}

static void write_file(const char *path, const void *data, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    ck_assert_int_eq(write(file, data, size), size);
    close(file);
}

TEST(a_second_context_finds_the_code_in_private_files)
{
    ck_assert(!hits_by_default());
    ck_assert(hits_by_default());
    const char *entry;
    struct stat status;
    ck_assert_uint_eq(list_entries(&entry), 1);
    ck_assert(stat(entry, &status) == 0 && (status.st_mode & ALLPERMS) == (S_IRUSR | S_IWUSR));
    ck_assert(stat(in_folder("lanewise"), &status) == 0 && (status.st_mode & ALLPERMS) == S_IRWXU);
    ck_assert_int_eq(chmod(entry, S_IRUSR | S_IWUSR | S_IWOTH), 0);
    ck_assert(!hits_by_default());
}

TEST(every_option_is_part_of_the_key)
{
    static const lw_spec one = {0, 1}, two = {0, 2};
    const lw_kernel_params options[] = {
        {0},
        {.plain = true},
        {.check = true},
        {.gang_width = 4},
        {.subgroup_size = 8},
        {.passes = ""},
        {.specs = &one, .spec_count = 1},
        {.specs = &two, .spec_count = 1},
    };
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; i < TEST_COUNT(options); i++)
            ck_assert_int_eq(hits((lw_context_params){0}, options[i]), round);
#ifdef __x86_64__
    if (strcmp(lw_context_describe(test_context((lw_context_params){0}))->cpu, "x86-64-v2") != 0)
        ck_assert(!hits((lw_context_params){.cpu = "x86-64-v2"}, options[0]));
#endif
}

TEST_EACH(the_cache_can_be_switched_off, 3)
{
    ck_assert(!hits((lw_context_params){.no_cache = true}, (lw_kernel_params){0}));
    setenv("LANEWISE_CACHE", (const char *[]){"off", "0", "False"}[_i], 1);
    ck_assert(!hits_by_default());
    ck_assert_ptr_null(lw_context_describe(test_context((lw_context_params){0}))->cache_dir);
    ck_assert_uint_eq(list_entries(nullptr), 0);
}

TEST(a_damaged_entry_is_a_miss_and_is_replaced)
{
    const char *entry;
    size_t size;
    hits_by_default();
    list_entries(&entry);
    uint8_t *bytes = test_read_file(entry, &size);
    lw_context *context = test_context((lw_context_params){0});
    lw_kernel_params params = test_params(test_glsl(test_ramp), (lw_kernel_params){.cached_only = true});
    lw_kernel *kernel;
    for (size_t at = 0; at < size; at += at < 128 ? 1 : 61) {
        write_file(entry, bytes, at);
        ck_assert_int_eq(lw_kernel_create(context, &params, &kernel), LW_UNSUPPORTED);
        bytes[at] ^= 1;
        write_file(entry, bytes, size);
        ck_assert_int_eq(lw_kernel_create(context, &params, &kernel), LW_UNSUPPORTED);
        bytes[at] ^= 1;
    }
    ck_assert(!hits_by_default());
    ck_assert(hits_by_default());
}

TEST(a_sound_entry_under_another_name_is_a_miss)
{
    const char *entry, *other;
    size_t size;
    test_kernel(test_context((lw_context_params){0}), TEST_HEAD "void main() {}", (lw_kernel_params){0});
    list_entries(&other);
    void *bytes = test_read_file(other, &size);
    unlink(other);
    hits_by_default();
    list_entries(&entry);
    write_file(entry, bytes, size);
    ck_assert(!hits_by_default());
}

TEST(a_missing_folder_is_made_and_an_impossible_one_is_ignored)
{
    const lw_context_params missing = {.cache_dir = in_folder("not/yet/there")};
    const lw_context_params impossible = {.cache_dir = in_folder("file/below")};
    write_file(in_folder("file"), "text", 4);
    for (int round = 0; round < 2; round++) {
        ck_assert_int_eq(hits(missing, (lw_kernel_params){0}), round);
        ck_assert(!hits(impossible, (lw_kernel_params){0}));
    }
    ck_assert_str_eq(test_read_file(in_folder("file"), nullptr), "text");
}

TEST(a_limit_on_file_size_does_not_end_the_process)
{
    lw_context *context = test_context((lw_context_params){0});
    lw_kernel_params params = test_params(test_glsl(test_ramp), (lw_kernel_params){0});
    lw_kernel *kernel;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max});
    lw_status status = lw_kernel_create(context, &params, &kernel);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_ok(status);
    lw_kernel_destroy(&kernel);
    ck_assert_uint_eq(list_entries(nullptr), 0);
}

TEST(a_full_shelf_loses_its_oldest_entries_and_no_other_file)
{
    enum { OLD_ENTRIES = 6, MEGABYTE = 1 << 20 };
    const char *entry;
    char old[OLD_ENTRIES + 1][PATH_MAX];
    hits_by_default();
    list_entries(&entry);
    unlink(entry);
    int shelf = (int)(strrchr(entry, '/') - entry);
    for (int i = 0; i <= OLD_ENTRIES; i++) {
        snprintf(old[i], PATH_MAX, i ? "%.*s/%032x" : "%.*s/notes%d.txt", shelf, entry, i);
        write_file(old[i], "", 0);
        ck_assert_int_eq(truncate(old[i], MEGABYTE), 0);
        ck_assert_int_eq(utimensat(AT_FDCWD, old[i], (struct timespec[]){{i, 0}, {i, 0}}, 0), 0);
    }
    ck_assert(!hits_by_default());
    ck_assert(hits_by_default());
    for (int i = 0; i <= OLD_ENTRIES; i++)
        ck_assert_int_eq(access(old[i], F_OK) == 0, i == 0 || i > OLD_ENTRIES - 3);
}

TEST(processes_share_one_folder)
{
    enum { PROCESSES = 4, KERNELS = 5 };
    test_module module = test_glsl(test_ramp);
    pid_t children[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        if ((children[i] = fork()))
            continue;
        lw_context *context = test_context((lw_context_params){.threads = 1});
        for (uint32_t k = 0; k < KERNELS; k++)
            test_check_ramp(
                test_kernel(context, nullptr, test_params(module, (lw_kernel_params){.gang_width = 4U << k})),
                3);
        _exit(0);
    }
    for (int i = 0; i < PROCESSES; i++)
        ck_assert_int_eq(test_wait(children[i]), 0);
    ck_assert_uint_eq(list_entries(nullptr), KERNELS);
    for (uint32_t k = 0; k < KERNELS; k++)
        ck_assert(hits((lw_context_params){0}, (lw_kernel_params){.gang_width = 4U << k}));
}

TEST(a_memory_cache_saves_and_loads_whole_entries)
{
    const lw_context_params off = {.no_cache = true};
    lw_cache *cache;
    ck_assert_ok(lw_cache_create(&cache));
    for (int round = 0; round < 4; round++)
        ck_assert_int_eq(hits(off, (lw_kernel_params){.cache = cache, .plain = round % 2}), round >= 2);
    size_t size = lw_cache_save(cache, nullptr, 0);
    uint8_t *bytes = (uint8_t *)test_keep(malloc(size + 1)) + 1;
    size_t first = lw_cache_save(cache, bytes, size - 1);
    ck_assert(first > 0 && first < size - 1);
    ck_assert_uint_eq(lw_cache_save(cache, bytes, size), size);
    lw_cache_destroy(&cache);

    for (int damaged = 0; damaged < 2; damaged++) {
        bytes[first - 1] ^= damaged;
        ck_assert_ok(lw_cache_create(&cache));
        ck_assert_ok(lw_cache_load(cache, bytes, size));
        ck_assert_int_eq(hits(off, (lw_kernel_params){.cache = cache}) +
                             hits(off, (lw_kernel_params){.cache = cache, .plain = true}),
                         2 - damaged);
        lw_cache_destroy(&cache);
    }
}
