/* Work stealing over consecutive numbers. Each thread owns a range and takes from its front; one that has
 * run out takes the back half of another's. Nothing is shared until then. */
#ifndef LW_RANGES_H
#define LW_RANGES_H

#include <stdatomic.h>
#include <stdint.h>

typedef struct lw_span {
    uint32_t begin, end;
} lw_span;

/* A span that several threads may shorten. The numbers carry no other data, so accesses are relaxed. */
typedef _Atomic uint64_t lw_shared_span;

static inline uint64_t lw_span_pack(lw_span span)
{
    return (uint64_t)span.end << 32 | span.begin;
}

static inline void lw_span_set(lw_shared_span *shared, lw_span span)
{
    atomic_store_explicit(shared, lw_span_pack(span), memory_order_relaxed);
}

static inline bool lw_span_load(lw_shared_span *shared, lw_span *span)
{
    uint64_t bits = atomic_load_explicit(shared, memory_order_relaxed);
    *span = (lw_span){(uint32_t)bits, (uint32_t)(bits >> 32)};
    return span->begin < span->end;
}

static inline bool lw_span_replace(lw_shared_span *shared, lw_span old, lw_span new)
{
    uint64_t expected = lw_span_pack(old);
    return atomic_compare_exchange_weak_explicit(shared, &expected, lw_span_pack(new), memory_order_relaxed,
                                                 memory_order_relaxed);
}

/* Takes an eighth of what is left, so that chunks shrink towards the end, within `least` and `most`. */
static inline bool lw_span_take_front(lw_shared_span *shared, uint32_t least, uint32_t most, lw_span *taken)
{
    for (lw_span all; lw_span_load(shared, &all);) {
        uint32_t left = all.end - all.begin, size = left / 8;
        size = size < least ? least : size > most ? most : size;
        *taken = (lw_span){all.begin, size < left ? all.begin + size : all.end};
        if (lw_span_replace(shared, all, (lw_span){taken->end, all.end}))
            return true;
    }
    return false;
}

/* Takes the back half, or everything when no more than `least` is left. */
static inline bool lw_span_take_back(lw_shared_span *shared, uint32_t least, lw_span *taken)
{
    for (lw_span all; lw_span_load(shared, &all);) {
        uint32_t left = all.end - all.begin;
        *taken = (lw_span){left <= least ? all.begin : all.begin + left / 2, all.end};
        if (lw_span_replace(shared, all, (lw_span){all.begin, taken->begin}))
            return true;
    }
    return false;
}

#endif
