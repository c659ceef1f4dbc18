/* Follows source locations through OpLine, NonSemantic.Shader.DebugInfo and rust-gpu's own instructions. */
#include "frontend/spirv/reader.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

enum { RUST_SET_LOCATION, RUST_CLEAR_LOCATION, RUST_PUSH_FRAME, RUST_POP_FRAME };
/* From the registry of generators. */
enum { GENERATOR_GLSLANG = 8, GENERATOR_SHADERC = 13, GENERATOR_RSPIRV = 15, GENERATOR_RUST_GPU = 27 };

static spv_set set_of(spv_reader *r)
{
    bool is_extended = r->in.op == SpvOpExtInst || r->in.op == SpvNewOpExtInstWithForwardRefsKHR;
    return is_extended ? spv_lookup(r, spv_word(r, 3))->set : SPV_SET_UNKNOWN;
}

static bool is_debug_info(spv_reader *r, uint32_t number)
{
    return set_of(r) == SPV_SET_DEBUG && spv_word(r, 4) == number;
}

bool spv_is_line(spv_reader *r)
{
    return r->in.op == SpvOpLine || r->in.op == SpvOpNoLine ||
           is_debug_info(r, NonSemanticShaderDebugInfo100DebugLine) ||
           is_debug_info(r, NonSemanticShaderDebugInfo100DebugNoLine);
}

bool spv_is_debug(spv_reader *r)
{
    spv_set set = set_of(r);
    return r->in.op == SpvOpLine || r->in.op == SpvOpNoLine || set == SPV_SET_DEBUG ||
           set == SPV_SET_IGNORED || (set == SPV_SET_RUST && spv_word(r, 4) <= RUST_POP_FRAME);
}

/* ---- Source text ---- */

static bool visit_next(spv_reader *r)
{
    uint32_t next = r->in.at + r->in.count;
    if (next < r->word_count)
        spv_visit(r, next);
    return next < r->word_count;
}

/* For SPIR-V 1.0, glslang puts a note of its options before the text. */
static const char *without_preamble(const char *text)
{
    static const char start[] = "// OpModuleProcessed", end[] = "#line 1\n";
    const char *found = strncmp(text, start, strlen(start)) == 0 ? strstr(text, end) : nullptr;
    return found ? found + strlen(end) : text;
}

static const char *source_of_file(spv_reader *r, uint32_t file)
{
    spv_id *entry = spv_lookup(r, file);
    if (entry->source || !entry->source_at)
        return entry->source;
    spv_instr outer = spv_visit(r, entry->source_at);
    lw_text text = {.arena = r->keep};
    lw_append(&text, "%s", spv_string(r, 4, nullptr));
    while (visit_next(r) && r->in.op == SpvOpSourceContinued)
        lw_append(&text, "%s", spv_string(r, 1, nullptr));
    r->in = outer;
    return entry->source = without_preamble(text.chars);
}

/* Sets the file and text of `loc` from a DebugSource. */
static void use_debug_source(spv_reader *r, uint32_t id, lw_loc *loc)
{
    spv_id *entry = spv_lookup(r, id);
    spv_instr outer = spv_visit(r, entry->at);
    if (!is_debug_info(r, NonSemanticShaderDebugInfo100DebugSource)) {
        r->in = outer;
        return;
    }
    loc->frame.file = spv_text_of(r, spv_word(r, SPV_EXTENDED));
    if (!entry->source && r->in.count > SPV_EXTENDED + 1) {
        lw_text text = {.arena = r->keep};
        lw_append(&text, "%s", spv_text_of(r, spv_word(r, SPV_EXTENDED + 1)));
        while (visit_next(r) && is_debug_info(r, NonSemanticShaderDebugInfo100DebugSourceContinued))
            lw_append(&text, "%s", spv_text_of(r, spv_word(r, SPV_EXTENDED)));
        entry->source = without_preamble(text.chars);
    } else if (!entry->source) {
        entry->source = source_of_file(r, spv_word(r, SPV_EXTENDED));
    }
    loc->source = entry->source;
    r->in = outer;
}

/* ---- Positions ---- */

static uint32_t number_operand(spv_reader *r, uint32_t k)
{
    return (uint32_t)spv_constant(r, SPV_EXTENDED + k);
}

static void clear_position(lw_loc *loc)
{
    loc->frame = (lw_frame){.function = loc->frame.function};
    loc->source = nullptr;
}

static void use_file(spv_reader *r, uint32_t file)
{
    clear_position(&r->where);
    r->where.frame.file = spv_text_of(r, file);
    r->where.source = source_of_file(r, file);
}

static void follow_line(spv_reader *r)
{
    bool from_zero = r->generator == GENERATOR_RSPIRV || r->generator == GENERATOR_RUST_GPU;
    use_file(r, spv_word(r, 1));
    r->where.frame.line = spv_word(r, 2);
    r->where.frame.column = spv_word(r, 3) + from_zero;
}

static void follow_debug_line(spv_reader *r)
{
    lw_frame *frame = &r->where.frame;
    clear_position(&r->where);
    use_debug_source(r, spv_word(r, SPV_EXTENDED), &r->where);
    frame->line = number_operand(r, 1);
    frame->end_line = number_operand(r, 2);
    frame->column = number_operand(r, 3);
    uint32_t last = number_operand(r, 4);
    bool is_range = frame->column && (frame->end_line > frame->line || last > frame->column);
    frame->end_column = is_range ? last + 1 : 0;
}

/* ---- Frames ---- */

/* Sets the function of `loc`, and its file if asked, from a lexical scope. */
static void use_scope(spv_reader *r, uint32_t scope, lw_loc *loc, bool with_file)
{
    spv_instr outer = spv_visit(r, spv_lookup(r, scope)->at);
    for (; is_debug_info(r, NonSemanticShaderDebugInfo100DebugLexicalBlock); with_file = false) {
        if (with_file)
            use_debug_source(r, spv_word(r, SPV_EXTENDED), loc);
        spv_spend(r, 1);
        spv_visit(r, spv_lookup(r, spv_word(r, SPV_EXTENDED + 3))->at);
    }
    if (is_debug_info(r, NonSemanticShaderDebugInfo100DebugFunction)) {
        loc->frame.function = spv_without_signature(r, spv_text_of(r, spv_word(r, SPV_EXTENDED)));
        if (with_file)
            use_debug_source(r, spv_word(r, SPV_EXTENDED + 2), loc);
    }
    r->in = outer;
}

static lw_loc function_start(spv_reader *r)
{
    return (lw_loc){.frame.function = spv_function_name(r, r->call->function),
                    .caller = r->call->site,
                    .words = r->words,
                    .word_count = r->word_count};
}

static void follow_scope(spv_reader *r)
{
    spv_instr outer = r->in;
    use_scope(r, spv_word(r, SPV_EXTENDED), &r->where, false);
    const lw_loc **link = &r->where.caller;
    for (uint32_t next = SPV_EXTENDED + 1; next < r->in.count; next = SPV_EXTENDED + 2) {
        spv_visit(r, spv_lookup(r, spv_word(r, next))->at);
        spv_spend(r, 8);
        if (!is_debug_info(r, NonSemanticShaderDebugInfo100DebugInlinedAt))
            break;
        lw_loc *site = LW_NEW(r->keep, lw_loc, 1);
        *site = function_start(r);
        site->word = r->in.at;
        site->frame.line = number_operand(r, 0);
        use_scope(r, spv_word(r, SPV_EXTENDED + 1), site, true);
        *link = site;
        link = &site->caller;
    }
    *link = r->call->site;
    r->in = outer;
}

static void follow_debug_info(spv_reader *r)
{
    switch (spv_word(r, 4)) {
    case NonSemanticShaderDebugInfo100DebugLine:
        follow_debug_line(r);
        break;
    case NonSemanticShaderDebugInfo100DebugNoLine:
        clear_position(&r->where);
        break;
    case NonSemanticShaderDebugInfo100DebugScope:
        follow_scope(r);
        break;
    case NonSemanticShaderDebugInfo100DebugNoScope:
        r->where.frame.function = spv_function_name(r, r->call->function);
        r->where.caller = r->call->site;
        break;
    default:
        break;
    }
}

static void follow_rust(spv_reader *r)
{
    lw_loc *where = &r->where;
    switch (spv_word(r, 4)) {
    case RUST_SET_LOCATION:
        use_file(r, spv_word(r, SPV_EXTENDED));
        where->frame.line = number_operand(r, 1);
        where->frame.end_line = number_operand(r, 2);
        where->frame.column = number_operand(r, 3) + 1;
        where->frame.end_column = number_operand(r, 4) + 1;
        break;
    case RUST_CLEAR_LOCATION:
        clear_position(where);
        break;
    case RUST_PUSH_FRAME:
        spv_locate(r);
        where->caller = r->b->loc;
        where->frame.function = spv_text_of(r, spv_word(r, SPV_EXTENDED));
        clear_position(where);
        break;
    default:
        if (where->caller != r->call->site)
            *where = *where->caller;
        break;
    }
}

bool spv_follow_location(spv_reader *r)
{
    if (!spv_is_debug(r))
        return false;
    spv_spend(r, 1);
    if (r->in.op == SpvOpLine)
        follow_line(r);
    else if (r->in.op == SpvOpNoLine)
        clear_position(&r->where);
    else if (set_of(r) == SPV_SET_DEBUG)
        follow_debug_info(r);
    else if (set_of(r) == SPV_SET_RUST)
        follow_rust(r);
    return true;
}

void spv_reset_location(spv_reader *r, uint32_t line_at)
{
    r->where = function_start(r);
    /* A line ends with its block, but glslang does not repeat it for the next block on the same line. */
    if (line_at && (r->generator == GENERATOR_GLSLANG || r->generator == GENERATOR_SHADERC)) {
        spv_visit(r, line_at);
        spv_follow_location(r);
    }
}

void spv_locate(spv_reader *r)
{
    r->where.word = r->in.at;
    r->b->loc = lw_copy(r->keep, &r->where, sizeof r->where);
}

const lw_loc *spv_first_use(spv_reader *r)
{
    bool declares = r->in.op == SpvOpVariable || r->in.op == SpvNewOpUntypedVariableKHR;
    uint32_t id = declares && r->in.at + 2 < r->word_count ? r->in.words[2] : 0;
    const spv_variable *variable = id < r->id_count && r->ids[id] ? r->ids[id]->variable : nullptr;
    if (!variable || !variable->line_at)
        return nullptr;
    spv_instr declaration = spv_visit(r, variable->line_at);
    r->where = (lw_loc){0};
    spv_follow_location(r);
    r->in = declaration;
    return r->where.frame.line ? &r->where : nullptr;
}
