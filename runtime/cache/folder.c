/* Entries on disk, each in a file named for its key.
 *
 * A file is written under another name and then renamed, so that no process reads half of one. Nothing is
 * synced: the checksum turns what a power cut leaves into a miss. The files are spread over shelves, each
 * with a limit of its own, so that keeping the whole within bounds takes a look at one short list. */
#include "runtime/cache/cache.h"
#include "runtime/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHELVES = 64, SHELF_BYTES = 4 << 20, SHELF_FILES = 128, KEY_DIGITS = 2 * sizeof(lw_digest) };

#define UNFINISHED ".XXXXXX"

static char *join(const char *start, const char *rest)
{
    char *path;
    return asprintf(&path, "%s%s", start, rest) < 0 ? nullptr : path;
}

char *lw_folder_choose(const lw_context_params *params)
{
    const char *caches = lw_setting("XDG_CACHE_HOME"), *home = lw_setting("HOME");
    if (params->no_cache || !lw_switch("LANEWISE_CACHE", true))
        return nullptr;
    if (params->cache_dir)
        return *params->cache_dir ? strdup(params->cache_dir) : nullptr;
    /* The XDG specification has relative paths ignored. */
    if (caches && caches[0] == '/')
        return join(caches, "/lanewise");
    return home && home[0] == '/' ? join(home, "/.cache/lanewise") : nullptr;
}

static bool path_of(const char *folder, const lw_digest *key, char path[PATH_MAX])
{
    char name[KEY_DIGITS + 1];
    for (size_t i = 0; i < sizeof key->bytes; i++)
        snprintf(name + 2 * i, sizeof name - 2 * i, "%02x", key->bytes[i]);
    return snprintf(path, PATH_MAX, "%s/%02x/%s", folder, key->bytes[0] % SHELVES, name) < PATH_MAX;
}

/* An entry is machine code, so one that anybody else could have written is never run. */
static bool is_private_file(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

lw_entry *lw_folder_find(const char *folder, const lw_digest *key)
{
    char path[PATH_MAX];
    int file = path_of(folder, key, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
    if (file < 0)
        return nullptr;
    struct stat status;
    lw_entry *entry = nullptr;
    if (fstat(file, &status) == 0 && is_private_file(&status) && status.st_size <= SHELF_BYTES)
        entry = malloc((size_t)status.st_size);
    if (entry &&
        (read(file, entry, (size_t)status.st_size) != status.st_size ||
         !lw_entry_is_sound(entry, (size_t)status.st_size) || memcmp(&entry->key, key, sizeof *key) != 0)) {
        free(entry);
        entry = nullptr;
    }
    close(file);
    return entry;
}

/* Makes the folder that holds `path`, and those above it. */
static bool make_parent(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return false;
    *slash = 0;
    bool exists = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    if (!exists && errno == ENOENT && make_parent(path))
        exists = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    *slash = '/';
    return exists;
}

/* The user may have chosen a folder that holds other files too. */
static bool is_our_name(const char *name)
{
    size_t length = strlen(name);
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           (length == KEY_DIGITS || (length == KEY_DIGITS + strlen(UNFINISHED) && name[KEY_DIGITS] == '.'));
}

/* Removes the least recently used file if the shelf has no room for `size` more bytes. */
static bool remove_one_if_full(DIR *shelf, size_t size)
{
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_use = 0;
    size_t files = 1;
    rewinddir(shelf);
    for (const struct dirent *file; (file = readdir(shelf));) {
        struct stat status;
        if (!is_our_name(file->d_name) ||
            fstatat(dirfd(shelf), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        files++;
        size += (size_t)status.st_size;
        time_t use = LW_MAX(status.st_atime, status.st_mtime);
        if (!oldest[0] || use < oldest_use) {
            snprintf(oldest, sizeof oldest, "%s", file->d_name);
            oldest_use = use;
        }
    }
    return (files > SHELF_FILES || size > SHELF_BYTES) && unlinkat(dirfd(shelf), oldest, 0) == 0;
}

static bool make_room(char *path, size_t size)
{
    char *slash = strrchr(path, '/');
    *slash = 0;
    DIR *shelf = opendir(path);
    *slash = '/';
    if (!shelf)
        return make_parent(path);
    while (remove_one_if_full(shelf, size))
        continue;
    closedir(shelf);
    return true;
}

/* Writing past the process's limit on file size would raise a signal that ends it. */
static bool may_write(size_t size)
{
    struct rlimit limit;
    return size <= SHELF_BYTES && getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

void lw_folder_add(const char *folder, const lw_entry *entry)
{
    size_t size = lw_entry_size(entry);
    char path[PATH_MAX], unfinished[PATH_MAX + sizeof UNFINISHED];
    if (!may_write(size) || !path_of(folder, &entry->key, path) || !make_room(path, size))
        return;
    snprintf(unfinished, sizeof unfinished, "%s" UNFINISHED, path);
    int file = mkostemp(unfinished, O_CLOEXEC);
    if (file < 0)
        return;
    bool written = write(file, entry, size) == (ssize_t)size;
    if (close(file) != 0 || !written || rename(unfinished, path) != 0)
        unlink(unfinished);
}
