/* Runs jobs on Lanewise, in the job's own memory. */
#include "cli/execute/executor.h"
#include "cli/job/image.h"

#include <string.h>

typedef struct loaded_pipeline {
    lw_kernel *kernel;
    lw_dispatch_params params;
} loaded_pipeline;

typedef struct native {
    cli_executor executor;
    const cli_job *job;
    loaded_pipeline *pipelines;
    uint64_t *addresses;
} native;

static const char *const features[] = {
#define CLI_FEATURE(group, name, holder) group #name,
#define CLI_SUBGROUP_FEATURE(name, bit) "SubgroupSupportedOperations." #name,
#include "cli/execute/features.h"
    nullptr};

/* Those whose part in a compute job Lanewise has. */
static const char *const extensions[] = {"VK_EXT_buffer_device_address",
                                         "VK_EXT_descriptor_indexing",
                                         "VK_EXT_image_robustness",
                                         "VK_EXT_robustness2",
                                         "VK_EXT_sampler_filter_minmax",
                                         "VK_EXT_scalar_block_layout",
                                         "VK_EXT_shader_atomic_float",
                                         "VK_EXT_shader_atomic_float2",
                                         "VK_EXT_shader_image_atomic_int64",
                                         "VK_EXT_shader_long_vector",
                                         "VK_EXT_shader_replicated_composites",
                                         "VK_EXT_shader_subgroup_ballot",
                                         "VK_EXT_shader_subgroup_vote",
                                         "VK_EXT_subgroup_size_control",
                                         "VK_INTEL_shader_integer_functions2",
                                         "VK_KHR_16bit_storage",
                                         "VK_KHR_8bit_storage",
                                         "VK_KHR_buffer_device_address",
                                         "VK_KHR_cooperative_matrix",
                                         "VK_KHR_format_feature_flags2",
                                         "VK_KHR_get_physical_device_properties2",
                                         "VK_KHR_maintenance1",
                                         "VK_KHR_maintenance2",
                                         "VK_KHR_maintenance3",
                                         "VK_KHR_maintenance4",
                                         "VK_KHR_maintenance9",
                                         "VK_KHR_relaxed_block_layout",
                                         "VK_KHR_robustness2",
                                         "VK_KHR_sampler_mirror_clamp_to_edge",
                                         "VK_KHR_shader_abort",
                                         "VK_KHR_shader_atomic_int64",
                                         "VK_KHR_shader_expect_assume",
                                         "VK_KHR_shader_float16_int8",
                                         "VK_KHR_shader_float_controls",
                                         "VK_KHR_shader_float_controls2",
                                         "VK_KHR_shader_fma",
                                         "VK_KHR_shader_integer_dot_product",
                                         "VK_KHR_shader_maximal_reconvergence",
                                         "VK_KHR_shader_non_semantic_info",
                                         "VK_KHR_shader_quad_control",
                                         "VK_KHR_shader_relaxed_extended_instruction",
                                         "VK_KHR_shader_subgroup_extended_types",
                                         "VK_KHR_shader_subgroup_rotate",
                                         "VK_KHR_shader_subgroup_uniform_control_flow",
                                         "VK_KHR_shader_untyped_pointers",
                                         "VK_KHR_spirv_1_4",
                                         "VK_KHR_storage_buffer_storage_class",
                                         "VK_KHR_uniform_buffer_standard_layout",
                                         "VK_KHR_variable_pointers",
                                         "VK_KHR_vulkan_memory_model",
                                         "VK_KHR_workgroup_memory_explicit_layout",
                                         "VK_KHR_zero_initialize_workgroup_memory",
                                         nullptr};

static cli_status check_requirements(const cli_job *job)
{
    CLI_EACH (name, job->features)
        if (cli_index_of(features, *name) < 0)
            return CLI_FAIL(CLI_UNSUPPORTED, "Lanewise lacks the feature %s", *name);
    CLI_EACH (name, job->extensions)
        if (cli_index_of(extensions, *name) < 0)
            return CLI_FAIL(CLI_UNSUPPORTED, "Lanewise lacks the extension %s", *name);
    CLI_EACH (pipeline, job->pipelines) {
        uint32_t size = cli_pipeline_params(*pipeline, &(lw_kernel_params){0}).subgroup_size;
        if (size && (size < LW_MIN_SUBGROUP_SIZE || size > LW_MAX_SUBGROUP_SIZE))
            return CLI_FAIL(CLI_UNSUPPORTED, "Lanewise lacks the subgroup size %u", size);
    }
    return CLI_OK;
}

static lw_descriptor describe(cli_pool *pool, lw_binding_kind kind, const cli_descriptor *descriptor)
{
    const cli_resource *resource = descriptor->resource;
    if (!resource)
        return (lw_descriptor){.sampler = &descriptor->sampler};
    uint8_t *data = resource->array.data + descriptor->offset;
    if (!cli_binds_image(kind) && !cli_binds_texels(kind))
        return (lw_descriptor){.data = data, .size = descriptor->size};

    lw_image *image = CLI_NEW(pool, lw_image, 1);
    *image = (lw_image){data, descriptor->size, resource->format->format, .layer_count = 1, .level_count = 1};
    if (cli_binds_texels(kind)) {
        uint32_t size = descriptor->size < UINT32_MAX ? (uint32_t)descriptor->size : UINT32_MAX;
        image->levels[0] = (lw_level){0, size, size, size / resource->format->bytes, 1, 1};
    } else {
        image->layer_count = resource->layers;
        image->level_count = resource->levels - descriptor->base_level;
        for (uint32_t i = 0; i < image->level_count; i++)
            image->levels[i] = cli_image_level(resource, descriptor->base_level + i);
    }
    return (lw_descriptor){.image = image,
                           .sampler =
                               kind == LW_BINDING_COMBINED_IMAGE_SAMPLER ? &descriptor->sampler : nullptr};
}

static lw_dispatch_params bind(cli_pool *pool, const cli_pipeline *pipeline,
                               const lw_dispatch_params *defaults)
{
    lw_binding *bindings = CLI_NEW(pool, lw_binding, pipeline->bindings.count);
    for (uint32_t i = 0; i < pipeline->bindings.count; i++) {
        const cli_binding *binding = &pipeline->bindings.items[i];
        lw_descriptor *array = CLI_NEW(pool, lw_descriptor, binding->descriptors.count);
        for (uint32_t k = 0; k < binding->descriptors.count; k++)
            array[k] = describe(pool, binding->kind, &binding->descriptors.items[k]);
        bindings[i] =
            (lw_binding){binding->set, binding->binding, .array = array, .count = binding->descriptors.count};
    }
    lw_dispatch_params params = *defaults;
    params.bindings = bindings;
    params.binding_count = pipeline->bindings.count;
    params.report = nullptr;
    if (pipeline->push) {
        params.push = pipeline->push->array.data;
        params.push_size = (uint32_t)pipeline->push->array.size;
    }
    return params;
}

static void unload(void *object, size_t size)
{
    (void)size;
    native *self = object;
    for (uint32_t i = 0; i < self->job->pipelines.count; i++)
        lw_kernel_destroy(&self->pipelines[i].kernel);
    for (uint32_t i = 0; i < self->job->resources.count; i++)
        if (self->addresses[i])
            lw_address_destroy(self->executor.session->context, self->addresses[i]);
}

static cli_status load_pipeline(native *self, const cli_pipeline *pipeline, cli_pool *pool)
{
    const cli_session *session = self->executor.session;
    loaded_pipeline *loaded = &self->pipelines[pipeline->index];
    if (pipeline->reflection)
        CLI_TRY(cli_pipeline_check(pipeline, pipeline->reflection));
    lw_kernel_params params = cli_kernel_params(session, pipeline);
    loaded->params = bind(pool, pipeline, &session->settings.dispatch);

    double start = cli_seconds();
    CLI_TRY(cli_from_library(lw_kernel_create(session->context, &params, &loaded->kernel)));
    CLI_TRY(cli_pipeline_check(pipeline, lw_kernel_reflect(loaded->kernel)));
    /* A kernel with images is compiled at its first dispatch, so let that be one of no groups. */
    if (!pipeline->function && !lw_kernel_describe(loaded->kernel).gang_width)
        CLI_TRY(cli_from_library(lw_dispatch(loaded->kernel, &loaded->params)));
    self->executor.compile_seconds += cli_seconds() - start;
    return CLI_OK;
}

static cli_status load(cli_executor *executor, cli_job *job, cli_pool *pool)
{
    native *self = (native *)executor;
    CLI_TRY(check_requirements(job));
    self->job = job;
    self->pipelines = CLI_NEW(pool, loaded_pipeline, job->pipelines.count);
    self->addresses = CLI_NEW(pool, uint64_t, job->resources.count);
    cli_pool_own(pool, self, 0, unload);

    CLI_EACH (each, job->resources) {
        const cli_resource *resource = *each;
        if (resource->addressed)
            CLI_TRY(
                cli_from_library(lw_address_create(executor->session->context, resource->array.data,
                                                   resource->array.size, &self->addresses[resource->index])));
    }
    CLI_EACH (pipeline, job->pipelines)
        if ((*pipeline)->runs)
            CLI_TRY(load_pipeline(self, *pipeline, pool));
    return CLI_OK;
}

static uint64_t address(cli_executor *executor, const cli_resource *resource)
{
    return ((native *)executor)->addresses[resource->index];
}

static cli_status in_place(cli_executor *executor, const cli_resource *resource)
{
    (void)executor, (void)resource;
    return CLI_OK;
}

lw_kernel *cli_native_kernel(cli_executor *executor, const cli_pipeline *pipeline, lw_dispatch_params *params)
{
    const loaded_pipeline *loaded = &((native *)executor)->pipelines[pipeline->index];
    *params = loaded->params;
    return loaded->kernel;
}

static void add_report(lw_dispatch_report *sum, const lw_dispatch_report *report)
{
    sum->out_of_bounds |= report->out_of_bounds;
    sum->findings += report->findings;
}

static cli_status dispatch(cli_executor *executor, const cli_pipeline *pipeline, const uint32_t groups[3])
{
    lw_dispatch_params params;
    lw_dispatch_report report = {0};
    lw_kernel *kernel = cli_native_kernel(executor, pipeline, &params);
    memcpy(params.groups, groups, sizeof params.groups);
    params.report = &report;

    double start = cli_seconds();
    cli_status status = cli_dispatch(kernel, &params);
    executor->dispatch_seconds += cli_seconds() - start;
    add_report(&executor->report, &report);
    if (executor->session->settings.dispatch.report)
        add_report(executor->session->settings.dispatch.report, &report);
    return status;
}

cli_executor *cli_native_open(cli_pool *pool, const cli_session *session)
{
    const lw_context_info *context = lw_context_describe(session->context);
    uint32_t subgroup_size = session->settings.kernel.subgroup_size;
    native *self = CLI_NEW(pool, native, 1);
    self->executor = (cli_executor){
        .info = {"Lanewise",
                 cli_format(pool, "%s, %s, %u thread%s", lw_version(), context->cpu, context->threads,
                            context->threads == 1 ? "" : "s"),
                 subgroup_size ? subgroup_size : LW_DEFAULT_SUBGROUP_SIZE},
        .session = session,
        .load = load,
        .address = address,
        .upload = in_place,
        .download = in_place,
        .dispatch = dispatch,
    };
    return &self->executor;
}
