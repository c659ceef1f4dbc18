/* Modules from text. */
#include "tests/support/test.h"

#include <shaderc/shaderc.h>
#include <stdlib.h>
#include <string.h>

typedef shaderc_compilation_result_t translate_fn(shaderc_compiler_t compiler, const char *text,
                                                  shaderc_compile_options_t options);

static test_module translate(translate_fn *how, const char *text)
{
    /* Kept, because glslang rebuilds its tables of built-in functions after its last compiler is gone. */
    static shaderc_compiler_t compiler;
    if (!compiler)
        compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_3);
    shaderc_compilation_result_t result = how(compiler, text, options);
    ck_assert_msg(shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success,
                  "%.1500s", shaderc_result_get_error_message(result));
    size_t size = shaderc_result_get_length(result);
    test_module module = {memcpy(test_keep(malloc(size)), shaderc_result_get_bytes(result), size),
                          size / sizeof(uint32_t)};
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    return module;
}

static shaderc_compilation_result_t compile(shaderc_compiler_t compiler, const char *text,
                                            shaderc_compile_options_t options)
{
    return shaderc_compile_into_spv(compiler, text, strlen(text), shaderc_compute_shader, "test.comp", "main",
                                    options);
}

static shaderc_compilation_result_t compile_with_lines(shaderc_compiler_t compiler, const char *text,
                                                       shaderc_compile_options_t options)
{
    shaderc_compile_options_set_generate_debug_info(options);
    return compile(compiler, text, options);
}

static shaderc_compilation_result_t assemble(shaderc_compiler_t compiler, const char *text,
                                             shaderc_compile_options_t options)
{
    return shaderc_assemble_into_spv(compiler, text, strlen(text), options);
}

test_module test_glsl(const char *source)
{
    return translate(compile, source);
}

test_module test_glsl_debug(const char *source)
{
    return translate(compile_with_lines, source);
}

test_module test_assembly(const char *text)
{
    return translate(assemble, text);
}
