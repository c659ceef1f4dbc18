/* Makes the logical device with every feature that a compute shader could want. */
#include "cli/device/device.h"

#include <string.h>

enum { MAX_EXTENSION_FEATURES = 16 };

/* Every feature struct has this shape, so these extensions need no headers, which may be too old. */
typedef struct feature_block {
    VkStructureType sType;
    void *pNext;
    VkBool32 features[MAX_EXTENSION_FEATURES];
} feature_block;

static const struct {
    const char *name;
    uint32_t features; /* its struct's sType, or 0 */
} wanted[] = {
    {"VK_EXT_robustness2", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT},
    {"VK_EXT_shader_atomic_float", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT},
    {"VK_EXT_shader_atomic_float2", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT},
    {"VK_EXT_shader_image_atomic_int64",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT},
    {"VK_EXT_shader_subgroup_ballot", 0},
    {"VK_EXT_shader_subgroup_vote", 0},
    {"VK_INTEL_shader_integer_functions2",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_FUNCTIONS_2_FEATURES_INTEL},
    {"VK_KHR_cooperative_matrix", 1000506000},
    {"VK_KHR_shader_clock", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR},
    {"VK_KHR_shader_expect_assume", 1000544000},
    {"VK_KHR_shader_float_controls2", 1000528000},
    {"VK_KHR_shader_maximal_reconvergence", 1000434000},
    {"VK_KHR_shader_non_semantic_info", 0},
    {"VK_KHR_shader_subgroup_rotate", 1000416000},
    {"VK_KHR_shader_subgroup_uniform_control_flow",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR},
    {"VK_KHR_workgroup_memory_explicit_layout",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR},
};

static bool offers(const vk_device *device, const char *extension)
{
    CLI_EACH (name, device->offered)
        if (strcmp(*name, extension) == 0)
            return true;
    return false;
}

static cli_status list_extensions(cli_pool *pool, vk_device *device)
{
    uint32_t count;
    VK_TRY(device->vk, EnumerateDeviceExtensionProperties, device->properties.physical, nullptr, &count,
           nullptr);
    VkExtensionProperties *all = CLI_NEW(pool, VkExtensionProperties, count);
    VK_TRY(device->vk, EnumerateDeviceExtensionProperties, device->properties.physical, nullptr, &count, all);
    for (uint32_t i = 0; i < count; i++)
        *CLI_APPEND(pool, device->offered) = all[i].extensionName;
    return CLI_OK;
}

static cli_status choose_family(cli_pool *pool, vk_device *device)
{
    uint32_t count;
    device->vk->GetPhysicalDeviceQueueFamilyProperties(device->properties.physical, &count, nullptr);
    VkQueueFamilyProperties *families = CLI_NEW(pool, VkQueueFamilyProperties, count);
    device->vk->GetPhysicalDeviceQueueFamilyProperties(device->properties.physical, &count, families);
    for (device->family = 0; device->family < count; device->family++) {
        device->timestamp_bits = families[device->family].timestampValidBits;
        if (families[device->family].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return CLI_OK;
    }
    return CLI_FAIL(CLI_UNSUPPORTED, "the device has no compute queue");
}

static void chain(VkPhysicalDeviceFeatures2 *head, void *link, VkStructureType type)
{
    memcpy(link, &(VkBaseOutStructure){type, head->pNext}, sizeof(VkBaseOutStructure));
    head->pNext = link;
}

static void destroy_device(void *object, size_t size)
{
    (void)size;
    vk_device *device = object;
    if (!device->vk->stuck)
        device->vk->DestroyDevice(device->handle, nullptr);
}

cli_status vk_create_device(cli_pool *pool, vk_device *device)
{
    uint32_t version = device->properties.core.apiVersion;
    if (version < VK_API_VERSION_1_1)
        return CLI_FAIL(CLI_UNSUPPORTED, "the device lacks Vulkan 1.1");
    CLI_TRY(list_extensions(pool, device));
    CLI_TRY(choose_family(pool, device));

    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (version >= VK_API_VERSION_1_2) {
        chain(&features, &device->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
        chain(&features, &device->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    }
    if (version >= VK_API_VERSION_1_3)
        chain(&features, &device->v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    for (size_t i = 0; i < CLI_COUNT(wanted); i++) {
        if (!offers(device, wanted[i].name))
            continue;
        *CLI_APPEND(pool, device->enabled) = wanted[i].name;
        if (wanted[i].features)
            chain(&features, CLI_NEW(pool, feature_block, 1), (VkStructureType)wanted[i].features);
    }
    device->vk->GetPhysicalDeviceFeatures2(device->properties.physical, &features);
    device->core = features.features;

    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = device->enabled.count,
                               .ppEnabledExtensionNames = device->enabled.items};
    VK_TRY(device->vk, CreateDevice, device->properties.physical, &info, nullptr, &device->handle);
    cli_pool_own(pool, device, 0, destroy_device);
    return CLI_OK;
}

static bool has_feature(const vk_device *device, const char *wanted_name)
{
    const VkPhysicalDeviceSubgroupProperties *subgroups = &device->properties.subgroups;
    const struct {
        VkPhysicalDeviceFeatures core;
        VkPhysicalDeviceVulkan11Features v11;
        VkPhysicalDeviceVulkan12Features v12;
        VkPhysicalDeviceVulkan13Features v13;
        VkPhysicalDeviceFloatControlsProperties floats;
        struct {
            bool cooperativeMatrix, compute;
        } named;
    } has = {device->core,
             device->v11,
             device->v12,
             device->v13,
             device->properties.floats,
             {offers(device, "VK_KHR_cooperative_matrix"),
              subgroups->supportedStages & VK_SHADER_STAGE_COMPUTE_BIT}};
    const struct {
        const char *name;
        bool present;
    } features[] = {
#define CLI_FEATURE(group, name, holder) {group #name, has.holder.name},
#define CLI_SUBGROUP_FEATURE(name, bit)                                                                      \
    {"SubgroupSupportedOperations." #name, subgroups->supportedOperations & VK_SUBGROUP_FEATURE_##bit##_BIT},
#include "cli/execute/features.h"
    };
    for (size_t i = 0; i < CLI_COUNT(features); i++)
        if (strcmp(features[i].name, wanted_name) == 0)
            return features[i].present;
    return false;
}

cli_status vk_check_requirements(const vk_device *device, const cli_job *job)
{
    CLI_EACH (name, job->features)
        if (!has_feature(device, *name))
            return CLI_FAIL(CLI_UNSUPPORTED, "the device lacks the feature %s", *name);
    CLI_EACH (name, job->extensions)
        if (!offers(device, *name))
            return CLI_FAIL(CLI_UNSUPPORTED, "the device lacks the extension %s", *name);
    if (job->pointers.count && !device->v12.bufferDeviceAddress)
        return CLI_FAIL(CLI_UNSUPPORTED, "the device lacks the feature bufferDeviceAddress");
    return CLI_OK;
}
