/* The table behind device addresses. */
#ifndef LW_ADDRESSES_H
#define LW_ADDRESSES_H

#include "frontend/abi.h"

#include <pthread.h>

/* Zero is an empty table. */
typedef struct lw_addresses {
    pthread_mutex_t lock;
    struct lw_address_table *table; /* never moves, as dispatches read it without the lock */
    _Atomic uint32_t used;          /* slots, after the null one, that have ever been handed out */
    _Atomic uint32_t large;         /* ranges above LW_SMALL_RANGE */
    uint32_t first_free, last_free;
} lw_addresses;

/* Points the launch at the table, and says whether any range is large. */
bool lw_addresses_bind(lw_addresses *addresses, lw_launch *launch);
void lw_addresses_free(lw_addresses *addresses);

#endif
