/* --save and --print. */
#include "cli/base/files.h"
#include "cli/base/layout.h"
#include "cli/job/image.h"

enum { VALUES_PER_LINE = 8, BYTES_PER_LINE = 16 };

const cli_flag cli_output_flags[] = {
    {"save", "B=FILE", "write a buffer or image as .npy, .png or raw bytes, by extension"},
    {"print", "B", "print a buffer's values"},
    {0},
};

static cli_status find_saved(const cli_job *job, const char *pair, cli_resource **resource, const char **path)
{
    const char *name;
    cli_status status = cli_split_pair(job->pool, pair, &name, path);
    return cli_in(cli_format(job->pool, "--save %s", pair),
                  status ? status : cli_job_find_resource(job, name, resource));
}

cli_status cli_job_check_outputs(const cli_job *job, const cli_args *args)
{
    cli_resource *resource;
    const char *text, *path;
    for (uint32_t i = 0; (text = cli_arg_at(args, "save", i)); i++)
        CLI_TRY(find_saved(job, text, &resource, &path));
    for (uint32_t i = 0; (text = cli_arg_at(args, "print", i)); i++)
        CLI_TRY(cli_in("--print", cli_job_find_resource(job, text, &resource)));
    return CLI_OK;
}

static cli_status values_of(cli_pool *pool, const cli_resource *resource, cli_array *out)
{
    *out = resource->array;
    return resource->dimensions && resource->format ? cli_image_to_array(pool, resource, out) : CLI_OK;
}

static void print_rows(const cli_array *array, FILE *out)
{
    uint64_t bytes = cli_scalars[array->scalar].bytes, count = array->size / bytes;
    uint64_t row = array->rank > 1 ? array->shape[array->rank - 1]
                   : array->scalar ? VALUES_PER_LINE
                                   : BYTES_PER_LINE;
    for (uint64_t i = 0; i < count; i++) {
        fputs(cli_show(array->scalar, cli_load(array->scalar, array->data + i * bytes)).text, out);
        fputc((i + 1) % row && i + 1 < count ? ' ' : '\n', out);
    }
}

static void print_members(const cli_resource *resource, FILE *out)
{
    for (uint64_t offset = 0; offset < resource->array.size;) {
        lw_scalar scalar = cli_layout_run(resource->layout, offset).scalar;
        uint64_t end = offset + cli_scalars[scalar].bytes;
        cli_pool scratch = {0};
        if (scalar && end <= resource->array.size)
            fprintf(out, "%s = %s\n", cli_layout_path(&scratch, resource->layout, offset, resource->name),
                    cli_show(scalar, cli_load(scalar, resource->array.data + offset)).text);
        cli_pool_free(&scratch);
        offset = end;
    }
}

static cli_status print(const cli_job *job, const char *name, bool titled, FILE *out)
{
    cli_resource *resource;
    cli_array values;
    CLI_TRY(cli_job_find_resource(job, name, &resource));
    CLI_TRY(values_of(job->pool, resource, &values));
    if (titled)
        fprintf(out, "%s:\n", name);
    if (!values.scalar && resource->layout)
        print_members(resource, out);
    else
        print_rows(&values, out);
    return CLI_OK;
}

cli_status cli_job_write_outputs(const cli_job *job, const cli_args *args, FILE *results)
{
    cli_outputs outputs = {.pool = job->pool};
    const char *text;
    for (uint32_t i = 0; (text = cli_arg_at(args, "save", i)); i++) {
        cli_resource *resource;
        const char *path;
        CLI_TRY(find_saved(job, text, &resource, &path));
        cli_array array = resource->array;
        if (cli_has_extension(path, ".npy") || cli_has_extension(path, ".png"))
            CLI_TRY(values_of(job->pool, resource, &array));
        FILE *file;
        CLI_TRY(cli_output_open(&outputs, path, &file));
        CLI_TRY(cli_array_write(job->pool, &array, path, file));
    }
    for (uint32_t i = 0; (text = cli_arg_at(args, "print", i)); i++)
        CLI_TRY(print(job, text, cli_arg_at(args, "print", 1), results));
    return cli_outputs_commit(&outputs);
}
