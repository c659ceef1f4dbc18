/* Serves the checker's hooks. races.c has those that need shadow memory. */
#include "runtime/debug/checker.h"

#include <string.h>

static lw_checker *create(lw_debug *debug)
{
    const uint32_t *size = debug->params.program->reflection.group_size;
    lw_checker *checker = LW_NEW(&debug->arena, lw_checker, 1);
    checker->debug = debug;
    lw_order_init(&checker->order, &debug->arena, LW_MAX(1, size[0] * size[1] * size[2]),
                  debug->params.gang_width);
    return checker;
}

void lw_check_free(lw_debug *debug)
{
    if (!debug->checker)
        return;
    for (int kind = 0; kind < LW_DOMAIN_COUNT; kind++)
        lw_shadow_free(&debug->checker->shadows[kind]);
    lw_table_free(&debug->checker->order.locations);
    debug->checker = nullptr;
}

static const uint32_t *running_group(const lw_order *order)
{
    return order->groups.items[order->groups.count - 1].id;
}

/* ---- Barriers ---- */

static void report_divergence(lw_checker *checker)
{
    const lw_order *order = &checker->order;
    const lw_arrivals *arrivals = &checker->arrivals;
    lw_debug *debug = checker->debug;
    lw_record *record = lw_count_finding(debug, arrivals->site, LW_FINDING_DIVERGENT_BARRIER, 1);
    if (!record)
        return;
    record->finding.summary =
        lw_printf(&debug->arena, "only %u of the workgroup's %u invocations reach this barrier",
                  arrivals->count, order->size);
    const uint32_t *group = running_group(order);
    record->first.who = (lw_invocation){{group[0], group[1], group[2]}, arrivals->first};
    record->first.verb = "reached by";

    uint32_t subgroup = 0, local[3];
    while (arrivals->here[subgroup] == lw_order_lanes(order, subgroup))
        subgroup++;
    lw_local_id(debug,
                (subgroup << order->subgroup_shift) + (uint32_t)__builtin_ctzll(~arrivals->here[subgroup]),
                local);
    record->help =
        lw_printf(&debug->arena, "invocation (%u, %u, %u) went another way, or had already returned",
                  local[0], local[1], local[2]);
}

/* A barrier that some missed still orders them all, so that one fault gives one finding. */
static void open_barrier(lw_checker *checker)
{
    lw_order *order = &checker->order;
    lw_arrivals *arrivals = &checker->arrivals;
    if (!arrivals->count)
        return;
    if (arrivals->count != order->size)
        report_divergence(checker);
    for (uint32_t i = 0; i < order->subgroup_count; i++)
        arrivals->here[i] = lw_order_lanes(order, i);
    const lw_probe *probe = checker->debug->params.program->sites[arrivals->site].payload;
    lw_order_barrier(order, probe->access, 0, order->subgroup_count, arrivals->here);
    for (uint32_t i = 0; i < order->subgroup_count; i++)
        arrivals->here[i] = arrivals->waiting[i] = 0;
    arrivals->count = 0;
}

static void arrive(lw_checker *checker, const lw_hook_call *call, uint32_t index)
{
    lw_arrivals *arrivals = &checker->arrivals;
    uint32_t subgroup = index >> checker->order.subgroup_shift;
    if (!arrivals->count) {
        arrivals->site = call->number;
        arrivals->first = index;
    }
    arrivals->waiting[subgroup] = true;
    if (call->number == arrivals->site) {
        arrivals->here[subgroup] = call->mask;
        arrivals->count += (uint32_t)__builtin_popcountll(call->mask);
    }
}

void lw_check_finish(lw_debug *debug)
{
    if (debug->checker)
        open_barrier(debug->checker);
}

/* ---- Findings that need no history ---- */

static void report_outside(lw_debug *debug, const lw_hook_call *call, uint64_t lanes)
{
    const lw_probe *probe = call->site->payload;
    lw_record *record = lw_count_finding(debug, call->number, LW_FINDING_OUT_OF_BOUNDS,
                                         (uint64_t)__builtin_popcountll(lanes));
    if (!record)
        return;
    uint64_t lane = (uint64_t)__builtin_ctzll(lanes);
    const char *memory = lw_describe_memory(debug, call, lane, &record->finding);
    record->first.who = lw_invocation_at(call, lane);
    const lw_binding_info *bindings = debug->params.program->reflection.bindings;
    bool is_texel =
        probe->access.binding > 0 && bindings[probe->access.binding - 1].kind > LW_BINDING_UNIFORM_BUFFER;
    bool is_far = record->finding.offset / probe->component_bytes > INT32_MAX;
    /* Coordinates outside an image have no offset, and the reader sends a private struct's bad index far
     * away. */
    if (is_texel || (is_far && probe->access.space == LW_SPACE_PRIVATE)) {
        record->finding.offset = record->finding.size = 0;
        record->finding.summary = lw_printf(&debug->arena, "out of bounds: %s %s %s", lw_access_name(probe),
                                            is_texel ? "of a texel outside" : "outside an array in", memory);
        return;
    }
    record->finding.summary =
        lw_printf(&debug->arena, "out of bounds: %u-byte %s at offset %lld of %s, which has %llu bytes",
                  probe->bytes, lw_access_name(probe), (long long)record->finding.offset, memory,
                  (unsigned long long)lw_operand(call, LW_PROBE_LIMIT, lane));
    if (is_far)
        record->help = "an index may be negative, or have wrapped below zero";
}

static uint64_t bytes_in_range(const lw_hook_call *call, uint64_t lane)
{
    uint64_t offset = lw_operand(call, LW_PROBE_OFFSET, lane), limit = lw_operand(call, LW_PROBE_LIMIT, lane);
    return offset < limit ? limit - offset : 0;
}

static void check_access(lw_checker *checker, const lw_hook_call *call)
{
    const lw_probe *probe = call->site->payload;
    uint64_t outside = 0;
    lw_foreach_lane (lane, call->mask)
        if (bytes_in_range(call, lane) < probe->bytes)
            outside |= UINT64_C(1) << lane;
    if (outside && !(probe->access.flags & LW_ACCESS_QUIET))
        report_outside(checker->debug, call, outside);
    if (!lw_may_race(probe->access))
        return;
    lw_check_races(checker, call, call->mask & ~outside, probe->bytes);
    /* The components below the limit are still loaded or stored. */
    lw_foreach_lane (lane, outside) {
        uint32_t bytes = (uint32_t)bytes_in_range(call, lane);
        if (bytes >= probe->component_bytes)
            lw_check_races(checker, call, UINT64_C(1) << lane, bytes - bytes % probe->component_bytes);
    }
}

static void report_unset(lw_debug *debug, const lw_hook_call *call)
{
    lw_foreach_lane (lane, call->mask) {
        uint64_t number = lw_operand(call, LW_HOOK_VALUES, lane);
        if (number >= debug->params.program->site_count)
            continue;
        lw_record *record = lw_count_finding(debug, (uint32_t)number, LW_FINDING_UNINITIALIZED, 1);
        if (!record)
            continue;
        const char *name = debug->params.program->sites[number].name;
        record->finding.object = name && *name ? name : nullptr;
        record->finding.summary =
            record->finding.object
                ? lw_printf(&debug->arena, "read of uninitialized memory: variable `%s`", name)
                : "read of uninitialized memory: a private variable";
        record->first.who = lw_invocation_at(call, lane);
        record->first.verb = "read by";
        const lw_loc *read = record->first.loc, *use = call->site->loc;
        if (read && use && read->frame.line && read->frame.line == use->frame.line &&
            read->source == use->source)
            continue;
        record->second_title = call->site->text;
        record->second = (lw_witness){use, record->first.who, "by"};
    }
}

static void report_undefined(lw_debug *debug, const lw_hook_call *call)
{
    bool outside = call->site->out_of_bounds;
    lw_record *record =
        lw_count_finding(debug, call->number, outside ? LW_FINDING_OUT_OF_BOUNDS : LW_FINDING_UNDEFINED,
                         (uint64_t)__builtin_popcountll(call->mask));
    if (!record)
        return;
    lw_text summary = {.arena = &debug->arena};
    lw_append(&summary, "%s: ", outside ? "out of bounds" : "undefined operation");
    lw_append_formatted(&summary, call, lw_first_lane(call));
    record->finding.summary = summary.chars;
    record->first.who = lw_invocation_at(call, lw_first_lane(call));
}

void lw_check(lw_debug *debug, const lw_hook_call *call)
{
    if (!debug->checker)
        debug->checker = create(debug);
    lw_checker *checker = debug->checker;
    lw_order *order = &checker->order;

    /* No hook says that a barrier opened or a workgroup ended: the next one to come shows it. */
    lw_invocation who = lw_invocation_at(call, lw_first_lane(call));
    uint32_t subgroup = who.index >> order->subgroup_shift;
    bool new_group = !order->groups.count || memcmp(running_group(order), who.group, sizeof who.group) != 0;
    if (new_group || checker->arrivals.waiting[subgroup])
        open_barrier(checker);
    if (new_group)
        lw_order_start_group(order, who.group);

    const lw_probe *probe = call->site->payload;
    if (probe->kind == LW_PROBE_UNDEFINED)
        report_undefined(debug, call);
    else if (probe->kind == LW_PROBE_ACCESS)
        check_access(checker, call);
    else if (probe->kind == LW_PROBE_UNSET_USE)
        report_unset(debug, call);
    else if (probe->kind == LW_PROBE_FENCE || probe->access.execution < LW_SCOPE_SUBGROUP)
        lw_order_fence(order, probe->access, subgroup, call->mask);
    else if (probe->access.execution == LW_SCOPE_SUBGROUP)
        lw_order_barrier(order, probe->access, subgroup, 1, &call->mask);
    else
        arrive(checker, call, who.index);
}
