/* Buffers and their views. */
#include "vulkan/driver.h"

VkResult lwvk_CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkBuffer *out)
{
    if (info->size > lwvk_max_allocation(lwvk_device_of(device)->instance))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    lwvk_buffer *buffer =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *buffer, VK_OBJECT_TYPE_BUFFER);
    if (!buffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    buffer->size = info->size;
    *out = (VkBuffer)buffer;
    return VK_SUCCESS;
}

void lwvk_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_buffer_of(buffer));
}

void lwvk_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *out)
{
    VkMemoryRequirements2 needs = {0};
    lwvk_memory_requirements(lwvk_buffer_of(buffer)->size, &needs);
    *out = needs.memoryRequirements;
}

void lwvk_GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                       VkMemoryRequirements2 *out)
{
    lwvk_memory_requirements(lwvk_buffer_of(info->buffer)->size, out);
}

void lwvk_GetDeviceBufferMemoryRequirements(VkDevice device, const VkDeviceBufferMemoryRequirements *info,
                                            VkMemoryRequirements2 *out)
{
    lwvk_memory_requirements(info->pCreateInfo->size, out);
}

VkResult lwvk_BindBufferMemory(VkDevice device, VkBuffer handle, VkDeviceMemory bound, VkDeviceSize offset)
{
    lwvk_buffer *buffer = lwvk_buffer_of(handle);
    const lwvk_memory *memory = lwvk_memory_of(bound);
    buffer->data = memory->data + offset;
    buffer->address = memory->address ? memory->address + offset : 0;
    return VK_SUCCESS;
}

VkResult lwvk_BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        lwvk_BindBufferMemory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return VK_SUCCESS;
}

VkDeviceAddress lwvk_GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
    uint64_t address = lwvk_buffer_of(info->buffer)->address;
    if (!address)
        lwvk_report(lwvk_device_of(device)->instance,
                    "the buffer has no address: its memory needs VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT");
    return address;
}

uint64_t lwvk_buffer_range(const lwvk_buffer *buffer, uint64_t offset, uint64_t range)
{
    return buffer->data && offset < buffer->size ? MIN(range, buffer->size - offset) : 0;
}

VkResult lwvk_CreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkBufferView *out)
{
    const lw_format_info *format = lwvk_need_format(device, info->format);
    if (!format)
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    lwvk_buffer_view *view =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *view, VK_OBJECT_TYPE_BUFFER_VIEW);
    if (!view)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const lwvk_buffer *buffer = lwvk_buffer_of(info->buffer);
    uint64_t texels = lwvk_buffer_range(buffer, info->offset, info->range) / format->bytes;
    uint32_t width = (uint32_t)MIN(texels, lwvk_limits.maxTexelBufferElements);
    uint32_t size = width * format->bytes;
    view->texels = (lw_image){
        .data = buffer->data + info->offset,
        .size = size,
        .format = info->format,
        .layer_count = 1,
        .level_count = 1,
        .levels[0] = {.slice_pitch = size, .row_pitch = size, .width = width, .height = 1, .depth = 1},
    };
    *out = (VkBufferView)view;
    return VK_SUCCESS;
}

void lwvk_DestroyBufferView(VkDevice device, VkBufferView view, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_buffer_view_of(view));
}
