/* Images as the Vulkan specification's formulas describe them, in doubles and one texel at a time. */
#ifndef LW_TEST_REFERENCE_H
#define LW_TEST_REFERENCE_H

#include "tests/library/compute.h"

#include <vulkan/vulkan_core.h>

typedef struct color {
    double c[4];
} color;

/* Reads the layout from the format's name alone. A 64-bit integer is rounded to a double. */
color reference_decode(const char *format_name, const uint8_t *texel);

typedef struct image_shape {
    unsigned axes;
    bool arrayed, cube;
} image_shape;

/* Random texels, between -1 and 1 if they are floats, with gaps between rows, slices and levels. */
lw_image *random_image(lw_format format, const uint32_t extent[3], uint32_t layers, uint32_t levels);
uint8_t *texel_at(const lw_image *image, uint32_t level, int x, int y, int slice);
color reference_swizzle(const lw_image *image, color texel);

typedef struct lookup {
    image_shape shape;
    const lw_image *image;
    const lw_sampler *sampler;
    double at[3], layer, lod;
    int offset[3];
    bool compares;
    double reference;
} lookup;

/* These give false where rounding allows several answers. */
bool reference_sample(const lookup *request, color *out);
bool reference_gather(const lookup *request, unsigned component, color *out);
double reference_lod(const lookup *request, const float dx[3], const float dy[3]);

#endif
