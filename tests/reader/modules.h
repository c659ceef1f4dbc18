/* Builds small modules from assembly, and reads or runs them. */
#ifndef LW_TEST_MODULES_H
#define LW_TEST_MODULES_H

#include "frontend/frontend.h"
#include "tests/support/kernels.h"

/* What a test adds to a module with 64 invocations to a workgroup. Any member may be NULL.
 *
 * The module has the types %void, %bool, %u32 and %f32 and the constants %c0 to %c4. `%data` is a block of
 * `%item` at binding 0, with `%item_ptr` for its elements. The code starts with `%id`, the global id. */
typedef struct module_parts {
    const char *capabilities, *modes, *decorations, *declarations;
    const char *code;      /* of main, which gets an OpReturn after it */
    const char *functions; /* after main */
    unsigned item_bits;    /* %item is an unsigned integer; 0 means 32 */
} module_parts;

test_module module_of(module_parts parts);
test_module module_file(const char *path);

/* Text that lives until the test ends. */
lw_text new_text(void);

typedef struct reading {
    lw_status status;
    const char *message;
    lw_program program;
} reading;

/* Reads and verifies, for x86-64-v3 unless a target is given. */
reading read_module(test_module module, lw_kernel_params params, const lw_target *target);

/* Runs with the memory at binding 0. */
void run_module(test_module module, lw_kernel_params params, uint32_t groups, void *data, size_t size);

uint32_t next_random(uint64_t *state);

#endif
