/* Finding and naming the scalars of a reflected type. */
#ifndef CLI_LAYOUT_H
#define CLI_LAYOUT_H

#include "cli/base/scalar.h"

/* Scalars of one type with no gap between them. `end` may lie past the data. */
typedef struct cli_run {
    lw_scalar scalar;
    uint64_t start, end;
} cli_run;

/* Its size; UINT64_MAX if it ends in a runtime array. */
uint64_t cli_layout_end(const lw_layout *layout);
/* The run that starts with the scalar holding byte `offset`. Padding is one byte of LW_SCALAR_NONE. */
cli_run cli_layout_run(const lw_layout *layout, uint64_t offset);
/* "particles[17].vel.y". `whole` stands in where the path would start with an index. */
const char *cli_layout_path(cli_pool *pool, const lw_layout *layout, uint64_t offset, const char *whole);
/* "vec4<f32>[]". */
const char *cli_layout_name(cli_pool *pool, const lw_layout *layout);

typedef cli_status cli_scalar_fn(void *user, lw_scalar scalar, uint64_t offset);
/* Visits the scalars in the order of their declaration, until a visit fails. */
cli_status cli_layout_visit(const lw_layout *layout, uint64_t offset, cli_scalar_fn *visit, void *user);
/* Fills `data` from values with commas between, one for each scalar. With `on_name`, "@NAME" is handed
 * to it in place of being parsed. */
typedef cli_status cli_name_fn(void *user, const char *name, uint64_t offset);
cli_status cli_layout_parse(cli_pool *pool, const lw_layout *layout, const char *text, uint8_t *data,
                            cli_name_fn *on_name, void *user);

#endif
