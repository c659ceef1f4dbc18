/* Appends instructions to a function.
 *
 * The builder folds constants, simplifies, and reuses an equal pure value that is in scope, so the value
 * that comes back may be an older one. It checks operand types and fails with LW_INVALID. After an exit,
 * until its region is closed, it builds nothing and gives zeros. */
#ifndef LW_BUILDER_H
#define LW_BUILDER_H

#include "frontend/ir/ir.h"

typedef struct lw_builder {
    lw_func *fn;
    lw_region *region;
    const lw_loc *loc; /* given to each new instruction */
    bool literal;      /* fold constants, but neither simplify nor reuse */
    /* If set, pure instructions go before the loops within this region that they do not depend on. */
    const lw_region *hoist_within;
    uint32_t dead; /* constructs opened in unreachable code */
} lw_builder;

typedef struct lw_pointer {
    lw_value base, limit, offset;
} lw_pointer;

/* Starts a function with an open body. The caller fills in its sizes and flags. */
lw_builder lw_begin_func(lw_arena *arena);
lw_func *lw_end_func(lw_builder *b);

lw_value lw_const(lw_builder *b, lw_type type, uint64_t bits);
/* An f32 or f64 constant. */
lw_value lw_float(lw_builder *b, lw_type type, double value);

/* The general form; `like` gives the op, imm, access and operands, and the type where it is CHOSEN. */
lw_value lw_build(lw_builder *b, const lw_instr *like);
/* The same for load, matmul and hook, whose results have the given types. */
void lw_build_many(lw_builder *b, const lw_instr *like, const lw_type *types, unsigned count, lw_value *out);

lw_value lw_input(lw_builder *b, lw_op op, uint64_t imm);
lw_value lw_unary(lw_builder *b, lw_op op, lw_value x);
lw_value lw_binary(lw_builder *b, lw_op op, lw_value x, lw_value y);
lw_value lw_ternary(lw_builder *b, lw_op op, lw_value x, lw_value y, lw_value z);
/* With a constant of x's type as the second operand. */
lw_value lw_binary_imm(lw_builder *b, lw_op op, lw_value x, uint64_t y);
/* A conversion to the type that the value has already gives the value. */
lw_value lw_convert(lw_builder *b, lw_op op, lw_type type, lw_value x);
/* Extends or truncates. */
lw_value lw_resize(lw_builder *b, lw_type type, lw_value x, bool is_signed);
lw_value lw_select(lw_builder *b, lw_value condition, lw_value yes, lw_value no);
lw_value lw_not(lw_builder *b, lw_value x);

/* lw_iadd(b, x, y), lw_fsqrt(b, x), lw_fma(b, x, y, z) and so on, for arithmetic and comparisons. */
// clang-format off
#define LW_SHORTHAND_1(name) static inline lw_value lw_##name(lw_builder *b, lw_value x) { return lw_unary(b, LW_OP_##name, x); }
#define LW_SHORTHAND_2(name) static inline lw_value lw_##name(lw_builder *b, lw_value x, lw_value y) { return lw_binary(b, LW_OP_##name, x, y); }
#define LW_SHORTHAND_3(name) static inline lw_value lw_##name(lw_builder *b, lw_value x, lw_value y, lw_value z) { return lw_ternary(b, LW_OP_##name, x, y, z); }
#define LW_SHORTHAND_SAME(name, operands) LW_SHORTHAND_##operands(name)
#define LW_SHORTHAND_BOOL(name, operands) LW_SHORTHAND_##operands(name)
#define LW_SHORTHAND_CHOSEN(name, operands)
#define LW_SHORTHAND_NONE(name, operands)
#define LW_SHORTHAND_I16(name, operands)
#define LW_SHORTHAND_I32(name, operands)
#define LW_SHORTHAND_I64(name, operands)
#define LW_SHORTHAND_F32(name, operands)
#define LW_OP(name, operands, takes, gives, flags) LW_SHORTHAND_##gives(name, operands)
#include "frontend/ir/ops.h"
#undef LW_OP
// clang-format on

static inline lw_value lw_i32(lw_builder *b, uint32_t value)
{
    return lw_const(b, LW_I32, value);
}

static inline lw_value lw_i64(lw_builder *b, uint64_t value)
{
    return lw_const(b, LW_I64, value);
}

/* ---- Control flow. Close each construct with lw_end. ---- */

lw_instr *lw_begin_block(lw_builder *b);
lw_instr *lw_begin_if(lw_builder *b, lw_value condition);
void lw_else(lw_builder *b, lw_instr *construct);
/* Its body repeats until an exit leaves it; `continue` is an exit from a block inside it.
 * `first` gives the params' first values, and may be NULL with a count of 0. */
lw_instr *lw_begin_loop(lw_builder *b, const lw_value *first, unsigned count);
/* A region that has no terminator gets an exit from the construct, or a repeat, without operands. */
void lw_end(lw_builder *b, lw_instr *construct);
/* The first exit to a construct gives it its results, which are valid after lw_end. */
void lw_exit(lw_builder *b, lw_instr *construct, const lw_value *values, unsigned count);
void lw_exit_if(lw_builder *b, lw_value condition, lw_instr *construct);
void lw_repeat(lw_builder *b, const lw_value *values, unsigned count);
/* Takes back the construct that was just closed. Nothing may have left it but by its end. */
void lw_discard_last(lw_builder *b);
bool lw_reachable(const lw_builder *b);

/* ---- Variables and memory ---- */

uint32_t lw_variable(lw_builder *b, lw_type type);
lw_value lw_get(lw_builder *b, uint32_t variable);
void lw_set(lw_builder *b, uint32_t variable, lw_value value);

uint32_t lw_add_object(lw_builder *b, lw_object object);
/* To the object's start. */
lw_pointer lw_object_pointer(lw_builder *b, uint32_t object);

lw_value lw_peek(lw_builder *b, lw_type type, lw_value address, uint64_t offset);
/* Codegen reads offsets best in the form sum of zext(i32 index) * constant, plus uniform values. */
void lw_load(lw_builder *b, lw_access access, lw_pointer at, lw_type type, unsigned count, lw_value *out);
void lw_store(lw_builder *b, lw_access access, lw_pointer at, const lw_value *values, unsigned count);
/* Reports an access as out of bounds, where a pass has replaced it. */
void lw_report_stray_if(lw_builder *b, lw_value condition);
/* `comparator` is NULL but for LW_COMBINE_CMPXCHG. */
lw_value lw_atomic(lw_builder *b, lw_access access, lw_pointer at, lw_combine combine, lw_value value,
                   lw_value comparator);

#endif
