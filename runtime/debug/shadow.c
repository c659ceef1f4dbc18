#include "runtime/debug/shadow.h"

#include <stdlib.h>
#include <string.h>

/* Gives each of `count` cells the value of the wider one that it was part of. */
static void *split(lw_trap *trap, void *cells, size_t count, size_t size, unsigned shift)
{
    uint8_t *narrow = lw_allocate(trap, count, size);
    for (size_t i = 0; i < count; i++)
        memcpy(narrow + i * size, (uint8_t *)cells + (i >> shift) * size, size);
    free(cells);
    return narrow;
}

lw_page *lw_shadow_page(lw_table *pages, lw_trap *trap, uint64_t number, unsigned cell_shift, bool visited)
{
    lw_page *page = lw_table_get(pages, trap, number, sizeof *page);
    size_t count = LW_PAGE_BYTES >> cell_shift;
    if (!page->writes) {
        page->writes = lw_allocate(trap, count, sizeof *page->writes);
        page->cell_shift = cell_shift;
    } else if (cell_shift < page->cell_shift) {
        unsigned shift = page->cell_shift - cell_shift;
        page->writes = split(trap, page->writes, count, sizeof *page->writes, shift);
        if (page->visits)
            page->visits = split(trap, page->visits, count, sizeof *page->visits, shift);
        page->cell_shift = cell_shift;
    }
    if (visited && !page->visits)
        page->visits = lw_allocate(trap, LW_PAGE_BYTES >> page->cell_shift, sizeof *page->visits);
    return page;
}

void lw_shadow_free(lw_table *pages)
{
    for (uint64_t i = 0; i < pages->capacity; i++) {
        lw_page *page = pages->entries[i].value;
        if (page) {
            free(page->writes);
            free(page->visits);
        }
    }
    lw_table_free(pages);
}
