/* Shuffles with any number of sources, from LLVM's with two. */
#include "codegen/emit/emit.h"

#include <string.h>

static lw_ref shuffle(lw_emitter *e, lw_ref x, lw_ref y, const int *indices, unsigned count)
{
    lw_ref elements[LW_MAX_LANES];
    bool same = count == lw_lanes_of(x);
    for (unsigned i = 0; i < count; i++) {
        elements[i] = indices[i] < 0 ? LLVMGetPoison(e->i32) : lw_int32(e, (uint64_t)indices[i]);
        same &= indices[i] < 0 || indices[i] == (int)i;
    }
    return same ? x : LLVMBuildShuffleVector(e->ir, x, y, LLVMConstVector(elements, count), "");
}

/* Gathers the elements that come from the `source_count` sources listed in `which`. */
static lw_ref permute_from(lw_emitter *e, const lw_ref *sources, const int *which, unsigned source_count,
                           const int *indices, unsigned count)
{
    int size = (int)lw_lanes_of(sources[0]), picks[LW_MAX_LANES];
    unsigned half = source_count <= 2 ? 1 : 2 * ((source_count + 2) / 4);
    for (unsigned i = 0; i < count; i++) {
        picks[i] = -1;
        for (unsigned k = 0; k < source_count && indices[i] >= 0; k++)
            if (which[k] == indices[i] / size)
                picks[i] =
                    source_count <= 2 ? (int)k * size + indices[i] % size : (int)(k < half ? i : count + i);
    }
    if (source_count <= 2)
        return shuffle(e, sources[which[0]], sources[which[source_count - 1]], picks, count);
    lw_ref low = permute_from(e, sources, which, half, indices, count);
    return shuffle(e, low, permute_from(e, sources, which + half, source_count - half, indices, count), picks,
                   count);
}

lw_ref lw_permute(lw_emitter *e, const lw_ref *sources, const int *indices, unsigned count)
{
    int size = (int)lw_lanes_of(sources[0]), which[LW_MAX_LANES] = {0};
    unsigned source_count = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned k = 0;
        while (k < source_count && which[k] != indices[i] / size)
            k++;
        if (k == source_count && indices[i] >= 0)
            which[source_count++] = indices[i] / size;
    }
    return permute_from(e, sources, which, LW_MAX(source_count, 1), indices, count);
}

/* `count` is a power of two. The pieces may be scalars, and NULL after the first for any value. */
lw_ref lw_concatenate(lw_emitter *e, const lw_ref *pieces, unsigned count)
{
    if (!lw_lanes_of(pieces[0])) {
        lw_ref vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(pieces[0]), count));
        for (unsigned i = 0; i < count && pieces[i]; i++)
            vector = LLVMBuildInsertElement(e->ir, vector, pieces[i], lw_int32(e, i), "");
        return vector;
    }
    if (count == 1)
        return pieces[0];
    lw_ref low = lw_concatenate(e, pieces, count / 2);
    lw_ref high =
        pieces[count / 2] ? lw_concatenate(e, pieces + count / 2, count / 2) : LLVMGetPoison(LLVMTypeOf(low));
    int indices[LW_MAX_LANES];
    for (unsigned i = 0; i < 2 * lw_lanes_of(low); i++)
        indices[i] = (int)i;
    return shuffle(e, low, high, indices, 2 * lw_lanes_of(low));
}

/* AVX2 shuffles well only within each half of a vector. So the halves are first dealt out such that the low
 * ones hold the first lanes' structs, and the rounds then work on both halves alike. */
static unsigned shuffled_lanes(const lw_emitter *e, lw_ref vector)
{
    return e->target->isa == LW_ISA_X86_64_V3 && lw_lanes_of(vector) == 8 ? 4 : lw_lanes_of(vector);
}

static void deal_halves(lw_emitter *e, lw_ref *vectors, unsigned count, bool back)
{
    lw_ref next[LW_MAX_COMPONENTS];
    for (unsigned k = 0; k < count; k++) {
        int indices[8];
        for (unsigned i = 0; i < 8; i++) {
            unsigned half = 2 * k + i / 4, from = back ? half % count * 2 + half / count : k + i / 4 * count;
            indices[i] = (int)(4 * from + i % 4);
        }
        next[k] = lw_permute(e, vectors, indices, 8);
    }
    memcpy(vectors, next, count * sizeof(lw_ref));
}

static void shuffle_round(lw_emitter *e, lw_ref *vectors, unsigned count, bool interleaves)
{
    unsigned lanes = lw_lanes_of(vectors[0]), span = shuffled_lanes(e, vectors[0]);
    lw_ref next[LW_MAX_COMPONENTS];
    for (unsigned k = 0; k < count; k++) {
        int indices[LW_MAX_LANES];
        for (unsigned i = 0; i < lanes; i++) {
            unsigned at = i % span, from = interleaves ? at / 2 + k % 2 * span / 2 + at % 2 * span
                                                       : 2 * at + k / (count / 2);
            indices[i] = (int)(i - at + from % span + from / span * lanes);
        }
        unsigned first = interleaves ? k / 2 : k % (count / 2) * 2;
        next[k] = shuffle(e, vectors[first], vectors[first + (interleaves ? count / 2 : 1)], indices, lanes);
    }
    memcpy(vectors, next, count * sizeof(lw_ref));
}

/* Rounds take the factors of two out of `count`, and leave a run of vectors for each of their remainders,
 * with structs of the odd factor. */
static void shuffle_odd_factor(lw_emitter *e, lw_ref *vectors, unsigned count, bool interleaves)
{
    unsigned lanes = lw_lanes_of(vectors[0]), span = shuffled_lanes(e, vectors[0]), runs = count & -count,
             odd = count / runs;
    lw_ref next[LW_MAX_COMPONENTS];
    for (unsigned k = 0; k < count; k++) {
        int indices[LW_MAX_LANES];
        for (unsigned i = 0; i < lanes; i++) {
            unsigned at = i % span, place = interleaves ? k % odd * span + at : at * odd + k / runs;
            unsigned source = interleaves ? place % odd * runs + k / odd : k % runs * odd + place / span;
            indices[i] = (int)(source * lanes + i - at + (interleaves ? place / odd : place % span));
        }
        next[k] = lw_permute(e, vectors, indices, lanes);
    }
    memcpy(vectors, next, count * sizeof(lw_ref));
}

void lw_deinterleave(lw_emitter *e, lw_ref *vectors, unsigned count)
{
    if (shuffled_lanes(e, vectors[0]) < lw_lanes_of(vectors[0]))
        deal_halves(e, vectors, count, false);
    for (unsigned left = count; left % 2 == 0; left /= 2)
        shuffle_round(e, vectors, count, false);
    shuffle_odd_factor(e, vectors, count, false);
}

void lw_interleave(lw_emitter *e, lw_ref *vectors, unsigned count)
{
    shuffle_odd_factor(e, vectors, count, true);
    for (unsigned left = count; left % 2 == 0; left /= 2)
        shuffle_round(e, vectors, count, true);
    if (shuffled_lanes(e, vectors[0]) < lw_lanes_of(vectors[0]))
        deal_halves(e, vectors, count, true);
}

bool lw_can_look_up(const lw_emitter *e)
{
    return e->lanes >= 8;
}

lw_ref lw_look_up(lw_emitter *e, const lw_ref *table, unsigned count, lw_ref indices)
{
    lw_ref found;
    if (count == 1) {
        found = LW_INTRINSIC(e, e->lanes == 16 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd",
                             table[0], indices);
    } else if (count == 2 && e->lanes == 16) {
        found = LW_INTRINSIC(e, "llvm.x86.avx512.vpermi2var.d.512", table[0], indices, table[1]);
    } else {
        unsigned bit = (unsigned)__builtin_ctz(count / 2 * e->lanes);
        lw_ref low = lw_look_up(e, table, count / 2, indices),
               high = lw_look_up(e, table + count / 2, count / 2, indices);
        found = lw_pick(e, lw_to_i1(e, lw_op2_imm(e, LLVMShl, indices, 31 - bit)), high, low);
    }
    return lw_reinterpret(e, found, LLVMTypeOf(table[0]));
}
