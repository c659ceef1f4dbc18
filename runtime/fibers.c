/* Gangs that poll take turns. A barrier opens once no gang polls, since every gang has then either arrived or
 * finished. Frames own nothing, so a stopped workgroup is simply left. */
#include "runtime/fibers.h"

#include <sched.h>
#include <string.h>

enum { POLLS_PER_YIELD = 2048 };

static void resume(void *frame)
{
    lw_resume_fn *function;
    memcpy(&function, frame, sizeof function);
    function(frame);
}

void lw_run_fibers(lw_entry_fn *entry, const lw_code_facts *facts, lw_launch *launch, lw_worker *worker,
                   uint8_t *frames, const uint32_t group[3])
{
    uint8_t waits[LW_MAX_INVOCATIONS]; /* the gangs of a narrow workgroup may be far from full */
    uint32_t waiting[LW_WAIT_POLL + 1] = {0};
    for (uint32_t gang = 0; gang < facts->gang_count; gang++) {
        worker->fiber = frames + gang * facts->fiber_bytes;
        entry(launch, worker, group[0], gang, group[1], group[2]);
        waiting[waits[gang] = (uint8_t)worker->wait]++;
    }

    uint32_t polls = 0;
    while (waiting[LW_WAIT_DONE] < facts->gang_count &&
           !atomic_load_explicit(launch->stop, memory_order_relaxed)) {
        lw_wait released = waiting[LW_WAIT_POLL] ? LW_WAIT_POLL : LW_WAIT_BARRIER;
        polls = released == LW_WAIT_POLL ? polls + waiting[LW_WAIT_POLL] : 0;
        if (polls >= POLLS_PER_YIELD) {
            /* The workgroup that they wait for may be on a thread that needs this core. */
            sched_yield();
            polls = 0;
        }
        waiting[released] = 0;
        for (uint32_t gang = 0; gang < facts->gang_count; gang++) {
            if (waits[gang] == released) {
                resume(frames + gang * facts->fiber_bytes);
                waiting[waits[gang] = (uint8_t)worker->wait]++;
            }
        }
    }
}
