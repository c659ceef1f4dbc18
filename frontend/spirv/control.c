/* Turns a function's graph into nested constructs, after Ramsey, "Beyond Relooper" (2022).
 *
 * A join follows a construct that opens at its dominator, and a branch to it is an exit from that construct.
 * Merge blocks and continue targets are always joins, so lanes reconverge there. Any other block is
 * translated in place of the one branch that leads to it. Branches on constants are decided here, so that
 * specialization removes code before it costs anything. */
#include "frontend/spirv/graph.h"

static void translate_from(spv_reader *r, spv_block *block);

/* ---- Phis ---- */

static const spv_slot *slot_of_phi(spv_reader *r)
{
    spv_id *phi = spv_lookup(r, spv_word(r, 2));
    if (phi->slot_call != r->call->number) {
        phi->slot = spv_new_slot(r, spv_type_of(r, spv_word(r, 1)));
        phi->slot_call = r->call->number;
    }
    return phi->slot;
}

static const spv_value *incoming(spv_reader *r, const spv_block *from)
{
    for (uint32_t i = 3; i + 1 < r->in.count; i += 2) {
        if (spv_word(r, i + 1) == from->id) {
            spv_spend(r, i / 64);
            return spv_operand(r, i);
        }
    }
    spv_invalid(r, "there is no value for the branch from %%%u", from->id);
}

static bool has_one_entry(const spv_block *block)
{
    return !block->is_join && !block->is_loop;
}

static void set_phis(spv_reader *r, const spv_block *from, const spv_block *to)
{
    spv_instr outer = spv_visit(r, to->at);
    for (uint32_t at = to->at + r->in.count; at < to->terminator_at; at += r->in.count) {
        spv_visit(r, at);
        spv_spend(r, 1);
        if (r->in.op != SpvOpPhi) {
            if (!spv_is_debug(r))
                break;
        } else if (has_one_entry(to)) {
            r->in.result = spv_new_value(r, spv_type_of(r, spv_word(r, 1)));
            spv_give(r, incoming(r, from));
            r->ids[spv_word(r, 2)]->value = r->in.result;
        } else {
            spv_set_slot(r, slot_of_phi(r), incoming(r, from));
        }
    }
    r->in = outer;
}

/* ---- Branches ---- */

static bool is_back_edge(const spv_block *from, const spv_block *to)
{
    return to->order >= from->order;
}

static bool is_exit(const spv_block *from, const spv_block *to)
{
    return is_back_edge(from, to) ? to->repeater && to->repeater->op != LW_OP_loop : to->is_join;
}

/* Takes an edge. Returns `to` if it is to be translated right here, and else NULL. */
static spv_block *branch(spv_reader *r, const spv_block *from, spv_block *to)
{
    set_phis(r, from, to);
    if (!is_back_edge(from, to) && !to->is_join)
        return to;
    lw_instr *construct = is_back_edge(from, to) ? to->repeater : to->before;
    if (!construct)
        spv_invalid(r, "the control flow is not structured at the branch to %%%u", to->id);
    if (is_exit(from, to))
        lw_exit(r->b, construct, nullptr, 0);
    else
        lw_repeat(r->b, nullptr, 0);
    return nullptr;
}

static void translate_arm(spv_reader *r, const spv_block *from, spv_block *to)
{
    spv_instr terminator = r->in;
    const lw_loc *loc = r->b->loc;
    translate_from(r, branch(r, from, to));
    r->in = terminator;
    r->b->loc = loc;
}

static void branch_if(spv_reader *r, lw_value condition, const spv_block *from, spv_block *to)
{
    lw_instr *guard = lw_begin_if(r->b, condition);
    translate_arm(r, from, to);
    lw_end(r->b, guard);
}

static spv_block *target(spv_reader *r, uint32_t index)
{
    return spv_block_operand(r, r->call->function, index);
}

/* `join` is a block that has no construct yet and needs one around the branch, or NULL. */
static spv_block *translate_conditional(spv_reader *r, const spv_block *block, spv_block *join)
{
    lw_builder *b = r->b;
    lw_value condition = spv_condition(r, 1);
    spv_block *yes = target(r, 2), *no = target(r, 3);
    bool is_decided = lw_is_const(condition) || yes == no;
    if (join)
        join->before = is_decided ? lw_begin_block(b) : lw_begin_if(b, condition);
    if (is_decided)
        return branch(r, block, lw_equals(condition, 0) ? no : yes);
    if (join) {
        translate_arm(r, block, yes);
        lw_else(b, join->before);
        return branch(r, block, no);
    }
    /* The way out is nested, and the way on, which a repeat also is, stays in this region. */
    bool yes_goes_on = !is_exit(block, yes) && (is_exit(block, no) || is_back_edge(block, yes));
    branch_if(r, yes_goes_on ? lw_not(b, condition) : condition, block, yes_goes_on ? no : yes);
    return branch(r, block, yes_goes_on ? yes : no);
}

static spv_block *translate_switch(spv_reader *r, const spv_block *block)
{
    lw_builder *b = r->b;
    lw_value selector = spv_integer(r, 1);
    uint32_t words = spv_case_words(r);
    spv_block *otherwise = target(r, 2);
    spv_spend(r, r->in.count);
    for (uint32_t i = 3; i < r->in.count; i += words + 1) {
        uint64_t literal = spv_word(r, i) | (words == 2 ? (uint64_t)spv_word(r, i + 1) << 32 : 0);
        spv_block *to = target(r, i + words);
        lw_value matches = lw_binary_imm(b, LW_OP_ieq, selector, literal);
        to->condition = to->condition ? lw_or(b, to->condition, matches) : matches;
    }
    /* Taken out first, as a switch within a case may go to the same blocks. */
    uint32_t count = block->successors.count;
    lw_value *conditions = LW_NEW(r->scratch, lw_value, count);
    for (uint32_t i = 0; i < count; i++) {
        conditions[i] = block->successors.items[i]->condition;
        block->successors.items[i]->condition = nullptr;
    }
    for (uint32_t i = count; i--;) {
        spv_block *to = block->successors.items[i];
        if (conditions[i] && lw_equals(conditions[i], 1))
            return branch(r, block, to);
        if (conditions[i] && !lw_is_const(conditions[i]) && to != otherwise)
            branch_if(r, conditions[i], block, to);
    }
    return branch(r, block, otherwise);
}

static spv_block *translate_terminator(spv_reader *r, const spv_block *block)
{
    switch (r->in.op) {
    case SpvOpBranch:
        return branch(r, block, target(r, 1));
    case SpvOpSwitch:
        return translate_switch(r, block);
    case SpvOpReturn:
    case SpvOpReturnValue:
        spv_return(r, r->in.op == SpvOpReturnValue ? spv_operand(r, 1) : nullptr);
        return nullptr;
    case SpvOpUnreachable:
        spv_unreachable(r);
        return nullptr;
    case SpvNewOpAbortKHR:
        spv_abort(r);
        return nullptr;
    default:
        spv_invalid(r, "%s is for fragment shaders only", spv_grammar_of(r->in.op).name);
    }
}

/* ---- Blocks ---- */

/* Returns false if a call or an abort keeps the terminator from being reached. */
static bool translate_instructions(spv_reader *r, const spv_block *block)
{
    spv_reset_location(r, block->line_at);
    spv_visit(r, block->at);
    for (uint32_t at = block->at + r->in.count; lw_reachable(r->b); at += r->in.count) {
        spv_visit(r, at);
        if (spv_follow_location(r) || at == block->merge_at)
            continue;
        spv_locate(r);
        if (at == block->terminator_at)
            return true;
        if (r->in.op != SpvOpPhi)
            spv_translate(r);
        else if (!has_one_entry(block))
            spv_lookup(r, spv_word(r, 2))->value = spv_get_slot(r, slot_of_phi(r));
    }
    return false;
}

/* Whether the loop's one back edge will lie directly in its body, where a repeat may stand. */
static bool repeats_directly(spv_reader *r, const spv_block *header, const spv_block *last_join)
{
    const spv_block *latch = header->latch;
    if (!header->back_edges)
        return true;
    if (header->back_edges > 1 || (r->words[latch->terminator_at] & SpvOpCodeMask) == SpvOpSwitch)
        return false;
    return last_join ? latch == last_join && !latch->first_join && !latch->is_loop : latch == header;
}

typedef struct opened {
    spv_block *join; /* what follows the construct, or NULL */
    lw_instr *construct;
} opened;

typedef LW_LIST(opened) opened_list;

static void open_construct(spv_reader *r, opened_list *open, spv_block *join, lw_instr *construct)
{
    if (join)
        join->before = construct;
    LW_PUSH(r->scratch, *open, (opened){join, construct});
}

/* Opens the loop, within the joins that follow it. Returns the first join that lies in the loop. */
static spv_block *open_loop(spv_reader *r, opened_list *open, spv_block *header)
{
    lw_builder *b = r->b;
    spv_block *join = header->first_join;
    for (; join && header->merge && join->order < header->merge->order; join = join->next_join)
        open_construct(r, open, join, lw_begin_block(b));
    bool owns_merge = join && join == header->merge;
    header->repeater = lw_begin_loop(b, nullptr, 0);
    open_construct(r, open, owns_merge ? join : nullptr, header->repeater);
    if (owns_merge)
        join = join->next_join;
    if (!repeats_directly(r, header, join)) {
        header->repeater = lw_begin_block(b);
        open_construct(r, open, nullptr, header->repeater);
    }
    return join;
}

/* Translates a block with all that it dominates, but for what comes last in this region, which it returns. */
static spv_block *translate_block(spv_reader *r, spv_block *block)
{
    lw_builder *b = r->b;
    opened_list open = {0};
    spv_spend(r, 1);
    spv_block *join = block->is_loop ? open_loop(r, &open, block) : block->first_join;
    spv_block *next = nullptr;
    if (translate_instructions(r, block)) {
        /* The if of a conditional branch serves as the construct of the innermost join. */
        bool is_conditional = r->in.op == SpvOpBranchConditional;
        for (; join && (join->next_join || !is_conditional); join = join->next_join)
            open_construct(r, &open, join, lw_begin_block(b));
        next = is_conditional ? translate_conditional(r, block, join) : translate_terminator(r, block);
        if (join)
            open_construct(r, &open, join, join->before);
    }
    for (uint32_t i = open.count; i--;) {
        translate_from(r, next);
        lw_end(b, open.items[i].construct);
        next = open.items[i].join;
        if (next)
            next->before = nullptr;
        if (open.items[i].construct == block->repeater)
            block->repeater = nullptr;
    }
    return next;
}

static void translate_from(spv_reader *r, spv_block *block)
{
    /* Each level of this recursion has opened a construct, so the builder's limit on nesting bounds it. */
    while (block && lw_reachable(r->b))
        block = translate_block(r, block);
}

void spv_translate_body(spv_reader *r)
{
    spv_call *call = r->call;
    spv_block *entry = spv_graph_of(r, call->function);
    if (!call->construct && entry->successors.count) {
        lw_instr *body = call->construct = lw_begin_block(r->b);
        translate_from(r, entry);
        lw_end(r->b, body);
    } else {
        translate_from(r, entry);
    }
}
