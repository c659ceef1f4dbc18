/* What a kernel's image code is specialized for: the formats and sampler states that one binding's
 * descriptors hold at a dispatch.
 *
 * Each member is a set, so that an array of descriptors may mix any number of states. Where a set has one
 * element the code takes it as a constant; where it has several, the code asks the descriptor. */
#ifndef LW_LIBRARY_IMAGE_KEY_H
#define LW_LIBRARY_IMAGE_KEY_H

#include "frontend/abi.h"

/* The small numbers of an lw_image or lw_sampler that shape the code. */
typedef enum lw_trait {
    LW_TRAIT_SWIZZLE, /* four of them */
    LW_TRAIT_MAG_FILTER = LW_TRAIT_SWIZZLE + 4,
    LW_TRAIT_MIN_FILTER,
    LW_TRAIT_MIPMAP_MODE,
    LW_TRAIT_ADDRESS_MODE, /* three of them */
    LW_TRAIT_BORDER_COLOR = LW_TRAIT_ADDRESS_MODE + 3,
    LW_TRAIT_COMPARE_OP,
    LW_TRAIT_REDUCTION_MODE,
    LW_TRAIT_UNNORMALIZED,
    LW_TRAIT_COUNT
} lw_trait;

/* Where a trait's byte lies in its struct, and how many values it has. */
typedef struct lw_trait_info {
    uint8_t offset, values;
} lw_trait_info;

extern const lw_trait_info lw_traits[LW_TRAIT_COUNT];

static inline bool lw_is_sampler_trait(lw_trait trait)
{
    return trait >= LW_TRAIT_MAG_FILTER;
}

/* Plain bytes without padding, to be compared and hashed. Zero describes null descriptors. */
typedef struct lw_image_key {
    uint8_t formats[16];            /* a bit for each row of the format table */
    uint8_t traits[LW_TRAIT_COUNT]; /* a bit for each value */
    bool mipmaps;                   /* some image has several levels */
} lw_image_key;

/* Fills `key` for a binding that holds images, samplers or texel buffers. Gives NULL, or a constant phrase
 * that says what is wrong with a descriptor, such as "its image has an unknown format". */
const char *lw_image_key_of(const lw_slot *slot, lw_image_key *key);

#endif
