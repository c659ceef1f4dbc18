/* A job: shaders, their data, and the steps to take. It comes from flags or from AmberScript, and knows
 * nothing of what runs it. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/args.h"
#include "cli/files/array.h"
#include "cli/files/shader.h"

/* One number in an element of a script's buffer. */
typedef struct cli_field {
    uint32_t offset;
    lw_scalar scalar;
} cli_field;

typedef struct cli_type {
    const char *name;
    CLI_LIST(cli_field) fields;
    uint32_t stride, alignment;
} cli_type;

/* A buffer or an image. An image's levels follow one another, each with all its layers and no padding. */
typedef struct cli_resource {
    const char *name;
    uint32_t index; /* in the job's list */
    cli_array array;
    const cli_type *type;         /* in scripts */
    const lw_format_info *format; /* where it can serve as an image or a texel buffer */
    uint32_t dimensions;          /* 1 to 3 for an image, else 0 */
    uint32_t extent[3], layers, levels;
    bool addressed; /* some shader is given its address */
    /* Set by cli_job_find_outputs. */
    bool written;
    const lw_layout *layout; /* as a shader sees the whole buffer, or NULL */
} cli_resource;

typedef struct cli_descriptor {
    cli_resource *resource; /* NULL for a sampler alone */
    uint64_t offset, size;  /* buffers */
    uint32_t base_level;    /* images */
    lw_sampler sampler;
} cli_descriptor;

typedef struct cli_binding {
    uint32_t set, binding;
    lw_binding_kind kind;
    CLI_LIST(cli_descriptor) descriptors;
} cli_binding;

enum { CLI_SUBGROUP_MIN = 1, CLI_SUBGROUP_MAX = UINT32_MAX };

typedef struct cli_pipeline {
    const char *name;
    uint32_t index; /* in the job's list */
    const cli_shader *shader;
    const char *entry;    /* NULL: the only one */
    const char *function; /* to call, in place of an entry point */
    CLI_LIST(lw_spec) specs;
    CLI_LIST(uint32_t) spec_bytes; /* the size of each */
    CLI_LIST(cli_binding) bindings;
    cli_resource *push;
    uint32_t subgroup_size; /* 0: the device's choice; also CLI_SUBGROUP_MIN or _MAX */
    bool full_subgroups, varying_subgroups;
    bool runs;                       /* some step runs it */
    const lw_reflection *reflection; /* see cli_pipeline_reflect */
} cli_pipeline;

typedef enum cli_relation { CLI_EQ, CLI_NE, CLI_LT, CLI_LE, CLI_GT, CLI_GE } cli_relation;

typedef struct cli_margin {
    double amount;
    bool percent;
} cli_margin;

typedef enum cli_step_kind {
    CLI_STEP_RUN,
    CLI_STEP_COPY,   /* `resource` to `other` */
    CLI_STEP_REPEAT, /* the `length` steps that follow, `times` times */
    CLI_STEP_EXPECT_VALUES,
    CLI_STEP_EXPECT_PIXELS,
    CLI_STEP_EXPECT_SAME,
    CLI_STEP_EXPECT_RMSE,
    CLI_STEP_EXPECT_HISTOGRAM,
} cli_step_kind;

typedef struct cli_step {
    cli_step_kind kind;
    uint32_t line; /* in the script; 0 for flags */
    const cli_pipeline *pipeline;
    uint32_t groups[3];
    uint32_t times, length;
    cli_resource *resource, *other;
    uint64_t offset;
    uint32_t rectangle[4]; /* x, y, width, height */
    cli_relation relation;
    CLI_LIST(uint64_t) values; /* the bits of each field in turn; or channels from 0 to 255 */
    CLI_LIST(cli_margin) margins;
} cli_step;

/* Eight bytes of `holder` that receive the address of `target` on the device that runs the job. */
typedef struct cli_pointer {
    cli_resource *holder, *target;
    uint64_t offset;
} cli_pointer;

typedef struct cli_job {
    cli_pool *pool; /* holds all of it */
    const char *path;
    CLI_LIST(const char *) features, extensions; /* that the device must have */
    CLI_LIST(cli_resource *) resources;
    CLI_LIST(cli_pipeline *) pipelines;
    CLI_LIST(cli_pointer) pointers;
    CLI_LIST(cli_step) steps;
} cli_job;

/* --entry, --spec, --target-env. */
extern const cli_flag cli_shader_flags[];
/* --groups, --buffer, --sampler, --push. */
extern const cli_flag cli_input_flags[];
/* --save, --print. */
extern const cli_flag cli_output_flags[];

bool cli_is_script(const char *path);
/* A script, or a shader with the flags in `args`. Bindings may be missing until the job is run. */
cli_status cli_job_load(cli_pool *pool, lw_context *context, const cli_args *args, const char *path,
                        cli_job *out);
/* `text` is as cli_read_text gives it. Files that it names are sought beside `path`. */
cli_status cli_job_from_script(cli_pool *pool, const char *path, const char *text, cli_job *out);
/* Its one pipeline is an entry point or, if `function` is not NULL, that function of the module. */
cli_status cli_job_from_flags(cli_pool *pool, lw_context *context, const cli_args *args, const char *path,
                              const char *function, cli_job *out);

cli_resource *cli_job_add_resource(cli_job *job, const char *name);
cli_pipeline *cli_job_add_pipeline(cli_job *job, const char *name);
void cli_pipeline_specialize(cli_pool *pool, cli_pipeline *pipeline, lw_spec spec, uint32_t bytes);
cli_resource *cli_job_resource_named(const cli_job *job, const char *name);
cli_binding *cli_pipeline_binding(const cli_pipeline *pipeline, uint32_t set, uint32_t binding);
/* By its name, or by a binding's: "N", "SET.N" or the name in the shader. */
cli_status cli_job_find_resource(const cli_job *job, const char *name, cli_resource **out);

/* Fills pipeline->reflection, once. */
cli_status cli_pipeline_reflect(cli_job *job, lw_context *context, cli_pipeline *pipeline);
/* What the shader declares there; NULL if nothing, or if the pipeline has no reflection. */
const lw_binding_info *cli_binding_reflection(const cli_pipeline *pipeline, const cli_binding *binding);
lw_kernel_params cli_pipeline_params(const cli_pipeline *pipeline, const lw_kernel_params *defaults);
cli_status cli_find_binding(const lw_reflection *reflection, const char *name, const lw_binding_info **out);
const char *cli_binding_name(const lw_binding_info *info);
const char *cli_binding_kind_name(lw_binding_kind kind);
bool cli_binds_image(lw_binding_kind kind);
bool cli_binds_texels(lw_binding_kind kind);
bool cli_binds_writable(lw_binding_kind kind);
/* Refuses a pipeline that lacks a binding which its shader uses, or has one of the wrong kind. */
cli_status cli_pipeline_check(const cli_pipeline *pipeline, const lw_reflection *reflection);

/* Marks the resources that running the job may change. */
void cli_job_find_outputs(cli_job *job, lw_context *context);
/* Of all that decides the job's results. Take it before the job runs. */
uint64_t cli_job_hash(const cli_job *job);
/* Carries out --save and --print. Either every file is replaced, or none. */
cli_status cli_job_write_outputs(const cli_job *job, const cli_args *args, FILE *results);
/* Refuses a --save or --print that names nothing, before any time is spent on running. */
cli_status cli_job_check_outputs(const cli_job *job, const cli_args *args);

/* The type and place of value number `index` in a buffer of such elements. */
lw_scalar cli_type_scalar(const cli_type *type, uint64_t index);
uint64_t cli_type_offset(const cli_type *type, uint64_t index);
uint64_t cli_value_count(const cli_resource *resource);
/* The type in which a step holds the value it expects in a field of type `scalar`. */
lw_scalar cli_expected_scalar(const cli_step *step, lw_scalar scalar);
/* Checks one EXPECT against its resources' present content. */
cli_status cli_expect(const cli_step *step);

extern const char *const cli_relation_names[];
/* The values of AmberScript's SAMPLER in the order of Vulkan's numbers. Each list ends with NULL. */
extern const char *const cli_filter_names[], *const cli_address_mode_names[];

#endif
