#include "runtime/debug/state.h"

#include <stdio.h>
#include <string.h>

void lw_local_id(const lw_debug *debug, uint32_t index, uint32_t local[3])
{
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = LW_MAX(1, debug->params.program->reflection.group_size[axis]);
        local[axis] = index % size;
        index /= size;
    }
}

const char *lw_describe_invocation(lw_debug *debug, lw_invocation who)
{
    uint32_t local[3];
    lw_local_id(debug, who.index, local);
    return lw_printf(&debug->arena, "invocation (%u, %u, %u) of workgroup (%u, %u, %u)", local[0], local[1],
                     local[2], who.group[0], who.group[1], who.group[2]);
}

lw_text *lw_start_line(lw_debug *debug)
{
    debug->line.length = 0;
    lw_append(&debug->line, "%s", "");
    return &debug->line;
}

void lw_deliver(lw_debug *debug, lw_message message)
{
    if (debug->params.on_message) {
        debug->params.on_message(debug->params.user, &message);
        return;
    }
    size_t length = strlen(message.text);
    bool ends_line = length && message.text[length - 1] == '\n';
    fprintf(message.kind == LW_MESSAGE_PRINT ? stdout : stderr, "%s%s", message.text,
            ends_line && message.kind != LW_MESSAGE_FINDING ? "" : "\n");
}
