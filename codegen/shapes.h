/* The shape of every value in a function, and where its lanes part ways. */
#ifndef LW_SHAPES_H
#define LW_SHAPES_H

#include "codegen/shape.h"

typedef enum lw_shape_mode {
    LW_SHAPES_GANG,      /* of a scheduled function */
    LW_SHAPES_PLAIN,     /* likewise, but only what follows from the launch is uniform */
    LW_SHAPES_WORKGROUP, /* before scheduling: uniform over the workgroup, or varying */
} lw_shape_mode;

typedef struct lw_shapes {
    unsigned width;
    const lw_shape **values; /* by id */
    const lw_shape **slots;  /* of the frames */
    uint32_t slot_count;
    bool *divergent;  /* by construct: lanes may reach its end at different times */
    bool *leaks;      /* by construct: some lanes that enter it may never reach its end */
    bool *guessed;    /* by id, from lw_guess_shapes: the shape does not follow from the operands' guesses */
    lw_ranges ranges; /* that hold in all lanes */
} lw_shapes;

lw_shapes lw_find_shapes(const lw_func *fn, unsigned width, lw_shape_mode mode);
/* The shapes that values usually have. Where there is no better guess, they are the very same pointers. */
lw_shapes lw_guess_shapes(const lw_func *fn, const lw_shapes *certain);

static inline bool lw_is_uniform(const lw_shapes *shapes, const lw_instr *value)
{
    return lw_is_uniform_shape(shapes->values[value->id]);
}

static inline bool lw_splits_lanes(const lw_shapes *shapes, const lw_instr *construct)
{
    return construct->op == LW_OP_if && !lw_is_uniform(shapes, construct->args[0]);
}

char *lw_print_shapes(const lw_func *fn, const lw_shapes *shapes);

#endif
