/* SPIR-V in, verified scalar IR out. Everything here fails through the arena's trap. */
#ifndef LW_FRONTEND_H
#define LW_FRONTEND_H

#include "frontend/ir/ir.h"

typedef enum lw_isa { LW_ISA_X86_64_V2, LW_ISA_X86_64_V3, LW_ISA_X86_64_V4, LW_ISA_AARCH64 } lw_isa;
typedef enum lw_vendor { LW_VENDOR_OTHER, LW_VENDOR_INTEL, LW_VENDOR_AMD } lw_vendor;

/* The CPU to compile for. It has no padding, as it is hashed into the cache's keys. */
typedef struct lw_target {
    lw_isa isa;
    lw_vendor vendor;
    uint32_t family, model; /* from CPUID, with the extended fields added */
    uint32_t extras;        /* lw_target_extras */
} lw_target;

enum lw_target_extras {
    LW_HAS_VNNI = 1 << 0, /* AVX-VNNI at v3, AVX512-VNNI at v4 */
    LW_HAS_VBMI = 1 << 1,
    LW_HAS_VPOPCNT = 1 << 2,
};

/* What one binding's descriptors hold at a dispatch; frontend/library/image_key.h defines it. */
typedef struct lw_image_key lw_image_key;

typedef struct lw_request {
    const lw_kernel_params *params; /* with subgroup_size and check already resolved */
    lw_target target;
    /* One for each of the reflection's bindings. While it is NULL, image code is that of everyday
     * descriptors, to be shown but not run. */
    const lw_image_key *images;
    bool large;        /* some buffer, image or device address range is above LW_SMALL_RANGE */
    bool reflect_only; /* several entry points with none chosen, and unbound imports, are no error */
} lw_request;

typedef struct lw_site lw_site; /* frontend/sites.h */

typedef struct lw_program {
    lw_reflection reflection;
    const lw_site *sites; /* what each `hook` instruction is for */
    uint32_t site_count;
    bool needs_image_keys; /* its code depends on lw_request.images */
    bool uses_addresses;
    /* For lw_call: where each parameter, and then the result, lies in lw_launch.call. */
    const uint32_t *call_offsets;
    uint32_t call_bytes;
    lw_func *fn; /* in the scratch arena; NULL if no entry point was chosen */
} lw_program;

/* Reads, specializes and translates a module, with every call inlined. The IR goes to `scratch`, and all
 * else, source locations included, to `keep`. */
void lw_read(const lw_request *request, lw_arena *keep, lw_arena *scratch, lw_program *out);

/* Adds the hooks that params->check and params->trace ask for, to what lw_read made. */
void lw_instrument(const lw_request *request, lw_arena *keep, lw_program *program);

/* Promotes variables and, unless the mode is plain, runs the optional passes. */
lw_func *lw_optimize(const lw_request *request, lw_func *fn);

#endif
