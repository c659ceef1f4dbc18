#include "frontend/arena.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct lw_chunk {
    alignas(16) struct lw_chunk *next;
    size_t size;
};

enum { FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 4 << 20 };

void lw_fail(lw_trap *trap, lw_status status, const char *format, ...)
{
    /* An argument may be the message itself, when a caller adds to it. */
    char message[LW_ERROR_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(trap->message, message, sizeof message);
    trap->status = status;
    longjmp(trap->jump, 1);
}

lw_status lw_try(lw_trap *trap, void (*body)(void *user), void *user)
{
    jmp_buf outer;
    memcpy(outer, trap->jump, sizeof outer);
    trap->status = LW_OK;
    if (!setjmp(trap->jump))
        body(user);
    memcpy(trap->jump, outer, sizeof outer);
    return trap->status;
}

static void add_chunk(lw_arena *arena, size_t bytes)
{
    size_t size = LW_MAX(bytes, LW_MIN(LW_MAX(arena->total, FIRST_CHUNK), LARGEST_CHUNK));
    struct lw_chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        lw_fail(arena->trap, LW_OUT_OF_MEMORY, "out of memory");
    *chunk = (struct lw_chunk){arena->chunks, size};
    arena->chunks = chunk;
    arena->next = (uint8_t *)(chunk + 1);
    arena->end = arena->next + size;
    arena->total += size;
}

void *lw_alloc(lw_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > LW_MAX_ARENA_BYTES ||
        arena->total + bytes > LW_MAX_ARENA_BYTES)
        lw_fail(arena->trap, LW_UNSUPPORTED, "the shader needs more than the limit of %zu MiB to compile",
                LW_MAX_ARENA_BYTES >> 20);
    bytes = lw_round_up(bytes, 16);
    if (!arena->next || bytes > (size_t)(arena->end - arena->next))
        add_chunk(arena, bytes);
    void *memory = arena->next;
    arena->next += bytes;
    return memset(memory, 0, bytes);
}

void *lw_copy(lw_arena *arena, const void *data, size_t size)
{
    void *copy = lw_alloc(arena, 1, size);
    return size ? memcpy(copy, data, size) : copy;
}

void lw_arena_free(lw_arena *arena)
{
    while (arena->chunks) {
        struct lw_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free(chunk);
    }
    *arena = (lw_arena){.trap = arena->trap};
}

lw_mark lw_arena_mark(lw_arena *arena)
{
    arena->next = arena->end = nullptr;
    return arena->chunks;
}

void lw_arena_drop(lw_arena *arena, lw_mark from, lw_mark to)
{
    struct lw_chunk **link = &arena->chunks;
    while (*link != to)
        link = &(*link)->next;
    while (*link != from) {
        struct lw_chunk *chunk = *link;
        *link = chunk->next;
        arena->total -= chunk->size;
        free(chunk);
    }
}

void *lw_reserve(lw_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = LW_MAX(4, 2 * *capacity);
    void *grown = lw_alloc(arena, *capacity, size);
    return count ? memcpy(grown, items, count * size) : grown;
}

[[gnu::format(printf, 2, 0)]] static void append(lw_text *text, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    size_t needed = (size_t)vsnprintf(nullptr, 0, format, measured);
    va_end(measured);
    if (text->length + needed >= text->capacity) {
        text->capacity = 2 * text->length + needed + 1;
        char *grown = lw_alloc(text->arena, text->capacity, 1);
        text->chars = text->length ? memcpy(grown, text->chars, text->length) : grown;
    }
    vsnprintf(text->chars + text->length, needed + 1, format, args);
    text->length += needed;
}

void lw_append(lw_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append(text, format, args);
    va_end(args);
}

char *lw_printf(lw_arena *arena, const char *format, ...)
{
    lw_text text = {.arena = arena};
    va_list args;
    va_start(args, format);
    append(&text, format, args);
    va_end(args);
    return text.chars;
}
