/* The two commands that every transfer becomes: copying a box of bytes, and filling a range with a pattern.
 * Large ones are cut into pieces for the runtime's threads. */
#include "vulkan/driver.h"

#include <string.h>

enum {
    /* A multiple of every pattern's size, as is PIECE. */
    STAMP = 3 * 1024,
    PIECE = 64 * STAMP,
    /* Below this, waking a thread takes longer than its share would. */
    FEWEST_PARALLEL_PIECES = 4,
};

typedef struct copy_command {
    lwvk_command command;
    lwvk_box box;
} copy_command;

typedef struct fill_command {
    lwvk_command command;
    uint8_t *to;
    uint64_t size;
    uint8_t pattern[LWVK_MAX_PATTERN];
    uint32_t pattern_size;
} fill_command;

static void for_each_piece(lwvk_device *device, uint64_t bytes, void (*task)(void *, uint64_t),
                           const void *user)
{
    uint64_t pieces = howmany(bytes, PIECE);
    if (pieces >= FEWEST_PARALLEL_PIECES)
        lw_parallel_for(device->context, pieces, task, (void *)user);
    else
        for (uint64_t i = 0; i < pieces; i++)
            task((void *)user, i);
}

static uint64_t volume(const lwvk_box *box)
{
    return box->row_bytes * box->rows * box->slices;
}

static uint8_t *row_of(const lwvk_strided *side, uint64_t slice, uint64_t row)
{
    return side->data + slice * side->slice_pitch + row * side->row_pitch;
}

static void copy_piece(void *user, uint64_t piece)
{
    const lwvk_box *box = user;
    uint64_t start = piece * PIECE;
    uint64_t left = MIN(PIECE, volume(box) - start);
    uint64_t column = start % box->row_bytes;
    uint64_t row = start / box->row_bytes % box->rows;
    uint64_t slice = start / box->row_bytes / box->rows;
    while (left) {
        uint64_t size = MIN(left, box->row_bytes - column);
        memmove(row_of(&box->to, slice, row) + column, row_of(&box->from, slice, row) + column, size);
        left -= size;
        column = 0;
        if (++row == box->rows) {
            row = 0;
            slice++;
        }
    }
}

static bool run_copy(lwvk_device *device, const lwvk_command *command)
{
    const lwvk_box *box = &((const copy_command *)command)->box;
    for_each_piece(device, volume(box), copy_piece, box);
    return true;
}

void lwvk_record_copy(lwvk_commands *commands, lwvk_box box)
{
    if (box.to.row_pitch == box.row_bytes && box.from.row_pitch == box.row_bytes) {
        box.row_bytes *= box.rows;
        box.rows = 1;
    }
    copy_command *copy = lwvk_record(commands, run_copy, sizeof *copy);
    if (copy)
        copy->box = box;
}

static void fill_piece(void *user, uint64_t piece)
{
    const fill_command *fill = user;
    uint8_t *to = fill->to + piece * PIECE;
    uint64_t size = MIN(PIECE, fill->size - piece * PIECE);
    if (memcmp(fill->pattern, fill->pattern + 1, fill->pattern_size - 1) == 0) {
        memset(to, fill->pattern[0], size);
        return;
    }
    /* Doubles what is there up to a stamp that stays in the cache, then repeats that. */
    uint64_t done = MIN(size, fill->pattern_size);
    uint64_t stamp = done;
    memcpy(to, fill->pattern, done);
    while (done < size) {
        uint64_t step = MIN(stamp, size - done);
        memcpy(to + done, to, step);
        done += step;
        if (stamp < STAMP)
            stamp = done;
    }
}

static bool run_fill(lwvk_device *device, const lwvk_command *command)
{
    for_each_piece(device, ((const fill_command *)command)->size, fill_piece, command);
    return true;
}

void lwvk_record_fill(lwvk_commands *commands, uint8_t *to, uint64_t size, const void *pattern,
                      uint32_t pattern_size)
{
    assert(pattern_size <= LWVK_MAX_PATTERN && PIECE % pattern_size == 0);
    fill_command *fill = lwvk_record(commands, run_fill, sizeof *fill);
    if (fill) {
        fill->to = to;
        fill->size = size;
        fill->pattern_size = pattern_size;
        memcpy(fill->pattern, pattern, pattern_size);
    }
}
