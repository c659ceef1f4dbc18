#include "runtime/thread.h"

#include "runtime/error.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    STACK_BYTES = 16 << 20,
    LARGE_STACK_BYTES = 7 << 20,
    TURNS_PER_CLOCK = 32,
    YIELD_AFTER_NS = 20000,
    SECOND = 1000000000,
};

/* Counts forks, as asking for the process id would take a system call. */
static uint32_t this_process = 1;

static void count_fork(void)
{
    this_process++;
}

[[gnu::constructor]] static void watch_forks(void)
{
    pthread_atfork(nullptr, nullptr, count_fork);
}

int lw_thread_start(lw_thread *thread, const char *name, void *(*body)(void *user), void *user)
{
    /* Faults stay unblocked, so that a host function that crashes reaches the host's own handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(&thread->handle, &attributes, body, user);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    pthread_attr_destroy(&attributes);
    if (error)
        return error;
    pthread_setname_np(thread->handle, name);
    thread->process = this_process;
    return 0;
}

bool lw_thread_is_running(const lw_thread *thread)
{
    return thread->process == this_process;
}

void lw_thread_join(lw_thread *thread)
{
    if (lw_thread_is_running(thread))
        pthread_join(thread->handle, nullptr);
    thread->process = 0;
}

lw_status lw_thread_error(int error)
{
    return lw_error(LW_OUT_OF_MEMORY, "cannot start a thread: %s", strerrordesc_np(error));
}

bool lw_stack_is_large(void)
{
    /* The main thread's stack grows on demand, and asking for its size is slow. */
    if (gettid() == getpid())
        return true;
    pthread_attr_t attributes;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &size);
        pthread_attr_destroy(&attributes);
    }
    return size >= LARGE_STACK_BYTES;
}

uint64_t lw_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void lw_sleep_on(_Atomic uint32_t *word, uint32_t value, uint64_t deadline)
{
    /* Only this form of the call takes an absolute time. */
    struct timespec until = {(time_t)(deadline / SECOND), (long)(deadline % SECOND)};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, deadline == LW_NEVER ? nullptr : &until,
            nullptr, FUTEX_BITSET_MATCH_ANY);
}

void lw_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

bool lw_spin(lw_spinner *spinner)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
    if (++spinner->turns % TURNS_PER_CLOCK)
        return true;
    uint64_t now = lw_now();
    if (!spinner->start)
        spinner->start = now;
    /* The awaited thread may need this very core. */
    if (now - spinner->start > YIELD_AFTER_NS)
        sched_yield();
    return now - spinner->start < LW_SPIN_NS;
}
