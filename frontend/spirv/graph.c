/* Orders a function's blocks, and finds their dominators and joins.
 *
 * A header has edges to its merge block and its continue target, as in SPIR-V's "structural dominance". So
 * each of those hangs from its header in the dominator tree, after all that lies within the construct. */
#include "frontend/spirv/graph.h"

typedef LW_LIST(spv_block *) block_list;

spv_block *spv_block_operand(spv_reader *r, const spv_function *function, uint32_t index)
{
    const spv_id *label = spv_lookup(r, spv_word(r, index));
    if (!label->block || label->at < function->at || label->at > function->end)
        spv_invalid(r, "%%%u is not a block of this function", spv_word(r, index));
    return label->block;
}

uint32_t spv_case_words(spv_reader *r)
{
    const uint32_t *selector = r->words + spv_lookup(r, spv_word(r, 1))->at;
    if (spv_grammar_of(selector[0] & SpvOpCodeMask).operands[0] != 'T')
        spv_invalid(r, "%%%u is not a value", spv_word(r, 1));
    return spv_type_of(r, selector[1])->scalar == LW_I64 ? 2 : 1;
}

static bool is_terminator(uint32_t op)
{
    return (op >= SpvOpBranch && op <= SpvOpUnreachable) || op == SpvNewOpAbortKHR ||
           op == SpvOpTerminateInvocation;
}

static block_list find_blocks(spv_reader *r, spv_function *function)
{
    block_list blocks = {0};
    spv_block *open = nullptr;
    uint32_t line_at = 0;
    for (uint32_t at = function->at; at <= function->end; at += r->in.count) {
        spv_visit(r, at);
        uint32_t op = r->in.op;
        if (open && (op == SpvOpLabel || op == SpvOpFunctionEnd))
            spv_invalid(r, "the block %%%u has no terminator", open->id);
        if (op == SpvOpLabel) {
            open = r->ids[spv_word(r, 1)]->block = LW_NEW(r->scratch, spv_block, 1);
            *open = (spv_block){.id = spv_word(r, 1), .at = at, .line_at = line_at};
            LW_PUSH(r->scratch, blocks, open);
        } else if (open && (op == SpvOpSelectionMerge || op == SpvOpLoopMerge)) {
            open->merge_at = at;
        } else if (open && is_terminator(op)) {
            function->return_count += op == SpvOpReturn || op == SpvOpReturnValue;
            open->terminator_at = at;
            open = nullptr;
        } else if (spv_is_line(r)) {
            line_at = at;
        }
    }
    return blocks;
}

static spv_block *add_successor(spv_reader *r, const spv_function *function, spv_block *block, uint32_t index)
{
    spv_block *successor = spv_block_operand(r, function, index);
    if (successor->listed_by != block)
        LW_PUSH(r->scratch, block->successors, successor);
    successor->listed_by = block;
    return successor;
}

static void find_successors(spv_reader *r, const spv_function *function, spv_block *block)
{
    if (block->merge_at) {
        spv_visit(r, block->merge_at);
        block->merge = add_successor(r, function, block, 1);
        if (r->in.op == SpvOpLoopMerge && spv_word(r, 2) != block->id)
            block->continue_target = add_successor(r, function, block, 2);
        block->is_loop = r->in.op == SpvOpLoopMerge;
    }
    /* Last to first, so that the order ends up as that of the operands. */
    spv_visit(r, block->terminator_at);
    if (r->in.op == SpvOpBranch) {
        add_successor(r, function, block, 1);
    } else if (r->in.op == SpvOpBranchConditional) {
        add_successor(r, function, block, 3);
        add_successor(r, function, block, 2);
    } else if (r->in.op == SpvOpSwitch) {
        uint32_t step = spv_case_words(r) + 1;
        add_successor(r, function, block, 2);
        if ((r->in.count - 3) % step)
            spv_invalid(r, "an operand is missing");
        for (uint32_t i = r->in.count - 1; i > 2; i -= step)
            add_successor(r, function, block, i);
    }
}

/* Lists the blocks in postorder, and numbers them so. */
static block_list order_blocks(spv_reader *r, const spv_function *function, spv_block *entry)
{
    typedef struct step {
        spv_block *block;
        uint32_t next;
    } step;
    LW_LIST(step) path = {0};
    block_list done = {0};
    for (spv_block *found = entry; found || path.count;) {
        if (found) {
            found->order = UINT32_MAX;
            find_successors(r, function, found);
            LW_PUSH(r->scratch, path, (step){found, 0});
            found = nullptr;
        }
        step *last = &path.items[path.count - 1];
        if (last->next < last->block->successors.count) {
            spv_block *successor = last->block->successors.items[last->next++];
            found = successor->order ? nullptr : successor;
        } else {
            LW_PUSH(r->scratch, done, last->block);
            last->block->order = done.count;
            path.count--;
        }
    }
    return done;
}

/* Myers' skew-binary jumps let a search up the tree take logarithmic time, however long a function is. */
static void link_to_dominator(spv_block *block)
{
    spv_block *parent = block->dominator;
    if (!parent) {
        block->ancestor = block;
        return;
    }
    spv_block *jump = parent->ancestor;
    block->depth = parent->depth + 1;
    block->ancestor =
        parent->depth - jump->depth == jump->depth - jump->ancestor->depth ? jump->ancestor : parent;
    if (block->is_join) {
        block->next_join = parent->first_join;
        parent->first_join = block;
    }
}

static spv_block *common_dominator(spv_block *x, spv_block *y)
{
    while (x->depth > y->depth)
        x = x->ancestor->depth >= y->depth ? x->ancestor : x->dominator;
    while (y->depth > x->depth)
        y = y->ancestor->depth >= x->depth ? y->ancestor : y->dominator;
    while (x != y) {
        bool jump = x->ancestor != y->ancestor;
        x = jump ? x->ancestor : x->dominator;
        y = jump ? y->ancestor : y->dominator;
    }
    return x;
}

static void follow_edge(spv_reader *r, spv_block *from, spv_block *to)
{
    bool is_structural = to == from->merge || to == from->continue_target;
    if (to->order < from->order) {
        to->is_join |= to->dominator || is_structural;
        to->dominator = to->dominator ? common_dominator(to->dominator, from) : from;
        return;
    }
    spv_visit(r, is_structural ? from->merge_at : from->terminator_at);
    if (is_structural || common_dominator(from, to) != to)
        spv_invalid(r,
                    "the control flow is not structured: it goes back to %%%u, which heads no loop around it",
                    to->id);
    to->is_loop = true;
    to->back_edges++;
    to->latch = from;
}

spv_block *spv_graph_of(spv_reader *r, spv_function *function)
{
    if (function->entry)
        return function->entry;
    spv_instr outer = r->in;
    spv_block *entry = find_blocks(r, function).items[0];
    block_list blocks = order_blocks(r, function, entry);
    for (uint32_t i = blocks.count; i--;) {
        spv_block *block = blocks.items[i];
        link_to_dominator(block);
        for (uint32_t k = 0; k < block->successors.count; k++)
            follow_edge(r, block, block->successors.items[k]);
    }
    r->in = outer;
    return function->entry = entry;
}
