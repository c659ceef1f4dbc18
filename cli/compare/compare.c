/* Equal stretches are skipped by memcmp. The others are counted a block at a time in vector code, and only
 * the blocks that hold the first differences, or the largest, are looked at value by value. */
#include "cli/compare/compare.h"

#include "cli/base/layout.h"
#include "cli/job/image.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BLOCK_BYTES = 4096, BLOCKS_PER_TASK = 1024 };

static cli_difference difference_of(uint64_t offset, lw_scalar scalar, uint64_t a, uint64_t b)
{
    double x = cli_to_real(scalar, a), y = cli_to_real(scalar, b);
    cli_difference result = {
        .offset = offset, .scalar = scalar, .values = {a, b}, .absolute = INFINITY, .relative = INFINITY};
    result.ulp = CLI_DISTANCE(cli_order(scalar, a), cli_order(scalar, b));
    if (isfinite(x) && isfinite(y)) {
        result.absolute = cli_scalars[scalar].kind == 'f' ? fabs(x - y) : (double)result.ulp;
        result.relative = result.absolute ? result.absolute / fmax(fabs(x), fabs(y)) : 0;
    }
    return result;
}

static void keep_if_largest(cli_differences *found, const cli_difference *difference)
{
    if (difference->absolute > found->largest.absolute)
        found->largest = *difference;
}

static void add_difference(cli_differences *found, const cli_difference *difference)
{
    if (found->count < CLI_LISTED_DIFFERENCES)
        found->first[found->count] = *difference;
    found->count++;
    keep_if_largest(found, difference);
}

typedef struct task {
    const cli_comparison *comparison;
    const cli_tolerance *tolerance;
    uint64_t start, end;
    cli_differences found;
    cli_run worst; /* the run that holds the largest difference that was only counted */
    double worst_distance;
} task;

static cli_tally tally_run(const task *self, cli_run run)
{
    const cli_array *sides = self->comparison->sides;
    return cli_tally_values(run.scalar, sides[0].data + run.start, sides[1].data + run.start,
                            (run.end - run.start) / cli_scalars[run.scalar].bytes, self->tolerance);
}

static void visit_differences(task *self, cli_run run,
                              void (*visit)(cli_differences *, const cli_difference *))
{
    const cli_array *sides = self->comparison->sides;
    for (uint64_t at = run.start, bytes = cli_scalars[run.scalar].bytes; at < run.end; at += bytes) {
        if (tally_run(self, (cli_run){run.scalar, at, at + bytes}).wrong) {
            cli_difference difference =
                difference_of(at, run.scalar, cli_load(run.scalar, sides[0].data + at),
                              cli_load(run.scalar, sides[1].data + at));
            visit(&self->found, &difference);
        }
    }
}

/* The whole scalars from `offset` on that start before `end`, as far as they have one type. */
static cli_run run_at(const task *self, uint64_t offset, uint64_t end)
{
    const cli_resource *subject = self->comparison->subject;
    const cli_array *sides = self->comparison->sides;
    uint64_t size = sides[0].size < sides[1].size ? sides[0].size : sides[1].size;
    cli_run run = cli_layout_run(subject->layout, offset);
    /* The layout may describe only the start of the buffer. */
    if (!run.scalar && (!subject->layout || offset >= cli_layout_end(subject->layout))) {
        lw_scalar scalar = subject->layout ? LW_SCALAR_NONE : subject->array.scalar;
        run = (cli_run){scalar, offset - offset % cli_scalars[scalar].bytes, size};
    }
    uint64_t bytes = cli_scalars[run.scalar].bytes;
    uint64_t count = ((run.end < end ? run.end : end) - run.start + bytes - 1) / bytes;
    if (count > (size - run.start) / bytes)
        count = (size - run.start) / bytes;
    run.end = run.start + count * bytes;
    return count ? run : (cli_run){LW_SCALAR_NONE, offset, offset + 1};
}

static void compare_values(task *self, uint64_t start, uint64_t end)
{
    const cli_array *sides = self->comparison->sides;
    for (uint64_t at = start; at < end;) {
        if (sides[0].data[at] == sides[1].data[at]) {
            at += end - at >= 64 && memcmp(sides[0].data + at, sides[1].data + at, 64) == 0 ? 64 : 1;
            continue;
        }
        cli_run run = run_at(self, at, end);
        at = run.end;
        cli_tally counted = tally_run(self, run);
        self->found.tolerated += counted.unlike - counted.wrong;
        if (counted.wrong && self->found.count < CLI_LISTED_DIFFERENCES) {
            visit_differences(self, run, add_difference);
            continue;
        }
        self->found.count += counted.wrong;
        if (counted.largest > self->worst_distance) {
            self->worst_distance = counted.largest;
            self->worst = run;
        }
    }
}

typedef enum verdict { SAME, TOLERATED, DIFFERENT } verdict;

static verdict judge_channel(const cli_comparison *comparison, const cli_tolerance *tolerance,
                             uint64_t offset, uint32_t channel, cli_difference *out)
{
    const lw_format_info *format = comparison->subject->format;
    const uint8_t *a = comparison->sides[0].data + offset, *b = comparison->sides[1].data + offset;
    uint64_t p = cli_channel_bits(format, a, channel), q = cli_channel_bits(format, b, channel);
    if (p == q)
        return SAME;

    cli_tolerance applied = *tolerance;
    if (format->numeric == LW_SFLOAT) {
        *out = difference_of(offset, cli_format_scalar(format), p, q);
    } else {
        /* Moved to the top of 64 bits, codes of any width and sign subtract alike. */
        uint32_t spare = 64 - format->bits[channel];
        lw_scalar code =
            format->numeric == LW_SNORM || format->numeric == LW_SINT ? LW_SCALAR_I64 : LW_SCALAR_U64;
        p = code == LW_SCALAR_I64 ? (uint64_t)((int64_t)(p << spare) >> spare) : p;
        q = code == LW_SCALAR_I64 ? (uint64_t)((int64_t)(q << spare) >> spare) : q;
        *out = difference_of(offset, code, p, q);
        if (!cli_holds_integers(format)) {
            uint64_t steps = out->ulp;
            *out = difference_of(offset, LW_SCALAR_F32,
                                 cli_from_real(LW_SCALAR_F32, cli_channel_value(format, a, channel)),
                                 cli_from_real(LW_SCALAR_F32, cli_channel_value(format, b, channel)));
            out->ulp = steps;
            applied.ulp = steps <= tolerance->steps ? UINT32_MAX : 0;
        }
    }
    out->channel = channel;
    return cli_tally_values(out->scalar, &out->values[0], &out->values[1], 1, &applied).wrong ? DIFFERENT
                                                                                              : TOLERATED;
}

static void compare_texels(task *self, uint64_t start, uint64_t end)
{
    const lw_format_info *format = self->comparison->subject->format;
    for (uint64_t at = start; at + format->bytes <= end; at += format->bytes) {
        for (uint32_t channel = 0; channel < format->channels; channel++) {
            cli_difference difference;
            verdict result = judge_channel(self->comparison, self->tolerance, at, channel, &difference);
            self->found.tolerated += result == TOLERATED;
            if (result == DIFFERENT)
                add_difference(&self->found, &difference);
        }
    }
}

static uint64_t block_bytes(const cli_resource *subject)
{
    return cli_holds_texels(subject) ? BLOCK_BYTES - BLOCK_BYTES % subject->format->bytes : BLOCK_BYTES;
}

static void run_task(void *user, uint64_t index)
{
    task *self = (task *)user + index;
    const cli_comparison *comparison = self->comparison;
    for (uint64_t at = self->start, block = block_bytes(comparison->subject); at < self->end; at += block) {
        uint64_t end = at + block < self->end ? at + block : self->end;
        if (memcmp(comparison->sides[0].data + at, comparison->sides[1].data + at, end - at) != 0)
            (cli_holds_texels(comparison->subject) ? compare_texels : compare_values)(self, at, end);
    }
    visit_differences(self, self->worst, keep_if_largest);
}

void cli_compare(cli_pool *pool, lw_context *context, const cli_tolerance *tolerance,
                 cli_comparison *comparison)
{
    uint64_t a = comparison->sides[0].size, b = comparison->sides[1].size, size = a < b ? a : b;
    if (a != b && !comparison->mismatch)
        comparison->mismatch =
            cli_format(pool, "the lengths differ: %" PRIu64 " and %" PRIu64 " bytes", a, b);
    uint64_t share = block_bytes(comparison->subject) * BLOCKS_PER_TASK, count = (size + share - 1) / share;
    task *tasks = CLI_NEW(pool, task, count);
    for (uint64_t i = 0; i < count; i++)
        tasks[i] = (task){comparison, tolerance, i * share, .end = i + 1 < count ? (i + 1) * share : size};
    lw_parallel_for(context, count, run_task, tasks);

    cli_differences *all = &comparison->found;
    for (uint64_t i = 0; i < count; i++) {
        const cli_differences *part = &tasks[i].found;
        for (uint64_t k = 0; k < part->count && all->count + k < CLI_LISTED_DIFFERENCES; k++)
            all->first[all->count + k] = part->first[k];
        all->count += part->count;
        all->tolerated += part->tolerated;
        keep_if_largest(all, &part->largest);
    }
}

cli_status cli_difference_picture(cli_pool *pool, const cli_tolerance *tolerance,
                                  const cli_comparison *comparison, cli_array *out)
{
    const cli_resource *image = comparison->subject;
    uint64_t rows = (uint64_t)image->extent[1] * image->extent[2] * image->layers;
    *out = (cli_array){.scalar = LW_SCALAR_U8, .rank = 3, .shape = {rows, image->extent[0], 3}};
    CLI_TRY(cli_array_alloc(pool, out));
    for (uint64_t i = 0; i < rows * image->extent[0]; i++) {
        uint64_t offset = i * image->format->bytes;
        verdict worst = SAME;
        for (uint32_t channel = 0; channel < image->format->channels; channel++) {
            verdict result = judge_channel(comparison, tolerance, offset, channel, &(cli_difference){0});
            worst = result > worst ? result : worst;
        }
        double brightness =
            cli_channel_value(image->format, comparison->sides[0].data + offset, image->format->channels > 2);
        uint8_t grey = (uint8_t)(fmin(fmax(brightness, 0), 1) * 96);
        const uint8_t colors[][3] = {
            [SAME] = {grey, grey, grey}, [TOLERATED] = {160, 160, 0}, [DIFFERENT] = {255, 0, 0}};
        memcpy(out->data + 3 * i, colors[worst], 3);
    }
    return CLI_OK;
}

bool cli_comparison_agrees(const cli_comparison *comparison)
{
    return !comparison->found.count && !comparison->mismatch;
}

bool cli_report_agrees(const cli_report *report)
{
    CLI_EACH (comparison, report->comparisons)
        if (!cli_comparison_agrees(comparison))
            return false;
    return true;
}

cli_report cli_compare_results(lw_context *context, const cli_job *job, const cli_results *a,
                               const cli_results *b, const cli_tolerance *tolerance)
{
    cli_report report = {.labels = {a->device.name, b->device.name}, .tolerance = *tolerance};
    CLI_EACH (resource, job->resources) {
        if (!(*resource)->written)
            continue;
        cli_comparison *comparison = CLI_APPEND(job->pool, report.comparisons);
        *comparison = (cli_comparison){.subject = *resource,
                                       .sides = {*cli_result_of(a, *resource), *cli_result_of(b, *resource)}};
        cli_compare(job->pool, context, tolerance, comparison);
    }
    return report;
}
