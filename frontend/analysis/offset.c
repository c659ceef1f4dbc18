#include "frontend/analysis/offset.h"

static lw_term make_term(const lw_instr *sum, uint64_t scale)
{
    if (sum->type == LW_I32 && sum->op == LW_OP_iadd && lw_is_const(sum->args[1]))
        return (lw_term){sum->args[0], lw_signed(LW_I32, sum->args[1]->imm), scale, sum};
    return (lw_term){sum, 0, scale, sum};
}

static bool add_terms(lw_offset *offset, const lw_instr *value, uint64_t scale, unsigned depth)
{
    if (lw_is_const(value)) {
        offset->constant += value->imm * scale;
        return true;
    }
    if (depth && value->op == LW_OP_iadd)
        return add_terms(offset, value->args[0], scale, depth - 1) &&
               add_terms(offset, value->args[1], scale, depth - 1);
    if (depth && value->op == LW_OP_imul && lw_is_const(value->args[1]))
        return add_terms(offset, value->args[0], scale * value->args[1]->imm, depth - 1);
    if (offset->count == LW_MAX_TERMS)
        return false;
    bool narrow = value->op == LW_OP_zext && value->args[0]->type == LW_I32;
    offset->terms[offset->count++] = make_term(narrow ? value->args[0] : value, scale);
    return true;
}

/* Whether the terms are the row and the column of one index, as in tile[i / 18][i % 18]. */
static bool splits_one_index(const lw_term *row, const lw_term *column)
{
    const lw_instr *x = row->sum, *y = column->sum;
    if (x->type != LW_I32 || x->arg_count != 2 || y->arg_count != 2 || x->args[0] != y->args[0] ||
        !lw_is_const(x->args[1]) || !lw_is_const(y->args[1]))
        return false;
    uint64_t length = x->op == LW_OP_udiv   ? x->args[1]->imm
                      : x->op == LW_OP_ushr ? UINT64_C(1) << (x->args[1]->imm & 31)
                                            : 0;
    return length && row->scale == length * column->scale &&
           (y->op == LW_OP_urem ? y->args[1]->imm == length
                                : y->op == LW_OP_and && x->op == LW_OP_ushr && y->args[1]->imm == length - 1);
}

static void rejoin_indices(lw_offset *offset)
{
    for (unsigned row = 0; row < offset->count; row++) {
        for (unsigned column = 0; column < offset->count; column++) {
            lw_term *terms = offset->terms;
            if (splits_one_index(&terms[row], &terms[column])) {
                terms[column] = make_term(terms[column].sum->args[0], terms[column].scale);
                terms[row] = terms[--offset->count];
                return;
            }
        }
    }
}

lw_offset lw_split_offset(const lw_instr *offset)
{
    lw_offset split = {0};
    if (!add_terms(&split, offset, 1, 2 * LW_MAX_TERMS))
        return (lw_offset){.terms = {make_term(offset, 1)}, .count = 1};
    rejoin_indices(&split);
    return split;
}

static unsigned trailing_zeros(const lw_instr *value, unsigned depth)
{
    if (lw_is_const(value))
        return value->imm ? (unsigned)__builtin_ctzll(value->imm) : lw_bits(value->type);
    bool sum = value->op == LW_OP_iadd || value->op == LW_OP_isub || value->op == LW_OP_or;
    if (!depth || !(sum || value->op == LW_OP_imul || value->op == LW_OP_and))
        return 0;
    unsigned a = trailing_zeros(value->args[0], depth - 1), b = trailing_zeros(value->args[1], depth - 1);
    return sum ? LW_MIN(a, b) : value->op == LW_OP_and ? LW_MAX(a, b) : LW_MIN(a + b, lw_bits(value->type));
}

unsigned lw_trailing_zeros(const lw_instr *value)
{
    return trailing_zeros(value, 5);
}
