/* Describes bindings, push constants and specialization constants to the host. */
#include "frontend/spirv/reader.h"

#include <stdlib.h>

/* ---- Layouts ---- */

/* Walks with a pointer, so that the host sees the very strides and offsets that the code uses. */
static const lw_layout *layout_at(spv_reader *r, spv_pointer at)
{
    const spv_type *type = at.type;
    lw_layout *layout = LW_NEW(r->keep, lw_layout, 1);
    spv_spend(r, 4);
    layout->scalar = spv_scalar_of(type);
    layout->count = type->count;
    at.displacement = 0;
    if (type->kind == SPV_STRUCT) {
        lw_member *members = LW_NEW(r->keep, lw_member, type->count);
        layout->kind = LW_LAYOUT_STRUCT;
        layout->members = members;
        for (uint32_t i = 0; i < type->count; i++) {
            spv_pointer member = spv_step_to(r, at, i);
            members[i] = (lw_member){type->members[i].name, member.displacement, layout_at(r, member)};
            layout->size = LW_MAX(layout->size, member.displacement + members[i].layout->size);
        }
    } else if (type->kind == SPV_ARRAY || type->count) {
        layout->kind = type->kind == SPV_VECTOR   ? LW_LAYOUT_VECTOR
                       : type->kind == SPV_MATRIX ? LW_LAYOUT_MATRIX
                                                  : LW_LAYOUT_ARRAY;
        layout->stride = (uint32_t)spv_element_stride(r, &at);
        layout->element = layout_at(r, spv_step_to(r, at, 0));
        uint64_t last = type->count ? (uint64_t)(type->count - 1) * layout->stride : 0;
        layout->size = type->count ? LW_MIN(last, UINT64_C(1) << 48) + layout->element->size : 0;
    } else if (layout->scalar != LW_SCALAR_NONE) {
        layout->size = type->packed_size;
    } else {
        spv_invalid(r, "the type %%%u cannot lie in a buffer", type->id);
    }
    return layout;
}

const lw_layout *spv_layout_of(spv_reader *r, const spv_type *type, bool laid_out)
{
    return layout_at(r, (spv_pointer){.type = type, .laid_out = laid_out});
}

/* ---- Specialization constants ---- */

void spv_reflect_specs(spv_reader *r)
{
    LW_LIST(lw_spec_info) specs = {0};
    /* In the module's order, so that a long chain of operations needs no deep recursion. */
    for (uint32_t i = 0; i < r->spec_constants.count; i++) {
        uint32_t id = r->spec_constants.items[i];
        if (spv_is_removed(r, id))
            continue;
        const spv_value *value = spv_value_of(r, id);
        const spv_decoration *spec_id = spv_decoration_of(r, id, SpvDecorationSpecId);
        if (spec_id && spv_op_of(r, id) != SpvOpSpecConstantOp)
            LW_PUSH(r->keep, specs,
                    (lw_spec_info){spv_decoration_word(r, spec_id, 0), spv_name_of(r, id),
                                   spv_scalar_of(value->type), value->parts[0]->imm});
    }
    r->program->reflection.specs = specs.items;
    r->program->reflection.spec_count = specs.count;
}

/* ---- Bindings ---- */

static lw_format format_of(uint32_t image_format)
{
    /* In the order of SPIR-V's ImageFormat, from 1. */
    static const char *const names[] = {
        "R32G32B32A32_SFLOAT",
        "R16G16B16A16_SFLOAT",
        "R32_SFLOAT",
        "R8G8B8A8_UNORM",
        "R8G8B8A8_SNORM",
        "R32G32_SFLOAT",
        "R16G16_SFLOAT",
        "B10G11R11_UFLOAT_PACK32",
        "R16_SFLOAT",
        "R16G16B16A16_UNORM",
        "A2B10G10R10_UNORM_PACK32",
        "R16G16_UNORM",
        "R8G8_UNORM",
        "R16_UNORM",
        "R8_UNORM",
        "R16G16B16A16_SNORM",
        "R16G16_SNORM",
        "R8G8_SNORM",
        "R16_SNORM",
        "R8_SNORM",
        "R32G32B32A32_SINT",
        "R16G16B16A16_SINT",
        "R8G8B8A8_SINT",
        "R32_SINT",
        "R32G32_SINT",
        "R16G16_SINT",
        "R8G8_SINT",
        "R16_SINT",
        "R8_SINT",
        "R32G32B32A32_UINT",
        "R16G16B16A16_UINT",
        "R8G8B8A8_UINT",
        "R32_UINT",
        "A2B10G10R10_UINT_PACK32",
        "R32G32_UINT",
        "R16G16_UINT",
        "R8G8_UINT",
        "R16_UINT",
        "R8_UINT",
        "R64_UINT",
        "R64_SINT",
    };
    static_assert(LW_COUNT(names) == SpvImageFormatR64i);
    const lw_format_info *info =
        image_format - 1 < LW_COUNT(names) ? lw_format_named(names[image_format - 1]) : nullptr;
    return info ? info->format : 0;
}

static void describe_image(const spv_type *type, lw_binding_info *info)
{
    const spv_type *image = type->kind == SPV_IMAGE ? type : type->element;
    if (image->dim == SpvDimBuffer)
        info->kind = image->is_storage ? LW_BINDING_STORAGE_TEXEL_BUFFER : LW_BINDING_UNIFORM_TEXEL_BUFFER;
    else if (type != image)
        info->kind = LW_BINDING_COMBINED_IMAGE_SAMPLER;
    else
        info->kind = image->is_storage ? LW_BINDING_STORAGE_IMAGE : LW_BINDING_SAMPLED_IMAGE;
    info->format = format_of(image->format);
    info->texel = spv_scalar_of(image->element);
    info->dim = image->dim;
    info->arrayed = image->arrayed;
}

static uint32_t location_part(spv_reader *r, uint32_t id, uint32_t kind)
{
    const spv_decoration *decoration = spv_decoration_of(r, id, kind);
    if (!decoration && kind == SpvDecorationBinding)
        spv_invalid(r, "the resource %%%u has no Binding", id);
    return decoration ? spv_decoration_word(r, decoration, 0) : 0;
}

static lw_binding_info describe(spv_reader *r, const spv_variable *variable)
{
    const spv_type *type = variable->type;
    lw_binding_info info = {
        .set = location_part(r, variable->id, SpvDecorationDescriptorSet),
        .binding = location_part(r, variable->id, SpvDecorationBinding),
        .name = spv_name_of(r, variable->id),
        .count = type->kind == SPV_ARRAY ? type->count : 1,
        .used = variable->used,
    };
    if (type->kind == SPV_ARRAY)
        type = type->element;
    info.block_name = spv_name_of(r, type->id);
    if (type->kind == SPV_STRUCT && variable->storage != SpvStorageClassUniformConstant) {
        bool is_storage = variable->storage == SpvStorageClassStorageBuffer ||
                          spv_decoration_of(r, type->id, SpvDecorationBufferBlock);
        info.kind = is_storage ? LW_BINDING_STORAGE_BUFFER : LW_BINDING_UNIFORM_BUFFER;
        info.layout = spv_layout_of(r, type, true);
    } else if (type->kind == SPV_SAMPLER) {
        info.kind = LW_BINDING_SAMPLER;
    } else if (type->kind == SPV_IMAGE || type->kind == SPV_SAMPLED_IMAGE) {
        describe_image(type, &info);
    } else {
        spv_unsupported(r, "a resource must be a block, an image or a sampler, or one array of them");
    }
    return info;
}

typedef struct resource {
    lw_binding_info info;
    spv_variable *variable;
} resource;

/* Of the variables that alias a binding, the first in use describes it. */
static int compare_resources(const void *left, const void *right)
{
    const resource *x = left, *y = right;
    uint32_t x_keys[] = {x->info.set, x->info.binding, !x->info.used, x->variable->id};
    uint32_t y_keys[] = {y->info.set, y->info.binding, !y->info.used, y->variable->id};
    for (size_t i = 0; i < LW_COUNT(x_keys); i++)
        if (x_keys[i] != y_keys[i])
            return x_keys[i] < y_keys[i] ? -1 : 1;
    return 0;
}

static bool is_buffer(lw_binding_kind kind)
{
    return kind == LW_BINDING_STORAGE_BUFFER || kind == LW_BINDING_UNIFORM_BUFFER;
}

/* HLSL compilers put an image and its sampler on one binding. Among other kinds, the writable one counts. */
static void merge_alias(spv_reader *r, lw_binding_info *info, const lw_binding_info *alias)
{
    uint32_t count = info->count && alias->count ? LW_MAX(info->count, alias->count) : 0;
    if (is_buffer(info->kind) != is_buffer(alias->kind))
        spv_invalid(r, "set %u, binding %u is used both as a buffer and as an image or a sampler", info->set,
                    info->binding);
    bool combines = (info->kind == LW_BINDING_SAMPLER) != (alias->kind == LW_BINDING_SAMPLER) ||
                    alias->kind == LW_BINDING_COMBINED_IMAGE_SAMPLER;
    bool is_writable = alias->kind == LW_BINDING_STORAGE_BUFFER || alias->kind == LW_BINDING_STORAGE_IMAGE ||
                       alias->kind == LW_BINDING_STORAGE_TEXEL_BUFFER;
    if (info->kind != alias->kind && (info->kind == LW_BINDING_SAMPLER || is_writable))
        *info = *alias;
    if (combines)
        info->kind = LW_BINDING_COMBINED_IMAGE_SAMPLER;
    info->count = count;
}

static bool is_resource(const spv_variable *variable)
{
    bool has_class = variable->storage == SpvStorageClassUniformConstant ||
                     variable->storage == SpvStorageClassUniform ||
                     variable->storage == SpvStorageClassStorageBuffer;
    return has_class && (variable->used || (variable->type && variable->type->kind != SPV_FOREIGN));
}

void spv_reflect_resources(spv_reader *r)
{
    lw_reflection *reflection = &r->program->reflection;
    LW_LIST(resource) found = {0};
    for (uint32_t i = 0; i < r->globals.count; i++) {
        spv_variable *variable = r->globals.items[i];
        bool is_push = variable->storage == SpvStorageClassPushConstant && variable->used;
        spv_visit(r, r->ids[variable->id]->at);
        if ((is_push || is_resource(variable)) && !variable->type)
            spv_invalid(r, "the variable has no data type");
        if (is_resource(variable))
            LW_PUSH(r->scratch, found, (resource){describe(r, variable), variable});
        if (is_push)
            reflection->push = spv_layout_of(r, variable->type, true);
        if (is_push && reflection->push->size > LW_MAX_PUSH_BYTES)
            spv_unsupported(r, "%llu bytes of push constants are past the limit of %d",
                            (unsigned long long)reflection->push->size, LW_MAX_PUSH_BYTES);
    }
    if (found.count)
        qsort(found.items, found.count, sizeof(resource), compare_resources);

    reflection->bindings = r->bindings = LW_NEW(r->keep, lw_binding_info, found.count);
    for (uint32_t i = 0; i < found.count; i++) {
        const resource *next = &found.items[i];
        lw_binding_info *last = i ? &r->bindings[reflection->binding_count - 1] : nullptr;
        spv_visit(r, r->ids[next->variable->id]->at);
        if (!last || last->set != next->info.set || last->binding != next->info.binding)
            r->bindings[reflection->binding_count++] = next->info;
        else if (next->info.used)
            merge_alias(r, last, &next->info);
        next->variable->binding = reflection->binding_count - 1;
    }
}
