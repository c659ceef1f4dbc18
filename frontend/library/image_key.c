#include "frontend/library/image_key.h"

#include "frontend/library/formats.h"

static_assert(sizeof((lw_image_key *)0)->formats * 8 == LW_MAX_FORMATS, "a bit for each format");

const lw_trait_info lw_traits[LW_TRAIT_COUNT] = {
    [LW_TRAIT_SWIZZLE] = {offsetof(lw_image, swizzle[0]), 7},
    [LW_TRAIT_SWIZZLE + 1] = {offsetof(lw_image, swizzle[1]), 7},
    [LW_TRAIT_SWIZZLE + 2] = {offsetof(lw_image, swizzle[2]), 7},
    [LW_TRAIT_SWIZZLE + 3] = {offsetof(lw_image, swizzle[3]), 7},
    [LW_TRAIT_MAG_FILTER] = {offsetof(lw_sampler, mag_filter), 2},
    [LW_TRAIT_MIN_FILTER] = {offsetof(lw_sampler, min_filter), 2},
    [LW_TRAIT_MIPMAP_MODE] = {offsetof(lw_sampler, mipmap_mode), 2},
    [LW_TRAIT_ADDRESS_MODE] = {offsetof(lw_sampler, address_mode[0]), 5},
    [LW_TRAIT_ADDRESS_MODE + 1] = {offsetof(lw_sampler, address_mode[1]), 5},
    [LW_TRAIT_ADDRESS_MODE + 2] = {offsetof(lw_sampler, address_mode[2]), 5},
    [LW_TRAIT_BORDER_COLOR] = {offsetof(lw_sampler, border_color), 6},
    [LW_TRAIT_COMPARE_OP] = {offsetof(lw_sampler, compare_op), 8},
    [LW_TRAIT_REDUCTION_MODE] = {offsetof(lw_sampler, reduction_mode), 3},
    [LW_TRAIT_UNNORMALIZED] = {offsetof(lw_sampler, unnormalized), 2},
};

static bool add_traits(lw_image_key *key, const void *object, unsigned first, unsigned end)
{
    for (unsigned trait = first; trait < end; trait++) {
        uint8_t value = ((const uint8_t *)object)[lw_traits[trait].offset];
        if (value >= lw_traits[trait].values)
            return false;
        key->traits[trait] |= 1U << value;
    }
    return true;
}

static const char *add_image(lw_image_key *key, const lw_image *image)
{
    if (image->format == 0 && image->size == 0)
        return nullptr;
    const lw_format_info *format = lw_format_describe(image->format);
    if (!format)
        return "its image has an unknown format";
    if (image->level_count > LW_MAX_LEVELS)
        return "its image has more than 16 levels";
    if (!image->data && image->size > 0)
        return "its image has a size but no data";
    size_t row = (size_t)(format - lw_formats);
    key->formats[row / 8] |= 1U << row % 8;
    key->mipmaps |= image->level_count > 1;
    return add_traits(key, image, 0, LW_TRAIT_MAG_FILTER) ? nullptr : "its image has an unknown swizzle";
}

const char *lw_image_key_of(const lw_slot *slot, lw_image_key *key)
{
    *key = (lw_image_key){0};
    for (uint64_t k = 0; k < slot->count; k++) {
        const lw_descriptor *descriptor = k == 0 ? &slot->first : &slot->array[k];
        const char *fault = descriptor->image ? add_image(key, descriptor->image) : nullptr;
        if (fault)
            return fault;
        if (descriptor->sampler && !add_traits(key, descriptor->sampler, LW_TRAIT_MAG_FILTER, LW_TRAIT_COUNT))
            return "its sampler has an unknown filter, mode, border colour or comparison";
    }
    return nullptr;
}
