/* The one heap and memory type: the machine's memory, or its control group's share of it. */
#include "vulkan/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The number after `label` at the start of a line; UINT64_MAX if there is none, as for the limit "max". */
static uint64_t read_figure(const char *path, const char *label, uint64_t unit)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return UINT64_MAX;
    uint64_t figure = UINT64_MAX;
    char line[256];
    while (figure == UINT64_MAX && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *start = line + strlen(label);
        char *end;
        uint64_t number = strtoull(start, &end, 10);
        if (end != start)
            figure = number * unit;
    }
    fclose(file);
    return figure;
}

uint64_t lwvk_measure_heap(void)
{
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t group = read_figure("/sys/fs/cgroup/memory.max", "", 1);
    uint64_t old_group = read_figure("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1);
    return MIN(machine, MIN(group, old_group));
}

uint64_t lwvk_max_allocation(const lwvk_instance *instance)
{
    /* A device address has 40 bits for its offset. */
    return MIN(instance->heap_size, UINT64_C(1) << 39);
}

void lwvk_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *out)
{
    *out = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 1,
        .memoryTypes[0].propertyFlags =
            VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
        .memoryHeapCount = 1,
        .memoryHeaps[0] = {lwvk_physical_of(physical)->instance->heap_size, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
    };
}

void lwvk_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                             VkPhysicalDeviceMemoryProperties2 *out)
{
    lwvk_instance *instance = lwvk_physical_of(physical)->instance;
    lwvk_GetPhysicalDeviceMemoryProperties(physical, &out->memoryProperties);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
        LWVK_FIND(out->pNext, PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    if (!budget)
        return;
    uint64_t used = instance->heap_used;
    uint64_t available = read_figure("/proc/meminfo", "MemAvailable:", 1024);
    *budget = (VkPhysicalDeviceMemoryBudgetPropertiesEXT){
        .sType = budget->sType,
        .pNext = budget->pNext,
        .heapBudget[0] = used + MIN(available, instance->heap_size - MIN(used, instance->heap_size)),
        .heapUsage[0] = used,
    };
}

void lwvk_GetDeviceGroupPeerMemoryFeatures(VkDevice device, uint32_t heap, uint32_t local, uint32_t remote,
                                           VkPeerMemoryFeatureFlags *out)
{
    *out = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
           VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}
