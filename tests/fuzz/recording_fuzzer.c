/* Recordings. A zip file's checksums would stop nearly every change, so an input that is no zip file is taken
 * as the index, a zero byte and one array, and packed here. */
#include "cli/compare/results.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <zip.h>

static void add(zip_t *zip, const char *name, const uint8_t *bytes, size_t size)
{
    zip_int64_t index = zip_file_add(zip, name, zip_source_buffer(zip, bytes, size, false), 0);
    zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0);
}

static const uint8_t *pack(cli_pool *pool, const uint8_t *data, size_t *size)
{
    size_t index_size = strnlen((const char *)data, *size), array_start = index_size + (index_size < *size);
    zip_source_t *file = zip_source_buffer_create(nullptr, 0, false, nullptr);
    zip_t *zip = zip_open_from_source(file, ZIP_TRUNCATE, nullptr);
    zip_source_keep(file);
    add(zip, "recording.json", data, index_size);
    add(zip, "a.npy", data + array_start, *size - array_start);
    zip_stat_t status;
    fuzz_require(zip_close(zip) == 0 && zip_source_stat(file, &status) == 0 && zip_source_open(file) == 0,
                 "it packs");
    uint8_t *bytes = cli_alloc(pool, status.size);
    *size = (size_t)zip_source_read(file, bytes, status.size);
    zip_source_close(file);
    zip_source_free(file);
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cli_pool pool = FUZZ_POOL;
    cli_results results;
    if (size > 0 && data[0] != 'P')
        data = pack(&pool, data, &size);
    cli_recording_read(&pool, data, size, &results);
    cli_pool_free(&pool);
    return 0;
}
