/* Copies, fills and clears, each turned into addresses and pitches when it is recorded. */
#include "vulkan/driver.h"

#include <string.h>

static void copy_bytes(VkCommandBuffer commands, uint8_t *to, uint8_t *from, uint64_t size)
{
    lwvk_record_copy(lwvk_commands_of(commands),
                     (lwvk_box){.to.data = to, .from.data = from, .row_bytes = size, .rows = 1, .slices = 1});
}

void lwvk_CmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                        const VkBufferCopy *regions)
{
    for (uint32_t i = 0; i < count; i++)
        copy_bytes(commands, lwvk_buffer_of(to)->data + regions[i].dstOffset,
                   lwvk_buffer_of(from)->data + regions[i].srcOffset, regions[i].size);
}

void lwvk_CmdCopyBuffer2(VkCommandBuffer commands, const VkCopyBufferInfo2 *info)
{
    for (const VkBufferCopy2 *region = info->pRegions; region < info->pRegions + info->regionCount; region++)
        lwvk_CmdCopyBuffer(commands, info->srcBuffer, info->dstBuffer, 1,
                           &(VkBufferCopy){region->srcOffset, region->dstOffset, region->size});
}

void lwvk_CmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                          const void *data)
{
    uint8_t *kept = lwvk_commands_copy(lwvk_commands_of(commands), data, size);
    if (kept)
        copy_bytes(commands, lwvk_buffer_of(buffer)->data + offset, kept, size);
}

void lwvk_CmdFillBuffer(VkCommandBuffer commands, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size,
                        uint32_t word)
{
    const lwvk_buffer *buffer = lwvk_buffer_of(handle);
    uint64_t words = lwvk_buffer_range(buffer, offset, size) / sizeof word;
    lwvk_record_fill(lwvk_commands_of(commands), buffer->data + offset, words * sizeof word, &word,
                     sizeof word);
}

/* An image has layers or depth, never both, so they share a pitch. */
static lwvk_strided image_side(const lwvk_image *image, const VkImageSubresourceLayers *part, VkOffset3D at)
{
    const lw_level *level = &image->texels.levels[part->mipLevel];
    uint64_t offset = level->offset + ((uint64_t)part->baseArrayLayer + (uint64_t)at.z) * level->slice_pitch +
                      (uint64_t)at.y * level->row_pitch + (uint64_t)at.x * image->texel_bytes;
    return (lwvk_strided){(uint8_t *)image->texels.data + offset, level->row_pitch, level->slice_pitch};
}

static lwvk_box box_of(const lwvk_image *image, const VkImageSubresourceLayers *part, VkExtent3D extent)
{
    uint32_t layers = MIN(part->layerCount, image->texels.layer_count - part->baseArrayLayer);
    return (lwvk_box){
        .row_bytes = (uint64_t)extent.width * image->texel_bytes,
        .rows = extent.height,
        .slices = MAX(layers, extent.depth),
    };
}

void lwvk_CmdCopyImage(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
                       VkImageLayout to_layout, uint32_t count, const VkImageCopy *regions)
{
    for (const VkImageCopy *region = regions; region < regions + count; region++) {
        lwvk_box box = box_of(lwvk_image_of(from), &region->srcSubresource, region->extent);
        box.from = image_side(lwvk_image_of(from), &region->srcSubresource, region->srcOffset);
        box.to = image_side(lwvk_image_of(to), &region->dstSubresource, region->dstOffset);
        lwvk_record_copy(lwvk_commands_of(commands), box);
    }
}

void lwvk_CmdCopyImage2(VkCommandBuffer commands, const VkCopyImageInfo2 *info)
{
    for (const VkImageCopy2 *region = info->pRegions; region < info->pRegions + info->regionCount; region++)
        lwvk_CmdCopyImage(commands, info->srcImage, info->srcImageLayout, info->dstImage,
                          info->dstImageLayout, 1,
                          &(VkImageCopy){region->srcSubresource, region->srcOffset, region->dstSubresource,
                                         region->dstOffset, region->extent});
}

typedef enum direction { TO_IMAGE, TO_BUFFER } direction;

static void copy_texels(VkCommandBuffer commands, VkBuffer buffer, VkImage handle, direction way,
                        const VkBufferImageCopy *region)
{
    const lwvk_image *image = lwvk_image_of(handle);
    uint64_t width = region->bufferRowLength ? region->bufferRowLength : region->imageExtent.width;
    uint64_t height = region->bufferImageHeight ? region->bufferImageHeight : region->imageExtent.height;
    lwvk_strided in_buffer = {lwvk_buffer_of(buffer)->data + region->bufferOffset, width * image->texel_bytes,
                              width * height * image->texel_bytes};
    lwvk_strided in_image = image_side(image, &region->imageSubresource, region->imageOffset);
    lwvk_box box = box_of(image, &region->imageSubresource, region->imageExtent);
    box.to = way == TO_IMAGE ? in_image : in_buffer;
    box.from = way == TO_IMAGE ? in_buffer : in_image;
    lwvk_record_copy(lwvk_commands_of(commands), box);
}

static void copy_texels2(VkCommandBuffer commands, VkBuffer buffer, VkImage image, direction way,
                         const VkBufferImageCopy2 *region)
{
    copy_texels(commands, buffer, image, way,
                &(VkBufferImageCopy){region->bufferOffset, region->bufferRowLength, region->bufferImageHeight,
                                     region->imageSubresource, region->imageOffset, region->imageExtent});
}

void lwvk_CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout layout,
                               uint32_t count, const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++)
        copy_texels(commands, buffer, image, TO_IMAGE, &regions[i]);
}

void lwvk_CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, VkImageLayout layout, VkBuffer buffer,
                               uint32_t count, const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++)
        copy_texels(commands, buffer, image, TO_BUFFER, &regions[i]);
}

void lwvk_CmdCopyBufferToImage2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++)
        copy_texels2(commands, info->srcBuffer, info->dstImage, TO_IMAGE, &info->pRegions[i]);
}

void lwvk_CmdCopyImageToBuffer2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++)
        copy_texels2(commands, info->dstBuffer, info->srcImage, TO_BUFFER, &info->pRegions[i]);
}

void lwvk_CmdClearColorImage(VkCommandBuffer handle, VkImage cleared, VkImageLayout layout,
                             const VkClearColorValue *value, uint32_t count,
                             const VkImageSubresourceRange *ranges)
{
    lwvk_commands *commands = lwvk_commands_of(handle);
    const lwvk_image *image = lwvk_image_of(cleared);
    lw_color color;
    uint8_t texel[LWVK_MAX_PATTERN];
    memcpy(&color, value, sizeof color);
    if (lw_format_pack(image->texels.format, &color, texel) != LW_OK) {
        if (lwvk_commands_fail(commands))
            lwvk_report(commands->device->instance, "cannot clear the image: %s", lw_last_error());
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        VkImageSubresourceRange range = lwvk_image_range(image, ranges[i]);
        for (uint32_t k = 0; k < range.levelCount; k++) {
            const lw_level *level = &image->texels.levels[range.baseMipLevel + k];
            uint8_t *start =
                (uint8_t *)image->texels.data + level->offset + range.baseArrayLayer * level->slice_pitch;
            lwvk_record_fill(commands, start, level->slice_pitch * level->depth * range.layerCount, texel,
                             image->texel_bytes);
        }
    }
}
