/* Which capabilities and memory models a module may declare. */
#include "frontend/spirv/reader.h"

bool spv_supports(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityMatrix:
    case SpvCapabilityShader:
    case SpvCapabilityLinkage:
    case SpvCapabilityFloat16:
    case SpvCapabilityFloat64:
    case SpvCapabilityInt8:
    case SpvCapabilityInt16:
    case SpvCapabilityInt64:
    case SpvCapabilityInt64Atomics:
    case SpvCapabilityImageGatherExtended:
    case SpvCapabilityUniformBufferArrayDynamicIndexing:
    case SpvCapabilitySampledImageArrayDynamicIndexing:
    case SpvCapabilityStorageBufferArrayDynamicIndexing:
    case SpvCapabilityStorageImageArrayDynamicIndexing:
    case SpvCapabilityImageCubeArray:
    case SpvCapabilitySampled1D:
    case SpvCapabilityImage1D:
    case SpvCapabilitySampledCubeArray:
    case SpvCapabilitySampledBuffer:
    case SpvCapabilityImageBuffer:
    case SpvCapabilityStorageImageExtendedFormats:
    case SpvCapabilityImageQuery:
    case SpvCapabilityStorageImageReadWithoutFormat:
    case SpvCapabilityStorageImageWriteWithoutFormat:
    case SpvCapabilityInt64ImageEXT:
    case SpvCapabilityMinLod:
    case SpvCapabilityGroupNonUniform:
    case SpvCapabilityGroupNonUniformVote:
    case SpvCapabilityGroupNonUniformArithmetic:
    case SpvCapabilityGroupNonUniformBallot:
    case SpvCapabilityGroupNonUniformShuffle:
    case SpvCapabilityGroupNonUniformShuffleRelative:
    case SpvCapabilityGroupNonUniformClustered:
    case SpvCapabilityGroupNonUniformQuad:
    case SpvCapabilityGroupNonUniformRotateKHR:
    case SpvCapabilitySubgroupBallotKHR:
    case SpvCapabilitySubgroupVoteKHR:
    case SpvCapabilityWorkgroupMemoryExplicitLayoutKHR:
    case SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR:
    case SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR:
    case SpvCapabilityStorageBuffer16BitAccess:
    case SpvCapabilityUniformAndStorageBuffer16BitAccess:
    case SpvCapabilityStoragePushConstant16:
    case SpvCapabilityStorageBuffer8BitAccess:
    case SpvCapabilityUniformAndStorageBuffer8BitAccess:
    case SpvCapabilityStoragePushConstant8:
    case SpvCapabilityDeviceGroup:
    case SpvCapabilityVariablePointersStorageBuffer:
    case SpvCapabilityVariablePointers:
    case SpvCapabilityDenormPreserve:
    case SpvCapabilityDenormFlushToZero:
    case SpvCapabilitySignedZeroInfNanPreserve:
    case SpvCapabilityRoundingModeRTE:
    case SpvCapabilityRoundingModeRTZ:
    case SpvCapabilityShaderNonUniform:
    case SpvCapabilityRuntimeDescriptorArray:
    case SpvCapabilityUniformTexelBufferArrayDynamicIndexing:
    case SpvCapabilityStorageTexelBufferArrayDynamicIndexing:
    case SpvCapabilityUniformBufferArrayNonUniformIndexing:
    case SpvCapabilitySampledImageArrayNonUniformIndexing:
    case SpvCapabilityStorageBufferArrayNonUniformIndexing:
    case SpvCapabilityStorageImageArrayNonUniformIndexing:
    case SpvCapabilityUniformTexelBufferArrayNonUniformIndexing:
    case SpvCapabilityStorageTexelBufferArrayNonUniformIndexing:
    case SpvCapabilityVulkanMemoryModel:
    case SpvCapabilityVulkanMemoryModelDeviceScope:
    case SpvCapabilityPhysicalStorageBufferAddresses:
    case SpvCapabilityIntegerFunctions2INTEL:
    case SpvCapabilityAtomicFloat16AddEXT:
    case SpvCapabilityAtomicFloat32AddEXT:
    case SpvCapabilityAtomicFloat64AddEXT:
    case SpvCapabilityAtomicFloat16MinMaxEXT:
    case SpvCapabilityAtomicFloat32MinMaxEXT:
    case SpvCapabilityAtomicFloat64MinMaxEXT:
    case SpvCapabilityExpectAssumeKHR:
    case SpvCapabilityDotProductInputAll:
    case SpvCapabilityDotProductInput4x8Bit:
    case SpvCapabilityDotProductInput4x8BitPacked:
    case SpvCapabilityDotProduct:
    case SpvCapabilityBitInstructions:
    case SpvCapabilityOptNoneINTEL:
    case SpvNewCapabilityUntypedPointersKHR:
    case SpvNewCapabilityQuadControlKHR:
    case SpvNewCapabilityAbortKHR:
    case SpvNewCapabilityConstantDataKHR:
    case SpvNewCapabilityPoisonFreezeKHR:
    case SpvNewCapabilityLongVectorEXT:
    case SpvNewCapabilityShader64BitIndexingEXT:
    case SpvNewCapabilityCooperativeMatrixKHR:
    case SpvNewCapabilityReplicatedCompositesEXT:
    case SpvNewCapabilityFloatControls2:
    case SpvNewCapabilityFMAKHR:
    case SpvNewCapabilityArithmeticFenceEXT:
    case SpvNewCapabilitySpecConditionalINTEL:
    case SpvNewCapabilityFunctionVariantsINTEL:
        return true;
    default:
        return false;
    }
}

/* A module declares these for its entry points of other stages. What they enable is refused where a compute
 * shader uses it. */
static bool serves_other_stages(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityGeometry:
    case SpvCapabilityTessellation:
    case SpvCapabilityTessellationPointSize:
    case SpvCapabilityGeometryPointSize:
    case SpvCapabilityGeometryStreams:
    case SpvCapabilityTransformFeedback:
    case SpvCapabilityClipDistance:
    case SpvCapabilityCullDistance:
    case SpvCapabilitySampleRateShading:
    case SpvCapabilityInputAttachment:
    case SpvCapabilityInputAttachmentArrayDynamicIndexing:
    case SpvCapabilityInputAttachmentArrayNonUniformIndexing:
    case SpvCapabilityDerivativeControl:
    case SpvCapabilityInterpolationFunction:
    case SpvCapabilityMultiViewport:
    case SpvCapabilityShaderLayer:
    case SpvCapabilityShaderViewportIndex:
    case SpvCapabilityShaderViewportIndexLayerEXT:
    case SpvCapabilityDrawParameters:
    case SpvCapabilityMultiView:
    case SpvCapabilityStorageInputOutput16:
    case SpvCapabilityStencilExportEXT:
    case SpvCapabilitySampleMaskPostDepthCoverage:
    case SpvCapabilityFragmentShadingRateKHR:
    case SpvCapabilityFragmentBarycentricKHR:
    case SpvCapabilityFragmentDensityEXT:
    case SpvCapabilityFragmentFullyCoveredEXT:
    case SpvCapabilityFragmentShaderSampleInterlockEXT:
    case SpvCapabilityFragmentShaderPixelInterlockEXT:
    case SpvCapabilityDemoteToHelperInvocation:
    case SpvCapabilityMeshShadingEXT:
    case SpvCapabilityRayTracingKHR:
        return true;
    default:
        return false;
    }
}

void spv_check_capabilities(spv_reader *r)
{
    for (uint32_t i = 0; i < r->capabilities.count; i++) {
        spv_visit(r, r->capabilities.items[i]);
        bool conditional = r->in.op != SpvOpCapability;
        if (conditional && !spv_holds(r, spv_word(r, 1)))
            continue;
        uint32_t capability = spv_word(r, conditional ? 2 : 1);
        if (!spv_supports(capability) && !serves_other_stages(capability))
            spv_refuse_number(r, "capability", "Capability", capability);
    }
    r->in = (spv_instr){0};
    if (!r->memory_model)
        spv_invalid(r, "the module has no OpMemoryModel");
    spv_visit(r, r->memory_model);
    uint32_t addressing = spv_word(r, 1);
    if (addressing != SpvAddressingModelLogical && addressing != SpvAddressingModelPhysicalStorageBuffer64)
        spv_refuse_number(r, "addressing model", "AddressingModel", addressing);
}
