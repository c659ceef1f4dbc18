/* Rounding, denormals and contraction, against exact sums and products that are rounded by hand. */
#include "tests/reader/modules.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = 4096 };

typedef struct format {
    unsigned bits, precision;
    int lowest, highest; /* the exponents of the smallest denormal and of the largest number */
} format;

static const format half = {16, 11, -24, 15}, single = {32, 24, -149, 127};

static double value_of(const format *f, uint64_t bits)
{
    uint64_t hidden = UINT64_C(1) << (f->precision - 1),
             magnitude = bits & ((UINT64_C(1) << (f->bits - 1)) - 1);
    int exponent = (int)(magnitude / hidden);
    double value =
        ldexp((double)(magnitude % hidden + (exponent ? hidden : 0)), f->lowest + LW_MAX(exponent - 1, 0));
    if (value >= ldexp(2, f->highest))
        value = magnitude % hidden ? NAN : INFINITY;
    return bits != magnitude ? -value : value;
}

typedef struct mode {
    const char *name;
    bool toward_zero, flush;
} mode;

static double flushed(const format *f, const mode *m, double x)
{
    return m->flush && fabs(x) < ldexp(1, f->lowest + (int)f->precision - 1) ? 0 : x;
}

/* Rounds x + y, which are both exact, and may be too far apart for any wider type to hold their sum. */
static double round_sum(const format *f, const mode *m, double x, double y)
{
    double sum = x + y, rest = fabs(x) < fabs(y) ? x - (sum - y) : y - (sum - x);
    if (sum == 0)
        return 0;
    int exponent = ilogb(rest * sum < 0 ? nextafter(sum, 0) : sum);
    double step = ldexp(1, LW_MAX(exponent - (int)f->precision + 1, f->lowest));
    double steps = fabs(sum) / step, whole = floor(steps), away = sum < 0 ? -rest : rest;
    if (m->toward_zero)
        whole -= whole == steps && away < 0;
    else if (steps - whole == 0.5)
        whole += away > 0 || (away == 0 && fmod(whole, 2) != 0);
    else
        whole += steps - whole > 0.5;
    double result = whole * step, end = ldexp(2, f->highest);
    if (result >= end)
        result = m->toward_zero ? end - ldexp(end, -(int)f->precision) : INFINITY;
    return flushed(f, m, copysign(result, sum));
}

static uint64_t random_finite(const format *f, uint64_t *seed, uint64_t near)
{
    for (;;) {
        uint64_t bits = next_random(seed) >> (32 - f->bits), kind = next_random(seed) % 4;
        uint64_t low = (UINT64_C(4) << f->precision) - 1, sign = UINT64_C(1) << (f->bits - 1);
        bits = kind == 0 ? bits & (low | sign) : kind == 1 ? bits : near ^ (bits & (low | sign));
        if (isfinite(value_of(f, bits)))
            return bits;
    }
}

static const mode modes[] = {
    {"DenormPreserve", false, false}, {"RoundingModeRTZ", true, false}, {"DenormFlushToZero", false, true}};

TEST_EACH(arithmetic_rounds_as_the_execution_mode_says, 2 * LW_COUNT(modes))
{
    const format *f = _i % 2 ? &single : &half;
    const mode *m = &modes[_i / 2];
    static const char *const names[] = {"OpFAdd", "OpFSub", "OpFMul"};
    lw_text execution = new_text(), types = new_text(), code = new_text();
    lw_append(&execution, "OpExecutionMode %%main %s %u", m->name, f->bits);
    lw_append(&types, "%%float = OpTypeFloat %u", f->bits);
    lw_append(&code, "%%i = OpIMul %%u32 %%id %%c3\n");
    for (unsigned k = 0; k < 3; k++)
        lw_append(&code,
                  "%%i%u = OpIAdd %%u32 %%i %%c%u\n%%p%u = OpAccessChain %%item_ptr %%data %%c0 %%i%u\n"
                  "%%bits%u = OpLoad %%item %%p%u\n%%x%u = OpBitcast %%float %%bits%u\n",
                  k, k, k, k, k, k, k, k);
    for (unsigned k = 0; k < 3; k++)
        lw_append(&code,
                  "%%r%u = %s %%float %%x0 %%x1\n%%s%u = OpBitcast %%item %%r%u\nOpStore %%p%u %%s%u\n", k,
                  names[k], k, k, k, k);

    size_t size = f->bits / 8;
    uint8_t *data = test_keep(calloc((size_t)3 * COUNT, size));
    uint64_t (*inputs)[2] = test_keep(calloc(COUNT, sizeof *inputs)), seed = 7;
    for (size_t i = 0; i < COUNT; i++) {
        inputs[i][0] =
            random_finite(f, &seed, next_random(&seed) >> (32 - f->bits) & ~(UINT64_C(8) << f->precision));
        inputs[i][1] = random_finite(f, &seed, inputs[i][0]);
        memcpy(data + 3 * i * size, &inputs[i][0], size);
        memcpy(data + (3 * i + 1) * size, &inputs[i][1], size);
    }
    module_parts parts = {
        .modes = execution.chars, .declarations = types.chars, .code = code.chars, .item_bits = f->bits};
    run_module(module_of(parts), (lw_kernel_params){0}, COUNT / 64, data, (size_t)3 * COUNT * size);

    for (size_t i = 0; i < COUNT; i++) {
        double x = flushed(f, m, value_of(f, inputs[i][0])), y = flushed(f, m, value_of(f, inputs[i][1]));
        double expected[] = {round_sum(f, m, x, y), round_sum(f, m, x, -y), round_sum(f, m, x * y, 0)};
        for (size_t k = 0; k < 3; k++) {
            uint64_t bits = 0;
            memcpy(&bits, data + (3 * i + k) * size, size);
            if (value_of(f, bits) != expected[k])
                ck_abort_msg("%s %u: %s %a %a is %a, not %a", m->name, f->bits, names[k], x, y,
                             value_of(f, bits), expected[k]);
        }
    }
}

TEST_EACH(wide_integers_round_once_to_floats, 4)
{
    const mode *m = &modes[_i % 2];
    bool is_signed = _i / 2;
    lw_text execution = new_text(), code = new_text();
    lw_append(&execution, "OpExecutionMode %%main %s 32", m->name);
    lw_append(&code,
              "%%p = OpAccessChain %%item_ptr %%data %%c0 %%id\n%%n = OpLoad %%item %%p\n%%x = %s %%f32 %%n\n"
              "%%bits = OpBitcast %%u32 %%x\n%%r = OpUConvert %%item %%bits\nOpStore %%p %%r",
              is_signed ? "OpConvertSToF" : "OpConvertUToF");
    uint64_t inputs[256], data[256], seed = 3;
    for (unsigned i = 0; i < 256; i++) {
        /* One off a float, or off a tie between two. */
        uint64_t tie = ((uint64_t)next_random(&seed) >> 7) << 39;
        inputs[i] = data[i] = (tie >> (i % 4 ? 0 : next_random(&seed) % 40)) + next_random(&seed) % 3 - 1;
    }
    module_parts parts = {.modes = execution.chars, .code = code.chars, .item_bits = 64};
    run_module(module_of(parts), (lw_kernel_params){0}, 4, data, sizeof data);
    for (unsigned i = 0; i < 256; i++) {
        double high = is_signed ? (double)(int32_t)(inputs[i] >> 32) : (double)(inputs[i] >> 32);
        ck_assert(value_of(&single, data[i]) == round_sum(&single, m, ldexp(high, 32), (uint32_t)inputs[i]));
    }
}

static unsigned count_fused(const char *statement)
{
    lw_text source = new_text();
    lw_append(&source, "#version 460\nlayout(binding = 0) buffer B { vec2 a, b, c; };\nvoid main() { %s }",
              statement);
    reading result = read_module(test_glsl(source.chars), (lw_kernel_params){0}, nullptr);
    ck_assert_msg(result.status == LW_OK, "%s", result.message);
    unsigned count = 0;
    lw_walk (in, result.program.fn->body)
        count += in->op == LW_OP_fma;
    return count;
}

TEST(products_fuse_into_sums_unless_precise)
{
    ck_assert_uint_eq(count_fused("c = a * b + c;"), 2);
    ck_assert_uint_eq(count_fused("c -= a * b.x;"), 2);
    ck_assert_uint_eq(count_fused("c.x = dot(a, b);"), 1);
    ck_assert_uint_eq(count_fused("precise vec2 d = a * b + c; c = d;"), 0);
}

TEST(both_modes_fuse_alike_through_a_select_that_one_decides)
{
    test_module module = module_of(
        (module_parts){.code = "%x = OpConvertUToF %f32 %id\n"
                               "%same = OpIEqual %bool %id %id\n%product = OpFMul %f32 %x %x\n"
                               "%chosen = OpSelect %f32 %same %product %x\n%sum = OpFAdd %f32 %chosen %x"});
    for (unsigned plain = 0; plain < 2; plain++) {
        const lw_func *fn = read_module(module, (lw_kernel_params){.plain = plain}, nullptr).program.fn;
        lw_walk (in, fn->body)
            ck_assert_int_ne(in->op, LW_OP_fma);
    }
}

TEST_EACH(minimum_and_maximum_order_zeros_when_asked, 4)
{
    static const char *const calls[] = {"FMin %x %y", "NMin %y %x", "NMax %x %y", "FClamp %x %y %one"};
    lw_text code = new_text();
    lw_append(&code,
              "%%p = OpAccessChain %%item_ptr %%data %%c0 %%id\n%%bits = OpLoad %%item %%p\n"
              "%%x = OpBitcast %%f32 %%bits\n%%y = OpFNegate %%f32 %%x\n%%r = OpExtInst %%f32 %%glsl %s\n"
              "%%out = OpBitcast %%item %%r\nOpStore %%p %%out",
              calls[_i]);
    uint32_t data[64] = {0, 0x80000000};
    module_parts parts = {.modes = "OpExecutionMode %main SignedZeroInfNanPreserve 32",
                          .declarations = "%one = OpConstant %f32 1",
                          .code = code.chars};
    run_module(module_of(parts), (lw_kernel_params){0}, 1, data, sizeof data);
    ck_assert_uint_eq(data[0], _i < 2 ? 0x80000000 : 0);
    ck_assert_uint_eq(data[1], data[0]);
}

TEST(specialization_rounds_as_the_execution_mode_says)
{
    uint16_t data[64];
    test_module module = module_of((module_parts){
        .modes = "OpExecutionMode %main RoundingModeRTZ 16",
        .declarations = "%f16 = OpTypeFloat 16\n%wide = OpConstant %f32 1.9999\n%x = OpSpecConstantOp %f16 "
                        "FConvert %wide",
        .code = "%p = OpAccessChain %item_ptr %data %c0 %id\n%bits = OpBitcast %item %x\nOpStore %p %bits",
        .item_bits = 16});
    run_module(module, (lw_kernel_params){0}, 1, data, sizeof data);
    ck_assert_uint_eq(data[0], 0x3fff);
}

TEST(half_degrees_use_a_half_constant)
{
    /* 63 * 2^-20 times 57.28125, rather than 57.29578, which would give 0x1b0d. */
    uint16_t data[64] = {0x03f0};
    test_module module = module_of((module_parts){
        .declarations = "%f16 = OpTypeFloat 16",
        .code =
            "%p = OpAccessChain %item_ptr %data %c0 %id\n%bits = OpLoad %item %p\n%x = OpBitcast %f16 %bits\n"
            "%y = OpExtInst %f16 %glsl Degrees %x\n%out = OpBitcast %item %y\nOpStore %p %out",
        .item_bits = 16});
    run_module(module, (lw_kernel_params){0}, 1, data, sizeof data);
    ck_assert_uint_eq(data[0], 0x1b0c);
}
