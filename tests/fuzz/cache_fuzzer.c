/* Saved caches. Files in the cache folder pass the same checks. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lw_cache *cache;
    fuzz_require(lw_cache_create(&cache) == LW_OK && lw_cache_load(cache, data, size) == LW_OK,
                 "damage is skipped");
    size_t kept = lw_cache_save(cache, nullptr, 0);
    fuzz_require(kept <= size, "nothing is made up");
    void *saved = malloc(kept + 1);
    fuzz_require(lw_cache_save(cache, saved, kept) == kept, "the size was right");
    free(saved);
    lw_cache_destroy(&cache);
    return 0;
}
