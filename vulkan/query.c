/* Timestamp queries, in nanoseconds of the monotonic clock. */
#include "vulkan/driver.h"

#include <string.h>

typedef struct query {
    uint64_t value;
    atomic_bool available;
} query;

struct lwvk_query_pool {
    lwvk_object object;
    query queries[];
};

typedef struct query_command {
    lwvk_command command;
    VkQueryPool pool;
    uint32_t first, count;
    uint8_t *results;
    uint64_t stride;
    VkQueryResultFlags flags;
} query_command;

VkResult lwvk_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkQueryPool *out)
{
    *out = lwvk_object_create(lwvk_allocator(device, allocator),
                              sizeof(lwvk_query_pool) + info->queryCount * sizeof(query),
                              VK_OBJECT_TYPE_QUERY_POOL);
    return *out ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void lwvk_DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_query_pool_of(pool));
}

void lwvk_ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        lwvk_query_pool_of(pool)->queries[first + i].available = false;
}

static void put_result(uint8_t *to, size_t index, uint64_t value, VkQueryResultFlags flags)
{
    if (flags & VK_QUERY_RESULT_64_BIT)
        memcpy(to + index * sizeof value, &value, sizeof value);
    else
        memcpy(to + index * sizeof(uint32_t), &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

VkResult lwvk_GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                                  size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    lwvk_device *device = lwvk_device_of(handle);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const query *asked = &lwvk_query_pool_of(pool)->queries[first + i];
        uint8_t *to = (uint8_t *)data + i * stride;
        if (flags & VK_QUERY_RESULT_WAIT_BIT)
            lwvk_wait_for_flag(device, &asked->available);
        bool available = asked->available;
        if (available)
            put_result(to, 0, asked->value, flags);
        else
            result = VK_NOT_READY;
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            put_result(to, 1, available, flags);
    }
    return device->lost ? VK_ERROR_DEVICE_LOST : result;
}

static bool run_reset(lwvk_device *device, const lwvk_command *command)
{
    const query_command *reset = (const query_command *)command;
    lwvk_ResetQueryPool((VkDevice)device, reset->pool, reset->first, reset->count);
    return true;
}

static bool run_timestamp(lwvk_device *device, const lwvk_command *command)
{
    const query_command *stamp = (const query_command *)command;
    query *written = &lwvk_query_pool_of(stamp->pool)->queries[stamp->first];
    written->value = lwvk_now();
    lwvk_raise(device, &written->available);
    return true;
}

static bool run_copy(lwvk_device *device, const lwvk_command *command)
{
    /* Earlier commands are done. Waiting for any other could block vkQueueSubmit for ever. */
    const query_command *copy = (const query_command *)command;
    return lwvk_GetQueryPoolResults((VkDevice)device, copy->pool, copy->first, copy->count, 0, copy->results,
                                    copy->stride, copy->flags & ~VK_QUERY_RESULT_WAIT_BIT) >= 0;
}

static query_command *record(VkCommandBuffer commands, lwvk_run_fn *run, VkQueryPool pool, uint32_t first,
                             uint32_t count)
{
    query_command *command = lwvk_record(lwvk_commands_of(commands), run, sizeof *command);
    if (command) {
        command->pool = pool;
        command->first = first;
        command->count = count;
    }
    return command;
}

void lwvk_CmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count)
{
    record(commands, run_reset, pool, first, count);
}

void lwvk_CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                            uint32_t index)
{
    record(commands, run_timestamp, pool, index, 1);
}

void lwvk_CmdWriteTimestamp2(VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkQueryPool pool,
                             uint32_t index)
{
    record(commands, run_timestamp, pool, index, 1);
}

void lwvk_CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                                  VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                                  VkQueryResultFlags flags)
{
    query_command *command = record(commands, run_copy, pool, first, count);
    if (command) {
        command->results = lwvk_buffer_of(buffer)->data + offset;
        command->stride = stride;
        command->flags = flags;
    }
}
