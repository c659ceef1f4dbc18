/* Lanewise runs SPIR-V compute shaders on the CPU's SIMD lanes.
 *
 *     lw_context *context;
 *     lw_kernel *kernel;
 *     lw_context_create(NULL, &context);
 *     lw_kernel_create(context, &(lw_kernel_params){.words = spv, .word_count = n}, &kernel);
 *     lw_binding data = {.binding = 0, .data = values, .size = sizeof values};
 *     lw_dispatch_params job = {.groups = {64, 1, 1}, .bindings = &data, .binding_count = 1};
 *     lw_dispatch(kernel, &job);
 *     lw_kernel_destroy(&kernel);
 *     lw_context_destroy(&context);
 *
 * In every parameter struct, zero means the default. Unless a declaration says otherwise, a function
 * is thread-safe and keeps nothing that its arguments point to. Every destroy function accepts a
 * pointer to NULL, and clears the handle. */
#ifndef LANEWISE_H
#define LANEWISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LW_API __attribute__((visibility("default")))

/* ---- Status ---- */

typedef enum lw_status {
    LW_OK,
    LW_INVALID,       /* a malformed module, a missing binding, a bad argument */
    LW_UNSUPPORTED,   /* valid, but not implemented, or past a limit */
    LW_OUT_OF_MEMORY, /* also: a thread could not be created */
    LW_ABORTED,       /* the shader aborted, or reached OpUnreachable */
    LW_CANCELLED,     /* lw_cancel, or the timeout */
    LW_INTERNAL,      /* a fault in Lanewise */
} lw_status;

/* Why this thread's last failing call failed. Valid until the thread's next call. */
LW_API const char *lw_last_error(void);
LW_API const char *lw_version(void);

enum {
    LW_MAX_MODULE_WORDS = 16 << 20,
    LW_MAX_INVOCATIONS = 1024,
    LW_MAX_SHARED_BYTES = 65536,
    LW_MAX_PUSH_BYTES = 256,
    LW_MAX_LEVELS = 16,
    LW_MIN_SUBGROUP_SIZE = 4,
    LW_MAX_SUBGROUP_SIZE = 64,
    LW_DEFAULT_SUBGROUP_SIZE = 32,
};

/* ---- Messages ---- */

typedef enum lw_message_kind {
    LW_MESSAGE_PRINT,   /* debugPrintf */
    LW_MESSAGE_FINDING, /* from the checker */
    LW_MESSAGE_TRACE,
} lw_message_kind;

typedef struct lw_finding lw_finding;

typedef struct lw_message {
    lw_message_kind kind;
    const char *text;          /* ready to show */
    const lw_finding *finding; /* for LW_MESSAGE_FINDING */
} lw_message;

/* Called on the thread that called lw_dispatch. The message is valid during the call. */
typedef void lw_message_fn(void *user, const lw_message *message);

/* One frame of a backtrace. Lines and columns count from 1, the end column is excluded, and 0 is unknown. */
typedef struct lw_frame {
    const char *function, *file;
    uint32_t line, column, end_line, end_column;
} lw_frame;

typedef enum lw_finding_kind {
    LW_FINDING_OUT_OF_BOUNDS,
    LW_FINDING_RACE,
    LW_FINDING_UNINITIALIZED,
    LW_FINDING_DIVERGENT_BARRIER,
    LW_FINDING_UNDEFINED,
} lw_finding_kind;

/* Where something happened, and in which invocation. */
typedef struct lw_event {
    uint32_t group[3], local[3];
    const lw_frame *frames; /* innermost first */
    uint32_t frame_count;
} lw_event;

struct lw_finding {
    lw_finding_kind kind;
    const char *summary;
    const char *object;   /* the variable's name, or NULL */
    int32_t set, binding; /* -1 where the memory is no binding */
    uint64_t offset, size;
    uint64_t count; /* how often this site did it; the other members describe the first time */
    lw_event event;
    lw_event other; /* a race's earlier access */
};

/* ---- Contexts ---- */

typedef struct lw_context lw_context;

typedef struct lw_context_params {
    uint32_t threads;      /* default: LANEWISE_THREADS, or the affinity mask and the cgroup's quota */
    const char *cpu;       /* "x86-64-v2", "-v3" or "-v4" caps the instruction set; default: LANEWISE_CPU */
    const char *cache_dir; /* default: lanewise/ in the user's cache folder */
    bool no_cache;         /* also LANEWISE_CACHE=off */
    lw_message_fn *on_message; /* default: prints go to stdout, findings and traces to stderr */
    void *user;
} lw_context_params;

typedef struct lw_context_info {
    const char *cpu;       /* the instruction set in use */
    const char *cache_dir; /* NULL when the cache is off */
    const char *llvm_version;
    uint32_t threads;
    uint32_t vector_lanes; /* 32-bit lanes of one hardware vector */
    uint8_t build_id[16];  /* differs wherever compiled code may differ */
} lw_context_info;

/* `params` may be NULL. Cheap: threads start, and LLVM is set up, when first needed. */
LW_API lw_status lw_context_create(const lw_context_params *params, lw_context **out);
/* Destroy its kernels first. */
LW_API void lw_context_destroy(lw_context **context);
/* Lives as long as the context. */
LW_API const lw_context_info *lw_context_describe(const lw_context *context);
/* Makes the dispatches now running return LW_CANCELLED. The context stays usable. Async-signal-safe. */
LW_API void lw_cancel(lw_context *context);

/* Gives memory an address that shaders may use as a physical storage buffer pointer.
 * The address is not the host's; an offset may be added to it. */
LW_API lw_status lw_address_create(lw_context *context, void *data, size_t size, uint64_t *out);
/* No running dispatch may still use it. */
LW_API void lw_address_destroy(lw_context *context, uint64_t address);

/* Calls `task` for each index below `count` on the context's threads, and waits for all of them. */
LW_API void lw_parallel_for(lw_context *context, uint64_t count, void (*task)(void *user, uint64_t index),
                            void *user);

/* ---- Images ---- */

/* A value of Vulkan's VkFormat. */
typedef uint32_t lw_format;

typedef enum lw_numeric { LW_UNORM, LW_SNORM, LW_UINT, LW_SINT, LW_SFLOAT, LW_UFLOAT, LW_SRGB } lw_numeric;

typedef struct lw_format_info {
    lw_format format;
    const char *name; /* "R8G8B8A8_UNORM" */
    uint32_t bytes, channels;
    lw_numeric numeric;
    uint8_t bits[4], shift[4]; /* of red, green, blue and alpha in a little-endian texel */
    bool depth;
} lw_format_info;

/* Floats for the normalized and float formats, else integers; 64-bit formats use u64[0]. */
typedef union lw_color {
    float f32[4];
    int32_t i32[4];
    uint32_t u32[4];
    uint64_t u64[2];
} lw_color;

/* NULL for a format that Lanewise lacks. */
LW_API const lw_format_info *lw_format_describe(lw_format format);
LW_API const lw_format_info *lw_format_named(const char *name);
/* Convert one texel exactly as a shader's image write and read do. */
LW_API lw_status lw_format_pack(lw_format format, const lw_color *color, void *texel);
LW_API lw_status lw_format_unpack(lw_format format, const void *texel, lw_color *color);

typedef struct lw_level {
    uint64_t offset;               /* from the image's data */
    uint64_t slice_pitch;          /* bytes between depth slices, array layers or cube faces */
    uint32_t row_pitch;            /* bytes */
    uint32_t width, height, depth; /* at least 1 */
} lw_level;

/* A view of texels in the caller's memory, stored row by row. A texel buffer is an image of one row.
 * The shader's declaration gives the dimensions. */
typedef struct lw_image {
    void *data;
    uint64_t size; /* no access goes past it */
    lw_format format;
    uint32_t layer_count; /* six for each cube */
    uint32_t level_count;
    uint8_t swizzle[4]; /* VkComponentSwizzle */
    lw_level levels[LW_MAX_LEVELS];
} lw_image;

/* The members mean what those of VkSamplerCreateInfo do, with the same numbers. */
typedef struct lw_sampler {
    uint8_t mag_filter, min_filter, mipmap_mode;
    uint8_t address_mode[3];
    uint8_t border_color;
    uint8_t compare_op;
    uint8_t reduction_mode; /* VkSamplerReductionMode */
    bool compare, unnormalized;
    float lod_bias, min_lod, max_lod;
} lw_sampler;

/* ---- Reflection ---- */

typedef enum lw_scalar {
    LW_SCALAR_NONE,
    LW_SCALAR_BOOL, /* four bytes, as VkBool32 */
    LW_SCALAR_I8,
    LW_SCALAR_U8,
    LW_SCALAR_I16,
    LW_SCALAR_U16,
    LW_SCALAR_I32,
    LW_SCALAR_U32,
    LW_SCALAR_I64,
    LW_SCALAR_U64,
    LW_SCALAR_F16,
    LW_SCALAR_F32,
    LW_SCALAR_F64,
    LW_SCALAR_ADDRESS,
} lw_scalar;

typedef enum lw_layout_kind {
    LW_LAYOUT_SCALAR,
    LW_LAYOUT_VECTOR,
    LW_LAYOUT_MATRIX, /* its elements are the columns; those of a row-major one are strided */
    LW_LAYOUT_ARRAY,
    LW_LAYOUT_STRUCT,
} lw_layout_kind;

typedef struct lw_member {
    const char *name; /* "" when the module has none */
    uint64_t offset;
    const struct lw_layout *layout;
} lw_member;

/* How a type lies in memory. */
typedef struct lw_layout {
    lw_layout_kind kind;
    lw_scalar scalar;
    uint64_t size;   /* bytes to the end of the last scalar; a runtime array counts as empty */
    uint32_t count;  /* elements or members; 0 for a runtime array */
    uint32_t stride; /* bytes between elements */
    const struct lw_layout *element;
    const lw_member *members;
} lw_layout;

typedef enum lw_binding_kind {
    LW_BINDING_STORAGE_BUFFER,
    LW_BINDING_UNIFORM_BUFFER,
    LW_BINDING_STORAGE_IMAGE,
    LW_BINDING_SAMPLED_IMAGE,
    LW_BINDING_COMBINED_IMAGE_SAMPLER,
    LW_BINDING_SAMPLER,
    LW_BINDING_STORAGE_TEXEL_BUFFER,
    LW_BINDING_UNIFORM_TEXEL_BUFFER,
} lw_binding_kind;

typedef struct lw_binding_info {
    uint32_t set, binding;
    lw_binding_kind kind;
    const char *name;       /* the variable's; "" when the module has none */
    const char *block_name; /* its type's */
    uint32_t count;         /* descriptors: 1, an array's length, or 0 for a runtime array */
    bool used;              /* the entry point refers to it, so a dispatch must bind it */
    bool written;
    const lw_layout *layout; /* buffers */
    lw_format format;        /* images: the declared one, or 0 */
    lw_scalar texel;         /* images: what the shader reads and writes */
    uint32_t dim;            /* images: SPIR-V's Dim */
    bool arrayed;
} lw_binding_info;

typedef struct lw_spec_info {
    uint32_t id;
    const char *name;
    lw_scalar scalar;
    uint64_t bits; /* the value in effect */
} lw_spec_info;

/* An exported, named or imported function. */
typedef struct lw_signature {
    const char *name;
    const lw_layout *result; /* NULL for void */
    const lw_layout *const *params;
    uint32_t param_count;
} lw_signature;

typedef struct lw_reflection {
    const char *const *entries; /* every compute entry point that exists on this CPU */
    uint32_t entry_count;
    const char *entry; /* the chosen one; the members below describe it */
    uint32_t group_size[3];
    uint32_t shared_bytes;
    const lw_binding_info *bindings; /* by set, then binding; one for each, though variables may alias it */
    uint32_t binding_count;
    const lw_layout *push; /* NULL without push constants */
    const lw_spec_info *specs;
    uint32_t spec_count;
    const lw_signature *function; /* for lw_kernel_params.function */
    const lw_signature *imports;
    uint32_t import_count;
    const char *const *variants; /* the function variants chosen for this CPU */
    uint32_t variant_count;
} lw_reflection;

/* ---- Kernels ---- */

typedef struct lw_kernel lw_kernel;
typedef struct lw_cache lw_cache;

typedef struct lw_spec {
    uint32_t id;
    uint64_t bits; /* the value in the low bits; a bool is true unless all are zero */
} lw_spec;

/* A C function for one that the module imports. Each active invocation calls it, from any thread.
 * Scalars are passed as the matching C type, and a vector as a struct of its components.
 * A bool is a uint32_t, and a half float a uint16_t with its bits. */
typedef struct lw_import {
    const char *name;
    void (*function)(void);
} lw_import;

typedef struct lw_kernel_params {
    const uint32_t *words; /* SPIR-V, in either byte order */
    size_t word_count;
    const char *entry;    /* needed when the module has several compute entry points */
    const char *function; /* compile this exported or named function for lw_call instead */
    const lw_spec *specs; /* ids that the module lacks are ignored */
    uint32_t spec_count;
    const lw_import *imports;
    uint32_t import_count;
    uint32_t subgroup_size; /* a power of two from 4 to 64; default 32 */
    uint32_t gang_width;    /* likewise; default: chosen per kernel. Yields to a subgroup size in use */
    bool plain;             /* no optimization, every value varying, every barrier on fibers */
    bool check;             /* report undefined behaviour as findings; also LANEWISE_CHECK=1 */
    bool trace;             /* report each instruction; see lw_dispatch_params.trace */
    const char *passes;     /* the optional passes to run, with commas between; default: all */
    lw_cache *cache;        /* consulted and filled besides the cache folder, during this call */
    bool cached_only;       /* LW_UNSUPPORTED rather than compile */
    /* Receives the program as text after each stage. Code is then always compiled, and at once. */
    void (*on_dump)(void *user, const char *stage, const char *text);
    /* Told of each slow form that remains, such as a gather. Compiles as `on_dump` does. */
    void (*on_remark)(void *user, const lw_frame *where, const char *text);
    void *user;
} lw_kernel_params;

typedef enum lw_schedule {
    LW_SCHEDULE_FLAT,   /* no barriers: gangs run one after another, and may span workgroups */
    LW_SCHEDULE_FUSED,  /* barriers became loops over gangs */
    LW_SCHEDULE_FIBERS, /* each gang is a fiber */
} lw_schedule;

typedef struct lw_kernel_info {
    uint32_t gang_width, subgroup_size; /* the width is 0 until a kernel with images has been dispatched */
    lw_schedule schedule;
    uint64_t code_bytes;
    bool from_cache;       /* nothing was compiled */
    bool from_given_cache; /* and the code was in lw_kernel_params.cache, not the folder */
} lw_kernel_info;

/* Reads a module without compiling it. With several entry points and none chosen, it succeeds and fills
 * `entries` alone. */
LW_API lw_status lw_reflect(lw_context *context, const lw_kernel_params *params, const lw_reflection **out);
LW_API void lw_reflection_destroy(const lw_reflection **reflection);

/* On failure *out is NULL. A kernel with images gets its code at the first dispatch with each
 * combination of formats and samplers. */
LW_API lw_status lw_kernel_create(lw_context *context, const lw_kernel_params *params, lw_kernel **out);
/* No dispatch of it may be running. */
LW_API void lw_kernel_destroy(lw_kernel **kernel);
/* Lives as long as the kernel. */
LW_API const lw_reflection *lw_kernel_reflect(const lw_kernel *kernel);
LW_API lw_kernel_info lw_kernel_describe(const lw_kernel *kernel);

/* Compiled code in memory, as behind a VkPipelineCache. */
LW_API lw_status lw_cache_create(lw_cache **out);
LW_API void lw_cache_destroy(lw_cache **cache);
/* Adds what lw_cache_save wrote. Damaged entries, and those of another build, are skipped. */
LW_API lw_status lw_cache_load(lw_cache *cache, const void *data, size_t size);
/* Writes the whole entries that fit, and returns their size. With `data` NULL, returns the size of all. */
LW_API size_t lw_cache_save(lw_cache *cache, void *data, size_t capacity);

/* ---- Dispatch ---- */

/* A buffer (`data` and `size`), an image, a sampler, or an image with its sampler.
 * All zero is a null descriptor: loads give zero and stores are dropped. */
typedef struct lw_descriptor {
    void *data;
    uint64_t size;
    const lw_image *image;
    const lw_sampler *sampler;
} lw_descriptor;

/* The caller's memory, used in place. Fill `array` and `count`, or the members of one descriptor. */
typedef struct lw_binding {
    uint32_t set, binding;
    void *data;
    uint64_t size;
    const lw_image *image;
    const lw_sampler *sampler;
    const lw_descriptor *array;
    uint32_t count;
} lw_binding;

/* Which invocations of a kernel made with `trace` report. Empty lists mean all. */
typedef struct lw_trace_filter {
    const uint32_t (*groups)[3];
    uint32_t group_count;
    const uint32_t (*invocations)[3]; /* global ids */
    uint32_t invocation_count;
    uint32_t every; /* report only every Nth instruction */
} lw_trace_filter;

typedef struct lw_dispatch_report {
    bool out_of_bounds; /* some load gave zero, or some store was dropped */
    uint32_t findings;
} lw_dispatch_report;

typedef struct lw_dispatch_params {
    uint32_t groups[3];         /* a zero on any axis runs nothing, but checks and compiles */
    uint32_t base_group[3];     /* the id of the first workgroup */
    uint32_t total_groups[3];   /* what the shader sees as NumWorkgroups; default: `groups` */
    const lw_binding *bindings; /* in any order; those that the kernel does not use are ignored */
    uint32_t binding_count;
    const void *push; /* bytes that are not given read as zero */
    uint32_t push_size;
    uint32_t timeout_ms;
    const lw_trace_filter *trace;
    lw_dispatch_report *report; /* filled if not NULL */
} lw_dispatch_params;

/* Runs the workgroups, and returns when all have finished. The calling thread takes part. */
LW_API lw_status lw_dispatch(lw_kernel *kernel, const lw_dispatch_params *params);

/* Calls the function that the kernel was made from, once. `args` points to one value for each parameter
 * of its signature, laid out as that says. `params` may be NULL; its group counts are ignored. */
LW_API lw_status lw_call(lw_kernel *kernel, const void *const *args, void *result,
                         const lw_dispatch_params *params);

#ifdef __cplusplus
}
#endif
#endif
