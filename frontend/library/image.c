/* The image instructions that take integer coordinates, and the queries. */
#include "frontend/library/view.h"

typedef struct target {
    lw_place place;
    lw_value inside;
    const lw_value *texel; /* to be written */
} target;

static lw_value level_index(const lw_view *view)
{
    if (!view->op->lod)
        return lw_i32(view->b, 0);
    lw_require(view, &view->op->lod, 1, LW_I32, "a level");
    return view->op->lod;
}

static target locate(const lw_view *view)
{
    lw_builder *b = view->b;
    const lw_image_op *op = view->op;
    bool layered = op->arrayed || op->dim == LW_DIM_CUBE;
    lw_require(view, op->coords, view->axes + layered, LW_I32, "coordinates");

    lw_value index = level_index(view);
    lw_value level = lw_level_at(view, index);
    /* Level 0 needs no test, as a null image's is empty. */
    lw_value inside = lw_binary_imm(b, LW_OP_ieq, index, 0);
    if (view->key.mipmaps && !lw_equals(index, 0))
        inside = lw_ult(b, index, lw_level_count(view));
    lw_value at[3] = {0};
    if (layered) {
        at[2] = op->coords[view->axes];
        inside = lw_and(b, inside, lw_ult(b, at[2], lw_layer_count(view)));
    }
    for (unsigned axis = view->axes; axis-- > 0;) {
        at[axis] = op->offset[axis] ? lw_iadd(b, op->coords[axis], op->offset[axis]) : op->coords[axis];
        inside = lw_and(b, inside, lw_ult(b, at[axis], lw_level_extent(view, level, axis)));
    }
    return (target){.place = {level, at[0], at[1], at[2]}, .inside = inside};
}

/* A limit of zero makes an access outside the image count as out of bounds. */
static lw_pointer guarded_pointer(const lw_view *view, const target *to, unsigned bytes)
{
    lw_pointer at = lw_texel_pointer(view, to->place, bytes);
    at.limit = lw_select(view->b, to->inside, at.limit, lw_i64(view->b, 0));
    return at;
}

static void read_format(const lw_view *view, const lw_format_info *format, const void *user, lw_value *out)
{
    lw_value words[4];
    lw_load(view->b, lw_texel_access(view), guarded_pointer(view, user, format->bytes), lw_word_type(format),
            lw_word_count(format), words);
    lw_decode_texel(view->b, format, words, out);
    lw_complete_texel(view->b, format->channels, view->op->texel, out);
}

void lw_image_read(lw_builder *b, const lw_image_op *op, lw_value out[4])
{
    lw_view view;
    lw_open_view(&view, b, op, false);
    target from = locate(&view);
    lw_for_format(&view, read_format, &from, out, 4);
    lw_swizzle(&view, out);
    lw_close_view(&view, out, 4);
}

static void write_format(const lw_view *view, const lw_format_info *format, const void *user, lw_value *out)
{
    (void)out;
    const target *to = user;
    lw_value words[4];
    lw_encode_texel(view->b, format, to->texel, words);
    lw_store(view->b, lw_texel_access(view), guarded_pointer(view, to, format->bytes), words,
             lw_word_count(format));
}

void lw_image_write(lw_builder *b, const lw_image_op *op, const lw_value *texel, unsigned count)
{
    lw_view view;
    lw_open_view(&view, b, op, false);
    lw_value whole[4];
    for (unsigned c = 0; c < 4; c++)
        whole[c] = c < count ? texel[c] : lw_const(b, op->texel, 0);
    lw_require(&view, whole, 4, op->texel, "a texel");
    target to = locate(&view);
    to.texel = whole;
    lw_for_format(&view, write_format, &to, nullptr, 0);
    lw_close_view(&view, nullptr, 0);
}

lw_pointer lw_image_texel_pointer(lw_builder *b, const lw_image_op *op)
{
    lw_view view;
    lw_open_view(&view, b, op, false);
    target to = locate(&view);
    lw_pointer at = guarded_pointer(&view, &to, lw_bytes(op->texel));
    lw_value parts[] = {at.base, at.limit, at.offset};
    lw_close_view(&view, parts, LW_COUNT(parts));
    return (lw_pointer){parts[0], parts[1], parts[2]};
}

unsigned lw_image_size(lw_builder *b, const lw_image_op *op, lw_value out[3])
{
    lw_view view;
    lw_open_view(&view, b, op, false);
    lw_value level = lw_level_at(&view, level_index(&view));
    unsigned count = 0;
    for (; count < view.axes; count++)
        out[count] = lw_level_extent(&view, level, count);
    if (op->arrayed)
        out[count++] =
            lw_binary_imm(b, LW_OP_udiv, lw_layer_count(&view), op->dim == LW_DIM_CUBE ? LW_CUBE_FACES : 1);
    lw_close_view(&view, out, count);
    return count;
}

lw_value lw_image_levels(lw_builder *b, const lw_image_op *op)
{
    lw_view view;
    lw_open_view(&view, b, op, false);
    lw_value count = lw_level_count(&view);
    lw_close_view(&view, &count, 1);
    return count;
}
