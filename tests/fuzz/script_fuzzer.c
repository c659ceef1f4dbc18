/* The AmberScript reader, without the compilers of other projects that it calls. */
#include "cli/files/shader.h"
#include "cli/job/job.h"
#include "tests/fuzz/fuzz.h"

cli_status __wrap_cli_shader_compile(cli_pool *pool, const cli_source *source, cli_shader *out)
{
    (void)source;
    out->word_count = 1;
    out->words = CLI_NEW(pool, uint32_t, out->word_count);
    return CLI_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cli_pool pool = FUZZ_POOL;
    cli_job job;
    char *text = cli_alloc(&pool, size + 1);
    /* With no slash, the files that a script names are all in the folder that does not exist. */
    for (size_t i = 0; i < size; i++)
        text[i] = data[i] == '/' ? '_' : (char)data[i];
    cli_job_from_script(&pool, "absent/fuzz.amber", text, &job);
    cli_pool_free(&pool);
    return 0;
}
