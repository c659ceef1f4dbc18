#include "tests/vulkan/harness.h"

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define SET_LAYOUT(bindings, ...)                                                                            \
    MAKE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, .bindingCount = COUNT(bindings), .pBindings = bindings, \
         __VA_ARGS__)

static test_buffer holding(uint32_t value)
{
    test_buffer buffer = gpu_buffer(4);
    buffer.words[0] = value;
    return buffer;
}

static void run_once(test_program program, VkDescriptorSet set)
{
    VkCommandBuffer commands = gpu_begin();
    gpu_bind(commands, program, set);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_run(commands);
}

enum { BY_WRITE, BY_TEMPLATE, BY_COPY, WAYS };

TEST_EACH(an_update_runs_on_into_the_next_bindings, WAYS)
{
    gpu_open();
    VkDescriptorSetLayoutBinding bindings[] = {
        BINDING(1002, STORAGE_BUFFER, 1), BINDING(1001, STORAGE_BUFFER, 0), BINDING(1000, STORAGE_BUFFER, 2)};
    test_program program = gpu_program("#version 450\n"
                                       "layout(binding = 1000) buffer In { uint value; } inputs[2];"
                                       "layout(binding = 1002) buffer Out { uint result; };"
                                       "void main() { result = 10 * inputs[0].value + inputs[1].value; }",
                                       SET_LAYOUT(bindings));
    test_buffer out = holding(0);
    VkDescriptorBufferInfo infos[] = {
        {holding(4).handle, 0, 4}, {holding(2).handle, 0, 4}, {out.handle, 0, 4}};
    VkDescriptorSet set = gpu_set(program.set_layout, nullptr);
    VkDescriptorSet written = _i == BY_COPY ? gpu_set(program.set_layout, nullptr) : set;
    if (_i == BY_TEMPLATE) {
        VkDescriptorUpdateTemplateEntry entry = {1000, 0, 3, STORAGE, 0, sizeof *infos};
        VkDescriptorUpdateTemplate recipe =
            MAKE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, .descriptorUpdateEntryCount = 1,
                 .pDescriptorUpdateEntries = &entry, .descriptorSetLayout = program.set_layout);
        vkUpdateDescriptorSetWithTemplate(gpu.device, set, recipe, infos);
    } else {
        gpu_write(*INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = written, .dstBinding = 1000,
                        .descriptorCount = 3, .descriptorType = STORAGE, .pBufferInfo = infos));
    }
    if (_i == BY_COPY)
        vkUpdateDescriptorSets(gpu.device, 0, nullptr, 1,
                               INFO(VkCopyDescriptorSet, COPY_DESCRIPTOR_SET, .srcSet = written,
                                    .srcBinding = 1000, .dstSet = set, .dstBinding = 1000,
                                    .descriptorCount = 3));
    run_once(program, set);
    ck_assert_uint_eq(out.words[0], 42);
    gpu_close();
}

TEST(dynamic_offsets_follow_the_order_of_bindings)
{
    gpu_open();
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(1, STORAGE_BUFFER_DYNAMIC, 1),
                                               BINDING(0, UNIFORM_BUFFER_DYNAMIC, 1)};
    test_program program = gpu_program("#version 450\n"
                                       "layout(binding = 0) uniform In { uint value; };"
                                       "layout(binding = 1) buffer Out { uint results[]; };"
                                       "void main() { results[0] = value + results.length(); }",
                                       SET_LAYOUT(bindings));
    test_buffer in = gpu_buffer(12);
    test_buffer out = gpu_buffer(8);
    in.words[4] = 10;
    in.words[8] = 20;
    VkDescriptorSet set = gpu_set(program.set_layout, nullptr);
    gpu_write(gpu_buffer_write(set, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, in, 16));
    gpu_write(gpu_buffer_write(set, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, out, 12));
    VkCommandBuffer commands = gpu_begin();
    gpu_bind(commands, program, VK_NULL_HANDLE);
    for (uint32_t i = 0; i < 2; i++) {
        vkCmdBindDescriptorSets(commands, COMPUTE, program.layout, 0, 1, &set, 2,
                                (uint32_t[]){16 + 16 * i, 16 * i});
        vkCmdDispatch(commands, 1, 1, 1);
    }
    gpu_run(commands);
    ck_assert_words(out.words, 13, 0, 0, 0, 23);
    gpu_close();
}

TEST(a_push_keeps_the_other_bindings_and_spares_earlier_dispatches)
{
    gpu_open();
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, STORAGE_BUFFER, 1), BINDING(1, STORAGE_BUFFER, 1)};
    test_program program =
        gpu_program("#version 450\n"
                    "layout(binding = 0) buffer In { uint value; };"
                    "layout(binding = 1) buffer Out { uint result; };"
                    "void main() { result = 10 * result + value; }",
                    SET_LAYOUT(bindings, .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR));
    test_buffer out = holding(0);
    VkWriteDescriptorSet writes[] = {gpu_buffer_write(VK_NULL_HANDLE, 0, STORAGE, holding(4), 4),
                                     gpu_buffer_write(VK_NULL_HANDLE, 1, STORAGE, out, 4)};
    VkDescriptorUpdateTemplateEntry entry = {0, 0, 1, STORAGE, 0, 0};
    VkDescriptorUpdateTemplate recipe =
        MAKE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, .descriptorUpdateEntryCount = 1,
             .pDescriptorUpdateEntries = &entry,
             .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
             .pipelineBindPoint = COMPUTE, .pipelineLayout = program.layout);
    VkCommandBuffer commands = gpu_begin();
    gpu_bind(commands, program, VK_NULL_HANDLE);
    EXTENSION(vkCmdPushDescriptorSetKHR)(commands, COMPUTE, program.layout, 0, 2, writes);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_barrier(commands);
    VkDescriptorBufferInfo second = {holding(2).handle, 0, 4};
    EXTENSION(vkCmdPushDescriptorSetWithTemplateKHR)(commands, recipe, program.layout, 0, &second);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_run(commands);
    ck_assert_uint_eq(out.words[0], 42);
    gpu_close();
}

TEST(inline_blocks_hold_their_own_bytes)
{
    gpu_open();
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, INLINE_UNIFORM_BLOCK, 8),
                                               BINDING(1, STORAGE_BUFFER, 1),
                                               BINDING(2, INLINE_UNIFORM_BLOCK, 4)};
    test_program program = gpu_program("#version 450\n"
                                       "layout(binding = 0) uniform First { uint a, b; };"
                                       "layout(binding = 1) buffer Out { uvec3 result; };"
                                       "layout(binding = 2) uniform Second { uint c; };"
                                       "void main() { result = uvec3(a, b, c); }",
                                       SET_LAYOUT(bindings));
    test_buffer out = holding(0);
    VkDescriptorSet set = gpu_set(program.set_layout, nullptr);
    gpu_write(gpu_buffer_write(set, 1, STORAGE, out, VK_WHOLE_SIZE));
    const uint32_t writes[][3] = {{0, 0, 0x111}, {0, 4, 0x222}, {2, 0, 0x333}}; /* binding, offset, value */
    for (uint32_t i = 0; i < COUNT(writes); i++)
        gpu_write(*INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = writes[i][0],
                        .dstArrayElement = writes[i][1], .descriptorCount = 4,
                        .descriptorType = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK,
                        .pNext = INFO(VkWriteDescriptorSetInlineUniformBlock,
                                      WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, .dataSize = 4,
                                      .pData = &writes[i][2])));
    run_once(program, set);
    ck_assert_words(out.words, 0x111, 0x222, 0x333);
    gpu_close();
}

TEST(a_variable_array_may_be_filled_in_part_and_after_binding)
{
    gpu_open();
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, STORAGE_BUFFER, 100)};
    VkDescriptorBindingFlags flags = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                     VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                     VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
    test_program program = gpu_program(
        "#version 450\n#extension GL_EXT_nonuniform_qualifier : require\n"
        "layout(local_size_x = 3) in; layout(binding = 0) buffer Out { uint result; } outputs[];"
        "void main() { uint i = 2 * gl_LocalInvocationIndex; outputs[nonuniformEXT(i)].result = 50 + i; }",
        SET_LAYOUT(bindings, .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                   .pNext = INFO(VkDescriptorSetLayoutBindingFlagsCreateInfo,
                                 DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, .bindingCount = 1,
                                 .pBindingFlags = &flags)));
    VkDescriptorSet set =
        gpu_set(program.set_layout, INFO(VkDescriptorSetVariableDescriptorCountAllocateInfo,
                                         DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO,
                                         .descriptorSetCount = 1, .pDescriptorCounts = &(uint32_t){5}));
    VkCommandBuffer commands = gpu_begin();
    gpu_bind(commands, program, set);
    vkCmdDispatch(commands, 1, 1, 1);
    test_buffer outputs[] = {holding(0), holding(0), holding(0)};
    for (uint32_t i = 0; i < COUNT(outputs); i++) {
        VkWriteDescriptorSet write = gpu_buffer_write(set, 0, STORAGE, outputs[i], 4);
        write.dstArrayElement = 2 * i;
        gpu_write(write);
    }
    gpu_run(commands);
    for (uint32_t i = 0; i < COUNT(outputs); i++)
        ck_assert_uint_eq(outputs[i].words[0], 50 + 2 * i);
    gpu_close();
}

TEST(accesses_stop_at_the_range_and_null_descriptors_read_zero)
{
    gpu_open();
    test_program program = gpu_program("#version 450\n"
                                       "layout(local_size_x = 4) in;"
                                       "layout(binding = 0) buffer Out { uint results[]; };"
                                       "layout(binding = 1) buffer In { uint values[]; };"
                                       "void main() { results[gl_LocalInvocationIndex] = 7 + "
                                       "values[gl_LocalInvocationIndex] + values.length(); }",
                                       gpu_storage_layout(2));
    test_buffer out = holding(0);
    VkDescriptorSet set = gpu_set(program.set_layout, nullptr);
    gpu_write(gpu_buffer_write(set, 0, STORAGE, out, 8));
    gpu_write(gpu_buffer_write(set, 1, STORAGE, (test_buffer){0}, VK_WHOLE_SIZE));
    run_once(program, set);
    ck_assert_words(out.words, 7, 7, 0, 0);
    gpu_close();
}

TEST(views_choose_a_level_a_layer_and_a_swizzle)
{
    gpu_open();
    VkSampler sampler = MAKE(Sampler, SAMPLER, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR);
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, COMBINED_IMAGE_SAMPLER, 1),
                                               BINDING(1, STORAGE_TEXEL_BUFFER, 1)};
    bindings[0].pImmutableSamplers = &sampler;
    test_program program =
        gpu_program("#version 450\n"
                    "layout(binding = 0) uniform sampler2D picture;"
                    "layout(binding = 1, r32ui) uniform uimageBuffer results;"
                    "void main() {"
                    "    imageStore(results, 0, uvec4(textureLod(picture, vec2(0.5), 0).g));"
                    "    imageStore(results, 1, uvec4(textureSize(picture, 0).x));"
                    "    imageStore(results, 2, uvec4(imageSize(results)));"
                    "}",
                    SET_LAYOUT(bindings));
    VkImage image = gpu_image(VK_IMAGE_TYPE_2D, VK_FORMAT_R32_SFLOAT, (VkExtent3D){4, 4, 1}, 2, 3);
    VkImageView view = MAKE(ImageView, IMAGE_VIEW, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                            .format = VK_FORMAT_R32_SFLOAT, .components.g = VK_COMPONENT_SWIZZLE_R,
                            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 1, VK_REMAINING_MIP_LEVELS, 2,
                                                 VK_REMAINING_ARRAY_LAYERS});
    test_buffer data = gpu_buffer(9);
    memcpy(data.words, (float[]){10, 20, 30, 60}, 16);
    VkBufferView results = MAKE(BufferView, BUFFER_VIEW, .buffer = data.handle, .format = VK_FORMAT_R32_UINT,
                                .offset = 16, .range = VK_WHOLE_SIZE);
    VkDescriptorSet set = gpu_set(program.set_layout, nullptr);
    gpu_write(*INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1,
                    .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                    .pImageInfo = &(VkDescriptorImageInfo){VK_NULL_HANDLE, view, VK_IMAGE_LAYOUT_GENERAL}));
    gpu_write(*INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = 1,
                    .descriptorCount = 1, .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                    .pTexelBufferView = &results));
    VkCommandBuffer commands = gpu_begin();
    gpu_to_general(commands, image);
    vkCmdCopyBufferToImage(commands, data.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 1, 2, 1},
                                                .imageExtent = {2, 2, 1}});
    gpu_run(commands);
    run_once(program, set);
    ck_assert_words(data.words + 4, 30, 2, 5);
    gpu_close();
}
