/* Gives variables their memory, and computes the built-in inputs. */
#include "frontend/abi.h"
#include "frontend/debug/declare.h"
#include "frontend/spirv/reader.h"

static uint32_t add_object(spv_reader *r, lw_space space, uint64_t size, const char *name)
{
    bool is_shared = space == LW_SPACE_SHARED;
    unsigned limit = is_shared ? LW_MAX_SHARED_BYTES : LW_MAX_PRIVATE_BYTES;
    if (size > limit)
        spv_unsupported(r, "%s has %llu bytes, past the limit of %u for %s",
                        *name ? lw_printf(r->scratch, "`%s`", name) : "a variable", (unsigned long long)size,
                        limit, is_shared ? "Workgroup memory" : "an invocation's own memory");
    uint32_t object = lw_add_object(r->b, (lw_object){.space = space, .size = (uint32_t)size, .name = name});
    if (space == LW_SPACE_SHARED)
        LW_PUSH(r->scratch, r->shared_objects, object);
    return object;
}

static void expect_data(spv_reader *r, const spv_type *type)
{
    if (!type || type->is_unsized || type->kind == SPV_VOID)
        spv_invalid(r, "a variable's size is not known");
    if (spv_is_handle_array(type) || type->kind == SPV_FOREIGN)
        spv_unsupported(r, "a variable cannot hold the type %%%u", type->id);
}

const spv_pointer *spv_new_private(spv_reader *r, const spv_type *type, const char *name)
{
    expect_data(r, type);
    uint32_t object = add_object(r, LW_SPACE_PRIVATE, type->packed_size, name);
    return spv_keep_pointer(r, (spv_pointer){.space = LW_SPACE_PRIVATE, .type = type, .number = object});
}

static const spv_type *declared_type(spv_reader *r)
{
    const spv_type *pointee = spv_pointee(r, spv_type_of(r, spv_word(r, 1)));
    return r->in.op == SpvOpVariable || r->in.count < 5 ? pointee : spv_type_of(r, spv_word(r, 4));
}

/* Smaller arrays are stored scalar by scalar, and a pass finds the tables among those. */
static bool is_table(spv_reader *r, const spv_variable *variable)
{
    return variable->constant && !variable->modified && !spv_lookup(r, variable->constant)->is_local &&
           spv_is_large(variable->type);
}

static void create_private(spv_reader *r, spv_variable *variable)
{
    expect_data(r, variable->type);
    if (is_table(r, variable)) {
        const spv_value *constant = spv_value_of(r, variable->constant);
        spv_expect_type(r, constant->type, variable->type);
        if (!variable->pointer)
            variable->pointer = spv_table_of(r, constant, spv_name_of(r, variable->id));
        return;
    }
    /* Each inlined copy of a function gets small variables of its own, which promote better. Large ones are
     * shared, as no two calls of a function overlap. */
    if (!variable->pointer || !spv_is_large(variable->type))
        variable->pointer = spv_new_private(r, variable->type, spv_name_of(r, variable->id));
    if (variable->initializer)
        spv_store(r, variable->pointer, spv_value_of(r, variable->initializer));
    else if (spv_checks(r))
        lw_declare_unset(r->b, r->keep, r->program, variable->pointer->number);
}

void spv_create_local(spv_reader *r)
{
    spv_variable *variable = spv_lookup(r, spv_word(r, 2))->variable;
    if (variable->storage != SpvStorageClassFunction)
        spv_invalid(r, "a function's variable must have the storage class Function");
    variable->type = declared_type(r);
    create_private(r, variable);
    r->in.result->pointer = variable->pointer;
}

/* The Workgroup blocks that are decorated Aliased share one object, which `blocks` points to. */
static spv_pointer create_shared(spv_reader *r, const spv_variable *variable, const spv_pointer **blocks)
{
    const spv_type *type = variable->type;
    expect_data(r, type);
    spv_pointer pointer = {.space = LW_SPACE_SHARED, .type = type};
    pointer.is_volatile = spv_decoration_of(r, variable->id, SpvDecorationVolatile) != nullptr;
    pointer.laid_out = type->is_block && type->count && type->members[0].has_offset;
    uint64_t size = pointer.laid_out ? spv_layout_of(r, type, true)->size : type->packed_size;
    bool is_aliased = pointer.laid_out && spv_decoration_of(r, variable->id, SpvDecorationAliased);
    bool aliases = is_aliased && *blocks && size <= LW_MAX_SHARED_BYTES;
    pointer.number =
        aliases ? (*blocks)->number : add_object(r, LW_SPACE_SHARED, size, spv_name_of(r, variable->id));
    if (is_aliased)
        *blocks = spv_keep_pointer(r, pointer);

    lw_object *object = &r->b->fn->objects.items[pointer.number];
    object->size = LW_MAX(object->size, (uint32_t)size);
    object->zeroed |= variable->initializer != 0;
    if (variable->initializer && spv_op_of(r, variable->initializer) != SpvOpConstantNull)
        spv_invalid(r, "Workgroup memory can only be initialized with OpConstantNull");
    return pointer;
}

static spv_pointer describe_resource(spv_reader *r, const spv_variable *variable)
{
    const spv_type *type = variable->type;
    bool is_uniform = r->bindings[variable->binding].kind == LW_BINDING_UNIFORM_BUFFER;
    return (spv_pointer){
        .root = type && type->kind == SPV_ARRAY ? SPV_ROOT_DESCRIPTORS : SPV_ROOT_DESCRIPTOR,
        .space = is_uniform ? LW_SPACE_CONSTANT : LW_SPACE_BUFFER,
        .type = type,
        .number = variable->binding,
        .laid_out = true,
        .is_volatile = spv_decoration_of(r, variable->id, SpvDecorationVolatile) ||
                       spv_decoration_of(r, variable->id, SpvDecorationCoherent),
    };
}

static spv_pointer describe_input(spv_reader *r, const spv_variable *variable)
{
    const spv_decoration *built_in = spv_decoration_of(r, variable->id, SpvDecorationBuiltIn);
    if (!built_in || !variable->type)
        spv_invalid(r, "a compute shader's inputs must be built-ins");
    return (spv_pointer){
        .root = SPV_ROOT_BUILT_IN, .type = variable->type, .number = spv_decoration_word(r, built_in, 0)};
}

static const spv_pointer *create_global(spv_reader *r, spv_variable *variable, const spv_pointer **blocks)
{
    switch (variable->storage) {
    case SpvStorageClassPrivate:
        create_private(r, variable);
        return variable->pointer;
    case SpvStorageClassWorkgroup:
        return spv_keep_pointer(r, create_shared(r, variable, blocks));
    case SpvStorageClassInput:
        return spv_keep_pointer(r, describe_input(r, variable));
    case SpvStorageClassPushConstant:
        return spv_keep_pointer(r, (spv_pointer){.root = SPV_ROOT_PUSH,
                                                 .space = LW_SPACE_CONSTANT,
                                                 .type = variable->type,
                                                 .laid_out = true});
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return spv_keep_pointer(r, describe_resource(r, variable));
    default:
        spv_refuse_number(r, "storage class", "StorageClass", variable->storage);
    }
}

void spv_create_globals(spv_reader *r)
{
    for (uint32_t i = 0; i < r->globals.count; i++) {
        spv_variable *variable = r->globals.items[i];
        spv_visit(r, r->ids[variable->id]->at);
        if (variable->used || spv_decoration_of(r, variable->id, SpvDecorationBinding))
            variable->type = variable->used || !spv_is_removed(r, variable->id) ? declared_type(r) : nullptr;
    }
    spv_reflect_resources(r);

    const spv_pointer *blocks = nullptr;
    for (uint32_t i = 0; i < r->globals.count; i++) {
        spv_variable *variable = r->globals.items[i];
        if (!variable->used)
            continue;
        spv_visit(r, r->ids[variable->id]->at);
        spv_value *value = spv_new_value(r, spv_type_of(r, spv_word(r, 1)));
        value->pointer = variable->pointer = create_global(r, variable, &blocks);
        r->ids[variable->id]->value = value;
    }

    uint64_t shared_bytes = 0;
    for (uint32_t i = 0; i < r->shared_objects.count; i++)
        shared_bytes += r->b->fn->objects.items[r->shared_objects.items[i]].size;
    r->in = (spv_instr){0};
    if (shared_bytes > LW_MAX_SHARED_BYTES)
        spv_unsupported(r, "the shader's %llu bytes of Workgroup memory are past the limit of %d",
                        (unsigned long long)shared_bytes, LW_MAX_SHARED_BYTES);
    r->program->reflection.shared_bytes = (uint32_t)shared_bytes;
}

static lw_value axis_of(spv_reader *r, uint32_t built_in, unsigned axis)
{
    lw_builder *b = r->b;
    switch (built_in) {
    case SpvBuiltInNumWorkgroups:
        return lw_peek(b, LW_I32, lw_input(b, LW_OP_launch, 0),
                       offsetof(lw_launch, total_groups) + axis * sizeof(uint32_t));
    case SpvBuiltInWorkgroupSize:
        return lw_i32(b, b->fn->group_size[axis]);
    case SpvBuiltInWorkgroupId:
        return lw_input(b, LW_OP_group_id, axis);
    case SpvBuiltInLocalInvocationId:
        return lw_input(b, LW_OP_local_id, axis);
    default:
        return lw_input(b, LW_OP_global_id, axis);
    }
}

/* Returns the number of components. */
static unsigned compute_built_in(spv_reader *r, uint32_t built_in, lw_value *out)
{
    lw_builder *b = r->b;
    const uint32_t *size = b->fn->group_size;
    uint32_t lanes = b->fn->subgroup_size;
    switch (built_in) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId:
        for (unsigned axis = 0; axis < 3; axis++)
            out[axis] = axis_of(r, built_in, axis);
        return 3;
    case SpvBuiltInLocalInvocationIndex:
        out[0] = lw_input(b, LW_OP_local_index, 0);
        return 1;
    case SpvBuiltInDeviceIndex:
        out[0] = lw_i32(b, 0);
        return 1;
    case SpvBuiltInSubgroupSize:
        out[0] = lw_i32(b, lanes);
        return 1;
    case SpvBuiltInNumSubgroups:
        out[0] = lw_i32(b, (size[0] * size[1] * size[2] + lanes - 1) / lanes);
        return 1;
    case SpvBuiltInSubgroupId:
        b->fn->uses_subgroups = true;
        out[0] =
            lw_binary_imm(b, LW_OP_ushr, lw_input(b, LW_OP_local_index, 0), (unsigned)__builtin_ctz(lanes));
        return 1;
    case SpvBuiltInSubgroupLocalInvocationId:
        out[0] = spv_lane(r);
        return 1;
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        spv_lane_mask(r, built_in, out);
        return 4;
    default:
        spv_refuse_number(r, "built-in", "BuiltIn", built_in);
    }
}

const spv_value *spv_load_built_in(spv_reader *r, const spv_pointer *pointer)
{
    lw_value parts[4];
    unsigned count = compute_built_in(r, pointer->number, parts);
    if (pointer->index) {
        parts[0] = spv_pick(r, parts, count, pointer->index);
        count = 1;
    }
    if (pointer->type->scalar != LW_I32 || pointer->type->parts != count)
        spv_invalid(r, "the built-in %s has the wrong type", spv_number_name("BuiltIn", pointer->number));
    spv_value *value = spv_new_value(r, pointer->type);
    for (unsigned i = 0; i < count; i++)
        value->parts[i] = parts[i];
    return value;
}
