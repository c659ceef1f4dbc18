/* Runs the module that is given on standard input, and prints what it leaves in four words. */
#include <lanewise.h>

#include <stdio.h>

int main(void)
{
    static uint32_t words[4096];
    lw_kernel_params params = {.words = words, .word_count = fread(words, sizeof *words, 4096, stdin)};
    uint32_t data[4] = {0};
    lw_binding binding = {.data = data, .size = sizeof data};
    lw_dispatch_params job = {.groups = {4, 1, 1}, .bindings = &binding, .binding_count = 1};
    lw_context *context = NULL;
    lw_kernel *kernel = NULL;
    if (lw_context_create(NULL, &context) || lw_kernel_create(context, &params, &kernel) ||
        lw_dispatch(kernel, &job))
        puts(lw_last_error());
    else
        printf("%u %u %u %u\n", data[0], data[1], data[2], data[3]);
    lw_kernel_destroy(&kernel);
    lw_context_destroy(&context);
    return 0;
}
