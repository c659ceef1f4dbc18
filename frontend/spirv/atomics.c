/* Atomics, fences and barriers, with their scopes and memory semantics. */
#include "frontend/library/math.h"
#include "frontend/spirv/reader.h"

static uint8_t scope_operand(spv_reader *r, uint32_t index)
{
    switch (spv_constant(r, index)) {
    case SpvScopeInvocation:
        return LW_SCOPE_INVOCATION;
    case SpvScopeSubgroup:
        return LW_SCOPE_SUBGROUP;
    case SpvScopeWorkgroup:
        return LW_SCOPE_WORKGROUP;
    default:
        return LW_SCOPE_DEVICE;
    }
}

static uint8_t semantics_operand(spv_reader *r, uint32_t index)
{
    static const struct {
        uint32_t semantics;
        uint8_t flags;
    } meanings[] = {
        {SpvMemorySemanticsAcquireMask, LW_ACCESS_ACQUIRE},
        {SpvMemorySemanticsReleaseMask, LW_ACCESS_RELEASE},
        /* Vulkan takes sequential consistency as acquire and release. */
        {SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
         LW_ACCESS_ACQUIRE | LW_ACCESS_RELEASE},
        {SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask, LW_ORDERS_BUFFERS},
        {SpvMemorySemanticsWorkgroupMemoryMask, LW_ORDERS_SHARED},
    };
    uint64_t semantics = spv_constant(r, index);
    uint8_t flags = 0;
    for (size_t i = 0; i < LW_COUNT(meanings); i++)
        flags |= semantics & meanings[i].semantics ? meanings[i].flags : 0;
    return flags;
}

static void barrier(spv_reader *r)
{
    lw_access access = {
        .execution = scope_operand(r, 1), .scope = scope_operand(r, 2), .flags = semantics_operand(r, 3)};
    if (access.execution != LW_SCOPE_SUBGROUP && access.execution != LW_SCOPE_WORKGROUP)
        spv_invalid(r, "a barrier must be of the subgroup or the workgroup");
    r->b->fn->uses_subgroups |= access.execution == LW_SCOPE_SUBGROUP;
    lw_build(r->b, &(lw_instr){.op = LW_OP_barrier, .access = access});
}

static void fence(spv_reader *r)
{
    lw_access access = {.scope = scope_operand(r, 1), .flags = semantics_operand(r, 2)};
    lw_build(r->b, &(lw_instr){.op = LW_OP_fence, .access = access});
}

typedef struct target {
    lw_access access;
    lw_pointer at;
} target;

/* The pointer, scope and semantics that start at `index`. */
static target target_operands(spv_reader *r, uint32_t index, const spv_type *type, bool writes)
{
    spv_pointer pointer = spv_pointer_operand(r, index);
    if (type->kind != SPV_INT && type->kind != SPV_FLOAT)
        spv_invalid(r, "an atomic value must be an integer or a float");
    spv_view_as(r, &pointer, type);
    target t = {spv_access(r, &pointer, writes), spv_resolve(r, &pointer)};
    if (pointer.space == LW_SPACE_PRIVATE)
        spv_invalid(r, "atomics cannot be used on an invocation's own memory");
    t.access.scope = scope_operand(r, index + 1);
    t.access.flags |= LW_ACCESS_ATOMIC | semantics_operand(r, index + 2);
    return t;
}

static void load(spv_reader *r)
{
    target t = target_operands(r, 3, r->in.result->type, false);
    lw_load(r->b, t.access, t.at, r->in.result->type->scalar, 1, spv_results(r, 1));
}

static void store(spv_reader *r)
{
    const spv_value *value = spv_operand(r, 4);
    target t = target_operands(r, 1, value->type, true);
    lw_store(r->b, t.access, t.at, value->parts, 1);
}

/* The IR has no half floats, so their atomics retry an exchange of the bits. Out of range that finds zero,
 * and so ends too. */
static lw_value combine_halves(spv_reader *r, target t, lw_combine combine, lw_value value)
{
    lw_builder *b = r->b;
    uint32_t guess = lw_variable(b, LW_I16);
    lw_set(b, guess, lw_const(b, LW_I16, 0));
    lw_instr *loop = lw_begin_loop(b, nullptr, 0);
    lw_value old = lw_get(b, guess), x = spv_widen(r, old), y = spv_widen(r, value);
    lw_value new = combine == LW_COMBINE_FADD   ? lw_fadd(b, x, y)
                   : combine == LW_COMBINE_FMIN ? lw_nmin(b, x, y)
                                                : lw_nmax(b, x, y);
    lw_value found = lw_atomic(b, t.access, t.at, LW_COMBINE_CMPXCHG, spv_narrow(r, LW_I16, new), old);
    lw_set(b, guess, found);
    lw_exit_if(b, lw_ieq(b, found, old), loop);
    lw_end(b, loop);
    return lw_get(b, guess);
}

static void modify(spv_reader *r, lw_combine combine)
{
    lw_builder *b = r->b;
    uint32_t op = r->in.op;
    const spv_type *type = r->in.result->type;
    target t = target_operands(r, 3, type, true);
    lw_value value, comparator = nullptr;
    if (op == SpvOpAtomicIIncrement || op == SpvOpAtomicIDecrement) {
        value = lw_const(b, type->scalar, op == SpvOpAtomicIIncrement ? 1 : UINT64_MAX);
    } else if (combine == LW_COMBINE_CMPXCHG) {
        value = spv_integer(r, 7);
        comparator = spv_integer(r, 8);
    } else {
        value = spv_scalar(r, 6);
    }
    if (op == SpvOpAtomicISub)
        value = lw_isub(b, lw_const(b, value->type, 0), value);
    bool on_floats = op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
    spv_results(r, 1)[0] = on_floats && value->type == LW_I16
                               ? combine_halves(r, t, combine, value)
                               : lw_atomic(b, t.access, t.at, combine, value, comparator);
}

bool spv_translate_atomic(spv_reader *r)
{
    // clang-format off
    static const struct { uint16_t op; lw_combine combine; } modifiers[] = {
        {SpvOpAtomicExchange,        LW_COMBINE_EXCHANGE},
        {SpvOpAtomicCompareExchange, LW_COMBINE_CMPXCHG},
        {SpvOpAtomicIIncrement,      LW_COMBINE_IADD},
        {SpvOpAtomicIDecrement,      LW_COMBINE_IADD},
        {SpvOpAtomicIAdd,            LW_COMBINE_IADD},
        {SpvOpAtomicISub,            LW_COMBINE_IADD},
        {SpvOpAtomicSMin,            LW_COMBINE_SMIN},
        {SpvOpAtomicUMin,            LW_COMBINE_UMIN},
        {SpvOpAtomicSMax,            LW_COMBINE_SMAX},
        {SpvOpAtomicUMax,            LW_COMBINE_UMAX},
        {SpvOpAtomicAnd,             LW_COMBINE_AND},
        {SpvOpAtomicOr,              LW_COMBINE_OR},
        {SpvOpAtomicXor,             LW_COMBINE_XOR},
        {SpvOpAtomicFAddEXT,         LW_COMBINE_FADD},
        {SpvOpAtomicFMinEXT,         LW_COMBINE_FMIN},
        {SpvOpAtomicFMaxEXT,         LW_COMBINE_FMAX},
    };
    // clang-format on
    for (size_t i = 0; i < LW_COUNT(modifiers); i++) {
        if (modifiers[i].op == r->in.op) {
            modify(r, modifiers[i].combine);
            return true;
        }
    }
    switch (r->in.op) {
    case SpvOpAtomicLoad:
        load(r);
        return true;
    case SpvOpAtomicStore:
        store(r);
        return true;
    case SpvOpControlBarrier:
        barrier(r);
        return true;
    case SpvOpMemoryBarrier:
        fence(r);
        return true;
    default:
        return false;
    }
}
