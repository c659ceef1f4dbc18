/* A pipeline's layout and descriptor sets. */
#include "cli/device/device.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>

static const VkDescriptorType descriptor_types[] = {
    [LW_BINDING_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [LW_BINDING_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [LW_BINDING_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [LW_BINDING_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [LW_BINDING_COMBINED_IMAGE_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [LW_BINDING_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
    [LW_BINDING_STORAGE_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [LW_BINDING_UNIFORM_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
};

static cli_status create_sampler(vk_device *device, const lw_sampler *state, VkSampler *out)
{
    VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = state->mag_filter,
                                .minFilter = state->min_filter,
                                .mipmapMode = state->mipmap_mode,
                                .addressModeU = state->address_mode[0],
                                .addressModeV = state->address_mode[1],
                                .addressModeW = state->address_mode[2],
                                .compareEnable = state->compare,
                                .compareOp = state->compare_op,
                                .minLod = state->min_lod,
                                .maxLod = state->max_lod,
                                .borderColor = state->border_color,
                                .unnormalizedCoordinates = state->unnormalized};
    VK_CREATE(device, device->pool, Sampler, &info, out);
    return CLI_OK;
}

static VkImageViewType view_type(const cli_resource *resource, const lw_binding_info *declared)
{
    bool arrayed = declared ? declared->arrayed : resource->layers > 1;
    if (declared && declared->dim == SpvDimCube)
        return arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    if (resource->dimensions == 1)
        return arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    if (resource->dimensions == 2)
        return arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    return VK_IMAGE_VIEW_TYPE_3D;
}

static cli_status describe_image(vk_device *device, const cli_descriptor *descriptor, lw_binding_kind kind,
                                 const lw_binding_info *declared, VkDescriptorImageInfo *out)
{
    if (kind == LW_BINDING_SAMPLER || kind == LW_BINDING_COMBINED_IMAGE_SAMPLER)
        CLI_TRY(create_sampler(device, &descriptor->sampler, &out->sampler));
    const cli_resource *resource = descriptor->resource;
    if (!resource)
        return CLI_OK;
    VkImageViewType type = view_type(resource, declared);
    uint32_t layers = type == VK_IMAGE_VIEW_TYPE_CUBE  ? 6
                      : type < VK_IMAGE_VIEW_TYPE_CUBE ? 1
                                                       : resource->layers;
    if (layers > resource->layers)
        return CLI_REFUSE("%s is no cube: it needs six layers", resource->name);
    VkImageViewCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = device->resources[resource->index].image,
        .viewType = type, .format = (VkFormat)resource->format->format,
        .subresourceRange = {resource->format->depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
                             descriptor->base_level,
                             kind == LW_BINDING_STORAGE_IMAGE ? 1 : VK_REMAINING_MIP_LEVELS, 0, layers}};
    VK_CREATE(device, device->pool, ImageView, &info, &out->imageView);
    out->imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    return CLI_OK;
}

static cli_status describe_buffer(const vk_device *device, const cli_descriptor *descriptor,
                                  lw_binding_kind kind, VkDescriptorBufferInfo *out)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.core.limits;
    bool uniform = kind == LW_BINDING_UNIFORM_BUFFER;
    uint64_t most = uniform ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
    uint64_t alignment = cli_binds_texels(kind) ? limits->minTexelBufferOffsetAlignment
                         : uniform              ? limits->minUniformBufferOffsetAlignment
                                                : limits->minStorageBufferOffsetAlignment;
    if (!descriptor->size || descriptor->size > most || descriptor->offset % alignment)
        return CLI_FAIL(CLI_UNSUPPORTED,
                        "%s: the device binds from 1 to %" PRIu64 " bytes, at multiples of %" PRIu64,
                        descriptor->resource->name, most, alignment);
    *out = (VkDescriptorBufferInfo){device->resources[descriptor->resource->index].buffer, descriptor->offset,
                                    descriptor->size};
    return CLI_OK;
}

static cli_status describe_texels(vk_device *device, const cli_descriptor *descriptor, lw_binding_kind kind,
                                  const VkDescriptorBufferInfo *range, VkBufferView *out)
{
    const lw_format_info *format = descriptor->resource->format;
    VkFormatProperties support;
    device->vk->GetPhysicalDeviceFormatProperties(device->properties.physical, (VkFormat)format->format,
                                                  &support);
    if (!(support.bufferFeatures & (cli_binds_writable(kind) ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                                             : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT)))
        return CLI_FAIL(CLI_UNSUPPORTED, "the device lacks the format %s for texel buffers", format->name);
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = range->buffer,
                                   .format = (VkFormat)format->format, .offset = range->offset,
                                   .range = range->range - range->range % format->bytes};
    VK_CREATE(device, device->pool, BufferView, &info, out);
    return CLI_OK;
}

static cli_status write_binding(vk_device *device, const cli_pipeline *pipeline, const cli_binding *binding,
                                VkDescriptorSet set)
{
    for (uint32_t i = 0; i < binding->descriptors.count; i++) {
        const cli_descriptor *descriptor = &binding->descriptors.items[i];
        VkDescriptorImageInfo image = {0};
        VkDescriptorBufferInfo buffer = {0};
        VkBufferView texels = VK_NULL_HANDLE;
        if (cli_binds_image(binding->kind) || binding->kind == LW_BINDING_SAMPLER)
            CLI_TRY(describe_image(device, descriptor, binding->kind,
                                   cli_binding_reflection(pipeline, binding), &image));
        else
            CLI_TRY(describe_buffer(device, descriptor, binding->kind, &buffer));
        if (cli_binds_texels(binding->kind))
            CLI_TRY(describe_texels(device, descriptor, binding->kind, &buffer, &texels));
        VkWriteDescriptorSet write = {
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set,     binding->binding, i, 1,
            descriptor_types[binding->kind],        &image,  &buffer, &texels};
        device->vk->UpdateDescriptorSets(device->handle, 1, &write, 0, nullptr);
    }
    return CLI_OK;
}

static cli_status create_set(vk_device *device, const cli_pipeline *pipeline, uint32_t set,
                             VkDescriptorSetLayout *layout, VkDescriptorSet *out)
{
    VkDescriptorSetLayoutBinding *bindings =
        CLI_NEW(device->pool, VkDescriptorSetLayoutBinding, pipeline->bindings.count);
    VkDescriptorPoolSize *sizes = CLI_NEW(device->pool, VkDescriptorPoolSize, pipeline->bindings.count + 1);
    sizes[0] = (VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}; /* for an empty set */
    uint32_t count = 0;
    CLI_EACH (binding, pipeline->bindings) {
        if (binding->set != set)
            continue;
        const lw_binding_info *declared = cli_binding_reflection(pipeline, binding);
        uint32_t length = declared && declared->count > binding->descriptors.count
                              ? declared->count
                              : binding->descriptors.count;
        sizes[count] = (VkDescriptorPoolSize){descriptor_types[binding->kind], length};
        bindings[count++] = (VkDescriptorSetLayoutBinding){binding->binding, descriptor_types[binding->kind],
                                                           length, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
    }
    VkDescriptorSetLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                   .bindingCount = count, .pBindings = bindings};
    VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                            .poolSizeCount = count ? count : 1, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = 1, .pSetLayouts = layout};
    VK_CREATE(device, device->pool, DescriptorSetLayout, &layout_info, layout);
    VK_CREATE(device, device->pool, DescriptorPool, &pool_info, &set_info.descriptorPool);
    VK_TRY(device->vk, AllocateDescriptorSets, device->handle, &set_info, out);
    CLI_EACH (binding, pipeline->bindings)
        if (binding->set == set)
            CLI_TRY(write_binding(device, pipeline, binding, *out));
    return CLI_OK;
}

cli_status vk_bind(vk_device *device, const cli_pipeline *pipeline, vk_pipeline *out)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.core.limits;
    CLI_EACH (binding, pipeline->bindings) {
        if (binding->set >= limits->maxBoundDescriptorSets)
            return CLI_FAIL(CLI_UNSUPPORTED, "the device binds only %u sets", limits->maxBoundDescriptorSets);
        if (binding->set >= out->set_count)
            out->set_count = binding->set + 1;
    }
    uint64_t given = pipeline->push ? pipeline->push->array.size : 0;
    uint64_t declared =
        pipeline->reflection && pipeline->reflection->push ? pipeline->reflection->push->size : 0;
    out->push_size = ((given > declared ? given : declared) + 3) & ~3U;
    if (out->push_size > limits->maxPushConstantsSize)
        return CLI_FAIL(CLI_UNSUPPORTED, "the device takes only %u bytes of push constants",
                        limits->maxPushConstantsSize);

    VkDescriptorSetLayout *layouts = CLI_NEW(device->pool, VkDescriptorSetLayout, out->set_count);
    out->sets = CLI_NEW(device->pool, VkDescriptorSet, out->set_count);
    for (uint32_t set = 0; set < out->set_count; set++)
        CLI_TRY(create_set(device, pipeline, set, &layouts[set], &out->sets[set]));
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, out->push_size};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = out->set_count,
        .pSetLayouts = layouts, .pushConstantRangeCount = push.size != 0, .pPushConstantRanges = &push};
    VK_CREATE(device, device->pool, PipelineLayout, &info, &out->layout);
    return CLI_OK;
}
