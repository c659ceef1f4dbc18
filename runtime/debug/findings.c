#include "runtime/debug/findings.h"

#include "frontend/debug/diagnostic.h"

#include <string.h>

enum { KIND_COUNT = LW_FINDING_UNDEFINED + 1 };

typedef struct lw_findings {
    lw_record *(*by_site)[KIND_COUNT];
    LW_LIST(lw_record *) in_order;
} lw_findings;

lw_record *lw_finding_at(const lw_debug *debug, uint32_t site, lw_finding_kind kind)
{
    return debug->findings ? debug->findings->by_site[site][kind] : nullptr;
}

static bool same_instruction(const lw_loc *a, const lw_loc *b)
{
    return a && b && a->word == b->word && (a->caller == b->caller || same_instruction(a->caller, b->caller));
}

/* One SPIR-V instruction, such as the load of a struct, may have several sites. They share a record. */
static lw_record *adopt_record(lw_debug *debug, uint32_t site, lw_finding_kind kind)
{
    for (uint32_t i = 0; i < lw_count_findings(debug); i++) {
        lw_record *record = debug->findings->in_order.items[i];
        if (record->finding.kind == kind &&
            same_instruction(record->first.loc, debug->params.program->sites[site].loc))
            return debug->findings->by_site[site][kind] = record;
    }
    return nullptr;
}

lw_record *lw_count_finding(lw_debug *debug, uint32_t site, lw_finding_kind kind, uint64_t count)
{
    lw_record *record = lw_finding_at(debug, site, kind);
    record = record ? record : adopt_record(debug, site, kind);
    if (record) {
        record->finding.count += count;
        return nullptr;
    }
    if (!debug->findings) {
        lw_findings *findings = LW_NEW(&debug->arena, lw_findings, 1);
        findings->by_site =
            lw_alloc(&debug->arena, debug->params.program->site_count, sizeof *findings->by_site);
        debug->findings = findings;
    }
    record = LW_NEW(&debug->arena, lw_record, 1);
    *record = (lw_record){.finding = {.kind = kind, .summary = "", .set = -1, .binding = -1, .count = count},
                          .site = site,
                          .first = {.loc = debug->params.program->sites[site].loc, .verb = "by"}};
    LW_PUSH(&debug->arena, debug->findings->in_order, record);
    return debug->findings->by_site[site][kind] = record;
}

uint32_t lw_count_findings(const lw_debug *debug)
{
    return debug->findings ? debug->findings->in_order.count : 0;
}

static lw_event append_witness(lw_debug *debug, lw_text *text, const lw_witness *witness)
{
    lw_append_backtrace(
        text, witness->loc,
        lw_printf(&debug->arena, "%s %s", witness->verb, lw_describe_invocation(debug, witness->who)));

    lw_event event = {0};
    memcpy(event.group, witness->who.group, sizeof event.group);
    lw_local_id(debug, witness->who.index, event.local);
    LW_LIST(lw_frame) frames = {0};
    for (const lw_loc *at = witness->loc; at; at = at->caller)
        LW_PUSH(&debug->arena, frames, at->frame);
    event.frames = frames.items;
    event.frame_count = frames.count;
    return event;
}

/* A program may dispatch a kernel thousands of times. Its terminal gets each finding once. */
static bool shown_before(const lw_debug *debug, const lw_record *record)
{
    lw_probe *probe = (lw_probe *)debug->params.program->sites[record->site].payload;
    uint32_t bit = 1u << record->finding.kind;
    return !debug->params.on_message && (atomic_fetch_or(&probe->shown, bit) & bit);
}

/* A read that races with the write it was meant to follow may well come first. The race is the fault. */
static bool follows_from_race(const lw_debug *debug, const lw_record *read)
{
    for (uint32_t i = 0; read->finding.kind == LW_FINDING_UNINITIALIZED && i < lw_count_findings(debug);
         i++) {
        const lw_record *race = debug->findings->in_order.items[i];
        if (race->finding.kind == LW_FINDING_RACE && (same_instruction(race->first.loc, read->first.loc) ||
                                                      same_instruction(race->second.loc, read->first.loc)))
            return true;
    }
    return false;
}

static void drop_consequences(lw_debug *debug)
{
    lw_record **kept = LW_NEW(&debug->arena, lw_record *, lw_count_findings(debug));
    uint32_t count = 0;
    for (uint32_t i = 0; i < lw_count_findings(debug); i++)
        if (!follows_from_race(debug, debug->findings->in_order.items[i]))
            kept[count++] = debug->findings->in_order.items[i];
    debug->findings->in_order.items = kept;
    debug->findings->in_order.count = debug->findings->in_order.capacity = count;
}

void lw_deliver_findings(lw_debug *debug)
{
    if (debug->findings)
        drop_consequences(debug);
    for (uint32_t i = 0; i < lw_count_findings(debug); i++) {
        lw_record *record = debug->findings->in_order.items[i];
        if (shown_before(debug, record))
            continue;
        lw_finding *finding = &record->finding;
        lw_text *text = lw_start_line(debug);
        lw_append(text, "error: ");
        lw_append_shown(text, finding->summary, strlen(finding->summary));
        lw_append(text, "\n");
        finding->event = append_witness(debug, text, &record->first);
        if (record->second.verb) {
            lw_append(text, "note: %s\n", record->second_title);
            finding->other = append_witness(debug, text, &record->second);
        }
        if (finding->count > 1)
            lw_append(text, "note: this happened %llu times; the first is shown\n",
                      (unsigned long long)finding->count);
        if (record->help)
            lw_append(text, "help: %s\n", record->help);
        lw_deliver(debug, (lw_message){LW_MESSAGE_FINDING, text->chars, finding});
    }
}

/* ---- Naming memory ---- */

static lw_range descriptor_range(const lw_descriptor *descriptor)
{
    if (descriptor->image && descriptor->image->data)
        return (lw_range){descriptor->image->data, descriptor->image->size};
    return (lw_range){descriptor->data, descriptor->size};
}

/* Which descriptor of a binding starts at `base`, or -1. */
static int64_t find_descriptor(const lw_slot *slot, uint64_t base)
{
    for (uint64_t i = 0; i < slot->count; i++)
        if ((uintptr_t)descriptor_range(&slot->array[i]).data == base)
            return (int64_t)i;
    return -1;
}

static const char *describe_binding(lw_debug *debug, uint32_t index, uint64_t base, lw_finding *finding)
{
    const lw_binding_info *info = &debug->params.program->reflection.bindings[index];
    finding->set = (int32_t)info->set;
    finding->binding = (int32_t)info->binding;
    finding->object = *info->name ? info->name : *info->block_name ? info->block_name : nullptr;

    lw_text place = {.arena = &debug->arena};
    lw_append(&place, "set %u, binding %u", info->set, info->binding);
    int64_t element = info->count == 1 ? -1 : find_descriptor(&debug->params.launch->slots[index], base);
    if (element >= 0)
        lw_append(&place, ", descriptor %lld", (long long)element);
    return finding->object ? lw_printf(&debug->arena, "`%s` (%s)", finding->object, place.chars)
                           : place.chars;
}

const char *lw_describe_memory(lw_debug *debug, const lw_hook_call *call, uint64_t lane, lw_finding *finding)
{
    const lw_probe *probe = call->site->payload;
    const lw_launch *launch = debug->params.launch;
    uint64_t base = lw_operand(call, LW_PROBE_BASE, lane), object = lw_operand(call, LW_PROBE_OBJECT, lane);
    finding->offset = lw_operand(call, LW_PROBE_OFFSET, lane);
    finding->size = probe->bytes;

    if (probe->access.binding > 0)
        return describe_binding(debug, (uint32_t)probe->access.binding - 1, base, finding);
    const char *name = object < probe->object_count ? probe->objects[object].name : nullptr;
    const char *space = probe->access.space == LW_SPACE_SHARED ? "shared" : "private";
    if (name && *name) {
        finding->object = name;
        return lw_printf(&debug->arena, "`%s` (%s memory)", name, space);
    }
    if (object < probe->object_count || probe->access.space >= LW_SPACE_SHARED)
        return lw_printf(&debug->arena, "a %s variable", space);
    if (base == (uintptr_t)launch->push)
        return "the push constants";
    for (uint32_t i = 0; base && i < debug->params.program->reflection.binding_count; i++)
        if (!debug->params.program->uses_addresses && find_descriptor(&launch->slots[i], base) >= 0)
            return describe_binding(debug, i, base, finding);
    for (uint64_t slot = 1; base && slot < launch->address_count; slot++)
        if ((uintptr_t)launch->addresses[slot].data == base)
            return lw_printf(&debug->arena, "the buffer at device address 0x%llx",
                             (unsigned long long)slot << LW_ADDRESS_SHIFT);
    return base ? "a buffer" : "a null or stale pointer";
}
