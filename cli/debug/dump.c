/* lanewise dump: the program after each stage of compiling it. */
#include "cli/base/files.h"
#include "cli/commands/commands.h"
#include "cli/debug/page.h"

#include <string.h>

typedef struct collector {
    const cli_args *args;
    const char *pipeline;
    const char *previous; /* the text of the last stage that was kept */
    CLI_LIST(cli_stage) stages;
    CLI_LIST(const char *) names; /* of every stage, kept or not */
} collector;

static bool is_chosen(const cli_args *args, const char *stage)
{
    const char *chosen;
    for (uint32_t i = 0; (chosen = cli_arg_at(args, "stage", i)); i++)
        if (!strcmp(chosen, stage))
            return true;
    return !cli_arg(args, "stage");
}

static bool has_stage(const collector *c, const char *stage)
{
    CLI_EACH (name, c->names)
        if (!strcmp(*name, stage))
            return true;
    return false;
}

static void on_dump(void *user, const char *stage, const char *text)
{
    collector *c = user;
    cli_pool *pool = c->args->pool;
    stage = cli_format(pool, "%s", stage);
    if (!has_stage(c, stage))
        *CLI_APPEND(pool, c->names) = stage;
    if (!is_chosen(c->args, stage))
        return;
    bool same = c->previous && !strcmp(c->previous, text);
    if (!same)
        c->previous = cli_format(pool, "%s", text);
    *CLI_APPEND(pool, c->stages) = (cli_stage){c->pipeline, stage, same ? nullptr : c->previous};
}

static cli_status check_choice(const collector *c)
{
    const char *chosen, *known = "";
    CLI_EACH (name, c->names)
        known = cli_format(c->args->pool, "%s%s%s", known, *known ? ", " : "", *name);
    for (uint32_t i = 0; (chosen = cli_arg_at(c->args, "stage", i)); i++)
        if (!has_stage(c, chosen))
            return CLI_REFUSE("there is no stage '%s'; the stages are %s", chosen, known);
    return CLI_OK;
}

static void write_text(FILE *out, const collector *c)
{
    CLI_EACH (stage, c->stages)
        fprintf(out, "; ---- %s%s%s%s ----\n%s\n", stage->pipeline ? stage->pipeline : "",
                stage->pipeline ? ": " : "", stage->name, stage->text ? "" : " (no change)",
                stage->text ? stage->text : "");
}

static cli_status compile(collector *c, const cli_session *session, const cli_job *job)
{
    CLI_EACH (pipeline, job->pipelines) {
        lw_kernel_params params = cli_kernel_params(session, *pipeline);
        params.passes = cli_arg(c->args, "passes");
        params.on_dump = on_dump;
        params.user = c;
        c->pipeline = job->pipelines.count > 1 ? (*pipeline)->name : nullptr;
        c->previous = nullptr;
        lw_kernel *kernel;
        CLI_TRY(cli_in(job->path, cli_from_library(lw_kernel_create(session->context, &params, &kernel))));
        lw_kernel_destroy(&kernel);
    }
    return check_choice(c);
}

static cli_status run(const cli_args *args)
{
    const char *path = args->operands.items[0], *text_path = cli_arg(args, "text"),
               *page_path = cli_arg(args, "html");
    cli_settings settings;
    cli_session session;
    cli_job job;
    CLI_TRY(cli_settings_read(args, &settings));
    CLI_TRY(cli_session_open(args->pool, &settings, &session));
    CLI_TRY(cli_job_load(args->pool, session.context, args, path, &job));

    collector c = {.args = args};
    cli_status status = compile(&c, &session, &job);
    if (status != CLI_OK) {
        /* The stages before a failure help to explain it, but replace no file. */
        if (!text_path && !page_path)
            write_text(stdout, &c);
        return status;
    }
    cli_outputs outputs = {.pool = args->pool};
    FILE *out = stdout;
    if (text_path)
        CLI_TRY(cli_output_open(&outputs, text_path, &out));
    if (text_path || !page_path)
        write_text(out, &c);
    if (page_path) {
        CLI_TRY(cli_output_open(&outputs, page_path, &out));
        cli_write_page(out, path, c.stages.items, c.stages.count);
    }
    return cli_outputs_commit(&outputs);
}

static const cli_flag flags[] = {
    {"text", "FILE", "write the stages to a file, not to standard output"},
    {"html", "FILE", "write one page with the stages side by side"},
    {"stage", "NAME", "only this stage; may be repeated"},
    {"passes", "A,B", "run only these optional passes (default: all)"},
    {0},
};

const cli_command cli_dump_command = {
    .name = "dump",
    .summary = "Show a shader after each stage of compiling it",
    .operands = "SHADER | JOB.amber",
    .details =
        "The stages are the IR as read and after each pass, its schedule, its lane shapes, the LLVM IR\n"
        "and the assembly. Nothing is run, so no buffers are needed.",
    .example = "lanewise dump reduce.comp --html reduce.html",
    .flags = {cli_shader_flags, cli_engine_flags, flags},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
