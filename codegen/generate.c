/* The order of codegen's steps. */
#include "codegen/backend.h"
#include "frontend/passes/passes.h"

/* Merging pays where it saves a check or a transposition. An access that needs neither is better left where
 * its value is used. */
static const bool *worth_merging(const lw_func *fn, const lw_shapes *shapes, unsigned lanes)
{
    bool *worthwhile = LW_NEW(fn->arena, bool, fn->id_count);
    lw_walk (in, fn->body) {
        if (!lw_is_memory(in) || in->access.space == LW_SPACE_PRIVATE)
            continue;
        const lw_shape *shape = shapes->values[in->args[LW_ARG_OFFSET]->id];
        int64_t step = shape ? shape->delta[1] - shape->delta[0] : 0;
        bool direct = shape && (step == 0 || step == lw_bytes(lw_component_type(in)));
        for (unsigned lane = 1; lane < lanes && direct; lane++)
            direct = shape->leader[lane] == 0 && shape->delta[lane] == shape->delta[lane - 1] + step;
        worthwhile[in->id] = !direct || !shapes->ranges.in_bounds[in->id];
    }
    return worthwhile;
}

static lw_func *merge_accesses(const lw_plan *plan, lw_func *fn)
{
    lw_shapes shapes = lw_find_shapes(fn, plan->width, LW_SHAPES_GANG);
    return lw_merge_accesses(fn, worth_merging(fn, &shapes, plan->vector_lanes));
}

static lw_func *finish(const lw_request *request, const lw_func *before, lw_func *after, const char *name)
{
    if (after == before)
        return after;
    lw_finish_stage(request, after, name);
    return lw_tidy(request, after);
}

static lw_func *run(const lw_plan *plan, lw_func *fn, lw_func *(*pass)(const lw_plan *, lw_func *),
                    const char *name)
{
    return lw_pass_enabled(plan->request, name) ? finish(plan->request, fn, pass(plan, fn), name) : fn;
}

static lw_func *tune(lw_plan *plan, lw_func *fn, lw_mark start)
{
    const lw_request *request = plan->request;
    fn = lw_compact(lw_tidy(request, lw_run_pass(request, fn, lw_use_ranges)), start);
    lw_func *spread = run(plan, fn, lw_spread_gangs, "spread");
    plan->side_by_side = spread != fn;
    fn = lw_compact(lw_run_pass(request, spread, lw_hoist), start);
    fn = run(plan, fn, lw_tally_privately, "tally");
    fn = run(plan, fn, lw_resume_uniformly, "resume");
    fn = lw_compact(run(plan, fn, lw_batch_trips, "batch"), start);
    fn = lw_compact(run(plan, fn, lw_version_interior, "interior"), start);
    fn = run(plan, fn, merge_accesses, "merge");
    fn = lw_compact(run(plan, fn, lw_serve_buffers_in_turn, "waterfall"), start);
    fn = lw_run_pass(request, fn, lw_hoist);
    return lw_compact(lw_run_pass(request, fn, lw_remove_dead), start);
}

static uint32_t group_step(const lw_plan *plan, const lw_func *fn)
{
    uint32_t row = fn->group_size[0];
    return plan->along_x ? plan->width / LW_MIN(plan->width, row & -row) : 1;
}

void lw_generate(const lw_request *request, lw_func *fn, lw_code *out)
{
    const lw_kernel_params *params = request->params;
    lw_mark start = lw_arena_mark(fn->arena);
    if (lw_pass_enabled(request, "choices"))
        fn = finish(request, fn, lw_choose_elements(fn), "choices");
    fn = lw_zero_shared(fn);
    if (lw_pass_enabled(request, "fuse"))
        fn = lw_enclose_tails(fn);
    if (lw_pass_enabled(request, "fuse") && lw_pass_enabled(request, "swap"))
        fn = finish(request, fn, lw_swap_loops(fn), "swap");
    lw_plan plan = lw_make_plan(request, fn);
    fn = lw_schedule_gangs(&plan, fn);
    lw_finish_stage(request, fn, "schedule");
    fn = tune(&plan, fn, start);
    lw_shapes shapes = lw_find_shapes(fn, plan.width, params->plain ? LW_SHAPES_PLAIN : LW_SHAPES_GANG);
    if (params->on_dump)
        params->on_dump(params->user, "shapes", lw_print_shapes(fn, &shapes));
    *out = (lw_code){.facts = {.schedule = plan.schedule,
                               .gang_width = plan.width,
                               .gang_count = plan.gang_count,
                               .group_step = group_step(&plan, fn),
                               .polls = plan.polls,
                               .cost = (uint32_t)LW_MIN(plan.cost, UINT32_MAX),
                               .open_ended = plan.open_ended}};
    lw_compile_with_llvm(&plan, fn, &shapes, out);
}
