/* Submission. A batch that is ready runs inside vkQueueSubmit, on the caller's thread: the device is the
 * caller's own CPU, so handing the work over would cost two wake-ups and free no core. Vulkan forbids only
 * blocking on what the program has yet to do. So a batch with an unsatisfied wait, one that waits for events,
 * and all behind them go to a thread that the queue starts when first needed. */
#include "vulkan/driver.h"

#include <signal.h>
#include <stdlib.h>

typedef struct point {
    lwvk_semaphore *semaphore;
    uint64_t value;
} point;

/* From malloc, since a program's allocator may be called only on its own threads. */
typedef struct lwvk_batch {
    STAILQ_ENTRY(lwvk_batch) in_queue;
    uint32_t wait_count, signal_count, buffer_count;
    point *signals;
    const lwvk_commands **buffers;
    lwvk_fence *fence;
    point waits[];
} batch;

static batch *batch_create(uint32_t waits, uint32_t buffers, uint32_t signals)
{
    batch *made = malloc(sizeof *made + ((size_t)waits + signals) * sizeof(point) + buffers * sizeof(void *));
    if (made) {
        *made = (batch){.wait_count = waits, .signal_count = signals, .buffer_count = buffers};
        made->signals = made->waits + waits;
        made->buffers = (const lwvk_commands **)(made->signals + signals);
    }
    return made;
}

/* A binary wait is always submitted after its signal, so it waits for the latest one. */
static void number_binary_points(batch *work)
{
    for (point *wait = work->waits; wait < work->waits + work->wait_count; wait++)
        if (!wait->semaphore->timeline)
            wait->value = wait->semaphore->signals_submitted;
    for (point *signal = work->signals; signal < work->signals + work->signal_count; signal++)
        if (!signal->semaphore->timeline)
            signal->value = ++signal->semaphore->signals_submitted;
}

static bool waits_are_over(const batch *work)
{
    for (uint32_t i = 0; i < work->wait_count; i++)
        if (work->waits[i].semaphore->value < work->waits[i].value)
            return false;
    return true;
}

static bool can_run_at_once(const lwvk_queue *queue, const batch *work)
{
    for (uint32_t i = 0; i < work->buffer_count; i++)
        if (work->buffers[i]->recording.waits_for_events)
            return false;
    return STAILQ_EMPTY(&queue->waiting) && waits_are_over(work) &&
           !(queue->device->instance->settings.quirks & LWVK_QUIRK_QUEUE_THREAD);
}

/* Called with the device's lock, which it drops meanwhile. A lost device touches none of the objects. */
static void run_batch(lwvk_device *device, const batch *work)
{
    pthread_mutex_unlock(&device->lock);
    for (uint32_t i = 0; i < work->buffer_count && !device->lost; i++)
        if (!lwvk_commands_run(work->buffers[i]))
            lwvk_lose_device(device);
    pthread_mutex_lock(&device->lock);
    if (!device->lost) {
        for (const point *signal = work->signals; signal < work->signals + work->signal_count; signal++)
            signal->semaphore->value = MAX(signal->semaphore->value, signal->value);
        if (work->fence)
            atomic_store_explicit(&work->fence->signalled, true, memory_order_release);
    }
    pthread_cond_broadcast(&device->changed);
}

static void *serve(void *argument)
{
    lwvk_queue *queue = argument;
    lwvk_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    while (!queue->stopping || !STAILQ_EMPTY(&queue->waiting)) {
        batch *work = STAILQ_FIRST(&queue->waiting);
        if (!work || !(device->lost || waits_are_over(work))) {
            pthread_cond_wait(&device->changed, &device->lock);
            continue;
        }
        run_batch(device, work);
        STAILQ_REMOVE_HEAD(&queue->waiting, in_queue);
        free(work);
    }
    pthread_mutex_unlock(&device->lock);
    return nullptr;
}

static bool start_thread(lwvk_queue *queue)
{
    /* The program's signals are for its own threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    queue->has_thread = pthread_create(&queue->thread, nullptr, serve, queue) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return queue->has_thread;
}

/* Takes the batch, which is NULL if memory ran out. */
static VkResult submit(lwvk_queue *queue, batch *work, VkFence fence)
{
    if (!work)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    lwvk_device *device = queue->device;
    VkResult result = VK_SUCCESS;
    work->fence = lwvk_fence_of(fence);
    pthread_mutex_lock(&device->lock);
    number_binary_points(work);
    if (device->lost || can_run_at_once(queue, work)) {
        run_batch(device, work);
    } else if (queue->has_thread || start_thread(queue)) {
        STAILQ_INSERT_TAIL(&queue->waiting, work, in_queue);
        pthread_cond_broadcast(&device->changed);
        work = nullptr;
    } else {
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    pthread_mutex_unlock(&device->lock);
    free(work);
    return device->lost ? VK_ERROR_DEVICE_LOST : result;
}

static void take_points(point *points, uint32_t count, const VkSemaphore *semaphores, uint32_t value_count,
                        const uint64_t *values)
{
    for (uint32_t i = 0; i < count; i++)
        points[i] = (point){lwvk_semaphore_of(semaphores[i]), values && i < value_count ? values[i] : 0};
}

static batch *batch_from_info(const VkSubmitInfo *info)
{
    static const VkTimelineSemaphoreSubmitInfo no_values;
    const VkTimelineSemaphoreSubmitInfo *values = LWVK_FIND(info->pNext, TIMELINE_SEMAPHORE_SUBMIT_INFO);
    batch *work =
        batch_create(info->waitSemaphoreCount, info->commandBufferCount, info->signalSemaphoreCount);
    if (!work)
        return nullptr;
    if (!values)
        values = &no_values;
    take_points(work->waits, work->wait_count, info->pWaitSemaphores, values->waitSemaphoreValueCount,
                values->pWaitSemaphoreValues);
    take_points(work->signals, work->signal_count, info->pSignalSemaphores, values->signalSemaphoreValueCount,
                values->pSignalSemaphoreValues);
    for (uint32_t i = 0; i < work->buffer_count; i++)
        work->buffers[i] = lwvk_commands_of(info->pCommandBuffers[i]);
    return work;
}

static void take_points2(point *points, uint32_t count, const VkSemaphoreSubmitInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        points[i] = (point){lwvk_semaphore_of(infos[i].semaphore), infos[i].value};
}

static batch *batch_from_info2(const VkSubmitInfo2 *info)
{
    batch *work = batch_create(info->waitSemaphoreInfoCount, info->commandBufferInfoCount,
                               info->signalSemaphoreInfoCount);
    if (!work)
        return nullptr;
    take_points2(work->waits, work->wait_count, info->pWaitSemaphoreInfos);
    take_points2(work->signals, work->signal_count, info->pSignalSemaphoreInfos);
    for (uint32_t i = 0; i < work->buffer_count; i++)
        work->buffers[i] = lwvk_commands_of(info->pCommandBufferInfos[i].commandBuffer);
    return work;
}

/* One of the two arrays is given. */
static VkResult submit_all(lwvk_queue *queue, uint32_t count, const VkSubmitInfo *infos,
                           const VkSubmitInfo2 *infos2, VkFence fence)
{
    if (count == 0)
        return submit(queue, batch_create(0, 0, 0), fence);
    for (uint32_t i = 0; i < count; i++) {
        batch *work = infos ? batch_from_info(&infos[i]) : batch_from_info2(&infos2[i]);
        VkResult result = submit(queue, work, i + 1 == count ? fence : VK_NULL_HANDLE);
        if (result == VK_SUCCESS)
            continue;
        if (i == 0)
            return result;
        /* Any other error would promise that nothing has happened. */
        lwvk_lose_device(queue->device);
        return VK_ERROR_DEVICE_LOST;
    }
    return VK_SUCCESS;
}

VkResult lwvk_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    return submit_all(lwvk_queue_of(queue), count, infos, nullptr, fence);
}

VkResult lwvk_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    return submit_all(lwvk_queue_of(queue), count, nullptr, infos, fence);
}

/* Waits even on a lost device, so that the program may then free what a dispatch was using. */
VkResult lwvk_QueueWaitIdle(VkQueue handle)
{
    lwvk_queue *queue = lwvk_queue_of(handle);
    lwvk_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    while (!STAILQ_EMPTY(&queue->waiting))
        pthread_cond_wait(&device->changed, &device->lock);
    pthread_mutex_unlock(&device->lock);
    return device->lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

void lwvk_queue_finish(lwvk_queue *queue)
{
    if (queue->has_thread) {
        lwvk_raise(queue->device, &queue->stopping);
        pthread_join(queue->thread, nullptr);
    }
    lwvk_object_finish(&queue->object);
}
