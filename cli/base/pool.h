/* Memory that is freed in one call. All of it starts as zeros. */
#ifndef CLI_POOL_H
#define CLI_POOL_H

#include "cli/base/status.h"

typedef struct cli_pool {
    struct cli_block *blocks;
    uint64_t data_bytes;
    uint64_t data_limit; /* for cli_alloc_data, in all; default: the machine's memory */
} cli_pool;

void cli_pool_free(cli_pool *pool);
/* Has `release` called when the pool is freed, latest first. */
void cli_pool_own(cli_pool *pool, void *object, size_t size, void (*release)(void *object, size_t size));

/* A `release` for a mapping. */
void cli_unmap(void *mapping, size_t size);

/* For bookkeeping. These end the program when memory runs out. */
void *cli_or_exit(void *memory);
void *cli_alloc(cli_pool *pool, size_t size);
[[gnu::format(printf, 2, 3)]] char *cli_format(cli_pool *pool, const char *format, ...);
void *cli_grow(cli_pool *pool, void *items, size_t count, size_t item_size);

#define CLI_NEW(pool, type, count) ((type *)cli_alloc(pool, sizeof(type) * (count)))
#define CLI_LIST(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        uint32_t count;                                                                                      \
    }
/* A new item at the end of a CLI_LIST. Earlier items may move. */
#define CLI_APPEND(pool, list)                                                                               \
    ((list).items = cli_grow(pool, (list).items, (list).count, sizeof *(list).items),                        \
     &(list).items[(list).count++])
#define CLI_EACH(item, list)                                                                                 \
    for (__auto_type item = (list).items; item && item < (list).items + (list).count; item++)

/* For sizes that the user chose. Aligned to 64 bytes, and on huge pages when large. */
cli_status cli_alloc_data(cli_pool *pool, uint64_t size, uint8_t **out);

#endif
