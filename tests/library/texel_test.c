/* Pixel formats on the host and in shaders, and the image instructions that take integer coordinates. */
#include "frontend/library/formats.h"
#include "tests/library/reference.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

static double component(const lw_format_info *format, const lw_color *texel, int c)
{
    bool is_signed = format->numeric == LW_SINT;
    if (format->bits[0] == 64)
        return c > 0 ? c == 3 : is_signed ? (double)(int64_t)texel->u64[0] : (double)texel->u64[0];
    return is_signed ? texel->i32[c] : format->numeric == LW_UINT ? (double)texel->u32[c] : texel->f32[c];
}

TEST(formats_have_the_numbers_of_vulkan)
{
    const char *header = test_read_file("/usr/include/vulkan/vulkan_core.h", nullptr);
    for (unsigned row = 0; row < lw_format_count; row++) {
        const lw_format_info *format = &lw_formats[row];
        ck_assert_msg(strstr(header, text(" VK_FORMAT_%s = %u,", format->name, format->format)), "%s",
                      format->name);
        ck_assert_ptr_eq(lw_format_describe(format->format), format);
        ck_assert_ptr_eq(lw_format_named(format->name), format);
    }
    ck_assert_ptr_null(lw_format_describe(VK_FORMAT_BC1_RGB_UNORM_BLOCK));
    ck_assert_ptr_null(lw_format_named("RGBA8"));
    ck_assert_int_eq(lw_format_pack(VK_FORMAT_UNDEFINED, &(lw_color){0}, (uint8_t[16]){0}), LW_UNSUPPORTED);
}

TEST(texels_unpack_as_their_names_say_and_pack_back)
{
    for (unsigned row = 0; row < lw_format_count; row++) {
        const lw_format_info *format = &lw_formats[row];
        for (int round = 0; round < 2000; round++) {
            uint32_t bits[4] = {random_bits(), random_bits(), random_bits(), random_bits()}, again[4] = {0};
            lw_color found;
            lw_format_unpack(format->format, bits, &found);
            lw_format_pack(format->format, &found, again);
            color expected = reference_decode(format->name, (uint8_t *)bits);
            color repacked = reference_decode(format->name, (uint8_t *)again);
            for (int c = 0; c < 4; c++) {
                double value = component(format, &found, c), wanted = expected.c[c];
                bool right = format->numeric == LW_SRGB && wanted < 1
                                 ? fabs(value - wanted) <= fmin(4e-6, 6e-5 * wanted)
                                 : value == (lw_texel_type(format) == LW_F32 ? (float)wanted : wanted);
                if (isnan(wanted) ? !isnan(value) || !isnan(repacked.c[c])
                                  : !right || repacked.c[c] != wanted)
                    ck_abort_msg("%s %#x, component %d: %.9g and then %.9g, not %.9g", format->name, bits[0],
                                 c, value, repacked.c[c], wanted);
            }
        }
    }
}

TEST(packing_rounds_and_saturates)
{
    static const struct {
        lw_format format;
        uint32_t expected;
        lw_color given;
    } rows[] = {
        {VK_FORMAT_R8G8B8A8_UNORM, 0x8000ff00, {.f32 = {-1, 2, NAN, 0.5F}}},
        {VK_FORMAT_R8G8B8A8_SNORM, 0xe0007f81, {.f32 = {-INFINITY, 2, NAN, -0.25F}}},
        {VK_FORMAT_B8G8R8A8_SRGB, 0x80bc03ff, {.f32 = {0.5F, 0.001F, 7, 0.5F}}},
        {VK_FORMAT_R8G8B8A8_SRGB, 0x00ff0000, {.f32 = {-1, NAN, INFINITY, 0}}},
        {VK_FORMAT_R8G8B8A8_UINT, 0x07ffffff, {.u32 = {256, UINT32_MAX, 255, 7}}},
        {VK_FORMAT_R8G8B8A8_SINT, 0xff807f80, {.i32 = {-129, 128, INT32_MIN, -1}}},
        {VK_FORMAT_R16G16_SFLOAT, 0x7c003c01, {.f32 = {1.0005F, 1e9F}}},
        /* Zero, the largest finite value, and one with its last bit rounded up. */
        {VK_FORMAT_B10G11R11_UFLOAT_PACK32, 0x7bfU << 11 | 0x1e1U << 22, {.f32 = {-1, 1e9F, 1.02F}}},
        /* The largest component rounds up into the next exponent. */
        {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 17U << 27 | 128U << 9 | 256, {.f32 = {1.9999F, 1, NAN}}},
        {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 31U << 27 | 511, {.f32 = {INFINITY, -1, 1}}},
    };
    for (size_t k = 0; k < LW_COUNT(rows); k++) {
        uint32_t found;
        ck_assert_ok(lw_format_pack(rows[k].format, &rows[k].given, &found));
        ck_assert_msg(found == rows[k].expected, "row %zu gives %#x", k, found);
    }
}

static const struct {
    const char *prefix, *texel;
} texel_kinds[] = {{"", "vec4"}, {"i", "ivec4"}, {"u", "uvec4"}, {"u64", "u64vec4"}};

static size_t kind_of(const lw_format_info *format)
{
    return format->bits[0] == 64 ? 3 : format->numeric == LW_UINT ? 2 : format->numeric == LW_SINT;
}

TEST_EACH(shaders_convert_every_format_as_the_host_does, LW_COUNT(texel_kinds))
{
    test_module module = glsl_module(text("layout(binding = 0) uniform %1$simage1D source;\n"
                                          "layout(binding = 1) uniform %1$simage1D target;\n"
                                          "layout(binding = 2) buffer C { %2$s colors[]; };\n"
                                          "void main() {\n"
                                          "  imageStore(target, int(i), colors[i]);\n"
                                          "  colors[i] = imageLoad(source, int(i));\n}",
                                          texel_kinds[_i].prefix, texel_kinds[_i].texel));
    size_t stride = _i == 3 ? 2 : 1;
    for (unsigned row = 0; row < lw_format_count; row++) {
        const lw_format_info *format = &lw_formats[row];
        if (kind_of(format) != (size_t)_i)
            continue;
        lw_image *source = random_image(format->format, (uint32_t[]){GROUP, 1, 1}, 1, 1);
        lw_image *target = random_image(format->format, (uint32_t[]){GROUP, 1, 1}, 1, 1);
        lw_color given[2 * GROUP], colors[2 * GROUP];
        for (size_t k = 0; k < 4 * LW_COUNT(given); k++)
            given[k / 4].u32[k % 4] = _i == 0 ? bits_of((float)random_between(-1.5, 1.5))
                                              : (uint32_t)((int32_t)random_bits() >> random_below(32));
        memcpy(colors, given, sizeof colors);
        program made = compile(module, (int)row % CPU_LEVELS);
        const lw_binding bindings[] = {{.binding = 0, .image = source},
                                       {.binding = 1, .image = target},
                                       {.binding = 2, .data = colors, .size = sizeof colors}};
        ck_assert(!run(made, GROUP, bindings, LW_COUNT(bindings)));
        release(made);
        for (int x = 0; x < GROUP; x++) {
            lw_color read;
            uint8_t written[16];
            lw_format_unpack(format->format, texel_at(source, 0, x, 0, 0), &read);
            lw_format_pack(format->format, &given[x * stride], written);
            if (memcmp(read.u32, colors[x * stride].u32, sizeof read) != 0 ||
                memcmp(written, texel_at(target, 0, x, 0, 0), format->bytes) != 0)
                ck_abort_msg("%s differs at texel %d", format->name, x);
        }
    }
}

/* Coordinates p run from -2 past each far end, and z is the depth, layer or face. */
static const struct {
    const char *type, *coordinates, *size;
    uint32_t extent[3], layers;
    int32_t expected_size[3];
} shapes[] = {
    {"Buffer", "p.x", "ivec3(size, 0, 0)", {11, 1, 1}, 1, {11}},
    {"1D", "p.x", "ivec3(size, 0, 0)", {11, 1, 1}, 1, {11}},
    {"1DArray", "p.xz", "ivec3(size, 0)", {11, 1, 1}, 3, {11, 3}},
    {"2D", "p.xy", "ivec3(size, 0)", {11, 5, 1}, 1, {11, 5}},
    {"2DArray", "p", "size", {11, 5, 1}, 3, {11, 5, 3}},
    {"3D", "p", "size", {11, 5, 4}, 1, {11, 5, 4}},
    {"Cube", "p", "ivec3(size, 0)", {5, 5, 1}, 6, {5, 5}},
    {"CubeArray", "p", "size", {5, 5, 1}, 12, {5, 5, 2}},
};

enum { SIDE = 16, POINTS = SIDE * SIDE * SIDE };

static const char grid[] = "ivec3 p = ivec3(i % 16, i / 16 % 16, i / 256) - 2;\n";

/* NULL outside the image. */
static uint8_t *grid_texel(const lw_image *image, uint32_t level, size_t i)
{
    const lw_level *in = &image->levels[level];
    uint32_t x = i % SIDE - 2, y = i / SIDE % SIDE - 2, z = i / SIDE / SIDE - 2;
    bool inside =
        level < image->level_count && x < in->width && y < in->height && z < in->depth * image->layer_count;
    return inside ? texel_at(image, level, (int)x, (int)y, (int)z) : nullptr;
}

TEST_EACH(accesses_outside_an_image_touch_nothing, LW_COUNT(shapes))
{
    const char *coordinates = shapes[_i].coordinates;
    bool has_y = strlen(coordinates) == 1 || strchr(coordinates, 'y'),
         has_z = strlen(coordinates) == 1 || strchr(coordinates, 'z');
    program made =
        compile(glsl_module(text("layout(binding = 0, r32ui) uniform uimage%s t;\n"
                                 "layout(binding = 1) buffer R { ivec3 extent; uvec4 results[]; };\n"
                                 "#define size imageSize(t)\n#define at %s\n"
                                 "void main() {\n%s"
                                 "  if (i == 0) extent = %s;\n"
                                 "  if (%s || %s) return;\n"
                                 "  results[i] = imageLoad(t, at);\n"
                                 "  imageStore(t, at, uvec4(i));\n"
                                 "  results[i].y += imageAtomicAdd(t, at, 7);\n}",
                                 shapes[_i].type, coordinates, grid, shapes[_i].size,
                                 has_y ? "false" : "p.y != 0", has_z ? "false" : "p.z != 0")),
                _i % CPU_LEVELS);
    lw_image *image = random_image(VK_FORMAT_R32_UINT, shapes[_i].extent, shapes[_i].layers, 1);
    lw_image before = *image;
    before.data = memcpy(zeros(image->size, 1), image->data, image->size);
    uint32_t (*results)[4] = zeros(POINTS + 1, sizeof *results);
    const lw_binding bindings[] = {{.binding = 0, .image = image},
                                   {.binding = 1, .data = results, .size = (POINTS + 1) * sizeof *results}};
    ck_assert(run(made, POINTS, bindings, LW_COUNT(bindings)));
    release(made);

    ck_assert_mem_eq(results[0], shapes[_i].expected_size, sizeof shapes[_i].expected_size);
    for (uint32_t i = 0; i < POINTS; i++) {
        uint32_t *texel = (uint32_t *)grid_texel(&before, 0, i);
        bool ran = (has_y || i / SIDE % SIDE == 2) && (has_z || i / SIDE / SIDE == 2);
        const uint32_t expected[] = {texel ? *texel : 0, texel ? i : 0, 0, ran};
        if (memcmp(results[i + 1], expected, sizeof expected) != 0)
            ck_abort_msg("invocation %u read %u %u %u %u", i, results[i + 1][0], results[i + 1][1],
                         results[i + 1][2], results[i + 1][3]);
        if (texel)
            *texel = i + 7;
    }
    ck_assert(memcmp(image->data, before.data, image->size) == 0);
}

TEST_EACH(each_lane_fetches_from_its_own_level, CPU_LEVELS)
{
    program made =
        compile(glsl_module(text(
                    "layout(binding = 0) uniform isampler3D t;\n"
                    "layout(binding = 1) buffer R { ivec4 results[]; };\n"
                    "void main() {\n%s"
                    "  int level = int(i %% 5) - 1;\n"
                    "  results[2 * i] = texelFetchOffset(t, p - ivec3(1, -2, 3), level, ivec3(1, -2, 3));\n"
                    "  results[2 * i + 1] = ivec4(textureSize(t, int(i %% 3)), textureQueryLevels(t));\n}",
                    grid)),
                _i);
    lw_image *image = random_image(VK_FORMAT_R8G8_SINT, (uint32_t[]){13, 9, 6}, 1, 3);
    memcpy(image->swizzle,
           (uint8_t[]){VK_COMPONENT_SWIZZLE_G, VK_COMPONENT_SWIZZLE_ONE, VK_COMPONENT_SWIZZLE_R,
                       VK_COMPONENT_SWIZZLE_IDENTITY},
           4);
    int32_t (*results)[8] = zeros(POINTS, sizeof *results);
    const lw_binding bindings[] = {{.binding = 0, .image = image, .sampler = &(lw_sampler){0}},
                                   {.binding = 1, .data = results, .size = POINTS * sizeof *results}};
    run(made, POINTS, bindings, LW_COUNT(bindings));
    release(made);
    for (uint32_t i = 0; i < POINTS; i++) {
        const int8_t *texel = i % 5 ? (int8_t *)grid_texel(image, i % 5 - 1, i) : nullptr;
        const int32_t expected[] = {texel ? texel[1] : 0, 1,          texel ? texel[0] : 0, 1,
                                    13 >> i % 3,          9 >> i % 3, 6 >> i % 3,           3};
        if (memcmp(results[i], expected, sizeof expected) != 0)
            ck_abort_msg("invocation %u fetched %d %d %d %d", i, results[i][0], results[i][1], results[i][2],
                         results[i][3]);
    }
}

TEST(an_image_ends_at_its_size_whatever_its_levels_say)
{
    program made = compile(glsl_module("layout(binding = 0, r32ui) uniform uimage2D t;\n"
                                       "void main() { imageStore(t, ivec2(i % 8, i / 8), uvec4(1)); }"),
                           CPU_LEVELS - 1);
    uint32_t texels[GROUP] = {0};
    lw_image image = {.data = texels,
                      .size = 21 * sizeof *texels,
                      .format = VK_FORMAT_R32_UINT,
                      .levels = {{.row_pitch = 32, .width = 8, .height = 8, .depth = 1}}};
    ck_assert(run(made, GROUP, &(lw_binding){.image = &image}, 1));
    for (size_t k = 0; k < GROUP; k++)
        ck_assert_uint_eq(texels[k], k < 21);

    image.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK;
    lw_dispatch_params params = {
        .groups = {1, 1, 1}, .bindings = &(lw_binding){.image = &image}, .binding_count = 1};
    ck_assert_int_ne(lw_dispatch(made.kernel, &params), LW_OK);
    ck_assert_ptr_nonnull(strstr(lw_last_error(), "format"));
    release(made);
}

TEST_EACH(an_image_may_span_more_than_four_gibibytes, CPU_LEVELS)
{
    program made =
        compile(glsl_module("layout(binding = 0, r32f) uniform image2DArray target;\n"
                            "layout(binding = 1) uniform sampler2DArray source;\n"
                            "void main() {\n"
                            "  float found = textureLod(source, vec3((i + 0.5) / 64, 0.75, 2), 0).r;\n"
                            "  imageStore(target, ivec3(i, i % 2, 3), vec4(found + 1));\n}"),
                _i);
    lw_image image = {.size = UINT64_C(8) << 30,
                      .format = VK_FORMAT_R32_SFLOAT,
                      .layer_count = 4,
                      .levels = {{.slice_pitch = UINT64_C(2) << 30,
                                  .row_pitch = 1 << 30,
                                  .width = GROUP,
                                  .height = 2,
                                  .depth = 1}}};
    image.data =
        mmap(nullptr, image.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(image.data, MAP_FAILED);
    for (int x = 0; x < GROUP; x++)
        *(float *)texel_at(&image, 0, x, 1, 2) = (float)x;
    const lw_binding bindings[] = {{.binding = 0, .image = &image},
                                   {.binding = 1, .image = &image, .sampler = &(lw_sampler){0}}};
    ck_assert(!run(made, GROUP, bindings, LW_COUNT(bindings)));
    for (int x = 0; x < GROUP; x++)
        ck_assert_float_eq(*(float *)texel_at(&image, 0, x, x % 2, 3), (float)x + 1);
    munmap(image.data, image.size);
    release(made);
}
