/* Turns LLVM's object file into code that runs at any address.
 *
 * A kernel refers to nothing outside itself, so this is all the linking there is. Doing it when compiling,
 * rather than with LLVM's JIT when loading, lets a cached kernel start without touching LLVM. */
#include "codegen/backend.h"

#include <elf.h>
#include <string.h>

typedef struct linker {
    lw_arena *arena;
    const uint8_t *file;
    const Elf64_Shdr *sections;
    uint64_t *places; /* by section, in the image */
    uint8_t *image;
} linker;

static bool is_loaded(const Elf64_Shdr *section)
{
    return section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_ALLOC;
}

static const char *symbol_name(const linker *l, const Elf64_Shdr *table, const Elf64_Sym *symbol)
{
    return (const char *)l->file + l->sections[table->sh_link].sh_offset + symbol->st_name;
}

/* The bits to set in the 32-bit word at `place`, which LLVM leaves zero; false for an unknown kind. */
static bool relocation_bits(unsigned machine, unsigned kind, uint64_t place, uint64_t target, uint64_t *bits)
{
    if (machine == EM_X86_64) {
        *bits = target - place;
        return kind == R_X86_64_PC32 || kind == R_X86_64_PLT32;
    }
    static const unsigned low_kinds[] = {R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC,
                                         R_AARCH64_LDST32_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC,
                                         R_AARCH64_LDST128_ABS_LO12_NC};
    for (unsigned shift = 0; shift < LW_COUNT(low_kinds); shift++) {
        *bits = (target & 0xfff) >> shift << 10;
        if (kind == low_kinds[shift] || kind == R_AARCH64_ADD_ABS_LO12_NC)
            return true;
    }
    uint64_t pages = (target >> 12) - (place >> 12);
    *bits = kind == R_AARCH64_ADR_PREL_PG_HI21 ? (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5
                                               : (target - place) >> 2 & 0x3ffffff;
    return kind == R_AARCH64_ADR_PREL_PG_HI21 || kind == R_AARCH64_CALL26 || kind == R_AARCH64_JUMP26;
}

static void relocate(const linker *l, const Elf64_Shdr *section)
{
    const Elf64_Shdr *table = &l->sections[section->sh_link];
    const Elf64_Rela *entries = (const Elf64_Rela *)(l->file + section->sh_offset);
    for (size_t i = 0; i < section->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *symbol =
            (const Elf64_Sym *)(l->file + table->sh_offset) + ELF64_R_SYM(entries[i].r_info);
        unsigned kind = ELF64_R_TYPE(entries[i].r_info);
        uint64_t place = l->places[section->sh_info] + entries[i].r_offset, bits;
        if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE ||
            !relocation_bits(((const Elf64_Ehdr *)l->file)->e_machine, kind, place,
                             l->places[symbol->st_shndx] + symbol->st_value + (uint64_t)entries[i].r_addend,
                             &bits))
            lw_fail(l->arena->trap, LW_INTERNAL, "the kernel's code needs '%s' (relocation %u)",
                    symbol_name(l, table, symbol), kind);
        uint32_t word;
        memcpy(&word, l->image + place, sizeof word);
        word |= (uint32_t)bits;
        memcpy(l->image + place, &word, sizeof word);
    }
}

static void find_entry(const linker *l, const Elf64_Shdr *table, lw_code *out)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)(l->file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            !strcmp(symbol_name(l, table, &symbols[i]), "kernel"))
            out->facts.entry = (uint32_t)(l->places[symbols[i].st_shndx] + symbols[i].st_value);
}

void lw_link_object(lw_arena *arena, const void *object, size_t size, lw_code *out)
{
    linker l = {.arena = arena, .file = lw_copy(arena, object, size)};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)l.file;
    l.sections = (const Elf64_Shdr *)(l.file + header->e_shoff);
    l.places = LW_NEW(arena, uint64_t, header->e_shnum);
    out->size = 0;
    for (unsigned i = 0; i < header->e_shnum; i++) {
        if (is_loaded(&l.sections[i])) {
            l.places[i] = lw_round_up(out->size, LW_MAX(l.sections[i].sh_addralign, 1));
            out->size = l.places[i] + l.sections[i].sh_size;
        }
    }
    out->image = l.image = LW_NEW(arena, uint8_t, out->size);
    for (unsigned i = 0; i < header->e_shnum; i++)
        if (is_loaded(&l.sections[i]))
            memcpy(l.image + l.places[i], l.file + l.sections[i].sh_offset, l.sections[i].sh_size);
    for (unsigned i = 0; i < header->e_shnum; i++) {
        if (l.sections[i].sh_type == SHT_RELA && is_loaded(&l.sections[l.sections[i].sh_info]))
            relocate(&l, &l.sections[i]);
        if (l.sections[i].sh_type == SHT_SYMTAB)
            find_entry(&l, &l.sections[i], out);
    }
}
