/* The commands, in the order of the help. Row `name` is the cli_command `cli_name_command`. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/execute/session.h"

#define CLI_COMMANDS(X) X(run) X(bench) X(diff) X(check) X(trace) X(dump) X(info) X(call) X(exec)

#define CLI_DECLARE_COMMAND(name) extern const cli_command cli_##name##_command;
CLI_COMMANDS(CLI_DECLARE_COMMAND)

/* All that `run` does with its operands: a shader with its flags, or scripts and folders of them. It
 * calls given->context.on_message from this thread alone. */
cli_status cli_run_operands(const cli_args *args, const cli_settings *given);

#endif
