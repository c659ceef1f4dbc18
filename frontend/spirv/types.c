/* Makes types when they are first needed, with their scalars and their packed layout. */
#include "frontend/spirv/reader.h"

#include <stdckdint.h>
#include <string.h>

/* Sizes and counts stop growing here, far above every limit and far below overflow. */
#define SATURATED (UINT64_C(1) << 48)

static uint64_t times(uint64_t a, uint64_t b)
{
    uint64_t product;
    return ckd_mul(&product, a, b) ? SATURATED : LW_MIN(product, SATURATED);
}

static void make_scalar(spv_type *type, spv_kind kind, lw_type scalar)
{
    static const lw_type itself[] = {LW_VOID, LW_BOOL, LW_I8, LW_I16, LW_I32, LW_I64, LW_F32, LW_F64};
    type->kind = kind;
    type->scalar = scalar;
    type->is_float = kind == SPV_FLOAT;
    type->parts = 1;
    type->part_types = &itself[scalar];
    type->packed_size = type->packed_align = lw_bytes(spv_stored_type(scalar));
}

static void read_number(spv_reader *r, spv_type *type)
{
    uint32_t bits = spv_word(r, 2);
    bool is_int = r->in.op == SpvOpTypeInt;
    if (bits != 16 && bits != 32 && bits != 64 && !(is_int && bits == 8))
        spv_unsupported(r, "%u-bit %s are not supported", bits, is_int ? "integers" : "floats");
    if (is_int) {
        make_scalar(type, SPV_INT, lw_int_type(bits));
        type->is_signed = spv_word(r, 3) != 0;
    } else if (r->in.count > 3) {
        spv_unsupported(r, "only IEEE 754 floats are supported");
    } else {
        make_scalar(type, SPV_FLOAT, bits == 16 ? LW_I16 : bits == 32 ? LW_F32 : LW_F64);
    }
}

static const spv_type *inner_type(spv_reader *r, spv_type *type, uint32_t index)
{
    const spv_type *inner = spv_type_of(r, spv_word(r, index));
    type->depth = LW_MAX(type->depth, inner->depth + 1);
    if (type->depth > SPV_MAX_DEPTH)
        spv_unsupported(r, "types or constants are nested deeper than the limit of %d", SPV_MAX_DEPTH);
    return inner;
}

static void list_parts(spv_reader *r, spv_type *type)
{
    if (spv_is_large(type) || type->is_handle || type->is_unsized)
        return;
    spv_spend(r, type->parts / 8);
    lw_type *part_types = LW_NEW(r->scratch, lw_type, type->parts);
    for (uint64_t i = 0, first = 0; first < type->parts; i++) {
        const spv_type *child = spv_child(r, type, (uint32_t)i, nullptr);
        if (child->parts)
            memcpy(part_types + first, child->part_types, child->parts * sizeof *part_types);
        first += child->parts;
    }
    type->part_types = part_types;
}

static void repeat(spv_reader *r, spv_type *type, spv_kind kind, const spv_type *element, uint32_t count)
{
    type->kind = kind;
    type->element = element;
    type->count = count;
    type->parts = element->is_handle ? 0 : times(element->parts, count);
    type->packed_size = times(element->packed_size, count);
    type->packed_align = element->packed_align;
    type->is_handle = element->is_handle;
    type->is_unsized = element->is_unsized || count == 0;
    if (kind != SPV_ARRAY) {
        type->scalar = element->scalar;
        type->is_signed = element->is_signed;
        type->is_float = element->is_float;
    }
    list_parts(r, type);
}

static bool is_scalar(const spv_type *type)
{
    return type->kind == SPV_BOOL || type->kind == SPV_INT || type->kind == SPV_FLOAT;
}

static void read_vector(spv_reader *r, spv_type *type)
{
    const spv_type *element = inner_type(r, type, 2);
    uint64_t count = r->in.op == SpvOpTypeVector ? spv_word(r, 3) : spv_constant(r, 3);
    if (!is_scalar(element) || !count)
        spv_invalid(r, "a vector must be made of scalars");
    if (count > SPV_MAX_PARTS)
        spv_unsupported(r, "a vector has more than the limit of %d components", SPV_MAX_PARTS);
    repeat(r, type, SPV_VECTOR, element, (uint32_t)count);
}

static void read_matrix(spv_reader *r, spv_type *type)
{
    const spv_type *column = inner_type(r, type, 2);
    uint32_t count = spv_word(r, 3);
    if (column->kind != SPV_VECTOR || !column->is_float || LW_MIN(count, column->count) < 2 ||
        LW_MAX(count, column->count) > 4)
        spv_invalid(r, "a matrix must have 2 to 4 columns of 2 to 4 floats");
    repeat(r, type, SPV_MATRIX, column, count);
}

static uint32_t cooperative_side(spv_reader *r, uint32_t index)
{
    uint64_t side = spv_constant(r, index);
    if (side != 8 && side != 16 && side != 32)
        spv_unsupported(r, "a cooperative matrix's sides must be 8, 16 or 32, not %llu",
                        (unsigned long long)side);
    return (uint32_t)side;
}

static void read_cooperative(spv_reader *r, spv_type *type)
{
    const spv_type *element = inner_type(r, type, 2);
    if (element->kind != SPV_INT && element->kind != SPV_FLOAT)
        spv_invalid(r, "a cooperative matrix's components must be numbers");
    if (spv_constant(r, 3) != SpvScopeSubgroup)
        spv_unsupported(r, "a cooperative matrix's scope must be the subgroup");
    type->rows = cooperative_side(r, 4);
    type->columns = cooperative_side(r, 5);
    repeat(r, type, SPV_COOPERATIVE, element, type->rows * type->columns / r->b->fn->subgroup_size);
}

static uint32_t array_stride(spv_reader *r, const spv_type *type)
{
    const spv_decoration *stride = spv_decoration_of(r, type->id, SpvDecorationArrayStride);
    return stride ? spv_decoration_word(r, stride, 0) : 0;
}

static void read_array(spv_reader *r, spv_type *type)
{
    const spv_type *element = inner_type(r, type, 2);
    if (element->kind == SPV_VOID)
        spv_invalid(r, "an array's elements are void");
    if (element->kind == SPV_FOREIGN)
        return;
    uint64_t count = 0;
    if (r->in.op == SpvOpTypeArray) {
        count = spv_constant(r, 3);
        if (count == 0 || count > UINT32_MAX)
            spv_invalid(r, "an array has a length of %llu", (unsigned long long)count);
    }
    type->stride = array_stride(r, type);
    repeat(r, type, SPV_ARRAY, element, (uint32_t)count);
}

static void decorate_member(spv_reader *r, spv_member *member, const spv_decoration *decoration)
{
    switch (decoration->kind) {
    case SPV_NAMED:
        member->name = spv_decoration_text(r, decoration, nullptr);
        break;
    case SpvDecorationOffset:
        member->offset = spv_decoration_word(r, decoration, 0);
        member->has_offset = true;
        break;
    case SpvDecorationMatrixStride:
        member->matrix.stride = spv_decoration_word(r, decoration, 0);
        break;
    case SpvDecorationRowMajor:
        member->matrix.row_major = true;
        break;
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
        member->is_volatile = true;
        break;
    default:
        break;
    }
}

static void read_struct(spv_reader *r, spv_type *type)
{
    type->kind = SPV_STRUCT;
    type->count = r->in.count - 2;
    spv_member *members = LW_NEW(r->scratch, spv_member, type->count);
    type->members = members;
    spv_spend(r, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        const spv_type *member = inner_type(r, type, 2 + i);
        if (member->kind == SPV_VOID || member->kind == SPV_FOREIGN || spv_is_handle_array(member))
            spv_unsupported(r, "a struct cannot hold the type %%%u", member->id);
        uint64_t offset = lw_round_up(type->packed_size, member->packed_align);
        members[i] =
            (spv_member){.type = member, .name = "", .packed_offset = offset, .first_part = type->parts};
        type->packed_size = LW_MIN(offset + member->packed_size, SATURATED);
        type->packed_align = LW_MAX(type->packed_align, member->packed_align);
        type->parts = LW_MIN(type->parts + member->parts, SATURATED);
        type->is_unsized |= member->is_unsized;
    }
    type->packed_size = lw_round_up(type->packed_size, type->packed_align);
    for (const spv_decoration *d = r->ids[type->id]->decorations; d; d = d->next) {
        if (d->member < type->count)
            decorate_member(r, &members[d->member], d);
        type->is_block |= d->kind == SpvDecorationBlock || d->kind == SpvDecorationBufferBlock;
    }
    list_parts(r, type);
}

static void read_pointer(spv_reader *r, spv_type *type)
{
    /* See spv_flatten_pointer. */
    static const lw_type parts[] = {LW_I64, LW_I64, LW_I64};
    type->kind = SPV_POINTER;
    type->storage = spv_word(r, 2);
    type->pointee = r->in.op == SpvOpTypePointer ? spv_word(r, 3) : 0;
    type->stride = array_stride(r, type);
    type->parts = spv_is_address(type) ? 1 : LW_COUNT(parts);
    type->part_types = parts;
    type->packed_align = 8;
    type->packed_size = 8 * type->parts;
}

static void read_handle(spv_reader *r, spv_type *type)
{
    /* See spv_flatten_handle. */
    static const lw_type parts[] = {LW_I64, LW_I64};
    type->is_handle = true;
    type->parts = r->in.op == SpvOpTypeSampledImage ? 2 : 1;
    type->part_types = parts;
    type->packed_align = 8;
    type->packed_size = 8 * type->parts;
    if (r->in.op == SpvOpTypeSampler) {
        type->kind = SPV_SAMPLER;
        return;
    }
    type->element = inner_type(r, type, 2);
    if (r->in.op == SpvOpTypeSampledImage) {
        type->kind = SPV_SAMPLED_IMAGE;
        if (type->element->kind != SPV_IMAGE)
            spv_invalid(r, "%%%u is not an image type", type->element->id);
        return;
    }
    type->kind = SPV_IMAGE;
    if (type->element->kind != SPV_INT && type->element->kind != SPV_FLOAT)
        spv_invalid(r, "an image's sampled type must be a number");
    type->dim = spv_word(r, 3);
    type->arrayed = spv_word(r, 5) != 0;
    type->is_storage = spv_word(r, 7) == 2;
    type->format = spv_word(r, 8);
}

static void read_type(spv_reader *r, spv_type *type)
{
    switch (r->in.op) {
    case SpvOpTypeVoid:
        type->kind = SPV_VOID;
        list_parts(r, type);
        break;
    case SpvOpTypeBool:
        make_scalar(type, SPV_BOOL, LW_BOOL);
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        read_number(r, type);
        break;
    case SpvOpTypeVector:
    case SpvNewOpTypeVectorIdEXT:
        read_vector(r, type);
        break;
    case SpvOpTypeMatrix:
        read_matrix(r, type);
        break;
    case SpvNewOpTypeCooperativeMatrixKHR:
        read_cooperative(r, type);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        read_array(r, type);
        break;
    case SpvOpTypeStruct:
        read_struct(r, type);
        break;
    case SpvOpTypePointer:
    case SpvNewOpTypeUntypedPointerKHR:
        read_pointer(r, type);
        break;
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
        read_handle(r, type);
        break;
    default:
        break;
    }
}

const spv_type *spv_type_of(spv_reader *r, uint32_t id)
{
    spv_id *entry = spv_lookup(r, id);
    if (entry->type)
        return entry->type;
    if (strncmp(spv_grammar_of(spv_op_of(r, id)).name, "OpType", strlen("OpType")) != 0)
        spv_invalid(r, "%%%u is not a type", id);
    spv_instr outer = spv_enter(r, id);
    spv_type *type = LW_NEW(r->scratch, spv_type, 1);
    *type = (spv_type){.kind = SPV_FOREIGN, .id = id, .packed_align = 1};
    read_type(r, type);
    spv_leave(r, id, outer);
    return entry->type = type;
}

const spv_type *spv_pointee(spv_reader *r, const spv_type *pointer)
{
    if (pointer->kind != SPV_POINTER)
        spv_invalid(r, "%%%u is not a pointer type", pointer->id);
    return pointer->pointee ? spv_type_of(r, pointer->pointee) : nullptr;
}

const spv_type *spv_child(spv_reader *r, const spv_type *type, uint32_t index, uint64_t *first_part)
{
    if (index >= type->count)
        spv_invalid(r, "the type %%%u has no element or member %u", type->id, index);
    if (first_part)
        *first_part = type->members ? type->members[index].first_part : index * type->element->parts;
    return type->members ? type->members[index].type : type->element;
}

/* Types may differ in their decorations, as for OpCopyLogical, so only what the code relies on is compared.
 */
void spv_expect_type(spv_reader *r, const spv_type *given, const spv_type *expected)
{
    if (given == expected)
        return;
    bool same = given->kind == expected->kind && given->parts == expected->parts &&
                given->count == expected->count && given->packed_size == expected->packed_size &&
                given->storage == expected->storage && given->is_handle == expected->is_handle &&
                given->is_unsized == expected->is_unsized;
    if (same && given->part_types)
        same = memcmp(given->part_types, expected->part_types, given->parts * sizeof(lw_type)) == 0;
    if (!same)
        spv_invalid(r, "a value has the type %%%u where %%%u is needed", given->id, expected->id);
}

lw_scalar spv_scalar_of(const spv_type *type)
{
    switch (type->scalar) {
    case LW_BOOL:
        return LW_SCALAR_BOOL;
    case LW_I8:
        return type->is_signed ? LW_SCALAR_I8 : LW_SCALAR_U8;
    case LW_I16:
        return type->is_float ? LW_SCALAR_F16 : type->is_signed ? LW_SCALAR_I16 : LW_SCALAR_U16;
    case LW_I32:
        return type->is_signed ? LW_SCALAR_I32 : LW_SCALAR_U32;
    case LW_I64:
        return type->is_signed ? LW_SCALAR_I64 : LW_SCALAR_U64;
    case LW_F32:
        return LW_SCALAR_F32;
    case LW_F64:
        return LW_SCALAR_F64;
    default:
        return spv_is_address(type) ? LW_SCALAR_ADDRESS : LW_SCALAR_NONE;
    }
}
