#include "tests/debug/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

test_module bench_module(uint32_t group_size, const char *body)
{
    char *source;
    ck_assert(asprintf(&source,
                       "#version 450\n"
                       "#extension GL_KHR_memory_scope_semantics : require\n"
                       "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                       "#extension GL_KHR_shader_subgroup_shuffle : require\n"
                       "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                       "#extension GL_EXT_shader_8bit_storage : require\n"
                       "#extension GL_EXT_buffer_reference : require\n"
                       "#extension GL_EXT_null_initializer : require\n"
                       "#extension GL_EXT_debug_printf : require\n"
                       "#define L gl_LocalInvocationIndex\n"
                       "#define G gl_WorkGroupID.x\n"
                       "layout(local_size_x = %u) in;\n"
                       "layout(binding = 0) coherent buffer A { uint a[]; };\n"
                       "layout(binding = 1) coherent buffer B { uint b[]; };\n"
                       "layout(binding = 2) coherent buffer C { uint c[]; };\n"
                       "%s\n",
                       group_size, body) > 0);
    return test_glsl_debug(test_keep(source));
}

static void keep_message(void *user, const lw_message *message)
{
    bench *b = user;
    size_t length = strlen(message->text);
    ck_assert_uint_lt(b->length + length, sizeof b->text);
    memcpy(b->text + b->length, message->text, length + 1);
    b->length += length;

    const lw_finding *found = message->finding;
    ck_assert((message->kind == LW_MESSAGE_FINDING) == (found != nullptr));
    if (!found)
        return;
    ck_assert_uint_lt(b->finding_count, MOST_FINDINGS);
    kept_finding *kept = &b->findings[b->finding_count++];
    *kept = (kept_finding){*found, found->event.frame_count ? found->event.frames[0].line : 0,
                           found->other.frame_count ? found->other.frames[0].line : 0, ""};
    snprintf(kept->object, sizeof kept->object, "%s", found->object ? found->object : "");
}

bench *bench_open(test_module module, lw_kernel_params params, uint32_t threads)
{
    bench *b = test_keep(calloc(1, sizeof *b));
    lw_context_params context = {.threads = threads, .no_cache = true, .on_message = keep_message, .user = b};
    ck_assert_ok(lw_context_create(&context, &b->context));
    params.words = module.words;
    params.word_count = module.word_count;
    ck_assert_ok(lw_kernel_create(b->context, &params, &b->kernel));
    for (uint32_t i = 0; i < BUFFER_COUNT; i++)
        b->bindings[i] = (lw_binding){.binding = i, .data = b->buffers[i], .size = sizeof b->buffers[i]};
    ck_assert_ok(lw_address_create(b->context, b->buffers[1], sizeof b->buffers[1], &b->address));
    return b;
}

lw_status bench_run(bench *b, uint32_t groups)
{
    b->finding_count = 0;
    b->text[b->length = 0] = 0;
    lw_status status = lw_dispatch(b->kernel, &(lw_dispatch_params){.groups = {groups, 1, 1},
                                                                    .bindings = b->bindings,
                                                                    .binding_count = BUFFER_COUNT,
                                                                    .push = &b->address,
                                                                    .push_size = sizeof b->address,
                                                                    .trace = &b->filter,
                                                                    .report = &b->report});
    ck_assert_uint_eq(b->report.findings, b->finding_count);
    return status;
}

void bench_close(bench *b)
{
    lw_address_destroy(b->context, b->address);
    lw_kernel_destroy(&b->kernel);
    lw_context_destroy(&b->context);
}
