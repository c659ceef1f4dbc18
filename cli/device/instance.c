/* The Vulkan loader, and the choice of a device. */
#include "cli/device/device.h"

#include "cli/base/files.h"
#include "cli/base/scalar.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

cli_status vk_check(VkResult result, const char *call)
{
    switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE:
        return CLI_OK;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return CLI_FAIL(CLI_UNSUPPORTED, "%s: out of memory", call);
    case VK_ERROR_DEVICE_LOST:
        return CLI_FAIL(CLI_FAILED, "%s: the device was lost", call);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return CLI_FAIL(CLI_UNSUPPORTED, "the Vulkan loader found no driver that works");
    default:
        return CLI_FAIL(CLI_UNSUPPORTED, "%s failed with VkResult %d", call, result);
    }
}

static void destroy_instance(void *object, size_t size)
{
    (void)size;
    vk_instance *vk = object;
    if (!vk->stuck)
        vk->DestroyInstance(vk->handle, nullptr);
}

static cli_status create_instance(cli_pool *pool, vk_instance **out)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    PFN_vkGetInstanceProcAddr find =
        loader ? (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr") : nullptr;
    if (!find)
        return CLI_FAIL(CLI_UNSUPPORTED, "there is no Vulkan loader: %s", dlerror());

    vk_instance *vk = *out = CLI_NEW(pool, vk_instance, 1);
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "lanewise",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)find(nullptr, "vkCreateInstance");
    CLI_TRY(vk_check(create(&info, nullptr, &vk->handle), "vkCreateInstance"));
#define CLI_VULKAN_FUNCTION(name) vk->name = (PFN_vk##name)find(vk->handle, "vk" #name);
#include "cli/device/functions.h"
    cli_pool_own(pool, vk, 0, destroy_instance);
    return CLI_OK;
}

static void read_properties(const vk_instance *vk, VkPhysicalDevice physical, vk_properties *out)
{
    *out = (vk_properties){
        .physical = physical,
        .subgroups = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, .pNext = &out->driver},
        .driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES, .pNext = &out->floats},
        .floats = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES},
        .sizes = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES},
    };
    vk->GetPhysicalDeviceProperties(physical, &out->core);
    if (out->core.apiVersion >= VK_API_VERSION_1_3)
        out->floats.pNext = &out->sizes;
    if (out->core.apiVersion < VK_API_VERSION_1_2)
        out->subgroups.pNext = nullptr;
    VkPhysicalDeviceProperties2 chain = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &out->subgroups};
    if (out->core.apiVersion >= VK_API_VERSION_1_1)
        vk->GetPhysicalDeviceProperties2(physical, &chain);
}

static cli_status list_devices(cli_pool *pool, vk_instance **vk, vk_properties **devices, uint32_t *count)
{
    CLI_TRY(create_instance(pool, vk));
    if ((*vk)->EnumeratePhysicalDevices((*vk)->handle, count, nullptr) != VK_SUCCESS || !*count)
        return CLI_FAIL(CLI_UNSUPPORTED, "no Vulkan driver found a device");
    VkPhysicalDevice *handles = CLI_NEW(pool, VkPhysicalDevice, *count);
    VK_TRY(*vk, EnumeratePhysicalDevices, (*vk)->handle, count, handles);
    *devices = CLI_NEW(pool, vk_properties, *count);
    for (uint32_t i = 0; i < *count; i++)
        read_properties(*vk, handles[i], &(*devices)[i]);
    return CLI_OK;
}

cli_device_info vk_describe(cli_pool *pool, const vk_properties *properties)
{
    return (cli_device_info){
        cli_format(pool, "%s", properties->core.deviceName),
        cli_format(pool, "%s %s", properties->driver.driverName, properties->driver.driverInfo),
        properties->subgroups.subgroupSize};
}

cli_status cli_vulkan_list(cli_pool *pool, cli_device_info **devices, uint32_t *count)
{
    vk_instance *vk;
    vk_properties *all;
    CLI_TRY(list_devices(pool, &vk, &all, count));
    *devices = CLI_NEW(pool, cli_device_info, *count);
    for (uint32_t i = 0; i < *count; i++)
        (*devices)[i] = vk_describe(pool, &all[i]);
    return CLI_OK;
}

/* The loader reads its variables anew for each instance. */
static cli_status choose_by_manifest(cli_pool *pool, const char *path, vk_instance **vk, vk_properties *out)
{
    static const char variable[] = "VK_DRIVER_FILES";
    char manifest[PATH_MAX];
    if (!realpath(path, manifest))
        return CLI_REFUSE("%s: %s", path, strerror(errno));
    const char *old = getenv(variable) ? cli_format(pool, "%s", getenv(variable)) : nullptr;
    setenv(variable, manifest, true);
    vk_properties *all;
    uint32_t count;
    cli_status status = list_devices(pool, vk, &all, &count);
    if (old)
        setenv(variable, old, true);
    else
        unsetenv(variable);
    if (status == CLI_OK)
        *out = all[0];
    return cli_in(path, status);
}

static bool answers_to(const vk_properties *device, const char *name)
{
    /* Mesa's driver calls itself llvmpipe. */
    if (strcasecmp(name, "lavapipe") == 0)
        return device->driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    return *name &&
           (strcasestr(device->core.deviceName, name) || strcasestr(device->driver.driverName, name));
}

cli_status vk_choose(cli_pool *pool, const char *name, vk_instance **instance, vk_properties *out)
{
    if (cli_has_extension(name, ".json"))
        return choose_by_manifest(pool, name, instance, out);
    vk_properties *all;
    uint32_t count;
    CLI_TRY(list_devices(pool, instance, &all, &count));

    /* A longer number is a model's, as in "4090". */
    bool is_index = *name && strlen(name) <= 2 && !name[strspn(name, "0123456789")];
    const char *known = "";
    for (uint32_t i = 0; i < count; i++) {
        if (is_index ? strtoul(name, nullptr, 10) == i : answers_to(&all[i], name)) {
            *out = all[i];
            return CLI_OK;
        }
        known = cli_format(pool, "%s\n  %u  %s", known, i, all[i].core.deviceName);
    }
    return CLI_REFUSE("there is no device '%s'; besides '" CLI_OWN_DEVICE "' there are:%s", name, known);
}
