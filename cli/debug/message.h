#ifndef CLI_DEBUG_MESSAGE_H
#define CLI_DEBUG_MESSAGE_H

#include "lanewise.h"

#include <stdio.h>
#include <string.h>

/* A print need not end its line. */
static inline void cli_put_message(FILE *out, const lw_message *message)
{
    size_t length = strlen(message->text);
    fprintf(out, "%s%s", message->text, length && message->text[length - 1] == '\n' ? "" : "\n");
}

#endif
