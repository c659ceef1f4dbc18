/* A memory as an image: its declaration in GLSL, and its descriptor. */
#ifndef TESTS_GENERATOR_IMAGES_H
#define TESTS_GENERATOR_IMAGES_H

#include "lanewise.h"
#include "tests/generator/printer.h"

/* Defines mN(i) to load, storeN(i, v) to store, and placeN(i) as the first arguments of an atomic. */
void print_image(printer *w, const memory *m);
lw_image image_of(const memory *m, void *texels);
/* NULL for a storage image. */
const lw_sampler *sampler_of(const memory *m);

#endif
