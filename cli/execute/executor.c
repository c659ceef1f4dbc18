/* Takes a job's steps on any executor. */
#include "cli/execute/executor.h"

#include "cli/base/scalar.h"

#include <string.h>
#include <time.h>

double cli_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

cli_status cli_executor_open(cli_pool *pool, const cli_session *session, const char *device,
                             cli_executor **out)
{
    if (strcmp(device, CLI_OWN_DEVICE) != 0)
        return cli_vulkan_open(pool, session, device, out);
    *out = cli_native_open(pool, session);
    return CLI_OK;
}

cli_status cli_job_upload(cli_executor *executor, const cli_job *job, const cli_resource *resource)
{
    CLI_EACH (pointer, job->pointers)
        if (pointer->holder == resource)
            cli_store(LW_SCALAR_ADDRESS, executor->address(executor, pointer->target),
                      resource->array.data + pointer->offset);
    return executor->upload(executor, resource);
}

cli_status cli_job_start(cli_executor *executor, cli_job *job, cli_pool *pool)
{
    executor->compile_seconds = executor->transfer_seconds = executor->dispatch_seconds = 0;
    executor->report = (lw_dispatch_report){0};
    CLI_TRY(cli_in(job->path, executor->load(executor, job, pool)));
    CLI_EACH (resource, job->resources)
        CLI_TRY(cli_job_upload(executor, job, *resource));
    return CLI_OK;
}

static cli_status take_step(cli_executor *executor, const cli_step *step)
{
    if (step->kind == CLI_STEP_RUN) {
        if (step->pipeline->push)
            CLI_TRY(executor->download(executor, step->pipeline->push));
        return executor->dispatch(executor, step->pipeline, step->groups);
    }
    CLI_TRY(executor->download(executor, step->resource));
    if (step->kind == CLI_STEP_COPY) {
        memcpy(step->other->array.data, step->resource->array.data, step->resource->array.size);
        return executor->upload(executor, step->other);
    }
    if (step->other)
        CLI_TRY(executor->download(executor, step->other));
    return cli_expect(step);
}

static cli_status take_steps(cli_executor *executor, const cli_job *job, uint32_t first, uint32_t count,
                             bool with_expectations)
{
    for (uint32_t i = first; i < first + count; i++) {
        const cli_step *step = &job->steps.items[i];
        if (step->kind == CLI_STEP_REPEAT) {
            for (uint32_t round = 0; round < step->times; round++)
                CLI_TRY(take_steps(executor, job, i + 1, step->length, with_expectations));
            i += step->length;
        } else if (with_expectations || step->kind == CLI_STEP_RUN || step->kind == CLI_STEP_COPY) {
            cli_status status = take_step(executor, step);
            if (status != CLI_OK)
                return step->line ? CLI_FAIL(status, "%s:%u: %s", job->path, step->line, cli_message())
                                  : status;
        }
    }
    return CLI_OK;
}

cli_status cli_job_step(cli_executor *executor, const cli_job *job, bool with_expectations)
{
    return take_steps(executor, job, 0, job->steps.count, with_expectations);
}

cli_status cli_job_download(cli_executor *executor, const cli_job *job)
{
    CLI_EACH (resource, job->resources)
        CLI_TRY(executor->download(executor, *resource));
    return CLI_OK;
}

void cli_job_clear_addresses(cli_executor *executor, const cli_job *job, const cli_resource *resource,
                             uint8_t *copy)
{
    CLI_EACH (pointer, job->pointers)
        if (pointer->holder == resource && cli_load(LW_SCALAR_ADDRESS, copy + pointer->offset) ==
                                               executor->address(executor, pointer->target))
            cli_store(LW_SCALAR_ADDRESS, 0, copy + pointer->offset);
}
