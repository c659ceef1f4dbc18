#include "runtime/launch.h"

#include "frontend/library/image_key.h"
#include "runtime/context.h"
#include "runtime/error.h"

#include <stdckdint.h>
#include <string.h>

static const lw_descriptor null_descriptor;
static const lw_image null_image;
static const lw_sampler null_sampler;

[[gnu::cold]] static lw_status binding_error(const lw_binding_info *info, const char *problem)
{
    const char *name = *info->name ? info->name : info->block_name;
    return lw_error(LW_INVALID, "set %u, binding %u%s%s%s: %s", info->set, info->binding, *name ? " (" : "",
                    name, *name ? ")" : "", problem);
}

static bool is_buffer(const lw_binding_info *info)
{
    return info->kind == LW_BINDING_STORAGE_BUFFER || info->kind == LW_BINDING_UNIFORM_BUFFER;
}

/* Searches from after the last match, since callers mostly list bindings in the reflection's order. */
static const lw_binding *find_binding(const lw_dispatch_params *params, const lw_binding_info *info,
                                      uint32_t *next)
{
    for (uint32_t tries = 0; tries < params->binding_count; tries++) {
        const lw_binding *binding = &params->bindings[*next];
        *next = *next + 1 < params->binding_count ? *next + 1 : 0;
        if (binding->set == info->set && binding->binding == info->binding)
            return binding;
    }
    return nullptr;
}

static void fill_slot(lw_slot *slot, const lw_binding *binding)
{
    if (binding->array)
        *slot =
            (lw_slot){binding->count ? binding->array[0] : null_descriptor, binding->array, binding->count};
    else
        *slot = (lw_slot){{binding->data, binding->size, binding->image, binding->sampler}, &slot->first, 1};
    if (!slot->first.image)
        slot->first.image = &null_image;
    if (!slot->first.sampler)
        slot->first.sampler = &null_sampler;
}

/* What is wrong with one of the slot's descriptors, or NULL. */
static const char *inspect_slot(const lw_slot *slot, const lw_binding_info *info, bool *large)
{
    for (const lw_descriptor *d = slot->array; d < slot->array + slot->count; d++) {
        const lw_image *image = d->image == &null_image ? nullptr : d->image;
        if ((d->size && !d->data) || (image && image->size && !image->data))
            return "it has a size but no memory";
        if (is_buffer(info) && image && !d->data)
            return "the shader needs a buffer, and was given an image";
        if (!is_buffer(info) && d->data && !image)
            return "the shader needs an image or a sampler, and was given a buffer";
        *large |= d->size > LW_SMALL_RANGE || (image && image->size > LW_SMALL_RANGE);
    }
    return nullptr;
}

static lw_status fill_slots(const lw_reflection *reflection, const lw_dispatch_params *params, lw_slot *slots,
                            lw_image_key *keys, bool *large)
{
    static const lw_binding unused;
    uint32_t next = 0;
    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        const lw_binding_info *info = &reflection->bindings[i];
        const lw_binding *binding = info->used ? find_binding(params, info, &next) : &unused;
        if (!binding)
            return binding_error(info, "the shader uses it, but nothing is bound");
        fill_slot(&slots[i], binding);
        const char *problem = inspect_slot(&slots[i], info, large);
        if (!problem && keys && info->used && !is_buffer(info))
            problem = lw_image_key_of(&slots[i], &keys[i]);
        if (problem)
            return binding_error(info, problem);
    }
    return LW_OK;
}

static lw_status check_params(const lw_dispatch_params *params)
{
    if (params->push_size > LW_MAX_PUSH_BYTES)
        return lw_error(LW_INVALID, "%u bytes of push constants are more than the limit of %d",
                        params->push_size, LW_MAX_PUSH_BYTES);
    if ((params->push_size && !params->push) || (params->binding_count && !params->bindings))
        return lw_error(LW_INVALID, "`push` or `bindings` is NULL, though its size is not 0");
    uint64_t groups = 1;
    for (int axis = 0; axis < 3; axis++)
        if (params->groups[axis] > UINT32_MAX - params->base_group[axis])
            return lw_error(LW_INVALID, "the workgroup ids along %c do not fit 32 bits", "xyz"[axis]);
    if (ckd_mul(&groups, (uint64_t)params->groups[0] * params->groups[1], params->groups[2]) || groups >> 62)
        return lw_error(LW_UNSUPPORTED, "a dispatch must have fewer than 2^62 workgroups");
    return LW_OK;
}

lw_status lw_launch_prepare(lw_kernel *kernel, const lw_dispatch_params *params, lw_station *station,
                            lw_launch **out, lw_variant **variant)
{
    lw_status status = check_params(params);
    if (status != LW_OK)
        return status;
    const lw_program *program = &kernel->base->program;
    size_t count = program->reflection.binding_count;
    lw_launch *launch = *out = lw_scratch_reserve(
        &station->launch, sizeof *launch + count * (sizeof(lw_slot) + sizeof(lw_image_key)));
    if (!launch)
        return lw_out_of_memory();

    for (int axis = 0; axis < 3; axis++)
        launch->total_groups[axis] =
            params->total_groups[axis] ? params->total_groups[axis] : params->groups[axis];
    launch->call = (lw_range){0};
    launch->stop = &station->stop;
    atomic_init(&launch->out_of_bounds, 0);
    launch->null_descriptor = &null_descriptor;
    launch->null_image = &null_image;
    launch->null_sampler = &null_sampler;
    launch->slow_access = lw_slow_access;
    if (params->push_size)
        memcpy(launch->push, params->push, params->push_size);
    memset(launch->push + params->push_size, 0, sizeof launch->push - params->push_size);

    bool large = lw_addresses_bind(&kernel->context->addresses, launch) && program->uses_addresses;
    lw_image_key *keys =
        program->needs_image_keys ? memset(launch->slots + count, 0, count * sizeof *keys) : nullptr;
    status = fill_slots(&program->reflection, params, launch->slots, keys, &large);
    return status == LW_OK ? lw_kernel_variant(kernel, keys, large, variant) : status;
}
