/* Equal stretches are skipped by memcmp. The others are counted a block at a time in vector code, and only
 * the blocks that hold the first differences, or the largest, are looked at value by value. */
#include "cli/compare/compare.h"

#include "cli/base/layout.h"
#include "cli/job/image.h"

#include <inttypes.h>
#include <string.h>
#include <tgmath.h>

enum { BLOCK_BYTES = 4096, BLOCKS_PER_TASK = 1024, DEFAULT_ULP = 4 };

const cli_flag cli_compare_flags[] = {
    {"ulp", "N", "floats agree within N units in the last place (default: 4)"},
    {"abs", "X", "or within this distance"},
    {"rel", "X", "or within this share of the larger magnitude"},
    {"json", NULL, "report as JSON"},
    {0},
};

cli_status cli_tolerance_read(const cli_args *args, cli_tolerance *out)
{
    *out = (cli_tolerance){0};
    CLI_TRY(cli_arg_integer(args, "ulp", 0, UINT32_MAX, &out->ulp));
    CLI_TRY(cli_arg_real(args, "abs", &out->absolute));
    CLI_TRY(cli_arg_real(args, "rel", &out->relative));
    out->steps = out->ulp;
    if (!cli_arg(args, "ulp") && !cli_arg(args, "abs") && !cli_arg(args, "rel"))
        *out = (cli_tolerance){.ulp = DEFAULT_ULP, .steps = 1};
    return CLI_OK;
}

typedef struct tally {
    uint32_t unlike, wrong; /* values with other bits; and those of them that do not agree */
    double largest;
} tally;

#define DISTANCE(x, y) ((x) > (y) ? (x) - (y) : (y) - (x))

/* The loops have no branches, so that they become vector code. */
#define DEFINE_FLOAT_TALLY(name, stored, real, bits)                                                         \
    static tally name(const uint8_t *a, const uint8_t *b, size_t count, const cli_tolerance *tolerance)      \
    {                                                                                                        \
        const bits sign = (bits)1 << (8 * sizeof(bits) - 1);                                                 \
        const bits ulp = tolerance->ulp < sign ? tolerance->ulp : sign;                                      \
        const real absolute = tolerance->absolute, relative = tolerance->relative;                           \
        uint32_t unlike = 0, wrong = 0;                                                                      \
        real largest = 0;                                                                                    \
        _Pragma("omp simd reduction(+ : unlike, wrong) reduction(max : largest)") for (size_t i = 0;         \
                                                                                       i < count; i++)       \
        {                                                                                                    \
            typedef bits __attribute__((aligned(1), may_alias)) any_bits;                                    \
            typedef stored __attribute__((aligned(1), may_alias)) any_stored;                                \
            bits p = ((const any_bits *)a)[i], q = ((const any_bits *)b)[i];                                 \
            real x = ((const any_stored *)a)[i], y = ((const any_stored *)b)[i];                             \
            bits p_order = p & sign ? -p : p + sign, q_order = q & sign ? -q : q + sign;                     \
            real gap = fabs(x - y), x_size = fabs(x), y_size = fabs(y);                                      \
            int finite = (x_size < INFINITY) & (y_size < INFINITY);                                          \
            int near = ((bits)DISTANCE(p_order, q_order) <= ulp) | (gap <= absolute) |                       \
                       (gap <= relative * x_size) | (gap <= relative * y_size);                              \
            int agree = (p == q) | (finite & near) | ((x != x) & (y != y));                                  \
            unlike += p != q;                                                                                \
            wrong += !agree;                                                                                 \
            gap = finite ? gap : INFINITY;                                                                   \
            gap = agree ? 0 : gap;                                                                           \
            largest = gap > largest ? gap : largest;                                                         \
        }                                                                                                    \
        return (tally){unlike, wrong, largest};                                                              \
    }

#define DEFINE_INTEGER_TALLY(name, stored, bits)                                                             \
    static tally name(const uint8_t *a, const uint8_t *b, size_t count, const cli_tolerance *tolerance)      \
    {                                                                                                        \
        (void)tolerance;                                                                                     \
        uint32_t wrong = 0;                                                                                  \
        bits largest = 0;                                                                                    \
        _Pragma("omp simd reduction(+ : wrong) reduction(max : largest)") for (size_t i = 0; i < count; i++) \
        {                                                                                                    \
            typedef stored __attribute__((aligned(1), may_alias)) any_stored;                                \
            stored x = ((const any_stored *)a)[i], y = ((const any_stored *)b)[i];                           \
            bits gap = x > y ? (bits)x - (bits)y : (bits)y - (bits)x;                                        \
            wrong += x != y;                                                                                 \
            largest = gap > largest ? gap : largest;                                                         \
        }                                                                                                    \
        return (tally){wrong, wrong, (double)largest};                                                       \
    }

DEFINE_FLOAT_TALLY(tally_f16, _Float16, float, uint16_t)
DEFINE_FLOAT_TALLY(tally_f32, float, float, uint32_t)
DEFINE_FLOAT_TALLY(tally_f64, double, double, uint64_t)
DEFINE_INTEGER_TALLY(tally_i8, int8_t, uint8_t)
DEFINE_INTEGER_TALLY(tally_u8, uint8_t, uint8_t)
DEFINE_INTEGER_TALLY(tally_i16, int16_t, uint16_t)
DEFINE_INTEGER_TALLY(tally_u16, uint16_t, uint16_t)
DEFINE_INTEGER_TALLY(tally_i32, int32_t, uint32_t)
DEFINE_INTEGER_TALLY(tally_u32, uint32_t, uint32_t)
DEFINE_INTEGER_TALLY(tally_i64, int64_t, uint64_t)
DEFINE_INTEGER_TALLY(tally_u64, uint64_t, uint64_t)

static tally (*const tallies[])(const uint8_t *, const uint8_t *, size_t, const cli_tolerance *) = {
    [LW_SCALAR_NONE] = tally_u8, [LW_SCALAR_BOOL] = tally_u32,    [LW_SCALAR_I8] = tally_i8,
    [LW_SCALAR_U8] = tally_u8,   [LW_SCALAR_I16] = tally_i16,     [LW_SCALAR_U16] = tally_u16,
    [LW_SCALAR_I32] = tally_i32, [LW_SCALAR_U32] = tally_u32,     [LW_SCALAR_I64] = tally_i64,
    [LW_SCALAR_U64] = tally_u64, [LW_SCALAR_F16] = tally_f16,     [LW_SCALAR_F32] = tally_f32,
    [LW_SCALAR_F64] = tally_f64, [LW_SCALAR_ADDRESS] = tally_u64,
};

static cli_difference difference_of(uint64_t offset, lw_scalar scalar, uint64_t a, uint64_t b)
{
    double x = cli_to_real(scalar, a), y = cli_to_real(scalar, b);
    cli_difference result = {
        .offset = offset, .scalar = scalar, .values = {a, b}, .absolute = INFINITY, .relative = INFINITY};
    result.ulp = DISTANCE(cli_order(scalar, a), cli_order(scalar, b));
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

static tally tally_run(const task *self, cli_run run)
{
    const cli_array *sides = self->comparison->sides;
    return tallies[run.scalar](sides[0].data + run.start, sides[1].data + run.start,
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
        tally counted = tally_run(self, run);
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
        if (format->numeric != LW_UINT && format->numeric != LW_SINT) {
            uint64_t steps = out->ulp;
            *out = difference_of(offset, LW_SCALAR_F32,
                                 cli_from_real(LW_SCALAR_F32, cli_channel_value(format, a, channel)),
                                 cli_from_real(LW_SCALAR_F32, cli_channel_value(format, b, channel)));
            out->ulp = steps;
            applied.ulp = steps <= tolerance->steps ? UINT32_MAX : 0;
        }
    }
    out->channel = channel;
    return tallies[out->scalar]((uint8_t *)&out->values[0], (uint8_t *)&out->values[1], 1, &applied).wrong
               ? DIFFERENT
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
