/* The op table, and questions about the IR's structure. */
#include "frontend/ir/ir.h"

enum {
    N = LW_ANY_COUNT,
    PURE = LW_PURE,
    COMMUTES = LW_COMMUTES,
    COSTLY = LW_COSTLY,
    READS = LW_READS,
    WRITES = LW_WRITES,
    CONVERGENT = LW_CONVERGENT,
    PER_LANE = LW_PER_LANE,
    UNIFORM = LW_UNIFORM,
    CONSTRUCT = LW_CONSTRUCT,
    TERMINATOR = LW_TERMINATOR,
    GIVES_NONE = LW_VOID,
    GIVES_BOOL = LW_BOOL,
    GIVES_I16 = LW_I16,
    GIVES_I32 = LW_I32,
    GIVES_I64 = LW_I64,
    GIVES_F32 = LW_F32,
    GIVES_SAME = LW_GIVES_SAME,
    GIVES_CHOSEN = LW_GIVES_CHOSEN,
};

const lw_op_info lw_ops[LW_OP_COUNT] = {
#define LW_OP(name, operands, takes, gives, flags) {#name, operands, LW_TAKES_##takes, GIVES_##gives, flags},
#include "frontend/ir/ops.h"
#undef LW_OP
};

lw_instr *lw_walk_next(const lw_instr *in, const lw_instr *root)
{
    if (in->body[0])
        return in->body[0]->first;
    while (!in->next) {
        const lw_instr *owner = in->region->owner;
        if (in->region == owner->body[0] && owner->body[1])
            return owner->body[1]->first;
        if (owner == root)
            return nullptr;
        in = owner;
    }
    return in->next;
}

bool lw_region_within(const lw_region *region, const lw_region *outer)
{
    if (!outer || !region)
        return !outer;
    while (region->depth > outer->depth)
        region = region->owner->region;
    return region == outer;
}

bool lw_inside(const lw_instr *in, const lw_instr *construct)
{
    return lw_region_within(in->region, construct->body[0]) ||
           (construct->body[1] && lw_region_within(in->region, construct->body[1]));
}

const lw_instr **lw_link_exits(const lw_func *fn)
{
    const lw_instr **links = LW_NEW(fn->arena, const lw_instr *, fn->id_count);
    lw_walk (in, fn->body) {
        if (in->op == LW_OP_exit) {
            links[in->id] = links[in->owner->id];
            links[in->owner->id] = in;
        }
    }
    return links;
}

/* An address that no index went into. An index's clamp may have been dropped under a branch that made it
 * needless, so other addresses are only valid where they stand. */
static bool is_fixed_address(const lw_instr *value, unsigned depth)
{
    if (depth == 0)
        return false;
    switch (value->op) {
    case LW_OP_launch:
        return true;
    case LW_OP_iadd:
        return lw_is_const(value->args[1]) && is_fixed_address(value->args[0], depth - 1);
    case LW_OP_peek:
        return is_fixed_address(value->args[0], depth - 1);
    case LW_OP_select:
        return is_fixed_address(value->args[1], depth - 1) && is_fixed_address(value->args[2], depth - 1);
    default:
        return false;
    }
}

bool lw_can_speculate(const lw_instr *in)
{
    return lw_has(in, LW_PURE) && (in->op != LW_OP_peek || is_fixed_address(in->args[0], 8));
}

const char *lw_type_name(lw_type type)
{
    static const char *const names[] = {"void", "bool", "i8", "i16", "i32", "i64", "f32", "f64"};
    return names[type];
}

const char *lw_combine_name(lw_combine combine)
{
    static const char *const names[] = {"iadd", "imul", "umin", "umax", "smin", "smax",     "and",    "or",
                                        "xor",  "fadd", "fmul", "fmin", "fmax", "exchange", "cmpxchg"};
    return names[combine];
}
