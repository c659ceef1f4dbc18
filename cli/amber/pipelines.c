/* PIPELINE and DERIVE_PIPELINE. */
#include "cli/amber/parser.h"

#include "cli/base/scalar.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>

static cli_pipeline *pipeline_named(const amber_parser *p, const char *name)
{
    CLI_EACH (pipeline, p->job->pipelines)
        if (strcmp((*pipeline)->name, name) == 0)
            return *pipeline;
    return nullptr;
}

cli_status amber_pipeline(amber_parser *p, cli_pipeline **out)
{
    *out = pipeline_named(p, amber_word(p));
    return *out ? CLI_OK : CLI_REFUSE("there is no PIPELINE '%s'", p->word);
}

static cli_status parse_specialization(amber_parser *p, cli_pipeline *pipeline)
{
    lw_spec spec;
    cli_type type;
    CLI_TRY(amber_u32(p, 0, UINT32_MAX, &spec.id));
    CLI_TRY(amber_expect(p, "AS"));
    CLI_TRY(amber_find_type(p, amber_word(p), false, &type, nullptr));
    if (type.fields.count != 1)
        return amber_unexpected(p, "a scalar type");
    lw_scalar scalar = type.fields.items[0].scalar;
    CLI_TRY(cli_parse_scalar(scalar, amber_word(p), &spec.bits));
    cli_pipeline_specialize(p->pool, pipeline, spec, cli_scalars[scalar].bytes);
    return CLI_OK;
}

static cli_status parse_attach(amber_parser *p, cli_pipeline *pipeline)
{
    CLI_TRY(amber_shader(p, &pipeline->shader));
    pipeline->entry = "main";
    pipeline->specs.count = pipeline->spec_bytes.count = 0;
    if (amber_accept(p, "TYPE"))
        CLI_TRY(amber_expect(p, "compute"));
    if (amber_accept(p, "ENTRY_POINT"))
        CLI_TRY(amber_name(p, &pipeline->entry));
    while (amber_accept(p, "SPECIALIZE"))
        CLI_TRY(parse_specialization(p, pipeline));
    return CLI_OK;
}

static cli_status parse_subgroup_setting(amber_parser *p, cli_pipeline *pipeline)
{
    if (amber_accept(p, "FULLY_POPULATED"))
        return amber_switch(p, &pipeline->full_subgroups);
    if (amber_accept(p, "VARYING_SIZE"))
        return amber_switch(p, &pipeline->varying_subgroups);
    CLI_TRY(amber_expect(p, "REQUIRED_SIZE"));
    uint32_t *size = &pipeline->subgroup_size;
    *size = amber_accept(p, "MIN") ? CLI_SUBGROUP_MIN : amber_accept(p, "MAX") ? CLI_SUBGROUP_MAX : 0;
    if (*size)
        return CLI_OK;
    CLI_TRY(amber_u32(p, 2, UINT16_MAX, size));
    return *size & (*size - 1) ? amber_unexpected(p, "a power of two") : CLI_OK;
}

/* Optimizing must leave a shader's results alone, so the passes that a script names are not run. */
static cli_status skip_option(amber_parser *p, cli_pipeline *pipeline)
{
    (void)pipeline;
    while (!amber_at_end(p))
        amber_word(p);
    return CLI_OK;
}

static cli_status parse_block(amber_parser *p, cli_pipeline *pipeline,
                              cli_status (*parse_line)(amber_parser *, cli_pipeline *))
{
    for (bool more;;) {
        CLI_TRY(amber_end(p));
        CLI_TRY(amber_block_continues(p, &more));
        if (!more)
            return CLI_OK;
        CLI_TRY(parse_line(p, pipeline));
    }
}

static cli_status parse_place(amber_parser *p, cli_binding *binding)
{
    if (amber_accept(p, "KERNEL"))
        return CLI_FAIL(CLI_UNSUPPORTED, "OpenCL's kernel arguments are not supported");
    CLI_TRY(amber_expect(p, "DESCRIPTOR_SET"));
    CLI_TRY(amber_u32(p, 0, UINT32_MAX, &binding->set));
    CLI_TRY(amber_expect(p, "BINDING"));
    return amber_u32(p, 0, UINT32_MAX, &binding->binding);
}

/* A dynamic OFFSET and a DESCRIPTOR_OFFSET add up. */
static cli_status parse_ranges(amber_parser *p, cli_binding *binding)
{
    for (;;) {
        bool offset = amber_accept(p, "OFFSET") || amber_accept(p, "DESCRIPTOR_OFFSET");
        if (!offset && !amber_accept(p, "DESCRIPTOR_RANGE"))
            return CLI_OK;
        CLI_EACH (descriptor, binding->descriptors) {
            uint64_t value = UINT64_MAX;
            if (offset || !amber_accept(p, "-1"))
                CLI_TRY(amber_u64(p, &value));
            if (!offset)
                descriptor->size = value;
            else if (ckd_add(&descriptor->offset, descriptor->offset, value))
                return CLI_REFUSE("the offset is too large");
        }
    }
}

static cli_status check_descriptor(lw_binding_kind kind, cli_descriptor *descriptor)
{
    const cli_resource *resource = descriptor->resource;
    uint64_t size = resource->array.size;
    if (cli_binds_image(kind) && !resource->dimensions)
        return CLI_REFUSE("%s has no WIDTH, so it is no image", resource->name);
    if (cli_binds_texels(kind) && !resource->format)
        return CLI_REFUSE("a texel buffer cannot have the type %s", resource->type->name);
    if (descriptor->base_level >= resource->levels)
        return CLI_REFUSE("%s has no level %u", resource->name, descriptor->base_level);
    if (descriptor->size == UINT64_MAX && descriptor->offset <= size)
        descriptor->size = size - descriptor->offset;
    if (descriptor->offset > size || descriptor->size > size - descriptor->offset)
        return CLI_REFUSE("the range lies outside the %" PRIu64 " bytes of %s", size, resource->name);
    return CLI_OK;
}

static const char *const kind_words[] = {
    [LW_BINDING_STORAGE_BUFFER] = "storage",
    [LW_BINDING_UNIFORM_BUFFER] = "uniform",
    [LW_BINDING_STORAGE_IMAGE] = "storage_image",
    [LW_BINDING_SAMPLED_IMAGE] = "sampled_image",
    [LW_BINDING_COMBINED_IMAGE_SAMPLER] = "combined_image_sampler",
    [LW_BINDING_SAMPLER] = "push_constant", /* samplers are bound by a statement of their own */
    [LW_BINDING_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
    [LW_BINDING_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
    nullptr,
};

static cli_status parse_buffer_use(amber_parser *p, cli_binding *binding)
{
    uint8_t kind = LW_BINDING_STORAGE_BUFFER;
    if (amber_accept(p, "uniform_dynamic"))
        kind = LW_BINDING_UNIFORM_BUFFER;
    else if (!amber_accept(p, "storage_dynamic"))
        CLI_TRY(amber_choice(p, kind_words, &kind));
    binding->kind = kind;

    lw_sampler sampler = {0};
    uint32_t base_level = 0;
    if (kind == LW_BINDING_COMBINED_IMAGE_SAMPLER) {
        CLI_TRY(amber_expect(p, "SAMPLER"));
        CLI_TRY(amber_sampler_state(p, &sampler));
    }
    CLI_TRY(parse_place(p, binding));
    if (!cli_binds_image(kind))
        CLI_TRY(parse_ranges(p, binding));
    else if (amber_accept(p, "BASE_MIP_LEVEL"))
        CLI_TRY(amber_u32(p, 0, LW_MAX_LEVELS, &base_level));
    CLI_EACH (descriptor, binding->descriptors) {
        descriptor->sampler = sampler;
        descriptor->base_level = base_level;
        CLI_TRY(check_descriptor(kind, descriptor));
    }
    return CLI_OK;
}

static void set_binding(amber_parser *p, cli_pipeline *pipeline, const cli_binding *binding)
{
    cli_binding *earlier = cli_pipeline_binding(pipeline, binding->set, binding->binding);
    *(earlier ? earlier : CLI_APPEND(p->pool, pipeline->bindings)) = *binding;
}

static cli_status bind_buffers(amber_parser *p, cli_pipeline *pipeline, bool several)
{
    cli_binding binding = {0};
    do {
        cli_descriptor *descriptor = CLI_APPEND(p->pool, binding.descriptors);
        descriptor->size = UINT64_MAX;
        CLI_TRY(amber_resource(p, &descriptor->resource));
    } while (several && !amber_accept(p, "AS"));
    if (!several)
        CLI_TRY(amber_expect(p, "AS"));

    if (amber_accept(p, "push_constant")) {
        pipeline->push = binding.descriptors.items[0].resource;
        if (pipeline->push->array.size > LW_MAX_PUSH_BYTES)
            return CLI_FAIL(CLI_UNSUPPORTED, "push constants may take at most %d bytes", LW_MAX_PUSH_BYTES);
        return CLI_OK;
    }
    CLI_TRY(parse_buffer_use(p, &binding));
    set_binding(p, pipeline, &binding);
    return CLI_OK;
}

static cli_status bind_samplers(amber_parser *p, cli_pipeline *pipeline)
{
    cli_binding binding = {.kind = LW_BINDING_SAMPLER};
    amber_cursor after_names;
    do {
        CLI_TRY(amber_sampler_state(p, &CLI_APPEND(p->pool, binding.descriptors)->sampler));
        after_names = p->at;
    } while (!amber_accept(p, "DESCRIPTOR_SET"));
    p->at = after_names;
    CLI_TRY(parse_place(p, &binding));
    set_binding(p, pipeline, &binding);
    return CLI_OK;
}

static cli_status parse_bind(amber_parser *p, cli_pipeline *pipeline)
{
    enum { BUFFER, BUFFER_ARRAY };
    uint8_t what;
    CLI_TRY(amber_choice(p, (const char *[]){"BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY", nullptr},
                         &what));
    return what <= BUFFER_ARRAY ? bind_buffers(p, pipeline, what == BUFFER_ARRAY)
                                : bind_samplers(p, pipeline);
}

static cli_status parse_setting(amber_parser *p, cli_pipeline *pipeline)
{
    enum { ATTACH, BIND, SUBGROUP };
    static const char *const keywords[] = {"ATTACH",          "BIND", "SUBGROUP", "SHADER_OPTIMIZATION",
                                           "COMPILE_OPTIONS", nullptr};
    uint8_t keyword;
    const cli_shader *shader;
    CLI_TRY(amber_choice(p, keywords, &keyword));
    if (keyword == ATTACH)
        return parse_attach(p, pipeline);
    if (keyword == BIND)
        return parse_bind(p, pipeline);
    CLI_TRY(amber_shader(p, &shader));
    return parse_block(p, pipeline, keyword == SUBGROUP ? parse_subgroup_setting : skip_option);
}

static cli_status declare(amber_parser *p, cli_pipeline **out)
{
    const char *name;
    CLI_TRY(amber_name(p, &name));
    if (pipeline_named(p, name))
        return CLI_REFUSE("there is already a PIPELINE '%s'", name);
    *out = cli_job_add_pipeline(p->job, name);
    return CLI_OK;
}

static cli_status parse_body(amber_parser *p, cli_pipeline *pipeline)
{
    CLI_TRY(parse_block(p, pipeline, parse_setting));
    return pipeline->shader ? CLI_OK : CLI_REFUSE("PIPELINE %s has no ATTACH", pipeline->name);
}

cli_status amber_parse_pipeline(amber_parser *p)
{
    if (!amber_accept(p, "compute"))
        return CLI_FAIL(CLI_UNSUPPORTED, "only compute pipelines are supported, not '%s'", p->word);
    cli_pipeline *pipeline;
    CLI_TRY(declare(p, &pipeline));
    return parse_body(p, pipeline);
}

cli_status amber_parse_derived_pipeline(amber_parser *p)
{
    cli_pipeline *pipeline, *parent;
    CLI_TRY(declare(p, &pipeline));
    CLI_TRY(amber_expect(p, "FROM"));
    CLI_TRY(amber_pipeline(p, &parent));
    if (parent == pipeline)
        return CLI_REFUSE("a pipeline cannot derive from itself");
    pipeline->shader = parent->shader;
    pipeline->entry = parent->entry;
    pipeline->push = parent->push;
    pipeline->subgroup_size = parent->subgroup_size;
    pipeline->full_subgroups = parent->full_subgroups;
    pipeline->varying_subgroups = parent->varying_subgroups;
    for (uint32_t i = 0; i < parent->specs.count; i++)
        cli_pipeline_specialize(p->pool, pipeline, parent->specs.items[i], parent->spec_bytes.items[i]);
    CLI_EACH (binding, parent->bindings)
        set_binding(p, pipeline, binding);
    return parse_body(p, pipeline);
}
