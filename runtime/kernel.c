#include "runtime/kernel.h"

#include "frontend/library/image_key.h"
#include "runtime/context.h"
#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

static bool is_width(uint32_t width)
{
    return width == 0 ||
           (width >= LW_MIN_SUBGROUP_SIZE && width <= LW_MAX_SUBGROUP_SIZE && !(width & (width - 1)));
}

static lw_status check_params(const lw_kernel_params *params)
{
    if (!params || !params->words)
        return lw_error(LW_INVALID, "no module was given");
    if (params->word_count > LW_MAX_MODULE_WORDS)
        return lw_error(LW_UNSUPPORTED, "the module's %zu words are more than the limit of %d",
                        params->word_count, LW_MAX_MODULE_WORDS);
    if (!is_width(params->subgroup_size) || !is_width(params->gang_width))
        return lw_error(LW_INVALID, "the %s is %u, not a power of two from %d to %d",
                        is_width(params->gang_width) ? "subgroup size" : "gang width",
                        is_width(params->gang_width) ? params->subgroup_size : params->gang_width,
                        LW_MIN_SUBGROUP_SIZE, LW_MAX_SUBGROUP_SIZE);
    if ((params->spec_count && !params->specs) || (params->import_count && !params->imports))
        return lw_error(LW_INVALID, "`specs` or `imports` is NULL, though its count is not 0");
    for (uint32_t i = 0; i < params->import_count; i++)
        if (!params->imports[i].name || !params->imports[i].function)
            return lw_error(LW_INVALID, "import %u lacks its name or its function", i);
    return LW_OK;
}

static const char *copy_text(lw_arena *arena, const char *text)
{
    return text ? lw_copy(arena, text, strlen(text) + 1) : nullptr;
}

static void copy_params(void *user)
{
    lw_kernel *kernel = user;
    lw_kernel_params *params = &kernel->params;
    lw_arena *arena = &kernel->arena;
    params->words = lw_copy(arena, params->words, params->word_count * sizeof *params->words);
    params->entry = copy_text(arena, params->entry);
    params->function = copy_text(arena, params->function);
    params->passes = copy_text(arena, params->passes);
    params->specs = lw_copy(arena, params->specs, params->spec_count * sizeof *params->specs);
    lw_import *imports = lw_copy(arena, params->imports, params->import_count * sizeof *imports);
    for (uint32_t i = 0; i < params->import_count; i++)
        imports[i].name = copy_text(arena, imports[i].name);
    params->imports = imports;
}

static void bind_imports(void *user)
{
    lw_kernel *kernel = user;
    kernel->imports = lw_imports_bind(&kernel->arena, &kernel->reflection, &kernel->params);
}

/* Runs a step that allocates from the kernel's arena. */
static lw_status try_step(lw_kernel *kernel, void (*step)(void *user))
{
    lw_trap trap;
    kernel->arena.trap = &trap;
    lw_status status = lw_try(&trap, step, kernel);
    kernel->arena.trap = nullptr;
    return status == LW_OK ? LW_OK : lw_error(status, "%s", trap.message);
}

static lw_status set_up(lw_kernel *kernel, bool reflect_only)
{
    lw_kernel_params *params = &kernel->params;
    params->check |= kernel->context->check;
    if (!params->subgroup_size)
        params->subgroup_size = LW_DEFAULT_SUBGROUP_SIZE;
    lw_request request = {.params = params, .target = kernel->context->target, .reflect_only = reflect_only};
    lw_status status = try_step(kernel, copy_params);
    if (status == LW_OK)
        status = lw_variant_create(kernel->context, &request, 0, &kernel->base);
    if (status != LW_OK)
        return status;
    kernel->reflection = kernel->base->program.reflection;

    /* These were lent for this call alone. */
    params->cache = nullptr;
    params->cached_only = false;
    params->on_dump = nullptr;
    params->on_remark = nullptr;
    return reflect_only ? LW_OK : try_step(kernel, bind_imports);
}

static lw_status create(lw_context *context, const lw_kernel_params *params, bool reflect_only,
                        lw_kernel **out)
{
    *out = nullptr;
    lw_status status = check_params(params);
    if (status != LW_OK)
        return status;
    *out = malloc(sizeof **out);
    if (!*out)
        return lw_out_of_memory();
    **out = (lw_kernel){.context = context, .compiling = PTHREAD_MUTEX_INITIALIZER, .params = *params};
    status = set_up(*out, reflect_only);
    if (status != LW_OK)
        lw_kernel_destroy(out);
    return status;
}

lw_status lw_kernel_create(lw_context *context, const lw_kernel_params *params, lw_kernel **out)
{
    return create(context, params, false, out);
}

void lw_kernel_destroy(lw_kernel **kernel)
{
    if (!*kernel)
        return;
    for (lw_variant *variant = (*kernel)->variants, *next; variant; variant = next) {
        next = variant->next;
        lw_variant_destroy(variant);
    }
    lw_variant_destroy((*kernel)->base);
    lw_arena_free(&(*kernel)->arena);
    free(*kernel);
    *kernel = nullptr;
}

lw_status lw_reflect(lw_context *context, const lw_kernel_params *params, const lw_reflection **out)
{
    lw_kernel *kernel;
    lw_status status = create(context, params, true, &kernel);
    *out = kernel ? &kernel->reflection : nullptr;
    return status;
}

void lw_reflection_destroy(const lw_reflection **reflection)
{
    lw_kernel_destroy(&(lw_kernel *){(lw_kernel *)*reflection});
    *reflection = nullptr;
}

const lw_reflection *lw_kernel_reflect(const lw_kernel *kernel)
{
    return &kernel->reflection;
}

lw_kernel_info lw_kernel_describe(const lw_kernel *kernel)
{
    const lw_variant *newest = kernel->variants, *variant = newest ? newest : kernel->base;
    return (lw_kernel_info){
        .gang_width = variant->facts.gang_width,
        .subgroup_size = kernel->params.subgroup_size,
        .schedule = variant->facts.schedule,
        .code_bytes = variant->code.size,
        .from_cache = variant->from_cache,
        .from_given_cache = variant->from_given_cache,
    };
}

static lw_variant *find_variant(const lw_kernel *kernel, const lw_image_key *images, bool large)
{
    size_t size = kernel->reflection.binding_count * sizeof *images;
    lw_variant *variant = kernel->variants;
    while (variant && (variant->large != large || (images && memcmp(variant->images, images, size) != 0)))
        variant = variant->next;
    return variant;
}

lw_status lw_kernel_variant(lw_kernel *kernel, const lw_image_key *images, bool large, lw_variant **out)
{
    *out = images || large ? find_variant(kernel, images, large) : kernel->base;
    if (*out)
        return LW_OK;

    lw_status status = LW_OK;
    pthread_mutex_lock(&kernel->compiling);
    *out = find_variant(kernel, images, large);
    if (!*out) {
        lw_request request = {
            .params = &kernel->params, .target = kernel->context->target, .images = images, .large = large};
        status = lw_variant_create(kernel->context, &request, kernel->reflection.binding_count, out);
        if (status == LW_OK) {
            (*out)->next = kernel->variants;
            kernel->variants = *out;
        }
    }
    pthread_mutex_unlock(&kernel->compiling);
    return status;
}
