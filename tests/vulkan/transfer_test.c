#include "tests/vulkan/harness.h"

#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL

/* The last is cut into pieces for several threads, and lies on huge pages. */
static const uint32_t sizes[] = {1, 1000, 700001};

static test_buffer counting(size_t words)
{
    test_buffer buffer = gpu_buffer(words);
    for (uint32_t i = 0; i < words; i++)
        buffer.words[i] = i + 1;
    return buffer;
}

/* Check's own assertions cost a system call each. */
static void expect_word(const uint32_t *words, size_t index, uint32_t expected)
{
    if (words[index] != expected)
        ck_abort_msg("word %zu is %#x, not %#x", index, words[index], expected);
}

TEST(copies_and_fills_touch_only_their_range)
{
    gpu_open();
    for (const uint32_t *size = sizes; size < sizes + COUNT(sizes); size++) {
        test_buffer from = counting(*size + 2);
        test_buffer copied = gpu_buffer(*size + 2);
        test_buffer filled = gpu_buffer(*size + 2);
        VkCommandBuffer commands = gpu_begin();
        vkCmdCopyBuffer(commands, from.handle, copied.handle, 1, &(VkBufferCopy){8, 4, *size * 4UL});
        vkCmdFillBuffer(commands, filled.handle, 4, *size * 4UL, 0x01020304);
        gpu_barrier(commands);
        vkCmdFillBuffer(commands, from.handle, 4, VK_WHOLE_SIZE, 0x55555555);
        gpu_run(commands);
        for (uint32_t i = 0; i < *size + 2; i++) {
            bool inside = i >= 1 && i <= *size;
            expect_word(copied.words, i, inside ? i + 2 : 0);
            expect_word(filled.words, i, inside ? 0x01020304 : 0);
            expect_word(from.words, i, i ? 0x55555555 : 1);
        }
    }
    gpu_close();
}

TEST(a_box_goes_from_a_buffer_through_layers_and_slices_and_back)
{
    enum { WIDTH = 301, HEIGHT = 250, DEPTH = 3, ROW = 310, ROWS = 255 };
    gpu_open();
    test_buffer from = counting(1 + ROW * ROWS * DEPTH);
    test_buffer to = gpu_buffer(WIDTH * HEIGHT * DEPTH);
    VkImage layered = gpu_image(VK_IMAGE_TYPE_2D, VK_FORMAT_R32_UINT, (VkExtent3D){640, 520, 1}, 2, 4);
    VkImage solid = gpu_image(VK_IMAGE_TYPE_3D, VK_FORMAT_R8G8B8A8_UNORM, (VkExtent3D){305, 256, 5}, 1, 1);
    VkImageSubresourceLayers layers = {COLOR, 1, 1, DEPTH};
    VkImageSubresourceLayers slices = {COLOR, 0, 0, 1};
    VkCommandBuffer commands = gpu_begin();
    gpu_to_general(commands, layered);
    gpu_to_general(commands, solid);
    vkCmdCopyBufferToImage(commands, from.handle, layered, GENERAL, 1,
                           &(VkBufferImageCopy){4, ROW, ROWS, layers, {7, 9, 0}, {WIDTH, HEIGHT, 1}});
    gpu_barrier(commands);
    vkCmdCopyImage(commands, layered, GENERAL, solid, GENERAL, 1,
                   &(VkImageCopy){layers, {7, 9, 0}, slices, {3, 4, 2}, {WIDTH, HEIGHT, DEPTH}});
    gpu_barrier(commands);
    const VkBufferImageCopy2 *region =
        INFO(VkBufferImageCopy2, BUFFER_IMAGE_COPY_2, .imageSubresource = slices, .imageOffset = {3, 4, 2},
             .imageExtent = {WIDTH, HEIGHT, DEPTH});
    vkCmdCopyImageToBuffer2(commands, INFO(VkCopyImageToBufferInfo2, COPY_IMAGE_TO_BUFFER_INFO_2,
                                           .srcImage = solid, .srcImageLayout = GENERAL,
                                           .dstBuffer = to.handle, .regionCount = 1, .pRegions = region));
    gpu_run(commands);
    for (uint32_t i = 0; i < WIDTH * HEIGHT * DEPTH; i++)
        expect_word(to.words, i, 2 + i % WIDTH + i / WIDTH % HEIGHT * ROW + i / WIDTH / HEIGHT * ROW * ROWS);
    gpu_close();
}

TEST(a_clear_converts_its_colour_and_keeps_to_its_layers)
{
    gpu_open();
    VkImage image = gpu_image(VK_IMAGE_TYPE_2D, VK_FORMAT_R16G16B16A16_SFLOAT, (VkExtent3D){2, 2, 1}, 2, 3);
    test_buffer out = gpu_buffer(6);
    VkCommandBuffer commands = gpu_begin();
    gpu_to_general(commands, image);
    vkCmdClearColorImage(
        commands, image, GENERAL, &(VkClearColorValue){{1, 1, 1, 1}}, 1,
        &(VkImageSubresourceRange){COLOR, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS});
    gpu_barrier(commands);
    vkCmdClearColorImage(commands, image, GENERAL, &(VkClearColorValue){{0.5F, -2, 0, 65504}}, 1,
                         &(VkImageSubresourceRange){COLOR, 1, 1, 1, 1});
    gpu_barrier(commands);
    vkCmdCopyImageToBuffer(
        commands, image, GENERAL, out.handle, 1,
        &(VkBufferImageCopy){.imageSubresource = {COLOR, 1, 0, 3}, .imageExtent = {1, 1, 1}});
    gpu_run(commands);
    ck_assert_words(out.words, 0x3c003c00, 0x3c003c00, 0xc0003800, 0x7bff0000, 0x3c003c00, 0x3c003c00);
    gpu_close();
}
