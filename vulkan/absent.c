/* Core functions for what the device lacks: graphics, sparse resources, YCbCr samplers, shared handles and
 * capture and replay. Queries answer "none", and attempts to use them fail with a message. */
#include "vulkan/driver.h"

#define NO_GRAPHICS "this device runs compute shaders only"

static VkResult refuse(VkDevice device, const char *what, const char *why)
{
    lwvk_report(lwvk_device_of(device)->instance, "cannot create %s: %s", what, why);
    return VK_ERROR_FEATURE_NOT_PRESENT;
}

void lwvk_refuse_graphics_command(VkCommandBuffer handle)
{
    lwvk_commands *commands = lwvk_commands_of(handle);
    if (lwvk_commands_fail(commands))
        lwvk_report(commands->device->instance, "cannot record a graphics command: " NO_GRAPHICS);
}

VkResult lwvk_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                      const VkGraphicsPipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    for (uint32_t i = 0; i < count; i++)
        out[i] = VK_NULL_HANDLE;
    return refuse(device, "a graphics pipeline", NO_GRAPHICS);
}

/* Some programs make render passes and framebuffers that they never use. These hold nothing: beginning one
 * fails. */
VkResult lwvk_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    return lwvk_CreateRenderPass2(device, nullptr, allocator, out);
}

VkResult lwvk_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                                const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    *out = lwvk_object_create(lwvk_allocator(device, allocator), sizeof(lwvk_object),
                              VK_OBJECT_TYPE_RENDER_PASS);
    return *out ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult lwvk_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkFramebuffer *out)
{
    *out = lwvk_object_create(lwvk_allocator(device, allocator), sizeof(lwvk_object),
                              VK_OBJECT_TYPE_FRAMEBUFFER);
    return *out ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult lwvk_CreateSamplerYcbcrConversion(VkDevice device, const VkSamplerYcbcrConversionCreateInfo *info,
                                           const VkAllocationCallbacks *allocator,
                                           VkSamplerYcbcrConversion *out)
{
    *out = VK_NULL_HANDLE;
    return refuse(device, "a YCbCr conversion", "the device lacks samplerYcbcrConversion");
}

void lwvk_DestroyRenderPass(VkDevice device, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), pass);
}

void lwvk_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
                             const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), framebuffer);
}

void lwvk_DestroySamplerYcbcrConversion(VkDevice device, VkSamplerYcbcrConversion conversion,
                                        const VkAllocationCallbacks *allocator)
{
}

void lwvk_GetRenderAreaGranularity(VkDevice device, VkRenderPass pass, VkExtent2D *out)
{
    *out = (VkExtent2D){1, 1};
}

VkResult lwvk_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
    lwvk_report(lwvk_queue_of(queue)->device->instance,
                "cannot bind sparse memory: the device lacks sparseBinding");
    return VK_ERROR_FEATURE_NOT_PRESENT;
}

void lwvk_GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                                       VkImageType type, VkSampleCountFlagBits samples,
                                                       VkImageUsageFlags usage, VkImageTiling tiling,
                                                       uint32_t *count, VkSparseImageFormatProperties *out)
{
    *count = 0;
}

void lwvk_GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice physical,
                                                        const VkPhysicalDeviceSparseImageFormatInfo2 *info,
                                                        uint32_t *count, VkSparseImageFormatProperties2 *out)
{
    *count = 0;
}

void lwvk_GetImageSparseMemoryRequirements(VkDevice device, VkImage image, uint32_t *count,
                                           VkSparseImageMemoryRequirements *out)
{
    *count = 0;
}

void lwvk_GetImageSparseMemoryRequirements2(VkDevice device, const VkImageSparseMemoryRequirementsInfo2 *info,
                                            uint32_t *count, VkSparseImageMemoryRequirements2 *out)
{
    *count = 0;
}

void lwvk_GetDeviceImageSparseMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info,
                                                 uint32_t *count, VkSparseImageMemoryRequirements2 *out)
{
    *count = 0;
}

void lwvk_GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice physical,
                                                   const VkPhysicalDeviceExternalFenceInfo *info,
                                                   VkExternalFenceProperties *out)
{
    *out = (VkExternalFenceProperties){.sType = out->sType, .pNext = out->pNext};
}

void lwvk_GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice physical,
                                                       const VkPhysicalDeviceExternalSemaphoreInfo *info,
                                                       VkExternalSemaphoreProperties *out)
{
    *out = (VkExternalSemaphoreProperties){.sType = out->sType, .pNext = out->pNext};
}

uint64_t lwvk_GetBufferOpaqueCaptureAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
    return 0;
}

uint64_t lwvk_GetDeviceMemoryOpaqueCaptureAddress(VkDevice device,
                                                  const VkDeviceMemoryOpaqueCaptureAddressInfo *info)
{
    return 0;
}
