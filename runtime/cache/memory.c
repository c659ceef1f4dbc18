/* lw_cache: entries in memory. Its saved form is the entries, one after another. */
#include "runtime/cache/cache.h"
#include "runtime/error.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct lw_cache {
    pthread_mutex_t lock;
    void *tree; /* of lw_entry, by key */
};

static int compare_keys(const void *a, const void *b)
{
    return memcmp(&((const lw_entry *)a)->key, &((const lw_entry *)b)->key, sizeof(lw_digest));
}

lw_status lw_cache_create(lw_cache **out)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return lw_out_of_memory();
    **out = (lw_cache){.lock = PTHREAD_MUTEX_INITIALIZER};
    return LW_OK;
}

void lw_cache_destroy(lw_cache **cache)
{
    if (!*cache)
        return;
    tdestroy((*cache)->tree, free);
    pthread_mutex_destroy(&(*cache)->lock);
    free(*cache);
    *cache = nullptr;
}

lw_entry *lw_cache_find(lw_cache *cache, const lw_digest *key)
{
    pthread_mutex_lock(&cache->lock);
    lw_entry **node = tfind(&(lw_entry){.key = *key}, &cache->tree, compare_keys);
    const lw_entry *entry = node ? *node : nullptr;
    pthread_mutex_unlock(&cache->lock);
    return entry ? lw_entry_copy(entry, lw_entry_size(entry)) : nullptr;
}

static bool add_copy(lw_cache *cache, const void *data, size_t size)
{
    lw_entry *copy = lw_entry_copy(data, size);
    if (!copy)
        return false;
    pthread_mutex_lock(&cache->lock);
    lw_entry **node = tsearch(copy, &cache->tree, compare_keys);
    if (!node || *node != copy)
        free(copy);
    pthread_mutex_unlock(&cache->lock);
    return node != nullptr;
}

bool lw_cache_add(lw_cache *cache, const lw_entry *entry)
{
    return add_copy(cache, entry, lw_entry_size(entry));
}

lw_status lw_cache_load(lw_cache *cache, const void *data, size_t size)
{
    const uint8_t *next = data;
    for (size_t length; (length = lw_entry_measure(next, size)); next += length, size -= length)
        if (lw_entry_is_sound(next, length) && !add_copy(cache, next, length))
            return lw_out_of_memory();
    return LW_OK;
}

typedef struct output {
    uint8_t *data;
    size_t size, capacity;
} output;

static void save_entry(const void *node, VISIT visit, void *user)
{
    const lw_entry *entry = *(lw_entry *const *)node;
    output *out = user;
    if ((visit != leaf && visit != postorder) || lw_entry_size(entry) > out->capacity - out->size)
        return;
    if (out->data)
        memcpy(out->data + out->size, entry, lw_entry_size(entry));
    out->size += lw_entry_size(entry);
}

size_t lw_cache_save(lw_cache *cache, void *data, size_t capacity)
{
    output out = {.data = data, .capacity = data ? capacity : SIZE_MAX};
    pthread_mutex_lock(&cache->lock);
    twalk_r(cache->tree, save_entry, &out);
    pthread_mutex_unlock(&cache->lock);
    return out.size;
}
