#include "runtime/machine.h"

#include <link.h>
#include <string.h>

/* The linker defines this as the header of the file that holds it, wherever that was loaded. */
[[gnu::visibility("hidden")]] extern const ElfW(Ehdr) __ehdr_start;

enum { ID_BYTES = 16, NOTE_ALIGNMENT = 4 };

static bool search_notes(const uint8_t *notes, size_t size, uint8_t id[ID_BYTES])
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        const uint8_t *name = notes + at + sizeof *note;
        const uint8_t *content = name + lw_round_up(note->n_namesz, NOTE_ALIGNMENT);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz >= ID_BYTES &&
            !memcmp(name, "GNU", sizeof "GNU")) {
            memcpy(id, content, ID_BYTES);
            return true;
        }
        at = (size_t)(content - notes) + lw_round_up(note->n_descsz, NOTE_ALIGNMENT);
    }
    return false;
}

bool lw_read_build_id(uint8_t id[ID_BYTES])
{
    const uint8_t *file = (const uint8_t *)&__ehdr_start;
    /* Keeps the compiler from taking the file to be no larger than its header. */
    __asm__("" : "+r"(file));
    /* The notes lie in the first segment, which maps the file from its start. */
    const ElfW(Phdr) *segments = (const void *)(file + __ehdr_start.e_phoff);
    for (size_t i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE &&
            search_notes(file + segments[i].p_offset, segments[i].p_filesz, id))
            return true;
    return false;
}
