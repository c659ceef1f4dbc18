/* The SPIR-V reader alone, which is a hundred times as quick as a whole compile. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const lw_kernel_params params = {.words = (const void *)data, .word_count = size / sizeof(uint32_t)};
    const lw_reflection *reflection;
    fuzz_require(lw_reflect(fuzz_context(), &params, &reflection) != LW_INTERNAL,
                 "a bad module is refused as such");
    lw_reflection_destroy(&reflection);
    return 0;
}
