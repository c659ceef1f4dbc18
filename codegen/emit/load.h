/* What the forms of a load share. */
#ifndef LW_LOAD_H
#define LW_LOAD_H

#include "codegen/emit/address.h"

typedef struct lw_piece {
    unsigned anchor;
    int64_t start;
} lw_piece;

/* The vector loads for one part. Component j of lane l is element first[l] + j of them, laid end to end. */
typedef struct lw_part_plan {
    bool consecutive; /* then there are no pieces: each component is one load */
    unsigned length;  /* of a piece, in elements */
    LW_LIST(lw_piece) pieces;
    int first[LW_MAX_VECTOR];
} lw_part_plan;

typedef struct lw_loader {
    lw_emitter *e;
    lw_address a;
    lw_type type; /* what is loaded: small components travel in whole words, where their places allow */
    unsigned size, count;
    unsigned granule; /* bytes of the elements that are shuffled, which may be less than a word */
    bool scalars;     /* all lanes of a part have one address, and the results are scalars */
    bool consecutive; /* each component of each part is one load */
    const lw_part_plan *plans;
    int64_t half_reach[LW_MAX_LANES]; /* of the first half of the parts */
    bool all_lanes;                   /* the results have a shape, which must hold in inactive lanes too */
} lw_loader;

/* Values by component and part. */
typedef struct lw_loaded {
    lw_ref at[LW_MAX_COMPONENTS][LW_MAX_PARTS];
} lw_loaded;

typedef void lw_reader_fn(lw_loader *l, lw_loaded *out);

void lw_load_words(lw_loader *l, unsigned granule);
void lw_unpack_words(const lw_loader *l, lw_loaded *values);
/* A masked load or a gather checks each lane in a few instructions, which spares the call. */
bool lw_read_masked(const lw_loader *l, bool consecutive, lw_loaded *out);
void lw_read_checked(lw_loader *l, lw_loaded *out);
/* Emits `other` at `block`, for where the path so far does not apply, and joins their values. */
void lw_join_paths(lw_loader *l, lw_block block, lw_reader_fn *other, lw_loaded *values);
lw_block lw_branch_unless(lw_emitter *e, lw_ref fast);

/* Sorts the elements of the loaded pieces into one vector for each component. */
void lw_assemble_part(const lw_loader *l, const lw_part_plan *plan, const lw_ref *pieces,
                      unsigned piece_count, unsigned part, lw_loaded *out);
lw_ref lw_read_piece(const lw_loader *l, unsigned length, lw_ref pointer);
bool lw_read_spans(lw_loader *l, lw_loaded *out);

/* A small table is held in registers. */
bool lw_read_table(const lw_loader *l, lw_loaded *out);
/* Lanes that all lie within a vector's length after the first, or before the last, take two loads and a
 * shuffle. That serves resampling, clamped edges and the end of a row. Returns where the others go. */
lw_block lw_read_nearby(const lw_loader *l, lw_loaded *out);
void lw_gather(lw_loader *l, lw_loaded *out);

#endif
