/* PNG, through libpng's full interface: its simple one would apply gamma to 16-bit values. */
#include "cli/base/scalar.h"
#include "cli/files/array.h"

#include <math.h>
#include <png.h>
#include <string.h>

typedef struct unread {
    const uint8_t *bytes;
    uint64_t size;
} unread;

static void on_error(png_structp png, png_const_charp text)
{
    cli_set_message("%s", text);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp text)
{
    (void)png, (void)text;
}

static void take_bytes(png_structp png, png_bytep to, size_t count)
{
    unread *input = png_get_io_ptr(png);
    if (count > input->size)
        png_error(png, "the PNG file is cut short");
    memcpy(to, input->bytes, count);
    input->bytes += count;
    input->size -= count;
}

static cli_status decode(cli_pool *pool, png_structp png, png_infop info, cli_array *out)
{
    if (setjmp(png_jmpbuf(png)))
        return CLI_BAD_INPUT;
    png_read_info(png, info);
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    *out = (cli_array){.scalar = png_get_bit_depth(png, info) == 16 ? LW_SCALAR_U16 : LW_SCALAR_U8,
                       .rank = 3,
                       .shape = {png_get_image_height(png, info), png_get_image_width(png, info), 4}};
    CLI_TRY(cli_array_alloc(pool, out));
    for (int pass = 0; pass < passes; pass++)
        for (uint64_t y = 0; y < out->shape[0]; y++)
            png_read_row(png, out->data + y * (out->size / out->shape[0]), nullptr);
    return CLI_OK;
}

cli_status cli_png_read(cli_pool *pool, const uint8_t *bytes, uint64_t size, cli_array *out)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    unread input = {bytes, size};
    png_set_read_fn(png, &input, take_bytes);
    cli_status status = info ? decode(pool, png, info, out) : CLI_REFUSE("out of memory");
    png_destroy_read_struct(&png, &info, nullptr);
    return status;
}

static cli_status encode(png_structp png, png_infop info, const cli_array *pixels)
{
    static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                      PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(png)))
        return CLI_BAD_INPUT;
    png_set_IHDR(png, info, pixels->shape[1], pixels->shape[0], 8 * (int)cli_scalars[pixels->scalar].bytes,
                 color_types[pixels->shape[2] - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    /* At libpng's defaults, saving a picture takes far longer than rendering it. */
    png_set_compression_level(png, 2);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_write_info(png, info);
    png_set_swap(png);
    for (uint64_t y = 0; y < pixels->shape[0]; y++)
        png_write_row(png, pixels->data + y * (pixels->size / pixels->shape[0]));
    png_write_end(png, nullptr);
    return CLI_OK;
}

/* As height x width x channels of u8 or u16. */
static cli_status make_pixels(cli_pool *pool, const cli_array *array, cli_array *pixels)
{
    const cli_scalar_info *type = &cli_scalars[array->scalar];
    bool packed = array->rank == 2 && type->kind != 'f' && type->bytes == 4;
    *pixels = *array;
    pixels->rank = 3;
    if (array->rank == 2)
        pixels->shape[2] = packed ? 4 : 1;
    bool plain = array->scalar == LW_SCALAR_U8 || array->scalar == LW_SCALAR_U16;
    if (array->rank < 2 || array->rank > 3 || !array->size || pixels->shape[2] > 4 ||
        !(plain || packed || type->kind == 'f') || (array->shape[0] | array->shape[1]) > PNG_UINT_31_MAX)
        return CLI_REFUSE("%s is no picture; a PNG takes HEIGHTxWIDTH[xCHANNELS] of u8, u16 or floats, or "
                          "HEIGHTxWIDTH of u32",
                          cli_array_describe(pool, array));
    if (plain)
        return CLI_OK;
    pixels->scalar = LW_SCALAR_U8;
    if (packed)
        return CLI_OK;

    CLI_TRY(cli_array_alloc(pool, pixels));
    for (uint64_t i = 0; i < pixels->size; i++) {
        double value = cli_to_real(array->scalar, cli_load(array->scalar, array->data + i * type->bytes));
        pixels->data[i] = (uint8_t)lrint(fmin(fmax(value, 0), 1) * UINT8_MAX);
    }
    return CLI_OK;
}

cli_status cli_png_write(cli_pool *pool, const cli_array *array, FILE *file)
{
    cli_array pixels;
    CLI_TRY(make_pixels(pool, array, &pixels));
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    cli_status status = info ? encode(png, info, &pixels) : CLI_REFUSE("out of memory");
    png_destroy_write_struct(&png, &info);
    return status;
}
