/* Access chains, and the way from a pointer to the base, limit and offset of an access. */
#include "frontend/abi.h"
#include "frontend/spirv/reader.h"

/* The scalars of a variable pointer. */
enum { PART_WHICH, PART_INDEX, PART_OFFSET };

const spv_pointer *spv_keep_pointer(spv_reader *r, spv_pointer pointer)
{
    return lw_copy(r->scratch, &pointer, sizeof pointer);
}

static lw_value offset_of(spv_reader *r, const spv_pointer *pointer)
{
    return pointer->offset ? lw_binary_imm(r->b, LW_OP_iadd, pointer->offset, pointer->displacement)
                           : lw_i64(r->b, pointer->displacement);
}

void spv_flatten_pointer(spv_reader *r, const spv_pointer *pointer, lw_value *parts)
{
    lw_builder *b = r->b;
    if (pointer->root == SPV_ROOT_ADDRESS) {
        parts[0] = lw_iadd(b, pointer->which, offset_of(r, pointer));
        return;
    }
    bool is_buffer = pointer->root == SPV_ROOT_DESCRIPTOR && pointer->space == LW_SPACE_BUFFER;
    if (!pointer->which && !is_buffer && pointer->space != LW_SPACE_SHARED)
        spv_invalid(r, "a variable pointer must point into a storage buffer or Workgroup memory");
    if (is_buffer)
        r->bindings[pointer->number].written = true;
    parts[PART_WHICH] = pointer->which ? pointer->which : lw_i64(b, pointer->number + 1);
    parts[PART_INDEX] = pointer->index ? lw_resize(b, LW_I64, pointer->index, false) : lw_i64(b, 0);
    parts[PART_OFFSET] = offset_of(r, pointer);
}

static bool shared_is_laid_out(spv_reader *r)
{
    for (uint32_t i = 0; i < r->globals.count; i++) {
        const spv_pointer *pointer = r->globals.items[i]->pointer;
        spv_spend(r, 1);
        if (pointer && pointer->space == LW_SPACE_SHARED)
            return pointer->laid_out;
    }
    return false;
}

spv_pointer spv_pointer_of(spv_reader *r, const spv_value *value)
{
    const spv_type *type = spv_pointee(r, value->type);
    if (value->pointer)
        return *value->pointer;
    spv_pointer pointer = {
        .root = SPV_ROOT_ADDRESS, .type = type, .which = value->parts[0], .laid_out = true};
    if (spv_is_address(value->type))
        return pointer;
    pointer.offset = value->parts[PART_OFFSET];
    if (value->type->storage == SpvStorageClassStorageBuffer) {
        pointer.root = SPV_ROOT_ANY_BUFFER;
        pointer.index = lw_resize(r->b, LW_I32, value->parts[PART_INDEX], false);
    } else if (value->type->storage == SpvStorageClassWorkgroup) {
        pointer.root = SPV_ROOT_ANY_SHARED;
        pointer.space = LW_SPACE_SHARED;
        pointer.laid_out = shared_is_laid_out(r);
    } else {
        spv_invalid(r, "a variable pointer must point into a storage buffer or Workgroup memory");
    }
    return pointer;
}

spv_pointer spv_pointer_operand(spv_reader *r, uint32_t index)
{
    const spv_value *value = spv_operand(r, index);
    if (value->type->kind != SPV_POINTER)
        spv_invalid(r, "%%%u is not a pointer", spv_word(r, index));
    return spv_pointer_of(r, value);
}

/* ---- Steps ---- */

void spv_advance(spv_reader *r, spv_pointer *pointer, lw_value count, uint64_t stride)
{
    if (lw_is_const(count)) {
        pointer->displacement += count->imm * stride;
        return;
    }
    lw_value bytes = lw_binary_imm(r->b, LW_OP_imul, lw_resize(r->b, LW_I64, count, false), stride);
    pointer->offset = pointer->offset ? lw_iadd(r->b, pointer->offset, bytes) : bytes;
}

uint64_t spv_element_stride(spv_reader *r, const spv_pointer *pointer)
{
    const spv_type *type = pointer->type;
    if (!pointer->laid_out)
        return type->element->packed_size;
    if (type->kind == SPV_ARRAY) {
        if (!type->stride)
            spv_invalid(r, "the array type %%%u has no ArrayStride", type->id);
        return type->stride;
    }
    uint32_t component = lw_bytes(spv_stored_type(type->scalar));
    if (type->kind != SPV_MATRIX)
        return pointer->in_matrix && pointer->matrix.row_major ? pointer->matrix.stride : component;
    if (!pointer->matrix.stride)
        return type->element->packed_size;
    return pointer->matrix.row_major ? component : pointer->matrix.stride;
}

static lw_value narrow_index(spv_reader *r, lw_value index)
{
    if (index->type == LW_I64)
        index = lw_binary_imm(r->b, LW_OP_umin, index, UINT32_MAX);
    return lw_resize(r->b, LW_I32, index, false);
}

static spv_pointer step_to_member(spv_reader *r, spv_pointer pointer, lw_value index)
{
    if (!lw_is_const(index))
        spv_invalid(r, "a struct's member must be chosen by a constant");
    spv_child(r, pointer.type, (uint32_t)LW_MIN(index->imm, UINT32_MAX), nullptr);
    const spv_member *member = &pointer.type->members[index->imm];
    if (pointer.laid_out && !member->has_offset)
        spv_invalid(r, "member %u of the type %%%u has no Offset", (unsigned)index->imm, pointer.type->id);
    pointer.displacement += pointer.laid_out ? member->offset : member->packed_offset;
    pointer.matrix = member->matrix;
    pointer.is_volatile |= member->is_volatile && pointer.space == LW_SPACE_BUFFER;
    pointer.in_struct = true;
    pointer.type = member->type;
    return pointer;
}

spv_pointer spv_step(spv_reader *r, spv_pointer pointer, lw_value index)
{
    lw_builder *b = r->b;
    const spv_type *type = pointer.type;
    spv_spend(r, 1);
    if (!type || (type->kind != SPV_STRUCT && type->kind != SPV_ARRAY && !type->count))
        spv_invalid(r, "an index goes into something that is not a composite");
    if (pointer.root == SPV_ROOT_BUILT_IN && type->kind != SPV_VECTOR)
        spv_invalid(r, "a built-in must be a scalar or a vector");
    if (type->kind == SPV_STRUCT)
        return step_to_member(r, pointer, index);

    if (pointer.root == SPV_ROOT_DESCRIPTORS || pointer.root == SPV_ROOT_BUILT_IN) {
        pointer.root = pointer.root == SPV_ROOT_DESCRIPTORS ? SPV_ROOT_DESCRIPTOR : pointer.root;
        pointer.index = narrow_index(r, index);
    } else {
        uint64_t stride = spv_element_stride(r, &pointer);
        /* No index may wrap the offset back into range. */
        if (index->type == LW_I64 && r->request->large)
            index = lw_binary_imm(b, LW_OP_umin, index, (UINT64_C(1) << 48) / LW_MAX(stride, 1));
        else
            index = narrow_index(r, index);
        /* Nor may it reach a neighbouring member of private memory, whose components may be of another size.
         */
        if (pointer.space == LW_SPACE_PRIVATE && pointer.in_struct)
            index = lw_select(b, lw_binary_imm(b, LW_OP_ult, index, type->count), index,
                              lw_const(b, index->type, UINT32_MAX));
        spv_advance(r, &pointer, index, stride);
    }
    pointer.in_matrix = type->kind == SPV_MATRIX;
    pointer.type = type->element;
    return pointer;
}

spv_pointer spv_step_to(spv_reader *r, spv_pointer pointer, uint32_t index)
{
    return spv_step(r, pointer, lw_i32(r->b, index));
}

/* ---- Resolving ---- */

static lw_value descriptor_in(spv_reader *r, lw_value slot, lw_value index, lw_value present)
{
    lw_builder *b = r->b;
    index = lw_resize(b, LW_I64, index, false);
    lw_value count = lw_peek(b, LW_I64, slot, offsetof(lw_slot, count));
    lw_value array = lw_peek(b, LW_I64, slot, offsetof(lw_slot, array));
    lw_value null = lw_peek(b, LW_I64, lw_input(b, LW_OP_launch, 0), offsetof(lw_launch, null_descriptor));
    lw_value element = lw_iadd(b, array, lw_binary_imm(b, LW_OP_imul, index, sizeof(lw_descriptor)));
    return lw_select(b, lw_and(b, present, lw_ult(b, index, count)), element, null);
}

static uint64_t slot_offset(uint32_t binding)
{
    return offsetof(lw_launch, slots) + binding * sizeof(lw_slot);
}

lw_value spv_descriptor(spv_reader *r, const spv_pointer *pointer)
{
    lw_builder *b = r->b;
    lw_value launch = lw_input(b, LW_OP_launch, 0);
    if (pointer->root == SPV_ROOT_DESCRIPTOR) {
        lw_value slot = lw_binary_imm(b, LW_OP_iadd, launch, slot_offset(pointer->number));
        if (!pointer->index || lw_equals(pointer->index, 0))
            return slot;
        return descriptor_in(r, slot, pointer->index, lw_const(b, LW_BOOL, 1));
    }
    uint32_t count = r->program->reflection.binding_count;
    if (pointer->root != SPV_ROOT_ANY_BUFFER)
        spv_invalid(r, "an array of descriptors is used as one");
    if (!count)
        return lw_peek(b, LW_I64, launch, offsetof(lw_launch, null_descriptor));
    lw_value binding = lw_binary_imm(b, LW_OP_isub, pointer->which, 1);
    lw_value offset =
        lw_binary_imm(b, LW_OP_imul, lw_binary_imm(b, LW_OP_umin, binding, count - 1), sizeof(lw_slot));
    lw_value slot = lw_binary_imm(b, LW_OP_iadd, lw_iadd(b, launch, offset), slot_offset(0));
    return descriptor_in(r, slot, pointer->index, lw_binary_imm(b, LW_OP_ult, binding, count));
}

static lw_pointer resolve_descriptor(spv_reader *r, const spv_pointer *pointer)
{
    lw_builder *b = r->b;
    bool is_first = pointer->root == SPV_ROOT_DESCRIPTOR && (!pointer->index || lw_equals(pointer->index, 0));
    lw_value address = is_first ? lw_input(b, LW_OP_launch, 0) : spv_descriptor(r, pointer);
    uint64_t at = is_first ? slot_offset(pointer->number) : 0;
    lw_value base = lw_peek(b, LW_I64, address, at + offsetof(lw_descriptor, data));
    lw_value limit = lw_peek(b, LW_I64, address, at + offsetof(lw_descriptor, size));
    return (lw_pointer){base, limit, offset_of(r, pointer)};
}

static lw_pointer resolve_address(spv_reader *r, const spv_pointer *pointer)
{
    lw_builder *b = r->b;
    r->program->uses_addresses = true;
    lw_value launch = lw_input(b, LW_OP_launch, 0);
    lw_value slot =
        lw_resize(b, LW_I32, lw_binary_imm(b, LW_OP_ushr, pointer->which, LW_ADDRESS_SHIFT), false);
    lw_value count = lw_peek(b, LW_I32, launch, offsetof(lw_launch, address_count));
    slot = lw_resize(b, LW_I64, lw_select(b, lw_ult(b, slot, count), slot, lw_i32(b, 0)), false);
    lw_value table = lw_peek(b, LW_I64, launch, offsetof(lw_launch, addresses));
    lw_value range = lw_iadd(b, table, lw_binary_imm(b, LW_OP_imul, slot, sizeof(lw_range)));
    lw_value base = lw_peek(b, LW_I64, range, offsetof(lw_range, data));
    lw_value limit = lw_peek(b, LW_I64, range, offsetof(lw_range, size));
    lw_value start = lw_binary_imm(b, LW_OP_and, pointer->which, (UINT64_C(1) << LW_ADDRESS_SHIFT) - 1);
    return (lw_pointer){base, limit, lw_iadd(b, start, offset_of(r, pointer))};
}

static lw_pointer resolve_shared(spv_reader *r, const spv_pointer *pointer)
{
    lw_builder *b = r->b;
    lw_pointer at = {nullptr, lw_i64(b, 0), offset_of(r, pointer)};
    if (!r->shared_objects.count)
        spv_invalid(r, "there is no Workgroup memory to point into");
    for (uint32_t i = 0; i < r->shared_objects.count; i++) {
        uint32_t object = r->shared_objects.items[i];
        lw_pointer start = lw_object_pointer(b, object);
        lw_value is_it = lw_binary_imm(b, LW_OP_ieq, pointer->which, object + 1);
        at.base = at.base ? lw_select(b, is_it, start.base, at.base) : start.base;
        at.limit = lw_select(b, is_it, start.limit, at.limit);
        spv_spend(r, 1);
    }
    return at;
}

lw_pointer spv_resolve(spv_reader *r, const spv_pointer *pointer)
{
    lw_builder *b = r->b;
    lw_pointer at;
    switch (pointer->root) {
    case SPV_ROOT_OBJECT:
        at = lw_object_pointer(b, pointer->number);
        break;
    case SPV_ROOT_PUSH:
        at.base = lw_binary_imm(b, LW_OP_iadd, lw_input(b, LW_OP_launch, 0), offsetof(lw_launch, push));
        at.limit = lw_i64(b, LW_MAX_PUSH_BYTES);
        break;
    case SPV_ROOT_CALL:
        at.base = lw_peek(b, LW_I64, lw_input(b, LW_OP_launch, 0), offsetof(lw_launch, call.data));
        at.limit = lw_peek(b, LW_I64, lw_input(b, LW_OP_launch, 0), offsetof(lw_launch, call.size));
        break;
    case SPV_ROOT_DESCRIPTORS:
    case SPV_ROOT_DESCRIPTOR:
    case SPV_ROOT_ANY_BUFFER:
        return resolve_descriptor(r, pointer);
    case SPV_ROOT_ADDRESS:
        return resolve_address(r, pointer);
    case SPV_ROOT_ANY_SHARED:
        return resolve_shared(r, pointer);
    case SPV_ROOT_TEXEL:
        return spv_resolve_texel(r, pointer);
    default:
        spv_invalid(r, "an input is used as memory");
    }
    at.offset = offset_of(r, pointer);
    return at;
}

lw_access spv_access(spv_reader *r, const spv_pointer *pointer, bool writes)
{
    if (writes && pointer->space == LW_SPACE_CONSTANT)
        spv_invalid(r, "read-only memory is written");
    lw_access access = {.space = (uint8_t)pointer->space};
    if (pointer->is_volatile && (pointer->space == LW_SPACE_BUFFER || pointer->space == LW_SPACE_SHARED))
        access.flags = LW_ACCESS_VOLATILE;
    if (pointer->root == SPV_ROOT_DESCRIPTOR || pointer->root == SPV_ROOT_TEXEL) {
        access.binding = (int32_t)pointer->number + 1;
        r->bindings[pointer->number].written |= writes;
    }
    return access;
}

/* ---- Instructions ---- */

static lw_value index_operand(spv_reader *r, uint32_t operand)
{
    lw_value index = spv_integer(r, operand);
    return index->type == LW_I64 ? index
                                 : lw_resize(r->b, LW_I32, index, spv_operand(r, operand)->type->is_signed);
}

static uint64_t pointer_stride(const spv_type *type, const spv_pointer *pointer, const spv_type *pointee)
{
    if (pointer->laid_out && type->stride)
        return type->stride;
    return pointee ? pointee->packed_size : 1;
}

static void step_sideways(spv_reader *r, spv_pointer *pointer, const spv_type *type, lw_value element)
{
    lw_builder *b = r->b;
    if (lw_equals(element, 0))
        return;
    if (pointer->space == LW_SPACE_PRIVATE || pointer->root == SPV_ROOT_BUILT_IN ||
        pointer->root == SPV_ROOT_TEXEL)
        spv_invalid(r, "this pointer does not point into an array that can be stepped through");
    if (pointer->index && pointer->type && pointer->type->is_block && !type->stride)
        pointer->index = lw_iadd(b, pointer->index, lw_resize(b, LW_I32, element, true));
    else
        spv_advance(r, pointer, lw_resize(b, LW_I64, element, true),
                    pointer_stride(type, pointer, pointer->type));
}

/* Reads a pointer operand, and before it the type to view it as if the instruction is an untyped one. */
static spv_pointer base_operand(spv_reader *r, uint32_t *next, bool untyped)
{
    const spv_type *view = untyped ? spv_type_of(r, spv_word(r, (*next)++)) : nullptr;
    spv_pointer pointer = spv_pointer_operand(r, (*next)++);
    if (view)
        spv_view_as(r, &pointer, view);
    return pointer;
}

/* The checker sees an access that leaves its memory. This is for an index that stays within it, but leaves
 * its own array. */
static void check_index(spv_reader *r, const spv_pointer *pointer, lw_value index)
{
    lw_builder *b = r->b;
    const spv_type *type = pointer->type;
    if (!type || !type->count || type->kind == SPV_STRUCT || pointer->root == SPV_ROOT_DESCRIPTORS ||
        pointer->root == SPV_ROOT_BUILT_IN || (pointer->space == LW_SPACE_PRIVATE && pointer->in_struct))
        return;
    spv_pointer element = spv_step(r, *pointer, index);
    lw_pointer at = spv_resolve(r, &element);
    spv_check_index(r, lw_ult(b, at.offset, at.limit), index, type->count);
}

static void access_chain(spv_reader *r, bool untyped, bool has_element)
{
    uint32_t next = 3;
    spv_pointer pointer = base_operand(r, &next, untyped);
    const spv_type *base_type = spv_operand(r, next - 1)->type;
    if (has_element)
        step_sideways(r, &pointer, base_type, spv_integer(r, next++));
    for (; next < r->in.count; next++) {
        lw_value index = index_operand(r, next);
        if (spv_checks(r))
            check_index(r, &pointer, index);
        pointer = spv_step(r, pointer, index);
    }

    const spv_type *result = r->in.result->type;
    const spv_type *pointee = spv_pointee(r, result);
    if (result->storage != base_type->storage)
        spv_invalid(r, "an access chain cannot change the storage class");
    if (pointee)
        spv_view_as(r, &pointer, pointee);
    pointer.non_uniform |= pointer.index && spv_decoration_of(r, spv_word(r, 2), SpvDecorationNonUniform);
    r->in.result->pointer = spv_keep_pointer(r, pointer);
}

static void array_length(spv_reader *r, bool untyped)
{
    lw_builder *b = r->b;
    uint32_t next = 3;
    spv_pointer pointer = base_operand(r, &next, untyped);
    pointer = spv_step_to(r, pointer, spv_word(r, next));
    if (pointer.type->kind != SPV_ARRAY || pointer.type->count)
        spv_invalid(r, "the member is not a runtime array");
    lw_pointer at = spv_resolve(r, &pointer);
    lw_value bytes = lw_isub(b, lw_umax(b, at.limit, at.offset), at.offset);
    lw_type type = spv_integer_result(r);
    lw_value length = lw_binary_imm(b, LW_OP_udiv, bytes, spv_element_stride(r, &pointer));
    if (r->request->large)
        length = lw_binary_imm(b, LW_OP_umin, length, lw_ones(type));
    spv_results(r, 1)[0] = lw_resize(b, type, length, false);
}

static void compare_pointers(spv_reader *r)
{
    lw_builder *b = r->b;
    const spv_value *left = spv_operand(r, 3), *right = spv_operand(r, 4);
    spv_pointer pointer = spv_pointer_operand(r, 3);
    spv_expect_type(r, right->type, left->type);
    const lw_value *x = spv_parts(r, left), *y = spv_parts(r, right);
    unsigned last = (unsigned)left->type->parts - 1;
    lw_value *out = spv_results(r, 1);
    if (r->in.op == SpvOpPtrDiff) {
        lw_value bytes = lw_isub(b, x[last], y[last]);
        lw_value elements = lw_binary_imm(b, LW_OP_sdiv, bytes,
                                          pointer_stride(left->type, &pointer, spv_pointee(r, left->type)));
        out[0] = lw_resize(b, spv_integer_result(r), elements, true);
        return;
    }
    lw_value equal = lw_ieq(b, x[last], y[last]);
    for (unsigned i = 0; i < last; i++)
        equal = lw_and(b, equal, lw_ieq(b, x[i], y[i]));
    out[0] = r->in.op == SpvOpPtrEqual ? equal : lw_not(b, equal);
}

bool spv_translate_pointer(spv_reader *r)
{
    switch (r->in.op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        access_chain(r, false, false);
        return true;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        access_chain(r, false, true);
        return true;
    case SpvNewOpUntypedAccessChainKHR:
    case SpvNewOpUntypedInBoundsAccessChainKHR:
        access_chain(r, true, false);
        return true;
    case SpvNewOpUntypedPtrAccessChainKHR:
    case SpvNewOpUntypedInBoundsPtrAccessChainKHR:
        access_chain(r, true, true);
        return true;
    case SpvOpArrayLength:
    case SpvNewOpUntypedArrayLengthKHR:
        array_length(r, r->in.op != SpvOpArrayLength);
        return true;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        compare_pointers(r);
        return true;
    default:
        return false;
    }
}
