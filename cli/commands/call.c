/* lanewise call: one function of a module, once. */
#include "cli/base/layout.h"
#include "cli/commands/commands.h"
#include "cli/execute/executor.h"

static const char *describe_signature(cli_pool *pool, const lw_signature *function)
{
    const char *text = "";
    for (uint32_t i = 0; i < function->param_count; i++)
        text = cli_format(pool, "%s%s%s", text, i ? ", " : "", cli_layout_name(pool, function->params[i]));
    return cli_format(pool, "(%s)", text);
}

static cli_status read_arguments(const cli_args *args, const lw_signature *function, const void **values)
{
    cli_pool *pool = args->pool;
    uint32_t given = args->operands.count - 2;
    if (given != function->param_count)
        return CLI_REFUSE("%s takes %u argument%s, not %u: %s", args->operands.items[1],
                          function->param_count, function->param_count == 1 ? "" : "s", given,
                          describe_signature(pool, function));
    for (uint32_t i = 0; i < given; i++) {
        uint8_t *value;
        CLI_TRY(cli_alloc_data(pool, function->params[i]->size, &value));
        values[i] = value;
        CLI_TRY(cli_in(cli_format(pool, "argument %u", i + 1),
                       cli_layout_parse(pool, function->params[i], args->operands.items[2 + i], value,
                                        nullptr, nullptr)));
    }
    return CLI_OK;
}

typedef struct printer {
    const uint8_t *data;
    const char *separator;
} printer;

static cli_status print_scalar(void *user, lw_scalar scalar, uint64_t offset)
{
    printer *self = user;
    printf("%s%s", self->separator, cli_show(scalar, cli_load(scalar, self->data + offset)).text);
    self->separator = ",";
    return CLI_OK;
}

static cli_status call_loaded(const cli_args *args, cli_executor *executor, cli_job *job, cli_pool *pool)
{
    const cli_pipeline *pipeline = job->pipelines.items[0];
    const lw_signature *function = pipeline->reflection->function;
    const void **values = CLI_NEW(pool, const void *, function->param_count);
    uint8_t *result;
    CLI_TRY(read_arguments(args, function, values));
    CLI_TRY(cli_alloc_data(pool, function->result ? function->result->size : 0, &result));
    CLI_TRY(cli_job_check_outputs(job, args));
    CLI_TRY(cli_job_start(executor, job, pool));

    lw_dispatch_params params;
    lw_kernel *kernel = cli_native_kernel(executor, pipeline, &params);
    CLI_TRY(cli_from_library(lw_call(kernel, values, result, &params)));
    if (function->result) {
        cli_layout_visit(function->result, 0, print_scalar, &(printer){result, ""});
        putchar('\n');
    }
    CLI_TRY(cli_job_download(executor, job));
    return cli_job_write_outputs(job, args, stdout);
}

static cli_status call(const cli_args *args)
{
    cli_settings settings;
    cli_session *session = CLI_NEW(args->pool, cli_session, 1);
    cli_job *job = CLI_NEW(args->pool, cli_job, 1);
    CLI_TRY(cli_settings_read(args, &settings));
    CLI_TRY(cli_session_open(args->pool, &settings, session));
    CLI_TRY(cli_job_from_flags(args->pool, session->context, args, args->operands.items[0],
                               args->operands.items[1], job));
    return call_loaded(args, cli_native_open(args->pool, session), job, args->pool);
}

const cli_command cli_call_command = {
    .name = "call",
    .summary = "Call one function of a module, and print its result",
    .operands = "MODULE FUNCTION [ARGUMENT]...",
    .details =
        "FUNCTION is exported, or has a name in the module. A vector is written with commas: 1,0.5,-2.",
    .example = "lanewise call color.comp luminance 1,0.5,0.25",
    .flags = {cli_shader_flags, cli_input_flags, cli_output_flags, cli_engine_flags},
    .min_operands = 2,
    .max_operands = UINT32_MAX,
    .run = call,
};
