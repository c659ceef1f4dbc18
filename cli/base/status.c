#include "cli/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static thread_local char message[16384];

void cli_set_message(const char *format, ...)
{
    char text[sizeof message];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    size_t length = strlen(text);
    while (length && text[length - 1] == '\n')
        length--;
    memcpy(message, text, length);
    message[length] = 0;
}

const char *cli_message(void)
{
    return message;
}

cli_status cli_in(const char *where, cli_status status)
{
    if (status != CLI_OK && *message)
        cli_set_message("%s: %s", where, message);
    return status;
}

cli_status cli_from_library(lw_status status)
{
    switch (status) {
    case LW_OK:
        return CLI_OK;
    case LW_INVALID:
        return CLI_REFUSE("%s", lw_last_error());
    case LW_UNSUPPORTED:
        return CLI_FAIL(CLI_UNSUPPORTED, "%s", lw_last_error());
    default:
        return CLI_FAIL(CLI_FAILED, "%s", lw_last_error());
    }
}
