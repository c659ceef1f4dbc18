/* Writing and copying descriptors, directly or by template. */
#include "vulkan/driver.h"

#include <string.h>

struct lwvk_template {
    lwvk_object object;
    uint32_t entry_count;
    VkDescriptorUpdateTemplateEntry entries[];
};

/* An element of a binding: a descriptor, or a byte of an inline block. */
typedef struct cursor {
    lwvk_set *set;
    const lwvk_binding *binding;
    uint32_t element;
} cursor;

static cursor cursor_at(lwvk_set *set, uint32_t binding, uint32_t element)
{
    return (cursor){set, lwvk_find_binding(set->layout, binding), element};
}

/* An update runs on from the end of a binding into the next. Returns the elements left in the cursor's
 * binding: none once it is outside the set. */
static uint32_t settle(cursor *at)
{
    const lwvk_binding *end = at->set->layout->bindings + at->set->layout->binding_count;
    for (; at->binding && at->binding < end; at->binding++) {
        uint32_t count = lwvk_set_count(at->set, at->binding);
        if (at->element < count)
            return count - at->element;
        at->element -= count;
    }
    return 0;
}

static lw_descriptor *descriptor_at(const cursor *at)
{
    return &at->set->descriptors[at->binding->first + at->element];
}

static uint8_t *byte_at(const cursor *at)
{
    return (uint8_t *)at->set->descriptors[at->binding->first].data + at->element;
}

static bool is_inline(const cursor *at)
{
    return at->binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

static void store(const cursor *at, lw_descriptor descriptor)
{
    if (at->binding->immutable)
        descriptor.sampler = at->binding->immutable[at->element];
    *descriptor_at(at) = descriptor;
    at->set->written[at->binding - at->set->layout->bindings] = true;
}

static lw_descriptor from_buffer(const VkDescriptorBufferInfo *info)
{
    const lwvk_buffer *buffer = lwvk_buffer_of(info->buffer);
    uint64_t size = buffer ? lwvk_buffer_range(buffer, info->offset, info->range) : 0;
    return size ? (lw_descriptor){.data = buffer->data + info->offset, .size = size} : (lw_descriptor){0};
}

/* The members that the binding does not use may hold anything. */
static lw_descriptor from_image(const lwvk_binding *binding, const VkDescriptorImageInfo *info)
{
    bool only_sampler = binding->type == VK_DESCRIPTOR_TYPE_SAMPLER;
    bool samples = only_sampler || binding->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    lw_descriptor descriptor = {0};
    if (!only_sampler && info->imageView)
        descriptor.image = &lwvk_image_view_of(info->imageView)->texels;
    if (samples && !binding->immutable && info->sampler)
        descriptor.sampler = &lwvk_sampler_of(info->sampler)->state;
    return descriptor;
}

static lw_descriptor from_buffer_view(const VkBufferView *view)
{
    return (lw_descriptor){.image = *view ? &lwvk_buffer_view_of(*view)->texels : nullptr};
}

typedef enum source { FROM_BUFFER, FROM_IMAGE, FROM_BUFFER_VIEW, FROM_BYTES } source;

static source source_of(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        return FROM_BUFFER;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return FROM_BUFFER_VIEW;
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
        return FROM_BYTES;
    default:
        return FROM_IMAGE;
    }
}

/* What does not fit the layout is dropped: a dispatch that needs it then says that it was never written. */
static void write_elements(cursor at, source from, uint32_t count, const void *data, size_t stride)
{
    for (uint32_t i = 0; i < count && settle(&at) && source_of(at.binding->type) == from; i++, at.element++) {
        const void *element = (const uint8_t *)data + i * stride;
        if (from == FROM_BUFFER)
            store(&at, from_buffer(element));
        else if (from == FROM_IMAGE)
            store(&at, from_image(at.binding, element));
        else if (from == FROM_BUFFER_VIEW)
            store(&at, from_buffer_view(element));
        else
            *byte_at(&at) = *(const uint8_t *)element;
    }
}

void lwvk_set_write(lwvk_set *set, const VkWriteDescriptorSet *write)
{
    cursor at = cursor_at(set, write->dstBinding, write->dstArrayElement);
    source from = source_of(write->descriptorType);
    if (from == FROM_BUFFER) {
        write_elements(at, from, write->descriptorCount, write->pBufferInfo, sizeof(VkDescriptorBufferInfo));
    } else if (from == FROM_IMAGE) {
        write_elements(at, from, write->descriptorCount, write->pImageInfo, sizeof(VkDescriptorImageInfo));
    } else if (from == FROM_BUFFER_VIEW) {
        write_elements(at, from, write->descriptorCount, (const void *)write->pTexelBufferView,
                       sizeof(VkBufferView));
    } else {
        const VkWriteDescriptorSetInlineUniformBlock *block =
            LWVK_FIND(write->pNext, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
        write_elements(at, from, block->dataSize, block->pData, 1);
    }
}

static void copy_elements(const VkCopyDescriptorSet *copy)
{
    cursor from = cursor_at(lwvk_set_of(copy->srcSet), copy->srcBinding, copy->srcArrayElement);
    cursor to = cursor_at(lwvk_set_of(copy->dstSet), copy->dstBinding, copy->dstArrayElement);
    for (uint32_t left = copy->descriptorCount; left && settle(&from) && settle(&to); left--) {
        if (is_inline(&from) != is_inline(&to))
            return;
        if (is_inline(&to))
            *byte_at(&to) = *byte_at(&from);
        else
            store(&to, *descriptor_at(&from));
        from.element++;
        to.element++;
    }
}

void lwvk_set_inherit(lwvk_set *set, const lwvk_set *earlier)
{
    for (uint32_t i = 0; i < earlier->layout->binding_count; i++) {
        const lwvk_binding *from = &earlier->layout->bindings[i];
        cursor to = cursor_at(set, from->number, 0);
        if (!earlier->written[i] || !to.binding || to.binding->type != from->type)
            continue;
        for (; to.element < MIN(from->count, to.binding->count); to.element++)
            store(&to, earlier->descriptors[from->first + to.element]);
    }
}

void lwvk_UpdateDescriptorSets(VkDevice device, uint32_t write_count, const VkWriteDescriptorSet *writes,
                               uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    for (uint32_t i = 0; i < write_count; i++)
        lwvk_set_write(lwvk_set_of(writes[i].dstSet), &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        copy_elements(&copies[i]);
}

VkResult lwvk_CreateDescriptorUpdateTemplate(VkDevice device,
                                             const VkDescriptorUpdateTemplateCreateInfo *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkDescriptorUpdateTemplate *out)
{
    size_t size = info->descriptorUpdateEntryCount * sizeof(VkDescriptorUpdateTemplateEntry);
    lwvk_template *recipe = lwvk_object_create(lwvk_allocator(device, allocator), sizeof *recipe + size,
                                               VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE);
    if (!recipe)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    recipe->entry_count = info->descriptorUpdateEntryCount;
    memcpy(recipe->entries, info->pDescriptorUpdateEntries, size);
    *out = (VkDescriptorUpdateTemplate)recipe;
    return VK_SUCCESS;
}

void lwvk_DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate recipe,
                                          const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_template_of(recipe));
}

void lwvk_set_apply_template(lwvk_set *set, const lwvk_template *recipe, const void *data)
{
    for (uint32_t i = 0; i < recipe->entry_count; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &recipe->entries[i];
        source from = source_of(entry->descriptorType);
        write_elements(cursor_at(set, entry->dstBinding, entry->dstArrayElement), from,
                       entry->descriptorCount, (const uint8_t *)data + entry->offset,
                       from == FROM_BYTES ? 1 : entry->stride);
    }
}

void lwvk_UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                          VkDescriptorUpdateTemplate recipe, const void *data)
{
    lwvk_set_apply_template(lwvk_set_of(set), lwvk_template_of(recipe), data);
}
