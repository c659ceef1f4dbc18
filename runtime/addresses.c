#include "runtime/addresses.h"

#include "runtime/context.h"
#include "runtime/error.h"

#include <sys/mman.h>

enum { SLOTS = 1 << 20 };

/* Mapped whole; only the pages in use take memory. */
struct lw_address_table {
    lw_range ranges[SLOTS];
    uint32_t next_free[SLOTS];
    bool live[SLOTS];
};

/* Freed slots come back oldest first, so that a stale address stays out of range for as long as it can. */
static lw_status take_slot(lw_addresses *addresses, uint32_t *slot)
{
    if (!addresses->table) {
        void *table = mmap(nullptr, sizeof *addresses->table, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (table == MAP_FAILED)
            return lw_out_of_memory();
        madvise(table, sizeof *addresses->table, MADV_NOHUGEPAGE);
        addresses->table = table;
    }
    if (addresses->first_free) {
        *slot = addresses->first_free;
        addresses->first_free = addresses->table->next_free[*slot];
    } else if (addresses->used < SLOTS - 1) {
        *slot = ++addresses->used;
    } else {
        return lw_error(LW_OUT_OF_MEMORY, "all %d device address ranges are in use", SLOTS - 1);
    }
    return LW_OK;
}

lw_status lw_address_create(lw_context *context, void *data, size_t size, uint64_t *out)
{
    *out = 0;
    if (!data && size)
        return lw_error(LW_INVALID, "a device address range of %zu bytes has no memory", size);
    if (size >> LW_ADDRESS_SHIFT)
        return lw_error(LW_UNSUPPORTED, "a device address range must be below 2^%d bytes", LW_ADDRESS_SHIFT);
    lw_addresses *addresses = &context->addresses;
    uint32_t slot = 0;
    pthread_mutex_lock(&addresses->lock);
    lw_status status = take_slot(addresses, &slot);
    if (status == LW_OK) {
        addresses->large += size > LW_SMALL_RANGE;
        addresses->table->ranges[slot] = (lw_range){data, size};
        addresses->table->live[slot] = true;
        *out = (uint64_t)slot << LW_ADDRESS_SHIFT;
    }
    pthread_mutex_unlock(&addresses->lock);
    return status;
}

void lw_address_destroy(lw_context *context, uint64_t address)
{
    lw_addresses *addresses = &context->addresses;
    uint32_t slot = (uint32_t)(address >> LW_ADDRESS_SHIFT);
    pthread_mutex_lock(&addresses->lock);
    struct lw_address_table *table = addresses->table;
    if (table && slot < SLOTS && table->live[slot]) {
        addresses->large -= table->ranges[slot].size > LW_SMALL_RANGE;
        table->ranges[slot] = (lw_range){0};
        table->live[slot] = false;
        table->next_free[slot] = 0;
        *(addresses->first_free ? &table->next_free[addresses->last_free] : &addresses->first_free) = slot;
        addresses->last_free = slot;
    }
    pthread_mutex_unlock(&addresses->lock);
}

bool lw_addresses_bind(lw_addresses *addresses, lw_launch *launch)
{
    static const lw_range only_null;
    uint32_t used = addresses->used;
    launch->addresses = used ? addresses->table->ranges : &only_null;
    launch->address_count = used + 1;
    return addresses->large;
}

void lw_addresses_free(lw_addresses *addresses)
{
    if (addresses->table)
        munmap(addresses->table, sizeof *addresses->table);
}
