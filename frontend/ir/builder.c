#include "frontend/ir/builder.h"

#include "frontend/ir/fold.h"

#include <string.h>

/* Constants and pure instructions by their contents. An entry lapses when its region closes. */
struct lw_value_table {
    lw_value *slots;
    uint32_t capacity, count;
};

static lw_value *find_slot(const struct lw_value_table *table, const lw_instr *like)
{
    const uint64_t spread = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (like->imm ^ like->imm >> 32) * spread + like->op * UINT64_C(16) + like->type;
    for (unsigned i = 0; i < like->arg_count; i++)
        hash = hash * spread + like->args[i]->id;
    for (uint32_t at = hash * spread >> 32;; at++) {
        lw_value *slot = &table->slots[at & (table->capacity - 1)];
        const lw_instr *in = *slot;
        if (!in || (in->op == like->op && in->type == like->type && in->imm == like->imm &&
                    (!in->arg_count || !memcmp(in->args, like->args, in->arg_count * sizeof(lw_value)))))
            return slot;
    }
}

static lw_value *claim_slot(lw_func *fn, const lw_instr *like)
{
    struct lw_value_table *table = fn->values;
    if (2 * table->count >= table->capacity) {
        struct lw_value_table grown = {.capacity = LW_MAX(256, 4 * table->capacity), .count = table->count};
        grown.slots = LW_NEW(fn->arena, lw_value, grown.capacity);
        for (uint32_t i = 0; i < table->capacity; i++)
            if (table->slots[i])
                *find_slot(&grown, table->slots[i]) = table->slots[i];
        *table = grown;
    }
    lw_value *slot = find_slot(table, like);
    table->count += !*slot;
    return slot;
}

static lw_instr *new_instr(lw_builder *b, const lw_instr *like)
{
    lw_func *fn = b->fn;
    if (fn->id_count >= LW_MAX_INSTRUCTIONS)
        lw_fail(fn->arena->trap, LW_UNSUPPORTED,
                "the shader exceeds the limit of %d instructions after inlining", LW_MAX_INSTRUCTIONS);
    lw_instr *in = LW_NEW(fn->arena, lw_instr, 1);
    *in = (lw_instr){.op = like->op,
                     .type = like->type,
                     .id = fn->id_count++,
                     .arg_count = like->arg_count,
                     .access = like->access,
                     .imm = like->imm,
                     .owner = like->owner,
                     .loc = b->loc};
    if (like->arg_count)
        in->args = lw_copy(fn->arena, like->args, like->arg_count * sizeof(lw_value));
    return in;
}

/* Links `in` before `next`, or at the region's end. */
static lw_instr *insert(lw_instr *in, lw_region *region, lw_instr *next)
{
    in->region = region;
    in->next = next;
    in->prev = next ? next->prev : region->last;
    *(in->prev ? &in->prev->next : &region->first) = in;
    *(next ? &next->prev : &region->last) = in;
    return in;
}

static lw_value new_part(lw_builder *b, lw_op op, lw_type type, lw_instr *owner, unsigned index)
{
    lw_value value = new_instr(b, &(lw_instr){.op = op, .type = type, .imm = index, .owner = owner});
    value->region = op == LW_OP_param ? owner->body[0] : owner->region;
    value->loc = owner->loc;
    return value;
}

static void check(lw_builder *b, const lw_instr *in)
{
    const char *fault = lw_type_fault(in);
    if (fault)
        lw_fail(b->fn->arena->trap, LW_INVALID, "the instruction at word %u gives %s %s",
                b->loc ? b->loc->word : 0, lw_ops[in->op].name, fault);
}

bool lw_reachable(const lw_builder *b)
{
    return !b->dead && !(b->region->last && lw_ends_region(b->region->last));
}

lw_value lw_const(lw_builder *b, lw_type type, uint64_t bits)
{
    lw_instr like = {.op = LW_OP_const, .type = type, .imm = bits & lw_ones(type)};
    lw_value *slot = claim_slot(b->fn, &like);
    if (!*slot)
        *slot = new_instr(b, &like);
    return *slot;
}

lw_value lw_float(lw_builder *b, lw_type type, double value)
{
    return lw_const(b, type, lw_float_bits(type, value));
}

/* The outermost loop around the builder's position that defines none of the operands. */
static lw_instr *loop_to_leave(const lw_builder *b, const lw_instr *in)
{
    uint32_t depth = b->hoist_within->depth;
    for (unsigned i = 0; i < in->arg_count; i++)
        if (in->args[i]->region)
            depth = LW_MAX(depth, in->args[i]->region->depth);
    lw_instr *loop = nullptr;
    for (const lw_region *region = b->region; region->depth > depth; region = region->owner->region)
        if (region->owner->op == LW_OP_loop)
            loop = region->owner;
    return loop;
}

static lw_value build_pure(lw_builder *b, const lw_instr *given)
{
    lw_instr like = *given;
    lw_value args[3];
    uint64_t bits[3] = {0}, folded;
    bool constant = true;
    like.args = args;
    for (unsigned i = 0; i < like.arg_count; i++) {
        args[i] = given->args[i];
        bits[i] = args[i]->imm;
        constant &= lw_is_const(args[i]);
    }
    if (like.op == LW_OP_fma && !b->fn->has_fma)
        return lw_fadd(b, lw_fmul(b, args[0], args[1]), args[2]);
    if (constant && lw_evaluate(&like, bits, &folded))
        return lw_const(b, like.type, folded);
    if (!lw_reachable(b))
        return lw_const(b, like.type, 0);
    if (b->literal)
        return insert(new_instr(b, &like), b->region, nullptr);

    if (lw_has(&like, LW_COMMUTES) && !lw_is_const(args[1]) &&
        (lw_is_const(args[0]) || args[0]->id > args[1]->id)) {
        args[0] = given->args[1];
        args[1] = given->args[0];
    }
    lw_value simpler = lw_simplify(b, &like);
    if (simpler)
        return simpler;
    lw_value *slot = claim_slot(b->fn, &like);
    if (*slot && !(*slot)->region->closed)
        return *slot;
    lw_instr *loop = b->hoist_within && lw_can_speculate(&like) ? loop_to_leave(b, &like) : nullptr;
    return *slot = insert(new_instr(b, &like), loop ? loop->region : b->region, loop);
}

lw_value lw_build(lw_builder *b, const lw_instr *like)
{
    lw_instr in = *like;
    int gives = lw_ops[in.op].gives;
    if (gives == LW_GIVES_SAME)
        in.type = in.arg_count && in.args[0] ? in.args[0]->type : LW_VOID;
    else if (gives != LW_GIVES_CHOSEN)
        in.type = (lw_type)gives;
    check(b, &in);
    if (lw_has(&in, LW_PURE))
        return build_pure(b, &in);
    return lw_reachable(b) ? insert(new_instr(b, &in), b->region, nullptr) : lw_const(b, in.type, 0);
}

void lw_build_many(lw_builder *b, const lw_instr *like, const lw_type *types, unsigned count, lw_value *out)
{
    if (!lw_reachable(b)) {
        for (unsigned i = 0; i < count; i++)
            out[i] = lw_const(b, types[i], 0);
        return;
    }
    lw_instr *in = insert(new_instr(b, like), b->region, nullptr);
    in->results = LW_NEW(b->fn->arena, lw_value, count);
    in->result_count = count;
    for (unsigned i = 0; i < count; i++)
        out[i] = in->results[i] = new_part(b, LW_OP_result, types[i], in, i);
    check(b, in);
}

lw_value lw_input(lw_builder *b, lw_op op, uint64_t imm)
{
    return lw_build(b, &(lw_instr){.op = op, .imm = imm});
}

lw_value lw_unary(lw_builder *b, lw_op op, lw_value x)
{
    return lw_build(b, &(lw_instr){.op = op, .args = &x, .arg_count = 1});
}

lw_value lw_binary(lw_builder *b, lw_op op, lw_value x, lw_value y)
{
    return lw_build(b, &(lw_instr){.op = op, .args = (lw_value[]){x, y}, .arg_count = 2});
}

lw_value lw_ternary(lw_builder *b, lw_op op, lw_value x, lw_value y, lw_value z)
{
    return lw_build(b, &(lw_instr){.op = op, .type = z->type, .args = (lw_value[]){x, y, z}, .arg_count = 3});
}

lw_value lw_binary_imm(lw_builder *b, lw_op op, lw_value x, uint64_t y)
{
    return lw_binary(b, op, x, lw_const(b, x->type, y));
}

lw_value lw_convert(lw_builder *b, lw_op op, lw_type type, lw_value x)
{
    return x->type == type ? x : lw_build(b, &(lw_instr){.op = op, .type = type, .args = &x, .arg_count = 1});
}

lw_value lw_resize(lw_builder *b, lw_type type, lw_value x, bool is_signed)
{
    lw_op extend = is_signed ? LW_OP_sext : LW_OP_zext;
    return lw_convert(b, lw_bits(type) < lw_bits(x->type) ? LW_OP_trunc : extend, type, x);
}

lw_value lw_select(lw_builder *b, lw_value condition, lw_value yes, lw_value no)
{
    return lw_ternary(b, LW_OP_select, condition, yes, no);
}

lw_value lw_not(lw_builder *b, lw_value x)
{
    return lw_binary_imm(b, LW_OP_xor, x, UINT64_MAX);
}

/* ---- Control flow ---- */

static lw_instr *begin(lw_builder *b, lw_op op, const lw_value *args, unsigned count)
{
    lw_instr like = {.op = op, .args = (lw_value *)args, .arg_count = count};
    check(b, &like);
    lw_instr *in = new_instr(b, &like);
    if (!lw_reachable(b)) {
        b->dead++;
    } else if (b->region->depth >= LW_MAX_NESTING) {
        lw_fail(b->fn->arena->trap, LW_UNSUPPORTED, "control flow is nested deeper than the limit of %d",
                LW_MAX_NESTING);
    } else {
        insert(in, b->region, nullptr);
        for (unsigned arm = 0; arm <= (op == LW_OP_if); arm++) {
            in->body[arm] = LW_NEW(b->fn->arena, lw_region, 1);
            *in->body[arm] = (lw_region){.owner = in, .depth = b->region->depth + 1};
        }
        b->region = in->body[0];
    }
    return in;
}

lw_instr *lw_begin_block(lw_builder *b)
{
    return begin(b, LW_OP_block, nullptr, 0);
}

lw_instr *lw_begin_if(lw_builder *b, lw_value condition)
{
    return begin(b, LW_OP_if, &condition, 1);
}

lw_instr *lw_begin_loop(lw_builder *b, const lw_value *first, unsigned count)
{
    lw_instr *loop = begin(b, LW_OP_loop, first, count);
    loop->params = LW_NEW(b->fn->arena, lw_value, count);
    for (unsigned i = 0; i < count; i++)
        loop->params[i] =
            b->dead ? lw_const(b, first[i]->type, 0) : new_part(b, LW_OP_param, first[i]->type, loop, i);
    return loop;
}

static void close_region(lw_builder *b, lw_instr *construct)
{
    if (construct->op == LW_OP_loop)
        lw_repeat(b, nullptr, 0);
    else
        lw_exit(b, construct, nullptr, 0);
    b->region->closed = true;
}

void lw_else(lw_builder *b, lw_instr *construct)
{
    if (b->dead)
        return;
    close_region(b, construct);
    b->region = construct->body[1];
}

void lw_end(lw_builder *b, lw_instr *construct)
{
    if (b->dead) {
        b->dead--;
        return;
    }
    if (construct->op == LW_OP_if && b->region == construct->body[0])
        lw_else(b, construct);
    close_region(b, construct);
    b->region = construct->region;
}

void lw_exit(lw_builder *b, lw_instr *construct, const lw_value *values, unsigned count)
{
    /* Even an unreachable exit gives results, so that the caller may use them without asking. */
    if (!construct->results && count) {
        construct->results = LW_NEW(b->fn->arena, lw_value, count);
        construct->result_count = count;
        for (unsigned i = 0; i < count; i++)
            construct->results[i] = new_part(b, LW_OP_result, values[i]->type, construct, i);
    }
    if (!lw_reachable(b))
        return;
    construct->imm++;
    lw_build(
        b, &(lw_instr){.op = LW_OP_exit, .args = (lw_value *)values, .arg_count = count, .owner = construct});
}

void lw_exit_if(lw_builder *b, lw_value condition, lw_instr *construct)
{
    lw_instr *guard = lw_begin_if(b, condition);
    lw_exit(b, construct, nullptr, 0);
    lw_end(b, guard);
}

void lw_repeat(lw_builder *b, const lw_value *values, unsigned count)
{
    lw_build(b, &(lw_instr){.op = LW_OP_repeat, .args = (lw_value *)values, .arg_count = count});
}

void lw_discard_last(lw_builder *b)
{
    lw_region *region = b->region;
    region->last = region->last->prev;
    *(region->last ? &region->last->next : &region->first) = nullptr;
}

lw_builder lw_begin_func(lw_arena *arena)
{
    lw_builder b = {.fn = LW_NEW(arena, lw_func, 1), .region = LW_NEW(arena, lw_region, 1)};
    b.fn->arena = arena;
    b.fn->values = LW_NEW(arena, struct lw_value_table, 1);
    b.fn->body = lw_begin_block(&b);
    return b;
}

lw_func *lw_end_func(lw_builder *b)
{
    lw_end(b, b->fn->body);
    return b->fn;
}

/* ---- Variables and memory ---- */

uint32_t lw_variable(lw_builder *b, lw_type type)
{
    LW_PUSH(b->fn->arena, b->fn->variables, type);
    return b->fn->variables.count - 1;
}

lw_value lw_get(lw_builder *b, uint32_t variable)
{
    return lw_build(b,
                    &(lw_instr){.op = LW_OP_get, .type = b->fn->variables.items[variable], .imm = variable});
}

void lw_set(lw_builder *b, uint32_t variable, lw_value value)
{
    if (value->type != b->fn->variables.items[variable])
        lw_fail(b->fn->arena->trap, LW_INVALID, "the instruction at word %u has an operand of the wrong type",
                b->loc ? b->loc->word : 0);
    lw_build(b, &(lw_instr){.op = LW_OP_set, .imm = variable, .args = &value, .arg_count = 1});
}

uint32_t lw_add_object(lw_builder *b, lw_object object)
{
    LW_PUSH(b->fn->arena, b->fn->objects, object);
    return b->fn->objects.count - 1;
}

lw_pointer lw_object_pointer(lw_builder *b, uint32_t object)
{
    lw_value base = lw_input(b, LW_OP_object, object);
    lw_value limit = lw_i64(b, b->fn->objects.items[object].size);
    return (lw_pointer){base, limit, lw_i64(b, 0)};
}

lw_value lw_peek(lw_builder *b, lw_type type, lw_value address, uint64_t offset)
{
    return lw_build(
        b, &(lw_instr){.op = LW_OP_peek, .type = type, .imm = offset, .args = &address, .arg_count = 1});
}

/* Constant memory that is known to be in range needs no load. */
static bool fold_load(lw_builder *b, lw_pointer at, lw_type type, unsigned count, lw_value *out)
{
    uint64_t size = lw_bytes(type), offset = at.offset->imm;
    if (!lw_is_const(at.limit) || !lw_is_const(at.offset) || offset > at.limit->imm ||
        size * count > at.limit->imm - offset)
        return false;
    const uint8_t *table = at.base->op == LW_OP_object ? b->fn->objects.items[at.base->imm].data : nullptr;
    for (unsigned i = 0; i < count; i++, offset += size) {
        uint64_t bits = 0;
        if (table)
            memcpy(&bits, table + offset, size);
        out[i] = table ? lw_const(b, type, bits) : lw_peek(b, type, at.base, offset);
    }
    return true;
}

void lw_load(lw_builder *b, lw_access access, lw_pointer at, lw_type type, unsigned count, lw_value *out)
{
    if (access.space == LW_SPACE_CONSTANT && fold_load(b, at, type, count, out))
        return;
    lw_type types[LW_MAX_COMPONENTS];
    for (unsigned i = 0; i < LW_MAX_COMPONENTS; i++)
        types[i] = type;
    for (unsigned done = 0; done < count; done += LW_MAX_COMPONENTS) {
        uint64_t skipped = (uint64_t)done * lw_bytes(type);
        lw_value args[] = {at.base, at.limit,
                           done ? lw_binary_imm(b, LW_OP_iadd, at.offset, skipped) : at.offset};
        lw_build_many(b, &(lw_instr){.op = LW_OP_load, .access = access, .args = args, .arg_count = 3}, types,
                      LW_MIN(count - done, LW_MAX_COMPONENTS), out + done);
    }
}

void lw_store(lw_builder *b, lw_access access, lw_pointer at, const lw_value *values, unsigned count)
{
    lw_value args[LW_ARG_VALUE + LW_MAX_COMPONENTS] = {at.base, at.limit, at.offset};
    for (unsigned done = 0; done < count; done += LW_MAX_COMPONENTS) {
        unsigned part = LW_MIN(count - done, LW_MAX_COMPONENTS);
        if (done)
            args[LW_ARG_OFFSET] =
                lw_binary_imm(b, LW_OP_iadd, at.offset, (uint64_t)done * lw_bytes(values[0]->type));
        memcpy(args + LW_ARG_VALUE, values + done, part * sizeof(lw_value));
        lw_build(b, &(lw_instr){
                        .op = LW_OP_store, .access = access, .args = args, .arg_count = LW_ARG_VALUE + part});
    }
}

void lw_report_stray_if(lw_builder *b, lw_value condition)
{
    lw_value zero = lw_i64(b, 0), byte;
    lw_instr *branch = lw_begin_if(b, condition);
    /* Nothing is in range here, and an atomic load stays although its value is not used. */
    lw_load(b, (lw_access){.space = LW_SPACE_CONSTANT, .flags = LW_ACCESS_ATOMIC},
            (lw_pointer){zero, zero, zero}, LW_I8, 1, &byte);
    lw_end(b, branch);
}

lw_value lw_atomic(lw_builder *b, lw_access access, lw_pointer at, lw_combine combine, lw_value value,
                   lw_value comparator)
{
    lw_value args[] = {at.base, at.limit, at.offset, value, comparator};
    return lw_build(b, &(lw_instr){.op = LW_OP_atomic,
                                   .type = value->type,
                                   .access = access,
                                   .imm = combine,
                                   .args = args,
                                   .arg_count = LW_ARG_VALUE + 1 + !!comparator});
}
