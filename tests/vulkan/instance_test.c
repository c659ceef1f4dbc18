#include "tests/vulkan/harness.h"
#include "vulkan/newer.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>

static const struct {
    const char *engine, *application, *variable;
    bool graphics, old;
} programs[] = {
    {"other", nullptr, "", false, false},        {"wgpu-hal", nullptr, "", true, true},
    {"wgpu-hal", nullptr, "none", false, false}, {nullptr, "Taichi Vulkan Backend", "", true, false},
    {nullptr, nullptr, "graphics", true, false}, {nullptr, nullptr, "vulkan-1.1, graphics", true, true},
};

static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    VkExtensionProperties extensions[128];
    uint32_t count = COUNT(extensions);
    OK(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

TEST_EACH(quirks_apply_to_their_programs_or_on_request, COUNT(programs))
{
    setenv("LANEWISE_QUIRKS", programs[_i].variable, true);
    VkInstance instance;
    OK(gpu_create_instance(INFO(VkApplicationInfo, APPLICATION_INFO, .pEngineName = programs[_i].engine,
                                .pApplicationName = programs[_i].application,
                                .apiVersion = VK_API_VERSION_1_3),
                           &instance));
    VkPhysicalDevice physical;
    OK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkQueueFamilyProperties family;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &(uint32_t){1}, &family);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    ck_assert_int_eq(family.queueFlags & VK_QUEUE_GRAPHICS_BIT, programs[_i].graphics);
    ck_assert_int_eq(VK_API_VERSION_MINOR(properties.apiVersion), programs[_i].old ? 1 : 3);
    ck_assert_int_eq(has_extension(physical, "VK_KHR_driver_properties"), !programs[_i].old);
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(physical, VK_FORMAT_B8G8R8A8_UNORM, &format);
    ck_assert_int_eq(!(format.optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT),
                     programs[_i].graphics);
    vkDestroyInstance(instance, nullptr);
}

static const char *const bad_settings[][2] = {
    {"LANEWISE_QUIRKS", "graphic"}, {"LANEWISE_TIMEOUT_MS", "2s"}, {"LANEWISE_SUBGROUP_SIZE", "24"}};

TEST_EACH(a_bad_setting_is_refused, COUNT(bad_settings))
{
    setenv(bad_settings[_i][0], bad_settings[_i][1], true);
    VkInstance instance;
    ck_assert_int_lt(gpu_create_instance(nullptr, &instance), 0);
}

static int thread_count(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

TEST(an_unused_device_starts_no_thread)
{
    int before = thread_count();
    gpu_open_unvalidated();
    ck_assert_int_eq(thread_count(), before);
    gpu_close();
}

TEST(the_small_structs_agree_with_the_large)
{
    setenv("LANEWISE_SUBGROUP_SIZE", "64", true);
    gpu_open();
    VkPhysicalDeviceSubgroupProperties *subgroup =
        INFO(VkPhysicalDeviceSubgroupProperties, PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    VkPhysicalDeviceMaintenance3Properties *sizes = INFO(
        VkPhysicalDeviceMaintenance3Properties, PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES, .pNext = subgroup);
    VkPhysicalDeviceVulkan11Properties *all =
        INFO(VkPhysicalDeviceVulkan11Properties, PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = sizes);
    vkGetPhysicalDeviceProperties2(
        gpu.physical, INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = all));
    ck_assert(subgroup->subgroupSize == 64 && all->subgroupSize == 64);
    ck_assert_uint_eq(subgroup->supportedStages, VK_SHADER_STAGE_COMPUTE_BIT);
    ck_assert_uint_ge(sizes->maxMemoryAllocationSize, 1 << 30);
    ck_assert_uint_eq(sizes->maxMemoryAllocationSize, all->maxMemoryAllocationSize);
    gpu_close();
}

TEST(texel_buffers_of_64_bits_are_for_storage_alone)
{
    gpu_open_unvalidated();
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(gpu.physical, VK_FORMAT_R64_UINT, &format);
    ck_assert_uint_eq(format.bufferFeatures, VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT |
                                                 VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT);
    gpu_close();
}

TEST(an_absent_feature_is_refused)
{
    VkInstance instance;
    OK(gpu_create_instance(nullptr, &instance));
    VkPhysicalDevice physical;
    OK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkDevice device;
    const void *wanted = INFO(VkPhysicalDevice16BitStorageFeatures, PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
                              .storageInputOutput16 = true);
    ck_assert_int_eq(vkCreateDevice(physical, INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = wanted),
                                    nullptr, &device),
                     VK_ERROR_FEATURE_NOT_PRESENT);
    vkDestroyInstance(instance, nullptr);
}

#ifdef __x86_64__
TEST(doubles_are_not_fused_on_a_cpu_without_the_instruction)
{
    setenv("LANEWISE_CPU", "x86-64-v2", true);
    gpu_open_unvalidated();
    VkPhysicalDeviceShaderFmaFeaturesKHR *fused =
        INFO(VkPhysicalDeviceShaderFmaFeaturesKHR, PHYSICAL_DEVICE_SHADER_FMA_FEATURES_KHR);
    vkGetPhysicalDeviceFeatures2(gpu.physical,
                                 INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = fused));
    ck_assert(fused->shaderFmaFloat32 && !fused->shaderFmaFloat64);
    gpu_close();
}
#endif

/* ---- With no loader, and an allocator that fails ---- */

typedef struct ledger {
    int allowed, live;
} ledger;

static void *allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    (void)alignment, (void)scope;
    ledger *books = user;
    if (books->allowed-- <= 0)
        return nullptr;
    books->live++;
    return malloc(size);
}

static void release(void *user, void *memory)
{
    ((ledger *)user)->live -= memory != nullptr;
    free(memory);
}

static PFN_vkGetInstanceProcAddr look_up;
#define CALL(name, ...) ((PFN_##name)look_up(instance, #name))(__VA_ARGS__)

static VkResult record_much(VkInstance instance, VkDevice device, VkCommandPool pool)
{
    VkCommandBuffer buffers[2];
    VkResult result = CALL(vkAllocateCommandBuffers, device,
                           INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                .commandPool = pool, .commandBufferCount = 2),
                           buffers);
    if (result != VK_SUCCESS) {
        ck_assert(!buffers[0] && !buffers[1]);
        return result;
    }
    OK(CALL(vkBeginCommandBuffer, buffers[0], INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    for (int i = 0; i < 200; i++)
        CALL(vkCmdExecuteCommands, buffers[0], 1, &buffers[1]);
    return CALL(vkEndCommandBuffer, buffers[0]);
}

static VkResult use_driver(const VkAllocationCallbacks *allocator)
{
    VkInstance instance = VK_NULL_HANDLE;
    VkResult result =
        CALL(vkCreateInstance, INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO), allocator, &instance);
    if (result != VK_SUCCESS)
        return result;
    VkPhysicalDevice physical;
    OK(CALL(vkEnumeratePhysicalDevices, instance, &(uint32_t){1}, &physical));
    VkDevice device = VK_NULL_HANDLE;
    VkCommandPool pool = VK_NULL_HANDLE;
    result = CALL(vkCreateDevice, physical, INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO), nullptr, &device);
    if (device) {
        ck_assert(CALL(vkGetDeviceProcAddr, device, "vkQueueSubmit2"));
        ck_assert(!CALL(vkGetDeviceProcAddr, device, "vkQueueSubmit2KHR")); /* its extension is not enabled */
        ck_assert(!CALL(vkGetDeviceProcAddr, device, "vkCreateDevice"));
        result = CALL(vkCreateCommandPool, device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO),
                      nullptr, &pool);
    }
    if (pool) {
        result = record_much(instance, device, pool);
        CALL(vkDestroyCommandPool, device, pool, nullptr);
    }
    CALL(vkDestroyDevice, device, nullptr);
    CALL(vkDestroyInstance, instance, allocator);
    return result;
}

TEST(each_failed_allocation_gives_an_error_and_leaks_nothing)
{
    void *driver = dlopen(LW_BUILD_DIR "/libvulkan_lanewise.so", RTLD_NOW);
    ck_assert_msg(driver, "%s", dlerror());
    look_up = (PFN_vkGetInstanceProcAddr)dlsym(driver, "vkGetInstanceProcAddr");
    int allowed = 0;
    for (VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY; result != VK_SUCCESS; allowed++) {
        ck_assert_int_eq(result, VK_ERROR_OUT_OF_HOST_MEMORY);
        ledger books = {.allowed = allowed};
        result = use_driver(
            &(VkAllocationCallbacks){.pUserData = &books, .pfnAllocation = allocate, .pfnFree = release});
        ck_assert_int_eq(books.live, 0);
    }
    ck_assert_int_gt(allowed, 6);
    dlclose(driver);
}

TEST(private_data_belongs_to_one_object_and_one_slot)
{
    gpu_open_unvalidated(); /* the layers would answer in the driver's place */
    VkPrivateDataSlot slots[] = {MAKE(PrivateDataSlot, PRIVATE_DATA_SLOT),
                                 MAKE(PrivateDataSlot, PRIVATE_DATA_SLOT)};
    uint64_t fences[] = {(uint64_t)MAKE(Fence, FENCE), (uint64_t)MAKE(Fence, FENCE)};
    OK(vkSetPrivateData(gpu.device, VK_OBJECT_TYPE_FENCE, fences[0], slots[1], 5));
    OK(vkSetPrivateData(gpu.device, VK_OBJECT_TYPE_FENCE, fences[0], slots[1], 7));
    for (int i = 0; i < 4; i++) {
        uint64_t value;
        vkGetPrivateData(gpu.device, VK_OBJECT_TYPE_FENCE, fences[i / 2], slots[i % 2], &value);
        ck_assert_uint_eq(value, i == 1 ? 7 : 0);
    }
    gpu_close();
}
