/* Reading files, and replacing them without ever leaving half of one. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/base/pool.h"

#include <stdio.h>

/* Ignores case. */
bool cli_has_extension(const char *path, const char *extension);
/* Where `name` is, when the file at `path` mentions it. */
const char *cli_path_beside(cli_pool *pool, const char *path, const char *name);

/* A name from a shader or script, fit to name a file. Where it has to change, `number` keeps it unique. */
const char *cli_safe_name(cli_pool *pool, const char *name, uint32_t number);

/* The bytes are read-only. Pipes work too. */
cli_status cli_read_file(cli_pool *pool, const char *path, const uint8_t **bytes, uint64_t *size);
/* A copy with no byte order mark, with every line ending in \n, and with a zero at the end. */
cli_status cli_clean_text(cli_pool *pool, const uint8_t *bytes, uint64_t size, const char **out);
cli_status cli_read_text(cli_pool *pool, const char *path, const char **out);

typedef struct cli_outputs {
    cli_pool *pool;
    CLI_LIST(struct cli_output *) files;
} cli_outputs;

/* Opens a stand-in for `path`. Unless it is committed, it goes when the pool is freed. Do not close it. */
cli_status cli_output_open(cli_outputs *outputs, const char *path, FILE **out);
/* Once all are safely written, each takes its file's place. */
cli_status cli_outputs_commit(cli_outputs *outputs);

#endif
