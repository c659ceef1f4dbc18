/* Subgroup instructions, in terms of ballot, first, shuffle, reduce and scan. */
#include "frontend/spirv/reader.h"

static uint32_t subgroup_size(spv_reader *r)
{
    r->b->fn->uses_subgroups = true;
    return r->b->fn->subgroup_size;
}

lw_value spv_lane(spv_reader *r)
{
    return lw_binary_imm(r->b, LW_OP_and, lw_input(r->b, LW_OP_local_index, 0), subgroup_size(r) - 1);
}

static lw_value within_subgroup(spv_reader *r, lw_value mask)
{
    return lw_binary_imm(r->b, LW_OP_and, mask, UINT64_MAX >> (64 - subgroup_size(r)));
}

/* Masks are as narrow as the subgroup allows, since twice as many i32 fit a vector. */
static lw_type mask_type(spv_reader *r)
{
    return subgroup_size(r) > 32 ? LW_I64 : LW_I32;
}

static lw_value lane_mask(spv_reader *r, uint32_t built_in)
{
    lw_builder *b = r->b;
    lw_type type = mask_type(r);
    lw_value own = lw_shl(b, lw_const(b, type, 1), lw_resize(b, type, spv_lane(r), false));
    lw_value below = lw_binary_imm(b, LW_OP_isub, own, 1);
    switch (built_in) {
    case SpvBuiltInSubgroupEqMask:
        return own;
    case SpvBuiltInSubgroupLtMask:
        return below;
    case SpvBuiltInSubgroupLeMask:
        return lw_or(b, below, own);
    case SpvBuiltInSubgroupGeMask:
        return within_subgroup(r, lw_not(b, below));
    default:
        return within_subgroup(r, lw_not(b, lw_or(b, below, own)));
    }
}

static void mask_to_words(spv_reader *r, lw_value mask, lw_value *out)
{
    out[1] = out[2] = out[3] = lw_i32(r->b, 0);
    spv_split_bits(r, mask, LW_I32, out);
}

void spv_lane_mask(spv_reader *r, uint32_t built_in, lw_value *out)
{
    mask_to_words(r, lane_mask(r, built_in), out);
}

static lw_value mask_operand(spv_reader *r, uint32_t index)
{
    lw_type type = mask_type(r);
    return within_subgroup(r, spv_join_bits(r, type, spv_components(r, index, 4), lw_bits(type) / 32));
}

static lw_value ballot(spv_reader *r, lw_value condition)
{
    return lw_resize(r->b, mask_type(r), lw_unary(r->b, LW_OP_ballot, condition), false);
}

static lw_value any(spv_reader *r, lw_value condition)
{
    return lw_binary_imm(r->b, LW_OP_ine, ballot(r, condition), 0);
}

static lw_value all(spv_reader *r, lw_value condition)
{
    return lw_binary_imm(r->b, LW_OP_ieq, ballot(r, lw_not(r->b, condition)), 0);
}

static lw_value bit_of(spv_reader *r, lw_value mask, lw_value index)
{
    lw_builder *b = r->b;
    lw_value shifted = lw_ushr(b, mask, lw_resize(b, mask->type, index, false));
    lw_value is_set = lw_binary_imm(b, LW_OP_ine, lw_binary_imm(b, LW_OP_and, shifted, 1), 0);
    return lw_and(b, is_set, lw_binary_imm(b, LW_OP_ult, index, subgroup_size(r)));
}

static lw_value all_equal(spv_reader *r, uint32_t index)
{
    lw_builder *b = r->b;
    const spv_value *value = spv_number(r, index);
    lw_value equal = lw_const(b, LW_BOOL, 1);
    for (unsigned i = 0; i < value->type->parts; i++) {
        bool is_float = value->type->is_float;
        lw_value x = is_float ? spv_widen(r, value->parts[i]) : value->parts[i];
        equal = lw_and(b, equal, lw_binary(b, is_float ? LW_OP_feq : LW_OP_ieq, x, lw_first(b, x)));
    }
    return all(r, equal);
}

static lw_value count_bits(spv_reader *r)
{
    uint32_t operation = spv_word(r, 4);
    lw_value mask = mask_operand(r, 5);
    if (operation > SpvGroupOperationExclusiveScan)
        spv_invalid(r, "the group operation must be a reduction or a scan");
    if (operation != SpvGroupOperationReduce) {
        bool inclusive = operation == SpvGroupOperationInclusiveScan;
        mask =
            lw_and(r->b, mask, lane_mask(r, inclusive ? SpvBuiltInSubgroupLeMask : SpvBuiltInSubgroupLtMask));
    }
    return lw_resize(r->b, spv_integer_result(r), lw_popcount(r->b, mask), false);
}

static lw_value find_bit(spv_reader *r, bool highest)
{
    lw_builder *b = r->b;
    lw_value mask = mask_operand(r, 4);
    lw_value position =
        highest ? lw_binary_imm(b, LW_OP_xor, lw_clz(b, mask), lw_bits(mask->type) - 1) : lw_ctz(b, mask);
    return lw_resize(b, spv_integer_result(r), position, false);
}

static lw_value quad_any(spv_reader *r, lw_value condition)
{
    lw_builder *b = r->b;
    lw_value mask = ballot(r, condition);
    lw_value first = lw_resize(b, mask->type, lw_binary_imm(b, LW_OP_and, spv_lane(r), ~3U), false);
    return lw_binary_imm(b, LW_OP_ine, lw_binary_imm(b, LW_OP_and, lw_ushr(b, mask, first), 0xf), 0);
}

/* The result of an instruction that gives one scalar, or NULL. */
static lw_value scalar_result(spv_reader *r)
{
    lw_builder *b = r->b;
    switch (r->in.op) {
    case SpvOpGroupNonUniformElect: {
        lw_value lane = spv_lane(r);
        return lw_ieq(b, lane, lw_first(b, lane));
    }
    case SpvOpGroupNonUniformAll:
    case SpvOpSubgroupAllKHR:
        return all(r, spv_condition(r, r->in.count - 1));
    case SpvOpGroupNonUniformAny:
    case SpvOpSubgroupAnyKHR:
        return any(r, spv_condition(r, r->in.count - 1));
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpSubgroupAllEqualKHR:
        return all_equal(r, r->in.count - 1);
    case SpvNewOpGroupNonUniformQuadAnyKHR:
        return quad_any(r, spv_condition(r, 3));
    case SpvNewOpGroupNonUniformQuadAllKHR:
        return lw_not(b, quad_any(r, lw_not(b, spv_condition(r, 3))));
    case SpvOpGroupNonUniformInverseBallot: {
        lw_value lane = spv_lane(r);
        return bit_of(r, mask_operand(r, 4), lane);
    }
    case SpvOpGroupNonUniformBallotBitExtract:
        return bit_of(r, mask_operand(r, 4), spv_integer(r, 5));
    case SpvOpGroupNonUniformBallotBitCount:
        return count_bits(r);
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB:
        return find_bit(r, r->in.op == SpvOpGroupNonUniformBallotFindMSB);
    default:
        return nullptr;
    }
}

static uint32_t cluster_operand(spv_reader *r, uint32_t index)
{
    uint64_t size = spv_constant(r, index);
    if (size == 0 || size & (size - 1))
        spv_invalid(r, "a cluster's size must be a power of two");
    return (uint32_t)LW_MIN(size, subgroup_size(r));
}

/* The lane at `place`, modulo `size`, in this lane's cluster. */
static lw_value in_cluster(spv_reader *r, lw_value place, uint32_t size)
{
    lw_builder *b = r->b;
    if (size == subgroup_size(r))
        return place;
    lw_value first = lw_binary_imm(b, LW_OP_and, spv_lane(r), ~(size - 1));
    return lw_or(b, first, lw_binary_imm(b, LW_OP_and, place, size - 1));
}

/* Which lane a shuffle of any kind reads from. */
static lw_value source_lane(spv_reader *r)
{
    lw_builder *b = r->b;
    uint32_t op = r->in.op;
    lw_value lane = spv_lane(r);
    lw_value given =
        lw_resize(b, LW_I32, spv_integer(r, op == SpvOpSubgroupReadInvocationKHR ? 4 : 5), false);
    switch (op) {
    case SpvOpGroupNonUniformShuffleXor:
        return lw_xor(b, lane, given);
    case SpvOpGroupNonUniformShuffleUp:
        return lw_isub(b, lane, given);
    case SpvOpGroupNonUniformShuffleDown:
        return lw_iadd(b, lane, given);
    case SpvOpGroupNonUniformRotateKHR:
        return in_cluster(r, lw_iadd(b, lane, given),
                          r->in.count > 6 ? cluster_operand(r, 6) : subgroup_size(r));
    case SpvOpGroupNonUniformQuadBroadcast:
        return in_cluster(r, given, 4);
    case SpvOpGroupNonUniformQuadSwap:
        return lw_xor(b, lane, lw_binary_imm(b, LW_OP_iadd, given, 1));
    default:
        return given;
    }
}

/* Bools cross lanes as integers. */
static lw_value across(spv_reader *r, lw_op op, uint64_t imm, lw_value x, lw_value lane)
{
    lw_builder *b = r->b;
    subgroup_size(r);
    lw_value args[] = {lw_convert(b, LW_OP_zext, spv_stored_type(x->type), x), lane};
    lw_value y = lw_build(
        b, &(lw_instr){.op = op, .type = args[0]->type, .imm = imm, .args = args, .arg_count = lane ? 2 : 1});
    return x->type == LW_BOOL ? lw_binary_imm(b, LW_OP_ine, y, 0) : y;
}

static lw_value combine_lanes(spv_reader *r, lw_combine combine, unsigned i)
{
    uint32_t operation = spv_word(r, 4);
    bool is_float = combine >= LW_COMBINE_FADD && combine <= LW_COMBINE_FMAX;
    lw_value x = is_float ? spv_wide_component(r, 5, i) : spv_component(r, 5, i);
    if (operation == SpvGroupOperationInclusiveScan || operation == SpvGroupOperationExclusiveScan) {
        x = across(r, LW_OP_scan, combine | (operation == SpvGroupOperationExclusiveScan) << 8, x, nullptr);
    } else if (operation == SpvGroupOperationReduce || operation == SpvGroupOperationClusteredReduce) {
        uint32_t cluster =
            operation == SpvGroupOperationReduce ? 0 : cluster_operand(r, 6) % subgroup_size(r);
        x = cluster == 1 ? x : across(r, LW_OP_reduce, combine | cluster << 8, x, nullptr);
    } else {
        spv_unsupported(r, "the group operation %u is not supported", operation);
    }
    return is_float ? spv_narrow(r, r->in.result->type->scalar, x) : x;
}

static lw_value component(spv_reader *r, unsigned i)
{
    /* In the order of their opcodes. */
    static const lw_combine combines[] = {
        LW_COMBINE_IADD, LW_COMBINE_FADD, LW_COMBINE_IMUL, LW_COMBINE_FMUL, LW_COMBINE_SMIN, LW_COMBINE_UMIN,
        LW_COMBINE_FMIN, LW_COMBINE_SMAX, LW_COMBINE_UMAX, LW_COMBINE_FMAX, LW_COMBINE_AND,  LW_COMBINE_OR,
        LW_COMBINE_XOR,  LW_COMBINE_AND,  LW_COMBINE_OR,   LW_COMBINE_XOR,
    };
    static_assert(LW_COUNT(combines) == SpvOpGroupNonUniformLogicalXor - SpvOpGroupNonUniformIAdd + 1);
    uint32_t op = r->in.op;
    switch (op) {
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpSubgroupFirstInvocationKHR:
        return across(r, LW_OP_first, 0, spv_component(r, r->in.count - 1, i), nullptr);
    case SpvOpSubgroupReadInvocationKHR:
        return across(r, LW_OP_shuffle, 0, spv_component(r, 3, i), source_lane(r));
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformRotateKHR:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformQuadSwap:
        return across(r, LW_OP_shuffle, 0, spv_component(r, 4, i), source_lane(r));
    default:
        if (op < SpvOpGroupNonUniformIAdd || op > SpvOpGroupNonUniformLogicalXor)
            return nullptr;
        return combine_lanes(r, combines[op - SpvOpGroupNonUniformIAdd], i);
    }
}

bool spv_translate_subgroup(spv_reader *r)
{
    uint32_t op = r->in.op;
    bool has_scope = (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap) ||
                     op == SpvOpGroupNonUniformRotateKHR;
    if (has_scope && spv_constant(r, 3) != SpvScopeSubgroup)
        spv_invalid(r, "the scope must be the subgroup");
    if (op == SpvOpGroupNonUniformBallot || op == SpvOpSubgroupBallotKHR) {
        mask_to_words(r, ballot(r, spv_condition(r, r->in.count - 1)), spv_results(r, 4));
        return true;
    }
    lw_value scalar = scalar_result(r);
    if (scalar)
        spv_results(r, 1)[0] = scalar;
    return scalar || spv_each_component(r, component);
}
