#ifndef LW_CONTEXT_H
#define LW_CONTEXT_H

#include "frontend/frontend.h"
#include "runtime/addresses.h"
#include "runtime/pool.h"
#include "runtime/stations.h"

struct lw_context {
    lw_context_info info;
    lw_target target;
    char *cache_folder; /* NULL when the cache is off */
    bool check;         /* LANEWISE_CHECK */
    lw_message_fn *on_message;
    void *user;
    lw_pool *pool;
    lw_stations stations;
    lw_addresses addresses;
};

#endif
