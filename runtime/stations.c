#include "runtime/stations.h"

#include "frontend/arena.h"
#include "runtime/error.h"

#include <stdlib.h>

enum { MILLISECOND = 1000000 };

static void stop(lw_station *station, lw_stop reason)
{
    atomic_compare_exchange_strong(&station->stop, &(uint32_t){LW_RUNNING}, reason);
}

void lw_stations_cancel(lw_stations *stations)
{
    for (lw_station *station = stations->first; station; station = station->next)
        stop(station, LW_STOP_CANCELLED);
}

/* Deadlines need a thread of their own, as the dispatching one is busy with the shader. */
static void *watch(void *user)
{
    lw_stations *stations = user;
    pthread_mutex_lock(&stations->lock);
    while (!stations->quit) {
        uint64_t now = lw_now();
        /* An earlier check stays even if its dispatch has ended, or the next dispatch would wake us again. */
        uint64_t next = stations->next_check > now ? stations->next_check : LW_NEVER;
        for (lw_station *station = stations->first; station; station = station->next) {
            if (station->deadline > now)
                next = LW_MIN(next, station->deadline);
            else if (station->deadline)
                stop(station, LW_STOP_TIMED_OUT);
        }
        stations->next_check = next;
        uint32_t news = stations->news;
        pthread_mutex_unlock(&stations->lock);
        lw_sleep_on(&stations->news, news, next);
        pthread_mutex_lock(&stations->lock);
    }
    pthread_mutex_unlock(&stations->lock);
    return nullptr;
}

static void wake_watchdog(lw_stations *stations)
{
    stations->news++;
    lw_wake(&stations->news);
}

static int set_deadline(lw_stations *stations, lw_station *station, uint64_t deadline)
{
    int error = 0;
    pthread_mutex_lock(&stations->lock);
    station->deadline = deadline;
    if (deadline && !lw_thread_is_running(&stations->watchdog)) {
        error = lw_thread_start(&stations->watchdog, "lanewise-timer", watch, stations);
    } else if (deadline && deadline < stations->next_check) {
        stations->next_check = deadline;
        wake_watchdog(stations);
    }
    pthread_mutex_unlock(&stations->lock);
    return error;
}

static lw_station *find_or_add(lw_stations *stations)
{
    for (lw_station *station = stations->first; station; station = station->next)
        if (!atomic_load_explicit(&station->taken, memory_order_relaxed) &&
            !atomic_exchange_explicit(&station->taken, true, memory_order_acquire))
            return station;
    lw_station *station = aligned_alloc(LW_APART, sizeof *station);
    if (station) {
        *station = (lw_station){.taken = true, .next = stations->first};
        while (!atomic_compare_exchange_weak(&stations->first, &station->next, station))
            continue;
    }
    return station;
}

lw_status lw_station_take(lw_stations *stations, uint32_t timeout_ms, lw_station **out)
{
    lw_station *station = *out = find_or_add(stations);
    if (!station)
        return lw_out_of_memory();
    /* A needless write would take the line out of the workers' caches. */
    if (station->stop != LW_RUNNING)
        station->stop = LW_RUNNING;
    int error =
        timeout_ms ? set_deadline(stations, station, lw_now() + (uint64_t)timeout_ms * MILLISECOND) : 0;
    if (!error)
        return LW_OK;
    lw_station_release(stations, station);
    return lw_thread_error(error);
}

void lw_station_release(lw_stations *stations, lw_station *station)
{
    if (station->deadline)
        set_deadline(stations, station, 0);
    atomic_store_explicit(&station->taken, false, memory_order_release);
}

void lw_stations_free(lw_stations *stations)
{
    if (lw_thread_is_running(&stations->watchdog)) {
        pthread_mutex_lock(&stations->lock);
        stations->quit = true;
        wake_watchdog(stations);
        pthread_mutex_unlock(&stations->lock);
        lw_thread_join(&stations->watchdog);
    }
    for (lw_station *station = stations->first, *next; station; station = next) {
        next = station->next;
        lw_scratch_free(&station->launch);
        lw_scratch_free(&station->arena);
        free(station);
    }
}
