/* How every message shows a place in a shader. */
#ifndef LW_DIAGNOSTIC_H
#define LW_DIAGNOSTIC_H

#include "frontend/ir/ir.h"

/* Appends whole lines: the place, its source with the range underlined and `label` beside it, and a "called
 * by" frame for each caller. Without debug info, a frame is the function's name and the instruction.
 * `loc` and `label` may be NULL. */
void lw_append_backtrace(lw_text *text, const lw_loc *loc, const char *label);

/* Appends "file:line:column", as far as that is known, or else the function's name. */
void lw_append_place(lw_text *text, const lw_loc *loc);

/* Appends text from the shader with its control characters replaced, so that it cannot steer a terminal. */
void lw_append_shown(lw_text *text, const char *chars, size_t length);

#endif
