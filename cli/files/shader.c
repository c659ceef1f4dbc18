#include "cli/files/shader.h"

#include "cli/base/files.h"
#include "cli/base/scalar.h"

#include <pthread.h>
#include <shaderc/shaderc.h>
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    DEFAULT_MINOR_VERSION = 5,
    HLSL_MINOR_VERSION = 3, /* glslang 12 makes invalid modules of HLSL for later versions */
    MAX_INCLUDE_DEPTH = 64,
};

/* Indexed by SPIR-V's minor version. */
static const struct {
    spv_target_env assembler;
    shaderc_env_version vulkan;
    const char *vulkan_name;
} targets[] = {
    {SPV_ENV_UNIVERSAL_1_0, shaderc_env_version_vulkan_1_0, "vulkan1.0"},
    {SPV_ENV_UNIVERSAL_1_1, shaderc_env_version_vulkan_1_1, ""},
    {SPV_ENV_UNIVERSAL_1_2, shaderc_env_version_vulkan_1_1, ""},
    {SPV_ENV_UNIVERSAL_1_3, shaderc_env_version_vulkan_1_1, "vulkan1.1"},
    {SPV_ENV_UNIVERSAL_1_4, shaderc_env_version_vulkan_1_2, "vulkan1.1spv1.4"},
    {SPV_ENV_UNIVERSAL_1_5, shaderc_env_version_vulkan_1_2, "vulkan1.2"},
    {SPV_ENV_UNIVERSAL_1_6, shaderc_env_version_vulkan_1_3, "vulkan1.3"},
};

cli_status cli_parse_target(const char *name, uint32_t *minor_version)
{
    for (uint32_t minor = 0; minor < CLI_COUNT(targets) && *name; minor++) {
        char spirv_name[] = {'s', 'p', 'v', '1', '.', (char)('0' + minor), 0};
        if (strcmp(name, spirv_name) == 0 || strcmp(name, targets[minor].vulkan_name) == 0) {
            *minor_version = minor;
            return CLI_OK;
        }
    }
    return CLI_REFUSE("unknown target '%s'; there are spv1.0 to spv1.6, and vulkan1.0 to vulkan1.3", name);
}

static cli_status keep_words(cli_pool *pool, const void *bytes, size_t size, cli_shader *out)
{
    if (!size || size % sizeof(uint32_t))
        return CLI_REFUSE("%s: %zu bytes are not a whole number of SPIR-V words", out->name, size);
    uint32_t *words = memcpy(cli_alloc(pool, size), bytes, size);
    out->words = words;
    out->word_count = size / sizeof *words;
    if (words[0] == __builtin_bswap32(SpvMagicNumber))
        for (size_t i = 0; i < out->word_count; i++)
            words[i] = __builtin_bswap32(words[i]);
    return CLI_OK;
}

/* Leaves out white space, which editors and version control change. */
static void hash_text(const char *text, cli_shader *shader)
{
    while (*(text += strspn(text, " \t\n"))) {
        size_t length = strcspn(text, " \t\n");
        shader->hash = XXH3_64bits_withSeed(text, length, shader->hash);
        text += length;
    }
}

static cli_status assemble(cli_pool *pool, const cli_source *source, cli_shader *out)
{
    spv_context context = spvContextCreate(targets[source->minor_version].assembler);
    spv_binary binary = nullptr;
    spv_diagnostic problem = nullptr;
    cli_status status;
    if (spvTextToBinary(context, source->data, source->size, &binary, &problem) == SPV_SUCCESS)
        status = keep_words(pool, binary->code, binary->wordCount * sizeof(uint32_t), out);
    else if (problem)
        status = CLI_REFUSE("%s:%zu:%zu: %s", source->path, source->first_line + problem->position.line,
                            problem->position.column + 1, problem->error);
    else
        status = CLI_REFUSE("%s: not SPIR-V assembly", source->path);
    spvDiagnosticDestroy(problem);
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return status;
}

typedef struct includer {
    cli_pool *pool;
    const cli_source *source;
    cli_shader *shader;
} includer;

static shaderc_include_result *find_include(void *user, const char *name, int type, const char *from,
                                            size_t depth)
{
    (void)type;
    includer *self = user;
    const char *path = cli_path_beside(self->pool, from, name), *text = nullptr;
    for (uint32_t i = 0; i < self->source->include_count; i++)
        if (strcmp(self->source->includes[i].path, name) == 0)
            text = self->source->includes[i].text;
    cli_status status = CLI_OK;
    if (depth > MAX_INCLUDE_DEPTH)
        status = CLI_REFUSE("includes are nested more than %d deep", MAX_INCLUDE_DEPTH);
    else if (!text)
        status = cli_read_text(self->pool, path, &text);

    if (status == CLI_OK) {
        hash_text(text, self->shader);
    } else {
        path = "";
        text = cli_format(self->pool, "%s", cli_message());
    }
    shaderc_include_result *result = CLI_NEW(self->pool, shaderc_include_result, 1);
    *result = (shaderc_include_result){path, strlen(path), text, strlen(text), nullptr};
    return result;
}

static void leave_include(void *user, shaderc_include_result *result)
{
    (void)user, (void)result;
}

/* Empty lines move a script's shader to its line numbers in the script. Nothing may come before the
 * #version of GLSL ES, so they follow it. */
static const char *move_to_first_line(cli_pool *pool, const cli_source *source)
{
    const char *text = source->data, *version = strstr(text, "#version");
    const char *rest = version ? strchrnul(version, '\n') : text;
    char *lines = memset(cli_alloc(pool, source->first_line), '\n', source->first_line - 1);
    return cli_format(pool, "%.*s%s%s", (int)(rest - text), text, lines, rest);
}

/* glslang takes tens of milliseconds to build its tables, and keeps them while a compiler lives. */
static shaderc_compiler_t compiler;

static void make_compiler(void)
{
    compiler = shaderc_compiler_initialize();
}

static cli_status compile(cli_pool *pool, const cli_source *source, cli_shader *out)
{
    /* Without one, glslang prints its own tables in place of an error. */
    if (source->language == CLI_GLSL && !strstr(source->data, "version"))
        return CLI_REFUSE("%s:%u: this is neither SPIR-V, nor GLSL with a #version line", source->path,
                          source->first_line);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_compiler);

    includer includes = {pool, source, out};
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_source_language(
        options, source->language == CLI_HLSL ? shaderc_source_language_hlsl : shaderc_source_language_glsl);
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           targets[source->minor_version].vulkan);
    shaderc_compile_options_set_target_spirv(options, shaderc_spirv_version_1_0 | source->minor_version << 8);
    shaderc_compile_options_set_generate_debug_info(options);
    shaderc_compile_options_set_include_callbacks(options, find_include, leave_include, &includes);
    /* The device decides how large a workgroup may be. */
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_z,
                                      LW_MAX_INVOCATIONS);

    const char *text = move_to_first_line(pool, source);
    const char *entry = source->language == CLI_HLSL && source->entry ? source->entry : "main";
    shaderc_compilation_result_t result = shaderc_compile_into_spv(
        compiler, text, strlen(text), shaderc_compute_shader, source->path, entry, options);
    cli_status status;
    if (!result)
        status = CLI_REFUSE("out of memory");
    else if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        status = CLI_REFUSE("%s", shaderc_result_get_error_message(result));
    else
        status = keep_words(pool, shaderc_result_get_bytes(result), shaderc_result_get_length(result), out);
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    return status;
}

cli_status cli_shader_compile(cli_pool *pool, const cli_source *source, cli_shader *out)
{
    *out = (cli_shader){.name = source->path};
    if (source->language == CLI_BINARY) {
        CLI_TRY(keep_words(pool, source->data, source->size, out));
        out->hash = XXH3_64bits(out->words, source->size);
        return CLI_OK;
    }
    hash_text(source->data, out);
    return source->language == CLI_ASSEMBLY ? assemble(pool, source, out) : compile(pool, source, out);
}

static bool is_binary(const char *path, const uint8_t *bytes, uint64_t size)
{
    uint64_t first = size >= sizeof(uint32_t) ? cli_load(LW_SCALAR_U32, bytes) : 0;
    return first == SpvMagicNumber || first == __builtin_bswap32(SpvMagicNumber) ||
           cli_has_extension(path, ".spv");
}

static cli_language language_of_text(const char *path, const char *text)
{
    if (cli_has_extension(path, ".hlsl"))
        return CLI_HLSL;
    if (cli_has_extension(path, ".spvasm") || (strstr(text, "OpMemoryModel") && !strstr(text, "#version")))
        return CLI_ASSEMBLY;
    return CLI_GLSL;
}

/* spirv-dis opens with a comment that gives the version. */
static uint32_t default_version(cli_language language, const char *text)
{
    if (language == CLI_HLSL)
        return HLSL_MINOR_VERSION;
    static const char comment[] = "; Version: 1.";
    const char *found = language == CLI_ASSEMBLY ? strstr(text, comment) : nullptr;
    uint32_t minor = found ? (uint32_t)(found[sizeof comment - 1] - '0') : UINT32_MAX;
    return minor < CLI_COUNT(targets) ? minor : DEFAULT_MINOR_VERSION;
}

cli_status cli_shader_load(cli_pool *pool, const char *path, const char *target, const char *entry,
                           cli_shader *out)
{
    const uint8_t *bytes;
    uint64_t size;
    CLI_TRY(cli_read_file(pool, path, &bytes, &size));
    cli_source source = {CLI_BINARY, path, 1, bytes, size, .entry = entry};
    if (!is_binary(path, bytes, size)) {
        const char *text;
        CLI_TRY(cli_in(path, cli_clean_text(pool, bytes, size, &text)));
        source.language = language_of_text(path, text);
        source.data = text;
        source.size = strlen(text);
        source.minor_version = default_version(source.language, text);
    }
    if (target)
        CLI_TRY(cli_parse_target(target, &source.minor_version));
    return cli_shader_compile(pool, &source, out);
}
