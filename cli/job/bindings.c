/* A shader's bindings: their names and kinds, and whether a pipeline serves them. */
#include "cli/job/job.h"

#include <stdio.h>
#include <string.h>

cli_binding *cli_pipeline_binding(const cli_pipeline *pipeline, uint32_t set, uint32_t binding)
{
    CLI_EACH (each, pipeline->bindings)
        if (each->set == set && each->binding == binding)
            return each;
    return nullptr;
}

static const char *only_member_name(const lw_binding_info *info)
{
    const lw_layout *layout = info->layout;
    return layout && layout->kind == LW_LAYOUT_STRUCT && layout->count == 1 ? layout->members[0].name : "";
}

const char *cli_binding_name(const lw_binding_info *info)
{
    return *info->name ? info->name : *info->block_name ? info->block_name : only_member_name(info);
}

static bool has_member(const lw_layout *layout, const char *name)
{
    for (uint32_t i = 0; layout && layout->kind == LW_LAYOUT_STRUCT && i < layout->count; i++)
        if (strcmp(layout->members[i].name, name) == 0)
            return true;
    return false;
}

static bool has_number(const lw_binding_info *info, const char *name)
{
    char text[32];
    int set_length = snprintf(text, sizeof text, "%u.", info->set);
    snprintf(text + set_length, sizeof text - set_length, "%u", info->binding);
    return strcmp(name, text) == 0 || (info->set == 0 && strcmp(name, text + set_length) == 0);
}

cli_status cli_find_binding(const lw_reflection *reflection, const char *name, const lw_binding_info **out)
{
    /* A variable's name goes before a block's, and that before a member's. */
    for (int rank = 0; rank < 3 && *name; rank++) {
        uint32_t matches = 0;
        for (uint32_t i = 0; i < reflection->binding_count; i++) {
            const lw_binding_info *info = &reflection->bindings[i];
            if (rank == 0   ? has_number(info, name) || strcmp(info->name, name) == 0
                : rank == 1 ? strcmp(info->block_name, name) == 0
                            : has_member(info->layout, name)) {
                *out = info;
                matches++;
            }
        }
        if (matches > 1)
            return CLI_REFUSE("'%s' names %u bindings; give one as SET.N", name, matches);
        if (matches)
            return CLI_OK;
    }
    cli_set_message("the shader has no binding '%s'; it has%s", name,
                    reflection->binding_count ? "" : " none");
    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        const lw_binding_info *info = &reflection->bindings[i];
        const char *known = cli_binding_name(info);
        cli_set_message("%s%s %u.%u%s%s", cli_message(), i ? "," : "", info->set, info->binding,
                        *known ? " " : "", known);
    }
    return CLI_BAD_INPUT;
}

const char *cli_binding_kind_name(lw_binding_kind kind)
{
    static const char *const names[] = {
        [LW_BINDING_STORAGE_BUFFER] = "storage buffer",
        [LW_BINDING_UNIFORM_BUFFER] = "uniform buffer",
        [LW_BINDING_STORAGE_IMAGE] = "storage image",
        [LW_BINDING_SAMPLED_IMAGE] = "sampled image",
        [LW_BINDING_COMBINED_IMAGE_SAMPLER] = "combined image sampler",
        [LW_BINDING_SAMPLER] = "sampler",
        [LW_BINDING_STORAGE_TEXEL_BUFFER] = "storage texel buffer",
        [LW_BINDING_UNIFORM_TEXEL_BUFFER] = "uniform texel buffer",
    };
    return names[kind];
}

bool cli_binds_image(lw_binding_kind kind)
{
    return kind == LW_BINDING_STORAGE_IMAGE || kind == LW_BINDING_SAMPLED_IMAGE ||
           kind == LW_BINDING_COMBINED_IMAGE_SAMPLER;
}

bool cli_binds_texels(lw_binding_kind kind)
{
    return kind == LW_BINDING_STORAGE_TEXEL_BUFFER || kind == LW_BINDING_UNIFORM_TEXEL_BUFFER;
}

bool cli_binds_writable(lw_binding_kind kind)
{
    return kind == LW_BINDING_STORAGE_BUFFER || kind == LW_BINDING_STORAGE_IMAGE ||
           kind == LW_BINDING_STORAGE_TEXEL_BUFFER;
}

static bool can_serve(lw_binding_kind given, lw_binding_kind wanted)
{
    return given == wanted || (given == LW_BINDING_COMBINED_IMAGE_SAMPLER &&
                               (wanted == LW_BINDING_SAMPLED_IMAGE || wanted == LW_BINDING_SAMPLER));
}

cli_status cli_pipeline_check(const cli_pipeline *pipeline, const lw_reflection *reflection)
{
    if (!reflection->entry && !pipeline->function) {
        cli_set_message("the module has several entry points; choose one with --entry:");
        for (uint32_t i = 0; i < reflection->entry_count; i++)
            cli_set_message("%s %s", cli_message(), reflection->entries[i]);
        return CLI_BAD_INPUT;
    }
    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        const lw_binding_info *info = &reflection->bindings[i];
        const cli_binding *given = cli_pipeline_binding(pipeline, info->set, info->binding);
        if (!info->used || (given && can_serve(given->kind, info->kind)))
            continue;
        const char *name = cli_binding_name(info);
        cli_set_message("set %u, binding %u (%s%s%s)", info->set, info->binding, name, *name ? ", a " : "a ",
                        cli_binding_kind_name(info->kind));
        if (given)
            return CLI_REFUSE("%s is bound as a %s", cli_message(), cli_binding_kind_name(given->kind));
        return CLI_REFUSE("%s is missing", cli_message());
    }
    return CLI_OK;
}

const lw_binding_info *cli_binding_reflection(const cli_pipeline *pipeline, const cli_binding *binding)
{
    for (uint32_t i = 0; pipeline->reflection && i < pipeline->reflection->binding_count; i++) {
        const lw_binding_info *info = &pipeline->reflection->bindings[i];
        if (info->set == binding->set && info->binding == binding->binding)
            return info;
    }
    return nullptr;
}
