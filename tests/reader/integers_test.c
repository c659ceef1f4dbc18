/* Every integer instruction at every width, over pairs of edge values, against 128-bit arithmetic. */
#include "tests/reader/modules.h"

#include <stdlib.h>

typedef __int128 wide;

/* An instruction on %a and %b, and its value in terms of them as unsigned a, b and signed x, y of w bits.
 * %n is b modulo w, and %m the number of bits above that. */
// clang-format off
#define OPERATIONS(X)                                                                                        \
    X("OpIAdd %item %a %b", a + b)                                                                           \
    X("OpISub %item %a %b", a - b)                                                                           \
    X("OpIMul %item %a %b", x * y)                                                                           \
    X("OpSNegate %item %a", -a)                                                                              \
    X("OpNot %item %a", ~a)                                                                                  \
    X("OpUDiv %item %a %b", b ? a / b : -1)                                                                  \
    X("OpUMod %item %a %b", b ? a % b : a)                                                                   \
    X("OpSDiv %item %a %b", y ? x / y : -1)                                                                  \
    X("OpSRem %item %a %b", y ? x % y : x)                                                                   \
    X("OpSMod %item %a %b", y ? (x % y + y) % y : x)                                                         \
    X("OpShiftLeftLogical %item %a %b", a << n)                                                              \
    X("OpShiftRightLogical %item %a %n", a >> n)                                                             \
    X("OpShiftRightArithmetic %item %a %n", x >> n)                                                          \
    X("OpBitFieldUExtract %item %a %n %m", a >> n)                                                           \
    X("OpBitFieldUExtract %item %a %c0 %n", a & ones(n))                                                     \
    X("OpBitFieldSExtract %item %a %n %m", x >> n)                                                           \
    X("OpBitFieldSExtract %item %a %c0 %n", n ? extend(a, n) : 0)                                            \
    X("OpBitFieldSExtract %item %a %c3 %c4", extend(a >> 3, 4))                                              \
    X("OpBitFieldInsert %item %a %b %n %m", (a & ones(n)) | b << n)                                          \
    X("OpBitFieldInsert %item %a %b %c0 %n", (a & ~ones(n)) | (b & ones(n)))                                 \
    X("OpBitCount %item %a", __builtin_popcountll((uint64_t)a))                                              \
    X("OpBitReverse %item %a", reverse(a, w))                                                                \
    X("OpExtInst %item %glsl SAbs %a", x < 0 ? -x : x)                                                       \
    X("OpExtInst %item %glsl SSign %a", (x > 0) - (x < 0))                                                   \
    X("OpExtInst %item %glsl SMin %a %b", LW_MIN(x, y))                                                      \
    X("OpExtInst %item %glsl UMax %a %b", LW_MAX(a, b))                                                      \
    X("OpExtInst %item %glsl FindILsb %a", a ? __builtin_ctzll((uint64_t)a) : -1)                            \
    X("OpExtInst %item %glsl FindUMsb %a", top_bit(a))                                                       \
    X("OpExtInst %item %glsl FindSMsb %a", top_bit(x < 0 ? ~x : x))                                          \
    X("OpCompositeExtract %item %carry 1", (a + b) >> w)                                                     \
    X("OpCompositeExtract %item %borrow 1", a < b)                                                           \
    X("OpCompositeExtract %item %uproduct 1", (wide)((unsigned __int128)a * (unsigned __int128)b >> w))      \
    X("OpCompositeExtract %item %sproduct 1", x * y >> w)                                                    \
    X("OpUAddSatINTEL %item %a %b", LW_MIN(a + b, ones(w)))                                                  \
    X("OpUSubSatINTEL %item %a %b", LW_MAX(a - b, 0))                                                        \
    X("OpIAddSatINTEL %item %a %b", saturate(x + y, w))                                                      \
    X("OpISubSatINTEL %item %a %b", saturate(x - y, w))                                                      \
    X("OpAbsISubINTEL %item %a %b", x < y ? y - x : x - y)                                                   \
    X("OpAbsUSubINTEL %item %a %b", a < b ? b - a : a - b)                                                   \
    X("OpIAverageINTEL %item %a %b", (x + y) >> 1)                                                           \
    X("OpUAverageINTEL %item %a %b", (a + b) >> 1)                                                           \
    X("OpIAverageRoundedINTEL %item %a %b", (x + y + 1) >> 1)                                                \
    X("OpUAverageRoundedINTEL %item %a %b", (a + b + 1) >> 1)                                                \
    X("OpSDot %item %ab %bb", (wide)((uint64_t)(x * y) + (uint64_t)(y * y)))                                 \
    X("OpSelect %item %sge %a %b", x >= y ? a : b)                                                           \
    X("OpSelect %item %ugt %a %b", a > b ? a : b)
// clang-format on

static wide ones(unsigned bits)
{
    return ((wide)1 << bits) - 1;
}

static wide extend(wide value, unsigned bits)
{
    value &= ones(bits);
    return value >> (bits - 1) ? value - ones(bits) - 1 : value;
}

static wide saturate(wide value, unsigned bits)
{
    return LW_MAX(LW_MIN(value, ones(bits - 1)), -ones(bits - 1) - 1);
}

static wide reverse(wide value, unsigned bits)
{
    wide reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed * 2 + (value >> i & 1);
    return reversed;
}

static int top_bit(wide value)
{
    return value ? 63 - __builtin_clzll((uint64_t)value) : -1;
}

#define CODE(code, value) code,
static const char *const codes[] = {OPERATIONS(CODE)};
enum { EDGES = 16, PAIRS = EDGES * EDGES, ROWS = 2 + LW_COUNT(codes) };

static wide edge(unsigned i, unsigned w)
{
    wide top = (wide)1 << (w - 1), half = (wide)1 << w / 2;
    wide edges[EDGES] = {0,       1,   2,       3,     7,  w - 1, half - 1, half + 1, 0x5a6b7c8d9e0f1a2b,
                         top - 1, top, top + 1, -half, -7, -2,    -1};
    return edges[i] & ones(w);
}

static test_module build(unsigned w)
{
    lw_text constants = new_text(), code = new_text();
    lw_append(
        &constants,
        "%%w = OpConstant %%item %u\n%%pair = OpTypeStruct %%item %%item\n%%vec2 = OpTypeVector %%item 2\n",
        w);
    for (unsigned row = 0; row < ROWS; row++) {
        lw_append(&constants, "%%row%u = OpConstant %%u32 %u\n", row, row * PAIRS);
        lw_append(&code, "%%i%u = OpIAdd %%u32 %%id %%row%u\n", row, row);
        lw_append(&code, "%%p%u = OpAccessChain %%item_ptr %%data %%c0 %%i%u\n", row, row);
    }
    lw_append(&code, "%s",
              "%a = OpLoad %item %p0\n%b = OpLoad %item %p1\n"
              "%n = OpUMod %item %b %w\n%m = OpISub %item %w %n\n"
              "%carry = OpIAddCarry %pair %a %b\n%borrow = OpISubBorrow %pair %a %b\n"
              "%uproduct = OpUMulExtended %pair %a %b\n%sproduct = OpSMulExtended %pair %a %b\n"
              "%ab = OpCompositeConstruct %vec2 %a %b\n%bb = OpCompositeConstruct %vec2 %b %b\n"
              "%sge = OpSGreaterThanEqual %bool %a %b\n%ugt = OpUGreaterThan %bool %a %b\n");
    for (unsigned row = 2; row < ROWS; row++)
        lw_append(&code, "%%r%u = %s\nOpStore %%p%u %%r%u\n", row, codes[row - 2], row, row);
    return module_of((module_parts){.declarations = constants.chars, .code = code.chars, .item_bits = w});
}

TEST_EACH(integer_instructions_match_wide_arithmetic, 4)
{
    unsigned w = 8U << _i;
    size_t size = w / 8;
    uint8_t *data = test_keep(calloc((size_t)ROWS * PAIRS, size));
    for (unsigned i = 0; i < PAIRS; i++) {
        memcpy(data + i * size, &(wide){edge(i / EDGES, w)}, size);
        memcpy(data + (PAIRS + i) * size, &(wide){edge(i % EDGES, w)}, size);
    }
    run_module(build(w), (lw_kernel_params){0}, PAIRS / 64, data, (size_t)ROWS * PAIRS * size);

    for (unsigned i = 0; i < PAIRS; i++) {
        wide a = edge(i / EDGES, w), b = edge(i % EDGES, w), x = extend(a, w), y = extend(b, w);
        unsigned n = (unsigned)(b % w);
#define VALUE(code, value) (value),
        wide expected[] = {OPERATIONS(VALUE)};
        for (size_t k = 0; k < LW_COUNT(codes); k++) {
            unsigned long long got = 0, want = (uint64_t)(expected[k] & ones(w));
            memcpy(&got, data + ((2 + k) * PAIRS + i) * size, size);
            if (got != want)
                ck_abort_msg("%s of %u bits, a %llx, b %llx: %llx, not %llx", codes[k], w,
                             (unsigned long long)a, (unsigned long long)b, got, want);
        }
    }
}

static wide dot_of_bytes(uint32_t a, uint32_t b, bool a_signed, bool b_signed)
{
    wide sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += (a_signed ? extend(a >> shift, 8) : a >> shift & 0xff) *
               (b_signed ? extend(b >> shift, 8) : b >> shift & 0xff);
    return sum;
}

TEST_EACH(packed_dot_products_saturate, 3)
{
    static const char *const names[] = {"OpUDotAccSat", "OpSUDotAccSat", "OpSDotAccSat"};
    lw_text code = new_text();
    lw_append(&code,
              "%%p = OpAccessChain %%item_ptr %%data %%c0 %%id\n%%a = OpLoad %%item %%p\n"
              "%%b = OpBitReverse %%item %%a\n"
              "%%r = %s %%item %%a %%b %%a PackedVectorFormat4x8Bit\nOpStore %%p %%r",
              names[_i]);
    uint32_t inputs[256], data[256];
    uint64_t seed = 1;
    for (unsigned i = 0; i < 256; i++)
        inputs[i] = data[i] = i < EDGES ? (uint32_t)edge(i, 32) : next_random(&seed);
    run_module(module_of((module_parts){.code = code.chars}), (lw_kernel_params){0}, 4, data, sizeof data);
    for (unsigned i = 0; i < 256; i++) {
        wide sum = dot_of_bytes(inputs[i], (uint32_t)reverse(inputs[i], 32), _i > 0, _i > 1);
        ck_assert_uint_eq(data[i], (uint32_t)(_i ? saturate(sum + extend(inputs[i], 32), 32)
                                                 : LW_MIN(sum + inputs[i], ones(32))));
    }
}
