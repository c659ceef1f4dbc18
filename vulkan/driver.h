/* The driver's objects, and what its files share. */
#ifndef LWVK_DRIVER_H
#define LWVK_DRIVER_H

#define VK_NO_PROTOTYPES
#include <vulkan/vk_icd.h>

#include "lanewise.h"
#include "vulkan/extensions.h"
#include "vulkan/newer.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/queue.h>

#define ENTRY(name, level, extension) typeof(*(PFN_vk##name)0) lwvk_##name;
#define ALIAS(name, suffix, level, extension)
#define GRAPHICS(name, extension)
#include "vulkan/entries.h"
#undef ENTRY
#undef ALIAS
#undef GRAPHICS

#define LWVK_COUNT(array) (sizeof(array) / sizeof *(array))
#define LWVK_API_VERSION VK_MAKE_API_VERSION(0, 1, 3, 239)
#define LWVK_MAX_IMAGE_BYTES (UINT64_C(1) << 31)

enum {
    LWVK_QUEUES = 8,
    LWVK_MAX_SETS = 32,
    LWVK_MAX_DESCRIPTORS = 1 << 20,
    LWVK_MAX_INLINE_BYTES = 65536,
    LWVK_MAX_EXTENT = 16384,
    LWVK_MAX_EXTENT_3D = 2048,
    LWVK_MAX_LAYERS = 2048,
    LWVK_ALIGNMENT = 64, /* a cache line, and the widest vector */
    LWVK_IMPORT_ALIGNMENT = 4096,
    /* Khronos assigns no id to an unregistered vendor; this is outside the ranges of PCI's and its own. */
    LWVK_VENDOR_ID = 0x4c570000,
};

/* ---- Objects (object.c) ---- */

/* Every object begins with this, and its handle is its address. */
typedef struct lwvk_object {
    VK_LOADER_DATA loader;
    VkObjectType type;
    struct lwvk_private_value *private_values;
} lwvk_object;

/* Declares lwvk_NAME, and lwvk_NAME_of, which casts a handle and checks its type. Null gives NULL. */
#define LWVK_OBJECT(name, Handle, TYPE)                                                                      \
    typedef struct lwvk_##name lwvk_##name;                                                                  \
    static inline lwvk_##name *lwvk_##name##_of(Handle handle)                                               \
    {                                                                                                        \
        assert(!handle || ((lwvk_object *)handle)->type == VK_OBJECT_TYPE_##TYPE);                           \
        return (lwvk_##name *)handle;                                                                        \
    }

LWVK_OBJECT(instance, VkInstance, INSTANCE)
LWVK_OBJECT(physical, VkPhysicalDevice, PHYSICAL_DEVICE)
LWVK_OBJECT(messenger, VkDebugUtilsMessengerEXT, DEBUG_UTILS_MESSENGER_EXT)
LWVK_OBJECT(device, VkDevice, DEVICE)
LWVK_OBJECT(queue, VkQueue, QUEUE)
LWVK_OBJECT(private_slot, VkPrivateDataSlot, PRIVATE_DATA_SLOT)
LWVK_OBJECT(memory, VkDeviceMemory, DEVICE_MEMORY)
LWVK_OBJECT(buffer, VkBuffer, BUFFER)
LWVK_OBJECT(buffer_view, VkBufferView, BUFFER_VIEW)
LWVK_OBJECT(image, VkImage, IMAGE)
LWVK_OBJECT(image_view, VkImageView, IMAGE_VIEW)
LWVK_OBJECT(sampler, VkSampler, SAMPLER)
LWVK_OBJECT(set_layout, VkDescriptorSetLayout, DESCRIPTOR_SET_LAYOUT)
LWVK_OBJECT(set_pool, VkDescriptorPool, DESCRIPTOR_POOL)
LWVK_OBJECT(set, VkDescriptorSet, DESCRIPTOR_SET)
LWVK_OBJECT(template, VkDescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE)
LWVK_OBJECT(layout, VkPipelineLayout, PIPELINE_LAYOUT)
LWVK_OBJECT(module, VkShaderModule, SHADER_MODULE)
LWVK_OBJECT(cache, VkPipelineCache, PIPELINE_CACHE)
LWVK_OBJECT(pipeline, VkPipeline, PIPELINE)
LWVK_OBJECT(command_pool, VkCommandPool, COMMAND_POOL)
LWVK_OBJECT(commands, VkCommandBuffer, COMMAND_BUFFER)
LWVK_OBJECT(fence, VkFence, FENCE)
LWVK_OBJECT(semaphore, VkSemaphore, SEMAPHORE)
LWVK_OBJECT(event, VkEvent, EVENT)
LWVK_OBJECT(query_pool, VkQueryPool, QUERY_POOL)

extern const VkAllocationCallbacks lwvk_default_allocator;

void lwvk_object_init(lwvk_object *object, VkObjectType type);
void lwvk_object_finish(lwvk_object *object);
/* Zeroed but for its header; NULL when memory runs out. */
void *lwvk_object_create(const VkAllocationCallbacks *allocator, size_t size, VkObjectType type);
void lwvk_object_destroy(const VkAllocationCallbacks *allocator, void *object);
/* The caller's allocator if it gave one, else the device's. */
const VkAllocationCallbacks *lwvk_allocator(VkDevice device, const VkAllocationCallbacks *given);

/* The struct of that type in a pNext chain, or NULL. */
void *lwvk_find_in_chain(const void *chain, VkStructureType type);
#define LWVK_FIND(chain, TYPE) lwvk_find_in_chain(chain, VK_STRUCTURE_TYPE_##TYPE)

/* Vulkan's two-call idiom: leaves in *count how many elements of `out` to fill, or, without `out`, all. */
VkResult lwvk_enumerate(uint32_t available, uint32_t *count, const void *out);

/* A run of members that a struct in a pNext chain takes from a larger struct. */
typedef struct lwvk_slice {
    VkStructureType type;
    size_t source, size;
} lwvk_slice;

#define LWVK_SLICE(TYPE, Source, first, last)                                                                \
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(Source, first),                                      \
     offsetof(Source, last) + sizeof(((Source *)0)->last) - offsetof(Source, first)}

void lwvk_fill_chain(void *chain, const void *source, const lwvk_slice *slices, size_t slice_count);

/* ---- Instances (instance.c, settings.c, messages.c) ---- */

typedef enum lwvk_quirk {
    LWVK_QUIRK_GRAPHICS = 1,     /* claim the graphics queue bit, and subgroups in fragment shaders */
    LWVK_QUIRK_VULKAN_1_1 = 2,   /* report 1.1, and no VK_KHR_driver_properties */
    LWVK_QUIRK_QUEUE_THREAD = 4, /* never run work inside vkQueueSubmit */
} lwvk_quirk;

typedef struct lwvk_settings {
    unsigned quirks;
    uint32_t subgroup_size;
    uint32_t timeout_ms;
} lwvk_settings;

struct lwvk_physical {
    lwvk_object object;
    lwvk_instance *instance;
};

struct lwvk_instance {
    lwvk_object object;
    VkAllocationCallbacks allocator;
    lwvk_physical physical;
    lwvk_settings settings;
    lw_context *context; /* all its devices share the threads */
    bool enabled[LWVK_CORE + 1];
    uint64_t heap_size;
    _Atomic uint64_t heap_used;
    pthread_mutex_t messenger_lock;
    LIST_HEAD(, lwvk_messenger) messengers;
};

/* From the quirk table and the environment. Explains a bad value, and returns false. */
bool lwvk_read_settings(lwvk_instance *instance, const VkApplicationInfo *application);
/* Marks the named extensions of an instance, or else of a device, in `enabled`. */
VkResult lwvk_enable_extensions(const lwvk_instance *instance, bool of_device, uint32_t count,
                                const char *const *names, bool *enabled);
/* Tells the program's messengers, or stderr where none listens for errors. */
[[gnu::format(printf, 2, 3)]] void lwvk_report(lwvk_instance *instance, const char *format, ...);
VkResult lwvk_result_of(lw_status status);

/* ---- What the device can do (limits.c, features.c, formats.c, heap.c) ---- */

extern const VkPhysicalDeviceLimits lwvk_limits;

bool lwvk_has_features(const lwvk_instance *instance, const VkDeviceCreateInfo *info);
/* Explains a format that the device lacks, and gives NULL. */
const lw_format_info *lwvk_need_format(VkDevice device, VkFormat format);
uint64_t lwvk_measure_heap(void);
uint64_t lwvk_max_allocation(const lwvk_instance *instance);
bool lwvk_is_host_handle(VkExternalMemoryHandleTypeFlagBits type);
VkExternalMemoryProperties lwvk_external_memory(VkExternalMemoryHandleTypeFlagBits type);

/* ---- Devices and queues (device.c, queue.c, sync.c) ---- */

struct lwvk_queue {
    lwvk_object object;
    lwvk_device *device;
    STAILQ_HEAD(, lwvk_batch) waiting; /* its head may be running */
    pthread_t thread;
    bool has_thread;
    atomic_bool stopping;
};

struct lwvk_device {
    lwvk_object object;
    VkAllocationCallbacks allocator;
    lwvk_instance *instance;
    lw_context *context;
    bool enabled[LWVK_CORE + 1];
    /* Guards the queues, semaphores and private data. Whatever can be waited for changes under it. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool lost;
    uint64_t private_slots;
    lwvk_queue queues[LWVK_QUEUES];
};

struct lwvk_fence {
    lwvk_object object;
    atomic_bool signalled;
};

/* A binary semaphore is a timeline too: it counts its signals. */
struct lwvk_semaphore {
    lwvk_object object;
    bool timeline;
    uint64_t value;
    uint64_t signals_submitted;
};

void lwvk_queue_finish(lwvk_queue *queue);
void lwvk_lose_device(lwvk_device *device);
/* Sets a flag that a thread may be waiting for. */
void lwvk_raise(lwvk_device *device, atomic_bool *flag);
/* Waits until `done`, which is called under the device's lock, or the timeout in nanoseconds. */
VkResult lwvk_wait(lwvk_device *device, bool (*done)(const void *what), const void *what, uint64_t timeout);
VkResult lwvk_wait_for_flag(lwvk_device *device, const atomic_bool *flag);
uint64_t lwvk_now(void);

/* ---- Memory and resources (memory.c, buffer.c, image.c) ---- */

typedef enum lwvk_memory_source { LWVK_FROM_MALLOC, LWVK_FROM_MMAP, LWVK_IMPORTED } lwvk_memory_source;

struct lwvk_memory {
    lwvk_object object;
    uint8_t *data;
    uint64_t size;
    uint64_t address; /* 0 unless it was asked for */
    lwvk_memory_source source;
};

struct lwvk_buffer {
    lwvk_object object;
    uint8_t *data;
    uint64_t size, address;
};

struct lwvk_buffer_view {
    lwvk_object object;
    lw_image texels;
};

/* Either tiling is the same: level after level, and in each the layers and rows without gaps. */
struct lwvk_image {
    lwvk_object object;
    lw_image texels;
    uint32_t texel_bytes;
};

struct lwvk_image_view {
    lwvk_object object;
    lw_image texels;
};

struct lwvk_sampler {
    lwvk_object object;
    lw_sampler state;
};

void lwvk_memory_requirements(uint64_t size, VkMemoryRequirements2 *out);
/* The part of the range that lies in the buffer, which resolves VK_WHOLE_SIZE. */
uint64_t lwvk_buffer_range(const lwvk_buffer *buffer, uint64_t offset, uint64_t range);
/* Resolves VK_REMAINING_MIP_LEVELS and VK_REMAINING_ARRAY_LAYERS. */
VkImageSubresourceRange lwvk_image_range(const lwvk_image *image, VkImageSubresourceRange range);

/* ---- Descriptors (set_layout.c, set.c, set_update.c) ---- */

typedef struct lwvk_binding {
    uint32_t number;
    VkDescriptorType type;
    VkDescriptorBindingFlags flags;
    uint32_t count;         /* descriptors, or the bytes of an inline block */
    uint32_t first;         /* its index among the set's descriptors; an inline block has one */
    uint32_t first_dynamic; /* its index among the set's dynamic offsets */
    uint32_t inline_offset; /* from the set's first inline byte */
    const lw_sampler **immutable;
} lwvk_binding;

/* Counted, because sets and pipeline layouts may outlive its handle. */
struct lwvk_set_layout {
    lwvk_object object;
    _Atomic uint32_t references;
    uint32_t dynamic_count;
    uint32_t binding_count;
    lwvk_binding bindings[]; /* by number; none is empty */
};

struct lwvk_layout {
    lwvk_object object;
    uint32_t set_count;
    lwvk_set_layout *sets[LWVK_MAX_SETS];
};

/* Descriptors are kept in the runtime's form, so that a dispatch points at them and copies nothing. */
struct lwvk_set {
    lwvk_object object;
    LIST_ENTRY(lwvk_set) in_pool;
    lwvk_set_layout *layout;
    uint32_t variable_count;
    bool *written; /* for each of the layout's bindings */
    alignas(16) lw_descriptor descriptors[];
};

lwvk_set_layout *lwvk_set_layout_keep(lwvk_set_layout *layout);
void lwvk_set_layout_release(lwvk_device *device, lwvk_set_layout *layout);
/* NULL if the layout, which may be NULL, lacks it. */
const lwvk_binding *lwvk_find_binding(const lwvk_set_layout *layout, uint32_t number);
/* Why `binding`, which may be NULL, cannot serve what the shader declares; NULL if it can. */
const char *lwvk_binding_fault(const lwvk_binding *binding, const lw_binding_info *declared);
void lwvk_report_binding(lwvk_device *device, const lw_binding_info *declared, const char *holder,
                         const char *fault);
bool lwvk_is_dynamic(VkDescriptorType type);

size_t lwvk_set_size(const lwvk_set_layout *layout, uint32_t variable_count);
/* In zeroed memory of that size. Takes no reference to the layout. */
void lwvk_set_init(lwvk_set *set, lwvk_set_layout *layout, uint32_t variable_count);
/* The binding's count in this set. */
uint32_t lwvk_set_count(const lwvk_set *set, const lwvk_binding *binding);
/* Takes the descriptors of the bindings that the two sets have in common. */
void lwvk_set_inherit(lwvk_set *set, const lwvk_set *earlier);
void lwvk_set_write(lwvk_set *set, const VkWriteDescriptorSet *write);
void lwvk_set_apply_template(lwvk_set *set, const lwvk_template *recipe, const void *data);

/* ---- Pipelines (pipeline.c, cache.c) ---- */

struct lwvk_cache {
    lwvk_object object;
    lw_cache *code;
};

struct lwvk_pipeline {
    lwvk_object object;
    lw_kernel *kernel;
};

/* ---- Command buffers (commands.c, dispatch.c) ---- */

/* Each recorded command begins with this. `run` returns false once the device is lost. */
typedef struct lwvk_command {
    struct lwvk_command *next;
    bool (*run)(lwvk_device *device, const struct lwvk_command *command);
} lwvk_command;

typedef bool lwvk_run_fn(lwvk_device *device, const lwvk_command *command);

typedef struct lwvk_bound_set {
    const lwvk_set *set;
    const uint32_t *dynamic_offsets;
    bool pushed; /* it lies in the command buffer */
} lwvk_bound_set;

/* What the next dispatch will use. A snapshot is shared by dispatches until a change clears it. */
typedef struct lwvk_compute_state {
    const lwvk_pipeline *pipeline;
    lwvk_bound_set sets[LWVK_MAX_SETS];
    const lw_binding *bindings_snapshot;
    uint32_t binding_count;
    uint8_t push[LW_MAX_PUSH_BYTES];
    uint32_t push_size;
    const void *push_snapshot;
} lwvk_compute_state;

typedef struct lwvk_recording {
    lwvk_command *first, *last;
    struct lwvk_kept_layout *kept_layouts;
    VkResult result;
    bool waits_for_events;
    lwvk_compute_state compute;
} lwvk_recording;

struct lwvk_commands {
    lwvk_object object;
    LIST_ENTRY(lwvk_commands) in_pool;
    lwvk_device *device;
    lwvk_command_pool *pool;
    struct lwvk_chunk *chunks, *current_chunk;
    size_t used; /* of the current chunk */
    lwvk_recording recording;
};

/* Zeroed memory that lasts until a reset. When it gives NULL, vkEndCommandBuffer reports why. */
void *lwvk_commands_alloc(lwvk_commands *commands, size_t size);
void *lwvk_commands_copy(lwvk_commands *commands, const void *data, size_t size);
/* Appends a command of `size` bytes, or gives NULL likewise. */
void *lwvk_record(lwvk_commands *commands, lwvk_run_fn *run, size_t size);
/* Keeps the layout alive until a reset. */
bool lwvk_commands_keep_layout(lwvk_commands *commands, lwvk_set_layout *layout);
/* Makes vkEndCommandBuffer fail. True for the first fault, which the caller then explains. */
bool lwvk_commands_fail(lwvk_commands *commands);
bool lwvk_commands_run(const lwvk_commands *commands);
/* Stands for every command that only a graphics queue has. */
void lwvk_refuse_graphics_command(VkCommandBuffer handle);

/* ---- Moving bytes (bulk.c) ---- */

typedef struct lwvk_strided {
    uint8_t *data;
    uint64_t row_pitch, slice_pitch;
} lwvk_strided;

typedef struct lwvk_box {
    lwvk_strided to, from;
    uint64_t row_bytes, rows, slices;
} lwvk_box;

enum { LWVK_MAX_PATTERN = 16 };

void lwvk_record_copy(lwvk_commands *commands, lwvk_box box);
void lwvk_record_fill(lwvk_commands *commands, uint8_t *to, uint64_t size, const void *pattern,
                      uint32_t pattern_size);

#endif
