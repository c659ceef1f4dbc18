/* numpy's .npy format, versions 1 to 3: a Python dictionary that gives the type and shape, then the data. */
#include "cli/base/scalar.h"
#include "cli/files/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, VERSION_BYTES = 2, DATA_ALIGNMENT = 64, MAX_HEADER_BYTES = 1 << 20 };

/* The text after "'key':", or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": \t");
}

static cli_status read_type(const char *header, cli_array *array, bool *big_endian)
{
    const char *type = value_of(header, "descr");
    if (*type == '[')
        return CLI_REFUSE("structured arrays are not supported; save array.view('u1') instead");
    *big_endian = *type == '>';
    const char *code = type + strspn(type, "<>|=");
    if (*code)
        array->scalar = cli_scalar_find(*code == 'b' ? 'u' : *code, (uint32_t)strtoul(code + 1, nullptr, 10));
    if (!array->scalar)
        return CLI_REFUSE("its type '%.*s' is not an integer or a float of up to 64 bits",
                          (int)strcspn(type, "'\""), type);
    return CLI_OK;
}

static cli_status read_shape(const char *header, cli_array *array)
{
    const char *next = value_of(header, "shape");
    if (*next++ != '(')
        return CLI_REFUSE("its header gives no shape");
    while (next += strspn(next, " ,L"), *next != ')') {
        if (*next < '0' || *next > '9')
            return CLI_REFUSE("its header gives a malformed shape");
        if (array->rank == CLI_MAX_RANK)
            return CLI_REFUSE("an array has at most %d axes", CLI_MAX_RANK);
        char *end;
        array->shape[array->rank++] = strtoull(next, &end, 10);
        next = end;
    }
    return cli_array_measure(array);
}

/* Copies the array into little-endian values whose last axis runs fastest. */
static cli_status reorder(cli_pool *pool, cli_array *array, bool big_endian, bool fortran)
{
    const uint8_t *from = array->data;
    CLI_TRY(cli_array_alloc(pool, array));
    uint32_t bytes = cli_scalars[array->scalar].bytes;
    for (uint64_t i = 0; i < array->size / bytes; i++) {
        uint64_t source = fortran ? 0 : i;
        for (uint64_t axis = array->rank, rest = i; fortran && axis--; rest /= array->shape[axis])
            source = source * array->shape[axis] + rest % array->shape[axis];
        for (uint32_t byte = 0; byte < bytes; byte++)
            array->data[i * bytes + byte] = from[source * bytes + (big_endian ? bytes - 1 - byte : byte)];
    }
    return CLI_OK;
}

cli_status cli_npy_read(cli_pool *pool, const uint8_t *bytes, uint64_t size, cli_array *out)
{
    uint64_t start = MAGIC_BYTES + VERSION_BYTES;
    if (size < start + sizeof(uint32_t) || memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return CLI_REFUSE("not a .npy file");
    uint8_t version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return CLI_REFUSE("version %u of the .npy format is not supported", version);
    lw_scalar length_type = version == 1 ? LW_SCALAR_U16 : LW_SCALAR_U32;
    uint64_t length = cli_load(length_type, bytes + start);
    start += cli_scalars[length_type].bytes;
    if (length > size - start || length > MAX_HEADER_BYTES)
        return CLI_REFUSE("its header is cut short, or too long");

    const char *header = memcpy(cli_alloc(pool, length + 1), bytes + start, length);
    start += length;
    *out = (cli_array){.data = (uint8_t *)bytes + start};
    bool big_endian, fortran = strncmp(value_of(header, "fortran_order"), "True", 4) == 0;
    CLI_TRY(read_type(header, out, &big_endian));
    CLI_TRY(read_shape(header, out));
    if (out->size > size - start)
        return CLI_REFUSE("it is cut short: %s takes %" PRIu64 " bytes, and %" PRIu64 " are there",
                          cli_array_describe(pool, out), out->size, size - start);
    return big_endian || fortran ? reorder(pool, out, big_endian, fortran) : CLI_OK;
}

cli_array cli_npy_header(cli_pool *pool, const cli_array *array)
{
    const char *shape = array->scalar ? "" : cli_format(pool, "%" PRIu64 ",", array->size);
    for (uint32_t axis = 0; axis < array->rank; axis++)
        shape = cli_format(pool, "%s%" PRIu64 ",", shape, array->shape[axis]);
    const cli_scalar_info *type = &cli_scalars[array->scalar];
    const char *text = cli_format(pool, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (%s), }",
                                  type->kind, type->bytes, shape);

    size_t start = MAGIC_BYTES + VERSION_BYTES + sizeof(uint16_t);
    size_t size = (start + strlen(text) + DATA_ALIGNMENT) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    char *header = cli_format(pool, "%s\1...%-*s\n", magic, (int)(size - start - 1), text);
    header[MAGIC_BYTES + 1] = 0;
    cli_store(LW_SCALAR_U16, size - start, header + MAGIC_BYTES + VERSION_BYTES);
    return (cli_array){.data = (uint8_t *)header, .size = size};
}
