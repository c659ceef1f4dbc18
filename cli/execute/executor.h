/* What runs a job: Lanewise, or a Vulkan device. It holds one job at a time. */
#ifndef CLI_EXECUTOR_H
#define CLI_EXECUTOR_H

#include "cli/execute/session.h"

typedef struct cli_device_info {
    const char *name, *driver;
    uint32_t subgroup_size;
} cli_device_info;

typedef struct cli_executor cli_executor;

struct cli_executor {
    cli_device_info info;
    const cli_session *session;
    double compile_seconds, transfer_seconds; /* the functions below add to them */
    double dispatch_seconds;
    lw_dispatch_report report;

    /* Compiles the pipelines that run, and makes room for the resources. All of that lasts as long as
     * `pool`, which must go before the job does. */
    cli_status (*load)(cli_executor *self, cli_job *job, cli_pool *pool);
    uint64_t (*address)(cli_executor *self, const cli_resource *resource);
    /* Takes the resource's present bytes to the device; and brings the device's back. */
    cli_status (*upload)(cli_executor *self, const cli_resource *resource);
    cli_status (*download)(cli_executor *self, const cli_resource *resource);
    cli_status (*dispatch)(cli_executor *self, const cli_pipeline *pipeline, const uint32_t groups[3]);
};

#define CLI_OWN_DEVICE "lanewise"

/* `device` is CLI_OWN_DEVICE, or a Vulkan device's index, part of its name, or its driver's manifest.
 * The executor lasts as long as the pool. */
cli_status cli_executor_open(cli_pool *pool, const cli_session *session, const char *device,
                             cli_executor **out);
cli_executor *cli_native_open(cli_pool *pool, const cli_session *session);
cli_status cli_vulkan_open(cli_pool *pool, const cli_session *session, const char *name, cli_executor **out);
/* In the order of their indices. */
cli_status cli_vulkan_list(cli_pool *pool, cli_device_info **devices, uint32_t *count);

/* The kernel of a loaded pipeline, and the parameters that dispatch it. */
lw_kernel *cli_native_kernel(cli_executor *executor, const cli_pipeline *pipeline,
                             lw_dispatch_params *params);

/* Loads the job, and uploads its resources. */
cli_status cli_job_start(cli_executor *executor, cli_job *job, cli_pool *pool);
cli_status cli_job_upload(cli_executor *executor, const cli_job *job, const cli_resource *resource);
/* Takes the steps, and stops at the first that fails. */
cli_status cli_job_step(cli_executor *executor, const cli_job *job, bool with_expectations);
cli_status cli_job_download(cli_executor *executor, const cli_job *job);
/* In a copy of the resource, zeroes the addresses that the job put there: they mean nothing elsewhere. */
void cli_job_clear_addresses(cli_executor *executor, const cli_job *job, const cli_resource *resource,
                             uint8_t *copy);

/* On a clock that never goes back. */
double cli_seconds(void);

#endif
