/* What a job gave on one device, and how long it took: measured now, or read from a recording. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "cli/execute/executor.h"

#include <json.h>

/* In milliseconds. A run is all of a job's dispatches. */
typedef struct cli_timing {
    double compile, transfer;
    double first, best, median;
    double spread; /* between the quartiles */
    uint32_t runs;
} cli_timing;

typedef struct cli_result {
    const char *name;
    uint32_t resource; /* its index in the job */
    cli_array array;
} cli_result;

typedef struct cli_results {
    cli_device_info device;
    bool recorded;
    uint64_t job_hash;
    cli_timing timing;
    CLI_LIST(cli_result) outputs; /* of the first run */
} cli_results;

/* After the first run, the job is run `runs` times, and on until `seconds` have passed. */
typedef struct cli_effort {
    uint32_t runs;
    double seconds;
    bool with_expectations;
} cli_effort;

/* Needs cli_job_find_outputs. Every run starts from the job's own data, which it has again afterwards. */
cli_status cli_measure(cli_executor *executor, cli_job *job, cli_effort effort, cli_results *out);
/* For each of `devices`, which may be recordings. Unless the session names a subgroup size, Lanewise takes
 * that of the first other device. */
cli_status cli_gather(const cli_session *session, cli_job *job, const char *const *devices, uint32_t count,
                      cli_effort effort, cli_results *out);
const cli_array *cli_result_of(const cli_results *results, const cli_resource *resource);

void cli_results_print_device(const cli_results *results);
/* The device and the times. */
json_object *cli_results_json(const cli_results *results);
cli_status cli_recording_write(cli_pool *pool, const cli_results *results, const char *path);
cli_status cli_recording_read(cli_pool *pool, const uint8_t *bytes, uint64_t size, cli_results *out);

#endif
