/* Instructions that Debian 12's tools cannot build, from the binaries in data/. */
#include "tests/reader/modules.h"

enum { STRIDE = 40, SIZE = 32 * STRIDE };

static const struct {
    const char *types;
    uint32_t subgroup_size, m, n, k;
} products[] = {
    {"f16_f32", 32, 16, 16, 16}, {"f16_f32", 64, 8, 8, 8}, {"f16", 16, 16, 8, 32}, {"f32", 4, 8, 8, 8},
    {"f32", 8, 16, 16, 16},      {"f32", 64, 32, 16, 8},   {"i8", 32, 16, 16, 32}, {"i8", 16, 8, 32, 16},
};

TEST_EACH(cooperative_matrices_multiply, LW_COUNT(products))
{
    uint32_t m = products[_i].m, n = products[_i].n, k = products[_i].k, size = products[_i].subgroup_size;
    /* Small enough that every sum is exact in a half float. */
    int32_t data[3][SIZE], expected[SIZE];
    uint64_t seed = 5;
    for (unsigned i = 0; i < 3 * SIZE; i++)
        data[i / SIZE][i % SIZE] = (int32_t)(next_random(&seed) % 11) - 5;
    memcpy(expected, data[2], sizeof expected);
    for (unsigned row = 0; row < m; row++) {
        for (unsigned column = 0; column < n; column++) {
            int32_t *sum = &expected[row * STRIDE + column];
            for (unsigned i = 0; i < k; i++)
                *sum += data[0][row * STRIDE + i] * data[1][column * STRIDE + i];
            *sum = 2 * *sum + 1;
        }
    }
    lw_text path = new_text();
    lw_append(&path, "tests/reader/data/cooperative_%s.spv", products[_i].types);
    lw_spec specs[] = {{0, size}, {1, m}, {2, n}, {3, k}};
    lw_kernel_params params = {.specs = specs, .spec_count = LW_COUNT(specs), .subgroup_size = size};
    run_module(module_file(path.chars), params, 1, data, sizeof data);
    ck_assert_mem_eq(data[2], expected, sizeof expected);
}

TEST(saturating_accumulation_clamps_to_the_sums_type)
{
    struct {
        uint8_t a[16][16], b[16][16];
        int32_t signed_sums[256];
        uint32_t unsigned_sums[256];
    } data, expected;
    uint64_t seed = 9;
    /* Products are about as large as these distances from the limits, so some pass them and some do not. */
    for (unsigned i = 0; i < 256; i++) {
        data.a[i / 16][i % 16] = (uint8_t)next_random(&seed);
        data.b[i / 16][i % 16] = (uint8_t)next_random(&seed);
        int32_t room = (int32_t)(next_random(&seed) % 20000);
        data.signed_sums[i] = i % 2 ? INT32_MAX - room : INT32_MIN + room;
        data.unsigned_sums[i] = UINT32_MAX - next_random(&seed) % 500000;
    }
    expected = data;
    for (unsigned i = 0; i < 256; i++) {
        int64_t signed_sum = data.signed_sums[i], unsigned_sum = data.unsigned_sums[i];
        for (unsigned k = 0; k < 16; k++) {
            uint8_t x = data.a[i / 16][k], y = data.b[k][i % 16];
            signed_sum += (int64_t)(int8_t)x * (int8_t)y;
            unsigned_sum += (int64_t)x * y;
        }
        expected.signed_sums[i] = (int32_t)LW_MAX(LW_MIN(signed_sum, INT32_MAX), INT32_MIN);
        expected.unsigned_sums[i] = (uint32_t)LW_MIN(unsigned_sum, UINT32_MAX);
    }
    run_module(module_file("tests/reader/data/saturating.spv"), (lw_kernel_params){0}, 1, &data, sizeof data);
    ck_assert_mem_eq(&data, &expected, sizeof data);
}

TEST_EACH(newer_instructions_run, 2)
{
    /* x * x is 1 + 2^-11 + 2^-24, whose last bit a float loses. */
    union {
        float f[9];
        uint32_t u[9];
    } data = {{1 + 0x1p-12F, -1}};
    lw_context_params cpu = {.no_cache = true};
#ifdef __x86_64__
    cpu.cpu = _i ? "x86-64-v2" : nullptr;
#endif
    lw_kernel_params params = test_params(module_file("tests/reader/data/newer.spv"), (lw_kernel_params){0});
    ck_assert_ok(test_run(test_kernel(test_context(cpu), nullptr, params), 1, &data, sizeof data));
    ck_assert(data.f[2] == 0x1p-11F + 0x1p-24F);
    ck_assert(data.f[3] == 0x1p-11F);
    ck_assert(data.f[4] == 6 + 6 * 0x1p-12F);
    ck_assert_uint_eq(data.u[5], 0x3f80);
    ck_assert_uint_eq(data.u[6], 9);
    ck_assert_uint_eq(data.u[7], 1);
    ck_assert_uint_eq(data.u[8], 20);
}

TEST(an_abort_gives_its_formatted_message)
{
    struct {
        uint32_t count;
        float weight;
        uint32_t after;
    } data = {4, 2.5F, 0};
    lw_kernel_params params = test_params(module_file("tests/reader/data/abort.spv"), (lw_kernel_params){0});
    lw_kernel *kernel = test_kernel(test_context((lw_context_params){.no_cache = true}), nullptr, params);
    ck_assert_fails(test_run(kernel, 1, &data, sizeof data), LW_ABORTED, "count 4 is too high for 2.5");
    ck_assert_uint_eq(data.after, 0);
}

TEST(a_sized_copy_moves_whole_words_and_then_bytes)
{
    /* Invocation i copies i bytes from the first row to row i + 1. */
    uint8_t rows[65][64] = {0};
    for (unsigned i = 0; i < 64; i++)
        rows[0][i] = (uint8_t)(i + 1);
    test_module module = module_of((module_parts){
        .declarations = "%row = OpConstant %u32 16",
        .code = "%next = OpIAdd %u32 %id %c1\n%start = OpIMul %u32 %next %row\n"
                "%to = OpAccessChain %item_ptr %data %c0 %start\nOpCopyMemorySized %to %data %id"});
    run_module(module, (lw_kernel_params){0}, 1, rows, sizeof rows);
    for (unsigned size = 0; size < 64; size++)
        for (unsigned i = 0; i < 64; i++)
            ck_assert_uint_eq(rows[size + 1][i], i < size ? i + 1 : 0);
}

TEST(an_untyped_matrix_stride_counts_bytes)
{
    uint32_t data[64];
    for (uint32_t i = 0; i < 64; i++)
        data[i] = i;
    run_module(module_file("tests/reader/data/untyped_matrix.spv"), (lw_kernel_params){0}, 1, data,
               sizeof data);
    for (uint32_t i = 0; i < 64; i++)
        ck_assert_uint_eq(data[i], i % 8 * 8 + i / 8);
}
