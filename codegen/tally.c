/* Lets each thread count into a table of its own, as a histogram in C would.
 *
 * Where a kernel only ever adds to a buffer, looks at no old value and orders nothing, nobody can tell when
 * the sums arrive. A call with enough invocations then adds without locks to a table in its arena, and adds
 * that to the buffer at its end. It first checks that no other binding overlaps the buffer. */
#include "codegen/plan.h"
#include "codegen/schedule.h"
#include "frontend/analysis/offset.h"

enum { TABLE_BYTES = 64 << 10, MOST_RANGES = 16 };

typedef struct tallier {
    const lw_instr *sum; /* one of the atomics */
    const lw_instr *others[MOST_RANGES];
    unsigned other_count;
    lw_value applies;
    uint32_t table;
} tallier;

static bool is_descriptor_field(const lw_instr *value)
{
    return value->op == LW_OP_peek && value->args[0]->op == LW_OP_launch;
}

static bool same_range(const lw_instr *a, const lw_instr *b)
{
    return a->args[LW_ARG_BASE]->imm == b->args[LW_ARG_BASE]->imm &&
           a->args[LW_ARG_LIMIT]->imm == b->args[LW_ARG_LIMIT]->imm;
}

static bool is_in_buffer(const lw_instr *in)
{
    return lw_is_memory(in) && in->access.space == LW_SPACE_BUFFER;
}

static bool note_access(tallier *t, const lw_instr *in)
{
    if (!is_descriptor_field(in->args[LW_ARG_BASE]) || !is_descriptor_field(in->args[LW_ARG_LIMIT]))
        return false;
    if (in->op == LW_OP_atomic) {
        t->sum = t->sum ? t->sum : in;
        return in->imm == LW_COMBINE_IADD && in->type == LW_I32 && same_range(in, t->sum) &&
               lw_trailing_zeros(in->args[LW_ARG_OFFSET]) >= 2;
    }
    unsigned i = 0;
    while (i < t->other_count && !same_range(in, t->others[i]))
        i++;
    if (i == t->other_count && i < MOST_RANGES)
        t->others[t->other_count++] = in;
    return i < MOST_RANGES && !(in->access.flags & (LW_ACCESS_ATOMIC | LW_ACCESS_VOLATILE));
}

static bool qualifies(tallier *t, const lw_func *fn)
{
    lw_walk (in, fn->body) {
        bool orders = in->access.scope == LW_SCOPE_DEVICE &&
                      in->access.flags & (LW_ACCESS_ACQUIRE | LW_ACCESS_RELEASE) &&
                      in->access.flags & LW_ORDERS_BUFFERS;
        if (orders || in->op == LW_OP_hook || (is_in_buffer(in) && !note_access(t, in)))
            return false;
        for (unsigned i = 0; i < in->arg_count; i++)
            if (in->args[i]->op == LW_OP_atomic && is_in_buffer(in->args[i]))
                return false;
    }
    return t->sum != nullptr;
}

static lw_pointer range_of(lw_builder *b, const lw_instr *in)
{
    lw_value launch = lw_input(b, LW_OP_launch, 0);
    return (lw_pointer){lw_peek(b, LW_I64, launch, in->args[LW_ARG_BASE]->imm),
                        lw_peek(b, LW_I64, launch, in->args[LW_ARG_LIMIT]->imm), nullptr};
}

static lw_pointer in_table(lw_builder *b, const tallier *t, lw_value offset)
{
    lw_value limit = lw_binary_imm(b, LW_OP_umin, range_of(b, t->sum).limit, TABLE_BYTES);
    return (lw_pointer){lw_object_pointer(b, t->table).base, limit, offset};
}

static lw_value test_at_start(lw_builder *b, const tallier *t)
{
    const uint32_t *size = b->fn->group_size;
    lw_pointer sums = range_of(b, t->sum);
    lw_value groups = lw_isub(b, lw_input(b, LW_OP_argument, LW_ARGUMENT_X_END),
                              lw_input(b, LW_OP_argument, LW_ARGUMENT_X));
    lw_value invocations = lw_binary_imm(b, LW_OP_imul, lw_convert(b, LW_OP_zext, LW_I64, groups),
                                         (uint64_t)size[0] * size[1] * size[2]);
    lw_value applies = lw_ule(
        b, sums.limit, lw_binary_imm(b, LW_OP_umin, lw_iadd(b, invocations, invocations), TABLE_BYTES));
    for (unsigned i = 0; i < t->other_count; i++) {
        lw_pointer other = range_of(b, t->others[i]);
        lw_value before = lw_ule(b, lw_iadd(b, other.base, other.limit), sums.base);
        applies =
            lw_and(b, applies, lw_or(b, before, lw_ule(b, lw_iadd(b, sums.base, sums.limit), other.base)));
    }
    return applies;
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const tallier *t = rw->user;
    lw_builder *b = &rw->b;
    if (in->op != LW_OP_atomic || !is_in_buffer(in)) {
        lw_copy_instr(rw, in);
        return;
    }
    lw_value *args = lw_mapped_args(rw, in);
    lw_instr *branch = lw_begin_if(b, t->applies);
    lw_access access = {.space = LW_SPACE_SHARED, .flags = in->access.flags & LW_ACCESS_QUIET};
    lw_atomic(b, access, in_table(b, t, args[LW_ARG_OFFSET]), LW_COMBINE_IADD, args[LW_ARG_VALUE], nullptr);
    lw_else(b, branch);
    lw_copy_instr(rw, in);
    lw_end(b, branch);
}

/* This leaves the table as zero as the arena was. */
static void hand_in(lw_builder *b, const tallier *t)
{
    lw_pointer sums = range_of(b, t->sum);
    lw_access own = {.space = LW_SPACE_SHARED, .flags = LW_ACCESS_QUIET};
    lw_value zero = lw_i32(b, 0),
             count = lw_resize(b, LW_I32, lw_binary_imm(b, LW_OP_ushr, sums.limit, 2), false), sum;
    lw_instr *branch = lw_begin_if(b, t->applies);
    lw_counted_loop words = lw_begin_counting(b, zero, count, b->fn->gang_width);
    lw_value index = lw_iadd(b, words.counter, lw_input(b, LW_OP_lane, 0));
    sums.offset = lw_binary_imm(b, LW_OP_imul, lw_convert(b, LW_OP_zext, LW_I64, index), sizeof(uint32_t));
    lw_load(b, own, in_table(b, t, sums.offset), LW_I32, 1, &sum);
    lw_instr *counted = lw_begin_if(b, lw_ine(b, sum, zero));
    lw_atomic(b, t->sum->access, sums, LW_COMBINE_IADD, sum, nullptr);
    lw_store(b, own, in_table(b, t, sums.offset), &zero, 1);
    lw_end(b, counted);
    lw_end_counting(b, words);
    lw_end(b, branch);
}

lw_func *lw_tally_privately(const lw_plan *plan, lw_func *fn)
{
    tallier t = {0};
    if (plan->schedule == LW_SCHEDULE_FIBERS || plan->one_group || !qualifies(&t, fn))
        return fn;
    lw_rewriter rw = lw_begin_rewrite(fn, visit, &t);
    t.table = lw_add_object(&rw.b, (lw_object){.space = LW_SPACE_SHARED, .size = TABLE_BYTES});
    t.applies = test_at_start(&rw.b, &t);
    lw_instr *work = rw.map[fn->body->id] = lw_begin_block(&rw.b);
    lw_visit_range(&rw, fn->body->body[0]->first, nullptr);
    lw_end(&rw.b, work);
    hand_in(&rw.b, &t);
    return lw_end_func(&rw.b);
}
