/* The descriptors of one image instruction, as the code that is built for it sees them. */
#ifndef LW_LIBRARY_VIEW_H
#define LW_LIBRARY_VIEW_H

#include "frontend/library/formats.h"
#include "frontend/library/image.h"
#include "frontend/library/image_key.h"

enum { LW_CUBE_FACES = 6 };

typedef struct lw_view {
    lw_builder *b;
    const lw_image_op *op;
    lw_image_key key;        /* the image's formats and traits, with the sampler's traits */
    lw_value image, sampler; /* the addresses of an lw_image and, if it samples, an lw_sampler; never null */
    unsigned axes;           /* of one layer or cube face */
    const lw_format_info *formats[LW_MAX_FORMATS]; /* those in the key whose texels suit the shader */
    unsigned format_count;
    lw_instr *turns, *turn; /* the constructs that take differing descriptors one at a time, or NULL */
} lw_view;

/* Between these two, code may run once for each distinct descriptor. Closing replaces the values with ones
 * that are valid afterwards. */
void lw_open_view(lw_view *view, lw_builder *b, const lw_image_op *op, bool samples);
void lw_close_view(lw_view *view, lw_value *values, unsigned count);

/* Fails with LW_INVALID unless the first `count` operands are there, and of that type. */
void lw_require(const lw_view *view, const lw_value *operands, unsigned count, lw_type type,
                const char *what);

/* Sets of a trait's values are bit masks. */
bool lw_trait_may(const lw_view *view, lw_trait trait, unsigned values);
/* A bool, which is constant where the key decides it. */
lw_value lw_trait_in(const lw_view *view, lw_trait trait, unsigned values);

/* As i32 values, which are zero for a null descriptor. */
lw_value lw_level_count(const lw_view *view);
lw_value lw_layer_count(const lw_view *view);
/* The address of an lw_level; any i32 gives a valid one. */
lw_value lw_level_at(const lw_view *view, lw_value index);
lw_value lw_level_extent(const lw_view *view, lw_value level, unsigned axis);

/* A texel by i32 coordinates. Those that the image lacks are NULL. */
typedef struct lw_place {
    lw_value level; /* from lw_level_at */
    lw_value x, y, slice;
} lw_place;

lw_pointer lw_texel_pointer(const lw_view *view, lw_place place, unsigned bytes);
lw_access lw_texel_access(const lw_view *view);

/* Builds `body` for each format that the image may have, and runs the right one. It gives `count` values of
 * the texel's type, which are zero if there is no format. */
typedef void lw_format_fn(const lw_view *view, const lw_format_info *format, const void *user, lw_value *out);
void lw_for_format(const lw_view *view, lw_format_fn *body, const void *user, lw_value *out, unsigned count);

void lw_swizzle(const lw_view *view, lw_value texel[4]);

#endif
