#include "runtime/context.h"

#include "codegen/unload.h"
#include "runtime/cache/cache.h"
#include "runtime/error.h"
#include "runtime/float_state.h"
#include "runtime/machine.h"

#include <stdlib.h>
#include <string.h>

static _Atomic size_t live_contexts;

/* Vulkan's loader loads and unloads a driver again and again. With a context left, this is rather the end of
 * the process, and other threads may still be compiling. The priority puts it after LLVM's own destructors.
 */
[[gnu::destructor(101)]] static void unload(void)
{
    if (!live_contexts)
        lw_unload_llvm();
}

const char *lw_version(void)
{
    return LW_VERSION;
}

static lw_status choose_threads(uint32_t wanted, uint32_t *threads)
{
    const char *text = wanted ? nullptr : lw_setting("LANEWISE_THREADS");
    char *rest = "";
    unsigned long count = wanted ? wanted : text ? strtoul(text, &rest, 10) : lw_usable_cores();
    *threads = (uint32_t)count;
    if (!*rest && count >= 1 && count <= LW_MAX_THREADS)
        return LW_OK;
    if (text)
        return lw_error(LW_INVALID, "LANEWISE_THREADS is \"%s\", not a number from 1 to %d", text,
                        LW_MAX_THREADS);
    return lw_error(LW_INVALID, "%lu threads are more than the limit of %d", count, LW_MAX_THREADS);
}

static lw_status set_up(lw_context *context, const lw_context_params *params)
{
    lw_context_info *info = &context->info;
    lw_status status =
        lw_detect_target(params->cpu ? params->cpu : lw_setting("LANEWISE_CPU"), &context->target);
    if (status == LW_OK)
        status = choose_threads(params->threads, &info->threads);
    if (status != LW_OK)
        return status;
    if (!lw_read_build_id(info->build_id))
        return lw_error(LW_INTERNAL, "Lanewise was linked without a build id");

    context->check = lw_switch("LANEWISE_CHECK", false);
    context->on_message = params->on_message;
    context->user = params->user;
    info->cache_dir = context->cache_folder = lw_folder_choose(params);
    info->cpu = lw_isa_name(context->target.isa);
    info->vector_lanes = lw_isa_lanes(context->target.isa);
    info->llvm_version = lw_llvm_version();
    context->pool = lw_pool_create(info->threads);
    return context->pool ? LW_OK : lw_out_of_memory();
}

lw_status lw_context_create(const lw_context_params *params, lw_context **out)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return lw_out_of_memory();
    live_contexts++;
    lw_status status = set_up(*out, params ? params : &(lw_context_params){0});
    if (status != LW_OK)
        lw_context_destroy(out);
    return status;
}

void lw_context_destroy(lw_context **context)
{
    if (!*context)
        return;
    lw_pool_destroy((*context)->pool);
    lw_stations_free(&(*context)->stations);
    lw_addresses_free(&(*context)->addresses);
    free((*context)->cache_folder);
    free(*context);
    *context = nullptr;
    live_contexts--;
}

const lw_context_info *lw_context_describe(const lw_context *context)
{
    return &context->info;
}

void lw_cancel(lw_context *context)
{
    lw_stations_cancel(&context->stations);
}

typedef struct task_job {
    lw_job job;
    void (*task)(void *user, uint64_t index);
    void *user;
} task_job;

static void run_tasks(lw_shift *shift, uint64_t begin, uint64_t end)
{
    const task_job *tasks = (const task_job *)shift->job;
    for (uint64_t index = begin; index < end; index++)
        tasks->task(tasks->user, index);
}

void lw_parallel_for(lw_context *context, uint64_t count, void (*task)(void *user, uint64_t index),
                     void *user)
{
    static const _Atomic uint32_t never;
    task_job tasks = {
        .job = {.run = run_tasks,
                .count = count,
                .stop = &never,
                .least_pace = 1,
                .uneven = true,
                .best_effort = true},
        .task = task,
        .user = user,
    };
    lw_float_state state = lw_float_enter();
    lw_pool_run(context->pool, &tasks.job, nullptr);
    lw_float_leave(state);
}
