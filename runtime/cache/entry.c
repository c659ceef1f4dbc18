#include "runtime/cache/entry.h"

#include "frontend/library/image_key.h"
#include "runtime/machine.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static lw_digest digest_of(XXH128_hash_t hash)
{
    lw_digest digest;
    memcpy(&digest, &hash, sizeof digest);
    return digest;
}

static lw_digest this_build(void)
{
    lw_digest build = {0};
    lw_read_build_id(build.bytes);
    return build;
}

static lw_digest checksum_of(const void *entry, size_t size)
{
    return digest_of(XXH3_128bits((const uint8_t *)entry + sizeof(lw_digest), size - sizeof(lw_digest)));
}

/* The length keeps neighbouring parts apart, and a missing part apart from an empty one. */
static void add_part(XXH3_state_t *state, const void *data, size_t size)
{
    uint64_t length = data ? size : UINT64_MAX;
    XXH3_128bits_update(state, &length, sizeof length);
    if (data)
        XXH3_128bits_update(state, data, size);
}

static void add_text(XXH3_state_t *state, const char *text)
{
    add_part(state, text, text ? strlen(text) : 0);
}

lw_digest lw_entry_key(const lw_request *request, uint32_t image_count)
{
    const lw_kernel_params *params = request->params;
    const lw_digest build = this_build();
    const uint32_t options[] = {params->subgroup_size, params->gang_width, params->plain,     params->check,
                                params->trace,         request->large,     params->spec_count};
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    add_part(&state, &build, sizeof build);
    add_part(&state, &request->target, sizeof request->target);
    add_part(&state, options, sizeof options);
    add_part(&state, params->words, params->word_count * sizeof *params->words);
    add_part(&state, request->images, image_count * sizeof *request->images);
    add_text(&state, params->entry);
    add_text(&state, params->function);
    add_text(&state, params->passes);
    for (uint32_t i = 0; i < params->spec_count; i++) {
        const uint64_t spec[] = {params->specs[i].id, params->specs[i].bits};
        add_part(&state, spec, sizeof spec);
    }
    return digest_of(XXH3_128bits_digest(&state));
}

lw_entry *lw_entry_create(const lw_digest *key, const lw_code *code)
{
    lw_entry *entry = malloc(sizeof *entry + code->size);
    if (!entry)
        return nullptr;
    *entry = (lw_entry){.build = this_build(), .key = *key, .image_bytes = code->size, .facts = code->facts};
    memcpy(entry->image, code->image, code->size);
    entry->checksum = checksum_of(entry, lw_entry_size(entry));
    return entry;
}

lw_entry *lw_entry_copy(const void *data, size_t size)
{
    void *copy = malloc(size);
    return copy ? memcpy(copy, data, size) : nullptr;
}

size_t lw_entry_measure(const void *data, size_t available)
{
    lw_entry head;
    if (available < sizeof head)
        return 0;
    memcpy(&head, data, sizeof head);
    return head.image_bytes <= available - sizeof head ? lw_entry_size(&head) : 0;
}

bool lw_entry_is_sound(const void *data, size_t size)
{
    if (size == 0 || lw_entry_measure(data, size) != size)
        return false;
    lw_entry head;
    memcpy(&head, data, sizeof head);
    const lw_digest build = this_build(), checksum = checksum_of(data, size);
    return !memcmp(&head.build, &build, sizeof build) && !memcmp(&head.checksum, &checksum, sizeof checksum);
}
