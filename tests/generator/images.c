#include "tests/generator/images.h"

#include <vulkan/vulkan_core.h>

#include "tests/generator/buffers.h"

enum { FLOAT_TEXELS, SIGNED_TEXELS, UNSIGNED_TEXELS };

static uint32_t kind_of_texels(const memory *m)
{
    scalar s = m->fields[0].scalar;
    return is_float(s) ? FLOAT_TEXELS : is_signed(s) ? SIGNED_TEXELS : UNSIGNED_TEXELS;
}

void print_image(printer *w, const memory *m)
{
    static const char *const suffixes[] = {"f", "i", "ui"}, *const prefixes[] = {"", "i", "u"};
    type t = m->fields[0];
    uint32_t id = m->id, kind = kind_of_texels(m);
    const char *prefix = prefixes[kind];
    if (m->reach == REACH_IMAGE)
        fprintf(w->out, "layout(binding = %u, %.*s%u%s) %s uniform %simage2D image%u;\n", id, (int)t.count,
                "rgba", scalar_bits(t.scalar), suffixes[kind], m->readonly ? "readonly" : "coherent", prefix,
                id);
    else
        fprintf(w->out, "layout(binding = %u) uniform %ssampler2D image%u;\n", id, prefix, id);
    fprintf(w->out, "#define at%u(i) ivec2(i %% %uu, i / %uu)\n", id, m->part, m->part);
    fprintf(w->out, "#define place%u(i) image%u, at%u(i)\n", id, id, id);
    fprintf(w->out, "#define store%u(i, v) imageStore(place%u(i), %svec4(v%s))\n", id, id, prefix,
            t.count == 2 ? ", 0, 0" : "");
    fprintf(w->out, "#define m%u(i) ", id);
    print_type(w, t);
    if (m->reach == REACH_IMAGE)
        fprintf(w->out, "(imageLoad(place%u(i)))\n", id);
    else if (m->reach == REACH_FETCH)
        fprintf(w->out, "(texelFetch(place%u(i), 0))\n", id);
    else if (kind == FLOAT_TEXELS)
        fprintf(w->out, "(textureLod(place%u(i) + 0.5, 0))\n", id);
    else
        fprintf(w->out, "(textureLod(image%u, (at%u(i) + 0.5) / textureSize(image%u, 0), 0))\n", id, id, id);
}

lw_image image_of(const memory *m, void *texels)
{
    static const char *const endings[] = {"_SFLOAT", "_SINT", "_UINT"};
    type t = m->fields[0];
    char name[32], *end = name;
    for (uint32_t c = 0; c < t.count; c++)
        end += sprintf(end, "%c%u", "RGBA"[c], scalar_bits(t.scalar));
    sprintf(end, "%s", endings[kind_of_texels(m)]);
    return (lw_image){
        .data = texels,
        .size = buffer_size(m),
        .format = lw_format_named(name)->format,
        .layer_count = 1,
        .level_count = 1,
        .levels = {{.slice_pitch = buffer_size(m),
                    .row_pitch = (uint32_t)part_size(m),
                    .width = m->part,
                    .height = m->length / m->part,
                    .depth = 1}},
    };
}

/* A linear filter is exact at a centre, if no division moves it. The border reads as zero. */
const lw_sampler *sampler_of(const memory *m)
{
    enum { BORDER = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER };
    static const lw_sampler linear = {.mag_filter = VK_FILTER_LINEAR,
                                      .min_filter = VK_FILTER_LINEAR,
                                      .address_mode = {BORDER, BORDER, BORDER},
                                      .unnormalized = true},
                            nearest = {.address_mode = {BORDER, BORDER, BORDER},
                                       .border_color = VK_BORDER_COLOR_INT_TRANSPARENT_BLACK};
    if (m->reach == REACH_IMAGE)
        return nullptr;
    return m->reach == REACH_SAMPLER && kind_of_texels(m) == FLOAT_TEXELS ? &linear : &nearest;
}
