/* lanewise trace: run, and print each instruction of the chosen invocations. */
#include "cli/commands/commands.h"

typedef const uint32_t (*id_list)[3];

static cli_status read_ids(const cli_args *args, const char *flag, id_list *list, uint32_t *count)
{
    uint32_t (*ids)[3] = cli_alloc(args->pool, (args->options.count + 1) * sizeof *ids);
    for (const char *text; (text = cli_arg_at(args, flag, *count)); ++*count)
        CLI_TRY(cli_in(cli_format(args->pool, "--%s", flag), cli_parse_triple(text, ids[*count])));
    *list = (id_list)ids;
    return CLI_OK;
}

static void on_message(void *user, const lw_message *message)
{
    *(bool *)user |= message->kind == LW_MESSAGE_TRACE;
    cli_message_print(message, message->kind == LW_MESSAGE_FINDING ? stderr : stdout);
}

static cli_status run(const cli_args *args)
{
    cli_settings settings;
    lw_trace_filter filter = {0};
    bool traced = false;
    CLI_TRY(cli_settings_read(args, &settings));
    CLI_TRY(read_ids(args, "group", &filter.groups, &filter.group_count));
    CLI_TRY(read_ids(args, "invocation", &filter.invocations, &filter.invocation_count));
    CLI_TRY(cli_arg_integer(args, "every", 1, UINT32_MAX, &filter.every));
    settings.kernel.trace = true;
    settings.dispatch.trace = &filter;
    settings.context.on_message = on_message;
    settings.context.user = &traced;
    CLI_TRY(cli_run_operands(args, &settings));
    if (!traced && (filter.group_count || filter.invocation_count))
        return CLI_REFUSE("no invocation that ran matches --group and --invocation");
    return CLI_OK;
}

static const cli_flag flags[] = {
    {"group", "X[,Y[,Z]]", "trace this workgroup; may be repeated (default: all)"},
    {"invocation", "X[,Y[,Z]]", "trace the invocation with this global id; may be repeated (default: all)"},
    {"every", "N", "print only every Nth instruction"},
    {0},
};

const cli_command cli_trace_command = {
    .name = "trace",
    .summary = "Run a shader and print each instruction with its values",
    .operands = "SHADER | JOB.amber",
    .details =
        "Takes the inputs of run. A line has the source location, the workgroup, the subgroup and its\n"
        "active lanes, the instruction as `dump --plain --stage read` shows it, and its operands and\n"
        "results in the chosen lanes.",
    .example = "lanewise trace reduce.comp --groups 64 --buffer 0=in.npy --buffer 1=f32x64 --invocation 5",
    .flags = {cli_shader_flags, cli_input_flags, cli_output_flags, cli_engine_flags, flags},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
