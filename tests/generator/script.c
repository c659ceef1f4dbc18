/* A program as a script that `lanewise run` takes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tests/generator/buffers.h"
#include "tests/generator/print.h"
#include "tests/generator/search.h"

static void print_data(FILE *out, const char *name, const memory *m, const number *cells)
{
    size_t size = buffer_size(m), unit = size % 4 ? 1 : 4;
    uint8_t *bytes = allocate(size, 1);
    pack_buffer(m, cells, bytes);
    fprintf(out, "BUFFER %s%u DATA_TYPE uint%zu DATA", name, m->id, 8 * unit);
    for (size_t offset = 0; offset < size; offset += unit) {
        uint32_t bits = 0;
        memcpy(&bits, bytes + offset, unit);
        fprintf(out, "%s%u", offset / unit % 16 ? " " : "\n  ", bits);
    }
    fputs("\nEND\n", out);
    free(bytes);
}

static void print_binding(FILE *out, const memory *m)
{
    for (uint32_t alias = 0; m->reach == REACH_DIRECT && alias <= m->aliased; alias++)
        fprintf(out, "  BIND BUFFER m%u AS %s DESCRIPTOR_SET 0 BINDING %u\n", m->id,
                m->uniform ? "uniform" : "storage", m->id + alias * MAX_MEMORIES);
    if (m->reach == REACH_DESCRIPTORS)
        fprintf(out,
                "  BIND BUFFER_ARRAY m%u m%u AS storage DESCRIPTOR_SET 0 BINDING %u "
                "DESCRIPTOR_OFFSET 0 %zu DESCRIPTOR_RANGE %zu %zu\n",
                m->id, m->id, m->id, part_size(m), part_size(m), buffer_size(m) - part_size(m));
    if (is_image(m))
        fprintf(out, "  # m%u holds the texels of image%u, in rows of %u, which this script does not bind.\n",
                m->id, m->id, m->part);
    if (m->vast)
        fprintf(out, "  # m%u goes on with 6 GiB of zeros, which this script leaves out.\n", m->id);
    if (m->reach == REACH_ADDRESSES)
        fprintf(out, "  # `low` and `high` point to m%u and %zu bytes into it, which a script cannot say.\n",
                m->id, part_size(m));
}

static void print_job(FILE *out, const program *p, const outcome *expected)
{
    usage used;
    find_usage(p, &used);
    const memory *buffers[MAX_MEMORIES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < p->memory_count; i++)
        if (used.memories[i] && p->memories[i].space == SPACE_BUFFER)
            buffers[count++] = &p->memories[i];

    fputs("BUFFER push DATA_TYPE uint32 DATA", out);
    for (uint32_t i = 0; i < PUSH_WORDS; i++)
        fprintf(out, " %u", p->push[i]);
    fputs(" 0 0 0 0 END\n", out);
    for (uint32_t i = 0; i < count; i++) {
        print_data(out, "m", buffers[i], buffers[i]->initial);
        if (!buffers[i]->readonly)
            print_data(out, "expected", buffers[i], expected->cells[buffers[i]->id]);
    }
    fputs("\nPIPELINE compute pipeline\n  ATTACH shader\n  BIND BUFFER push AS push_constant\n", out);
    for (uint32_t i = 0; i < count; i++)
        print_binding(out, buffers[i]);
    fprintf(out, "END\n\nRUN pipeline %u %u %u\n", p->groups[0], p->groups[1], p->groups[2]);
    for (uint32_t i = 0; i < count; i++)
        if (!buffers[i]->readonly)
            fprintf(out, "EXPECT m%u EQ_BUFFER expected%u\n", buffers[i]->id, buffers[i]->id);
}

static void print_command(FILE *out, const program *p, const setting *how)
{
    fprintf(out, "#!amber\n# Generated from seed %" PRIu64 ". Run it with:\n#   ", p->seed);
    if (how->cpu)
        fprintf(out, "LANEWISE_CPU=%s ", how->cpu);
    fprintf(out, "lanewise %s %" PRIu64 ".amber%s", how->check ? "check" : "run", p->seed,
            how->plain ? " --plain" : "");
    if (how->gang_width)
        fprintf(out, " --gang-width %u", how->gang_width);
    if (p->subgroup_size)
        fprintf(out, " --subgroup-size %u", p->subgroup_size);
    if (how->threads)
        fprintf(out, " --threads %u", how->threads);
    if (how->some_passes)
        fprintf(out, "\n# It fails with these optional passes alone: %s",
                *how->passes ? how->passes : "none");
    if (p->base_group[0] || p->base_group[1] || p->base_group[2])
        fprintf(out, "\n# The expected values hold for the base group %u, %u, %u, which a script cannot set.",
                p->base_group[0], p->base_group[1], p->base_group[2]);
    fputs("\n\n", out);
}

static void print_shader(FILE *out, const program *p)
{
    char *glsl = print_glsl(p), *assembly = p->optimized ? module_text(p) : nullptr;
    if (assembly) {
        fputs("# The shader is the optimizer's output for this:\n", out);
        for (char *rest = glsl, *line; (line = strsep(&rest, "\n")) && *line;)
            fprintf(out, "#   %s\n", line);
    }
    fprintf(out, "SHADER compute shader %s TARGET_ENV spv1.5\n%sEND\n\n", assembly ? "SPIRV-ASM" : "GLSL",
            assembly ? assembly : glsl);
    free(assembly);
    free(glsl);
}

void write_script(FILE *out, const program *p, const setting *how)
{
    outcome expected = interpret(p);
    print_command(out, p, how);
    print_shader(out, p);
    print_job(out, p, &expected);
    outcome_release(&expected);
}
