#include "runtime/debug/table.h"

#include <stdlib.h>

static void *allocate(lw_trap *trap, size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        lw_fail(trap, LW_OUT_OF_MEMORY, "out of memory");
    return memory;
}

static void grow(lw_table *table, lw_trap *trap)
{
    lw_table grown = {.count = table->count, .capacity = LW_MAX(64, 2 * table->capacity)};
    grown.entries = allocate(trap, grown.capacity, sizeof *grown.entries);
    for (uint64_t i = 0; i < table->capacity; i++)
        if (table->entries[i].value)
            *lw_table_entry_for(&grown, table->entries[i].key) = table->entries[i];
    free(table->entries);
    *table = grown;
}

void *lw_table_get(lw_table *table, lw_trap *trap, uint64_t key, size_t size)
{
    void *value = lw_table_find(table, key);
    if (value)
        return value;
    if (2 * table->count >= table->capacity)
        grow(table, trap);
    value = allocate(trap, 1, size);
    *lw_table_entry_for(table, key) = (lw_table_entry){key, value};
    table->count++;
    return value;
}

void lw_table_free(lw_table *table)
{
    for (uint64_t i = 0; i < table->capacity; i++)
        free(table->entries[i].value);
    free(table->entries);
    *table = (lw_table){0};
}
