/* The IR's rules: types, which the builder applies to each new instruction, and structure. */
#include "frontend/ir/ir.h"

static bool all_of_type(const lw_value *values, unsigned count, lw_type type)
{
    for (unsigned i = 0; i < count; i++)
        if (values[i]->type != type)
            return false;
    return true;
}

static bool same_types(const lw_value *a, unsigned a_count, const lw_value *b, unsigned b_count)
{
    for (unsigned i = 0; i < a_count && a_count == b_count; i++)
        if (a[i]->type != b[i]->type)
            return false;
    return a_count == b_count;
}

static bool combines(uint64_t combine, lw_type type)
{
    if (combine >= LW_COMBINE_FADD && combine <= LW_COMBINE_FMAX)
        return lw_is_float(type);
    if (combine >= LW_COMBINE_AND && combine <= LW_COMBINE_XOR)
        return !lw_is_float(type);
    return combine == LW_COMBINE_EXCHANGE || (combine <= LW_COMBINE_CMPXCHG && lw_is_int(type));
}

static bool suits_memory(const lw_instr *in)
{
    unsigned least = in->op == LW_OP_load ? LW_ARG_VALUE : LW_ARG_VALUE + 1;
    if (in->arg_count < least || !all_of_type(in->args, LW_ARG_VALUE, LW_I64))
        return false;
    unsigned count = lw_components(in);
    if (count == 0 || count > LW_MAX_COMPONENTS || lw_bytes(lw_component_type(in)) == 0)
        return false;
    lw_type type = lw_component_type(in);
    if (in->op == LW_OP_load)
        return all_of_type(in->results, count, type);
    if (in->access.space == LW_SPACE_CONSTANT ||
        !all_of_type(in->args + LW_ARG_VALUE, in->arg_count - LW_ARG_VALUE, type))
        return false;
    return in->op == LW_OP_store || (in->arg_count == least + (in->imm == LW_COMBINE_CMPXCHG) &&
                                     in->type == type && combines(in->imm, type));
}

static bool suits_op(const lw_instr *in)
{
    lw_type from = in->arg_count ? in->args[0]->type : LW_VOID, to = in->type;
    switch (in->op) {
    case LW_OP_if:
    case LW_OP_ballot:
        return from == LW_BOOL;
    case LW_OP_select:
        return from == LW_BOOL && all_of_type(in->args + 1, 2, to);
    case LW_OP_udot4:
    case LW_OP_sdot4:
    case LW_OP_sudot4:
    case LW_OP_fill:
    case LW_OP_spill:
    case LW_OP_spill_masked:
        return from == LW_I32;
    case LW_OP_zext:
    case LW_OP_sext:
        return lw_is_int(to) && lw_bits(to) > lw_bits(from);
    case LW_OP_trunc:
        return lw_is_int(to) && lw_bits(to) < lw_bits(from);
    case LW_OP_bitcast:
        return lw_bits(to) == lw_bits(from);
    case LW_OP_utof:
    case LW_OP_stof:
    case LW_OP_fconvert:
        return lw_is_float(to);
    case LW_OP_ftou:
    case LW_OP_ftos:
    case LW_OP_ftos_fit:
        return lw_is_int(to);
    case LW_OP_from_half:
        return from == LW_I16;
    case LW_OP_to_half:
        return from == LW_F32;
    case LW_OP_peek:
        return from == LW_I64 && lw_bytes(to) > 0;
    case LW_OP_group_id:
    case LW_OP_local_id:
    case LW_OP_global_id:
        return in->imm < 3;
    case LW_OP_load:
    case LW_OP_store:
    case LW_OP_atomic:
        return suits_memory(in);
    case LW_OP_shuffle:
        return from == to && in->args[1]->type == LW_I32;
    case LW_OP_reduce:
    case LW_OP_scan:
        return (in->imm & 0xff) < LW_COMBINE_EXCHANGE && combines(in->imm & 0xff, from) &&
               ((in->imm >> 8) & ((in->imm >> 8) - 1)) == 0;
    case LW_OP_matmul:
        return (from == LW_F32 || from == LW_I32) && all_of_type(in->results, in->result_count, from);
    default:
        return true;
    }
}

const char *lw_type_fault(const lw_instr *in)
{
    const lw_op_info *info = &lw_ops[in->op];
    if (info->operands != LW_ANY_COUNT && in->arg_count != (unsigned)info->operands)
        return "the wrong number of operands";
    for (unsigned i = 0; i < in->arg_count; i++)
        if (!in->args[i] || in->args[i]->type == LW_VOID)
            return "an operand that is no value";
    if (info->takes != LW_TAKES_OWN) {
        lw_type type = in->arg_count ? in->args[0]->type : LW_VOID;
        if (!all_of_type(in->args, in->arg_count, type))
            return "operands of different types";
        if ((info->takes == LW_TAKES_INT && !lw_is_int(type)) ||
            (info->takes == LW_TAKES_FLOAT && !lw_is_float(type)) ||
            (info->takes == LW_TAKES_BITS && lw_is_float(type)))
            return "an operand of the wrong type";
    }
    return suits_op(in) ? nullptr : "types that do not suit it";
}

static bool matmul_fits(const lw_func *fn, const lw_instr *in)
{
    uint64_t m = in->imm & 0xffff, n = in->imm >> 16 & 0xffff, k = in->imm >> 32, size = fn->subgroup_size;
    return m * k % size == 0 && k * n % size == 0 && m * n == in->result_count * size && m * n * k > 0 &&
           (n & (n - 1)) == 0 && m * k + k * n + m * n == in->arg_count * size;
}

static const char *structure_fault(const lw_func *fn, const lw_instr *in)
{
    if (lw_ends_region(in) != !in->next)
        return "the wrong place in its region";
    switch (in->op) {
    case LW_OP_exit:
        if (!lw_inside(in, in->owner))
            return "a target that does not enclose it";
        return same_types(in->args, in->arg_count, in->owner->results, in->owner->result_count)
                   ? nullptr
                   : "operands that differ from the results";
    case LW_OP_repeat: {
        const lw_instr *loop = in->region->owner;
        return loop->op == LW_OP_loop && same_types(in->args, in->arg_count, loop->args, loop->arg_count)
                   ? nullptr
                   : "no loop with such params";
    }
    case LW_OP_get:
    case LW_OP_set:
        return fn->promoted || in->imm >= fn->variables.count ? "no such variable" : nullptr;
    case LW_OP_object:
        return in->imm >= fn->objects.count ? "no such object" : nullptr;
    case LW_OP_matmul:
        return matmul_fits(fn, in) ? nullptr : "sizes that do not fit the subgroup";
    default:
        return nullptr;
    }
}

static void define(bool *defined, const lw_value *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        defined[values[i]->id] = true;
}

void lw_verify(const lw_func *fn, const char *stage)
{
    bool *defined = LW_NEW(fn->arena, bool, fn->id_count);
    lw_walk (in, fn->body) {
        const char *fault = lw_type_fault(in);
        if (!fault)
            fault = structure_fault(fn, in);
        for (unsigned i = 0; i < in->arg_count && !fault; i++) {
            const lw_instr *arg = in->args[i];
            bool visible = lw_region_within(in->region, arg->region) &&
                           (arg->op != LW_OP_result || !arg->owner->body[0] || !lw_inside(in, arg->owner));
            if (!lw_is_const(arg) && (!defined[arg->id] || (fn->promoted && !visible)))
                fault = "an operand that is out of scope";
        }
        if (fault)
            lw_fail(fn->arena->trap, LW_INTERNAL, "after %s, %%%u = %s has %s", stage, in->id,
                    lw_ops[in->op].name, fault);
        defined[in->id] = true;
        define(defined, in->results, in->result_count);
        if (in->op == LW_OP_loop)
            define(defined, in->params, in->arg_count);
    }
}
