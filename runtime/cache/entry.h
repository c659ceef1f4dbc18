/* Compiled code as it is cached, in memory and on disk alike. */
#ifndef LW_CACHE_ENTRY_H
#define LW_CACHE_ENTRY_H

#include "codegen/codegen.h"

typedef struct lw_digest {
    uint8_t bytes[16];
} lw_digest;

/* One block from malloc, without padding. */
typedef struct lw_entry {
    lw_digest checksum; /* of all that follows it */
    lw_digest build, key;
    uint64_t image_bytes;
    lw_code_facts facts;
    uint8_t image[];
} lw_entry;

static inline size_t lw_entry_size(const lw_entry *entry)
{
    return sizeof *entry + entry->image_bytes;
}

/* Covers everything that the code for a request depends on. `image_count` is the length of its `images`. */
lw_digest lw_entry_key(const lw_request *request, uint32_t image_count);

/* These give NULL when out of memory. */
lw_entry *lw_entry_create(const lw_digest *key, const lw_code *code);
lw_entry *lw_entry_copy(const void *data, size_t size);

/* The size of the entry that starts at `data`, which need not be aligned; 0 if it is cut short. */
size_t lw_entry_measure(const void *data, size_t available);
/* Whether `size` bytes are one undamaged entry of this build. */
bool lw_entry_is_sound(const void *data, size_t size);

#endif
