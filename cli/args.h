/* Commands, their flags, and a parsed command line. */
#ifndef CLI_ARGS_H
#define CLI_ARGS_H

#include "cli/base/pool.h"

#include <stdio.h>

/* A table of flags ends with a row of zeros. */
typedef struct cli_flag {
    const char *name;  /* without the dashes */
    const char *value; /* as the help shows it; NULL for a switch */
    const char *help;
} cli_flag;

typedef struct cli_args cli_args;

typedef struct cli_command {
    const char *name;
    const char *summary;  /* one line */
    const char *operands; /* "SHADER|JOB.amber" */
    const char *details;  /* for the help; may be NULL */
    const char *example;
    const cli_flag *flags[6];
    uint32_t min_operands, max_operands;
    bool wraps_program; /* everything from the first operand on is an operand */
    /* On failure, main prints cli_message() unless it is empty. */
    cli_status (*run)(const cli_args *args);
} cli_command;

typedef struct cli_option {
    const char *name, *value;
} cli_option;

struct cli_args {
    const cli_command *command;
    cli_pool *pool; /* lasts until the command returns */
    CLI_LIST(cli_option) options;
    CLI_LIST(const char *) operands;
};

cli_status cli_args_parse(const cli_command *command, int count, char **words, cli_args *args);
bool cli_has_flag(const cli_command *command, const char *name);
void cli_command_help(const cli_command *command, FILE *out);

/* The value of the flag's last use: "" for a switch, NULL if it was not given. */
const char *cli_arg(const cli_args *args, const char *name);
/* The value of its use number `index`, or NULL. */
const char *cli_arg_at(const cli_args *args, const char *name, uint32_t index);
/* These leave *out alone if the flag was not given. */
cli_status cli_arg_integer(const cli_args *args, const char *name, uint32_t min, uint32_t max, uint32_t *out);
cli_status cli_arg_real(const cli_args *args, const char *name, double *out); /* finite, and not negative */

/* "X[,Y[,Z]]". Axes that are left out keep their value. */
cli_status cli_parse_triple(const char *text, uint32_t out[3]);

/* "NAME=VALUE". */
cli_status cli_split_pair(cli_pool *pool, const char *text, const char **name, const char **value);
/* Where `word` is in a list that ends with NULL, or -1. */
int cli_index_of(const char *const *words, const char *word);

#endif
