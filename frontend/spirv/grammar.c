#include "frontend/spirv/grammar.h"

#include "frontend/sites.h"

#include <stdio.h>
#include <string.h>

#define SPV_OP(name, opcode, operands)                                                                       \
    case opcode:                                                                                             \
        return (spv_grammar){#name, operands};
#define SPV_NAME(kind, name, number)

spv_grammar spv_grammar_of(uint32_t opcode)
{
    switch (opcode) {
#include "spirv_grammar.inc"
    default:
        break;
    }
    switch (opcode) {
#include "frontend/spirv/newer.h"
    default:
        return (spv_grammar){nullptr, ""};
    }
}

#undef SPV_OP
#undef SPV_NAME
#define SPV_OP(name, opcode, operands)
#define SPV_NAME(kind, name, number) {#kind, #name, number},

const char *spv_number_name(const char *kind, uint32_t number)
{
    static const struct {
        const char *kind, *name;
        uint32_t number;
    } names[] = {
#include "frontend/spirv/newer.h"
#include "spirv_grammar.inc"
    };
    for (size_t i = 0; i < LW_COUNT(names); i++)
        if (names[i].number == number && strcmp(names[i].kind, kind) == 0)
            return names[i].name;
    return nullptr;
}

typedef struct disassembler {
    const uint32_t *words;
    uint32_t count;
    bool swapped;
    char *text;
    size_t room;
} disassembler;

static uint32_t word_at(const disassembler *d, uint32_t index)
{
    return d->swapped ? __builtin_bswap32(d->words[index]) : d->words[index];
}

[[gnu::format(printf, 2, 3)]] static void put(disassembler *d, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(d->text, d->room, format, args);
    va_end(args);
    length = LW_MIN(length, d->room - 1);
    d->text += length;
    d->room -= length;
}

/* Returns the index of the string's last word. */
static uint32_t put_string(disassembler *d, uint32_t index)
{
    put(d, " \"");
    uint32_t byte = 4 * index;
    for (; byte < 4 * d->count; byte++) {
        uint8_t c = (uint8_t)(word_at(d, byte / 4) >> (byte % 4 * 8));
        if (!c)
            break;
        put(d, "%c", c < ' ' || c == 0x7f ? ' ' : c);
    }
    put(d, "\"");
    return byte / 4;
}

void lw_disassemble(const uint32_t *words, size_t word_count, uint32_t word, char *text, size_t size)
{
    if (!size)
        return;
    text[0] = 0;
    if (word >= word_count)
        return;
    disassembler d = {words + word, 1, words[0] != SpvMagicNumber, text, size};
    uint32_t opcode = word_at(&d, 0) & SpvOpCodeMask;
    d.count = (uint32_t)LW_MIN(word_at(&d, 0) >> SpvWordCountShift, word_count - word);

    spv_grammar grammar = spv_grammar_of(opcode);
    const char *result = strchr(grammar.operands, 'R');
    if (result && result - grammar.operands + 1 < d.count)
        put(&d, "%%%u = ", word_at(&d, (uint32_t)(result - grammar.operands) + 1));
    if (grammar.name)
        put(&d, "%s", grammar.name);
    else
        put(&d, "opcode %u", opcode);
    const char *operand = grammar.operands;
    for (uint32_t i = 1; i < d.count; i++, operand = spv_next_operand(operand)) {
        if (*operand == 's')
            i = put_string(&d, i);
        else if (*operand != 'R')
            put(&d, *operand == 'T' || *operand == 'i' ? " %%%u" : " %u", word_at(&d, i));
    }
}
