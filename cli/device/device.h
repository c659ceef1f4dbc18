/* The executor for any Vulkan device. The loader is opened when the first one is asked for. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include "cli/execute/executor.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

typedef struct vk_instance {
    VkInstance handle;
    bool stuck; /* work never finished, so nothing may be destroyed */
#define CLI_VULKAN_FUNCTION(name) PFN_vk##name name;
#include "cli/device/functions.h"
} vk_instance;

/* What a physical device says of itself. */
typedef struct vk_properties {
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties core;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceFloatControlsProperties floats;
    VkPhysicalDeviceSubgroupSizeControlProperties sizes;
} vk_properties;

typedef struct vk_resource {
    VkBuffer buffer; /* or, for an image: */
    VkImage image;
    bool changed; /* since the job's copy was last the same */
} vk_resource;

typedef struct vk_pipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSet *sets;
    uint32_t set_count, push_size;
} vk_pipeline;

typedef struct vk_device {
    cli_executor executor;
    vk_instance *vk;
    vk_properties properties;
    VkDevice handle;
    /* Every feature that a shader could want is enabled. */
    VkPhysicalDeviceFeatures core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    CLI_LIST(const char *) offered, enabled; /* extensions */

    uint32_t family, timestamp_bits;
    VkQueue queue;
    VkCommandBuffer commands;
    VkFence fence;
    VkQueryPool timestamps;

    /* The loaded job. */
    cli_pool *pool;
    const cli_job *job;
    vk_resource *resources;
    vk_pipeline *pipelines;
    VkBuffer staging;
    void *staged;
} vk_device;

cli_status vk_check(VkResult result, const char *call);
#define VK_TRY(vk, name, ...) CLI_TRY(vk_check((vk)->name(__VA_ARGS__), "vk" #name))

/* Has the pool call `destroy`, which is the vkDestroy function for that kind of handle. */
void vk_own(vk_device *device, cli_pool *pool, PFN_vkVoidFunction destroy, void *handle);
#define VK_CREATE(device, pool, type, info, out)                                                             \
    do {                                                                                                     \
        VK_TRY((device)->vk, Create##type, (device)->handle, info, nullptr, out);                            \
        vk_own(device, pool, (PFN_vkVoidFunction)(device)->vk->Destroy##type, *(out));                       \
    } while (0)

/* instance.c: finds the device that `name` stands for. */
cli_status vk_choose(cli_pool *pool, const char *name, vk_instance **instance, vk_properties *out);
cli_device_info vk_describe(cli_pool *pool, const vk_properties *properties);

/* features.c */
cli_status vk_create_device(cli_pool *pool, vk_device *device);
cli_status vk_check_requirements(const vk_device *device, const cli_job *job);

/* queue.c: one command buffer, recorded, submitted and waited for. Each sees all that earlier ones did. */
cli_status vk_open_queue(cli_pool *pool, vk_device *device);
cli_status vk_begin(vk_device *device);
cli_status vk_submit(vk_device *device, uint32_t timeout_ms);

/* memory.c */
cli_status vk_load_resources(vk_device *device);
cli_status vk_upload(cli_executor *executor, const cli_resource *resource);
cli_status vk_download(cli_executor *executor, const cli_resource *resource);
uint64_t vk_address(cli_executor *executor, const cli_resource *resource);

/* descriptors.c */
cli_status vk_bind(vk_device *device, const cli_pipeline *pipeline, vk_pipeline *out);

#endif
