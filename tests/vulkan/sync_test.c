#include "tests/vulkan/harness.h"

#include <stdlib.h>

enum { MOMENT = 2000000 }; /* nanoseconds */

static VkSemaphore timeline(void)
{
    return MAKE(Semaphore, SEMAPHORE,
                .pNext = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO,
                              .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE));
}

/* Copies word `index - 1` to word `index`, so that a chain of them works only in order. */
static VkCommandBuffer pass_on(test_buffer buffer, uint32_t index)
{
    VkCommandBuffer commands = gpu_begin();
    vkCmdCopyBuffer(commands, buffer.handle, buffer.handle, 1,
                    &(VkBufferCopy){4UL * (index - 1), 4UL * index, 4});
    gpu_barrier(commands);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

typedef struct point {
    VkSemaphore semaphore;
    uint64_t value;
} point;

static void submit(VkQueue queue, point wait, VkCommandBuffer commands, point signal, VkFence fence)
{
    const VkPipelineStageFlags2 all = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    OK(vkQueueSubmit2(
        queue, 1,
        INFO(VkSubmitInfo2, SUBMIT_INFO_2, .waitSemaphoreInfoCount = wait.semaphore != VK_NULL_HANDLE,
             .pWaitSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO,
                                         .semaphore = wait.semaphore, .value = wait.value, .stageMask = all),
             .commandBufferInfoCount = 1,
             .pCommandBufferInfos =
                 INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands),
             .signalSemaphoreInfoCount = signal.semaphore != VK_NULL_HANDLE,
             .pSignalSemaphoreInfos =
                 INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = signal.semaphore,
                      .value = signal.value, .stageMask = all)),
        fence));
}

TEST(ready_work_is_done_when_submit_returns)
{
    gpu_open();
    test_buffer buffer = gpu_buffer(2);
    VkFence fence = MAKE(Fence, FENCE);
    buffer.words[0] = 9;
    OK(gpu_submit(pass_on(buffer, 1), fence));
    OK(vkGetFenceStatus(gpu.device, fence));
    ck_assert_uint_eq(buffer.words[1], 9);
    OK(vkResetFences(gpu.device, 1, &fence));
    ck_assert_int_eq(vkGetFenceStatus(gpu.device, fence), VK_NOT_READY);
    OK(vkQueueSubmit(gpu.queues[0], 0, nullptr, fence));
    OK(vkGetFenceStatus(gpu.device, fence));
    gpu_close();
}

TEST(a_wait_before_its_signal_holds_back_all_later_work_of_its_queue)
{
    gpu_open();
    test_buffer buffer = gpu_buffer(4);
    VkSemaphore gate = timeline();
    VkFence fences[] = {MAKE(Fence, FENCE), MAKE(Fence, FENCE, .flags = VK_FENCE_CREATE_SIGNALED_BIT)};
    submit(gpu.queues[0], (point){gate, 5}, pass_on(buffer, 2), (point){gate, 6}, VK_NULL_HANDLE);
    OK(gpu_submit(pass_on(buffer, 3), fences[0]));
    submit(gpu.queues[1], (point){gate, 1}, pass_on(buffer, 1), (point){gate, 5}, VK_NULL_HANDLE);
    ck_assert_int_eq(vkWaitForFences(gpu.device, 2, fences, true, MOMENT), VK_TIMEOUT);
    OK(vkWaitForFences(gpu.device, 2, fences, false, 0));
    const VkSemaphoreWaitInfo *end = INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                          .pSemaphores = &gate, .pValues = &(uint64_t){6});
    ck_assert_int_eq(vkWaitSemaphores(gpu.device, end, 0), VK_TIMEOUT);
    buffer.words[0] = 9;
    OK(vkSignalSemaphore(gpu.device,
                         INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = gate, .value = 1)));
    OK(vkWaitSemaphores(gpu.device, end, UINT64_MAX));
    OK(vkWaitForFences(gpu.device, 2, fences, true, UINT64_MAX));
    ck_assert_words(buffer.words, 9, 9, 9, 9);
    gpu_close();
}

TEST(a_binary_semaphore_orders_two_queues_each_time_it_is_used)
{
    enum { STEPS = 40 };
    setenv("LANEWISE_QUIRKS", "queue-thread", true);
    gpu_open();
    test_buffer buffer = gpu_buffer(STEPS + 1);
    VkSemaphore turns[] = {MAKE(Semaphore, SEMAPHORE), MAKE(Semaphore, SEMAPHORE)};
    buffer.words[0] = 9;
    for (uint32_t i = 0; i < STEPS; i++)
        submit(gpu.queues[i % 2], (point){i ? turns[i % 2] : VK_NULL_HANDLE, 0}, pass_on(buffer, i + 1),
               (point){turns[1 - i % 2], 0}, VK_NULL_HANDLE);
    OK(vkDeviceWaitIdle(gpu.device));
    ck_assert_uint_eq(buffer.words[STEPS], 9);
    gpu_close();
}

TEST(the_host_may_set_an_event_after_submitting_the_wait_for_it)
{
    gpu_open();
    VkEvent from_host = MAKE(Event, EVENT);
    VkEvent from_device = MAKE(Event, EVENT);
    VkFence fence = MAKE(Fence, FENCE);
    VkCommandBuffer commands = gpu_begin();
    vkCmdWaitEvents(commands, 1, &from_host, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                    nullptr, 0, nullptr, 0, nullptr);
    vkCmdSetEvent(commands, from_device, VK_PIPELINE_STAGE_TRANSFER_BIT);
    OK(vkEndCommandBuffer(commands));
    OK(gpu_submit(commands, fence));
    ck_assert_int_eq(vkWaitForFences(gpu.device, 1, &fence, true, MOMENT), VK_TIMEOUT);
    ck_assert_int_eq(vkGetEventStatus(gpu.device, from_device), VK_EVENT_RESET);
    OK(vkSetEvent(gpu.device, from_host));
    OK(vkWaitForFences(gpu.device, 1, &fence, true, UINT64_MAX));
    ck_assert_int_eq(vkGetEventStatus(gpu.device, from_device), VK_EVENT_SET);
    gpu_close();
}

TEST(timestamps_rise_and_say_whether_they_are_there)
{
    gpu_open();
    VkQueryPool pool = MAKE(QueryPool, QUERY_POOL, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 3);
    test_buffer copied = gpu_buffer(100000);
    VkCommandBuffer commands = gpu_begin();
    vkCmdResetQueryPool(commands, pool, 0, 3);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdFillBuffer(commands, copied.handle, 0, VK_WHOLE_SIZE, 77);
    vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
    gpu_barrier(commands);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.handle, 4, 8, VK_QUERY_RESULT_WAIT_BIT);
    gpu_run(commands);
    uint64_t results[3][2] = {[2] = {55, 55}};
    ck_assert_int_eq(vkGetQueryPoolResults(gpu.device, pool, 0, 3, sizeof results, results, sizeof *results,
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
                     VK_NOT_READY);
    ck_assert_uint_lt(results[0][0], results[1][0]);
    ck_assert(results[0][1] && results[1][1] && !results[2][1] && results[2][0] == 55);
    ck_assert_words(copied.words, 77, (uint32_t)results[0][0], 77, (uint32_t)results[1][0], 77);
    gpu_close();
}
