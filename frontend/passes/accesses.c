/* Lets one load serve later loads of the same bytes, and makes one access of neighbouring ones, so that a
 * struct's members share a bounds check and a transposition. Loads merge at the first, and stores at the
 * last. Nothing moves over an access that may alias, a fence, or a branch. */
#include "frontend/analysis/offset.h"
#include "frontend/analysis/ranges.h"
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

enum { REMEMBERED = 48, WIDEST_BYTES = 64, LARGEST_STEP = 1 << 16 };

typedef struct place {
    lw_offset offset;
    int64_t start; /* bytes from the sum of the indices alone */
    bool wraps;    /* that holds only while the index does not wrap */
} place;

typedef struct group {
    const lw_instr *leader; /* the first load, or the last store */
    place place;
    int64_t start, end;
    unsigned members;
    bool wraps, in_elements, may_grow;
    const lw_instr *stored[LW_MAX_COMPONENTS];
    lw_value loaded[LW_MAX_COMPONENTS];
} group;

typedef struct open_groups {
    group *loads[REMEMBERED], *stores[REMEMBERED];
} open_groups;

typedef struct merger {
    const lw_func *fn;
    const bool *worthwhile;
    lw_ranges ranges;
    group **groups;   /* by the id of a member */
    uint8_t *written; /* by the id of a construct: a bit for each space */
    unsigned count;
    bool changed;
} merger;

static bool cannot_wrap(const merger *m, const lw_term *term)
{
    lw_interval range = lw_range_of(&m->ranges, term->index);
    return (range.low >= 0 && range.low + term->addend >= 0) ||
           (term->addend >= 0 && term->addend >> lw_trailing_zeros(term->index) == 0);
}

/* Whether the access lies within one array element, so that it moves with the index when that wraps. */
static bool is_in_element(const lw_instr *in, const place *p)
{
    return p->offset.count == 1 && p->offset.constant < LARGEST_STEP &&
           p->offset.constant + (uint64_t)lw_components(in) * lw_bytes(lw_component_type(in)) <=
               p->offset.terms[0].scale;
}

static place locate(const merger *m, const lw_instr *in)
{
    place p = {.offset = lw_split_offset(in->args[LW_ARG_OFFSET])};
    uint64_t start = p.offset.constant;
    for (unsigned i = 0; i < p.offset.count; i++) {
        lw_term *term = &p.offset.terms[i];
        bool exact = !term->addend || cannot_wrap(m, term);
        if (term->index->type == LW_I32 && term->scale < LARGEST_STEP &&
            (exact || (is_in_element(in, &p) && in->op == LW_OP_load))) {
            start += (uint64_t)term->addend * term->scale;
            p.wraps = p.wraps || !exact;
        } else {
            term->index = term->sum;
            term->addend = 0;
        }
    }
    p.start = (int64_t)start;
    return p;
}

static bool same_indices(const group *g, const lw_instr *in, const place *p)
{
    const lw_instr *leader = g->leader;
    if (leader->args[LW_ARG_BASE] != in->args[LW_ARG_BASE] ||
        leader->args[LW_ARG_LIMIT] != in->args[LW_ARG_LIMIT] || leader->access.flags != in->access.flags ||
        leader->access.space != in->access.space || g->place.offset.count != p->offset.count)
        return false;
    for (unsigned i = 0; i < p->offset.count; i++)
        if (g->place.offset.terms[i].index != p->offset.terms[i].index ||
            g->place.offset.terms[i].scale != p->offset.terms[i].scale)
            return false;
    return true;
}

static bool joins(const merger *m, group *g, const lw_instr *in, const place *p)
{
    int64_t size = lw_bytes(lw_component_type(in)), end = p->start + size * lw_components(in);
    if (!same_indices(g, in, p) || lw_bytes(lw_component_type(g->leader)) != size ||
        (p->start - g->start) % size)
        return false;
    int64_t start = LW_MIN(g->start, p->start), span = LW_MAX(g->end, end) - start;
    bool grows = span > g->end - g->start, wraps = g->wraps || p->wraps;
    bool in_elements = g->in_elements && is_in_element(in, p);
    if (wraps && !in_elements)
        return false;
    if (grows && !(g->may_grow && m->worthwhile && m->worthwhile[in->id] && span <= WIDEST_BYTES &&
                   span <= LW_MAX_COMPONENTS * size && span <= 4 * (g->end - g->start + end - p->start)))
        return false;
    if (in->op == LW_OP_store && (span != g->end - g->start + end - p->start))
        return false;

    for (int64_t i = (g->end - g->start) / size, shift = (g->start - start) / size; shift && i-- > 0;)
        g->stored[i + shift] = g->stored[i];
    g->start = start;
    g->end = start + span;
    g->wraps = wraps;
    g->in_elements = in_elements;
    return true;
}

static void add_access(merger *m, group **open, const lw_instr *in)
{
    place p = locate(m, in);
    int64_t size = lw_bytes(lw_component_type(in));
    group *g = nullptr;
    if (p.start < -INT32_MAX || p.start > INT32_MAX)
        return;
    for (unsigned i = 0; i < REMEMBERED && !g; i++)
        if (open[i] && joins(m, open[i], in, &p))
            g = open[i];
    if (!g) {
        g = open[m->count++ % REMEMBERED] = LW_NEW(m->fn->arena, group, 1);
        *g = (group){.leader = in, .place = p, .start = p.start, .end = p.start + size * lw_components(in)};
        g->wraps = p.wraps;
        g->in_elements = is_in_element(in, &p);
        g->may_grow = m->worthwhile && m->worthwhile[in->id];
    }
    if (in->op == LW_OP_store) {
        g->leader = in;
        g->place = p;
        for (unsigned i = 0; i < lw_components(in); i++)
            g->stored[(p.start - g->start) / size + i] = in->args[LW_ARG_VALUE + i];
    }
    m->groups[in->id] = g;
    m->changed |= ++g->members > 1;
}

static bool may_alias(const lw_instr *a, const lw_instr *b)
{
    const lw_instr *x = a->args[LW_ARG_BASE], *y = b->args[LW_ARG_BASE];
    return a->access.space == b->access.space && (x == y || x->op != LW_OP_object || y->op != LW_OP_object);
}

static uint8_t spaces_written(const merger *m, const lw_instr *in)
{
    uint8_t all = (uint8_t)~(1U << LW_SPACE_CONSTANT);
    if (lw_has(in, LW_CONSTRUCT))
        return m->written[in->id];
    if (lw_is_memory(in) && !(in->access.flags & (LW_ACCESS_ATOMIC | LW_ACCESS_VOLATILE)) &&
        in->op != LW_OP_atomic)
        return in->op == LW_OP_store ? (uint8_t)(1U << in->access.space) : 0;
    return lw_is_memory(in) || (lw_has(in, LW_WRITES) && !lw_is_spill(in)) ? all : 0;
}

static void find_written(merger *m, const lw_instr *construct)
{
    for (unsigned arm = 0; arm < 2 && construct->body[arm]; arm++) {
        lw_foreach (in, construct->body[arm]) {
            find_written(m, in);
            m->written[construct->id] |= spaces_written(m, in);
        }
    }
}

static void close_groups(const merger *m, open_groups *open, const lw_instr *in, bool ordinary)
{
    unsigned written = spaces_written(m, in);
    for (unsigned i = 0; i < REMEMBERED; i++) {
        group *load = open->loads[i], *store = open->stores[i];
        if (load && lw_has(in, LW_CONSTRUCT))
            load->may_grow = false;
        if (load && (written >> load->leader->access.space & 1) && (!ordinary || may_alias(in, load->leader)))
            open->loads[i] = nullptr;
        if (store && store != m->groups[in->id] && (!ordinary || may_alias(in, store->leader)))
            open->stores[i] = nullptr;
    }
}

static void find_groups(merger *m, const lw_region *region, const open_groups *outer)
{
    open_groups *open = lw_copy(m->fn->arena, outer, sizeof *outer);
    lw_foreach (in, region) {
        if (lw_has(in, LW_PURE | LW_TERMINATOR) || in->op == LW_OP_fill || lw_is_spill(in))
            continue;
        bool ordinary = (in->op == LW_OP_load || in->op == LW_OP_store) &&
                        !(in->access.flags & (LW_ACCESS_ATOMIC | LW_ACCESS_VOLATILE));
        if (ordinary && !in->imm)
            add_access(m, in->op == LW_OP_load ? open->loads : open->stores, in);
        close_groups(m, open, in, ordinary);
        for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++)
            find_groups(m, in->body[arm], open);
    }
}

/* The leader's pointer, moved to the start of its group. */
static lw_pointer group_pointer(lw_rewriter *rw, const group *g)
{
    lw_builder *b = &rw->b;
    lw_pointer at = lw_mapped_pointer(rw, g->leader);
    if (!g->in_elements || g->place.offset.terms[0].index->type != LW_I32 || g->start == g->place.start) {
        at.offset = lw_binary_imm(b, LW_OP_iadd, at.offset, (uint64_t)(g->start - g->place.start));
        return at;
    }
    const lw_term *term = &g->place.offset.terms[0];
    int64_t scale = (int64_t)term->scale, within = (g->start % scale + scale) % scale;
    lw_value index =
        lw_binary_imm(b, LW_OP_iadd, lw_mapped(rw, term->index), (uint64_t)((g->start - within) / scale));
    at.offset = lw_binary_imm(b, LW_OP_imul, lw_convert(b, LW_OP_zext, LW_I64, index), term->scale);
    at.offset = lw_binary_imm(b, LW_OP_iadd, at.offset, (uint64_t)within);
    return at;
}

static void build_group(lw_rewriter *rw, group *g)
{
    const lw_instr *in = g->leader;
    lw_type type = lw_component_type(in), types[LW_MAX_COMPONENTS];
    unsigned count = (unsigned)(g->end - g->start) / lw_bytes(type);
    lw_pointer at = group_pointer(rw, g);
    for (unsigned i = 0; i < count; i++) {
        types[i] = type;
        if (in->op == LW_OP_store)
            g->loaded[i] = lw_convert(&rw->b, LW_OP_bitcast, type, lw_mapped(rw, g->stored[i]));
    }
    lw_instr load = {.op = LW_OP_load,
                     .access = in->access,
                     .args = (lw_value[]){at.base, at.limit, at.offset},
                     .arg_count = 3};
    load.imm = g->wraps ? g->place.offset.terms[0].scale << 32 : 0;
    if (in->op == LW_OP_store)
        lw_store(&rw->b, in->access, at, g->loaded, count);
    else
        lw_build_many(&rw->b, &load, types, count, g->loaded);
}

static void visit(lw_rewriter *rw, const lw_instr *in)
{
    const merger *m = rw->user;
    group *g = m->groups[in->id];
    if (!g || g->members == 1) {
        lw_copy_instr(rw, in);
        return;
    }
    if (in == g->leader)
        build_group(rw, g);
    lw_type type = lw_component_type(in);
    const lw_value *loaded = g->loaded + (locate(m, in).start - g->start) / lw_bytes(type);
    for (unsigned i = 0; i < in->result_count; i++)
        rw->map[in->results[i]->id] = lw_convert(&rw->b, LW_OP_bitcast, type, loaded[i]);
}

lw_func *lw_merge_accesses(lw_func *fn, const bool *worthwhile)
{
    merger m = {.fn = fn, .worthwhile = worthwhile, .ranges = lw_find_ranges(fn, nullptr)};
    m.groups = LW_NEW(fn->arena, group *, fn->id_count);
    m.written = LW_NEW(fn->arena, uint8_t, fn->id_count);
    find_written(&m, fn->body);
    find_groups(&m, fn->body->body[0], &(open_groups){0});
    return m.changed ? lw_rewrite(fn, visit, &m) : fn;
}

lw_func *lw_reuse_loads(lw_func *fn)
{
    return lw_merge_accesses(fn, nullptr);
}
