/* The payload of an LW_SITE_INSTRUMENT site: what the checker or the tracer is to do at its hook.
 *
 * An instrumented kernel's gangs are its subgroups, and never span workgroups. */
#ifndef LW_PROBE_H
#define LW_PROBE_H

#include "frontend/sites.h"

typedef enum lw_probe_kind {
    LW_PROBE_ACCESS,    /* where there can be no race, only by the lanes that are out of range */
    LW_PROBE_UNDEFINED, /* given to each LW_SITE_UNDEFINED */
    LW_PROBE_FENCE,
    LW_PROBE_BARRIER,    /* before the wait */
    LW_PROBE_DECLARE,    /* its hook is removed before the kernel runs */
    LW_PROBE_UNSET_READ, /* has no hook: its site's number travels with the value that was read */
    LW_PROBE_UNSET_USE,  /* such a value matters; the operand is that number */
    LW_PROBE_TRACE,
} lw_probe_kind;

/* The operands of an access. The object is an index into lw_probe.objects, or past them. */
enum { LW_PROBE_BASE = LW_HOOK_VALUES, LW_PROBE_OFFSET, LW_PROBE_OBJECT, LW_PROBE_LIMIT };

/* So that a site's number fits the checker's record of an access. */
enum { LW_PROBE_SITE_BITS = 17 };

typedef struct lw_traced_value {
    const char *label; /* "%7"; NULL for a result */
    lw_type type;
} lw_traced_value;

typedef struct lw_probe {
    lw_probe_kind kind;
    lw_op op;
    lw_access access;
    uint32_t component_bytes, bytes;
    bool overwrites; /* an atomic exchange, which is how older GLSL spells an atomic store */
    const lw_object *objects;
    uint32_t object_count;
    uint32_t declared;             /* an object */
    const lw_traced_value *traced; /* operands, then results; the site's text is the instruction */
    uint32_t traced_count;
    _Atomic uint32_t shown; /* a bit for each lw_finding_kind that went to the terminal */
} lw_probe;

static inline bool lw_may_race(lw_access access)
{
    return access.space == LW_SPACE_BUFFER || access.space == LW_SPACE_SHARED;
}

#endif
