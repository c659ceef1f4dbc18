/* What the checker found: one record for each site and kind, which describes the first time. */
#ifndef LW_FINDINGS_H
#define LW_FINDINGS_H

#include "runtime/debug/state.h"

typedef struct lw_witness {
    const lw_loc *loc;
    lw_invocation who;
    const char *verb; /* "read by" */
} lw_witness;

typedef struct lw_record {
    lw_finding finding;
    uint32_t site, other_site;
    lw_witness first, second; /* the second counts if it has a verb */
    const char *second_title, *help;
} lw_record;

/* Adds to the count of a site's finding. Returns the record if it is new, for the caller to describe. */
lw_record *lw_count_finding(lw_debug *debug, uint32_t site, lw_finding_kind kind, uint64_t count);
/* NULL if the site has no such finding. */
lw_record *lw_finding_at(const lw_debug *debug, uint32_t site, lw_finding_kind kind);

uint32_t lw_count_findings(const lw_debug *debug);
/* In the order in which they first happened. */
void lw_deliver_findings(lw_debug *debug);

/* Fills in the memory that a lane's access meets, and returns words for it: "`out` (set 0, binding 1)". */
const char *lw_describe_memory(lw_debug *debug, const lw_hook_call *call, uint64_t lane, lw_finding *finding);

#endif
