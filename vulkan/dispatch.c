/* Binding and dispatching. Recording turns the bound state into the runtime's parameters, so running a
 * dispatch is one call. Those point into the descriptor sets, which is what lets a program update
 * descriptors after binding them. */
#include "vulkan/driver.h"

#include <string.h>

typedef struct dispatch_command {
    lwvk_command command;
    lw_kernel *kernel;
    const void *indirect; /* a VkDispatchIndirectCommand, or NULL */
    lw_dispatch_params params;
} dispatch_command;

void lwvk_CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    lwvk_compute_state *state = &lwvk_commands_of(commands)->recording.compute;
    if (point != VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    state->pipeline = lwvk_pipeline_of(pipeline);
    state->bindings_snapshot = nullptr;
}

void lwvk_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                                uint32_t first, uint32_t count, const VkDescriptorSet *sets,
                                uint32_t offset_count, const uint32_t *offsets)
{
    lwvk_commands *commands = lwvk_commands_of(handle);
    lwvk_compute_state *state = &commands->recording.compute;
    if (point != VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    state->bindings_snapshot = nullptr;
    for (uint32_t i = 0; i < count && first + i < LWVK_MAX_SETS; i++) {
        lwvk_bound_set *bound = &state->sets[first + i];
        *bound = (lwvk_bound_set){.set = lwvk_set_of(sets[i])};
        uint32_t needed = bound->set ? bound->set->layout->dynamic_count : 0;
        if (needed && needed <= offset_count) {
            bound->dynamic_offsets = lwvk_commands_copy(commands, offsets, needed * sizeof *offsets);
            offsets += needed;
            offset_count -= needed;
        }
    }
}

/* Earlier dispatches point into the set that was pushed before, so each push goes to a copy of it. */
static lwvk_set *begin_push(lwvk_commands *commands, VkPipelineLayout pipeline_layout, uint32_t index)
{
    lwvk_compute_state *state = &commands->recording.compute;
    lwvk_set_layout *layout = lwvk_layout_of(pipeline_layout)->sets[index];
    lwvk_set *set = lwvk_commands_alloc(commands, lwvk_set_size(layout, 0));
    if (!set || !lwvk_commands_keep_layout(commands, layout))
        return nullptr;
    lwvk_set_init(set, layout, 0);
    if (state->sets[index].pushed)
        lwvk_set_inherit(set, state->sets[index].set);
    state->sets[index] = (lwvk_bound_set){.set = set, .pushed = true};
    state->bindings_snapshot = nullptr;
    return set;
}

void lwvk_CmdPushDescriptorSetKHR(VkCommandBuffer commands, VkPipelineBindPoint point,
                                  VkPipelineLayout layout, uint32_t index, uint32_t count,
                                  const VkWriteDescriptorSet *writes)
{
    if (point != VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    lwvk_set *set = begin_push(lwvk_commands_of(commands), layout, index);
    for (uint32_t i = 0; set && i < count; i++)
        lwvk_set_write(set, &writes[i]);
}

void lwvk_CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer commands, VkDescriptorUpdateTemplate recipe,
                                              VkPipelineLayout layout, uint32_t index, const void *data)
{
    lwvk_set *set = begin_push(lwvk_commands_of(commands), layout, index);
    if (set)
        lwvk_set_apply_template(set, lwvk_template_of(recipe), data);
}

void lwvk_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                           uint32_t offset, uint32_t size, const void *values)
{
    lwvk_commands *commands = lwvk_commands_of(handle);
    lwvk_compute_state *state = &commands->recording.compute;
    if ((uint64_t)offset + size > LW_MAX_PUSH_BYTES) {
        if (lwvk_commands_fail(commands))
            lwvk_report(commands->device->instance, "push constants reach past the limit of %d bytes",
                        LW_MAX_PUSH_BYTES);
    } else if (size && (stages & VK_SHADER_STAGE_COMPUTE_BIT)) {
        memcpy(state->push + offset, values, size);
        state->push_size = MAX(state->push_size, offset + size);
        state->push_snapshot = nullptr;
    }
}

/* Why the bound set cannot serve the shader's binding; NULL if it can. */
static const char *fault_of(const lwvk_bound_set *bound, const lwvk_binding *binding,
                            const lw_binding_info *declared)
{
    const VkDescriptorBindingFlags may_be_empty =
        VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
    if (!bound->set)
        return "is not bound";
    const char *fault = lwvk_binding_fault(binding, declared);
    if (fault)
        return fault;
    if (!(binding->flags & may_be_empty) && !bound->set->written[binding - bound->set->layout->bindings])
        return "has no descriptor written there";
    if (lwvk_is_dynamic(binding->type) && !bound->dynamic_offsets)
        return "was bound without its dynamic offsets";
    return nullptr;
}

static const lw_descriptor *with_offsets(lwvk_commands *commands, const lw_descriptor *descriptors,
                                         uint32_t count, const uint32_t *offsets)
{
    lw_descriptor *moved = lwvk_commands_copy(commands, descriptors, count * sizeof *moved);
    for (uint32_t i = 0; moved && i < count; i++)
        if (moved[i].data)
            moved[i].data = (uint8_t *)moved[i].data + offsets[i];
    return moved;
}

static bool resolve_binding(lwvk_commands *commands, const lw_binding_info *declared, lw_binding *out)
{
    /* Creating the pipeline has shown that its layout has the set. */
    const lwvk_bound_set *bound = &commands->recording.compute.sets[declared->set];
    const lwvk_binding *binding =
        lwvk_find_binding(bound->set ? bound->set->layout : nullptr, declared->binding);
    const char *fault = fault_of(bound, binding, declared);
    if (fault) {
        if (lwvk_commands_fail(commands))
            lwvk_report_binding(commands->device, declared, "the descriptor set", fault);
        return false;
    }
    *out = (lw_binding){.set = declared->set, .binding = declared->binding};
    out->count =
        binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? 1 : lwvk_set_count(bound->set, binding);
    if (!out->count)
        return true;
    out->array = &bound->set->descriptors[binding->first];
    if (lwvk_is_dynamic(binding->type))
        out->array =
            with_offsets(commands, out->array, out->count, bound->dynamic_offsets + binding->first_dynamic);
    return out->array;
}

static const lw_binding *resolve_bindings(lwvk_commands *commands)
{
    lwvk_compute_state *state = &commands->recording.compute;
    const lw_reflection *shader = lw_kernel_reflect(state->pipeline->kernel);
    lw_binding *bindings = lwvk_commands_alloc(commands, shader->binding_count * sizeof *bindings);
    state->binding_count = 0;
    for (uint32_t i = 0; bindings && i < shader->binding_count; i++)
        if (shader->bindings[i].used &&
            !resolve_binding(commands, &shader->bindings[i], &bindings[state->binding_count++]))
            return nullptr;
    return bindings;
}

static bool run_dispatch(lwvk_device *device, const lwvk_command *command)
{
    const dispatch_command *dispatch = (const dispatch_command *)command;
    lw_dispatch_params params = dispatch->params;
    if (dispatch->indirect)
        memcpy(params.groups, dispatch->indirect, sizeof params.groups);
    lw_status status = lw_dispatch(dispatch->kernel, &params);
    if (status == LW_CANCELLED)
        lwvk_report(device->instance,
                    "the device is lost: a dispatch ran longer than LANEWISE_TIMEOUT_MS (%u)",
                    params.timeout_ms);
    else if (status != LW_OK)
        lwvk_report(device->instance, "the device is lost: %s", lw_last_error());
    return status == LW_OK;
}

static dispatch_command *record_dispatch(lwvk_commands *commands)
{
    lwvk_compute_state *state = &commands->recording.compute;
    if (!state->pipeline) {
        if (lwvk_commands_fail(commands))
            lwvk_report(commands->device->instance, "a dispatch has no compute pipeline bound");
        return nullptr;
    }
    if (!state->bindings_snapshot)
        state->bindings_snapshot = resolve_bindings(commands);
    if (!state->push_snapshot)
        state->push_snapshot = lwvk_commands_copy(commands, state->push, state->push_size);
    dispatch_command *dispatch = lwvk_record(commands, run_dispatch, sizeof *dispatch);
    if (dispatch) {
        dispatch->kernel = state->pipeline->kernel;
        dispatch->params = (lw_dispatch_params){
            .bindings = state->bindings_snapshot,
            .binding_count = state->binding_count,
            .push = state->push_snapshot,
            .push_size = state->push_size,
            .timeout_ms = commands->device->instance->settings.timeout_ms,
        };
    }
    return dispatch;
}

void lwvk_CmdDispatchBase(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                          uint32_t x, uint32_t y, uint32_t z)
{
    dispatch_command *dispatch = record_dispatch(lwvk_commands_of(commands));
    if (dispatch) {
        memcpy(dispatch->params.base_group, (uint32_t[]){base_x, base_y, base_z}, sizeof(uint32_t[3]));
        memcpy(dispatch->params.groups, (uint32_t[]){x, y, z}, sizeof(uint32_t[3]));
    }
}

void lwvk_CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    lwvk_CmdDispatchBase(commands, 0, 0, 0, x, y, z);
}

void lwvk_CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    dispatch_command *dispatch = record_dispatch(lwvk_commands_of(commands));
    if (dispatch)
        dispatch->indirect = lwvk_buffer_of(buffer)->data + offset;
}
