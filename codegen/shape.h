/* How a value's lanes relate to each other.
 *
 * Lanes fall into classes, and in lane l the value is base[class of l] + delta[l], where the bases are only
 * known at run time. That covers uniform values, unit and constant strides, the rows of a 2D workgroup, and
 * what `/` and `%` make of them. It holds in inactive lanes too, so any lane can stand for its class.
 * A varying value, of which nothing is known, has the shape NULL. */
#ifndef LW_SHAPE_H
#define LW_SHAPE_H

#include "frontend/analysis/ranges.h"

enum { LW_MAX_LANES = LW_MAX_SUBGROUP_SIZE, LW_KNOWN = 64 };

typedef struct lw_shape {
    uint8_t classes;
    uint8_t align; /* the bases are multiples of 2 to this power; LW_KNOWN if they are zero */
    bool uniform;
    uint8_t leader[LW_MAX_LANES]; /* the first lane of the same class */
    uint8_t twin[LW_MAX_LANES];   /* the first lane with the same value */
    int64_t delta[LW_MAX_LANES];  /* zero for floats and bools, unless they are known */
} lw_shape;

static inline bool lw_is_uniform_shape(const lw_shape *shape)
{
    return shape && shape->uniform;
}

/* Splits the classes of `leader` where `keys` differ. */
void lw_split_classes(unsigned width, uint8_t *leader, const int64_t *keys);
/* Splits them where the classes of `other` differ. */
void lw_meet_classes(unsigned width, uint8_t *leader, const uint8_t *other);

/* The lanes of a class with its least and its greatest delta. */
typedef struct lw_ends {
    unsigned low, high;
    uint64_t spread;
} lw_ends;

lw_ends lw_find_ends(unsigned width, lw_type type, const lw_shape *shape, unsigned leader);

/* Completes a shape from its leaders, deltas and alignment. False if that leaves it varying. */
bool lw_finish_shape(unsigned width, lw_type type, lw_shape *shape);
/* The shape of a value that is either `a` or `b` in all lanes at once. */
bool lw_join_shapes(unsigned width, lw_type type, const lw_shape *a, const lw_shape *b, lw_shape *out);
/* The shape of a pure instruction; false if it is varying. `ranges` may be NULL. */
bool lw_derive_shape(unsigned width, const lw_instr *in, const lw_shape *const *args, const lw_ranges *ranges,
                     lw_shape *out);
/* A better shape that it usually has, such as that of x for a clamped x. Code must test for it. */
bool lw_guess_shape(unsigned width, const lw_instr *in, const lw_shape *const *args, lw_shape *out);

/* Not 0 if that guess is for a division of x by this power of two, and takes the leaders to be its multiples.
 */
uint64_t lw_aligning_period(const lw_instr *in, const lw_shape *x, unsigned width);

void lw_print_shape(lw_text *text, unsigned width, const lw_shape *shape);

#endif
