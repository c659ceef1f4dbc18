/* The geometry of cube maps, from Vulkan's "Cube Map Face Selection". All values are f32. */
#ifndef LW_LIBRARY_CUBE_H
#define LW_LIBRARY_CUBE_H

#include "frontend/ir/builder.h"

/* A vector in the axes of one face. */
typedef struct lw_face_vector {
    lw_value s, t, major;
} lw_face_vector;

/* The number of the face that a direction points at; always from 0 to 5. */
lw_value lw_cube_face(lw_builder *b, const lw_value direction[3]);
/* `vector` in the axes of the face that `direction` points at. */
lw_face_vector lw_cube_project(lw_builder *b, const lw_value direction[3], const lw_value vector[3]);
/* Moves a texel that lies one beyond its face to the face where it really is. Beyond a corner there is no
 * texel, and it takes one of the three that meet there. */
void lw_cube_cross_edge(lw_builder *b, lw_value size, lw_value at[2], lw_value *face);
lw_value lw_cube_beyond_corner(lw_builder *b, lw_value size, const lw_value at[2]);

#endif
