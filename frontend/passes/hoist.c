/* Moves pure instructions out of the loops that they do not depend on. The builder does the work. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

lw_func *lw_hoist(lw_func *fn)
{
    lw_rewriter rw = lw_begin_rewrite(fn, lw_copy_instr, NULL);
    rw.b.hoist = true;
    return lw_finish_rewrite(&rw);
}
