/* From the caller's dispatch parameters to what generated code reads. */
#ifndef LW_LAUNCH_H
#define LW_LAUNCH_H

#include "runtime/kernel.h"
#include "runtime/stations.h"

/* Checks the parameters, fills a launch in the station's memory, and picks the code that suits it. */
lw_status lw_launch_prepare(lw_kernel *kernel, const lw_dispatch_params *params, lw_station *station,
                            lw_launch **out, lw_variant **variant);

#endif
