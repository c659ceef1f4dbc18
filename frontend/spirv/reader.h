/* The state that the parts of the SPIR-V reader share.
 *
 * One pass indexes the module. Types and constants are then made when they are first needed, so what only
 * another stage or another function variant uses is never judged. Nothing in the module is trusted: operands
 * come through the checked accessors below, and every result is checked against its declared type. */
#ifndef LW_SPIRV_READER_H
#define LW_SPIRV_READER_H

#include "frontend/sites.h"
#include "frontend/spirv/grammar.h"

enum {
    SPV_MAX_IDS = 4 << 20,
    SPV_MAX_DEPTH = 256,    /* of types and constants within each other, and of calls */
    SPV_MAX_WORK = 8000000, /* see spv_spend */
    SPV_MAX_TABLE_BYTES = 16 << 20,
    SPV_MAX_PARTS = 256, /* a value with more scalars stays in memory */
};

/* ---- Types and values ---- */

typedef enum spv_kind {
    SPV_VOID,
    SPV_BOOL,
    SPV_INT,
    SPV_FLOAT,
    SPV_VECTOR,
    SPV_MATRIX,
    SPV_COOPERATIVE,
    SPV_ARRAY,
    SPV_STRUCT,
    SPV_POINTER,
    SPV_IMAGE,
    SPV_SAMPLER,
    SPV_SAMPLED_IMAGE,
    SPV_FOREIGN, /* one that only other stages or unsupported capabilities use */
} spv_kind;

typedef struct spv_type spv_type;

/* What a struct member's decorations say of the matrices within it. */
typedef struct spv_matrix_layout {
    uint32_t stride;
    bool row_major;
} spv_matrix_layout;

typedef struct spv_member {
    const spv_type *type;
    const char *name;
    uint64_t packed_offset, first_part;
    uint32_t offset;
    spv_matrix_layout matrix;
    bool has_offset, is_volatile;
} spv_member;

struct spv_type {
    spv_kind kind;
    uint32_t id, depth;
    lw_type scalar; /* of a number's components; a half float is LW_I16 */
    bool is_signed, is_float;
    bool is_handle;  /* an image or a sampler, or an array of them */
    bool is_unsized; /* it is or holds a runtime array */
    bool is_block;
    uint32_t count; /* elements or members; 0 for a runtime array */
    const spv_type *element;
    const spv_member *members;
    uint64_t parts;            /* the scalars of a value */
    const lw_type *part_types; /* NULL where a value stays in memory */
    uint64_t packed_size;      /* where the module gives no layout */
    uint32_t packed_align;
    uint32_t stride;           /* ArrayStride, or 0 */
    uint32_t storage, pointee; /* a pointer's class, and its type's id or 0; that type may hold the pointer */
    uint32_t rows, columns;    /* a cooperative matrix's */
    uint32_t dim, format;      /* an image's; `element` is its texels' component */
    bool arrayed, is_storage;
};

typedef struct spv_variable {
    uint32_t id, storage, initializer;
    const spv_type *type;
    bool used;
    bool modified;     /* otherwise only `constant` is ever stored in it, if that */
    uint32_t constant; /* an id */
    uint32_t binding;  /* its index among the reflection's bindings */
    const struct spv_pointer *pointer;
    uint32_t line_at; /* the line instruction in effect at the first use that has one, or 0 */
} spv_variable;

typedef enum spv_root {
    SPV_ROOT_OBJECT,
    SPV_ROOT_DESCRIPTORS, /* an array of them */
    SPV_ROOT_DESCRIPTOR,
    SPV_ROOT_PUSH,
    SPV_ROOT_CALL, /* lw_launch.call */
    SPV_ROOT_ADDRESS,
    SPV_ROOT_TEXEL,
    SPV_ROOT_BUILT_IN,
    SPV_ROOT_ZEROS,
    SPV_ROOT_ANY_BUFFER, /* variable pointers */
    SPV_ROOT_ANY_SHARED,
} spv_root;

/* A pointer says which memory it means, and never holds a host address: base and limit are looked up at
 * each access. So no module can forge one, whatever it does to the values here. */
typedef struct spv_pointer {
    spv_root root;
    lw_space space;
    const spv_type *type; /* the pointee; NULL if untyped */
    uint32_t number;      /* of the object, the binding or the built-in */
    lw_value which;       /* the device address, or a variable pointer's 1 + number */
    lw_value index;       /* of the descriptor, or of a built-in's component; may be NULL */
    lw_value offset;      /* may be NULL */
    uint64_t displacement;
    const struct spv_texel *texel;
    spv_matrix_layout matrix;
    bool laid_out; /* by the module's decorations, rather than packed */
    bool is_volatile, non_uniform, in_struct, in_matrix;
} spv_pointer;

typedef struct spv_value {
    const spv_type *type;
    lw_value *parts;
    /* What a pointer points to, or a handle's descriptor, if that is known; or where a large value lies. */
    const spv_pointer *pointer;
    const spv_pointer *sampler;
    const lw_value *factors[2]; /* of a product that may be fused into a sum */
} spv_value;

/* Carries a value along branches: a phi, or a function's result. */
typedef struct spv_slot {
    const spv_type *type;
    uint32_t first_variable;
    const spv_pointer *memory;
} spv_slot;

/* ---- The module ---- */

/* Names are kept as decorations of this kind. */
#define SPV_NAMED UINT32_MAX
#define SPV_WHOLE UINT32_MAX

typedef struct spv_decoration {
    uint32_t kind, member; /* the member is SPV_WHOLE for the id itself */
    uint32_t at, first;    /* the instruction, and the index there of the first operand */
    const struct spv_decoration *next;
} spv_decoration;

typedef enum spv_set {
    SPV_SET_UNKNOWN,
    SPV_SET_IGNORED,
    SPV_SET_GLSL,
    SPV_SET_PRINTF,
    SPV_SET_DEBUG,
    SPV_SET_RUST
} spv_set;

typedef struct spv_function {
    uint32_t id, at, end;
    const char *name;
    struct spv_block *entry; /* NULL until its graph is needed */
    uint32_t return_count;
    uint32_t import; /* 1 + its index among the reflection's imports */
    bool has_body, used, active;
} spv_function;

typedef struct spv_id {
    uint32_t at; /* where it is defined, or 0 */
    bool is_local, busy, listed;
    spv_set set;
    const spv_decoration *decorations;
    const spv_type *type;
    const spv_value *value;
    spv_variable *variable; /* for an access chain, the one that it starts from */
    spv_function *function;
    struct spv_block *block;
    const spv_slot *slot;
    uint32_t slot_call; /* the call that the slot was made for */
    uint32_t source_at; /* the OpSource that has this file's text */
    const char *text, *source;
} spv_id;

typedef struct spv_instr {
    const uint32_t *words;
    uint32_t op, count, at;
    spv_value *result;
} spv_instr;

typedef struct spv_float_mode {
    bool flush, toward_zero;
    uint32_t forbidden; /* the bits of FPFastMathMode that do not apply by default */
} spv_float_mode;

typedef struct spv_call {
    spv_function *function;
    uint32_t number;
    const lw_loc *site;
    lw_instr *construct; /* what a return exits; NULL where the function is one block */
    const spv_slot *slot;
    const spv_value *result;
    const spv_type *result_type;
} spv_call;

typedef LW_LIST(uint32_t) spv_offsets;

typedef struct spv_reader {
    const lw_request *request;
    lw_program *program;
    lw_arena *keep, *scratch;
    lw_trap *trap;
    uint64_t work;

    const uint32_t *words; /* in the host's byte order, and in `keep` for the sake of locations */
    uint32_t word_count, generator;
    spv_id **ids;
    uint32_t id_count;
    spv_offsets capabilities, entries, modes, spec_constants;
    uint32_t memory_model, workgroup_size;
    LW_LIST(spv_variable *) globals;
    LW_LIST(spv_function *) functions;

    lw_binding_info *bindings;
    LW_LIST(uint32_t) shared_objects;
    uint64_t table_bytes;
    spv_float_mode float_modes[3]; /* for 16, 32 and 64 bits */

    lw_builder *b;
    spv_instr in;
    spv_call *call;
    uint32_t call_count, call_depth, depth;
    lw_loc where; /* all but the word of the next instruction's location */
} spv_reader;

/* lw_read adds the current instruction and its location to these. */
#define spv_invalid(r, ...) lw_fail((r)->trap, LW_INVALID, __VA_ARGS__)
#define spv_unsupported(r, ...) lw_fail((r)->trap, LW_UNSUPPORTED, __VA_ARGS__)

/* module.c: the index, and checked access to the current instruction. */
void spv_index_module(spv_reader *r);
/* Counts steps whose number the module's size does not bound, and refuses the module after too many. */
void spv_spend(spv_reader *r, uint64_t work);
/* Makes the instruction at an offset the current one, and returns the one that was. */
spv_instr spv_visit(spv_reader *r, uint32_t at);
/* The same for an id's definition, while counting the depth; spv_leave undoes it. */
spv_instr spv_enter(spv_reader *r, uint32_t id);
void spv_leave(spv_reader *r, uint32_t id, spv_instr outer);
uint32_t spv_word(spv_reader *r, uint32_t index);
/* It lies in the module. `next`, if not NULL, gets the index of the word after it. */
const char *spv_string(spv_reader *r, uint32_t index, uint32_t *next);
spv_id *spv_lookup(spv_reader *r, uint32_t id);
/* The opcode of its definition. */
uint32_t spv_op_of(spv_reader *r, uint32_t id);
const spv_decoration *spv_decoration_of(spv_reader *r, uint32_t id, uint32_t kind);
uint32_t spv_decoration_word(spv_reader *r, const spv_decoration *decoration, uint32_t index);
/* These copy the text to the `keep` arena. An id with no name gives "". */
const char *spv_decoration_text(spv_reader *r, const spv_decoration *decoration, uint32_t *after);
const char *spv_name_of(spv_reader *r, uint32_t id);
const char *spv_text_of(spv_reader *r, uint32_t string_id);
[[noreturn]] void spv_refuse_number(spv_reader *r, const char *what, const char *kind, uint32_t number);

/* types.c */
const spv_type *spv_type_of(spv_reader *r, uint32_t id);
const spv_type *spv_pointee(spv_reader *r, const spv_type *pointer);
/* An element or member; fails unless there is one with that index. */
const spv_type *spv_child(spv_reader *r, const spv_type *type, uint32_t index, uint64_t *first_part);
void spv_expect_type(spv_reader *r, const spv_type *given, const spv_type *expected);
lw_scalar spv_scalar_of(const spv_type *type);

static inline bool spv_is_number(const spv_type *type)
{
    return type->scalar != LW_VOID;
}

static inline bool spv_is_large(const spv_type *type)
{
    return type->parts > SPV_MAX_PARTS;
}

/* Whether it names descriptors of images or samplers, rather than bytes. */
static inline bool spv_points_to_handles(const spv_pointer *pointer)
{
    return (pointer->root == SPV_ROOT_DESCRIPTOR || pointer->root == SPV_ROOT_DESCRIPTORS) &&
           !pointer->in_struct && pointer->type->is_handle;
}

/* It lives in descriptors alone, and has no scalars. */
static inline bool spv_is_handle_array(const spv_type *type)
{
    return type->is_handle && type->kind == SPV_ARRAY;
}

static inline bool spv_is_address(const spv_type *type)
{
    return type->kind == SPV_POINTER && type->storage == SpvStorageClassPhysicalStorageBuffer;
}

/* How a scalar is stored. */
static inline lw_type spv_stored_type(lw_type type)
{
    return type == LW_BOOL ? LW_I32 : type;
}

/* values.c: operands and results. */
void spv_translate(spv_reader *r);
const spv_value *spv_value_of(spv_reader *r, uint32_t id);
const spv_value *spv_operand(spv_reader *r, uint32_t index);
/* An operand that is a scalar, a vector or a matrix. */
const spv_value *spv_number(spv_reader *r, uint32_t index);
const lw_value *spv_components(spv_reader *r, uint32_t index, uint64_t count);
/* Of an operand that has as many as the result. */
lw_value spv_component(spv_reader *r, uint32_t index, unsigned i);
lw_value spv_scalar(spv_reader *r, uint32_t index);
lw_value spv_integer(spv_reader *r, uint32_t index);
lw_value spv_condition(spv_reader *r, uint32_t index);
/* An operand that is an integer or bool constant. */
uint64_t spv_constant(spv_reader *r, uint32_t index);
spv_value *spv_new_value(spv_reader *r, const spv_type *type);
const spv_value *spv_zero(spv_reader *r, const spv_type *type);
/* The scalars of any value that is neither large nor an array of handles. */
const lw_value *spv_parts(spv_reader *r, const spv_value *value);
/* The number of components of the current result, which must be a scalar, a vector or a matrix. */
unsigned spv_width(spv_reader *r);
/* The type of the current result's components, which must be integers. */
lw_type spv_integer_result(spv_reader *r);
/* Where to put the current result, which must have `count` scalars. */
lw_value *spv_results(spv_reader *r, uint64_t count);
/* Fills the result, unless `component` gives NULL to say that the instruction is not one of its own. */
bool spv_each_component(spv_reader *r, lw_value (*component)(spv_reader *r, unsigned i));
void spv_give(spv_reader *r, const spv_value *value);
const spv_slot *spv_new_slot(spv_reader *r, const spv_type *type);
void spv_set_slot(spv_reader *r, const spv_slot *slot, const spv_value *value);
const spv_value *spv_get_slot(spv_reader *r, const spv_slot *slot);

/* Each translates the current instruction if it is of its family, and says whether it was. */
bool spv_translate_constant(spv_reader *r);
bool spv_translate_variant(spv_reader *r);
bool spv_translate_pointer(spv_reader *r);
bool spv_translate_memory(spv_reader *r);
bool spv_translate_composite(spv_reader *r);
bool spv_translate_integer(spv_reader *r);
bool spv_translate_float(spv_reader *r);
bool spv_translate_conversion(spv_reader *r);
bool spv_translate_matrix(spv_reader *r);
bool spv_translate_atomic(spv_reader *r);
bool spv_translate_subgroup(spv_reader *r);
bool spv_translate_cooperative(spv_reader *r);
bool spv_translate_image(spv_reader *r);
/* The same for the instructions of GLSL.std.450, whose operands start at SPV_EXTENDED. */
enum { SPV_EXTENDED = 5 };
bool spv_translate_glsl(spv_reader *r, uint32_t number);
bool spv_translate_geometry(spv_reader *r, uint32_t number);
bool spv_translate_packing(spv_reader *r, uint32_t number);

/* constants.c */
const spv_value *spv_evaluate(spv_reader *r, uint32_t id);
/* A copy of a constant in constant memory. */
const spv_pointer *spv_table_of(spv_reader *r, const spv_value *constant, const char *name);

/* variants.c */
bool spv_holds(spv_reader *r, uint32_t condition);
/* Whether the id belongs to a variant for another device. */
bool spv_is_removed(spv_reader *r, uint32_t id);
void spv_list_variants(spv_reader *r, uint32_t entry_condition);

/* capabilities.c */
bool spv_supports(uint32_t capability);
void spv_check_capabilities(spv_reader *r);

/* usage.c: marks the functions and variables that `root` refers to, and how. */
void spv_find_usage(spv_reader *r, spv_function *root);

/* variables.c */
void spv_create_globals(spv_reader *r);
void spv_create_local(spv_reader *r);
const spv_pointer *spv_new_private(spv_reader *r, const spv_type *type, const char *name);
const spv_value *spv_load_built_in(spv_reader *r, const spv_pointer *pointer);

/* pointers.c */
spv_pointer spv_pointer_of(spv_reader *r, const spv_value *value);
spv_pointer spv_pointer_operand(spv_reader *r, uint32_t index);
const spv_pointer *spv_keep_pointer(spv_reader *r, spv_pointer pointer);
spv_pointer spv_step(spv_reader *r, spv_pointer pointer, lw_value index);
spv_pointer spv_step_to(spv_reader *r, spv_pointer pointer, uint32_t index);
void spv_advance(spv_reader *r, spv_pointer *pointer, lw_value count, uint64_t stride);
uint64_t spv_element_stride(spv_reader *r, const spv_pointer *pointer);
void spv_flatten_pointer(spv_reader *r, const spv_pointer *pointer, lw_value *parts);
/* The address of an lw_descriptor, which is always valid. */
lw_value spv_descriptor(spv_reader *r, const spv_pointer *pointer);
lw_pointer spv_resolve(spv_reader *r, const spv_pointer *pointer);
lw_access spv_access(spv_reader *r, const spv_pointer *pointer, bool writes);

/* memory.c */
const spv_value *spv_load(spv_reader *r, const spv_pointer *from);
void spv_store(spv_reader *r, const spv_pointer *to, const spv_value *value);
/* Applies the memory operands at `index`, if there are any, and returns the index after them. */
uint32_t spv_memory_operands(spv_reader *r, uint32_t index, spv_pointer *pointer);
/* Gives the pointer the type of a value that is loaded or stored through it. */
void spv_view_as(spv_reader *r, spv_pointer *pointer, const spv_type *type);

/* composites.c */
lw_value spv_pick(spv_reader *r, const lw_value *parts, unsigned count, lw_value index);
const spv_value *spv_extract(spv_reader *r, const spv_value *composite, uint32_t index);
void spv_construct(spv_reader *r, bool replicate);

/* floats.c. "Stored" floats have the module's type; widening gives one that the IR computes with. */
lw_value spv_widen(spv_reader *r, lw_value stored);
lw_value spv_wide_component(spv_reader *r, uint32_t index, unsigned i);
lw_value spv_round_to(spv_reader *r, lw_type stored_type, lw_value x, SpvFPRoundingMode rounding);
lw_value spv_narrow(spv_reader *r, lw_type stored_type, lw_value x);
/* fadd, fsub, fmul or fdiv of stored floats, under the entry point's float controls. */
lw_value spv_arithmetic(spv_reader *r, lw_op op, lw_value x, lw_value y);
/* x * y + z of stored floats, fused where that is allowed. */
lw_value spv_multiply_add(spv_reader *r, lw_value x, lw_value y, lw_value z);
/* The same as one operation, which `precise` does not split. */
lw_value spv_fma(spv_reader *r, lw_value x, lw_value y, lw_value z);
/* Whether the current instruction has a liberty of FPFastMathMode, as by default it has all. */
bool spv_allows(spv_reader *r, lw_type stored_type, uint32_t liberty);
bool spv_may_contract(spv_reader *r, lw_type stored_type);
spv_float_mode *spv_mode_of(spv_reader *r, lw_type stored_type);

/* conversions.c */
/* Gives the bits of an operand as the result. */
void spv_cast_bits(spv_reader *r, uint32_t index);
lw_value spv_bits_of(spv_reader *r, lw_value x);
/* The bits of `count` values, the first lowest, as one integer of `type`. */
lw_value spv_join_bits(spv_reader *r, lw_type type, const lw_value *parts, unsigned count);
void spv_split_bits(spv_reader *r, lw_value x, lw_type part_type, lw_value *parts);

/* matrices.c: the dot product of stored floats that lie `x_step` and `y_step` apart. */
lw_value spv_dot(spv_reader *r, const lw_value *x, size_t x_step, const lw_value *y, size_t y_step,
                 unsigned count);

/* subgroups.c: the invocation's place in its subgroup. */
lw_value spv_lane(spv_reader *r);
/* One of the built-in masks, as its four words. */
void spv_lane_mask(spv_reader *r, uint32_t built_in, lw_value *out);

/* handles.c */
typedef void spv_image_fn(spv_reader *r, const spv_value *image);
void spv_flatten_handle(spv_reader *r, const spv_value *handle, lw_value *parts);
/* Has `translate` build the current instruction, given the image with its descriptors known. */
void spv_with_descriptors(spv_reader *r, const spv_value *handle, spv_image_fn *translate);

/* images.c */
lw_pointer spv_resolve_texel(spv_reader *r, const spv_pointer *pointer);

/* control.c: translates the current call's function. */
void spv_translate_body(spv_reader *r);

/* calls.c */
void spv_inline_entry(spv_reader *r, spv_function *function);
void spv_translate_call(spv_reader *r);
void spv_return(spv_reader *r, const spv_value *value);
const char *spv_function_name(spv_reader *r, spv_function *function);
const char *spv_without_signature(spv_reader *r, const char *name);
spv_function *spv_function_of(spv_reader *r, uint32_t id);
spv_function *spv_find_function(spv_reader *r, const char *name);
void spv_list_imports(spv_reader *r);
/* Builds a kernel that calls the function with what lw_launch.call holds. */
void spv_wrap_function(spv_reader *r, spv_function *function);

/* locations.c */
/* At the start of a block, with the offset of the last line instruction before it. */
void spv_reset_location(spv_reader *r, uint32_t line_at);
/* Follows the current instruction if it only tells of source locations, and says whether it did. */
bool spv_follow_location(spv_reader *r);
bool spv_is_debug(spv_reader *r);
bool spv_is_line(spv_reader *r);
/* Gives the builder the current instruction's location. */
void spv_locate(spv_reader *r);
/* If the current instruction declares a variable, the line where that is first used; else NULL. */
const lw_loc *spv_first_use(spv_reader *r);

/* reports.c: hooks. */
void spv_print(spv_reader *r);
void spv_abort(spv_reader *r);
void spv_unreachable(spv_reader *r);
bool spv_checks(const spv_reader *r);
/* Reports the lanes where `condition` holds. The format's arguments are `x` and `y`, which may be NULL. */
void spv_undefined(spv_reader *r, lw_value condition, const char *format, lw_value x, lw_value y);
/* Reports those of them whose index is not below the length. */
void spv_check_index(spv_reader *r, lw_value condition, lw_value index, uint32_t length);

/* reflection.c */
void spv_reflect_specs(spv_reader *r);
void spv_reflect_resources(spv_reader *r);
const lw_layout *spv_layout_of(spv_reader *r, const spv_type *type, bool laid_out);

#endif
