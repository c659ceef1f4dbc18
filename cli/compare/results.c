#include "cli/compare/results.h"

#include "cli/base/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { COPY_CHUNK = 256 << 10, MAX_RUNS_BY_TIME = 100000 };

typedef struct copy {
    uint8_t *to;
    const uint8_t *from; /* NULL for zeros */
    uint64_t size;
} copy;

static void copy_chunk(void *user, uint64_t index)
{
    const copy *self = user;
    uint64_t start = index * COPY_CHUNK,
             size = self->size - start < COPY_CHUNK ? self->size - start : COPY_CHUNK;
    if (self->from)
        memcpy(self->to + start, self->from + start, size);
    else
        memset(self->to + start, 0, size);
}

/* On the threads that run the shader, so that they are awake when the next run is timed. */
static void copy_bytes(lw_context *context, copy whole)
{
    lw_parallel_for(context, (whole.size + COPY_CHUNK - 1) / COPY_CHUNK, copy_chunk, &whole);
}

static cli_status duplicate(cli_pool *pool, lw_context *context, const cli_array *array, uint8_t **out)
{
    CLI_TRY(cli_alloc_data(pool, array->size, out));
    copy_bytes(context, (copy){*out, array->data, array->size});
    return CLI_OK;
}

static bool all_zeros(const cli_array *array)
{
    return !array->size || (!array->data[0] && memcmp(array->data, array->data + 1, array->size - 1) == 0);
}

typedef struct measurement {
    cli_executor *executor;
    cli_job *job;
    cli_pool *pool;
    uint8_t **initial; /* by resource */
} measurement;

static void restore(const measurement *self, const cli_resource *resource)
{
    if (resource->written)
        copy_bytes(self->executor->session->context,
                   (copy){resource->array.data, self->initial[resource->index], resource->array.size});
}

static cli_status run_again(const measurement *self, double *milliseconds)
{
    CLI_EACH (resource, self->job->resources) {
        restore(self, *resource);
        if ((*resource)->written)
            CLI_TRY(cli_job_upload(self->executor, self->job, *resource));
    }
    self->executor->dispatch_seconds = 0;
    CLI_TRY(cli_job_step(self->executor, self->job, false));
    *milliseconds = self->executor->dispatch_seconds * 1e3;
    return CLI_OK;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static cli_status time_runs(const measurement *self, cli_effort effort, cli_timing *timing)
{
    CLI_LIST(double) times = {0};
    double deadline = cli_seconds() + effort.seconds;
    while (times.count < effort.runs || (times.count < MAX_RUNS_BY_TIME && cli_seconds() < deadline))
        CLI_TRY(run_again(self, CLI_APPEND(self->pool, times)));
    if (!times.count)
        *CLI_APPEND(self->pool, times) = timing->first;
    qsort(times.items, times.count, sizeof *times.items, ascending);
    timing->runs = times.count;
    timing->best = times.items[0];
    timing->median = (times.items[(times.count - 1) / 2] + times.items[times.count / 2]) / 2;
    timing->spread = times.items[times.count - 1 - times.count / 4] - times.items[times.count / 4];
    return CLI_OK;
}

static cli_status measure(const measurement *self, cli_effort effort, cli_results *out)
{
    cli_executor *executor = self->executor;
    cli_job *job = self->job;
    lw_context *context = executor->session->context;
    CLI_EACH (resource, job->resources)
        if ((*resource)->written && !all_zeros(&(*resource)->array))
            CLI_TRY(duplicate(self->pool, context, &(*resource)->array, &self->initial[(*resource)->index]));

    CLI_TRY(cli_job_start(executor, job, self->pool));
    CLI_TRY(cli_job_step(executor, job, effort.with_expectations));
    CLI_TRY(cli_job_download(executor, job));
    out->timing = (cli_timing){.compile = executor->compile_seconds * 1e3,
                               .transfer = executor->transfer_seconds * 1e3,
                               .first = executor->dispatch_seconds * 1e3};
    CLI_EACH (resource, job->resources) {
        if (!(*resource)->written)
            continue;
        cli_result *result = CLI_APPEND(job->pool, out->outputs);
        *result = (cli_result){(*resource)->name, (*resource)->index, (*resource)->array};
        CLI_TRY(duplicate(job->pool, context, &(*resource)->array, &result->array.data));
        cli_job_clear_addresses(executor, job, *resource, result->array.data);
    }

    CLI_TRY(time_runs(self, effort, &out->timing));
    CLI_EACH (resource, job->resources) {
        restore(self, *resource);
        cli_job_clear_addresses(executor, job, *resource, (*resource)->array.data);
    }
    return CLI_OK;
}

cli_status cli_measure(cli_executor *executor, cli_job *job, cli_effort effort, cli_results *out)
{
    *out = (cli_results){.device = executor->info};
    cli_pool pool = {0};
    measurement self = {executor, job, &pool, CLI_NEW(&pool, uint8_t *, job->resources.count)};
    cli_status status = measure(&self, effort, out);
    cli_pool_free(&pool);
    return status;
}

const cli_array *cli_result_of(const cli_results *results, const cli_resource *resource)
{
    CLI_EACH (result, results->outputs)
        if (result->resource == resource->index)
            return &result->array;
    return nullptr;
}

void cli_results_print_device(const cli_results *results)
{
    printf("%s%s: %s; subgroup size %u\n", results->device.name, results->recorded ? ", recorded" : "",
           results->device.driver, results->device.subgroup_size);
}

static bool is_recording(const char *device)
{
    struct stat info;
    return cli_has_extension(device, ".npz") ||
           (!cli_has_extension(device, ".json") && strcmp(device, CLI_OWN_DEVICE) != 0 &&
            stat(device, &info) == 0 && S_ISREG(info.st_mode));
}

static cli_status load_recording(const cli_job *job, const char *path, cli_results *out)
{
    const uint8_t *bytes;
    uint64_t size;
    CLI_TRY(cli_read_file(job->pool, path, &bytes, &size));
    CLI_TRY(cli_in(path, cli_recording_read(job->pool, bytes, size, out)));
    if (out->job_hash != cli_job_hash(job))
        return CLI_REFUSE(
            "%s is a recording of another job: the shader, its inputs or the group count differ", path);
    CLI_EACH (resource, job->resources)
        if ((*resource)->written && !cli_result_of(out, *resource))
            return CLI_REFUSE("%s holds no result for %s", path, (*resource)->name);
    return CLI_OK;
}

static cli_status gather_one(const cli_session *base, uint32_t subgroup_size, cli_job *job,
                             const char *device, cli_effort effort, cli_results *out)
{
    if (is_recording(device))
        return load_recording(job, device, out);
    cli_session *session = CLI_NEW(job->pool, cli_session, 1);
    *session = *base;
    session->settings.kernel.subgroup_size = subgroup_size;
    cli_executor *executor;
    CLI_TRY(cli_executor_open(job->pool, session, device, &executor));
    cli_status status = cli_measure(executor, job, effort, out);
    return strcmp(device, CLI_OWN_DEVICE) == 0 ? status : cli_in(executor->info.name, status);
}

cli_status cli_gather(const cli_session *session, cli_job *job, const char *const *devices, uint32_t count,
                      cli_effort effort, cli_results *out)
{
    uint32_t subgroup_size = session->settings.kernel.subgroup_size;
    bool with_lanewise = false;
    for (uint32_t i = 0; i < count; i++)
        with_lanewise |= strcmp(devices[i], CLI_OWN_DEVICE) == 0;
    cli_job_find_outputs(job, session->context);

    uint32_t size_of_others = with_lanewise ? 0 : subgroup_size;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(devices[i], CLI_OWN_DEVICE) == 0)
            continue;
        CLI_TRY(gather_one(session, size_of_others, job, devices[i], effort, &out[i]));
        uint32_t size = out[i].device.subgroup_size;
        if (!subgroup_size && size >= LW_MIN_SUBGROUP_SIZE && size <= LW_MAX_SUBGROUP_SIZE)
            subgroup_size = size;
    }
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(devices[i], CLI_OWN_DEVICE) == 0)
            CLI_TRY(gather_one(session, subgroup_size, job, devices[i], effort, &out[i]));
    return CLI_OK;
}
