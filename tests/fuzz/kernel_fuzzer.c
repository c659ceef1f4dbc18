/* A module's whole way, from reading to a dispatch. No sanitizer sees into generated code, so each binding
 * ends at a page that faults, and follows bytes that must not change. */
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <sys/mman.h>

enum {
    MAX_BINDINGS = 16,
    PAGE = 64 << 10,
    SIDE = 4,
    BOUND_BYTES = 16 * SIDE * SIDE * SIDE,
    MARK = 0xa5,
    TIMEOUT_MS = 20
};

/* Sizes of a gigabyte and more would land beyond the fences, so these are as wide as 32-bit offsets reach. */
static const size_t fence = (size_t)1 << 32;

static uint8_t *page_of(uint32_t binding)
{
    static uint8_t *pages[MAX_BINDINGS];
    if (!pages[binding]) {
        uint8_t *area =
            mmap(nullptr, 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        fuzz_require(area != MAP_FAILED && mprotect(area + fence, PAGE, PROT_READ | PROT_WRITE) == 0,
                     "memory can be had");
        pages[binding] = area + fence;
    }
    return pages[binding];
}

static lw_image image_for(const lw_binding_info *info, void *data)
{
    const char *name = info->texel == LW_SCALAR_U32   ? "R32_UINT"
                       : info->texel == LW_SCALAR_I32 ? "R32_SINT"
                                                      : "R32G32B32A32_SFLOAT";
    const lw_format_info *format = lw_format_describe(info->format);
    format = format ? format : lw_format_named(name);
    const lw_level level = {0, format->bytes * SIDE * SIDE, format->bytes * SIDE, SIDE, SIDE, 1};
    return (lw_image){data, BOUND_BYTES, format->format, SIDE, 1, .levels = {level}};
}

static void dispatch(lw_kernel *kernel, const uint8_t *noise, size_t noise_size)
{
    static const lw_sampler sampler = {.mag_filter = 1};
    const lw_reflection *reflection = lw_kernel_reflect(kernel);
    uint32_t count = reflection->binding_count < MAX_BINDINGS ? reflection->binding_count : MAX_BINDINGS;
    lw_binding bindings[MAX_BINDINGS];
    lw_image images[MAX_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        const lw_binding_info *info = &reflection->bindings[i];
        uint8_t *data = (uint8_t *)memset(page_of(i), MARK, PAGE) + PAGE - BOUND_BYTES;
        memcpy(data, noise, noise_size < BOUND_BYTES ? noise_size : BOUND_BYTES);
        images[i] = image_for(info, data);
        bindings[i] = info->layout
                          ? (lw_binding){info->set, info->binding, data, .size = BOUND_BYTES}
                          : (lw_binding){info->set, info->binding, .image = &images[i], .sampler = &sampler};
    }
    const lw_dispatch_params params = {
        .groups = {3, 2, 1},
        .bindings = bindings,
        .binding_count = count,
        .push = noise,
        .push_size = (uint32_t)(noise_size % LW_MAX_PUSH_BYTES),
        .timeout_ms = TIMEOUT_MS,
    };
    fuzz_require(lw_dispatch(kernel, &params) != LW_INTERNAL, "an accepted module runs");
    for (uint32_t i = 0; i < count; i++)
        fuzz_require(page_of(i)[0] == MARK && !memcmp(page_of(i), page_of(i) + 1, PAGE - BOUND_BYTES - 1),
                     "only bound memory is written");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { GENERATOR_BYTE = 8 };
    /* The header's generator number means nothing to the reader, so it chooses the mode. */
    unsigned mode = size > GENERATOR_BYTE ? data[GENERATOR_BYTE] : 0;
    const lw_kernel_params params = {
        .words = (const void *)data,
        .word_count = size / sizeof(uint32_t),
        .gang_width = mode & 3 ? 2U << (mode & 3) : 0,
        .plain = (mode & 0x30) == 0x30,
        .check = (mode & 0xc0) == 0xc0,
    };
    lw_kernel *kernel;
    fuzz_require(lw_kernel_create(fuzz_context(), &params, &kernel) != LW_INTERNAL,
                 "a bad module is refused as such");
    if (kernel)
        dispatch(kernel, data, size);
    lw_kernel_destroy(&kernel);
    return 0;
}
