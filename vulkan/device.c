/* Logical devices. */
#include "vulkan/driver.h"

#include <string.h>
#include <time.h>

static void init_lock(lwvk_device *device)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&device->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&device->lock, nullptr);
}

VkResult lwvk_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkDevice *out)
{
    lwvk_instance *instance = lwvk_physical_of(physical)->instance;
    bool enabled[LWVK_CORE + 1];
    memcpy(enabled, instance->enabled, sizeof enabled);
    VkResult result = lwvk_enable_extensions(instance, true, info->enabledExtensionCount,
                                             info->ppEnabledExtensionNames, enabled);
    if (result != VK_SUCCESS)
        return result;
    if (!lwvk_has_features(instance, info))
        return VK_ERROR_FEATURE_NOT_PRESENT;
    if (!allocator)
        allocator = &instance->allocator;
    lwvk_device *device = lwvk_object_create(allocator, sizeof *device, VK_OBJECT_TYPE_DEVICE);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->allocator = *allocator;
    device->instance = instance;
    device->context = instance->context;
    memcpy(device->enabled, enabled, sizeof enabled);
    init_lock(device);
    for (lwvk_queue *queue = device->queues; queue < device->queues + LWVK_QUEUES; queue++) {
        lwvk_object_init(&queue->object, VK_OBJECT_TYPE_QUEUE);
        queue->device = device;
        STAILQ_INIT(&queue->waiting);
    }
    *out = (VkDevice)device;
    return VK_SUCCESS;
}

void lwvk_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    lwvk_device *device = lwvk_device_of(handle);
    if (!device)
        return;
    /* A correct program has no work left. Another's must not keep the queue threads waiting for ever. */
    lwvk_lose_device(device);
    for (uint32_t i = 0; i < LWVK_QUEUES; i++)
        lwvk_queue_finish(&device->queues[i]);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    lwvk_object_destroy(lwvk_allocator(handle, allocator), device);
}

void lwvk_lose_device(lwvk_device *device)
{
    lwvk_raise(device, &device->lost);
}

void lwvk_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *out)
{
    *out =
        family == 0 && index < LWVK_QUEUES ? (VkQueue)&lwvk_device_of(device)->queues[index] : VK_NULL_HANDLE;
}

void lwvk_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *out)
{
    *out = VK_NULL_HANDLE;
    if (!info->flags) /* no queue is protected */
        lwvk_GetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, out);
}

VkResult lwvk_DeviceWaitIdle(VkDevice device)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < LWVK_QUEUES; i++)
        result = lwvk_QueueWaitIdle((VkQueue)&lwvk_device_of(device)->queues[i]);
    return result;
}
