/* Products of vectors and matrices. A matrix's scalars lie column by column. */
#include "frontend/spirv/reader.h"

lw_value spv_dot(spv_reader *r, const lw_value *x, size_t x_step, const lw_value *y, size_t y_step,
                 unsigned count)
{
    lw_value sum = spv_arithmetic(r, LW_OP_fmul, x[0], y[0]);
    for (unsigned i = 1; i < count; i++)
        sum = spv_multiply_add(r, x[i * x_step], y[i * y_step], sum);
    return sum;
}

typedef struct matrix {
    const lw_value *parts;
    unsigned rows, columns;
} matrix;

/* A vector counts as one row or one column. */
static matrix matrix_operand(spv_reader *r, uint32_t index, bool as_row)
{
    const spv_value *value = spv_number(r, index);
    const spv_type *type = value->type;
    if (type->kind == SPV_MATRIX)
        return (matrix){value->parts, type->element->count, type->count};
    if (type->kind != SPV_VECTOR)
        spv_invalid(r, "%%%u is not a vector or a matrix", spv_word(r, index));
    return (matrix){value->parts, as_row ? 1 : type->count, as_row ? type->count : 1};
}

static void multiply(spv_reader *r)
{
    bool outer = r->in.op == SpvOpOuterProduct;
    matrix x = matrix_operand(r, 3, !outer), y = matrix_operand(r, 4, outer);
    if (x.columns != y.rows)
        spv_invalid(r, "%u columns are multiplied by %u rows", x.columns, y.rows);
    lw_value *out = spv_results(r, (uint64_t)x.rows * y.columns);
    spv_spend(r, x.columns);
    for (size_t column = 0; column < y.columns; column++)
        for (size_t row = 0; row < x.rows; row++)
            *out++ = spv_dot(r, x.parts + row, x.rows, y.parts + column * y.rows, 1, x.columns);
}

static void transpose(spv_reader *r)
{
    matrix x = matrix_operand(r, 3, false);
    lw_value *out = spv_results(r, (uint64_t)x.rows * x.columns);
    for (unsigned row = 0; row < x.rows; row++)
        for (unsigned column = 0; column < x.columns; column++)
            *out++ = x.parts[column * x.rows + row];
}

bool spv_translate_matrix(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpDot:
    case SpvOpOuterProduct:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        multiply(r);
        return true;
    case SpvOpTranspose:
        transpose(r);
        return true;
    default:
        return false;
    }
}
