/* SAMPLER. */
#include "cli/amber/parser.h"

#include <math.h>
#include <string.h>

static cli_status read_lod(amber_parser *p, float *out)
{
    double value;
    CLI_TRY(amber_real(p, &value));
    *out = (float)value;
    return isfinite(*out) ? CLI_OK : amber_unexpected(p, "a finite number");
}

static cli_status read_sampler_attribute(amber_parser *p, lw_sampler *state)
{
    static const char *const address_modes[] = {"ADDRESS_MODE_U", "ADDRESS_MODE_V", "ADDRESS_MODE_W",
                                                nullptr};
    static const char *const colors[] = {"float_transparent_black",
                                         "int_transparent_black",
                                         "float_opaque_black",
                                         "int_opaque_black",
                                         "float_opaque_white",
                                         "int_opaque_white",
                                         nullptr};
    static const char *const comparisons[] = {
        "never",  "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal",
        "always", nullptr};
    const char *word = amber_word(p);
    int axis = cli_index_of(address_modes, word);
    if (axis >= 0)
        return amber_choice(p, cli_address_mode_names, &state->address_mode[axis]);
    if (strcmp(word, "MAG_FILTER") == 0)
        return amber_choice(p, cli_filter_names, &state->mag_filter);
    if (strcmp(word, "MIN_FILTER") == 0)
        return amber_choice(p, cli_filter_names, &state->min_filter);
    if (strcmp(word, "MIPMAP_MODE") == 0)
        return amber_choice(p, cli_filter_names, &state->mipmap_mode);
    if (strcmp(word, "BORDER_COLOR") == 0)
        return amber_choice(p, colors, &state->border_color);
    if (strcmp(word, "COMPARE") == 0)
        return amber_switch(p, &state->compare);
    if (strcmp(word, "COMPARE_OP") == 0)
        return amber_choice(p, comparisons, &state->compare_op);
    if (strcmp(word, "MIN_LOD") == 0)
        return read_lod(p, &state->min_lod);
    if (strcmp(word, "MAX_LOD") == 0)
        return read_lod(p, &state->max_lod);
    state->unnormalized = strcmp(word, "UNNORMALIZED_COORDS") == 0;
    return state->unnormalized || strcmp(word, "NORMALIZED_COORDS") == 0
               ? CLI_OK
               : amber_unexpected(p, "a sampler's attribute");
}

cli_status amber_parse_sampler(amber_parser *p)
{
    amber_sampler made = {.state.max_lod = 1};
    CLI_TRY(amber_name(p, &made.name));
    while (!amber_at_end(p))
        CLI_TRY(read_sampler_attribute(p, &made.state));
    if (made.state.unnormalized)
        made.state.min_lod = made.state.max_lod = 0;
    if (made.state.max_lod < made.state.min_lod)
        return CLI_REFUSE("MAX_LOD is less than MIN_LOD");
    *CLI_APPEND(p->pool, p->samplers) = made;
    return CLI_OK;
}

cli_status amber_sampler_state(amber_parser *p, lw_sampler *out)
{
    amber_word(p);
    CLI_EACH (sampler, p->samplers) {
        if (strcmp(sampler->name, p->word) == 0) {
            *out = sampler->state;
            return CLI_OK;
        }
    }
    return CLI_REFUSE("there is no SAMPLER '%s'", p->word);
}
