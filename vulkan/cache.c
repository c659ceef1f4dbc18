/* Pipeline caches: Vulkan's header, then the runtime's entries. */
#include "vulkan/driver.h"

#include <stdlib.h>
#include <string.h>

typedef VkPipelineCacheHeaderVersionOne header;

static header header_of(VkDevice device)
{
    header made = {
        .headerSize = sizeof made,
        .headerVersion = VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
        .vendorID = LWVK_VENDOR_ID,
    };
    memcpy(made.pipelineCacheUUID, lw_context_describe(lwvk_device_of(device)->context)->build_id,
           VK_UUID_SIZE);
    return made;
}

/* Data from elsewhere is ignored, as Vulkan requires. */
static lw_status load(VkDevice device, lwvk_cache *cache, const uint8_t *data, size_t size)
{
    header expected = header_of(device);
    if (size <= sizeof expected || memcmp(data, &expected, sizeof expected) != 0)
        return LW_OK;
    lw_status status = lw_cache_load(cache->code, data + sizeof expected, size - sizeof expected);
    return status == LW_OUT_OF_MEMORY ? status : LW_OK;
}

VkResult lwvk_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkPipelineCache *out)
{
    lwvk_cache *cache =
        lwvk_object_create(lwvk_allocator(device, allocator), sizeof *cache, VK_OBJECT_TYPE_PIPELINE_CACHE);
    if (!cache)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    lw_status status = lw_cache_create(&cache->code);
    if (status == LW_OK)
        status = load(device, cache, info->pInitialData, info->initialDataSize);
    if (status == LW_OK)
        *out = (VkPipelineCache)cache;
    else
        lwvk_DestroyPipelineCache(device, (VkPipelineCache)cache, allocator);
    return lwvk_result_of(status);
}

void lwvk_DestroyPipelineCache(VkDevice device, VkPipelineCache handle,
                               const VkAllocationCallbacks *allocator)
{
    lwvk_cache *cache = lwvk_cache_of(handle);
    if (cache)
        lw_cache_destroy(&cache->code);
    lwvk_object_destroy(lwvk_allocator(device, allocator), cache);
}

VkResult lwvk_GetPipelineCacheData(VkDevice device, VkPipelineCache handle, size_t *size, void *data)
{
    lw_cache *code = lwvk_cache_of(handle)->code;
    header first = header_of(device);
    size_t whole = sizeof first + lw_cache_save(code, nullptr, 0);
    if (!data) {
        *size = whole;
    } else if (*size < sizeof first) {
        *size = 0;
    } else {
        memcpy(data, &first, sizeof first);
        *size = sizeof first + lw_cache_save(code, (uint8_t *)data + sizeof first, *size - sizeof first);
    }
    return *size < whole ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult lwvk_MergePipelineCaches(VkDevice device, VkPipelineCache into, uint32_t count,
                                  const VkPipelineCache *sources)
{
    lw_status status = LW_OK;
    for (uint32_t i = 0; i < count && status == LW_OK; i++) {
        lw_cache *source = lwvk_cache_of(sources[i])->code;
        size_t size = lw_cache_save(source, nullptr, 0);
        void *data = malloc(size + 1);
        status = data ? lw_cache_load(lwvk_cache_of(into)->code, data, lw_cache_save(source, data, size))
                      : LW_OUT_OF_MEMORY;
        free(data);
    }
    return lwvk_result_of(status);
}
