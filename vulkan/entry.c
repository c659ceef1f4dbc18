/* The exported functions, and the look-up of all others by name. */
#include "vulkan/driver.h"

#include <string.h>

typedef enum level { GLOBAL, INSTANCE, PHYSICAL, DEVICE } level;

typedef struct entry {
    const char *name;
    PFN_vkVoidFunction function;
    level level;
    lwvk_extension extension;
} entry;

static const entry entries[] = {
#define ENTRY(name, level, extension) {"vk" #name, (PFN_vkVoidFunction)lwvk_##name, level, LWVK_##extension},
#define ALIAS(name, suffix, level, extension)                                                                \
    {"vk" #name #suffix, (PFN_vkVoidFunction)lwvk_##name, level, LWVK_##extension},
#define GRAPHICS(name, extension)                                                                            \
    {"vk" #name, (PFN_vkVoidFunction)lwvk_refuse_graphics_command, DEVICE, LWVK_##extension},
#include "vulkan/entries.h"
};

static const entry *find_entry(const char *name)
{
    for (size_t i = 0; name && i < LWVK_COUNT(entries); i++)
        if (strcmp(entries[i].name, name) == 0)
            return &entries[i];
    return nullptr;
}

PFN_vkVoidFunction lwvk_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    const lwvk_instance *instance = lwvk_instance_of(handle);
    const entry *found = find_entry(name);
    if (!found)
        return nullptr;
    if (!instance)
        return found->level == GLOBAL ? found->function : nullptr;
    bool available = found->extension >= LWVK_FIRST_DEVICE_EXTENSION || instance->enabled[found->extension];
    return available ? found->function : nullptr;
}

PFN_vkVoidFunction lwvk_GetDeviceProcAddr(VkDevice device, const char *name)
{
    const entry *found = find_entry(name);
    bool available = found && found->level == DEVICE && lwvk_device_of(device)->enabled[found->extension];
    return available ? found->function : nullptr;
}

LW_API VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    *version = MIN(*version, 5); /* later versions concern Windows, and drivers that export nothing */
    return VK_SUCCESS;
}

LW_API PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return lwvk_GetInstanceProcAddr(instance, name);
}

/* How a loader reaches the physical-device functions that are newer than itself. */
LW_API PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
    const entry *found = find_entry(name);
    return found && found->level == PHYSICAL ? lwvk_GetInstanceProcAddr(instance, name) : nullptr;
}

/* For hosts that link the driver and use no loader. */
LW_API PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return lwvk_GetInstanceProcAddr(instance, name);
}
