#include "cli/amber/parser.h"

#include "cli/base/scalar.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v"

/* Stops at a word, or at the end of the statement. */
static void skip_blanks(amber_cursor *at)
{
    for (;;) {
        at->next += strspn(at->next, BLANKS);
        if (*at->next == '#')
            at->next = strchrnul(at->next, '\n');
        if (*at->next != '\\')
            return;
        const char *after = at->next + 1 + strspn(at->next + 1, BLANKS);
        if (*after != '\n')
            return;
        at->next = after + 1;
        at->line++;
    }
}

const char *amber_word(amber_parser *p)
{
    skip_blanks(&p->at);
    bool quoted = *p->at.next == '"';
    const char *start = p->at.next + quoted;
    size_t length = strcspn(start, quoted ? "\"\n" : BLANKS "\n#");
    p->at.next = start + length + (quoted && start[length] == '"');
    if (length >= sizeof p->word) {
        strcpy(p->word, "(an overlong word)");
    } else {
        memcpy(p->word, start, length);
        p->word[length] = 0;
    }
    return p->word;
}

bool amber_at_end(amber_parser *p)
{
    skip_blanks(&p->at);
    return !*p->at.next || *p->at.next == '\n';
}

bool amber_at_number(amber_parser *p)
{
    return !amber_at_end(p) && strchr("0123456789.-", *p->at.next);
}

bool amber_skip_lines(amber_parser *p)
{
    while (amber_at_end(p) && *p->at.next) {
        p->at.next++;
        p->at.line++;
    }
    return *p->at.next;
}

bool amber_accept(amber_parser *p, const char *keyword)
{
    amber_cursor before = p->at;
    if (strcmp(amber_word(p), keyword) == 0)
        return true;
    p->at = before;
    return false;
}

cli_status amber_unexpected(const amber_parser *p, const char *wanted)
{
    if (!*p->word)
        return CLI_REFUSE("expected %s before the end of the line", wanted);
    return CLI_REFUSE("expected %s, not '%s'", wanted, p->word);
}

cli_status amber_expect(amber_parser *p, const char *keyword)
{
    return amber_accept(p, keyword) ? CLI_OK : amber_unexpected(p, keyword);
}

cli_status amber_end(amber_parser *p)
{
    if (amber_at_end(p))
        return CLI_OK;
    amber_word(p);
    return amber_unexpected(p, "the end of the line");
}

cli_status amber_block_continues(amber_parser *p, bool *more)
{
    if (!amber_skip_lines(p))
        return CLI_REFUSE("the script ends where an END is due");
    *more = !amber_accept(p, "END");
    return CLI_OK;
}

cli_status amber_text_block(amber_parser *p, const char **out)
{
    CLI_TRY(amber_end(p));
    const char *start = p->at.next + (*p->at.next == '\n');
    for (amber_cursor at = p->at; *at.next; at.next = strchrnul(at.next, '\n')) {
        const char *line = ++at.next, *word = line + strspn(line, BLANKS);
        at.line++;
        if (strncmp(word, "END", 3) == 0 && strchr(BLANKS "\n#", word[3])) {
            *out = cli_format(p->pool, "%.*s", (int)(line - start), start);
            p->at = (amber_cursor){word + 3, at.line};
            return CLI_OK;
        }
    }
    return CLI_REFUSE("no END closes this text");
}

cli_status amber_name(amber_parser *p, const char **out)
{
    *out = cli_format(p->pool, "%s", amber_word(p));
    return **out ? CLI_OK : amber_unexpected(p, "a name");
}

cli_status amber_u64(amber_parser *p, uint64_t *out)
{
    return *amber_word(p) ? cli_parse_count(p->word, 0, INT64_MAX, out) : amber_unexpected(p, "a number");
}

cli_status amber_u32(amber_parser *p, uint32_t min, uint32_t max, uint32_t *out)
{
    uint64_t value;
    CLI_TRY(*amber_word(p) ? cli_parse_count(p->word, min, max, &value) : amber_unexpected(p, "a number"));
    *out = (uint32_t)value;
    return CLI_OK;
}

cli_status amber_real(amber_parser *p, double *out)
{
    char *end;
    *out = strtod(amber_word(p), &end);
    return end == p->word || *end ? amber_unexpected(p, "a number") : CLI_OK;
}

cli_status amber_choice(amber_parser *p, const char *const *words, uint8_t *out)
{
    int index = cli_index_of(words, amber_word(p));
    if (index >= 0) {
        *out = (uint8_t)index;
        return CLI_OK;
    }
    const char *wanted = words[0];
    for (size_t i = 1; words[i]; i++)
        wanted = cli_format(p->pool, "%s%s%s", wanted, words[i + 1] ? ", " : " or ", words[i]);
    return amber_unexpected(p, wanted);
}

cli_status amber_switch(amber_parser *p, bool *out)
{
    uint8_t on = 0;
    CLI_TRY(amber_choice(p, (const char *[]){"off", "on", nullptr}, &on));
    *out = on;
    return CLI_OK;
}
