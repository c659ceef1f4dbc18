#include "cli/base/scalar.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cli_scalar_info cli_scalars[] = {
    [LW_SCALAR_NONE] = {"byte", "", 1, 'u'},      [LW_SCALAR_BOOL] = {"bool", "", 4, 'u'},
    [LW_SCALAR_I8] = {"i8", "int8", 1, 'i'},      [LW_SCALAR_U8] = {"u8", "uint8", 1, 'u'},
    [LW_SCALAR_I16] = {"i16", "int16", 2, 'i'},   [LW_SCALAR_U16] = {"u16", "uint16", 2, 'u'},
    [LW_SCALAR_I32] = {"i32", "int32", 4, 'i'},   [LW_SCALAR_U32] = {"u32", "uint32", 4, 'u'},
    [LW_SCALAR_I64] = {"i64", "int64", 8, 'i'},   [LW_SCALAR_U64] = {"u64", "uint64", 8, 'u'},
    [LW_SCALAR_F16] = {"f16", "float16", 2, 'f'}, [LW_SCALAR_F32] = {"f32", "float", 4, 'f'},
    [LW_SCALAR_F64] = {"f64", "double", 8, 'f'},  [LW_SCALAR_ADDRESS] = {"address", "", 8, 'u'},
};

typedef union number {
    uint64_t bits;
    _Float16 f16;
    float f32;
    double f64;
} number;

lw_scalar cli_scalar_find(char kind, uint32_t bytes)
{
    for (lw_scalar scalar = LW_SCALAR_I8; scalar <= LW_SCALAR_F64; scalar++)
        if (cli_scalars[scalar].kind == kind && cli_scalars[scalar].bytes == bytes)
            return scalar;
    return LW_SCALAR_NONE;
}

uint64_t cli_load(lw_scalar scalar, const void *from)
{
    uint64_t bits = 0;
    memcpy(&bits, from, cli_scalars[scalar].bytes);
    return bits;
}

void cli_store(lw_scalar scalar, uint64_t bits, void *to)
{
    memcpy(to, &bits, cli_scalars[scalar].bytes);
}

static uint64_t sign_bit(lw_scalar scalar)
{
    return UINT64_C(1) << (8 * cli_scalars[scalar].bytes - 1);
}

static int64_t sign_extend(lw_scalar scalar, uint64_t bits)
{
    return (int64_t)((bits ^ sign_bit(scalar)) - sign_bit(scalar));
}

double cli_to_real(lw_scalar scalar, uint64_t bits)
{
    number value = {bits};
    switch (scalar) {
    case LW_SCALAR_F16:
        return value.f16;
    case LW_SCALAR_F32:
        return value.f32;
    case LW_SCALAR_F64:
        return value.f64;
    default:
        return cli_scalars[scalar].kind == 'i' ? (double)sign_extend(scalar, bits) : (double)bits;
    }
}

uint64_t cli_from_real(lw_scalar scalar, double value)
{
    number result = {0};
    if (scalar == LW_SCALAR_F16)
        result.f16 = (_Float16)value;
    else if (scalar == LW_SCALAR_F32)
        result.f32 = (float)value;
    else
        result.f64 = value;
    return cli_load(scalar, &result);
}

uint64_t cli_order(lw_scalar scalar, uint64_t bits)
{
    uint64_t sign = sign_bit(scalar);
    switch (cli_scalars[scalar].kind) {
    case 'f':
        return bits & sign ? sign - (bits ^ sign) : sign + bits;
    case 'i':
        return bits ^ sign;
    default:
        return bits;
    }
}

/* Also takes "4.0" and "1e6", where a double holds them exactly. */
static bool parse_magnitude(const char *text, uint64_t *out)
{
    if (*text < '0' || *text > '9')
        return false;
    char *end;
    errno = 0;
    *out = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!*end)
        return errno == 0;
    double value = strtod(text, &end);
    if (*end || value != floor(value) || value > 0x1p53)
        return false;
    *out = (uint64_t)value;
    return true;
}

cli_status cli_parse_count(const char *text, uint64_t min, uint64_t max, uint64_t *out)
{
    if (!parse_magnitude(text, out) || *out < min || *out > max)
        return CLI_REFUSE("'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text, min, max);
    return CLI_OK;
}

static cli_status parse_real(lw_scalar scalar, const char *text, uint64_t *bits)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end)
        return CLI_REFUSE("'%s' is not a number", text);
    *bits = cli_from_real(scalar, value);
    return CLI_OK;
}

cli_status cli_parse_scalar(lw_scalar scalar, const char *text, uint64_t *bits)
{
    if (cli_scalars[scalar].kind == 'f')
        return parse_real(scalar, text, bits);
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        *bits = *text == 't';
        return CLI_OK;
    }
    bool negative = *text == '-';
    uint64_t magnitude, mask = 2 * sign_bit(scalar) - 1;
    if (!parse_magnitude(text + (negative || *text == '+'), &magnitude) ||
        magnitude > (negative ? sign_bit(scalar) : mask))
        return CLI_REFUSE("'%s' is not a value of type %s", text, cli_scalars[scalar].name);
    *bits = (negative ? -magnitude : magnitude) & mask;
    return CLI_OK;
}

static cli_number show_real(lw_scalar scalar, uint64_t bits)
{
    cli_number shown;
    double value = cli_to_real(scalar, bits);
    if (isnan(value))
        return (cli_number){"nan"};
    /* Fewer digits than the whole part has would turn 100 into 1e+02. */
    int digits = fabs(value) >= 1 && fabs(value) < 1e15 ? (int)log10(fabs(value)) + 1 : 1;
    for (; digits <= 17; digits++) {
        snprintf(shown.text, sizeof shown.text, "%.*g", digits, value);
        if (cli_from_real(scalar, strtod(shown.text, nullptr)) == bits)
            break;
    }
    return shown;
}

cli_number cli_show(lw_scalar scalar, uint64_t bits)
{
    cli_number shown;
    if (cli_scalars[scalar].kind == 'f')
        return show_real(scalar, bits);
    if (scalar == LW_SCALAR_BOOL)
        strcpy(shown.text, bits ? "true" : "false");
    else if (cli_scalars[scalar].kind == 'i')
        snprintf(shown.text, sizeof shown.text, "%" PRId64, sign_extend(scalar, bits));
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, bits);
    return shown;
}
