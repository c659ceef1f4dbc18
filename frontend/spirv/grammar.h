/* SPIR-V's numbers, names and operand forms. */
#ifndef LW_SPIRV_GRAMMAR_H
#define LW_SPIRV_GRAMMAR_H

#include <spirv/unified1/spirv.h>
#include <stdint.h>

/* Their own prefix keeps these apart from the same names in newer headers. */
enum {
#define SPV_OP(name, opcode, operands) SpvNew##name = (opcode),
#define SPV_NAME(kind, name, number) SpvNew##kind##name = (number),
#include "frontend/spirv/newer.h"
#undef SPV_OP
#undef SPV_NAME
};

enum { SPV_HEADER_WORDS = 5 };

typedef struct spv_grammar {
    const char *name; /* NULL for an unknown opcode */
    /* A letter each: T the result's type, R the result, i an id, s a string, n a number. A star repeats the
     * letter before it, and words past the last letter count as numbers. */
    const char *operands;
} spv_grammar;

spv_grammar spv_grammar_of(uint32_t opcode);

/* Steps to the letter of the next operand. */
static inline const char *spv_next_operand(const char *operands)
{
    return operands[0] && operands[1] != '*' ? operands + 1 : operands;
}

/* The name of a number among those of a kind such as "Capability", or NULL. */
const char *spv_number_name(const char *kind, uint32_t number);

#endif
