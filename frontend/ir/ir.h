/* The IR: scalar SSA for one invocation, in a tree of regions.
 *
 * A value may be used later in its own region and in the regions nested there, and nowhere else: it
 * leaves a construct as a result. So whatever is uniform inside a divergent loop cannot be mistaken for
 * uniform after it. Until the promote pass has run this rule is waived, and a value may be used anywhere;
 * it is then what its instruction computed last, or zero. */
#ifndef LW_IR_H
#define LW_IR_H

#include "frontend/arena.h"

typedef enum lw_type { LW_VOID, LW_BOOL, LW_I8, LW_I16, LW_I32, LW_I64, LW_F32, LW_F64 } lw_type;

typedef enum lw_op {
#define LW_OP(name, operands, takes, gives, flags) LW_OP_##name,
#include "frontend/ir/ops.h"
#undef LW_OP
    LW_OP_COUNT
} lw_op;

enum lw_op_flags {
    LW_PURE = 1 << 0,
    LW_COMMUTES = 1 << 1,
    LW_COSTLY = 1 << 2,
    LW_READS = 1 << 3,
    LW_WRITES = 1 << 4,
    LW_CONVERGENT = 1 << 5, /* depends on which lanes are active, so it never crosses control flow */
    LW_PER_LANE = 1 << 6,   /* differs between lanes, whatever its operands */
    LW_UNIFORM = 1 << 7,    /* equal across a gang, whatever its operands */
    LW_CONSTRUCT = 1 << 8,
    LW_TERMINATOR = 1 << 9,
};

typedef enum lw_takes { LW_TAKES_OWN, LW_TAKES_ANY, LW_TAKES_BITS, LW_TAKES_INT, LW_TAKES_FLOAT } lw_takes;

/* The values below LW_GIVES_SAME are fixed types. */
enum { LW_ANY_COUNT = -1, LW_GIVES_SAME = 16, LW_GIVES_CHOSEN };

typedef struct lw_op_info {
    const char *name;
    int operands;
    lw_takes takes;
    int gives;
    unsigned flags;
} lw_op_info;

extern const lw_op_info lw_ops[LW_OP_COUNT];

/* How atomics, reductions and scans combine two values. The float minimum and maximum ignore a NaN. */
typedef enum lw_combine {
    LW_COMBINE_IADD,
    LW_COMBINE_IMUL,
    LW_COMBINE_UMIN,
    LW_COMBINE_UMAX,
    LW_COMBINE_SMIN,
    LW_COMBINE_SMAX,
    LW_COMBINE_AND,
    LW_COMBINE_OR,
    LW_COMBINE_XOR,
    LW_COMBINE_FADD,
    LW_COMBINE_FMUL,
    LW_COMBINE_FMIN,
    LW_COMBINE_FMAX,
    LW_COMBINE_EXCHANGE, /* atomics only */
    LW_COMBINE_CMPXCHG,  /* atomics on integers only */
} lw_combine;

typedef enum lw_space {
    LW_SPACE_BUFFER,   /* storage buffers, device addresses and images */
    LW_SPACE_CONSTANT, /* nothing writes it during the dispatch: uniform buffers, push constants, tables */
    LW_SPACE_SHARED,
    /* Function and Private storage. Lanes are interleaved by component, so that a byte must always be
     * accessed with the same offset and size. */
    LW_SPACE_PRIVATE,
} lw_space;

typedef enum lw_scope {
    LW_SCOPE_INVOCATION,
    LW_SCOPE_SUBGROUP,
    LW_SCOPE_WORKGROUP,
    LW_SCOPE_DEVICE
} lw_scope;

enum lw_access_flags {
    LW_ACCESS_ATOMIC = 1 << 0,   /* a load or store of one component that is atomic */
    LW_ACCESS_VOLATILE = 1 << 1, /* volatile or coherent: repeated loads may differ, and a loop may poll it */
    LW_ACCESS_ACQUIRE = 1 << 2,
    LW_ACCESS_RELEASE = 1 << 3,
    LW_ORDERS_BUFFERS = 1 << 4, /* which memory an acquire or release covers */
    LW_ORDERS_SHARED = 1 << 5,
    LW_ACCESS_QUIET = 1 << 6, /* falling out of range is well defined, and is not reported */
};

/* How a load, store, atomic, fence or barrier meets memory. */
typedef struct lw_access {
    uint8_t space;     /* lw_space */
    uint8_t flags;     /* lw_access_flags */
    uint8_t scope;     /* lw_scope of the ordering */
    uint8_t execution; /* lw_scope of a barrier */
    int32_t binding;   /* 1 + the index among the reflection's bindings; 0 for none or unknown */
} lw_access;

/* A source range with its inline stack. It lives in the program's arena. */
typedef struct lw_loc {
    lw_frame frame;
    const char *source; /* the file's whole text, or NULL */
    const struct lw_loc *caller;
    const uint32_t *words; /* the module */
    uint32_t word_count;
    uint32_t word; /* the offset of the SPIR-V instruction */
} lw_loc;

typedef struct lw_instr lw_instr;
typedef lw_instr *lw_value;

typedef struct lw_region {
    lw_instr *first, *last;
    lw_instr *owner; /* NULL for the region that holds the function's body */
    uint32_t depth;
    bool closed; /* the builder has left it */
} lw_region;

struct lw_instr {
    lw_op op;
    lw_type type;
    uint32_t id; /* below lw_func.id_count, for passes' tables */
    uint32_t arg_count, result_count;
    lw_access access;
    uint64_t imm;
    lw_value *args;
    lw_value *results;
    lw_value *params;   /* a loop's; as many as its operands */
    lw_region *body[2]; /* a construct's; only an if has the second */
    lw_instr *owner;
    lw_region *region; /* where it may be used; NULL for a constant */
    lw_instr *prev, *next;
    const lw_loc *loc; /* may be NULL */
};

/* A variable in shared or private memory, or a table of constants. */
typedef struct lw_object {
    lw_space space;
    uint32_t size;
    const char *name;
    const void *data; /* a table's bytes */
    bool zeroed;      /* shared memory that is zero when the workgroup starts */
} lw_object;

enum {
    LW_MAX_NESTING = 1024,
    LW_MAX_INSTRUCTIONS = 2000000,
    LW_MAX_PRIVATE_BYTES = 1 << 20,
    LW_MAX_COMPONENTS = 32, /* of one load or store */
};

typedef struct lw_func {
    lw_arena *arena;
    lw_instr *body; /* a block; an exit from it ends the invocation */
    uint32_t id_count;
    LW_LIST(lw_type) variables;
    LW_LIST(lw_object) objects;
    uint32_t group_size[3];
    uint32_t subgroup_size;
    uint32_t gang_width; /* once it is scheduled */
    bool uses_subgroups; /* the gang width must then be the subgroup size */
    bool has_fma;
    bool promoted;
    struct lw_value_table *values;
} lw_func;

#define lw_foreach(in, region) for (lw_instr * (in) = (region)->first; (in); (in) = (in)->next)

/* The instruction after `in` in the order of the text, entering constructs; NULL at the end of `root`. */
lw_instr *lw_walk_next(const lw_instr *in, const lw_instr *root);
/* Every instruction nested in the construct `root`. */
#define lw_walk(in, root) for (lw_instr * (in) = (root)->body[0]->first; (in); (in) = lw_walk_next(in, root))

static inline bool lw_has(const lw_instr *in, unsigned flags)
{
    return (lw_ops[in->op].flags & flags) != 0;
}

static inline unsigned lw_bits(lw_type type)
{
    static const uint8_t bits[] = {0, 1, 8, 16, 32, 64, 32, 64};
    return bits[type];
}

static inline unsigned lw_bytes(lw_type type)
{
    return lw_bits(type) / 8;
}

static inline bool lw_is_float(lw_type type)
{
    return type == LW_F32 || type == LW_F64;
}

static inline bool lw_is_int(lw_type type)
{
    return type == LW_I8 || type == LW_I16 || type == LW_I32 || type == LW_I64;
}

static inline lw_type lw_int_type(unsigned bits)
{
    return bits == 8 ? LW_I8 : bits == 16 ? LW_I16 : bits == 32 ? LW_I32 : LW_I64;
}

static inline uint64_t lw_ones(lw_type type)
{
    return lw_bits(type) == 64 ? UINT64_MAX : (UINT64_C(1) << lw_bits(type)) - 1;
}

static inline int64_t lw_signed(lw_type type, uint64_t bits)
{
    unsigned spare = (64 - lw_bits(type)) & 63;
    return (int64_t)(bits << spare) >> spare;
}

static inline bool lw_is_const(const lw_instr *value)
{
    return value->op == LW_OP_const;
}

static inline bool lw_equals(const lw_instr *value, uint64_t bits)
{
    return lw_is_const(value) && value->imm == (bits & lw_ones(value->type));
}

static inline bool lw_is_memory(const lw_instr *in)
{
    return in->op == LW_OP_load || in->op == LW_OP_store || in->op == LW_OP_atomic;
}

/* The operands of a memory instruction. */
enum { LW_ARG_BASE, LW_ARG_LIMIT, LW_ARG_OFFSET, LW_ARG_VALUE };

static inline unsigned lw_components(const lw_instr *in)
{
    return in->op == LW_OP_load ? in->result_count : in->op == LW_OP_store ? in->arg_count - LW_ARG_VALUE : 1;
}

static inline lw_type lw_component_type(const lw_instr *in)
{
    return in->op == LW_OP_load ? in->results[0]->type : in->args[LW_ARG_VALUE]->type;
}

/* Whether nothing can follow `in` in its region. */
static inline bool lw_ends_region(const lw_instr *in)
{
    return lw_has(in, LW_TERMINATOR) || (lw_has(in, LW_CONSTRUCT) && in->imm == 0);
}

static inline bool lw_exits_to(const lw_instr *in, const lw_instr *construct)
{
    return in->op == LW_OP_exit && in->owner == construct;
}

/* Whether `in` is pure and may run where it would not have. */
bool lw_can_speculate(const lw_instr *in);
/* Why the operands and types of `in` do not suit its op, or NULL. */
const char *lw_type_fault(const lw_instr *in);

/* Whether `region` is `outer` or lies within it. Every region lies within NULL. */
bool lw_region_within(const lw_region *region, const lw_region *outer);
/* Whether `in` lies in one of the construct's regions, at any depth. */
bool lw_inside(const lw_instr *in, const lw_instr *construct);

/* The exits to each construct, as lists by id: `links[construct]` is the first, `links[exit]` the next. */
const lw_instr **lw_link_exits(const lw_func *fn);
#define lw_foreach_exit(exit, links, construct)                                                              \
    for (const lw_instr *(exit) = (links)[(construct)->id]; (exit); (exit) = (links)[(exit)->id])

static inline bool lw_is_spill(const lw_instr *in)
{
    return in->op == LW_OP_spill || in->op == LW_OP_spill_masked;
}

static inline bool lw_is_group_barrier(const lw_instr *in)
{
    return in->op == LW_OP_barrier && in->access.execution >= LW_SCOPE_WORKGROUP;
}

const char *lw_type_name(lw_type type);
const char *lw_combine_name(lw_combine combine);

/* The text form. `note` may add a comment to each value's line. */
typedef void lw_note_fn(void *user, const lw_instr *value, lw_text *text);
char *lw_print(const lw_func *fn, lw_note_fn *note, void *user);

/* Fails with LW_INTERNAL, naming `stage`, unless codegen can trust the function. */
void lw_verify(const lw_func *fn, const char *stage);

#endif
