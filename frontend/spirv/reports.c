/* The hooks through which a shader reports: prints, aborts, and what the checker is to know. */
#include "frontend/spirv/reader.h"

typedef struct report {
    lw_site site;
    LW_LIST(lw_site_arg) args;
    LW_LIST(lw_value) values;
} report;

static void add_argument(spv_reader *r, report *to, const spv_value *value)
{
    const spv_type *type = value->type;
    if (type->kind == SPV_STRUCT || type->kind == SPV_ARRAY || type->kind == SPV_MATRIX) {
        for (uint32_t i = 0; type->parts && i < type->count; i++)
            add_argument(r, to, spv_extract(r, value, i));
        return;
    }
    lw_scalar scalar = spv_scalar_of(type);
    if (scalar == LW_SCALAR_NONE || type->parts > 4)
        spv_unsupported(r, "a value of the type %%%u cannot be printed", type->id);
    if (to->values.count + type->parts > SPV_MAX_PARTS)
        spv_unsupported(r, "a message has more than the limit of %d values", SPV_MAX_PARTS);
    const lw_value *parts = spv_parts(r, value);
    LW_PUSH(r->keep, to->args,
            (lw_site_arg){scalar == LW_SCALAR_F16 ? LW_SCALAR_F32 : scalar, (uint32_t)type->parts});
    for (unsigned i = 0; i < type->parts; i++)
        LW_PUSH(r->scratch, to->values, scalar == LW_SCALAR_F16 ? spv_widen(r, parts[i]) : parts[i]);
}

static void send(spv_reader *r, report *it)
{
    it->site.loc = r->b->loc;
    it->site.args = it->args.items;
    it->site.arg_count = it->args.count;
    lw_build_hook(r->b, lw_add_site(r->keep, r->program, it->site), it->values.items, it->values.count,
                  nullptr, 0, nullptr);
}

static void add_format(spv_reader *r, report *to, uint32_t index)
{
    to->site.text = spv_text_of(r, spv_word(r, index));
    for (uint32_t i = index + 1; i < r->in.count; i++)
        add_argument(r, to, spv_operand(r, i));
}

void spv_print(spv_reader *r)
{
    report print = {.site.kind = LW_SITE_PRINT};
    add_format(r, &print, SPV_EXTENDED);
    send(r, &print);
}

/* The text in a constant array of bytes, or NULL. */
static const char *constant_text(spv_reader *r, const spv_value *value)
{
    if (value->type->kind != SPV_ARRAY || value->type->element->scalar != LW_I8 ||
        value->type->element->count)
        return nullptr;
    lw_text text = {.arena = r->keep};
    lw_append(&text, "%s", "");
    for (uint32_t i = 0; i < value->type->count; i++) {
        lw_value byte = spv_extract(r, value, i)->parts[0];
        if (!lw_is_const(byte))
            return nullptr;
        if (!byte->imm)
            break;
        lw_append(&text, "%c", (char)byte->imm);
    }
    return text.chars;
}

/* OpAbortKHR prescribes no form. glslang gives a struct of a format and its arguments; anything else is
 * shown as its values. */
static void add_message(spv_reader *r, report *to, const spv_value *message)
{
    const spv_type *type = message->type;
    bool is_struct = type->kind == SPV_STRUCT && type->count;
    to->site.text = constant_text(r, is_struct ? spv_extract(r, message, 0) : message);
    if (to->site.text) {
        for (uint32_t i = 1; is_struct && i < type->count; i++)
            add_argument(r, to, spv_extract(r, message, i));
        return;
    }
    add_argument(r, to, message);
    lw_text format = {.arena = r->keep};
    lw_append(&format, "%s", "");
    for (uint32_t i = 0; i < to->args.count; i++) {
        lw_scalar scalar = to->args.items[i].scalar;
        bool is_float = scalar == LW_SCALAR_F32 || scalar == LW_SCALAR_F64;
        bool is_signed = scalar == LW_SCALAR_I8 || scalar == LW_SCALAR_I16 || scalar == LW_SCALAR_I32 ||
                         scalar == LW_SCALAR_I64;
        lw_append(&format, "%s%%", i ? ", " : "");
        if (to->args.items[i].count > 1)
            lw_append(&format, "v%u", to->args.items[i].count);
        lw_append(&format, "%c", is_float ? 'g' : is_signed ? 'd' : 'u');
    }
    to->site.text = format.chars;
}

void spv_abort(spv_reader *r)
{
    report abort = {.site = {.kind = LW_SITE_ABORT, .name = "abort", .text = ""}};
    if (r->in.op == SpvNewOpAbortKHR) {
        add_message(r, &abort, spv_operand(r, 2));
    } else {
        abort.site.name = spv_text_of(r, spv_word(r, SPV_EXTENDED));
        if (r->in.count > SPV_EXTENDED + 1)
            add_format(r, &abort, SPV_EXTENDED + 1);
    }
    send(r, &abort);
    lw_exit(r->b, r->b->fn->body, nullptr, 0);
}

void spv_unreachable(spv_reader *r)
{
    send(r, &(report){.site.kind = LW_SITE_UNREACHABLE});
    lw_exit(r->b, r->b->fn->body, nullptr, 0);
}

bool spv_checks(const spv_reader *r)
{
    /* The depth is that of constants, which are computed before the shader runs. */
    return r->request->params->check && !r->depth;
}

static void report_if(spv_reader *r, lw_value condition, lw_site site, lw_value x, lw_value y)
{
    static const lw_scalar scalars[] = {
        [LW_BOOL] = LW_SCALAR_BOOL, [LW_I8] = LW_SCALAR_U8,   [LW_I16] = LW_SCALAR_U16,
        [LW_I32] = LW_SCALAR_U32,   [LW_I64] = LW_SCALAR_U64, [LW_F32] = LW_SCALAR_F32,
        [LW_F64] = LW_SCALAR_F64,
    };
    if (lw_equals(condition, 0))
        return;
    report finding = {.site = site};
    lw_value given[] = {x, y};
    for (size_t i = 0; i < LW_COUNT(given) && given[i]; i++) {
        LW_PUSH(r->keep, finding.args, (lw_site_arg){scalars[given[i]->type], 1});
        LW_PUSH(r->scratch, finding.values, given[i]);
    }
    lw_instr *guard = lw_begin_if(r->b, condition);
    send(r, &finding);
    lw_end(r->b, guard);
}

void spv_undefined(spv_reader *r, lw_value condition, const char *format, lw_value x, lw_value y)
{
    report_if(r, condition, (lw_site){.kind = LW_SITE_UNDEFINED, .text = format}, x, y);
}

void spv_check_index(spv_reader *r, lw_value condition, lw_value index, uint32_t length)
{
    lw_builder *b = r->b;
    lw_value is_past = lw_ule(b, lw_i64(b, length), lw_resize(b, LW_I64, index, false));
    lw_site site = {.kind = LW_SITE_UNDEFINED, .out_of_bounds = true};
    site.text = lw_printf(r->keep, "index %%d, where the length is %u", length);
    report_if(r, lw_and(b, condition, is_past), site, index, nullptr);
}
