/* Prints and aborts. Prints wait for the end of the dispatch and are sorted by invocation, so that their
 * order depends on neither the threads nor the gang width. */
#include "runtime/debug/state.h"

#include "frontend/debug/diagnostic.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_PRINT_BYTES = 64 << 20 };

static int compare_invocations(lw_invocation a, lw_invocation b)
{
    for (int axis = 2; axis >= 0; axis--)
        if (a.group[axis] != b.group[axis])
            return a.group[axis] < b.group[axis] ? -1 : 1;
    return (int)a.index - (int)b.index;
}

static int compare_prints(const void *left, const void *right)
{
    const lw_printed *a = left, *b = right;
    int order = compare_invocations(a->by, b->by);
    return order ? order : (int)a->sequence - (int)b->sequence;
}

void lw_record_prints(lw_debug *debug, const lw_hook_call *call)
{
    lw_foreach_lane (lane, call->mask) {
        if (debug->print_bytes >= MAX_PRINT_BYTES) {
            debug->prints_dropped++;
            continue;
        }
        lw_text *text = lw_start_line(debug);
        lw_append_formatted(text, call, lane);
        lw_printed print = {lw_invocation_at(call, lane), debug->prints.count,
                            lw_copy(&debug->arena, text->chars, text->length + 1)};
        LW_PUSH(&debug->arena, debug->prints, print);
        debug->print_bytes += text->length + sizeof print;
    }
}

void lw_deliver_prints(lw_debug *debug)
{
    if (!debug->prints.count)
        return;
    qsort(debug->prints.items, debug->prints.count, sizeof(lw_printed), compare_prints);
    for (uint32_t i = 0; i < debug->prints.count; i++)
        lw_deliver(debug, (lw_message){.kind = LW_MESSAGE_PRINT, .text = debug->prints.items[i].text});
    if (debug->prints_dropped) {
        const char *text =
            lw_printf(&debug->arena, "(%llu more prints were dropped: a dispatch keeps %d MiB)\n",
                      (unsigned long long)debug->prints_dropped, MAX_PRINT_BYTES >> 20);
        lw_deliver(debug, (lw_message){.kind = LW_MESSAGE_PRINT, .text = text});
    }
    if (!debug->params.on_message)
        fflush(stdout);
}

/* Of the invocations that abort before the dispatch has stopped, the lowest is reported. */
void lw_record_abort(lw_debug *debug, const lw_hook_call *call)
{
    lw_foreach_lane (lane, call->mask) {
        lw_invocation who = lw_invocation_at(call, lane);
        if (debug->status != LW_OK && compare_invocations(who, debug->aborter) >= 0)
            continue;
        lw_text *text = lw_start_line(debug);
        if (call->site->kind == LW_SITE_UNREACHABLE) {
            lw_append(text, "the shader reached OpUnreachable");
        } else {
            lw_text said = {.arena = &debug->arena};
            lw_append_formatted(&said, call, lane);
            while (said.length && said.chars[said.length - 1] == '\n')
                said.length--;
            lw_append(text, "shader %s%s", call->site->name ? call->site->name : "abort",
                      said.length ? ": " : "");
            /* Leave room for the backtrace. */
            lw_append(text, "%.*s", (int)LW_MIN(said.length, LW_ERROR_BYTES / 4),
                      said.length ? said.chars : "");
        }
        lw_append(text, "\n");
        lw_append_backtrace(text, call->site->loc, lw_describe_invocation(debug, who));
        snprintf(debug->message, sizeof debug->message, "%.*s", (int)text->length - 1, text->chars);
        debug->status = LW_ABORTED;
        debug->aborter = who;
    }
}
