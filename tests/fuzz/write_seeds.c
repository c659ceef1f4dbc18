/* usage: write_seeds MODULE_FOLDER CACHE_FOLDER SCRIPT...
 * Writes the modules of the scripts, and a saved cache with the code of the first few, for fuzzers to start
 * from. */
#include "cli/base/files.h"
#include "cli/job/job.h"
#include "tests/fuzz/fuzz.h"

enum { CACHED_SCRIPTS = 2, FIRST_SCRIPT = 3 };

static void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    fuzz_require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "a seed can be written");
}

int main(int argc, char **argv)
{
    lw_cache *cache;
    fuzz_require(argc > FIRST_SCRIPT && lw_cache_create(&cache) == LW_OK, "there are scripts");
    cli_pool pool = {0};
    for (int i = FIRST_SCRIPT; i < argc; i++) {
        cli_job job;
        const char *text;
        if (cli_read_text(&pool, argv[i], &text) != CLI_OK ||
            cli_job_from_script(&pool, argv[i], text, &job) != CLI_OK)
            continue;
        for (uint32_t k = 0; k < job.pipelines.count; k++) {
            const cli_shader *shader = job.pipelines.items[k]->shader;
            write_file(cli_format(&pool, "%s/%016llx", argv[1], (unsigned long long)shader->hash),
                       shader->words, shader->word_count * sizeof *shader->words);
            lw_kernel *kernel = nullptr;
            if (i < FIRST_SCRIPT + CACHED_SCRIPTS && k == 0)
                lw_kernel_create(fuzz_context(),
                                 &(lw_kernel_params){shader->words, shader->word_count, .cache = cache},
                                 &kernel);
            lw_kernel_destroy(&kernel);
        }
    }
    size_t size = lw_cache_save(cache, nullptr, 0);
    void *saved = cli_alloc(&pool, size);
    write_file(cli_format(&pool, "%s/saved", argv[2]), saved, lw_cache_save(cache, saved, size));
    lw_cache_destroy(&cache);
    cli_pool_free(&pool);
    return 0;
}
