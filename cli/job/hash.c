/* A job's hash covers what decides its results: not names, paths or expectations. Recordings hold it, so a
 * change here needs a new version of their format. */
#include "cli/job/job.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void add_bytes(uint64_t *hash, const void *bytes, size_t size)
{
    *hash = XXH3_64bits_withSeed(bytes, size, *hash);
}

#define ADD(hash, ...) add_bytes(hash, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

static uint64_t number_of(const cli_resource *resource)
{
    return resource ? resource->index + 1 : 0;
}

static void add_descriptor(uint64_t *hash, const cli_descriptor *descriptor)
{
    const lw_sampler *sampler = &descriptor->sampler;
    ADD(hash, number_of(descriptor->resource), descriptor->offset, descriptor->size, descriptor->base_level,
        sampler->mag_filter, sampler->min_filter, sampler->mipmap_mode, sampler->address_mode[0],
        sampler->address_mode[1], sampler->address_mode[2], sampler->border_color, sampler->compare_op,
        sampler->compare, sampler->unnormalized);
    add_bytes(hash, (float[]){sampler->min_lod, sampler->max_lod}, 2 * sizeof(float));
}

static void add_pipeline(uint64_t *hash, const cli_pipeline *pipeline)
{
    const char *entry = pipeline->entry ? pipeline->entry : "";
    add_bytes(hash, entry, strlen(entry));
    ADD(hash, pipeline->shader->hash, number_of(pipeline->push), pipeline->subgroup_size);
    /* Sums, since the order in which these were given does not matter. */
    uint64_t sum = 0;
    CLI_EACH (spec, pipeline->specs)
        sum += XXH3_64bits_withSeed(&spec->bits, sizeof spec->bits, spec->id);
    CLI_EACH (binding, pipeline->bindings) {
        uint64_t part = 0;
        ADD(&part, binding->set, binding->binding, binding->kind);
        CLI_EACH (descriptor, binding->descriptors)
            add_descriptor(&part, descriptor);
        sum += part;
    }
    ADD(hash, sum);
}

uint64_t cli_job_hash(const cli_job *job)
{
    uint64_t hash = 0;
    CLI_EACH (each, job->resources) {
        const cli_resource *resource = *each;
        ADD(&hash, resource->format ? resource->format->format : 0, resource->extent[0], resource->extent[1],
            resource->extent[2], resource->layers, resource->levels);
        add_bytes(&hash, resource->array.data, resource->array.size);
    }
    CLI_EACH (pipeline, job->pipelines)
        add_pipeline(&hash, *pipeline);
    CLI_EACH (pointer, job->pointers)
        ADD(&hash, pointer->holder->index, pointer->target->index, pointer->offset);
    CLI_EACH (step, job->steps) {
        if (step->kind == CLI_STEP_RUN)
            ADD(&hash, step->kind, step->pipeline->index, step->groups[0], step->groups[1], step->groups[2]);
        else if (step->kind == CLI_STEP_COPY)
            ADD(&hash, step->kind, step->resource->index, step->other->index);
        else if (step->kind == CLI_STEP_REPEAT)
            ADD(&hash, step->kind, step->times, step->length);
    }
    return hash;
}
