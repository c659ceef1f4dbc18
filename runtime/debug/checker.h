#ifndef LW_CHECKER_H
#define LW_CHECKER_H

#include "runtime/debug/findings.h"
#include "runtime/debug/order.h"

enum { LW_MAX_SUBGROUPS = LW_MAX_INVOCATIONS / LW_MIN_SUBGROUP_SIZE };

/* The invocations that wait at workgroup barriers. */
typedef struct lw_arrivals {
    uint32_t site;                   /* where the first came */
    uint32_t first;                  /* its local index */
    uint32_t count;                  /* of those at that site */
    uint64_t here[LW_MAX_SUBGROUPS]; /* their lanes */
    bool waiting[LW_MAX_SUBGROUPS];  /* at any site */
} lw_arrivals;

typedef struct lw_checker {
    lw_debug *debug;
    lw_order order;
    lw_shadow shadows[LW_DOMAIN_COUNT];
    lw_arrivals arrivals;
} lw_checker;

/* races.c */
/* Checks and records the first `bytes` of these lanes' accesses. */
void lw_check_races(lw_checker *checker, const lw_hook_call *call, uint64_t lanes, uint32_t bytes);

static inline const char *lw_access_name(const lw_probe *probe)
{
    if (probe->op == LW_OP_atomic)
        return "atomic operation";
    if (probe->access.flags & LW_ACCESS_ATOMIC)
        return probe->op == LW_OP_load ? "atomic load" : "atomic store";
    return probe->op == LW_OP_load ? "load" : "store";
}

#endif
