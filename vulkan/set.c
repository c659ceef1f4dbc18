/* Descriptor pools and sets. Each set is one allocation: its descriptors, its inline bytes, then its
 * `written` flags. A pool only lists its sets, so it never runs out or fragments. */
#include "vulkan/driver.h"

struct lwvk_set_pool {
    lwvk_object object;
    VkAllocationCallbacks allocator;
    LIST_HEAD(, lwvk_set) sets;
};

typedef struct extent {
    uint32_t descriptors, inline_bytes;
} extent;

static uint32_t count_of(const lwvk_binding *binding, uint32_t variable_count)
{
    return binding->flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT ? variable_count
                                                                                : binding->count;
}

uint32_t lwvk_set_count(const lwvk_set *set, const lwvk_binding *binding)
{
    return count_of(binding, set->variable_count);
}

/* Only the last binding can have a variable count. */
static extent extent_of(const lwvk_set_layout *layout, uint32_t variable_count)
{
    if (!layout->binding_count)
        return (extent){0};
    const lwvk_binding *last = &layout->bindings[layout->binding_count - 1];
    uint32_t count = count_of(last, variable_count);
    if (last->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
        return (extent){last->first + 1, last->inline_offset + count};
    return (extent){last->first + count, last->inline_offset};
}

size_t lwvk_set_size(const lwvk_set_layout *layout, uint32_t variable_count)
{
    extent room = extent_of(layout, variable_count);
    return sizeof(lwvk_set) + room.descriptors * sizeof(lw_descriptor) + room.inline_bytes +
           layout->binding_count * sizeof(bool);
}

void lwvk_set_init(lwvk_set *set, lwvk_set_layout *layout, uint32_t variable_count)
{
    extent room = extent_of(layout, variable_count);
    uint8_t *inline_bytes = (uint8_t *)(set->descriptors + room.descriptors);
    set->layout = layout;
    set->variable_count = variable_count;
    set->written = (bool *)(inline_bytes + room.inline_bytes);
    for (uint32_t i = 0; i < layout->binding_count; i++) {
        const lwvk_binding *binding = &layout->bindings[i];
        lw_descriptor *descriptors = &set->descriptors[binding->first];
        uint32_t count = lwvk_set_count(set, binding);
        bool is_inline = binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
        if (is_inline)
            *descriptors = (lw_descriptor){.data = inline_bytes + binding->inline_offset, .size = count};
        for (uint32_t k = 0; binding->immutable && k < count; k++)
            descriptors[k].sampler = binding->immutable[k];
        set->written[i] =
            is_inline || !count || (binding->immutable && binding->type == VK_DESCRIPTOR_TYPE_SAMPLER);
    }
}

VkResult lwvk_CreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDescriptorPool *out)
{
    allocator = lwvk_allocator(device, allocator);
    lwvk_set_pool *pool = lwvk_object_create(allocator, sizeof *pool, VK_OBJECT_TYPE_DESCRIPTOR_POOL);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->allocator = *allocator;
    *out = (VkDescriptorPool)pool;
    return VK_SUCCESS;
}

static void free_set(VkDevice device, lwvk_set_pool *pool, lwvk_set *set)
{
    if (!set)
        return;
    LIST_REMOVE(set, in_pool);
    lwvk_set_layout_release(lwvk_device_of(device), set->layout);
    lwvk_object_destroy(&pool->allocator, set);
}

VkResult lwvk_ResetDescriptorPool(VkDevice device, VkDescriptorPool handle, VkDescriptorPoolResetFlags flags)
{
    lwvk_set_pool *pool = lwvk_set_pool_of(handle);
    while (!LIST_EMPTY(&pool->sets))
        free_set(device, pool, LIST_FIRST(&pool->sets));
    return VK_SUCCESS;
}

void lwvk_DestroyDescriptorPool(VkDevice device, VkDescriptorPool pool,
                                const VkAllocationCallbacks *allocator)
{
    if (pool)
        lwvk_ResetDescriptorPool(device, pool, 0);
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_set_pool_of(pool));
}

VkResult lwvk_FreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                                 const VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < count; i++)
        free_set(device, lwvk_set_pool_of(pool), lwvk_set_of(sets[i]));
    return VK_SUCCESS;
}

VkResult lwvk_AllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                     VkDescriptorSet *out)
{
    lwvk_set_pool *pool = lwvk_set_pool_of(info->descriptorPool);
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *counts =
        LWVK_FIND(info->pNext, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
        lwvk_set_layout *layout = lwvk_set_layout_of(info->pSetLayouts[i]);
        uint32_t variable_count = counts && counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0;
        lwvk_set *set = lwvk_object_create(&pool->allocator, lwvk_set_size(layout, variable_count),
                                           VK_OBJECT_TYPE_DESCRIPTOR_SET);
        if (!set) {
            lwvk_FreeDescriptorSets(device, info->descriptorPool, i, out);
            for (uint32_t k = 0; k < info->descriptorSetCount; k++)
                out[k] = VK_NULL_HANDLE;
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        lwvk_set_init(set, lwvk_set_layout_keep(layout), variable_count);
        LIST_INSERT_HEAD(&pool->sets, set, in_pool);
        out[i] = (VkDescriptorSet)set;
    }
    return VK_SUCCESS;
}
