#include "runtime/debug/shadow.h"

#include <string.h>
#include <sys/mman.h>

/* Slabs double in size and ask for huge pages: page faults would otherwise take most of a check's time. */
enum { FIRST_SLAB = 1 << 20, LARGEST_SLAB = 64 << 20 };

typedef struct lw_slab {
    struct lw_slab *next;
    size_t size, used;
} lw_slab;

static void *take(lw_shadow *shadow, lw_trap *trap, size_t bytes)
{
    lw_slab *slab = shadow->slabs;
    if (!slab || slab->size - slab->used < bytes) {
        size_t size = slab ? LW_MIN(2 * slab->size, LARGEST_SLAB) : FIRST_SLAB;
        slab = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (slab == MAP_FAILED)
            lw_fail(trap, LW_OUT_OF_MEMORY, "out of memory");
        if (shadow->slabs)
            madvise(slab, size, MADV_HUGEPAGE);
        *slab = (lw_slab){shadow->slabs, size, lw_round_up(sizeof *slab, sizeof(lw_visits))};
        shadow->slabs = slab;
    }
    slab->used += bytes;
    return (uint8_t *)slab + slab->used - bytes;
}

/* Gives each of `count` cells the value of the wider one that it was part of. */
static void *split(void *narrow, const void *wide, size_t count, size_t size, unsigned shift)
{
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)narrow + i * size, (const uint8_t *)wide + (i >> shift) * size, size);
    return narrow;
}

lw_page *lw_shadow_page(lw_shadow *shadow, lw_trap *trap, uint64_t number, unsigned cell_shift, bool visited)
{
    lw_page *page = lw_table_get(&shadow->pages, trap, number, sizeof *page);
    size_t count = LW_PAGE_BYTES >> cell_shift;
    if (!page->writes) {
        page->writes = take(shadow, trap, count * sizeof(lw_stamp));
        page->cell_shift = cell_shift;
    } else if (cell_shift < page->cell_shift) {
        unsigned shift = page->cell_shift - cell_shift;
        page->writes =
            split(take(shadow, trap, count * sizeof(lw_stamp)), page->writes, count, sizeof(lw_stamp), shift);
        if (page->visits)
            page->visits = split(take(shadow, trap, count * sizeof(lw_visits)), page->visits, count,
                                 sizeof(lw_visits), shift);
        page->cell_shift = cell_shift;
    }
    if (visited && !page->visits)
        page->visits = take(shadow, trap, (LW_PAGE_BYTES >> page->cell_shift) * sizeof(lw_visits));
    return page;
}

void lw_shadow_free(lw_shadow *shadow)
{
    lw_table_free(&shadow->pages);
    while (shadow->slabs) {
        lw_slab *slab = shadow->slabs;
        shadow->slabs = slab->next;
        munmap(slab, slab->size);
    }
}
