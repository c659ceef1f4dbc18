/* A dispatch as a job for the pool. Its unit is a run of facts.group_step workgroups along x, row after row.
 */
#include "frontend/sites.h"
#include "runtime/context.h"
#include "runtime/debug/debug.h"
#include "runtime/error.h"
#include "runtime/fibers.h"
#include "runtime/float_state.h"
#include "runtime/launch.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

/* facts.cost is rough and often too low, so it is converted at a slow clock. */
static const float nanoseconds_per_cycle = 0.4F;

typedef struct dispatch {
    lw_job job;
    const lw_dispatch_params *params;
    const lw_kernel *kernel;
    lw_variant *variant;
    lw_launch *launch;
    lw_debug *debug;
    uint32_t step, units_per_row;
} dispatch;

/* It lies at the start of its thread's scratch memory, before the arena and the fibers' frames. */
typedef struct worker {
    alignas(LW_APART) lw_worker shared;
    const dispatch *dispatch;
    uint8_t *frames;
} worker;

static void serve_hook(lw_worker *shared, uint32_t index, uint64_t mask, uint64_t *values)
{
    const dispatch *d = ((worker *)shared)->dispatch;
    const lw_site *site = &d->variant->program.sites[index];
    if (site->kind == LW_SITE_IMPORT)
        lw_imports_call(d->kernel->imports, site->import, d->variant->facts.gang_width, mask, values);
    else if (!lw_debug_hook(d->debug, index, mask, values))
        atomic_store(d->launch->stop, LW_STOP_ABORTED);
}

static bool join(lw_shift *shift)
{
    const dispatch *d = (const dispatch *)shift->job;
    const lw_code_facts *facts = &d->variant->facts;
    size_t arena_bytes = lw_round_up(facts->arena_bytes, LW_APART);
    size_t bytes =
        arena_bytes + (facts->schedule == LW_SCHEDULE_FIBERS ? facts->gang_count * facts->fiber_bytes : 0);
    /* A shader that reads what it never wrote must not see the data of an earlier dispatch. */
    worker *w = shift->state = lw_scratch_zeroed(shift->scratch, sizeof *w + bytes);
    if (!w)
        return false;
    uint8_t *arena = (uint8_t *)(w + 1);
    w->shared = (lw_worker){.hook = serve_hook, .arena = arena};
    w->dispatch = d;
    w->frames = arena + arena_bytes;
    return true;
}

static bool is_stopped(const dispatch *d)
{
    return atomic_load_explicit(d->job.stop, memory_order_relaxed);
}

static void run_row(const dispatch *d, worker *w, uint32_t x, uint32_t x_end, uint32_t y, uint32_t z)
{
    const lw_variant *variant = d->variant;
    bool fibers = variant->facts.schedule == LW_SCHEDULE_FIBERS;
    for (uint32_t run; x < x_end && !is_stopped(d); x += run) {
        run = fibers ? 1 : LW_MIN(x_end - x, LW_MAX_RUN);
        if (fibers)
            lw_run_fibers(variant->entry, &variant->facts, d->launch, &w->shared, w->frames,
                          (uint32_t[]){x, y, z});
        else
            variant->entry(d->launch, &w->shared, x, x + run, y, z);
    }
}

static void run_units(lw_shift *shift, uint64_t begin, uint64_t end)
{
    const dispatch *d = (const dispatch *)shift->job;
    const uint32_t *groups = d->params->groups, *base = d->params->base_group;
    uint64_t row = begin / d->units_per_row, column = begin % d->units_per_row;
    uint32_t y = (uint32_t)(row % groups[1]), z = (uint32_t)(row / groups[1]);
    for (uint64_t left = end - begin; left && !is_stopped(d); column = 0) {
        uint64_t units = LW_MIN(left, d->units_per_row - column);
        uint32_t x = (uint32_t)(column * d->step),
                 x_end = (uint32_t)LW_MIN((column + units) * d->step, groups[0]);
        run_row(d, shift->state, base[0] + x, base[0] + x_end, base[1] + y, base[2] + z);
        left -= units;
        if (++y == groups[1]) {
            y = 0;
            z++;
        }
    }
}

static lw_status run_groups(dispatch *d, lw_station *station)
{
    const lw_code_facts *facts = &d->variant->facts;
    const uint32_t *groups = d->params->groups;
    if (!groups[0] || !groups[1] || !groups[2])
        return LW_OK;
    lw_float_state state = lw_float_enter();
    d->step = facts->polls ? 1 : LW_MIN(LW_MAX(facts->group_step, 1), groups[0]);
    d->units_per_row = (groups[0] - 1) / d->step + 1;
    d->job = (lw_job){
        .join = join,
        .run = run_units,
        .count = (uint64_t)d->units_per_row * groups[1] * groups[2],
        .stop = &station->stop,
        .pace = atomic_load_explicit(&d->variant->pace, memory_order_relaxed) * (float)d->step,
        .least_pace = ((float)facts->cost + 1) * (float)d->step * nanoseconds_per_cycle,
        .uneven = facts->open_ended || facts->polls || d->debug,
        .in_order = facts->polls,
        .alone = d->kernel->params.check || d->kernel->params.trace,
    };
    lw_status status = lw_pool_run(d->kernel->context->pool, &d->job, &station->arena);
    atomic_store_explicit(&d->variant->pace, d->job.pace / (float)d->step, memory_order_relaxed);
    lw_float_leave(state);
    return status;
}

static lw_status run_with_hooks(dispatch *d, lw_station *station, uint32_t *findings)
{
    const lw_context *context = d->kernel->context;
    d->debug = lw_debug_begin(&(lw_debug_params){
        .program = &d->variant->program,
        .launch = d->launch,
        .gang_width = d->variant->facts.gang_width,
        .trace = d->params->trace,
        .on_message = context->on_message,
        .user = context->user,
    });
    if (!d->debug)
        return lw_out_of_memory();
    /* The whole environment, since printf and the host's functions heed more of it than shaders do. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    lw_status status = run_groups(d, station);
    char message[LW_ERROR_BYTES];
    lw_status verdict =
        lw_debug_end(d->debug, status == LW_OK && station->stop == LW_RUNNING, findings, message);
    fesetenv(&environment);
    return verdict == LW_OK ? status : lw_error(verdict, "%s", message);
}

static lw_status run_at(lw_station *station, lw_kernel *kernel, const lw_dispatch_params *params,
                        lw_range call, lw_dispatch_report *report)
{
    dispatch d = {.params = params, .kernel = kernel};
    lw_status status = lw_launch_prepare(kernel, params, station, &d.launch, &d.variant);
    if (status != LW_OK)
        return status;
    d.launch->call = call;
    status = d.variant->program.site_count ? run_with_hooks(&d, station, &report->findings)
                                           : run_groups(&d, station);
    report->out_of_bounds = d.launch->out_of_bounds;
    if (status != LW_OK || station->stop == LW_RUNNING)
        return status;
    if (station->stop == LW_STOP_TIMED_OUT)
        return lw_error(LW_CANCELLED, "the dispatch ran past its timeout of %u ms", params->timeout_ms);
    return lw_error(LW_CANCELLED, "the dispatch was cancelled");
}

static lw_status run(lw_kernel *kernel, const lw_dispatch_params *params, lw_range call)
{
    lw_stations *stations = &kernel->context->stations;
    lw_dispatch_report report = {0};
    lw_station *station;
    lw_status status = lw_station_take(stations, params->timeout_ms, &station);
    if (status == LW_OK) {
        status = run_at(station, kernel, params, call, &report);
        lw_station_release(stations, station);
    }
    if (params->report)
        *params->report = report;
    return status;
}

lw_status lw_dispatch(lw_kernel *kernel, const lw_dispatch_params *params)
{
    if (!kernel || !params)
        return lw_error(LW_INVALID, "a dispatch needs a kernel and parameters");
    if (kernel->reflection.function)
        return lw_error(LW_INVALID, "the kernel was made from a function; use lw_call");
    return run(kernel, params, (lw_range){0});
}

lw_status lw_call(lw_kernel *kernel, const void *const *args, void *result, const lw_dispatch_params *params)
{
    const lw_signature *signature = kernel ? kernel->reflection.function : nullptr;
    if (!signature)
        return lw_error(LW_INVALID, "the kernel was not made from a function");
    for (uint32_t i = 0; i < signature->param_count; i++)
        if (!args || !args[i])
            return lw_error(LW_INVALID, "argument %u of %s is missing", i, signature->name);

    const lw_program *program = &kernel->base->program;
    uint8_t *block = calloc(program->call_bytes + 1, 1);
    if (!block)
        return lw_out_of_memory();
    for (uint32_t i = 0; i < signature->param_count; i++)
        memcpy(block + program->call_offsets[i], args[i], signature->params[i]->size);

    lw_dispatch_params once = params ? *params : (lw_dispatch_params){0};
    for (int axis = 0; axis < 3; axis++)
        once.groups[axis] = 1;
    lw_status status = run(kernel, &once, (lw_range){block, program->call_bytes});
    if (status == LW_OK && result && signature->result)
        memcpy(result, block + program->call_offsets[signature->param_count], signature->result->size);
    free(block);
    return status;
}
