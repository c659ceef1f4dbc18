/* Conversions between numbers, bit casts, and device addresses as integers. */
#include "frontend/library/math.h"
#include "frontend/spirv/reader.h"

#include <math.h>

lw_value spv_bits_of(spv_reader *r, lw_value x)
{
    return lw_convert(r->b, LW_OP_bitcast, lw_int_type(lw_bits(x->type)), x);
}

lw_value spv_join_bits(spv_reader *r, lw_type type, const lw_value *parts, unsigned count)
{
    lw_builder *b = r->b;
    lw_value joined = lw_resize(b, type, spv_bits_of(r, parts[0]), false);
    for (unsigned i = 1; i < count; i++) {
        lw_value part = lw_resize(b, type, spv_bits_of(r, parts[i]), false);
        joined = lw_or(b, joined, lw_binary_imm(b, LW_OP_shl, part, (uint64_t)i * lw_bits(parts[i]->type)));
    }
    return joined;
}

void spv_split_bits(spv_reader *r, lw_value x, lw_type part_type, lw_value *parts)
{
    lw_builder *b = r->b;
    unsigned width = lw_bits(part_type);
    x = spv_bits_of(r, x);
    for (unsigned i = 0; i < lw_bits(x->type) / width; i++) {
        lw_value shifted = i ? lw_binary_imm(b, LW_OP_ushr, x, (uint64_t)i * width) : x;
        parts[i] = lw_convert(b, LW_OP_bitcast, part_type, lw_resize(b, lw_int_type(width), shifted, false));
    }
}

static bool has_bits(const spv_type *type)
{
    return spv_is_address(type) || (spv_is_number(type) && type->scalar != LW_BOOL);
}

static void cast_pointer(spv_reader *r)
{
    spv_pointer pointer = spv_pointer_operand(r, 3);
    const spv_type *type = r->in.result->type;
    const spv_type *pointee = spv_pointee(r, type);
    if (type->storage != spv_operand(r, 3)->type->storage)
        spv_invalid(r, "a cast cannot change the storage class");
    if (pointee)
        spv_view_as(r, &pointer, pointee);
    r->in.result->pointer = spv_keep_pointer(r, pointer);
}

void spv_cast_bits(spv_reader *r, uint32_t index)
{
    const spv_value *value = spv_operand(r, index);
    const spv_type *from = value->type, *to = r->in.result->type;
    if (!has_bits(from) || !has_bits(to) ||
        from->parts * lw_bits(from->part_types[0]) != to->parts * lw_bits(to->part_types[0]))
        spv_invalid(r, "the type %%%u cannot be cast to %%%u", from->id, to->id);
    const lw_value *in = spv_parts(r, value);
    lw_value *out = r->in.result->parts;
    lw_type type = to->part_types[0];
    if (to->parts > from->parts) {
        for (unsigned i = 0; i < from->parts; i++)
            spv_split_bits(r, in[i], type, out + i * (to->parts / from->parts));
        return;
    }
    unsigned group = (unsigned)(from->parts / to->parts);
    for (size_t i = 0; i < to->parts; i++) {
        lw_value bits =
            group == 1 ? in[i] : spv_join_bits(r, lw_int_type(lw_bits(type)), in + i * group, group);
        out[i] = lw_convert(r->b, LW_OP_bitcast, type, bits);
    }
}

static SpvFPRoundingMode rounding_of(spv_reader *r)
{
    const spv_decoration *decoration = spv_decoration_of(r, spv_word(r, 2), SpvDecorationFPRoundingMode);
    if (!decoration)
        return spv_mode_of(r, r->in.result->type->scalar)->toward_zero ? SpvFPRoundingModeRTZ
                                                                       : SpvFPRoundingModeRTE;
    uint32_t rounding = spv_decoration_word(r, decoration, 0);
    if (rounding > SpvFPRoundingModeRTN)
        spv_invalid(r, "%u is not a rounding mode", rounding);
    return (SpvFPRoundingMode)rounding;
}

/* An integer as a double that rounds to f32 as the integer does: bits that it cannot hold make one sticky. */
static lw_value to_sticky_double(lw_builder *b, lw_value x, bool is_signed)
{
    if (x->type == LW_I64) {
        const uint64_t lost = 0x7ff;
        lw_value sticky = lw_binary_imm(b, LW_OP_iadd, lw_binary_imm(b, LW_OP_and, x, lost), lost);
        lw_value coarse = lw_binary_imm(b, LW_OP_and, lw_or(b, x, sticky), ~lost);
        x = lw_select(b, lw_binary_imm(b, LW_OP_ult, is_signed ? lw_iabs(b, x) : x, UINT64_C(1) << 53), x,
                      coarse);
    }
    return lw_convert(b, is_signed ? LW_OP_stof : LW_OP_utof, LW_F64, x);
}

static lw_value integer_to_float(spv_reader *r, lw_value x, bool is_signed)
{
    lw_type type = r->in.result->type->scalar;
    SpvFPRoundingMode rounding = rounding_of(r);
    if (!lw_is_int(x->type))
        spv_invalid(r, "the operand must be made of integers");
    if (type == LW_F32 && rounding != SpvFPRoundingModeRTE)
        return spv_round_to(r, type, to_sticky_double(r->b, x, is_signed), rounding);
    /* An f32 holds every integer within the range of a half float. */
    lw_value wide =
        lw_convert(r->b, is_signed ? LW_OP_stof : LW_OP_utof, type == LW_F64 ? LW_F64 : LW_F32, x);
    return spv_round_to(r, type, wide, rounding);
}

static lw_value float_to_integer(spv_reader *r, lw_value x, bool is_signed)
{
    lw_builder *b = r->b;
    lw_type type = spv_integer_result(r);
    if (spv_checks(r)) {
        double end = ldexp(1, (int)lw_bits(type) - is_signed);
        lw_value whole = lw_ftrunc(b, x);
        lw_value high_enough = lw_fle(b, lw_float(b, x->type, is_signed ? -end : 0), whole);
        lw_value fits = lw_and(b, high_enough, lw_flt(b, whole, lw_float(b, x->type, end)));
        const char *format =
            lw_printf(r->keep, "conversion of %%g to %s %u-bit integer, which cannot hold it",
                      is_signed ? "a signed" : "an unsigned", lw_bits(type));
        spv_undefined(r, lw_not(b, fits), format, x, nullptr);
    }
    return lw_convert(b, is_signed ? LW_OP_ftos : LW_OP_ftou, type, x);
}

static lw_value component(spv_reader *r, unsigned i)
{
    uint32_t op = r->in.op;
    switch (op) {
    case SpvOpUConvert:
    case SpvOpSConvert:
        return lw_resize(r->b, spv_integer_result(r), spv_component(r, 3, i), op == SpvOpSConvert);
    case SpvOpFConvert:
        return spv_round_to(r, r->in.result->type->scalar, spv_wide_component(r, 3, i), rounding_of(r));
    case SpvOpConvertUToF:
    case SpvOpConvertSToF:
        return integer_to_float(r, spv_component(r, 3, i), op == SpvOpConvertSToF);
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
        return float_to_integer(r, spv_wide_component(r, 3, i), op == SpvOpConvertFToS);
    case SpvOpQuantizeToF16:
        return lw_quantize_to_half(r->b, spv_component(r, 3, i));
    default:
        return nullptr;
    }
}

bool spv_translate_conversion(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpBitcast:
        if (spv_operand(r, 3)->type->kind == SPV_POINTER && r->in.result->type->kind == SPV_POINTER)
            cast_pointer(r);
        else
            spv_cast_bits(r, 3);
        return true;
    case SpvOpConvertUToPtr:
        if (!spv_is_address(r->in.result->type))
            spv_invalid(r, "the result must be a physical storage buffer pointer");
        spv_results(r, 1)[0] = lw_resize(r->b, LW_I64, spv_integer(r, 3), false);
        return true;
    case SpvOpConvertPtrToU:
        if (!spv_is_address(spv_operand(r, 3)->type))
            spv_invalid(r, "the operand must be a physical storage buffer pointer");
        spv_results(r, 1)[0] =
            lw_resize(r->b, spv_integer_result(r), spv_parts(r, spv_operand(r, 3))[0], false);
        return true;
    default:
        return spv_each_component(r, component);
    }
}
