/* Three idioms that GPUs honour count as ordered here, though the model asks for one more fence: a barrier
 * acquires what fences before it released; after it, any invocation may acquire what another's atomic saw;
 * and any may publish what all had released before it. Availability and visibility are not tracked. */
#include "runtime/debug/order.h"

#include "runtime/debug/state.h"

#include <string.h>

/* A clock's key is a workgroup's start and, below it, a local index or one of these. */
enum { KEY_SUBGROUPS = LW_MAX_INVOCATIONS, KEY_GROUP = 2 * LW_MAX_INVOCATIONS - 1 };

/* What an atomic read of an address synchronizes with: from one workgroup, and from any. */
typedef struct location {
    uint64_t near_group;
    lw_clock *near[LW_DOMAIN_COUNT], *far[LW_DOMAIN_COUNT];
} location;

static uint64_t key(uint64_t group_start, uint32_t who)
{
    return group_start * (KEY_GROUP + 1) + who;
}

static uint64_t tick(lw_order *order)
{
    if (++order->now > lw_stamp_time(UINT64_MAX))
        lw_fail(order->pool.arena->trap, LW_OUT_OF_MEMORY, "out of times");
    return order->now;
}

static bool covers(lw_access access, int kind, unsigned direction)
{
    unsigned memory = kind == LW_DOMAIN_SHARED ? LW_ORDERS_SHARED : LW_ORDERS_BUFFERS;
    return access.scope > LW_SCOPE_INVOCATION && (access.flags & memory) && (access.flags & direction);
}

void lw_order_init(lw_order *order, lw_arena *arena, uint32_t group_size, uint32_t subgroup_size)
{
    *order = (lw_order){.pool = {.arena = arena},
                        .size = group_size,
                        .subgroup_count = (group_size + subgroup_size - 1) / subgroup_size,
                        .subgroup_shift = (uint32_t)__builtin_ctz(subgroup_size)};
    for (int kind = 0; kind < LW_DOMAIN_COUNT; kind++) {
        order->domains[kind].subgroups = LW_NEW(arena, lw_subgroup, order->subgroup_count);
        order->domains[kind].agents = LW_NEW(arena, lw_agent, group_size);
    }
}

uint64_t lw_order_lanes(const lw_order *order, uint32_t subgroup)
{
    uint32_t count = LW_MIN(1u << order->subgroup_shift, order->size - (subgroup << order->subgroup_shift));
    return UINT64_MAX >> (64 - count);
}

void lw_order_start_group(lw_order *order, const uint32_t id[3])
{
    if (order->groups.count && !order->group_left_stamps)
        order->groups.count--;
    order->group_left_stamps = false;
    order->group_start = tick(order);
    LW_PUSH(order->pool.arena, order->groups, (lw_group){order->group_start, {id[0], id[1], id[2]}});

    for (lw_domain *domain = order->domains; domain < order->domains + LW_DOMAIN_COUNT; domain++) {
        for (uint32_t i = 0; (domain->has_views || domain->has_knowledge) && i < order->size; i++) {
            lw_agent *agent = &domain->agents[i];
            for (int k = 0; k < LW_KNOWLEDGE_COUNT; k++)
                lw_clock_assign(&order->pool, &agent->knowledge[k], nullptr);
            for (int scope = 0; scope < LW_SCOPE_COUNT; scope++) {
                lw_clock_assign(&order->pool, &agent->released[scope].acquired, nullptr);
                agent->released[scope].time = 0;
            }
        }
        domain->has_views = domain->has_knowledge = false;
        domain->group_time = 0;
        memset(domain->subgroups, 0, order->subgroup_count * sizeof *domain->subgroups);
    }
}

const lw_group *lw_order_group_at(const lw_order *order, uint64_t time)
{
    uint32_t low = 0, high = order->groups.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(order->groups.items[middle].start <= time ? &low : &high) = middle;
    }
    return &order->groups.items[low];
}

bool lw_order_acquired(const lw_order *order, const lw_domain *domain, lw_stamp earlier, uint32_t index)
{
    const lw_clock *clock = domain->agents[index].knowledge[LW_ACQUIRED];
    if (!clock)
        return false;
    uint64_t time = lw_stamp_time(earlier), start = lw_order_group_at(order, time)->start;
    uint32_t other = lw_stamp_index(earlier);
    return time < lw_clock_time(clock, key(start, KEY_GROUP)) ||
           time < lw_clock_time(clock, key(start, other)) ||
           time < lw_clock_time(clock, key(start, KEY_SUBGROUPS + (other >> order->subgroup_shift)));
}

void lw_order_touch(lw_order *order, lw_domain_kind kind, uint32_t subgroup, uint64_t lanes)
{
    order->group_left_stamps |= kind == LW_DOMAIN_BUFFERS;
    for (int scope = 0; scope < LW_SCOPE_COUNT; scope++)
        order->domains[kind].subgroups[subgroup].unreleased[scope] |= lanes;
}

/* ---- Fences ---- */

/* It borrows the clock. */
static lw_view view_now(const lw_order *order, const lw_domain *domain, uint32_t index)
{
    return (lw_view){domain->agents[index].knowledge[LW_ACQUIRED], order->now,
                     domain->subgroups[index >> order->subgroup_shift].time, domain->group_time};
}

static void join_view(lw_order *order, lw_clock **clock, lw_view view, uint32_t index)
{
    if (!view.time)
        return;
    uint64_t start = order->group_start;
    lw_clock_join(&order->pool, clock, view.acquired);
    lw_clock_advance(&order->pool, clock, key(start, index), view.time);
    if (view.subgroup_time)
        lw_clock_advance(&order->pool, clock, key(start, KEY_SUBGROUPS + (index >> order->subgroup_shift)),
                         view.subgroup_time);
    if (view.group_time)
        lw_clock_advance(&order->pool, clock, key(start, KEY_GROUP), view.group_time);
}

static void acquire(lw_order *order, lw_domain *domain, int scope, uint32_t subgroup, uint64_t lanes)
{
    lw_foreach_lane (lane, domain->has_knowledge ? lanes : 0) {
        lw_clock **knowledge = domain->agents[(subgroup << order->subgroup_shift) + lane].knowledge;
        for (int seen = LW_SEEN_NEAR; seen <= (scope == LW_SCOPE_DEVICE ? LW_SEEN_FAR : LW_SEEN_NEAR);
             seen++) {
            lw_clock_join(&order->pool, &knowledge[LW_ACQUIRED], knowledge[seen]);
            lw_clock_assign(&order->pool, &knowledge[seen], nullptr);
        }
    }
}

static void release(lw_order *order, lw_domain *domain, int widest, uint32_t subgroup, uint64_t lanes)
{
    tick(order);
    domain->has_views = true;
    for (int scope = LW_SCOPE_SUBGROUP; scope <= widest; scope++) {
        domain->subgroups[subgroup].unreleased[scope] &= ~lanes;
        domain->subgroups[subgroup].fenced[scope] |= lanes;
        lw_foreach_lane (lane, lanes) {
            uint32_t index = (subgroup << order->subgroup_shift) + (uint32_t)lane;
            lw_view *kept = &domain->agents[index].released[scope], view = view_now(order, domain, index);
            if (kept->acquired != view.acquired)
                lw_clock_assign(&order->pool, &kept->acquired, view.acquired);
            *kept = view;
        }
    }
}

void lw_order_fence(lw_order *order, lw_access access, uint32_t subgroup, uint64_t lanes)
{
    for (int kind = 0; kind < LW_DOMAIN_COUNT; kind++) {
        if (covers(access, kind, LW_ACCESS_ACQUIRE))
            acquire(order, &order->domains[kind], access.scope, subgroup, lanes);
        if (covers(access, kind, LW_ACCESS_RELEASE))
            release(order, &order->domains[kind], access.scope, subgroup, lanes);
    }
}

/* ---- Barriers ---- */

typedef struct party {
    uint32_t first, count;
    const uint64_t *lanes;
} party;

/* Gives each invocation `extra` and what any has seen; and, if the barrier releases, what any has acquired.
 */
static void share(lw_order *order, lw_domain *domain, party who, lw_clock *extra, bool releases)
{
    domain->has_knowledge |= extra != nullptr;
    for (int k = 0; domain->has_knowledge && k < LW_KNOWLEDGE_COUNT; k++) {
        lw_clock *all = nullptr;
        lw_clock_assign(&order->pool, &all, k == LW_ACQUIRED ? extra : nullptr);
        for (int giving = 0; giving < 2; giving++) {
            for (uint32_t i = 0; i < who.count; i++) {
                lw_agent *agents = &domain->agents[(who.first + i) << order->subgroup_shift];
                lw_foreach_lane (lane, who.lanes[i]) {
                    if (giving)
                        lw_clock_join(&order->pool, &agents[lane].knowledge[k], all);
                    else if (releases || k != LW_ACQUIRED)
                        lw_clock_join(&order->pool, &all, agents[lane].knowledge[k]);
                }
            }
        }
        lw_clock_assign(&order->pool, &all, nullptr);
    }
}

/* Whether the party is whole subgroups that have released all their accesses. */
static bool all_released(const lw_order *order, const lw_domain *domain, party who, int scope)
{
    for (uint32_t i = 0; i < who.count; i++)
        if (who.lanes[i] != lw_order_lanes(order, who.first + i) ||
            domain->subgroups[who.first + i].unreleased[scope])
            return false;
    return true;
}

static void synchronize(lw_order *order, int kind, lw_access access, party who)
{
    lw_domain *domain = &order->domains[kind];
    lw_subgroup *subgroups = &domain->subgroups[who.first];
    int scope = LW_MIN(access.execution, LW_SCOPE_WORKGROUP);
    bool releases = covers(access, kind, LW_ACCESS_RELEASE), exports = false;
    for (uint32_t i = 0; i < who.count; i++) {
        if (covers(access, kind, LW_ACCESS_ACQUIRE))
            acquire(order, domain, access.scope, who.first + i, who.lanes[i]);
        /* The usual barrier, of everyone and for its own scope, needs no views. */
        if (releases && access.scope == scope && who.lanes[i] == lw_order_lanes(order, who.first + i))
            subgroups[i].unreleased[LW_SCOPE_SUBGROUP] = subgroups[i].unreleased[scope] = 0;
        else if (releases)
            release(order, domain, access.scope, who.first + i, who.lanes[i]);
    }

    bool settled = all_released(order, domain, who, scope);
    if (settled)
        *(scope == LW_SCOPE_SUBGROUP ? &subgroups->time : &domain->group_time) = tick(order);
    lw_clock *fenced = nullptr;
    for (uint32_t i = 0; i < who.count; i++) {
        lw_foreach_lane (lane,
                         settled && !domain->has_knowledge ? 0 : subgroups[i].fenced[scope] & who.lanes[i]) {
            uint32_t index = ((who.first + i) << order->subgroup_shift) + (uint32_t)lane;
            lw_view view = domain->agents[index].released[scope];
            if (settled)
                lw_clock_join(&order->pool, &fenced, view.acquired);
            else
                join_view(order, &fenced, view, index);
        }
        subgroups[i].fenced[scope] &= ~who.lanes[i];
        exports |= subgroups[i].fenced[LW_SCOPE_DEVICE] != 0;
    }
    share(order, domain, who, fenced, releases);
    lw_clock_assign(&order->pool, &fenced, nullptr);

    for (uint32_t i = 0; kind == LW_DOMAIN_BUFFERS && exports && settled && i < who.count; i++) {
        release(order, domain, LW_SCOPE_DEVICE, who.first + i, who.lanes[i]);
        subgroups[i].fenced[scope] = 0;
        if (scope == LW_SCOPE_WORKGROUP)
            subgroups[i].fenced[LW_SCOPE_DEVICE] = 0;
    }
}

void lw_order_barrier(lw_order *order, lw_access access, uint32_t first, uint32_t count,
                      const uint64_t *lanes)
{
    for (int kind = 0; kind < LW_DOMAIN_COUNT; kind++)
        synchronize(order, kind, access, (party){first, count, lanes});
}

/* ---- Atomics ---- */

static bool reaches_far(lw_access access, int kind)
{
    return kind == LW_DOMAIN_BUFFERS && access.space == LW_SPACE_BUFFER && access.scope == LW_SCOPE_DEVICE;
}

void lw_order_observe(lw_order *order, lw_access access, uint64_t address, uint32_t index)
{
    const location *at = lw_table_find(&order->locations, address);
    for (int kind = 0; at && kind < LW_DOMAIN_COUNT; kind++) {
        lw_clock *near = at->near_group == order->group_start ? at->near[kind] : nullptr;
        lw_clock *far = reaches_far(access, kind) ? at->far[kind] : nullptr;
        lw_clock **knowledge = order->domains[kind].agents[index].knowledge;
        bool acquires = covers(access, kind, LW_ACCESS_ACQUIRE);
        lw_clock_join(&order->pool, &knowledge[acquires ? LW_ACQUIRED : LW_SEEN_NEAR], near);
        lw_clock_join(&order->pool, &knowledge[acquires ? LW_ACQUIRED : LW_SEEN_FAR], far);
        order->domains[kind].has_knowledge |= near || far;
    }
}

void lw_order_publish(lw_order *order, lw_access access, uint64_t address, uint32_t index, bool also_reads)
{
    location *at = lw_table_find(&order->locations, address);
    /* A read-modify-write continues the release sequence, and a store ends it. */
    for (int kind = 0; at && kind < LW_DOMAIN_COUNT; kind++) {
        if (!also_reads || at->near_group != order->group_start)
            lw_clock_assign(&order->pool, &at->near[kind], nullptr);
        if (!also_reads)
            lw_clock_assign(&order->pool, &at->far[kind], nullptr);
    }
    for (int kind = 0; kind < LW_DOMAIN_COUNT; kind++) {
        const lw_domain *domain = &order->domains[kind];
        lw_view near = domain->agents[index].released[LW_SCOPE_SUBGROUP];
        lw_view far = domain->agents[index].released[LW_SCOPE_DEVICE];
        if (covers(access, kind, LW_ACCESS_RELEASE)) {
            tick(order);
            near = far = view_now(order, domain, index);
        }
        if (!near.time)
            continue;
        at = lw_table_get(&order->locations, order->pool.arena->trap, address, sizeof *at);
        join_view(order, &at->near[kind], near, index);
        if (reaches_far(access, kind))
            join_view(order, &at->far[kind], far, index);
    }
    if (at)
        at->near_group = order->group_start;
}
