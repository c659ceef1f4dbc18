/* Reads the texels around a point of one level, as the sampler says. */
#ifndef LW_LIBRARY_FILTER_H
#define LW_LIBRARY_FILTER_H

#include "frontend/library/view.h"

/* Where an instruction samples, after projection and the choice of a cube's face. */
typedef struct lw_point {
    const lw_view *view;
    lw_value at[3];     /* f32, in the sampler's units */
    lw_value layer;     /* i32: the layer, or a cube's first one; NULL if the image is no array */
    lw_value face;      /* f32; NULL but for cubes */
    lw_value reference; /* f32; NULL but for comparisons */
} lw_point;

/* `level` is an i32 index, and `linear` a bool. The result is not yet swizzled. */
void lw_filter_level(const lw_point *point, lw_value level, lw_value linear, lw_value out[4]);
/* Mixes `other` into `texel` by its weight, or takes the minimum or maximum if the sampler says so. */
void lw_blend(const lw_view *view, lw_value texel[4], const lw_value other[4], lw_value weight);
/* The four texels that a linear filter would read in the first level, in the order of a gather. */
void lw_gather_texels(const lw_point *point, lw_value texels[4][4]);

#endif
