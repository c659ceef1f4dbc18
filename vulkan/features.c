/* The features on offer. Each is stated once, and every struct that repeats it is a slice of that. */
#include "vulkan/driver.h"

#include <string.h>

typedef struct all_features {
    VkPhysicalDeviceFeatures core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix;
    VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence;
    VkPhysicalDeviceShaderSubgroupRotateFeaturesKHR rotate;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_flow;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
    VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_int64;
    VkPhysicalDeviceTexelBufferAlignmentFeaturesEXT texel_alignment;
    VkPhysicalDeviceShaderIntegerFunctions2FeaturesINTEL integer_functions;
    VkPhysicalDeviceShaderExpectAssumeFeaturesKHR expect;
    VkPhysicalDeviceShaderFloatControls2FeaturesKHR float_controls;
    VkPhysicalDeviceShaderFmaFeaturesKHR fma;
    VkPhysicalDeviceShaderQuadControlFeaturesKHR quads;
    VkPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR forward;
    VkPhysicalDeviceShaderUntypedPointersFeaturesKHR untyped;
    VkPhysicalDeviceShaderReplicatedCompositesFeaturesEXT replicated;
    VkPhysicalDeviceMaintenance9FeaturesKHR maintenance9;
} all_features;

/* Vulkan 1.3 requires these of every device, but they take effect only on a graphics queue. */
#define MOOT true

/* clang-format off */
static const all_features features = {
    .core = {
        .robustBufferAccess = true,
        .imageCubeArray = true,
        .shaderImageGatherExtended = true,
        .shaderStorageImageExtendedFormats = true,
        .shaderStorageImageReadWithoutFormat = true,
        .shaderStorageImageWriteWithoutFormat = true,
        .shaderUniformBufferArrayDynamicIndexing = true,
        .shaderSampledImageArrayDynamicIndexing = true,
        .shaderStorageBufferArrayDynamicIndexing = true,
        .shaderStorageImageArrayDynamicIndexing = true,
        .shaderFloat64 = true,
        .shaderInt64 = true,
        .shaderInt16 = true,
    },
    .v11 = {
        .storageBuffer16BitAccess = true,
        .uniformAndStorageBuffer16BitAccess = true,
        .storagePushConstant16 = true,
        .variablePointersStorageBuffer = true,
        .variablePointers = true,
        .multiview = MOOT,
    },
    .v12 = {
        .samplerMirrorClampToEdge = true,
        .storageBuffer8BitAccess = true,
        .uniformAndStorageBuffer8BitAccess = true,
        .storagePushConstant8 = true,
        .shaderBufferInt64Atomics = true,
        .shaderSharedInt64Atomics = true,
        .shaderFloat16 = true,
        .shaderInt8 = true,
        .descriptorIndexing = true,
        .shaderUniformTexelBufferArrayDynamicIndexing = true,
        .shaderStorageTexelBufferArrayDynamicIndexing = true,
        .shaderUniformBufferArrayNonUniformIndexing = true,
        .shaderSampledImageArrayNonUniformIndexing = true,
        .shaderStorageBufferArrayNonUniformIndexing = true,
        .shaderStorageImageArrayNonUniformIndexing = true,
        .shaderUniformTexelBufferArrayNonUniformIndexing = true,
        .shaderStorageTexelBufferArrayNonUniformIndexing = true,
        .descriptorBindingUniformBufferUpdateAfterBind = true,
        .descriptorBindingSampledImageUpdateAfterBind = true,
        .descriptorBindingStorageImageUpdateAfterBind = true,
        .descriptorBindingStorageBufferUpdateAfterBind = true,
        .descriptorBindingUniformTexelBufferUpdateAfterBind = true,
        .descriptorBindingStorageTexelBufferUpdateAfterBind = true,
        .descriptorBindingUpdateUnusedWhilePending = true,
        .descriptorBindingPartiallyBound = true,
        .descriptorBindingVariableDescriptorCount = true,
        .runtimeDescriptorArray = true,
        .samplerFilterMinmax = true,
        .scalarBlockLayout = true,
        .uniformBufferStandardLayout = true,
        .shaderSubgroupExtendedTypes = true,
        .hostQueryReset = true,
        .timelineSemaphore = true,
        .bufferDeviceAddress = true,
        .vulkanMemoryModel = true,
        .vulkanMemoryModelDeviceScope = true,
        .vulkanMemoryModelAvailabilityVisibilityChains = true,
        .subgroupBroadcastDynamicId = true,
        .imagelessFramebuffer = MOOT,
        .separateDepthStencilLayouts = MOOT,
    },
    .v13 = {
        .robustImageAccess = true,
        .inlineUniformBlock = true,
        .descriptorBindingInlineUniformBlockUpdateAfterBind = true,
        .pipelineCreationCacheControl = true,
        .privateData = true,
        .subgroupSizeControl = true,
        .computeFullSubgroups = true,
        .synchronization2 = true,
        .shaderZeroInitializeWorkgroupMemory = true,
        .shaderIntegerDotProduct = true,
        .maintenance4 = true,
        .shaderDemoteToHelperInvocation = MOOT,
        .shaderTerminateInvocation = MOOT,
        .dynamicRendering = MOOT,
    },
    .matrix = {
        .cooperativeMatrix = true,
        .cooperativeMatrixRobustBufferAccess = true,
    },
    .reconvergence = {
        .shaderMaximalReconvergence = true,
    },
    .rotate = {
        .shaderSubgroupRotate = true,
        .shaderSubgroupRotateClustered = true,
    },
    .uniform_flow = {
        .shaderSubgroupUniformControlFlow = true,
    },
    .shared = {
        .workgroupMemoryExplicitLayout = true,
        .workgroupMemoryExplicitLayoutScalarBlockLayout = true,
        .workgroupMemoryExplicitLayout8BitAccess = true,
        .workgroupMemoryExplicitLayout16BitAccess = true,
    },
    .robustness = {
        .robustBufferAccess2 = true,
        .robustImageAccess2 = true,
        .nullDescriptor = true,
    },
    .atomic_float = {
        .shaderBufferFloat32Atomics = true,
        .shaderBufferFloat32AtomicAdd = true,
        .shaderBufferFloat64Atomics = true,
        .shaderBufferFloat64AtomicAdd = true,
        .shaderSharedFloat32Atomics = true,
        .shaderSharedFloat32AtomicAdd = true,
        .shaderSharedFloat64Atomics = true,
        .shaderSharedFloat64AtomicAdd = true,
        .shaderImageFloat32Atomics = true,
        .shaderImageFloat32AtomicAdd = true,
    },
    .atomic_float2 = {
        .shaderBufferFloat16Atomics = true,
        .shaderBufferFloat16AtomicAdd = true,
        .shaderBufferFloat16AtomicMinMax = true,
        .shaderBufferFloat32AtomicMinMax = true,
        .shaderBufferFloat64AtomicMinMax = true,
        .shaderSharedFloat16Atomics = true,
        .shaderSharedFloat16AtomicAdd = true,
        .shaderSharedFloat16AtomicMinMax = true,
        .shaderSharedFloat32AtomicMinMax = true,
        .shaderSharedFloat64AtomicMinMax = true,
        .shaderImageFloat32AtomicMinMax = true,
    },
    .image_int64 = {
        .shaderImageInt64Atomics = true,
    },
    .texel_alignment = {
        .texelBufferAlignment = true,
    },
    .integer_functions = {
        .shaderIntegerFunctions2 = true,
    },
    .expect = {
        .shaderExpectAssume = true,
    },
    .float_controls = {
        .shaderFloatControls2 = true,
    },
    .fma = {
        .shaderFmaFloat16 = true,
        .shaderFmaFloat32 = true,
        .shaderFmaFloat64 = true,
    },
    .quads = {
        .shaderQuadControl = true,
    },
    .forward = {
        .shaderRelaxedExtendedInstruction = true,
    },
    .untyped = {
        .shaderUntypedPointers = true,
    },
    .replicated = {
        .shaderReplicatedComposites = true,
    },
    .maintenance9 = {
        .maintenance9 = true,
    },
};
/* clang-format on */

#define RUN(TYPE, group, first, last) LWVK_SLICE(TYPE, all_features, group.first, group.last)
#define ONE(TYPE, group, member) RUN(TYPE, group, member, member)

static const lwvk_slice slices[] = {
    RUN(FEATURES_2, core, robustBufferAccess, inheritedQueries),
    RUN(VULKAN_1_1_FEATURES, v11, storageBuffer16BitAccess, shaderDrawParameters),
    RUN(16BIT_STORAGE_FEATURES, v11, storageBuffer16BitAccess, storageInputOutput16),
    RUN(MULTIVIEW_FEATURES, v11, multiview, multiviewTessellationShader),
    RUN(VARIABLE_POINTERS_FEATURES, v11, variablePointersStorageBuffer, variablePointers),
    ONE(PROTECTED_MEMORY_FEATURES, v11, protectedMemory),
    ONE(SAMPLER_YCBCR_CONVERSION_FEATURES, v11, samplerYcbcrConversion),
    ONE(SHADER_DRAW_PARAMETERS_FEATURES, v11, shaderDrawParameters),
    RUN(VULKAN_1_2_FEATURES, v12, samplerMirrorClampToEdge, subgroupBroadcastDynamicId),
    RUN(8BIT_STORAGE_FEATURES, v12, storageBuffer8BitAccess, storagePushConstant8),
    RUN(SHADER_ATOMIC_INT64_FEATURES, v12, shaderBufferInt64Atomics, shaderSharedInt64Atomics),
    RUN(SHADER_FLOAT16_INT8_FEATURES, v12, shaderFloat16, shaderInt8),
    RUN(DESCRIPTOR_INDEXING_FEATURES, v12, shaderInputAttachmentArrayDynamicIndexing, runtimeDescriptorArray),
    ONE(SCALAR_BLOCK_LAYOUT_FEATURES, v12, scalarBlockLayout),
    ONE(IMAGELESS_FRAMEBUFFER_FEATURES, v12, imagelessFramebuffer),
    ONE(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, v12, uniformBufferStandardLayout),
    ONE(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, v12, shaderSubgroupExtendedTypes),
    ONE(SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES, v12, separateDepthStencilLayouts),
    ONE(HOST_QUERY_RESET_FEATURES, v12, hostQueryReset),
    ONE(TIMELINE_SEMAPHORE_FEATURES, v12, timelineSemaphore),
    RUN(BUFFER_DEVICE_ADDRESS_FEATURES, v12, bufferDeviceAddress, bufferDeviceAddressMultiDevice),
    RUN(VULKAN_MEMORY_MODEL_FEATURES, v12, vulkanMemoryModel, vulkanMemoryModelAvailabilityVisibilityChains),
    RUN(VULKAN_1_3_FEATURES, v13, robustImageAccess, maintenance4),
    ONE(IMAGE_ROBUSTNESS_FEATURES, v13, robustImageAccess),
    RUN(INLINE_UNIFORM_BLOCK_FEATURES, v13, inlineUniformBlock,
        descriptorBindingInlineUniformBlockUpdateAfterBind),
    ONE(PIPELINE_CREATION_CACHE_CONTROL_FEATURES, v13, pipelineCreationCacheControl),
    ONE(PRIVATE_DATA_FEATURES, v13, privateData),
    ONE(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, v13, shaderDemoteToHelperInvocation),
    ONE(SHADER_TERMINATE_INVOCATION_FEATURES, v13, shaderTerminateInvocation),
    RUN(SUBGROUP_SIZE_CONTROL_FEATURES, v13, subgroupSizeControl, computeFullSubgroups),
    ONE(SYNCHRONIZATION_2_FEATURES, v13, synchronization2),
    ONE(TEXTURE_COMPRESSION_ASTC_HDR_FEATURES, v13, textureCompressionASTC_HDR),
    ONE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, v13, shaderZeroInitializeWorkgroupMemory),
    ONE(DYNAMIC_RENDERING_FEATURES, v13, dynamicRendering),
    ONE(SHADER_INTEGER_DOT_PRODUCT_FEATURES, v13, shaderIntegerDotProduct),
    ONE(MAINTENANCE_4_FEATURES, v13, maintenance4),
    RUN(COOPERATIVE_MATRIX_FEATURES_KHR, matrix, cooperativeMatrix, cooperativeMatrixRobustBufferAccess),
    ONE(SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, reconvergence, shaderMaximalReconvergence),
    RUN(SHADER_SUBGROUP_ROTATE_FEATURES_KHR, rotate, shaderSubgroupRotate, shaderSubgroupRotateClustered),
    ONE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR, uniform_flow, shaderSubgroupUniformControlFlow),
    RUN(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, shared, workgroupMemoryExplicitLayout,
        workgroupMemoryExplicitLayout16BitAccess),
    RUN(ROBUSTNESS_2_FEATURES_EXT, robustness, robustBufferAccess2, nullDescriptor),
    RUN(SHADER_ATOMIC_FLOAT_FEATURES_EXT, atomic_float, shaderBufferFloat32Atomics,
        sparseImageFloat32AtomicAdd),
    RUN(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, atomic_float2, shaderBufferFloat16Atomics,
        sparseImageFloat32AtomicMinMax),
    RUN(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, image_int64, shaderImageInt64Atomics,
        sparseImageInt64Atomics),
    ONE(TEXEL_BUFFER_ALIGNMENT_FEATURES_EXT, texel_alignment, texelBufferAlignment),
    ONE(SHADER_INTEGER_FUNCTIONS_2_FEATURES_INTEL, integer_functions, shaderIntegerFunctions2),
    ONE(SHADER_EXPECT_ASSUME_FEATURES_KHR, expect, shaderExpectAssume),
    ONE(SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, float_controls, shaderFloatControls2),
    RUN(SHADER_FMA_FEATURES_KHR, fma, shaderFmaFloat16, shaderFmaFloat64),
    ONE(SHADER_QUAD_CONTROL_FEATURES_KHR, quads, shaderQuadControl),
    ONE(SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR, forward, shaderRelaxedExtendedInstruction),
    ONE(SHADER_UNTYPED_POINTERS_FEATURES_KHR, untyped, shaderUntypedPointers),
    ONE(SHADER_REPLICATED_COMPOSITES_FEATURES_EXT, replicated, shaderReplicatedComposites),
    ONE(MAINTENANCE_9_FEATURES_KHR, maintenance9, maintenance9),
};

static all_features features_of(const lwvk_instance *instance)
{
    all_features offered = features;
    /* Narrower floats are fused in a wider type, but doubles need the instruction. */
    if (strcmp(lw_context_describe(instance->context)->cpu, "x86-64-v2") == 0)
        offered.fma.shaderFmaFloat64 = false;
    return offered;
}

void lwvk_GetPhysicalDeviceFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *out)
{
    *out = features.core;
}

void lwvk_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *out)
{
    all_features offered = features_of(lwvk_physical_of(physical)->instance);
    out->features = offered.core;
    lwvk_fill_chain(out->pNext, &offered, slices, LWVK_COUNT(slices));
}

static bool offers(const all_features *all, const lwvk_slice *slice, const void *wanted)
{
    const VkBool32 *offered = (const VkBool32 *)((const char *)all + slice->source);
    for (size_t i = 0; wanted && i < slice->size / sizeof *offered; i++)
        if (((const VkBool32 *)wanted)[i] && !offered[i])
            return false;
    return true;
}

bool lwvk_has_features(const lwvk_instance *instance, const VkDeviceCreateInfo *info)
{
    all_features offered = features_of(instance);
    for (size_t i = 0; i < LWVK_COUNT(slices); i++) {
        const VkBaseInStructure *wanted = lwvk_find_in_chain(info->pNext, slices[i].type);
        if (wanted && !offers(&offered, &slices[i], wanted + 1))
            return false;
    }
    return offers(&offered, &slices[0], info->pEnabledFeatures);
}
