#include "cli/compare/table.h"

#include <stdio.h>
#include <string.h>

void cli_table_print(const cli_table *table, int indent)
{
    int *widths = CLI_NEW(table->pool, int, table->columns);
    for (uint32_t i = 0; i < table->cells.count; i++) {
        int width = (int)strlen(table->cells.items[i]);
        if (width > widths[i % table->columns])
            widths[i % table->columns] = width;
    }
    for (uint32_t i = 0; i < table->cells.count; i++) {
        uint32_t column = i % table->columns;
        if (column)
            printf("   %*s", widths[column], table->cells.items[i]);
        else
            printf("%*s%-*s", indent, "", widths[0], table->cells.items[i]);
        if (column + 1 == table->columns)
            putchar('\n');
    }
}
