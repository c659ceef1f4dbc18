/* A whole shader as GLSL: its declarations and functions. */
#include "tests/generator/print.h"

#include <stdlib.h>

#include "tests/generator/buffers.h"
#include "tests/generator/images.h"
#include "tests/generator/printer.h"

static void print_variables(printer *w, const function *owner)
{
    for (uint32_t i = 0; i < w->p->variable_count; i++) {
        const variable *v = &w->p->variables[i];
        if (v->owner != owner || v->parameter || !w->used.variables[i])
            continue;
        print_format(w, owner ? "  $T" : "$T", v->type, nullptr);
        fprintf(w->out, " v%u", i);
        print_format(w, " = $T(0);\n", v->type, nullptr);
    }
}

static void print_function(printer *w, const function *f)
{
    if (f->result) {
        print_type(w, f->result->type);
        fprintf(w->out, " f%u(", f->id);
    } else {
        fputs("void main(", w->out);
    }
    for (uint32_t i = 0; i < MAX_OPERANDS && f->parameters[i]; i++) {
        fprintf(w->out, "%s%s", i ? ", " : "", f->parameters[i]->inout ? "inout " : "");
        print_type(w, f->parameters[i]->type);
        fprintf(w->out, " v%u", f->parameters[i]->id);
    }
    fputs(") {\n", w->out);
    print_variables(w, f);
    w->depth = 1;
    print_list(w, f->body);
    if (f->result)
        print_format(w, "  return $0;\n", f->result->type, &f->result);
    fputs("}\n", w->out);
}

static void print_element_type(printer *w, const memory *m)
{
    if (m->field_count > 1)
        fprintf(w->out, "S%u", m->id);
    else
        print_type(w, m->fields[0]);
}

static void print_buffer(printer *w, const memory *m, uint32_t binding)
{
    if (m->uniform) {
        fprintf(w->out, "layout(binding = %u, scalar) uniform B%u { uint m%u[%u]; };\n", binding, binding,
                binding, m->length + m->part);
        return;
    }
    const char *access = w->p->fences_buffers ? "coherent " : "";
    if (m->reach == REACH_ADDRESSES)
        fprintf(w->out, "layout(buffer_reference, buffer_reference_align = %zu", buffer_alignment(m));
    else
        fprintf(w->out, "layout(binding = %u", binding);
    fprintf(w->out, ", %s) %s%sbuffer B%u { ", m->scalar_layout ? "scalar" : "std430",
            m->readonly ? "readonly " : access, m->restricted ? "restrict " : "", binding);
    print_element_type(w, m);
    if (m->reach == REACH_DIRECT) {
        fprintf(w->out, " m%u[]; };\n", binding);
        return;
    }
    if (m->reach == REACH_ADDRESSES)
        fprintf(w->out, " at[]; };\n#define m%u(i) B%u(i < %uu ? low : high)", binding, binding, m->part);
    else
        fprintf(w->out, " at[]; } parts%u[2];\n#define m%u(i) parts%u[nonuniformEXT(uint(i >= %uu))]",
                binding, binding, binding, m->part);
    fprintf(w->out, ".at[i < %uu ? i : i - %uu]\n", m->part, m->part);
}

static void print_table_contents(printer *w, const memory *m)
{
    for (uint32_t element = 0; element < m->length; element++) {
        fputs(element ? ", " : " = {", w->out);
        fputs(m->field_count > 1 ? "{" : "", w->out);
        for (uint32_t field = 0; field < m->field_count; field++) {
            fputs(field ? ", " : "", w->out);
            print_constant(w, m->fields[field], m->initial + cell_of(m, element, field),
                           m->fields[field].count);
        }
        fputs(m->field_count > 1 ? "}" : "", w->out);
    }
    fputc('}', w->out);
}

static void print_memory(printer *w, const memory *m)
{
    if (m->field_count > 1) {
        fprintf(w->out, "struct S%u {", m->id);
        for (uint32_t field = 0; field < m->field_count; field++) {
            print_format(w, " $T", m->fields[field], nullptr);
            fprintf(w->out, " f%u;", field);
        }
        fputs(" };\n", w->out);
    }
    if (is_image(m)) {
        print_image(w, m);
        return;
    }
    if (m->space == SPACE_BUFFER) {
        print_buffer(w, m, m->id);
        if (m->aliased)
            print_buffer(w, m, m->id + MAX_MEMORIES);
        return;
    }
    if (m->space != SPACE_PRIVATE)
        fputs(m->space == SPACE_SHARED ? "shared " : "const ", w->out);
    print_element_type(w, m);
    if (m->reach == REACH_ROWS) {
        fprintf(w->out, " rows%u[%u][%u];\n#define m%u(i) rows%u[i / %uu][i %% %uu]\n", m->id,
                m->length / m->part, m->part, m->id, m->id, m->part, m->part);
        return;
    }
    fprintf(w->out, " m%u[%u]", m->id, m->length);
    if (m->space == SPACE_TABLE)
        print_table_contents(w, m);
    fputs(";\n", w->out);
}

/* Instructions that this GLSL has no name for. */
static void print_intrinsics(printer *w)
{
    static const char intel[] = "[\"SPV_INTEL_shader_integer_functions2\"], capabilities = [5584]",
                      dot[] = "[\"SPV_KHR_integer_dot_product\"], capabilities = [6018, 6019]";
    static const struct {
        operation op;
        uint32_t signed_opcode; /* the unsigned one follows */
        const char *needs, *declaration;
    } intrinsics[] = {
        {OP_ADD_SATURATED, 5589, intel, "$T add_saturated($T a, $T b);\n"},
        {OP_SUB_SATURATED, 5595, intel, "$T sub_saturated($T a, $T b);\n"},
        {OP_AVERAGE, 5591, intel, "$T average($T a, $T b);\n"},
        {OP_DOT_BYTES, 4450, dot, "$T dot_bytes($T a, $T b, spirv_literal int packing);\n"},
    };
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        for (uint32_t k = 0; k < 2 && w->used.operations[intrinsics[i].op]; k++) {
            fprintf(w->out, "spirv_instruction(extensions = %s, id = %u) ", intrinsics[i].needs,
                    intrinsics[i].signed_opcode + k);
            print_format(w, intrinsics[i].declaration, ONE(k ? U32 : I32), nullptr);
        }
    }
}

static void print_preamble(printer *w)
{
    static const char *const general[] = {"shader_explicit_arithmetic_types",
                                          "scalar_block_layout",
                                          "shader_atomic_int64",
                                          "buffer_reference",
                                          "nonuniform_qualifier",
                                          "shader_atomic_float",
                                          "shader_atomic_float2",
                                          "spirv_intrinsics"};
    static const char *const subgroup_parts[] = {"arithmetic", "ballot",           "clustered", "vote",
                                                 "shuffle",    "shuffle_relative", "quad"};
    static const char *const subgroup_types[] = {"int8", "int16", "int64", "float16"};
    const program *p = w->p;
    fputs("#version 460\n", w->out);
    for (size_t i = 0; i < COUNT_OF(general); i++)
        fprintf(w->out, "#extension GL_EXT_%s : require\n", general[i]);
    for (size_t i = 0; p->subgroup_size && i < COUNT_OF(subgroup_parts); i++)
        fprintf(w->out, "#extension GL_KHR_shader_subgroup_%s : require\n", subgroup_parts[i]);
    for (size_t i = 0; p->subgroup_size && i < COUNT_OF(subgroup_types); i++)
        fprintf(w->out, "#extension GL_EXT_shader_subgroup_extended_types_%s : require\n", subgroup_types[i]);
    fprintf(w->out, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n", p->size[0],
            p->size[1], p->size[2]);
    fputs(
        "layout(push_constant) uniform Push { uint p0, p1, p2, p3, p4, p5, p6, p7; uint64_t low, high; };\n",
        w->out);
    if (p->ledger && w->used.memories[p->ledger->id])
        fputs("uint spread(uint x) { return (x ^ x >> 7) * 2654435761u; }\n", w->out);
    if (w->used.operations[OP_MULTIPLY_HIGH])
        fputs("uint top(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }\n"
              "int top(int a, int b) { int h, l; imulExtended(a, b, h, l); return h; }\n",
              w->out);
    if (w->used.operations[OP_CARRY])
        fputs("uint carry(uint a, uint b) { uint over; uaddCarry(a, b, over); return over; }\n", w->out);
    print_intrinsics(w);
    if (p->subgroup_size)
        fputs("bool is_active(uint lane) { uvec4 on = subgroupBallot(true); "
              "return lane < gl_SubgroupSize && subgroupBallotBitExtract(on, lane); }\n",
              w->out);
}

char *print_glsl(const program *p)
{
    char *text = nullptr;
    size_t size = 0;
    printer w = {.out = open_memstream(&text, &size), .p = p};
    if (!w.out)
        abort();
    find_usage(p, &w.used);
    print_preamble(&w);
    for (uint32_t i = 0; i < p->memory_count; i++)
        if (w.used.memories[i])
            print_memory(&w, &p->memories[i]);
    print_variables(&w, nullptr);
    for (uint32_t i = 1; i < p->function_count; i++)
        if (w.used.functions[i])
            print_function(&w, &p->functions[i]);
    print_function(&w, &p->functions[0]);
    fclose(w.out);
    return text;
}
