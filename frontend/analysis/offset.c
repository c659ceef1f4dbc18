#include "frontend/analysis/offset.h"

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
    lw_term term = {.index = value, .scale = scale, .sum = value};
    if (value->op == LW_OP_zext && value->args[0]->type == LW_I32) {
        term.index = term.sum = value->args[0];
        if (term.sum->op == LW_OP_iadd && lw_is_const(term.sum->args[1])) {
            term.index = term.sum->args[0];
            term.addend = lw_signed(term.sum->type, term.sum->args[1]->imm);
        }
    }
    offset->terms[offset->count++] = term;
    return true;
}

lw_offset lw_split_offset(const lw_instr *offset)
{
    lw_offset split = {0};
    if (add_terms(&split, offset, 1, 2 * LW_MAX_TERMS))
        return split;
    return (lw_offset){.terms = {{.index = offset, .scale = 1, .sum = offset}}, .count = 1};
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
