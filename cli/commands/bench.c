/* lanewise bench: a job's times, on one device or several side by side. */
#include "cli/commands/commands.h"
#include "cli/compare/compare.h"
#include "cli/compare/table.h"

#include <string.h>

enum { MAX_RUNS = 1000000 };

typedef struct race {
    CLI_LIST(const char *) devices;
    cli_results *results;
    cli_report *reports; /* of the first device against each; the first is empty */
} race;

static void add_times(cli_table *table, const race *self, const char *title, size_t member)
{
    CLI_CELL(table, "%s", title);
    for (uint32_t i = 0; i < self->devices.count; i++) {
        double time = *(const double *)((const char *)&self->results[i].timing + member);
        CLI_CELL(table, "%.*f ms", time < 0.1 ? 4 : 3, time);
    }
}

static double ratio(double time, double reference)
{
    return reference > 0 ? time / reference : 0;
}

static void print_times(cli_pool *pool, const race *self)
{
    const cli_results *results = self->results;
    uint32_t count = self->devices.count;
    for (uint32_t i = 0; i < count; i++)
        cli_results_print_device(&results[i]);
    cli_table table = {.pool = pool, .columns = count + 1};
    for (uint32_t i = 0; count > 1 && i <= count; i++)
        CLI_CELL(&table, "%s", i ? results[i - 1].device.name : "");
    add_times(&table, self, "compile", offsetof(cli_timing, compile));
    if (count > 1 || strcmp(self->devices.items[0], CLI_OWN_DEVICE) != 0)
        add_times(&table, self, "transfers", offsetof(cli_timing, transfer));
    add_times(&table, self, "first run", offsetof(cli_timing, first));
    add_times(&table, self, "best", offsetof(cli_timing, best));
    add_times(&table, self, "median", offsetof(cli_timing, median));
    CLI_CELL(&table, "spread");
    for (uint32_t i = 0; i < count; i++)
        CLI_CELL(&table, "%.1f%%", 100 * ratio(results[i].timing.spread, results[i].timing.median));
    CLI_CELL(&table, "runs");
    for (uint32_t i = 0; i < count; i++)
        CLI_CELL(&table, "%u", results[i].timing.runs);
    if (count > 1) {
        CLI_CELL(&table, "ratio");
        for (uint32_t i = 0; i < count; i++)
            CLI_CELL(&table, "%.3g", ratio(results[i].timing.median, results[0].timing.median));
    }
    cli_table_print(&table, 2);

    for (uint32_t i = 1; i < count; i++) {
        bool agree = cli_report_agrees(&self->reports[i]);
        printf("The results of %s and %s %s\n", results[0].device.name, results[i].device.name,
               agree ? "agree." : "DIFFER:");
        if (!agree)
            cli_report_print(pool, &self->reports[i]);
    }
}

static json_object *race_json(cli_pool *pool, const race *self, bool agree)
{
    json_object *object = json_object_new_object(), *devices = json_object_new_array();
    for (uint32_t i = 0; i < self->devices.count; i++) {
        json_object *device = cli_results_json(&self->results[i]);
        if (i) {
            json_object_object_add(device, "ratio",
                                   json_object_new_double(ratio(self->results[i].timing.median,
                                                                self->results[0].timing.median)));
            json_object_object_add(device, "comparison", cli_report_json(pool, &self->reports[i]));
        }
        json_object_array_add(devices, device);
    }
    json_object_object_add(object, "devices", devices);
    if (self->devices.count > 1)
        json_object_object_add(object, "agree", json_object_new_boolean(agree));
    return object;
}

static cli_status read_effort(const cli_args *args, const race *self, cli_effort *effort)
{
    /* Among several devices, a failed expectation would hide the comparison. */
    *effort = (cli_effort){
        .runs = 5, .seconds = cli_arg(args, "runs") ? 0 : 0.5, .with_expectations = self->devices.count == 1};
    CLI_TRY(cli_arg_integer(args, "runs", 1, MAX_RUNS, &effort->runs));
    return cli_arg_real(args, "seconds", &effort->seconds);
}

static cli_status run_race(const cli_args *args, const cli_session *session, cli_job *job, race *self)
{
    cli_effort effort;
    cli_tolerance tolerance;
    CLI_TRY(read_effort(args, self, &effort));
    CLI_TRY(cli_tolerance_read(args, &tolerance));
    CLI_TRY(cli_gather(session, job, self->devices.items, self->devices.count, effort, self->results));
    bool agree = true;
    for (uint32_t i = 1; i < self->devices.count; i++) {
        self->reports[i] =
            cli_compare_results(session->context, job, &self->results[0], &self->results[i], &tolerance);
        agree &= cli_report_agrees(&self->reports[i]);
    }
    if (cli_arg(args, "json"))
        cli_print_json(race_json(args->pool, self, agree));
    else
        print_times(args->pool, self);
    return agree ? CLI_OK : CLI_REPORTED(CLI_FAILED);
}

static cli_status bench(const cli_args *args)
{
    cli_pool *pool = args->pool;
    race self = {0};
    for (const char *device; (device = cli_arg_at(args, "device", self.devices.count));)
        *CLI_APPEND(pool, self.devices) = device;
    if (!self.devices.count)
        *CLI_APPEND(pool, self.devices) = CLI_OWN_DEVICE;
    self.results = CLI_NEW(pool, cli_results, self.devices.count);
    self.reports = CLI_NEW(pool, cli_report, self.devices.count);

    cli_settings settings;
    cli_session *session = CLI_NEW(pool, cli_session, 1);
    cli_job *job = CLI_NEW(pool, cli_job, 1);
    CLI_TRY(cli_settings_read(args, &settings));
    settings.context.no_cache = true; /* or the compile time would be that of a look-up */
    settings.context.on_message = cli_message_to_stderr;
    CLI_TRY(cli_session_open(pool, &settings, session));
    CLI_TRY(cli_job_load(pool, session->context, args, args->operands.items[0], job));
    CLI_TRY(cli_job_check_outputs(job, args));
    CLI_TRY(run_race(args, session, job, &self));

    CLI_EACH (resource, job->resources) {
        const cli_array *result = cli_result_of(&self.results[0], *resource);
        if (result && result->size == (*resource)->array.size)
            (*resource)->array.data = result->data;
    }
    return cli_job_write_outputs(job, args, cli_arg(args, "json") ? stderr : stdout);
}

static const cli_flag bench_flags[] = {
    {"device", "DEVICE", "lanewise (the default), a Vulkan device or a recording; may be repeated"},
    {"runs", "N", "how many runs to time"},
    {"seconds", "X", "or for how long (default: 0.5)"},
    {0},
};

const cli_command cli_bench_command = {
    .name = "bench",
    .summary = "Time a job, on one device or on several side by side",
    .operands = "SHADER | JOB.amber",
    .details = "Every run starts from the same data. With several devices, the exit status is 1 if their "
               "results differ.",
    .example = "lanewise bench matmul.amber --device lanewise --device nvidia --rel 1e-5",
    .flags = {bench_flags, cli_shader_flags, cli_input_flags, cli_output_flags, cli_compare_flags,
              cli_engine_flags},
    .min_operands = 1,
    .max_operands = 1,
    .run = bench,
};
