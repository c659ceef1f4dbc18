/* The IR's text form. Values are %N and constructs @N; constants stand in place. */
#include "frontend/ir/fold.h"

#include <inttypes.h>

typedef struct printer {
    lw_text text;
    lw_note_fn *note;
    void *user;
    uint32_t *numbers, count; /* in the order of the text, so that dumps do not depend on dead values */
} printer;

static unsigned number(printer *p, const lw_instr *in)
{
    if (!p->numbers[in->id])
        p->numbers[in->id] = ++p->count;
    return p->numbers[in->id];
}

static void print_operand(printer *p, const lw_instr *value)
{
    if (!lw_is_const(value))
        lw_append(&p->text, "%%%u", number(p, value));
    else if (value->type == LW_BOOL)
        lw_append(&p->text, "%s", value->imm ? "true" : "false");
    else if (lw_is_float(value->type))
        lw_append(&p->text, "%.*g", value->type == LW_F32 ? 9 : 17, lw_float_value(value->type, value->imm));
    else
        lw_append(&p->text, "%" PRId64, lw_signed(value->type, value->imm));
}

static void print_definitions(printer *p, lw_instr *const *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        lw_append(&p->text, "%%%u:%s%s", number(p, values[i]), lw_type_name(values[i]->type),
                  i + 1 < count ? ", " : " = ");
}

static void print_details(printer *p, const lw_instr *in)
{
    static const char *const spaces[] = {"buffer", "constant", "shared", "private"};
    static const char *const scopes[] = {"invocation", "subgroup", "workgroup", "device"};
    static const char *const flags[] = {"atomic", "volatile", "acquire", "release"};
    if (lw_is_memory(in))
        lw_append(&p->text, ".%s", spaces[in->access.space]);
    if (in->op == LW_OP_barrier)
        lw_append(&p->text, ".%s", scopes[in->access.execution]);
    for (unsigned i = 0; i < LW_COUNT(flags); i++)
        if (in->access.flags >> i & 1)
            lw_append(&p->text, ".%s", flags[i]);

    if (in->op == LW_OP_atomic || in->op == LW_OP_reduce || in->op == LW_OP_scan) {
        lw_append(&p->text, ".%s", lw_combine_name(in->imm & 0xff));
        if (in->imm >> 8)
            lw_append(&p->text, "[%" PRIu64 "]", in->imm >> 8);
    } else if (lw_has(in, LW_CONSTRUCT) || in->op == LW_OP_exit) {
        lw_append(&p->text, " @%u", number(p, in->op == LW_OP_exit ? in->owner : in));
    } else if (in->imm || in->op == LW_OP_get || in->op == LW_OP_set || in->op == LW_OP_object) {
        lw_append(&p->text, "[%" PRIu64 "]", in->imm);
    }
}

static void print_instr(printer *p, lw_instr *in, int indent)
{
    lw_append(&p->text, "%*s", indent, "");
    print_definitions(p, &in, in->type != LW_VOID);
    print_definitions(p, in->results, in->result_count);
    lw_append(&p->text, "%s", lw_ops[in->op].name);
    print_details(p, in);
    for (unsigned i = 0; i < in->arg_count; i++) {
        lw_append(&p->text, i ? ", " : " ");
        if (in->op == LW_OP_loop)
            print_definitions(p, &in->params[i], 1);
        print_operand(p, in->args[i]);
    }
    if (in->body[0])
        lw_append(&p->text, " {");
    if (p->note)
        p->note(p->user, in, &p->text);
    lw_append(&p->text, "\n");

    for (unsigned arm = 0; arm < 2 && in->body[arm]; arm++) {
        const lw_instr *first = in->body[arm]->first;
        if (arm && lw_exits_to(first, in) && !first->arg_count)
            break;
        if (arm)
            lw_append(&p->text, "%*s} else {\n", indent, "");
        lw_foreach (inner, in->body[arm])
            print_instr(p, inner, indent + 2);
    }
    if (in->body[0])
        lw_append(&p->text, "%*s}\n", indent, "");
}

char *lw_print(const lw_func *fn, lw_note_fn *note, void *user)
{
    printer p = {{.arena = fn->arena}, note, user, LW_NEW(fn->arena, uint32_t, fn->id_count), 0};
    print_instr(&p, fn->body, 0);
    return p.text.chars;
}
