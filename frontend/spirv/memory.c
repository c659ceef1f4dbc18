/* Loads, stores and copies. A value too large for scalars is a snapshot in private memory, and moves by
 * loops, so that the code stays small whatever an array's length. */
#include "frontend/spirv/reader.h"

typedef void leaf_fn(spv_reader *r, const spv_pointer *at, lw_type type, unsigned count, lw_value *parts);

/* Calls `leaf` for each run of consecutive components of one type. */
static void walk(spv_reader *r, const spv_pointer *at, lw_value *parts, leaf_fn *leaf)
{
    const spv_type *type = at->type;
    if (!type->parts)
        return;
    if (type->kind == SPV_POINTER && !spv_is_address(type) && at->space != LW_SPACE_PRIVATE &&
        at->root != SPV_ROOT_ZEROS && !(at->root == SPV_ROOT_OBJECT && at->space == LW_SPACE_CONSTANT))
        spv_invalid(r, "a variable pointer can only be kept in Function or Private memory");
    bool is_run =
        !type->count || (type->kind == SPV_VECTOR && spv_element_stride(r, at) == type->element->packed_size);
    if (is_run) {
        leaf(r, at, type->part_types[0], (unsigned)type->parts, parts);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        spv_pointer child = spv_step_to(r, *at, i);
        walk(r, &child, parts, leaf);
        parts += child.type->parts;
    }
}

static void load_run(spv_reader *r, const spv_pointer *at, lw_type type, unsigned count, lw_value *parts)
{
    lw_builder *b = r->b;
    lw_type stored = spv_stored_type(type);
    if (at->root == SPV_ROOT_ZEROS) {
        for (unsigned i = 0; i < count; i++)
            parts[i] = lw_const(b, stored, 0);
    } else {
        lw_load(b, spv_access(r, at, false), spv_resolve(r, at), stored, count, parts);
    }
    for (unsigned i = 0; type == LW_BOOL && i < count; i++)
        parts[i] = lw_binary_imm(b, LW_OP_ine, parts[i], 0);
}

static void store_run(spv_reader *r, const spv_pointer *at, lw_type type, unsigned count, lw_value *parts)
{
    lw_value stored[SPV_MAX_PARTS];
    for (unsigned i = 0; i < count; i++)
        stored[i] = type == LW_BOOL ? lw_convert(r->b, LW_OP_zext, LW_I32, parts[i]) : parts[i];
    lw_store(r->b, spv_access(r, at, true), spv_resolve(r, at), stored, count);
}

typedef struct counted_loop {
    lw_instr *construct;
    uint32_t counter;
    lw_value index;
} counted_loop;

static counted_loop begin_counting(lw_builder *b, lw_value count)
{
    counted_loop loop = {.counter = lw_variable(b, count->type)};
    lw_set(b, loop.counter, lw_const(b, count->type, 0));
    loop.construct = lw_begin_loop(b, nullptr, 0);
    loop.index = lw_get(b, loop.counter);
    lw_exit_if(b, lw_ule(b, count, loop.index), loop.construct);
    return loop;
}

static void end_counting(lw_builder *b, counted_loop loop)
{
    lw_set(b, loop.counter, lw_binary_imm(b, LW_OP_iadd, loop.index, 1));
    lw_end(b, loop.construct);
}

static void copy(spv_reader *r, const spv_pointer *to, const spv_pointer *from)
{
    lw_builder *b = r->b;
    const spv_type *type = to->type;
    spv_expect_type(r, from->type, type);
    if (!spv_is_large(type) || type->is_unsized) {
        spv_store(r, to, spv_load(r, from));
    } else if (type->kind == SPV_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++) {
            spv_pointer member_to = spv_step_to(r, *to, i), member_from = spv_step_to(r, *from, i);
            copy(r, &member_to, &member_from);
        }
    } else {
        counted_loop loop = begin_counting(b, lw_i32(b, type->count));
        spv_pointer element_to = spv_step(r, *to, loop.index), element_from = spv_step(r, *from, loop.index);
        copy(r, &element_to, &element_from);
        end_counting(b, loop);
    }
}

const spv_value *spv_load(spv_reader *r, const spv_pointer *from)
{
    if (from->root == SPV_ROOT_BUILT_IN)
        return spv_load_built_in(r, from);
    spv_value *value = spv_new_value(r, from->type);
    bool is_table = from->root == SPV_ROOT_OBJECT && from->space == LW_SPACE_CONSTANT && !from->offset;
    if (spv_points_to_handles(from)) {
        value->pointer = value->sampler = spv_keep_pointer(r, *from);
    } else if (spv_is_handle_array(from->type)) {
        spv_invalid(r, "an array of images or samplers must come straight from its descriptors");
    } else if (!spv_is_large(from->type)) {
        walk(r, from, value->parts, load_run);
    } else if (is_table || from->root == SPV_ROOT_ZEROS) {
        value->pointer = spv_keep_pointer(r, *from);
    } else {
        value->pointer = spv_new_private(r, from->type, "");
        copy(r, value->pointer, from);
    }
    return value;
}

void spv_store(spv_reader *r, const spv_pointer *to, const spv_value *value)
{
    spv_expect_type(r, value->type, to->type);
    if (to->type->is_handle && to->space != LW_SPACE_PRIVATE)
        spv_invalid(r, "an image or a sampler can only be kept in Function or Private memory");
    if (spv_is_large(value->type))
        copy(r, to, value->pointer);
    else
        walk(r, to, (lw_value *)spv_parts(r, value), store_run);
}

void spv_view_as(spv_reader *r, spv_pointer *pointer, const spv_type *type)
{
    bool is_bytes = pointer->laid_out && pointer->root != SPV_ROOT_DESCRIPTORS && !type->is_handle &&
                    !(pointer->type && pointer->type->is_handle);
    if (is_bytes)
        pointer->type = type;
    else if (!pointer->type)
        spv_unsupported(r, "an untyped pointer must point into memory with an explicit layout");
    else
        spv_expect_type(r, pointer->type, type);
}

uint32_t spv_memory_operands(spv_reader *r, uint32_t index, spv_pointer *pointer)
{
    if (index >= r->in.count)
        return index;
    uint32_t mask = spv_word(r, index);
    uint32_t coherent = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask;
    /* Under the Vulkan memory model glslang makes every Workgroup access coherent, which here it is anyway.
     */
    if (mask & SpvMemoryAccessVolatileMask || (mask & coherent && pointer->space == LW_SPACE_BUFFER))
        pointer->is_volatile = true;
    return index + 1 + (uint32_t)__builtin_popcount(mask & (coherent | SpvMemoryAccessAlignedMask));
}

/* A copy has memory operands for both pointers, or a set for each. */
static void copy_operands(spv_reader *r, uint32_t index, spv_pointer *to, spv_pointer *from)
{
    uint32_t second = spv_memory_operands(r, index, to);
    spv_memory_operands(r, second < r->in.count ? second : index, from);
}

/* Leaves the pointers after what was copied. */
static void copy_units(spv_reader *r, spv_pointer *to, spv_pointer *from, lw_type unit, lw_value count)
{
    counted_loop loop = begin_counting(r->b, count);
    spv_pointer unit_to = *to, unit_from = *from;
    spv_advance(r, &unit_to, loop.index, lw_bytes(unit));
    spv_advance(r, &unit_from, loop.index, lw_bytes(unit));
    lw_value bits;
    load_run(r, &unit_from, unit, 1, &bits);
    store_run(r, &unit_to, unit, 1, &bits);
    end_counting(r->b, loop);
    spv_advance(r, to, count, lw_bytes(unit));
    spv_advance(r, from, count, lw_bytes(unit));
}

static void copy_bytes(spv_reader *r)
{
    spv_pointer to = spv_pointer_operand(r, 1), from = spv_pointer_operand(r, 2);
    if (!to.laid_out || !from.laid_out)
        spv_unsupported(r, "bytes can only be copied within memory that has an explicit layout");
    copy_operands(r, 4, &to, &from);
    lw_value size = spv_integer(r, 3);
    copy_units(r, &to, &from, LW_I32, lw_binary_imm(r->b, LW_OP_ushr, size, 2));
    copy_units(r, &to, &from, LW_I8, lw_binary_imm(r->b, LW_OP_and, size, 3));
}

static void copy_memory(spv_reader *r)
{
    spv_pointer to = spv_pointer_operand(r, 1), from = spv_pointer_operand(r, 2);
    const spv_type *type = spv_pointee(r, spv_operand(r, 1)->type);
    if (!type)
        type = spv_pointee(r, spv_operand(r, 2)->type);
    if (!type)
        spv_invalid(r, "one of the pointers must be typed");
    if (!spv_operand(r, 1)->type->pointee)
        spv_view_as(r, &to, type);
    if (!spv_operand(r, 2)->type->pointee)
        spv_view_as(r, &from, type);
    if (!to.type || !from.type)
        spv_invalid(r, "one of the pointers must be typed");
    copy_operands(r, 3, &to, &from);
    copy(r, &to, &from);
}

static void store(spv_reader *r)
{
    spv_pointer to = spv_pointer_operand(r, 1);
    const spv_variable *variable = spv_lookup(r, spv_word(r, 1))->variable;
    /* A table holds its one constant from the start. */
    if (variable && !variable->modified && to.root == SPV_ROOT_OBJECT && to.space == LW_SPACE_CONSTANT)
        return;
    const spv_value *value = spv_operand(r, 2);
    spv_view_as(r, &to, value->type);
    spv_memory_operands(r, 3, &to);
    spv_store(r, &to, value);
}

bool spv_translate_memory(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpLoad: {
        spv_pointer from = spv_pointer_operand(r, 3);
        spv_view_as(r, &from, r->in.result->type);
        spv_memory_operands(r, 4, &from);
        spv_give(r, spv_load(r, &from));
        return true;
    }
    case SpvOpStore:
        store(r);
        return true;
    case SpvOpCopyMemorySized:
        copy_bytes(r);
        return true;
    case SpvOpCopyMemory:
        copy_memory(r);
        return true;
    default:
        return false;
    }
}
