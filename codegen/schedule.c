/* Wraps the code of one invocation in the loops that run gangs. They are ordinary IR, so that what is
 * invariant is hoisted out of them, and the emitter need not know of workgroups at all. */
#include "codegen/schedule.h"

#include "frontend/abi.h"

lw_counted_loop lw_begin_counting(lw_builder *b, lw_value first, lw_value end, uint32_t step)
{
    if (lw_equals(first, 0) && lw_is_const(end) && end->imm <= step)
        return (lw_counted_loop){.counter = first};
    lw_instr *loop = lw_begin_loop(b, &first, 1);
    lw_value counter = loop->params[0];
    /* A test at the top lets the ranges bound the counter. */
    if (lw_is_const(end))
        lw_exit_if(b, lw_ule(b, end, counter), loop);
    return (lw_counted_loop){loop, counter, end, step};
}

void lw_end_counting(lw_builder *b, lw_counted_loop counted)
{
    if (!counted.loop)
        return;
    lw_value next = lw_binary_imm(b, LW_OP_iadd, counted.counter, counted.step);
    if (!lw_is_const(counted.end))
        lw_exit_if(b, lw_ule(b, counted.end, next), counted.loop);
    lw_repeat(b, &next, 1);
    lw_end(b, counted.loop);
}

static lw_value scaled(lw_builder *b, lw_value x, uint64_t factor, lw_value plus)
{
    return lw_iadd(b, lw_binary_imm(b, LW_OP_imul, x, factor), plus);
}

static void set_ids(lw_scheduler *s, lw_value x, lw_value row)
{
    lw_builder *b = &s->rw.b;
    const uint32_t *size = b->fn->group_size;
    lw_value zero = lw_i32(b, 0);
    s->local[0] = size[0] == 1 ? zero : x;
    s->local[1] = size[2] == 1 ? (size[1] == 1 ? zero : row) : lw_binary_imm(b, LW_OP_urem, row, size[1]);
    s->local[2] = size[2] == 1 ? zero : lw_binary_imm(b, LW_OP_udiv, row, size[1]);
    s->local_index = scaled(b, size[1] * size[2] == 1 ? zero : row, size[0], s->local[0]);
    for (unsigned axis = 0; axis < 3; axis++)
        s->global[axis] = scaled(b, s->group[axis], size[axis], s->local[axis]);
}

void lw_enter_gang(lw_scheduler *s, lw_value gang)
{
    lw_builder *b = &s->rw.b;
    const lw_plan *plan = s->plan;
    const uint32_t *size = b->fn->group_size;
    unsigned width = plan->width, rows = size[1] * size[2],
             row_lanes = plan->row_lanes ? plan->row_lanes : size[0];
    lw_value lane = lw_input(b, LW_OP_lane, 0), index = scaled(b, gang, width, lane), x, row;
    if (rows == 1) {
        x = index;
        row = lw_i32(b, 0);
    } else if (row_lanes % width == 0) {
        x = scaled(b, lw_binary_imm(b, LW_OP_urem, gang, row_lanes / width), width, lane);
        row = lw_binary_imm(b, LW_OP_udiv, gang, row_lanes / width);
    } else if (width % row_lanes == 0) {
        x = lw_binary_imm(b, LW_OP_urem, lane, row_lanes);
        row = scaled(b, gang, width / row_lanes, lw_binary_imm(b, LW_OP_udiv, lane, row_lanes));
    } else {
        x = lw_binary_imm(b, LW_OP_urem, index, row_lanes);
        row = lw_binary_imm(b, LW_OP_udiv, index, row_lanes);
    }
    set_ids(s, x, row);
    if (row_lanes == size[0])
        s->local_index = index;
    s->gang = gang;
    s->present = row_lanes == size[0] ? lw_const(b, LW_BOOL, 1) : lw_binary_imm(b, LW_OP_ult, x, size[0]);
    if (rows > 1 && row_lanes * rows % width)
        s->present = lw_and(b, s->present, lw_binary_imm(b, LW_OP_ult, row, rows));
}

/* Component c of lane l lies at (offset of c) * width + l * size, so that a gang's access at one offset is
 * consecutive. Gangs that take turns have an area each. */
static void visit_private(lw_scheduler *s, const lw_instr *in)
{
    lw_builder *b = &s->rw.b;
    lw_value *args = lw_mapped_args(&s->rw, in), offset = args[LW_ARG_OFFSET];
    unsigned width = s->plan->width, size = lw_bytes(lw_component_type(in));
    lw_value lane = lw_convert(b, LW_OP_zext, LW_I64, lw_input(b, LW_OP_lane, 0));
    lw_value limit = lw_binary_imm(b, LW_OP_imul, args[LW_ARG_LIMIT], width);
    lw_value gang = s->plan->schedule == LW_SCHEDULE_FLAT ? lw_i32(b, 0) : s->gang;
    lw_pointer at = {
        lw_iadd(b, args[LW_ARG_BASE], lw_imul(b, lw_convert(b, LW_OP_zext, LW_I64, gang), limit)), limit,
        nullptr};
    for (unsigned i = 0; i < lw_components(in); i++) {
        at.offset = scaled(b, offset, width, scaled(b, lane, size, lw_i64(b, (uint64_t)i * size * width)));
        lw_copy_component(&s->rw, in, args, i, at);
    }
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    lw_scheduler *s = rw->user;
    bool fibers = s->plan->schedule == LW_SCHEDULE_FIBERS;
    if (fibers && in->op == LW_OP_repeat && s->plan->polling[in->region->owner->id])
        lw_input(&rw->b, LW_OP_yield, LW_WAIT_POLL);
    if (in->op == LW_OP_group_id)
        rw->map[in->id] = s->group[in->imm];
    else if (in->op == LW_OP_local_id)
        rw->map[in->id] = s->local[in->imm];
    else if (in->op == LW_OP_global_id)
        rw->map[in->id] = s->global[in->imm];
    else if (in->op == LW_OP_local_index)
        rw->map[in->id] = s->local_index;
    else if (lw_is_memory(in) && in->access.space == LW_SPACE_PRIVATE)
        visit_private(s, in);
    else
        lw_copy_instr(rw, in);
    if (fibers && lw_is_group_barrier(in))
        lw_input(&rw->b, LW_OP_yield, LW_WAIT_BARRIER);
}

static void run_invocations(lw_scheduler *s)
{
    lw_builder *b = &s->rw.b;
    lw_instr *branch = lw_equals(s->present, 1) ? lw_begin_block(b) : lw_begin_if(b, s->present);
    s->rw.map[s->rw.old->body->id] = branch;
    lw_visit_range(&s->rw, s->rw.old->body->body[0]->first, nullptr);
    b->loc = nullptr;
    lw_end(b, branch);
}

/* Nothing ties invocations to their workgroups, so gangs follow the rows of the whole dispatch: x is then
 * consecutive and y uniform, however small or narrow the workgroup. */
static void run_along_x(lw_scheduler *s)
{
    lw_builder *b = &s->rw.b;
    const uint32_t *size = b->fn->group_size;
    unsigned width = s->plan->width;
    lw_value first = lw_input(b, LW_OP_argument, LW_ARGUMENT_X), zero = lw_i32(b, 0),
             lane = lw_input(b, LW_OP_lane, 0);
    lw_value length = lw_binary_imm(
        b, LW_OP_imul, lw_isub(b, lw_input(b, LW_OP_argument, LW_ARGUMENT_X_END), first), size[0]);
    lw_value ends[2] = {lw_i32(b, size[1] * size[2]), length};
    lw_counted_loop loops[2];
    for (unsigned i = 0; i < 2; i++) {
        unsigned which = i ^ s->plan->rows_inside;
        loops[which] = lw_begin_counting(b, zero, ends[which], which ? width : 1);
    }
    bool within_group = size[0] % width == 0;
    lw_value start = loops[1].counter, along = lw_iadd(b, start, lane);
    lw_value x = lw_binary_imm(b, LW_OP_urem, within_group ? start : along, size[0]);
    s->group[0] = lw_iadd(b, first, lw_binary_imm(b, LW_OP_udiv, within_group ? start : along, size[0]));
    set_ids(s, within_group ? lw_iadd(b, x, lane) : x, loops[0].counter);
    s->global[0] = lw_iadd(b, scaled(b, first, size[0], start), lane);
    s->present = within_group ? lw_const(b, LW_BOOL, 1) : lw_slt(b, lane, lw_isub(b, length, start));
    run_invocations(s);
    lw_end_counting(b, loops[!s->plan->rows_inside]);
    lw_end_counting(b, loops[s->plan->rows_inside]);
}

static void run_by_groups(lw_scheduler *s)
{
    lw_builder *b = &s->rw.b;
    lw_value first = s->group[0], zero = lw_i32(b, 0);
    lw_value count =
        s->plan->one_group ? lw_i32(b, 1) : lw_isub(b, lw_input(b, LW_OP_argument, LW_ARGUMENT_X_END), first);
    lw_counted_loop groups = lw_begin_counting(b, zero, count, 1);
    s->group[0] = lw_iadd(b, first, groups.counter);
    if (s->plan->schedule == LW_SCHEDULE_FUSED && s->plan->gang_count > 1) {
        lw_fuse_barriers(s);
    } else {
        lw_counted_loop gangs = lw_begin_counting(b, zero, lw_i32(b, s->plan->gang_count), 1);
        lw_enter_gang(s, gangs.counter);
        run_invocations(s);
        lw_end_counting(b, gangs);
    }
    lw_end_counting(b, groups);
}

lw_func *lw_schedule_gangs(const lw_plan *plan, const lw_func *fn)
{
    lw_scheduler s = {.rw = lw_begin_rewrite(fn, visit, &s), .plan = plan};
    lw_builder *b = &s.rw.b;
    b->fn->gang_width = plan->width;
    s.group[0] = lw_input(b, LW_OP_argument, LW_ARGUMENT_X);
    s.group[1] = lw_input(b, LW_OP_argument, LW_ARGUMENT_Y);
    s.group[2] = lw_input(b, LW_OP_argument, LW_ARGUMENT_Z);
    if (plan->schedule == LW_SCHEDULE_FIBERS) {
        /* The minimum changes nothing, but tells the ranges. */
        lw_enter_gang(&s, lw_binary_imm(b, LW_OP_umin, lw_input(b, LW_OP_argument, LW_ARGUMENT_X_END),
                                        plan->gang_count - 1));
        run_invocations(&s);
    } else if (plan->along_x) {
        run_along_x(&s);
    } else {
        run_by_groups(&s);
    }
    return lw_end_func(b);
}
