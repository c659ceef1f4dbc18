/* The reader of AmberScript's compute part, as Google's amber defines it, and its tokens. */
#ifndef CLI_AMBER_PARSER_H
#define CLI_AMBER_PARSER_H

#include "cli/job/job.h"

typedef struct amber_cursor {
    const char *next;
    uint32_t line;
} amber_cursor;

typedef struct amber_struct {
    cli_type std430, std140;
    bool fits_std140;
} amber_struct;

typedef struct amber_sampler {
    const char *name;
    lw_sampler state;
} amber_sampler;

typedef struct amber_parser {
    cli_job *job;
    cli_pool *pool;
    amber_cursor at;
    char word[4096];        /* the last one read */
    uint32_t minor_version; /* of SPIR-V, for shaders with no TARGET_ENV */
    CLI_LIST(cli_shader *) shaders;
    CLI_LIST(cli_text_file) files;
    CLI_LIST(amber_struct) structs;
    CLI_LIST(amber_sampler) samplers;
} amber_parser;

/* ---- Tokens. A statement is a line, unless a backslash continues it. ---- */

/* The statement's next word, or "" at its end. Valid until the next is read. */
const char *amber_word(amber_parser *p);
bool amber_at_end(amber_parser *p);
bool amber_at_number(amber_parser *p);
/* Moves to the next word, on whatever line. False at the end of the text. */
bool amber_skip_lines(amber_parser *p);
/* Takes the next word if it is `keyword`. */
bool amber_accept(amber_parser *p, const char *keyword);
cli_status amber_expect(amber_parser *p, const char *keyword);
/* Refuses the word that was just read. */
cli_status amber_unexpected(const amber_parser *p, const char *wanted);
cli_status amber_end(amber_parser *p);
/* Moves to a block's next statement, or past its END. */
cli_status amber_block_continues(amber_parser *p, bool *more);
/* The lines after this one, up to a line that starts with END. */
cli_status amber_text_block(amber_parser *p, const char **out);
cli_status amber_name(amber_parser *p, const char **out);
cli_status amber_u64(amber_parser *p, uint64_t *out);
cli_status amber_u32(amber_parser *p, uint32_t min, uint32_t max, uint32_t *out);
cli_status amber_real(amber_parser *p, double *out);
/* The index of the next word in a list that ends with NULL. */
cli_status amber_choice(amber_parser *p, const char *const *words, uint8_t *out);
cli_status amber_switch(amber_parser *p, bool *out);

/* ---- Statements, each entered after its keyword ---- */

cli_status amber_parse_struct(amber_parser *p);
cli_status amber_parse_buffer(amber_parser *p); /* and IMAGE */
cli_status amber_parse_sampler(amber_parser *p);
cli_status amber_parse_pipeline(amber_parser *p);
cli_status amber_parse_derived_pipeline(amber_parser *p);
cli_status amber_parse_run(amber_parser *p);
cli_status amber_parse_copy(amber_parser *p);
cli_status amber_parse_expect(amber_parser *p);
cli_status amber_parse_repeat(amber_parser *p);

/* ---- Names ---- */

/* A scalar, vector, matrix, struct or image format; `format` may be NULL, and is set where one fits. */
cli_status amber_find_type(amber_parser *p, const char *name, bool std140, cli_type *out,
                           const lw_format_info **format);
/* These read the name. */
cli_status amber_resource(amber_parser *p, cli_resource **out);
cli_status amber_pipeline(amber_parser *p, cli_pipeline **out);
cli_status amber_shader(amber_parser *p, const cli_shader **out);
cli_status amber_sampler_state(amber_parser *p, lw_sampler *out);

#endif
