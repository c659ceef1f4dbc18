/* A Vulkan program that ships Lanewise's driver, and turns to it where it finds no GPU. Only
 * `choose_device` knows of that: the rest is ordinary Vulkan.
 *
 *     glslangValidator -V --vn scale_spv scale.comp -o scale.h
 *     cc fallback.c -lvulkan && ./a.out /usr/local/share/vulkan/icd.d/lanewise_icd.json */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include "scale.h"

enum { MAX_LISTED = 16 };

#define CHECK(call) check(call, #call)

static void check(VkResult result, const char *call)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", call, result);
        exit(1);
    }
}

static VkPhysicalDevice find_device(bool gpu_only, VkInstance *instance)
{
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    if (vkCreateInstance(&info, nullptr, instance) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    VkPhysicalDevice devices[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    if (vkEnumeratePhysicalDevices(*instance, &count, devices) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (!gpu_only || properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
            printf("running on %s\n", properties.deviceName);
            return devices[i];
        }
    }
    vkDestroyInstance(*instance, nullptr);
    return VK_NULL_HANDLE;
}

/* The loader reads the variable anew for each instance. */
static VkPhysicalDevice choose_device(const char *manifest, VkInstance *instance)
{
    VkPhysicalDevice gpu = find_device(true, instance);
    if (gpu)
        return gpu;
    setenv("VK_DRIVER_FILES", manifest, true);
    return find_device(false, instance);
}

static uint32_t compute_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_LISTED];
    uint32_t count = MAX_LISTED, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    return family;
}

typedef struct program {
    VkDevice device;
    uint32_t family;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} program;

static void *create_buffer(program *p, VkPhysicalDevice physical, size_t size)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CHECK(vkCreateBuffer(p->device, &info, nullptr, &p->buffer));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetBufferMemoryRequirements(p->device, p->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1 &&
             memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        type++;

    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
    void *mapped;
    CHECK(vkAllocateMemory(p->device, &allocation, nullptr, &p->memory));
    CHECK(vkBindBufferMemory(p->device, p->buffer, p->memory, 0));
    CHECK(vkMapMemory(p->device, p->memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    return mapped;
}

static void create_pipeline(program *p)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 1, .pBindings = &binding};
    CHECK(vkCreateDescriptorSetLayout(p->device, &set, nullptr, &p->set_layout));
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(float)};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &p->set_layout, 1, &push};
    CHECK(vkCreatePipelineLayout(p->device, &layout, nullptr, &p->layout));

    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                       sizeof scale_spv, scale_spv};
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
                                        .layout = p->layout};
    CHECK(vkCreateShaderModule(p->device, &module, nullptr, &info.stage.module));
    CHECK(vkCreateComputePipelines(p->device, VK_NULL_HANDLE, 1, &info, nullptr, &p->pipeline));
    vkDestroyShaderModule(p->device, info.stage.module, nullptr);
}

static void submit(const program *p, VkDescriptorSet set, float factor)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = p->family};
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    VkCommandBuffer commands;
    CHECK(vkCreateCommandPool(p->device, &pool, nullptr, &allocation.commandPool));
    CHECK(vkAllocateCommandBuffers(p->device, &allocation, &commands));
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p->layout, 0, 1, &set, 0, nullptr);
    vkCmdPushConstants(commands, p->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof factor, &factor);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, nullptr, 0, nullptr);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue;
    VkSubmitInfo work = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    vkGetDeviceQueue(p->device, p->family, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(p->device, allocation.commandPool, nullptr);
}

static void scale(const program *p, float factor)
{
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorSetCount = 1, .pSetLayouts = &p->set_layout};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){p->buffer, 0, VK_WHOLE_SIZE}};
    CHECK(vkCreateDescriptorPool(p->device, &pool, nullptr, &allocation.descriptorPool));
    CHECK(vkAllocateDescriptorSets(p->device, &allocation, &write.dstSet));
    vkUpdateDescriptorSets(p->device, 1, &write, 0, nullptr);
    submit(p, write.dstSet, factor);
    vkDestroyDescriptorPool(p->device, allocation.descriptorPool, nullptr);
}

int main(int argc, char **argv)
{
    VkInstance instance;
    VkPhysicalDevice physical = argc == 2 ? choose_device(argv[1], &instance) : VK_NULL_HANDLE;
    if (!physical) {
        fputs("usage: fallback lanewise_icd.json\n", stderr);
        return 2;
    }
    program p = {.family = compute_family(physical)};
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, p.family, 1, &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    CHECK(vkCreateDevice(physical, &info, nullptr, &p.device));

    static const float input[] = {1, 2, 3, 4};
    float *values = memcpy(create_buffer(&p, physical, sizeof input), input, sizeof input);
    create_pipeline(&p);
    scale(&p, 2.5F);
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    vkDestroyPipeline(p.device, p.pipeline, nullptr);
    vkDestroyPipelineLayout(p.device, p.layout, nullptr);
    vkDestroyDescriptorSetLayout(p.device, p.set_layout, nullptr);
    vkDestroyBuffer(p.device, p.buffer, nullptr);
    vkFreeMemory(p.device, p.memory, nullptr);
    vkDestroyDevice(p.device, nullptr);
    vkDestroyInstance(instance, nullptr);
    return 0;
}
