#include "cli/execute/session.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

const cli_flag cli_engine_flags[] = {
    {"threads", "N", "how many threads run workgroups (default: all cores)"},
    {"subgroup-size", "N", "4, 8, 16, 32 or 64 (default: 32)"},
    {"gang-width", "N", "how many invocations run in lockstep, from 4 to 64 (default: by kernel)"},
    {"plain", nullptr, "the reference mode: no optimization, every barrier on fibers"},
    {"timeout", "SECONDS", "stop a dispatch that takes longer"},
    {"no-cache", nullptr, "neither read nor write the code cache"},
    {0},
};

static cli_status read_width(const cli_args *args, const char *name, uint32_t *out)
{
    CLI_TRY(cli_arg_integer(args, name, LW_MIN_SUBGROUP_SIZE, LW_MAX_SUBGROUP_SIZE, out));
    return *out & (*out - 1) ? CLI_REFUSE("--%s: %u is not a power of two", name, *out) : CLI_OK;
}

cli_status cli_settings_read(const cli_args *args, cli_settings *out)
{
    *out = (cli_settings){.context.no_cache = cli_arg(args, "no-cache"),
                          .kernel.plain = cli_arg(args, "plain"),
                          .results = stdout};
    double timeout = 0;
    CLI_TRY(cli_arg_integer(args, "threads", 1, MAX_THREADS, &out->context.threads));
    CLI_TRY(read_width(args, "subgroup-size", &out->kernel.subgroup_size));
    CLI_TRY(read_width(args, "gang-width", &out->kernel.gang_width));
    CLI_TRY(cli_arg_real(args, "timeout", &timeout));
    out->dispatch.timeout_ms = (uint32_t)fmin(ceil(timeout * 1000), UINT32_MAX);
    return CLI_OK;
}

static _Atomic(lw_context *) context_to_cancel;
static atomic_int running_dispatches;
static atomic_bool interrupted;

/* A cancelled dispatch still delivers what the shader printed. At any other time, and at the second
 * Ctrl-C, the signal ends the program as usual. */
static void on_interrupt(int signal_number)
{
    interrupted = true;
    if (running_dispatches)
        lw_cancel(context_to_cancel);
    else
        raise(signal_number);
}

bool cli_interrupted(void)
{
    return interrupted;
}

cli_status cli_dispatch(lw_kernel *kernel, const lw_dispatch_params *params)
{
    running_dispatches++;
    lw_status status = interrupted ? LW_CANCELLED : lw_dispatch(kernel, params);
    running_dispatches--;
    return interrupted ? CLI_FAIL(CLI_FAILED, "interrupted") : cli_from_library(status);
}

static void close_session(void *object, size_t size)
{
    (void)size;
    lw_context *context = object;
    lw_context_destroy(&context);
}

cli_status cli_session_open(cli_pool *pool, const cli_settings *settings, cli_session *out)
{
    *out = (cli_session){.settings = *settings};
    CLI_TRY(cli_from_library(lw_context_create(&settings->context, &out->context)));
    cli_pool_own(pool, out->context, 0, close_session);
    context_to_cancel = out->context;

    struct sigaction old, action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    if (sigaction(SIGINT, nullptr, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(SIGINT, &action, nullptr);
    return CLI_OK;
}

lw_kernel_params cli_kernel_params(const cli_session *session, const cli_pipeline *pipeline)
{
    return cli_pipeline_params(pipeline, &session->settings.kernel);
}

void cli_message_print(const lw_message *message, FILE *out)
{
    size_t length = strlen(message->text);
    fprintf(out, "%s%s", message->text, length && message->text[length - 1] == '\n' ? "" : "\n");
}

void cli_message_to_stderr(void *user, const lw_message *message)
{
    (void)user;
    cli_message_print(message, stderr);
}
