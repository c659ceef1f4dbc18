/* Data races, and reads of shared memory that nothing wrote. */
#include "runtime/debug/checker.h"

/* One hook's accesses. */
typedef struct sweep {
    lw_checker *checker;
    const lw_hook_call *call;
    const lw_domain *domain;
    lw_stamp horizon; /* older stamps are none, or an earlier workgroup's in shared memory */
    lw_stamp rival;   /* what the lane's access races with */
    bool unwritten;   /* it met a byte that has no write */
} sweep;

static inline bool in_conflict(const lw_order *order, lw_stamp earlier, lw_stamp stamp)
{
    if (!((earlier | stamp) & LW_STAMP_WRITES))
        return false;
    if (!(earlier & stamp & LW_STAMP_ATOMIC))
        return true;
    return ((earlier | stamp) & LW_STAMP_NARROW) && lw_stamp_time(earlier) < order->group_start;
}

static inline void compare(sweep *s, lw_stamp earlier, lw_stamp stamp)
{
    const lw_order *order = &s->checker->order;
    if (earlier >= s->horizon && in_conflict(order, earlier, stamp) &&
        !lw_happens_before(order, s->domain, earlier, lw_stamp_index(stamp)))
        s->rival = earlier;
}

static inline bool superseded(const sweep *s, lw_stamp earlier, lw_stamp stamp)
{
    return earlier < s->horizon ||
           lw_happens_before(&s->checker->order, s->domain, earlier, lw_stamp_index(stamp));
}

static inline bool is_plain_write(lw_stamp stamp)
{
    return (stamp & (LW_STAMP_WRITES | LW_STAMP_ATOMIC)) == LW_STAMP_WRITES;
}

static inline void touch_cell(sweep *s, const lw_page *page, uint64_t cell, lw_stamp stamp)
{
    lw_stamp *write = &page->writes[cell];
    compare(s, *write, stamp);
    if (is_plain_write(stamp)) {
        *write = stamp;
        if (page->visits) {
            compare(s, page->visits[cell].oldest, stamp);
            compare(s, page->visits[cell].newest, stamp);
            page->visits[cell] = (lw_visits){0};
        }
        return;
    }
    if (*write < s->horizon) {
        s->unwritten = true;
        *write = stamp & LW_STAMP_WRITES ? stamp : 0;
    }
    lw_visits *visits = &page->visits[cell];
    if ((stamp | visits->oldest | visits->newest) & LW_STAMP_WRITES) {
        compare(s, visits->oldest, stamp);
        compare(s, visits->newest, stamp);
        /* An invocation that reads back its own atomic must not hide it from the others' reads. */
        if ((visits->newest & ~stamp & LW_STAMP_WRITES) && visits->newest >= s->horizon &&
            !(visits->oldest & LW_STAMP_WRITES))
            visits->oldest = visits->newest;
    }
    if (superseded(s, visits->oldest, stamp) && !superseded(s, visits->newest, stamp))
        visits->oldest = visits->newest;
    visits->newest = stamp;
}

static const char *verb(lw_stamp stamp)
{
    if (stamp & LW_STAMP_ATOMIC)
        return stamp & LW_STAMP_WRITES ? "atomically written by" : "atomically read by";
    return stamp & LW_STAMP_WRITES ? "written by" : "read by";
}

static const char *advice(const sweep *s, lw_stamp stamp)
{
    const lw_order *order = &s->checker->order;
    if (stamp & s->rival & LW_STAMP_ATOMIC)
        return "atomics of different workgroups need the device or queue family scope";
    if (lw_stamp_site(stamp) == lw_stamp_site(s->rival))
        return "give each invocation a place of its own, let only one write, or use atomics";
    if (lw_stamp_time(s->rival) < order->group_start)
        return "only atomics that release and acquire, or separate dispatches, order workgroups";
    if (s->domain == &order->domains[LW_DOMAIN_BUFFERS])
        return "a barrier orders buffers only with a fence for them, as in memoryBarrierBuffer(); barrier();";
    return "put a barrier between the two, or make both atomic";
}

static void report_race(const sweep *s, uint64_t lane, lw_stamp stamp)
{
    lw_debug *debug = s->checker->debug;
    uint32_t site = s->call->number, other_site = lw_stamp_site(s->rival);
    /* Two sites race in either order, and that is one fault. */
    const lw_record *mirror = lw_finding_at(debug, other_site, LW_FINDING_RACE);
    lw_record *record =
        lw_count_finding(debug, mirror && mirror->other_site == site ? other_site : site, LW_FINDING_RACE, 1);
    if (!record)
        return;
    const char *memory = lw_describe_memory(debug, s->call, lane, &record->finding);
    record->finding.summary =
        lw_printf(&debug->arena, "data race: %u-byte %s at offset %llu of %s", (unsigned)record->finding.size,
                  lw_access_name(s->call->site->payload), (unsigned long long)record->finding.offset, memory);
    record->first.who = lw_invocation_at(s->call, lane);
    record->first.verb = verb(stamp);
    const uint32_t *group = lw_order_group_at(&s->checker->order, lw_stamp_time(s->rival))->id;
    record->other_site = other_site;
    record->second_title = "nothing orders it with this access";
    record->second = (lw_witness){debug->params.program->sites[other_site].loc,
                                  {{group[0], group[1], group[2]}, lw_stamp_index(s->rival)},
                                  verb(s->rival)};
    record->help = advice(s, stamp);
}

static void report_unwritten(const sweep *s, uint64_t lane)
{
    lw_debug *debug = s->checker->debug;
    const lw_probe *probe = s->call->site->payload;
    uint64_t object = lw_operand(s->call, LW_PROBE_OBJECT, lane);
    if (object >= probe->object_count || probe->objects[object].zeroed)
        return;
    lw_record *record = lw_count_finding(debug, s->call->number, LW_FINDING_UNINITIALIZED, 1);
    if (!record)
        return;
    const char *memory = lw_describe_memory(debug, s->call, lane, &record->finding);
    record->finding.summary =
        lw_printf(&debug->arena, "read of uninitialized memory: %u-byte %s at offset %llu of %s",
                  probe->bytes, lw_access_name(probe), (unsigned long long)record->finding.offset, memory);
    record->first.who = lw_invocation_at(s->call, lane);
    record->first.verb = "read by";
}

typedef struct past {
    lw_stamp horizon, group_start, last_barrier;
} past;

static inline bool follows(past known, lw_stamp earlier, lw_stamp stamp)
{
    return earlier < known.horizon ||
           (earlier >= known.group_start &&
            (earlier < known.last_barrier || lw_stamp_index(earlier) == lw_stamp_index(stamp)));
}

/* Most accesses are plain, take one cell, and meet only what is their invocation's own or older than the last
 * barrier. This does what touch_cell would for those, with all it needs in registers. It returns the lanes
 * from the first that is not so simple. */
[[gnu::always_inline]] static inline uint64_t sweep_simple(const sweep *s, uint64_t lanes, uint32_t bytes,
                                                           lw_stamp lane_zero, bool writes)
{
    const lw_order *order = &s->checker->order;
    lw_shadow *shadow = &s->checker->shadows[s->domain - order->domains];
    const uint64_t *bases = s->call->values + LW_PROBE_BASE * s->call->width;
    const uint64_t *offsets = s->call->values + LW_PROBE_OFFSET * s->call->width;
    const lw_stamp start = order->group_start << LW_STAMP_TIME_SHIFT;
    const past known = {s->horizon, start, s->domain->group_time << LW_STAMP_TIME_SHIFT};
    const lw_stamp least_write =
        s->horizon == start && !writes ? start : 0; /* or shared memory is unwritten */
    const unsigned cell_shift = (unsigned)__builtin_ctz(bytes);

    lw_page page = {0};
    uint64_t page_number = UINT64_MAX, previous = 0, repeated = 0;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        uint64_t address = bases[lane] + offsets[lane];
        /* A cell has room for two readers. */
        if (!writes && address == repeated)
            continue;
        repeated = address == previous ? address : 0;
        previous = address;
        if (address & (bytes - 1))
            break;
        if (address >> LW_PAGE_SHIFT != page_number) {
            page_number = address >> LW_PAGE_SHIFT;
            page = *lw_shadow_page(shadow, &s->checker->debug->trap, page_number, cell_shift, !writes);
            if (page.cell_shift != cell_shift)
                break;
        }
        uint64_t cell = address % LW_PAGE_BYTES >> cell_shift;
        lw_stamp stamp = lane_zero + lane, write = page.writes[cell];
        lw_visits visits = writes && !page.visits ? (lw_visits){0} : page.visits[cell];
        if (!follows(known, write, stamp) || write < least_write)
            break;
        if (writes) {
            if (!follows(known, visits.oldest, stamp) || !follows(known, visits.newest, stamp))
                break;
            page.writes[cell] = stamp;
            if (page.visits)
                page.visits[cell] = (lw_visits){0};
        } else {
            if ((visits.oldest | visits.newest) & LW_STAMP_WRITES)
                break;
            page.visits[cell].newest = stamp;
            if (follows(known, visits.oldest, stamp) && !follows(known, visits.newest, stamp))
                page.visits[cell].oldest = visits.newest;
        }
    }
    return lanes;
}

void lw_check_races(lw_checker *checker, const lw_hook_call *call, uint64_t lanes, uint32_t bytes)
{
    const lw_probe *probe = call->site->payload;
    lw_access access = probe->access;
    lw_order *order = &checker->order;
    lw_domain_kind kind = access.space == LW_SPACE_SHARED ? LW_DOMAIN_SHARED : LW_DOMAIN_BUFFERS;
    bool reads = probe->op != LW_OP_store, writes = probe->op != LW_OP_load;
    bool atomic = probe->op == LW_OP_atomic || (access.flags & LW_ACCESS_ATOMIC);
    lw_stamp what = (lw_stamp)call->number << LW_STAMP_SITE_SHIFT | (writes ? LW_STAMP_WRITES : 0) |
                    (atomic ? LW_STAMP_ATOMIC : 0) |
                    (atomic && access.scope < LW_SCOPE_DEVICE ? LW_STAMP_NARROW : 0);
    sweep s = {checker, call, &order->domains[kind],
               .horizon = kind == LW_DOMAIN_SHARED ? order->group_start << LW_STAMP_TIME_SHIFT : 1};
    uint32_t first = lw_invocation_at(call, lw_first_lane(call)).index - (uint32_t)lw_first_lane(call);
    lw_order_touch(order, kind, first >> order->subgroup_shift, lanes);

    bool only_barriers = !s.domain->has_knowledge &&
                         s.domain->subgroups[first >> order->subgroup_shift].time <= s.domain->group_time;
    if (!atomic && only_barriers && !(bytes & (bytes - 1)) && bytes <= 1 << LW_WIDEST_CELL_SHIFT) {
        lw_stamp lane_zero = order->now << LW_STAMP_TIME_SHIFT | what | first;
        lanes = writes ? sweep_simple(&s, lanes, bytes, lane_zero, true)
                       : sweep_simple(&s, lanes, bytes, lane_zero, false);
    }

    const lw_page *page = nullptr;
    uint64_t page_number = 0, previous = 0, repeated = 0;
    lw_foreach_lane (lane, lanes) {
        uint64_t address = lw_operand(call, LW_PROBE_BASE, lane) + lw_operand(call, LW_PROBE_OFFSET, lane);
        uint32_t index = first + (uint32_t)lane;
        if (address == repeated)
            continue;
        if (atomic && reads)
            lw_order_observe(order, access, address, index);

        lw_stamp stamp = order->now << LW_STAMP_TIME_SHIFT | what | index;
        unsigned cell_shift = (unsigned)__builtin_ctzll(address | bytes | 1u << LW_WIDEST_CELL_SHIFT);
        for (uint64_t at = address; at < address + bytes; at += UINT64_C(1) << page->cell_shift) {
            if (!page || at >> LW_PAGE_SHIFT != page_number || cell_shift < page->cell_shift) {
                page_number = at >> LW_PAGE_SHIFT;
                page = lw_shadow_page(&checker->shadows[kind], &checker->debug->trap, page_number, cell_shift,
                                      !is_plain_write(what));
            }
            touch_cell(&s, page, (at % LW_PAGE_BYTES) >> page->cell_shift, stamp);
        }

        if (s.rival)
            report_race(&s, lane, stamp);
        if (s.unwritten && kind == LW_DOMAIN_SHARED && reads && !probe->overwrites)
            report_unwritten(&s, lane);
        /* Once two lanes have read a place without a finding, further ones add nothing. */
        bool idle = only_barriers && !writes && !atomic && !s.rival && !s.unwritten;
        repeated = idle && address == previous ? address : 0;
        previous = idle ? address : 0;
        s.rival = 0;
        s.unwritten = false;
        if (atomic && writes)
            lw_order_publish(order, access, address, index, reads);
    }
}
