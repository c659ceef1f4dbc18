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
        return cli_job_from_flags(pool, context, args, path, nullptr, out);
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
    return nullptr;
}

cli_status cli_job_find_resource(const cli_job *job, const char *name, cli_resource **out)
{
    const cli_pipeline *pipeline = cli_is_script(job->path) ? nullptr : job->pipelines.items[0];
    const lw_binding_info *info;
    if (pipeline && cli_find_binding(pipeline->reflection, name, &info) == CLI_OK) {
        const cli_binding *binding = cli_pipeline_binding(pipeline, info->set, info->binding);
        *out = binding ? binding->descriptors.items[0].resource : nullptr;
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
