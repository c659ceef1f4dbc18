/* RUN, COPY, REPEAT and EXPECT. */
#include "cli/amber/parser.h"

#include "cli/base/scalar.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static cli_step *add_step(amber_parser *p, cli_step_kind kind)
{
    cli_step *step = CLI_APPEND(p->pool, p->job->steps);
    *step = (cli_step){.kind = kind, .line = p->at.line};
    return step;
}

cli_status amber_parse_run(amber_parser *p)
{
    cli_step *step = add_step(p, CLI_STEP_RUN);
    cli_pipeline *pipeline;
    amber_accept(p, "TIMED_EXECUTION");
    CLI_TRY(amber_pipeline(p, &pipeline));
    step->pipeline = pipeline;
    pipeline->runs = true;
    for (int axis = 0; axis < 3; axis++)
        CLI_TRY(amber_u32(p, 0, UINT32_MAX, &step->groups[axis]));
    return CLI_OK;
}

static cli_status check_alike(const cli_resource *a, const cli_resource *b)
{
    if (a->array.size != b->array.size)
        return CLI_REFUSE("%s has %" PRIu64 " bytes, and %s has %" PRIu64, a->name, a->array.size, b->name,
                          b->array.size);
    if (a->type->fields.count != b->type->fields.count || a->type->stride != b->type->stride ||
        memcmp(a->type->fields.items, b->type->fields.items, a->type->fields.count * sizeof(cli_field)) != 0)
        return CLI_REFUSE("%s has the type %s, and %s has %s", a->name, a->type->name, b->name,
                          b->type->name);
    return CLI_OK;
}

cli_status amber_parse_copy(amber_parser *p)
{
    cli_step *step = add_step(p, CLI_STEP_COPY);
    CLI_TRY(amber_resource(p, &step->resource));
    CLI_TRY(amber_expect(p, "TO"));
    CLI_TRY(amber_resource(p, &step->other));
    cli_resource *from = step->resource, *to = step->other;
    if (from == to)
        return CLI_REFUSE("a buffer cannot be copied to itself");
    if (!to->array.size && to->format == from->format && to->type->stride == from->type->stride) {
        /* A buffer with no size takes the shape of its source. */
        to->array = from->array;
        to->dimensions = from->dimensions;
        to->layers = from->layers;
        to->levels = from->levels;
        memcpy(to->extent, from->extent, sizeof to->extent);
        CLI_TRY(cli_alloc_data(p->pool, to->array.size, &to->array.data));
    }
    return check_alike(from, to);
}

cli_status amber_parse_repeat(amber_parser *p)
{
    static cli_status (*const parsers[])(amber_parser *) = {amber_parse_run, amber_parse_copy,
                                                            amber_parse_expect};
    uint32_t first = p->job->steps.count;
    CLI_TRY(amber_u32(p, 1, UINT32_MAX, &add_step(p, CLI_STEP_REPEAT)->times));
    for (bool more;;) {
        CLI_TRY(amber_end(p));
        CLI_TRY(amber_block_continues(p, &more));
        if (!more)
            break;
        uint8_t keyword;
        CLI_TRY(amber_choice(p, (const char *[]){"RUN", "COPY", "EXPECT", nullptr}, &keyword));
        CLI_TRY(parsers[keyword](p));
    }
    p->job->steps.items[first].length = p->job->steps.count - first - 1;
    return CLI_OK;
}

static cli_status parse_margins(amber_parser *p, cli_step *step)
{
    if (!amber_accept(p, "TOLERANCE"))
        return CLI_OK;
    do {
        char *end;
        double amount = strtod(amber_word(p), &end);
        if (end == p->word || !(amount >= 0) || (*end && strcmp(end, "%") != 0) || step->margins.count == 4)
            return amber_unexpected(p, "one to four tolerances");
        bool percent = *end || amber_accept(p, "%");
        *CLI_APPEND(p->pool, step->margins) = (cli_margin){amount, percent};
    } while (amber_at_number(p));
    return CLI_OK;
}

static cli_status parse_pixels(amber_parser *p, cli_step *step)
{
    const cli_resource *image = step->resource;
    uint32_t *rectangle = step->rectangle, value;
    uint8_t has_alpha;
    step->kind = CLI_STEP_EXPECT_PIXELS;
    CLI_TRY(amber_u32(p, 0, INT32_MAX, &rectangle[1]));
    CLI_TRY(amber_expect(p, "SIZE"));
    CLI_TRY(amber_u32(p, 1, INT32_MAX, &rectangle[2]));
    CLI_TRY(amber_u32(p, 1, INT32_MAX, &rectangle[3]));
    if (!image->dimensions || step->offset + rectangle[2] > image->extent[0] ||
        rectangle[1] + rectangle[3] > image->extent[1])
        return CLI_REFUSE("%s is no image, or the rectangle lies outside it", image->name);
    rectangle[0] = (uint32_t)step->offset;
    CLI_TRY(amber_choice(p, (const char *[]){"EQ_RGB", "EQ_RGBA", nullptr}, &has_alpha));
    for (int channel = 0; channel < 3 + has_alpha; channel++) {
        CLI_TRY(amber_u32(p, 0, UINT8_MAX, &value));
        *CLI_APPEND(p->pool, step->values) = value;
    }
    return parse_margins(p, step);
}

static cli_status parse_values(amber_parser *p, cli_step *step)
{
    const cli_type *type = step->resource->type;
    uint8_t relation;
    CLI_TRY(parse_margins(p, step));
    CLI_TRY(amber_choice(p, cli_relation_names, &relation));
    step->relation = relation;
    if (step->margins.count && relation != CLI_EQ)
        return CLI_REFUSE("TOLERANCE goes with EQ alone");
    do {
        uint32_t index = step->values.count;
        lw_scalar scalar = cli_type_scalar(type, index);
        if (step->offset + cli_type_offset(type, index) + cli_scalars[scalar].bytes >
            step->resource->array.size)
            return CLI_REFUSE("value %u lies past the %" PRIu64 " bytes of %s", index + 1,
                              step->resource->array.size, step->resource->name);
        CLI_TRY(cli_parse_scalar(cli_expected_scalar(step, scalar), amber_word(p),
                                 CLI_APPEND(p->pool, step->values)));
    } while (!amber_at_end(p));
    return CLI_OK;
}

cli_status amber_parse_expect(amber_parser *p)
{
    static const char *const forms[] = {"IDX", "EQ_BUFFER", "RMSE_BUFFER", "EQ_HISTOGRAM_EMD_BUFFER",
                                        nullptr};
    static const cli_step_kind kinds[] = {CLI_STEP_EXPECT_VALUES, CLI_STEP_EXPECT_SAME, CLI_STEP_EXPECT_RMSE,
                                          CLI_STEP_EXPECT_HISTOGRAM};
    cli_step *step = add_step(p, CLI_STEP_EXPECT_VALUES);
    uint8_t form;
    CLI_TRY(amber_resource(p, &step->resource));
    CLI_TRY(amber_choice(p, forms, &form));
    step->kind = kinds[form];
    if (step->kind == CLI_STEP_EXPECT_VALUES) {
        CLI_TRY(amber_u64(p, &step->offset));
        return amber_at_number(p) ? parse_pixels(p, step) : parse_values(p, step);
    }

    CLI_TRY(amber_resource(p, &step->other));
    CLI_TRY(check_alike(step->resource, step->other));
    if (step->kind == CLI_STEP_EXPECT_SAME)
        return CLI_OK;
    if (step->kind == CLI_STEP_EXPECT_HISTOGRAM &&
        (step->resource->array.scalar != LW_SCALAR_U8 || step->resource->type->stride != 4))
        return CLI_REFUSE("histograms are taken of four 8-bit channels");
    CLI_TRY(amber_expect(p, "TOLERANCE"));
    return amber_real(p, &CLI_APPEND(p->pool, step->margins)->amount);
}
