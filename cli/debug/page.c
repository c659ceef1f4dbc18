#include "cli/debug/page.h"

#include <ctype.h>
#include <string.h>

typedef enum syntax { IR, LLVM, ASSEMBLY } syntax;

typedef struct column {
    FILE *out;
    syntax syntax;
    uint32_t number;
    uint32_t function; /* LLVM's local names start anew in each */
} column;

/* The policy keeps the page inert even if some text got past the escaping. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --rule: #8885; --soft: #8881; --use: #2a70c8; --definition: #b8581c "
    "}\n"
    "body { margin: 0; height: 100vh; display: flex; flex-direction: column; font: 14px sans-serif }\n"
    "header { padding: 8px 12px; border-bottom: 1px solid var(--rule) }\n"
    "h1 { font-size: 16px; margin: 0 0 6px }\n"
    "nav { display: flex; flex-wrap: wrap; gap: 4px 14px }\n"
    "main { flex: 1; min-height: 0; display: flex; overflow-x: auto }\n"
    "section { flex: none; max-width: 90ch; display: flex; flex-direction: column;\n"
    "          border-right: 1px solid var(--rule) }\n"
    "h2 { font-size: 14px; margin: 0; padding: 6px 12px; background: var(--soft) }\n"
    "h2 small { font-weight: normal; opacity: 0.7 }\n"
    ".same h2 { flex: 1; writing-mode: vertical-rl; padding: 12px 6px }\n"
    "pre { flex: 1; margin: 0; padding: 8px 12px; overflow: auto; font: 12px/1.4 monospace }\n"
    "a { color: var(--use); text-decoration: none }\n"
    "a:hover { text-decoration: underline }\n"
    "dfn { color: var(--definition); font-style: normal; scroll-margin: 8em }\n"
    "dfn:target, section:target h2 { background: #fd07 }\n"
    "</style>\n";

static void put_text(FILE *out, const char *chars, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("<>&\"'", chars[i]))
            fprintf(out, "&#%d;", chars[i]);
        else
            fputc(chars[i], out);
    }
}

static void put_string(FILE *out, const char *string)
{
    put_text(out, string, strlen(string));
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static size_t name_length(const char *at)
{
    return strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-");
}

/* The length of the value's or label's name that starts at `at`, with its sigil, or 0. */
static size_t token_length(const column *c, const char *line, const char *at)
{
    if (c->syntax == ASSEMBLY)
        return starts_with(at, ".L") ? 2 + strspn(at + 2, "BCPIJT0123456789_") : 0;
    if (c->syntax == LLVM && at == line && at[name_length(at)] == ':')
        return name_length(at);
    if (*at != '%' && *at != '@')
        return 0;
    size_t length = c->syntax == IR ? strspn(at + 1, "0123456789") : name_length(at + 1);
    return length ? length + 1 : 0;
}

static bool is_definition(const column *c, const char *line, const char *at, size_t length)
{
    if (at[length] == ':')
        return true;
    if (c->syntax == IR)
        return *at == '@' && !starts_with(line + strspn(line, " "), "exit");
    return c->syntax == LLVM &&
           (starts_with(at + length, " = ") || starts_with(line, "define ") || starts_with(line, "declare "));
}

static void put_token(const column *c, const char *line, const char *at, size_t length)
{
    bool defines = is_definition(c, line, at, length), global = *at == '@';
    int sigil = *at == '%' || *at == '@';
    fprintf(c->out, "%ss%u-%u-%.*s\">%.*s%s", defines ? "<dfn id=\"" : "<a href=\"#", c->number,
            global ? 0 : c->function, (int)length - sigil, at + sigil, (int)length, at,
            defines ? "</dfn>" : "</a>");
}

/* LLVM prints no label for an entry block without a name, which takes the number after the parameters'. */
static void put_entry_block(const column *c, const char *line)
{
    size_t length = strcspn(line, "\n");
    if (line[length] && token_length(c, line + length + 1, line + length + 1))
        return;
    unsigned number = 0;
    for (size_t i = 0; i < length; i++)
        number += line[i] == '%' && isdigit((unsigned char)line[i + 1]);
    fprintf(c->out, "<dfn id=\"s%u-%u-%u\"></dfn>", c->number, c->function, number);
}

static void put_code(column *c, const char *text)
{
    const char *line = text;
    for (const char *at = text; *at;) {
        if (at == line && c->syntax == LLVM && starts_with(line, "define ")) {
            c->function++;
            put_entry_block(c, line);
        }
        size_t length = token_length(c, line, at);
        if (length && (c->syntax != ASSEMBLY || length > 2))
            put_token(c, line, at, length);
        else
            put_text(c->out, at, length = 1);
        at += length;
        line = at[-1] == '\n' ? at : line;
    }
}

static void put_name(FILE *out, const cli_stage *stage)
{
    if (stage->pipeline) {
        put_string(out, stage->pipeline);
        fputs(": ", out);
    }
    put_string(out, stage->name);
}

static void put_stage(FILE *out, const cli_stage *stage, uint32_t number)
{
    fprintf(out, "<section id=\"s%u\"%s><h2>", number, stage->text ? "" : " class=\"same\"");
    put_name(out, stage);
    if (!stage->text) {
        fputs(" <small>no change</small></h2></section>\n", out);
        return;
    }
    size_t lines = 0;
    for (const char *at = stage->text; (at = strchr(at, '\n')); at++)
        lines++;
    fprintf(out, " <small>%zu lines</small></h2>\n<pre>", lines);
    syntax kind = starts_with(stage->name, "llvm")       ? LLVM
                  : starts_with(stage->name, "assembly") ? ASSEMBLY
                                                         : IR;
    put_code(&(column){out, kind, number, 0}, stage->text);
    fputs("</pre></section>\n", out);
}

void cli_write_page(FILE *out, const char *title, const cli_stage *stages, uint32_t count)
{
    fprintf(out, "%s<title>", head);
    put_string(out, title);
    fputs("</title>\n<header><h1>", out);
    put_string(out, title);
    fputs("</h1><nav>\n", out);
    for (uint32_t i = 0; i < count; i++) {
        fprintf(out, "<a href=\"#s%u\">", i);
        put_name(out, &stages[i]);
        fputs("</a>\n", out);
    }
    fputs("</nav></header>\n<main>\n", out);
    for (uint32_t i = 0; i < count; i++)
        put_stage(out, &stages[i], i);
    fputs("</main>\n</html>\n", out);
}
