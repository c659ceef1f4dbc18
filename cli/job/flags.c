/* The job of one shader and its flags: one pipeline, run once. */
#include "cli/base/layout.h"
#include "cli/job/image.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

const cli_flag cli_shader_flags[] = {
    {"entry", "NAME", "the entry point, if the module has several"},
    {"spec", "ID=VALUE", "a specialization constant, by id or name; may be repeated"},
    {"target-env", "ENV", "what to compile source text for, such as spv1.3 (default: vulkan1.2)"},
    {0},
};

const cli_flag cli_input_flags[] = {
    {"groups", "X[,Y[,Z]]", "how many workgroups to run (default: 1)"},
    {"buffer", "B=SOURCE", "a buffer or image: a raw, .npy or .png file, or zeros such as f32x512x512"},
    {"sampler", "B=WORD,...", "filter and address mode (default: linear,clamp_to_edge)"},
    {"push", "VALUES|FILE", "push constants, such as 5,2.5; @NAME is a buffer's address"},
    {0},
};

const char *const cli_filter_names[] = {"nearest", "linear", nullptr};
const char *const cli_address_mode_names[] = {"repeat",          "mirrored_repeat",        "clamp_to_edge",
                                              "clamp_to_border", "mirrored_clamp_to_edge", nullptr};

static const char default_sampler[] = "linear,clamp_to_edge";

typedef struct builder {
    cli_job *job;
    cli_pipeline *pipeline;
    const cli_args *args;
} builder;

static cli_status add_spec(builder *self, const char *name, const char *value)
{
    const lw_reflection *reflection = self->pipeline->reflection;
    cli_pool *pool = self->job->pool;
    for (uint32_t i = 0; i < reflection->spec_count; i++) {
        const lw_spec_info *info = &reflection->specs[i];
        if (strcmp(name, info->name) != 0 && strcmp(name, cli_show(LW_SCALAR_U32, info->id).text) != 0)
            continue;
        uint64_t bits;
        CLI_TRY(cli_parse_scalar(info->scalar, value, &bits));
        cli_pipeline_specialize(pool, self->pipeline, (lw_spec){info->id, bits},
                                cli_scalars[info->scalar].bytes);
        return CLI_OK;
    }
    return CLI_REFUSE("the shader has no specialization constant '%s'", name);
}

/* The values' types come from reflection, which a module may refuse with its default values. So the first
 * look at it takes whole numbers as they stand. */
static cli_status guess_spec(builder *self, const char *name, const char *value)
{
    uint64_t id, bits;
    if (cli_parse_count(name, 0, UINT32_MAX, &id) == CLI_OK &&
        cli_parse_scalar(LW_SCALAR_U32, value, &bits) == CLI_OK)
        cli_pipeline_specialize(self->job->pool, self->pipeline, (lw_spec){(uint32_t)id, bits},
                                sizeof(uint32_t));
    return CLI_OK;
}

static cli_status parse_sampler(cli_pool *pool, const char *text, lw_sampler *sampler)
{
    for (char *rest = cli_format(pool, "%s", text); rest;) {
        const char *word = strsep(&rest, ",");
        int filter = cli_index_of(cli_filter_names, word), mode = cli_index_of(cli_address_mode_names, word);
        if (filter >= 0)
            sampler->mag_filter = sampler->min_filter = filter;
        else if (mode >= 0)
            memset(sampler->address_mode, mode, sizeof sampler->address_mode);
        else if (strcmp(word, "unnormalized") == 0)
            sampler->unnormalized = true;
        else
            return CLI_REFUSE("'%s' is none of nearest, linear, repeat, mirrored_repeat, clamp_to_edge, "
                              "clamp_to_border, mirrored_clamp_to_edge and unnormalized",
                              word);
    }
    return CLI_OK;
}

static cli_descriptor *add_descriptor(builder *self, const lw_binding_info *info)
{
    cli_pool *pool = self->job->pool;
    cli_binding *binding = cli_pipeline_binding(self->pipeline, info->set, info->binding);
    if (!binding) {
        binding = CLI_APPEND(pool, self->pipeline->bindings);
        *binding = (cli_binding){.set = info->set, .binding = info->binding, .kind = info->kind};
    }
    cli_descriptor *descriptor = CLI_APPEND(pool, binding->descriptors);
    parse_sampler(pool, default_sampler, &descriptor->sampler);
    return descriptor;
}

/* Raw bytes take the shader's type if it has just one. */
static void adopt_type(cli_array *array, const lw_layout *layout)
{
    cli_run run = cli_layout_run(layout, 0);
    uint32_t bytes = cli_scalars[run.scalar].bytes;
    if (!array->scalar && run.scalar && run.end >= array->size && array->size % bytes == 0)
        *array = (cli_array){array->data, array->size, run.scalar, 1, {array->size / bytes}};
}

/* numpy's default types have 64 bits, and read as others they give nonsense without any fault. Shaders do
 * unpack narrow data from words, and bytes fit anything, so only a likely mistake gets a warning. */
static void warn_of_type(const char *source, const cli_array *array, const lw_layout *layout)
{
    cli_run run = cli_layout_run(layout, 0);
    const cli_scalar_info *given = &cli_scalars[array->scalar], *taken = &cli_scalars[run.scalar];
    if (!run.scalar || run.end < cli_layout_end(layout) || run.scalar == array->scalar || given->bytes == 1)
        return;
    if (taken->kind == 'f' || (given->bytes == sizeof(uint64_t) && taken->bytes < given->bytes))
        fprintf(stderr, "lanewise: %s holds %s, but the shader takes %s there; its bytes are not converted\n",
                source, given->name, taken->name);
}

static cli_status bind_source(builder *self, const lw_binding_info *info, const char *source)
{
    cli_pool *pool = self->job->pool;
    const cli_binding *earlier = cli_pipeline_binding(self->pipeline, info->set, info->binding);
    uint32_t element = earlier ? earlier->descriptors.count : 0;
    if (info->kind == LW_BINDING_SAMPLER)
        return CLI_REFUSE("this binding is a sampler; use --sampler");
    if (info->count && element == info->count)
        return CLI_REFUSE("this binding is already given");

    const char *name = cli_binding_name(info);
    const lw_binding_info *named;
    if (cli_find_binding(self->pipeline->reflection, name, &named) != CLI_OK || named != info)
        name = cli_format(pool, "%u.%u", info->set, info->binding);
    if (info->count != 1)
        name = cli_format(pool, "%s[%u]", name, element);
    cli_resource *resource = cli_job_add_resource(self->job, name);
    bool zeros;
    CLI_TRY(cli_array_load(pool, source, &resource->array, &zeros));
    if (cli_binds_image(info->kind) || cli_binds_texels(info->kind))
        CLI_TRY(cli_image_from_array(pool, resource, info, zeros));
    resource->layout = info->layout;
    if (!zeros)
        warn_of_type(source, &resource->array, info->layout);
    adopt_type(&resource->array, info->layout);

    cli_descriptor *descriptor = add_descriptor(self, info);
    descriptor->resource = resource;
    descriptor->size = resource->array.size;
    return CLI_OK;
}

static cli_status set_sampler(builder *self, const char *name, const char *value)
{
    const lw_binding_info *info;
    CLI_TRY(cli_find_binding(self->pipeline->reflection, name, &info));
    if (info->kind != LW_BINDING_SAMPLER && info->kind != LW_BINDING_COMBINED_IMAGE_SAMPLER)
        return CLI_REFUSE("this binding is a %s", cli_binding_kind_name(info->kind));
    cli_binding *binding = cli_pipeline_binding(self->pipeline, info->set, info->binding);
    for (uint32_t i = 0; binding && i < binding->descriptors.count; i++)
        CLI_TRY(parse_sampler(self->job->pool, value, &binding->descriptors.items[i].sampler));
    return CLI_OK;
}

/* A --buffer that names no binding is one that the shader reaches through its address. */
static cli_status add_unbound_buffer(builder *self, const char *name, const char *source)
{
    const lw_binding_info *info;
    if (cli_find_binding(self->pipeline->reflection, name, &info) == CLI_OK)
        return CLI_OK;
    const char *push = cli_arg(self->args, "push");
    if (!push || !strstr(push, cli_format(self->job->pool, "@%s", name)))
        return CLI_BAD_INPUT;
    bool zeros;
    return cli_array_load(self->job->pool, source, &cli_job_add_resource(self->job, name)->array, &zeros);
}

static cli_status for_each_pair(builder *self, const char *flag,
                                cli_status (*take)(builder *, const char *name, const char *value))
{
    const char *pair;
    for (uint32_t i = 0; (pair = cli_arg_at(self->args, flag, i)); i++) {
        const char *name, *value;
        cli_status status = cli_split_pair(self->job->pool, pair, &name, &value);
        CLI_TRY(cli_in(cli_format(self->job->pool, "--%s %s", flag, pair),
                       status ? status : take(self, name, value)));
    }
    return CLI_OK;
}

static cli_status fill_binding(builder *self, const lw_binding_info *info)
{
    for (uint32_t i = 0; info->kind == LW_BINDING_SAMPLER && i < (info->count ? info->count : 1); i++)
        add_descriptor(self, info);
    const char *pair;
    for (uint32_t i = 0; (pair = cli_arg_at(self->args, "buffer", i)); i++) {
        const char *name, *source;
        const lw_binding_info *named;
        CLI_TRY(cli_split_pair(self->job->pool, pair, &name, &source));
        if (cli_find_binding(self->pipeline->reflection, name, &named) == CLI_OK && named == info)
            CLI_TRY(
                cli_in(cli_format(self->job->pool, "--buffer %s", name), bind_source(self, info, source)));
    }
    return CLI_OK;
}

static cli_status push_address(void *user, const char *name, uint64_t offset)
{
    builder *self = user;
    cli_resource *target;
    CLI_TRY(cli_job_find_resource(self->job, name, &target));
    target->addressed = true;
    *CLI_APPEND(self->job->pool, self->job->pointers) = (cli_pointer){self->pipeline->push, target, offset};
    return CLI_OK;
}

static cli_status set_push(builder *self, const char *text)
{
    cli_pool *pool = self->job->pool;
    const lw_layout *layout = self->pipeline->reflection->push;
    if (!layout) {
        /* No error, since compilers drop a block that is declared and never used. */
        fputs("lanewise: the shader uses no push constants, so --push has no effect\n", stderr);
        return CLI_OK;
    }
    self->pipeline->push = cli_job_add_resource(self->job, "push constants");
    cli_array *array = &self->pipeline->push->array;
    uint64_t bits;
    bool is_value = cli_parse_scalar(LW_SCALAR_F64, text, &bits) == CLI_OK;
    if (!is_value && (access(text, F_OK) == 0 || strchr(text, '/'))) {
        bool zeros;
        CLI_TRY(cli_array_load(pool, text, array, &zeros));
        if (array->size < layout->size || array->size > LW_MAX_PUSH_BYTES)
            return CLI_REFUSE("%s holds %" PRIu64 " bytes; the shader takes %" PRIu64, text, array->size,
                              layout->size);
        return CLI_OK;
    }
    array->size = layout->size;
    CLI_TRY(cli_alloc_data(pool, array->size, &array->data));
    return cli_layout_parse(pool, layout, text, array->data, push_address, self);
}

static cli_status add_inputs(builder *self)
{
    /* In the shader's order, so that the order of the flags leaves the job's hash alone. */
    const lw_reflection *reflection = self->pipeline->reflection;
    CLI_TRY(for_each_pair(self, "buffer", add_unbound_buffer));
    for (uint32_t i = 0; i < reflection->binding_count; i++)
        CLI_TRY(fill_binding(self, &reflection->bindings[i]));
    CLI_TRY(for_each_pair(self, "sampler", set_sampler));
    const char *push = cli_arg(self->args, "push"), *groups = cli_arg(self->args, "groups");
    if (push)
        CLI_TRY(cli_in("--push", set_push(self, push)));
    else if (reflection->push && cli_has_flag(self->args->command, "push"))
        fputs("lanewise: no --push is given, so the shader's push constants are zero\n", stderr);

    cli_step *step = CLI_APPEND(self->job->pool, self->job->steps);
    *step = (cli_step){.kind = CLI_STEP_RUN, .pipeline = self->pipeline, .groups = {1, 1, 1}};
    return groups ? cli_in("--groups", cli_parse_triple(groups, step->groups)) : CLI_OK;
}

cli_status cli_job_from_flags(cli_pool *pool, lw_context *context, const cli_args *args, const char *path,
                              const char *function, cli_job *out)
{
    *out = (cli_job){.pool = pool, .path = path};
    cli_shader *shader = CLI_NEW(pool, cli_shader, 1);
    cli_pipeline *pipeline = cli_job_add_pipeline(out, path);
    pipeline->shader = shader;
    pipeline->entry = cli_arg(args, "entry");
    pipeline->function = function;
    pipeline->runs = true;
    CLI_TRY(cli_shader_load(pool, path, cli_arg(args, "target-env"), pipeline->entry, shader));
    builder self = {out, pipeline, args};
    CLI_TRY(for_each_pair(&self, "spec", guess_spec));
    CLI_TRY(cli_pipeline_reflect(out, context, pipeline));
    pipeline->entry = pipeline->reflection->entry;
    if (!pipeline->entry && !function)
        return CLI_OK; /* `info` lists the entry points; running asks for one */

    pipeline->specs.count = pipeline->spec_bytes.count = 0;
    CLI_TRY(for_each_pair(&self, "spec", add_spec));
    if (pipeline->specs.count) {
        pipeline->reflection = nullptr;
        CLI_TRY(cli_pipeline_reflect(out, context, pipeline));
    }
    return add_inputs(&self);
}
