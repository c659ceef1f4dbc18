#include "tests/vulkan/harness.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char append[] =
    "#version 450\n"
    "layout(push_constant) uniform Push { uint value; layout(offset = 252) uint last; };"
    "layout(binding = 0) buffer Log { uint count; uint entries[]; };"
    "void main() { entries[count++] = value + last; }";

static void push(VkCommandBuffer commands, test_program program, uint32_t offset, uint32_t value)
{
    vkCmdPushConstants(commands, program.layout, VK_SHADER_STAGE_COMPUTE_BIT, offset, 4, &value);
}

TEST(each_dispatch_keeps_the_constants_of_its_time)
{
    enum { DISPATCHES = 300 }; /* several chunks of commands */
    gpu_open();
    test_program program = gpu_program(append, gpu_storage_layout(1));
    test_buffer log = gpu_buffer(1 + DISPATCHES);
    VkCommandBuffer commands = gpu_begin();
    for (uint32_t round = 1; round <= 2; round++) {
        gpu_bind_buffer(commands, program, log);
        push(commands, program, 252, 1000 * round);
        for (uint32_t i = 0; i < DISPATCHES; i++) {
            push(commands, program, 0, i);
            vkCmdDispatch(commands, 1, 1, 1);
            gpu_barrier(commands);
        }
        log.words[0] = 0;
        gpu_run(commands);
        for (uint32_t i = 0; i < DISPATCHES; i++)
            ck_assert_uint_eq(log.words[1 + i], 1000 * round + i);
        OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    }
    gpu_close();
}

TEST(secondary_buffers_run_in_their_place)
{
    gpu_open();
    test_program program = gpu_program(append, gpu_storage_layout(1));
    test_buffer log = gpu_buffer(4);
    VkCommandBuffer secondary;
    OK(vkAllocateCommandBuffers(gpu.device,
                                INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                     .commandPool = gpu.command_pool,
                                     .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY, .commandBufferCount = 1),
                                &secondary));
    OK(vkBeginCommandBuffer(secondary, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                                            .pInheritanceInfo = INFO(VkCommandBufferInheritanceInfo,
                                                                     COMMAND_BUFFER_INHERITANCE_INFO))));
    gpu_bind_buffer(secondary, program, log);
    push(secondary, program, 0, 7);
    push(secondary, program, 252, 0);
    vkCmdDispatch(secondary, 1, 1, 1);
    gpu_barrier(secondary);
    OK(vkEndCommandBuffer(secondary));
    VkCommandBuffer commands = gpu_begin();
    vkCmdFillBuffer(commands, log.handle, 0, 4, 1);
    gpu_barrier(commands);
    vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){secondary, secondary});
    gpu_run(commands);
    ck_assert_words(log.words, 3, 0, 7, 7);
    gpu_close();
}

TEST(base_and_indirect_dispatches_number_their_groups)
{
    gpu_open();
    VkDescriptorSetLayout set_layout = gpu_storage_layout(1);
    VkComputePipelineCreateInfo info =
        gpu_pipeline_info("#version 450\n"
                          "layout(binding = 0) buffer Data { uint data[]; };"
                          "void main() { data[gl_WorkGroupID.x] = 100 * gl_NumWorkGroups.x + 10 * "
                          "gl_WorkGroupID.y + gl_WorkGroupID.z; }",
                          gpu_layout(set_layout));
    info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
    test_program program = {set_layout, info.layout, gpu_pipeline(&info, VK_NULL_HANDLE)};
    test_buffer data = gpu_buffer(6);
    test_buffer counts = gpu_buffer(4);
    VkCommandBuffer commands = gpu_begin();
    gpu_bind_buffer(commands, program, data);
    vkCmdDispatchBase(commands, 4, 5, 6, 2, 1, 1);
    vkCmdUpdateBuffer(commands, counts.handle, 4, 12, (uint32_t[]){3, 1, 1});
    gpu_barrier(commands);
    vkCmdDispatchIndirect(commands, counts.handle, 4);
    vkCmdDispatch(commands, 6, 0, 1);
    gpu_run(commands);
    ck_assert_words(data.words, 300, 300, 300, 0, 256, 256);
    gpu_close();
}

TEST(addresses_reach_buffers_and_imported_memory)
{
    enum { PAGE = 4096 };
    gpu_open();
    test_program program =
        gpu_program("#version 450\n#extension GL_EXT_buffer_reference : require\n"
                    "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };"
                    "layout(push_constant) uniform Push { Words from, to; };"
                    "void main() { to.at[1] = from.at[0] + 1; }",
                    VK_NULL_HANDLE);
    test_buffer from = gpu_buffer(4);
    from.words[2] = 41;
    uint32_t *host = memset(test_keep(aligned_alloc(PAGE, PAGE)), 0, PAGE);
    const VkExternalMemoryHandleTypeFlagBits type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    VkBuffer to = MAKE(Buffer, BUFFER, .size = PAGE, .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                       .pNext = INFO(VkExternalMemoryBufferCreateInfo, EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                     .handleTypes = type));
    VkDeviceMemory imported =
        gpu_memory(PAGE, INFO(VkImportMemoryHostPointerInfoEXT, IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
                              .handleType = type, .pHostPointer = host));
    OK(vkBindBufferMemory(gpu.device, to, imported, 0));
    VkDeviceAddress addresses[] = {
        vkGetBufferDeviceAddress(
            gpu.device, INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = from.handle)) +
            8,
        vkGetBufferDeviceAddress(gpu.device,
                                 INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = to)),
    };
    VkCommandBuffer commands = gpu_begin();
    gpu_bind(commands, program, VK_NULL_HANDLE);
    vkCmdPushConstants(commands, program.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof addresses, addresses);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_run(commands);
    ck_assert_words(host, 0, 42, 0);
    gpu_close();
}

enum { GROUPS = 64, SUBMISSIONS = 20 };

static const char count_up[] = "#version 450\n"
                               "layout(local_size_x = 64) in;"
                               "layout(binding = 0) buffer Data { uint data[]; };"
                               "void main() { data[gl_GlobalInvocationID.x]++; }";

typedef struct submitter {
    VkQueue queue;
    VkCommandBuffer commands;
    test_buffer data;
    pthread_t thread;
} submitter;

static void *submit_many(void *argument)
{
    const submitter *self = argument;
    for (int i = 0; i < SUBMISSIONS; i++) {
        vkQueueSubmit(
            self->queue, 1,
            INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &self->commands),
            VK_NULL_HANDLE);
        vkQueueWaitIdle(self->queue);
    }
    return nullptr;
}

TEST_EACH(every_queue_takes_work_from_its_own_thread_at_once, 2)
{
    setenv("LANEWISE_QUIRKS", _i ? "queue-thread" : "", true);
    gpu_open_unvalidated(); /* the layers' locks would hide a race */
    test_program program = gpu_program(count_up, gpu_storage_layout(1));
    submitter submitters[QUEUES];
    for (submitter *each = submitters; each < submitters + QUEUES; each++) {
        *each = (submitter){
            .queue = gpu.queues[each - submitters], .commands = gpu_begin(), .data = gpu_buffer(64 * GROUPS)};
        gpu_bind_buffer(each->commands, program, each->data);
        vkCmdDispatch(each->commands, GROUPS, 1, 1);
        gpu_barrier(each->commands);
        OK(vkEndCommandBuffer(each->commands));
    }
    for (submitter *each = submitters; each < submitters + QUEUES; each++)
        ck_assert_int_eq(pthread_create(&each->thread, nullptr, submit_many, each), 0);
    for (submitter *each = submitters; each < submitters + QUEUES; each++) {
        pthread_join(each->thread, nullptr);
        uint32_t right = 0;
        for (uint32_t i = 0; i < 64 * GROUPS; i++)
            right += each->data.words[i] == SUBMISSIONS;
        ck_assert_uint_eq(right, 64 * GROUPS);
    }
    gpu_close();
}

TEST_EACH(the_checker_reports_on_an_unchanged_program_only_when_asked, 2)
{
    setenv("LANEWISE_CHECK", _i ? "1" : "0", true);
    gpu_open();
    VkCommandBuffer commands = gpu_begin();
    test_buffer short_by_one = gpu_buffer(63);
    gpu_bind_buffer(commands, gpu_program(count_up, gpu_storage_layout(1)), short_by_one);
    vkCmdDispatch(commands, 1, 1, 1);
    FILE *captured = tmpfile();
    int original = dup(STDERR_FILENO);
    dup2(fileno(captured), STDERR_FILENO);
    gpu_run(commands);
    dup2(original, STDERR_FILENO);
    char report[4096] = "";
    ck_assert_int_eq(pread(fileno(captured), report, sizeof report - 1, 0) > 0, _i);
    ck_assert_msg(!_i || strstr(report, "out of bounds: 4-byte store at offset 252"), "%s", report);
    ck_assert_uint_eq(short_by_one.words[62], 1);
    fclose(captured);
    gpu_close();
}
