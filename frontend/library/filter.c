/* Texel coordinates stay floats until they are wrapped: lanes have no integer division, and a float clamp
 * also disposes of NaNs and huge values. */
#include "frontend/library/filter.h"

#include "frontend/library/cube.h"
#include "frontend/library/floats.h"

#include <string.h>

/* Sets of the values of Vulkan's enumerations. */
enum {
    REPEAT = 1 << 0,
    MIRRORED_REPEAT = 1 << 1,
    CLAMP_TO_EDGE = 1 << 2,
    CLAMP_TO_BORDER = 1 << 3,
    MIRROR_CLAMP_TO_EDGE = 1 << 4,

    BORDER_OPAQUE = 0x3c,
    BORDER_WHITE = 0x30,

    PASSES_LESS = 0xaa,
    PASSES_EQUAL = 0xcc,
    PASSES_GREATER = 0xf0,
    PASSES_UNORDERED = 0xa0,

    REDUCE_MIN = 1 << 1,
    REDUCE_MAX = 1 << 2,

    UNNORMALIZED = 1 << 1,
};

/* A point within one level. */
typedef struct footprint {
    const lw_point *point;
    lw_value level;
    lw_value extent[3]; /* f32 */
    bool crosses_faces;
    bool unscaled; /* texels are read by lw_decode_unscaled, and the result is normalized once */
    bool paired;   /* and the two texels of a row come from one load */
} footprint;

typedef struct tap {
    const footprint *area;
    lw_place place;
    lw_value on_border; /* NULL if it never is */
} tap;

static lw_trait address_mode(unsigned axis)
{
    return (lw_trait)(LW_TRAIT_ADDRESS_MODE + axis);
}

static bool may_have_border(const lw_view *view, unsigned axis)
{
    return axis < view->axes && view->op->dim != LW_DIM_CUBE &&
           lw_trait_may(view, address_mode(axis), CLAMP_TO_BORDER);
}

static footprint footprint_in(const lw_point *point, lw_value level)
{
    const lw_view *view = point->view;
    footprint area = {.point = point, .level = lw_level_at(view, level)};
    for (unsigned axis = 0; axis < view->axes; axis++)
        area.extent[axis] = lw_convert(view->b, LW_OP_stof, LW_F32, lw_level_extent(view, area.level, axis));
    return area;
}

/* The point's coordinate in texels, plus `shift`. */
static lw_value coordinate(const footprint *area, unsigned axis, double shift)
{
    const lw_view *view = area->point->view;
    lw_builder *b = view->b;
    lw_value scale = lw_select(b, lw_trait_in(view, LW_TRAIT_UNNORMALIZED, UNNORMALIZED), lw_f32(b, 1),
                               area->extent[axis]);
    lw_value at = area->point->at[axis];
    return shift == 0 ? lw_fmul(b, at, scale) : lw_fma(b, at, scale, lw_f32(b, shift));
}

static lw_value moved(lw_builder *b, lw_value at, lw_value offset)
{
    return offset ? lw_fadd(b, at, lw_convert(b, LW_OP_stof, LW_F32, offset)) : at;
}

/* Of whole numbers. The half keeps the inexact quotient away from where floor steps. */
static lw_value modulo(lw_builder *b, lw_value x, lw_value period)
{
    lw_value inverse = lw_fdiv(b, lw_f32(b, 1), period);
    lw_value turns = lw_ffloor(b, lw_fma(b, x, inverse, lw_times(b, inverse, 0.5)));
    return lw_fma(b, turns, lw_fneg(b, period), x);
}

/* Applies the modes that repeat or mirror. */
static lw_value wrap(const lw_view *view, unsigned axis, lw_value at, lw_value extent)
{
    lw_builder *b = view->b;
    lw_trait mode = address_mode(axis);
    lw_value result = at;
    if (lw_trait_may(view, mode, REPEAT)) {
        lw_value repeated = modulo(b, at, extent);
        result = lw_select(b, lw_trait_in(view, mode, REPEAT), repeated, result);
    }
    if (lw_trait_may(view, mode, MIRRORED_REPEAT)) {
        lw_value period = lw_times(b, extent, 2);
        lw_value phase = modulo(b, at, period);
        lw_value mirrored = lw_fmin(b, phase, lw_fsub(b, lw_plus(b, period, -1), phase));
        result = lw_select(b, lw_trait_in(view, mode, MIRRORED_REPEAT), mirrored, result);
    }
    if (lw_trait_may(view, mode, MIRROR_CLAMP_TO_EDGE)) {
        lw_value mirrored = lw_fmax(b, at, lw_fsub(b, lw_f32(b, -1), at));
        result = lw_select(b, lw_trait_in(view, mode, MIRROR_CLAMP_TO_EDGE), mirrored, result);
    }
    return result;
}

static tap locate(const footprint *area, const lw_value whole[3])
{
    const lw_point *point = area->point;
    const lw_view *view = point->view;
    lw_builder *b = view->b;
    lw_value at[3] = {whole[0], whole[1], whole[2]};
    lw_value face = point->face;
    if (area->crosses_faces)
        lw_cube_cross_edge(b, area->extent[0], at, &face);

    tap found = {.area = area};
    lw_value index[3] = {nullptr, nullptr, point->layer};
    for (unsigned axis = 0; axis < view->axes; axis++) {
        lw_value wrapped = face ? at[axis] : wrap(view, axis, at[axis], area->extent[axis]);
        lw_value last = lw_plus(b, area->extent[axis], -1);
        lw_value clamped = axis == 0 && area->paired ? wrapped : lw_fclamp(b, wrapped, lw_f32(b, 0), last);
        index[axis] = lw_convert(b, LW_OP_ftos_fit, LW_I32, clamped);
        if (may_have_border(view, axis)) {
            lw_value outside = lw_not(b, lw_feq(b, clamped, wrapped));
            outside = lw_and(b, outside, lw_trait_in(view, address_mode(axis), CLAMP_TO_BORDER));
            found.on_border = found.on_border ? lw_or(b, found.on_border, outside) : outside;
        }
    }
    if (face) {
        face = lw_convert(b, LW_OP_ftos_fit, LW_I32, face);
        index[2] = index[2] ? lw_iadd(b, index[2], face) : face;
    }
    found.place = (lw_place){area->level, index[0], index[1], index[2]};
    return found;
}

static lw_value compare(const lw_view *view, lw_value reference, lw_value depth)
{
    lw_builder *b = view->b;
    lw_value passes = lw_trait_in(view, LW_TRAIT_COMPARE_OP, PASSES_UNORDERED);
    const struct {
        lw_value holds;
        unsigned operators;
    } orders[] = {{lw_flt(b, reference, depth), PASSES_LESS},
                  {lw_feq(b, reference, depth), PASSES_EQUAL},
                  {lw_flt(b, depth, reference), PASSES_GREATER}};
    for (size_t k = 0; k < LW_COUNT(orders); k++)
        passes = lw_select(b, orders[k].holds, lw_trait_in(view, LW_TRAIT_COMPARE_OP, orders[k].operators),
                           passes);
    return lw_select(b, passes, lw_f32(b, 1), lw_f32(b, 0));
}

static void load_texels(const lw_view *view, const lw_format_info *format, lw_place place, unsigned count,
                        lw_value *words)
{
    /* What lies out of range is a null image's texel, which is zero, or one that has no weight. */
    lw_access access = lw_texel_access(view);
    access.flags |= LW_ACCESS_QUIET;
    lw_load(view->b, access, lw_texel_pointer(view, place, format->bytes), lw_word_type(format),
            count * lw_word_count(format), words);
}

static void read_format(const lw_view *view, const lw_format_info *format, const void *user, lw_value *out)
{
    lw_builder *b = view->b;
    const tap *from = user;
    lw_type type = view->op->texel;
    lw_value words[4];
    load_texels(view, format, from->place, 1, words);
    (from->area->unscaled ? lw_decode_unscaled : lw_decode_texel)(b, format, words, out);

    for (unsigned c = 0; from->on_border && c < format->channels; c++) {
        lw_value full = from->area->unscaled ? lw_f32(b, lw_unscaled_one(format, c)) : lw_texel_one(b, type);
        lw_value lit = lw_trait_in(view, LW_TRAIT_BORDER_COLOR, c == 3 ? BORDER_OPAQUE : BORDER_WHITE);
        out[c] = lw_select(b, from->on_border, lw_select(b, lit, full, lw_const(b, type, 0)), out[c]);
    }
    lw_value reference = from->area->point->reference;
    if (reference) {
        if (format->numeric == LW_UNORM)
            reference = lw_fclamp(b, reference, lw_f32(b, 0), lw_f32(b, 1));
        out[0] = compare(view, reference, out[0]);
    }
    lw_complete_texel(b, reference ? 1 : format->channels, type, out);
}

static void read_texel(const footprint *area, const lw_value whole[3], lw_value out[4])
{
    tap from = locate(area, whole);
    lw_for_format(area->point->view, read_format, &from, out, 4);
}

void lw_blend(const lw_view *view, lw_value texel[4], const lw_value other[4], lw_value weight)
{
    static const struct {
        unsigned mode;
        lw_op op;
    } reductions[] = {{REDUCE_MIN, LW_OP_fmin}, {REDUCE_MAX, LW_OP_fmax}};
    lw_builder *b = view->b;
    for (unsigned c = 0; c < 4; c++) {
        if (texel[c] == other[c])
            continue;
        lw_value result = lw_fma(b, lw_fsub(b, other[c], texel[c]), weight, texel[c]);
        for (size_t k = 0; k < LW_COUNT(reductions); k++) {
            if (!lw_trait_may(view, LW_TRAIT_REDUCTION_MODE, reductions[k].mode))
                continue;
            lw_value extreme = lw_binary(b, reductions[k].op, texel[c], other[c]);
            extreme = lw_select(b, lw_flt(b, lw_f32(b, 0), weight), extreme, texel[c]);
            result =
                lw_select(b, lw_trait_in(view, LW_TRAIT_REDUCTION_MODE, reductions[k].mode), extreme, result);
        }
        texel[c] = result;
    }
}

static void filter_nearest(footprint area, lw_value out[4])
{
    const lw_view *view = area.point->view;
    lw_value whole[3] = {0};
    for (unsigned axis = 0; axis < view->axes; axis++)
        whole[axis] = moved(view->b, lw_ffloor(view->b, coordinate(&area, axis, 0)), view->op->offset[axis]);
    read_texel(&area, whole, out);
}

/* Gathers are most of a filter's time, and pairs halve them. Clamping to the edge keeps the texels of a pair
 * side by side, and as normalized texels are finite, one without weight does no harm. */
static bool can_pair(const footprint *area)
{
    const lw_view *view = area->point->view;
    return area->unscaled && !area->crosses_faces && !lw_trait_may(view, address_mode(0), ~CLAMP_TO_EDGE) &&
           !may_have_border(view, 1) && !may_have_border(view, 2) &&
           !lw_trait_may(view, LW_TRAIT_REDUCTION_MODE, REDUCE_MIN | REDUCE_MAX);
}

static void read_pair(const footprint *area, const lw_value low[3], lw_value left[4], lw_value right[4])
{
    const lw_view *view = area->point->view;
    const lw_format_info *format = view->formats[0];
    lw_value words[2 * 4];
    load_texels(view, format, locate(area, low).place, 2, words);
    for (unsigned k = 0; k < 2; k++) {
        lw_decode_unscaled(view->b, format, words + k * lw_word_count(format), k ? right : left);
        lw_complete_texel(view->b, format->channels, LW_F32, k ? right : left);
    }
}

/* The four texels from `low` onwards, row by row. One beyond a cube's corner is the mean of the others. */
static void read_square(const footprint *area, const lw_value low[3], lw_value texels[4][4])
{
    const lw_view *view = area->point->view;
    lw_builder *b = view->b;
    bool has_corners = area->crosses_faces && view->op->texel == LW_F32;
    lw_value missing[4];
    for (unsigned k = 0; k < 4; k++) {
        lw_value whole[3] = {k % 2 ? lw_plus(b, low[0], 1) : low[0], k / 2 ? lw_plus(b, low[1], 1) : low[1]};
        read_texel(area, whole, texels[k]);
        missing[k] = has_corners ? lw_cube_beyond_corner(b, area->extent[0], whole) : nullptr;
    }
    for (unsigned c = 0; has_corners && c < 4; c++) {
        if (lw_is_const(texels[0][c]))
            continue;
        lw_value sum = lw_f32(b, -0.0);
        for (unsigned k = 0; k < 4; k++)
            sum = lw_fadd(b, sum, lw_select(b, missing[k], lw_f32(b, 0), texels[k][c]));
        lw_value mean = lw_fdiv(b, sum, lw_f32(b, 3));
        for (unsigned k = 0; k < 4; k++)
            texels[k][c] = lw_select(b, missing[k], mean, texels[k][c]);
    }
}

static void interpolate_face(const footprint *area, const lw_value low[3], const lw_value weights[3],
                             lw_value out[4])
{
    const lw_view *view = area->point->view;
    lw_value texels[4][4];
    read_square(area, low, texels);
    lw_blend(view, texels[0], texels[1], weights[0]);
    lw_blend(view, texels[2], texels[3], weights[0]);
    lw_blend(view, texels[0], texels[2], weights[1]);
    memcpy(out, texels[0], sizeof texels[0]);
}

/* Interpolates along the first `axes` axes, from the texel at `low` onwards. */
static void interpolate(const footprint *area, unsigned axes, const lw_value low[3],
                        const lw_value weights[3], lw_value out[4])
{
    if (axes == 0) {
        read_texel(area, low, out);
        return;
    }
    const lw_view *view = area->point->view;
    unsigned axis = axes - 1;
    lw_value high[3] = {low[0], low[1], low[2]};
    high[axis] = lw_plus(view->b, low[axis], 1);
    lw_value other[4];
    if (axis == 0 && area->paired) {
        read_pair(area, low, out, other);
    } else {
        interpolate(area, axis, low, weights, out);
        interpolate(area, axis, high, weights, other);
    }
    lw_blend(view, out, other, weights[axis]);
}

static void filter_linear(footprint area, lw_value out[4])
{
    const lw_view *view = area.point->view;
    lw_builder *b = view->b;
    area.crosses_faces = area.point->face != nullptr;
    area.unscaled = view->format_count == 1 && !area.point->reference &&
                    (view->formats[0]->numeric == LW_UNORM || view->formats[0]->numeric == LW_SRGB);
    area.paired = can_pair(&area);
    lw_value low[3] = {0}, weights[3] = {0};
    for (unsigned axis = 0; axis < view->axes; axis++) {
        lw_value at = coordinate(&area, axis, -0.5);
        if (axis == 0 && area.paired) {
            at =
                lw_fclamp(b, moved(b, at, view->op->offset[0]), lw_f32(b, 0), lw_plus(b, area.extent[0], -1));
            lw_value last_pair = lw_fmax(b, lw_plus(b, area.extent[0], -2), lw_f32(b, 0));
            low[0] = lw_fmin(b, lw_ffloor(b, at), last_pair);
            weights[0] = lw_fsub(b, at, low[0]);
            continue;
        }
        lw_value whole = lw_ffloor(b, at);
        /* The maximum turns the NaN of an infinite coordinate into zero. */
        weights[axis] = lw_fmax(b, lw_fsub(b, at, whole), lw_f32(b, 0));
        low[axis] = moved(b, whole, view->op->offset[axis]);
    }
    if (area.crosses_faces)
        interpolate_face(&area, low, weights, out);
    else
        interpolate(&area, view->axes, low, weights, out);
    for (unsigned c = 0; area.unscaled && c < view->formats[0]->channels; c++)
        out[c] = lw_normalize(b, out[c], lw_unscaled_one(view->formats[0], c));
}

void lw_filter_level(const lw_point *point, lw_value level, lw_value linear, lw_value out[4])
{
    lw_builder *b = point->view->b;
    footprint area = footprint_in(point, level);
    if (lw_is_const(linear)) {
        (linear->imm ? filter_linear : filter_nearest)(area, out);
        return;
    }
    lw_instr *choice = lw_begin_if(b, linear);
    filter_linear(area, out);
    lw_exit(b, choice, out, 4);
    lw_else(b, choice);
    filter_nearest(area, out);
    lw_exit(b, choice, out, 4);
    lw_end(b, choice);
    memcpy(out, choice->results, 4 * sizeof(lw_value));
}

static void first_texel(const footprint *area, const lw_value *offset, lw_value low[3])
{
    lw_builder *b = area->point->view->b;
    for (unsigned axis = 0; axis < 2; axis++)
        low[axis] = moved(b, lw_ffloor(b, coordinate(area, axis, -0.5)), offset[axis]);
}

void lw_gather_texels(const lw_point *point, lw_value texels[4][4])
{
    const lw_image_op *op = point->view->op;
    footprint area = footprint_in(point, lw_i32(point->view->b, 0));
    area.crosses_faces = point->face != nullptr;
    lw_value low[3] = {0};
    if (op->offsets[0][0]) {
        for (unsigned k = 0; k < 4; k++) {
            first_texel(&area, op->offsets[k], low);
            read_texel(&area, low, texels[k]);
        }
        return;
    }
    static const uint8_t order[] = {2, 3, 1, 0};
    lw_value square[4][4];
    first_texel(&area, op->offset, low);
    read_square(&area, low, square);
    for (unsigned k = 0; k < 4; k++)
        memcpy(texels[k], square[order[k]], sizeof texels[k]);
}
