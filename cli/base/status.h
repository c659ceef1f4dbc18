/* How the program's functions fail: a status, and a message kept for whoever reports it. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

#include "lanewise.h"

/* In rising order of severity. The first three are also exit statuses; the last exits with 2. */
typedef enum cli_status {
    CLI_OK,
    CLI_FAILED, /* the shader ran, and something failed or differed */
    CLI_BAD_INPUT,
    CLI_UNSUPPORTED,
} cli_status;

#define CLI_COUNT(array) (sizeof(array) / sizeof *(array))

/* Replaces this thread's message. The arguments may include cli_message(), to add context to it. */
[[gnu::format(printf, 1, 2)]] void cli_set_message(const char *format, ...);
const char *cli_message(void);

#define CLI_FAIL(status, ...) (cli_set_message(__VA_ARGS__), (status))
#define CLI_REFUSE(...) CLI_FAIL(CLI_BAD_INPUT, __VA_ARGS__)
/* For a command that has already printed why it fails. */
#define CLI_REPORTED(status) CLI_FAIL(status, "%s", "")

#define CLI_TRY(call)                                                                                        \
    do {                                                                                                     \
        cli_status tried_ = (call);                                                                          \
        if (tried_ != CLI_OK)                                                                                \
            return tried_;                                                                                   \
    } while (0)

/* Puts "`where`: " before the message of a failure. Returns `status`. */
cli_status cli_in(const char *where, cli_status status);
/* Takes over the library's status and message. */
cli_status cli_from_library(lw_status status);

#endif
