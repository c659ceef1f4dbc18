/* lanewise exec: a Vulkan program, with Lanewise as its only driver. */
#include "cli/base/files.h"
#include "cli/commands/commands.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MANIFEST "lanewise_icd.json"

static cli_status find_manifest(cli_pool *pool, char out[PATH_MAX])
{
    static const char *const places[] = {MANIFEST, CLI_BIN_TO_DATA "/vulkan/icd.d/" MANIFEST};
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return CLI_REFUSE("cannot find this program's folder: %s", strerror(errno));
    for (size_t i = 0; i < CLI_COUNT(places); i++)
        if (realpath(cli_path_beside(pool, program, places[i]), out))
            return CLI_OK;
    return CLI_REFUSE("the driver is not installed: there is no %s",
                      cli_path_beside(pool, program, places[1]));
}

static cli_status exec(const cli_args *args)
{
    char manifest[PATH_MAX];
    CLI_TRY(find_manifest(args->pool, manifest));
    setenv("VK_DRIVER_FILES", manifest, true);
    setenv("VK_ICD_FILENAMES", manifest, true); /* programs may bundle a loader that knows only this name */
    if (cli_arg(args, "check"))
        setenv("LANEWISE_CHECK", "1", true);

    char **words = CLI_NEW(args->pool, char *, args->operands.count + 1);
    memcpy(words, args->operands.items, args->operands.count * sizeof *words);
    execvp(words[0], words);
    return CLI_REFUSE("cannot run %s: %s", words[0], strerror(errno));
}

static const cli_flag exec_flags[] = {
    {"check", nullptr, "check every shader that the program runs"},
    {0},
};

const cli_command cli_exec_command = {
    .name = "exec",
    .summary = "Run a Vulkan program on Lanewise's driver",
    .operands = "PROGRAM [ARGUMENT]...",
    .details = "The exit status is the program's.",
    .example = "lanewise exec vulkaninfo --summary",
    .flags = {exec_flags},
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .wraps_program = true,
    .run = exec,
};
