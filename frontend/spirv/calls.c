/* Calls, which are all inlined; imported functions; and functions that the host calls. */
#include "frontend/spirv/graph.h"

#include <string.h>

spv_function *spv_function_of(spv_reader *r, uint32_t id)
{
    spv_function *function = spv_lookup(r, id)->function;
    if (!function)
        spv_invalid(r, "%%%u is not a function", id);
    return function;
}

static const char *linkage_name(spv_reader *r, const spv_function *function)
{
    const spv_decoration *linkage = spv_decoration_of(r, function->id, SpvDecorationLinkageAttributes);
    return linkage ? spv_decoration_text(r, linkage, nullptr) : nullptr;
}

const char *spv_function_name(spv_reader *r, spv_function *function)
{
    if (function->name)
        return function->name;
    const char *name = spv_name_of(r, function->id);
    if (!*name)
        name = linkage_name(r, function);
    function->name = name ? spv_without_signature(r, name) : lw_printf(r->keep, "%%%u", function->id);
    return function->name;
}

/* glslang appends the parameters' types, as in "mix(f1;f1;". */
const char *spv_without_signature(spv_reader *r, const char *name)
{
    const char *open = strchr(name, '(');
    return open && !strchr(open, ')') ? lw_printf(r->keep, "%.*s", (int)(open - name), name) : name;
}

typedef struct signature {
    const spv_type *result;
    LW_LIST(const spv_type *) params;
    spv_offsets ids;
} signature;

static signature signature_of(spv_reader *r, const spv_function *function)
{
    spv_instr outer = spv_visit(r, function->at);
    signature s = {.result = spv_type_of(r, spv_word(r, 1))};
    for (uint32_t at = function->at; at < function->end && r->in.op != SpvOpLabel; at += r->in.count) {
        spv_visit(r, at);
        spv_spend(r, 1);
        if (r->in.op == SpvOpFunctionParameter) {
            LW_PUSH(r->scratch, s.params, spv_type_of(r, spv_word(r, 1)));
            LW_PUSH(r->scratch, s.ids, spv_word(r, 2));
        }
    }
    r->in = outer;
    return s;
}

/* ---- Inlining ---- */

void spv_return(spv_reader *r, const spv_value *value)
{
    spv_call *call = r->call;
    if (!value && call->result_type->kind != SPV_VOID)
        spv_invalid(r, "the function must return a value");
    if (value && call->function->return_count == 1) {
        spv_expect_type(r, value->type, call->result_type);
        call->result = value;
    } else if (value) {
        if (!call->slot)
            call->slot = spv_new_slot(r, call->result_type);
        spv_set_slot(r, call->slot, value);
    }
    if (call->construct)
        lw_exit(r->b, call->construct, nullptr, 0);
}

/* Returns NULL if the function gives no value, or never returns. */
static const spv_value *inline_call(spv_reader *r, spv_call call, const spv_value *const *args,
                                    uint32_t count)
{
    spv_function *function = call.function;
    signature s = signature_of(r, function);
    if (count != s.params.count)
        spv_invalid(r, "%s takes %u arguments, not %u", spv_function_name(r, function), s.params.count,
                    count);
    if (!function->has_body)
        spv_invalid(r, "the function %s has no body", spv_function_name(r, function));
    if (function->active)
        spv_invalid(r, "%s calls itself, and shaders cannot be recursive", spv_function_name(r, function));
    if (++r->call_depth > SPV_MAX_DEPTH)
        spv_unsupported(r, "calls are nested deeper than the limit of %d", SPV_MAX_DEPTH);
    for (uint32_t i = 0; i < count; i++) {
        spv_expect_type(r, args[i]->type, s.params.items[i]);
        r->ids[s.ids.items[i]]->value = args[i];
    }
    call.number = ++r->call_count;
    call.result_type = s.result;

    spv_call *caller = r->call;
    spv_instr in = r->in;
    lw_loc where = r->where;
    r->call = lw_copy(r->scratch, &call, sizeof call);
    function->active = true;
    spv_translate_body(r);
    function->active = false;
    call = *r->call;
    r->call = caller;
    r->in = in;
    r->where = where;
    r->b->loc = call.site;
    r->call_depth--;
    return call.slot ? spv_get_slot(r, call.slot) : call.result;
}

void spv_inline_entry(spv_reader *r, spv_function *function)
{
    inline_call(r, (spv_call){.function = function, .construct = r->b->fn->body}, nullptr, 0);
}

/* ---- Functions shared with the host ---- */

/* glslang passes every parameter by a pointer to a copy, and the host passes the value itself. */
static const spv_type *passed_type(spv_reader *r, const spv_type *type)
{
    if (type->kind == SPV_POINTER && type->storage == SpvStorageClassFunction && type->pointee)
        type = spv_pointee(r, type);
    bool is_short = type->kind == SPV_VECTOR ? type->count <= 4 : spv_is_number(type) && !type->count;
    if (!is_short && !spv_is_address(type))
        spv_unsupported(r, "only scalars and short vectors can pass between a shader and the host");
    return type;
}

static lw_signature reflect_signature(spv_reader *r, const signature *s, const char *name)
{
    const lw_layout **params = LW_NEW(r->keep, const lw_layout *, s->params.count);
    for (uint32_t i = 0; i < s->params.count; i++)
        params[i] = spv_layout_of(r, passed_type(r, s->params.items[i]), false);
    const lw_layout *result =
        s->result->kind == SPV_VOID ? nullptr : spv_layout_of(r, passed_type(r, s->result), false);
    return (lw_signature){name, result, params, s->params.count};
}

static bool is_bound(const lw_kernel_params *params, const char *name)
{
    for (uint32_t i = 0; i < params->import_count; i++)
        if (params->imports[i].name && params->imports[i].function &&
            strcmp(params->imports[i].name, name) == 0)
            return true;
    return false;
}

void spv_list_imports(spv_reader *r)
{
    LW_LIST(lw_signature) imports = {0};
    for (uint32_t i = 0; i < r->functions.count; i++) {
        spv_function *function = r->functions.items[i];
        const char *name = function->used && !function->has_body ? linkage_name(r, function) : nullptr;
        if (!name)
            continue;
        spv_visit(r, function->at);
        if (!r->request->reflect_only && !is_bound(r->request->params, name))
            spv_invalid(r, "the module imports the function \"%s\", and none is bound to that name", name);
        signature s = signature_of(r, function);
        LW_PUSH(r->keep, imports, reflect_signature(r, &s, name));
        function->import = imports.count;
    }
    r->program->reflection.imports = imports.items;
    r->program->reflection.import_count = imports.count;
}

static const spv_value *call_import(spv_reader *r, const spv_function *function, const spv_value *const *args,
                                    uint32_t count)
{
    lw_builder *b = r->b;
    signature s = signature_of(r, function);
    if (count != s.params.count)
        spv_invalid(r, "the function takes %u arguments, not %u", s.params.count, count);
    LW_LIST(lw_value) values = {0};
    for (uint32_t i = 0; i < count; i++) {
        const spv_value *arg = args[i];
        const spv_type *type = passed_type(r, s.params.items[i]);
        if (type != s.params.items[i]) {
            spv_pointer from = spv_pointer_of(r, arg);
            spv_view_as(r, &from, type);
            arg = spv_load(r, &from);
        }
        spv_expect_type(r, arg->type, type);
        const lw_value *parts = spv_parts(r, arg);
        for (unsigned k = 0; k < type->parts; k++)
            LW_PUSH(r->scratch, values, lw_convert(b, LW_OP_zext, spv_stored_type(parts[k]->type), parts[k]));
    }
    spv_value *result = spv_new_value(r, s.result);
    lw_type *types = LW_NEW(r->scratch, lw_type, s.result->parts);
    for (unsigned k = 0; k < s.result->parts; k++)
        types[k] = spv_stored_type(s.result->part_types[k]);
    lw_site site = {.kind = LW_SITE_IMPORT, .loc = b->loc, .import = function->import - 1};
    lw_build_hook(b, lw_add_site(r->keep, r->program, site), values.items, values.count, types,
                  (unsigned)s.result->parts, result->parts);
    for (unsigned k = 0; s.result->scalar == LW_BOOL && k < s.result->parts; k++)
        result->parts[k] = lw_binary_imm(b, LW_OP_ine, result->parts[k], 0);
    return result;
}

void spv_translate_call(spv_reader *r)
{
    const spv_value *result = nullptr;
    if (!spv_is_removed(r, spv_word(r, 2))) {
        spv_function *function = spv_function_of(r, spv_word(r, 3));
        uint32_t count = r->in.count - 4;
        const spv_value **args = LW_NEW(r->scratch, const spv_value *, count);
        for (uint32_t i = 0; i < count; i++)
            args[i] = spv_operand(r, 4 + i);
        result = function->import
                     ? call_import(r, function, args, count)
                     : inline_call(r, (spv_call){.function = function, .site = r->b->loc}, args, count);
    }
    spv_give(r, result ? result : spv_zero(r, r->in.result->type));
}

spv_function *spv_find_function(spv_reader *r, const char *name)
{
    spv_function *found = nullptr;
    uint32_t matches = 0;
    for (uint32_t i = 0; i < r->functions.count; i++) {
        spv_function *function = r->functions.items[i];
        if (!function->has_body || spv_is_removed(r, function->id))
            continue;
        const char *exported = linkage_name(r, function);
        if (exported && strcmp(exported, name) == 0)
            return function;
        if (strcmp(spv_name_of(r, function->id), name) == 0 ||
            strcmp(spv_function_name(r, function), name) == 0) {
            found = function;
            matches++;
        }
    }
    if (!matches)
        spv_invalid(r, "the module has no function that is exported or named as \"%s\"", name);
    if (matches > 1)
        spv_invalid(r, "%u functions are named \"%s\"; give the full name of one, such as \"%s\"", matches,
                    name, spv_name_of(r, found->id));
    return found;
}

/* The next place in lw_launch.call. */
static spv_pointer call_slot(spv_reader *r, const spv_type *type, uint32_t *offset)
{
    *offset = r->program->call_bytes;
    r->program->call_bytes += (uint32_t)lw_round_up(type->packed_size, 16);
    return (spv_pointer){.root = SPV_ROOT_CALL, .type = type, .displacement = *offset};
}

void spv_wrap_function(spv_reader *r, spv_function *function)
{
    spv_visit(r, function->at);
    signature s = signature_of(r, function);
    const char *name = r->request->params->function;
    lw_signature reflected = reflect_signature(r, &s, lw_copy(r->keep, name, strlen(name) + 1));
    r->program->reflection.function = lw_copy(r->keep, &reflected, sizeof reflected);
    uint32_t count = s.params.count, *offsets = LW_NEW(r->keep, uint32_t, count + 1);
    r->program->call_offsets = offsets;

    const spv_value **args = LW_NEW(r->scratch, const spv_value *, count);
    for (uint32_t i = 0; i < count; i++) {
        spv_pointer from = call_slot(r, passed_type(r, s.params.items[i]), &offsets[i]);
        args[i] = spv_load(r, &from);
        if (from.type != s.params.items[i]) {
            spv_value *pointer = spv_new_value(r, s.params.items[i]);
            pointer->pointer = spv_new_private(r, from.type, spv_name_of(r, s.ids.items[i]));
            spv_store(r, pointer->pointer, args[i]);
            args[i] = pointer;
        }
    }
    const spv_value *result = inline_call(r, (spv_call){.function = function}, args, count);
    spv_pointer to = call_slot(r, s.result, &offsets[count]);
    if (result)
        spv_store(r, &to, result);
}
