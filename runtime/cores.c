/* How many threads are worth running. More than a container's quota would only be throttled. */
#include "runtime/machine.h"
#include "runtime/pool.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 64 };

/* The file's first line, or "" if it cannot be read. */
static char *read_line(const char *root, const char *group, const char *name, char line[LINE_BYTES])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, LINE_BYTES, file))
        line[0] = 0;
    if (file)
        fclose(file);
    return line;
}

/* Rounded up; 0 for a group without a quota, which the two versions of cgroups write as "max" and -1. */
static long quota_of(const char *group, bool unified)
{
    const char *root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    char line[LINE_BYTES], *rest;
    long quota = strtol(read_line(root, group, unified ? "cpu.max" : "cpu.cfs_quota_us", line), &rest, 10);
    if (quota <= 0)
        return 0;
    long period = strtol(unified ? rest : read_line(root, group, "cpu.cfs_period_us", line), nullptr, 10);
    return period > 0 ? (quota + period - 1) / period : 0;
}

/* `line` is "ID:CONTROLLERS:PATH". The quota of every group above this one binds it too. */
static long limit_by_group(char *line, long cores)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
    if (!group)
        return cores;
    bool unified = !*controllers, governs = unified;
    while (controllers && !governs)
        governs = strcmp(strsep(&controllers, ","), "cpu") == 0;
    while (governs) {
        if (strcmp(group, "/") != 0) {
            long quota = quota_of(group, unified);
            cores = quota ? LW_MIN(cores, quota) : cores;
        }
        char *slash = strrchr(group, '/');
        if (!slash)
            break;
        *slash = 0;
    }
    return cores;
}

uint32_t lw_usable_cores(void)
{
    cpu_set_t mask;
    long cores =
        sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (groups) {
        for (char line[PATH_MAX / 2]; fgets(line, sizeof line, groups);)
            cores = limit_by_group(line, cores);
        fclose(groups);
    }
    return (uint32_t)LW_MIN(LW_MAX(cores, 1), LW_MAX_THREADS);
}
