/* Each shader has one fault, and a twin that differs only where the fault is. The text $ stands for that
 * place. */
#include "tests/debug/harness.h"

#include <stdio.h>
#include <string.h>

typedef struct twins {
    lw_finding_kind kind;
    const char *says;
    const char *faulty, *clean, *body;
} twins;

#define MAIN(statements) "void main() { " statements " }"
#define DEVICE "gl_ScopeDevice, gl_StorageSemanticsBuffer, "
#define GROUP "gl_ScopeWorkgroup, gl_StorageSemanticsShared, "
#define OUTSIDE LW_FINDING_OUT_OF_BOUNDS
#define RACE LW_FINDING_RACE
#define UNSET LW_FINDING_UNINITIALIZED
#define BARRIER LW_FINDING_DIVERGENT_BARRIER
#define UNDEFINED LW_FINDING_UNDEFINED

/* They run as 3 workgroups of 64, in subgroups of 32. I is the global index. */
#define I "(G * 64 + L)"
// clang-format off
static const twins cases[] = {
    {OUTSIDE, "4-byte store at offset 4096 of `A` (set 0, binding 0), which has 4096 bytes", "833", "832",
     MAIN("a[" I " + $] = 1;")},
    {OUTSIDE, "4-byte load at offset 17179869180 of `B`", "- 1", "", MAIN("a[" I "] = b[" I " $];")},
    {OUTSIDE, "atomic operation at offset 4096", "1024", "1023", MAIN("atomicAdd(a[$], 1);")},
    {OUTSIDE, "16-byte load at offset 4096 of", "256", "255",
     "layout(binding = 1) uniform U { uvec4 u[512]; };" MAIN("uvec4 v = u[c[0] + $]; a[" I "] = v.x + v.w;")},
    {OUTSIDE, "offset 256 of `s` (shared memory), which has 256 bytes", "+ 1", "", "shared uint s[64];" MAIN("s[L $] = 1;")},
    {OUTSIDE, "offset 16 of `p` (private memory)", "5", "4", MAIN("uint p[4] = uint[](1, 2, 3, L); a[" I "] = p[L % $];")},
    {OUTSIDE, "offset 12 of `g` (private memory)", "4", "3", "uint g[3];" MAIN("g[L % $] = 1;")},
    {OUTSIDE, "4-byte load at offset 12", "4", "3", "const uint t[3] = uint[](5, 6, 7);" MAIN("a[" I "] = t[L % $];")},
    {OUTSIDE, "index 8, where the length is 8", "+ 1", "", "shared uint s[9][8];" MAIN("s[L / 8][L % 8 $] = 1;")},
    {OUTSIDE, "store outside an array in `p`", "3", "2", "struct P { uint x[2], y; };" MAIN("P p; p.x[L % $] = 1;")},
    {OUTSIDE, "the push constants", "100", "0",
     "layout(push_constant) uniform P { uint w[2]; };" MAIN("a[" I "] = w[c[0] + $];")},
    {OUTSIDE, "offset 4096 of the buffer at device address", "833", "832",
     "layout(buffer_reference) buffer R { uint r[]; }; layout(push_constant) uniform P { R p; };" MAIN("p.r[" I " + $] = 1;")},

    {RACE, "of `s` (shared memory)", "", "barrier();", "shared uint s[64];" MAIN("s[L] = L; $ a[" I "] = s[63 - L];")},
    {RACE, "read by invocation", "", "barrier();", "shared uint s[64];" MAIN("s[L] = L; barrier(); a[" I "] = s[63 - L]; $ s[L] = 0;")},
    {RACE, "data race", "memoryBarrierShared();", "memoryBarrierShared(); barrier();",
     "shared uint s[64];" MAIN("s[L] = L; $ a[" I "] = s[L ^ 1];")},
    {RACE, "data race", "", "subgroupBarrier();", "shared uint s[64];" MAIN("s[L] = L; $ a[" I "] = s[L ^ 1];")},
    {RACE, "data race", "32", "31", "shared uint s[64];" MAIN("s[L] = 0; barrier(); s[L] = L; subgroupBarrier(); a[" I "] = s[L ^ $];")},
    {RACE, "data race", "16", "15",
     "shared uint s[64];" MAIN("s[L] = L; if (L < 16) { subgroupBarrier(); a[" I "] = s[L ^ $]; }")},
    {RACE, "memoryBarrierBuffer", "", "memoryBarrierBuffer();", MAIN("b[" I "] = L; $ barrier(); a[" I "] = b[" I " ^ 33];")},
    {RACE, "data race", "40", "5",
     MAIN("b[" I "] = L; if (L == 5) memoryBarrierBuffer(); barrier(); a[" I "] = b[G * 64 + $];")},
    {RACE, "of workgroup (1, 0, 0)", "L", I, MAIN("a[$] = 1;")},
    {RACE, "order workgroups", "(G + 1) % 3", "G", MAIN("b[" I "] = L; groupMemoryBarrier(); barrier(); a[" I "] = b[($) * 64 + 63 - L];")},
    {RACE, "data race", "a[0] = 1", "atomicAdd(a[0], 1)", MAIN("$;")},
    {RACE, "atomically written", "", "barrier();", "shared uint n;" MAIN("if (L == 0) n = 0; barrier(); atomicAdd(n, 1); $ if (L == 63) a[G] = n;")},
    {RACE, "device or queue family scope", "gl_ScopeWorkgroup", "gl_ScopeDevice", MAIN("atomicAdd(a[0], 1u, $, 0, 0);")},
    {RACE, "1-byte store", "/ 2", "", "layout(binding = 0) buffer Y { uint8_t y[]; };" MAIN("y[" I " $] = uint8_t(L);")},
    {RACE, "1-byte load", "4", "3",
     "layout(binding = 0) buffer Y { uint8_t y[]; };" MAIN("a[" I "] = L; b[" I "] = uint(y[" I " * 4 + $]);")},
    /* Chains of releases and acquires, in which each workgroup reads what the first wrote. */
    {RACE, "data race", "gl_SemanticsRelaxed", "gl_SemanticsRelease",
     MAIN("if (L != 0) return; if (G == 0) b[0] = 7; else { while (atomicLoad(c[G - 1], " DEVICE "gl_SemanticsAcquire) == 0) {} a[G] = b[0]; }"
          "atomicStore(c[G], 1u, gl_ScopeDevice, $ == 0 ? 0 : gl_StorageSemanticsBuffer, $);")},
    {RACE, "data race", "", "memoryBarrierBuffer();",
     MAIN("if (L != 0) return; if (G == 0) b[0] = 7; else { while (atomicOr(c[G - 1], 0) == 0) {} $ a[G] = b[0]; }"
          "if (G == 0) memoryBarrierBuffer(); else { $ } atomicExchange(c[G], 1);")},
    {RACE, "data race", "memoryBarrierBuffer(); b[0] = 7;", "b[0] = 7; memoryBarrierBuffer();",
     MAIN("if (L != 0) return; if (G == 0) { $ atomicExchange(c[0], 1); } else { while (atomicOr(c[0], 0) == 0) {} memoryBarrierBuffer(); a[G] = b[0]; }")},
    {RACE, "data race", "groupMemoryBarrier();", "memoryBarrierBuffer();",
     "shared bool last;" MAIN("b[" I "] = L; $ barrier(); if (L == 0) { last = atomicAdd(c[0], 1) == 2; memoryBarrierBuffer(); } barrier();"
                              "if (last) a[L] = b[L * 3];")},
    {RACE, "data race", "atomicOr(flag, 0)", "atomicLoad(flag, " GROUP "gl_SemanticsAcquire)",
     "shared uint flag, data;" MAIN("if (L == 0) { flag = 0; data = 0; } barrier(); if (L == 40) { data = 7; atomicStore(flag, 1u, " GROUP "gl_SemanticsRelease); }"
                                    "if (L == 0) { while ($ == 0) {} a[G] = data; }")},
    {RACE, "data race", "", "memoryBarrierBuffer();",
     MAIN("for (bool done = false; !done;) if (atomicCompSwap(c[0], 0, 1) == 0) { memoryBarrierBuffer(); a[0] = L; $ atomicExchange(c[0], 0); done = true; }")},

    {UNSET, "offset 252 of `s` (shared memory)", "63", "64", "shared uint s[64];" MAIN("if (L < $) s[L] = L; barrier(); a[" I "] = s[L];")},
    {UNSET, "workgroup (1, 0, 0)", "&& G == 0", "", "shared uint n;" MAIN("if (L == 0 $) n = 0; barrier(); a[" I "] = n;")},
    {UNSET, "atomic operation at offset 0 of `n`", "", "= {}", "shared uint n $;" MAIN("atomicAdd(n, 1);")},
    {UNSET, "variable `sum`", "", "= 0", MAIN("uint sum $; for (uint i = 0; i <= L; i++) sum += i; a[" I "] = sum;")},
    {UNSET, "invocation (9, 0, 0)", "", "else x = 2;", MAIN("uint x; if (L != 9) x = 1; $ if (x == 1) a[" I "] = 1;")},
    {UNSET, "variable `g`", "", "g = 1;", "uint g;" MAIN("$ a[" I "] = b[g];")},
    {UNSET, "variable `p`", "7", "8", MAIN("uint p[8]; for (uint i = 0; i < $; i++) p[i] = i; a[" I "] = p[L % 8];")},
    {UNSET, "variable `p`", "199", "200", MAIN("uint8_t p[200]; for (uint i = 0; i < $; i++) p[i] = uint8_t(i); a[" I "] = p[L + 136];")},
    {UNSET, "variable `p`", "299", "300", MAIN("uint p[300], q[300]; for (uint i = 0; i < $; i++) p[i] = i; q = p; a[" I "] = q[L + 236];")},
    {UNSET, "variable `v`", "y", "x", "void f(inout uvec2 w) { w.x = 1; }" MAIN("uvec2 v; f(v); a[" I "] = v.$;")},
    {UNSET, "variable `t`", "i == 0", "true", "uint f(uint i) { uint t; if ($) t = 1; return t; }" MAIN("for (uint i = 0; i < 2; i++) a[" I "] = f(i);")},
    {UNSET, "variable `x`", "L < 9", "L < 8", MAIN("uint x; if (L < 8) x = L; bool ok = $; if (ok && x > 3) a[" I "] = mix(0u, x, ok);")},
    {UNSET, "variable `x`", "1", "0", MAIN("uint x; if (L % 32 == 0) x = 1; a[" I "] = subgroupShuffle(x, $);")},

    {BARRIER, "only 63 of the workgroup's 64 invocations", "L", "G", MAIN("if ($ != 1) barrier();")},
    {BARRIER, "invocation (32, 0, 0) went another way", "32", "64", MAIN("if (L >= $) return; barrier(); a[" I "] = 1;")},
    {BARRIER, "only 32 of", "L / 32", "G", MAIN("for (uint i = 0; i <= $; i++) barrier();")},

    {UNDEFINED, "by zero", "L", "(L + 1)", MAIN("a[" I "] = 100 / $;")},
    {UNDEFINED, "by zero", "", "if (L != 0)", MAIN("$ a[" I "] = uint(100 % int(L));")},
    {UNDEFINED, "32", "33", "32", MAIN("a[" I "] = 1u << (L % $);")},
    {UNDEFINED, "undefined operation", "", "+ 1", MAIN("a[" I "] = uint(int(0x80000000u + b[0] $) / (int(c[0]) - 1));")},
    {UNDEFINED, "undefined operation", "26", "25", MAIN("a[" I "] = bitfieldExtract(L, int(L % $), 8);")},
};
// clang-format on

static bench *run_twin(const twins *pair, const char *filling, bool plain)
{
    char body[2048];
    size_t length = 0;
    for (const char *at = pair->body; *at; at++)
        length += (size_t)snprintf(body + length, sizeof body - length, "%.*s", *at == '$' ? 200 : 1,
                                   *at == '$' ? filling : at);
    bench *b = bench_open(bench_module(64, body), (lw_kernel_params){.check = true, .plain = plain}, 2);
    ck_assert_ok(bench_run(b, 3));
    bench_close(b);
    return b;
}

TEST_EACH(finds_the_fault_and_passes_the_twin, 2 * sizeof cases / sizeof *cases)
{
    const twins *pair = &cases[_i / 2];
    const bench *b = run_twin(pair, pair->faulty, _i % 2);
    ck_assert_msg(b->finding_count == 1 && b->findings[0].facts.kind == pair->kind, "%s\ngave:\n%.2000s",
                  pair->body, b->text);
    ck_assert_contains(b->text, pair->says);
    b = run_twin(pair, pair->clean, _i % 2);
    ck_assert_msg(!b->finding_count, "the twin of %s\ngave:\n%.2000s", pair->body, b->text);
}
