/* The emitter's state, and what its files offer each other.
 *
 * A gang is `parts` hardware vectors of `lanes` lanes each, emitted apart so that LLVM has nothing to split.
 * A value is kept in the forms that its shape allows: vectors, or scalars for single lanes. Each form is made
 * when it is first asked for, at the end of the block that defines the value.
 *
 * The mask is never empty: code that has lost its last lane branches to where others wait. */
#ifndef LW_EMIT_H
#define LW_EMIT_H

#include "codegen/plan.h"
#include "codegen/shapes.h"

#include <llvm-c/Core.h>

enum { LW_MAX_PARTS = LW_MAX_LANES / 4, LW_MAX_VECTOR = 16 };

typedef LLVMValueRef lw_ref;
typedef LLVMBasicBlockRef lw_block;

/* One value for each part. As a mask, NULL stands for all lanes. */
typedef const lw_ref *lw_vectors;

typedef struct lw_forms {
    lw_block block;
    lw_ref *parts, *lanes;
    lw_ref *guessed_lanes, guess_holds;
    unsigned chain; /* of pure instructions before it whose forms may be missing */
} lw_forms;

typedef struct lw_emitter {
    const lw_plan *plan;
    const lw_func *fn;
    const lw_target *target;
    lw_arena *arena;
    lw_shapes shapes, guesses;
    lw_ranges active; /* that hold in the active lanes */
    unsigned width, lanes, parts, loop_count;
    bool gathers_well, scatters_well; /* better than going lane by lane */
    bool masks_stores_well;           /* not in microcode */
    bool has_gather, has_masks;       /* the latter: mask registers, scatters and cheap masked stores */

    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef ir;
    LLVMTypeRef i1, i8, i32, i64, ptr;
    lw_ref function, launch, worker, memory, stop;
    lw_block entry, leave;
    lw_ref scratch, slow_call, coroutine;
    lw_block suspend;
    uint64_t scratch_bytes;

    lw_forms *forms;       /* by id */
    bool *used;            /* by id */
    struct lw_lead *leads; /* by id: how far ahead an access prefetches */
    struct lw_landing **landings;
    uint64_t *object_offsets, *slot_offsets, arena_bytes;
    lw_ref *tables;
    lw_vectors mask;
    unsigned cold;
    LW_LIST(lw_ref *) cold_forms;
} lw_emitter;

/* kernel.c: builds the module's function "kernel", and sets `arena_bytes`. */
void lw_emit_kernel(lw_emitter *e);
/* What an unchecked access to shared or private memory may overrun its object by, in inactive lanes. */
enum { LW_ARENA_PADDING = 2048 };
uint64_t lw_slot_bytes(const lw_emitter *e, uint32_t slot, lw_type type);
void lw_emit_yield(lw_emitter *e, lw_wait wait);
lw_ref lw_object_address(lw_emitter *e, uint32_t object);
void lw_remark(lw_emitter *e, const lw_instr *in, const char *text);

/* prefetch.c */
void lw_choose_prefetches(lw_emitter *e);

/* control.c */
void lw_emit_body(lw_emitter *e);

/* llvm_build.c: shorthand. A count of 0 lanes means a scalar. */
LLVMTypeRef lw_llvm_type(lw_emitter *e, lw_type type, unsigned lanes);
unsigned lw_lanes_of(lw_ref value);
LLVMTypeRef lw_element_type(lw_ref value);
/* `element` in as many lanes as `like` has. */
LLVMTypeRef lw_type_like(lw_ref like, LLVMTypeRef element);
lw_ref lw_int_like(lw_ref like, uint64_t value);
lw_ref lw_real_like(lw_ref like, double value);
lw_ref lw_int32(lw_emitter *e, uint64_t value);
lw_ref lw_int64(lw_emitter *e, uint64_t value);
lw_ref lw_splat(lw_emitter *e, lw_ref scalar, unsigned lanes);
lw_ref lw_op2(lw_emitter *e, LLVMOpcode opcode, lw_ref x, lw_ref y);
lw_ref lw_op2_imm(lw_emitter *e, LLVMOpcode opcode, lw_ref x, uint64_t y);
lw_ref lw_icmp(lw_emitter *e, LLVMIntPredicate predicate, lw_ref x, lw_ref y);
lw_ref lw_pick(lw_emitter *e, lw_ref condition, lw_ref yes, lw_ref no);
/* Either may be NULL, for true. */
lw_ref lw_both(lw_emitter *e, lw_ref x, lw_ref y);
lw_ref lw_cast(lw_emitter *e, LLVMOpcode opcode, lw_ref value, LLVMTypeRef element);
lw_ref lw_reinterpret(lw_emitter *e, lw_ref value, LLVMTypeRef type);
lw_ref lw_extract(lw_emitter *e, lw_ref vector, unsigned lane);
lw_ref lw_byte_offset(lw_emitter *e, lw_ref pointer, lw_ref offset);
lw_ref lw_byte_offset_imm(lw_emitter *e, lw_ref pointer, uint64_t offset);
lw_ref lw_read_memory(lw_emitter *e, LLVMTypeRef type, lw_ref pointer);
void lw_write_memory(lw_emitter *e, lw_ref value, lw_ref pointer);
/* An intrinsic that is overloaded on its first operand's type, if on any. */
lw_ref lw_intrinsic(lw_emitter *e, const char *name, unsigned count, const lw_ref *args);
#define LW_INTRINSIC(e, name, ...)                                                                           \
    lw_intrinsic(e, name, LW_COUNT(((lw_ref[]){__VA_ARGS__})), (lw_ref[]){__VA_ARGS__})
/* One pointer, or a vector of them; `mask` has i1 lanes. Inactive lanes load zero. */
lw_ref lw_masked_read(lw_emitter *e, LLVMTypeRef type, lw_ref pointer, lw_ref mask);
void lw_masked_write(lw_emitter *e, lw_ref value, lw_ref pointer, lw_ref mask);
lw_ref lw_alloca(lw_emitter *e, LLVMTypeRef type);
/* One buffer, aligned to 64, that each instruction may use while it runs. */
lw_ref lw_scratch(lw_emitter *e, uint64_t bytes);
void lw_add_attribute(lw_emitter *e, lw_ref function, const char *name, const char *value);
lw_block lw_new_block(lw_emitter *e);
lw_block lw_current_block(lw_emitter *e);
void lw_enter(lw_emitter *e, lw_block block);
/* Goes on in a new block if `condition` holds, which it nearly always does, and else to `otherwise`. */
void lw_expect(lw_emitter *e, lw_ref condition, lw_block otherwise);
lw_ref lw_phi(lw_emitter *e, lw_ref x, lw_block from_x, lw_ref y, lw_block from_y);

/* values.c */
const lw_shape *lw_shape_of(const lw_emitter *e, const lw_instr *value);
lw_ref *lw_new_vectors(lw_emitter *e);
lw_ref lw_part(lw_emitter *e, const lw_instr *value, unsigned part);
lw_vectors lw_parts(lw_emitter *e, const lw_instr *value);
lw_ref lw_lane(lw_emitter *e, const lw_instr *value, unsigned lane);
/* A value is defined in the current block, by vectors or by its classes' leaders, or both. */
void lw_define_part(lw_emitter *e, const lw_instr *value, unsigned part, lw_ref vector);
void lw_define_lane(lw_emitter *e, const lw_instr *value, unsigned lane, lw_ref scalar);
/* From vectors that agree with its shape in all lanes. */
void lw_define(lw_emitter *e, const lw_instr *value, lw_vectors vectors);
void lw_define_pure(lw_emitter *e, const lw_instr *in);
/* Whether each part lies within one class, so that scalars are all that a value needs. */
bool lw_fits_scalars(const lw_emitter *e, const lw_shape *shape);
/* What a value is if it has its guessed shape. */
lw_ref lw_guessed_lane(lw_emitter *e, const lw_instr *value, unsigned lane);
lw_ref lw_guessed_part(lw_emitter *e, const lw_instr *value, unsigned part);
/* Between these, missing vectors are made on the spot and then forgotten, so that the hot path does not pay
 * for them. Scalars must have been asked for before, where they would come out of such a vector. */
uint32_t lw_begin_cold(lw_emitter *e, lw_block block);
void lw_end_cold(lw_emitter *e, uint32_t mark);
/* Continues in the block that defines a value, and returns the block to come back to. */
lw_block lw_enter_definition(lw_emitter *e, const lw_instr *value);

/* guesses.c: whether a value has its guessed shape, or NULL if it must. */
lw_ref lw_guess_holds(lw_emitter *e, const lw_instr *value);
/* Whether that test, and the value's lanes, follow from its operands' lanes. */
bool lw_guess_is_scalar(const lw_emitter *e, const lw_instr *value);

/* The operand that it equals if the guess holds, or NULL. */
const lw_instr *lw_guess_passes(const lw_emitter *e, const lw_instr *value);

/* masks.c. Without mask registers a bool vector has i32 lanes, as LLVM would repack i1 lanes in each block.
 */
LLVMTypeRef lw_part_type(lw_emitter *e, lw_type type);
lw_ref lw_to_i1(lw_emitter *e, lw_ref bools);
lw_ref lw_from_i1(lw_emitter *e, lw_ref bits);
lw_ref lw_mask_part(lw_emitter *e, lw_vectors mask, unsigned part);
lw_vectors lw_mask_and(lw_emitter *e, lw_vectors mask, lw_vectors condition, bool negate);
lw_ref lw_any(lw_emitter *e, lw_vectors mask);
/* NULL if the mask is known to be full. */
lw_ref lw_all(lw_emitter *e, lw_vectors mask);
/* A bit for each lane of the current mask, unless a constant leaves the lane out; `certain` if that is all
 * there is to the mask. */
uint64_t lw_possible_lanes(const lw_emitter *e, bool *certain);
/* An i64 with a bit for each lane. */
lw_ref lw_mask_bits(lw_emitter *e, lw_vectors mask);
/* `yes` in the active lanes. */
lw_ref lw_if_active(lw_emitter *e, unsigned part, lw_ref yes, lw_ref no);

/* `for (loop = lw_begin_lanes(...); lw_next_lane(e, &loop);)` emits its body, a few times, so that it runs
 * for each lane of the mask in order. `work` is about how many accesses that body makes. */
typedef struct lw_lane_loop {
    lw_ref lane, bits, counter;
    lw_block head, partial, done;
    unsigned step, steps;
} lw_lane_loop;
lw_lane_loop lw_begin_lanes(lw_emitter *e, lw_vectors mask, unsigned work);
bool lw_next_lane(lw_emitter *e, lw_lane_loop *loop);

/* Rows hold a value of each lane, in memory. Bools take four bytes there. */
LLVMTypeRef lw_row_type(lw_emitter *e, lw_type type, unsigned lanes);
unsigned lw_row_bytes(lw_type type);
lw_ref lw_to_row(lw_emitter *e, lw_type type, lw_ref value);
lw_ref lw_from_row(lw_emitter *e, lw_type type, lw_ref value);
void lw_write_row(lw_emitter *e, lw_ref row, lw_type type, lw_vectors vectors);
lw_vectors lw_read_row(lw_emitter *e, lw_ref row, lw_type type);
lw_ref lw_row_element(lw_emitter *e, lw_ref row, lw_type type, lw_ref lane);

/* Pure instructions, on scalars, or on vectors of one part. */
lw_ref lw_emit_arithmetic(lw_emitter *e, const lw_instr *in, const lw_ref *args);
lw_ref lw_emit_conversion(lw_emitter *e, const lw_instr *in, lw_ref x);
lw_ref lw_emit_division(lw_emitter *e, const lw_instr *in, lw_ref x, lw_ref y);
lw_ref lw_emit_high_product(lw_emitter *e, bool is_signed, lw_ref x, lw_ref y);
lw_ref lw_emit_dot(lw_emitter *e, const lw_instr *in, const lw_ref *args);
lw_ref lw_emit_combine(lw_emitter *e, lw_combine combine, lw_ref x, lw_ref y);
lw_ref lw_emit_fma(lw_emitter *e, lw_ref x, lw_ref y, lw_ref z);

/* permute.c. `indices` count through the sources, which are vectors of one type; -1 is any value. */
lw_ref lw_permute(lw_emitter *e, const lw_ref *sources, const int *indices, unsigned count);
lw_ref lw_concatenate(lw_emitter *e, const lw_ref *pieces, unsigned count);
/* Between `count` vectors of whole structs with `count` members, and one vector for each member. In place. */
void lw_deinterleave(lw_emitter *e, lw_ref *vectors, unsigned count);
void lw_interleave(lw_emitter *e, lw_ref *vectors, unsigned count);
/* Picks 32-bit elements from a power of two of vectors, by run-time indices, modulo their number. */
bool lw_can_look_up(const lw_emitter *e);
lw_ref lw_look_up(lw_emitter *e, const lw_ref *table, unsigned count, lw_ref indices);

void lw_emit_instr(lw_emitter *e, const lw_instr *in);
void lw_emit_load(lw_emitter *e, const lw_instr *in);
void lw_emit_store(lw_emitter *e, const lw_instr *in);
void lw_emit_atomic(lw_emitter *e, const lw_instr *in);
void lw_emit_fence(lw_emitter *e, lw_access access);
void lw_emit_subgroup(lw_emitter *e, const lw_instr *in);
void lw_emit_matmul(lw_emitter *e, const lw_instr *in);

/* subgroup.c, over the active lanes. A cluster of the whole width gives one vector with the total in each
 * lane. */
lw_vectors lw_reduce_lanes(lw_emitter *e, lw_combine combine, lw_vectors values, unsigned cluster);
lw_vectors lw_scan_lanes(lw_emitter *e, lw_combine combine, lw_vectors values, bool exclusive);

#endif
