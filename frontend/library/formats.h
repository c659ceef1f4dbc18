/* The pixel formats, and the code that converts a texel of each. */
#ifndef LW_LIBRARY_FORMATS_H
#define LW_LIBRARY_FORMATS_H

#include "frontend/ir/builder.h"

enum { LW_MAX_FORMATS = 128 };

/* In the order of their numbers. */
extern const lw_format_info lw_formats[];
extern const unsigned lw_format_count;

/* A texel is loaded and stored as up to four words of one type, each as wide as its size allows. */
lw_type lw_word_type(const lw_format_info *format);
unsigned lw_word_count(const lw_format_info *format);
/* The type of its components in a shader: LW_F32, LW_I32 or LW_I64. */
lw_type lw_texel_type(const lw_format_info *format);

/* Gives the components that the format has, and leaves the others alone. */
void lw_decode_texel(lw_builder *b, const lw_format_info *format, const lw_value *words, lw_value texel[4]);
/* The same for a UNORM or SRGB format that is about to be filtered: each component is yet to be divided by
 * lw_unscaled_one. */
void lw_decode_unscaled(lw_builder *b, const lw_format_info *format, const lw_value *words,
                        lw_value texel[4]);
uint32_t lw_unscaled_one(const lw_format_info *format, unsigned component);
void lw_encode_texel(lw_builder *b, const lw_format_info *format, const lw_value texel[4], lw_value *words);

/* One, as a component of that type. */
lw_value lw_texel_one(lw_builder *b, lw_type type);
/* Fills the components from `channels` on: zero for colours, and one for alpha. */
void lw_complete_texel(lw_builder *b, unsigned channels, lw_type type, lw_value texel[4]);

#endif
