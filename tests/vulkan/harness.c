#include "tests/vulkan/harness.h"

#include <stdio.h>
#include <stdlib.h>

test_gpu gpu;

typedef VkResult create_fn(VkDevice, const void *, const VkAllocationCallbacks *, void **);
typedef void destroy_fn(VkDevice, void *, const VkAllocationCallbacks *);

static struct {
    PFN_vkVoidFunction destroy;
    void *object;
} made[256];
static size_t made_count;
static VkDebugUtilsMessengerEXT messenger;

static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                           VkDebugUtilsMessageTypeFlagsEXT types,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)types, (void)user;
    ck_assert_msg(strcmp(data->pMessageIdName, "Lanewise") == 0, "%s", data->pMessage);
    snprintf(gpu.message, sizeof gpu.message, "%s", data->pMessage);
    return false;
}

static VkResult create_instance(const VkApplicationInfo *application, bool validated, VkInstance *out)
{
    setenv("VK_DRIVER_FILES", LW_BUILD_DIR "/lanewise_icd.json", true);
    setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", true);
    /* The validation layer frees fences that its own thread is still unlocking, and TSan would report that.
     */
    return vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application,
                                 .enabledLayerCount = validated && !TEST_THREAD_SANITIZER,
                                 .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = (const char *[]){"VK_EXT_debug_utils"}),
                            nullptr, out);
}

VkResult gpu_create_instance(const VkApplicationInfo *application, VkInstance *out)
{
    return create_instance(application, false, out);
}

static void create_device(void)
{
    const char *extensions[] = {"VK_KHR_push_descriptor", "VK_EXT_external_memory_host", "VK_EXT_robustness2",
                                "VK_EXT_memory_budget"};
    void *features = INFO(VkPhysicalDeviceRobustness2FeaturesEXT, PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
    features = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = features);
    features = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = features);
    features = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = features);
    vkGetPhysicalDeviceFeatures2(gpu.physical, features);
    const VkDeviceQueueCreateInfo *queues =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = QUEUES,
             .pQueuePriorities = (float[QUEUES]){0});
    OK(vkCreateDevice(gpu.physical,
                      INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features,
                           .queueCreateInfoCount = 1, .pQueueCreateInfos = queues,
                           .enabledExtensionCount = COUNT(extensions), .ppEnabledExtensionNames = extensions),
                      nullptr, &gpu.device));
    for (uint32_t i = 0; i < QUEUES; i++)
        vkGetDeviceQueue(gpu.device, 0, i, &gpu.queues[i]);
}

static void create_pools(void)
{
    VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC + 2];
    for (uint32_t i = 0; i < COUNT(sizes); i++)
        sizes[i] =
            (VkDescriptorPoolSize){i + 1 < COUNT(sizes) ? i : VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 256};
    const void *blocks =
        INFO(VkDescriptorPoolInlineUniformBlockCreateInfo, DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO,
             .maxInlineUniformBlockBindings = 8);
    gpu.descriptor_pool = MAKE(DescriptorPool, DESCRIPTOR_POOL, .pNext = blocks,
                               .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, .maxSets = 64,
                               .poolSizeCount = COUNT(sizes), .pPoolSizes = sizes);
    gpu.command_pool =
        MAKE(CommandPool, COMMAND_POOL, .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
}

static void open_gpu(bool validated)
{
    OK(create_instance(INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3), validated,
                       &gpu.instance));
    PFN_vkCreateDebugUtilsMessengerEXT create = (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        gpu.instance, "vkCreateDebugUtilsMessengerEXT");
    OK(create(gpu.instance,
              INFO(VkDebugUtilsMessengerCreateInfoEXT, DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                   .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                                      VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
                   .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                                  VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                   .pfnUserCallback = on_message),
              nullptr, &messenger));
    OK(vkEnumeratePhysicalDevices(gpu.instance, &(uint32_t){1}, &gpu.physical));
    create_device();
    create_pools();
}

void gpu_open(void)
{
    open_gpu(true);
}

void gpu_open_unvalidated(void)
{
    open_gpu(false);
}

void gpu_close(void)
{
    vkDeviceWaitIdle(gpu.device);
    while (made_count) {
        made_count--;
        ((destroy_fn *)made[made_count].destroy)(gpu.device, made[made_count].object, nullptr);
    }
    vkDestroyDevice(gpu.device, nullptr);
    PFN_vkDestroyDebugUtilsMessengerEXT destroy = (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        gpu.instance, "vkDestroyDebugUtilsMessengerEXT");
    destroy(gpu.instance, messenger, nullptr);
    vkDestroyInstance(gpu.instance, nullptr);
    gpu = (test_gpu){0};
}

static void *keep(PFN_vkVoidFunction destroy, void *object)
{
    ck_assert_uint_lt(made_count, COUNT(made));
    made[made_count].destroy = destroy;
    return made[made_count++].object = object;
}

void *gpu_make(PFN_vkVoidFunction create, PFN_vkVoidFunction destroy, const void *info)
{
    void *object;
    OK(((create_fn *)create)(gpu.device, info, nullptr, &object));
    return keep(destroy, object);
}

VkDeviceMemory gpu_memory(VkDeviceSize size, const void *next)
{
    const void *flags = INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, .pNext = next,
                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
    return gpu_make((PFN_vkVoidFunction)vkAllocateMemory, (PFN_vkVoidFunction)vkFreeMemory,
                    INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .pNext = flags, .allocationSize = size));
}

/* Resources lie at an offset in their memory, so that every test would notice one forgotten. */
enum { OFFSET = 256 };

test_buffer gpu_buffer(size_t words)
{
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    test_buffer buffer = {.handle = MAKE(Buffer, BUFFER, .size = words * 4, .usage = usage)};
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, buffer.handle, &needs);
    VkDeviceMemory memory = gpu_memory(OFFSET + needs.size, nullptr);
    OK(vkBindBufferMemory(gpu.device, buffer.handle, memory, OFFSET));
    OK(vkMapMemory(gpu.device, memory, OFFSET, VK_WHOLE_SIZE, 0, (void **)&buffer.words));
    return buffer;
}

VkImage gpu_image(VkImageType type, VkFormat format, VkExtent3D extent, uint32_t levels, uint32_t layers)
{
    VkImage image = MAKE(Image, IMAGE, .imageType = type, .format = format, .extent = extent,
                         .mipLevels = levels, .arrayLayers = layers, .samples = VK_SAMPLE_COUNT_1_BIT,
                         .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                  VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image, &needs);
    OK(vkBindImageMemory(gpu.device, image, gpu_memory(OFFSET + needs.size, nullptr), OFFSET));
    return image;
}

VkPipelineLayout gpu_layout(VkDescriptorSetLayout set_layout)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 256};
    return MAKE(PipelineLayout, PIPELINE_LAYOUT, .setLayoutCount = set_layout != VK_NULL_HANDLE,
                .pSetLayouts = &set_layout, .pushConstantRangeCount = 1, .pPushConstantRanges = &range);
}

VkComputePipelineCreateInfo gpu_pipeline_info(const char *glsl, VkPipelineLayout layout)
{
    test_module code = test_glsl(glsl);
    VkShaderModule shader =
        MAKE(ShaderModule, SHADER_MODULE, .codeSize = code.word_count * 4, .pCode = code.words);
    return *INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
                 .basePipelineIndex = -1,
                 .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = shader, .pName = "main"));
}

VkPipeline gpu_pipeline(const VkComputePipelineCreateInfo *info, VkPipelineCache cache)
{
    VkPipeline pipeline;
    VkResult result = vkCreateComputePipelines(gpu.device, cache, 1, info, nullptr, &pipeline);
    ck_assert_msg(result == VK_SUCCESS, "VkResult %d: %s", result, gpu.message);
    return keep((PFN_vkVoidFunction)vkDestroyPipeline, pipeline);
}

test_program gpu_program(const char *glsl, VkDescriptorSetLayout set_layout)
{
    VkComputePipelineCreateInfo info = gpu_pipeline_info(glsl, gpu_layout(set_layout));
    return (test_program){set_layout, info.layout, gpu_pipeline(&info, VK_NULL_HANDLE)};
}

VkDescriptorSetLayout gpu_storage_layout(uint32_t count)
{
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, STORAGE_BUFFER, 1), BINDING(1, STORAGE_BUFFER, 1)};
    ck_assert_uint_le(count, COUNT(bindings));
    return MAKE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, .bindingCount = count, .pBindings = bindings);
}

VkDescriptorSet gpu_set(VkDescriptorSetLayout layout, const void *next)
{
    VkDescriptorSet set;
    OK(vkAllocateDescriptorSets(gpu.device,
                                INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .pNext = next,
                                     .descriptorPool = gpu.descriptor_pool, .descriptorSetCount = 1,
                                     .pSetLayouts = &layout),
                                &set));
    return set;
}

VkWriteDescriptorSet gpu_buffer_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                      test_buffer buffer, VkDeviceSize range)
{
    VkDescriptorBufferInfo *info = test_keep(malloc(sizeof *info));
    *info = (VkDescriptorBufferInfo){buffer.handle, 0, range};
    return *INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = binding,
                 .descriptorCount = 1, .descriptorType = type, .pBufferInfo = info);
}

void gpu_write(VkWriteDescriptorSet write)
{
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
}

VkCommandBuffer gpu_begin(void)
{
    VkCommandBuffer commands;
    OK(vkAllocateCommandBuffers(gpu.device,
                                INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                     .commandPool = gpu.command_pool, .commandBufferCount = 1),
                                &commands));
    OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    return commands;
}

void gpu_bind(VkCommandBuffer commands, test_program program, VkDescriptorSet set)
{
    vkCmdBindPipeline(commands, COMPUTE, program.pipeline);
    if (set)
        vkCmdBindDescriptorSets(commands, COMPUTE, program.layout, 0, 1, &set, 0, nullptr);
}

void gpu_bind_buffer(VkCommandBuffer commands, test_program program, test_buffer buffer)
{
    VkDescriptorSet set = gpu_set(program.set_layout, nullptr);
    gpu_write(gpu_buffer_write(set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, buffer, VK_WHOLE_SIZE));
    gpu_bind(commands, program, set);
}

void gpu_barrier(VkCommandBuffer commands)
{
    const VkMemoryBarrier *all =
        INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, all, 0,
                         nullptr, 0, nullptr);
}

void gpu_to_general(VkCommandBuffer commands, VkImage image)
{
    const VkImageMemoryBarrier *change =
        INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                  VK_REMAINING_ARRAY_LAYERS});
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, nullptr, 0, nullptr, 1, change);
}

VkResult gpu_submit(VkCommandBuffer commands, VkFence fence)
{
    return vkQueueSubmit(
        gpu.queues[0], 1,
        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), fence);
}

void gpu_run(VkCommandBuffer commands)
{
    gpu_barrier(commands);
    ck_assert_msg(vkEndCommandBuffer(commands) == VK_SUCCESS, "%s", gpu.message);
    ck_assert_msg(gpu_submit(commands, VK_NULL_HANDLE) == VK_SUCCESS, "%s", gpu.message);
    OK(vkQueueWaitIdle(gpu.queues[0]));
}
