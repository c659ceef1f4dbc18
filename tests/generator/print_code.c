/* Expressions and statements as GLSL. */
#include <inttypes.h>

#include "tests/generator/operations.h"
#include "tests/generator/printer.h"

static void print_expression(printer *w, const expression *e);

void print_type(printer *w, type t)
{
    static const char *const names[SCALAR_COUNT][2] = {
        {"bool", "bvec"},       {"int8_t", "i8vec"},     {"uint8_t", "u8vec"}, {"int16_t", "i16vec"},
        {"uint16_t", "u16vec"}, {"int", "ivec"},         {"uint", "uvec"},     {"int64_t", "i64vec"},
        {"uint64_t", "u64vec"}, {"float16_t", "f16vec"}, {"float", "vec"},     {"double", "dvec"},
    };
    fputs(names[t.scalar][t.count > 1], w->out);
    if (t.count > 1)
        fprintf(w->out, "%u", t.count);
}

void print_format(printer *w, const char *format, type t, expression *const *operands)
{
    for (const char *c = format; *c; c++) {
        if (*c != '$')
            fputc(*c, w->out);
        else if (*++c == 'T')
            print_type(w, t);
        else
            print_expression(w, operands[*c - '0']);
    }
}

void print_constant(printer *w, type t, const number *components, uint32_t count)
{
    if (same_type(t, ONE(U32))) {
        fprintf(w->out, components->u < 0x10000 ? "%" PRIu64 "u" : "%#" PRIx64 "u", components->u);
        return;
    }
    print_type(w, t);
    for (uint32_t c = 0; c < count; c++) {
        number n = components[c];
        fputs(c ? ", " : "(", w->out);
        if (is_float(t.scalar))
            fprintf(w->out, "%.4f", n.f);
        else if (n.i > -0x10000 && n.i < 0x10000)
            fprintf(w->out, "%" PRId64, n.i);
        else if (scalar_bits(t.scalar) == 64)
            fprintf(w->out, "%#" PRIx64 "ul", n.u);
        else
            fprintf(w->out, "%#xu", (uint32_t)n.u);
    }
    fputc(')', w->out);
}

static void print_builtin(printer *w, const expression *e)
{
    static const char *const names[] = {
        "LocalInvocationID",    "GlobalInvocationID", "WorkGroupID",  "NumWorkGroups", "LocalInvocationIndex",
        "SubgroupInvocationID", "SubgroupID",         "SubgroupSize", "NumSubgroups",
    };
    fprintf(w->out, "gl_%s", names[e->builtin]);
    if (e->builtin <= BUILTIN_GROUP_COUNT)
        fprintf(w->out, ".%c", "xyz"[e->which]);
}

static void print_operands(printer *w, expression *const operands[MAX_OPERANDS])
{
    for (uint32_t i = 0; i < MAX_OPERANDS && operands[i]; i++) {
        fputs(i ? ", " : "(", w->out);
        print_expression(w, operands[i]);
    }
    fputc(')', w->out);
}

static void print_expression(printer *w, const expression *e)
{
    switch (e->kind) {
    case EXPRESSION_CONSTANT:
        print_constant(w, e->type, &e->constant, 1);
        break;
    case EXPRESSION_VARIABLE:
        fprintf(w->out, "v%u", e->variable->id);
        break;
    case EXPRESSION_BUILTIN:
        print_builtin(w, e);
        break;
    case EXPRESSION_PUSH:
        fprintf(w->out, "p%u", e->which);
        break;
    case EXPRESSION_LOAD:
        fprintf(w->out, "m%u", e->memory->id + (e->through_alias ? MAX_MEMORIES : 0));
        print_format(w, e->memory->reach == REACH_DIRECT ? "[$0]" : "(uint($0))", e->type, e->operands);
        if (e->memory->field_count > 1)
            fprintf(w->out, ".f%u", e->which);
        break;
    case EXPRESSION_LENGTH:
        if (e->memory->reach == REACH_DIRECT && !e->memory->vast)
            fprintf(w->out, "uint(m%u.length())", e->memory->id);
        else
            fprintf(w->out, "%uu", e->memory->length);
        break;
    case EXPRESSION_CONVERT:
    case EXPRESSION_COMPOSE:
        print_type(w, e->type);
        print_operands(w, e->operands);
        break;
    case EXPRESSION_REPACK:
        fprintf(w->out, "%spack%u", e->type.count > 1 ? "un" : "", scalar_bits(e->type.scalar));
        print_operands(w, e->operands);
        break;
    case EXPRESSION_SWIZZLE:
        print_format(w, "$0.", e->type, e->operands);
        for (uint32_t c = 0; c < e->type.count; c++)
            fputc("xyzw"[e->which >> 2 * c & 3], w->out);
        break;
    case EXPRESSION_COMPONENT:
        print_format(w, "$0[$1]", e->type, e->operands);
        break;
    case EXPRESSION_OPERATION:
        print_format(w, operations[e->operation].glsl, e->type, e->operands);
        break;
    }
}

/* In `format`, $0 is the statement's target, $1 its value, $2 its extra, and $T the value's type. */
static void print_parts(printer *w, const statement *s, const char *format)
{
    print_format(w, format, s->value ? s->value->type : ONE(BOOL),
                 (expression *[]){s->target, s->value, s->extra});
}

static void print_block(printer *w, const statement *first)
{
    fputs("{\n", w->out);
    w->depth++;
    print_list(w, first);
    fprintf(w->out, "%*s}", 2 * --w->depth, "");
}

static const char *combiner_name(operation op)
{
    static const char *const names[OPERATION_COUNT] = {
        [OP_ADD] = "Add", [OP_MULTIPLY] = "Mul", [OP_MIN] = "Min", [OP_MAX] = "Max",
        [OP_AND] = "And", [OP_OR] = "Or",        [OP_XOR] = "Xor",
    };
    return names[op];
}

/* Up to the operands that follow the place. */
static void open_atomic(printer *w, const statement *s, const char *name)
{
    const memory *m = s->extra->memory;
    if (is_image(m)) {
        fprintf(w->out, "imageAtomic%s(place%u", name, m->id);
        print_format(w, "(uint($0)), ", ONE(U32), s->extra->operands);
    } else {
        fprintf(w->out, "atomic%s", name);
        print_parts(w, s, "($2, ");
    }
}

static void print_atomic(printer *w, const statement *s)
{
    static const char *const swaps[] = {[SWAP_ALWAYS] = "Exchange", [SWAP_IF_EQUAL] = "CompSwap"};
    print_parts(w, s, s->checked ? "{ $T given = $1, old = " : s->target ? "$0 = " : "");
    open_atomic(w, s, s->swap != SWAP_NONE ? swaps[s->swap] : combiner_name(s->operation));
    if (s->swap == SWAP_IF_EQUAL)
        print_parts(w, s, "(gl_LocalInvocationIndex & 1u) != 0u ? $2 : $1, ");
    print_parts(w, s, s->checked ? "given); " : "$1);");
    if (!s->checked)
        return;
    fprintf(w->out, "atomicAdd(m%u[0], spread(uint(", w->p->ledger->id);
    for (const char *c = operations[s->operation].glsl; *c; c++) {
        if (*c == '$')
            fputs(*++c == '0' ? "old" : "given", w->out);
        else
            fputc(*c, w->out);
    }
    fputs(")) - spread(uint(old))); }", w->out);
}

static void print_collective(printer *w, const statement *s)
{
    static const struct {
        const char *call, *source;
    } forms[COLLECTIVE_COUNT] = {
        [COLLECTIVE_REDUCE] = {"subgroup", nullptr},
        [COLLECTIVE_INCLUSIVE] = {"subgroupInclusive", nullptr},
        [COLLECTIVE_EXCLUSIVE] = {"subgroupExclusive", nullptr},
        [COLLECTIVE_CLUSTERED] = {"subgroupClustered", nullptr},
        [COLLECTIVE_ALL] = {"subgroupAll($1)", nullptr},
        [COLLECTIVE_ANY] = {"subgroupAny($1)", nullptr},
        [COLLECTIVE_ALL_EQUAL] = {"subgroupAllEqual($1)", nullptr},
        [COLLECTIVE_ELECT] = {"subgroupElect()", nullptr},
        [COLLECTIVE_BALLOT] = {"subgroupBallot($1)", nullptr},
        [COLLECTIVE_RANK] = {"subgroupBallotExclusiveBitCount(subgroupBallot($1))", nullptr},
        [COLLECTIVE_FIRST] = {"subgroupBroadcastFirst($1)", nullptr},
        [COLLECTIVE_SHUFFLE] = {"subgroupShuffle($1, $2)", "$2"},
        [COLLECTIVE_SHUFFLE_XOR] = {"subgroupShuffleXor($1, $2)", "gl_SubgroupInvocationID ^ $2"},
        [COLLECTIVE_SHUFFLE_UP] = {"subgroupShuffleUp($1, $2)", "gl_SubgroupInvocationID - $2"},
        [COLLECTIVE_SHUFFLE_DOWN] = {"subgroupShuffleDown($1, $2)", "gl_SubgroupInvocationID + $2"},
        [COLLECTIVE_BROADCAST] = {"subgroupBroadcast($1, $2)", "$2"},
        [COLLECTIVE_QUAD_BROADCAST] = {"subgroupQuadBroadcast($1, $2)",
                                       "(gl_SubgroupInvocationID & ~3u) + $2"},
        [COLLECTIVE_QUAD_DIAGONAL] = {"subgroupQuadSwapDiagonal($1)", "gl_SubgroupInvocationID ^ 3u"},
    };
    print_parts(w, s, s->checked ? "{ $T moved = " : "$0 = ");
    print_parts(w, s, forms[s->collective].call);
    if (s->collective <= COLLECTIVE_CLUSTERED) {
        fputs(combiner_name(s->operation), w->out);
        print_parts(w, s, "($1");
        if (s->collective == COLLECTIVE_CLUSTERED)
            fprintf(w->out, ", %u", s->label);
        fputc(')', w->out);
    }
    fputc(';', w->out);
    if (s->checked) {
        fputs(" if (is_active(", w->out);
        print_parts(w, s, forms[s->collective].source);
        print_parts(w, s, ")) $0 = moved; }");
    }
}

static void print_relay(printer *w, const statement *s)
{
    uint32_t id = w->p->relay->id;
    print_parts(w, s, "if (gl_LocalInvocationIndex == 0u) { uint got = 0u, at = $2, given = $1; ");
    fprintf(w->out, "while (at > 0u && got == 0u) got = atomicOr(m%u[at - 1u], 0u); ", id);
    fprintf(w->out, "atomicExchange(m%u[at], (got + given) | 1u); }", id);
}

static bool is_empty(const statement *s)
{
    return !s || ((s->kind == STATEMENT_NOTHING || (s->kind == STATEMENT_BLOCK && is_empty(s->body))) &&
                  is_empty(s->next));
}

static void print_statement(printer *w, const statement *s)
{
    static const char *const openings[STATEMENT_RELAY + 1] = {
        [STATEMENT_BLOCK] = "", [STATEMENT_IF] = "if ($1) ",         [STATEMENT_FOR] = "for (; $1; $0 = $2) ",
        [STATEMENT_DO] = "do ", [STATEMENT_SWITCH] = "switch ($1) ",
    };
    if (openings[s->kind]) {
        print_parts(w, s, openings[s->kind]);
        print_block(w, s->body);
    }
    switch (s->kind) {
    case STATEMENT_ASSIGN:
        if (s->target->kind == EXPRESSION_LOAD && is_image(s->target->memory)) {
            fprintf(w->out, "store%u", s->target->memory->id);
            print_format(w, "(uint($0), $1);", s->value->type,
                         (expression *[]){s->target->operands[0], s->value});
        } else {
            print_parts(w, s, "$0 = $1;");
        }
        break;
    case STATEMENT_IF:
        if (s->otherwise) {
            fputs(" else ", w->out);
            print_block(w, s->otherwise);
        }
        break;
    case STATEMENT_DO:
        print_parts(w, s, " while ($0 = $2, $1);");
        break;
    case STATEMENT_CASE:
        if (s->label == DEFAULT_LABEL)
            fputs("default: ", w->out);
        else
            fprintf(w->out, "case %uu: ", s->label);
        print_block(w, s->body);
        /* The GLSL compiler refuses a switch that ends in an empty block. */
        fputs(is_empty(s->body) && is_empty(s->next) ? " break;" : "", w->out);
        break;
    case STATEMENT_BREAK:
    case STATEMENT_CONTINUE:
        fputs(s->kind == STATEMENT_BREAK ? "break;" : "continue;", w->out);
        break;
    case STATEMENT_RETURN:
        print_parts(w, s, s->value ? "return $1;" : "return;");
        break;
    case STATEMENT_CALL:
        print_parts(w, s, "$0 = ");
        fprintf(w->out, "f%u", s->callee->id);
        print_operands(w, s->arguments);
        fputc(';', w->out);
        break;
    case STATEMENT_BARRIER:
        if (w->p->fences_buffers)
            fputs(w->p->seed % 2 ? "memoryBarrier(); " : "groupMemoryBarrier(); ", w->out);
        fputs("barrier();", w->out);
        break;
    case STATEMENT_ATOMIC:
        print_atomic(w, s);
        break;
    case STATEMENT_SUBGROUP:
        print_collective(w, s);
        break;
    case STATEMENT_RELAY:
        print_relay(w, s);
        break;
    default:
        break;
    }
}

void print_list(printer *w, const statement *first)
{
    for (const statement *s = first; s; s = s->next) {
        if (s->kind == STATEMENT_NOTHING)
            continue;
        fprintf(w->out, "%*s", 2 * w->depth, "");
        print_statement(w, s);
        fputc('\n', w->out);
    }
}
