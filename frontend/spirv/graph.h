/* A function's blocks, with what it takes to nest them. */
#ifndef LW_SPIRV_GRAPH_H
#define LW_SPIRV_GRAPH_H

#include "frontend/spirv/reader.h"

typedef struct spv_block spv_block;

struct spv_block {
    uint32_t id;
    uint32_t at, merge_at, terminator_at; /* the offsets of its label and so on; 0 for none */
    uint32_t line_at;                     /* of the last line instruction before it in the function */
    spv_block *merge, *continue_target;
    LW_LIST(spv_block *) successors; /* each once; a merge block and a continue target come first */

    uint32_t order; /* falls along every edge but a loop's back edge; 0 if no edge leads here */
    uint32_t back_edges;
    const spv_block *latch; /* where a back edge to it starts */
    spv_block *dominator, *ancestor;
    uint32_t depth;
    /* The blocks that it immediately dominates and that lanes meet at, the last to run first. */
    spv_block *first_join, *next_join;
    bool is_join, is_loop;
    const spv_block *listed_by;

    /* While it is being translated. */
    lw_instr *before;   /* the open construct that it follows */
    lw_instr *repeater; /* the open loop that it heads, or a block that fills that loop's body */
    lw_value condition; /* on which a switch goes to it */
};

/* Returns the entry block. */
spv_block *spv_graph_of(spv_reader *r, spv_function *function);
spv_block *spv_block_operand(spv_reader *r, const spv_function *function, uint32_t index);
/* The words that each literal of the current OpSwitch takes. */
uint32_t spv_case_words(spv_reader *r);

#endif
