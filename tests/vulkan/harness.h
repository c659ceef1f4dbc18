/* A device on the driver, through the loader and under the validation layers. A complaint of theirs fails
 * the test, and so does an object left alive: what the helpers make is destroyed by gpu_close. */
#ifndef LW_TESTS_VULKAN_HARNESS_H
#define LW_TESTS_VULKAN_HARNESS_H

#include "tests/support/test.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))
#define INFO(Type, TYPE, ...) (&(Type){.sType = VK_STRUCTURE_TYPE_##TYPE, __VA_ARGS__})
#define OK(call) ck_assert_int_eq(call, VK_SUCCESS)
#define EXTENSION(name) ((PFN_##name)vkGetDeviceProcAddr(gpu.device, #name))
/* Creates a Vk<Kind> that lasts until gpu_close. */
#define MAKE(Kind, TYPE, ...)                                                                                \
    ((Vk##Kind)gpu_make((PFN_vkVoidFunction)vkCreate##Kind, (PFN_vkVoidFunction)vkDestroy##Kind,             \
                        INFO(Vk##Kind##CreateInfo, TYPE##_CREATE_INFO, __VA_ARGS__)))
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define BINDING(number, TYPE, count)                                                                         \
    {number, VK_DESCRIPTOR_TYPE_##TYPE, count, VK_SHADER_STAGE_COMPUTE_BIT, nullptr}

enum { QUEUES = 8 };

typedef struct test_gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queues[QUEUES];
    VkCommandPool command_pool;
    VkDescriptorPool descriptor_pool;
    char message[4096]; /* the driver's last */
} test_gpu;

extern test_gpu gpu;

typedef struct test_buffer {
    VkBuffer handle;
    uint32_t *words;
} test_buffer;

typedef struct test_program {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} test_program;

void gpu_open(void);
/* For tests that break Vulkan's rules on purpose. */
void gpu_open_unvalidated(void);
void gpu_close(void);
VkResult gpu_create_instance(const VkApplicationInfo *application, VkInstance *out);

void *gpu_make(PFN_vkVoidFunction create, PFN_vkVoidFunction destroy, const void *info);
VkDeviceMemory gpu_memory(VkDeviceSize size, const void *next);
/* Mapped, zeroed, and good for every use. */
test_buffer gpu_buffer(size_t words);
VkImage gpu_image(VkImageType type, VkFormat format, VkExtent3D extent, uint32_t levels, uint32_t layers);

VkPipelineLayout gpu_layout(VkDescriptorSetLayout set_layout);
VkComputePipelineCreateInfo gpu_pipeline_info(const char *glsl, VkPipelineLayout layout);
VkPipeline gpu_pipeline(const VkComputePipelineCreateInfo *info, VkPipelineCache cache);
test_program gpu_program(const char *glsl, VkDescriptorSetLayout set_layout);
/* Storage buffers at the bindings from 0. */
VkDescriptorSetLayout gpu_storage_layout(uint32_t count);
VkDescriptorSet gpu_set(VkDescriptorSetLayout layout, const void *next);
VkWriteDescriptorSet gpu_buffer_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                      test_buffer buffer, VkDeviceSize range);
void gpu_write(VkWriteDescriptorSet write);

VkCommandBuffer gpu_begin(void);
/* Binds the pipeline, and the set unless it is null. */
void gpu_bind(VkCommandBuffer commands, test_program program, VkDescriptorSet set);
/* Binds the pipeline and a new set with the buffer at binding 0. */
void gpu_bind_buffer(VkCommandBuffer commands, test_program program, test_buffer buffer);
void gpu_barrier(VkCommandBuffer commands);
void gpu_to_general(VkCommandBuffer commands, VkImage image);
VkResult gpu_submit(VkCommandBuffer commands, VkFence fence);
/* Ends, submits and waits. */
void gpu_run(VkCommandBuffer commands);

#define ck_assert_words(actual, ...)                                                                         \
    ck_assert_mem_eq(actual, ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))
#define ck_assert_message(part) ck_assert_msg(strstr(gpu.message, part), "the message is: %s", gpu.message)

#endif
