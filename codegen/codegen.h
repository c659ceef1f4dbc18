/* IR in, machine code out. */
#ifndef LW_CODEGEN_H
#define LW_CODEGEN_H

#include "frontend/abi.h"
#include "frontend/frontend.h"

/* What the runtime must know of compiled code. Plain data without padding, so that it can be cached. */
typedef struct lw_code_facts {
    uint64_t arena_bytes; /* shared memory, private memory and fused gangs' frames */
    uint64_t fiber_bytes; /* of each fiber's frame, a multiple of 64; the runtime provides them */
    uint32_t entry;       /* the offset of the lw_entry_fn */
    uint32_t schedule;    /* lw_schedule */
    uint32_t gang_width;
    uint32_t gang_count; /* in one workgroup */
    uint32_t group_step; /* runs of workgroups along x fill the lanes best in multiples of this */
    uint32_t polls;      /* not 0: it may wait for earlier workgroups, so claim them one by one, in order */
    uint32_t cost;       /* rough cycles for a workgroup, taking each loop of unknown length as one trip */
    uint32_t open_ended; /* not 0: it has such loops, so `cost` is only a lower bound */
} lw_code_facts;

typedef struct lw_code {
    lw_code_facts facts;
    /* Code and constants with no relocations left: copy it to the start of a page and make it executable. */
    const uint8_t *image;
    size_t size;
} lw_code;

/* Compiles what lw_optimize returned, into the function's arena. Fails through that arena's trap.
 * Thread-safe. The code expects the default floating-point environment. */
void lw_generate(const lw_request *request, lw_func *fn, lw_code *out);

lw_slow_access_fn lw_slow_access;

const char *lw_llvm_version(void);

#endif
