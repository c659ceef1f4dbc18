/* Programs that break the rules get an error code and a message, not a crash. */
#include "tests/vulkan/harness.h"

#include <stdlib.h>

static const char two_buffers[] = "#version 450\n"
                                  "layout(binding = 0) buffer In { uint value; };"
                                  "layout(binding = 1) buffer Out { uint value; } results;"
                                  "void main() { results.value = value; }";

static void expect_no_pipeline(VkComputePipelineCreateInfo info)
{
    VkPipeline pipeline;
    ck_assert_int_eq(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
                     VK_ERROR_UNKNOWN);
    ck_assert_ptr_null(pipeline);
}

TEST(a_shader_that_does_not_compile_is_explained)
{
    gpu_open_unvalidated();
    VkComputePipelineCreateInfo info = gpu_pipeline_info(two_buffers, gpu_layout(gpu_storage_layout(2)));
    info.stage.pName = "absent";
    expect_no_pipeline(info);
    ck_assert_message("absent");
    const uint32_t words[] = {1, 2, 3, 4, 5, 6};
    info.stage.module = MAKE(ShaderModule, SHADER_MODULE, .codeSize = sizeof words, .pCode = words);
    expect_no_pipeline(info);
    ck_assert_message("SPIR-V");
    gpu_close();
}

TEST(a_pipeline_layout_must_have_what_the_shader_uses)
{
    gpu_open_unvalidated();
    expect_no_pipeline(gpu_pipeline_info(two_buffers, gpu_layout(gpu_storage_layout(1))));
    ck_assert_message("set 0, binding 1 (results), but the pipeline layout lacks it");
    expect_no_pipeline(gpu_pipeline_info(two_buffers, gpu_layout(VK_NULL_HANDLE)));
    ck_assert_message("set 0, binding 0 (In), but the pipeline layout lacks it");
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, STORAGE_BUFFER, 1), BINDING(1, STORAGE_IMAGE, 1)};
    expect_no_pipeline(
        gpu_pipeline_info(two_buffers, gpu_layout(MAKE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT,
                                                       .bindingCount = 2, .pBindings = bindings))));
    ck_assert_message("another type of descriptor");
    gpu_close();
}

static const char *const set_faults[] = {"is not bound", "lacks it", "has no descriptor written there"};

TEST_EACH(a_descriptor_set_must_have_what_the_shader_uses, COUNT(set_faults))
{
    gpu_open_unvalidated();
    test_program program = gpu_program(two_buffers, gpu_storage_layout(2));
    VkCommandBuffer commands = gpu_begin();
    program.set_layout = gpu_storage_layout(_i);
    if (_i == 0)
        gpu_bind(commands, program, VK_NULL_HANDLE);
    else
        gpu_bind_buffer(commands, program, gpu_buffer(1));
    vkCmdDispatch(commands, 1, 1, 1);
    ck_assert_int_eq(vkEndCommandBuffer(commands), VK_ERROR_UNKNOWN);
    ck_assert_message(set_faults[_i]);
    VkFence fence = MAKE(Fence, FENCE);
    ck_assert_int_eq(gpu_submit(commands, fence), VK_ERROR_DEVICE_LOST);
    ck_assert_int_eq(vkWaitForFences(gpu.device, 1, &fence, true, UINT64_MAX), VK_ERROR_DEVICE_LOST);
    gpu_close();
}

TEST(graphics_is_refused)
{
    gpu_open_unvalidated();
    VkPipeline pipeline;
    ck_assert_int_lt(
        vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1,
                                  INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO), nullptr,
                                  &pipeline),
        0);
    ck_assert_ptr_null(pipeline);
    ck_assert_message("cannot create a graphics pipeline: this device runs compute shaders only");
    VkCommandBuffer commands = gpu_begin();
    VkRenderPass pass = MAKE(RenderPass, RENDER_PASS);
    vkCmdBeginRenderPass(commands,
                         INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = pass,
                              .framebuffer = MAKE(Framebuffer, FRAMEBUFFER, .renderPass = pass)),
                         VK_SUBPASS_CONTENTS_INLINE);
    vkCmdDraw(commands, 3, 1, 0, 0);
    ck_assert_int_eq(vkEndCommandBuffer(commands), VK_ERROR_UNKNOWN);
    ck_assert_message("graphics command");
    gpu_close();
}

TEST_EACH(the_watchdog_stops_an_endless_shader, 2)
{
    setenv("LANEWISE_TIMEOUT_MS", "20", true);
    setenv("LANEWISE_QUIRKS", _i ? "queue-thread" : "", true);
    gpu_open_unvalidated();
    test_program program = gpu_program("#version 450\n"
                                       "layout(binding = 0) buffer Data { uint value; };"
                                       "void main() { while (value != 1) value += 2; }",
                                       gpu_storage_layout(1));
    VkCommandBuffer commands = gpu_begin();
    gpu_bind_buffer(commands, program, gpu_buffer(1));
    vkCmdDispatch(commands, 1, 1, 1);
    OK(vkEndCommandBuffer(commands));
    VkFence fence = MAKE(Fence, FENCE);
    gpu_submit(commands, fence);
    ck_assert_int_eq(vkWaitForFences(gpu.device, 1, &fence, true, UINT64_MAX), VK_ERROR_DEVICE_LOST);
    ck_assert_int_eq(vkDeviceWaitIdle(gpu.device), VK_ERROR_DEVICE_LOST);
    ck_assert_message("LANEWISE_TIMEOUT_MS");
    gpu_close();
}

TEST(memory_beyond_the_heap_is_refused_and_the_budget_counts_the_rest)
{
    gpu_open_unvalidated();
    gpu_memory(3 << 20, nullptr);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
        INFO(VkPhysicalDeviceMemoryBudgetPropertiesEXT, PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    VkPhysicalDeviceMemoryProperties2 *properties =
        INFO(VkPhysicalDeviceMemoryProperties2, PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = budget);
    vkGetPhysicalDeviceMemoryProperties2(gpu.physical, properties);
    VkDeviceSize heap = properties->memoryProperties.memoryHeaps[0].size;
    VkDeviceMemory memory;
    ck_assert_int_eq(
        vkAllocateMemory(gpu.device,
                         INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = heap - (1 << 20)),
                         nullptr, &memory),
        VK_ERROR_OUT_OF_DEVICE_MEMORY);
    vkGetPhysicalDeviceMemoryProperties2(gpu.physical, properties);
    ck_assert_uint_eq(budget->heapUsage[0], 3 << 20);
    ck_assert(budget->heapBudget[0] > budget->heapUsage[0] && budget->heapBudget[0] <= heap);
    gpu_close();
}
