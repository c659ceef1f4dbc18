#include "frontend/debug/diagnostic.h"

#include "frontend/sites.h"

#include <stdio.h>
#include <string.h>

enum { TAB_STOP = 4, MAX_LINE_BYTES = 160, CONTEXT_BYTES = 40, MAX_RANGE_LINES = 6 };

typedef struct line {
    const char *chars; /* NULL past the end of the file */
    size_t length;     /* without its line ending */
} line;

static bool continues_character(char c)
{
    return ((unsigned char)c & 0xc0) == 0x80;
}

static bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == 0x7f;
}

void lw_append_shown(lw_text *text, const char *chars, size_t length)
{
    size_t start = text->length;
    lw_append(text, "%.*s", (int)length, chars);
    for (size_t i = start; i < text->length; i++)
        if (is_control(text->chars[i]))
            text->chars[i] = '?';
}

static void append_name(lw_text *text, const char *name)
{
    lw_append_shown(text, name, strnlen(name, MAX_LINE_BYTES * 2));
}

static line line_at(const char *chars)
{
    if (!chars || !*chars)
        return (line){0};
    size_t length = strcspn(chars, "\n");
    return (line){chars, length - (length && chars[length - 1] == '\r')};
}

static line next_line(line previous)
{
    const char *end = strchr(previous.chars, '\n');
    return line_at(end ? end + 1 : nullptr);
}

static line find_line(const char *source, uint32_t number)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (source && !strncmp(source, byte_order_mark, strlen(byte_order_mark)))
        source += strlen(byte_order_mark);
    line found = line_at(source);
    for (uint32_t i = 1; i < number && found.chars; i++)
        found = next_line(found);
    return found;
}

/* Columns count characters, not bytes. */
static size_t byte_of_column(line in, uint32_t column)
{
    size_t at = 0;
    for (; column > 1 && at < in.length; column--)
        for (at++; at < in.length && continues_character(in.chars[at]);)
            at++;
    return at;
}

static size_t character_start(line in, size_t at)
{
    while (at && at < in.length && continues_character(in.chars[at]))
        at--;
    return LW_MIN(at, in.length);
}

/* A source line, and under it the marks for its bytes from `from` up to `to`. */
static void append_marked(lw_text *text, line in, uint32_t number, int margin, size_t from, size_t to)
{
    size_t first = 0;
    if (in.length > MAX_LINE_BYTES && from > CONTEXT_BYTES)
        first = character_start(in, from - CONTEXT_BYTES);
    size_t last = character_start(in, first + MAX_LINE_BYTES);

    char shown[MAX_LINE_BYTES * TAB_STOP], marks[MAX_LINE_BYTES * TAB_STOP];
    int length = 0, width = 0, marked = 0;
    for (size_t at = first; at < last; at++) {
        bool tab = in.chars[at] == '\t', inside = at >= from && at < to;
        for (int cells = tab ? TAB_STOP - width % TAB_STOP : 1; cells; cells--) {
            shown[length++] = tab ? ' ' : in.chars[at];
            if (!continues_character(in.chars[at]))
                marks[width++] = inside ? '^' : ' ';
        }
        marked = inside ? width : marked;
    }
    lw_append(text, "%*u | %s", margin, number, first ? "..." : "");
    lw_append_shown(text, shown, (size_t)length);
    lw_append(text, "%s\n%*s | %s%.*s", last < in.length ? "..." : "", margin, "", first ? "   " : "", marked,
              marks);
}

/* Without columns, the range is the line less its indent. Leaves the last line open for a label. */
static void append_range(lw_text *text, const lw_frame *frame, line in, int margin)
{
    uint32_t last = LW_MAX(frame->line, frame->end_line);
    for (uint32_t number = frame->line;; number++) {
        size_t from = LW_MIN(strspn(in.chars, " \t"), in.length), to = in.length;
        while (to > from && (in.chars[to - 1] == ' ' || in.chars[to - 1] == '\t'))
            to--;
        if (number == frame->line && frame->column)
            from = byte_of_column(in, frame->column);
        if (number == last && frame->end_column)
            to = LW_MAX(byte_of_column(in, frame->end_column), from + 1);

        line next = next_line(in);
        bool done = number == last || !next.chars;
        if (done || number - frame->line < MAX_RANGE_LINES - 1) {
            append_marked(text, in, number, margin, from, to);
            if (done)
                return;
            lw_append(text, "\n");
        } else if (number - frame->line == MAX_RANGE_LINES - 1) {
            lw_append(text, "%*s\n", margin + 2, "...");
        }
        in = next;
    }
}

static bool has_function(const lw_loc *loc)
{
    return loc && loc->frame.function && *loc->frame.function;
}

static bool has_line(const lw_loc *loc)
{
    return loc && loc->frame.line;
}

void lw_append_place(lw_text *text, const lw_loc *loc)
{
    if (!has_line(loc)) {
        append_name(text, has_function(loc) ? loc->frame.function : "the module");
        return;
    }
    append_name(text, loc->frame.file && *loc->frame.file ? loc->frame.file : "<source>");
    lw_append(text, ":%u", loc->frame.line);
    if (loc->frame.column)
        lw_append(text, ":%u", loc->frame.column);
}

static void append_frame(lw_text *text, const lw_loc *loc, bool is_caller, const char *label, int margin)
{
    lw_append(text, "%*s%s", margin, "", is_caller ? "::: called by " : "--> ");
    if (is_caller && has_line(loc) && has_function(loc)) {
        append_name(text, loc->frame.function);
        lw_append(text, " at ");
    }
    lw_append_place(text, loc);
    if (!is_caller && has_line(loc) && has_function(loc)) {
        lw_append(text, " in ");
        append_name(text, loc->frame.function);
    }
    if (!has_line(loc) && loc->word)
        lw_append(text, ", word %u", loc->word);
    lw_append(text, "\n");

    line source = has_line(loc) ? find_line(loc->source, loc->frame.line) : (line){0};
    if (source.chars) {
        append_range(text, &loc->frame, source, margin);
        lw_append(text, "%s%s\n", label ? " " : "", label ? label : "");
        return;
    }
    if (loc->words) {
        char instruction[MAX_LINE_BYTES];
        lw_disassemble(loc->words, loc->word_count, loc->word, instruction, sizeof instruction);
        lw_append(text, "%*s | ", margin, "");
        append_name(text, instruction);
        lw_append(text, "\n");
    }
    if (label)
        lw_append(text, "%*s = %s\n", margin, "", label);
}

void lw_append_backtrace(lw_text *text, const lw_loc *loc, const char *label)
{
    int margin = 2;
    for (const lw_loc *at = loc; at; at = at->caller)
        margin = LW_MAX(margin, snprintf(nullptr, 0, "%u", LW_MAX(at->frame.line, at->frame.end_line)));
    if (!loc && label)
        lw_append(text, "%*s = %s\n", margin, "", label);
    for (const lw_loc *at = loc; at; at = at->caller)
        append_frame(text, at, at != loc, at == loc ? label : nullptr, margin);
}
