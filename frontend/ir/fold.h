/* What the builder knows of arithmetic. */
#ifndef LW_FOLD_H
#define LW_FOLD_H

#include "frontend/ir/builder.h"

double lw_float_value(lw_type type, uint64_t bits);
uint64_t lw_float_bits(lw_type type, double value);

/* Computes `in` from its operands' bits, exactly as generated code does. False where it cannot. */
bool lw_evaluate(const lw_instr *in, const uint64_t args[3], uint64_t *out);

/* A simpler value equal to the pure instruction `like`, or NULL. */
lw_value lw_simplify(lw_builder *b, const lw_instr *like);

#endif
