/* The memory access that is always right: lane by lane, each component checked. The plain mode uses nothing
 * else, and tuned code calls it at the edges, so that it need not be compiled into every kernel. */
#include "codegen/slow_access.h"

#include "codegen/codegen.h"

#include <string.h>

/* Returns whether an active lane fell out of range. */
[[gnu::always_inline]] static inline bool access(lw_slow_form form, uint64_t mask, uint8_t *base,
                                                 uint64_t limit, uint8_t *operands, size_t size, bool store)
{
    const uint64_t *rows = (const uint64_t *)(operands + LW_SLOW_ROWS);
    uint8_t *values = operands + lw_slow_values(form);
    uint64_t common = *(const uint64_t *)operands, strayed = 0;
    uint64_t period = form.flags & LW_SLOW_WRAPS ? (uint64_t)form.scale << 32 : 0;
    lw_slow_addressing addressing = form.flags & 3;
    uint64_t lanes = form.flags & LW_SLOW_ALL_LANES ? UINT64_MAX >> (64 - form.lanes) : mask;
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctzll(lanes);
        uint64_t offset = addressing == LW_SLOW_ONE ? common
                          : addressing == LW_SLOW_INDICES
                              ? common + (uint64_t)((const uint32_t *)rows)[lane] * form.scale
                              : rows[lane];
        if (addressing == LW_SLOW_POINTERS) {
            memcpy(&base, &rows[form.lanes + lane], sizeof base);
            limit = rows[(size_t)2 * form.lanes + lane];
        }
        if (offset < limit && size * form.components <= limit - offset && limit <= LW_SMALL_RANGE) {
            uint8_t *value = values + lane * size, *at = base + offset, *end = at + size * form.components;
            for (; at < end; at += size, value += size * form.lanes)
                memcpy(store ? at : value, store ? value : at, size);
            continue;
        }
        for (size_t i = 0; i < form.components; i++, offset += size) {
            uint8_t *value = values + (i * form.lanes + lane) * size;
            uint64_t at = offset >= period ? offset - period : offset;
            if (at < limit && size <= limit - at) {
                memcpy(store ? base + at : value, store ? value : base + at, size);
            } else {
                strayed |= UINT64_C(1) << lane;
                memset(value, 0, size);
            }
        }
    }
    return strayed & mask;
}

void lw_slow_access(lw_launch *launch, uint64_t bits, uint64_t mask, uint8_t *base, uint64_t limit,
                    void *operands)
{
    lw_slow_form form = {.bits = bits};
    bool strayed;
#define SIZED(size)                                                                                          \
    (form.flags & LW_SLOW_STORE ? access(form, mask, base, limit, operands, size, true)                      \
                                : access(form, mask, base, limit, operands, size, false))
    if (form.size == 4)
        strayed = SIZED(4);
    else if (form.size == 8)
        strayed = SIZED(8);
    else
        strayed = form.size == 2 ? SIZED(2) : SIZED(1);
    if (strayed && !(form.flags & LW_SLOW_QUIET) &&
        !atomic_load_explicit(&launch->out_of_bounds, memory_order_relaxed))
        atomic_store_explicit(&launch->out_of_bounds, 1, memory_order_relaxed);
}
