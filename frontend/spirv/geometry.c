/* The instructions of GLSL.std.450 on whole vectors and matrices. Half floats are rounded at the end only. */
#include "frontend/spirv/reader.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct vector {
    lw_value *at;
    unsigned count;
} vector;

/* Operand number `k`, which must be as long as the first. */
static vector operand(spv_reader *r, unsigned k)
{
    const spv_type *type = spv_number(r, SPV_EXTENDED)->type;
    if (type->kind == SPV_COOPERATIVE)
        spv_invalid(r, "this function does not take a cooperative matrix");
    vector v = {LW_NEW(r->scratch, lw_value, type->parts), (unsigned)type->parts};
    for (unsigned i = 0; i < v.count; i++)
        v.at[i] = spv_widen(r, spv_components(r, SPV_EXTENDED + k, v.count)[i]);
    return v;
}

static void give(spv_reader *r, const lw_value *values, unsigned count)
{
    lw_value *out = spv_results(r, count);
    for (unsigned i = 0; i < count; i++)
        out[i] = spv_narrow(r, r->in.result->type->scalar, values[i]);
}

static lw_value multiply_add(spv_reader *r, lw_value x, lw_value y, lw_value z)
{
    if (spv_may_contract(r, r->in.result->type->scalar))
        return lw_fma(r->b, x, y, z);
    return lw_fadd(r->b, lw_fmul(r->b, x, y), z);
}

static lw_value dot(spv_reader *r, const vector *x, const vector *y)
{
    lw_value sum = lw_fmul(r->b, x->at[0], y->at[0]);
    for (unsigned i = 1; i < x->count; i++)
        sum = multiply_add(r, x->at[i], y->at[i], sum);
    return sum;
}

static void length(spv_reader *r, bool of_difference)
{
    vector x = operand(r, 0), y = operand(r, of_difference);
    for (unsigned i = 0; of_difference && i < x.count; i++)
        x.at[i] = lw_fsub(r->b, x.at[i], y.at[i]);
    lw_value result = x.count == 1 ? lw_fabs(r->b, x.at[0]) : lw_fsqrt(r->b, dot(r, &x, &x));
    give(r, &result, 1);
}

static void normalize(spv_reader *r)
{
    vector x = operand(r, 0);
    lw_value scale = lw_frsqrt(r->b, dot(r, &x, &x));
    for (unsigned i = 0; i < x.count; i++)
        x.at[i] = lw_fmul(r->b, x.at[i], scale);
    give(r, x.at, x.count);
}

/* Never fused, so that a vector's product with itself is zero. */
static void cross(spv_reader *r)
{
    lw_builder *b = r->b;
    spv_components(r, SPV_EXTENDED, 3);
    vector x = operand(r, 0), y = operand(r, 1);
    lw_value out[3];
    for (unsigned i = 0; i < 3; i++) {
        unsigned j = (i + 1) % 3, k = (i + 2) % 3;
        lw_value first = lw_fmul(b, x.at[j], y.at[k]);
        out[i] = lw_fsub(b, first, lw_fmul(b, y.at[j], x.at[k]));
    }
    give(r, out, 3);
}

static void face_forward(spv_reader *r)
{
    lw_builder *b = r->b;
    vector normal = operand(r, 0), incident = operand(r, 1), reference = operand(r, 2);
    lw_value facing = dot(r, &reference, &incident);
    lw_value keep = lw_flt(b, facing, lw_float(b, facing->type, 0));
    for (unsigned i = 0; i < normal.count; i++)
        normal.at[i] = lw_select(b, keep, normal.at[i], lw_fneg(b, normal.at[i]));
    give(r, normal.at, normal.count);
}

static void reflect(spv_reader *r)
{
    vector incident = operand(r, 0), normal = operand(r, 1);
    lw_value along = dot(r, &normal, &incident);
    lw_value scale = lw_fmul(r->b, along, lw_float(r->b, along->type, -2));
    for (unsigned i = 0; i < incident.count; i++)
        incident.at[i] = multiply_add(r, scale, normal.at[i], incident.at[i]);
    give(r, incident.at, incident.count);
}

static void refract(spv_reader *r)
{
    lw_builder *b = r->b;
    vector incident = operand(r, 0), normal = operand(r, 1);
    lw_value along = dot(r, &normal, &incident);
    lw_value zero = lw_float(b, along->type, 0), one = lw_float(b, along->type, 1);
    lw_value eta = lw_convert(b, LW_OP_fconvert, along->type, spv_widen(r, spv_scalar(r, SPV_EXTENDED + 2)));
    lw_value sine_squared = multiply_add(r, lw_fneg(b, along), along, one);
    lw_value k = multiply_add(r, lw_fneg(b, lw_fmul(b, eta, eta)), sine_squared, one);
    lw_value scale = lw_fneg(b, multiply_add(r, eta, along, lw_fsqrt(b, k)));
    lw_value reflects = lw_flt(b, k, zero);
    for (unsigned i = 0; i < incident.count; i++) {
        lw_value bent = multiply_add(r, scale, normal.at[i], lw_fmul(b, eta, incident.at[i]));
        incident.at[i] = lw_select(b, reflects, zero, bent);
    }
    give(r, incident.at, incident.count);
}

/* The determinant of the rows and columns in two masks, expanded along the first column. The builder reuses
 * the minors that recur. */
static lw_value minor_of(lw_builder *b, const vector *m, unsigned size, unsigned rows, unsigned columns)
{
    unsigned column = (unsigned)__builtin_ctz(columns), other_columns = columns & (columns - 1);
    lw_value sum = nullptr;
    bool subtracts = false;
    for (unsigned row = 0; row < size; row++) {
        if (!(rows >> row & 1))
            continue;
        lw_value term = m->at[column * size + row];
        if (other_columns)
            term = lw_fmul(b, term, minor_of(b, m, size, rows & ~(1U << row), other_columns));
        sum = sum ? lw_binary(b, subtracts ? LW_OP_fsub : LW_OP_fadd, sum, term) : term;
        subtracts = !subtracts;
    }
    return sum;
}

static void determinant_or_inverse(spv_reader *r, bool inverts)
{
    lw_builder *b = r->b;
    const spv_type *type = spv_number(r, SPV_EXTENDED)->type;
    if (type->kind != SPV_MATRIX || type->count != type->element->count)
        spv_invalid(r, "the operand must be a square matrix");
    unsigned size = type->count, all = (1U << size) - 1;
    vector m = operand(r, 0), inverse = operand(r, 0);
    lw_value determinant = minor_of(b, &m, size, all, all);
    if (!inverts) {
        give(r, &determinant, 1);
        return;
    }
    lw_value scale = lw_fdiv(b, lw_float(b, determinant->type, 1), determinant);
    for (unsigned column = 0; column < size; column++) {
        for (unsigned row = 0; row < size; row++) {
            lw_value minor = minor_of(b, &m, size, all & ~(1U << column), all & ~(1U << row));
            inverse.at[column * size + row] =
                lw_fmul(b, minor, (row + column) % 2 ? lw_fneg(b, scale) : scale);
        }
    }
    give(r, inverse.at, inverse.count);
}

bool spv_translate_geometry(spv_reader *r, uint32_t number)
{
    switch (number) {
    case GLSLstd450Length:
    case GLSLstd450Distance:
        length(r, number == GLSLstd450Distance);
        return true;
    case GLSLstd450Normalize:
        normalize(r);
        return true;
    case GLSLstd450Cross:
        cross(r);
        return true;
    case GLSLstd450FaceForward:
        face_forward(r);
        return true;
    case GLSLstd450Reflect:
        reflect(r);
        return true;
    case GLSLstd450Refract:
        refract(r);
        return true;
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
        determinant_or_inverse(r, number == GLSLstd450MatrixInverse);
        return true;
    default:
        return false;
    }
}
