/* Converts between a texel's words and its components, by the rules of Vulkan's "Image Operations". */
#include "frontend/library/floats.h"
#include "frontend/library/formats.h"

enum {
    HALF_MAGNITUDE_BITS = 15,
    HALF_INFINITY = 0x7c00,
    /* E5B9G9R9: a component is its field times 2^(exponent - SHARED_BIAS). */
    SHARED_FIELD_BITS = 9,
    SHARED_SHIFT = 27,
    SHARED_BIAS = 24,
};

lw_type lw_word_type(const lw_format_info *format)
{
    if (format->bits[0] == 64)
        return LW_I64;
    return format->bytes % 4 == 0 ? LW_I32 : format->bytes % 2 == 0 ? LW_I16 : LW_I8;
}

unsigned lw_word_count(const lw_format_info *format)
{
    return format->bytes / lw_bytes(lw_word_type(format));
}

lw_type lw_texel_type(const lw_format_info *format)
{
    if (format->numeric != LW_UINT && format->numeric != LW_SINT)
        return LW_F32;
    return format->bits[0] == 64 ? LW_I64 : LW_I32;
}

lw_value lw_texel_one(lw_builder *b, lw_type type)
{
    return type == LW_F32 ? lw_f32(b, 1) : lw_const(b, type, 1);
}

void lw_complete_texel(lw_builder *b, unsigned channels, lw_type type, lw_value texel[4])
{
    for (unsigned c = channels; c < 4; c++)
        texel[c] = c == 3 ? lw_texel_one(b, type) : lw_const(b, type, 0);
}

static bool shares_exponent(const lw_format_info *format)
{
    return format->numeric == LW_UFLOAT && format->bits[0] == SHARED_FIELD_BITS;
}

static lw_value power_of_two(lw_builder *b, lw_value exponent)
{
    lw_value field = lw_binary_imm(b, LW_OP_iadd, exponent, LW_F32_BIAS);
    return lw_float_of(b, lw_binary_imm(b, LW_OP_shl, field, LW_F32_FRACTION_BITS));
}

static lw_value srgb_to_linear(lw_builder *b, lw_value x)
{
    lw_value curve = LW_POLYNOMIAL(b, x, 0.00084493676F, 0.03571194F, 0.47925925F, 0.904905F, -1.0215433F,
                                   1.267387F, -1.1031381F, 0.5587975F, -0.12222434F);
    lw_value line = lw_times(b, x, 1 / 12.92);
    return lw_select(b, lw_below(b, x, 0.04045), line, curve);
}

static lw_value linear_to_srgb(lw_builder *b, lw_value x)
{
    lw_value curve = lw_fma(b, lw_pow(b, x, lw_f32(b, 1 / 2.4)), lw_f32(b, 1.055), lw_f32(b, -0.055));
    lw_value line = lw_times(b, x, 12.92);
    return lw_select(b, lw_below(b, x, 0.0031308), line, curve);
}

/* Builds a transfer function without FMA, so that a texel converts to the same bits on every CPU. */
static lw_value transfer(lw_builder *b, lw_value (*function)(lw_builder *, lw_value), lw_value x)
{
    bool has_fma = b->fn->has_fma;
    b->fn->has_fma = false;
    x = function(b, x);
    b->fn->has_fma = has_fma;
    return x;
}

/* A component's bits in the low end of an i32, or its whole word. */
static lw_value field_of(lw_builder *b, const lw_format_info *format, const lw_value *words, unsigned c)
{
    unsigned word_bits = lw_bits(words[0]->type);
    lw_value word = words[format->shift[c] / word_bits];
    if (word_bits < 32)
        word = lw_resize(b, LW_I32, word, false);
    if (format->bits[c] == word_bits)
        return word;
    return lw_bit_field(b, word, format->shift[c] % word_bits, format->bits[c]);
}

static lw_value widen_half(lw_builder *b, lw_value bits)
{
    return lw_unary(b, LW_OP_from_half, lw_resize(b, LW_I16, bits, false));
}

static lw_value decode_component(lw_builder *b, const lw_format_info *format, const lw_value *words,
                                 unsigned c)
{
    unsigned bits = format->bits[c];
    lw_value field = field_of(b, format, words, c);
    switch (format->numeric) {
    case LW_UNORM:
    case LW_SNORM:
        return lw_from_norm(b, field, bits, format->numeric == LW_SNORM);
    case LW_SRGB:
        field = lw_from_norm(b, field, bits, false);
        return c < 3 ? transfer(b, srgb_to_linear, field) : field;
    case LW_SINT:
        return bits < 32 ? lw_extend_sign(b, field, bits) : field;
    case LW_SFLOAT:
        return bits == 16 ? widen_half(b, field) : lw_float_of(b, field);
    case LW_UFLOAT:
        if (shares_exponent(format)) {
            lw_value exponent = lw_binary_imm(b, LW_OP_ushr, words[0], SHARED_SHIFT);
            lw_value scale = power_of_two(b, lw_binary_imm(b, LW_OP_isub, exponent, SHARED_BIAS));
            return lw_fmul(b, lw_convert(b, LW_OP_stof, LW_F32, field), scale);
        }
        return widen_half(b, lw_binary_imm(b, LW_OP_shl, field, HALF_MAGNITUDE_BITS - bits));
    default:
        return field;
    }
}

void lw_decode_texel(lw_builder *b, const lw_format_info *format, const lw_value *words, lw_value texel[4])
{
    for (unsigned c = 0; c < format->channels; c++)
        texel[c] = decode_component(b, format, words, c);
}

uint32_t lw_unscaled_one(const lw_format_info *format, unsigned component)
{
    return format->numeric == LW_SRGB && component < 3 ? 1 : (UINT32_C(1) << format->bits[component]) - 1;
}

void lw_decode_unscaled(lw_builder *b, const lw_format_info *format, const lw_value *words, lw_value texel[4])
{
    for (unsigned c = 0; c < format->channels; c++) {
        texel[c] = lw_convert(b, LW_OP_stof, LW_F32, field_of(b, format, words, c));
        if (format->numeric == LW_SRGB && c < 3)
            texel[c] = srgb_to_linear(b, lw_times(b, texel[c], 1.0 / UINT8_MAX));
    }
}

static lw_value narrow_to_half(lw_builder *b, lw_value x, lw_rounding rounding)
{
    return lw_resize(b, LW_I32, lw_round_to_half(b, x, rounding), false);
}

/* A float of 10 or 11 bits is a half without its sign and its last bits. Finite values stay finite. */
static lw_value encode_small_float(lw_builder *b, lw_value x, unsigned bits)
{
    unsigned dropped = HALF_MAGNITUDE_BITS - bits;
    lw_value size = lw_fabs(b, lw_fmax(b, lw_f32(b, 0), x));
    lw_value half = narrow_to_half(b, size, LW_ROUND_TO_ZERO);
    lw_value rounded = lw_binary_imm(b, LW_OP_iadd, half, 1U << (dropped - 1));
    rounded = lw_binary_imm(b, LW_OP_umin, rounded, HALF_INFINITY - 1);
    return lw_binary_imm(b, LW_OP_ushr, lw_umax(b, rounded, half), dropped);
}

static lw_value shared_field(lw_builder *b, lw_value x, lw_value exponent)
{
    lw_value doubled = lw_fmul(b, x, power_of_two(b, lw_isub(b, lw_i32(b, SHARED_BIAS + 1), exponent)));
    lw_value halves = lw_convert(b, LW_OP_ftos_fit, LW_I32, doubled);
    return lw_binary_imm(b, LW_OP_ushr, lw_binary_imm(b, LW_OP_iadd, halves, 1), 1);
}

static lw_value encode_shared_exponent(lw_builder *b, const lw_format_info *format, const lw_value texel[4])
{
    lw_value clamped[3];
    lw_value largest = lw_f32(b, 0x1p-16);
    for (unsigned c = 0; c < 3; c++) {
        clamped[c] = lw_fclamp(b, texel[c], lw_f32(b, 0), lw_f32(b, 511.0 * 128));
        largest = lw_fmax(b, clamped[c], largest);
    }
    lw_value exponent = lw_binary_imm(b, LW_OP_ushr, lw_bits_of(b, largest), LW_F32_FRACTION_BITS);
    exponent = lw_binary_imm(b, LW_OP_isub, exponent, LW_F32_BIAS - 16);
    lw_value carry = lw_binary_imm(b, LW_OP_ushr, shared_field(b, largest, exponent), SHARED_FIELD_BITS);
    exponent = lw_iadd(b, exponent, carry);
    lw_value word = lw_binary_imm(b, LW_OP_shl, exponent, SHARED_SHIFT);
    for (unsigned c = 0; c < 3; c++)
        word = lw_or(b, word,
                     lw_binary_imm(b, LW_OP_shl, shared_field(b, clamped[c], exponent), format->shift[c]));
    return word;
}

/* Integers that do not fit saturate, as on GPUs; Vulkan leaves them undefined. */
static lw_value encode_integer(lw_builder *b, lw_value x, unsigned bits, bool is_signed)
{
    if (bits >= 32)
        return x;
    uint32_t mask = (UINT32_C(1) << bits) - 1;
    if (!is_signed)
        return lw_binary_imm(b, LW_OP_umin, x, mask);
    x = lw_binary_imm(b, LW_OP_smax, lw_binary_imm(b, LW_OP_smin, x, mask / 2), ~(mask / 2));
    return lw_binary_imm(b, LW_OP_and, x, mask);
}

static lw_value encode_component(lw_builder *b, const lw_format_info *format, lw_value x, unsigned c)
{
    unsigned bits = format->bits[c];
    switch (format->numeric) {
    case LW_UNORM:
    case LW_SNORM:
        return lw_to_norm(b, x, bits, format->numeric == LW_SNORM);
    case LW_SRGB:
        return lw_to_norm(b, c < 3 ? transfer(b, linear_to_srgb, x) : x, bits, false);
    case LW_SFLOAT:
        return bits == 16 ? narrow_to_half(b, x, LW_ROUND_NEAREST) : lw_bits_of(b, x);
    case LW_UFLOAT:
        return encode_small_float(b, x, bits);
    default:
        return encode_integer(b, x, bits, format->numeric == LW_SINT);
    }
}

void lw_encode_texel(lw_builder *b, const lw_format_info *format, const lw_value texel[4], lw_value *words)
{
    if (shares_exponent(format)) {
        words[0] = encode_shared_exponent(b, format, texel);
        return;
    }
    lw_type type = lw_word_type(format);
    lw_value joined[4] = {0};
    for (unsigned c = 0; c < format->channels; c++) {
        lw_value *word = &joined[format->shift[c] / lw_bits(type)];
        lw_value field = encode_component(b, format, texel[c], c);
        field = lw_binary_imm(b, LW_OP_shl, field, format->shift[c] % lw_bits(type));
        *word = *word ? lw_or(b, *word, field) : field;
    }
    for (unsigned k = 0; k < lw_word_count(format); k++)
        words[k] = lw_resize(b, type, joined[k], false);
}
