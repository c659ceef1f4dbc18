/* The extensions on offer. Promoted ones are listed too, because programs find features by these names. */
#ifndef LWVK_EXTENSIONS_H
#define LWVK_EXTENSIONS_H

/* clang-format off */
/* name, revision */
#define LWVK_INSTANCE_EXTENSIONS(X) \
    X(KHR_external_fence_capabilities, 1) \
    X(KHR_external_memory_capabilities, 1) \
    X(KHR_external_semaphore_capabilities, 1) \
    X(KHR_get_physical_device_properties2, 2) \
    X(EXT_debug_utils, 2)

#define LWVK_DEVICE_EXTENSIONS(X) \
    X(KHR_16bit_storage, 1) \
    X(KHR_8bit_storage, 1) \
    X(KHR_bind_memory2, 1) \
    X(KHR_buffer_device_address, 1) \
    X(KHR_cooperative_matrix, 2) \
    X(KHR_copy_commands2, 1) \
    X(KHR_dedicated_allocation, 3) \
    X(KHR_descriptor_update_template, 1) \
    X(KHR_driver_properties, 1) \
    X(KHR_external_fence, 1) \
    X(KHR_external_memory, 1) \
    X(KHR_external_semaphore, 1) \
    X(KHR_format_feature_flags2, 2) \
    X(KHR_get_memory_requirements2, 1) \
    X(KHR_image_format_list, 1) \
    X(KHR_maintenance1, 2) \
    X(KHR_maintenance2, 1) \
    X(KHR_maintenance3, 1) \
    X(KHR_maintenance4, 2) \
    X(KHR_maintenance9, 1) \
    X(KHR_map_memory2, 1) \
    X(KHR_push_descriptor, 2) \
    X(KHR_relaxed_block_layout, 1) \
    X(KHR_sampler_mirror_clamp_to_edge, 3) \
    X(KHR_shader_atomic_int64, 1) \
    X(KHR_shader_expect_assume, 1) \
    X(KHR_shader_float16_int8, 1) \
    X(KHR_shader_float_controls, 4) \
    X(KHR_shader_float_controls2, 1) \
    X(KHR_shader_fma, 1) \
    X(KHR_shader_integer_dot_product, 1) \
    X(KHR_shader_maximal_reconvergence, 1) \
    X(KHR_shader_non_semantic_info, 1) \
    X(KHR_shader_quad_control, 1) \
    X(KHR_shader_relaxed_extended_instruction, 1) \
    X(KHR_shader_subgroup_extended_types, 1) \
    X(KHR_shader_subgroup_rotate, 2) \
    X(KHR_shader_subgroup_uniform_control_flow, 1) \
    X(KHR_shader_untyped_pointers, 1) \
    X(KHR_spirv_1_4, 1) \
    X(KHR_storage_buffer_storage_class, 1) \
    X(KHR_synchronization2, 1) \
    X(KHR_timeline_semaphore, 2) \
    X(KHR_uniform_buffer_standard_layout, 1) \
    X(KHR_variable_pointers, 1) \
    X(KHR_vulkan_memory_model, 3) \
    X(KHR_workgroup_memory_explicit_layout, 1) \
    X(KHR_zero_initialize_workgroup_memory, 1) \
    X(EXT_descriptor_indexing, 2) \
    X(EXT_external_memory_host, 1) \
    X(EXT_host_query_reset, 1) \
    X(EXT_image_robustness, 1) \
    X(EXT_inline_uniform_block, 1) \
    X(EXT_memory_budget, 1) \
    X(EXT_pipeline_creation_cache_control, 3) \
    X(EXT_pipeline_creation_feedback, 1) \
    X(EXT_private_data, 1) \
    X(EXT_robustness2, 1) \
    X(EXT_sampler_filter_minmax, 2) \
    X(EXT_scalar_block_layout, 1) \
    X(EXT_shader_atomic_float, 1) \
    X(EXT_shader_atomic_float2, 1) \
    X(EXT_shader_image_atomic_int64, 1) \
    X(EXT_shader_replicated_composites, 1) \
    X(EXT_shader_subgroup_ballot, 1) \
    X(EXT_shader_subgroup_vote, 1) \
    X(EXT_subgroup_size_control, 2) \
    X(EXT_texel_buffer_alignment, 1) \
    X(INTEL_shader_integer_functions2, 1)
/* clang-format on */

typedef enum lwvk_extension {
#define X(name, revision) LWVK_##name,
    LWVK_INSTANCE_EXTENSIONS(X) LWVK_DEVICE_EXTENSIONS(X)
#undef X
        LWVK_CORE, /* no extension: always enabled */
} lwvk_extension;

#define LWVK_ONE_BYTE(name, revision) 0,
#define LWVK_FIRST_DEVICE_EXTENSION sizeof((char[]){LWVK_INSTANCE_EXTENSIONS(LWVK_ONE_BYTE)})

#endif
