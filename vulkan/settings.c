/* The exceptions made for particular programs, and the switches in the environment. */
#include "vulkan/driver.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *engine, *application; /* one of them, as in VkApplicationInfo */
    unsigned quirks;
} programs[] = {
    /* Hides a device with no graphics queue, and one that it can see to claim no conformance. */
    {.engine = "wgpu-hal", .quirks = LWVK_QUIRK_GRAPHICS | LWVK_QUIRK_VULKAN_1_1},
    /* Refuses a device with no graphics queue. */
    {.application = "Taichi Vulkan Backend", .quirks = LWVK_QUIRK_GRAPHICS},
};

static const struct {
    const char *name;
    unsigned quirks;
} quirk_names[] = {
    {"none", 0},
    {"graphics", LWVK_QUIRK_GRAPHICS},
    {"vulkan-1.1", LWVK_QUIRK_VULKAN_1_1},
    {"queue-thread", LWVK_QUIRK_QUEUE_THREAD},
};

static bool same_name(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static unsigned quirks_of_program(const VkApplicationInfo *application)
{
    for (size_t i = 0; application && i < LWVK_COUNT(programs); i++)
        if (same_name(programs[i].engine, application->pEngineName) ||
            same_name(programs[i].application, application->pApplicationName))
            return programs[i].quirks;
    return 0;
}

static bool add_quirk(unsigned *quirks, const char *name, size_t length)
{
    for (size_t i = 0; i < LWVK_COUNT(quirk_names); i++) {
        if (strlen(quirk_names[i].name) == length && memcmp(quirk_names[i].name, name, length) == 0) {
            *quirks = quirk_names[i].quirks ? *quirks | quirk_names[i].quirks : 0;
            return true;
        }
    }
    return false;
}

static bool read_quirks(lwvk_instance *instance)
{
    const char *list = getenv("LANEWISE_QUIRKS");
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        if (!add_quirk(&instance->settings.quirks, list, length)) {
            lwvk_report(instance, "LANEWISE_QUIRKS: '%.*s' is not graphics, vulkan-1.1, queue-thread or none",
                        (int)length, list);
            return false;
        }
        list += length;
    }
    return true;
}

/* Leaves *out alone where the variable is unset or empty. */
static bool read_number(lwvk_instance *instance, const char *variable, uint32_t *out)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return true;
    unsigned long long number = strtoull(text, nullptr, 10);
    if (text[strspn(text, "0123456789")] || number > UINT32_MAX) {
        lwvk_report(instance, "%s: '%s' is not a whole number below 2^32", variable, text);
        return false;
    }
    *out = (uint32_t)number;
    return true;
}

static bool read_subgroup_size(lwvk_instance *instance)
{
    uint32_t *size = &instance->settings.subgroup_size;
    if (!read_number(instance, "LANEWISE_SUBGROUP_SIZE", size))
        return false;
    if (*size >= LW_MIN_SUBGROUP_SIZE && *size <= LW_MAX_SUBGROUP_SIZE && powerof2(*size))
        return true;
    lwvk_report(instance, "LANEWISE_SUBGROUP_SIZE: %u is not a power of two from %d to %d", *size,
                LW_MIN_SUBGROUP_SIZE, LW_MAX_SUBGROUP_SIZE);
    return false;
}

bool lwvk_read_settings(lwvk_instance *instance, const VkApplicationInfo *application)
{
    instance->settings =
        (lwvk_settings){.quirks = quirks_of_program(application), .subgroup_size = LW_DEFAULT_SUBGROUP_SIZE};
    return read_quirks(instance) && read_subgroup_size(instance) &&
           read_number(instance, "LANEWISE_TIMEOUT_MS", &instance->settings.timeout_ms);
}
