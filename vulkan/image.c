/* Images, their views, and samplers. */
#include "vulkan/driver.h"

static lw_image lay_out(const VkImageCreateInfo *info, uint32_t texel_bytes)
{
    lw_image texels = {
        .format = info->format,
        .layer_count = info->arrayLayers,
        .level_count = MIN(info->mipLevels, LW_MAX_LEVELS),
    };
    for (uint32_t i = 0; i < texels.level_count; i++) {
        lw_level *level = &texels.levels[i];
        level->offset = texels.size;
        level->width = MAX(info->extent.width >> i, 1);
        level->height = MAX(info->extent.height >> i, 1);
        level->depth = MAX(info->extent.depth >> i, 1);
        level->row_pitch = level->width * texel_bytes;
        level->slice_pitch = (uint64_t)level->row_pitch * level->height;
        texels.size += level->slice_pitch * level->depth * info->arrayLayers;
    }
    return texels;
}

VkResult lwvk_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkImage *out)
{
    const lw_format_info *format = lwvk_need_format(device, info->format);
    if (!format)
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    if (info->samples != VK_SAMPLE_COUNT_1_BIT) {
        lwvk_report(lwvk_device_of(device)->instance, "multisampled images are not supported");
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    }
    lw_image texels = lay_out(info, format->bytes);
    if (texels.size > LWVK_MAX_IMAGE_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    lwvk_image *image =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *image, VK_OBJECT_TYPE_IMAGE);
    if (!image)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    image->texels = texels;
    image->texel_bytes = format->bytes;
    *out = (VkImage)image;
    return VK_SUCCESS;
}

void lwvk_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_image_of(image));
}

void lwvk_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *out)
{
    VkMemoryRequirements2 needs = {0};
    lwvk_memory_requirements(lwvk_image_of(image)->texels.size, &needs);
    *out = needs.memoryRequirements;
}

void lwvk_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                      VkMemoryRequirements2 *out)
{
    lwvk_memory_requirements(lwvk_image_of(info->image)->texels.size, out);
}

void lwvk_GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info,
                                           VkMemoryRequirements2 *out)
{
    const lw_format_info *format = lwvk_need_format(device, info->pCreateInfo->format);
    lwvk_memory_requirements(format ? lay_out(info->pCreateInfo, format->bytes).size : 0, out);
}

VkResult lwvk_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset)
{
    lwvk_image_of(image)->texels.data = lwvk_memory_of(memory)->data + offset;
    return VK_SUCCESS;
}

VkResult lwvk_BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        lwvk_BindImageMemory(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
    return VK_SUCCESS;
}

void lwvk_GetImageSubresourceLayout(VkDevice device, VkImage image, const VkImageSubresource *part,
                                    VkSubresourceLayout *out)
{
    const lw_level *level = &lwvk_image_of(image)->texels.levels[part->mipLevel];
    *out = (VkSubresourceLayout){
        .offset = level->offset + part->arrayLayer * level->slice_pitch,
        .size = level->slice_pitch * level->depth,
        .rowPitch = level->row_pitch,
        .arrayPitch = level->slice_pitch,
        .depthPitch = level->slice_pitch,
    };
}

VkImageSubresourceRange lwvk_image_range(const lwvk_image *image, VkImageSubresourceRange range)
{
    range.levelCount = MIN(range.levelCount, image->texels.level_count - range.baseMipLevel);
    range.layerCount = MIN(range.layerCount, image->texels.layer_count - range.baseArrayLayer);
    return range;
}

VkResult lwvk_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkImageView *out)
{
    if (!lwvk_need_format(device, info->format))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    lwvk_image_view *view =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *view, VK_OBJECT_TYPE_IMAGE_VIEW);
    if (!view)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const lwvk_image *image = lwvk_image_of(info->image);
    VkImageSubresourceRange range = lwvk_image_range(image, info->subresourceRange);
    view->texels = (lw_image){
        .data = image->texels.data,
        .size = image->texels.data ? image->texels.size : 0,
        .format = info->format,
        .layer_count = range.layerCount,
        .level_count = range.levelCount,
        .swizzle = {info->components.r, info->components.g, info->components.b, info->components.a},
    };
    for (uint32_t i = 0; i < range.levelCount; i++) {
        lw_level *level = &view->texels.levels[i];
        *level = image->texels.levels[range.baseMipLevel + i];
        level->offset += range.baseArrayLayer * level->slice_pitch;
    }
    *out = (VkImageView)view;
    return VK_SUCCESS;
}

void lwvk_DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_image_view_of(view));
}

VkResult lwvk_CreateSampler(VkDevice device, const VkSamplerCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkSampler *out)
{
    lwvk_sampler *sampler =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *sampler, VK_OBJECT_TYPE_SAMPLER);
    if (!sampler)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkSamplerReductionModeCreateInfo *reduction =
        LWVK_FIND(info->pNext, SAMPLER_REDUCTION_MODE_CREATE_INFO);
    sampler->state = (lw_sampler){
        .mag_filter = info->magFilter,
        .min_filter = info->minFilter,
        .mipmap_mode = info->mipmapMode,
        .address_mode = {info->addressModeU, info->addressModeV, info->addressModeW},
        /* Members that are not in use may hold anything. */
        .border_color = info->borderColor <= VK_BORDER_COLOR_INT_OPAQUE_WHITE ? info->borderColor : 0,
        .compare_op = info->compareEnable ? info->compareOp : 0,
        .reduction_mode = reduction ? reduction->reductionMode : 0,
        .compare = info->compareEnable,
        .unnormalized = info->unnormalizedCoordinates,
        .lod_bias = info->mipLodBias,
        .min_lod = info->minLod,
        .max_lod = info->maxLod,
    };
    *out = (VkSampler)sampler;
    return VK_SUCCESS;
}

void lwvk_DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_sampler_of(sampler));
}
