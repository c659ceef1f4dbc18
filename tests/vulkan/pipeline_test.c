#include "tests/vulkan/harness.h"

#include <pthread.h>
#include <stdlib.h>

static const char constants[] =
    "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\n"
    "layout(local_size_x = 64) in; layout(constant_id = 3) const uint slot = 0;"
    "layout(constant_id = 9) const double scale = 1; layout(binding = 0) buffer Out { uint results[]; };"
    "void main() { if (gl_LocalInvocationIndex == 0) results[slot] = uint(scale * gl_SubgroupSize); }";

typedef struct choice {
    double scale;
    uint32_t slot;
    VkSpecializationInfo specialization;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size;
} choice;

static VkComputePipelineCreateInfo specialize(VkComputePipelineCreateInfo info, choice *chosen, uint32_t slot)
{
    static const VkSpecializationMapEntry entries[] = {{9, offsetof(choice, scale), 8},
                                                       {3, offsetof(choice, slot), 4}};
    *chosen = (choice){slot + 0.5,
                       slot,
                       {COUNT(entries), entries, sizeof *chosen, chosen},
                       *INFO(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
                             PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
                             .requiredSubgroupSize = 4U << slot % 5)};
    info.stage.pSpecializationInfo = &chosen->specialization;
    info.stage.pNext = slot < 5 ? &chosen->size : nullptr;
    return info;
}

enum { VARIANTS = 8 };

typedef struct creation {
    const VkComputePipelineCreateInfo *info;
    VkPipelineCache cache;
    VkPipeline *pipeline;
    pthread_t thread;
} creation;

static void *create_one(void *argument)
{
    const creation *job = argument;
    vkCreateComputePipelines(gpu.device, job->cache, 1, job->info, nullptr, job->pipeline);
    return nullptr;
}

TEST_EACH(pipelines_made_at_once_each_get_their_constants_and_subgroup_size, 2)
{
    gpu_open();
    VkDescriptorSetLayout set_layout = gpu_storage_layout(1);
    VkComputePipelineCreateInfo plain = gpu_pipeline_info(constants, gpu_layout(set_layout));
    VkPipelineCache cache = MAKE(PipelineCache, PIPELINE_CACHE);
    if (TEST_THREAD_SANITIZER) /* which cannot see the atomics that guard LLVM's own first use */
        gpu_pipeline(&plain, VK_NULL_HANDLE);
    choice choices[VARIANTS];
    VkComputePipelineCreateInfo infos[VARIANTS];
    VkPipeline pipelines[VARIANTS];
    creation jobs[VARIANTS];
    for (uint32_t i = 0; i < VARIANTS; i++) {
        infos[i] = specialize(plain, &choices[i], i);
        jobs[i] = (creation){.info = &infos[i], .cache = cache, .pipeline = &pipelines[i]};
    }
    if (_i == 0) {
        OK(vkCreateComputePipelines(gpu.device, cache, VARIANTS, infos, nullptr, pipelines));
    } else {
        for (uint32_t i = 0; i < VARIANTS; i++)
            ck_assert_int_eq(pthread_create(&jobs[i].thread, nullptr, create_one, &jobs[i]), 0);
        for (uint32_t i = 0; i < VARIANTS; i++)
            pthread_join(jobs[i].thread, nullptr);
    }
    test_buffer out = gpu_buffer(VARIANTS);
    VkCommandBuffer commands = gpu_begin();
    for (uint32_t i = 0; i < VARIANTS; i++) {
        gpu_bind_buffer(commands, (test_program){set_layout, plain.layout, pipelines[i]}, out);
        vkCmdDispatch(commands, 1, 1, 1);
    }
    gpu_run(commands);
    ck_assert_words(out.words, 2, 12, 40, 112, 288, 176, 208, 240);
    for (uint32_t i = 0; i < VARIANTS; i++)
        vkDestroyPipeline(gpu.device, pipelines[i], nullptr);
    gpu_close();
}

static VkResult create_from_cache(VkComputePipelineCreateInfo info, const void *data, size_t size)
{
    VkPipelineCache loaded =
        MAKE(PipelineCache, PIPELINE_CACHE, .initialDataSize = size, .pInitialData = data);
    VkPipelineCache merged = MAKE(PipelineCache, PIPELINE_CACHE);
    OK(vkMergePipelineCaches(gpu.device, merged, 1, &loaded));
    info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipeline;
    VkResult result = vkCreateComputePipelines(gpu.device, merged, 1, &info, nullptr, &pipeline);
    ck_assert((result == VK_SUCCESS) == (pipeline != VK_NULL_HANDLE));
    vkDestroyPipeline(gpu.device, pipeline, nullptr);
    return result;
}

TEST(cache_data_spares_the_compilation_unless_it_is_damaged)
{
    setenv("LANEWISE_CACHE", "off", true);
    gpu_open();
    VkComputePipelineCreateInfo info = gpu_pipeline_info(constants, gpu_layout(gpu_storage_layout(1)));
    VkPipelineCache cache = MAKE(PipelineCache, PIPELINE_CACHE);
    ck_assert_int_eq(create_from_cache(info, nullptr, 0), VK_PIPELINE_COMPILE_REQUIRED);
    gpu_pipeline(&info, cache);
    size_t size;
    OK(vkGetPipelineCacheData(gpu.device, cache, &size, nullptr));
    uint8_t *data = test_keep(malloc(size));
    size_t less = size - 1;
    ck_assert_int_eq(vkGetPipelineCacheData(gpu.device, cache, &less, data), VK_INCOMPLETE);
    ck_assert_uint_eq(less, sizeof(VkPipelineCacheHeaderVersionOne));
    OK(vkGetPipelineCacheData(gpu.device, cache, &size, data));
    OK(create_from_cache(info, data, size));
    ck_assert_int_eq(create_from_cache(info, data, size - 1), VK_PIPELINE_COMPILE_REQUIRED);
    data[size / 2] ^= 1;
    ck_assert_int_eq(create_from_cache(info, data, size), VK_PIPELINE_COMPILE_REQUIRED);
    gpu_close();
}

static bool hits_the_programs_cache(VkComputePipelineCreateInfo info, VkPipelineCache cache)
{
    VkPipelineCreationFeedback feedback;
    info.pNext = INFO(VkPipelineCreationFeedbackCreateInfo, PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
                      .pPipelineCreationFeedback = &feedback);
    gpu_pipeline(&info, cache);
    ck_assert(feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
    return feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
}

TEST(feedback_does_not_count_the_cache_folder_as_the_programs_cache)
{
    gpu_open();
    VkComputePipelineCreateInfo info = gpu_pipeline_info(constants, gpu_layout(gpu_storage_layout(1)));
    VkPipelineCache cache = MAKE(PipelineCache, PIPELINE_CACHE);
    ck_assert(!hits_the_programs_cache(info, VK_NULL_HANDLE));
    ck_assert(!hits_the_programs_cache(info, cache));
    ck_assert(hits_the_programs_cache(info, cache));
    gpu_close();
}
