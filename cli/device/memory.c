/* A job's resources in the device's own memory, and their way there through one staging buffer. */
#include "cli/device/device.h"

#include "cli/job/image.h"

#include <string.h>

/* Takes memory with the `needed` properties, and with the `liked` ones too where there is such. */
static cli_status allocate(vk_device *device, const VkMemoryRequirements *requirements,
                           VkMemoryPropertyFlags needed, VkMemoryPropertyFlags liked, bool addressed,
                           VkDeviceMemory *out)
{
    VkPhysicalDeviceMemoryProperties memory;
    device->vk->GetPhysicalDeviceMemoryProperties(device->properties.physical, &memory);
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, addressed ? &flags : nullptr,
                                 requirements->size, 0};
    for (; info.memoryTypeIndex < memory.memoryTypeCount; info.memoryTypeIndex++) {
        VkMemoryPropertyFlags has = memory.memoryTypes[info.memoryTypeIndex].propertyFlags;
        if (requirements->memoryTypeBits >> info.memoryTypeIndex & 1 && !((needed | liked) & ~has)) {
            VK_TRY(device->vk, AllocateMemory, device->handle, &info, nullptr, out);
            vk_own(device, device->pool, (PFN_vkVoidFunction)device->vk->FreeMemory, *out);
            return CLI_OK;
        }
    }
    return liked ? allocate(device, requirements, needed, 0, addressed, out)
                 : CLI_FAIL(CLI_UNSUPPORTED, "the device has no memory for it");
}

/* With `mapped`, in the host's reach. */
static cli_status create_buffer(vk_device *device, uint64_t size, VkBufferUsageFlags usage, VkBuffer *out,
                                void **mapped)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size ? size : 1,
                               .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VK_CREATE(device, device->pool, Buffer, &info, out);
    VkMemoryRequirements requirements;
    VkDeviceMemory memory;
    device->vk->GetBufferMemoryRequirements(device->handle, *out, &requirements);
    CLI_TRY(allocate(device, &requirements,
                     mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0,
                     mapped ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                     usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, &memory));
    VK_TRY(device->vk, BindBufferMemory, device->handle, *out, memory, 0);
    if (mapped)
        VK_TRY(device->vk, MapMemory, device->handle, memory, 0, VK_WHOLE_SIZE, 0, mapped);
    return CLI_OK;
}

static cli_status check_image(vk_device *device, const cli_resource *resource, const VkImageCreateInfo *info)
{
    VkImageFormatProperties most;
    VkResult result = device->vk->GetPhysicalDeviceImageFormatProperties(
        device->properties.physical, info->format, info->imageType, info->tiling, info->usage, info->flags,
        &most);
    if (result != VK_SUCCESS)
        return CLI_FAIL(CLI_UNSUPPORTED, "the device lacks the format %s for this use",
                        resource->format->name);
    uint32_t all_axes = info->extent.width | info->extent.height | info->extent.depth;
    if (info->extent.width > most.maxExtent.width || info->extent.height > most.maxExtent.height ||
        info->extent.depth > most.maxExtent.depth || info->arrayLayers > most.maxArrayLayers ||
        !(all_axes >> (info->mipLevels - 1)))
        return CLI_FAIL(CLI_UNSUPPORTED, "the image is too large for the device, or has too many levels");
    return CLI_OK;
}

static cli_status create_image(vk_device *device, const cli_resource *resource, VkImageUsageFlags usage,
                               VkImage *out)
{
    const uint32_t *extent = resource->extent;
    bool cube = resource->dimensions == 2 && resource->layers % 6 == 0 && extent[0] == extent[1];
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .flags = cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = (VkImageType)(VK_IMAGE_TYPE_1D + resource->dimensions - 1),
                              .format = (VkFormat)resource->format->format,
                              .extent = {extent[0], extent[1], extent[2]},
                              .mipLevels = resource->levels,
                              .arrayLayers = resource->layers,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage =
                                  usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    CLI_TRY(check_image(device, resource, &info));
    VK_CREATE(device, device->pool, Image, &info, out);
    VkMemoryRequirements requirements;
    VkDeviceMemory memory;
    device->vk->GetImageMemoryRequirements(device->handle, *out, &requirements);
    CLI_TRY(allocate(device, &requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, false, &memory));
    return vk_check(device->vk->BindImageMemory(device->handle, *out, memory, 0), "vkBindImageMemory");
}

typedef struct usage {
    VkBufferUsageFlags buffer;
    VkImageUsageFlags image;
} usage;

static const usage usages[] = {
    [LW_BINDING_STORAGE_BUFFER] = {.buffer = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
    [LW_BINDING_UNIFORM_BUFFER] = {.buffer = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
    [LW_BINDING_STORAGE_IMAGE] = {.image = VK_IMAGE_USAGE_STORAGE_BIT},
    [LW_BINDING_SAMPLED_IMAGE] = {.image = VK_IMAGE_USAGE_SAMPLED_BIT},
    [LW_BINDING_COMBINED_IMAGE_SAMPLER] = {.image = VK_IMAGE_USAGE_SAMPLED_BIT},
    [LW_BINDING_STORAGE_TEXEL_BUFFER] = {.buffer = VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT},
    [LW_BINDING_UNIFORM_TEXEL_BUFFER] = {.buffer = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT},
};

static usage usage_of(const cli_job *job, const cli_resource *resource)
{
    usage all = {.buffer = resource->addressed ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0};
    CLI_EACH (pipeline, job->pipelines)
        CLI_EACH (binding, (*pipeline)->bindings)
            CLI_EACH (descriptor, binding->descriptors)
                if (descriptor->resource == resource)
                    all = (usage){all.buffer | usages[binding->kind].buffer,
                                  all.image | usages[binding->kind].image};
    return all;
}

cli_status vk_load_resources(vk_device *device)
{
    uint64_t largest = 0;
    CLI_EACH (each, device->job->resources) {
        const cli_resource *resource = *each;
        vk_resource *made = &device->resources[resource->index];
        usage use = usage_of(device->job, resource);
        if (use.image && use.buffer)
            return CLI_FAIL(CLI_UNSUPPORTED, "on a Vulkan device, %s cannot be both an image and a buffer",
                            resource->name);
        if (use.image)
            CLI_TRY(cli_in(resource->name, create_image(device, resource, use.image, &made->image)));
        if (use.buffer)
            CLI_TRY(cli_in(resource->name,
                           create_buffer(device, resource->array.size, use.buffer, &made->buffer, nullptr)));
        if (resource->array.size > largest)
            largest = resource->array.size;
    }
    return create_buffer(device, largest, 0, &device->staging, &device->staged);
}

static void copy_image(vk_device *device, const cli_resource *resource, VkImage image, bool upload)
{
    vk_instance *vk = device->vk;
    VkImageAspectFlags aspect =
        resource->format->depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkBufferImageCopy regions[LW_MAX_LEVELS];
    for (uint32_t i = 0; i < resource->levels; i++) {
        lw_level level = cli_image_level(resource, i);
        regions[i] = (VkBufferImageCopy){level.offset, .imageSubresource = {aspect, i, 0, resource->layers},
                                         .imageExtent = {level.width, level.height, level.depth}};
    }
    if (!upload) {
        vk->CmdCopyImageToBuffer(device->commands, image, VK_IMAGE_LAYOUT_GENERAL, device->staging,
                                 resource->levels, regions);
        return;
    }
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
                                    .subresourceRange = {aspect, 0, resource->levels, 0, resource->layers}};
    vk->CmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                           VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    vk->CmdCopyBufferToImage(device->commands, device->staging, image, VK_IMAGE_LAYOUT_GENERAL,
                             resource->levels, regions);
}

static cli_status transfer(vk_device *device, const cli_resource *resource, bool upload)
{
    vk_resource *held = &device->resources[resource->index];
    if ((!held->buffer && !held->image) || !resource->array.size)
        return CLI_OK;
    double start = cli_seconds();
    CLI_TRY(vk_begin(device));
    if (upload)
        memcpy(device->staged, resource->array.data, resource->array.size);
    if (held->image)
        copy_image(device, resource, held->image, upload);
    else
        device->vk->CmdCopyBuffer(device->commands, upload ? device->staging : held->buffer,
                                  upload ? held->buffer : device->staging, 1,
                                  &(VkBufferCopy){.size = resource->array.size});
    CLI_TRY(vk_submit(device, 0));
    if (!upload)
        memcpy(resource->array.data, device->staged, resource->array.size);
    held->changed = false;
    device->executor.transfer_seconds += cli_seconds() - start;
    return CLI_OK;
}

cli_status vk_upload(cli_executor *executor, const cli_resource *resource)
{
    return transfer((vk_device *)executor, resource, true);
}

cli_status vk_download(cli_executor *executor, const cli_resource *resource)
{
    vk_device *device = (vk_device *)executor;
    return device->resources[resource->index].changed ? transfer(device, resource, false) : CLI_OK;
}

uint64_t vk_address(cli_executor *executor, const cli_resource *resource)
{
    vk_device *device = (vk_device *)executor;
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = device->resources[resource->index].buffer};
    return device->vk->GetBufferDeviceAddress(device->handle, &info);
}
