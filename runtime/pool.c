/* A job starts on the thread that brought it, and is opened to the workers once it is known or seen to be
 * long.
 *
 * The workers serve one job at a time. A second caller works alone, and asks again between its chunks.
 * An open job gives each seat the same part of its units every time, so that a chain of dispatches finds its
 * data in the same core's cache. The caller finishes whatever nobody else took, and then waits only for the
 * workers that are inside: one that sleeps, or has lost its core, holds nobody up. */
#include "runtime/pool.h"

#include "frontend/arena.h"
#include "runtime/error.h"
#include "runtime/ranges.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

/* Times in nanoseconds. */
enum {
    TRIVIAL_NS = 100,          /* not worth reading the clock for */
    SEAT_NS = 1500,            /* the least work that pays for one more spinning thread */
    WAKE_NS = 30000,           /* the least that pays for waking a sleeping one, for a single job */
    SHORTEST_CHUNK_NS = 1000,  /* hides the cost of taking a chunk */
    LONGEST_CHUNK_NS = 200000, /* bounds the time until a stop is seen */
};

enum {
    WAKE_FANOUT = 4, /* each thread wakes this many, so that the caller's cost does not grow with the cores */
    GATE_SEATS = 0xffff,
};

enum presence { OUTSIDE, INSIDE, INSIDE_AND_AWAITED };

typedef struct seat {
    alignas(LW_APART) lw_shared_span span;
    _Atomic uint32_t presence;
    alignas(LW_APART) _Atomic uint32_t asleep;
    lw_pool *pool;
    lw_thread thread;
    lw_scratch scratch;
} seat;

/* An open job. Spans count blocks of `scale` units, which is 1 unless the units outnumber 32 bits. */
typedef struct plan {
    lw_job *job;
    uint64_t first, scale;
    uint32_t seats;
    uint32_t least, most; /* blocks in a chunk */
} plan;

struct lw_pool {
    /* The number of the latest job and, in the bits of GATE_SEATS, how many seats it has; 0 once it closed.
     */
    alignas(LW_APART) _Atomic uint64_t gate;
    plan plan;
    _Atomic bool quit;
    alignas(LW_APART) _Atomic uint64_t next_in_order;
    alignas(LW_APART) _Atomic bool taken;
    _Atomic uint64_t last_wanted; /* when a job that was worth sharing last ended */
    uint32_t threads;
    seat seats[];
};

static bool is_stopped(const lw_job *job)
{
    return atomic_load_explicit(job->stop, memory_order_relaxed);
}

static uint64_t units_in(float nanoseconds, float pace, uint64_t most)
{
    float units = nanoseconds / pace;
    return units < 1 ? 1 : units < (float)most ? (uint64_t)units : most;
}

/* ---- Inside an open job ---- */

static bool steal(lw_pool *pool, uint32_t thief)
{
    const plan *p = &pool->plan;
    for (uint32_t i = 1; i < p->seats; i++) {
        lw_span loot;
        if (lw_span_take_back(&pool->seats[(thief + i) % p->seats].span, p->least, &loot)) {
            lw_span_set(&pool->seats[thief].span, loot);
            return true;
        }
    }
    return false;
}

static bool take_chunk(lw_pool *pool, uint32_t index, uint64_t *begin, uint64_t *end)
{
    const plan *p = &pool->plan;
    if (p->job->in_order) {
        *begin = atomic_fetch_add_explicit(&pool->next_in_order, 1, memory_order_relaxed);
        *end = *begin + 1;
        return *begin < p->job->count;
    }
    lw_span chunk;
    while (!lw_span_take_front(&pool->seats[index].span, p->least, p->most, &chunk))
        if (!steal(pool, index))
            return false;
    *begin = LW_MAX(chunk.begin * p->scale, p->first);
    *end = LW_MIN(chunk.end * p->scale, p->job->count);
    return true;
}

/* Returns how many units this thread ran. */
static uint64_t work(lw_pool *pool, lw_shift *shift)
{
    uint64_t done = 0, begin, end;
    while (!is_stopped(shift->job) && take_chunk(pool, shift->seat, &begin, &end)) {
        shift->job->run(shift, begin, end);
        done += end - begin;
    }
    return done;
}

/* ---- Workers ---- */

static void wake_seat(seat *s)
{
    if (s->asleep && atomic_exchange(&s->asleep, 0))
        lw_wake(&s->asleep);
}

static void wake_followers(lw_pool *pool, uint32_t index, uint32_t seats)
{
    for (uint32_t i = index * WAKE_FANOUT + 1; i <= (index + 1) * WAKE_FANOUT && i < seats; i++)
        wake_seat(&pool->seats[i]);
}

/* Waits for an open job, other than the one `served`, that has this seat. False when the pool ends. */
static bool await_job(lw_pool *pool, uint32_t index, uint64_t *served)
{
    seat *self = &pool->seats[index];
    lw_spinner spinner = {0};
    bool drowsy = false;
    while (!pool->quit) {
        uint64_t gate = pool->gate;
        if (gate != *served && index < (gate & GATE_SEATS)) {
            if (drowsy)
                self->asleep = 0;
            *served = gate;
            return true;
        }
        if (drowsy) {
            lw_sleep_on(&self->asleep, 1, LW_NEVER);
            drowsy = self->asleep;
            spinner = (lw_spinner){0};
        } else if (!lw_spin(&spinner)) {
            /* Look once more after saying so: either we see the job, or its caller sees the flag. */
            self->asleep = 1;
            drowsy = true;
        }
    }
    return false;
}

static void *serve(void *user)
{
    seat *self = user;
    lw_pool *pool = self->pool;
    uint32_t index = (uint32_t)(self - pool->seats);
    fesetenv(FE_DFL_ENV);
    for (uint64_t gate = 0; await_job(pool, index, &gate);) {
        wake_followers(pool, index, gate & GATE_SEATS);
        /* Either we see that the job has closed, or its caller sees that we are inside. */
        self->presence = INSIDE;
        if (pool->gate == gate) {
            lw_shift shift = {.job = pool->plan.job, .scratch = &self->scratch, .seat = index};
            if (!shift.job->join || shift.job->join(&shift))
                work(pool, &shift);
        }
        if (atomic_exchange(&self->presence, OUTSIDE) == INSIDE_AND_AWAITED)
            lw_wake(&self->presence);
    }
    return nullptr;
}

/* ---- The caller ---- */

/* Workers start in order, so the last one speaks for all. */
static int start_workers(lw_pool *pool, uint32_t seats)
{
    if (lw_thread_is_running(&pool->seats[seats - 1].thread))
        return 0;
    for (seat *s = pool->seats + 1; s < pool->seats + seats; s++) {
        if (lw_thread_is_running(&s->thread))
            continue;
        s->pool = pool;
        s->asleep = 0;
        s->presence = OUTSIDE;
        int error = lw_thread_start(&s->thread, "lanewise", serve, s);
        if (error)
            return error;
    }
    return 0;
}

static void open_job(lw_pool *pool, lw_job *job, uint64_t first, uint32_t seats, float pace)
{
    uint64_t scale = (job->count >> 31) + 1;
    uint64_t blocks = (job->count + scale - 1) / scale, first_block = first / scale;
    /* The pace may be wrong, so it alone never makes a chunk a large part of a seat's share. */
    uint64_t share = LW_MAX((blocks - first_block) / seats, 1);
    uint64_t least = units_in(SHORTEST_CHUNK_NS, pace * (float)scale, LW_MAX(share / 4, 1));
    uint64_t most = units_in(LONGEST_CHUNK_NS, pace * (float)scale, share);
    pool->plan = (plan){job, first, scale, seats, (uint32_t)least, (uint32_t)most};
    if (job->in_order)
        pool->next_in_order = first;
    else
        for (uint32_t i = 0; i < seats; i++)
            lw_span_set(&pool->seats[i].span, (lw_span){(uint32_t)LW_MAX(blocks * i / seats, first_block),
                                                        (uint32_t)(blocks * (i + 1) / seats)});
    pool->gate = pool->gate + GATE_SEATS + 1 + seats;
    wake_followers(pool, 0, seats);
}

static void close_job(lw_pool *pool)
{
    pool->gate = pool->gate & ~(uint64_t)GATE_SEATS;
    for (seat *s = pool->seats + 1; s < pool->seats + pool->plan.seats; s++) {
        lw_spinner spinner = {0};
        while (s->presence != OUTSIDE) {
            if (lw_spin(&spinner))
                continue;
            atomic_compare_exchange_strong(&s->presence, &(uint32_t){INSIDE}, INSIDE_AND_AWAITED);
            lw_sleep_on(&s->presence, INSIDE_AND_AWAITED, LW_NEVER);
        }
    }
}

/* Runs the units from `first` on with the workers' help. The caller has taken the pool. */
static lw_status share(lw_pool *pool, lw_shift *shift, uint64_t first, uint32_t seats, float pace)
{
    lw_job *job = shift->job;
    int error = start_workers(pool, seats);
    if (error && !job->best_effort)
        return lw_thread_error(error);
    open_job(pool, job, first, seats, pace);
    uint64_t start = lw_now();
    uint64_t done = work(pool, shift);
    uint64_t end = lw_now();
    close_job(pool);
    if (done)
        job->pace = (float)(end - start + 1) / (float)done;
    atomic_store_explicit(&pool->last_wanted, lw_now(), memory_order_relaxed);
    return LW_OK;
}

static uint32_t seats_for(const lw_pool *pool, const lw_job *job, uint64_t left, float nanoseconds)
{
    return job->alone ? 1 : (uint32_t)units_in(nanoseconds, SEAT_NS, LW_MIN(left, pool->threads));
}

/* A short job wakes the workers only if it follows closely on another, as more are then likely to come. */
static bool is_worth_waking(lw_pool *pool, float nanoseconds, uint64_t now)
{
    return nanoseconds >= WAKE_NS ||
           now - atomic_exchange_explicit(&pool->last_wanted, now, memory_order_relaxed) < LW_SPIN_NS;
}

static bool take_pool(lw_pool *pool)
{
    return !atomic_load_explicit(&pool->taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&pool->taken, true, memory_order_acquire);
}

static lw_status run_timed(lw_pool *pool, lw_shift *shift)
{
    lw_job *job = shift->job;
    float pace = job->pace > 0 ? job->pace : job->least_pace;
    /* With nothing to go by, even the first unit may be too long to run before asking for help. */
    bool blind = job->uneven && job->pace == 0;
    bool may_wake = true;
    uint64_t start = lw_now(), now = start;
    for (uint64_t done = 0; done < job->count && !is_stopped(job);) {
        uint64_t left = job->count - done;
        float expected = blind ? (float)SEAT_NS * LW_MAX_THREADS : pace * (float)left;
        /* The first moments of a job are too noisy to judge it by. */
        bool trusted = done == 0 || now - start >= SEAT_NS;
        uint32_t seats = trusted ? seats_for(pool, job, left, expected) : 1;
        if (seats > 1 && (may_wake || expected >= WAKE_NS)) {
            may_wake = is_worth_waking(pool, expected, now);
            if (may_wake && take_pool(pool)) {
                lw_status status = share(pool, shift, done, seats, pace);
                atomic_store_explicit(&pool->taken, false, memory_order_release);
                return status;
            }
        }
        bool hopeful = pool->threads > 1 && now - start < WAKE_NS;
        uint64_t chunk = units_in(hopeful ? 2 * SEAT_NS : LONGEST_CHUNK_NS, pace, left);
        if (job->uneven)
            chunk = LW_MIN(chunk, 8 * done + 1);
        job->run(shift, done, done + chunk);
        done += chunk;
        now = lw_now();
        job->pace = pace = (float)(now - start + 1) / (float)done;
        blind = false;
    }
    return LW_OK;
}

lw_status lw_pool_run(lw_pool *pool, lw_job *job, lw_scratch *scratch)
{
    lw_shift shift = {.job = job, .scratch = scratch};
    if (job->join && !job->join(&shift))
        return lw_out_of_memory();
    if (job->count > 1 && (job->uneven || job->least_pace * (float)job->count > TRIVIAL_NS))
        return run_timed(pool, &shift);
    job->run(&shift, 0, job->count);
    return LW_OK;
}

lw_pool *lw_pool_create(uint32_t threads)
{
    size_t size = sizeof(lw_pool) + threads * sizeof(seat);
    lw_pool *pool = aligned_alloc(LW_APART, size);
    if (pool) {
        memset(pool, 0, size);
        pool->threads = threads;
    }
    return pool;
}

void lw_pool_destroy(lw_pool *pool)
{
    if (!pool)
        return;
    pool->quit = true;
    for (uint32_t i = 1; i < pool->threads; i++)
        wake_seat(&pool->seats[i]);
    for (uint32_t i = 1; i < pool->threads; i++) {
        lw_thread_join(&pool->seats[i].thread);
        lw_scratch_free(&pool->seats[i].scratch);
    }
    free(pool);
}
