/* VK_EXT_debug_utils: the driver's errors go to the program's messengers. */
#include "vulkan/driver.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct lwvk_messenger {
    lwvk_object object;
    LIST_ENTRY(lwvk_messenger) in_instance;
    VkDebugUtilsMessengerCreateInfoEXT info;
};

/* Returns whether any messenger took it. */
static bool deliver(lwvk_instance *instance, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                    VkDebugUtilsMessageTypeFlagsEXT types, const VkDebugUtilsMessengerCallbackDataEXT *data)
{
    bool delivered = false;
    const lwvk_messenger *messenger;
    pthread_mutex_lock(&instance->messenger_lock);
    LIST_FOREACH(messenger, &instance->messengers, in_instance)
    {
        if ((messenger->info.messageSeverity & severity) && (messenger->info.messageType & types)) {
            messenger->info.pfnUserCallback(severity, types, data, messenger->info.pUserData);
            delivered = true;
        }
    }
    pthread_mutex_unlock(&instance->messenger_lock);
    return delivered;
}

void lwvk_report(lwvk_instance *instance, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = nullptr;
    va_end(arguments);
    VkDebugUtilsMessengerCallbackDataEXT data = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
        .pMessageIdName = "Lanewise",
        .pMessage = text ? text : "out of memory",
    };
    if (!deliver(instance, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                 VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, &data))
        fprintf(stderr, "lanewise: %s\n", data.pMessage);
    free(text);
}

void lwvk_SubmitDebugUtilsMessageEXT(VkInstance instance, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                     VkDebugUtilsMessageTypeFlagsEXT types,
                                     const VkDebugUtilsMessengerCallbackDataEXT *data)
{
    deliver(lwvk_instance_of(instance), severity, types, data);
}

VkResult lwvk_CreateDebugUtilsMessengerEXT(VkInstance handle, const VkDebugUtilsMessengerCreateInfoEXT *info,
                                           const VkAllocationCallbacks *allocator,
                                           VkDebugUtilsMessengerEXT *out)
{
    lwvk_instance *instance = lwvk_instance_of(handle);
    lwvk_messenger *messenger =
        lwvk_object_create(allocator ? allocator : &instance->allocator, sizeof *messenger,
                           VK_OBJECT_TYPE_DEBUG_UTILS_MESSENGER_EXT);
    if (!messenger)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    messenger->info = *info;
    pthread_mutex_lock(&instance->messenger_lock);
    LIST_INSERT_HEAD(&instance->messengers, messenger, in_instance);
    pthread_mutex_unlock(&instance->messenger_lock);
    *out = (VkDebugUtilsMessengerEXT)messenger;
    return VK_SUCCESS;
}

void lwvk_DestroyDebugUtilsMessengerEXT(VkInstance owner, VkDebugUtilsMessengerEXT handle,
                                        const VkAllocationCallbacks *allocator)
{
    lwvk_instance *instance = lwvk_instance_of(owner);
    lwvk_messenger *messenger = lwvk_messenger_of(handle);
    if (!messenger)
        return;
    pthread_mutex_lock(&instance->messenger_lock);
    LIST_REMOVE(messenger, in_instance);
    pthread_mutex_unlock(&instance->messenger_lock);
    lwvk_object_destroy(allocator ? allocator : &instance->allocator, messenger);
}

/* Names, tags and labels are for layers and tools; the driver's messages point into the shader instead. */

VkResult lwvk_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    return VK_SUCCESS;
}

VkResult lwvk_SetDebugUtilsObjectTagEXT(VkDevice device, const VkDebugUtilsObjectTagInfoEXT *info)
{
    return VK_SUCCESS;
}

void lwvk_QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}
void lwvk_QueueInsertDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}
void lwvk_QueueEndDebugUtilsLabelEXT(VkQueue queue)
{
}
void lwvk_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
}
void lwvk_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
}
void lwvk_CmdEndDebugUtilsLabelEXT(VkCommandBuffer commands)
{
}
