/* Descriptor set layouts and pipeline layouts. */
#include "vulkan/driver.h"

#include <stdlib.h>

bool lwvk_is_dynamic(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static uint32_t immutable_count(const VkDescriptorSetLayoutBinding *binding)
{
    bool samples = binding->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                   binding->descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return samples && binding->pImmutableSamplers ? binding->descriptorCount : 0;
}

static VkDescriptorBindingFlags flags_of(const VkDescriptorSetLayoutCreateInfo *info, uint32_t index)
{
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
        LWVK_FIND(info->pNext, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    return flags && flags->bindingCount ? flags->pBindingFlags[index] : 0;
}

static int by_number(const void *a, const void *b)
{
    uint32_t left = ((const lwvk_binding *)a)->number;
    uint32_t right = ((const lwvk_binding *)b)->number;
    return (left > right) - (left < right);
}

static void take_bindings(lwvk_set_layout *layout, const VkDescriptorSetLayoutCreateInfo *info)
{
    const lw_sampler **samplers = (const lw_sampler **)(layout->bindings + info->bindingCount);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        if (!given->descriptorCount)
            continue;
        layout->bindings[layout->binding_count++] = (lwvk_binding){
            .number = given->binding,
            .type = given->descriptorType,
            .flags = flags_of(info, i),
            .count = given->descriptorCount,
            .immutable = immutable_count(given) ? samplers : nullptr,
        };
        for (uint32_t k = 0; k < immutable_count(given); k++)
            *samplers++ = &lwvk_sampler_of(given->pImmutableSamplers[k])->state;
    }
    qsort(layout->bindings, layout->binding_count, sizeof(lwvk_binding), by_number);
}

static void place_bindings(lwvk_set_layout *layout)
{
    uint32_t descriptors = 0;
    uint32_t inline_bytes = 0;
    for (lwvk_binding *binding = layout->bindings; binding < layout->bindings + layout->binding_count;
         binding++) {
        bool is_inline = binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
        binding->first = descriptors;
        binding->first_dynamic = layout->dynamic_count;
        binding->inline_offset = inline_bytes;
        descriptors += is_inline ? 1 : binding->count;
        inline_bytes += is_inline ? roundup(binding->count, 16) : 0;
        layout->dynamic_count += lwvk_is_dynamic(binding->type) ? binding->count : 0;
    }
}

VkResult lwvk_CreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *out)
{
    size_t size = sizeof(lwvk_set_layout) + info->bindingCount * sizeof(lwvk_binding);
    for (uint32_t i = 0; i < info->bindingCount; i++)
        size += immutable_count(&info->pBindings[i]) * sizeof(void *);
    /* It may outlive its handle, and with that the caller's allocator. */
    lwvk_set_layout *layout =
        lwvk_object_create(lwvk_allocator(device, nullptr), size, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT);
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    take_bindings(layout, info);
    place_bindings(layout);
    *out = (VkDescriptorSetLayout)lwvk_set_layout_keep(layout);
    return VK_SUCCESS;
}

lwvk_set_layout *lwvk_set_layout_keep(lwvk_set_layout *layout)
{
    if (layout)
        layout->references++;
    return layout;
}

void lwvk_set_layout_release(lwvk_device *device, lwvk_set_layout *layout)
{
    if (layout && --layout->references == 0)
        lwvk_object_destroy(&device->allocator, layout);
}

void lwvk_DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                                     const VkAllocationCallbacks *allocator)
{
    lwvk_set_layout_release(lwvk_device_of(device), lwvk_set_layout_of(layout));
}

void lwvk_GetDescriptorSetLayoutSupport(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                        VkDescriptorSetLayoutSupport *out)
{
    uint64_t fixed = 0;
    const VkDescriptorSetLayoutBinding *variable = nullptr;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
        if (flags_of(info, i) & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)
            variable = binding;
        else
            fixed += binding->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
                         ? 1
                         : binding->descriptorCount;
    }
    uint32_t room = 0;
    if (variable && fixed < LWVK_MAX_DESCRIPTORS)
        room = variable->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
                   ? LWVK_MAX_INLINE_BYTES
                   : LWVK_MAX_DESCRIPTORS - (uint32_t)fixed;
    out->supported = fixed <= LWVK_MAX_DESCRIPTORS && (!variable || variable->descriptorCount <= room);
    VkDescriptorSetVariableDescriptorCountLayoutSupport *counts =
        LWVK_FIND(out->pNext, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
    if (counts)
        counts->maxVariableDescriptorCount = room;
}

const lwvk_binding *lwvk_find_binding(const lwvk_set_layout *layout, uint32_t number)
{
    if (!layout)
        return nullptr;
    if (number < layout->binding_count && layout->bindings[number].number == number)
        return &layout->bindings[number];
    return bsearch(&(lwvk_binding){.number = number}, layout->bindings, layout->binding_count,
                   sizeof(lwvk_binding), by_number);
}

/* What a descriptor holds. Uniform and storage uses are alike to the runtime. */
enum { BYTES = 1, TEXELS = 2, SAMPLER = 4 };

static unsigned contents_of(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        return SAMPLER;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
        return TEXELS | SAMPLER;
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return TEXELS;
    default:
        return BYTES;
    }
}

const char *lwvk_binding_fault(const lwvk_binding *binding, const lw_binding_info *declared)
{
    static const unsigned needs[] = {
        [LW_BINDING_STORAGE_BUFFER] = BYTES,
        [LW_BINDING_UNIFORM_BUFFER] = BYTES,
        [LW_BINDING_STORAGE_IMAGE] = TEXELS,
        [LW_BINDING_SAMPLED_IMAGE] = TEXELS,
        [LW_BINDING_COMBINED_IMAGE_SAMPLER] = TEXELS | SAMPLER,
        [LW_BINDING_SAMPLER] = SAMPLER,
        [LW_BINDING_STORAGE_TEXEL_BUFFER] = TEXELS,
        [LW_BINDING_UNIFORM_TEXEL_BUFFER] = TEXELS,
    };
    if (!binding)
        return "lacks it";
    return needs[declared->kind] & ~contents_of(binding->type) ? "has another type of descriptor there"
                                                               : nullptr;
}

void lwvk_report_binding(lwvk_device *device, const lw_binding_info *declared, const char *holder,
                         const char *fault)
{
    const char *name = *declared->name ? declared->name : declared->block_name;
    bool named = name && *name;
    lwvk_report(device->instance, "the shader uses set %u, binding %u%s%s%s, but %s %s", declared->set,
                declared->binding, named ? " (" : "", named ? name : "", named ? ")" : "", holder, fault);
}

VkResult lwvk_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    if (info->setLayoutCount > LWVK_MAX_SETS) {
        lwvk_report(lwvk_device_of(device)->instance, "a pipeline layout has %u sets; the limit is %d",
                    info->setLayoutCount, LWVK_MAX_SETS);
        return VK_ERROR_UNKNOWN;
    }
    lwvk_layout *layout =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *layout, VK_OBJECT_TYPE_PIPELINE_LAYOUT);
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    layout->set_count = info->setLayoutCount;
    for (uint32_t i = 0; i < layout->set_count; i++)
        layout->sets[i] = lwvk_set_layout_keep(lwvk_set_layout_of(info->pSetLayouts[i]));
    *out = (VkPipelineLayout)layout;
    return VK_SUCCESS;
}

void lwvk_DestroyPipelineLayout(VkDevice device, VkPipelineLayout handle,
                                const VkAllocationCallbacks *allocator)
{
    lwvk_layout *layout = lwvk_layout_of(handle);
    for (uint32_t i = 0; layout && i < layout->set_count; i++)
        lwvk_set_layout_release(lwvk_device_of(device), layout->sets[i]);
    lwvk_object_destroy(lwvk_allocator(device, allocator), layout);
}
