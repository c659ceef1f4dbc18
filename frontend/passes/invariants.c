/* Takes loads out of loops.
 *
 * A member of a uniform buffer becomes a pure value, which moves as freely as a push constant does; one test
 * at the start reports a buffer that is too short for the members in use. Any other load moves before a loop
 * that writes nothing, if the loop's first trip is certain to make it: `j < end[row]` is the usual case. */
#include "frontend/abi.h"
#include "frontend/analysis/trips.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { MAX_DEPTH = 8 };

typedef struct mover {
    bool *moved;                        /* by id */
    LW_LIST(const lw_instr *) furthest; /* member of each uniform buffer */
} mover;

static bool is_member(const lw_instr *in)
{
    if (in->op != LW_OP_load || in->access.space != LW_SPACE_CONSTANT || in->access.flags || in->imm)
        return false;
    const lw_instr *base = in->args[LW_ARG_BASE], *limit = in->args[LW_ARG_LIMIT],
                   *offset = in->args[LW_ARG_OFFSET];
    return lw_is_const(offset) && offset->imm < INT32_MAX && base->op == LW_OP_peek &&
           limit->op == LW_OP_peek && base->args[0]->op == LW_OP_launch && limit->args[0] == base->args[0];
}

static uint64_t end_of(const lw_instr *load)
{
    return load->args[LW_ARG_OFFSET]->imm + (uint64_t)lw_components(load) * lw_bytes(lw_component_type(load));
}

static bool is_invariant(const lw_instr *value, const lw_instr *loop, unsigned depth)
{
    if (!lw_inside(value, loop))
        return true;
    for (unsigned i = 0; i < value->arg_count; i++)
        if (!depth || !is_invariant(value->args[i], loop, depth - 1))
            return false;
    return lw_has(value, LW_PURE) || value->op == LW_OP_load;
}

/* Its first effect, if that can move. */
static const lw_instr *movable_load(const lw_instr *loop)
{
    const lw_instr *load = lw_first_effect(loop);
    if (load->op != LW_OP_load || load->access.flags & ~LW_ACCESS_QUIET ||
        !is_invariant(load, loop, MAX_DEPTH))
        return nullptr;
    lw_walk (in, loop)
        if (lw_has(in, LW_WRITES) && !(in->op == LW_OP_store && in->access.space != load->access.space))
            return nullptr;
    return load;
}

static void copy_with_operands(lw_rewriter *rw, const lw_instr *in, const lw_instr *loop)
{
    for (unsigned i = 0; i < in->arg_count; i++)
        if (lw_inside(in->args[i], loop))
            copy_with_operands(rw, in->args[i], loop);
    lw_copy_instr(rw, in);
}

static void read_member(lw_rewriter *rw, const lw_instr *in)
{
    lw_builder *b = &rw->b;
    lw_pointer at = lw_mapped_pointer(rw, in);
    lw_type type = lw_component_type(in);
    lw_value zeros = lw_peek(b, LW_I64, lw_input(b, LW_OP_launch, 0), offsetof(lw_launch, null_descriptor));
    for (unsigned i = 0; i < in->result_count; i++) {
        uint64_t offset = at.offset->imm + (uint64_t)i * lw_bytes(type);
        lw_value inside = lw_ule(b, lw_i64(b, offset + lw_bytes(type)), at.limit);
        rw->map[in->results[i]->id] =
            lw_peek(b, type, lw_select(b, inside, lw_binary_imm(b, LW_OP_iadd, at.base, offset), zeros), 0);
    }
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    mover *m = rw->user;
    const lw_instr *load = in->op == LW_OP_loop ? movable_load(in) : nullptr;
    if (load && !is_member(load)) {
        copy_with_operands(rw, load, in);
        m->moved[load->id] = rw->changed = true;
    }
    if (is_member(in))
        read_member(rw, in);
    else if (!m->moved[in->id])
        lw_copy_instr(rw, in);
}

static void probe(lw_rewriter *rw, const lw_instr *member)
{
    lw_builder *b = &rw->b;
    lw_value limit = lw_peek(b, LW_I64, lw_input(b, LW_OP_launch, 0), member->args[LW_ARG_LIMIT]->imm);
    lw_report_stray_if(b, lw_ult(b, limit, lw_i64(b, end_of(member))));
}

lw_func *lw_move_invariant_loads(lw_func *fn)
{
    mover m = {.moved = LW_NEW(fn->arena, bool, fn->id_count)};
    lw_walk (in, fn->body) {
        if (!is_member(in))
            continue;
        uint32_t i = 0;
        while (i < m.furthest.count &&
               m.furthest.items[i]->args[LW_ARG_BASE]->imm != in->args[LW_ARG_BASE]->imm)
            i++;
        if (i == m.furthest.count)
            LW_PUSH(fn->arena, m.furthest, in);
        else if (end_of(in) > end_of(m.furthest.items[i]))
            m.furthest.items[i] = in;
    }
    lw_rewriter rw = lw_begin_rewrite(fn, visit, &m);
    for (uint32_t i = 0; i < m.furthest.count; i++)
        probe(&rw, m.furthest.items[i]);
    lw_func *moved = lw_finish_rewrite(&rw);
    return rw.changed || m.furthest.count ? moved : fn;
}
