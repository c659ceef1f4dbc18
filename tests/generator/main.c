/* The long search for miscompiles. */
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "tests/generator/generate.h"
#include "tests/generator/search.h"

static const char usage_text[] =
    "usage: generate FIRST [COUNT] [OPTIONS]\n"
    "Runs the shaders of COUNT seeds, and compares each with the generator's own interpreter.\n"
    "  --runs N      ways to run each shader: tuned, plain, tuned, checked, tuned... (default 3)\n"
    "  --shrink DIR  make each failure small, and save it as DIR/SEED.amber\n"
    "  --print       write each seed's script to stdout instead of running it\n"
    "  --portable    rely only on Vulkan and subgroups of 8, so that the scripts suit other drivers\n";

typedef struct options {
    uint64_t first, count, runs;
    const char *folder;
    bool print, portable;
} options;

[[noreturn]] static void refuse(void)
{
    fputs(usage_text, stderr);
    exit(2);
}

static uint64_t parse_count(const char *text)
{
    char *end;
    uint64_t parsed = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end)
        refuse();
    return parsed;
}

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"runs", required_argument, nullptr, 'r'},
        {"shrink", required_argument, nullptr, 's'},
        {"print", no_argument, nullptr, 'p'},
        {"portable", no_argument, nullptr, 'v'},
        {0},
    };
    options o = {.count = 1, .runs = 3};
    for (int letter; (letter = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
        if (letter == '?')
            refuse();
        o.runs = letter == 'r' ? parse_count(optarg) : o.runs;
        o.folder = letter == 's' ? optarg : o.folder;
        o.print |= letter == 'p';
        o.portable |= letter == 'v';
    }
    if (optind == argc || argc - optind > 2 || o.runs == 0 || o.runs > UINT32_MAX)
        refuse();
    o.first = parse_count(argv[optind]);
    if (optind + 1 < argc)
        o.count = parse_count(argv[optind + 1]);
    return o;
}

static void print_seed(uint64_t seed, bool portable)
{
    outcome expected;
    program *p = generate(seed, portable, &expected);
    write_script(stdout, p, &(setting){0});
    outcome_release(&expected);
    program_destroy(p);
}

static void save_shrunk(failure *f, const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%" PRIu64 ".amber", folder, f->program->seed);
    FILE *file = fopen(path, "w");
    if (file) {
        shrink(f);
        write_script(file, f->program, &f->how);
    }
    if (!file || fclose(file) != 0) {
        perror(path);
        exit(2);
    }
    printf("  shrunk to %s: ", path);
    describe_failure(stdout, f);
}

int main(int argc, char **argv)
{
    options o = parse_options(argc, argv);
    uint64_t failed = 0;
    for (uint64_t done = 0; done < o.count; done++) {
        if (o.print) {
            print_seed(o.first + done, o.portable);
            continue;
        }
        failure f = try_seed(o.first + done, (uint32_t)o.runs, o.portable);
        if (f.program) {
            failed++;
            describe_failure(stdout, &f);
            if (o.folder)
                save_shrunk(&f, o.folder);
            program_destroy(f.program);
        }
        if ((done + 1) % 100 == 0 || done + 1 == o.count)
            printf("%" PRIu64 " shaders run, %" PRIu64 " failed\n", done + 1, failed);
    }
    return failed != 0;
}
