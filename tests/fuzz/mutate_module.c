/* Changes that keep a module's instructions apart. Most changes of single bytes fail at the first check. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { HEADER_WORDS = 5, GENERATOR_WORD = 2, BOUND_WORD = 3, COUNT_SHIFT = 16, OPCODE_MASK = 0xffff };

typedef struct instruction {
    uint32_t *words, count;
} instruction;

static uint32_t below(unsigned *seed, size_t limit)
{
    return (uint32_t)((size_t)rand_r(seed) % limit);
}

/* The instruction that holds a random word; its count is 0 if the module is broken before there. */
static instruction pick(uint32_t *words, size_t count, unsigned *seed)
{
    size_t wanted = HEADER_WORDS + below(seed, count - HEADER_WORDS);
    for (size_t at = HEADER_WORDS;; at += words[at] >> COUNT_SHIFT) {
        uint32_t length = words[at] >> COUNT_SHIFT;
        if (length == 0 || at + length > count)
            return (instruction){0};
        if (at + length > wanted)
            return (instruction){words + at, length};
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const uint32_t edges[] = {0,  1,  2,   3,    4,     8,         16,       31,
                                     32, 64, 255, 1024, 65536, INT32_MAX, 1U << 31, UINT32_MAX};
    uint32_t *words = (void *)data;
    size_t count = size / sizeof *words;
    if (count <= HEADER_WORDS)
        return LLVMFuzzerMutate(data, size, max_size);
    instruction in = pick(words, count, &seed), other = pick(words, count, &seed);
    if (in.count < 2 || other.count < 2)
        return LLVMFuzzerMutate(data, size, max_size);

    uint32_t *operand = in.words + 1 + below(&seed, in.count - 1), *end = words + count;
    switch (below(&seed, 10)) {
    case 0:
        *operand = edges[below(&seed, sizeof edges / sizeof *edges)];
        break;
    case 1:
        *operand = below(&seed, (size_t)words[BOUND_WORD] + 1);
        break;
    case 2:
    case 3:
        *operand += below(&seed, 9) - 4;
        break;
    case 4:
        *operand = other.words[1 + below(&seed, other.count - 1)];
        break;
    case 5:
        *in.words = in.count << COUNT_SHIFT | ((*in.words + below(&seed, 17) - 8) & OPCODE_MASK);
        break;
    case 6:
        memmove(in.words, in.words + in.count, (size_t)(end - in.words - in.count) * sizeof *words);
        return (count - in.count) * sizeof *words;
    case 7:
        memmove(operand, operand + 1, (size_t)(end - operand - 1) * sizeof *words);
        *in.words -= 1 << COUNT_SHIFT;
        return (count - 1) * sizeof *words;
    case 8:
        words[GENERATOR_WORD] = (uint32_t)rand_r(&seed);
        break;
    default:
        return LLVMFuzzerMutate(data, size, max_size);
    }
    return size;
}
