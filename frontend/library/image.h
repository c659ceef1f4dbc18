/* Image instructions as scalar IR, specialized for lw_request.images.
 *
 * The caller decodes and checks the SPIR-V operands, and sets lw_program.needs_image_keys. The operations
 * may build control flow. Multisampled images are not supported. */
#ifndef LW_LIBRARY_IMAGE_H
#define LW_LIBRARY_IMAGE_H

#include "frontend/frontend.h"
#include "frontend/ir/builder.h"

/* The numbers of SPIR-V's Dim. */
typedef enum lw_dim {
    LW_DIM_1D = 0,
    LW_DIM_2D = 1,
    LW_DIM_3D = 2,
    LW_DIM_CUBE = 3,
    LW_DIM_BUFFER = 5
} lw_dim;

typedef struct lw_handle {
    /* The i64 address of an lw_descriptor: lw_slot.first, an element of lw_slot.array, or
     * lw_launch.null_descriptor. */
    lw_value descriptor;
    int32_t binding;  /* 1 + the index among the reflection's bindings */
    bool non_uniform; /* a hint for speed: the module says that it may differ between invocations */
} lw_handle;

/* One instruction. Operands that it lacks are NULL; a missing one that it needs fails with LW_INVALID. */
typedef struct lw_image_op {
    const lw_request *request;
    lw_handle image;
    lw_handle sampler; /* for sample and gather; a combined descriptor stands in both */
    lw_dim dim;
    bool arrayed;
    lw_format declared; /* the format in the image's type, or 0 */
    lw_type texel;      /* of one component as the shader sees it: LW_F32, LW_I32 or LW_I64 */
    lw_access access;   /* flags and scope; the space and binding are filled in here */
    /* As in SPIR-V, with the layer and then the divisor last; spare ones are ignored.
     * They are f32 for sample and gather, and else i32. */
    lw_value coords[4];
    bool projective;
    lw_value lod;           /* f32 for sample, and else i32 */
    lw_value min_lod;       /* f32 */
    lw_value dx[3], dy[3];  /* f32 gradients, in place of `lod` */
    lw_value offset[3];     /* i32, constant or not */
    lw_value offsets[4][2]; /* i32: a gather's ConstOffsets */
    lw_value reference;     /* f32: makes it a depth comparison */
    unsigned component;     /* which one a gather takes */
} lw_image_op;

/* OpImageRead and OpImageFetch. Outside the image the texel is zero, with an alpha of one if the format
 * has none. */
void lw_image_read(lw_builder *b, const lw_image_op *op, lw_value out[4]);
/* Components beyond `count` are zero. Outside the image nothing is written. */
void lw_image_write(lw_builder *b, const lw_image_op *op, const lw_value *texel, unsigned count);
/* OpImageSample*ExplicitLod. A depth comparison's result is out[0]. */
void lw_image_sample(lw_builder *b, const lw_image_op *op, lw_value out[4]);
/* OpImageGather and OpImageDrefGather. */
void lw_image_gather(lw_builder *b, const lw_image_op *op, lw_value out[4]);
/* OpImageQuerySize and OpImageQuerySizeLod, as i32 values. Gives their number. */
unsigned lw_image_size(lw_builder *b, const lw_image_op *op, lw_value out[3]);
lw_value lw_image_levels(lw_builder *b, const lw_image_op *op);
/* OpImageTexelPointer, into LW_SPACE_BUFFER. Outside the image its limit is zero. */
lw_pointer lw_image_texel_pointer(lw_builder *b, const lw_image_op *op);

#endif
