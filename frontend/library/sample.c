/* The sampling instructions: from their operands to a point, a level of detail, and the levels to filter. */
#include "frontend/library/cube.h"
#include "frontend/library/filter.h"
#include "frontend/library/floats.h"

#include <string.h>

/* As a set of VkFilter or VkSamplerMipmapMode values. */
enum { LINEAR = 1 << 1 };

static unsigned direction_axes(const lw_view *view)
{
    return view->op->dim == LW_DIM_CUBE ? 3 : view->axes;
}

static lw_value nearest_layer(const lw_view *view, lw_value coordinate)
{
    lw_builder *b = view->b;
    unsigned faces = view->op->dim == LW_DIM_CUBE ? LW_CUBE_FACES : 1;
    lw_value count = lw_binary_imm(b, LW_OP_udiv, lw_layer_count(view), faces);
    lw_value last = lw_plus(b, lw_convert(b, LW_OP_stof, LW_F32, count), -1);
    lw_value layer = lw_fclamp(b, lw_fround(b, coordinate), lw_f32(b, 0), last);
    return lw_binary_imm(b, LW_OP_imul, lw_convert(b, LW_OP_ftos_fit, LW_I32, layer), faces);
}

static lw_point point_of(const lw_view *view)
{
    lw_builder *b = view->b;
    const lw_image_op *op = view->op;
    unsigned axes = direction_axes(view);
    unsigned count = axes + op->arrayed + op->projective;
    if (count > LW_COUNT(op->coords) || op->dim == LW_DIM_BUFFER || (op->reference && op->texel != LW_F32))
        lw_fail(b->fn->arena->trap, LW_INVALID, "the instruction at word %u cannot sample this kind of image",
                b->loc ? b->loc->word : 0);
    lw_require(view, op->coords, count, LW_F32, "coordinates");

    lw_point point = {.view = view, .reference = op->reference};
    for (unsigned axis = 0; axis < view->axes; axis++)
        point.at[axis] =
            op->projective ? lw_fdiv(b, op->coords[axis], op->coords[count - 1]) : op->coords[axis];
    if (op->projective && op->reference)
        point.reference = lw_fdiv(b, op->reference, op->coords[count - 1]);
    if (op->arrayed)
        point.layer = nearest_layer(view, op->coords[axes]);
    if (op->dim == LW_DIM_CUBE) {
        point.face = lw_cube_face(b, op->coords);
        lw_face_vector on_face = lw_cube_project(b, op->coords, op->coords);
        point.at[0] = lw_fma(b, lw_fdiv(b, on_face.s, on_face.major), lw_f32(b, 0.5), lw_f32(b, 0.5));
        point.at[1] = lw_fma(b, lw_fdiv(b, on_face.t, on_face.major), lw_f32(b, 0.5), lw_f32(b, 0.5));
    }
    return point;
}

/* The square of a gradient's length in texels of the first level. */
static lw_value squared_step(const lw_view *view, const lw_value gradient[3])
{
    lw_builder *b = view->b;
    lw_require(view, gradient, direction_axes(view), LW_F32, "a level of detail or gradients");
    lw_value step[3] = {gradient[0], gradient[1], gradient[2]};
    if (view->op->dim == LW_DIM_CUBE) {
        lw_face_vector at = lw_cube_project(b, view->op->coords, view->op->coords);
        lw_face_vector change = lw_cube_project(b, view->op->coords, gradient);
        /* The quotient rule, for s / major / 2. */
        lw_value scale = lw_fdiv(b, lw_f32(b, 0.5), at.major);
        lw_value shrink = lw_times(b, lw_fmul(b, change.major, scale), -2);
        step[0] = lw_fmul(b, lw_fma(b, at.s, shrink, change.s), scale);
        step[1] = lw_fmul(b, lw_fma(b, at.t, shrink, change.t), scale);
    }
    lw_value level = lw_level_at(view, lw_i32(b, 0));
    lw_value sum = nullptr;
    for (unsigned axis = 0; axis < view->axes; axis++) {
        lw_value texels =
            lw_fmul(b, step[axis], lw_convert(b, LW_OP_stof, LW_F32, lw_level_extent(view, level, axis)));
        sum = sum ? lw_fma(b, texels, texels, sum) : lw_fmul(b, texels, texels);
    }
    return sum;
}

static lw_value level_of_detail(const lw_view *view)
{
    lw_builder *b = view->b;
    const lw_image_op *op = view->op;
    lw_value lod = op->lod;
    if (!lod) {
        lw_value across = squared_step(view, op->dx);
        lod = lw_times(b, lw_log2(b, lw_fmax(b, across, squared_step(view, op->dy))), 0.5);
    }
    lod = lw_fadd(b, lod, lw_peek(b, LW_F32, view->sampler, offsetof(lw_sampler, lod_bias)));
    lw_value least = lw_peek(b, LW_F32, view->sampler, offsetof(lw_sampler, min_lod));
    if (op->min_lod)
        least = lw_fmax(b, op->min_lod, least);
    return lw_fclamp(b, lod, least, lw_peek(b, LW_F32, view->sampler, offsetof(lw_sampler, max_lod)));
}

static lw_value filters_linearly(const lw_view *view, lw_value lod)
{
    lw_builder *b = view->b;
    if (view->op->texel != LW_F32)
        return lw_const(b, LW_BOOL, 0);
    lw_value magnifying = lw_trait_in(view, LW_TRAIT_MAG_FILTER, LINEAR);
    lw_value minifying = lw_trait_in(view, LW_TRAIT_MIN_FILTER, LINEAR);
    return magnifying == minifying ? magnifying
                                   : lw_select(b, lw_flt(b, lw_f32(b, 0), lod), minifying, magnifying);
}

static void filter_mipmaps(const lw_point *point, lw_value lod, lw_value linear, lw_value out[4])
{
    const lw_view *view = point->view;
    lw_builder *b = view->b;
    lw_value last = lw_plus(b, lw_convert(b, LW_OP_stof, LW_F32, lw_level_count(view)), -1);
    lod = lw_fclamp(b, lod, lw_f32(b, 0), last);
    lw_value mixes =
        view->op->texel == LW_F32 ? lw_trait_in(view, LW_TRAIT_MIPMAP_MODE, LINEAR) : lw_const(b, LW_BOOL, 0);
    lod = lw_select(b, mixes, lod, lw_fceil(b, lw_plus(b, lod, -0.5)));
    lw_value level = lw_convert(b, LW_OP_ftos_fit, LW_I32, lod);
    lw_filter_level(point, level, linear, out);
    if (lw_equals(mixes, 0))
        return;

    lw_value weight = lw_fract(b, lod);
    lw_instr *between = lw_begin_if(b, lw_flt(b, lw_f32(b, 0), weight));
    lw_value mixed[4] = {out[0], out[1], out[2], out[3]};
    lw_value coarser[4];
    lw_filter_level(point, lw_binary_imm(b, LW_OP_iadd, level, 1), linear, coarser);
    lw_blend(view, mixed, coarser, weight);
    lw_exit(b, between, mixed, 4);
    lw_else(b, between);
    lw_exit(b, between, out, 4);
    lw_end(b, between);
    memcpy(out, between->results, 4 * sizeof(lw_value));
}

void lw_image_sample(lw_builder *b, const lw_image_op *op, lw_value out[4])
{
    lw_view view;
    lw_open_view(&view, b, op, true);
    lw_point point = point_of(&view);
    lw_value lod = level_of_detail(&view);
    lw_value linear = filters_linearly(&view, lod);
    if (view.key.mipmaps)
        filter_mipmaps(&point, lod, linear, out);
    else
        lw_filter_level(&point, lw_i32(b, 0), linear, out);
    lw_swizzle(&view, out);
    lw_close_view(&view, out, 4);
}

void lw_image_gather(lw_builder *b, const lw_image_op *op, lw_value out[4])
{
    lw_view view;
    lw_open_view(&view, b, op, true);
    if (view.axes != 2 || op->component > 3)
        lw_fail(b->fn->arena->trap, LW_INVALID,
                "the gather at word %u needs a 2D or cube image, and a component below 4",
                b->loc ? b->loc->word : 0);
    lw_point point = point_of(&view);
    lw_value texels[4][4];
    lw_gather_texels(&point, texels);
    for (unsigned k = 0; k < 4; k++) {
        lw_swizzle(&view, texels[k]);
        out[k] = texels[k][op->component];
    }
    lw_close_view(&view, out, 4);
}
