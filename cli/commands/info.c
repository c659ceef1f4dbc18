/* lanewise info: the machine, or what a shader takes and what became of it. */
#include "cli/base/layout.h"
#include "cli/commands/commands.h"
#include "cli/execute/executor.h"

#include <inttypes.h>
#include <string.h>

static cli_status describe_machine(cli_pool *pool, lw_context *context)
{
    const lw_context_info *info = lw_context_describe(context);
    printf("Lanewise %s, with LLVM %s\n", lw_version(), info->llvm_version);
    printf("CPU:            %s, %u lanes of 32 bits\n", info->cpu, info->vector_lanes);
    printf("Threads:        %u\n", info->threads);
    printf("Subgroup size:  %d by default; %d to %d\n", LW_DEFAULT_SUBGROUP_SIZE, LW_MIN_SUBGROUP_SIZE,
           LW_MAX_SUBGROUP_SIZE);
    printf("Limits:         %d invocations and %d bytes of shared memory in a workgroup\n",
           LW_MAX_INVOCATIONS, LW_MAX_SHARED_BYTES);
    printf("Code cache:     %s\n", info->cache_dir ? info->cache_dir : "off");

    cli_device_info *devices;
    uint32_t count;
    if (cli_vulkan_list(pool, &devices, &count) != CLI_OK) {
        printf("Vulkan devices: none (%s)\n", cli_message());
        return CLI_OK;
    }
    puts("Vulkan devices:");
    for (uint32_t i = 0; i < count; i++)
        printf("  %u  %s; %s; subgroup size %u\n", i, devices[i].name, devices[i].driver,
               devices[i].subgroup_size);
    return CLI_OK;
}

static void print_members(cli_pool *pool, const lw_layout *layout, int indent)
{
    while (layout && layout->kind == LW_LAYOUT_ARRAY)
        layout = layout->element;
    for (uint32_t i = 0; layout && layout->kind == LW_LAYOUT_STRUCT && i < layout->count; i++) {
        const lw_member *member = &layout->members[i];
        printf("%*s+%-4" PRIu64 " %s%s%s", indent, "", member->offset, cli_layout_name(pool, member->layout),
               *member->name ? " " : "", member->name);
        if (member->layout->kind == LW_LAYOUT_ARRAY)
            printf(", stride %u", member->layout->stride);
        putchar('\n');
        print_members(pool, member->layout, indent + 4);
    }
}

static void print_binding(cli_pool *pool, const lw_binding_info *info)
{
    const char *name = cli_binding_name(info);
    const lw_format_info *format = lw_format_describe(info->format);
    printf("  %u.%u%s%s: %s", info->set, info->binding, *name ? " " : "", name,
           cli_binding_kind_name(info->kind));
    if (info->count != 1)
        printf("[%.0u]", info->count);
    if (format)
        printf(", %s", format->name);
    puts(!info->used ? ", unused" : info->written ? ", written" : ", read");
    print_members(pool, info->layout, 6);
}

static void print_names(const char *title, const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        printf("%s%s%s", i ? ", " : title, names[i], i + 1 == count ? "\n" : "");
}

static void print_interface(cli_pool *pool, const lw_reflection *shader)
{
    printf("Entry point:    %s\n", shader->entry);
    printf("Workgroup size: %u x %u x %u\n", shader->group_size[0], shader->group_size[1],
           shader->group_size[2]);
    printf("Shared memory:  %u bytes\n", shader->shared_bytes);
    print_names("Variants:       ", shader->variants, shader->variant_count);
    for (uint32_t i = 0; i < shader->import_count; i++)
        printf("Imports:        %s\n", shader->imports[i].name);
    puts(shader->binding_count ? "Bindings:" : "Bindings:       none");
    for (uint32_t i = 0; i < shader->binding_count; i++)
        print_binding(pool, &shader->bindings[i]);
    if (shader->push) {
        printf("Push constants: %" PRIu64 " bytes\n", shader->push->size);
        print_members(pool, shader->push, 6);
    }
    for (uint32_t i = 0; i < shader->spec_count; i++) {
        const lw_spec_info *spec = &shader->specs[i];
        printf("%s  %u%s%s: %s = %s\n", i ? "" : "Specialization constants:\n", spec->id,
               *spec->name ? " " : "", spec->name, cli_scalars[spec->scalar].name,
               cli_show(spec->scalar, spec->bits).text);
    }
}

typedef struct remarks {
    cli_pool *pool;
    CLI_LIST(const char *) lines;
} remarks;

static void keep_remark(void *user, const lw_frame *where, const char *text)
{
    remarks *self = user;
    if (where && where->file && where->line)
        text = cli_format(self->pool, "%s:%u: %s", where->file, where->line, text);
    else if (where && where->function)
        text = cli_format(self->pool, "in %s: %s", where->function, text);
    CLI_EACH (line, self->lines)
        if (strcmp(*line, text) == 0)
            return;
    *CLI_APPEND(self->pool, self->lines) = cli_format(self->pool, "%s", text);
}

static cli_status print_code(cli_pool *pool, const cli_session *session, const cli_pipeline *pipeline)
{
    static const char *const schedules[] = {
        [LW_SCHEDULE_FLAT] = "flat (no barriers)",
        [LW_SCHEDULE_FUSED] = "fused (barriers became loops over gangs)",
        [LW_SCHEDULE_FIBERS] = "fibers (each gang suspends at barriers)",
    };
    remarks found = {.pool = pool};
    lw_kernel_params params = cli_kernel_params(session, pipeline);
    params.on_remark = keep_remark;
    params.user = &found;
    lw_kernel *kernel;
    CLI_TRY(cli_from_library(lw_kernel_create(session->context, &params, &kernel)));
    lw_kernel_info info = lw_kernel_describe(kernel);
    lw_kernel_destroy(&kernel);

    printf("Gang width:     %u\n", info.gang_width);
    printf("Subgroup size:  %u\n", info.subgroup_size);
    printf("Schedule:       %s\n", schedules[info.schedule]);
    printf("Code:           %" PRIu64 " bytes for %s\n", info.code_bytes,
           lw_context_describe(session->context)->cpu);
    puts(found.lines.count ? "Slow forms:" : "Slow forms:     none");
    CLI_EACH (line, found.lines)
        printf("  %s\n", *line);
    return CLI_OK;
}

static cli_status describe_pipeline(cli_job *job, const cli_session *session, cli_pipeline *pipeline)
{
    CLI_TRY(cli_pipeline_reflect(job, session->context, pipeline));
    const lw_reflection *module = pipeline->reflection;
    if (module->entry) {
        print_interface(job->pool, module);
        /* Imports have no code until a host binds them. */
        return module->import_count ? CLI_OK : print_code(job->pool, session, pipeline);
    }
    print_names("Entry points:   ", module->entries, module->entry_count);
    for (uint32_t i = 0; i < module->entry_count; i++) {
        cli_pipeline chosen = *pipeline;
        chosen.entry = module->entries[i];
        chosen.reflection = nullptr;
        putchar('\n');
        CLI_TRY(describe_pipeline(job, session, &chosen));
    }
    return CLI_OK;
}

static cli_status info(const cli_args *args)
{
    cli_settings settings;
    cli_session session;
    CLI_TRY(cli_settings_read(args, &settings));
    CLI_TRY(cli_session_open(args->pool, &settings, &session));
    if (!args->operands.count)
        return describe_machine(args->pool, session.context);

    cli_job job;
    CLI_TRY(cli_job_load(args->pool, session.context, args, args->operands.items[0], &job));
    CLI_EACH (pipeline, job.pipelines) {
        if (cli_is_script(job.path))
            printf("%sPipeline:       %s\n", (*pipeline)->index ? "\n" : "", (*pipeline)->name);
        CLI_TRY(describe_pipeline(&job, &session, *pipeline));
    }
    return CLI_OK;
}

const cli_command cli_info_command = {
    .name = "info",
    .summary = "Describe the machine and its Vulkan devices, or a shader",
    .operands = "[SHADER | JOB.amber]",
    .details = "For a shader: its entry points, bindings and push constants, how it was compiled, and where\n"
               "a slow form such as a gather remains.",
    .example = "lanewise info blur.comp",
    .flags = {cli_shader_flags, cli_engine_flags},
    .max_operands = 1,
    .run = info,
};
