/* What is known of where a memory instruction's lanes point, and the ways to check that against the limit. */
#ifndef LW_ADDRESS_H
#define LW_ADDRESS_H

#include "codegen/emit/emit.h"
#include "frontend/analysis/offset.h"

typedef struct lw_address {
    const lw_instr *in;
    lw_type type;
    unsigned size, count; /* of the components */

    bool one_region;        /* all lanes share the base and the limit; else nothing below is set */
    const lw_instr *extent; /* the limit */
    const lw_instr *gate;   /* if set, lanes where this is false are out of range */
    lw_ref base, limit;
    lw_ref common; /* the uniform part of the offset */
    bool natural;  /* which is not negative */
    lw_term terms[LW_MAX_TERMS];
    unsigned term_count;       /* those that differ between lanes */
    bool padded;               /* a load may run past the end, into padding */
    bool safe, safe_if_active; /* proven to be in range: in all lanes, or in the active ones */

    /* If `classes` is not 0, lane l points `delta[l]` bytes after lane `anchor[l]`; where `guessed`, usually.
     */
    unsigned classes;
    bool guessed;
    uint64_t lanes; /* those that may be active; the others may have been given the place of one of them */
    bool lanes_certain;
    uint8_t anchor[LW_MAX_LANES];
    int64_t delta[LW_MAX_LANES];
} lw_address;

lw_address lw_find_address(lw_emitter *e, const lw_instr *in);

/* Whether the lanes of a part are `stride` bytes apart. */
bool lw_has_stride(const lw_emitter *e, const lw_address *a, unsigned part, int64_t stride);

/* How far a lane points past the start of a hardware vector in shared memory; -1 if that is not known. A load
 * can only take its data from a recent store of the same whole vector. */
int64_t lw_misalignment(const lw_emitter *e, const lw_address *a, unsigned lane);

/* How many multiples of `step`, after the offset `from`, leave `bytes` in range. */
lw_ref lw_room(lw_emitter *e, const lw_address *a, lw_ref from, uint64_t bytes, uint64_t step);

/* Sets `pointers` for the anchors. Returns the condition under which the deltas hold and `reach[anchor]`
 * bytes from each are in range, or NULL if that is certain. */
lw_ref lw_check_anchors(lw_emitter *e, const lw_address *a, const int64_t *reach, lw_ref *pointers);

/* For an access that has passed that check. */
void lw_prefetch(lw_emitter *e, const lw_address *a, const int64_t *reach, const lw_ref *pointers);

/* Each lane on its own: it points to base + index * scale if it is `inside`. */
typedef struct lw_lane_offsets {
    lw_ref base;
    lw_vectors indices;
    unsigned scale;
    lw_vectors inside; /* NULL where the active lanes certainly are */
} lw_lane_offsets;

/* `bytes` must be in range from each lane's address. `all_lanes` if inactive lanes will access memory too. */
lw_lane_offsets lw_find_lane_offsets(lw_emitter *e, const lw_address *a, uint64_t bytes, bool all_lanes);
/* For a scalar or a vector of indices. */
lw_ref lw_indexed_pointer(lw_emitter *e, const lw_lane_offsets *offsets, lw_ref index, uint64_t plus);
/* Whether the lanes of `mask` are; NULL if that is certain. */
lw_ref lw_all_inside(lw_emitter *e, const lw_lane_offsets *offsets, lw_vectors mask);
/* The active lanes that are inside. Reports the others. */
lw_vectors lw_keep_inside(lw_emitter *e, const lw_address *a, lw_vectors inside);
void lw_report_stray(lw_emitter *e, const lw_address *a, lw_ref strayed);

typedef enum lw_which_lanes { LW_ACTIVE_LANES, LW_ALL_LANES, LW_ONE_LANE } lw_which_lanes;

/* Calls lw_slow_access. For a load, returns where the rows of components are; for one lane they are one value
 * long. */
lw_ref lw_access_slowly(lw_emitter *e, const lw_address *a, lw_which_lanes which);

/* Orders an atomic or volatile access with those before it, or after it. */
void lw_order_access(lw_emitter *e, const lw_instr *in, bool after);

#endif
