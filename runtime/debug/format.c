/* debugPrintf's formats: %[flags][width][.precision][vN][l]conversion. */
#include "runtime/debug/state.h"

#include "frontend/ir/fold.h"

#include <stdio.h>
#include <string.h>

/* The module chooses the width and the precision, and with them how much memory a print takes. */
enum { MAX_FLAGS = 5, MAX_DIGITS = 3 };

typedef struct conversion {
    int style_length; /* of the %, the flags, the width and the precision */
    uint32_t count;   /* of a vector; 0 if not given */
    char letter;      /* 0 if this is no conversion */
    const char *end;
} conversion;

static const char *skip(const char *at, const char *accepted, size_t most)
{
    return at + LW_MIN(strspn(at, accepted), most);
}

static conversion parse(const char *percent)
{
    static const char digits[] = "0123456789";
    const char *at = skip(skip(percent + 1, "-+ #0", MAX_FLAGS), digits, MAX_DIGITS);
    if (*at == '.')
        at = skip(at + 1, digits, MAX_DIGITS);
    conversion found = {.style_length = (int)(at - percent), .end = percent + 1};
    at = skip(at, "l", 2);
    if (at[0] == 'v' && at[1] >= '2' && at[1] <= '4') {
        found.count = (uint32_t)(at[1] - '0');
        at = skip(at + 2, "l", 2);
    }
    if (*at && strchr("diouxXaAeEfFgGp", *at)) {
        found.letter = *at;
        found.end = at + 1;
    }
    return found;
}

static lw_type type_of(lw_scalar scalar)
{
    static const lw_type types[] = {
        [LW_SCALAR_NONE] = LW_I32, [LW_SCALAR_BOOL] = LW_I32,   [LW_SCALAR_I8] = LW_I8,
        [LW_SCALAR_U8] = LW_I8,    [LW_SCALAR_I16] = LW_I16,    [LW_SCALAR_U16] = LW_I16,
        [LW_SCALAR_I32] = LW_I32,  [LW_SCALAR_U32] = LW_I32,    [LW_SCALAR_I64] = LW_I64,
        [LW_SCALAR_U64] = LW_I64,  [LW_SCALAR_F16] = LW_F32,    [LW_SCALAR_F32] = LW_F32,
        [LW_SCALAR_F64] = LW_F64,  [LW_SCALAR_ADDRESS] = LW_I64};
    return types[scalar];
}

static bool is_signed(lw_scalar scalar)
{
    return scalar == LW_SCALAR_I8 || scalar == LW_SCALAR_I16 || scalar == LW_SCALAR_I32 ||
           scalar == LW_SCALAR_I64;
}

/* An integer conversion of a float shows its bits, and a float conversion of an integer its value. */
static void append_component(lw_text *text, const char *percent, conversion how, lw_scalar scalar,
                             uint64_t bits)
{
    lw_type type = type_of(scalar);
    bool integer = strchr("diouxX", how.letter);
    char format[32];
    snprintf(format, sizeof format, "%.*s%s%c", how.style_length, percent, integer ? "ll" : "", how.letter);

    if (how.letter == 'p') {
        lw_append(text, "0x%llx", (unsigned long long)bits);
    } else if (integer) {
        bool narrow_unsigned = !is_signed(scalar) && lw_bits(type) < 32;
        bool extend = (how.letter == 'd' || how.letter == 'i') && !narrow_unsigned;
        lw_append(text, format, extend ? (long long)lw_signed(type, bits) : (long long)bits);
    } else if (lw_is_float(type)) {
        lw_append(text, format, lw_float_value(type, bits));
    } else {
        lw_append(text, format, is_signed(scalar) ? (double)lw_signed(type, bits) : (double)bits);
    }
}

void lw_append_formatted(lw_text *text, const lw_hook_call *call, uint64_t lane)
{
    const lw_site *site = call->site;
    uint32_t next_arg = 0, operand = LW_HOOK_VALUES;
    for (const char *at = site->text ? site->text : ""; *at;) {
        conversion how = *at == '%' ? parse(at) : (conversion){0};
        if (!how.letter || next_arg == site->arg_count) {
            bool escaped = at[0] == '%' && at[1] == '%';
            size_t length = escaped ? 1 : 1 + strcspn(at + 1, "%");
            lw_append(text, "%.*s", (int)length, at);
            at += length + escaped;
            continue;
        }
        lw_site_arg arg = site->args[next_arg++];
        for (uint32_t i = 0; i < (how.count ? LW_MIN(how.count, arg.count) : arg.count); i++) {
            lw_append(text, "%s", i ? ", " : "");
            append_component(text, at, how, arg.scalar, lw_operand(call, operand + i, lane));
        }
        operand += arg.count;
        /* The validation layers also take "%ul" for a 64-bit value. */
        at = how.end + (how.letter == 'u' && *how.end == 'l' && type_of(arg.scalar) == LW_I64);
    }
}
