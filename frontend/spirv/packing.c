/* The instructions of GLSL.std.450 that pack a vector into a scalar, and back. */
#include "frontend/library/math.h"
#include "frontend/spirv/reader.h"

#include <spirv/unified1/GLSL.std.450.h>

static void pack_norm(spv_reader *r, unsigned count, bool is_signed)
{
    spv_results(r, 1)[0] = lw_pack_norm(r->b, spv_components(r, SPV_EXTENDED, count), count, is_signed);
}

static void unpack_norm(spv_reader *r, unsigned count, bool is_signed)
{
    lw_unpack_norm(r->b, spv_integer(r, SPV_EXTENDED), count, is_signed, spv_results(r, count));
}

static void pack_halves(spv_reader *r)
{
    lw_value halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = spv_narrow(r, LW_I16, spv_widen(r, spv_components(r, SPV_EXTENDED, 2)[i]));
    spv_results(r, 1)[0] = spv_join_bits(r, LW_I32, halves, 2);
}

static void unpack_halves(spv_reader *r)
{
    lw_value halves[2];
    spv_split_bits(r, lw_resize(r->b, LW_I32, spv_integer(r, SPV_EXTENDED), false), LW_I16, halves);
    for (unsigned i = 0; i < 2; i++)
        spv_results(r, 2)[i] = spv_widen(r, halves[i]);
}

bool spv_translate_packing(spv_reader *r, uint32_t number)
{
    switch (number) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackUnorm4x8:
        pack_norm(r, 4, number == GLSLstd450PackSnorm4x8);
        return true;
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450PackUnorm2x16:
        pack_norm(r, 2, number == GLSLstd450PackSnorm2x16);
        return true;
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackUnorm4x8:
        unpack_norm(r, 4, number == GLSLstd450UnpackSnorm4x8);
        return true;
    case GLSLstd450UnpackSnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
        unpack_norm(r, 2, number == GLSLstd450UnpackSnorm2x16);
        return true;
    case GLSLstd450PackHalf2x16:
        pack_halves(r);
        return true;
    case GLSLstd450UnpackHalf2x16:
        unpack_halves(r);
        return true;
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
        spv_cast_bits(r, SPV_EXTENDED);
        return true;
    default:
        return false;
    }
}
