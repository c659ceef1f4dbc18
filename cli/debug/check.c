/* lanewise check: run with the checker, and show its findings as text or JSON. */
#include "cli/commands/commands.h"
#include "cli/compare/compare.h"

#include <json.h>
#include <string.h>

typedef struct finding {
    const char *text;
    uint64_t count;
    json_object *json;
} finding;

typedef struct collector {
    cli_pool *pool;
    CLI_LIST(finding) findings;
    json_object *list; /* NULL without --json */
} collector;

static void add_string(json_object *to, const char *key, const char *value)
{
    json_object_object_add(to, key, value ? json_object_new_string(value) : nullptr);
}

static void add_number(json_object *to, const char *key, uint64_t value, bool known)
{
    json_object_object_add(to, key, known ? json_object_new_uint64(value) : nullptr);
}

static json_object *triple_json(const uint32_t triple[3])
{
    json_object *array = json_object_new_array();
    for (int axis = 0; axis < 3; axis++)
        json_object_array_add(array, json_object_new_uint64(triple[axis]));
    return array;
}

static json_object *event_json(const lw_event *event)
{
    json_object *object = json_object_new_object(), *frames = json_object_new_array();
    json_object_object_add(object, "group", triple_json(event->group));
    json_object_object_add(object, "local", triple_json(event->local));
    json_object_object_add(object, "frames", frames);
    for (const lw_frame *at = event->frames; at < event->frames + event->frame_count; at++) {
        json_object *frame = json_object_new_object();
        add_string(frame, "function", at->function);
        add_string(frame, "file", at->file);
        add_number(frame, "line", at->line, at->line);
        add_number(frame, "column", at->column, at->column);
        add_number(frame, "end_line", at->end_line, at->end_line);
        add_number(frame, "end_column", at->end_column, at->end_column);
        json_object_array_add(frames, frame);
    }
    return object;
}

static json_object *finding_json(const lw_message *message)
{
    static const char *const kinds[] = {[LW_FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
                                        [LW_FINDING_RACE] = "race",
                                        [LW_FINDING_UNINITIALIZED] = "uninitialized",
                                        [LW_FINDING_DIVERGENT_BARRIER] = "divergent-barrier",
                                        [LW_FINDING_UNDEFINED] = "undefined"};
    const lw_finding *found = message->finding;
    json_object *object = json_object_new_object();
    add_string(object, "kind", kinds[found->kind]);
    add_string(object, "summary", found->summary);
    add_string(object, "object", found->object);
    add_number(object, "set", (uint64_t)found->set, found->set >= 0);
    add_number(object, "binding", (uint64_t)found->binding, found->binding >= 0);
    add_number(object, "offset", found->offset, found->size);
    add_number(object, "size", found->size, found->size);
    add_number(object, "count", found->count, true);
    json_object_object_add(object, "event", event_json(&found->event));
    json_object_object_add(object, "other", found->other.frame_count ? event_json(&found->other) : nullptr);
    add_string(object, "text", message->text);
    return object;
}

/* A script may repeat a dispatch, and with it the finding. */
static void collect(collector *c, const lw_message *message)
{
    CLI_EACH (earlier, c->findings) {
        if (strcmp(earlier->text, message->text) != 0)
            continue;
        earlier->count += message->finding->count;
        if (earlier->json)
            add_number(earlier->json, "count", earlier->count, true);
        return;
    }
    json_object *json = c->list ? finding_json(message) : nullptr;
    *CLI_APPEND(c->pool, c->findings) =
        (finding){cli_format(c->pool, "%s", message->text), message->finding->count, json};
    if (json)
        json_object_array_add(c->list, json);
    else
        fprintf(stderr, "%s\n", message->text);
}

static void on_message(void *user, const lw_message *message)
{
    collector *c = user;
    if (message->kind == LW_MESSAGE_FINDING)
        collect(c, message);
    else
        cli_message_print(message, c->list ? stderr : stdout);
}

static cli_status run(const cli_args *args)
{
    cli_settings settings;
    CLI_TRY(cli_settings_read(args, &settings));
    collector c = {.pool = args->pool, .list = cli_arg(args, "json") ? json_object_new_array() : nullptr};
    settings.kernel.check = true;
    settings.context.on_message = on_message;
    settings.context.user = &c;
    if (c.list)
        settings.results = stderr;

    cli_status status = cli_run_operands(args, &settings);
    if (c.list) {
        json_object *report = json_object_new_object();
        json_object_object_add(report, "findings", c.list);
        cli_print_json(report);
    } else if (status == CLI_OK) {
        fputs("no findings\n", stderr);
    }
    return status;
}

static const cli_flag flags[] = {{"json", nullptr, "write the findings to standard output as JSON"}, {0}};

const cli_command cli_check_command = {
    .name = "check",
    .summary = "Run a shader and report its undefined behaviour",
    .operands = "SHADER | JOB.amber...",
    .details =
        "Takes the inputs of run. Reports accesses out of bounds, data races, reads of uninitialized\n"
        "memory, barriers that only some invocations reach, and undefined operations, each once with a\n"
        "count. The status is 1 when there are findings.",
    .example = "lanewise check reduce.comp --groups 64 --buffer 0=in.npy --buffer 1=f32x64",
    .flags = {cli_shader_flags, cli_input_flags, cli_output_flags, cli_engine_flags, flags},
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .run = run,
};
