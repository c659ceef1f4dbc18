#include "tests/generator/buffers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct layout {
    size_t offsets[MAX_FIELDS], stride, alignment;
} layout;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static layout layout_of(const memory *m)
{
    layout l = {.alignment = 1};
    for (uint32_t field = 0; field < m->field_count; field++) {
        type t = m->fields[field];
        size_t bytes = scalar_bits(t.scalar) / 8;
        size_t alignment = m->scalar_layout ? bytes : bytes * (t.count == 3 ? 4 : t.count);
        l.offsets[field] = round_up(l.stride, alignment);
        l.stride = l.offsets[field] + bytes * t.count;
        l.alignment = alignment > l.alignment ? alignment : l.alignment;
    }
    l.stride = round_up(l.stride, l.alignment);
    return l;
}

size_t buffer_size(const memory *m)
{
    return layout_of(m).stride * m->length;
}

size_t buffer_alignment(const memory *m)
{
    return layout_of(m).alignment;
}

size_t part_size(const memory *m)
{
    return layout_of(m).stride * m->part;
}

/* Floats here are exact and normal at every width. */
static uint64_t encode(scalar s, number n)
{
    if (s != F16 && s != F32)
        return n.u;
    float single = (float)n.f;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    if (s == F32)
        return bits;
    return single == 0 ? 0 : (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10));
}

/* Steps through the scalars of a buffer in the order of its cells. */
typedef struct cursor {
    uint32_t element, field, component;
} cursor;

static void advance(const memory *m, cursor *at)
{
    if (++at->component < m->fields[at->field].count)
        return;
    at->component = 0;
    at->field = (at->field + 1) % m->field_count;
    at->element += at->field == 0;
}

static size_t offset_of(const memory *m, const layout *l, cursor at)
{
    return at.element * l->stride + l->offsets[at.field] +
           at.component * scalar_bits(m->fields[at.field].scalar) / 8;
}

void pack_buffer(const memory *m, const number *cells, uint8_t *bytes)
{
    layout l = layout_of(m);
    memset(bytes, PADDING_BYTE, buffer_size(m));
    for (cursor at = {0}; at.element < m->length; advance(m, &at)) {
        scalar s = m->fields[at.field].scalar;
        uint64_t bits = encode(s, *cells++);
        memcpy(bytes + offset_of(m, &l, at), &bits, scalar_bits(s) / 8);
    }
}

bool buffer_holds(const memory *m, const number *cells, const uint8_t *bytes, char *why, size_t why_size)
{
    layout l = layout_of(m);
    size_t size = buffer_size(m), wrong = 0;
    uint8_t *expected = allocate(size, 1);
    pack_buffer(m, cells, expected);
    for (cursor at = {0}; at.element < m->length; advance(m, &at)) {
        scalar s = m->fields[at.field].scalar;
        size_t offset = offset_of(m, &l, at), width = scalar_bits(s) / 8;
        uint64_t got = 0, want = 0;
        memcpy(&got, bytes + offset, width);
        memcpy(&want, expected + offset, width);
        bool zeros = is_float(s) && (got | want) << (65 - scalar_bits(s)) == 0;
        if (got != want && !zeros && wrong++ == 0)
            snprintf(why, why_size, "m%u[%u], field %u, component %u is %#" PRIx64 ", not %#" PRIx64, m->id,
                     at.element, at.field, at.component, got, want);
        memcpy(expected + offset, &got, width);
    }
    if (wrong > 1)
        snprintf(why + strlen(why), why_size - strlen(why), "; %zu more differ", wrong - 1);
    bool padding_changed = memcmp(expected, bytes, size) != 0;
    if (padding_changed)
        snprintf(why, why_size, "the padding in m%u was written", m->id);
    free(expected);
    return !wrong && !padding_changed;
}
