/* Compiles a job's pipelines on a Vulkan device, and dispatches them. */
#include "cli/device/device.h"

#include <stdlib.h>
#include <string.h>

/* The size that the pipeline must have, or 0 for the device's own. */
static cli_status choose_subgroup_size(const vk_device *device, const cli_pipeline *pipeline, uint32_t *out)
{
    const VkPhysicalDeviceSubgroupSizeControlProperties *sizes = &device->properties.sizes;
    uint32_t size = pipeline->subgroup_size ? pipeline->subgroup_size
                                            : device->executor.session->settings.kernel.subgroup_size;
    *out = size == CLI_SUBGROUP_MIN   ? sizes->minSubgroupSize
           : size == CLI_SUBGROUP_MAX ? sizes->maxSubgroupSize
                                      : size;
    bool selectable =
        device->v13.subgroupSizeControl && sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    if (!selectable && *out == device->properties.subgroups.subgroupSize)
        *out = 0;
    if (*out && (!selectable || *out < sizes->minSubgroupSize || *out > sizes->maxSubgroupSize))
        return CLI_FAIL(CLI_UNSUPPORTED, "the device lacks the subgroup size %u", *out);
    return CLI_OK;
}

/* Drivers assume valid use, so what reflection shows to be invalid never reaches them. */
static cli_status check_shader(const vk_device *device, const cli_pipeline *pipeline)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.core.limits;
    const lw_reflection *shader = pipeline->reflection;
    CLI_TRY(cli_pipeline_check(pipeline, shader));
    bool fits = shader->shared_bytes <= limits->maxComputeSharedMemorySize &&
                shader->group_size[0] * shader->group_size[1] * shader->group_size[2] <=
                    limits->maxComputeWorkGroupInvocations;
    for (int axis = 0; axis < 3; axis++)
        fits &= shader->group_size[axis] <= limits->maxComputeWorkGroupSize[axis];
    return fits ? CLI_OK
                : CLI_FAIL(CLI_UNSUPPORTED,
                           "the workgroup, or its shared memory, is too large for the device");
}

static VkSpecializationInfo specialize(cli_pool *pool, const cli_pipeline *pipeline)
{
    uint32_t count = pipeline->specs.count;
    VkSpecializationMapEntry *entries = CLI_NEW(pool, VkSpecializationMapEntry, count);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (VkSpecializationMapEntry){pipeline->specs.items[i].id,
                                                i * sizeof(lw_spec) + offsetof(lw_spec, bits),
                                                pipeline->spec_bytes.items[i]};
    return (VkSpecializationInfo){count, entries, count * sizeof(lw_spec), pipeline->specs.items};
}

static cli_status compile(vk_device *device, const cli_pipeline *pipeline, vk_pipeline *out)
{
    VkSpecializationInfo specialization = specialize(device->pool, pipeline);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
    CLI_TRY(choose_subgroup_size(device, pipeline, &size.requiredSubgroupSize));
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  size.requiredSubgroupSize ? &size : nullptr, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = pipeline->entry, .pSpecializationInfo = &specialization},
        .layout = out->layout};
    if (pipeline->full_subgroups && device->v13.computeFullSubgroups)
        info.stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (pipeline->varying_subgroups && device->v13.subgroupSizeControl && !size.requiredSubgroupSize)
        info.stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;

    double start = cli_seconds();
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = pipeline->shader->word_count * sizeof(uint32_t),
                                       .pCode = pipeline->shader->words};
    VK_CREATE(device, device->pool, ShaderModule, &module, &info.stage.module);
    VK_TRY(device->vk, CreateComputePipelines, device->handle, VK_NULL_HANDLE, 1, &info, nullptr,
           &out->handle);
    vk_own(device, device->pool, (PFN_vkVoidFunction)device->vk->DestroyPipeline, out->handle);
    device->executor.compile_seconds += cli_seconds() - start;
    return CLI_OK;
}

static cli_status load(cli_executor *executor, cli_job *job, cli_pool *pool)
{
    vk_device *device = (vk_device *)executor;
    device->pool = pool;
    device->job = job;
    device->resources = CLI_NEW(pool, vk_resource, job->resources.count);
    device->pipelines = CLI_NEW(pool, vk_pipeline, job->pipelines.count);
    CLI_TRY(vk_check_requirements(device, job));
    CLI_TRY(vk_load_resources(device));
    CLI_EACH (each, job->pipelines) {
        cli_pipeline *pipeline = *each;
        if (!pipeline->runs)
            continue;
        /* The device may have what Lanewise lacks. */
        cli_status status = cli_pipeline_reflect(job, executor->session->context, pipeline);
        if (status != CLI_UNSUPPORTED)
            CLI_TRY(status ? status : check_shader(device, pipeline));
        CLI_TRY(vk_bind(device, pipeline, &device->pipelines[pipeline->index]));
        CLI_TRY(compile(device, pipeline, &device->pipelines[pipeline->index]));
    }
    return CLI_OK;
}

static void record_dispatch(vk_device *device, const cli_pipeline *pipeline, const uint32_t groups[3])
{
    vk_instance *vk = device->vk;
    VkCommandBuffer commands = device->commands;
    const vk_pipeline *made = &device->pipelines[pipeline->index];
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, made->handle);
    if (made->set_count)
        vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, made->layout, 0, made->set_count,
                                  made->sets, 0, nullptr);
    uint8_t push[LW_MAX_PUSH_BYTES] = {0};
    if (pipeline->push)
        memcpy(push, pipeline->push->array.data, pipeline->push->array.size);
    if (made->push_size)
        vk->CmdPushConstants(commands, made->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, made->push_size, push);

    if (device->timestamps) {
        vk->CmdResetQueryPool(commands, device->timestamps, 0, 2);
        vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, device->timestamps, 0);
    }
    vk->CmdDispatch(commands, groups[0], groups[1], groups[2]);
    if (device->timestamps)
        vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, device->timestamps, 1);
}

static void mark_changed(vk_device *device, const cli_pipeline *pipeline)
{
    CLI_EACH (binding, pipeline->bindings) {
        const lw_binding_info *declared = cli_binding_reflection(pipeline, binding);
        CLI_EACH (descriptor, binding->descriptors)
            if (cli_binds_writable(binding->kind) && (!declared || declared->written))
                device->resources[descriptor->resource->index].changed = true;
    }
    CLI_EACH (pointer, device->job->pointers)
        device->resources[pointer->target->index].changed = true;
}

static cli_status dispatch(cli_executor *executor, const cli_pipeline *pipeline, const uint32_t groups[3])
{
    vk_device *device = (vk_device *)executor;
    const VkPhysicalDeviceLimits *limits = &device->properties.core.limits;
    for (int axis = 0; axis < 3; axis++)
        if (groups[axis] > limits->maxComputeWorkGroupCount[axis])
            return CLI_FAIL(CLI_UNSUPPORTED, "the device runs at most %u groups along %c",
                            limits->maxComputeWorkGroupCount[axis], "XYZ"[axis]);
    CLI_TRY(vk_begin(device));
    record_dispatch(device, pipeline, groups);
    mark_changed(device, pipeline);

    double start = cli_seconds();
    CLI_TRY(vk_submit(device, executor->session->settings.dispatch.timeout_ms));
    double seconds = cli_seconds() - start;
    if (device->timestamps) {
        uint64_t ticks[2];
        VK_TRY(device->vk, GetQueryPoolResults, device->handle, device->timestamps, 0, 2, sizeof ticks, ticks,
               sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        seconds = (double)((ticks[1] - ticks[0]) & UINT64_MAX >> (64 - device->timestamp_bits)) *
                  limits->timestampPeriod * 1e-9;
    }
    executor->dispatch_seconds += seconds;
    return CLI_OK;
}

cli_status cli_vulkan_open(cli_pool *pool, const cli_session *session, const char *name, cli_executor **out)
{
    /* Lanewise's own driver may run a dispatch within vkQueueSubmit, where no fence can time out. */
    if (session->settings.dispatch.timeout_ms)
        setenv("LANEWISE_TIMEOUT_MS", cli_format(pool, "%u", session->settings.dispatch.timeout_ms), true);
    vk_device *device = CLI_NEW(pool, vk_device, 1);
    CLI_TRY(vk_choose(pool, name, &device->vk, &device->properties));
    device->executor = (cli_executor){
        .info = vk_describe(pool, &device->properties),
        .session = session,
        .load = load,
        .address = vk_address,
        .upload = vk_upload,
        .download = vk_download,
        .dispatch = dispatch,
    };
    if (session->settings.kernel.subgroup_size)
        device->executor.info.subgroup_size = session->settings.kernel.subgroup_size;
    CLI_TRY(cli_in(device->executor.info.name, vk_create_device(pool, device)));
    *out = &device->executor;
    return vk_open_queue(pool, device);
}
