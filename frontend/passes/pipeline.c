/* The order of the passes. */
#include "frontend/ir/rewrite.h"
#include "frontend/passes/passes.h"

#include <string.h>

/* Those without a function belong to codegen. */
static const struct {
    const char *name;
    lw_pass_fn *run;
} optional[] = {
    {"exits", lw_shorten_exits}, {"branches", lw_simplify_branches},
    {"dead", lw_remove_dead},    {"selects", lw_form_selects},
    {"unroll", lw_unroll},       {"tables", lw_form_tables},
    {"choices", nullptr},        {"planes", lw_split_planes},
    {"tally", nullptr},          {"ranges", lw_use_ranges},
    {"loads", lw_reuse_loads},   {"invariants", lw_move_invariant_loads},
    {"hoist", lw_hoist},         {"fuse", nullptr},
    {"swap", nullptr},           {"spread", nullptr},
    {"merge", nullptr},          {"guess", nullptr},
    {"interior", nullptr},       {"batch", nullptr},
    {"resume", nullptr},         {"waterfall", nullptr},
    {"prefetch", nullptr},
};

enum { MAX_ROUNDS = 8, WORTH_COMPACTING = 16 << 20 };

static bool lists(const char *list, const char *name, size_t length)
{
    for (; *list; list += *list == ',') {
        size_t item = strcspn(list, ",");
        if (item == length && !memcmp(list, name, length))
            return true;
        list += item;
    }
    return false;
}

bool lw_pass_enabled(const lw_request *request, const char *name)
{
    const lw_kernel_params *params = request->params;
    return !params->plain && (!params->passes || lists(params->passes, name, strlen(name)));
}

static void check_pass_names(const char *list, lw_arena *arena)
{
    lw_text known = {.arena = arena};
    for (unsigned i = 0; i < LW_COUNT(optional); i++)
        lw_append(&known, "%s%s", i ? "," : "", optional[i].name);
    for (; *list; list += *list == ',') {
        size_t length = strcspn(list, ",");
        if (!lists(known.chars, list, length))
            lw_fail(arena->trap, LW_INVALID, "there is no pass '%.*s'; the optional passes are %s",
                    (int)length, list, known.chars);
        list += length;
    }
}

void lw_finish_stage(const lw_request *request, const lw_func *fn, const char *name)
{
    lw_verify(fn, name);
    if (request->params->on_dump)
        request->params->on_dump(request->params->user, name, lw_print(fn, nullptr, nullptr));
}

static lw_func *run(const lw_request *request, lw_func *fn, lw_pass_fn *pass, const char *name)
{
    lw_func *changed = pass(fn);
    if (changed != fn)
        lw_finish_stage(request, changed, name);
    return changed;
}

lw_func *lw_run_pass(const lw_request *request, lw_func *fn, lw_pass_fn *pass)
{
    unsigned i = 0;
    while (optional[i].run != pass)
        i++;
    return lw_pass_enabled(request, optional[i].name) ? run(request, fn, pass, optional[i].name) : fn;
}

lw_func *lw_tidy(const lw_request *request, lw_func *fn)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        lw_func *before = fn;
        fn = run(request, fn, lw_promote, "promote");
        fn = lw_run_pass(request, fn, lw_remove_dead);
        fn = lw_run_pass(request, fn, lw_simplify_branches);
        fn = lw_run_pass(request, fn, lw_form_selects);
        if (fn == before)
            break;
    }
    return fn;
}

lw_func *lw_compact(lw_func *fn, lw_mark start)
{
    lw_arena *arena = fn->arena;
    if (arena->total < WORTH_COMPACTING)
        return fn;
    lw_mark end = lw_arena_mark(arena);
    lw_rewriter rw = lw_begin_rewrite(fn, lw_copy_instr, nullptr);
    lw_func *moved = rw.b.fn;
    moved->variables.capacity = moved->objects.capacity = moved->objects.count = 0;
    for (uint32_t i = 0; i < fn->objects.count; i++) {
        lw_object object = fn->objects.items[i];
        object.data = object.data ? lw_copy(arena, object.data, object.size) : nullptr;
        lw_add_object(&rw.b, object);
    }
    lw_finish_rewrite(&rw);
    lw_arena_drop(arena, start, end);
    return moved;
}

lw_func *lw_optimize(const lw_request *request, lw_func *fn)
{
    if (request->params->passes)
        check_pass_names(request->params->passes, fn->arena);
    lw_finish_stage(request, fn, "read");
    lw_mark start = lw_arena_mark(fn->arena);
    fn = lw_run_pass(request, fn, lw_shorten_exits);
    fn = lw_compact(lw_tidy(request, fn), start);
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        lw_func *before = fn;
        fn = lw_run_pass(request, fn, lw_form_tables);
        fn = lw_run_pass(request, fn, lw_use_ranges);
        fn = lw_run_pass(request, fn, lw_unroll);

        if (fn == before)
            break;
        fn = lw_compact(lw_tidy(request, fn), start);
    }
    fn = lw_run_pass(request, fn, lw_split_planes);
    fn = lw_run_pass(request, fn, lw_reuse_loads);
    fn = lw_run_pass(request, fn, lw_move_invariant_loads);
    return lw_compact(lw_run_pass(request, fn, lw_remove_dead), start);
}
