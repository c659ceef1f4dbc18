#include "cli/files/array.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cli_pool pool = FUZZ_POOL;
    cli_array array;
    /* The copy lets the sanitizer see whether all of the array's bytes exist. */
    if (cli_npy_read(&pool, data, size, &array) == CLI_OK && array.size)
        memcpy(cli_alloc(&pool, array.size), array.data, array.size);
    cli_pool_free(&pool);
    return 0;
}
