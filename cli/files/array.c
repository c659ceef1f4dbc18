#include "cli/files/array.h"

#include "cli/base/files.h"
#include "cli/base/scalar.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>
#include <unistd.h>

cli_status cli_array_measure(cli_array *array)
{
    array->size = cli_scalars[array->scalar].bytes;
    for (uint32_t axis = 0; axis < array->rank; axis++)
        if (ckd_mul(&array->size, array->size, array->shape[axis]))
            return CLI_REFUSE("the array is too large for any memory");
    return CLI_OK;
}

cli_status cli_array_alloc(cli_pool *pool, cli_array *array)
{
    CLI_TRY(cli_array_measure(array));
    return cli_alloc_data(pool, array->size, &array->data);
}

const char *cli_array_describe(cli_pool *pool, const cli_array *array)
{
    if (!array->scalar)
        return cli_format(pool, "%" PRIu64 " bytes", array->size);
    const char *text = cli_scalars[array->scalar].name;
    for (uint32_t axis = 0; axis < array->rank; axis++)
        text = cli_format(pool, "%sx%" PRIu64, text, array->shape[axis]);
    return text;
}

cli_status cli_array_view(cli_pool *pool, const char *path, cli_array *out)
{
    const uint8_t *bytes;
    uint64_t size;
    CLI_TRY(cli_read_file(pool, path, &bytes, &size));
    /* Taken as raw bytes, these would pass for data. */
    if (cli_has_extension(path, ".npz") || cli_has_extension(path, ".csv"))
        return CLI_REFUSE("%s: an array must be a .npy, .png or raw file; numpy.save writes the first", path);
    if (cli_has_extension(path, ".npy"))
        return cli_in(path, cli_npy_read(pool, bytes, size, out));
    if (cli_has_extension(path, ".png"))
        return cli_in(path, cli_png_read(pool, bytes, size, out));
    *out = (cli_array){.data = (uint8_t *)bytes, .size = size};
    return CLI_OK;
}

static lw_scalar scalar_of_zeros(const char *source)
{
    for (lw_scalar scalar = LW_SCALAR_I8; scalar <= LW_SCALAR_F64; scalar++) {
        size_t length = strlen(cli_scalars[scalar].name);
        if (strncmp(source, cli_scalars[scalar].name, length) == 0 && source[length] == 'x' &&
            !source[length + strspn(source + length, "x0123456789")])
            return scalar;
    }
    return LW_SCALAR_NONE;
}

static cli_status make_zeros(cli_pool *pool, const char *source, cli_array *out)
{
    *out = (cli_array){.scalar = scalar_of_zeros(source)};
    for (char *rest = cli_format(pool, "%s", strchr(source, 'x') + 1); rest; out->rank++) {
        if (out->rank == CLI_MAX_RANK)
            return CLI_REFUSE("an array has at most %d axes", CLI_MAX_RANK);
        CLI_TRY(cli_parse_count(strsep(&rest, "x"), 0, INT64_MAX, &out->shape[out->rank]));
    }
    return cli_array_alloc(pool, out);
}

cli_status cli_array_load(cli_pool *pool, const char *source, cli_array *out, bool *zeros)
{
    *zeros = scalar_of_zeros(source);
    if (*zeros)
        return cli_in(source, make_zeros(pool, source, out));

    if (!strpbrk(source, "./") && access(source, F_OK) != 0)
        return CLI_REFUSE("'%s' is neither a file, nor zeros such as f32x1024 or u8x480x640x4", source);

    cli_pool scratch = {.data_limit = pool->data_limit};
    cli_status status = cli_array_view(&scratch, source, out);
    if (status == CLI_OK) {
        const uint8_t *view = out->data;
        status = cli_in(source, cli_alloc_data(pool, out->size, &out->data));
        if (status == CLI_OK)
            memcpy(out->data, view, out->size);
    }
    cli_pool_free(&scratch);
    return status;
}

cli_status cli_array_write(cli_pool *pool, const cli_array *array, const char *path, FILE *file)
{
    if (cli_has_extension(path, ".png"))
        return cli_in(path, cli_png_write(pool, array, file));
    if (cli_has_extension(path, ".npy")) {
        cli_array header = cli_npy_header(pool, array);
        fwrite(header.data, 1, header.size, file);
    }
    fwrite(array->data, 1, array->size, file);
    return CLI_OK;
}
