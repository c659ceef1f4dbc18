/* Fences, semaphores, events and barriers. */
#include "vulkan/driver.h"

#include <errno.h>
#include <time.h>

enum { SECOND = 1000000000 };

struct lwvk_event {
    lwvk_object object;
    atomic_bool set;
};

uint64_t lwvk_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void lwvk_raise(lwvk_device *device, atomic_bool *flag)
{
    pthread_mutex_lock(&device->lock);
    *flag = true;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
}

static VkResult sleep_until(lwvk_device *device, bool (*done)(const void *), const void *what,
                            uint64_t timeout)
{
    uint64_t now = lwvk_now();
    uint64_t end = now + MIN(timeout, INT64_MAX - now);
    struct timespec deadline = {.tv_sec = (time_t)(end / SECOND), .tv_nsec = (long)(end % SECOND)};
    bool late = timeout == 0;
    while (!device->lost && !late) {
        late = pthread_cond_timedwait(&device->changed, &device->lock, &deadline) == ETIMEDOUT;
        if (done(what))
            return VK_SUCCESS;
    }
    return device->lost ? VK_ERROR_DEVICE_LOST : VK_TIMEOUT;
}

VkResult lwvk_wait(lwvk_device *device, bool (*done)(const void *what), const void *what, uint64_t timeout)
{
    pthread_mutex_lock(&device->lock);
    VkResult result = done(what) ? VK_SUCCESS : sleep_until(device, done, what, timeout);
    pthread_mutex_unlock(&device->lock);
    return result;
}

static bool is_raised(const void *flag)
{
    return *(const atomic_bool *)flag;
}

VkResult lwvk_wait_for_flag(lwvk_device *device, const atomic_bool *flag)
{
    return lwvk_wait(device, is_raised, (const void *)flag, UINT64_MAX);
}

/* ---- Fences ---- */

VkResult lwvk_CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkFence *out)
{
    lwvk_fence *fence =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *fence, VK_OBJECT_TYPE_FENCE);
    if (!fence)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    fence->signalled = info->flags & VK_FENCE_CREATE_SIGNALED_BIT;
    *out = (VkFence)fence;
    return VK_SUCCESS;
}

void lwvk_DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_fence_of(fence));
}

VkResult lwvk_ResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
    for (uint32_t i = 0; i < count; i++)
        atomic_store_explicit(&lwvk_fence_of(fences[i])->signalled, false, memory_order_relaxed);
    return VK_SUCCESS;
}

VkResult lwvk_GetFenceStatus(VkDevice device, VkFence fence)
{
    if (lwvk_fence_of(fence)->signalled)
        return VK_SUCCESS;
    return lwvk_device_of(device)->lost ? VK_ERROR_DEVICE_LOST : VK_NOT_READY;
}

typedef struct fence_wait {
    uint32_t count, needed;
    const VkFence *fences;
} fence_wait;

static bool fences_are_signalled(const void *what)
{
    const fence_wait *wait = what;
    uint32_t signalled = 0;
    for (uint32_t i = 0; i < wait->count; i++)
        signalled += lwvk_fence_of(wait->fences[i])->signalled;
    return signalled >= wait->needed;
}

VkResult lwvk_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                            uint64_t timeout)
{
    fence_wait wait = {count, all ? count : 1, fences};
    return lwvk_wait(lwvk_device_of(device), fences_are_signalled, &wait, timeout);
}

/* ---- Semaphores ---- */

VkResult lwvk_CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkSemaphore *out)
{
    lwvk_semaphore *semaphore =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *semaphore, VK_OBJECT_TYPE_SEMAPHORE);
    if (!semaphore)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkSemaphoreTypeCreateInfo *type = LWVK_FIND(info->pNext, SEMAPHORE_TYPE_CREATE_INFO);
    if (type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE) {
        semaphore->timeline = true;
        semaphore->value = type->initialValue;
    }
    *out = (VkSemaphore)semaphore;
    return VK_SUCCESS;
}

void lwvk_DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_semaphore_of(semaphore));
}

VkResult lwvk_GetSemaphoreCounterValue(VkDevice handle, VkSemaphore semaphore, uint64_t *out)
{
    lwvk_device *device = lwvk_device_of(handle);
    pthread_mutex_lock(&device->lock);
    *out = lwvk_semaphore_of(semaphore)->value;
    pthread_mutex_unlock(&device->lock);
    return device->lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult lwvk_SignalSemaphore(VkDevice handle, const VkSemaphoreSignalInfo *info)
{
    lwvk_device *device = lwvk_device_of(handle);
    pthread_mutex_lock(&device->lock);
    lwvk_semaphore_of(info->semaphore)->value = info->value;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
    return VK_SUCCESS;
}

static bool semaphores_are_reached(const void *what)
{
    const VkSemaphoreWaitInfo *info = what;
    uint32_t reached = 0;
    for (uint32_t i = 0; i < info->semaphoreCount; i++)
        reached += lwvk_semaphore_of(info->pSemaphores[i])->value >= info->pValues[i];
    return reached >= (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT ? 1 : info->semaphoreCount);
}

VkResult lwvk_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    return lwvk_wait(lwvk_device_of(device), semaphores_are_reached, info, timeout);
}

/* ---- Events ---- */

VkResult lwvk_CreateEvent(VkDevice device, const VkEventCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkEvent *out)
{
    *out = lwvk_object_create(lwvk_allocator(device, allocator), sizeof(lwvk_event), VK_OBJECT_TYPE_EVENT);
    return *out ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void lwvk_DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks *allocator)
{
    lwvk_object_destroy(lwvk_allocator(device, allocator), lwvk_event_of(event));
}

VkResult lwvk_GetEventStatus(VkDevice device, VkEvent event)
{
    if (lwvk_device_of(device)->lost)
        return VK_ERROR_DEVICE_LOST;
    return lwvk_event_of(event)->set ? VK_EVENT_SET : VK_EVENT_RESET;
}

VkResult lwvk_SetEvent(VkDevice device, VkEvent event)
{
    lwvk_raise(lwvk_device_of(device), &lwvk_event_of(event)->set);
    return VK_SUCCESS;
}

VkResult lwvk_ResetEvent(VkDevice device, VkEvent event)
{
    lwvk_event_of(event)->set = false;
    return VK_SUCCESS;
}

typedef struct event_command {
    lwvk_command command;
    VkEvent event;
} event_command;

static bool run_set(lwvk_device *device, const lwvk_command *command)
{
    return lwvk_SetEvent((VkDevice)device, ((const event_command *)command)->event) == VK_SUCCESS;
}

static bool run_reset(lwvk_device *device, const lwvk_command *command)
{
    return lwvk_ResetEvent((VkDevice)device, ((const event_command *)command)->event) == VK_SUCCESS;
}

static bool run_wait(lwvk_device *device, const lwvk_command *command)
{
    return lwvk_wait_for_flag(device, &lwvk_event_of(((const event_command *)command)->event)->set) ==
           VK_SUCCESS;
}

static void record_event(VkCommandBuffer commands, lwvk_run_fn *run, VkEvent event)
{
    event_command *command = lwvk_record(lwvk_commands_of(commands), run, sizeof *command);
    if (command)
        command->event = event;
}

void lwvk_CmdSetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags stages)
{
    record_event(commands, run_set, event);
}

void lwvk_CmdSetEvent2(VkCommandBuffer commands, VkEvent event, const VkDependencyInfo *dependency)
{
    record_event(commands, run_set, event);
}

void lwvk_CmdResetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags stages)
{
    record_event(commands, run_reset, event);
}

void lwvk_CmdResetEvent2(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2 stages)
{
    record_event(commands, run_reset, event);
}

void lwvk_CmdWaitEvents2(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                         const VkDependencyInfo *dependencies)
{
    lwvk_commands_of(commands)->recording.waits_for_events = true;
    for (uint32_t i = 0; i < count; i++)
        record_event(commands, run_wait, events[i]);
}

void lwvk_CmdWaitEvents(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                        VkPipelineStageFlags before, VkPipelineStageFlags after, uint32_t memory_count,
                        const VkMemoryBarrier *memory, uint32_t buffer_count,
                        const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                        const VkImageMemoryBarrier *images)
{
    lwvk_CmdWaitEvents2(commands, count, events, nullptr);
}

/* ---- Barriers: each command ends before the next begins, memory is coherent, and layouts are all one ----
 */

void lwvk_CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                             VkPipelineStageFlags after, VkDependencyFlags flags, uint32_t memory_count,
                             const VkMemoryBarrier *memory, uint32_t buffer_count,
                             const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                             const VkImageMemoryBarrier *images)
{
}

void lwvk_CmdPipelineBarrier2(VkCommandBuffer commands, const VkDependencyInfo *dependency)
{
}
