/* Hands each hook to the part that serves it. */
#include "runtime/debug/findings.h"

#include <stdlib.h>
#include <string.h>

typedef struct hook_job {
    lw_debug *debug;
    lw_hook_call call;
} hook_job;

lw_debug *lw_debug_begin(const lw_debug_params *params)
{
    lw_debug *debug = calloc(1, sizeof *debug);
    if (!debug)
        return nullptr;
    debug->params = *params;
    debug->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    debug->arena.trap = &debug->trap;
    debug->line.arena = &debug->arena;
    return debug;
}

static void attempt(lw_debug *debug, void (*body)(void *), void *user)
{
    if (lw_try(&debug->trap, body, user) == LW_OK || debug->status != LW_OK)
        return;
    /* The arena's own words are about compiling. */
    debug->status = LW_OUT_OF_MEMORY;
    strcpy(debug->message, "out of memory while checking, tracing or printing");
}

static void serve(void *user)
{
    hook_job *job = user;
    const lw_site *site = job->call.site;
    const lw_probe *probe = site->payload;
    if (site->kind == LW_SITE_PRINT)
        lw_record_prints(job->debug, &job->call);
    else if (site->kind == LW_SITE_ABORT || site->kind == LW_SITE_UNREACHABLE)
        lw_record_abort(job->debug, &job->call);
    else if (site->kind == LW_SITE_INSTRUMENT && probe->kind == LW_PROBE_TRACE)
        lw_trace(job->debug, &job->call);
    else if (job->debug->status == LW_OK)
        lw_check(job->debug, &job->call);
}

bool lw_debug_hook(lw_debug *debug, uint32_t site, uint64_t mask, const uint64_t *values)
{
    if (!mask)
        return true;
    hook_job job = {debug,
                    {site, &debug->params.program->sites[site], mask, values, debug->params.gang_width}};
    bool threaded = job.call.site->kind != LW_SITE_INSTRUMENT;
    if (threaded)
        pthread_mutex_lock(&debug->lock);
    attempt(debug, serve, &job);
    bool go_on = debug->status == LW_OK;
    if (threaded)
        pthread_mutex_unlock(&debug->lock);
    return go_on;
}

static void finish_checking(void *debug)
{
    lw_check_finish(debug);
}

static void deliver(void *debug)
{
    lw_deliver_prints(debug);
    lw_deliver_findings(debug);
}

lw_status lw_debug_end(lw_debug *debug, bool finished, uint32_t *findings, char message[LW_ERROR_BYTES])
{
    if (finished && debug->status == LW_OK)
        attempt(debug, finish_checking, debug);
    lw_check_free(debug);
    attempt(debug, deliver, debug);

    lw_status status = debug->status;
    if (status != LW_OK)
        memcpy(message, debug->message, LW_ERROR_BYTES);
    *findings = lw_count_findings(debug);
    lw_arena_free(&debug->arena);
    pthread_mutex_destroy(&debug->lock);
    free(debug);
    return status;
}
