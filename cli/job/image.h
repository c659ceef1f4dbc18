/* Images: their layout in a resource, and their way from and to arrays. */
#ifndef CLI_IMAGE_H
#define CLI_IMAGE_H

#include "cli/job/job.h"

enum { CLI_MAX_EXTENT = 1 << 24 };

/* Level `resource->levels` lies at the end of the image. */
lw_level cli_image_level(const cli_resource *resource, uint32_t level);
/* An image, or a texel buffer with a format that its numbers alone do not describe. */
bool cli_holds_texels(const cli_resource *resource);
/* Allocates for the resource's format, extent, layers and levels. */
cli_status cli_image_alloc(cli_pool *pool, cli_resource *resource);
bool cli_holds_integers(const lw_format_info *format);
/* The bytes of its texel, in the order of memory, as numbers: its channels, or one packed integer. */
lw_scalar cli_format_scalar(const lw_format_info *format);
/* The format whose channels are such numbers, in the order RGBA; or NULL. */
const lw_format_info *cli_format_of(cli_pool *pool, lw_scalar scalar, uint32_t channels, bool normalized);
/* The stored bits of one channel, and what a shader reads there. */
uint64_t cli_channel_bits(const lw_format_info *format, const uint8_t *texel, uint32_t channel);
double cli_channel_value(const lw_format_info *format, const uint8_t *texel, uint32_t channel);

/* Makes the image or texel buffer that `binding` asks for out of `resource->array`. */
cli_status cli_image_from_array(cli_pool *pool, cli_resource *resource, const lw_binding_info *binding,
                                bool zeros);
/* Its first level, with the channels in the order RGBA. */
cli_status cli_image_to_array(cli_pool *pool, const cli_resource *resource, cli_array *out);

#endif
