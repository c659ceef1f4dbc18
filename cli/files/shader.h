/* Shaders in any language, made into SPIR-V. */
#ifndef CLI_SHADER_H
#define CLI_SHADER_H

#include "cli/base/pool.h"

typedef enum cli_language { CLI_GLSL, CLI_HLSL, CLI_ASSEMBLY, CLI_BINARY } cli_language;

typedef struct cli_shader {
    const char *name;
    const uint32_t *words; /* in this machine's byte order */
    size_t word_count;
    uint64_t hash; /* of the source, so that it depends on neither the path nor the compiler */
} cli_shader;

typedef struct cli_text_file {
    const char *path, *text;
} cli_text_file;

typedef struct cli_source {
    cli_language language;
    const char *path;    /* named in messages; #include looks beside it */
    uint32_t first_line; /* of the text in that file */
    const void *data;    /* text ends with a zero byte */
    size_t size;
    uint32_t minor_version;        /* of SPIR-V 1 */
    const char *entry;             /* for HLSL; default: main */
    const cli_text_file *includes; /* found before those on disk */
    uint32_t include_count;
} cli_source;

cli_status cli_shader_compile(cli_pool *pool, const cli_source *source, cli_shader *out);
/* Tells the language from the file's content and extension. `target` and `entry` may be NULL. */
cli_status cli_shader_load(cli_pool *pool, const char *path, const char *target, const char *entry,
                           cli_shader *out);
/* "spv1.3" or "vulkan1.1". */
cli_status cli_parse_target(const char *name, uint32_t *minor_version);

#endif
