/* A hash table from numbers to pointers, with open addressing. Zero is empty. */
#ifndef LW_TABLE_H
#define LW_TABLE_H

#include "frontend/arena.h"

typedef struct lw_table_entry {
    uint64_t key;
    void *value; /* NULL while the entry is free */
} lw_table_entry;

typedef struct lw_table {
    lw_table_entry *entries;
    uint64_t count, capacity; /* the capacity is a power of two */
} lw_table;

static inline lw_table_entry *lw_table_entry_for(const lw_table *table, uint64_t key)
{
    for (uint64_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        lw_table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

static inline void *lw_table_find(const lw_table *table, uint64_t key)
{
    return table->count ? lw_table_entry_for(table, key)->value : nullptr;
}

/* The key's value, which is made of `size` zero bytes if the table lacks it. */
void *lw_table_get(lw_table *table, lw_trap *trap, uint64_t key, size_t size);
/* Frees the values too. */
void lw_table_free(lw_table *table);

#endif
