/* A recording is a .npz file: an array for each output, and an index in JSON. */
#include "cli/compare/results.h"

#include "cli/base/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#define INDEX_NAME "recording.json"
enum { FORMAT_VERSION = 1, MAX_COMPRESSED_BYTES = 16 << 20 };

static const struct {
    const char *key;
    size_t offset;
} times[] = {
    {"compile_ms", offsetof(cli_timing, compile)}, {"transfer_ms", offsetof(cli_timing, transfer)},
    {"first_ms", offsetof(cli_timing, first)},     {"best_ms", offsetof(cli_timing, best)},
    {"median_ms", offsetof(cli_timing, median)},   {"spread_ms", offsetof(cli_timing, spread)},
};

json_object *cli_results_json(const cli_results *results)
{
    json_object *object = json_object_new_object();
    json_object_object_add(object, "device", json_object_new_string(results->device.name));
    json_object_object_add(object, "driver", json_object_new_string(results->device.driver));
    json_object_object_add(object, "subgroup_size", json_object_new_int64(results->device.subgroup_size));
    for (size_t i = 0; i < CLI_COUNT(times); i++) {
        char text[32];
        double value = *(const double *)((const char *)&results->timing + times[i].offset);
        snprintf(text, sizeof text, "%.6f", value);
        json_object_object_add(object, times[i].key, json_object_new_double_s(value, text));
    }
    json_object_object_add(object, "runs", json_object_new_int64(results->timing.runs));
    return object;
}

static cli_status add_entry(zip_t *zip, const char *name, const void *bytes, uint64_t size)
{
    zip_source_t *source = zip_source_buffer(zip, bytes, size, false);
    zip_int64_t index = source ? zip_file_add(zip, name, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return CLI_REFUSE("%s", zip_strerror(zip));
    }
    /* Deflating a gigabyte takes a minute. */
    if (size > MAX_COMPRESSED_BYTES)
        zip_set_file_compression(zip, index, ZIP_CM_STORE, 0);
    return CLI_OK;
}

static cli_status add_entries(cli_pool *pool, zip_t *zip, const cli_results *results, json_object *index)
{
    json_object *outputs = json_object_new_array();
    json_object_object_add(index, "version", json_object_new_int(FORMAT_VERSION));
    json_object_object_add(index, "job",
                           json_object_new_string(cli_format(pool, "%016" PRIx64, results->job_hash)));
    json_object_object_add(index, "outputs", outputs);
    CLI_EACH (result, results->outputs) {
        const char *name = cli_safe_name(pool, result->name, result->resource);
        json_object *output = json_object_new_object();
        json_object_array_add(outputs, output);
        json_object_object_add(output, "name", json_object_new_string(name));
        json_object_object_add(output, "resource", json_object_new_int64(result->resource));

        cli_array header = cli_npy_header(pool, &result->array);
        uint8_t *bytes;
        CLI_TRY(cli_alloc_data(pool, header.size + result->array.size, &bytes));
        memcpy(mempcpy(bytes, header.data, header.size), result->array.data, result->array.size);
        CLI_TRY(add_entry(zip, cli_format(pool, "%s.npy", name), bytes, header.size + result->array.size));
    }
    const char *text =
        json_object_to_json_string_ext(index, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
    return add_entry(zip, INDEX_NAME, text, strlen(text));
}

/* libzip writes beside the file, and replaces it last. */
cli_status cli_recording_write(cli_pool *pool, const cli_results *results, const char *path)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    if (!zip)
        return CLI_REFUSE("cannot write %s", path);
    json_object *index = cli_results_json(results);
    cli_status status = add_entries(pool, zip, results, index);
    if (status == CLI_OK && zip_close(zip) != 0)
        status = CLI_REFUSE("%s", zip_strerror(zip));
    if (status != CLI_OK)
        zip_discard(zip);
    json_object_put(index);
    return cli_in(cli_format(pool, "cannot write %s", path), status);
}

/* A zero follows the bytes. */
static cli_status read_entry(cli_pool *pool, zip_t *zip, const char *name, cli_array *out)
{
    zip_stat_t info;
    if (zip_stat(zip, name, 0, &info) != 0 || info.size >= INT64_MAX)
        return CLI_REFUSE("it is no recording, or a damaged one: %s is missing", name);
    *out = (cli_array){.size = info.size};
    CLI_TRY(cli_alloc_data(pool, info.size + 1, &out->data));
    zip_file_t *file = zip_fopen(zip, name, 0);
    /* Reading on to the end checks the checksum. */
    bool whole = file && zip_fread(file, out->data, info.size) == (zip_int64_t)info.size &&
                 zip_fread(file, &(char){0}, 1) == 0;
    if (file)
        zip_fclose(file);
    return whole ? CLI_OK : CLI_REFUSE("%s is damaged", name);
}

/* NULL, which json-c reads as zero, unless it is there with that type. */
static json_object *member(json_object *object, const char *key, json_type type)
{
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, type) ? value : nullptr;
}

static const char *text_of(cli_pool *pool, json_object *object, const char *key)
{
    const char *text = json_object_get_string(member(object, key, json_type_string));
    return cli_format(pool, "%s", text ? text : "");
}

static uint32_t count_of(json_object *object, const char *key)
{
    return (uint32_t)json_object_get_int64(member(object, key, json_type_int));
}

static cli_status read_index(cli_pool *pool, zip_t *zip, json_object *index, cli_results *out)
{
    json_object *outputs = member(index, "outputs", json_type_array);
    uint32_t version = count_of(index, "version");
    if (version && version != FORMAT_VERSION)
        return CLI_FAIL(CLI_UNSUPPORTED, "its format has version %u, and this program reads version %d",
                        version, FORMAT_VERSION);
    if (!version || !outputs)
        return CLI_REFUSE(INDEX_NAME " is damaged");

    *out = (cli_results){
        .device = {text_of(pool, index, "device"), text_of(pool, index, "driver"),
                   count_of(index, "subgroup_size")},
        .recorded = true,
        .job_hash = strtoull(text_of(pool, index, "job"), nullptr, 16),
        .timing.runs = count_of(index, "runs"),
    };
    for (size_t i = 0; i < CLI_COUNT(times); i++)
        *(double *)((char *)&out->timing + times[i].offset) =
            json_object_get_double(member(index, times[i].key, json_type_double));
    for (size_t i = 0; i < json_object_array_length(outputs); i++) {
        json_object *output = json_object_array_get_idx(outputs, i);
        cli_result *result = CLI_APPEND(pool, out->outputs);
        *result =
            (cli_result){.name = text_of(pool, output, "name"), .resource = count_of(output, "resource")};
        const char *name = cli_format(pool, "%s.npy", result->name);
        cli_array file;
        CLI_TRY(read_entry(pool, zip, name, &file));
        CLI_TRY(cli_in(name, cli_npy_read(pool, file.data, file.size, &result->array)));
    }
    return CLI_OK;
}

cli_status cli_recording_read(cli_pool *pool, const uint8_t *bytes, uint64_t size, cli_results *out)
{
    zip_source_t *source = zip_source_buffer_create(bytes, size, false, nullptr);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr;
    if (!zip) {
        zip_source_free(source);
        return CLI_REFUSE("it is no .npz file, or a damaged one");
    }
    cli_array text;
    cli_status status = read_entry(pool, zip, INDEX_NAME, &text);
    if (status == CLI_OK) {
        json_object *index = json_tokener_parse((const char *)text.data);
        status = read_index(pool, zip, index, out);
        json_object_put(index);
    }
    zip_discard(zip);
    return status;
}
