#include "codegen/unload.h"

#include <llvm-c/Core.h>

/* libstdc++ keeps a reserve for throwing exceptions, and frees it only when asked, as valgrind does. */
void free_cxx_reserve(void) __asm__("_ZN9__gnu_cxx9__freeresEv");

void lw_unload_llvm(void)
{
    LLVMShutdown();
    free_cxx_reserve();
}
