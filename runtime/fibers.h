/* Runs a workgroup whose gangs are fibers. */
#ifndef LW_FIBERS_H
#define LW_FIBERS_H

#include "codegen/codegen.h"
#include "frontend/abi.h"

/* `frames` has room for each gang's. Returns when all have finished, or the launch is stopped. */
void lw_run_fibers(lw_entry_fn *entry, const lw_code_facts *facts, lw_launch *launch, lw_worker *worker,
                   uint8_t *frames, const uint32_t group[3]);

#endif
