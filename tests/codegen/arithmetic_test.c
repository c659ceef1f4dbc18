/* Every pure instruction, as scalars and as vectors on each instruction set, against the folder. */
#include "codegen/codegen.h"
#include "runtime/context.h"
#include "tests/ir/support.h"
#include "tests/support/kernels.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { VECTORS, SCALARS, UNIFORM_SECOND, FORMS };
enum { CASES = 1024, MOST_VALUES = 128 };

static const char *const cpus[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4"};
static const lw_type types[] = {LW_I8, LW_I16, LW_I32, LW_I64, LW_F32, LW_F64};

static const double landmarks[] = {0,         -0.0,     0.5,       -0.5,   1.5,    2.5,     -1,
                                   255.5,     256,      -129,      65519,  65520,  0x1p-14, 0x1p-25,
                                   0x1.8p-24, 0x1p31,   -0x1p31,   0x1p32, 0x1p63, 0x1p64,  1e-40,
                                   3e38,      INFINITY, -INFINITY, NAN};

static lw_pointer cell(lw_builder *b, unsigned slot, lw_value index, unsigned row)
{
    lw_value launch = lw_input(b, LW_OP_launch, 0);
    uint64_t at = offsetof(lw_launch, slots) + slot * sizeof(lw_slot);
    lw_value offset =
        lw_binary_imm(b, LW_OP_imul, lw_convert(b, LW_OP_zext, LW_I64, index), sizeof(uint64_t));
    return (lw_pointer){lw_peek(b, LW_I64, launch, at + offsetof(lw_descriptor, data)),
                        lw_peek(b, LW_I64, launch, at + offsetof(lw_descriptor, size)),
                        lw_binary_imm(b, LW_OP_iadd, offset, row * CASES * sizeof(uint64_t))};
}

/* Each op that takes the operands, to each type that it can give. */
static unsigned apply_every_op(lw_builder *b, lw_value *operands, lw_value *values)
{
    unsigned count = 0;
    for (lw_op op = LW_OP_iadd; op <= LW_OP_to_half; op++) {
        for (unsigned i = 0; i < (lw_ops[op].gives == LW_GIVES_CHOSEN ? LW_COUNT(types) : 1); i++) {
            lw_instr like = {
                .op = op, .type = types[i], .args = operands, .arg_count = (unsigned)lw_ops[op].operands};
            bool exact = op != LW_OP_frsqrt && op != LW_OP_ftos_fit && (op != LW_OP_fma || b->fn->has_fma);
            bool converts = lw_ops[op].gives != LW_GIVES_CHOSEN || types[i] != operands[0]->type;
            if (exact && converts && !lw_type_fault(&like))
                values[count++] = lw_build(b, &like);
        }
    }
    return count;
}

static void run(const lw_code *code, lw_launch *launch, uint32_t groups)
{
    uint8_t *pages = mmap(nullptr, code->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(pages, MAP_FAILED);
    memcpy(pages, code->image, code->size);
    ck_assert_int_eq(mprotect(pages, code->size, PROT_READ | PROT_EXEC), 0);
    __builtin___clear_cache((char *)pages, (char *)pages + code->size);
    ((lw_entry_fn *)(pages + code->facts.entry))(launch, &(lw_worker){0}, 0, groups, 0, 0);
    munmap(pages, code->size);
}

static bool agree(lw_type type, uint64_t actual, uint64_t expected, lw_op op)
{
    if (op == LW_OP_to_half && (expected & 0x7fff) > 0x7c00)
        return (actual & 0x7fff) > 0x7c00;
    return actual == expected || (lw_is_float(type) && isnan(lw_float_value(type, actual)) &&
                                  isnan(lw_float_value(type, expected)));
}

TEST_EACH(emitted_code_agrees_with_the_folder, FORMS *LW_COUNT(cpus) * LW_COUNT(types))
{
    TEST_ARENA(arena);
    bool scalars = _i % FORMS == SCALARS;
    lw_type type = types[_i / FORMS % LW_COUNT(types)];
    lw_kernel_params params = {.subgroup_size = LW_DEFAULT_SUBGROUP_SIZE, .gang_width = 16};
    lw_request request = {
        &params, test_context((lw_context_params){.cpu = cpus[_i / FORMS / LW_COUNT(types)]})->target,
        nullptr, false, false};

    lw_builder b = lw_begin_func(&arena);
    b.literal = true;
    memcpy(b.fn->group_size, (uint32_t[]){16, 1, 1}, sizeof b.fn->group_size);
    b.fn->has_fma = request.target.isa != LW_ISA_X86_64_V2;
    lw_value index = lw_input(&b, scalars ? LW_OP_group_id : LW_OP_global_id, 0), operands[3],
             values[MOST_VALUES];
    for (unsigned i = 0; i < 3; i++)
        lw_load(
            &b, (lw_access){0},
            cell(&b, 0, i == 1 && _i % FORMS == UNIFORM_SECOND ? lw_input(&b, LW_OP_group_id, 0) : index, i),
            type, 1, &operands[i]);
    unsigned count = apply_every_op(&b, operands, values);
    for (unsigned i = 0; i < count; i++)
        lw_store(&b, (lw_access){0}, cell(&b, 1, index, i),
                 &(lw_value){values[i]->type == LW_BOOL ? lw_resize(&b, LW_I8, values[i], false) : values[i]},
                 1);
    lw_code code;
    lw_generate(&request, lw_optimize(&request, lw_end_func(&b)), &code);

    uint64_t *inputs = LW_NEW(&arena, uint64_t, 3 * CASES), *outputs = LW_NEW(&arena, uint64_t, count *CASES),
             seed = 1;
    for (unsigned i = 0; i < 3 * CASES; i++) {
        uint64_t bits = edgy_random(&seed);
        inputs[i] = lw_is_float(type) && i % 4 ? lw_float_bits(type, landmarks[bits % LW_COUNT(landmarks)])
                                               : bits & lw_ones(type);
    }
    lw_launch *launch = lw_alloc(&arena, 1, sizeof *launch + 2 * sizeof(lw_slot));
    static _Atomic uint32_t never;
    launch->stop = &never;
    launch->slow_access = lw_slow_access;
    launch->slots[0].first = (lw_descriptor){.data = inputs, .size = 3 * CASES * sizeof *inputs};
    launch->slots[1].first = (lw_descriptor){.data = outputs, .size = count * CASES * sizeof *outputs};
    run(&code, launch, scalars ? CASES : CASES / 16);

    ck_assert_uint_gt(count, 20);
    for (unsigned i = 0; i < count * CASES; i++) {
        const lw_instr *value = values[i / CASES];
        uint64_t args[3] = {0}, expected;
        for (unsigned k = 0; k < value->arg_count; k++)
            args[k] = inputs[k * CASES + i % CASES / (k == 1 && _i % FORMS == UNIFORM_SECOND ? 16 : 1)];
        if (!lw_evaluate(value, args, &expected) || !agree(value->type, outputs[i], expected, value->op))
            ck_abort_msg("%s to %s of %s %#lx, %#lx gives %#lx, not %#lx", lw_ops[value->op].name,
                         lw_type_name(value->type), lw_type_name(type), args[0], args[1], outputs[i],
                         expected);
    }
}
