/* Decodes a static instruction into what warp issue needs of it. */
#include "sm/collector.h"
#include "sm/sm.h"

static bool is_valid(const struct adamem_operation *operation)
{
    if (operation == NULL || operation->source_count > ADAMEM_MAX_SOURCES ||
        operation->unit > ADAMEM_UNIT_ASYNC_WAIT) {
        return false;
    }
    if (operation->unit != ADAMEM_UNIT_MEMORY || operation->op == ADAMEM_OP_FENCE) {
        return true;
    }
    return operation->op < ADAMEM_OP_FENCE && operation->space <= ADAMEM_SPACE_LOCAL &&
           operation->bytes >= 1 && operation->bytes <= ADM_MAX_LANE_BYTES;
}

static void plan_registers(struct adm_plan *plan, const struct adamem_sm *sm)
{
    const struct adamem_operation *operation = plan->operation;
    uint32_t count = 0;
    for (uint32_t i = 0; i < (uint32_t)operation->source_count + operation->destination_count;
         i++) {
        uint32_t written = i - operation->source_count;
        uint32_t place =
            adm_register_place(sm, i < operation->source_count ? operation->sources[i]
                                                               : operation->destination + written);
        bool known = place == 0;
        for (uint32_t j = 0; j < count; j++) {
            known |= plan->reads[j] == place;
        }
        if (!known && count < ADM_PLAN_READS) {
            plan->reads[count++] = place;
        } else if (!known) {
            plan->wide = true;
        }
        if (i >= operation->source_count && written < ADM_PLAN_WRITES) {
            plan->writes[written] = place;
        }
    }
    plan->wide |= operation->destination_count > ADM_PLAN_WRITES;
    plan->read_mask = count != 0 ? UINT64_MAX : 0;
    while (count < ADM_PLAN_READS) {
        plan->reads[count++] = plan->reads[0];
    }
}

bool adm_plan_make(struct adm_plan *plan, const struct adamem_sm *sm,
                   const struct adamem_operation *operation)
{
    if (!is_valid(operation)) {
        return false;
    }
    /* Nothing issues until the last operand is read, so each instruction finds the banks free. */
    struct adamem_collector collector = {.banks = sm->desc.register_banks};
    *plan = (struct adm_plan){
        .operation = operation,
        .bubbles = (uint8_t)adamem_collector_read(&collector, 0, operation->sources,
                                                  operation->source_count),
        .unit = operation->unit,
        .wide = operation->unit >= ADAMEM_UNIT_ASYNC_COMMIT,
        .uses_queue = operation->unit == ADAMEM_UNIT_MEMORY && operation->op != ADAMEM_OP_FENCE,
        .counted = !(operation->flags & ADAMEM_OPERATION_UNCOUNTED)};
    plan_registers(plan, sm);
    const struct adamem_sm_desc *desc = &sm->desc;
    const uint32_t pipes[ADM_PIPES][3] = {
        [ADAMEM_UNIT_FMA] = {desc->fma_latency_cycles, desc->fma_interval_cycles, ADM_REASON_WAIT},
        [ADAMEM_UNIT_ALU] = {desc->alu_latency_cycles, desc->alu_interval_cycles, ADM_REASON_WAIT},
        [ADAMEM_UNIT_FP64] = {desc->fp64_latency_cycles, desc->fp64_interval_cycles,
                              ADM_REASON_WAIT},
        [ADAMEM_UNIT_MUFU] = {desc->mufu_latency_cycles, desc->mufu_interval_cycles,
                              ADM_REASON_SHORT},
        [ADAMEM_UNIT_TENSOR] = {desc->tensor_latency_cycles, desc->tensor_interval_cycles,
                                ADM_REASON_WAIT},
        [ADAMEM_UNIT_SPECIAL] = {desc->special_latency_cycles, desc->special_interval_cycles,
                                 ADM_REASON_SHORT},
    };
    if (plan->unit < ADM_PIPES) {
        const uint32_t *pipe = pipes[plan->unit];
        plan->result = ((uint64_t)plan->bubbles + pipe[0]) << ADM_REASON_BITS | pipe[2];
        plan->interval = pipe[1];
    }
    return true;
}
