#include "frontend/sites.h"

#include <string.h>

uint32_t lw_add_site(lw_arena *keep, lw_program *program, lw_site site)
{
    uint32_t count = program->site_count;
    lw_site *sites = (lw_site *)program->sites;
    /* The capacity is the next power of two, so that it need not be stored. */
    if ((count & (count - 1)) == 0) {
        lw_site *grown = LW_NEW(keep, lw_site, count ? 2 * count : 1);
        if (count)
            memcpy(grown, sites, count * sizeof *sites);
        program->sites = sites = grown;
    }
    sites[count] = site;
    return program->site_count++;
}

void lw_build_hook(lw_builder *b, uint32_t site, const lw_value *values, unsigned count,
                   const lw_type *result_types, unsigned result_count, lw_value *results)
{
    lw_value *args = LW_NEW(b->fn->arena, lw_value, LW_HOOK_VALUES + count);
    for (unsigned axis = 0; axis < 3; axis++)
        args[LW_HOOK_GROUP_X + axis] = lw_input(b, LW_OP_group_id, axis);
    args[LW_HOOK_LOCAL_INDEX] = lw_input(b, LW_OP_local_index, 0);
    for (unsigned i = 0; i < count; i++)
        args[LW_HOOK_VALUES + i] = values[i];
    lw_instr like = {.op = LW_OP_hook, .imm = site, .args = args, .arg_count = LW_HOOK_VALUES + count};
    lw_build_many(b, &like, result_types, result_count, results);
}
