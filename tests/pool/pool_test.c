/* The thread pool by itself, with jobs that record who ran what. */
#include "runtime/pool.h"
#include "tests/support/kernels.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { MANY = 100000 };

typedef struct tally {
    lw_job job;
    _Atomic uint32_t stop;
    _Atomic uint64_t units, sum, seats;
    uint8_t *visits;
    uint64_t firsts[LW_MAX_THREADS]; /* each seat's first unit, plus one */
    uint32_t gathering;              /* every unit waits until this many seats have come */
} tally;

static void count_units(lw_shift *shift, uint64_t begin, uint64_t end)
{
    tally *t = (tally *)shift->job;
    if (!t->firsts[shift->seat])
        t->firsts[shift->seat] = begin + 1;
    t->seats |= UINT64_C(1) << shift->seat;
    while ((uint32_t)__builtin_popcountll(t->seats) < t->gathering)
        sched_yield();
    t->units += end - begin;
    t->sum += end * end - begin * begin;
    for (uint64_t i = begin; t->visits && i < end; i++)
        t->visits[i]++;
}

static tally *new_tally(uint64_t count, float pace)
{
    tally *t = test_keep(calloc(1, sizeof *t));
    t->job = (lw_job){.run = count_units, .count = count, .stop = &t->stop, .pace = pace, .least_pace = pace};
    t->visits = count <= MANY ? test_keep(calloc(count + 1, 1)) : nullptr;
    return t;
}

static bool ran_once(const tally *t)
{
    for (uint64_t i = 0; t->visits && i < t->job.count; i++)
        if (t->visits[i] != 1)
            return false;
    return t->units == t->job.count && t->sum == t->job.count * t->job.count;
}

static void destroy_pool(void *pool)
{
    lw_pool_destroy(pool);
}

static lw_pool *new_pool(uint32_t threads)
{
    return test_defer(destroy_pool, lw_pool_create(threads));
}

TEST_EACH(runs_each_unit_once, 8)
{
    static const uint64_t counts[] = {0, 1, 2, 3, 7, 64, 1000, MANY};
    static const float paces[] = {0.5F, 100, 1e6F};
    lw_pool *pool = new_pool((uint32_t)_i + 1);
    for (size_t c = 0; c < TEST_COUNT(counts); c++) {
        for (size_t kind = 0; kind < 4 * TEST_COUNT(paces); kind++) {
            tally *t = new_tally(counts[c], paces[kind / 4]);
            t->job.uneven = kind & 1;
            t->job.in_order = kind & 2;
            ck_assert_int_eq(lw_pool_run(pool, &t->job, nullptr), LW_OK);
            ck_assert(ran_once(t));
        }
    }
}

TEST(counts_past_32_bits)
{
    tally *t = new_tally((UINT64_C(1) << 37) + 5, 0.001F);
    ck_assert_int_eq(lw_pool_run(new_pool(3), &t->job, nullptr), LW_OK);
    ck_assert(ran_once(t));
}

TEST(gives_each_seat_the_same_range_every_time)
{
    enum { SEATS = 12, SHARE = 100 };
    lw_pool *pool = new_pool(SEATS);
    for (int round = 0; round < 3; round++) {
        tally *t = new_tally(SEATS * SHARE, 1e5F);
        t->gathering = SEATS;
        ck_assert_int_eq(lw_pool_run(pool, &t->job, nullptr), LW_OK);
        ck_assert(ran_once(t));
        for (uint64_t seat = 0; seat < SEATS; seat++)
            ck_assert_uint_eq(t->firsts[seat] - 1, seat * SHARE);
        /* The workers fall asleep, so that the next round must wake them all. */
        usleep(20000);
    }
}

TEST(keeps_a_lone_job_on_its_caller)
{
    tally *t = new_tally(1000, 1e6F);
    t->job.alone = true;
    ck_assert_int_eq(lw_pool_run(new_pool(4), &t->job, nullptr), LW_OK);
    ck_assert(ran_once(t));
    ck_assert_uint_eq(t->seats, 1);
}

static void dawdle(lw_shift *shift, uint64_t begin, uint64_t end)
{
    tally *t = (tally *)shift->job;
    usleep(1000);
    while (begin > 0 && shift->seat == 0 && !(t->seats & 2))
        sched_yield();
    t->seats |= UINT64_C(1) << shift->seat;
    t->units += end - begin;
}

TEST(brings_in_workers_when_a_job_proves_long)
{
    tally *t = new_tally(20, 1);
    t->job.run = dawdle;
    t->job.uneven = true;
    ck_assert_int_eq(lw_pool_run(new_pool(2), &t->job, nullptr), LW_OK);
    ck_assert_uint_eq(t->units, 20);
    ck_assert_uint_eq(t->seats, 3);
    ck_assert_float_gt(t->job.pace, 1000);
}

static bool only_the_caller(lw_shift *shift)
{
    return shift->seat == 0;
}

TEST(finishes_the_share_of_workers_that_never_join)
{
    tally *t = new_tally(1000, 1e6F);
    t->job.join = only_the_caller;
    ck_assert_int_eq(lw_pool_run(new_pool(4), &t->job, nullptr), LW_OK);
    ck_assert(ran_once(t));
    ck_assert_uint_eq(t->seats, 1);
}

static void stop_at_once(lw_shift *shift, uint64_t begin, uint64_t end)
{
    tally *t = (tally *)shift->job;
    t->stop = 1;
    t->units += end - begin;
}

TEST(starts_no_unit_after_a_stop)
{
    tally *t = new_tally(1000, 1e6F);
    t->job.run = stop_at_once;
    ck_assert_int_eq(lw_pool_run(new_pool(4), &t->job, nullptr), LW_OK);
    ck_assert_uint_le(t->units, 4);
}

typedef struct client {
    lw_pool *pool;
    tally *tally;
    int right;
} client;

enum { ROUNDS = 2000, ROUND_UNITS = 37 };

static void *bring_jobs(void *user)
{
    client *c = user;
    tally *t = c->tally;
    for (int round = 0; round < ROUNDS; round++) {
        t->units = t->sum = 0;
        memset(t->visits, 0, ROUND_UNITS);
        t->job.pace = 1e4F;
        c->right += lw_pool_run(c->pool, &t->job, nullptr) == LW_OK && ran_once(t);
    }
    return nullptr;
}

TEST(serves_several_callers_at_once)
{
    lw_pool *pool = new_pool(3);
    client clients[4];
    pthread_t threads[TEST_COUNT(clients)];
    for (size_t i = 0; i < TEST_COUNT(clients); i++) {
        clients[i] = (client){pool, new_tally(ROUND_UNITS, 1e4F), 0};
        ck_assert_int_eq(pthread_create(&threads[i], nullptr, bring_jobs, &clients[i]), 0);
    }
    for (size_t i = 0; i < TEST_COUNT(clients); i++) {
        pthread_join(threads[i], nullptr);
        ck_assert_int_eq(clients[i].right, ROUNDS);
    }
}

#if !TEST_THREAD_SANITIZER /* which forbids threads in the child of a threaded process */
TEST(starts_new_workers_after_a_fork)
{
    lw_pool *pool = new_pool(3);
    tally *before = new_tally(30, 1e6F), *after = new_tally(30, 1e6F);
    before->gathering = after->gathering = 3;
    ck_assert_int_eq(lw_pool_run(pool, &before->job, nullptr), LW_OK);
    pid_t child = fork();
    if (child == 0) {
        bool right = lw_pool_run(pool, &after->job, nullptr) == LW_OK && ran_once(after);
        lw_pool_destroy(pool);
        _exit(!right);
    }
    ck_assert_int_eq(test_wait(child), 0);
}
#endif
