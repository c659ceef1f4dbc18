#include "cli/base/pool.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

struct cli_block {
    struct cli_block *next;
    void *object;
    size_t size;
    void (*release)(void *object, size_t size);
    max_align_t bytes[];
};

void *cli_or_exit(void *memory)
{
    if (!memory) {
        fputs("lanewise: out of memory\n", stderr);
        exit(CLI_BAD_INPUT);
    }
    return memory;
}

void *cli_alloc(cli_pool *pool, size_t size)
{
    struct cli_block *block = cli_or_exit(calloc(1, sizeof *block + size));
    block->next = pool->blocks;
    pool->blocks = block;
    return block->bytes;
}

void cli_pool_own(cli_pool *pool, void *object, size_t size, void (*release)(void *object, size_t size))
{
    cli_alloc(pool, 0);
    pool->blocks->object = object;
    pool->blocks->size = size;
    pool->blocks->release = release;
}

void cli_pool_free(cli_pool *pool)
{
    while (pool->blocks) {
        struct cli_block *block = pool->blocks;
        pool->blocks = block->next;
        if (block->release)
            block->release(block->object, block->size);
        free(block);
    }
    pool->data_bytes = 0;
}

char *cli_format(cli_pool *pool, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    cli_or_exit(length < 0 ? nullptr : text);
    char *kept = memcpy(cli_alloc(pool, length + 1), text, length);
    free(text);
    return kept;
}

void *cli_grow(cli_pool *pool, void *items, size_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0; /* the capacity is the next power of two */
    if (!full)
        return items;
    void *larger = cli_alloc(pool, (count ? 2 * count : 1) * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

void cli_unmap(void *mapping, size_t size)
{
    munmap(mapping, size);
}

static uint8_t *align_up(uint8_t *bytes, size_t alignment)
{
    return bytes + (-(uintptr_t)bytes & (alignment - 1));
}

cli_status cli_alloc_data(cli_pool *pool, uint64_t size, uint8_t **out)
{
    uint64_t limit = pool->data_limit;
    if (!limit)
        limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (size > limit - pool->data_bytes)
        return CLI_REFUSE("%" PRIu64 " bytes do not fit in memory", size);
    pool->data_bytes += size;

    if (size < HUGE_PAGE) {
        *out = align_up(cli_alloc(pool, size + CACHE_LINE), CACHE_LINE);
        return CLI_OK;
    }
    size_t length = size + 2 * (size_t)HUGE_PAGE;
    uint8_t *mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return CLI_REFUSE("%" PRIu64 " bytes do not fit in memory", size);
    madvise(mapping, length, MADV_HUGEPAGE);
    cli_pool_own(pool, mapping, length, cli_unmap);
    *out = align_up(mapping, HUGE_PAGE);
    return CLI_OK;
}
