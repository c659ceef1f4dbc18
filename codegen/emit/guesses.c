/* Tests at run time whether a value has the shape that was guessed for it. Where the guess was made at an
 * operation with a uniform operand, the ends of each class decide that in scalar code. */
#include "codegen/emit/emit.h"

static const lw_shape *guess_of(const lw_emitter *e, const lw_instr *value)
{
    return e->guesses.values[value->id];
}

bool lw_guess_is_scalar(const lw_emitter *e, const lw_instr *value)
{
    if (!lw_has(value, LW_PURE) || !e->guesses.guessed[value->id])
        return lw_has(value, LW_PURE);
    return value->arg_count == 1 || (value->arg_count == 2 && (guess_of(e, value->args[0])->uniform ||
                                                               guess_of(e, value->args[1])->uniform));
}

const lw_instr *lw_guess_passes(const lw_emitter *e, const lw_instr *value)
{
    bool clamps = value->op == LW_OP_umin || value->op == LW_OP_umax || value->op == LW_OP_smin ||
                  value->op == LW_OP_smax;
    if (!clamps || !e->guesses.guessed[value->id] || !lw_guess_is_scalar(e, value))
        return nullptr;
    return value->args[guess_of(e, value->args[0])->uniform];
}

static lw_ref has_no_bits(lw_emitter *e, lw_ref x, uint64_t bits)
{
    return lw_icmp(e, LLVMIntEQ, lw_op2_imm(e, LLVMAnd, x, bits), lw_int_like(x, 0));
}

/* Whether the class stays between two multiples of the divisor. */
static lw_ref within_period(lw_emitter *e, const lw_instr *in, lw_ref low, lw_ref divisor, uint64_t spread)
{
    lw_instr remainder = *in;
    remainder.op = in->op == LW_OP_sdiv || in->op == LW_OP_srem ? LW_OP_srem : LW_OP_urem;
    return lw_icmp(e, LLVMIntULT,
                   lw_op2_imm(e, LLVMAdd, lw_emit_division(e, &remainder, low, divisor), spread), divisor);
}

static lw_ref test_class(lw_emitter *e, const lw_instr *in, const lw_instr *x, const lw_instr *other,
                         unsigned leader)
{
    lw_ends at = lw_find_ends(e->width, x->type, guess_of(e, x), leader);
    lw_ref low = lw_guessed_lane(e, x, at.low), high = lw_guessed_lane(e, x, at.high),
           y = lw_guessed_lane(e, other, 0);
    lw_ref natural = lw_icmp(e, LLVMIntULE, low, lw_int_like(low, (lw_ones(x->type) >> 1) - at.spread));
    lw_ref ascends = lw_icmp(e, LLVMIntULE, low, high);
    lw_op op = in->op;
    bool is_signed = op == LW_OP_sdiv || op == LW_OP_srem;
    uint64_t period = lw_aligning_period(in, guess_of(e, x), e->width);
    if (at.spread >> (lw_bits(x->type) - 3))
        return LLVMConstNull(e->i1);
    if (period)
        return lw_both(e, natural, has_no_bits(e, lw_guessed_lane(e, x, leader), period - 1));
    switch (op) {
    case LW_OP_smin:
        return lw_both(e, lw_icmp(e, LLVMIntSLE, low, high), lw_icmp(e, LLVMIntSLE, high, y));
    case LW_OP_smax:
        return lw_both(e, lw_icmp(e, LLVMIntSLE, low, high), lw_icmp(e, LLVMIntSLE, y, low));
    case LW_OP_umin:
        return lw_both(e, ascends, lw_icmp(e, LLVMIntULE, high, y));
    case LW_OP_umax:
        return lw_both(e, ascends, lw_icmp(e, LLVMIntULE, y, low));
    case LW_OP_udiv:
    case LW_OP_sdiv:
    case LW_OP_urem:
    case LW_OP_srem:
        natural = is_signed ? lw_both(e, natural, lw_icmp(e, LLVMIntSGT, y, lw_int_like(y, 0))) : natural;
        return lw_both(e, natural, within_period(e, in, low, y, at.spread));
    case LW_OP_ushr:
    case LW_OP_sshr: {
        lw_ref changing = lw_op2(e, LLVMXor, low, high);
        return has_no_bits(e, lw_op2(e, LLVMLShr, changing, lw_op2_imm(e, LLVMAnd, y, lw_bits(x->type) - 1)),
                           UINT64_MAX);
    }
    case LW_OP_and:
    case LW_OP_or:
    case LW_OP_xor: {
        /* No bit that differs within the class may be touched: none up to the highest of low ^ high. */
        lw_ref touched = op == LW_OP_and ? LLVMBuildNot(e->ir, y, "") : y;
        lw_ref below_touched =
            lw_op2(e, LLVMAnd, LLVMBuildNot(e->ir, touched, ""), lw_op2_imm(e, LLVMAdd, touched, UINT64_MAX));
        return lw_both(e, ascends, lw_icmp(e, LLVMIntULE, lw_op2(e, LLVMXor, low, high), below_touched));
    }
    default:
        return op == LW_OP_zext ? ascends : lw_icmp(e, LLVMIntSLE, low, high);
    }
}

static lw_ref test_classes(lw_emitter *e, const lw_instr *in)
{
    unsigned which = in->arg_count == 2 && guess_of(e, in->args[0])->uniform;
    const lw_instr *x = in->args[which], *other = in->args[in->arg_count - 1 - which];
    lw_ref holds = nullptr;
    for (unsigned lane = 0; lane < e->width; lane++)
        if (guess_of(e, x)->leader[lane] == lane)
            holds = lw_both(e, holds, test_class(e, in, x, other, lane));
    return holds;
}

static lw_ref test_lanes(lw_emitter *e, const lw_instr *value)
{
    LLVMTypeRef bits = LLVMIntTypeInContext(e->context, 8 * lw_row_bytes(value->type));
    lw_ref *same = lw_new_vectors(e);
    for (unsigned p = 0; p < e->parts; p++) {
        lw_ref expected =
            lw_cast(e, LLVMBitCast, lw_to_row(e, value->type, lw_guessed_part(e, value, p)), bits);
        lw_ref actual = lw_cast(e, LLVMBitCast, lw_to_row(e, value->type, lw_part(e, value, p)), bits);
        same[p] = lw_from_i1(e, lw_icmp(e, LLVMIntEQ, expected, actual));
    }
    lw_ref holds = lw_all(e, same);
    /* What follows from this value may count on its bases' alignment too. */
    const lw_shape *shape = guess_of(e, value);
    for (unsigned lane = 0; lane < e->width && shape->align; lane++) {
        if (shape->leader[lane] != lane)
            continue;
        lw_ref leader =
            lw_cast(e, LLVMBitCast, lw_to_row(e, value->type, lw_guessed_lane(e, value, lane)), bits);
        holds = lw_both(e, holds,
                        has_no_bits(e, lw_op2_imm(e, LLVMSub, leader, (uint64_t)shape->delta[lane]),
                                    UINT64_MAX >> (LW_KNOWN - shape->align)));
    }
    return holds;
}

lw_ref lw_guess_holds(lw_emitter *e, const lw_instr *value)
{
    lw_forms *forms = &e->forms[value->id];
    if (forms->guess_holds || guess_of(e, value) == lw_shape_of(e, value))
        return forms->guess_holds;
    lw_block here = lw_enter_definition(e, value);
    bool scalar = lw_guess_is_scalar(e, value);
    for (unsigned i = 0; i < value->arg_count && scalar; i++)
        forms->guess_holds = lw_both(e, forms->guess_holds, lw_guess_holds(e, value->args[i]));
    if (!scalar || e->guesses.guessed[value->id])
        forms->guess_holds =
            lw_both(e, forms->guess_holds, scalar ? test_classes(e, value) : test_lanes(e, value));
    lw_enter(e, here);
    return forms->guess_holds;
}
