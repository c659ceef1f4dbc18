/* Rare forms that valid modules may take. */
#include "tests/reader/modules.h"

TEST(an_undefined_runtime_array_or_sampler_may_be_declared)
{
    test_module module = module_of((module_parts){.declarations = "%sampler = OpTypeSampler",
                                                  .code = "%a = OpUndef %items\n%b = OpUndef %sampler"});
    ck_assert_int_eq(read_module(module, (lw_kernel_params){0}, nullptr).status, LW_OK);
}

TEST_EACH(workgroup_blocks_overlap_only_if_aliased, 2)
{
    lw_text decorations = new_text();
    lw_append(&decorations, "OpDecorate %%s Block\nOpMemberDecorate %%s 0 Offset 4\n%s",
              _i ? "OpDecorate %v Aliased\nOpDecorate %w Aliased" : "");
    test_module module =
        module_of((module_parts){.decorations = decorations.chars,
                                 .declarations = "%s = OpTypeStruct %u32\n%t = OpTypePointer Workgroup %s\n"
                                                 "%v = OpVariable %t Workgroup\n%w = OpVariable %t Workgroup",
                                 .code = "OpCopyMemory %v %w"});
    ck_assert_uint_eq(read_module(module, (lw_kernel_params){0}, nullptr).program.reflection.shared_bytes,
                      _i ? 8 : 16);
}

TEST(a_null_image_has_no_samples)
{
    lw_kernel *kernel = test_kernel(
        test_context((lw_context_params){.no_cache = true}),
        TEST_HEAD "layout(binding = 1) uniform usampler2DMS image;\n"
                  "void main() { data[0] = textureSamples(image) + texelFetch(image, ivec2(0), 1).x; }",
        (lw_kernel_params){0});
    uint32_t result = 7;
    lw_binding bindings[] = {{.data = &result, .size = sizeof result}, {.binding = 1}};
    ck_assert_ok(lw_dispatch(
        kernel, &(lw_dispatch_params){.groups = {1, 1, 1}, .bindings = bindings, .binding_count = 2}));
    ck_assert_uint_eq(result, 0);
}

TEST(a_decoration_group_reaches_its_targets)
{
    test_module module = module_of((module_parts){
        .decorations =
            "OpDecorate %group Binding 6\nOpDecorate %group DescriptorSet 2\n%group = OpDecorationGroup\n"
            "OpGroupDecorate %group %other",
        .declarations = "%other = OpVariable %block_ptr StorageBuffer"});
    lw_reflection reflection = read_module(module, (lw_kernel_params){0}, nullptr).program.reflection;
    ck_assert_uint_eq(reflection.binding_count, 2);
    ck_assert(reflection.bindings[1].set == 2 && reflection.bindings[1].binding == 6);
}

TEST(a_wide_index_never_wraps_back_into_range)
{
    uint32_t data[64] = {0};
    test_module module = module_of(
        (module_parts){.declarations = "%u64 = OpTypeInt 64 0\n%far = OpConstant %u64 0x4000000000000000",
                       .code = "%wide = OpUConvert %u64 %id\n%index = OpIAdd %u64 %wide %far\n"
                               "%p = OpAccessChain %item_ptr %data %c0 %index\nOpStore %p %c1"});
    run_module(module, (lw_kernel_params){0}, 1, data, sizeof data);
    ck_assert_mem_eq(data, test_zeros(64), sizeof data);
}

TEST(an_image_has_only_its_first_sample)
{
    lw_kernel *kernel = test_kernel(
        test_context((lw_context_params){.no_cache = true}),
        TEST_HEAD
        "layout(binding = 1) uniform usampler2DMS image; layout(local_size_x = 2) in;\n"
        "void main() { int i = int(gl_LocalInvocationIndex); data[i] = texelFetch(image, ivec2(0), i).x; }",
        (lw_kernel_params){0});
    uint32_t results[2] = {1, 1}, texel = 7;
    lw_image image = {&texel, 4, lw_format_named("R32_UINT")->format, .levels[0] = {0, 4, 4, 1, 1, 1}};
    lw_binding bindings[] = {{.data = results, .size = sizeof results}, {.binding = 1, .image = &image}};
    lw_dispatch_report report;
    ck_assert_ok(lw_dispatch(
        kernel, &(lw_dispatch_params){
                    .groups = {1, 1, 1}, .bindings = bindings, .binding_count = 2, .report = &report}));
    ck_assert(results[0] == 7 && results[1] == 0 && report.out_of_bounds);
}
