/* Runs a shader on the program's own memory, through the C API.
 *
 *     glslangValidator -V --vn scale_spv scale.comp -o scale.h
 *     cc embed.c $(pkg-config --cflags --libs lanewise) */
#include <lanewise.h>
#include <stdio.h>

#include "scale.h"

int main(void)
{
    float values[] = {1, 2, 3, 4}, factor = 2.5F;
    lw_kernel_params shader = {.words = scale_spv, .word_count = sizeof scale_spv / sizeof *scale_spv};
    lw_binding binding = {.binding = 0, .data = values, .size = sizeof values};
    lw_dispatch_params dispatch = {.groups = {1, 1, 1},
                                   .bindings = &binding,
                                   .binding_count = 1,
                                   .push = &factor,
                                   .push_size = sizeof factor};

    lw_context *context = nullptr;
    lw_kernel *kernel = nullptr;
    bool failed = lw_context_create(nullptr, &context) || lw_kernel_create(context, &shader, &kernel) ||
                  lw_dispatch(kernel, &dispatch);
    if (failed)
        fprintf(stderr, "%s\n", lw_last_error());
    else
        printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
    lw_kernel_destroy(&kernel);
    lw_context_destroy(&context);
    return failed;
}
