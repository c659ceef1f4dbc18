/* The parts of Vulkan that are newer than the oldest supported headers (1.3.239). */
#ifndef LWVK_NEWER_H
#define LWVK_NEWER_H

#include <vulkan/vulkan_core.h>

#define LWVK_FEATURES_STRUCT(name, ...)                                                                      \
    typedef struct name {                                                                                    \
        VkStructureType sType;                                                                               \
        void *pNext;                                                                                         \
        VkBool32 __VA_ARGS__;                                                                                \
    } name

#ifndef VK_KHR_cooperative_matrix
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR 1000506000
#define VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR 1000506001
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_PROPERTIES_KHR 1000506002

typedef enum VkComponentTypeKHR {
    VK_COMPONENT_TYPE_FLOAT16_KHR = 0,
    VK_COMPONENT_TYPE_FLOAT32_KHR = 1,
    VK_COMPONENT_TYPE_SINT8_KHR = 3,
    VK_COMPONENT_TYPE_SINT32_KHR = 5,
    VK_COMPONENT_TYPE_UINT8_KHR = 7,
    VK_COMPONENT_TYPE_UINT32_KHR = 9,
} VkComponentTypeKHR;

typedef enum VkScopeKHR { VK_SCOPE_SUBGROUP_KHR = 3 } VkScopeKHR;

typedef struct VkCooperativeMatrixPropertiesKHR {
    VkStructureType sType;
    void *pNext;
    uint32_t MSize, NSize, KSize;
    VkComponentTypeKHR AType, BType, CType, ResultType;
    VkBool32 saturatingAccumulation;
    VkScopeKHR scope;
} VkCooperativeMatrixPropertiesKHR;

typedef struct VkPhysicalDeviceCooperativeMatrixPropertiesKHR {
    VkStructureType sType;
    void *pNext;
    VkShaderStageFlags cooperativeMatrixSupportedStages;
} VkPhysicalDeviceCooperativeMatrixPropertiesKHR;

LWVK_FEATURES_STRUCT(VkPhysicalDeviceCooperativeMatrixFeaturesKHR, cooperativeMatrix,
                     cooperativeMatrixRobustBufferAccess);

typedef VkResult (*PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)(VkPhysicalDevice, uint32_t *,
                                                                          VkCooperativeMatrixPropertiesKHR *);
#endif

#ifndef VK_KHR_map_memory2
typedef struct VkMemoryMapInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkMemoryMapFlags flags;
    VkDeviceMemory memory;
    VkDeviceSize offset, size;
} VkMemoryMapInfoKHR;

typedef struct VkMemoryUnmapInfoKHR VkMemoryUnmapInfoKHR;
typedef VkResult (*PFN_vkMapMemory2KHR)(VkDevice, const VkMemoryMapInfoKHR *, void **);
typedef VkResult (*PFN_vkUnmapMemory2KHR)(VkDevice, const VkMemoryUnmapInfoKHR *);
#endif

#ifndef VK_KHR_shader_subgroup_rotate
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES_KHR 1000416000
#define VK_SUBGROUP_FEATURE_ROTATE_BIT_KHR 0x200
#define VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT_KHR 0x400
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderSubgroupRotateFeaturesKHR, shaderSubgroupRotate,
                     shaderSubgroupRotateClustered);
#endif

#ifndef VK_KHR_shader_maximal_reconvergence
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR 1000434000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, shaderMaximalReconvergence);
#endif

#ifndef VK_KHR_shader_expect_assume
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES_KHR 1000544000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderExpectAssumeFeaturesKHR, shaderExpectAssume);
#endif

#ifndef VK_KHR_shader_float_controls2
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR 1000528000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderFloatControls2FeaturesKHR, shaderFloatControls2);
#endif

#ifndef VK_KHR_shader_fma
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FMA_FEATURES_KHR 1000579000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderFmaFeaturesKHR, shaderFmaFloat16, shaderFmaFloat32,
                     shaderFmaFloat64);
#endif

#ifndef VK_KHR_shader_quad_control
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR 1000235000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderQuadControlFeaturesKHR, shaderQuadControl);
#endif

#ifndef VK_KHR_shader_relaxed_extended_instruction
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR 1000558000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR,
                     shaderRelaxedExtendedInstruction);
#endif

#ifndef VK_KHR_shader_untyped_pointers
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_UNTYPED_POINTERS_FEATURES_KHR 1000387000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderUntypedPointersFeaturesKHR, shaderUntypedPointers);
#endif

#ifndef VK_EXT_shader_replicated_composites
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_REPLICATED_COMPOSITES_FEATURES_EXT 1000564000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceShaderReplicatedCompositesFeaturesEXT, shaderReplicatedComposites);
#endif

#ifndef VK_KHR_maintenance9
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_9_FEATURES_KHR 1000584000
LWVK_FEATURES_STRUCT(VkPhysicalDeviceMaintenance9FeaturesKHR, maintenance9);
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_9_PROPERTIES_KHR 1000584001
#define VK_STRUCTURE_TYPE_QUEUE_FAMILY_OWNERSHIP_TRANSFER_PROPERTIES_KHR 1000584002

typedef struct VkPhysicalDeviceMaintenance9PropertiesKHR {
    VkStructureType sType;
    void *pNext;
    VkBool32 image2DViewOf3DSparse;
    uint32_t defaultVertexAttributeValue;
} VkPhysicalDeviceMaintenance9PropertiesKHR;

typedef struct VkQueueFamilyOwnershipTransferPropertiesKHR {
    VkStructureType sType;
    void *pNext;
    uint32_t optimalImageTransferToQueueFamilies;
} VkQueueFamilyOwnershipTransferPropertiesKHR;
#endif

#endif
