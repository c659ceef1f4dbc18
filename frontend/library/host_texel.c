/* lw_format_pack and lw_format_unpack, which interpret the very IR that shaders get.
 *
 * Hosts convert whole images with them, so each format's IR is built once, and kept. */
#include "frontend/ir/fold.h"
#include "frontend/library/formats.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VALUES = 512 };

/* Straight-line code that gets its inputs from variables, and then sets its outputs. */
typedef struct converter {
    const lw_format_info *format;
    bool packs;
    lw_arena arena;
    const lw_func *fn;
} converter;

static _Atomic(converter *) converters[LW_MAX_FORMATS][2];

static void build(void *user)
{
    converter *self = user;
    const lw_format_info *format = self->format;
    lw_builder builder = lw_begin_func(&self->arena);
    lw_builder *b = &builder;
    lw_type type = lw_texel_type(format);
    lw_value inputs[4], outputs[4];
    for (unsigned k = 0; k < (self->packs ? format->channels : lw_word_count(format)); k++)
        inputs[k] = lw_get(b, lw_variable(b, self->packs ? type : lw_word_type(format)));
    unsigned count = self->packs ? lw_word_count(format) : sizeof(lw_color) / lw_bytes(type);
    if (self->packs) {
        lw_encode_texel(b, format, inputs, outputs);
    } else {
        lw_decode_texel(b, format, inputs, outputs);
        lw_complete_texel(b, format->channels, type, outputs);
    }
    for (unsigned k = 0; k < count; k++)
        lw_set(b, lw_variable(b, outputs[k]->type), outputs[k]);
    self->fn = lw_end_func(b);
    assert(self->fn->id_count <= MAX_VALUES);
}

static void destroy(converter *self)
{
    if (self)
        lw_arena_free(&self->arena);
    free(self);
}

/* A loader may unload the driver, and load it again. */
[[gnu::destructor]] static void destroy_all(void)
{
    for (size_t row = 0; row < LW_MAX_FORMATS; row++)
        for (size_t packs = 0; packs < 2; packs++)
            destroy(atomic_exchange(&converters[row][packs], nullptr));
}

static const converter *converter_for(const lw_format_info *format, bool packs)
{
    _Atomic(converter *) *slot = &converters[format - lw_formats][packs];
    converter *kept = atomic_load(slot);
    if (kept)
        return kept;
    converter *made = malloc(sizeof *made);
    if (!made)
        return nullptr;
    lw_trap trap = {0};
    *made = (converter){.format = format, .packs = packs, .arena.trap = &trap};
    if (lw_try(&trap, build, made) == LW_OK && atomic_compare_exchange_strong(slot, &kept, made))
        return made;
    destroy(made);
    return kept;
}

static lw_status convert(lw_format number, bool packs, const uint8_t *input, uint8_t *output)
{
    const lw_format_info *format = lw_format_describe(number);
    if (!format)
        return LW_UNSUPPORTED;
    const converter *self = converter_for(format, packs);
    if (!self)
        return LW_OUT_OF_MEMORY;
    uint64_t values[MAX_VALUES];
    lw_foreach (in, self->fn->body->body[0]) {
        uint64_t args[3] = {0};
        for (unsigned k = 0; k < in->arg_count; k++)
            args[k] = lw_is_const(in->args[k]) ? in->args[k]->imm : values[in->args[k]->id];
        if (in->op == LW_OP_get) {
            values[in->id] = 0;
            memcpy(&values[in->id], input, lw_bytes(in->type));
            input += lw_bytes(in->type);
        } else if (in->op == LW_OP_set) {
            memcpy(output, args, lw_bytes(in->args[0]->type));
            output += lw_bytes(in->args[0]->type);
        } else if (lw_has(in, LW_PURE) && !lw_evaluate(in, args, &values[in->id])) {
            return LW_INTERNAL;
        }
    }
    return LW_OK;
}

lw_status lw_format_pack(lw_format format, const lw_color *color, void *texel)
{
    return convert(format, true, (const uint8_t *)color, texel);
}

lw_status lw_format_unpack(lw_format format, const void *texel, lw_color *color)
{
    return convert(format, false, texel, (uint8_t *)color);
}
