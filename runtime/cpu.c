/* Finds the instruction set. The levels are those of the x86-64 psABI. */
#include "runtime/error.h"
#include "runtime/machine.h"

#include <pthread.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t lanes;
} levels[] = {
    [LW_ISA_X86_64_V2] = {"x86-64-v2", 4},
    [LW_ISA_X86_64_V3] = {"x86-64-v3", 8},
    [LW_ISA_X86_64_V4] = {"x86-64-v4", 16},
    [LW_ISA_AARCH64] = {"aarch64", 4},
};

const char *lw_isa_name(lw_isa isa)
{
    return levels[isa].name;
}

uint32_t lw_isa_lanes(lw_isa isa)
{
    return levels[isa].lanes;
}

static lw_status find_level(const char *name, lw_isa first, lw_isa last, lw_isa *isa)
{
    for (*isa = first; *isa <= last; (*isa)++)
        if (strcmp(name, levels[*isa].name) == 0)
            return LW_OK;
    return lw_error(LW_INVALID, "unknown CPU level \"%s\" (LANEWISE_CPU); the levels here are %s to %s", name,
                    levels[first].name, levels[last].name);
}

#ifdef __x86_64__
#include <cpuid.h>

typedef struct registers {
    uint32_t a, b, c, d;
} registers;

/* Asked once, since each CPUID traps to the hypervisor in a virtual machine. */
static struct {
    registers vendor, basic, more, more_1, extended;
    uint32_t saved_state;
} cpu;

enum { STATE_AVX = 0x6, STATE_AVX512 = 0xe6 };

static registers ask(uint32_t leaf, uint32_t subleaf)
{
    registers r;
    __cpuid_count(leaf, subleaf, r.a, r.b, r.c, r.d);
    return r;
}

static void ask_cpu(void)
{
    cpu.vendor = ask(0, 0);
    cpu.basic = ask(1, 0);
    cpu.extended = ask(0x80000001, 0);
    if (cpu.vendor.a >= 7)
        cpu.more = ask(7, 0);
    if (cpu.more.a >= 1)
        cpu.more_1 = ask(7, 1);
    if (cpu.basic.c & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(cpu.saved_state) : "c"(0) : "edx");
}

static bool has_all(uint32_t bits, uint32_t wanted)
{
    return (bits & wanted) == wanted;
}

static lw_isa best_level(void)
{
    if (!has_all(cpu.saved_state, STATE_AVX) ||
        !has_all(cpu.basic.c, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
        !has_all(cpu.more.b, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(cpu.extended.c, bit_LZCNT))
        return LW_ISA_X86_64_V2;
    if (!has_all(cpu.saved_state, STATE_AVX512) ||
        !has_all(cpu.more.b, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL))
        return LW_ISA_X86_64_V3;
    return LW_ISA_X86_64_V4;
}

static uint32_t extras_at(lw_isa isa)
{
    if (isa == LW_ISA_X86_64_V4)
        return (cpu.more.c & bit_AVX512VNNI ? LW_HAS_VNNI : 0) |
               (cpu.more.c & bit_AVX512VBMI ? LW_HAS_VBMI : 0) |
               (cpu.more.c & bit_AVX512VPOPCNTDQ ? LW_HAS_VPOPCNT : 0);
    return isa == LW_ISA_X86_64_V3 && (cpu.more_1.a & bit_AVXVNNI) ? LW_HAS_VNNI : 0;
}

lw_status lw_detect_target(const char *cap, lw_target *target)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_cpu);
    if (!has_all(cpu.basic.c, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B))
        return lw_error(LW_UNSUPPORTED, "this CPU is below x86-64-v2");

    lw_isa isa = LW_ISA_X86_64_V4;
    lw_status status = cap ? find_level(cap, LW_ISA_X86_64_V2, LW_ISA_X86_64_V4, &isa) : LW_OK;
    if (status != LW_OK)
        return status;
    isa = LW_MIN(isa, best_level());

    uint32_t signature = cpu.basic.a, family = signature >> 8 & 0xf;
    *target = (lw_target){
        .isa = isa,
        .vendor = cpu.vendor.b == signature_INTEL_ebx ? LW_VENDOR_INTEL
                  : cpu.vendor.b == signature_AMD_ebx ? LW_VENDOR_AMD
                                                      : LW_VENDOR_OTHER,
        .family = family == 0xf ? family + (signature >> 20 & 0xff) : family,
        .model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0),
        .extras = extras_at(isa),
    };
    return LW_OK;
}
#elif defined(__aarch64__)
lw_status lw_detect_target(const char *cap, lw_target *target)
{
    *target = (lw_target){.isa = LW_ISA_AARCH64};
    return cap ? find_level(cap, LW_ISA_AARCH64, LW_ISA_AARCH64, &target->isa) : LW_OK;
}
#else
#error "Lanewise runs on x86-64 and AArch64"
#endif
