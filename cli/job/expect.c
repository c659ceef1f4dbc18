/* The expectations of a script, with amber's default tolerances. */
#include "cli/base/scalar.h"
#include "cli/job/image.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SHOWN_FAILURES = 8, HISTOGRAM_BINS = 256 };
static const cli_margin value_margin = {0.000001, true}, pixel_margin = {0.002, false};

const char *const cli_relation_names[] = {"EQ", "NE", "LT", "LE", "GT", "GE", nullptr};

lw_scalar cli_type_scalar(const cli_type *type, uint64_t index)
{
    return type->fields.items[index % type->fields.count].scalar;
}

uint64_t cli_type_offset(const cli_type *type, uint64_t index)
{
    return index / type->fields.count * type->stride + type->fields.items[index % type->fields.count].offset;
}

uint64_t cli_value_count(const cli_resource *resource)
{
    return resource->array.size / resource->type->stride * resource->type->fields.count;
}

lw_scalar cli_expected_scalar(const cli_step *step, lw_scalar scalar)
{
    /* Rounding to 16 bits would move the middle of the tolerated range. */
    return scalar == LW_SCALAR_F16 && step->margins.count ? LW_SCALAR_F32 : scalar;
}

static bool is_near(double actual, double expected, cli_margin margin)
{
    if (!isfinite(actual) || !isfinite(expected))
        return actual == expected || (isnan(actual) && isnan(expected));
    return fabs(actual - expected) <= (margin.percent ? margin.amount / 100 * fabs(expected) : margin.amount);
}

static bool holds(const cli_step *step, lw_scalar scalar, uint64_t actual, uint64_t expected)
{
    double a = cli_to_real(scalar, actual), b = cli_to_real(cli_expected_scalar(step, scalar), expected);
    /* As in amber, the first tolerance serves every component. */
    if (step->margins.count)
        return is_near(a, b, step->margins.items[0]);
    if (step->relation == CLI_EQ || step->relation == CLI_NE)
        return (cli_scalars[scalar].kind == 'f' ? is_near(a, b, value_margin) : actual == expected) ==
               (step->relation == CLI_EQ);
    if (isnan(a) || isnan(b))
        return false;
    uint64_t x = cli_order(scalar, actual), y = cli_order(scalar, expected);
    return step->relation == CLI_LT   ? x < y
           : step->relation == CLI_LE ? x <= y
           : step->relation == CLI_GT ? x > y
                                      : x >= y;
}

/* The message gathers a line for each of the first failures. */
static cli_status conclude(const cli_step *step, uint64_t failures, uint64_t total, const char *things)
{
    if (!failures)
        return CLI_OK;
    return CLI_FAIL(CLI_FAILED, "%s: %" PRIu64 " of %" PRIu64 " %s are wrong%s%s", step->resource->name,
                    failures, total, things, cli_message(), failures > SHOWN_FAILURES ? "\n  ..." : "");
}

static void note_value(uint64_t offset, cli_number actual, const char *relation, cli_number expected)
{
    cli_set_message("%s\n  at byte %" PRIu64 ": got %s, expected %s%s%s", cli_message(), offset, actual.text,
                    relation, *relation ? " " : "", expected.text);
}

static cli_status expect_values(const cli_step *step)
{
    const cli_type *type = step->resource->type;
    uint64_t failures = 0;
    for (uint32_t i = 0; i < step->values.count; i++) {
        lw_scalar scalar = cli_type_scalar(type, i);
        uint64_t offset = step->offset + cli_type_offset(type, i), expected = step->values.items[i];
        uint64_t actual = cli_load(scalar, step->resource->array.data + offset);
        if (!holds(step, scalar, actual, expected) && failures++ < SHOWN_FAILURES)
            note_value(offset, cli_show(scalar, actual),
                       step->relation == CLI_EQ ? "" : cli_relation_names[step->relation],
                       cli_show(cli_expected_scalar(step, scalar), expected));
    }
    return conclude(step, failures, step->values.count, "values");
}

static cli_status expect_pixels(const cli_step *step)
{
    const lw_format_info *format = step->resource->format;
    const uint32_t *area = step->rectangle;
    uint64_t failures = 0, row_pitch = cli_image_level(step->resource, 0).row_pitch;
    for (uint64_t i = 0; i < (uint64_t)area[2] * area[3]; i++) {
        uint64_t x = area[0] + i % area[2], y = area[1] + i / area[2];
        const uint8_t *texel = step->resource->array.data + y * row_pitch + x * format->bytes;
        for (uint32_t channel = 0; channel < step->values.count && channel < format->channels; channel++) {
            cli_margin margin = step->margins.count
                                    ? step->margins.items[channel < step->margins.count ? channel : 0]
                                    : pixel_margin;
            double actual = cli_channel_value(format, texel, channel);
            if (is_near(actual, (float)step->values.items[channel] / UINT8_MAX, margin))
                continue;
            if (failures++ < SHOWN_FAILURES)
                cli_set_message("%s\n  at %" PRIu64 ", %" PRIu64 ": %c is %g, expected %" PRIu64,
                                cli_message(), x, y, "RGBA"[channel], actual * UINT8_MAX,
                                step->values.items[channel]);
            break;
        }
    }
    return conclude(step, failures, (uint64_t)area[2] * area[3], "pixels");
}

static uint64_t value_at(const cli_resource *resource, uint64_t index)
{
    return cli_load(cli_type_scalar(resource->type, index),
                    resource->array.data + cli_type_offset(resource->type, index));
}

static cli_status expect_same(const cli_step *step)
{
    const cli_resource *a = step->resource, *b = step->other;
    if (memcmp(a->array.data, b->array.data, a->array.size) == 0)
        return CLI_OK;
    uint64_t failures = 0, count = cli_value_count(a);
    for (uint64_t i = 0; i < count; i++) {
        lw_scalar scalar = cli_type_scalar(a->type, i);
        if (value_at(a, i) != value_at(b, i) && failures++ < SHOWN_FAILURES)
            note_value(cli_type_offset(a->type, i), cli_show(scalar, value_at(a, i)), "",
                       cli_show(scalar, value_at(b, i)));
    }
    if (!failures)
        return CLI_FAIL(CLI_FAILED, "%s and %s differ in the padding between their values", a->name, b->name);
    return conclude(step, failures, count, "values");
}

static double root_mean_square_error(const cli_resource *a, const cli_resource *b)
{
    double sum = 0;
    for (uint64_t i = 0; i < cli_value_count(a); i++) {
        lw_scalar scalar = cli_type_scalar(a->type, i);
        double error = cli_to_real(scalar, value_at(a, i)) - cli_to_real(scalar, value_at(b, i));
        sum += error * error;
    }
    return a->array.size ? sqrt(sum / (double)cli_value_count(a)) : 0;
}

/* The earth mover's distance between the histograms of the channel where it is largest, from 0 to 1. */
static double histogram_distance(const cli_array *a, const cli_array *b)
{
    double largest = 0;
    for (uint64_t channel = 0; channel < 4 && a->size; channel++) {
        int64_t surplus[HISTOGRAM_BINS] = {0}, carried = 0;
        for (uint64_t i = channel; i < a->size; i += 4) {
            surplus[a->data[i]]++;
            surplus[b->data[i]]--;
        }
        double work = 0;
        for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
            work += fabs((double)(carried += surplus[bin]));
        largest = fmax(largest, work * 4 / (double)a->size / HISTOGRAM_BINS);
    }
    return largest;
}

static cli_status expect_distance(const cli_step *step, const char *measure, double distance)
{
    if (distance <= step->margins.items[0].amount)
        return CLI_OK;
    return CLI_FAIL(CLI_FAILED, "the %s of %s and %s is %g, more than %g", measure, step->resource->name,
                    step->other->name, distance, step->margins.items[0].amount);
}

cli_status cli_expect(const cli_step *step)
{
    cli_set_message("%s", "");
    switch (step->kind) {
    case CLI_STEP_EXPECT_VALUES:
        return expect_values(step);
    case CLI_STEP_EXPECT_PIXELS:
        return expect_pixels(step);
    case CLI_STEP_EXPECT_RMSE:
        return expect_distance(step, "root mean square error",
                               root_mean_square_error(step->resource, step->other));
    case CLI_STEP_EXPECT_HISTOGRAM:
        return expect_distance(step, "histogram distance",
                               histogram_distance(&step->resource->array, &step->other->array));
    default:
        return expect_same(step);
    }
}
