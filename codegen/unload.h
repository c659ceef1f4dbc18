#ifndef LW_UNLOAD_H
#define LW_UNLOAD_H

/* Frees what LLVM and its C++ library took when they were loaded. Nothing may be compiled afterwards. */
void lw_unload_llvm(void);

#endif
