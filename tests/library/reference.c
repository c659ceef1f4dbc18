#include "tests/library/reference.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t take_bits(const uint8_t *texel, unsigned first, unsigned count)
{
    uint64_t field = 0;
    for (unsigned k = 0; k < count; k++)
        field |= (uint64_t)(texel[(first + k) / 8] >> (first + k) % 8 & 1) << k;
    return field;
}

static double field_value(const char *name, uint64_t field, unsigned bits, bool is_alpha)
{
    double range = ldexp(1, (int)bits);
    double whole = bits == 64 ? (double)(int64_t)field : (double)field - (field >> (bits - 1) ? range : 0);
    double unit = (double)field / (range - 1);
    if (strstr(name, "SRGB") && !is_alpha)
        return unit <= 0.04045 ? unit / 12.92 : pow((unit + 0.055) / 1.055, 2.4);
    if (strstr(name, "UNORM") || strstr(name, "SRGB"))
        return unit;
    if (strstr(name, "SNORM"))
        return fmax(whole / (range / 2 - 1), -1);
    if (strstr(name, "SFLOAT"))
        return bits == 16 ? half_value(field) : float_of(field);
    if (strstr(name, "UFLOAT") && name[0] != 'E')
        return small_float(field, (int)bits - 5);
    return strstr(name, "SINT") ? whole : (double)field;
}

color reference_decode(const char *format_name, const uint8_t *texel)
{
    /* A packed format names its fields from the top bit down, and the others from the first byte on. */
    const char *pack = strstr(format_name, "_PACK");
    unsigned position = pack ? (unsigned)strtoul(pack + strlen("_PACK"), nullptr, 10) : 0;
    color found = {{0, 0, 0, 1}};
    double scale = 1;
    for (char *next = (char *)format_name; isalpha(*next);) {
        char letter = *next == 'D' ? 'R' : *next;
        unsigned bits = (unsigned)strtoul(next + 1, &next, 10);
        position -= pack ? bits : 0;
        uint64_t field = take_bits(texel, position, bits);
        position += pack ? 0 : bits;
        if (letter == 'E')
            scale = ldexp(1, (int)field - 15 - 9);
        else
            found.c[strcspn("RGBA", (char[]){letter, 0})] =
                scale * field_value(format_name, field, bits, letter == 'A');
    }
    return found;
}

uint8_t *texel_at(const lw_image *image, uint32_t level, int x, int y, int slice)
{
    const lw_level *in = &image->levels[level];
    return (uint8_t *)image->data + in->offset + slice * in->slice_pitch + (size_t)y * in->row_pitch +
           (size_t)x * lw_format_describe(image->format)->bytes;
}

lw_image *random_image(lw_format format, const uint32_t extent[3], uint32_t layers, uint32_t levels)
{
    const lw_format_info *info = lw_format_describe(format);
    lw_image *image = zeros(1, sizeof *image);
    *image = (lw_image){.format = format, .layer_count = layers, .level_count = levels};
    for (uint32_t k = 0; k < levels; k++) {
        lw_level *level = &image->levels[k];
        *level = (lw_level){.offset = image->size + info->bytes,
                            .width = LW_MAX(extent[0] >> k, 1),
                            .height = LW_MAX(extent[1] >> k, 1),
                            .depth = LW_MAX(extent[2] >> k, 1)};
        level->row_pitch = (level->width + 3) * info->bytes;
        level->slice_pitch = (uint64_t)(level->height + 1) * level->row_pitch;
        /* The image ends with its last texel. */
        image->size = level->offset + (level->depth * layers - 1) * level->slice_pitch +
                      (uint64_t)(level->height - 1) * level->row_pitch + (uint64_t)level->width * info->bytes;
    }
    uint8_t *data = image->data = zeros(image->size, 1);
    for (size_t k = 0; k < image->size; k++)
        data[k] = (uint8_t)(random_bits() >> 24);
    for (size_t k = 0; strstr(info->name, "FLOAT") && k < image->size; k += info->bytes) {
        lw_color tame;
        for (int c = 0; c < 4; c++)
            tame.f32[c] = (float)random_between(-1, 1);
        lw_format_pack(format, &tame, data + k);
    }
    return image;
}

color reference_swizzle(const lw_image *image, color texel)
{
    color out;
    for (int c = 0; c < 4; c++) {
        int source = image->swizzle[c] == VK_COMPONENT_SWIZZLE_IDENTITY ? VK_COMPONENT_SWIZZLE_R + c
                                                                        : image->swizzle[c];
        out.c[c] = source >= VK_COMPONENT_SWIZZLE_R ? texel.c[source - VK_COMPONENT_SWIZZLE_R]
                                                    : source == VK_COMPONENT_SWIZZLE_ONE;
    }
    return out;
}

/* For each face, the directions of s, of t, and of the major axis. */
static const int faces[6][3][3] = {{{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
                                   {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                   {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

static double along(const int axis[3], const double vector[3])
{
    return axis[0] * vector[0] + axis[1] * vector[1] + axis[2] * vector[2];
}

static int face_of(const double direction[3])
{
    int best = 0;
    for (int face = 1; face < 6; face++)
        if (along(faces[face][2], direction) >= along(faces[best][2], direction))
            best = face;
    return best;
}

static double on_face(int face, const double direction[3], unsigned axis)
{
    return along(faces[face][axis], direction) / along(faces[face][2], direction) / 2 + 0.5;
}

static int extent_of(const lookup *request, uint32_t level, unsigned axis)
{
    const lw_level *in = &request->image->levels[level];
    return (int)(axis == 0 ? in->width : axis == 1 ? in->height : in->depth);
}

static int mirror(int n)
{
    return n >= 0 ? n : -(1 + n);
}

static int wrapped(int mode, int n, int size)
{
    switch (mode) {
    case VK_SAMPLER_ADDRESS_MODE_REPEAT:
        return (n % size + size) % size;
    case VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT:
        return size - 1 - mirror(wrapped(VK_SAMPLER_ADDRESS_MODE_REPEAT, n, 2 * size) - size);
    case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE:
        return LW_MIN(LW_MAX(n, 0), size - 1);
    case VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE:
        return LW_MIN(mirror(n), size - 1);
    default:
        return n;
    }
}

static bool passes(int op, double reference, double depth)
{
    const bool results[] = {false, reference<depth, reference == depth, reference <= depth, reference> depth,
                            reference != depth, reference >= depth, true};
    return results[op];
}

/* Gives the face. */
static int cross_edge(const lookup *request, int size, int at[3])
{
    int face = face_of(request->at);
    double centre[3];
    for (int k = 0; k < 3; k++)
        centre[k] = faces[face][0][k] * (2.0 * at[0] + 1 - size) +
                    faces[face][1][k] * (2.0 * at[1] + 1 - size) + faces[face][2][k] * size;
    face = face_of(centre);
    for (unsigned axis = 0; axis < 2; axis++)
        at[axis] = (int)floor(on_face(face, centre, axis) * size);
    return face;
}

static void read_texel(const lookup *request, uint32_t level, int at[3], color *out)
{
    int size = extent_of(request, level, 0);
    if (request->shape.cube && (at[0] < 0 || at[0] >= size) && (at[1] < 0 || at[1] >= size)) {
        int x = at[0] < 0 ? 0 : size - 1, y = at[1] < 0 ? 0 : size - 1;
        color three[3];
        read_texel(request, level, (int[]){x, y, 0}, &three[0]);
        read_texel(request, level, (int[]){at[0], y, 0}, &three[1]);
        read_texel(request, level, (int[]){x, at[1], 0}, &three[2]);
        for (int c = 0; c < 4; c++)
            out->c[c] = (three[0].c[c] + three[1].c[c] + three[2].c[c]) / 3;
        return;
    }
    const lw_format_info *format = lw_format_describe(request->image->format);
    int per_layer = request->shape.cube ? 6 : 1;
    int layers = (int)request->image->layer_count / per_layer;
    int slice = per_layer * (int)fmin(fmax(nearbyint(request->layer), 0), layers - 1);
    bool on_border = false;
    if (request->shape.cube)
        slice += cross_edge(request, size, at);
    for (unsigned axis = 0; !request->shape.cube && axis < request->shape.axes; axis++) {
        at[axis] = wrapped(request->sampler->address_mode[axis], at[axis], extent_of(request, level, axis));
        on_border |= at[axis] < 0 || at[axis] >= extent_of(request, level, axis);
    }
    *out = on_border
               ? (color){{0, 0, 0, 1}}
               : reference_decode(format->name, texel_at(request->image, level, at[0], at[1], at[2] + slice));
    for (uint32_t c = 0; on_border && c < format->channels; c++)
        out->c[c] = request->sampler->border_color >=
                    (c == 3 ? VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK : VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE);
    if (request->compares) {
        double reference =
            strstr(format->name, "UNORM") ? fmin(fmax(request->reference, 0), 1) : request->reference;
        out->c[0] = passes(request->sampler->compare_op, reference, out->c[0]);
    }
    *out = reference_swizzle(request->image, *out);
}

static bool nearly_whole(double x)
{
    return fabs(x - nearbyint(x)) < 1e-4;
}

/* The first texel of the footprint, and the weights of the second ones. */
static bool footprint(const lookup *request, uint32_t level, bool linear, int low[3], double weights[3])
{
    bool clear = true;
    for (unsigned axis = 0; axis < request->shape.axes; axis++) {
        double s = request->shape.cube ? on_face(face_of(request->at), request->at, axis) : request->at[axis];
        double u = s * (request->sampler->unnormalized ? 1 : extent_of(request, level, axis)) +
                   request->offset[axis] - (linear ? 0.5 : 0);
        low[axis] = (int)floor(u);
        weights[axis] = linear ? u - floor(u) : 0;
        clear &= !nearly_whole(u);
    }
    return clear;
}

static void accumulate(const lookup *request, color *sum, color texel, double weight)
{
    int mode = request->sampler->reduction_mode;
    for (int c = 0; c < 4; c++)
        if (mode == VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE)
            sum->c[c] = (isnan(sum->c[c]) ? 0 : sum->c[c]) + weight * texel.c[c];
        else
            sum->c[c] = (mode == VK_SAMPLER_REDUCTION_MODE_MIN ? fmin : fmax)(sum->c[c], texel.c[c]);
}

static bool add_level(const lookup *request, uint32_t level, bool linear, double share, color *sum)
{
    int low[3] = {0};
    double weights[3] = {0};
    bool clear = footprint(request, level, linear, low, weights);
    for (int corner = 0; corner < 8; corner++) {
        int at[3];
        double weight = share;
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = low[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? weights[axis] : 1 - weights[axis];
        }
        color texel;
        if (weight == 0)
            continue;
        read_texel(request, level, at, &texel);
        accumulate(request, sum, texel, weight);
    }
    return clear;
}

bool reference_sample(const lookup *request, color *out)
{
    const lw_sampler *sampler = request->sampler;
    double biased = request->lod + sampler->lod_bias;
    double lod = fmin(fmax(biased, sampler->min_lod), sampler->max_lod);
    bool linear = (lod <= 0 ? sampler->mag_filter : sampler->min_filter) == VK_FILTER_LINEAR;
    double level = fmin(fmax(lod, 0), request->image->level_count - 1);
    if (sampler->mipmap_mode == VK_SAMPLER_MIPMAP_MODE_NEAREST)
        level = ceil(level + 0.5) - 1;
    double share = level - floor(level);
    *out = (color){{NAN, NAN, NAN, NAN}};
    return (biased == 0 || !nearly_whole(2 * biased)) &&
           add_level(request, (uint32_t)level, linear, 1 - share, out) &&
           (share == 0 || add_level(request, (uint32_t)level + 1, linear, share, out));
}

bool reference_gather(const lookup *request, unsigned component, color *out)
{
    int low[3] = {0};
    double weights[3];
    bool clear = footprint(request, 0, true, low, weights);
    for (int k = 0; k < 4; k++) {
        color texel;
        read_texel(request, 0, (int[]){low[0] + (k == 1 || k == 2), low[1] + (k < 2), 0}, &texel);
        out->c[k] = texel.c[component];
    }
    return clear;
}

double reference_lod(const lookup *request, const float dx[3], const float dy[3])
{
    double longest = 0;
    for (int k = 0; k < 2; k++) {
        const float *gradient = k ? dy : dx;
        double length = 0;
        for (unsigned axis = 0; axis < request->shape.axes; axis++) {
            double step = gradient[axis];
            if (request->shape.cube) {
                /* The derivative by a small difference, which is independent of the quotient rule. */
                const double h = 1e-7;
                const double *at = request->at;
                const double ahead[] = {at[0] + h * gradient[0], at[1] + h * gradient[1],
                                        at[2] + h * gradient[2]};
                step = (on_face(face_of(at), ahead, axis) - on_face(face_of(at), at, axis)) / h;
            }
            length = hypot(length, step * extent_of(request, 0, axis));
        }
        longest = fmax(longest, length);
    }
    return log2(longest);
}
