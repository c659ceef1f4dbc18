#include "cli/device/device.h"

typedef struct owned {
    vk_device *device;
    void (*destroy)(VkDevice, void *, const VkAllocationCallbacks *);
    void *handle;
} owned;

static void release(void *object, size_t size)
{
    (void)size;
    const owned *self = object;
    if (!self->device->vk->stuck)
        self->destroy(self->device->handle, self->handle, nullptr);
}

void vk_own(vk_device *device, cli_pool *pool, PFN_vkVoidFunction destroy, void *handle)
{
    owned *self = CLI_NEW(pool, owned, 1);
    *self = (owned){device, (typeof(self->destroy))destroy, handle};
    cli_pool_own(pool, self, 0, release);
}

cli_status vk_open_queue(cli_pool *pool, vk_device *device)
{
    device->vk->GetDeviceQueue(device->handle, device->family, 0, &device->queue);
    VkCommandPoolCreateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                        .queueFamilyIndex = device->family};
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
    VK_CREATE(device, pool, CommandPool, &commands, &buffer.commandPool);
    VK_TRY(device->vk, AllocateCommandBuffers, device->handle, &buffer, &device->commands);

    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    VK_CREATE(device, pool, Fence, &fence, &device->fence);
    if (device->timestamp_bits)
        VK_CREATE(device, pool, QueryPool, &queries, &device->timestamps);
    return CLI_OK;
}

cli_status vk_begin(vk_device *device)
{
    if (device->vk->stuck)
        return CLI_FAIL(CLI_FAILED, "the device is still busy with a dispatch that timed out");
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return vk_check(device->vk->BeginCommandBuffer(device->commands, &info), "vkBeginCommandBuffer");
}

cli_status vk_submit(vk_device *device, uint32_t timeout_ms)
{
    vk_instance *vk = device->vk;
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
                                                VK_ACCESS_HOST_READ_BIT};
    vk->CmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                           nullptr, 0, nullptr);
    VK_TRY(vk, EndCommandBuffer, device->commands);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &device->commands};
    VK_TRY(vk, ResetFences, device->handle, 1, &device->fence);
    VK_TRY(vk, QueueSubmit, device->queue, 1, &submit, device->fence);

    VkResult result = vk->WaitForFences(device->handle, 1, &device->fence, true,
                                        timeout_ms ? timeout_ms * UINT64_C(1000000) : UINT64_MAX);
    vk->stuck = result == VK_TIMEOUT;
    return vk->stuck ? CLI_FAIL(CLI_FAILED, "the dispatch timed out after %u ms", timeout_ms)
                     : vk_check(result, "vkWaitForFences");
}
