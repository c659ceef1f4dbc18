#include "cli/base/layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

uint64_t cli_layout_end(const lw_layout *layout)
{
    if (layout->kind == LW_LAYOUT_ARRAY && !layout->count)
        return UINT64_MAX;
    if (layout->kind == LW_LAYOUT_STRUCT && layout->count &&
        cli_layout_end(layout->members[layout->count - 1].layout) == UINT64_MAX)
        return UINT64_MAX;
    return layout->size;
}

/* The type of all its scalars, if they have one and leave no gap. */
static lw_scalar dense_scalar(const lw_layout *layout)
{
    if (layout->kind == LW_LAYOUT_SCALAR)
        return layout->scalar;
    if (layout->kind != LW_LAYOUT_STRUCT)
        return layout->stride == layout->element->size ? dense_scalar(layout->element) : LW_SCALAR_NONE;

    lw_scalar shared = LW_SCALAR_NONE;
    uint64_t end = 0;
    for (uint32_t i = 0; i < layout->count; i++) {
        const lw_member *member = &layout->members[i];
        lw_scalar scalar = member->offset == end ? dense_scalar(member->layout) : LW_SCALAR_NONE;
        if (!scalar || (shared && scalar != shared))
            return LW_SCALAR_NONE;
        shared = scalar;
        end += member->layout->size;
    }
    return shared;
}

typedef struct part {
    const lw_layout *layout; /* NULL: padding */
    uint64_t index, offset;
} part;

/* The member or element that holds byte `offset`. */
static part part_at(const lw_layout *layout, uint64_t offset)
{
    if (layout->kind == LW_LAYOUT_STRUCT) {
        for (uint32_t i = 0; i < layout->count; i++) {
            const lw_member *member = &layout->members[i];
            if (offset >= member->offset && offset - member->offset < cli_layout_end(member->layout))
                return (part){member->layout, i, member->offset};
        }
    } else if (layout->kind == LW_LAYOUT_MATRIX) {
        /* The columns of a row-major matrix interleave. */
        for (uint64_t i = 0; i < layout->count && i * layout->stride <= offset; i++)
            if (part_at(layout->element, offset - i * layout->stride).layout)
                return (part){layout->element, i, i * layout->stride};
    } else if (layout->kind != LW_LAYOUT_SCALAR && layout->stride) {
        uint64_t i = offset / layout->stride;
        if ((!layout->count || i < layout->count) && offset % layout->stride < layout->element->size)
            return (part){layout->element, i, i * layout->stride};
    }
    return (part){0};
}

cli_run cli_layout_run(const lw_layout *layout, uint64_t offset)
{
    for (uint64_t base = 0; layout && offset - base < cli_layout_end(layout);) {
        lw_scalar scalar = dense_scalar(layout);
        if (scalar) {
            uint64_t end = cli_layout_end(layout) == UINT64_MAX ? UINT64_MAX : base + layout->size;
            return (cli_run){scalar, offset - (offset - base) % cli_scalars[scalar].bytes, end};
        }
        part inner = part_at(layout, offset - base);
        layout = inner.layout;
        base += inner.offset;
    }
    return (cli_run){LW_SCALAR_NONE, offset, offset + 1};
}

const char *cli_layout_path(cli_pool *pool, const lw_layout *layout, uint64_t offset, const char *whole)
{
    const char *path = "";
    for (uint64_t left = offset; layout->kind != LW_LAYOUT_SCALAR;) {
        part inner = part_at(layout, left);
        if (!inner.layout)
            return cli_format(pool, "byte 0x%" PRIx64, offset);
        const char *member = layout->kind == LW_LAYOUT_STRUCT ? layout->members[inner.index].name : nullptr;
        const char *named = *path ? path : whole;
        if (member && *member)
            path = cli_format(pool, "%s%s%s", path, *path ? "." : "", member);
        else if (member && layout->count > 1)
            path = cli_format(pool, "%s.%" PRIu64, named, inner.index);
        else if (layout->kind == LW_LAYOUT_VECTOR && inner.index < 4)
            path = cli_format(pool, "%s.%c", named, "xyzw"[inner.index]);
        else if (!member)
            path = cli_format(pool, "%s[%" PRIu64 "]", named, inner.index);
        layout = inner.layout;
        left -= inner.offset;
    }
    return *path ? path : whole;
}

const char *cli_layout_name(cli_pool *pool, const lw_layout *layout)
{
    const lw_layout *element = layout->element;
    switch (layout->kind) {
    case LW_LAYOUT_SCALAR:
        return cli_scalars[layout->scalar].name;
    case LW_LAYOUT_VECTOR:
        return cli_format(pool, "vec%u<%s>", layout->count, cli_layout_name(pool, element));
    case LW_LAYOUT_MATRIX:
        return cli_format(pool, "mat%ux%u<%s>", layout->count, element->count,
                          cli_layout_name(pool, element->element));
    case LW_LAYOUT_ARRAY:
        return cli_format(pool, "%s[%.0u]", cli_layout_name(pool, element), layout->count);
    default:
        return "struct";
    }
}

cli_status cli_layout_visit(const lw_layout *layout, uint64_t offset, cli_scalar_fn *visit, void *user)
{
    if (layout->kind == LW_LAYOUT_SCALAR)
        return visit(user, layout->scalar, offset);
    for (uint64_t i = 0; i < layout->count; i++) {
        if (layout->kind == LW_LAYOUT_STRUCT)
            CLI_TRY(
                cli_layout_visit(layout->members[i].layout, offset + layout->members[i].offset, visit, user));
        else
            CLI_TRY(cli_layout_visit(layout->element, offset + i * layout->stride, visit, user));
    }
    return CLI_OK;
}

typedef struct value_reader {
    cli_pool *pool;
    const lw_layout *layout;
    char *rest;
    uint8_t *data;
    cli_name_fn *on_name;
    void *user;
} value_reader;

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = 0;
    return text + strspn(text, " \t");
}

static cli_status read_value(void *user, lw_scalar scalar, uint64_t offset)
{
    value_reader *reader = user;
    const char *path = cli_layout_path(reader->pool, reader->layout, offset, "value");
    if (!reader->rest)
        return CLI_REFUSE("too few values: %s (%s) has none", path, cli_scalars[scalar].name);
    const char *text = trim(strsep(&reader->rest, ","));
    if (*text == '@' && reader->on_name && cli_scalars[scalar].bytes == sizeof(uint64_t))
        return reader->on_name(reader->user, text + 1, offset);

    uint64_t bits;
    CLI_TRY(cli_in(path, cli_parse_scalar(scalar, text, &bits)));
    cli_store(scalar, bits, reader->data + offset);
    return CLI_OK;
}

cli_status cli_layout_parse(cli_pool *pool, const lw_layout *layout, const char *text, uint8_t *data,
                            cli_name_fn *on_name, void *user)
{
    value_reader reader = {pool, layout, cli_format(pool, "%s", text), data, on_name, user};
    CLI_TRY(cli_layout_visit(layout, 0, read_value, &reader));
    return reader.rest ? CLI_REFUSE("too many values: '%s' is left over", reader.rest) : CLI_OK;
}
