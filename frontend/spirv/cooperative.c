/* Cooperative matrices. Their elements are dealt out to the lanes row by row, as the IR's matmul takes them,
 * and each lane loads and stores its own. */
#include "frontend/spirv/reader.h"

static const spv_type *expect_matrix(spv_reader *r, const spv_type *type)
{
    if (type->kind != SPV_COOPERATIVE)
        spv_invalid(r, "the type %%%u is not a cooperative matrix", type->id);
    return type;
}

/* The operands from `index` on are the layout, the stride and the memory operands. */
static void transfer(spv_reader *r, uint32_t pointer, uint32_t index, const spv_value *matrix, bool writes)
{
    lw_builder *b = r->b;
    const spv_type *type = expect_matrix(r, matrix->type);
    spv_pointer start = spv_pointer_operand(r, pointer);
    const spv_type *pointee = spv_pointee(r, spv_operand(r, pointer)->type);
    uint64_t layout = spv_constant(r, index);
    if (layout > SpvNewCooperativeMatrixLayoutColumnMajorKHR)
        spv_unsupported(r, "a cooperative matrix must lie by rows or by columns");
    if (start.space == LW_SPACE_PRIVATE || start.root == SPV_ROOT_TEXEL ||
        (pointee && !spv_is_number(pointee)))
        spv_invalid(r, "the pointer must be to a scalar or a vector, in a buffer or Workgroup memory");
    bool by_rows = layout == SpvNewCooperativeMatrixLayoutRowMajorKHR;
    lw_value stride = index + 1 < r->in.count ? lw_resize(b, LW_I32, spv_integer(r, index + 1), false)
                                              : lw_i32(b, by_rows ? type->columns : type->rows);
    spv_memory_operands(r, index + 2, &start);
    uint64_t element_bytes = type->element->packed_size;
    uint64_t stride_bytes = pointee ? pointee->packed_size : 1;

    /* Both sizes are powers of two, so an element's place is the lane's plus a constant one. */
    lw_value lane = spv_lane(r);
    lw_value lane_row = lw_binary_imm(b, LW_OP_ushr, lane, (unsigned)__builtin_ctz(type->columns));
    lw_value lane_column = lw_binary_imm(b, LW_OP_and, lane, type->columns - 1);
    spv_advance(r, &start, lw_imul(b, by_rows ? lane_row : lane_column, stride), stride_bytes);
    spv_advance(r, &start, by_rows ? lane_column : lane_row, element_bytes);
    lw_access access = spv_access(r, &start, writes);
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t element = i * b->fn->subgroup_size;
        uint32_t row = element / type->columns, column = element % type->columns;
        spv_pointer at = start;
        spv_advance(r, &at, stride, (by_rows ? row : column) * stride_bytes);
        at.displacement += (by_rows ? column : row) * element_bytes;
        if (writes)
            lw_store(b, access, spv_resolve(r, &at), &matrix->parts[i], 1);
        else
            lw_load(b, access, spv_resolve(r, &at), type->scalar, 1, &matrix->parts[i]);
    }
}

static lw_value *widen(spv_reader *r, lw_value *to, const spv_value *matrix, bool is_signed)
{
    if (matrix->type->is_float != r->in.result->type->is_float || lw_bits(matrix->type->scalar) > 32)
        spv_unsupported(r,
                        "cooperative matrices must all be of floats or all of integers, of at most 32 bits");
    for (uint32_t i = 0; i < matrix->type->count; i++)
        *to++ = matrix->type->is_float ? spv_widen(r, matrix->parts[i])
                                       : lw_resize(r->b, LW_I32, matrix->parts[i], is_signed);
    return to;
}

static void multiply_add(spv_reader *r)
{
    lw_builder *b = r->b;
    const spv_value *x = spv_operand(r, 3), *y = spv_operand(r, 4), *z = spv_operand(r, 5);
    const spv_type *type = expect_matrix(r, r->in.result->type);
    uint64_t m = type->rows, n = type->columns, k = x->type->columns;
    if (x->type->rows != m || y->type->rows != k || y->type->columns != n || z->type->rows != m ||
        z->type->columns != n)
        spv_invalid(r, "the cooperative matrices' shapes do not fit together");
    uint32_t flags = r->in.count > 6 ? spv_word(r, 6) : 0;
    bool saturates = flags & SpvNewCooperativeMatrixOperandsSaturating && !type->is_float;
    bool is_signed = flags & SpvNewCooperativeMatrixOperandsResultSigned;

    lw_instr like = {.op = LW_OP_matmul, .imm = m | n << 16 | k << 32};
    like.arg_count = x->type->count + y->type->count + z->type->count;
    like.args = LW_NEW(r->scratch, lw_value, like.arg_count);
    lw_value *next = widen(r, like.args, x, flags & SpvNewCooperativeMatrixOperandsASigned);
    next = widen(r, next, y, flags & SpvNewCooperativeMatrixOperandsBSigned);
    widen(r, next, saturates ? spv_zero(r, z->type) : z, flags & SpvNewCooperativeMatrixOperandsCSigned);
    lw_type *types = LW_NEW(r->scratch, lw_type, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        types[i] = type->is_float ? LW_F32 : LW_I32;

    lw_value *out = spv_results(r, type->count);
    b->fn->uses_subgroups = true;
    lw_build_many(b, &like, types, type->count, out);
    for (uint32_t i = 0; i < type->count; i++) {
        out[i] = type->is_float ? spv_narrow(r, type->scalar, out[i])
                                : lw_resize(b, type->scalar, out[i], is_signed);
        if (saturates)
            out[i] = lw_binary(
                b, is_signed ? LW_OP_sadd_sat : LW_OP_uadd_sat, out[i],
                lw_resize(b, type->scalar, z->parts[i], flags & SpvNewCooperativeMatrixOperandsCSigned));
    }
}

bool spv_translate_cooperative(spv_reader *r)
{
    switch (r->in.op) {
    case SpvNewOpCooperativeMatrixLoadKHR:
        transfer(r, 3, 4, r->in.result, false);
        return true;
    case SpvNewOpCooperativeMatrixStoreKHR:
        transfer(r, 1, 3, spv_operand(r, 2), true);
        return true;
    case SpvNewOpCooperativeMatrixMulAddKHR:
        multiply_add(r);
        return true;
    case SpvNewOpCooperativeMatrixLengthKHR:
        spv_results(r, 1)[0] = lw_i32(r->b, expect_matrix(r, spv_type_of(r, spv_word(r, 3)))->count);
        return true;
    default:
        return false;
    }
}
