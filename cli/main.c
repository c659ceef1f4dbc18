/* The lanewise program: picks a command, and turns its status into the exit status. */
#include "cli/commands/commands.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#define COMMAND_ADDRESS(name) &cli_##name##_command,
static const cli_command *const commands[] = {CLI_COMMANDS(COMMAND_ADDRESS)};

static void print_overview(FILE *out)
{
    fputs("Usage: lanewise COMMAND [FLAG]... [OPERAND]...\n\n"
          "Runs SPIR-V compute shaders on the CPU.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < CLI_COUNT(commands); i++)
        fprintf(out, "  %-7s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'lanewise COMMAND --help' lists a command's flags, with an example.\n"
          "Exit status: 0 success; 1 something failed or differed; 2 bad or unsupported input.\n",
          out);
}

static cli_status run_command(const char *name, int count, char **words, cli_pool *pool)
{
    for (size_t i = 0; i < CLI_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, name) != 0)
            continue;
        cli_args args = {.pool = pool};
        CLI_TRY(cli_args_parse(commands[i], count, words, &args));
        if (!cli_arg(&args, "help"))
            return commands[i]->run(&args);
        cli_command_help(commands[i], stdout);
        return CLI_OK;
    }
    return CLI_REFUSE("there is no command '%s'; see 'lanewise --help'", name);
}

static cli_status run_program(int count, char **words, cli_pool *pool)
{
    if (count < 1) {
        print_overview(stderr);
        return CLI_REPORTED(CLI_BAD_INPUT);
    }
    bool help =
        strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0;
    if (help && count > 1)
        return run_command(words[1], 1, (char *[]){"--help"}, pool);
    if (help)
        print_overview(stdout);
    else if (strcmp(words[0], "--version") == 0)
        printf("lanewise %s\n", lw_version());
    else
        return run_command(words[0], count - 1, words + 1, pool);
    return CLI_OK;
}

int main(int argc, char **argv)
{
    cli_pool pool = {0};
    cli_status status = run_program(argc - 1, argv + 1, &pool);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == CLI_OK)
        status = CLI_REFUSE("cannot write the output: %s", strerror(errno));
    if (status != CLI_OK && *cli_message())
        fprintf(stderr, "lanewise: %s\n", cli_message());
    cli_pool_free(&pool);
    /* A shell stops its loop only if the program dies of the signal. */
    if (cli_interrupted())
        raise(SIGINT);
    return status == CLI_UNSUPPORTED ? CLI_BAD_INPUT : (int)status;
}
