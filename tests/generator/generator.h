/* What the parts of the generator share. They aim at a well-defined shader but need not hit: generate()
 * repairs whatever the interpreter objects to.
 *
 * C leaves the order of a call's arguments open. So that a seed means the same under every C compiler, at
 * most one argument of any call draws random numbers. */
#ifndef TESTS_GENERATOR_GENERATOR_H
#define TESTS_GENERATOR_GENERATOR_H

#include "tests/generator/operations.h"

/* Each seed leaves some out: a fault shows more often in shaders that do few kinds of thing. */
typedef enum feature {
    WITH_BARRIERS = 1 << 0,
    WITH_SUBGROUPS = 1 << 1,
    WITH_ATOMICS = 1 << 2,
    WITH_CALLS = 1 << 3,
    WITH_SWITCHES = 1 << 4,
    WITH_VECTORS = 1 << 5,
    WITH_STRUCTS = 1 << 6,
    WITH_PRIVATE_ARRAYS = 1 << 7,
    WITH_RETURNS = 1 << 8,
    WITH_RELAY = 1 << 9,
    WITH_ADDRESSES = 1 << 10,
    WITH_DISGUISES = 1 << 11, /* uniform conditions that no compiler can see to be */
    WITH_CONSTANTS = 1 << 12, /* in variables, where the GLSL compiler leaves them to be folded */
    WITH_IMAGES = 1 << 13,
    WITH_SUMS_ALONE = 1 << 14, /* atomics only add, as in a histogram */
} feature;

/* The push constants. The first three are below ten. */
enum { PUSH_SMALL_COUNT = 3, PUSH_POWER = 3, PUSH_COUNT, PUSH_RANDOM, PUSH_PAST_LOCAL, PUSH_PITCH };

/* Where the next statement goes. */
typedef struct place {
    statement **tail;
    uint32_t visible; /* how much of generator.scope */
    uint32_t depth, loops;
    bool uniform;  /* the whole workgroup should get here together */
    bool together; /* jumps out of the innermost loop or switch must keep it so */
    bool may_break;
} place;

/* Where each invocation may write to a memory without a race: `rows` elements, counted from `slot`. */
typedef struct ownership {
    variable *slot;
    uint32_t rows, owners;
    bool interleaved; /* rows lie `owners` apart, instead of side by side */
} ownership;

typedef struct generator {
    program *p;
    uint64_t random;
    uint32_t features;
    scalar scalars[SCALAR_COUNT]; /* those in use */
    uint32_t scalar_count;
    uint32_t invocations; /* of the dispatch */
    int budget;           /* statements left */
    function *function;
    place at;
    variable *scope[MAX_VARIABLES];
    variable *id, *group, *digest; /* counted from 0 over the dispatch; what was observed so far */
    const memory *digests, *indices, *counters, *parameters;
    memory *usable[MAX_MEMORIES];
    uint32_t usable_count;
    ownership owned[MAX_MEMORIES];
} generator;

#define PICK(g, ...) ((const uint32_t[]){__VA_ARGS__}[below(g, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))])

/* generate.c */
uint64_t random_bits(generator *g);
uint32_t below(generator *g, uint32_t limit);
bool chance(generator *g, uint32_t percent);
bool has(const generator *g, feature f);
type any_type(generator *g);
number any_number(generator *g, scalar s);
variable *new_variable(generator *g, type t, role r);

/* generate_values.c */
variable *visible_variable(generator *g, role r);
expression *any_uniform(generator *g, uint32_t depth);
expression *maybe_disguised(generator *g, expression *uniform);
expression *any_index(generator *g, uint32_t depth);
expression *any_condition(generator *g, uint32_t depth);
expression *uniform_condition(generator *g);
expression *any_value(generator *g, type t, uint32_t depth);
expression *value_for(generator *g, role r, type t);
/* Converts between any two types, and keeps floats small. */
expression *adapt(generator *g, type t, expression *e);

/* generate_statements.c */
statement *emit(generator *g, statement_kind kind);
void emit_assign(generator *g, expression *target, expression *source);
variable *emit_variable(generator *g, role r, expression *first);
/* Statements go to `list` until the returned place is put back in generator.at. */
place open_list(generator *g, statement **list);
place open_if(generator *g, expression *condition, bool uniform);
place open_loop(generator *g, variable *counter, expression *condition, expression *next, bool uniform);
/* Folds the variable into the digest, which each invocation stores when it ends. */
void emit_observation(generator *g, variable *v);
void emit_digest(generator *g);
void emit_statements(generator *g, uint32_t count);

/* generate_arrays.c */
void declare_memories(generator *g);

/* generate_accesses.c */
void emit_memory_setup(generator *g);
expression *any_load(generator *g);
void emit_memory_statement(generator *g);
const memory *any_memory(generator *g, bool writable);
expression *element_of(generator *g, const memory *m, uint32_t field, expression *index);
expression *any_field_at(generator *g, const memory *m, expression *index);
expression *index_into(generator *g, const memory *m);
/* The invocation's number among the memory's owners, and the index of an element that it owns. */
expression *own_number(generator *g, const memory *m);
expression *own_index(generator *g, const memory *m);
void emit_new_slot(generator *g, const memory *m);

/* generate_walks.c */
void emit_row_walk(generator *g);
void emit_unrolled_walk(generator *g);
void emit_strided_walk(generator *g);
void emit_stencil(generator *g);

/* generate_sharing.c */
void emit_atomic(generator *g);
void emit_cooperation(generator *g);

#endif
