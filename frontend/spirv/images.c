/* Decodes image instructions for frontend/library/image.h. */
#include "frontend/library/image.h"
#include "frontend/spirv/reader.h"

/* What an OpImageTexelPointer points to. */
struct spv_texel {
    spv_pointer image;
    const spv_value *coordinate;
};

static lw_handle handle_of(spv_reader *r, const spv_pointer *descriptor)
{
    if (descriptor->root != SPV_ROOT_DESCRIPTOR || descriptor->in_struct)
        spv_unsupported(r, "the image of an atomic must come straight from its descriptor");
    return (lw_handle){.descriptor = spv_descriptor(r, descriptor),
                       .binding = (int32_t)descriptor->number + 1,
                       .non_uniform = descriptor->non_uniform};
}

static const spv_type *image_type(spv_reader *r, const spv_type *type)
{
    if (type && type->kind == SPV_SAMPLED_IMAGE)
        type = type->element;
    if (!type || type->kind != SPV_IMAGE)
        spv_invalid(r, "the operand is not an image");
    if (type->dim > SpvDimCube && type->dim != SpvDimBuffer)
        spv_unsupported(r, "rectangle images and subpass data are not supported");
    if (type->element->scalar == LW_F64)
        spv_unsupported(r, "images of 64-bit floats are not supported");
    return type;
}

static lw_image_op describe(spv_reader *r, const spv_pointer *descriptor, const spv_type *type, bool writes)
{
    type = image_type(r, type);
    r->program->needs_image_keys = true;
    return (lw_image_op){
        .request = r->request,
        .image = handle_of(r, descriptor),
        .declared = r->bindings[descriptor->number].format,
        .dim = (lw_dim)type->dim,
        .arrayed = type->arrayed,
        .texel = type->element->is_float           ? LW_F32
                 : type->element->scalar == LW_I64 ? LW_I64
                                                   : LW_I32,
        .access = spv_access(r, descriptor, writes),
    };
}

static void with_image(spv_reader *r, uint32_t index, spv_image_fn *translate)
{
    const spv_value *image = spv_operand(r, index);
    image_type(r, image->type);
    spv_with_descriptors(r, image, translate);
}

static lw_value as_32_bits(spv_reader *r, const spv_value *value, unsigned i)
{
    if (value->type->is_float)
        return lw_convert(r->b, LW_OP_fconvert, LW_F32, spv_widen(r, value->parts[i]));
    return lw_resize(r->b, LW_I32, value->parts[i], value->type->is_signed);
}

static void spread(spv_reader *r, const spv_value *value, lw_value *to, unsigned room)
{
    if (!spv_is_number(value->type))
        spv_invalid(r, "an image operand is not a scalar or a vector");
    for (unsigned i = 0; i < LW_MIN(room, value->type->parts); i++)
        to[i] = as_32_bits(r, value, i);
}

static void optional_operands(spv_reader *r, uint32_t index, lw_image_op *op)
{
    uint32_t mask = index < r->in.count ? spv_word(r, index++) : 0;
    if (mask & SpvImageOperandsBiasMask)
        spv_invalid(r, "the image operand Bias needs derivatives");
    if (mask & SpvImageOperandsLodMask)
        spread(r, spv_operand(r, index++), &op->lod, 1);
    if (mask & SpvImageOperandsGradMask) {
        spread(r, spv_operand(r, index++), op->dx, LW_COUNT(op->dx));
        spread(r, spv_operand(r, index++), op->dy, LW_COUNT(op->dy));
    }
    if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask))
        spread(r, spv_operand(r, index++), op->offset, LW_COUNT(op->offset));
    if (mask & (SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask)) {
        const spv_value *offsets =
            spv_operand(r, mask & SpvImageOperandsConstOffsetsMask ? index++ : r->in.count - 1);
        for (uint32_t i = 0; i < LW_COUNT(op->offsets); i++)
            spread(r, spv_extract(r, offsets, i), op->offsets[i], LW_COUNT(op->offsets[i]));
    }
    /* Every image that can be bound has one sample, so any other lies outside it. */
    if (mask & SpvImageOperandsSampleMask) {
        lw_value is_first = lw_binary_imm(r->b, LW_OP_ieq, spv_integer(r, index++), 0);
        op->coords[0] = lw_select(r->b, is_first, op->coords[0], lw_i32(r->b, INT32_MAX));
    }
    if (mask & SpvImageOperandsMinLodMask)
        spread(r, spv_operand(r, index), &op->min_lod, 1);
    if (mask & (SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
                SpvImageOperandsVolatileTexelMask))
        op->access.flags |= LW_ACCESS_VOLATILE;
}

static void give(spv_reader *r, const lw_value *values, unsigned count)
{
    const spv_type *type = r->in.result->type;
    if (spv_width(r) > count)
        spv_invalid(r, "the result has more than %u components", count);
    for (unsigned i = 0; i < type->parts; i++)
        r->in.result->parts[i] = type->is_float ? spv_narrow(r, type->scalar, values[i])
                                                : lw_resize(r->b, type->scalar, values[i], type->is_signed);
}

static void read_texel(spv_reader *r, const spv_value *image)
{
    lw_image_op op = describe(r, image->pointer, image->type, false);
    spread(r, spv_operand(r, 4), op.coords, LW_COUNT(op.coords));
    optional_operands(r, 5, &op);
    lw_value texel[4];
    lw_image_read(r->b, &op, texel);
    give(r, texel, LW_COUNT(texel));
}

static void write_texel(spv_reader *r, const spv_value *image)
{
    lw_image_op op = describe(r, image->pointer, image->type, true);
    spread(r, spv_operand(r, 2), op.coords, LW_COUNT(op.coords));
    optional_operands(r, 4, &op);
    const spv_value *value = spv_number(r, 3);
    lw_value texel[4];
    unsigned count = (unsigned)LW_MIN(value->type->parts, LW_COUNT(texel));
    for (unsigned i = 0; i < count; i++)
        texel[i] = op.texel == LW_I64 ? value->parts[i] : as_32_bits(r, value, i);
    lw_image_write(r->b, &op, texel, count);
}

static void sample(spv_reader *r, const spv_value *image)
{
    uint32_t opcode = r->in.op;
    bool gathers = opcode == SpvOpImageGather || opcode == SpvOpImageDrefGather;
    bool compares = opcode == SpvOpImageSampleDrefExplicitLod ||
                    opcode == SpvOpImageSampleProjDrefExplicitLod || opcode == SpvOpImageDrefGather;
    lw_image_op op = describe(r, image->pointer, image->type, false);
    if (image->type->kind != SPV_SAMPLED_IMAGE)
        spv_invalid(r, "%%%u is not a sampled image", spv_word(r, 3));
    op.sampler = handle_of(r, image->sampler);
    op.projective =
        opcode == SpvOpImageSampleProjExplicitLod || opcode == SpvOpImageSampleProjDrefExplicitLod;
    spread(r, spv_operand(r, 4), op.coords, LW_COUNT(op.coords));
    if (compares)
        spread(r, spv_operand(r, 5), &op.reference, 1);
    else if (gathers)
        op.component = spv_constant(r, 5) % 4;
    optional_operands(r, compares || gathers ? 6 : 5, &op);
    lw_value texel[4];
    (gathers ? lw_image_gather : lw_image_sample)(r->b, &op, texel);
    give(r, texel, compares && !gathers ? 1 : LW_COUNT(texel));
}

static void query(spv_reader *r, const spv_value *image)
{
    lw_image_op op = describe(r, image->pointer, image->type, false);
    if (r->in.op == SpvOpImageQuerySizeLod)
        spread(r, spv_operand(r, 4), &op.lod, 1);
    lw_value answer[3];
    unsigned count = 1;
    if (r->in.op == SpvOpImageQueryLevels)
        answer[0] = lw_image_levels(r->b, &op);
    else if (r->in.op == SpvOpImageQuerySamples)
        answer[0] = lw_binary_imm(r->b, LW_OP_umin, lw_image_levels(r->b, &op), 1); /* none if it is null */
    else
        count = lw_image_size(r->b, &op, answer);
    give(r, answer, count);
}

static void point_to_texel(spv_reader *r)
{
    struct spv_texel *texel = LW_NEW(r->scratch, struct spv_texel, 1);
    *texel = (struct spv_texel){spv_pointer_operand(r, 3), spv_operand(r, 4)};
    spv_pointer pointer = {.root = SPV_ROOT_TEXEL, .number = texel->image.number, .texel = texel};
    pointer.type = image_type(r, texel->image.type)->element;
    handle_of(r, &texel->image);
    r->in.result->pointer = spv_keep_pointer(r, pointer);
}

lw_pointer spv_resolve_texel(spv_reader *r, const spv_pointer *pointer)
{
    const struct spv_texel *texel = pointer->texel;
    lw_image_op op = describe(r, &texel->image, texel->image.type, false);
    spread(r, texel->coordinate, op.coords, LW_COUNT(op.coords));
    return lw_image_texel_pointer(r->b, &op);
}

/* OpSampledImage and OpImage. */
static void combine_or_split(spv_reader *r, bool combines)
{
    spv_value *result = r->in.result;
    const spv_value *image = spv_operand(r, 3), *sampler = combines ? spv_operand(r, 4) : image;
    image_type(r, image->type);
    if (result->type->kind != (combines ? SPV_SAMPLED_IMAGE : SPV_IMAGE) ||
        (combines && sampler->type->kind != SPV_SAMPLER))
        spv_invalid(r, "the types of the image and the sampler do not fit");
    if (image->pointer && sampler->pointer) {
        result->pointer = image->pointer;
        result->sampler = sampler->pointer;
        return;
    }
    result->parts[0] = spv_parts(r, image)[0];
    if (combines)
        result->parts[1] = spv_parts(r, sampler)[0];
}

bool spv_translate_image(spv_reader *r)
{
    uint32_t op = r->in.op;
    switch (op) {
    case SpvOpSampledImage:
    case SpvOpImage:
        combine_or_split(r, op == SpvOpSampledImage);
        return true;
    case SpvOpImageRead:
    case SpvOpImageFetch:
        with_image(r, 3, read_texel);
        return true;
    case SpvOpImageWrite:
        with_image(r, 1, write_texel);
        return true;
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageGather:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageDrefGather:
        with_image(r, 3, sample);
        return true;
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples:
        with_image(r, 3, query);
        return true;
    case SpvOpImageTexelPointer:
        point_to_texel(r);
        return true;
    default:
        return false;
    }
}
