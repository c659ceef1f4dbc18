/* The settings of one command, and the Lanewise context that serves it. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "cli/job/job.h"

/* Every context, kernel and dispatch starts as a copy of these, and the job fills in the rest. */
typedef struct cli_settings {
    lw_context_params context;
    lw_kernel_params kernel;
    lw_dispatch_params dispatch; /* its report, if any, receives the sum over all dispatches */
    FILE *results;               /* for --print and the scripts' verdicts; stdout unless changed */
} cli_settings;

/* --threads, --plain, --gang-width, --subgroup-size, --timeout, --no-cache. */
extern const cli_flag cli_engine_flags[];
cli_status cli_settings_read(const cli_args *args, cli_settings *out);

typedef struct cli_session {
    cli_settings settings;
    lw_context *context;
} cli_session;

/* The session lasts as long as the pool. While it does, Ctrl-C cancels its dispatches. */
cli_status cli_session_open(cli_pool *pool, const cli_settings *settings, cli_session *out);
/* The arguments for lw_kernel_create that make this pipeline. */
lw_kernel_params cli_kernel_params(const cli_session *session, const cli_pipeline *pipeline);
/* lw_dispatch, unless Ctrl-C was pressed. */
cli_status cli_dispatch(lw_kernel *kernel, const lw_dispatch_params *params);
bool cli_interrupted(void);

void cli_message_print(const lw_message *message, FILE *out);
/* An `on_message` for commands whose own report goes to stdout. */
void cli_message_to_stderr(void *user, const lw_message *message);

#endif
