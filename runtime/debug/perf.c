/* Linux's perf names generated code from the lines "START SIZE name" of /tmp/perf-PID.map. */
#include "runtime/debug/debug.h"
#include "runtime/machine.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void lw_perf_name(const void *code, size_t size, const char *entry, uint64_t hash)
{
    if (!lw_switch("LANEWISE_PERF", false))
        return;

    /* The name is easy to guess and the folder is everyone's, so write only to a plain file of our own. */
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_uid == geteuid() &&
        facts.st_nlink == 1) {
        entry = entry ? entry : "kernel";
        dprintf(file, "%" PRIxPTR " %zx lanewise:%.*s:%08" PRIx32 "\n", (uintptr_t)code, size,
                (int)LW_MIN(strcspn(entry, "\r\n"), 200), entry, (uint32_t)hash);
    }
    close(file);
}
