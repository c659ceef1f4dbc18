/* Drives LLVM: a context for each compilation, a short list of passes, and an object file. */
#include "codegen/backend.h"

#include "codegen/emit/emit.h"
#include "frontend/passes/passes.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <pthread.h>
#include <string.h>

/* Past this many instructions, LLVM's quick register allocator keeps the compile time linear. */
enum { HUGE_FUNCTION = 150000 };

/* The CPUID family of Zen 3 and 4. Until then, AMD's gathers, scatters and masked stores were microcode. */
enum { ZEN_3 = 0x19 };

typedef struct backend {
    lw_emitter e;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef output;
    char *message;
    lw_code *out;
} backend;

const char *lw_llvm_version(void)
{
    return LLVM_VERSION_STRING;
}

static void start_llvm(void)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

static void forget_message(backend *b)
{
    LLVMDisposeMessage(b->message);
    b->message = nullptr;
}

static void check(backend *b, bool failed, const char *step)
{
    if (failed)
        lw_fail(b->e.arena->trap, LW_INTERNAL, "LLVM could not %s: %s", step, b->message);
    forget_message(b);
}

static void make_machine(backend *b)
{
    static const char *const cpus[] = {[LW_ISA_X86_64_V2] = "x86-64-v2",
                                       [LW_ISA_X86_64_V3] = "x86-64-v3",
                                       [LW_ISA_X86_64_V4] = "x86-64-v4",
                                       [LW_ISA_AARCH64] = "generic"};
    const lw_target *target = b->e.target;
    bool v4 = target->isa == LW_ISA_X86_64_V4;
    const char *triple =
        target->isa == LW_ISA_AARCH64 ? "aarch64-unknown-linux-gnu" : "x86_64-unknown-linux-gnu";
    lw_text features = {.arena = b->e.arena};
    lw_append(&features, "%s", b->e.has_gather ? "+fast-gather,+fast-variable-crosslane-shuffle" : "");
    if (target->extras & LW_HAS_VNNI)
        lw_append(&features, v4 ? ",+avx512vnni" : ",+avxvnni");
    if (v4 && target->extras & LW_HAS_VBMI)
        lw_append(&features, ",+avx512vbmi");
    if (v4 && target->extras & LW_HAS_VPOPCNT)
        lw_append(&features, ",+avx512vpopcntdq");
    LLVMTargetRef llvm_target;
    check(b, LLVMGetTargetFromTriple(triple, &llvm_target, &b->message), "find its target");
    bool quick = b->e.fn->id_count * b->e.parts > HUGE_FUNCTION;
    b->machine = LLVMCreateTargetMachine(llvm_target, triple, cpus[target->isa], features.chars,
                                         quick ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess, LLVMRelocPIC,
                                         LLVMCodeModelSmall);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(b->machine);
    LLVMSetModuleDataLayout(b->e.module, layout);
    LLVMDisposeTargetData(layout);
    LLVMSetTarget(b->e.module, triple);
}

static void dump_module(backend *b, const char *stage)
{
    const lw_kernel_params *params = b->e.plan->request->params;
    if (!params->on_dump)
        return;
    b->message = LLVMPrintModuleToString(b->e.module);
    params->on_dump(params->user, stage, b->message);
    forget_message(b);
}

static void optimize(backend *b)
{
    const char *passes =
        b->e.coroutine ? "function(mem2reg,early-cse,adce,simplifycfg),coro-early,cgscc(coro-split),coro-"
                         "cleanup,function(simplifycfg),globaldce"
        : b->e.plan->side_by_side
            ? "function(mem2reg,early-cse,simplifycfg<no-speculate-blocks>,early-cse<memssa>,dse,adce)"
            : "function(mem2reg,early-cse,adce,simplifycfg<no-speculate-blocks>)";
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(b->e.module, passes, b->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *text = LLVMGetErrorMessage(error);
        b->message = LLVMCreateMessage(text);
        LLVMDisposeErrorMessage(text);
    }
    check(b, error != nullptr, "run its passes");
}

/* LLVM's instruction selection would make a masked store of a load, a blend and a store, which write_chunks
 * chose as the faster form. It leaves a volatile store alone. So do the passes, and this comes after them. */
static void keep_blends(LLVMModuleRef module)
{
    for (lw_ref fn = LLVMGetFirstFunction(module); fn; fn = LLVMGetNextFunction(fn))
        for (lw_block block = LLVMGetFirstBasicBlock(fn); block; block = LLVMGetNextBasicBlock(block))
            for (lw_ref in = LLVMGetFirstInstruction(block); in; in = LLVMGetNextInstruction(in))
                if (LLVMIsAStoreInst(in) && LLVMIsASelectInst(LLVMGetOperand(in, 0)))
                    LLVMSetVolatile(in, true);
}

/* Splitting a coroutine leaves its frame's size on the parameter of the function that resumes it. */
static uint64_t fiber_bytes(const backend *b)
{
    lw_ref resume = LLVMGetNamedFunction(b->e.module, "kernel.resume");
    if (!resume)
        return b->e.coroutine ? 64 : 0;
    const char name[] = "dereferenceable";
    return lw_round_up(LLVMGetEnumAttributeValue(LLVMGetEnumAttributeAtIndex(
                           resume, 1, LLVMGetEnumAttributeKindForName(name, strlen(name)))),
                       64);
}

static void write_output(backend *b, LLVMModuleRef module, LLVMCodeGenFileType type)
{
    LLVMDisposeMemoryBuffer(b->output);
    b->output = nullptr;
    bool failed = LLVMTargetMachineEmitToMemoryBuffer(b->machine, module, type, &b->message, &b->output);
    if (module != b->e.module)
        LLVMDisposeModule(module);
    check(b, failed, "compile");
}

static void compile(void *user)
{
    backend *b = user;
    const lw_kernel_params *params = b->e.plan->request->params;
    make_machine(b);
    lw_emit_kernel(&b->e);
    dump_module(b, "llvm");
    /* A fault that LLVM met later would end the process. */
    check(b, LLVMVerifyModule(b->e.module, LLVMReturnStatusAction, &b->message), "accept the kernel");
    optimize(b);
    keep_blends(b->e.module);
    dump_module(b, "llvm-optimized");
    b->out->facts.arena_bytes = b->e.arena_bytes;
    b->out->facts.fiber_bytes = fiber_bytes(b);
    if (params->on_dump) {
        write_output(b, LLVMCloneModule(b->e.module), LLVMAssemblyFile);
        params->on_dump(
            params->user, "assembly",
            lw_printf(b->e.arena, "%.*s", (int)LLVMGetBufferSize(b->output), LLVMGetBufferStart(b->output)));
    }
    write_output(b, b->e.module, LLVMObjectFile);
    lw_link_object(b->e.arena, LLVMGetBufferStart(b->output), LLVMGetBufferSize(b->output), b->out);
}

void lw_compile_with_llvm(const lw_plan *plan, const lw_func *fn, const lw_shapes *shapes, lw_code *out)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_llvm);
    const lw_target *target = &plan->request->target;
    backend b = {.out = out};
    b.e = (lw_emitter){.plan = plan,
                       .fn = fn,
                       .target = target,
                       .arena = fn->arena,
                       .shapes = *shapes,
                       .width = plan->width,
                       .lanes = plan->vector_lanes,
                       .parts = plan->width / plan->vector_lanes};
    b.e.has_masks = target->isa == LW_ISA_X86_64_V4;
    b.e.has_gather = b.e.has_masks || target->isa == LW_ISA_X86_64_V3;
    bool amd = target->vendor == LW_VENDOR_AMD;
    b.e.gathers_well = b.e.has_gather && !(amd && target->family < ZEN_3);
    b.e.scatters_well = b.e.has_masks && !(amd && target->family == ZEN_3);
    b.e.masks_stores_well = b.e.has_masks || (b.e.has_gather && !(amd && target->family <= ZEN_3));
    b.e.guesses = lw_pass_enabled(plan->request, "guess") ? lw_guess_shapes(fn, shapes) : *shapes;
    b.e.active = lw_find_ranges(fn, nullptr);

    b.e.context = LLVMContextCreate();
    b.e.module = LLVMModuleCreateWithNameInContext("kernel", b.e.context);
    b.e.ir = LLVMCreateBuilderInContext(b.e.context);
    lw_trap *trap = fn->arena->trap;
    lw_status status = lw_try(trap, compile, &b);
    forget_message(&b);
    LLVMDisposeMemoryBuffer(b.output);
    LLVMDisposeBuilder(b.e.ir);
    LLVMDisposeModule(b.e.module);
    LLVMDisposeTargetMachine(b.machine);
    LLVMContextDispose(b.e.context);
    if (status != LW_OK)
        lw_fail(trap, status, "%s", trap->message);
}
