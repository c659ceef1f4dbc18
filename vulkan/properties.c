/* What the physical device says of itself. As with features, the smaller structs are slices. */
#include "vulkan/driver.h"

#include <stdio.h>
#include <string.h>

typedef struct all_properties {
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceVulkan13Properties v13;
    VkPhysicalDeviceCooperativeMatrixPropertiesKHR matrix;
    VkPhysicalDevicePushDescriptorPropertiesKHR push;
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host;
    VkPhysicalDeviceRobustness2PropertiesEXT robustness;
    VkPhysicalDeviceMaintenance9PropertiesKHR maintenance9;
} all_properties;

/* clang-format off */
static const all_properties fixed = {
    .v11 = {
        .deviceUUID = "Lanewise CPU",
        .subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
        .subgroupSupportedOperations =
            VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
            VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
            VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT | VK_SUBGROUP_FEATURE_CLUSTERED_BIT |
            VK_SUBGROUP_FEATURE_QUAD_BIT | VK_SUBGROUP_FEATURE_ROTATE_BIT_KHR |
            VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT_KHR,
        .maxMultiviewViewCount = 6,
        .maxMultiviewInstanceIndex = (1 << 27) - 1,
        .maxPerSetDescriptors = LWVK_MAX_DESCRIPTORS,
    },
    .v12 = {
        /* Khronos has assigned no driver id, and the conformance version of zero claims none. */
        .driverName = "Lanewise",
        .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        .shaderSignedZeroInfNanPreserveFloat16 = true,
        .shaderSignedZeroInfNanPreserveFloat32 = true,
        .shaderSignedZeroInfNanPreserveFloat64 = true,
        .shaderDenormPreserveFloat16 = true,
        .shaderDenormPreserveFloat32 = true,
        .shaderDenormPreserveFloat64 = true,
        .shaderDenormFlushToZeroFloat16 = true,
        .shaderDenormFlushToZeroFloat32 = true,
        .shaderDenormFlushToZeroFloat64 = true,
        .shaderRoundingModeRTEFloat16 = true,
        .shaderRoundingModeRTEFloat32 = true,
        .shaderRoundingModeRTEFloat64 = true,
        .shaderRoundingModeRTZFloat16 = true,
        .shaderRoundingModeRTZFloat32 = true,
        .maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX,
        .robustBufferAccessUpdateAfterBind = true,
        .maxPerStageDescriptorUpdateAfterBindSamplers = LWVK_MAX_DESCRIPTORS,
        .maxPerStageDescriptorUpdateAfterBindUniformBuffers = LWVK_MAX_DESCRIPTORS,
        .maxPerStageDescriptorUpdateAfterBindStorageBuffers = LWVK_MAX_DESCRIPTORS,
        .maxPerStageDescriptorUpdateAfterBindSampledImages = LWVK_MAX_DESCRIPTORS,
        .maxPerStageDescriptorUpdateAfterBindStorageImages = LWVK_MAX_DESCRIPTORS,
        .maxPerStageDescriptorUpdateAfterBindInputAttachments = 4,
        .maxPerStageUpdateAfterBindResources = LWVK_MAX_DESCRIPTORS,
        .maxDescriptorSetUpdateAfterBindSamplers = LWVK_MAX_DESCRIPTORS,
        .maxDescriptorSetUpdateAfterBindUniformBuffers = LWVK_MAX_DESCRIPTORS,
        .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = 256,
        .maxDescriptorSetUpdateAfterBindStorageBuffers = LWVK_MAX_DESCRIPTORS,
        .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = 256,
        .maxDescriptorSetUpdateAfterBindSampledImages = LWVK_MAX_DESCRIPTORS,
        .maxDescriptorSetUpdateAfterBindStorageImages = LWVK_MAX_DESCRIPTORS,
        .maxDescriptorSetUpdateAfterBindInputAttachments = 4,
        .supportedDepthResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
        .supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
        .filterMinmaxSingleComponentFormats = true,
        .filterMinmaxImageComponentMapping = true,
        .maxTimelineSemaphoreValueDifference = UINT64_MAX,
        .framebufferIntegerColorSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    },
    .v13 = {
        .minSubgroupSize = LW_MIN_SUBGROUP_SIZE,
        .maxSubgroupSize = LW_MAX_SUBGROUP_SIZE,
        .maxComputeWorkgroupSubgroups = LW_MAX_INVOCATIONS / LW_MIN_SUBGROUP_SIZE,
        .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT,
        .maxInlineUniformBlockSize = LWVK_MAX_INLINE_BYTES,
        .maxPerStageDescriptorInlineUniformBlocks = 256,
        .maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = 256,
        .maxDescriptorSetInlineUniformBlocks = 256,
        .maxDescriptorSetUpdateAfterBindInlineUniformBlocks = 256,
        .maxInlineUniformTotalSize = 256 * LWVK_MAX_INLINE_BYTES,
        .integerDotProduct4x8BitPackedUnsignedAccelerated = true,
        .integerDotProduct4x8BitPackedSignedAccelerated = true,
        .integerDotProduct4x8BitPackedMixedSignednessAccelerated = true,
        .storageTexelBufferOffsetAlignmentBytes = 16,
        .storageTexelBufferOffsetSingleTexelAlignment = true,
        .uniformTexelBufferOffsetAlignmentBytes = 16,
        .uniformTexelBufferOffsetSingleTexelAlignment = true,
    },
    .matrix.cooperativeMatrixSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
    .push.maxPushDescriptors = 256,
    .host.minImportedHostPointerAlignment = LWVK_IMPORT_ALIGNMENT,
    .robustness = {.robustStorageBufferAccessSizeAlignment = 1, .robustUniformBufferAccessSizeAlignment = 1},
};
/* clang-format on */

#define RUN(TYPE, group, first, last) LWVK_SLICE(TYPE, all_properties, group.first, group.last)
#define ONE(TYPE, group, member) RUN(TYPE, group, member, member)

static const lwvk_slice slices[] = {
    RUN(VULKAN_1_1_PROPERTIES, v11, deviceUUID, maxMemoryAllocationSize),
    RUN(ID_PROPERTIES, v11, deviceUUID, deviceLUIDValid),
    RUN(SUBGROUP_PROPERTIES, v11, subgroupSize, subgroupQuadOperationsInAllStages),
    ONE(POINT_CLIPPING_PROPERTIES, v11, pointClippingBehavior),
    RUN(MULTIVIEW_PROPERTIES, v11, maxMultiviewViewCount, maxMultiviewInstanceIndex),
    ONE(PROTECTED_MEMORY_PROPERTIES, v11, protectedNoFault),
    RUN(MAINTENANCE_3_PROPERTIES, v11, maxPerSetDescriptors, maxMemoryAllocationSize),
    RUN(VULKAN_1_2_PROPERTIES, v12, driverID, framebufferIntegerColorSampleCounts),
    RUN(DRIVER_PROPERTIES, v12, driverID, conformanceVersion),
    RUN(FLOAT_CONTROLS_PROPERTIES, v12, denormBehaviorIndependence, shaderRoundingModeRTZFloat64),
    RUN(DESCRIPTOR_INDEXING_PROPERTIES, v12, maxUpdateAfterBindDescriptorsInAllPools,
        maxDescriptorSetUpdateAfterBindInputAttachments),
    RUN(DEPTH_STENCIL_RESOLVE_PROPERTIES, v12, supportedDepthResolveModes, independentResolve),
    RUN(SAMPLER_FILTER_MINMAX_PROPERTIES, v12, filterMinmaxSingleComponentFormats,
        filterMinmaxImageComponentMapping),
    ONE(TIMELINE_SEMAPHORE_PROPERTIES, v12, maxTimelineSemaphoreValueDifference),
    RUN(VULKAN_1_3_PROPERTIES, v13, minSubgroupSize, maxBufferSize),
    RUN(SUBGROUP_SIZE_CONTROL_PROPERTIES, v13, minSubgroupSize, requiredSubgroupSizeStages),
    RUN(INLINE_UNIFORM_BLOCK_PROPERTIES, v13, maxInlineUniformBlockSize,
        maxDescriptorSetUpdateAfterBindInlineUniformBlocks),
    RUN(SHADER_INTEGER_DOT_PRODUCT_PROPERTIES, v13, integerDotProduct8BitUnsignedAccelerated,
        integerDotProductAccumulatingSaturating64BitMixedSignednessAccelerated),
    RUN(TEXEL_BUFFER_ALIGNMENT_PROPERTIES, v13, storageTexelBufferOffsetAlignmentBytes,
        uniformTexelBufferOffsetSingleTexelAlignment),
    ONE(MAINTENANCE_4_PROPERTIES, v13, maxBufferSize),
    ONE(COOPERATIVE_MATRIX_PROPERTIES_KHR, matrix, cooperativeMatrixSupportedStages),
    RUN(MAINTENANCE_9_PROPERTIES_KHR, maintenance9, image2DViewOf3DSparse, defaultVertexAttributeValue),
    ONE(PUSH_DESCRIPTOR_PROPERTIES_KHR, push, maxPushDescriptors),
    ONE(EXTERNAL_MEMORY_HOST_PROPERTIES_EXT, host, minImportedHostPointerAlignment),
    RUN(ROBUSTNESS_2_PROPERTIES_EXT, robustness, robustStorageBufferAccessSizeAlignment,
        robustUniformBufferAccessSizeAlignment),
};

void lwvk_GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *out)
{
    const lwvk_instance *instance = lwvk_physical_of(physical)->instance;
    const lw_context_info *context = lw_context_describe(instance->context);
    *out = (VkPhysicalDeviceProperties){
        .apiVersion =
            instance->settings.quirks & LWVK_QUIRK_VULKAN_1_1 ? VK_API_VERSION_1_1 : LWVK_API_VERSION,
        .driverVersion = VK_MAKE_API_VERSION(0, LWVK_MAJOR, LWVK_MINOR, LWVK_PATCH),
        .vendorID = LWVK_VENDOR_ID,
        .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU,
        .limits = lwvk_limits,
    };
    snprintf(out->deviceName, sizeof out->deviceName, "Lanewise (%s, %u thread%s)", context->cpu,
             context->threads, context->threads == 1 ? "" : "s");
    memcpy(out->pipelineCacheUUID, context->build_id, VK_UUID_SIZE);
}

void lwvk_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *out)
{
    const lwvk_instance *instance = lwvk_physical_of(physical)->instance;
    lwvk_GetPhysicalDeviceProperties(physical, &out->properties);
    all_properties all = fixed;
    memcpy(all.v11.driverUUID, out->properties.pipelineCacheUUID, VK_UUID_SIZE);
    all.v11.subgroupSize = instance->settings.subgroup_size;
    if (instance->settings.quirks & LWVK_QUIRK_GRAPHICS)
        all.v11.subgroupSupportedStages |= VK_SHADER_STAGE_FRAGMENT_BIT;
    all.v11.maxMemoryAllocationSize = all.v13.maxBufferSize = lwvk_max_allocation(instance);
    snprintf(all.v12.driverInfo, sizeof all.v12.driverInfo, "%s (LLVM %s)", lw_version(),
             lw_context_describe(instance->context)->llvm_version);
    lwvk_fill_chain(out->pNext, &all, slices, LWVK_COUNT(slices));
}

void lwvk_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *count,
                                                 VkQueueFamilyProperties *out)
{
    bool graphics = lwvk_physical_of(physical)->instance->settings.quirks & LWVK_QUIRK_GRAPHICS;
    if (out && *count)
        *out = (VkQueueFamilyProperties){
            .queueFlags =
                VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT | (graphics ? VK_QUEUE_GRAPHICS_BIT : 0),
            .queueCount = LWVK_QUEUES,
            .timestampValidBits = 64,
            .minImageTransferGranularity = {1, 1, 1},
        };
    lwvk_enumerate(1, count, out);
}

void lwvk_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical, uint32_t *count,
                                                  VkQueueFamilyProperties2 *out)
{
    lwvk_GetPhysicalDeviceQueueFamilyProperties(physical, count, out ? &out->queueFamilyProperties : nullptr);
    VkQueueFamilyOwnershipTransferPropertiesKHR *transfers =
        out && *count ? LWVK_FIND(out->pNext, QUEUE_FAMILY_OWNERSHIP_TRANSFER_PROPERTIES_KHR) : nullptr;
    if (transfers)
        transfers->optimalImageTransferToQueueFamilies = 1;
}

VkResult lwvk_GetPhysicalDeviceCooperativeMatrixPropertiesKHR(VkPhysicalDevice physical, uint32_t *count,
                                                              VkCooperativeMatrixPropertiesKHR *out)
{
    /* Programs take the first that suits them, so the fastest comes first: sums in f32. */
    static const struct {
        VkComponentTypeKHR factors, sums;
    } kinds[] = {
        {VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR},
        {VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT16_KHR},
        {VK_COMPONENT_TYPE_FLOAT32_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR},
        {VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR},
        {VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_UINT32_KHR},
    };
    VkResult result = lwvk_enumerate(LWVK_COUNT(kinds), count, out);
    for (uint32_t i = 0; out && i < *count; i++) {
        out[i].MSize = out[i].NSize = out[i].KSize = 16;
        out[i].AType = out[i].BType = kinds[i].factors;
        out[i].CType = out[i].ResultType = kinds[i].sums;
        out[i].saturatingAccumulation = false;
        out[i].scope = VK_SCOPE_SUBGROUP_KHR;
    }
    return result;
}
