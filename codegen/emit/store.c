/* Stores. Lanes that follow each other in memory are written as vectors behind one scalar test. Unlike a
 * load, a store to a buffer touches nothing but the active lanes' bytes: another thread may own the rest. */
#include "codegen/emit/address.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_CHUNKS = 4, MOST_CLASSES = 16 };

/* What one instruction writes, `start` bytes after an anchor: elements of a part's structs, counted in order,
 * and -1 for those that it must leave alone. */
typedef struct chunk {
    unsigned part, anchor, length;
    int64_t start;
    bool has_holes;
    int elements[LW_MAX_VECTOR];
} chunk;

typedef struct storer {
    lw_emitter *e;
    lw_address a;
    lw_type type; /* what is stored: small components are packed into words where they fill them */
    unsigned size, count;
    LW_LIST(chunk) chunks;
} storer;

/* Chunks without holes, along the runs of lanes that follow each other. */
static void plan_runs(storer *s, unsigned part)
{
    const lw_address *a = &s->a;
    unsigned lanes = s->e->lanes;
    for (unsigned start = part * lanes, end = start + 1; start < (part + 1) * lanes; end++) {
        if (end % lanes && a->anchor[end] == a->anchor[start] &&
            (a->lanes >> start & 1) == (a->lanes >> end & 1) &&
            a->delta[end] == a->delta[end - 1] + (int64_t)s->size * s->count)
            continue;
        for (unsigned done = 0, total = (a->lanes >> start & 1) * (end - start) * s->count; done < total;) {
            chunk c = {part,
                       a->anchor[start],
                       LW_MIN(lanes, 1U << (31 - __builtin_clz(total - done))),
                       a->delta[start] + (int64_t)done * s->size,
                       false,
                       {0}};
            for (unsigned k = 0; k < c.length; k++)
                c.elements[k] = (int)(start % lanes * s->count + done++);
            LW_PUSH(s->e->arena, s->chunks, c);
        }
        start = end;
    }
}

/* Whole vectors with holes, if the part lies in at most `most` of them. */
static bool plan_windows(storer *s, unsigned part, unsigned most)
{
    const lw_address *a = &s->a;
    unsigned lanes = s->e->lanes, first = part * lanes,
             lowest = first + (unsigned)__builtin_ctzll(a->lanes >> first), highest = lowest;
    int64_t size = s->size, window = size * lanes;
    for (unsigned lane = first; lane < first + lanes; lane++) {
        if (!(a->lanes >> lane & 1))
            continue;
        for (unsigned other = first; other < lane; other++)
            if (a->lanes >> other & 1 && llabs(a->delta[lane] - a->delta[other]) < size * s->count)
                return false;
        if (a->anchor[lane] != a->anchor[first] || (a->delta[lane] - a->delta[first]) % size)
            return false;
        lowest = a->delta[lane] < a->delta[lowest] ? lane : lowest;
        highest = a->delta[lane] > a->delta[highest] ? lane : highest;
    }
    int64_t start = a->delta[lowest] - LW_MAX(lw_misalignment(s->e, a, lowest), 0),
            end = a->delta[highest] + size * s->count;
    if (end - start > most * window)
        return false;
    for (; start < end; start += window) {
        chunk c = {part, a->anchor[first], lanes, start, false, {0}};
        memset(c.elements, -1, sizeof c.elements);
        for (unsigned at = 0; at < lanes * s->count; at++) {
            int64_t place = a->delta[first + at / s->count] + size * (at % s->count) - start;
            if (a->lanes >> (first + at / s->count) & 1 && place >= 0 && place < window)
                c.elements[place / size] = (int)at;
        }
        unsigned holes = 0;
        for (unsigned k = 0; k < lanes; k++)
            holes += c.elements[k] < 0;
        c.has_holes = holes > 0;
        if (holes < lanes)
            LW_PUSH(s->e->arena, s->chunks, c);
    }
    return true;
}

static bool may_mask(const storer *s)
{
    return s->a.in->access.space != LW_SPACE_BUFFER || s->e->has_masks || (s->e->has_gather && s->size >= 4);
}

/* A masked store in microcode beats going lane by lane, but not a few plain stores. */
static bool masks_cheaply(const storer *s)
{
    return may_mask(s) && (s->a.in->access.space != LW_SPACE_BUFFER || s->e->masks_stores_well);
}

static void plan_chunks(storer *s, int64_t *reach)
{
    lw_emitter *e = s->e;
    for (unsigned lane = 0; lane < e->width; lane++)
        reach[s->a.anchor[lane]] =
            LW_MAX(reach[s->a.anchor[lane]], s->a.delta[lane] + (int64_t)s->size * s->count);
    for (unsigned p = 0; p < e->parts; p++) {
        if (!(s->a.lanes >> p * e->lanes & UINT64_MAX >> (64 - e->lanes)))
            continue;
        uint32_t before = s->chunks.count;
        plan_runs(s, p);
        unsigned runs = s->chunks.count - before;
        /* A whole vector is what a later load can take its data from. */
        bool realigns =
            e->plan->side_by_side && lw_misalignment(e, &s->a, p * e->lanes) >= 0 &&
            (lw_misalignment(e, &s->a, p * e->lanes) > 0 || s->chunks.items[before].length < e->lanes);
        if (masks_cheaply(s) && (runs > s->count || realigns)) {
            s->chunks.count = before;
            if (!plan_windows(s, p, !s->a.lanes_certain || realigns ? runs + 1 : runs / 2))
                plan_runs(s, p);
        }
    }
}

static lw_ref stored_part(const storer *s, unsigned component, unsigned part)
{
    lw_emitter *e = s->e;
    unsigned packed = s->size / s->a.size;
    lw_ref word = nullptr;
    for (unsigned i = 0; i < packed; i++) {
        lw_ref value = lw_part(e, s->a.in->args[LW_ARG_VALUE + component * packed + i], part);
        if (packed > 1)
            value = lw_op2_imm(e, LLVMShl, lw_cast(e, LLVMZExt, value, e->i32), (uint64_t)8 * i * s->a.size);
        word = word ? lw_op2(e, LLVMOr, word, value) : value;
    }
    return word;
}

static lw_ref pick_elements(lw_emitter *e, const lw_ref *sources, const int *indices, unsigned length)
{
    return length > 1
               ? lw_permute(e, sources, indices, length)
               : lw_extract(e, sources[(unsigned)indices[0] / e->lanes], (unsigned)indices[0] % e->lanes);
}

/* Only this thread can see shared and private memory, so there the old bytes may be written back. That is
 * faster than a masked store, whose data a following load must wait for. */
static void write_chunks(const storer *s, const lw_ref *pointers, lw_vectors mask)
{
    lw_emitter *e = s->e;
    bool interleaved = s->count % 2 == 0;
    lw_ref vectors[LW_MAX_COMPONENTS];
    for (unsigned i = 0; i < s->chunks.count; i++) {
        const chunk *c = &s->chunks.items[i];
        if (i == 0 || c->part != c[-1].part) {
            for (unsigned j = 0; j < s->count; j++)
                vectors[j] = stored_part(s, j, c->part);
            if (interleaved)
                lw_interleave(e, vectors, s->count);
        }
        int elements[LW_MAX_VECTOR], lanes[LW_MAX_VECTOR];
        lw_ref filled[LW_MAX_VECTOR];
        for (unsigned k = 0; k < c->length; k++) {
            int at = c->elements[k], count = (int)s->count;
            lanes[k] = at < 0 ? 0 : at / count;
            elements[k] = at < 0 || interleaved ? at : at % count * (int)e->lanes + at / count;
            filled[k] = LLVMConstInt(e->i1, at >= 0, false);
        }
        lw_ref pointer = lw_byte_offset_imm(e, pointers[c->anchor], (uint64_t)c->start);
        lw_ref value = pick_elements(e, vectors, elements, c->length);
        lw_ref active = mask ? lw_to_i1(e, pick_elements(e, &mask[c->part], lanes, c->length)) : nullptr;
        if (c->has_holes) {
            value = LLVMBuildFreeze(e->ir, value, "");
            active = lw_both(e, active, LLVMConstVector(filled, c->length));
        }
        if (active && s->a.in->access.space == LW_SPACE_BUFFER)
            lw_masked_write(e, value, pointer, active);
        else
            lw_write_memory(
                e, active ? lw_pick(e, active, value, lw_read_memory(e, LLVMTypeOf(value), pointer)) : value,
                pointer);
    }
}

/* Most masks come from a bounds guard and are full. Testing for that is cheaper than spreading one over a
 * struct's members, or than AVX2's masked store. */
static void write_whole_or_masked(const storer *s, const lw_ref *pointers)
{
    lw_emitter *e = s->e;
    lw_block partial = lw_new_block(e), joined = lw_new_block(e);
    lw_expect(e, lw_all(e, e->mask), partial);
    write_chunks(s, pointers, nullptr);
    LLVMBuildBr(e->ir, joined);
    lw_enter(e, partial);
    write_chunks(s, pointers, e->mask);
    LLVMBuildBr(e->ir, joined);
    lw_enter(e, joined);
}

static void rejoin(const storer *s, lw_block slow, bool only_reports);

static void write_each_lane(const storer *s, const lw_lane_offsets *offsets, lw_vectors mask)
{
    lw_emitter *e = s->e;
    lw_type index_type = lw_element_type(offsets->indices[0]) == e->i32 ? LW_I32 : LW_I64;
    uint64_t row = (uint64_t)8 * e->width;
    lw_ref rows = lw_scratch(e, row * (s->count + 1)), *vectors = lw_new_vectors(e);
    lw_write_row(e, rows, index_type, offsets->indices);
    for (unsigned j = 0; j < s->count; j++) {
        for (unsigned p = 0; p < e->parts; p++)
            vectors[p] = stored_part(s, j, p);
        lw_write_row(e, lw_byte_offset_imm(e, rows, row * (j + 1)), s->type, vectors);
    }
    lw_type bits = lw_int_type(8 * s->size);
    for (lw_lane_loop loop = lw_begin_lanes(e, mask, s->count); lw_next_lane(e, &loop);) {
        lw_ref index =
            lw_read_memory(e, lw_llvm_type(e, index_type, 0), lw_row_element(e, rows, index_type, loop.lane));
        for (unsigned j = 0; j < s->count; j++) {
            lw_ref value = lw_read_memory(
                e, lw_llvm_type(e, bits, 0),
                lw_row_element(e, lw_byte_offset_imm(e, rows, row * (j + 1)), bits, loop.lane));
            lw_write_memory(
                e, value,
                lw_indexed_pointer(e, offsets, lw_cast(e, LLVMZExt, index, e->i64), (uint64_t)j * s->size));
        }
    }
}

static void scatter(const storer *s)
{
    lw_emitter *e = s->e;
    const lw_address *a = &s->a;
    bool by_instruction = e->has_masks && (e->scatters_well || e->cold) && a->size >= 4 && a->count == 1;
    if (!a->one_region || e->plan->request->params->plain || (e->cold && !by_instruction)) {
        lw_access_slowly(e, a, LW_ACTIVE_LANES);
        return;
    }
    lw_lane_offsets offsets = lw_find_lane_offsets(e, a, (uint64_t)a->size * a->count, false);
    if (a->count > 1 && offsets.inside) {
        /* A lane that is not wholly in range may still have components that are. */
        lw_block slow = lw_new_block(e);
        lw_expect(e, lw_all_inside(e, &offsets, e->mask), slow);
        write_each_lane(s, &offsets, e->mask);
        rejoin(s, slow, false);
        return;
    }
    lw_vectors mask = lw_keep_inside(e, a, offsets.inside);
    for (unsigned p = 0; p < e->parts && by_instruction; p++)
        lw_masked_write(e, lw_part(e, a->in->args[LW_ARG_VALUE], p),
                        lw_indexed_pointer(e, &offsets, offsets.indices[p], 0), lw_mask_part(e, mask, p));
    if (!by_instruction)
        write_each_lane(s, &offsets, mask);
}

static void rejoin(const storer *s, lw_block slow, bool only_reports)
{
    lw_emitter *e = s->e;
    lw_block joined = lw_new_block(e);
    LLVMBuildBr(e->ir, joined);
    uint32_t cold = lw_begin_cold(e, slow);
    if (only_reports)
        lw_report_stray(e, &s->a, nullptr);
    else
        scatter(s);
    lw_end_cold(e, cold);
    LLVMBuildBr(e->ir, joined);
    lw_enter(e, joined);
}

/* The last active lane wins, as it would if they took turns. */
static void write_once(const storer *s, lw_ref pointer)
{
    lw_emitter *e = s->e;
    for (unsigned j = 0; j < s->a.count; j++) {
        const lw_instr *value = s->a.in->args[LW_ARG_VALUE + j];
        lw_ref scalar;
        if (!e->mask || lw_is_uniform(&e->shapes, value)) {
            scalar = lw_lane(e, value, e->width - 1);
        } else {
            lw_ref row = lw_scratch(e, (uint64_t)8 * e->width);
            lw_ref above = LW_INTRINSIC(e, "llvm.ctlz", lw_mask_bits(e, e->mask), LLVMConstAllOnes(e->i1));
            lw_write_row(e, row, s->a.type, lw_parts(e, value));
            scalar = lw_read_memory(e, lw_llvm_type(e, s->a.type, 0),
                                    lw_row_element(e, row, s->a.type, lw_op2_imm(e, LLVMXor, above, 63)));
        }
        lw_write_memory(e, scalar, lw_byte_offset_imm(e, pointer, (uint64_t)j * s->a.size));
    }
}

static bool takes_masks(const storer *s)
{
    const lw_emitter *e = s->e;
    if (s->chunks.count > e->parts * FEW_CHUNKS * s->count)
        return false;
    for (unsigned i = 0; i < s->chunks.count; i++)
        if (s->chunks.items[i].length * s->size < 16 && s->a.in->access.space == LW_SPACE_BUFFER)
            return e->has_masks && s->chunks.items[i].length >= 4 && s->chunks.count == e->parts;
    return may_mask(s);
}

static bool write_spans(storer *s)
{
    lw_emitter *e = s->e;
    if (!s->a.classes || !s->a.lanes)
        return false;
    int64_t reach[LW_MAX_LANES] = {0};
    lw_ref pointers[LW_MAX_LANES];
    plan_chunks(s, reach);
    if (s->a.classes > MOST_CLASSES && s->count == 1 && s->chunks.count * 2 > e->width)
        return false;
    bool once = !s->a.term_count, uncertain = !once && !s->a.lanes_certain,
         masked = uncertain && takes_masks(s);
    if (uncertain && !masked && s->chunks.count * 2 > e->width)
        return false;
    if (!once && s->chunks.count * 2 > e->width * s->count)
        lw_remark(e, s->a.in, "a store whose lanes lie apart writes them one by one");
    lw_ref fast = lw_both(e, lw_check_anchors(e, &s->a, reach, pointers),
                          uncertain && !masked ? lw_all(e, e->mask) : nullptr);
    lw_block slow = fast ? lw_new_block(e) : nullptr;
    if (slow)
        lw_expect(e, fast, slow);
    lw_prefetch(e, &s->a, reach, pointers);
    if (once)
        write_once(s, pointers[0]);
    else if (masked && s->a.in->access.space == LW_SPACE_BUFFER && (s->count > 1 || !e->has_masks))
        write_whole_or_masked(s, pointers);
    else
        write_chunks(s, pointers, masked ? e->mask : nullptr);
    if (slow)
        rejoin(s, slow, once && s->a.count == 1 && !s->a.gate);
    return true;
}

void lw_emit_store(lw_emitter *e, const lw_instr *in)
{
    lw_order_access(e, in, false);
    storer s = {.e = e, .a = lw_find_address(e, in)};
    bool words = s.a.size < 4 && s.a.size * s.a.count % 4 == 0;
    s.type = words ? LW_I32 : s.a.type;
    s.size = lw_bytes(s.type);
    s.count = s.a.size * s.a.count / s.size;
    if (!write_spans(&s)) {
        lw_remark(e, in, "a store at addresses that are not known to be related is a scatter");
        scatter(&s);
    }
    lw_order_access(e, in, true);
}
