/* What generated code hands to lw_slow_access. */
#ifndef LW_SLOW_ACCESS_H
#define LW_SLOW_ACCESS_H

#include <stdint.h>

typedef enum lw_slow_addressing {
    LW_SLOW_ONE,      /* one lane, at the offset */
    LW_SLOW_INDICES,  /* the offset plus a u32 for each lane, times the scale */
    LW_SLOW_OFFSETS,  /* a u64 for each lane */
    LW_SLOW_POINTERS, /* three rows of u64: offsets, bases and limits */
} lw_slow_addressing;

enum lw_slow_flags {
    LW_SLOW_STORE = 1 << 2,
    LW_SLOW_QUIET = 1 << 3,
    LW_SLOW_ALL_LANES = 1 << 4, /* inactive lanes load too, but are not reported */
    LW_SLOW_WRAPS = 1 << 5,     /* components' offsets wrap at scale << 32 */
};

/* Travels in one register. */
typedef union lw_slow_form {
    struct {
        uint8_t flags; /* lw_slow_addressing | lw_slow_flags */
        uint8_t lanes, size, components;
        uint32_t scale;
    };
    uint64_t bits;
} lw_slow_form;

/* The operands are the u64 offset, then rows of one value for each lane: the addressing's, then the
 * components'. These give their places in bytes. */
enum { LW_SLOW_ROWS = 64 };

static inline unsigned lw_slow_values(lw_slow_form form)
{
    static const uint8_t bytes[] = {0, 4, 8, 24};
    return LW_SLOW_ROWS + bytes[form.flags & 3] * form.lanes;
}

#endif
