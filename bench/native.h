/* For each set's native.c, which does every kernel's job as a C programmer would on a CPU: plain loops on
 * OpenMP threads, with no GPU idioms and no intrinsics. A function takes the push constants, then the
 * buffers. */
#ifndef BENCH_NATIVE_H
#define BENCH_NATIVE_H

#include <math.h>
#include <stdint.h>

typedef const float *restrict Floats;
typedef const uint32_t *restrict Uints;
typedef const union {
    int32_t i;
    float f;
} *Push;

static inline int clamp(int v, int last)
{
    return v < 0 ? 0 : v > last ? last : v;
}

static inline void multiply_matrices(long n, Floats a, Floats b, float *restrict c)
{
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (long k = 0; k < n; k++)
            for (long j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

#endif
