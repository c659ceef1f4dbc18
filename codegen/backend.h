/* From scheduled IR to a loadable image. */
#ifndef LW_BACKEND_H
#define LW_BACKEND_H

#include "codegen/plan.h"
#include "codegen/shapes.h"

/* Emits the function and has LLVM compile it. Fills `out`, but for the facts that the plan holds. */
void lw_compile_with_llvm(const lw_plan *plan, const lw_func *fn, const lw_shapes *shapes, lw_code *out);

/* Lays an ELF object's sections end to end, and resolves the references between them. */
void lw_link_object(lw_arena *arena, const void *object, size_t size, lw_code *out);

#endif
