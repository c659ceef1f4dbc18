/* The state of the vector unit: rounding, flushing, traps and sticky flags. Generated code runs in the
 * default state, and the caller gets its own back. This costs a tenth of fegetenv and fesetenv, which also
 * handle x87. */
#ifndef LW_FLOAT_STATE_H
#define LW_FLOAT_STATE_H

#include <stdint.h>

#ifdef __x86_64__
#include <xmmintrin.h>

typedef uint32_t lw_float_state;

static inline lw_float_state lw_float_enter(void)
{
    lw_float_state saved = _mm_getcsr();
    if ((saved & ~(uint32_t)_MM_EXCEPT_MASK) != _MM_MASK_MASK)
        _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

static inline void lw_float_leave(lw_float_state saved)
{
    _mm_setcsr(saved);
}
#else
#include <fenv.h>

typedef fenv_t lw_float_state;

static inline lw_float_state lw_float_enter(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void lw_float_leave(lw_float_state saved)
{
    fesetenv(&saved);
}
#endif

#endif
