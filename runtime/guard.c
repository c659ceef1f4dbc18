#include "runtime/guard.h"

#include "runtime/error.h"
#include "runtime/thread.h"

#include <fenv.h>

typedef struct call {
    lw_trap *trap;
    void (*body)(void *user);
    void *user;
} call;

static void *run(void *user)
{
    const call *c = user;
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    lw_try(c->trap, c->body, c->user);
    fesetenv(&environment);
    return nullptr;
}

lw_status lw_guarded(lw_trap *trap, void (*body)(void *user), void *user)
{
    call c = {trap, body, user};
    if (lw_stack_is_large()) {
        run(&c);
    } else {
        lw_thread thread = {0};
        int error = lw_thread_start(&thread, "lanewise-build", run, &c);
        if (error)
            return lw_thread_error(error);
        lw_thread_join(&thread);
    }
    return trap->status == LW_OK ? LW_OK : lw_error(trap->status, "%s", trap->message);
}
