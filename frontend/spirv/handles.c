/* Images and samplers whose descriptor is known only at run time.
 *
 * Vulkan forbids them in phis, selects and variables, but HLSL and Slang compilers put them there. Such a
 * handle is a number. Code is specialized for a binding's formats, so an instruction that takes one is built
 * for each binding that could be meant. Where the passes find the number constant, one copy remains. */
#include "frontend/spirv/reader.h"

/* A handle is (1 + binding) << HANDLE_SHIFT | index in the binding's array, and zero is none. */
enum { HANDLE_SHIFT = 32 };

static lw_value number_of(spv_reader *r, const spv_pointer *descriptor)
{
    lw_builder *b = r->b;
    lw_value index = descriptor->index ? lw_resize(b, LW_I64, descriptor->index, false) : lw_i64(b, 0);
    return lw_binary_imm(b, LW_OP_or, index, (uint64_t)(descriptor->number + 1) << HANDLE_SHIFT);
}

void spv_flatten_handle(spv_reader *r, const spv_value *handle, lw_value *parts)
{
    parts[0] = number_of(r, handle->pointer);
    if (handle->type->kind == SPV_SAMPLED_IMAGE)
        parts[1] = number_of(r, handle->sampler);
}

/* The type of a descriptor of a variable that the entry point uses, or NULL if that holds no handles. */
static const spv_type *handle_type_of(spv_reader *r, const spv_variable *variable)
{
    spv_spend(r, 1);
    if (!variable->used || variable->storage != SpvStorageClassUniformConstant)
        return nullptr;
    return variable->type->kind == SPV_ARRAY ? variable->type->element : variable->type;
}

static bool may_be_same_image(const spv_type *x, const spv_type *y)
{
    x = x->kind == SPV_SAMPLED_IMAGE ? x->element : x;
    y = y->kind == SPV_SAMPLED_IMAGE ? y->element : y;
    return x->kind == SPV_IMAGE && y->kind == SPV_IMAGE && x->dim == y->dim && x->arrayed == y->arrayed &&
           x->is_storage == y->is_storage && x->element->scalar == y->element->scalar;
}

/* Opens an `if` for the lanes whose handle is one of the variable's descriptors. */
static lw_instr *begin_case(spv_reader *r, const spv_variable *variable, lw_value handle,
                            const spv_pointer **descriptor)
{
    lw_builder *b = r->b;
    spv_pointer pointer = *variable->pointer;
    if (pointer.root == SPV_ROOT_DESCRIPTORS) {
        pointer = spv_step(r, pointer, lw_resize(b, LW_I32, handle, false));
        pointer.non_uniform = true;
    }
    *descriptor = spv_keep_pointer(r, pointer);
    lw_value binding = lw_binary_imm(b, LW_OP_ushr, handle, HANDLE_SHIFT);
    return lw_begin_if(b, lw_binary_imm(b, LW_OP_ieq, binding, pointer.number + 1));
}

static void take_case(spv_reader *r, lw_instr *choice, const spv_value *image, spv_image_fn *translate)
{
    const spv_value *result = r->in.result;
    translate(r, image);
    lw_exit(r->b, choice, result ? result->parts : nullptr, result ? spv_width(r) : 0);
}

/* A combined descriptor's sampler cannot be parted from its image. */
static void for_each_sampler(spv_reader *r, lw_instr *choice, const spv_variable *holder, spv_value image,
                             spv_image_fn *translate)
{
    for (uint32_t i = 0; i < r->globals.count; i++) {
        const spv_variable *variable = r->globals.items[i];
        const spv_type *type = handle_type_of(r, variable);
        if (!type || (type->kind != SPV_SAMPLER && (type->kind != SPV_SAMPLED_IMAGE || variable != holder)))
            continue;
        lw_instr *guard = begin_case(r, variable, image.parts[1], &image.sampler);
        take_case(r, choice, &image, translate);
        lw_end(r->b, guard);
    }
}

void spv_with_descriptors(spv_reader *r, const spv_value *handle, spv_image_fn *translate)
{
    if (handle->pointer) {
        translate(r, handle);
        return;
    }
    lw_builder *b = r->b;
    const spv_value *result = r->in.result;
    unsigned count = result ? spv_width(r) : 0;
    lw_instr *choice = lw_begin_block(b);
    for (uint32_t i = 0; i < r->globals.count; i++) {
        const spv_variable *variable = r->globals.items[i];
        const spv_type *type = handle_type_of(r, variable);
        if (!type || !may_be_same_image(type, handle->type))
            continue;
        spv_value image = *handle;
        lw_instr *guard = begin_case(r, variable, handle->parts[0], &image.pointer);
        if (handle->type->kind == SPV_SAMPLED_IMAGE)
            for_each_sampler(r, choice, variable, image, translate);
        else
            take_case(r, choice, &image, translate);
        lw_end(b, guard);
    }
    lw_exit(b, choice, result ? spv_zero(r, result->type)->parts : nullptr, count);
    lw_end(b, choice);
    for (unsigned i = 0; i < count; i++)
        result->parts[i] = choice->results[i];
}
