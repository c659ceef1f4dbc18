/* BUFFER and IMAGE. */
#include "cli/amber/parser.h"

#include "cli/base/files.h"
#include "cli/base/scalar.h"
#include "cli/job/image.h"

#include <inttypes.h>
#include <math.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

cli_status amber_resource(amber_parser *p, cli_resource **out)
{
    *out = cli_job_resource_named(p->job, amber_word(p));
    return *out ? CLI_OK : CLI_REFUSE("there is no BUFFER '%s'", p->word);
}

static cli_status declare(amber_parser *p, cli_resource **out)
{
    const char *name;
    CLI_TRY(amber_name(p, &name));
    if (cli_job_resource_named(p->job, name))
        return CLI_REFUSE("there is already a BUFFER '%s'", name);
    *out = cli_job_add_resource(p->job, name);
    return CLI_OK;
}

static cli_status read_type(amber_parser *p, cli_resource *resource)
{
    const char *name;
    CLI_TRY(amber_name(p, &name));
    bool std140 = !amber_accept(p, "STD430") && amber_accept(p, "STD140");
    cli_type *type = CLI_NEW(p->pool, cli_type, 1);
    resource->type = type;
    return amber_find_type(p, name, std140, type, &resource->format);
}

/* Where the elements are numbers of one type without gaps, the array says so. */
static cli_status alloc_elements(amber_parser *p, cli_resource *resource, uint64_t count)
{
    const cli_type *type = resource->type;
    lw_scalar scalar = type->fields.items[0].scalar;
    bool dense = type->fields.count * cli_scalars[scalar].bytes == type->stride;
    CLI_EACH (field, type->fields)
        dense &= field->scalar == scalar;

    cli_array *array = &resource->array;
    *array = (cli_array){.scalar = dense ? scalar : LW_SCALAR_NONE,
                         .rank = 2,
                         .shape = {count, dense ? type->fields.count : type->stride}};
    CLI_TRY(cli_array_alloc(p->pool, array));
    array->rank = !dense ? 0 : type->fields.count > 1 ? 2 : 1;
    return CLI_OK;
}

static uint64_t first_level_values(const cli_resource *resource)
{
    return cli_image_level(resource, 1).offset / resource->type->stride * resource->type->fields.count;
}

/* Amber cuts a 16-bit float's low bits off, and scripts' expected values follow from that. */
static uint64_t bits_of_real(lw_scalar scalar, double value)
{
    uint64_t bits = cli_from_real(scalar, value);
    double rounded = fabs(cli_to_real(scalar, bits));
    bool rounded_up = scalar == LW_SCALAR_F16 && isfinite(rounded) && rounded > fabsf((float)value);
    return bits - rounded_up;
}

static cli_status parse_value(lw_scalar scalar, const char *text, uint64_t *bits)
{
    if (scalar != LW_SCALAR_F16)
        return cli_parse_scalar(scalar, text, bits);
    CLI_TRY(cli_parse_scalar(LW_SCALAR_F64, text, bits));
    *bits = bits_of_real(scalar, cli_to_real(LW_SCALAR_F64, *bits));
    return CLI_OK;
}

static cli_status read_value(amber_parser *p, cli_resource *resource, uint64_t index)
{
    lw_scalar scalar = cli_type_scalar(resource->type, index);
    uint64_t offset = cli_type_offset(resource->type, index), bits;
    if (*amber_word(p) == '@' && scalar == LW_SCALAR_U64) {
        cli_resource *target = cli_job_resource_named(p->job, p->word + 1);
        if (!target)
            return CLI_REFUSE("there is no BUFFER '%s'", p->word + 1);
        target->addressed = true;
        *CLI_APPEND(p->pool, p->job->pointers) = (cli_pointer){resource, target, offset};
        return CLI_OK;
    }
    CLI_TRY(parse_value(scalar, p->word, &bits));
    cli_store(scalar, bits, resource->array.data + offset);
    return CLI_OK;
}

/* The values up to END, or up to the end of a file. They set a buffer's size. */
static cli_status read_values(amber_parser *p, cli_resource *resource, bool in_file)
{
    amber_cursor start = p->at;
    uint64_t count = 0, fields = resource->type->fields.count;
    while (amber_skip_lines(p) && strcmp(amber_word(p), "END") != 0)
        count++;
    p->at = start;
    if (!resource->dimensions)
        CLI_TRY(alloc_elements(p, resource, (count + fields - 1) / fields));
    else if (count != first_level_values(resource) && count != cli_value_count(resource))
        return CLI_REFUSE("the image takes %" PRIu64 " values, not %" PRIu64, first_level_values(resource),
                          count);
    for (uint64_t i = 0; i < count; i++) {
        amber_skip_lines(p);
        CLI_TRY(read_value(p, resource, i));
    }
    if (count % fields)
        return CLI_REFUSE("%" PRIu64 " values are no whole number of %s", count, resource->type->name);
    bool more;
    return in_file ? CLI_OK : amber_block_continues(p, &more);
}

static cli_status fill(amber_parser *p, cli_resource *resource)
{
    const cli_type *type = resource->type;
    uint8_t *element = cli_alloc(p->pool, type->stride), *data = resource->array.data;
    uint64_t bits, any = 0, size = resource->array.size;
    amber_word(p);
    CLI_EACH (field, type->fields) {
        CLI_TRY(parse_value(field->scalar, p->word, &bits));
        cli_store(field->scalar, bits, element + field->offset);
        any |= bits;
    }
    if (!any || !size)
        return CLI_OK;
    memcpy(data, element, type->stride);
    for (uint64_t done = type->stride; done < size; done *= 2)
        memcpy(data + done, data, done < size - done ? done : size - done);
    return CLI_OK;
}

static cli_status fill_series(amber_parser *p, cli_resource *resource)
{
    if (resource->type->fields.count != 1)
        return CLI_REFUSE("SERIES_FROM takes a scalar type, not %s", resource->type->name);
    lw_scalar scalar = resource->type->fields.items[0].scalar;
    bool real = cli_scalars[scalar].kind == 'f';
    lw_scalar wide = real ? LW_SCALAR_F64 : LW_SCALAR_I64;
    uint64_t value, step;
    CLI_TRY(cli_parse_scalar(wide, amber_word(p), &value));
    CLI_TRY(amber_expect(p, "INC_BY"));
    CLI_TRY(cli_parse_scalar(wide, amber_word(p), &step));
    for (uint64_t offset = 0; offset < resource->array.size; offset += resource->type->stride) {
        cli_store(scalar, real ? bits_of_real(scalar, cli_to_real(wide, value)) : value,
                  resource->array.data + offset);
        value = real ? cli_from_real(wide, cli_to_real(wide, value) + cli_to_real(wide, step)) : value + step;
    }
    return CLI_OK;
}

static cli_status read_text_file(amber_parser *p, cli_resource *resource, const char *path)
{
    amber_cursor script = p->at;
    CLI_TRY(cli_read_text(p->pool, path, &p->at.next));
    p->at.line = 1;
    cli_status status = read_values(p, resource, true);
    cli_in(cli_format(p->pool, "%s:%u", path, p->at.line), status);
    p->at = script;
    return status;
}

static cli_status read_png_file(amber_parser *p, cli_resource *resource, const uint8_t *bytes, uint64_t size)
{
    if (!resource->format)
        return CLI_REFUSE("%s is no image format", resource->type->name);
    lw_binding_info picture = {.format = resource->format->format,
                               .texel = cli_holds_integers(resource->format) ? LW_SCALAR_U32 : LW_SCALAR_F32,
                               .dim = SpvDim2D};
    CLI_TRY(cli_png_read(p->pool, bytes, size, &resource->array));
    return cli_image_from_array(p->pool, resource, &picture, false);
}

static cli_status read_file(amber_parser *p, cli_resource *resource)
{
    bool text = amber_accept(p, "TEXT"), binary = !text && amber_accept(p, "BINARY");
    if (!text && !binary)
        amber_accept(p, "PNG");
    const char *name;
    CLI_TRY(amber_name(p, &name));
    const char *path = cli_path_beside(p->pool, p->job->path, name);
    if (text)
        return read_text_file(p, resource, path);

    const uint8_t *bytes;
    uint64_t size;
    CLI_TRY(cli_read_file(p->pool, path, &bytes, &size));
    if (!binary)
        return cli_in(path, read_png_file(p, resource, bytes, size));
    if (!resource->dimensions)
        CLI_TRY(alloc_elements(p, resource, size / resource->type->stride));
    if (size != resource->array.size)
        return CLI_REFUSE("%s holds %" PRIu64 " bytes, which do not fit %s", path, size, resource->name);
    memcpy(resource->array.data, bytes, size);
    return CLI_OK;
}

static cli_status initialize(amber_parser *p, cli_resource *resource)
{
    if (amber_accept(p, "DATA"))
        return read_values(p, resource, false);
    if (amber_accept(p, "FILL"))
        return fill(p, resource);
    if (amber_accept(p, "SERIES_FROM"))
        return fill_series(p, resource);
    if (amber_accept(p, "FILE"))
        return read_file(p, resource);
    return amber_at_end(p) ? CLI_OK : amber_unexpected(p, "DATA, FILL, SERIES_FROM or FILE");
}

/* What stands between the name and the initializer, in any order. */
static cli_status read_attributes(amber_parser *p, cli_resource *resource, uint64_t *count)
{
    static const char *const axes[] = {"WIDTH", "HEIGHT", "DEPTH", nullptr};
    static const char *const dimensions[] = {"DIM_1D", "DIM_2D", "DIM_3D", nullptr};
    for (uint32_t samples;;) {
        amber_cursor before = p->at;
        const char *word = amber_word(p);
        int axis = cli_index_of(axes, word), dimension = cli_index_of(dimensions, word);
        if (axis >= 0 || dimension >= 0) {
            uint32_t needed = (axis >= 0 ? axis : dimension) + 1;
            resource->dimensions = needed > resource->dimensions ? needed : resource->dimensions;
            if (axis >= 0)
                CLI_TRY(amber_u32(p, 1, CLI_MAX_EXTENT, &resource->extent[axis]));
        } else if (strcmp(word, "DATA_TYPE") == 0 || strcmp(word, "FORMAT") == 0) {
            resource->format = nullptr;
            CLI_TRY(read_type(p, resource));
        } else if (strcmp(word, "SIZE") == 0) {
            CLI_TRY(amber_u64(p, count));
        } else if (strcmp(word, "MIP_LEVELS") == 0) {
            CLI_TRY(amber_u32(p, 1, LW_MAX_LEVELS, &resource->levels));
        } else if (strcmp(word, "LAYERS") == 0) {
            CLI_TRY(amber_u32(p, 1, CLI_MAX_EXTENT, &resource->layers));
        } else if (strcmp(word, "SAMPLES") == 0) {
            CLI_TRY(amber_u32(p, 1, UINT32_MAX, &samples));
            if (samples > 1)
                return CLI_FAIL(CLI_UNSUPPORTED, "multisampled images are not supported");
        } else {
            p->at = before;
            return resource->type ? CLI_OK : amber_unexpected(p, "DATA_TYPE or FORMAT");
        }
    }
}

cli_status amber_parse_buffer(amber_parser *p)
{
    cli_resource *resource;
    uint64_t count = 0;
    CLI_TRY(declare(p, &resource));
    CLI_TRY(read_attributes(p, resource, &count));
    if (!resource->dimensions)
        CLI_TRY(alloc_elements(p, resource, count));
    else if (resource->format)
        CLI_TRY(cli_image_alloc(p->pool, resource));
    else
        return CLI_REFUSE("an image cannot have the type %s", resource->type->name);
    return initialize(p, resource);
}
