/* Instances, their one physical device, and the lists of extensions. */
#include "vulkan/driver.h"

#include <string.h>

static const VkExtensionProperties extensions[] = {
#define X(name, revision) {"VK_" #name, revision},
    LWVK_INSTANCE_EXTENSIONS(X) LWVK_DEVICE_EXTENSIONS(X)
#undef X
};

static bool is_offered(const lwvk_instance *instance, bool of_device, lwvk_extension extension)
{
    if (of_device != (extension >= LWVK_FIRST_DEVICE_EXTENSION))
        return false;
    return extension != LWVK_KHR_driver_properties || !(instance->settings.quirks & LWVK_QUIRK_VULKAN_1_1);
}

static VkResult list_extensions(const lwvk_instance *instance, bool of_device, const char *layer,
                                uint32_t *count, VkExtensionProperties *out)
{
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    uint32_t offered = 0;
    for (lwvk_extension extension = 0; extension < LWVK_CORE; extension++) {
        if (!is_offered(instance, of_device, extension))
            continue;
        if (out && offered < *count)
            out[offered] = extensions[extension];
        offered++;
    }
    return lwvk_enumerate(offered, count, out);
}

VkResult lwvk_enable_extensions(const lwvk_instance *instance, bool of_device, uint32_t count,
                                const char *const *names, bool *enabled)
{
    enabled[LWVK_CORE] = true;
    for (uint32_t i = 0; i < count; i++) {
        lwvk_extension extension = 0;
        while (extension < LWVK_CORE && strcmp(extensions[extension].extensionName, names[i]) != 0)
            extension++;
        if (extension == LWVK_CORE || !is_offered(instance, of_device, extension))
            return VK_ERROR_EXTENSION_NOT_PRESENT;
        enabled[extension] = true;
    }
    return VK_SUCCESS;
}

VkResult lwvk_EnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                                   VkExtensionProperties *out)
{
    return list_extensions(nullptr, false, layer, count, out);
}

VkResult lwvk_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                 uint32_t *count, VkExtensionProperties *out)
{
    return list_extensions(lwvk_physical_of(physical)->instance, true, layer, count, out);
}

VkResult lwvk_EnumerateInstanceLayerProperties(uint32_t *count, VkLayerProperties *out)
{
    return lwvk_enumerate(0, count, out);
}

VkResult lwvk_EnumerateDeviceLayerProperties(VkPhysicalDevice physical, uint32_t *count,
                                             VkLayerProperties *out)
{
    return lwvk_enumerate(0, count, out);
}

VkResult lwvk_EnumerateInstanceVersion(uint32_t *version)
{
    *version = LWVK_API_VERSION;
    return VK_SUCCESS;
}

static VkResult set_up(lwvk_instance *instance, const VkInstanceCreateInfo *info)
{
    VkResult result = lwvk_enable_extensions(instance, false, info->enabledExtensionCount,
                                             info->ppEnabledExtensionNames, instance->enabled);
    if (result != VK_SUCCESS)
        return result;
    if (!lwvk_read_settings(instance, info->pApplicationInfo))
        return VK_ERROR_INITIALIZATION_FAILED;
    lw_status status = lw_context_create(nullptr, &instance->context);
    if (status != LW_OK) {
        lwvk_report(instance, "%s", lw_last_error());
        return status == LW_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_INITIALIZATION_FAILED;
    }
    instance->heap_size = lwvk_measure_heap();
    return VK_SUCCESS;
}

VkResult lwvk_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkInstance *out)
{
    if (!allocator)
        allocator = &lwvk_default_allocator;
    lwvk_instance *instance = lwvk_object_create(allocator, sizeof *instance, VK_OBJECT_TYPE_INSTANCE);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->allocator = *allocator;
    lwvk_object_init(&instance->physical.object, VK_OBJECT_TYPE_PHYSICAL_DEVICE);
    instance->physical.instance = instance;
    pthread_mutex_init(&instance->messenger_lock, nullptr);
    VkResult result = set_up(instance, info);
    if (result == VK_SUCCESS)
        *out = (VkInstance)instance;
    else
        lwvk_DestroyInstance((VkInstance)instance, allocator);
    return result;
}

void lwvk_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    lwvk_instance *instance = lwvk_instance_of(handle);
    if (!instance)
        return;
    lw_context_destroy(&instance->context);
    pthread_mutex_destroy(&instance->messenger_lock);
    lwvk_object_destroy(allocator ? allocator : &instance->allocator, instance);
}

VkResult lwvk_EnumeratePhysicalDevices(VkInstance instance, uint32_t *count, VkPhysicalDevice *out)
{
    if (out && *count)
        *out = (VkPhysicalDevice)&lwvk_instance_of(instance)->physical;
    return lwvk_enumerate(1, count, out);
}

VkResult lwvk_EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t *count,
                                            VkPhysicalDeviceGroupProperties *out)
{
    if (out && *count) {
        *out = (VkPhysicalDeviceGroupProperties){
            .sType = out->sType, .pNext = out->pNext, .physicalDeviceCount = 1};
        out->physicalDevices[0] = (VkPhysicalDevice)&lwvk_instance_of(instance)->physical;
    }
    return lwvk_enumerate(1, count, out);
}

VkResult lwvk_GetPhysicalDeviceToolProperties(VkPhysicalDevice physical, uint32_t *count,
                                              VkPhysicalDeviceToolProperties *out)
{
    return lwvk_enumerate(0, count, out);
}
