/* Memory that is freed in one call, and the non-local exit that goes with it. */
#ifndef LW_ARENA_H
#define LW_ARENA_H

#include "lanewise.h"

#include <setjmp.h>
#include <stdarg.h>

enum { LW_ERROR_BYTES = 4096 };

/* Where lw_fail lands. It never jumps over a frame of LLVM's or the host's. */
typedef struct lw_trap {
    jmp_buf jump;
    lw_status status;
    char message[LW_ERROR_BYTES];
} lw_trap;

/* Zero-initialize, and set `trap` before allocating. */
typedef struct lw_arena {
    lw_trap *trap;
    struct lw_chunk *chunks;
    uint8_t *next, *end;
    size_t total;
} lw_arena;

[[gnu::format(printf, 3, 4)]] [[noreturn]] void lw_fail(lw_trap *trap, lw_status status, const char *format,
                                                        ...);

/* Runs `body`, and returns LW_OK or what it gave to lw_fail. */
lw_status lw_try(lw_trap *trap, void (*body)(void *user), void *user);

/* Zeroed and aligned to 16. Fails through the trap, past LW_MAX_ARENA_BYTES too. */
#define LW_MAX_ARENA_BYTES ((size_t)900 << 20)
[[gnu::returns_nonnull]] void *lw_alloc(lw_arena *arena, size_t count, size_t size);
#define LW_NEW(arena, type, count) ((type *)lw_alloc(arena, count, sizeof(type)))
void *lw_copy(lw_arena *arena, const void *data, size_t size);
[[gnu::format(printf, 2, 3)]] char *lw_printf(lw_arena *arena, const char *format, ...);
void lw_arena_free(lw_arena *arena);
/* A point in the arena's history, and freeing what was allocated between two of them. */
typedef struct lw_chunk *lw_mark;
lw_mark lw_arena_mark(lw_arena *arena);
void lw_arena_drop(lw_arena *arena, lw_mark from, lw_mark to);

/* A growing array; zero is empty. Growing moves the items. */
#define LW_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }
#define LW_PUSH(arena, list, ...)                                                                            \
    ((list).items = lw_reserve(arena, (list).items, (list).count, &(list).capacity, sizeof(*(list).items)),  \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)
void *lw_reserve(lw_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size);

/* Growing text, always terminated once something was appended. */
typedef struct lw_text {
    lw_arena *arena;
    char *chars;
    size_t length, capacity;
} lw_text;
[[gnu::format(printf, 2, 3)]] void lw_append(lw_text *text, const char *format, ...);

#define LW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LW_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t lw_round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

static inline unsigned lw_power_of_two_from(unsigned value)
{
    return value <= 1 ? 1 : 2U << (31 - __builtin_clz(value - 1));
}

#endif
