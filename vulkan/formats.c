/* What each format can do, derived from the runtime's description of it. */
#include "vulkan/driver.h"

static const VkFormatFeatureFlags2 without_format = VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
                                                    VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;

static bool is_integer(const lw_format_info *format)
{
    return format->numeric == LW_UINT || format->numeric == LW_SINT;
}

static bool has_atomics(const lw_format_info *format)
{
    return format->channels == 1 && format->bytes >= 4 && !format->depth;
}

/* Vulkan requires colour attachments of every device, and some programs look for them even for compute work.
 * Such images can be made. But a program that also sees a graphics queue would draw to clear them. */
static bool offers_attachments(VkPhysicalDevice physical)
{
    return !(lwvk_physical_of(physical)->instance->settings.quirks & LWVK_QUIRK_GRAPHICS);
}

static VkFormatFeatureFlags2 image_features(VkPhysicalDevice physical, const lw_format_info *format)
{
    if (!format)
        return 0;
    VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT |
                                     VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT |
                                     VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT;
    if (!is_integer(format))
        features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
                    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
    if (format->depth)
        features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    else if (format->numeric != LW_SRGB)
        features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | without_format;
    if (!format->depth && offers_attachments(physical))
        features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT;
    if (has_atomics(format))
        features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
    return features;
}

static VkFormatFeatureFlags2 buffer_features(const lw_format_info *format)
{
    if (!format || format->depth || format->numeric == LW_SRGB)
        return 0;
    VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | without_format;
    if (format->bits[0] < 64) /* 64-bit texels exist for atomics, which need storage */
        features |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
    if (has_atomics(format))
        features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
    return features;
}

void lwvk_GetPhysicalDeviceFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                            VkFormatProperties *out)
{
    /* The older flags end below bit 31. */
    out->linearTilingFeatures = out->optimalTilingFeatures =
        image_features(physical, lw_format_describe(format)) & INT32_MAX;
    out->bufferFeatures = buffer_features(lw_format_describe(format)) & INT32_MAX;
}

void lwvk_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat format,
                                             VkFormatProperties2 *out)
{
    lwvk_GetPhysicalDeviceFormatProperties(physical, format, &out->formatProperties);
    VkFormatProperties3 *wide = LWVK_FIND(out->pNext, FORMAT_PROPERTIES_3);
    if (wide) {
        wide->linearTilingFeatures = wide->optimalTilingFeatures =
            image_features(physical, lw_format_describe(format));
        wide->bufferFeatures = buffer_features(lw_format_describe(format));
    }
}

static bool can_make_image(VkFormatFeatureFlags2 features, VkImageUsageFlags usage, VkImageCreateFlags flags)
{
    VkImageUsageFlags usages =
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    if ((features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) || (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT))
        usages |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (features & VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT)
        usages |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                  VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    const VkImageCreateFlags allowed =
        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT | VK_IMAGE_CREATE_ALIAS_BIT |
        VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    return features && !(usage & ~usages) && !(flags & ~allowed);
}

VkResult lwvk_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                                     VkImageType type, VkImageTiling tiling,
                                                     VkImageUsageFlags usage, VkImageCreateFlags flags,
                                                     VkImageFormatProperties *out)
{
    *out = (VkImageFormatProperties){0};
    if (!can_make_image(image_features(physical, lw_format_describe(format)), usage, flags))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    bool solid = type == VK_IMAGE_TYPE_3D;
    uint32_t extent = solid ? LWVK_MAX_EXTENT_3D : LWVK_MAX_EXTENT;
    *out = (VkImageFormatProperties){
        .maxExtent = {extent, type == VK_IMAGE_TYPE_1D ? 1 : extent, solid ? extent : 1},
        .maxMipLevels = (uint32_t)__builtin_ctz(extent) + 1,
        .maxArrayLayers = solid ? 1 : LWVK_MAX_LAYERS,
        .sampleCounts = VK_SAMPLE_COUNT_1_BIT,
        .maxResourceSize = LWVK_MAX_IMAGE_BYTES,
    };
    return VK_SUCCESS;
}

VkResult lwvk_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                                      const VkPhysicalDeviceImageFormatInfo2 *info,
                                                      VkImageFormatProperties2 *out)
{
    const VkPhysicalDeviceExternalImageFormatInfo *external =
        LWVK_FIND(info->pNext, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
    VkExternalMemoryHandleTypeFlagBits handle_type = external ? external->handleType : 0;
    if (handle_type && !lwvk_is_host_handle(handle_type)) {
        out->imageFormatProperties = (VkImageFormatProperties){0};
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    }
    VkExternalImageFormatProperties *importing = LWVK_FIND(out->pNext, EXTERNAL_IMAGE_FORMAT_PROPERTIES);
    if (importing)
        importing->externalMemoryProperties = lwvk_external_memory(handle_type);
    VkSamplerYcbcrConversionImageFormatProperties *planes =
        LWVK_FIND(out->pNext, SAMPLER_YCBCR_CONVERSION_IMAGE_FORMAT_PROPERTIES);
    if (planes)
        planes->combinedImageSamplerDescriptorCount = 1;
    return lwvk_GetPhysicalDeviceImageFormatProperties(physical, info->format, info->type, info->tiling,
                                                       info->usage, info->flags, &out->imageFormatProperties);
}

const lw_format_info *lwvk_need_format(VkDevice device, VkFormat format)
{
    const lw_format_info *info = lw_format_describe(format);
    if (!info)
        lwvk_report(lwvk_device_of(device)->instance, "VkFormat %u is not supported", format);
    return info;
}
