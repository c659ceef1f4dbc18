/* Happens-before, as Vulkan's memory model defines it.
 *
 * Workgroups run one after another, and one counter gives the time: it ticks when a workgroup starts and
 * wherever something is released. So a time tells the workgroup, and what a barrier orders is one number.
 * Only fences and atomics need vector clocks, whose keys are invocations, subgroups and workgroups.
 *
 * Buffers and shared memory are ordered apart, since a fence or barrier names the memory that it covers. */
#ifndef LW_ORDER_H
#define LW_ORDER_H

#include "runtime/debug/clock.h"
#include "runtime/debug/shadow.h"

typedef enum lw_domain_kind { LW_DOMAIN_BUFFERS, LW_DOMAIN_SHARED, LW_DOMAIN_COUNT } lw_domain_kind;

/* Arrays by scope have no use for LW_SCOPE_INVOCATION. */
enum { LW_SCOPE_COUNT = LW_SCOPE_DEVICE + 1 };

/* What an invocation has acquired, and what its atomic reads have seen that a fence would acquire. */
enum { LW_ACQUIRED, LW_SEEN_NEAR, LW_SEEN_FAR, LW_KNOWLEDGE_COUNT };

/* What happened before a release. */
typedef struct lw_view {
    lw_clock *acquired;
    uint64_t time, subgroup_time, group_time; /* `time` is 0 if there was no release */
} lw_view;

typedef struct lw_agent {
    lw_clock *knowledge[LW_KNOWLEDGE_COUNT];
    lw_view released[LW_SCOPE_COUNT]; /* by its last fence of at least that scope */
} lw_agent;

typedef struct lw_subgroup {
    uint64_t time;                       /* its accesses before this are ordered for all its invocations */
    uint64_t unreleased[LW_SCOPE_COUNT]; /* lanes with accesses since their last release of that scope */
    uint64_t fenced[LW_SCOPE_COUNT];     /* lanes whose release no barrier has passed on yet */
} lw_subgroup;

typedef struct lw_domain {
    uint64_t group_time; /* the workgroup's accesses before this are ordered for all its invocations */
    lw_subgroup *subgroups;
    lw_agent *agents;
    bool has_views, has_knowledge; /* some agent does */
} lw_domain;

typedef struct lw_group {
    uint64_t start;
    uint32_t id[3];
} lw_group;

typedef struct lw_order {
    lw_clock_pool pool;
    uint32_t size, subgroup_count, subgroup_shift;
    uint64_t now, group_start;
    LW_LIST(lw_group) groups; /* the last is running */
    bool group_left_stamps;   /* in buffers, so that it must be remembered */
    lw_domain domains[LW_DOMAIN_COUNT];
    lw_table locations; /* of atomics, by address */
} lw_order;

void lw_order_init(lw_order *order, lw_arena *arena, uint32_t group_size, uint32_t subgroup_size);
void lw_order_start_group(lw_order *order, const uint32_t id[3]);
const lw_group *lw_order_group_at(const lw_order *order, uint64_t time);
/* The lanes of a subgroup that hold an invocation. */
uint64_t lw_order_lanes(const lw_order *order, uint32_t subgroup);

/* Notes that these lanes accessed memory. */
void lw_order_touch(lw_order *order, lw_domain_kind kind, uint32_t subgroup, uint64_t lanes);
void lw_order_fence(lw_order *order, lw_access access, uint32_t subgroup, uint64_t lanes);
/* A barrier of `count` subgroups has opened. `lanes` has a mask for each. */
void lw_order_barrier(lw_order *order, lw_access access, uint32_t first, uint32_t count,
                      const uint64_t *lanes);
/* The two halves of an atomic: before its access is checked, and after. */
void lw_order_observe(lw_order *order, lw_access access, uint64_t address, uint32_t index);
void lw_order_publish(lw_order *order, lw_access access, uint64_t address, uint32_t index, bool also_reads);

bool lw_order_acquired(const lw_order *order, const lw_domain *domain, lw_stamp earlier, uint32_t index);

/* Whether an access happens before what an invocation of the running workgroup does now. */
static inline bool lw_happens_before(const lw_order *order, const lw_domain *domain, lw_stamp earlier,
                                     uint32_t index)
{
    uint64_t time = lw_stamp_time(earlier);
    uint32_t other = lw_stamp_index(earlier), subgroup = index >> order->subgroup_shift;
    if (time >= order->group_start &&
        (time < domain->group_time || other == index ||
         (other >> order->subgroup_shift == subgroup && time < domain->subgroups[subgroup].time)))
        return true;
    return domain->has_knowledge && lw_order_acquired(order, domain, earlier, index);
}

#endif
