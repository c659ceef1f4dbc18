#include "frontend/debug/instrument.h"

#include "frontend/debug/declare.h"

uint32_t lw_add_probe(lw_instrumenter *into, lw_site site, const lw_probe *probe)
{
    site.kind = LW_SITE_INSTRUMENT;
    site.payload = lw_copy(into->keep, probe, sizeof *probe);
    return lw_add_site(into->keep, into->program, site);
}

void lw_declare_unset(lw_builder *b, lw_arena *keep, lw_program *program, uint32_t object)
{
    uint32_t site =
        lw_add_probe(&(lw_instrumenter){.keep = keep, .program = program}, (lw_site){.loc = b->loc},
                     &(lw_probe){.kind = LW_PROBE_DECLARE, .declared = object});
    lw_build_hook(b, site, nullptr, 0, nullptr, 0, nullptr);
}

void lw_instrument(const lw_request *request, lw_arena *keep, lw_program *program)
{
    const lw_kernel_params *params = request->params;
    lw_func *fn = program->fn;
    if (!fn || !(params->check || params->trace))
        return;

    lw_object *objects = LW_NEW(keep, lw_object, fn->objects.count);
    for (uint32_t i = 0; i < fn->objects.count; i++) {
        objects[i] = fn->objects.items[i];
        objects[i].name = lw_printf(keep, "%s", objects[i].name ? objects[i].name : "");
        objects[i].data = nullptr;
    }
    lw_instrumenter into = {keep, program, objects, fn->objects.count};

    /* The checker must know which lanes a subgroup barrier orders, and a trace's masks are by subgroup. */
    fn->uses_subgroups = true;
    /* Tracing comes first, so that it shows the shader's instructions and not the checks. */
    if (params->trace)
        fn = lw_add_tracing(&into, fn);
    if (params->check)
        fn = lw_add_unset_checks(&into, lw_add_memory_checks(&into, fn));
    program->fn = fn;
}
