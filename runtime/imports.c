#include "runtime/imports.h"

#include "frontend/sites.h"

#include <ffi.h>
#include <string.h>

enum { MAX_PARAMS = 64, MAX_COMPONENTS = 4 };

/* A scalar, or a vector as a struct of its components. */
typedef struct shape {
    uint32_t count, bytes; /* of components */
} shape;

/* Large enough for every shape, and for a small result that libffi widens to a register. */
typedef uint64_t value[MAX_COMPONENTS];

struct lw_host_function {
    void (*function)(void);
    ffi_cif interface;
    shape result, params[MAX_PARAMS];
};

/* libffi has no half float, so one travels as its bits. */
static ffi_type *const scalar_types[] = {
    [LW_SCALAR_BOOL] = &ffi_type_uint32,    [LW_SCALAR_I8] = &ffi_type_sint8,
    [LW_SCALAR_U8] = &ffi_type_uint8,       [LW_SCALAR_I16] = &ffi_type_sint16,
    [LW_SCALAR_U16] = &ffi_type_uint16,     [LW_SCALAR_I32] = &ffi_type_sint32,
    [LW_SCALAR_U32] = &ffi_type_uint32,     [LW_SCALAR_I64] = &ffi_type_sint64,
    [LW_SCALAR_U64] = &ffi_type_uint64,     [LW_SCALAR_F16] = &ffi_type_uint16,
    [LW_SCALAR_F32] = &ffi_type_float,      [LW_SCALAR_F64] = &ffi_type_double,
    [LW_SCALAR_ADDRESS] = &ffi_type_uint64,
};

static ffi_type *type_of(lw_arena *arena, const lw_layout *layout, shape *out)
{
    if (!layout)
        return &ffi_type_void;
    bool vector = layout->kind == LW_LAYOUT_VECTOR;
    ffi_type *scalar = scalar_types[layout->scalar];
    *out = (shape){vector ? layout->count : 1, (uint32_t)scalar->size};
    if (!vector)
        return scalar;
    ffi_type *type = LW_NEW(arena, ffi_type, 1);
    *type = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = LW_NEW(arena, ffi_type *, layout->count + 1)};
    for (uint32_t i = 0; i < layout->count; i++)
        type->elements[i] = scalar;
    return type;
}

static void bind(lw_arena *arena, const lw_signature *signature, const lw_kernel_params *params,
                 lw_host_function *host)
{
    for (uint32_t i = 0; i < params->import_count && !host->function; i++)
        if (strcmp(params->imports[i].name, signature->name) == 0)
            host->function = params->imports[i].function;
    if (signature->param_count > MAX_PARAMS)
        lw_fail(arena->trap, LW_UNSUPPORTED,
                "the imported function %s has more than the limit of %d parameters", signature->name,
                MAX_PARAMS);

    ffi_type **types = LW_NEW(arena, ffi_type *, signature->param_count);
    for (uint32_t i = 0; i < signature->param_count; i++)
        types[i] = type_of(arena, signature->params[i], &host->params[i]);
    ffi_type *result = type_of(arena, signature->result, &host->result);
    if (ffi_prep_cif(&host->interface, FFI_DEFAULT_ABI, signature->param_count, result, types) != FFI_OK)
        lw_fail(arena->trap, LW_INTERNAL, "libffi refuses the signature of %s", signature->name);
}

const lw_host_function *lw_imports_bind(lw_arena *arena, const lw_reflection *reflection,
                                        const lw_kernel_params *params)
{
    lw_host_function *hosts = LW_NEW(arena, lw_host_function, reflection->import_count);
    for (uint32_t i = 0; i < reflection->import_count; i++)
        bind(arena, &reflection->imports[i], params, &hosts[i]);
    return hosts;
}

/* Component k of the lane is at cells[k * stride]. Both sides are little-endian. */
static void call_for_lane(const lw_host_function *host, uint64_t *cells, size_t stride)
{
    value arguments[MAX_PARAMS], result;
    void *pointers[MAX_PARAMS];
    const uint64_t *operand = cells + LW_HOOK_VALUES * stride;
    for (unsigned i = 0; i < host->interface.nargs; i++) {
        const shape param = host->params[i];
        pointers[i] = arguments[i];
        for (uint32_t k = 0; k < param.count; k++, operand += stride)
            memcpy((uint8_t *)arguments[i] + k * param.bytes, operand, param.bytes);
    }
    ffi_call((ffi_cif *)&host->interface, host->function, result, pointers);
    for (uint32_t k = 0; k < host->result.count; k++) {
        cells[k * stride] = 0;
        memcpy(&cells[k * stride], (uint8_t *)result + k * host->result.bytes, host->result.bytes);
    }
}

void lw_imports_call(const lw_host_function *imports, uint32_t index, uint32_t gang_width, uint64_t mask,
                     uint64_t *values)
{
    for (; mask; mask &= mask - 1)
        call_for_lane(&imports[index], values + __builtin_ctzll(mask), gang_width);
}
