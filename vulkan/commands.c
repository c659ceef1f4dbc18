/* Command pools and buffers. A buffer is a list of commands, each ready to run, in chunks of memory that
 * stay with the buffer across resets. */
#include "vulkan/driver.h"

#include <string.h>

enum { FIRST_CHUNK = 2048, LARGEST_USUAL_CHUNK = 256 << 10 };

typedef struct lwvk_chunk {
    struct lwvk_chunk *next;
    size_t size;
    alignas(max_align_t) uint8_t bytes[];
} chunk;

typedef struct lwvk_kept_layout {
    struct lwvk_kept_layout *next;
    lwvk_set_layout *layout;
} kept_layout;

struct lwvk_command_pool {
    lwvk_object object;
    VkAllocationCallbacks allocator;
    LIST_HEAD(, lwvk_commands) buffers;
};

/* Moves on to a chunk of at least `size` bytes. */
static bool next_chunk(lwvk_commands *commands, size_t size)
{
    chunk *current = commands->current_chunk;
    chunk **link = current ? &current->next : &commands->chunks;
    while (*link && (*link)->size < size)
        link = &(*link)->next;
    if (!*link) {
        const VkAllocationCallbacks *allocator = &commands->pool->allocator;
        size_t usual = current ? MIN(current->size * 2, LARGEST_USUAL_CHUNK) : FIRST_CHUNK;
        size = MAX(size, usual);
        *link = allocator->pfnAllocation(allocator->pUserData, sizeof(chunk) + size, alignof(chunk),
                                         VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
        if (!*link)
            return false;
        **link = (chunk){.size = size};
    }
    commands->current_chunk = *link;
    commands->used = 0;
    return true;
}

void *lwvk_commands_alloc(lwvk_commands *commands, size_t size)
{
    size = roundup(size, alignof(max_align_t));
    bool fits = commands->current_chunk && size <= commands->current_chunk->size - commands->used;
    if (!fits && !next_chunk(commands, size)) {
        commands->recording.result = VK_ERROR_OUT_OF_HOST_MEMORY;
        return nullptr;
    }
    commands->used += size;
    return memset(commands->current_chunk->bytes + commands->used - size, 0, size);
}

void *lwvk_commands_copy(lwvk_commands *commands, const void *data, size_t size)
{
    void *copy = lwvk_commands_alloc(commands, size);
    return copy && size ? memcpy(copy, data, size) : copy;
}

void *lwvk_record(lwvk_commands *commands, lwvk_run_fn *run, size_t size)
{
    lwvk_recording *recording = &commands->recording;
    lwvk_command *command = lwvk_commands_alloc(commands, size);
    if (command) {
        command->run = run;
        *(recording->last ? &recording->last->next : &recording->first) = command;
        recording->last = command;
    }
    return command;
}

bool lwvk_commands_keep_layout(lwvk_commands *commands, lwvk_set_layout *layout)
{
    kept_layout *kept = lwvk_commands_alloc(commands, sizeof *kept);
    if (kept) {
        *kept = (kept_layout){commands->recording.kept_layouts, lwvk_set_layout_keep(layout)};
        commands->recording.kept_layouts = kept;
    }
    return kept;
}

bool lwvk_commands_fail(lwvk_commands *commands)
{
    bool first = commands->recording.result == VK_SUCCESS;
    if (first)
        commands->recording.result = VK_ERROR_UNKNOWN;
    return first;
}

bool lwvk_commands_run(const lwvk_commands *commands)
{
    if (commands->recording.result != VK_SUCCESS) {
        lwvk_report(commands->device->instance,
                    "a command buffer was submitted although its recording failed");
        return false;
    }
    for (const lwvk_command *command = commands->recording.first; command; command = command->next)
        if (!command->run(commands->device, command))
            return false;
    return true;
}

/* Frees the chunks that the recording has not reached. */
static void trim(lwvk_commands *commands)
{
    const VkAllocationCallbacks *allocator = &commands->pool->allocator;
    chunk **link = commands->current_chunk ? &commands->current_chunk->next : &commands->chunks;
    while (*link) {
        chunk *unused = *link;
        *link = unused->next;
        allocator->pfnFree(allocator->pUserData, unused);
    }
}

static void reset(lwvk_commands *commands, bool release)
{
    for (const kept_layout *kept = commands->recording.kept_layouts; kept; kept = kept->next)
        lwvk_set_layout_release(commands->device, kept->layout);
    commands->recording = (lwvk_recording){0};
    commands->current_chunk = nullptr;
    if (release)
        trim(commands);
}

static void free_commands(lwvk_commands *commands)
{
    if (!commands)
        return;
    reset(commands, true);
    LIST_REMOVE(commands, in_pool);
    lwvk_object_destroy(&commands->pool->allocator, commands);
}

VkResult lwvk_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
    allocator = lwvk_allocator(device, allocator);
    lwvk_command_pool *pool = lwvk_object_create(allocator, sizeof *pool, VK_OBJECT_TYPE_COMMAND_POOL);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->allocator = *allocator;
    *out = (VkCommandPool)pool;
    return VK_SUCCESS;
}

void lwvk_DestroyCommandPool(VkDevice device, VkCommandPool handle, const VkAllocationCallbacks *allocator)
{
    lwvk_command_pool *pool = lwvk_command_pool_of(handle);
    while (pool && !LIST_EMPTY(&pool->buffers))
        free_commands(LIST_FIRST(&pool->buffers));
    lwvk_object_destroy(lwvk_allocator(device, allocator), pool);
}

VkResult lwvk_ResetCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
    lwvk_commands *commands;
    LIST_FOREACH(commands, &lwvk_command_pool_of(pool)->buffers, in_pool)
    reset(commands, flags & VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT);
    return VK_SUCCESS;
}

void lwvk_TrimCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolTrimFlags flags)
{
    lwvk_commands *commands;
    LIST_FOREACH(commands, &lwvk_command_pool_of(pool)->buffers, in_pool)
    trim(commands);
}

void lwvk_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                             const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++)
        free_commands(lwvk_commands_of(buffers[i]));
}

VkResult lwvk_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                     VkCommandBuffer *out)
{
    lwvk_command_pool *pool = lwvk_command_pool_of(info->commandPool);
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        lwvk_commands *commands =
            lwvk_object_create(&pool->allocator, sizeof *commands, VK_OBJECT_TYPE_COMMAND_BUFFER);
        if (!commands) {
            lwvk_FreeCommandBuffers(device, info->commandPool, i, out);
            for (uint32_t k = 0; k < info->commandBufferCount; k++)
                out[k] = VK_NULL_HANDLE;
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        commands->device = lwvk_device_of(device);
        commands->pool = pool;
        LIST_INSERT_HEAD(&pool->buffers, commands, in_pool);
        out[i] = (VkCommandBuffer)commands;
    }
    return VK_SUCCESS;
}

VkResult lwvk_ResetCommandBuffer(VkCommandBuffer commands, VkCommandBufferResetFlags flags)
{
    reset(lwvk_commands_of(commands), flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
    return VK_SUCCESS;
}

VkResult lwvk_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    return lwvk_ResetCommandBuffer(commands, 0);
}

VkResult lwvk_EndCommandBuffer(VkCommandBuffer commands)
{
    return lwvk_commands_of(commands)->recording.result;
}

typedef struct call_command {
    lwvk_command command;
    const lwvk_commands *secondary;
} call_command;

static bool run_call(lwvk_device *device, const lwvk_command *command)
{
    return lwvk_commands_run(((const call_command *)command)->secondary);
}

void lwvk_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    lwvk_commands *commands = lwvk_commands_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        call_command *call = lwvk_record(commands, run_call, sizeof *call);
        if (!call)
            return;
        call->secondary = lwvk_commands_of(secondaries[i]);
        commands->recording.waits_for_events |= call->secondary->recording.waits_for_events;
    }
}

void lwvk_CmdSetDeviceMask(VkCommandBuffer commands, uint32_t mask)
{
}
