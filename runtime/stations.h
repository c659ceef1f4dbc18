/* What a thread needs while it is inside a dispatch, and the two ways to stop it from outside.
 * A context has as many stations as it ever had dispatches at once, so a dispatch allocates nothing. */
#ifndef LW_STATIONS_H
#define LW_STATIONS_H

#include "runtime/scratch.h"
#include "runtime/thread.h"

/* The first reason given stays. */
typedef enum lw_stop { LW_RUNNING, LW_STOP_ABORTED, LW_STOP_CANCELLED, LW_STOP_TIMED_OUT } lw_stop;

typedef struct lw_station {
    alignas(LW_APART) _Atomic uint32_t stop; /* lw_stop; every worker polls it */
    alignas(LW_APART) _Atomic bool taken;
    uint64_t deadline; /* or 0; under the lock */
    lw_scratch launch, arena;
    struct lw_station *next;
} lw_station;

/* Zero is empty. */
typedef struct lw_stations {
    _Atomic(lw_station *) first; /* the list only grows, so that a signal handler may walk it */
    pthread_mutex_t lock;        /* for the rest */
    lw_thread watchdog;
    uint64_t next_check;
    _Atomic uint32_t news; /* changes to wake the watchdog */
    bool quit;
} lw_stations;

/* A station whose `stop` is set after `timeout_ms`, unless that is 0. */
lw_status lw_station_take(lw_stations *stations, uint32_t timeout_ms, lw_station **out);
void lw_station_release(lw_stations *stations, lw_station *station);

/* Async-signal-safe. */
void lw_stations_cancel(lw_stations *stations);
void lw_stations_free(lw_stations *stations);

#endif
