/* Gives a shader a C function. Each active invocation calls it, from any thread.
 *
 *     spirv-as --target-env spv1.3 host_function.spvasm -o host_function.spv
 *     cc host_function.c $(pkg-config --cflags --libs lanewise) -lm && ./a.out host_function.spv */
#include <lanewise.h>
#include <math.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static uint32_t words[4096];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : nullptr;
    if (!file) {
        fputs("usage: host_function host_function.spv\n", stderr);
        return 2;
    }
    size_t count = fread(words, sizeof *words, sizeof words / sizeof *words, file);
    fclose(file);

    float values[] = {1, 8, 27, -64};
    lw_import import = {"cube_root", (void (*)(void))cbrtf};
    lw_kernel_params shader = {.words = words, .word_count = count, .imports = &import, .import_count = 1};
    lw_binding binding = {.binding = 0, .data = values, .size = sizeof values};
    lw_dispatch_params dispatch = {.groups = {1, 1, 1}, .bindings = &binding, .binding_count = 1};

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
