/* Device memory is host memory: mapping returns the pointer that shaders use. */
#include "vulkan/driver.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SMALLEST_MAPPING = 256 << 10, /* a process may have only about 65,000 mappings */
    HUGE_PAGE = 2 << 20,
    LARGEST_PAGE = 64 << 10,
};

static size_t mapping_size(uint64_t size)
{
    return roundup(size, LARGEST_PAGE);
}

/* Starts on a huge page's boundary, so that all but the tail can lie on huge pages. */
static uint8_t *map_pages(size_t size)
{
    size_t slack = size >= HUGE_PAGE ? HUGE_PAGE : 0;
    uint8_t *start = mmap(nullptr, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return nullptr;
    if (!slack)
        return start;
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    if (skipped)
        munmap(start, skipped);
    munmap(start + skipped + size, slack - skipped);
    madvise(start + skipped, size, MADV_HUGEPAGE); /* only a hint */
    return start + skipped;
}

/* New memory is zeroed, so that a program that forgets to fill it behaves the same each time. */
static bool acquire(lwvk_instance *instance, lwvk_memory *memory)
{
    if (memory->size > lwvk_max_allocation(instance))
        return false;
    if (memory->size >= SMALLEST_MAPPING) {
        memory->source = LWVK_FROM_MMAP;
        memory->data = map_pages(mapping_size(memory->size));
    } else {
        memory->source = LWVK_FROM_MALLOC;
        memory->data = aligned_alloc(LWVK_ALIGNMENT, roundup(memory->size, LWVK_ALIGNMENT));
        if (memory->data)
            memset(memory->data, 0, memory->size);
    }
    return memory->data &&
           atomic_fetch_add(&instance->heap_used, memory->size) + memory->size <= instance->heap_size;
}

static void release(lwvk_instance *instance, lwvk_memory *memory)
{
    if (!memory->data || memory->source == LWVK_IMPORTED)
        return;
    if (memory->source == LWVK_FROM_MMAP)
        munmap(memory->data, mapping_size(memory->size));
    else
        free(memory->data);
    instance->heap_used -= memory->size;
}

static VkResult set_up(lwvk_device *device, lwvk_memory *memory, const VkMemoryAllocateInfo *info)
{
    const VkImportMemoryHostPointerInfoEXT *import =
        LWVK_FIND(info->pNext, IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    memory->size = info->allocationSize;
    if (import && import->handleType) {
        if (!lwvk_is_host_handle(import->handleType) || !import->pHostPointer)
            return VK_ERROR_INVALID_EXTERNAL_HANDLE;
        memory->source = LWVK_IMPORTED;
        memory->data = import->pHostPointer;
    } else if (!acquire(device->instance, memory)) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    const VkMemoryAllocateFlagsInfo *flags = LWVK_FIND(info->pNext, MEMORY_ALLOCATE_FLAGS_INFO);
    if (flags && (flags->flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT) &&
        lw_address_create(device->context, memory->data, memory->size, &memory->address) != LW_OK) {
        lwvk_report(device->instance, "%s", lw_last_error());
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    return VK_SUCCESS;
}

VkResult lwvk_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    lwvk_memory *memory =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *memory, VK_OBJECT_TYPE_DEVICE_MEMORY);
    if (!memory)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = set_up(lwvk_device_of(device), memory, info);
    if (result == VK_SUCCESS)
        *out = (VkDeviceMemory)memory;
    else
        lwvk_FreeMemory(device, (VkDeviceMemory)memory, allocator);
    return result;
}

void lwvk_FreeMemory(VkDevice owner, VkDeviceMemory handle, const VkAllocationCallbacks *allocator)
{
    lwvk_device *device = lwvk_device_of(owner);
    lwvk_memory *memory = lwvk_memory_of(handle);
    if (!memory)
        return;
    if (memory->address)
        lw_address_destroy(device->context, memory->address);
    release(device->instance, memory);
    lwvk_object_destroy(lwvk_allocator(owner, allocator), memory);
}

VkResult lwvk_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                        VkMemoryMapFlags flags, void **out)
{
    *out = lwvk_memory_of(memory)->data + offset;
    return VK_SUCCESS;
}

void lwvk_UnmapMemory(VkDevice device, VkDeviceMemory memory)
{
}

VkResult lwvk_MapMemory2KHR(VkDevice device, const VkMemoryMapInfoKHR *info, void **out)
{
    return lwvk_MapMemory(device, info->memory, info->offset, info->size, info->flags, out);
}

VkResult lwvk_UnmapMemory2KHR(VkDevice device, const VkMemoryUnmapInfoKHR *info)
{
    return VK_SUCCESS;
}

VkResult lwvk_FlushMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

VkResult lwvk_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

void lwvk_GetDeviceMemoryCommitment(VkDevice device, VkDeviceMemory memory, VkDeviceSize *out)
{
    *out = lwvk_memory_of(memory)->size;
}

void lwvk_memory_requirements(uint64_t size, VkMemoryRequirements2 *out)
{
    out->memoryRequirements = (VkMemoryRequirements){size, LWVK_ALIGNMENT, .memoryTypeBits = 1};
    VkMemoryDedicatedRequirements *dedicated = LWVK_FIND(out->pNext, MEMORY_DEDICATED_REQUIREMENTS);
    if (dedicated)
        dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = false;
}

/* ---- Imported host memory ---- */

bool lwvk_is_host_handle(VkExternalMemoryHandleTypeFlagBits type)
{
    return type == VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT ||
           type == VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_MAPPED_FOREIGN_MEMORY_BIT_EXT;
}

VkExternalMemoryProperties lwvk_external_memory(VkExternalMemoryHandleTypeFlagBits type)
{
    return (VkExternalMemoryProperties){
        .externalMemoryFeatures = lwvk_is_host_handle(type) ? VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT : 0,
        .compatibleHandleTypes = type,
    };
}

void lwvk_GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice physical,
                                                    const VkPhysicalDeviceExternalBufferInfo *info,
                                                    VkExternalBufferProperties *out)
{
    out->externalMemoryProperties = lwvk_external_memory(info->handleType);
}

VkResult lwvk_GetMemoryHostPointerPropertiesEXT(VkDevice device, VkExternalMemoryHandleTypeFlagBits type,
                                                const void *pointer, VkMemoryHostPointerPropertiesEXT *out)
{
    out->memoryTypeBits = lwvk_is_host_handle(type);
    return out->memoryTypeBits ? VK_SUCCESS : VK_ERROR_INVALID_EXTERNAL_HANDLE;
}
