#include "runtime/error.h"

#include "frontend/arena.h"

#include <stdio.h>

static thread_local char last_error[LW_ERROR_BYTES];

const char *lw_last_error(void)
{
    return last_error;
}

lw_status lw_error(lw_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(last_error, sizeof last_error, format, args);
    va_end(args);
    return status;
}

lw_status lw_out_of_memory(void)
{
    return lw_error(LW_OUT_OF_MEMORY, "out of memory");
}
