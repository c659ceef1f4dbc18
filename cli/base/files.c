#include "cli/base/files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 256 << 20 };

struct cli_output {
    const char *path;
    const char *stand_in; /* NULL once it is in place, and for a device or a pipe */
    FILE *file;
};

bool cli_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

const char *cli_path_beside(cli_pool *pool, const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return cli_format(pool, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name);
}

static cli_status read_stream(cli_pool *pool, int file, const uint8_t **bytes, uint64_t *size)
{
    uint8_t *data = nullptr;
    uint64_t capacity = 0;
    for (*size = 0;;) {
        if (*size == capacity) {
            uint8_t *larger;
            capacity = capacity ? 2 * capacity : BUFSIZ;
            CLI_TRY(cli_alloc_data(pool, capacity, &larger));
            data = *size ? memcpy(larger, data, *size) : larger;
        }
        ssize_t count = read(file, data + *size, capacity - *size);
        if (count < 0)
            return CLI_REFUSE("%s", strerror(errno));
        if (!count)
            break;
        *size += count;
    }
    *bytes = data;
    return CLI_OK;
}

static cli_status read_open_file(cli_pool *pool, int file, const uint8_t **bytes, uint64_t *size)
{
    struct stat info;
    if (fstat(file, &info) != 0 || !S_ISREG(info.st_mode) || !info.st_size)
        return read_stream(pool, file, bytes, size);
    void *mapping = mmap(nullptr, info.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (mapping == MAP_FAILED)
        return CLI_REFUSE("%s", strerror(errno));
    cli_pool_own(pool, mapping, info.st_size, cli_unmap);
    *bytes = mapping;
    *size = info.st_size;
    return CLI_OK;
}

cli_status cli_read_file(cli_pool *pool, const char *path, const uint8_t **bytes, uint64_t *size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return CLI_REFUSE("%s: %s", path, strerror(errno));
    cli_status status = read_open_file(pool, file, bytes, size);
    close(file);
    return cli_in(path, status);
}

cli_status cli_clean_text(cli_pool *pool, const uint8_t *bytes, uint64_t size, const char **out)
{
    if (size > MAX_TEXT_BYTES)
        return CLI_REFUSE("text may be at most %d MiB long", MAX_TEXT_BYTES >> 20);
    if (memchr(bytes, 0, size))
        return CLI_REFUSE("it holds zero bytes, so it is binary or UTF-16; text must be saved as UTF-8");

    char *text = cli_alloc(pool, size + 1);
    *out = text;
    for (uint64_t i = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < size; i++) {
        if (bytes[i] != '\r')
            *text++ = (char)bytes[i];
        else if (i + 1 == size || bytes[i + 1] != '\n')
            *text++ = '\n';
    }
    return CLI_OK;
}

cli_status cli_read_text(cli_pool *pool, const char *path, const char **out)
{
    const uint8_t *bytes;
    uint64_t size;
    CLI_TRY(cli_read_file(pool, path, &bytes, &size));
    return cli_in(path, cli_clean_text(pool, bytes, size, out));
}

static void discard(void *object, size_t size)
{
    (void)size;
    struct cli_output *output = object;
    if (output->file)
        fclose(output->file);
    if (output->stand_in)
        unlink(output->stand_in);
}

static cli_status cannot_write(const char *path)
{
    return CLI_REFUSE("cannot write %s: %s", path, strerror(errno));
}

cli_status cli_output_open(cli_outputs *outputs, const char *path, FILE **out)
{
    cli_pool *pool = outputs->pool;
    struct cli_output *output = CLI_NEW(pool, struct cli_output, 1);
    *CLI_APPEND(pool, outputs->files) = output;
    cli_pool_own(pool, output, 0, discard);

    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        output->path = path;
        *out = output->file = fopen(path, "we");
        return *out ? CLI_OK : cannot_write(path);
    }
    /* A link keeps pointing at the file, and the file keeps its permissions. */
    char target[PATH_MAX];
    output->path = cli_format(pool, "%s", exists && realpath(path, target) ? target : path);
    if (exists && access(path, W_OK) != 0)
        return cannot_write(path);
    const char *stand_in = cli_format(pool, "%s.%d-%u.part", output->path, getpid(), outputs->files.count);
    *out = output->file = fopen(stand_in, "wxe");
    if (!*out)
        return cannot_write(path);
    output->stand_in = stand_in;
    return exists && fchmod(fileno(*out), old.st_mode) != 0 ? cannot_write(path) : CLI_OK;
}

cli_status cli_outputs_commit(cli_outputs *outputs)
{
    CLI_EACH (each, outputs->files) {
        FILE *file = (*each)->file;
        (*each)->file = nullptr;
        bool damaged = ferror(file);
        if (fclose(file) != 0 || damaged)
            return cannot_write((*each)->path);
    }
    CLI_EACH (each, outputs->files) {
        if ((*each)->stand_in && rename((*each)->stand_in, (*each)->path) != 0)
            return cannot_write((*each)->path);
        (*each)->stand_in = nullptr;
    }
    return CLI_OK;
}

const char *cli_safe_name(cli_pool *pool, const char *name, uint32_t number)
{
    char *safe = cli_format(pool, "%.*s", NAME_MAX / 2, name);
    for (char *next = safe; *next; next++)
        if (!isalnum((unsigned char)*next) && (*next != '.' || next == safe))
            *next = '_';
    return strcmp(safe, name) == 0 ? safe : cli_format(pool, "%s-%u", safe, number);
}
