/* Subgroup instructions at every size, under a mask and in a partly filled subgroup, against plain loops. */
#include "tests/reader/modules.h"

#include <stdlib.h>

enum { INVOCATIONS = 100 };

/* One invocation's view. */
typedef struct view {
    const uint32_t *values; /* of its subgroup */
    uint64_t active, odd;   /* the active lanes, and those of them with an odd value */
    unsigned size;
} view;

typedef enum combine { ADD, MULTIPLY, SIGNED_MIN, MAX, AND, XOR } combine;

static uint32_t fold(const view *v, combine how, unsigned from, unsigned to)
{
    static const uint32_t identities[] = {0, 1, INT32_MAX, 0, UINT32_MAX, 0};
    uint32_t x = identities[how];
    for (unsigned lane = from; lane < to; lane++) {
        if (!(v->active >> lane & 1))
            continue;
        uint32_t y = v->values[lane];
        uint32_t results[] = {x + y, x * y, (int32_t)x < (int32_t)y ? x : y, LW_MAX(x, y), x & y, x ^ y};
        x = results[how];
    }
    return x;
}

static uint32_t from_lane(const view *v, unsigned lane)
{
    lane %= v->size;
    return v->active >> lane & 1 ? v->values[lane] : 0;
}

static uint32_t small_sum(const view *v, unsigned to)
{
    uint32_t sum = 0;
    for (unsigned lane = 0; lane < to; lane++)
        sum += from_lane(v, lane) & 15;
    return sum;
}

static uint32_t folded(uint64_t mask)
{
    return (uint32_t)mask + 3 * (uint32_t)(mask >> 32);
}

/* GLSL in terms of the value x, and C in terms of v, its lane l, its size s and the lanes `below` it. */
// clang-format off
#define OPERATIONS(X)                                                                                        \
    X("gl_SubgroupSize + 256 * gl_SubgroupInvocationID", s + 256 * l)                                        \
    X("gl_NumSubgroups + 256 * gl_SubgroupID", (INVOCATIONS + s - 1) / s + 256 * (id / s))                   \
    X("folded(gl_SubgroupLtMask)", folded(below))                                                            \
    X("folded(gl_SubgroupGeMask)", folded(~below & UINT64_MAX >> (64 - s)))                                  \
    X("folded(gl_SubgroupGtMask | gl_SubgroupEqMask)", folded(~below & UINT64_MAX >> (64 - s)))              \
    X("subgroupElect()", !(v->active & below))                                                               \
    X("subgroupAny(odd)", v->odd != 0)                                                                       \
    X("subgroupAll(odd)", v->odd == v->active)                                                               \
    X("subgroupAllEqual(vec2(1, odd))", !v->odd || v->odd == v->active)                                      \
    X("folded(subgroupBallot(odd))", folded(v->odd))                                                         \
    X("subgroupInverseBallot(subgroupBallot(odd))", v->odd >> l & 1)                                         \
    X("subgroupBallotBitExtract(subgroupBallot(odd), x % gl_SubgroupSize)", v->odd >> x % s & 1)             \
    X("subgroupBallotBitCount(uvec4(~0u))", s)                                                               \
    X("subgroupBallotExclusiveBitCount(subgroupBallot(odd))", __builtin_popcountll(v->odd & below))          \
    X("subgroupBallotInclusiveBitCount(subgroupBallot(true))", __builtin_popcountll(v->active & below) + 1)  \
    X("subgroupBallotFindLSB(subgroupBallot(true))", __builtin_ctzll(v->active))                             \
    X("subgroupBallotFindMSB(subgroupBallot(true))", 63 - __builtin_clzll(v->active))                        \
    X("subgroupBroadcastFirst(x)", from_lane(v, (unsigned)__builtin_ctzll(v->active)))                       \
    X("subgroupBroadcast(x, 3)", from_lane(v, 3))                                                            \
    X("subgroupShuffle(x, x % gl_SubgroupSize)", from_lane(v, x))                                            \
    X("subgroupShuffle(odd, 1)", from_lane(v, 1) & 1)                                                        \
    X("subgroupShuffleXor(uint64_t(x) << 32, 3) >> 32", from_lane(v, l ^ 3))                                 \
    X("subgroupShuffleUp(uint8_t(x), 1)", from_lane(v, l - 1) & 0xff)                                        \
    X("subgroupShuffleDown(x, 2)", from_lane(v, l + 2))                                                      \
    X("rotate(3, x, 5)", from_lane(v, l + 5))                                                                \
    X("rotate_cluster(3, x, 3, 4)", from_lane(v, (l & ~3U) + (l + 3) % 4))                                   \
    X("subgroupQuadBroadcast(x, 2)", from_lane(v, (l & ~3U) + 2))                                            \
    X("subgroupQuadSwapVertical(x)", from_lane(v, l ^ 2))                                                    \
    X("subgroupAdd(x)", fold(v, ADD, 0, s))                                                                  \
    X("subgroupAdd(uint16_t(x))", fold(v, ADD, 0, s) & 0xffff)                                               \
    X("subgroupMin(int(x))", fold(v, SIGNED_MIN, 0, s))                                                      \
    X("subgroupInclusiveMul(x)", fold(v, MULTIPLY, 0, l + 1))                                                \
    X("subgroupExclusiveAnd(x)", fold(v, AND, 0, l))                                                         \
    X("subgroupExclusiveMin(int(x))", fold(v, SIGNED_MIN, 0, l))                                             \
    X("subgroupExclusiveAnd(odd)", fold(v, AND, 0, l) & 1)                                                   \
    X("subgroupXor(odd)", fold(v, XOR, 0, s) & 1)                                                            \
    X("subgroupClusteredMax(x, 4)", fold(v, MAX, l & ~3U, (l & ~3U) + 4))                                    \
    X("subgroupClusteredAdd(x, 1)", x)                                                                       \
    X("subgroupAdd(float16_t(x & 15))", small_sum(v, s))                                                     \
    X("subgroupExclusiveAdd(double(x & 15))", small_sum(v, l))
// clang-format on

#define CODE(code, value) code,
static const char *const codes[] = {OPERATIONS(CODE)};

static test_module build(void)
{
    static const char *const extensions[] = {
        "basic", "vote", "ballot", "shuffle", "shuffle_relative", "arithmetic", "clustered", "quad"};
    static const char *const types[] = {"int8", "int16", "int64", "float16"};
    lw_text source = new_text();
    lw_append(&source, "#version 460\n");
    for (size_t i = 0; i < LW_COUNT(extensions); i++)
        lw_append(&source, "#extension GL_KHR_shader_subgroup_%s : require\n", extensions[i]);
    for (size_t i = 0; i < LW_COUNT(types); i++)
        lw_append(&source, "#extension GL_EXT_shader_subgroup_extended_types_%s : require\n", types[i]);
    lw_append(
        &source,
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        "#extension GL_EXT_spirv_intrinsics : require\n"
        "layout(local_size_x = %d) in;\n"
        "layout(binding = 0) buffer Data { uint rows[][%d]; };\n"
        "spirv_instruction(capabilities = [6026], id = 4431) uint rotate(uint scope, uint x, uint by);\n"
        "spirv_instruction(id = 4431) uint rotate_cluster(uint scope, uint x, uint by, uint size);\n"
        "uint folded(uvec4 mask) { return mask.x + 3 * mask.y + mask.z + mask.w; }\n"
        "void main() {\n"
        "    uint id = gl_LocalInvocationIndex, x = rows[0][id];\n"
        "    bool odd = (x & 1) != 0;\n"
        "    if (x %% 5 == 0) return;\n",
        INVOCATIONS, INVOCATIONS);
    for (size_t k = 0; k < LW_COUNT(codes); k++)
        lw_append(&source, "    rows[%zu][id] = uint(%s);\n", k + 1, codes[k]);
    lw_append(&source, "}\n");
    return test_glsl(source.chars);
}

TEST_EACH(subgroup_instructions_see_the_active_lanes, 5)
{
    unsigned s = LW_MIN_SUBGROUP_SIZE << _i;
    uint32_t rows[1 + LW_COUNT(codes)][INVOCATIONS] = {0};
    uint64_t seed = s;
    for (unsigned id = 0; id < INVOCATIONS; id++)
        rows[0][id] = next_random(&seed);
    run_module(build(), (lw_kernel_params){.subgroup_size = s}, 1, rows, sizeof rows);

    for (unsigned id = 0; id < INVOCATIONS; id++) {
        unsigned l = id % s;
        view *v = &(view){.values = &rows[0][id - l], .size = s};
        for (unsigned lane = 0; lane < s && id - l + lane < INVOCATIONS; lane++) {
            v->active |= (uint64_t)(v->values[lane] % 5 != 0) << lane;
            v->odd |= (uint64_t)(v->values[lane] % 5 != 0 && v->values[lane] % 2) << lane;
        }
        uint32_t x = rows[0][id];
        if (x % 5 == 0)
            continue;
        uint64_t below = (UINT64_C(1) << l) - 1;
#define VALUE(code, value) (uint32_t)(value),
        uint32_t expected[] = {OPERATIONS(VALUE)};
        for (size_t k = 0; k < LW_COUNT(codes); k++)
            if (rows[k + 1][id] != expected[k])
                ck_abort_msg("size %u, invocation %u: %s is %x, not %x", s, id, codes[k], rows[k + 1][id],
                             expected[k]);
    }
}
