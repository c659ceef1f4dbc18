#include "frontend/library/cube.h"

#include "frontend/library/floats.h"

/* Which axis is the major one; ties go to z, and then to y. */
typedef struct major_axis {
    lw_value is_z, else_y, negative;
} major_axis;

static lw_value by_axis(lw_builder *b, major_axis axis, lw_value x, lw_value y, lw_value z)
{
    return lw_select(b, axis.is_z, z, lw_select(b, axis.else_y, y, x));
}

static lw_value by_sign(lw_builder *b, major_axis axis, lw_value x)
{
    return lw_select(b, axis.negative, lw_fneg(b, x), x);
}

static major_axis major_of(lw_builder *b, const lw_value direction[3])
{
    lw_value x = lw_fabs(b, direction[0]);
    lw_value y = lw_fabs(b, direction[1]);
    lw_value z = lw_fabs(b, direction[2]);
    major_axis axis;
    axis.is_z = lw_fle(b, lw_fmax(b, x, y), z);
    axis.else_y = lw_fle(b, x, y);
    axis.negative = lw_below(b, by_axis(b, axis, direction[0], direction[1], direction[2]), 0);
    return axis;
}

lw_value lw_cube_face(lw_builder *b, const lw_value direction[3])
{
    major_axis axis = major_of(b, direction);
    lw_value positive = by_axis(b, axis, lw_f32(b, 0), lw_f32(b, 2), lw_f32(b, 4));
    return lw_select(b, axis.negative, lw_plus(b, positive, 1), positive);
}

lw_face_vector lw_cube_project(lw_builder *b, const lw_value direction[3], const lw_value vector[3])
{
    major_axis axis = major_of(b, direction);
    lw_value x = by_sign(b, axis, vector[0]);
    lw_value z = by_sign(b, axis, vector[2]);
    lw_value down = lw_fneg(b, vector[1]);
    lw_face_vector on_face;
    on_face.s = by_axis(b, axis, lw_fneg(b, z), vector[0], x);
    on_face.t = by_axis(b, axis, down, z, down);
    on_face.major = by_axis(b, axis, x, by_sign(b, axis, vector[1]), z);
    return on_face;
}

static void unproject(lw_builder *b, lw_value face, lw_face_vector on_face, lw_value vector[3])
{
    major_axis axis;
    axis.is_z = lw_fle(b, lw_f32(b, 4), face);
    axis.else_y = lw_fle(b, lw_f32(b, 2), face);
    axis.negative = lw_flt(b, by_axis(b, axis, lw_f32(b, 0), lw_f32(b, 2), lw_f32(b, 4)), face);
    lw_value major = by_sign(b, axis, on_face.major);
    lw_value s = by_sign(b, axis, on_face.s);
    lw_value t = by_sign(b, axis, on_face.t);
    lw_value down = lw_fneg(b, on_face.t);
    vector[0] = by_axis(b, axis, major, on_face.s, s);
    vector[1] = by_axis(b, axis, down, major, down);
    vector[2] = by_axis(b, axis, lw_fneg(b, s), t, major);
}

/* How far from a face's centre its outermost texels lie. */
static lw_value reach_of(lw_builder *b, lw_value size)
{
    return lw_fma(b, size, lw_f32(b, 0.5), lw_f32(b, -0.5));
}

static lw_value is_beyond(lw_builder *b, lw_value size, lw_value at)
{
    lw_value reach = reach_of(b, size);
    return lw_flt(b, reach, lw_fabs(b, lw_fsub(b, at, reach)));
}

lw_value lw_cube_beyond_corner(lw_builder *b, lw_value size, const lw_value at[2])
{
    lw_value s_beyond = is_beyond(b, size, at[0]);
    return lw_and(b, s_beyond, is_beyond(b, size, at[1]));
}

void lw_cube_cross_edge(lw_builder *b, lw_value size, lw_value at[2], lw_value *face)
{
    /* Measured from the cube's centre, texels lie within `reach`, and all of this is exact. A texel beyond
     * that makes another axis the major one, and the old major axis then names the outermost texel. */
    lw_value reach = reach_of(b, size);
    lw_face_vector centre;
    centre.s = lw_fsub(b, at[0], reach);
    centre.t = lw_fsub(b, at[1], reach);
    lw_value s_beyond = is_beyond(b, size, at[0]);
    lw_value t_beyond = is_beyond(b, size, at[1]);
    centre.t = lw_select(b, s_beyond, lw_fclamp(b, centre.t, lw_fneg(b, reach), reach), centre.t);
    centre.major = lw_select(b, lw_or(b, s_beyond, t_beyond), reach, size);

    lw_value direction[3];
    unproject(b, *face, centre, direction);
    *face = lw_cube_face(b, direction);
    centre = lw_cube_project(b, direction, direction);
    at[0] = lw_fadd(b, centre.s, reach);
    at[1] = lw_fadd(b, centre.t, reach);
}
