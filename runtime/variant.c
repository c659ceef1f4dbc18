#include "runtime/variant.h"

#include "frontend/library/image_key.h"
#include "runtime/cache/cache.h"
#include "runtime/context.h"
#include "runtime/debug/debug.h"
#include "runtime/error.h"
#include "runtime/guard.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct build {
    const char *folder;
    const lw_request *request;
    uint32_t image_count;
    lw_variant *variant;
    lw_arena scratch;
    lw_entry *entry;
    lw_trap trap;
} build;

static bool is_watched(const lw_kernel_params *params)
{
    return params->on_dump || params->on_remark;
}

static lw_entry *find_cached(const build *b, const lw_digest *key)
{
    const lw_kernel_params *params = b->request->params;
    if (is_watched(params))
        return nullptr;
    lw_entry *entry = params->cache ? lw_cache_find(params->cache, key) : nullptr;
    b->variant->from_given_cache = entry != nullptr;
    return entry || !b->folder ? entry : lw_folder_find(b->folder, key);
}

static lw_entry *compile(build *b, const lw_digest *key)
{
    if (b->request->params->cached_only)
        lw_fail(&b->trap, LW_UNSUPPORTED, "the kernel is in no cache");
    lw_code code = {0};
    lw_generate(b->request, lw_optimize(b->request, b->variant->program.fn), &code);
    lw_entry *entry = lw_entry_create(key, &code);
    if (!entry)
        lw_fail(&b->trap, LW_OUT_OF_MEMORY, "out of memory");
    if (b->folder)
        lw_folder_add(b->folder, entry);
    return entry;
}

/* The pages are never writable and executable at once. */
static void load(build *b)
{
    lw_variant *variant = b->variant;
    size_t size = b->entry->image_bytes;
    char *code =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (code == MAP_FAILED)
        lw_fail(&b->trap, LW_OUT_OF_MEMORY, "out of memory");
    variant->code = (lw_range){code, size};
    memcpy(code, b->entry->image, size);
    __builtin___clear_cache(code, code + size);
    if (mprotect(code, size, PROT_READ | PROT_EXEC) != 0)
        lw_fail(&b->trap, errno == ENOMEM ? LW_OUT_OF_MEMORY : LW_UNSUPPORTED,
                "cannot make code executable: %s", strerrordesc_np(errno));
    variant->facts = b->entry->facts;
    variant->entry = (lw_entry_fn *)(code + variant->facts.entry);

    const lw_reflection *reflection = &variant->program.reflection;
    uint64_t hash;
    memcpy(&hash, &b->entry->key, sizeof hash);
    lw_perf_name(code, size, reflection->function ? reflection->function->name : reflection->entry, hash);
}

static void run_stages(void *user)
{
    build *b = user;
    const lw_request *request = b->request;
    const lw_kernel_params *params = request->params;
    lw_variant *variant = b->variant;

    lw_read(request, &variant->arena, &b->scratch, &variant->program);
    if (request->reflect_only ||
        (variant->program.needs_image_keys && !request->images && !is_watched(params)))
        return;
    if (params->check || params->trace)
        lw_instrument(request, &variant->arena, &variant->program);
    if (request->images)
        variant->images = lw_copy(&variant->arena, request->images, b->image_count * sizeof *request->images);

    const lw_digest key = lw_entry_key(request, b->image_count);
    b->entry = find_cached(b, &key);
    variant->from_cache = b->entry != nullptr;
    if (!b->entry)
        b->entry = compile(b, &key);
    if (params->cache)
        lw_cache_add(params->cache, b->entry);
    load(b);
}

lw_status lw_variant_create(const lw_context *context, const lw_request *request, uint32_t image_count,
                            lw_variant **out)
{
    lw_variant *variant = *out = aligned_alloc(LW_APART, sizeof *variant);
    if (!variant)
        return lw_out_of_memory();
    build b = {
        .folder = context->cache_folder, .request = request, .image_count = image_count, .variant = variant};
    b.scratch.trap = &b.trap;
    *variant = (lw_variant){.large = request->large, .arena.trap = &b.trap};

    lw_status status = lw_guarded(&b.trap, run_stages, &b);
    variant->program.fn = nullptr;
    variant->arena.trap = nullptr;
    lw_arena_free(&b.scratch);
    free(b.entry);
    if (status != LW_OK) {
        lw_variant_destroy(variant);
        *out = nullptr;
    }
    return status;
}

void lw_variant_destroy(lw_variant *variant)
{
    if (!variant)
        return;
    if (variant->code.data)
        munmap(variant->code.data, variant->code.size);
    lw_arena_free(&variant->arena);
    free(variant);
}
