/* The tree of a generated shader, with its inputs. The generator builds it, the interpreter gives its
 * meaning, and the printer turns it into GLSL. It shares no code with the compiler that it tests. */
#ifndef TESTS_GENERATOR_PROGRAM_H
#define TESTS_GENERATOR_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MAX_COMPONENTS = 4,
    MAX_OPERANDS = 4,
    MAX_FIELDS = 3,
    MAX_FUNCTIONS = 4,
    MAX_MEMORIES = 16,
    MAX_VARIABLES = 512,
    MAX_STATEMENTS = 2048,
    MAX_EXPRESSIONS = 16384,
    PUSH_WORDS = 8,
};

typedef enum scalar { BOOL, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64, SCALAR_COUNT } scalar;

typedef struct type {
    scalar scalar;
    uint32_t count;
} type;

#define ONE(scalar) ((type){scalar, 1})

/* Integers are extended to 64 bits by their own signedness. Floats of every width are doubles. */
typedef union number {
    uint64_t u;
    int64_t i;
    double f;
} number;

typedef struct value {
    number at[MAX_COMPONENTS];
} value;

typedef struct function function;

/* What the generator expects a variable to hold. Only the interpreter knows whether it does. */
typedef enum role { ROLE_DATA, ROLE_INDEX, ROLE_UNIFORM } role;

/* Variables start as zero, so that any assignment can be taken away. */
typedef struct variable {
    type type;
    uint32_t id;
    const function *owner; /* NULL for a global */
    role role;
    bool parameter, inout;
    bool locked; /* random statements leave it alone */
} variable;

typedef enum space { SPACE_BUFFER, SPACE_SHARED, SPACE_PRIVATE, SPACE_TABLE } space;

/* How the shader gets at an element. All but the first cut the array into parts of `memory.part` elements. */
typedef enum reach {
    REACH_DIRECT,
    REACH_ROWS,        /* an array of arrays */
    REACH_DESCRIPTORS, /* two descriptors, of which each invocation picks one */
    REACH_ADDRESSES,   /* two device addresses, after the words of the push constants */
    REACH_IMAGE,       /* a storage image, whose rows are the parts */
    REACH_FETCH,       /* a sampled image, read texel by texel */
    REACH_SAMPLER,     /* a sampled image, sampled at the texels' centres */
} reach;

/* An array of vectors or of structs. Each scalar in it is a cell. */
typedef struct memory {
    space space;
    uint32_t id; /* also a buffer's binding */
    type fields[MAX_FIELDS];
    uint32_t field_count, length;
    reach reach;
    uint32_t part;
    bool readonly, restricted, scalar_layout;
    bool vast;       /* bound as the start of several GiB of zeros, which read like no memory at all */
    bool uniform;    /* a uniform buffer, declared with `part` more elements than are bound */
    bool aliased;    /* bound a second time, at id + MAX_MEMORIES */
    number *initial; /* buffers and tables */
} memory;

typedef enum builtin {
    BUILTIN_LOCAL_ID,
    BUILTIN_GLOBAL_ID,
    BUILTIN_GROUP_ID,
    BUILTIN_GROUP_COUNT,
    BUILTIN_LOCAL_INDEX,
    BUILTIN_SUBGROUP_LANE,
    BUILTIN_SUBGROUP_ID,
    BUILTIN_SUBGROUP_SIZE,
    BUILTIN_SUBGROUP_COUNT,
} builtin;

typedef enum operation {
#define OPERATION(name, operands, form, accepts, glsl) OP_##name,
#include "tests/generator/operations.def"
#undef OPERATION
    OPERATION_COUNT
} operation;

/* Expressions have no effects, and look at no other invocation. */
typedef enum expression_kind {
    EXPRESSION_CONSTANT,
    EXPRESSION_VARIABLE,
    EXPRESSION_BUILTIN,   /* `which` is the axis */
    EXPRESSION_PUSH,      /* `which` is the word */
    EXPRESSION_LOAD,      /* `which` is the field, the operand the index */
    EXPRESSION_LENGTH,    /* of a buffer */
    EXPRESSION_CONVERT,   /* also spreads a scalar over a vector */
    EXPRESSION_REPACK,    /* the same bits as unsigned integers of another width */
    EXPRESSION_SWIZZLE,   /* `which` holds two bits for each component */
    EXPRESSION_COMPONENT, /* of the first operand, chosen by the second */
    EXPRESSION_COMPOSE,
    EXPRESSION_OPERATION,
} expression_kind;

typedef struct expression {
    expression_kind kind;
    type type;
    struct expression *operands[MAX_OPERANDS];
    number constant;
    variable *variable;
    const memory *memory;
    builtin builtin;
    operation operation;
    uint32_t which;
    bool through_alias;
    bool is_origin; /* a constant that takes the base group off an id */
} expression;

typedef enum statement_kind {
    STATEMENT_NOTHING,
    STATEMENT_BLOCK,
    STATEMENT_ASSIGN, /* target = value; the target is a variable, a load, or one component of them */
    STATEMENT_IF,
    STATEMENT_FOR,    /* for (; value; target = extra) */
    STATEMENT_DO,     /* do ... while (target = extra, value) */
    STATEMENT_SWITCH, /* its body holds cases alone */
    STATEMENT_CASE,   /* falls through, unless its body breaks */
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN,
    STATEMENT_CALL,
    STATEMENT_BARRIER,
    STATEMENT_ATOMIC,   /* on `extra`; the target, if any, gets the old value */
    STATEMENT_SUBGROUP, /* target = collective(value, extra) */
    STATEMENT_RELAY,    /* each workgroup waits for a word from the one before, and adds `value` to it */
} statement_kind;

typedef enum collective {
    COLLECTIVE_REDUCE,
    COLLECTIVE_INCLUSIVE,
    COLLECTIVE_EXCLUSIVE,
    COLLECTIVE_CLUSTERED,
    COLLECTIVE_ALL,
    COLLECTIVE_ANY,
    COLLECTIVE_ALL_EQUAL,
    COLLECTIVE_ELECT,
    COLLECTIVE_BALLOT,
    COLLECTIVE_RANK, /* how many lower lanes hold true */
    COLLECTIVE_FIRST,
    COLLECTIVE_SHUFFLE,
    COLLECTIVE_SHUFFLE_XOR,
    COLLECTIVE_SHUFFLE_UP,
    COLLECTIVE_SHUFFLE_DOWN,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_QUAD_BROADCAST,
    COLLECTIVE_QUAD_DIAGONAL,
    COLLECTIVE_COUNT,
} collective;

/* Atomics that do not combine. The comparing one succeeds in odd invocations. */
typedef enum swap { SWAP_NONE, SWAP_ALWAYS, SWAP_IF_EQUAL } swap;

enum { DEFAULT_LABEL = UINT16_MAX };

typedef struct statement {
    statement_kind kind;
    struct statement *next, *body, *otherwise;
    expression *target, *value, *extra;
    expression *arguments[MAX_OPERANDS];
    const function *callee;
    operation operation; /* how an atomic or a collective combines */
    collective collective;
    swap swap;
    bool uniform;   /* an if whose condition is meant to be the same for all */
    uint32_t label; /* of a case; a cluster's size */
    /* A shuffle keeps the target where its source is inactive. An atomic adds spread(new) - spread(old) to
     * the ledger: those terms cancel in any order, but only if every old value is right. */
    bool checked;
} statement;

struct function {
    uint32_t id; /* 0 is main */
    variable *parameters[MAX_OPERANDS];
    statement *body;
    expression *result; /* returned at the end of the body; NULL for main */
    bool uniform;       /* meant to be called by all invocations together */
};

typedef struct program {
    uint64_t seed;
    uint32_t size[3], groups[3], base_group[3];
    uint32_t subgroup_size; /* 0 if the shader does not look at subgroups */
    uint32_t push[PUSH_WORDS];
    bool portable;       /* keeps to what Vulkan defines, without Lanewise's own promises */
    bool optimized;      /* goes through the SPIR-V optimizer, which knows nothing of those promises */
    bool fences_buffers; /* barriers order buffers too */
    const memory *ledger, *relay;
    function functions[MAX_FUNCTIONS];
    memory memories[MAX_MEMORIES];
    variable variables[MAX_VARIABLES];
    statement statements[MAX_STATEMENTS];
    expression expressions[MAX_EXPRESSIONS];
    uint32_t function_count, memory_count, variable_count, statement_count, expression_count;
} program;

/* What main reaches. */
typedef struct usage {
    bool functions[MAX_FUNCTIONS], memories[MAX_MEMORIES], variables[MAX_VARIABLES];
    bool statements[MAX_STATEMENTS], expressions[MAX_EXPRESSIONS], operations[OPERATION_COUNT];
} usage;

/* Zeroed memory; ends the process if there is none. */
void *allocate(size_t count, size_t size);
void program_destroy(program *p);
void find_usage(const program *p, usage *out);
uint32_t group_invocations(const program *p);

uint32_t scalar_bits(scalar s);
bool is_float(scalar s);
bool is_signed(scalar s);
bool same_type(type a, type b);
/* The low bits of `bits` as an integer of that type. */
number wrap(scalar s, uint64_t bits);
bool is_image(const memory *m);
/* Where a field of an element starts, among the memory's scalars. */
size_t cell_of(const memory *m, uint32_t element, uint32_t field);

expression *new_expression(program *p, expression_kind kind, type t);
expression *constant_of(program *p, type t, int64_t whole);
expression *word(program *p, uint32_t bits);
expression *read_of(program *p, variable *v);
expression *builtin_of(program *p, builtin which, uint32_t axis);
expression *push_of(program *p, uint32_t which);
expression *load_of(program *p, const memory *m, uint32_t field, expression *index);
expression *convert(program *p, type t, expression *from);
expression *component_of(program *p, expression *vector, uint32_t component);
expression *apply(program *p, operation op, expression *const operands[MAX_OPERANDS]);
expression *binary(program *p, operation op, expression *a, expression *b);

#endif
