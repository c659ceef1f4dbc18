/* Building a job, and looking things up in it. */
#include "cli/job/job.h"

#include "cli/base/files.h"
#include "cli/base/scalar.h"

#include <stdlib.h>
#include <string.h>

bool cli_is_script(const char *path)
{
    return cli_has_extension(path, ".amber");
}

cli_status cli_job_load(cli_pool *pool, lw_context *context, const cli_args *args, const char *path,
                        cli_job *out)
{
    if (!cli_is_script(path))
        return cli_job_from_flags(pool, context, args, path, out);
    const cli_flag *tables[] = {cli_shader_flags, cli_input_flags};
    for (size_t i = 0; i < CLI_COUNT(tables); i++)
        for (const cli_flag *flag = tables[i]; flag->name; flag++)
            if (cli_arg(args, flag->name))
                return CLI_REFUSE("--%s is for shaders; a script says that itself", flag->name);
    const char *text;
    CLI_TRY(cli_read_text(pool, path, &text));
    return cli_job_from_script(pool, path, text, out);
}

cli_resource *cli_job_add_resource(cli_job *job, const char *name)
{
    cli_resource *resource = CLI_NEW(job->pool, cli_resource, 1);
    *resource = (cli_resource){
        .name = name, .index = job->resources.count, .extent = {1, 1, 1}, .layers = 1, .levels = 1};
    return *CLI_APPEND(job->pool, job->resources) = resource;
}

cli_pipeline *cli_job_add_pipeline(cli_job *job, const char *name)
{
    cli_pipeline *pipeline = CLI_NEW(job->pool, cli_pipeline, 1);
    *pipeline = (cli_pipeline){.name = name, .index = job->pipelines.count};
    return *CLI_APPEND(job->pool, job->pipelines) = pipeline;
}

cli_resource *cli_job_resource_named(const cli_job *job, const char *name)
{
    CLI_EACH (resource, job->resources)
        if (strcmp((*resource)->name, name) == 0)
            return *resource;
    return NULL;
}

cli_binding *cli_pipeline_binding(const cli_pipeline *pipeline, uint32_t set, uint32_t binding)
{
    CLI_EACH (each, pipeline->bindings)
        if (each->set == set && each->binding == binding)
            return each;
    return NULL;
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

cli_status cli_job_find_resource(const cli_job *job, const char *name, cli_resource **out)
{
    const cli_pipeline *pipeline = cli_is_script(job->path) ? NULL : job->pipelines.items[0];
    const lw_binding_info *info;
    if (pipeline && cli_find_binding(pipeline->reflection, name, &info) == CLI_OK) {
        const cli_binding *binding = cli_pipeline_binding(pipeline, info->set, info->binding);
        *out = binding ? binding->descriptors.items[0].resource : NULL;
        return *out ? CLI_OK : CLI_REFUSE("no --buffer gives '%s'", name);
    }
    *out = cli_job_resource_named(job, name);
    if (*out)
        return CLI_OK;
    return pipeline ? CLI_BAD_INPUT : CLI_REFUSE("the script has no buffer '%s'", name);
}

static void destroy_reflection(void *object, size_t size)
{
    (void)size;
    const lw_reflection *reflection = object;
    lw_reflection_destroy(&reflection);
}

cli_status cli_pipeline_reflect(cli_job *job, lw_context *context, cli_pipeline *pipeline)
{
    if (pipeline->reflection)
        return CLI_OK;
    lw_kernel_params params = cli_pipeline_params(pipeline, &(lw_kernel_params){0});
    CLI_TRY(cli_in(job->path, cli_from_library(lw_reflect(context, &params, &pipeline->reflection))));
    cli_pool_own(job->pool, (void *)pipeline->reflection, 0, destroy_reflection);
    return CLI_OK;
}

lw_kernel_params cli_pipeline_params(const cli_pipeline *pipeline, const lw_kernel_params *defaults)
{
    lw_kernel_params params = *defaults;
    params.words = pipeline->shader->words;
    params.word_count = pipeline->shader->word_count;
    params.entry = pipeline->entry;
    params.function = pipeline->function;
    params.specs = pipeline->specs.items;
    params.spec_count = pipeline->specs.count;
    if (pipeline->subgroup_size == CLI_SUBGROUP_MIN)
        params.subgroup_size = LW_MIN_SUBGROUP_SIZE;
    else if (pipeline->subgroup_size == CLI_SUBGROUP_MAX)
        params.subgroup_size = LW_MAX_SUBGROUP_SIZE;
    else if (pipeline->subgroup_size)
        params.subgroup_size = pipeline->subgroup_size;
    return params;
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
    return NULL;
}

static void mark_outputs_of(const cli_pipeline *pipeline)
{
    CLI_EACH (binding, pipeline->bindings) {
        const lw_binding_info *info = cli_binding_reflection(pipeline, binding);
        bool written = pipeline->reflection ? info && info->written : cli_binds_writable(binding->kind);
        for (uint32_t i = 0; written && i < binding->descriptors.count; i++) {
            const cli_descriptor *descriptor = &binding->descriptors.items[i];
            if (!descriptor->resource)
                continue;
            descriptor->resource->written = true;
            if (info && !descriptor->offset && descriptor->size == descriptor->resource->array.size)
                descriptor->resource->layout = info->layout;
        }
    }
}

void cli_job_find_outputs(cli_job *job, lw_context *context)
{
    CLI_EACH (step, job->steps) {
        if (step->kind == CLI_STEP_COPY)
            step->other->written = true;
        if (step->kind == CLI_STEP_RUN) {
            /* Another device may run what Lanewise cannot read. All that it could write then counts. */
            cli_pipeline_reflect(job, context, job->pipelines.items[step->pipeline->index]);
            mark_outputs_of(step->pipeline);
        }
    }
    CLI_EACH (pointer, job->pointers)
        pointer->target->written = true;
}

void cli_pipeline_specialize(cli_pool *pool, cli_pipeline *pipeline, lw_spec spec, uint32_t bytes)
{
    CLI_EACH (earlier, pipeline->specs) {
        if (earlier->id == spec.id) {
            *earlier = spec;
            return;
        }
    }
    *CLI_APPEND(pool, pipeline->specs) = spec;
    *CLI_APPEND(pool, pipeline->spec_bytes) = bytes;
}
