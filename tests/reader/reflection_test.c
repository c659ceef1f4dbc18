/* What the reader tells the host about a module. Offsets are those of std140 and std430. */
#include "tests/reader/modules.h"

#include <stdlib.h>

static const char resources[] =
    "#version 460\n"
    "#extension GL_EXT_nonuniform_qualifier : require\n"
    "layout(local_size_x_id = 7, local_size_y = 2) in;\n"
    "layout(constant_id = 3) const bool wanted = false;\n"
    "layout(set = 1, binding = 0) uniform Scene { float scale; layout(row_major) mat2x3 m; } scene;\n"
    "layout(binding = 5) buffer Out { uint count; vec3 points[]; } outputs[3];\n"
    "layout(binding = 5) buffer Raw { uint raw[]; };\n"
    "layout(binding = 2) buffer Unused { int unused; };\n"
    "layout(binding = 3) buffer Dead { int dead; };\n"
    "layout(binding = 4, rg16f) uniform image2DArray layers[];\n"
    "layout(push_constant) uniform Push { layout(offset = 8) uvec2 size; };\n"
    "shared float tile[gl_WorkGroupSize.x * 3];\n"
    "void main() {\n"
    "    tile[size.x] = imageLoad(layers[size.y], ivec3(0)).x;\n"
    "    outputs[1].points[raw[0]] = scene.m[1] * scene.scale * tile[0];\n"
    "    if (wanted) dead = 1;\n"
    "}\n";

static lw_reflection reflect(test_module module, lw_kernel_params params)
{
    reading result = read_module(module, params, nullptr);
    ck_assert_msg(result.status == LW_OK, "%s", result.message);
    return result.program.reflection;
}

TEST(bindings_are_sorted_and_aliases_merge)
{
    lw_reflection it = reflect(test_glsl(resources), (lw_kernel_params){0});
    ck_assert_uint_eq(it.binding_count, 5);
    const lw_binding_info *unused = &it.bindings[0], *dead = unused + 1, *layers = unused + 2,
                          *outputs = unused + 3, *scene = unused + 4;
    ck_assert(unused->binding == 2 && !unused->used);
    ck_assert(dead->used && !dead->written);
    ck_assert(layers->kind == LW_BINDING_STORAGE_IMAGE && layers->count == 0 && layers->arrayed &&
              !layers->written);
    ck_assert_uint_eq(layers->format, lw_format_named("R16G16_SFLOAT")->format);
    ck_assert(outputs->kind == LW_BINDING_STORAGE_BUFFER && outputs->count == 3 && outputs->written);
    ck_assert_str_eq(outputs->name, "outputs");
    ck_assert(scene->set == 1 && scene->kind == LW_BINDING_UNIFORM_BUFFER);
    ck_assert_str_eq(scene->block_name, "Scene");
}

TEST(layouts_follow_the_decorations)
{
    lw_reflection it = reflect(test_glsl(resources), (lw_kernel_params){0});
    const lw_member *points = &it.bindings[3].layout->members[1],
                    *matrix = &it.bindings[4].layout->members[1];
    ck_assert_str_eq(points->name, "points");
    ck_assert(points->offset == 16 && points->layout->stride == 16 && points->layout->count == 0);
    ck_assert(points->layout->element->size == 12 && points->layout->element->scalar == LW_SCALAR_F32);
    ck_assert(matrix->offset == 16 && matrix->layout->stride == 4 && matrix->layout->element->stride == 16);
    ck_assert_uint_eq(it.bindings[4].layout->size, 16 + 2 * 16 + 8);
    ck_assert(it.push->members[0].offset == 8 && it.push->size == 16);
}

TEST(specialization_sets_sizes_and_decides_branches)
{
    lw_spec specs[] = {{7, 10}, {3, 0x100}, {99, 1}};
    lw_reflection it = reflect(test_glsl(resources), (lw_kernel_params){.specs = specs, .spec_count = 3});
    ck_assert(it.group_size[0] == 10 && it.group_size[1] == 2 && it.group_size[2] == 1);
    ck_assert_uint_eq(it.shared_bytes, 120);
    ck_assert(it.bindings[1].written);
    const lw_spec_info *wanted = &it.specs[it.spec_count - 1];
    ck_assert_str_eq(wanted->name, "wanted");
    ck_assert(wanted->id == 3 && wanted->scalar == LW_SCALAR_BOOL && wanted->bits == 1);
}

TEST(either_byte_order_gives_the_same_program)
{
    test_module module = test_glsl(resources);
    uint32_t *swapped = test_keep(malloc(module.word_count * sizeof *swapped));
    for (size_t i = 0; i < module.word_count; i++)
        swapped[i] = __builtin_bswap32(module.words[i]);
    reading native = read_module(module, (lw_kernel_params){0}, nullptr);
    reading foreign = read_module((test_module){swapped, module.word_count}, (lw_kernel_params){0}, nullptr);
    ck_assert_int_eq(foreign.status, LW_OK);
    ck_assert(strcmp(lw_print(foreign.program.fn, nullptr, nullptr),
                     lw_print(native.program.fn, nullptr, nullptr)) == 0);
    ck_assert_str_eq(foreign.program.reflection.bindings[3].name, "outputs");
}

TEST(other_stages_are_skipped_and_a_choice_is_asked_for)
{
    test_module module = module_of((module_parts){
        .capabilities = "OpCapability Geometry",
        .modes = "OpEntryPoint Fragment %paint \"paint\"\nOpEntryPoint GLCompute %second \"stage::second\"\n"
                 "OpExecutionMode %paint OriginUpperLeft\nOpExecutionMode %second LocalSize 2 3 4",
        .functions = "%paint = OpFunction %void None %procedure\n%a = OpLabel\nOpKill\nOpFunctionEnd\n"
                     "%second = OpFunction %void None %procedure\n%b = OpLabel\nOpReturn\nOpFunctionEnd",
    });
    ck_assert_str_eq(
        read_module(module, (lw_kernel_params){0}, nullptr).message,
        "the module has several compute entry points, so one must be chosen: main, stage::second");
    ck_assert_int_eq(read_module(module, (lw_kernel_params){.entry = "paint"}, nullptr).status, LW_INVALID);
    ck_assert_uint_eq(reflect(module, (lw_kernel_params){.entry = "stage::second"}).group_size[2], 4);
}
