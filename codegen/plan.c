/* Chooses the schedule and the gang width. */
#include "codegen/plan.h"

#include "codegen/shapes.h"
#include "frontend/analysis/trips.h"
#include "frontend/passes/passes.h"

enum { LARGE_KERNEL = 2000 };

typedef struct survey {
    bool barriers, shared, polls, open_ended, rows_share;
    bool chained; /* the loop that carries most has too few independent instructions to hide their latency */
    bool texels;  /* it has accesses whose range depends on a coordinate, as those to images do */

    unsigned size;
    unsigned quotients; /* of a varying value and a uniform one */
    unsigned carried;   /* the most varying values that a loop without barriers carries or reads */
} survey;

static unsigned varying_in_loop(const lw_shapes *shapes, const lw_instr *loop, uint32_t *counted)
{
    unsigned count = 0;
    for (unsigned i = 0; i < loop->arg_count; i++)
        count += !lw_is_uniform(shapes, loop->params[i]);
    lw_walk (in, loop) {
        if (lw_is_group_barrier(in) || in->op == LW_OP_loop)
            return 0;
        for (unsigned i = 0; i < in->arg_count && lw_has(in, LW_PURE); i++) {
            const lw_instr *arg = in->args[i];
            if (counted[arg->id] != loop->id && lw_is_float(arg->type) && !lw_is_uniform(shapes, arg) &&
                !lw_inside(arg, loop)) {
                counted[arg->id] = loop->id;
                count++;
            }
        }
    }
    return LW_MAX(count, 1);
}

static bool is_chained(const lw_shapes *shapes, const lw_instr *loop, unsigned *depths)
{
    unsigned count = 0, deepest = 0;
    lw_walk (in, loop) {
        if (!lw_has(in, LW_PURE) || !lw_is_float(in->type) || lw_is_uniform(shapes, in))
            continue;
        for (unsigned i = 0; i < in->arg_count; i++)
            depths[in->id] = LW_MAX(depths[in->id], depths[in->args[i]->id] + 1);
        deepest = LW_MAX(deepest, depths[in->id]);
        count++;
    }
    return count < 4 * deepest;
}

static bool is_x(const lw_instr *value, unsigned depth)
{
    if (value->op == LW_OP_iadd && depth)
        return is_x(value->args[0], depth - 1) || is_x(value->args[1], depth - 1);
    return (value->op == LW_OP_global_id || value->op == LW_OP_local_id) && value->imm == 0;
}

/* As in `x * height + y`, where the next row's invocation uses the same cache line. */
static bool strides_by_x(const lw_instr *in)
{
    return in->op == LW_OP_imul && (is_x(in->args[0], 3) || is_x(in->args[1], 3)) &&
           !(lw_is_const(in->args[1]) && in->args[1]->imm < 64);
}

static survey take_survey(const lw_func *fn, const bool *polling)
{
    survey s = {0};
    lw_shapes shapes = lw_find_shapes(fn, LW_MIN_SUBGROUP_SIZE, LW_SHAPES_WORKGROUP);
    uint32_t *counted = LW_NEW(fn->arena, uint32_t, fn->id_count);
    unsigned *depths = LW_NEW(fn->arena, unsigned, fn->id_count);
    lw_walk (in, fn->body) {
        s.barriers |= lw_is_group_barrier(in);
        s.shared |= lw_is_memory(in) && in->access.space == LW_SPACE_SHARED;
        s.texels |= lw_is_memory(in) && in->args[LW_ARG_LIMIT]->op == LW_OP_select;
        if (lw_is_memory(in))
            s.size += 2 + 4 * lw_components(in);
        else if (in->type != LW_VOID)
            s.size += !lw_is_uniform(&shapes, in) && in->type != LW_I64;
        s.rows_share |= strides_by_x(in);
        s.quotients += (in->op == LW_OP_udiv || in->op == LW_OP_sdiv) && !lw_is_const(in->args[1]) &&
                       lw_is_uniform(&shapes, in->args[1]) && !lw_is_uniform(&shapes, in);
        if (in->op != LW_OP_loop)
            continue;
        s.polls |= polling[in->id];
        s.open_ended |= !lw_count_trips(in);
        unsigned carried = varying_in_loop(&shapes, in, counted);
        if (carried > s.carried)
            s.chained = is_chained(&shapes, in, depths);
        s.carried = LW_MAX(s.carried, carried);
        lw_walk (inner, in)
            s.rows_share |= inner->op == LW_OP_load;
    }
    return s;
}

static uint64_t estimate(const lw_region *region)
{
    uint64_t cost = 0;
    lw_foreach (in, region) {
        cost += lw_is_memory(in) ? 2 * lw_components(in) : lw_has(in, LW_COSTLY) ? 8 : 1;
        unsigned trips = in->op == LW_OP_loop ? lw_count_trips(in) : 1;
        for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++)
            cost += estimate(in->body[arm]) * LW_MAX(trips, 1);
    }
    return LW_MIN(cost, UINT32_MAX);
}

/* More vectors in a gang hide a loop's latency and spread the scalar work. That outweighs spilling registers
 * while the spills stay in the first-level cache, but each vector adds to the compile time. */
static unsigned choose_vectors(const survey *s, unsigned lanes)
{
    /* A flat index is being taken apart into a tensor's, whose innermost axis may well be short. */
    if (s->quotients > 1)
        return LW_MAX(16 / lanes, 1);
    unsigned scale = lanes < 16 ? 3 : 1;
    if (s->size <= 150 * scale && s->carried <= 7 * scale)
        return 4;
    return s->size <= 1500 && (s->chained || s->carried <= 24 * scale) ? 2 : 1;
}

lw_plan lw_make_plan(const lw_request *request, const lw_func *fn)
{
    static const unsigned isa_lanes[] = {
        [LW_ISA_X86_64_V2] = 4, [LW_ISA_X86_64_V3] = 8, [LW_ISA_X86_64_V4] = 16, [LW_ISA_AARCH64] = 4};
    const lw_kernel_params *params = request->params;
    const uint32_t *size = fn->group_size;
    unsigned lanes = isa_lanes[request->target.isa], rows = size[1] * size[2], total = size[0] * rows;
    const bool *polling = lw_find_polling_loops(fn);
    survey s = take_survey(fn, polling);

    lw_plan plan = {.request = request, .polling = polling, .polls = s.polls, .open_ended = s.open_ended};
    plan.along_x = !params->plain && !s.barriers && !s.shared && !s.polls && !fn->uses_subgroups &&
                   (size[0] >= 4 || total < lanes || s.texels);
    plan.rows_inside = s.rows_share;
    unsigned padded_row = lw_power_of_two_from(size[0]);
    plan.width = params->plain ? lanes : lanes * choose_vectors(&s, lanes);
    if (!plan.along_x)
        plan.width =
            LW_MIN(plan.width, LW_MAX(lw_power_of_two_from(padded_row * rows), LW_MIN_SUBGROUP_SIZE));
    if (fn->uses_subgroups)
        plan.width = fn->subgroup_size;
    else if (params->gang_width)
        plan.width = params->gang_width;
    plan.vector_lanes = LW_MIN(lanes, plan.width);

    /* Whole rows in a gang, or whole gangs in a row, keep x consecutive and y uniform along them. */
    unsigned row_lanes = size[0] < plan.width ? padded_row : (unsigned)lw_round_up(size[0], plan.width);
    if (rows == 1)
        row_lanes = (unsigned)lw_round_up(size[0], plan.width);
    if (rows == 1 || row_lanes == size[0] || !(fn->uses_subgroups || params->plain))
        plan.row_lanes = row_lanes;
    plan.gang_count = ((plan.row_lanes ? plan.row_lanes * rows : total) + plan.width - 1) / plan.width;

    bool waits = s.barriers && plan.gang_count > 1;
    plan.schedule = s.polls || (waits && !lw_pass_enabled(request, "fuse")) ? LW_SCHEDULE_FIBERS
                    : s.barriers                                            ? LW_SCHEDULE_FUSED
                                                                            : LW_SCHEDULE_FLAT;
    /* LLVM would hoist every constant out of a loop over workgroups, and take quadratic time over them. */
    plan.one_group = !plan.along_x && plan.schedule != LW_SCHEDULE_FIBERS && fn->id_count > LARGE_KERNEL;
    uint64_t invocations = plan.along_x ? total : plan.gang_count * plan.width;
    plan.cost = LW_MAX(1, estimate(fn->body->body[0]) * invocations / plan.vector_lanes / 3);
    return plan;
}
