/* Awkward workgroup shapes, in the tuned and the plain mode, against results computed here. */
#include "tests/support/kernels.h"

static const uint32_t shapes[][3] = {{1, 1, 1}, {3, 1, 1}, {33, 1, 1},  {5, 7, 1},
                                     {1, 9, 2}, {3, 5, 7}, {341, 3, 1}, {8, 8, 16}};
static const uint32_t grid[3] = {13, 3, 2};

#define SHAPED                                                                                               \
    TEST_HEAD "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;\n"                  \
              "const uint n = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;\n"               \
              "uint me = gl_LocalInvocationIndex;\n"                                                         \
              "uint group = (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x" \
              " + gl_WorkGroupID.x;\n"

typedef uint32_t expect_fn(const uint32_t shape[3], uint32_t group, uint32_t me);

static uint32_t size_of(const uint32_t shape[3])
{
    return shape[0] * shape[1] * shape[2];
}

static void check_modes(const char *glsl, const uint32_t shape[3], expect_fn *expect)
{
    static const struct {
        uint32_t width, threads;
        bool plain;
    } modes[] = {{0, 3, false}, {4, 1, false}, {16, 2, false}, {64, 3, false}, {8, 3, true}, {32, 1, true}};
    const lw_spec specs[] = {{0, shape[0]}, {1, shape[1]}, {2, shape[2]}};
    test_module module = test_glsl(glsl);
    uint32_t n = size_of(shape), count = n * size_of(grid);
    for (size_t m = 0; m < TEST_COUNT(modes); m++) {
        lw_kernel_params params = {
            .specs = specs, .spec_count = 3, .gang_width = modes[m].width, .plain = modes[m].plain};
        lw_kernel *kernel = test_kernel(test_context((lw_context_params){.threads = modes[m].threads}),
                                        nullptr, test_params(module, params));
        uint32_t *data = test_zeros(count + 1);
        lw_binding binding = {.data = data, .size = (count + 1) * sizeof *data};
        ck_assert_ok(lw_dispatch(kernel, &(lw_dispatch_params){.groups = {grid[0], grid[1], grid[2]},
                                                               .bindings = &binding,
                                                               .binding_count = 1}));
        for (uint32_t i = 0; i <= count; i++) {
            uint32_t wanted = i < count ? expect(shape, i / n, i % n) : 0;
            if (data[i] != wanted)
                ck_abort_msg("width %u, plain %d: invocation %u of group %u gave %u, not %u", modes[m].width,
                             modes[m].plain, i % n, i / n, data[i], wanted);
        }
    }
}

static uint32_t expect_ids(const uint32_t shape[3], uint32_t group, uint32_t me)
{
    uint32_t x = group % grid[0] * shape[0] + me % shape[0];
    uint32_t y = group / grid[0] % grid[1] * shape[1] + me / shape[0] % shape[1];
    uint32_t z = group / grid[0] / grid[1] * shape[2] + me / shape[0] / shape[1];
    uint32_t value = 1 + x + (y << 13) + (z << 20);
    for (uint32_t i = 0; i < (x + y) % 5; i++)
        value = value * 3 + i;
    return value;
}

TEST_EACH(every_invocation_runs_once_with_its_ids, TEST_COUNT(shapes))
{
    check_modes(
        SHAPED
        "void main() { uvec3 g = gl_GlobalInvocationID; uint value = 1 + g.x + (g.y << 13) + (g.z << 20);\n"
        "for (uint i = 0; i < (g.x + g.y) % 5; i++) value = value * 3 + i;\n"
        "data[group * n + me] += value; }",
        shapes[_i], expect_ids);
}

static uint32_t expect_scan(const uint32_t shape[3], uint32_t group, uint32_t me)
{
    (void)shape;
    return (me + 1) * group + me * (me + 1) / 2;
}

TEST_EACH(barriers_order_shared_memory, TEST_COUNT(shapes))
{
    check_modes(
        SHAPED "shared uint sums[n];\n"
               "void main() { sums[me] = group + me;\n"
               "for (uint step = 1; step < n; step *= 2) {\n"
               "    barrier(); uint left = me >= step ? sums[me - step] : 0; barrier(); sums[me] += left; }\n"
               "data[group * n + me] = sums[me]; }",
        shapes[_i], expect_scan);
}

static uint32_t expect_mirror(const uint32_t shape[3], uint32_t group, uint32_t me)
{
    uint32_t stay = size_of(shape) / 3 + 1;
    return me < stay ? group + stay - me : 0;
}

TEST_EACH(a_barrier_opens_without_those_that_returned, TEST_COUNT(shapes))
{
    check_modes(SHAPED
                "shared uint cells[n];\n"
                "void main() { uint stay = n / 3 + 1; if (me >= stay) return;\n"
                "cells[me] = group + me + 1; barrier(); data[group * n + me] = cells[stay - 1 - me]; }",
                shapes[_i], expect_mirror);
}

static uint32_t expect_chain(const uint32_t shape[3], uint32_t group, uint32_t me)
{
    return me == size_of(shape) - 1 ? (group + 1) * (group + 2) / 2 : 0;
}

TEST_EACH(a_workgroup_may_wait_for_the_one_before, 4)
{
    check_modes(SHAPED "void main() { if (me != n - 1) return;\n"
                       "uint before = 0;\n"
                       "while (group > 0 && before == 0) before = atomicAdd(data[group * n - 1], 0);\n"
                       "atomicExchange(data[group * n + me], before + group + 1); }",
                shapes[2 * _i], expect_chain);
}

TEST_EACH(a_dispatch_never_sees_the_memory_of_an_earlier_one, 4)
{
    enum { SECRET = 0x5ec4e7, COUNT = 64 };
    const lw_spec own_count = {0, _i < 2 ? 100 : 200000};
    lw_context *context = test_context((lw_context_params){.threads = 1});
    lw_kernel *kernel = test_kernel(
        context,
        TEST_HEAD
        "layout(local_size_x = 32) in; shared uint cells[32];\n"
        "layout(constant_id = 0) const uint own_count = 100;\n"
        "void main() { uint me = gl_LocalInvocationIndex, own[own_count], i = data[me] % 100;\n"
        "if (data[me] != 0) { cells[me] = data[me]; for (uint k = 0; k < i; k++) own[k] = data[me]; }\n"
        "barrier(); data[32 + me] = own[i / 2]; data[me] = cells[me]; }",
        (lw_kernel_params){.plain = _i % 2, .specs = &own_count, .spec_count = 1});
    uint32_t data[COUNT];
    for (int i = 0; i < COUNT; i++)
        data[i] = SECRET;
    ck_assert_ok(test_run(kernel, 1, data, sizeof data));
    ck_assert(data[0] == SECRET && data[COUNT - 1] == SECRET);
    memset(data, 0, sizeof data);
    ck_assert_ok(test_run(kernel, 1, data, sizeof data));
    ck_assert_mem_eq(data, test_zeros(COUNT), sizeof data);
}
