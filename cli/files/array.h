/* Bytes that may have a type and a shape, as in numpy: the last axis runs fastest. */
#ifndef CLI_ARRAY_H
#define CLI_ARRAY_H

#include "cli/base/pool.h"

#include <stdio.h>

enum { CLI_MAX_RANK = 8 };

typedef struct cli_array {
    uint8_t *data;
    uint64_t size;    /* bytes */
    lw_scalar scalar; /* LW_SCALAR_NONE for raw bytes, which have no shape */
    uint32_t rank;
    uint64_t shape[CLI_MAX_RANK];
} cli_array;

/* Sets the size from the type and shape. */
cli_status cli_array_measure(cli_array *array);
/* That, and fills it with zeros. */
cli_status cli_array_alloc(cli_pool *pool, cli_array *array);
/* "f32x512x512", or "64 bytes". */
const char *cli_array_describe(cli_pool *pool, const cli_array *array);

/* A .npy, .png or raw file, by its extension. The data may be a read-only view of the file. */
cli_status cli_array_view(cli_pool *pool, const char *path, cli_array *out);
/* Such a file, or zeros written as "f32x512x512", in memory of its own. `zeros` tells which it was. */
cli_status cli_array_load(cli_pool *pool, const char *source, cli_array *out, bool *zeros);
/* In the format that `path` implies. */
cli_status cli_array_write(cli_pool *pool, const cli_array *array, const char *path, FILE *file);

/* The result points into `bytes` where no conversion is needed. */
cli_status cli_npy_read(cli_pool *pool, const uint8_t *bytes, uint64_t size, cli_array *out);
/* What comes before the array's data in a .npy file. */
cli_array cli_npy_header(cli_pool *pool, const cli_array *array);

/* Gives height x width x 4 of u8, or of u16 for a 16-bit file. Values are as stored: no gamma applies. */
cli_status cli_png_read(cli_pool *pool, const uint8_t *bytes, uint64_t size, cli_array *out);
/* Takes height x width [x 1 to 4 channels] of u8, u16 or floats from 0 to 1; or height x width of 32-bit
 * integers, which are packed RGBA. */
cli_status cli_png_write(cli_pool *pool, const cli_array *array, FILE *file);

#endif
