/* A comparison in words and tables, or in JSON. */
#include "cli/compare/compare.h"

#include "cli/base/layout.h"
#include "cli/compare/table.h"
#include "cli/job/image.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

static const char *texel_name(cli_pool *pool, const cli_resource *image, const cli_difference *difference)
{
    char channel = "rgba"[difference->channel];
    if (!image->dimensions)
        return cli_format(pool, "%s[%" PRIu64 "].%c", image->name, difference->offset / image->format->bytes,
                          channel);
    uint32_t index = 0;
    while (index + 1 < image->levels && cli_image_level(image, index + 1).offset <= difference->offset)
        index++;
    lw_level level = cli_image_level(image, index);
    uint64_t offset = difference->offset - level.offset;
    const char *place = cli_format(pool, "%" PRIu64, offset % level.row_pitch / image->format->bytes);
    if (image->dimensions > 1)
        place = cli_format(pool, "%s, %" PRIu64, place, offset % level.slice_pitch / level.row_pitch);
    if (image->dimensions > 2 || image->layers > 1)
        place = cli_format(pool, "%s, %" PRIu64, place, offset / level.slice_pitch);
    return cli_format(pool, "%s(%s%s%.0u).%c", image->name, place, index ? "; level " : "", index, channel);
}

static const char *element_name(cli_pool *pool, const cli_resource *subject, const cli_difference *difference)
{
    if (cli_holds_texels(subject))
        return texel_name(pool, subject, difference);
    if (!difference->scalar)
        return cli_format(pool, "byte 0x%04" PRIx64, difference->offset);
    if (subject->layout)
        return cli_layout_path(pool, subject->layout, difference->offset, subject->name);

    const cli_array *array = &subject->array;
    uint64_t index = difference->offset / cli_scalars[difference->scalar].bytes;
    const char *rest = "";
    for (uint32_t axis = array->rank; axis > 1; index /= array->shape[--axis])
        rest = cli_format(pool, ", %" PRIu64 "%s", index % array->shape[axis - 1], rest);
    return cli_format(pool, "[%" PRIu64 "%s]", index, rest);
}

static bool is_float(const cli_difference *difference)
{
    return cli_scalars[difference->scalar].kind == 'f';
}

static const char *distance_text(cli_pool *pool, const cli_difference *difference)
{
    return is_float(difference) ? cli_format(pool, "%.3g", difference->absolute)
                                : cli_format(pool, "%" PRIu64, difference->ulp);
}

static uint64_t listed_count(const cli_differences *found)
{
    return found->count < CLI_LISTED_DIFFERENCES ? found->count : CLI_LISTED_DIFFERENCES;
}

static void print_typed_table(cli_pool *pool, const cli_report *report, const cli_comparison *comparison)
{
    const char *const titles[] = {"Element", report->labels[0], report->labels[1], "Abs", "Rel", "ULP"};
    cli_table table = {.pool = pool, .columns = CLI_COUNT(titles)};
    for (size_t i = 0; i < CLI_COUNT(titles); i++)
        CLI_CELL(&table, "%s", titles[i]);
    for (uint64_t i = 0; i < listed_count(&comparison->found); i++) {
        const cli_difference *difference = &comparison->found.first[i];
        CLI_CELL(&table, "%s", element_name(pool, comparison->subject, difference));
        for (int side = 0; side < 2; side++)
            CLI_CELL(&table, "%s", cli_show(difference->scalar, difference->values[side]).text);
        CLI_CELL(&table, "%s", distance_text(pool, difference));
        CLI_CELL(&table, "%.3g", difference->relative);
        bool counts = is_float(difference) && isfinite(difference->relative);
        CLI_CELL(&table, "%s", counts ? cli_show(LW_SCALAR_U64, difference->ulp).text : "-");
    }
    cli_table_print(&table, 2);
}

static void add_byte_row(cli_table *table, const cli_comparison *comparison, uint64_t offset)
{
    CLI_CELL(table, "0x%04" PRIx64, offset);
    for (int side = 0; side < 2; side++) {
        bool present = offset < comparison->sides[side].size;
        uint8_t byte = present ? comparison->sides[side].data[offset] : 0;
        CLI_CELL(table, present ? "%02x" : "--", byte);
        CLI_CELL(table, present ? "%u" : "--", byte);
        CLI_CELL(table, present ? "%c" : "--", isgraph(byte) ? byte : '.');
    }
}

/* Returns the number of differences that it leaves out. */
static uint64_t print_byte_table(cli_pool *pool, const cli_report *report, const cli_comparison *comparison)
{
    const char *const titles[] = {"",
                                  report->labels[0],
                                  "",
                                  "",
                                  report->labels[1],
                                  "",
                                  "",
                                  "Offset",
                                  "Hex",
                                  "Dec",
                                  "ASCII",
                                  "Hex",
                                  "Dec",
                                  "ASCII"};
    cli_table table = {.pool = pool, .columns = CLI_COUNT(titles) / 2};
    for (size_t i = 0; i < CLI_COUNT(titles); i++)
        CLI_CELL(&table, "%s", titles[i]);
    uint64_t rows = listed_count(&comparison->found), a = comparison->sides[0].size,
             b = comparison->sides[1].size;
    for (uint64_t i = 0; i < rows; i++)
        add_byte_row(&table, comparison, comparison->found.first[i].offset);
    uint64_t common = a < b ? a : b, longest = a < b ? b : a;
    for (uint64_t offset = common; offset < longest && rows < CLI_LISTED_DIFFERENCES; offset++, rows++)
        add_byte_row(&table, comparison, offset);
    if (rows)
        cli_table_print(&table, 2);
    return comparison->found.count + longest - common - rows;
}

static void print_comparison(cli_pool *pool, const cli_report *report, const cli_comparison *comparison)
{
    const cli_resource *subject = comparison->subject;
    const cli_differences *found = &comparison->found;
    printf("%s: ", subject->name);
    if (comparison->mismatch)
        printf("%s; in the common part, ", comparison->mismatch);
    if (found->count)
        printf("%" PRIu64 " difference%s; the largest is %s, at %s", found->count,
               found->count == 1 ? "" : "s", distance_text(pool, &found->largest),
               element_name(pool, subject, &found->largest));
    else
        printf(found->tolerated ? "equal" : "identical");
    if (found->tolerated)
        printf("; %" PRIu64 " %s within the tolerance", found->tolerated,
               found->count            ? "more"
               : found->tolerated == 1 ? "value only"
                                       : "values only");
    putchar('\n');

    uint64_t left = found->count - listed_count(found);
    if (!subject->array.scalar && !subject->layout && !subject->format)
        left = print_byte_table(pool, report, comparison);
    else if (found->count)
        print_typed_table(pool, report, comparison);
    if (left)
        printf("  and %" PRIu64 " more\n", left);
    if (comparison->picture)
        printf("  picture: %s\n", comparison->picture);
}

void cli_report_print(cli_pool *pool, const cli_report *report)
{
    CLI_EACH (comparison, report->comparisons)
        print_comparison(pool, report, comparison);
}

/* JSON has no NaN and no infinity, so these become strings. */
static json_object *value_json(lw_scalar scalar, uint64_t bits)
{
    double value = cli_to_real(scalar, bits);
    cli_number shown = cli_show(scalar, bits);
    return isfinite(value) ? json_object_new_double_s(value, shown.text) : json_object_new_string(shown.text);
}

static json_object *real_json(double value)
{
    return value_json(LW_SCALAR_F64, cli_from_real(LW_SCALAR_F64, value));
}

static json_object *difference_json(cli_pool *pool, const cli_resource *subject,
                                    const cli_difference *difference)
{
    json_object *object = json_object_new_object();
    json_object_object_add(object, "element",
                           json_object_new_string(element_name(pool, subject, difference)));
    json_object_object_add(object, "offset", json_object_new_uint64(difference->offset));
    json_object_object_add(object, "a", value_json(difference->scalar, difference->values[0]));
    json_object_object_add(object, "b", value_json(difference->scalar, difference->values[1]));
    json_object_object_add(object, "abs", real_json(difference->absolute));
    json_object_object_add(object, "rel", real_json(difference->relative));
    if (is_float(difference) && isfinite(difference->relative))
        json_object_object_add(object, "ulp", json_object_new_uint64(difference->ulp));
    return object;
}

static json_object *comparison_json(cli_pool *pool, const cli_comparison *comparison)
{
    const cli_differences *found = &comparison->found;
    json_object *object = json_object_new_object(), *first = json_object_new_array();
    json_object_object_add(object, "name", json_object_new_string(comparison->subject->name));
    json_object_object_add(object, "equal", json_object_new_boolean(cli_comparison_agrees(comparison)));
    if (comparison->mismatch)
        json_object_object_add(object, "mismatch", json_object_new_string(comparison->mismatch));
    json_object_object_add(object, "differences", json_object_new_uint64(found->count));
    json_object_object_add(object, "tolerated", json_object_new_uint64(found->tolerated));
    if (found->count)
        json_object_object_add(object, "largest",
                               difference_json(pool, comparison->subject, &found->largest));
    for (uint64_t i = 0; i < listed_count(found); i++)
        json_object_array_add(first, difference_json(pool, comparison->subject, &found->first[i]));
    json_object_object_add(object, "first", first);
    if (comparison->picture)
        json_object_object_add(object, "picture", json_object_new_string(comparison->picture));
    return object;
}

json_object *cli_report_json(cli_pool *pool, const cli_report *report)
{
    json_object *object = json_object_new_object(), *tolerance = json_object_new_object(),
                *outputs = json_object_new_array();
    json_object_object_add(object, "equal", json_object_new_boolean(cli_report_agrees(report)));
    json_object_object_add(object, "a", json_object_new_string(report->labels[0]));
    json_object_object_add(object, "b", json_object_new_string(report->labels[1]));
    json_object_object_add(tolerance, "ulp", json_object_new_uint64(report->tolerance.ulp));
    json_object_object_add(tolerance, "abs", real_json(report->tolerance.absolute));
    json_object_object_add(tolerance, "rel", real_json(report->tolerance.relative));
    json_object_object_add(object, "tolerance", tolerance);
    CLI_EACH (comparison, report->comparisons)
        json_object_array_add(outputs, comparison_json(pool, comparison));
    json_object_object_add(object, "outputs", outputs);
    return object;
}

void cli_print_json(json_object *object)
{
    puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                    JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(object);
}
