/* Function variants for CPUs that this machine need not be, by the constants that the program stores. */
#include "tests/reader/modules.h"

static uint64_t stored_constant(const lw_func *fn, uint64_t offset)
{
    lw_walk (in, fn->body)
        if (in->op == LW_OP_store && lw_equals(in->args[LW_ARG_OFFSET], offset) &&
            lw_is_const(in->args[LW_ARG_VALUE]))
            return in->args[LW_ARG_VALUE]->imm;
    return UINT64_MAX;
}

static lw_program specialize(const char *path, const char *entry, const lw_target *target)
{
    reading result = read_module(module_file(path), (lw_kernel_params){.entry = entry}, target);
    ck_assert_msg(result.status == LW_OK, "%s", result.message);
    return result.program;
}

static const struct {
    lw_target target;
    uint32_t by_hand, which_size, linked, helper;
    const char *linked_name;
} devices[] = {
    {{.isa = LW_ISA_X86_64_V2, .vendor = LW_VENDOR_INTEL}, 200, 4, 100, 200, "generic"},
    {{.isa = LW_ISA_X86_64_V3, .vendor = LW_VENDOR_AMD}, 300, 4, 300, 200, "avx2"},
    {{.isa = LW_ISA_X86_64_V4, .vendor = LW_VENDOR_INTEL}, 400, 4, 300, 200, "avx2"},
    {{.isa = LW_ISA_AARCH64}, 500, 2, 500, 100, "aarch64"},
};

TEST_EACH(each_cpu_gets_its_variant, LW_COUNT(devices))
{
    const lw_target *target = &devices[_i].target;
    lw_program by_hand = specialize("tests/fixtures/variants.spv", "main", target);
    ck_assert_uint_eq(stored_constant(by_hand.fn, 0), devices[_i].by_hand);
    ck_assert_uint_eq(stored_constant(by_hand.fn, 4), 1);
    ck_assert_uint_eq(stored_constant(by_hand.fn, 8), 0);
    ck_assert_uint_eq(stored_constant(by_hand.fn, 12), target->vendor == LW_VENDOR_AMD);
    ck_assert_uint_eq(by_hand.reflection.entry_count, 2);
    ck_assert_uint_eq(specialize("tests/fixtures/variants.spv", "which", target).fn->group_size[0],
                      devices[_i].which_size);

    lw_program linked = specialize("tests/fixtures/variants_linked.spv", nullptr, target);
    ck_assert_uint_eq(stored_constant(linked.fn, 0), devices[_i].linked);
    ck_assert_uint_eq(linked.reflection.variant_count, 1);
    ck_assert_ptr_nonnull(strstr(linked.reflection.variants[0], devices[_i].linked_name));
    ck_assert_uint_eq(
        stored_constant(specialize("tests/fixtures/variants_helper.spv", nullptr, target).fn, 0),
        devices[_i].helper);
}

TEST(a_specialization_constant_can_override_the_choice)
{
    lw_kernel_params params = {.entry = "main", .specs = &(lw_spec){0, 1}, .spec_count = 1};
    reading result = read_module(module_file("tests/fixtures/variants.spv"), params, nullptr);
    ck_assert_int_eq(result.status, LW_OK);
    ck_assert_uint_eq(stored_constant(result.program.fn, 0), 100);
}
