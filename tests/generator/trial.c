#include "tests/generator/trial.h"

#include <shaderc/shaderc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lanewise.h"
#include "tests/generator/buffers.h"
#include "tests/generator/images.h"
#include "tests/generator/print.h"

enum { CPU_SECONDS = 20, IMPATIENT_SECONDS = 1, WALL_SECONDS = 600, BUFFER_ALIGNMENT = 16 };

static shaderc_compilation_result_t translate(const program *p, bool optimized, bool as_text)
{
    /* Kept, because glslang rebuilds its tables of built-in functions after its last compiler is gone. */
    static shaderc_compiler_t compiler;
    if (!compiler)
        compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    char *glsl = print_glsl(p);
    if (optimized)
        shaderc_compile_options_set_optimization_level(options, shaderc_optimization_level_performance);
    shaderc_compilation_result_t result =
        (as_text ? shaderc_compile_into_spv_assembly : shaderc_compile_into_spv)(
            compiler, glsl, strlen(glsl), shaderc_compute_shader, "generated.comp", "main", options);
    free(glsl);
    shaderc_compile_options_release(options);
    return result;
}

static void *take_bytes(shaderc_compilation_result_t result)
{
    size_t size = shaderc_result_get_length(result);
    void *bytes = size ? memcpy(allocate(size + 1, 1), shaderc_result_get_bytes(result), size) : nullptr;
    shaderc_result_release(result);
    return bytes;
}

module build_module(const program *p, report *failure)
{
    shaderc_compilation_result_t result = translate(p, p->optimized, false);
    /* glslang 12 now and then forgets a capability, and its optimizer then refuses the module. */
    if (p->optimized && !shaderc_result_get_length(result)) {
        shaderc_result_release(result);
        result = translate(p, false, false);
    }
    size_t word_count = shaderc_result_get_length(result) / sizeof(uint32_t);
    if (!word_count) {
        failure->verdict = VERDICT_REFUSED;
        snprintf(failure->why, sizeof failure->why, "shaderc: %s", shaderc_result_get_error_message(result));
    }
    return (module){take_bytes(result), word_count};
}

char *module_text(const program *p)
{
    return take_bytes(translate(p, p->optimized, true));
}

static void *map_pages(size_t size, int protection, int sharing)
{
    void *pages = mmap(nullptr, size, protection, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

/* A buffer inside padding, close to a page that faults: the one after it or, by turns, the one before. */
typedef struct fenced {
    uint8_t *first, *data;
    size_t size, room;
} fenced;

static fenced place_vast_buffer(const memory *m)
{
    fenced f = {.size = (size_t)6 << 30};
    f.first = f.data = map_pages(f.size, PROT_READ, MAP_PRIVATE);
    mprotect(f.data, buffer_size(m), PROT_READ | PROT_WRITE);
    pack_buffer(m, m->initial, f.data);
    return f;
}

static fenced place_buffer(const memory *m, bool at_end)
{
    if (m->vast)
        return place_vast_buffer(m);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    fenced f = {.size = buffer_size(m)};
    f.room = (f.size / page + 1) * page;
    f.first = (uint8_t *)map_pages(f.room + 2 * page, PROT_NONE, MAP_PRIVATE) + page;
    mprotect(f.first, f.room, PROT_READ | PROT_WRITE);
    memset(f.first, PADDING_BYTE, f.room);
    f.data = f.first + (at_end ? (f.room - f.size) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT : 0);
    pack_buffer(m, m->initial, f.data);
    if (m->readonly)
        mprotect(f.first, f.room, PROT_READ);
    return f;
}

static bool padding_intact(fenced f)
{
    for (const uint8_t *byte = f.first; byte < f.first + f.room; byte++)
        if ((byte < f.data || byte >= f.data + f.size) && *byte != PADDING_BYTE)
            return false;
    return true;
}

typedef struct trial {
    const program *program;
    const outcome *expected;
    module module;
    const setting *how;
} trial;

typedef struct inputs {
    lw_binding bindings[2 * MAX_MEMORIES];
    uint32_t binding_count;
    lw_descriptor parts[MAX_MEMORIES][2];
    lw_image images[MAX_MEMORIES];
    struct {
        uint32_t words[PUSH_WORDS];
        uint64_t addresses[2];
    } push;
} inputs;

static void bind_buffer(lw_context *context, const memory *m, fenced buffer, inputs *in)
{
    if (is_image(m)) {
        in->images[m->id] = image_of(m, buffer.data);
        in->bindings[in->binding_count++] =
            (lw_binding){.binding = m->id, .image = &in->images[m->id], .sampler = sampler_of(m)};
        return;
    }
    lw_descriptor *parts = in->parts[m->id];
    parts[0] =
        (lw_descriptor){.data = buffer.data, .size = m->reach == REACH_DIRECT ? buffer.size : part_size(m)};
    parts[1] = (lw_descriptor){.data = buffer.data + parts[0].size, .size = buffer.size - parts[0].size};
    for (uint32_t i = 0; i < 2 && m->reach == REACH_ADDRESSES; i++)
        if (lw_address_create(context, parts[i].data, parts[i].size, &in->push.addresses[i]) != LW_OK)
            abort();
    for (uint32_t alias = 0; alias <= m->aliased; alias++)
        in->bindings[in->binding_count++] = (lw_binding){.binding = m->id + alias * MAX_MEMORIES,
                                                         .array = parts,
                                                         .count = m->reach == REACH_DIRECT ? 1 : 2};
}

static verdict dispatch_and_compare(const trial *t, lw_context *context, lw_kernel *kernel, report *out)
{
    const program *p = t->program;
    fenced buffers[MAX_MEMORIES] = {0};
    inputs in = {0};
    memcpy(in.push.words, p->push, sizeof p->push);
    for (uint32_t i = 0; i < p->memory_count; i++) {
        if (p->memories[i].space != SPACE_BUFFER)
            continue;
        buffers[i] = place_buffer(&p->memories[i], (p->seed + i) % 4 != 0);
        bind_buffer(context, &p->memories[i], buffers[i], &in);
    }
    lw_dispatch_params params = {.bindings = in.bindings,
                                 .binding_count = in.binding_count,
                                 .push = &in.push,
                                 .push_size = sizeof in.push};
    memcpy(params.groups, p->groups, sizeof params.groups);
    memcpy(params.base_group, p->base_group, sizeof params.base_group);
    lw_dispatch_report told = {0};
    params.report = &told;
    if (lw_dispatch(kernel, &params) != LW_OK)
        return VERDICT_REFUSED;
    if (p->portable && told.findings)
        return VERDICT_WRONG;
    if (p->portable && told.out_of_bounds) {
        snprintf(out->why, sizeof out->why, "an access out of bounds was reported, but none is");
        return VERDICT_WRONG;
    }
    /* The digests come first among the buffers, and say least about what went wrong. */
    for (uint32_t i = p->memory_count; i-- > 0;) {
        if (!buffers[i].data)
            continue;
        if (!buffer_holds(&p->memories[i], t->expected->cells[i], buffers[i].data, out->why, sizeof out->why))
            return VERDICT_WRONG;
        if (!padding_intact(buffers[i])) {
            snprintf(out->why, sizeof out->why, "memory beside m%u was written", i);
            return VERDICT_WRONG;
        }
    }
    return VERDICT_RIGHT;
}

static void note_finding(void *user, const lw_message *message)
{
    report *out = user;
    snprintf(out->why, sizeof out->why, "the checker says: %s", message->text);
}

static void compile_and_run(const trial *t, report *out)
{
    const setting *how = t->how;
    lw_context_params machine = {
        .threads = how->threads, .cpu = how->cpu, .no_cache = true, .on_message = note_finding, .user = out};
    lw_kernel_params params = {
        .words = t->module.words,
        .word_count = t->module.word_count,
        .subgroup_size = t->program->subgroup_size,
        .gang_width = how->gang_width,
        .plain = how->plain,
        .check = how->check,
        .passes = how->some_passes ? how->passes : nullptr,
    };
    lw_context *context = nullptr;
    lw_kernel *kernel = nullptr;
    out->verdict = VERDICT_REFUSED;
    snprintf(out->why, sizeof out->why, "while compiling");
    if (lw_context_create(&machine, &context) == LW_OK &&
        lw_kernel_create(context, &params, &kernel) == LW_OK) {
        snprintf(out->why, sizeof out->why, "while running");
        out->verdict = dispatch_and_compare(t, context, kernel, out);
    }
    if (out->verdict == VERDICT_REFUSED)
        snprintf(out->why, sizeof out->why, "%s", lw_last_error());
    lw_kernel_destroy(&kernel);
    lw_context_destroy(&context);
}

static report in_child(void (*job)(const trial *, report *), const trial *t)
{
    report *shared = map_pages(sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED);
    fflush(nullptr);
    pid_t child = fork();
    if (child == 0) {
        rlim_t seconds = t->how && t->how->impatient ? IMPATIENT_SECONDS : CPU_SECONDS;
        setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        alarm(WALL_SECONDS);
        job(t, shared);
        /* Not _exit: sanitizers and coverage report at exit. */
        exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        abort();
    report result = *shared;
    munmap(shared, sizeof *shared);
    if (status != 0) {
        int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        size_t used = strlen(result.why);
        result.verdict = signal == SIGXCPU || signal == SIGALRM ? VERDICT_HUNG : VERDICT_CRASHED;
        snprintf(result.why + used, sizeof result.why - used, ": %s",
                 signal ? strsignal(signal) : "the process exited");
    }
    return result;
}

report run_trial(const program *p, const outcome *expected, module m, const setting *how)
{
    return in_child(compile_and_run, &(trial){p, expected, m, how});
}

/* The refusal of an unknown pass ends with the names of the known ones. */
static void ask_for_unknown_pass(const trial *t, report *out)
{
    trial asking = *t;
    asking.how = &(setting){.some_passes = true, .passes = "?"};
    compile_and_run(&asking, out);
}

void list_passes(const program *p, module m, char passes[PASS_LIST_SIZE])
{
    report refusal = in_child(ask_for_unknown_pass, &(trial){.program = p, .module = m});
    const char *last_space = strrchr(refusal.why, ' ');
    snprintf(passes, PASS_LIST_SIZE, "%s", last_space ? last_space + 1 : "");
}
