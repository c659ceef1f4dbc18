/* What Lanewise runs on, and which build it is. */
#ifndef LW_MACHINE_H
#define LW_MACHINE_H

#include "frontend/frontend.h"

#include <stdlib.h>
#include <strings.h>

/* An environment variable, or NULL if it is unset or empty, or the process runs with raised privileges. */
static inline const char *lw_setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : nullptr;
}

/* A variable that is on or off. */
static inline bool lw_switch(const char *name, bool by_default)
{
    static const char *const off[] = {"0", "off", "false", "no"};
    const char *value = lw_setting(name);
    for (size_t i = 0; value && i < LW_COUNT(off); i++)
        if (strcasecmp(value, off[i]) == 0)
            return false;
    return value || by_default;
}

/* This CPU, at no higher a level than `cap` names. `cap` may be NULL. */
lw_status lw_detect_target(const char *cap, lw_target *target);
const char *lw_isa_name(lw_isa isa);
uint32_t lw_isa_lanes(lw_isa isa);

/* The cores of the affinity mask, or fewer if the cgroup's quota does not cover them. */
uint32_t lw_usable_cores(void);

/* From the note that the linker left in the file that holds this code. False if there is none. */
bool lw_read_build_id(uint8_t id[16]);

#endif
