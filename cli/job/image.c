#include "cli/job/image.h"

#include "cli/base/scalar.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

static uint32_t shrink(uint32_t extent, uint32_t level)
{
    return extent >> level ? extent >> level : 1;
}

lw_level cli_image_level(const cli_resource *resource, uint32_t level)
{
    lw_level result = {0};
    for (uint32_t i = 0; i <= level; i++) {
        result.offset += result.slice_pitch * result.depth * resource->layers;
        result.width = shrink(resource->extent[0], i);
        result.height = shrink(resource->extent[1], i);
        result.depth = shrink(resource->extent[2], i);
        result.row_pitch = result.width * resource->format->bytes;
        result.slice_pitch = (uint64_t)result.row_pitch * result.height;
    }
    return result;
}

bool cli_holds_integers(const lw_format_info *format)
{
    return format->numeric == LW_UINT || format->numeric == LW_SINT;
}

static bool is_packed(const lw_format_info *format)
{
    return format->bits[0] % 8 || format->bits[0] / 8 * format->channels != format->bytes ||
           strstr(format->name, "_PACK");
}

lw_scalar cli_format_scalar(const lw_format_info *format)
{
    if (is_packed(format))
        return cli_scalar_find('u', format->bytes);
    bool is_signed = format->numeric == LW_SNORM || format->numeric == LW_SINT;
    return cli_scalar_find(format->numeric == LW_SFLOAT ? 'f' : is_signed ? 'i' : 'u', format->bits[0] / 8);
}

const lw_format_info *cli_format_of(cli_pool *pool, lw_scalar scalar, uint32_t channels, bool normalized)
{
    const cli_scalar_info *type = &cli_scalars[scalar];
    const char *name = "";
    for (uint32_t i = 0; i < channels && i < 4; i++)
        name = cli_format(pool, "%s%c%u", name, "RGBA"[i], 8 * type->bytes);
    const char *numeric = type->kind == 'f' ? "FLOAT" : normalized ? "NORM" : "INT";
    return channels > 4
               ? nullptr
               : lw_format_named(cli_format(pool, "%s_%c%s", name, type->kind == 'u' ? 'U' : 'S', numeric));
}

uint64_t cli_channel_bits(const lw_format_info *format, const uint8_t *texel, uint32_t channel)
{
    uint32_t shift = format->shift[channel], width = format->bits[channel];
    uint64_t bits = 0;
    memcpy(&bits, texel + shift / 8, (shift % 8 + width + 7) / 8);
    return width < 64 ? (bits >> shift % 8) & ((UINT64_C(1) << width) - 1) : bits;
}

double cli_channel_value(const lw_format_info *format, const uint8_t *texel, uint32_t channel)
{
    if (format->bits[channel] == 64)
        return cli_to_real(cli_format_scalar(format), cli_channel_bits(format, texel, channel));
    lw_color color = {0};
    lw_format_unpack(format->format, texel, &color);
    if (!cli_holds_integers(format))
        return color.f32[channel];
    return format->numeric == LW_SINT ? (double)color.i32[channel] : (double)color.u32[channel];
}

static void add_axis(cli_array *array, uint64_t length, bool wanted)
{
    if (wanted)
        array->shape[array->rank++] = length;
}

static cli_array shape_of_first_level(const cli_resource *resource, lw_scalar scalar, uint32_t channels)
{
    cli_array array = {.scalar = scalar};
    add_axis(&array, resource->layers, resource->layers > 1);
    add_axis(&array, resource->extent[2], resource->dimensions == 3);
    add_axis(&array, resource->extent[1], resource->dimensions >= 2);
    add_axis(&array, resource->extent[0], true);
    add_axis(&array, channels, channels > 1);
    return array;
}

cli_status cli_image_alloc(cli_pool *pool, cli_resource *resource)
{
    const lw_format_info *format = resource->format;
    lw_scalar scalar = cli_format_scalar(format);
    cli_array *array = &resource->array;
    *array = shape_of_first_level(resource, scalar, format->bytes / cli_scalars[scalar].bytes);
    CLI_TRY(cli_array_measure(array));
    if (resource->levels > 1 && array->size < INT64_MAX / LW_MAX_LEVELS) {
        uint64_t count = cli_image_level(resource, resource->levels).offset / cli_scalars[scalar].bytes;
        *array = (cli_array){.scalar = scalar, .rank = 1, .shape = {count}};
    }
    return cli_array_alloc(pool, array);
}

/* Takes the extent from the array's leading axes. What is left is the channels. */
static cli_status read_extent(cli_pool *pool, cli_resource *resource, const lw_binding_info *binding,
                              uint32_t *channels)
{
    const cli_array *array = &resource->array;
    uint32_t dimensions = binding->dim == SpvDim3D                                   ? 3
                          : binding->dim == SpvDim1D || binding->dim == SpvDimBuffer ? 1
                                                                                     : 2;
    bool layered = binding->arrayed || binding->dim == SpvDimCube;
    uint32_t axes = dimensions + layered;
    bool fits = array->rank == axes || (array->rank == axes + 1 && array->shape[axes] <= 4);
    for (uint32_t axis = 0; axis < array->rank; axis++)
        fits &= array->shape[axis] >= 1 && array->shape[axis] <= CLI_MAX_EXTENT;
    if (!fits)
        return CLI_REFUSE("%s does not fit this image, which takes the shape %s%s%sWIDTH[xCHANNELS]",
                          cli_array_describe(pool, array), layered ? "LAYERSx" : "",
                          dimensions == 3 ? "DEPTHx" : "", dimensions >= 2 ? "HEIGHTx" : "");

    resource->dimensions = dimensions;
    resource->levels = 1;
    resource->layers = layered ? array->shape[0] : 1;
    for (uint32_t i = 0; i < 3; i++)
        resource->extent[i] = i < dimensions ? array->shape[axes - 1 - i] : 1;
    *channels = array->rank > axes ? array->shape[axes] : 1;
    return CLI_OK;
}

static lw_color read_color(lw_scalar scalar, const uint8_t *from, uint32_t channels,
                           const lw_format_info *format)
{
    const cli_scalar_info *type = &cli_scalars[scalar];
    double full =
        type->kind == 'f' || type->bytes > 2 ? 1 : (1 << (8 * type->bytes - (type->kind == 'i'))) - 1;
    lw_color color = cli_holds_integers(format) ? (lw_color){.u32[3] = 1} : (lw_color){.f32[3] = 1};
    for (uint32_t i = 0; i < channels; i++) {
        double value = cli_to_real(scalar, cli_load(scalar, from + i * type->bytes));
        if (!cli_holds_integers(format))
            color.f32[i] = (float)(value / full);
        else if (value >= INT32_MIN && value <= UINT32_MAX)
            color.u32[i] = (uint32_t)(int64_t)value;
    }
    return color;
}

cli_status cli_image_from_array(cli_pool *pool, cli_resource *resource, const lw_binding_info *binding,
                                bool zeros)
{
    cli_array source = resource->array;
    const lw_format_info *format = lw_format_describe(binding->format);
    if (!source.scalar && format && binding->dim == SpvDimBuffer) {
        resource->format = format;
        return CLI_OK;
    }
    uint32_t channels;
    CLI_TRY(read_extent(pool, resource, binding, &channels));
    bool normalized = cli_scalars[binding->texel].kind == 'f';
    if (!format) {
        lw_scalar scalar = source.scalar == LW_SCALAR_F64 ? LW_SCALAR_F32 : source.scalar;
        format = cli_format_of(pool, scalar, channels == 3 ? 4 : channels, normalized);
    }
    if (!format || cli_holds_integers(format) == normalized)
        return CLI_REFUSE("%s does not fit an image of %s texels", cli_array_describe(pool, &source),
                          cli_scalars[binding->texel].name);
    resource->format = format;
    CLI_TRY(cli_image_alloc(pool, resource));
    if (zeros)
        return CLI_OK;

    bool same = format == cli_format_of(pool, source.scalar, channels, normalized);
    if (same) {
        memcpy(resource->array.data, source.data, source.size);
        return CLI_OK;
    }
    if (format->bits[0] == 64)
        return CLI_REFUSE("%s does not fit the format %s", cli_array_describe(pool, &source), format->name);
    uint64_t stride = (uint64_t)channels * cli_scalars[source.scalar].bytes;
    for (uint64_t i = 0; i < source.size / stride; i++) {
        lw_color color = read_color(source.scalar, source.data + i * stride, channels, format);
        lw_format_pack(format->format, &color, resource->array.data + i * format->bytes);
    }
    return CLI_OK;
}

cli_status cli_image_to_array(cli_pool *pool, const cli_resource *resource, cli_array *out)
{
    const lw_format_info *format = resource->format;
    bool packed = is_packed(format);
    lw_scalar scalar = !packed                      ? cli_format_scalar(format)
                       : cli_holds_integers(format) ? LW_SCALAR_I32
                                                    : LW_SCALAR_F32;
    *out = shape_of_first_level(resource, scalar, format->channels);
    CLI_TRY(cli_array_alloc(pool, out));

    const uint8_t *texel = resource->array.data;
    for (uint8_t *to = out->data; to < out->data + out->size; texel += format->bytes) {
        lw_color color = {0};
        if (packed)
            lw_format_unpack(format->format, texel, &color);
        for (uint32_t i = 0; i < format->channels; i++, to += cli_scalars[scalar].bytes)
            cli_store(scalar, packed ? color.u32[i] : cli_channel_bits(format, texel, i), to);
    }
    return CLI_OK;
}

bool cli_holds_texels(const cli_resource *resource)
{
    const lw_format_info *format = resource->format;
    return format && (resource->dimensions || is_packed(format) ||
                      !(cli_holds_integers(format) || format->numeric == LW_SFLOAT));
}
