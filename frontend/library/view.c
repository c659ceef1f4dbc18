#include "frontend/library/view.h"

#include <string.h>

/* The numbers of VkComponentSwizzle. */
enum { SWIZZLE_IDENTITY, SWIZZLE_ZERO, SWIZZLE_ONE, SWIZZLE_R };

/* Code without keys never runs, but people read it, in dumps and remarks. So it is that of everyday
 * descriptors. */
static lw_image_key key_for(const lw_image_op *op, lw_handle handle)
{
    if (op->request->images)
        return op->request->images[handle.binding - 1];
    const char *usual = op->texel == LW_F32   ? "R8G8B8A8_UNORM"
                        : op->texel == LW_I32 ? "R32_UINT"
                                              : "R64_UINT";
    const lw_image image = {.format = op->declared ? op->declared : lw_format_named(usual)->format};
    const lw_sampler linear_and_clamped = {
        .mag_filter = 1, .min_filter = 1, .address_mode = {2, 2, 2}, .compare_op = 1};
    lw_image_key key;
    lw_image_key_of(&(lw_slot){.first = {.image = &image, .sampler = &linear_and_clamped}, .count = 1}, &key);
    return key;
}

static lw_value unless_null(lw_builder *b, lw_value address, size_t substitute)
{
    lw_value stand_in = lw_peek(b, LW_I64, lw_input(b, LW_OP_launch, 0), substitute);
    return lw_select(b, lw_binary_imm(b, LW_OP_ieq, address, 0), stand_in, address);
}

/* Whether an address is a constant distance from the launch, as only that of an lw_slot.first is. */
static bool is_in_launch(lw_value address)
{
    return address->op == LW_OP_iadd && address->args[0]->op == LW_OP_launch && lw_is_const(address->args[1]);
}

static lw_value follow(lw_builder *b, lw_value descriptor, size_t member, size_t substitute)
{
    if (is_in_launch(descriptor))
        return lw_peek(b, LW_I64, descriptor, member);
    return unless_null(b, lw_peek(b, LW_I64, descriptor, member), substitute);
}

/* Whether a value is plainly the same across a workgroup. `budget` bounds the search. */
static bool is_uniform(lw_value value, unsigned *budget)
{
    if (lw_is_const(value))
        return true;
    if (*budget == 0 || !lw_has(value, LW_PURE) || lw_has(value, LW_PER_LANE))
        return false;
    --*budget;
    for (unsigned k = 0; k < value->arg_count; k++)
        if (!is_uniform(value->args[k], budget))
            return false;
    return true;
}

/* Shaders often say NonUniform of an index such as the workgroup's id. */
static bool may_differ(lw_handle handle)
{
    return handle.non_uniform && !is_uniform(handle.descriptor, &(unsigned){64});
}

/* Lanes that share a descriptor take their turn together, so that all that it holds is uniform. */
static void take_turns(lw_view *view, lw_handle *image, lw_handle *sampler)
{
    lw_builder *b = view->b;
    view->turns = lw_begin_loop(b, nullptr, 0);
    lw_value mine = lw_const(b, LW_BOOL, 1);
    lw_handle *handles[] = {image, sampler->descriptor == image->descriptor ? nullptr : sampler};
    for (size_t k = 0; k < LW_COUNT(handles); k++) {
        if (!handles[k] || !may_differ(*handles[k]))
            continue;
        lw_value chosen = lw_first(b, handles[k]->descriptor);
        mine = lw_and(b, mine, lw_ieq(b, handles[k]->descriptor, chosen));
        handles[k]->descriptor = chosen;
    }
    if (!handles[1])
        sampler->descriptor = image->descriptor;
    view->turn = lw_begin_if(b, mine);
}

void lw_open_view(lw_view *view, lw_builder *b, const lw_image_op *op, bool samples)
{
    *view = (lw_view){.b = b, .op = op, .key = key_for(op, op->image)};
    view->axes = op->dim == LW_DIM_3D ? 3 : op->dim == LW_DIM_2D || op->dim == LW_DIM_CUBE ? 2 : 1;
    if (op->arrayed && (op->dim == LW_DIM_3D || op->dim == LW_DIM_BUFFER))
        lw_fail(b->fn->arena->trap, LW_UNSUPPORTED, "Vulkan has no arrayed 3D images or texel buffers");
    for (unsigned row = 0; row < lw_format_count; row++)
        if ((view->key.formats[row / 8] >> row % 8 & 1) && lw_texel_type(&lw_formats[row]) == op->texel)
            view->formats[view->format_count++] = &lw_formats[row];

    lw_handle image = op->image;
    lw_handle sampler = samples ? op->sampler : op->image;
    lw_require(view, (lw_value[]){image.descriptor, sampler.descriptor}, 2, LW_I64, "an image or sampler");
    if (may_differ(image) || may_differ(sampler))
        take_turns(view, &image, &sampler);
    view->image =
        follow(b, image.descriptor, offsetof(lw_descriptor, image), offsetof(lw_launch, null_image));
    if (!samples)
        return;
    view->sampler =
        follow(b, sampler.descriptor, offsetof(lw_descriptor, sampler), offsetof(lw_launch, null_sampler));
    memcpy(view->key.traits + LW_TRAIT_MAG_FILTER, key_for(op, sampler).traits + LW_TRAIT_MAG_FILTER,
           LW_TRAIT_COUNT - LW_TRAIT_MAG_FILTER);
}

void lw_close_view(lw_view *view, lw_value *values, unsigned count)
{
    if (!view->turns)
        return;
    lw_exit(view->b, view->turns, values, count);
    lw_end(view->b, view->turn);
    lw_end(view->b, view->turns);
    for (unsigned k = 0; k < count; k++)
        values[k] = view->turns->results[k];
}

void lw_require(const lw_view *view, const lw_value *operands, unsigned count, lw_type type, const char *what)
{
    for (unsigned k = 0; k < count; k++)
        if (!operands[k] || operands[k]->type != type)
            lw_fail(view->b->fn->arena->trap, LW_INVALID,
                    "the image instruction at word %u lacks %s of the right type and size",
                    view->b->loc ? view->b->loc->word : 0, what);
}

static unsigned values_of(const lw_view *view, lw_trait trait)
{
    return view->key.traits[trait] ? view->key.traits[trait] : 1;
}

bool lw_trait_may(const lw_view *view, lw_trait trait, unsigned values)
{
    return (values_of(view, trait) & values) != 0;
}

lw_value lw_trait_in(const lw_view *view, lw_trait trait, unsigned values)
{
    lw_builder *b = view->b;
    if (!lw_trait_may(view, trait, values) || !lw_trait_may(view, trait, ~values))
        return lw_const(b, LW_BOOL, lw_trait_may(view, trait, values));
    /* A whole word, as lanes gather those best. Both structs are aligned to words. */
    unsigned offset = lw_traits[trait].offset;
    lw_value word =
        lw_peek(b, LW_I32, lw_is_sampler_trait(trait) ? view->sampler : view->image, offset & ~3U);
    /* The shift takes its amount modulo 32, and so ignores the bytes above. */
    lw_value member = lw_ushr(b, lw_i32(b, values), lw_binary_imm(b, LW_OP_ushr, word, offset % 4 * 8));
    return lw_binary_imm(b, LW_OP_ine, lw_binary_imm(b, LW_OP_and, member, 1), 0);
}

/* A count of zero means one, unless the image is null. */
static lw_value count_at(const lw_view *view, size_t member)
{
    lw_builder *b = view->b;
    lw_value least =
        lw_binary_imm(b, LW_OP_umin, lw_peek(b, LW_I32, view->image, offsetof(lw_image, format)), 1);
    return lw_umax(b, lw_peek(b, LW_I32, view->image, member), least);
}

lw_value lw_level_count(const lw_view *view)
{
    return count_at(view, offsetof(lw_image, level_count));
}

lw_value lw_layer_count(const lw_view *view)
{
    return count_at(view, offsetof(lw_image, layer_count));
}

lw_value lw_level_at(const lw_view *view, lw_value index)
{
    lw_builder *b = view->b;
    lw_value level = view->image;
    if (view->key.mipmaps) {
        index = lw_resize(b, LW_I64, lw_binary_imm(b, LW_OP_umin, index, LW_MAX_LEVELS - 1), false);
        level = lw_iadd(b, level, lw_binary_imm(b, LW_OP_imul, index, sizeof(lw_level)));
    }
    return lw_binary_imm(b, LW_OP_iadd, level, offsetof(lw_image, levels));
}

lw_value lw_level_extent(const lw_view *view, lw_value level, unsigned axis)
{
    static const size_t members[] = {offsetof(lw_level, width), offsetof(lw_level, height),
                                     offsetof(lw_level, depth)};
    return lw_peek(view->b, LW_I32, level, members[axis]);
}

lw_pointer lw_texel_pointer(const lw_view *view, lw_place place, unsigned bytes)
{
    lw_builder *b = view->b;
    /* A small image needs only the low words of its offsets and pitches. */
    lw_type type = view->op->request->large ? LW_I64 : LW_I32;
    lw_value row = lw_peek(b, type, place.level, offsetof(lw_level, offset));
    if (place.slice) {
        lw_value pitch = lw_peek(b, type, place.level, offsetof(lw_level, slice_pitch));
        row = lw_iadd(b, row, lw_imul(b, lw_resize(b, type, place.slice, false), pitch));
    }
    if (place.y) {
        lw_value pitch =
            lw_resize(b, type, lw_peek(b, LW_I32, place.level, offsetof(lw_level, row_pitch)), false);
        row = lw_iadd(b, row, lw_imul(b, lw_resize(b, type, place.y, false), pitch));
    }
    lw_value column = lw_binary_imm(b, LW_OP_imul, lw_resize(b, LW_I64, place.x, false), bytes);
    lw_pointer at = {.offset = lw_iadd(b, lw_resize(b, LW_I64, row, false), column)};
    at.base = lw_peek(b, LW_I64, view->image, offsetof(lw_image, data));
    at.limit = lw_peek(b, LW_I64, view->image, offsetof(lw_image, size));
    return at;
}

lw_access lw_texel_access(const lw_view *view)
{
    lw_access access = view->op->access;
    access.space = LW_SPACE_BUFFER;
    access.binding = view->op->image.binding;
    return access;
}

void lw_for_format(const lw_view *view, lw_format_fn *body, const void *user, lw_value *out, unsigned count)
{
    lw_builder *b = view->b;
    for (unsigned k = 0; k < count; k++)
        out[k] = lw_const(b, view->op->texel, 0);
    if (view->format_count == 1)
        body(view, view->formats[0], user, out);
    if (view->format_count <= 1)
        return;
    lw_value actual = lw_peek(b, LW_I32, view->image, offsetof(lw_image, format));
    lw_instr *choice = lw_begin_block(b);
    for (unsigned k = 0; k < view->format_count; k++) {
        bool last = k + 1 == view->format_count;
        lw_instr *test =
            last ? nullptr : lw_begin_if(b, lw_binary_imm(b, LW_OP_ieq, actual, view->formats[k]->format));
        body(view, view->formats[k], user, out);
        lw_exit(b, choice, out, count);
        lw_end(b, last ? choice : test);
    }
    for (unsigned k = 0; k < count; k++)
        out[k] = choice->results[k];
}

void lw_swizzle(const lw_view *view, lw_value texel[4])
{
    lw_builder *b = view->b;
    lw_value sources[] = {nullptr,
                          lw_const(b, view->op->texel, 0),
                          lw_texel_one(b, view->op->texel),
                          texel[0],
                          texel[1],
                          texel[2],
                          texel[3]};
    for (unsigned c = 0; c < 4; c++) {
        lw_trait trait = (lw_trait)(LW_TRAIT_SWIZZLE + c);
        for (unsigned source = SWIZZLE_ZERO; source < LW_COUNT(sources); source++)
            if (source != SWIZZLE_R + c && lw_trait_may(view, trait, 1U << source))
                texel[c] = lw_select(b, lw_trait_in(view, trait, 1U << source), sources[source], texel[c]);
    }
}
