#include "cli/args.h"

#include "cli/base/scalar.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const cli_flag *find_flag(const cli_command *command, const char *name)
{
    for (size_t i = 0; i < CLI_COUNT(command->flags) && command->flags[i]; i++)
        for (const cli_flag *flag = command->flags[i]; flag->name; flag++)
            if (strcmp(flag->name, name) == 0)
                return flag;
    return nullptr;
}

bool cli_has_flag(const cli_command *command, const char *name)
{
    return find_flag(command, name);
}

/* getopt would take a function's negative arguments for flags, and all flags here are long ones. */
cli_status cli_args_parse(const cli_command *command, int count, char **words, cli_args *args)
{
    bool only_operands = false;
    args->command = command;
    for (int i = 0; i < count; i++) {
        if (only_operands || (strncmp(words[i], "--", 2) != 0 && strcmp(words[i], "-h") != 0)) {
            *CLI_APPEND(args->pool, args->operands) = words[i];
            only_operands |= command->wraps_program;
            continue;
        }
        if (strcmp(words[i], "--") == 0) {
            only_operands = true;
            continue;
        }
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) {
            *CLI_APPEND(args->pool, args->options) = (cli_option){"help", ""};
            return CLI_OK;
        }
        char *value = cli_format(args->pool, "%s", words[i] + 2);
        const char *name = strsep(&value, "=");
        const cli_flag *flag = find_flag(command, name);
        if (!flag)
            return CLI_REFUSE("%s has no flag --%s; see 'lanewise %s --help'", command->name, name,
                              command->name);
        if (!flag->value && value)
            return CLI_REFUSE("--%s takes no value", name);
        if (flag->value && !value) {
            if (++i == count)
                return CLI_REFUSE("--%s needs a value: %s", name, flag->value);
            value = words[i];
        }
        *CLI_APPEND(args->pool, args->options) = (cli_option){name, value ? value : ""};
    }
    if (args->operands.count < command->min_operands || args->operands.count > command->max_operands)
        return CLI_REFUSE("usage: lanewise %s [FLAG]... %s; see 'lanewise %s --help'", command->name,
                          command->operands, command->name);
    return CLI_OK;
}

void cli_command_help(const cli_command *command, FILE *out)
{
    fprintf(out, "Usage: lanewise %s [FLAG]... %s\n\n%s.\n", command->name, command->operands,
            command->summary);
    if (command->details)
        fprintf(out, "\n%s\n", command->details);
    fputs("\nFlags:\n", out);
    for (size_t i = 0; i < CLI_COUNT(command->flags) && command->flags[i]; i++) {
        for (const cli_flag *flag = command->flags[i]; flag->name; flag++) {
            int width = fprintf(out, "  --%s %s", flag->name, flag->value ? flag->value : "");
            fprintf(out, "%*s%s\n", width < 26 ? 28 - width : 2, "", flag->help);
        }
    }
    fprintf(out, "\nExample:\n  %s\n", command->example);
}

const char *cli_arg_at(const cli_args *args, const char *name, uint32_t index)
{
    CLI_EACH (option, args->options)
        if (strcmp(option->name, name) == 0 && index-- == 0)
            return option->value;
    return nullptr;
}

const char *cli_arg(const cli_args *args, const char *name)
{
    const char *value = nullptr;
    CLI_EACH (option, args->options)
        if (strcmp(option->name, name) == 0)
            value = option->value;
    return value;
}

cli_status cli_arg_integer(const cli_args *args, const char *name, uint32_t min, uint32_t max, uint32_t *out)
{
    const char *text = cli_arg(args, name);
    uint64_t value = *out;
    if (text && cli_parse_count(text, min, max, &value) != CLI_OK)
        return CLI_REFUSE("--%s: %s", name, cli_message());
    *out = (uint32_t)value;
    return CLI_OK;
}

cli_status cli_arg_real(const cli_args *args, const char *name, double *out)
{
    const char *text = cli_arg(args, name);
    if (!text)
        return CLI_OK;
    char *end;
    *out = strtod(text, &end);
    if (end == text || *end || !isfinite(*out) || *out < 0)
        return CLI_REFUSE("--%s: '%s' is not a number of zero or more", name, text);
    return CLI_OK;
}

cli_status cli_parse_triple(const char *text, uint32_t out[3])
{
    char copy[64];
    char *rest = snprintf(copy, sizeof copy, "%s", text) < (int)sizeof copy ? copy : nullptr;
    for (int axis = 0; axis < 3 && rest; axis++) {
        uint64_t value;
        CLI_TRY(cli_parse_count(strsep(&rest, ","), 0, UINT32_MAX, &value));
        out[axis] = (uint32_t)value;
        if (!rest)
            return CLI_OK;
    }
    return CLI_REFUSE("'%s' is not of the form X[,Y[,Z]]", text);
}

cli_status cli_split_pair(cli_pool *pool, const char *text, const char **name, const char **value)
{
    char *rest = cli_format(pool, "%s", text);
    *name = strsep(&rest, "=");
    *value = rest;
    return rest && *rest && **name ? CLI_OK : CLI_REFUSE("expected NAME=VALUE");
}

int cli_index_of(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}
