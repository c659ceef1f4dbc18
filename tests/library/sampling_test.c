/* Sampling and gathering with random images, samplers and coordinates, against reference.c. */
#include "tests/library/reference.h"

#include <math.h>

enum { CASES = 1024, MIXED = 8 };

typedef enum instruction { LOD, GRAD, PROJECT, GATHER, GATHER_APART } instruction;

typedef struct sampling {
    const char *type, *call;
    image_shape shape;
    instruction instruction;
    bool offset, compares;
} sampling;

/* The calls see the descriptor t, coordinates p, level l, gradients dx and dy, and reference r. */
static const sampling samplings[] = {
    {"sampler1D", "textureLod(t, p.x, l)", {1, false, false}, LOD, false, false},
    {"sampler1DArray", "textureGradOffset(t, p.xw, dx.x, dy.x, O.x)", {1, true, false}, GRAD, true, false},
    {"sampler2D", "textureLod(t, p.xy, l)", {2, false, false}, LOD, false, false},
    {"usampler2D", "textureLod(t, p.xy, l)", {2, false, false}, LOD, false, false},
    {"sampler2D", "textureProjLod(t, vec3(p.xy * 4, 4), l)", {2, false, false}, PROJECT, false, false},
    {"sampler2DArray", "textureLodOffset(t, p.xyw, l, O.xy)", {2, true, false}, LOD, true, false},
    {"sampler2D", "textureGrad(t, p.xy, dx.xy, dy.xy)", {2, false, false}, GRAD, false, false},
    {"sampler3D", "textureGradOffset(t, p.xyz, dx, dy, O)", {3, false, false}, GRAD, true, false},
    {"samplerCube", "textureGrad(t, p.xyz, dx, dy)", {2, false, true}, GRAD, false, false},
    {"samplerCubeArray", "textureLod(t, p, l)", {2, true, true}, LOD, false, false},
    {"sampler2DShadow",
     "textureProjLod(t, vec4(p.xy, r, 1) * 4, l)",
     {2, false, false},
     PROJECT,
     false,
     true},
    {"sampler2DArray",
     "textureGatherOffset(t, p.xyw, O.xy + int(l > 99), 1)",
     {2, true, false},
     GATHER,
     true,
     false},
    {"isampler2D",
     "textureGatherOffsets(t, p.xy, ivec2[](O.xy, O.yz, O.zx, O.xx), 1)",
     {2, false, false},
     GATHER_APART,
     false,
     false},
    {"samplerCube", "textureGather(t, p.xyz, 1)", {2, false, true}, GATHER, false, false},
    {"sampler2DShadow", "textureGather(t, p.xy, r)", {2, false, false}, GATHER, false, true},
};

static const int offsets[] = {-7, 2, 5};

typedef struct arguments {
    float p[4], dx[3], lod, dy[3], reference;
} arguments;

static lw_format random_format(const sampling *row)
{
    static const lw_format colors[] = {VK_FORMAT_R8G8B8A8_UNORM,      VK_FORMAT_R8_UNORM,
                                       VK_FORMAT_R8G8_SNORM,          VK_FORMAT_B8G8R8A8_SRGB,
                                       VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32_SFLOAT,
                                       VK_FORMAT_R5G6B5_UNORM_PACK16};
    if (row->compares)
        return random_below(2) ? VK_FORMAT_D16_UNORM : VK_FORMAT_D32_SFLOAT;
    if (row->type[0] != 's')
        return row->type[0] == 'u' ? VK_FORMAT_R8G8B8A8_UINT : VK_FORMAT_R16G16_SINT;
    return colors[random_below(LW_COUNT(colors))];
}

static lw_descriptor random_descriptor(const sampling *row, lw_format format)
{
    uint32_t extent[3] = {1, 1, 1};
    for (unsigned axis = 0; axis < row->shape.axes; axis++)
        extent[axis] = row->shape.cube && axis ? extent[0] : 4 + random_below(13);
    lw_image *image = random_image(format, extent, (row->shape.cube ? 6 : 1) * (row->shape.arrayed ? 3 : 1),
                                   1 + random_below(3));
    for (int c = 0; !row->compares && c < 4; c++)
        image->swizzle[c] = random_below(4) ? 0 : random_below(7);

    lw_sampler *sampler = zeros(1, sizeof *sampler);
    if (row->type[0] == 's') {
        sampler->mag_filter = random_below(3) > 0;
        sampler->min_filter = random_below(3) > 0;
        sampler->mipmap_mode = random_below(2);
        sampler->reduction_mode = row->compares || random_below(3) ? 0 : 1 + random_below(2);
    }
    for (int axis = 0; axis < 3; axis++)
        sampler->address_mode[axis] = random_below(5);
    sampler->border_color = 2 * random_below(3) + (row->type[0] != 's');
    sampler->compare = row->compares;
    sampler->compare_op = random_below(8);
    sampler->lod_bias = (float)random_between(-0.5, 0.5);
    sampler->min_lod = random_below(4) ? 0 : 0.3F;
    sampler->max_lod = random_below(4) ? VK_LOD_CLAMP_NONE : 1.2F;
    return (lw_descriptor){.image = image, .sampler = sampler};
}

static program compile_sampling(const sampling *row, bool mixed, int cpu_level)
{
    return compile(
        glsl_module(text("struct Arguments { vec4 p; vec3 dx; float l; vec3 dy; float r; };\n"
                         "layout(binding = 0) buffer A { Arguments arguments[]; };\n"
                         "layout(binding = 1) buffer R { vec4 results[]; };\n"
                         "layout(binding = 2) uniform %s textures%s;\n"
                         "#define t textures%s\n"
                         "const ivec3 O = ivec3(%d, %d, %d);\n"
                         "void main() {\n"
                         "  Arguments a = arguments[i];\n"
                         "  vec4 p = a.p; vec3 dx = a.dx, dy = a.dy; float l = a.l, r = a.r;\n"
                         "  results[i] = vec4(%s);\n}",
                         row->type, mixed ? "[]" : "", mixed ? text("[nonuniformEXT(i %% %d)]", MIXED) : "",
                         offsets[0], offsets[1], offsets[2], row->call)),
        cpu_level);
}

static bool expect(const sampling *row, const lw_descriptor *descriptor, const arguments *in, color *out)
{
    lookup request = {.shape = row->shape,
                      .image = descriptor->image,
                      .sampler = descriptor->sampler,
                      .at = {in->p[0], in->p[1], in->p[2]},
                      .layer = in->p[3],
                      .compares = row->compares,
                      .reference = in->reference};
    for (int axis = 0; row->offset && axis < 3; axis++)
        request.offset[axis] = offsets[axis];
    if (row->instruction == GATHER)
        return reference_gather(&request, !row->compares, out);
    if (row->instruction == GATHER_APART) {
        bool clear = true;
        for (int k = 0; k < 4; k++) {
            color four;
            request.offset[0] = offsets[k % 3];
            request.offset[1] = offsets[k < 3 ? (k + 1) % 3 : 0];
            clear &= reference_gather(&request, 1, &four);
            out->c[k] = four.c[3];
        }
        return clear;
    }
    request.lod = row->instruction == GRAD ? reference_lod(&request, in->dx, in->dy) : in->lod;
    bool clear = reference_sample(&request, out);
    for (int c = 1; row->compares && c < 4; c++)
        out->c[c] = out->c[0];
    return clear;
}

static arguments inputs[CASES];
static float results[CASES][4];

static bool dispatch(program made, const lw_descriptor *descriptors, uint32_t count)
{
    const lw_binding bindings[] = {{.binding = 0, .data = inputs, .size = sizeof inputs},
                                   {.binding = 1, .data = results, .size = sizeof results},
                                   {.binding = 2, .array = descriptors, .count = count}};
    return run(made, CASES, bindings, LW_COUNT(bindings));
}

static void check(const sampling *row, program made, const lw_descriptor *descriptors, uint32_t count,
                  double reach)
{
    for (size_t k = 0; k < CASES; k++) {
        for (int axis = 0; axis < 3; axis++) {
            inputs[k].p[axis] = (float)random_between(-reach, reach);
            inputs[k].dx[axis] = (float)random_between(-0.3, 0.3);
            inputs[k].dy[axis] = (float)random_between(-0.3, 0.3);
        }
        inputs[k].p[3] = (float)random_below(10) / 2 - 1;
        inputs[k].lod = descriptors->sampler->unnormalized ? 0 : (float)random_between(-1, 3);
        inputs[k].reference = (float)random_between(-0.25, 1.25);
    }
    ck_assert(!dispatch(made, descriptors, count));
    size_t compared = 0;
    for (size_t k = 0; k < CASES; k++) {
        color expected;
        if (!expect(row, &descriptors[k % count], &inputs[k], &expected))
            continue;
        compared++;
        for (int c = 0; c < 4; c++)
            if (!(fabs(results[k][c] - expected.c[c]) < 3e-5))
                ck_abort_msg("%s of %s %s, case %zu: component %d is %.9g, not %.9g", row->call, row->type,
                             lw_format_describe(descriptors[k % count].image->format)->name, k, c,
                             results[k][c], expected.c[c]);
    }
    ck_assert_uint_gt(compared, CASES * 9 / 10);
}

TEST_EACH(specialized_sampling_follows_the_specification, LW_COUNT(samplings))
{
    const sampling *row = &samplings[_i];
    for (int skipped = 0; skipped < _i; skipped++)
        random_bits();
    program made = compile_sampling(row, false, _i % CPU_LEVELS);
    for (int round = 0; round < 3; round++) {
        lw_descriptor descriptor = random_descriptor(row, random_format(row));
        check(row, made, &descriptor, 1, 2.5);
    }
    release(made);
}

TEST_EACH(an_array_may_mix_formats_and_samplers, LW_COUNT(samplings))
{
    const sampling *row = &samplings[_i];
    program made = compile_sampling(row, true, (_i + 1) % CPU_LEVELS);
    const lw_format formats[] = {random_format(row), row->shape.axes == 2 ? random_format(row) : 0};
    lw_descriptor descriptors[MIXED];
    for (int k = 0; k < MIXED; k++)
        descriptors[k] = random_descriptor(row, formats[k % 2] ? formats[k % 2] : formats[0]);
    check(row, made, descriptors, MIXED, 2.5);
    release(made);
}

/* Rows of one and two texels are where a pair of neighbours has least room. */
TEST_EACH(clamped_linear_filters_hold_at_any_width, 4)
{
    static const lw_format formats[] = {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8B8_UNORM, VK_FORMAT_R8G8B8A8_UNORM,
                                        VK_FORMAT_R16G16B16A16_UNORM};
    const sampling *row = &samplings[_i % 2 ? 5 : 2];
    program made = compile_sampling(row, false, _i % CPU_LEVELS);
    const lw_sampler sampler = {.mag_filter = VK_FILTER_LINEAR,
                                .min_filter = VK_FILTER_LINEAR,
                                .max_lod = VK_LOD_CLAMP_NONE,
                                .address_mode = {VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE}};
    for (uint32_t width = 1; width < 14; width++) {
        lw_descriptor descriptor = {
            .image = random_image(formats[_i], (uint32_t[]){width, 5, 1}, row->shape.arrayed ? 3 : 1, 2),
            .sampler = &sampler};
        check(row, made, &descriptor, 1, 2.5);
    }
    release(made);
}

TEST(unnormalized_coordinates_count_texels)
{
    const sampling *row = &samplings[2];
    program made = compile_sampling(row, false, CPU_LEVELS - 1);
    const lw_sampler sampler = {
        .mag_filter = VK_FILTER_LINEAR,
        .min_filter = VK_FILTER_LINEAR,
        .unnormalized = true,
        .border_color = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE,
        .address_mode = {VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER}};
    lw_descriptor descriptor = {.image = random_image(VK_FORMAT_R8G8_UNORM, (uint32_t[]){9, 7, 1}, 1, 1),
                                .sampler = &sampler};
    check(row, made, &descriptor, 1, 11);
    release(made);
}

TEST_EACH(wild_coordinates_read_only_texels, LW_COUNT(samplings))
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e9F, 1e8F, 0};
    const sampling *row = &samplings[_i];
    if (row->type[0] != 's' || row->compares)
        row = &samplings[2];
    lw_descriptor descriptor = random_descriptor(row, VK_FORMAT_R32_SFLOAT);
    lw_image *image = (lw_image *)descriptor.image;
    lw_sampler *sampler = (lw_sampler *)descriptor.sampler;
    sampler->border_color = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
    for (int c = 0; c < 4; c++)
        image->swizzle[c] = VK_COMPONENT_SWIZZLE_R;
    for (uint32_t k = 0; k < image->level_count; k++)
        for (uint32_t slice = 0; slice < image->layer_count * image->levels[k].depth; slice++)
            for (uint32_t n = 0; n < image->levels[k].width * image->levels[k].height; n++)
                *(float *)texel_at(image, k, n % image->levels[k].width, n / image->levels[k].width, slice) =
                    1;
    for (size_t k = 0; k < CASES * (sizeof(arguments) / sizeof(float)); k++)
        ((float *)inputs)[k] = wild[random_below(LW_COUNT(wild))];
    program made = compile_sampling(row, false, _i % CPU_LEVELS);
    ck_assert(!dispatch(made, &descriptor, 1));
    for (size_t k = 0; k < CASES; k++)
        if (results[k][0] != 1)
            ck_abort_msg("%s at %g, %g, %g is %g", row->call, inputs[k].p[0], inputs[k].p[1], inputs[k].p[2],
                         results[k][0]);
    release(made);
}

TEST(null_and_missing_descriptors_sample_as_zero)
{
    const sampling *row = &samplings[2];
    program made = compile_sampling(row, true, CPU_LEVELS - 1);
    lw_descriptor descriptors[] = {random_descriptor(row, VK_FORMAT_R8G8B8A8_UNORM), {0}};
    for (int c = 0; c < 4; c++)
        ((lw_image *)descriptors[0].image)->swizzle[c] = 0;
    dispatch(made, descriptors, LW_COUNT(descriptors));
    for (size_t k = 0; k < CASES; k++)
        if (k % MIXED != 0 && (results[k][0] != 0 || results[k][3] != 0))
            ck_abort_msg("case %zu is not zero", k);
    release(made);
}
