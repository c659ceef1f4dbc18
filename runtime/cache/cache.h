/* The two places that keep entries. Neither ever fails: what cannot be read is a miss, and what cannot be
 * written is compiled again. The caller frees the entries that it is given. */
#ifndef LW_CACHE_H
#define LW_CACHE_H

#include "runtime/cache/entry.h"

lw_entry *lw_cache_find(lw_cache *cache, const lw_digest *key);
/* False when out of memory. */
bool lw_cache_add(lw_cache *cache, const lw_entry *entry);

/* The folder that the parameters and the environment choose, from malloc, or NULL for none. */
char *lw_folder_choose(const lw_context_params *params);
lw_entry *lw_folder_find(const char *folder, const lw_digest *key);
void lw_folder_add(const char *folder, const lw_entry *entry);

#endif
