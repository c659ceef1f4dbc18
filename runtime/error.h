/* The calling thread's last error. */
#ifndef LW_ERROR_H
#define LW_ERROR_H

#include "lanewise.h"

/* Sets what lw_last_error returns, and returns `status`. */
lw_status lw_error(lw_status status, const char *format, ...) __attribute__((format(printf, 2, 3), cold));
lw_status lw_out_of_memory(void) __attribute__((cold));

#endif
