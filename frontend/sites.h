/* What each `hook` instruction is for: its imm is an index into lw_program.sites.
 *
 * Every hook's operands begin with the LW_HOOK_VALUES that name the invocation. Floats travel as their bits,
 * and bools as 0 or 1. */
#ifndef LW_SITES_H
#define LW_SITES_H

#include "frontend/frontend.h"
#include "frontend/ir/builder.h"

enum { LW_HOOK_GROUP_X, LW_HOOK_GROUP_Y, LW_HOOK_GROUP_Z, LW_HOOK_LOCAL_INDEX, LW_HOOK_VALUES };

typedef enum lw_site_kind {
    /* debugPrintf: `text` is the format, and the operands are the components of `args`. */
    LW_SITE_PRINT,
    /* OpAbortKHR or rust-gpu's Abort, as a print whose `name` is the kind: "abort" or "panic". The
     * invocation ends after the hook. */
    LW_SITE_ABORT,
    /* A reached OpUnreachable. The invocation ends after the hook. */
    LW_SITE_UNREACHABLE,
    /* A call of reflection.imports[import]. The operands are the components of its parameters, and the
     * results, which start at place 0, those of its result. Bools are 32 bits wide both ways. */
    LW_SITE_IMPORT,
    /* Only with params->check, and only for the lanes at fault. `text` says what is undefined, as a format
     * for `args`: "shift by %u, which is not below the width of 32". */
    LW_SITE_UNDEFINED,
    /* Added by lw_instrument, which alone knows `payload`. */
    LW_SITE_INSTRUMENT,
} lw_site_kind;

/* A scalar or vector, which takes `count` operands. Half floats have been widened to LW_SCALAR_F32. */
typedef struct lw_site_arg {
    lw_scalar scalar;
    uint32_t count;
} lw_site_arg;

struct lw_site {
    lw_site_kind kind;
    const lw_loc *loc;
    const char *text, *name;
    const lw_site_arg *args;
    uint32_t arg_count;
    uint32_t import;
    bool out_of_bounds; /* what is undefined is an index past its array or vector */
    const void *payload;
};

/* Appends a site to the program, and returns its number. */
uint32_t lw_add_site(lw_arena *keep, lw_program *program, lw_site site);

/* Builds the hook of a site, with the invocation's operands before `values`. */
void lw_build_hook(lw_builder *b, uint32_t site, const lw_value *values, unsigned count,
                   const lw_type *result_types, unsigned result_count, lw_value *results);

/* The SPIR-V instruction at a word offset, such as lw_loc.word, as in "%9 = OpLoad %4 %8". The module may be
 * of either byte order. The text is cut to fit. */
void lw_disassemble(const uint32_t *words, size_t word_count, uint32_t word, char *text, size_t size);

#endif
