/* The calling thread's last error. */
#ifndef LW_ERROR_H
#define LW_ERROR_H

#include "lanewise.h"

/* Sets what lw_last_error returns, and returns `status`. */
[[gnu::format(printf, 2, 3), gnu::cold]] lw_status lw_error(lw_status status, const char *format, ...);
[[gnu::cold]] lw_status lw_out_of_memory(void);

#endif
