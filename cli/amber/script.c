/* A script's top level: requirements, shaders, and the table of statements. */
#include "cli/amber/parser.h"

#include "cli/base/files.h"

#include <stdlib.h>
#include <string.h>

/* Amber's own default is SPIR-V 1.0, which has no subgroup operations. */
enum { DEFAULT_MINOR_VERSION = 3 };

static cli_status parse_feature(amber_parser *p)
{
    return amber_name(p, CLI_APPEND(p->pool, p->job->features));
}

static cli_status parse_extension(amber_parser *p)
{
    CLI_TRY(amber_name(p, CLI_APPEND(p->pool, p->job->extensions)));
    if (strcmp(p->word, "VK_KHR_spirv_1_4") == 0)
        p->minor_version = 4;
    return CLI_OK;
}

static cli_status skip_statement(amber_parser *p)
{
    while (!amber_at_end(p))
        amber_word(p);
    return CLI_OK;
}

static cli_status parse_virtual_file(amber_parser *p)
{
    cli_text_file *file = CLI_APPEND(p->pool, p->files);
    CLI_TRY(amber_name(p, &file->path));
    return amber_text_block(p, &file->text);
}

static cli_status read_virtual_file(amber_parser *p, cli_source *source)
{
    CLI_TRY(amber_name(p, &source->path));
    CLI_EACH (file, p->files)
        if (strcmp(file->path, source->path) == 0)
            source->data = file->text;
    return source->data ? CLI_OK : CLI_REFUSE("there is no VIRTUAL_FILE '%s'", source->path);
}

static cli_status read_shader_text(amber_parser *p, cli_source *source)
{
    const char *text;
    if (amber_accept(p, "VIRTUAL_FILE"))
        return read_virtual_file(p, source);
    if (amber_accept(p, "FILE")) {
        source->path = cli_path_beside(p->pool, p->job->path, amber_word(p));
        CLI_TRY(cli_read_text(p->pool, source->path, &text));
    } else {
        CLI_TRY(amber_end(p));
        source->first_line = p->at.line + 1;
        CLI_TRY(amber_text_block(p, &text));
    }
    source->data = text;
    return CLI_OK;
}

static cli_status read_shader_binary(amber_parser *p, cli_source *source)
{
    const uint8_t *bytes;
    uint64_t size;
    CLI_TRY(amber_expect(p, "FILE"));
    source->path = cli_path_beside(p->pool, p->job->path, amber_word(p));
    CLI_TRY(cli_read_file(p->pool, source->path, &bytes, &size));
    source->data = bytes;
    source->size = size;
    return CLI_OK;
}

static cli_status decode_hex(amber_parser *p, cli_source *source)
{
    const char *next = source->data;
    uint8_t *bytes = cli_alloc(p->pool, source->size);
    source->data = bytes;
    for (source->size = 0; *(next += strspn(next, " \t\n"));) {
        char *end;
        unsigned long byte = strtoul(next, &end, 16);
        if (end == next || byte > UINT8_MAX)
            return CLI_REFUSE("SPIRV-HEX takes bytes in hexadecimal, with spaces between");
        bytes[source->size++] = (uint8_t)byte;
        next = end;
    }
    return CLI_OK;
}

static const cli_shader *shader_named(const amber_parser *p, const char *name)
{
    CLI_EACH (shader, p->shaders)
        if (strcmp((*shader)->name, name) == 0)
            return *shader;
    return nullptr;
}

cli_status amber_shader(amber_parser *p, const cli_shader **out)
{
    *out = shader_named(p, amber_word(p));
    return *out ? CLI_OK : CLI_REFUSE("there is no SHADER '%s'", p->word);
}

static cli_status parse_shader(amber_parser *p)
{
    enum { GLSL, HLSL, ASSEMBLY, BINARY, HEX, OPENCL };
    static const char *const formats[] = {"GLSL",      "HLSL",     "SPIRV-ASM", "SPIRV-BIN",
                                          "SPIRV-HEX", "OPENCL-C", nullptr};
    static const cli_language languages[] = {CLI_GLSL, CLI_HLSL, CLI_ASSEMBLY, CLI_BINARY, CLI_BINARY};
    if (!amber_accept(p, "compute") && !amber_accept(p, "multi"))
        return CLI_FAIL(CLI_UNSUPPORTED, "only compute shaders are supported, not '%s'", p->word);
    const char *name;
    uint8_t format;
    CLI_TRY(amber_name(p, &name));
    if (shader_named(p, name))
        return CLI_REFUSE("there is already a SHADER '%s'", name);
    CLI_TRY(amber_choice(p, formats, &format));
    if (format == OPENCL)
        return CLI_FAIL(CLI_UNSUPPORTED, "OPENCL-C is not supported; compile it with clspv first");

    cli_source source = {languages[format],
                         p->job->path,
                         .first_line = 1,
                         .minor_version = p->minor_version,
                         .includes = p->files.items,
                         .include_count = p->files.count};
    if (amber_accept(p, "TARGET_ENV"))
        CLI_TRY(cli_parse_target(amber_word(p), &source.minor_version));
    if (format == BINARY) {
        CLI_TRY(read_shader_binary(p, &source));
    } else {
        CLI_TRY(read_shader_text(p, &source));
        source.size = strlen(source.data);
    }
    if (format == HEX)
        CLI_TRY(decode_hex(p, &source));

    cli_shader *shader = *CLI_APPEND(p->pool, p->shaders) = CLI_NEW(p->pool, cli_shader, 1);
    cli_status status = cli_shader_compile(p->pool, &source, shader);
    shader->name = name;
    if (status != CLI_OK)
        p->at.line = 0; /* the compiler's message has the line */
    return status;
}

static cli_status refuse_graphics(amber_parser *p)
{
    return CLI_FAIL(CLI_UNSUPPORTED, "%s is not part of compute", p->word);
}

static const struct {
    const char *keyword;
    cli_status (*parse)(amber_parser *p);
} statements[] = {
    {"DEVICE_FEATURE", parse_feature},
    {"DEVICE_PROPERTY", parse_feature},
    {"DEVICE_EXTENSION", parse_extension},
    {"INSTANCE_EXTENSION", skip_statement},
    {"SET", skip_statement},
    {"VIRTUAL_FILE", parse_virtual_file},
    {"SHADER", parse_shader},
    {"STRUCT", amber_parse_struct},
    {"BUFFER", amber_parse_buffer},
    {"IMAGE", amber_parse_buffer},
    {"SAMPLER", amber_parse_sampler},
    {"PIPELINE", amber_parse_pipeline},
    {"DERIVE_PIPELINE", amber_parse_derived_pipeline},
    {"RUN", amber_parse_run},
    {"COPY", amber_parse_copy},
    {"EXPECT", amber_parse_expect},
    {"REPEAT", amber_parse_repeat},
    {"CLEAR", refuse_graphics},
    {"CLEAR_COLOR", refuse_graphics},
    {"CLEAR_DEPTH", refuse_graphics},
    {"CLEAR_STENCIL", refuse_graphics},
    {"ACCELERATION_STRUCTURE", refuse_graphics},
};

static cli_status parse_statement(amber_parser *p)
{
    amber_word(p);
    for (size_t i = 0; i < CLI_COUNT(statements); i++) {
        if (strcmp(statements[i].keyword, p->word) == 0) {
            CLI_TRY(statements[i].parse(p));
            return amber_end(p);
        }
    }
    if (*p->word == '[')
        return CLI_FAIL(CLI_UNSUPPORTED, "this is VkScript; only AmberScript is supported");
    return amber_unexpected(p, "a statement");
}

cli_status cli_job_from_script(cli_pool *pool, const char *path, const char *text, cli_job *out)
{
    *out = (cli_job){.pool = pool, .path = path};
    amber_parser p = {.job = out, .pool = pool, .at = {text, 1}, .minor_version = DEFAULT_MINOR_VERSION};
    if (!amber_skip_lines(&p))
        return CLI_REFUSE("%s: the script is empty", path);
    while (amber_skip_lines(&p)) {
        cli_status status = parse_statement(&p);
        if (status != CLI_OK)
            return p.at.line ? CLI_FAIL(status, "%s:%u: %s", path, p.at.line, cli_message()) : status;
    }
    return CLI_OK;
}
