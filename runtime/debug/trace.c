/* A line for each instruction that a gang runs. */
#include "runtime/debug/state.h"

#include "frontend/debug/diagnostic.h"
#include "frontend/ir/fold.h"

#include <string.h>

static bool listed(const uint32_t (*list)[3], uint32_t count, const uint32_t id[3])
{
    for (uint32_t i = 0; i < count; i++)
        if (!memcmp(list[i], id, sizeof *list))
            return true;
    return count == 0;
}

static uint64_t chosen_lanes(const lw_debug *debug, const lw_hook_call *call, const lw_trace_filter *filter)
{
    if (!listed(filter->groups, filter->group_count, lw_invocation_at(call, lw_first_lane(call)).group))
        return 0;
    if (!filter->invocation_count)
        return call->mask;
    uint64_t chosen = 0;
    lw_foreach_lane (lane, call->mask) {
        lw_invocation who = lw_invocation_at(call, lane);
        uint32_t global[3];
        lw_local_id(debug, who.index, global);
        for (int axis = 0; axis < 3; axis++)
            global[axis] += who.group[axis] * debug->params.program->reflection.group_size[axis];
        chosen |= (uint64_t)listed(filter->invocations, filter->invocation_count, global) << lane;
    }
    return chosen;
}

static void append_value(lw_text *text, lw_type type, uint64_t bits)
{
    if (type == LW_BOOL)
        lw_append(text, "%s", bits ? "true" : "false");
    else if (lw_is_float(type))
        lw_append(text, "%.*g", type == LW_F32 ? 9 : 17, lw_float_value(type, bits));
    else
        lw_append(text, "%lld", (long long)lw_signed(type, bits));
}

/* One value if the lanes agree, and else a list. */
static void append_lanes(lw_text *text, const lw_hook_call *call, uint64_t lanes, unsigned operand,
                         lw_type type)
{
    uint64_t first = (uint64_t)__builtin_ctzll(lanes);
    bool agree = true;
    lw_foreach_lane (lane, lanes)
        agree &= lw_operand(call, operand, lane) == lw_operand(call, operand, first);
    if (agree) {
        append_value(text, type, lw_operand(call, operand, first));
        return;
    }
    lw_foreach_lane (lane, lanes) {
        lw_append(text, "%s", lane == first ? "[" : " ");
        append_value(text, type, lw_operand(call, operand, lane));
    }
    lw_append(text, "]");
}

void lw_trace(lw_debug *debug, const lw_hook_call *call)
{
    static const lw_trace_filter everything = {0};
    const lw_trace_filter *filter = debug->params.trace ? debug->params.trace : &everything;
    uint64_t lanes = chosen_lanes(debug, call, filter);
    if (!lanes || debug->traced++ % LW_MAX(1, filter->every))
        return;

    lw_invocation who = lw_invocation_at(call, lw_first_lane(call));
    lw_text *text = lw_start_line(debug);
    lw_append_place(text, call->site->loc);
    lw_append(text, ": group %u,%u,%u subgroup %u mask 0x%0*llx  %s", who.group[0], who.group[1],
              who.group[2], who.index / call->width, (int)call->width / 4, (unsigned long long)call->mask,
              call->site->text);

    const lw_probe *probe = call->site->payload;
    lw_append(text, "%s", probe->traced_count || *call->site->name ? "  ;" : "");
    if (*call->site->name) {
        lw_append(text, " `");
        lw_append_shown(text, call->site->name, strlen(call->site->name));
        lw_append(text, "`");
    }
    for (uint32_t i = 0; i < probe->traced_count; i++) {
        lw_traced_value value = probe->traced[i];
        if (value.label)
            lw_append(text, " %s=", value.label);
        else
            lw_append(text, "%s", i && !probe->traced[i - 1].label ? ", " : " => ");
        append_lanes(text, call, lanes, LW_HOOK_VALUES + i, value.type);
    }
    lw_append(text, "\n");
    lw_deliver(debug, (lw_message){.kind = LW_MESSAGE_TRACE, .text = text->chars});
}
