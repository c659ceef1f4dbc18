/* Finds the functions and variables that an entry point refers to. That is Vulkan's "static use", which
 * counts code that specialization has made dead. It also finds the variables that only ever hold one
 * constant, which is how glslang and others index a constant array. */
#include "frontend/spirv/reader.h"

typedef LW_LIST(spv_function *) function_list;

static spv_variable *variable_at(spv_reader *r, uint32_t index)
{
    uint32_t id = spv_word(r, index);
    return id < r->id_count && r->ids[id] ? r->ids[id]->variable : nullptr;
}

static bool stores_its_constant(spv_reader *r, spv_variable *variable)
{
    uint32_t value = spv_word(r, 2);
    if (spv_word(r, 1) != variable->id || spv_lookup(r, value)->is_local)
        return false;
    if (!variable->constant)
        variable->constant = value;
    return variable->constant == value;
}

static void note_use(spv_reader *r, spv_variable *variable, uint32_t index, uint32_t line_at)
{
    uint32_t op = r->in.op;
    variable->used = true;
    if (!variable->line_at)
        variable->line_at = line_at;
    if ((op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain) && index == 3)
        spv_lookup(r, spv_word(r, 2))->variable = variable;
    else if (op != SpvOpLoad && !(op == SpvOpStore && index == 1 && stores_its_constant(r, variable)))
        variable->modified = true;
}

static void reach(spv_reader *r, function_list *pending, spv_function *function)
{
    if (!function->used)
        LW_PUSH(r->scratch, *pending, function);
    function->used = true;
}

static void scan_instruction(spv_reader *r, function_list *pending, uint32_t line_at)
{
    if (spv_is_debug(r))
        return;
    if (r->in.op == SpvOpFunctionCall) {
        if (spv_is_removed(r, spv_word(r, 2)))
            return;
        reach(r, pending, spv_function_of(r, spv_word(r, 3)));
    }
    const char *operand = spv_grammar_of(r->in.op).operands;
    for (uint32_t i = 1; i < r->in.count && *operand && *operand != 's';
         i++, operand = spv_next_operand(operand)) {
        spv_variable *variable = *operand == 'i' ? variable_at(r, i) : nullptr;
        if (variable)
            note_use(r, variable, i, line_at);
    }
}

void spv_find_usage(spv_reader *r, spv_function *root)
{
    function_list pending = {0};
    reach(r, &pending, root);
    while (pending.count) {
        const spv_function *function = pending.items[--pending.count];
        for (uint32_t at = function->at, line_at = 0; at < function->end; at += r->in.count) {
            spv_visit(r, at);
            line_at = spv_is_line(r) ? at : line_at;
            scan_instruction(r, &pending, line_at);
        }
    }
    /* A variable pointer may start out as the address of an earlier variable. */
    for (uint32_t i = r->globals.count; i--;) {
        const spv_variable *variable = r->globals.items[i];
        spv_visit(r, r->ids[variable->id]->at);
        spv_variable *target =
            variable->used && variable->initializer ? variable_at(r, r->in.count - 1) : nullptr;
        if (target)
            target->used = target->modified = true;
    }
}
