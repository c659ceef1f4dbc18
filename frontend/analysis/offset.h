/* A byte offset as a sum of scaled indices. */
#ifndef LW_OFFSET_H
#define LW_OFFSET_H

#include "frontend/ir/ir.h"

enum { LW_MAX_TERMS = 6 };

/* An i64, or the zero extension of the i32 `index + addend`, which wraps; times `scale`. */
typedef struct lw_term {
    const lw_instr *index;
    int64_t addend;
    uint64_t scale;
    const lw_instr *sum; /* index + addend, as the function has it */
} lw_term;

typedef struct lw_offset {
    lw_term terms[LW_MAX_TERMS];
    unsigned count;
    uint64_t constant;
} lw_offset;

lw_offset lw_split_offset(const lw_instr *offset);

/* How many of a value's low bits are certainly zero. */
unsigned lw_trailing_zeros(const lw_instr *value);

#endif
