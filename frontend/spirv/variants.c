/* SPV_INTEL_function_variants, with version 0 of its registry of targets.
 *
 * Only calls, entry points and capabilities are ever dropped. Other ids of a variant stay for as long as
 * something refers to them, as spirv-link's output needs. */
#include "frontend/spirv/reader.h"

enum { TARGET_AARCH64 = 2, TARGET_X86_64 = 4, CATEGORY_CPU = 1 };
enum { FAMILY_GENERIC, FAMILY_INTEL, FAMILY_INTEL_ATOM, FAMILY_AMD, FAMILY_ARM_A };

static bool has_feature(const lw_target *target, uint32_t feature)
{
    enum { NONE, FMA, FMA4, MMX, SSE, SSE2, SSE3, SSE4_1, SSE4_2, SSE4A, AVX, AVX2, AVX512F };
    enum { NEON = 4 };
    if (target->isa == LW_ISA_AARCH64)
        return feature == NONE || feature == NEON;
    if (feature == FMA || feature == AVX || feature == AVX2)
        return target->isa != LW_ISA_X86_64_V2;
    if (feature == AVX512F)
        return target->isa == LW_ISA_X86_64_V4;
    if (feature == SSE4A)
        return target->vendor == LW_VENDOR_AMD;
    return feature == NONE || (feature >= MMX && feature <= SSE4_2);
}

static bool is_target(spv_reader *r)
{
    const lw_target *target = &r->request->target;
    bool matches = spv_word(r, 3) == (target->isa == LW_ISA_AARCH64 ? TARGET_AARCH64 : TARGET_X86_64);
    for (uint32_t i = 4; i < r->in.count; i++)
        matches &= has_feature(target, spv_word(r, i));
    return matches;
}

typedef struct core {
    uint8_t cpuid_family, first_model, last_model;
    uint8_t family, architecture;
} core;

/* A CPU that is not listed has its vendor's family and the architecture "any". */
static core core_of(const lw_target *target)
{
    // clang-format off
    static const core cores[] = {
        {6, 0x1a, 0x1f, FAMILY_INTEL, 1},  {6, 0x2e, 0x2e, FAMILY_INTEL, 1},  /* Nehalem */
        {6, 0x25, 0x25, FAMILY_INTEL, 2},  {6, 0x2c, 0x2c, FAMILY_INTEL, 2},  /* Westmere */
        {6, 0x2a, 0x2a, FAMILY_INTEL, 3},  {6, 0x2d, 0x2d, FAMILY_INTEL, 3},  /* Sandy Bridge */
        {6, 0x3a, 0x3a, FAMILY_INTEL, 4},  {6, 0x3e, 0x3e, FAMILY_INTEL, 4},  /* Ivy Bridge */
        {6, 0x3c, 0x3c, FAMILY_INTEL, 5},  {6, 0x3f, 0x3f, FAMILY_INTEL, 5},  /* Haswell */
        {6, 0x45, 0x46, FAMILY_INTEL, 5},
        {6, 0x3d, 0x3d, FAMILY_INTEL, 6},  {6, 0x47, 0x47, FAMILY_INTEL, 6},  /* Broadwell */
        {6, 0x4f, 0x4f, FAMILY_INTEL, 6},  {6, 0x56, 0x56, FAMILY_INTEL, 6},
        {6, 0x4e, 0x4e, FAMILY_INTEL, 7},  {6, 0x55, 0x55, FAMILY_INTEL, 7},  /* Skylake */
        {6, 0x5e, 0x5e, FAMILY_INTEL, 7},  {6, 0x8e, 0x8e, FAMILY_INTEL, 7},
        {6, 0x9e, 0x9e, FAMILY_INTEL, 7},  {6, 0xa5, 0xa6, FAMILY_INTEL, 7},
        {6, 0x6a, 0x6c, FAMILY_INTEL, 9},  {6, 0x7d, 0x7e, FAMILY_INTEL, 9},  /* Sunny Cove */
        {6, 0x8c, 0x8d, FAMILY_INTEL, 10}, {6, 0xa7, 0xa7, FAMILY_INTEL, 11}, /* Willow, Cypress Cove */
        {6, 0x8f, 0x8f, FAMILY_INTEL, 12}, {6, 0x97, 0x97, FAMILY_INTEL, 12}, /* Golden Cove */
        {6, 0x9a, 0x9a, FAMILY_INTEL, 12},
        {6, 0xb7, 0xba, FAMILY_INTEL, 13}, {6, 0xbf, 0xbf, FAMILY_INTEL, 13}, /* Raptor Cove */
        {6, 0xcf, 0xcf, FAMILY_INTEL, 13},
        {6, 0xaa, 0xae, FAMILY_INTEL, 14},                                    /* Redwood Cove */
        {6, 0xbd, 0xbd, FAMILY_INTEL, 15}, {6, 0xc5, 0xc6, FAMILY_INTEL, 15}, /* Lion Cove */
        {6, 0x5c, 0x5c, FAMILY_INTEL_ATOM, 5}, {6, 0x7a, 0x7a, FAMILY_INTEL_ATOM, 6}, /* Goldmont, Plus */
        {6, 0x96, 0x96, FAMILY_INTEL_ATOM, 7}, {6, 0x9c, 0x9c, FAMILY_INTEL_ATOM, 7}, /* Tremont */
        {6, 0xbe, 0xbe, FAMILY_INTEL_ATOM, 8}, {6, 0xaf, 0xaf, FAMILY_INTEL_ATOM, 9}, /* Grace-, Crestmont */
        {0x17, 0x08, 0x08, FAMILY_AMD, 2}, {0x17, 0x18, 0x18, FAMILY_AMD, 2}, /* Zen+ */
        {0x17, 0x00, 0x2f, FAMILY_AMD, 1}, {0x17, 0x30, 0xff, FAMILY_AMD, 3}, /* Zen, Zen 2 */
        {0x19, 0x40, 0x4f, FAMILY_AMD, 5}, {0x19, 0xa0, 0xaf, FAMILY_AMD, 7}, /* Zen 3+, Zen 4c */
        {0x19, 0x10, 0x1f, FAMILY_AMD, 6}, {0x19, 0x60, 0x7f, FAMILY_AMD, 6}, /* Zen 4 */
        {0x19, 0x00, 0x5f, FAMILY_AMD, 4},                                    /* Zen 3 */
        {0x1a, 0x10, 0x1f, FAMILY_AMD, 9}, {0x1a, 0x00, 0xff, FAMILY_AMD, 8}, /* Zen 5c, Zen 5 */
    };
    // clang-format on
    if (target->isa == LW_ISA_AARCH64)
        return (core){.family = FAMILY_ARM_A};
    if (target->vendor == LW_VENDOR_OTHER)
        return (core){.family = FAMILY_GENERIC};
    for (const core *c = cores; c < cores + LW_COUNT(cores); c++)
        if (c->cpuid_family == target->family && c->first_model <= target->model &&
            target->model <= c->last_model)
            return *c;
    return (core){.family = target->vendor == LW_VENDOR_AMD ? FAMILY_AMD : FAMILY_INTEL};
}

static bool compare(spv_reader *r, uint32_t op, uint32_t ours, uint32_t theirs)
{
    switch (op) {
    case SpvOpIEqual:
        return ours == theirs;
    case SpvOpINotEqual:
        return ours != theirs;
    case SpvOpUGreaterThan:
        return ours > theirs;
    case SpvOpUGreaterThanEqual:
        return ours >= theirs;
    case SpvOpULessThan:
        return ours < theirs;
    case SpvOpULessThanEqual:
        return ours <= theirs;
    default:
        spv_invalid(r, "%u is not a comparison", op);
    }
}

static bool is_architecture(spv_reader *r)
{
    core ours = core_of(&r->request->target);
    return compare(r, spv_word(r, 5), ours.architecture, spv_word(r, 6)) && spv_word(r, 3) == CATEGORY_CPU &&
           spv_word(r, 4) == ours.family;
}

static bool has_capabilities(spv_reader *r)
{
    bool all = true;
    for (uint32_t i = 3; i < r->in.count; i++)
        all &= spv_supports(spv_word(r, i));
    return all;
}

static void copy_chosen(spv_reader *r)
{
    uint32_t chosen = 0, count = 0;
    for (uint32_t i = 3; i < r->in.count; i += 2) {
        if (spv_holds(r, spv_word(r, i))) {
            chosen = i + 1;
            count++;
        }
    }
    if (count != 1)
        spv_invalid(r, "%u function variants apply to this CPU, where exactly one must", count);
    spv_give(r, spv_operand(r, chosen));
}

bool spv_translate_variant(spv_reader *r)
{
    bool answer;
    switch (r->in.op) {
    case SpvNewOpSpecConstantTargetINTEL:
        answer = is_target(r);
        break;
    case SpvNewOpSpecConstantArchitectureINTEL:
        answer = is_architecture(r);
        break;
    case SpvNewOpSpecConstantCapabilitiesINTEL:
        answer = has_capabilities(r);
        break;
    case SpvNewOpConditionalCopyObjectINTEL:
        copy_chosen(r);
        return true;
    default:
        return false;
    }
    spv_results(r, 1)[0] = lw_const(r->b, LW_BOOL, answer);
    return true;
}

bool spv_holds(spv_reader *r, uint32_t condition)
{
    const spv_value *value = spv_value_of(r, condition);
    if (value->type->kind != SPV_BOOL || !lw_is_const(value->parts[0]))
        spv_invalid(r, "the condition %%%u is not a bool constant", condition);
    return value->parts[0]->imm != 0;
}

static uint32_t condition_of(spv_reader *r, uint32_t id)
{
    const spv_decoration *conditional = spv_decoration_of(r, id, SpvNewDecorationConditionalINTEL);
    return conditional ? spv_decoration_word(r, conditional, 0) : 0;
}

bool spv_is_removed(spv_reader *r, uint32_t id)
{
    uint32_t condition = condition_of(r, id);
    return condition && !spv_holds(r, condition);
}

void spv_list_variants(spv_reader *r, uint32_t entry_condition)
{
    LW_LIST(const char *) names = {0};
    for (uint32_t i = 0; i < r->functions.count; i++) {
        spv_function *function = r->functions.items[i];
        uint32_t condition = function->used ? condition_of(r, function->id) : 0;
        if (!condition && function->used)
            condition = entry_condition;
        if (!condition || !spv_holds(r, condition) || r->ids[condition]->listed)
            continue;
        r->ids[condition]->listed = true;
        /* spirv-link names each condition after its variant's file. */
        const char *name = spv_name_of(r, condition);
        if (!*name)
            name = lw_printf(r->keep, "%s (%%%u, under %%%u)", spv_function_name(r, function), function->id,
                             condition);
        LW_PUSH(r->keep, names, name);
    }
    r->program->reflection.variants = names.items;
    r->program->reflection.variant_count = names.count;
}
