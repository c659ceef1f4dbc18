/* lanewise diff: a job on two devices, a recording of one, or two files. */
#include "cli/base/scalar.h"
#include "cli/commands/commands.h"
#include "cli/compare/compare.h"
#include "cli/job/image.h"

#include <string.h>

/* A recording's times come from a few runs. */
static const cli_effort recording_effort = {.runs = 5, .seconds = 0.1};

static cli_status draw_pictures(const cli_args *args, cli_report *report)
{
    cli_outputs outputs = {.pool = args->pool};
    const char *folder = cli_arg(args, "pictures");
    CLI_EACH (comparison, report->comparisons) {
        const cli_resource *image = comparison->subject;
        if (!image->dimensions || !comparison->found.count || comparison->mismatch)
            continue;
        cli_array picture;
        FILE *file;
        comparison->picture =
            cli_format(args->pool, "%s%s%s.diff.png", folder ? folder : "", folder ? "/" : "",
                       cli_safe_name(args->pool, image->name, image->index));
        CLI_TRY(cli_difference_picture(args->pool, &report->tolerance, comparison, &picture));
        CLI_TRY(cli_output_open(&outputs, comparison->picture, &file));
        CLI_TRY(cli_png_write(args->pool, &picture, file));
    }
    return cli_outputs_commit(&outputs);
}

static cli_status show(const cli_args *args, cli_report *report)
{
    /* A folder that cannot be written must not cost the report. */
    if (draw_pictures(args, report) != CLI_OK) {
        fprintf(stderr, "lanewise: %s\n", cli_message());
        CLI_EACH (comparison, report->comparisons)
            comparison->picture = nullptr;
    }
    if (cli_arg(args, "json"))
        cli_print_json(cli_report_json(args->pool, report));
    else
        cli_report_print(args->pool, report);
    return cli_report_agrees(report) ? CLI_OK : CLI_REPORTED(CLI_FAILED);
}

static cli_status read_type_flag(const cli_args *args, cli_array *array)
{
    const char *name = cli_arg(args, "type");
    if (!name)
        return CLI_OK;
    for (lw_scalar scalar = LW_SCALAR_I8; scalar <= LW_SCALAR_F64; scalar++) {
        if (strcmp(cli_scalars[scalar].name, name) == 0) {
            *array =
                (cli_array){array->data, array->size, scalar, 1, {array->size / cli_scalars[scalar].bytes}};
            return CLI_OK;
        }
    }
    return CLI_REFUSE("--type: '%s' is none of i8 to i64, u8 to u64, f16, f32 and f64", name);
}

/* A raw file takes the type of the other. Files of two types are compared as bytes. */
static void choose_subject(cli_pool *pool, cli_comparison *comparison, bool pictures, cli_resource *subject)
{
    const cli_array *a = &comparison->sides[0], *b = &comparison->sides[1];
    subject->array = a->scalar && a->size ? *a : b->size ? *b : (cli_array){0};
    const char *forms[] = {cli_array_describe(pool, a), cli_array_describe(pool, b)};
    if (a->scalar && b->scalar && strcmp(forms[0], forms[1]) != 0) {
        comparison->mismatch = cli_format(pool, "the %s differ: %s and %s",
                                          a->scalar != b->scalar ? "types"
                                          : a->size != b->size   ? "lengths"
                                                                 : "shapes",
                                          forms[0], forms[1]);
        if (a->scalar != b->scalar)
            subject->array = (cli_array){0};
    } else if (pictures) {
        subject->format = cli_format_of(pool, a->scalar, 4, true);
        subject->dimensions = 2;
        subject->extent[0] = (uint32_t)a->shape[1];
        subject->extent[1] = (uint32_t)a->shape[0];
    }
}

static cli_status diff_files(const cli_args *args, lw_context *context, const cli_tolerance *tolerance)
{
    cli_pool *pool = args->pool;
    const char *const *paths = args->operands.items;
    cli_resource subject = {.name = basename(paths[0]), .extent = {1, 1, 1}, .layers = 1, .levels = 1};
    cli_report report = {.labels = {paths[0], paths[1]}, .tolerance = *tolerance};
    cli_comparison *comparison = CLI_APPEND(pool, report.comparisons);
    comparison->subject = &subject;
    for (int side = 0; side < 2; side++) {
        CLI_TRY(cli_array_view(pool, paths[side], &comparison->sides[side]));
        CLI_TRY(read_type_flag(args, &comparison->sides[side]));
    }
    choose_subject(pool, comparison,
                   cli_has_extension(paths[0], ".png") && cli_has_extension(paths[1], ".png") &&
                       !cli_arg(args, "type"),
                   &subject);
    cli_compare(pool, context, &report.tolerance, comparison);
    return show(args, &report);
}

static cli_status record(const cli_args *args, const cli_session *session, cli_job *job, const char *device)
{
    const char *path = cli_arg(args, "record");
    cli_results results;
    CLI_TRY(cli_gather(session, job, &device, 1, recording_effort, &results));
    results.job_hash = cli_job_hash(job);
    CLI_TRY(cli_recording_write(args->pool, &results, path));
    if (cli_arg(args, "json"))
        cli_print_json(cli_results_json(&results));
    else
        printf("recorded %u output%s of %s (%s) in %s\n", results.outputs.count,
               results.outputs.count == 1 ? "" : "s", results.device.name, results.device.driver, path);
    return CLI_OK;
}

static cli_status diff_job(const cli_args *args, const cli_session *session, const cli_tolerance *tolerance)
{
    const char *devices[] = {cli_arg(args, "device") ? cli_arg(args, "device") : CLI_OWN_DEVICE,
                             cli_arg(args, "against")};
    cli_job *job = CLI_NEW(args->pool, cli_job, 1);
    CLI_TRY(cli_job_load(args->pool, session->context, args, args->operands.items[0], job));
    if (!devices[1])
        return record(args, session, job, devices[0]);

    cli_results sides[2];
    CLI_TRY(cli_gather(session, job, devices, 2, (cli_effort){0}, sides));
    cli_report report = cli_compare_results(session->context, job, &sides[0], &sides[1], tolerance);
    if (!report.comparisons.count)
        return CLI_REFUSE("%s writes no buffer or image, so there is nothing to compare", job->path);
    for (int side = 0; side < 2 && !cli_arg(args, "json"); side++)
        cli_results_print_device(&sides[side]);
    return show(args, &report);
}

static cli_status diff(const cli_args *args)
{
    int forms = (args->operands.count == 2) + !!cli_arg(args, "against") + !!cli_arg(args, "record");
    if (forms != 1)
        return CLI_REFUSE("diff takes two files, or a job with either --against or --record");
    cli_settings settings;
    cli_tolerance tolerance;
    cli_session *session = CLI_NEW(args->pool, cli_session, 1);
    CLI_TRY(cli_settings_read(args, &settings));
    CLI_TRY(cli_tolerance_read(args, &tolerance));
    settings.context.on_message = cli_message_to_stderr;
    CLI_TRY(cli_session_open(args->pool, &settings, session));
    return args->operands.count == 2 ? diff_files(args, session->context, &tolerance)
                                     : diff_job(args, session, &tolerance);
}

static const cli_flag diff_flags[] = {
    {"against", "DEVICE|FILE", "the other side: a Vulkan device, or a recording"},
    {"record", "FILE.npz", "store the results and times of --device"},
    {"device", "DEVICE", "the first side (default: lanewise)"},
    {"pictures", "FOLDER", "where NAME.diff.png goes for an image that differs (default: here)"},
    {"type", "TYPE", "read two files as f32, u16 or the like"},
    {0},
};

const cli_command cli_diff_command = {
    .name = "diff",
    .summary = "Compare a job's results with another device's, or two files",
    .operands = "SHADER | JOB.amber | FILE FILE",
    .details =
        "DEVICE is an index from 'lanewise info', part of a name, or a driver's .json. Files are raw, .npy\n"
        "or .png. Exit status: 0 equal, 1 different, 2 bad input.",
    .example = "lanewise diff blur.amber --against nvidia --abs 1e-6",
    .flags = {diff_flags, cli_compare_flags, cli_shader_flags, cli_input_flags, cli_engine_flags},
    .min_operands = 1,
    .max_operands = 2,
    .run = diff,
};
