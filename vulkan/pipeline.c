/* Shader modules and compute pipelines. The pipelines of one call compile side by side. */
#include "vulkan/driver.h"

#include <stdlib.h>
#include <string.h>

struct lwvk_module {
    lwvk_object object;
    size_t word_count;
    uint32_t words[];
};

/* What a worker leaves for the calling thread, where allocators and messengers must be called. */
typedef struct compiled {
    lw_kernel *kernel;
    lw_status status;
    char *error;
    uint64_t duration;
} compiled;

typedef struct compilation {
    lwvk_device *device;
    const lwvk_cache *cache;
    const VkComputePipelineCreateInfo *infos;
    compiled *results;
} compilation;

VkResult lwvk_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *out)
{
    lwvk_module *shader = lwvk_object_create(lwvk_allocator(device, allocator),
                                             sizeof *shader + info->codeSize, VK_OBJECT_TYPE_SHADER_MODULE);
    if (!shader)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    shader->word_count = info->codeSize / sizeof(uint32_t);
    if (info->codeSize)
        memcpy(shader->words, info->pCode, info->codeSize);
    *out = (VkShaderModule)shader;
    return VK_SUCCESS;
}

void lwvk_DestroyShaderModule(VkDevice device, VkShaderModule shader, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_module_of(shader));
}

static bool must_be_cached(const VkComputePipelineCreateInfo *info)
{
    return info->flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
}

static lw_status create_kernel(const compilation *job, const VkComputePipelineCreateInfo *info,
                               lw_spec *specs, uint32_t spec_count, lw_kernel **out)
{
    const VkSpecializationInfo *given = info->stage.pSpecializationInfo;
    for (uint32_t i = 0; i < spec_count; i++) {
        const VkSpecializationMapEntry *entry = &given->pMapEntries[i];
        specs[i].id = entry->constantID;
        if (entry->size)
            memcpy(&specs[i].bits, (const uint8_t *)given->pData + entry->offset,
                   MIN(entry->size, sizeof(uint64_t)));
    }
    const lwvk_module *shader = lwvk_module_of(info->stage.module);
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
        LWVK_FIND(info->stage.pNext, PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    lw_kernel_params params = {
        .words = shader ? shader->words : nullptr,
        .word_count = shader ? shader->word_count : 0,
        .entry = info->stage.pName,
        .specs = specs,
        .spec_count = spec_count,
        .subgroup_size =
            required ? required->requiredSubgroupSize : job->device->instance->settings.subgroup_size,
        .cache = job->cache ? job->cache->code : nullptr,
        .cached_only = must_be_cached(info),
    };
    return lw_kernel_create(job->device->context, &params, out);
}

static void compile(void *user, uint64_t index)
{
    const compilation *job = user;
    const VkComputePipelineCreateInfo *info = &job->infos[index];
    compiled *result = &job->results[index];
    uint64_t start = lwvk_now();
    uint32_t spec_count =
        info->stage.pSpecializationInfo ? info->stage.pSpecializationInfo->mapEntryCount : 0;
    lw_spec *specs = calloc(spec_count + 1, sizeof *specs);
    result->status = specs ? create_kernel(job, info, specs, spec_count, &result->kernel) : LW_OUT_OF_MEMORY;
    if (specs && result->status != LW_OK)
        result->error = strdup(lw_last_error());
    free(specs);
    result->duration = lwvk_now() - start;
}

static bool layout_serves(lwvk_device *device, const lwvk_layout *layout, const lw_kernel *kernel)
{
    const lw_reflection *shader = lw_kernel_reflect(kernel);
    for (uint32_t i = 0; i < shader->binding_count; i++) {
        const lw_binding_info *declared = &shader->bindings[i];
        const lwvk_set_layout *set =
            layout && declared->set < layout->set_count ? layout->sets[declared->set] : nullptr;
        const char *fault = lwvk_binding_fault(lwvk_find_binding(set, declared->binding), declared);
        if (declared->used && fault) {
            lwvk_report_binding(device, declared, "the pipeline layout", fault);
            return false;
        }
    }
    return true;
}

static void give_feedback(const compilation *job, uint32_t index)
{
    const VkPipelineCreationFeedbackCreateInfo *asked =
        LWVK_FIND(job->infos[index].pNext, PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    if (!asked)
        return;
    const compiled *result = &job->results[index];
    VkPipelineCreationFeedback feedback = {0};
    if (result->kernel) {
        feedback = (VkPipelineCreationFeedback){VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT, result->duration};
        if (lw_kernel_describe(result->kernel).from_given_cache)
            feedback.flags |= VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
    }
    *asked->pPipelineCreationFeedback = feedback;
    for (uint32_t i = 0; i < asked->pipelineStageCreationFeedbackCount; i++)
        asked->pPipelineStageCreationFeedbacks[i] = feedback;
}

/* On success the pipeline takes the kernel. */
static VkResult finish(const compilation *job, uint32_t index, const VkAllocationCallbacks *allocator,
                       VkPipeline *out)
{
    const VkComputePipelineCreateInfo *info = &job->infos[index];
    compiled *result = &job->results[index];
    give_feedback(job, index);
    if (result->status == LW_UNSUPPORTED && must_be_cached(info))
        return VK_PIPELINE_COMPILE_REQUIRED;
    if (result->status != LW_OK) {
        lwvk_report(job->device->instance, "cannot compile the shader: %s",
                    result->error ? result->error : "out of memory");
        return lwvk_result_of(result->status);
    }
    if (!layout_serves(job->device, lwvk_layout_of(info->layout), result->kernel))
        return VK_ERROR_UNKNOWN;
    lwvk_pipeline *pipeline = lwvk_object_create(allocator, sizeof *pipeline, VK_OBJECT_TYPE_PIPELINE);
    if (!pipeline)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pipeline->kernel = result->kernel;
    result->kernel = nullptr;
    *out = (VkPipeline)pipeline;
    return VK_SUCCESS;
}

VkResult lwvk_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                     const VkComputePipelineCreateInfo *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    for (uint32_t i = 0; i < count; i++)
        out[i] = VK_NULL_HANDLE;
    compilation job = {lwvk_device_of(device), lwvk_cache_of(cache), infos,
                       calloc(count + 1, sizeof(compiled))};
    if (!job.results)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    if (count == 1)
        compile(&job, 0);
    else
        lw_parallel_for(job.device->context, count, compile, &job);

    VkResult overall = VK_SUCCESS;
    bool stopped = false;
    for (uint32_t i = 0; i < count; i++) {
        VkResult result = stopped ? VK_SUCCESS : finish(&job, i, lwvk_allocator(device, allocator), &out[i]);
        if (result != VK_SUCCESS) {
            overall = overall < 0 ? overall : result; /* an error outranks VK_PIPELINE_COMPILE_REQUIRED */
            stopped = infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
        }
        lw_kernel_destroy(&job.results[i].kernel);
        free(job.results[i].error);
    }
    free(job.results);
    return overall;
}

void lwvk_DestroyPipeline(VkDevice device, VkPipeline handle, const VkAllocationCallbacks *allocator)
{
    lwvk_pipeline *pipeline = lwvk_pipeline_of(handle);
    if (pipeline)
        lw_kernel_destroy(&pipeline->kernel);
    lwvk_object_destroy(lwvk_allocator(device, allocator), pipeline);
}
