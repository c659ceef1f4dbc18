/* What all objects share: allocation, private data, and the idioms of Vulkan's queries. */
#include "vulkan/driver.h"

#include <stdlib.h>
#include <string.h>

typedef struct lwvk_private_value {
    struct lwvk_private_value *next;
    uint64_t slot, value;
} private_value;

struct lwvk_private_slot {
    lwvk_object object;
    uint64_t id; /* never used again, so the values of a destroyed slot need not be found */
};

static void *default_allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    assert(alignment <= alignof(max_align_t));
    return malloc(size);
}

static void default_free(void *user, void *memory)
{
    free(memory);
}

const VkAllocationCallbacks lwvk_default_allocator = {.pfnAllocation = default_allocate,
                                                      .pfnFree = default_free};

const VkAllocationCallbacks *lwvk_allocator(VkDevice device, const VkAllocationCallbacks *given)
{
    return given ? given : &lwvk_device_of(device)->allocator;
}

void lwvk_object_init(lwvk_object *object, VkObjectType type)
{
    *object = (lwvk_object){.loader.loaderMagic = ICD_LOADER_MAGIC, .type = type};
}

void lwvk_object_finish(lwvk_object *object)
{
    while (object->private_values) {
        private_value *first = object->private_values;
        object->private_values = first->next;
        free(first);
    }
}

static VkSystemAllocationScope scope_of(VkObjectType type)
{
    switch (type) {
    case VK_OBJECT_TYPE_INSTANCE:
        return VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE;
    case VK_OBJECT_TYPE_DEVICE:
    case VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT: /* may outlive its handle */
        return VK_SYSTEM_ALLOCATION_SCOPE_DEVICE;
    default:
        return VK_SYSTEM_ALLOCATION_SCOPE_OBJECT;
    }
}

void *lwvk_object_create(const VkAllocationCallbacks *allocator, size_t size, VkObjectType type)
{
    void *object = allocator->pfnAllocation(allocator->pUserData, size, alignof(max_align_t), scope_of(type));
    if (object)
        lwvk_object_init(memset(object, 0, size), type);
    return object;
}

void lwvk_object_destroy(const VkAllocationCallbacks *allocator, void *object)
{
    if (!object)
        return;
    lwvk_object_finish(object);
    allocator->pfnFree(allocator->pUserData, object);
}

void *lwvk_find_in_chain(const void *chain, VkStructureType type)
{
    VkBaseOutStructure *link = (VkBaseOutStructure *)chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

void lwvk_fill_chain(void *chain, const void *source, const lwvk_slice *slices, size_t slice_count)
{
    for (VkBaseOutStructure *link = chain; link; link = link->pNext)
        for (size_t i = 0; i < slice_count; i++)
            if (slices[i].type == link->sType)
                memcpy(link + 1, (const char *)source + slices[i].source, slices[i].size);
}

VkResult lwvk_enumerate(uint32_t available, uint32_t *count, const void *out)
{
    if (out && *count < available)
        return VK_INCOMPLETE;
    *count = available;
    return VK_SUCCESS;
}

VkResult lwvk_result_of(lw_status status)
{
    if (status == LW_OK)
        return VK_SUCCESS;
    return status == LW_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_UNKNOWN;
}

VkResult lwvk_CreatePrivateDataSlot(VkDevice handle, const VkPrivateDataSlotCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkPrivateDataSlot *out)
{
    lwvk_device *device = lwvk_device_of(handle);
    lwvk_private_slot *slot =
        lwvk_object_create(lwvk_allocator(handle, allocator), sizeof *slot, VK_OBJECT_TYPE_PRIVATE_DATA_SLOT);
    if (!slot)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pthread_mutex_lock(&device->lock);
    slot->id = device->private_slots++;
    pthread_mutex_unlock(&device->lock);
    *out = (VkPrivateDataSlot)slot;
    return VK_SUCCESS;
}

void lwvk_DestroyPrivateDataSlot(VkDevice device, VkPrivateDataSlot slot,
                                 const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_private_slot_of(slot));
}

/* The link that points to the object's value for the slot, or the null one at the end. */
static private_value **find_value(uint64_t handle, VkPrivateDataSlot slot)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): Vulkan passes any handle as an integer */
    private_value **link = &((lwvk_object *)(uintptr_t)handle)->private_values;
    while (*link && (*link)->slot != lwvk_private_slot_of(slot)->id)
        link = &(*link)->next;
    return link;
}

VkResult lwvk_SetPrivateData(VkDevice handle, VkObjectType type, uint64_t object, VkPrivateDataSlot slot,
                             uint64_t value)
{
    lwvk_device *device = lwvk_device_of(handle);
    pthread_mutex_lock(&device->lock);
    private_value **link = find_value(object, slot);
    if (!*link)
        *link = calloc(1, sizeof **link);
    private_value *stored = *link;
    if (stored) {
        stored->slot = lwvk_private_slot_of(slot)->id;
        stored->value = value;
    }
    pthread_mutex_unlock(&device->lock);
    return stored ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void lwvk_GetPrivateData(VkDevice handle, VkObjectType type, uint64_t object, VkPrivateDataSlot slot,
                         uint64_t *out)
{
    lwvk_device *device = lwvk_device_of(handle);
    pthread_mutex_lock(&device->lock);
    const private_value *stored = *find_value(object, slot);
    *out = stored ? stored->value : 0;
    pthread_mutex_unlock(&device->lock);
}
