/* The types of a script's buffers, laid out by std430 or std140. */
#include "cli/amber/parser.h"

#include "cli/base/scalar.h"
#include "cli/job/image.h"

#include <string.h>

enum { STD140_ALIGNMENT = 16, MAX_STRUCT_BYTES = 1 << 16 };

static uint32_t round_up(uint32_t value, uint32_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

typedef struct shape {
    lw_scalar scalar;
    uint32_t rows, columns;
    bool array;
} shape;

static bool is_count(char digit)
{
    return digit >= '2' && digit <= '4';
}

/* "float", "vec3<float>" or "mat2x3<float>", each with or without "[]". */
static shape parse_shape(const char *name)
{
    shape result = {.rows = 1, .columns = 1};
    size_t length = strlen(name), prefix = 0;
    result.array = length > 2 && strcmp(name + length - 2, "[]") == 0;
    length -= result.array ? 2 : 0;
    if (strncmp(name, "vec", 3) == 0 && is_count(name[3])) {
        result.rows = name[3] - '0';
        prefix = 4;
    } else if (strncmp(name, "mat", 3) == 0 && is_count(name[3]) && name[4] == 'x' && is_count(name[5])) {
        result.columns = name[3] - '0';
        result.rows = name[5] - '0';
        prefix = 6;
    }
    if (prefix) {
        if (name[prefix] != '<' || name[length - 1] != '>')
            return result;
        name += prefix + 1;
        length -= prefix + 2;
    }
    for (lw_scalar scalar = LW_SCALAR_I8; scalar <= LW_SCALAR_F64; scalar++) {
        const char *known = cli_scalars[scalar].script_name;
        if (strlen(known) == length && memcmp(name, known, length) == 0)
            result.scalar = scalar;
    }
    return result;
}

/* A `column_stride` of 0 is the layout's own. */
static void lay_out(cli_pool *pool, shape form, bool std140, uint32_t column_stride, cli_type *out)
{
    uint32_t bytes = cli_scalars[form.scalar].bytes;
    out->alignment = bytes * (form.rows == 3 ? 4 : form.rows);
    if (std140 && (form.array || form.columns > 1))
        out->alignment = round_up(out->alignment, STD140_ALIGNMENT);
    if (column_stride < bytes * form.rows)
        column_stride = out->alignment;
    for (uint32_t column = 0; column < form.columns; column++)
        for (uint32_t row = 0; row < form.rows; row++)
            *CLI_APPEND(pool, out->fields) = (cli_field){column * column_stride + row * bytes, form.scalar};
    out->stride = form.columns * column_stride;
}

static void lay_out_format(cli_pool *pool, const lw_format_info *format, cli_type *out)
{
    lw_scalar scalar = cli_format_scalar(format);
    for (uint32_t offset = 0; offset < format->bytes; offset += cli_scalars[scalar].bytes)
        *CLI_APPEND(pool, out->fields) = (cli_field){offset, scalar};
    out->stride = out->alignment = format->bytes;
}

cli_status amber_find_type(amber_parser *p, const char *name, bool std140, cli_type *out,
                           const lw_format_info **format)
{
    CLI_EACH (known, p->structs) {
        if (strcmp(known->std430.name, name) == 0) {
            *out = std140 ? known->std140 : known->std430;
            return !std140 || known->fits_std140
                       ? CLI_OK
                       : CLI_REFUSE("the offsets or stride of %s do not suit STD140", name);
        }
    }
    *out = (cli_type){.name = name};
    shape form = parse_shape(name);
    if (form.scalar) {
        lay_out(p->pool, form, std140, 0, out);
        if (format && form.columns == 1 && out->stride == form.rows * cli_scalars[form.scalar].bytes)
            *format = cli_format_of(p->pool, form.scalar, form.rows, false);
        return CLI_OK;
    }
    const lw_format_info *named = lw_format_named(name);
    if (!named && strchr(name, '_') && *name >= 'A' && *name <= 'Z')
        return CLI_FAIL(CLI_UNSUPPORTED, "the format %s is not supported", name);
    if (!named)
        return CLI_REFUSE("there is no type '%s'", name);
    lay_out_format(p->pool, named, out);
    if (format)
        *format = named;
    return CLI_OK;
}

typedef struct member {
    const char *type;
    uint32_t offset, matrix_stride;
    bool has_offset;
} member;

/* Until the struct is complete, its stride is the end of its last member. */
static cli_status add_member(amber_parser *p, const member *declared, bool std140, cli_type *to)
{
    cli_type type = {0};
    shape form = parse_shape(declared->type);
    if (form.scalar)
        lay_out(p->pool, form, std140, declared->matrix_stride, &type);
    else
        CLI_TRY(amber_find_type(p, declared->type, std140, &type, nullptr));
    uint32_t offset = declared->has_offset ? declared->offset : round_up(to->stride, type.alignment);
    if (offset < to->stride || offset + type.stride > MAX_STRUCT_BYTES)
        return CLI_REFUSE("this member overlaps the last, or ends past byte %d", MAX_STRUCT_BYTES);

    CLI_EACH (field, type.fields)
        *CLI_APPEND(p->pool, to->fields) = (cli_field){offset + field->offset, field->scalar};
    bool vec3 = form.scalar && form.rows == 3 && form.columns == 1 && !form.array;
    to->stride = offset + (vec3 ? 3 * cli_scalars[form.scalar].bytes : type.stride);
    if (type.alignment > to->alignment)
        to->alignment = type.alignment;
    return CLI_OK;
}

static cli_status parse_member(amber_parser *p, amber_struct *to)
{
    member declared = {0};
    const char *name;
    uint32_t array_stride; /* a script's arrays have no length, so nothing depends on it */
    CLI_TRY(amber_name(p, &declared.type));
    CLI_TRY(amber_name(p, &name));
    while (!amber_at_end(p)) {
        if (amber_accept(p, "OFFSET")) {
            declared.has_offset = true;
            CLI_TRY(amber_u32(p, 0, MAX_STRUCT_BYTES, &declared.offset));
        } else if (amber_accept(p, "MATRIX_STRIDE")) {
            CLI_TRY(amber_u32(p, 1, MAX_STRUCT_BYTES, &declared.matrix_stride));
        } else {
            CLI_TRY(amber_expect(p, "ARRAY_STRIDE"));
            CLI_TRY(amber_u32(p, 1, MAX_STRUCT_BYTES, &array_stride));
        }
    }
    CLI_TRY(add_member(p, &declared, false, &to->std430));
    to->fits_std140 = to->fits_std140 && add_member(p, &declared, true, &to->std140) == CLI_OK;
    return CLI_OK;
}

cli_status amber_parse_struct(amber_parser *p)
{
    amber_struct made = {.std430.alignment = 1, .std140.alignment = STD140_ALIGNMENT, .fits_std140 = true};
    uint32_t stride = 0;
    CLI_TRY(amber_name(p, &made.std430.name));
    made.std140.name = made.std430.name;
    if (amber_accept(p, "STRIDE"))
        CLI_TRY(amber_u32(p, 1, MAX_STRUCT_BYTES, &stride));
    CLI_TRY(amber_end(p));
    for (bool more;;) {
        CLI_TRY(amber_block_continues(p, &more));
        if (!more)
            break;
        CLI_TRY(parse_member(p, &made));
    }
    if (!made.std430.fields.count || (stride && stride < made.std430.stride))
        return CLI_REFUSE("STRUCT %s is empty, or longer than its STRIDE", made.std430.name);
    made.std430.stride = stride ? stride : round_up(made.std430.stride, made.std430.alignment);
    made.fits_std140 &= !stride || stride >= made.std140.stride;
    made.std140.stride = stride ? stride : round_up(made.std140.stride, made.std140.alignment);
    *CLI_APPEND(p->pool, p->structs) = made;
    return CLI_OK;
}
