/* A table of text, printed with its columns in line. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "cli/base/pool.h"

typedef struct cli_table {
    cli_pool *pool;
    uint32_t columns;
    CLI_LIST(const char *) cells; /* row by row */
} cli_table;

#define CLI_CELL(table, ...)                                                                                 \
    (*CLI_APPEND((table)->pool, (table)->cells) = cli_format((table)->pool, __VA_ARGS__))

/* The first column is flush left, and the others flush right. */
void cli_table_print(const cli_table *table, int indent);

#endif
