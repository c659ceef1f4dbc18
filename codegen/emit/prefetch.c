/* Asks early for the part of a buffer that a later trip of a loop will use. A CPU overlaps misses only within
 * a few hundred instructions, and a store that misses holds up every spill behind it. */
#include "codegen/emit/address.h"
#include "frontend/analysis/trips.h"
#include "frontend/passes/passes.h"

#include <math.h>

enum { LINE = 64, BYTES_AHEAD = 4096, MOST_LINES = 64, MOST_STREAMS = 32, SHORT_LOOP = 64, BUDGET = 100 };

/* An access that moves further than this many times what it touches takes a path of its own in each trip. */
enum { SPARSEST = 16 };

typedef struct lw_lead {
    int64_t bytes;
    const lw_instr *times; /* a loop's stride, or NULL for 1 */
} lw_lead;

typedef struct stream {
    const lw_instr *access;
    uint64_t bytes; /* in a trip */
} stream;

/* One trip of a long loop, with the short loops in it. The function's body counts as one, for a workgroup. */
typedef struct trip {
    const lw_instr *loop;
    stream streams[MOST_STREAMS];
    unsigned stream_count;
} trip;

typedef struct walk {
    const lw_emitter *e;
    const lw_instr *loop, *stride;
    unsigned budget;
} walk;

static double step_of(walk *w, const lw_instr *param)
{
    const lw_instr *repeat = w->loop->body[0]->last;
    const lw_instr *next = repeat->op == LW_OP_repeat ? repeat->args[param->imm] : param;
    if (next->op == LW_OP_result && next->owner->op == LW_OP_if &&
        lw_exits_to(next->owner->body[0]->last, next->owner))
        next = next->owner->body[0]->last->args[next->imm];
    if (next->op != LW_OP_iadd || (next->args[0] != param && next->args[1] != param))
        return NAN;
    const lw_instr *step = next->args[next->args[0] == param];
    if (lw_is_const(step))
        return (double)lw_signed(step->type, step->imm);
    w->stride = step;
    return !lw_inside(step, w->loop) && lw_is_uniform(&w->e->shapes, step) ? 1 : NAN;
}

/* How much a value usually grows from one trip to the next, in strides if it meets one; NaN if unknown. */
static double slope(walk *w, const lw_instr *value)
{
    if (lw_is_const(value) || !lw_inside(value, w->loop))
        return 0;
    if (!w->budget || !(lw_has(value, LW_PURE) || value->op == LW_OP_param))
        return NAN;
    w->budget--;
    if (value->op == LW_OP_param)
        return value->owner == w->loop ? step_of(w, value) : slope(w, value->owner->args[value->imm]);
    if (!value->arg_count)
        return value->op == LW_OP_argument && value->imm == 0;
    const lw_instr *last = value->args[value->arg_count - 1];
    double x = slope(w, value->args[value->op == LW_OP_select]),
           y = value->arg_count > 1 ? slope(w, last) : 0;
    if (x == 0 && y == 0)
        return 0;
    switch (value->op) {
    case LW_OP_isub:
        return x - y;
    case LW_OP_imul:
        return lw_is_const(last) ? x * (double)lw_signed(value->type, last->imm) : NAN;
    case LW_OP_ushr:
    case LW_OP_sshr:
        return lw_is_const(last) ? ldexp(x, -(int)(last->imm % 64)) : NAN;
    case LW_OP_select:
        return x == 0 ? y : x;
    case LW_OP_iadd:
    case LW_OP_zext:
    case LW_OP_sext:
    case LW_OP_umin:
    case LW_OP_umax:
    case LW_OP_smin:
    case LW_OP_smax:
    case LW_OP_urem:
    case LW_OP_srem:
        return x + y;
    default:
        return NAN;
    }
}

static bool are_neighbours(const lw_instr *x, const lw_instr *y)
{
    lw_offset a = lw_split_offset(x->args[LW_ARG_OFFSET]), b = lw_split_offset(y->args[LW_ARG_OFFSET]);
    uint64_t gap = a.constant - b.constant;
    if (x->args[LW_ARG_BASE] != y->args[LW_ARG_BASE] || a.count != b.count || x->region != y->region)
        return false;
    for (unsigned i = 0; i < a.count; i++) {
        if (a.terms[i].index != b.terms[i].index)
            return false;
        gap += ((uint64_t)a.terms[i].addend - (uint64_t)b.terms[i].addend) * a.terms[i].scale;
    }
    return LW_MIN(gap, -gap) < LINE;
}

static void add_stream(trip *t, const lw_instr *in, uint64_t lanes)
{
    for (unsigned i = 0; i < t->stream_count; i++)
        if (are_neighbours(in, t->streams[i].access))
            return;
    if (t->stream_count < MOST_STREAMS)
        t->streams[t->stream_count++] =
            (stream){in, lanes * lw_components(in) * lw_bytes(lw_component_type(in))};
}

static void choose_leads(lw_emitter *e, const lw_instr *loop);

static void find_streams(lw_emitter *e, const lw_region *region, trip *t, uint64_t lanes)
{
    lw_foreach (in, region) {
        unsigned trips = in->op == LW_OP_loop ? lw_count_trips(in) : 1;
        if (!trips || trips > SHORT_LOOP) {
            choose_leads(e, in);
            continue;
        }
        for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++)
            find_streams(e, in->body[arm], t, LW_MIN(lanes * trips, UINT32_MAX));
        if (lw_is_memory(in) && in->access.space == LW_SPACE_BUFFER &&
            !lw_is_uniform(&e->shapes, in->args[LW_ARG_OFFSET]))
            add_stream(t, in, lanes);
    }
}

static void choose_leads(lw_emitter *e, const lw_instr *loop)
{
    trip t = {.loop = loop};
    find_streams(e, loop->body[0], &t, e->width);
    for (const stream *s = t.streams; s < t.streams + t.stream_count; s++) {
        walk w = {.e = e, .loop = loop, .budget = BUDGET};
        double step = slope(&w, s->access->args[LW_ARG_OFFSET]), bytes = (double)s->bytes;
        if (fabs(step) <= SPARSEST * bytes)
            e->leads[s->access->id] =
                (lw_lead){(int64_t)(step * ceil(BYTES_AHEAD / fmax(bytes, fabs(step)))), w.stride};
    }
}

void lw_choose_prefetches(lw_emitter *e)
{
    e->leads = LW_NEW(e->arena, lw_lead, e->fn->id_count);
    if (lw_pass_enabled(e->plan->request, "prefetch"))
        choose_leads(e, e->fn->body);
}

void lw_prefetch(lw_emitter *e, const lw_address *a, const int64_t *reach, const lw_ref *pointers)
{
    const lw_lead *lead = &e->leads[a->in->id];
    int64_t spanned = 0;
    for (unsigned lane = 0; lane < e->width; lane++)
        spanned += reach[lane];
    if (!lead->bytes || spanned > (int64_t)MOST_LINES * LINE ||
        spanned > (int64_t)4 * e->width * a->count * a->size)
        return;
    lw_ref times = lead->times ? lw_cast(e, LLVMSExt, lw_lane(e, lead->times, 0), e->i64) : lw_int64(e, 1);
    lw_ref ahead = lw_op2_imm(e, LLVMMul, times, (uint64_t)lead->bytes);
    for (unsigned lane = 0; lane < e->width; lane++)
        for (int64_t at = 0; at + LINE / 2 <= reach[lane]; at += LINE)
            LW_INTRINSIC(e, "llvm.prefetch",
                         lw_byte_offset_imm(e, lw_byte_offset(e, pointers[lane], ahead), (uint64_t)at),
                         lw_int32(e, a->in->op == LW_OP_store), lw_int32(e, 3), lw_int32(e, 1));
}
