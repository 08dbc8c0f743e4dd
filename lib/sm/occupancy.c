/*
 * Occupancy: how many blocks of a kernel an SM holds at once. A block needs a warp slot for each 32
 * threads, a block slot, registers and shared memory, and whichever runs out first sets the limit.
 * Registers come in steps from one pool in each sub-partition, and shared memory in steps too.
 */
#include "sm/sm.h"

uint32_t adm_block_warps(const struct adamem_work *kernel)
{
    const uint64_t most = ADM_MAX_LSU_QUEUES * ADM_MAX_WARP_SLOTS * ADAMEM_LANES;
    uint64_t threads = kernel->block[0];
    for (int i = 1; i < 3 && threads <= most; i++) {
        threads *= adm_max(kernel->block[i], 1);
    }
    return threads <= most ? (uint32_t)adm_divide_up(threads, ADAMEM_LANES) : 0;
}

uint64_t adm_sm_block_shared_bytes(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    uint64_t bytes = (uint64_t)kernel->shared_bytes + sm->desc.shared_reserved_bytes;
    return adm_divide_up(bytes, sm->desc.shared_step_bytes) * sm->desc.shared_step_bytes;
}

static uint64_t blocks_by_registers(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    const struct adamem_sm_desc *desc = &sm->desc;
    uint64_t steps = adm_divide_up((uint64_t)kernel->registers * ADAMEM_LANES, desc->register_step);
    if (steps == 0) {
        return UINT64_MAX;
    }
    uint64_t pool_warps = desc->registers / desc->sub_partitions / (steps * desc->register_step);
    return pool_warps * desc->sub_partitions / adm_max(adm_block_warps(kernel), 1);
}

static uint64_t blocks_by_shared(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    uint64_t bytes = adm_sm_block_shared_bytes(sm, kernel);
    return bytes != 0 ? sm->desc.shared_bytes / bytes : UINT64_MAX;
}

bool adm_sm_is_exceeded(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    return blocks_by_registers(sm, kernel) == 0 || blocks_by_shared(sm, kernel) == 0;
}

uint32_t adamem_sm_occupancy(const struct adamem_sm *sm, const struct adamem_work *given,
                             const char **limit)
{
    struct adamem_work kernel;
    (void)adm_struct_in(&kernel, sizeof kernel, given);
    uint32_t warps = adm_block_warps(&kernel);
    const struct {
        const char *name;
        uint64_t blocks;
    } limits[] = {
        {"threads", warps != 0 ? sm->slot_count / warps : 0},
        {"blocks", sm->desc.max_blocks},
        {"registers", blocks_by_registers(sm, &kernel)},
        {"shared memory", blocks_by_shared(sm, &kernel)},
        {"launch", kernel.max_blocks_per_sm != 0 ? kernel.max_blocks_per_sm : UINT64_MAX},
    };
    size_t first = 0;
    for (size_t i = 1; i < ADM_COUNT(limits); i++) {
        first = limits[i].blocks < limits[first].blocks ? i : first;
    }
    if (limit != NULL) {
        *limit = limits[first].name;
    }
    return first == 0 ? (uint32_t)limits[0].blocks : (uint32_t)adm_max(limits[first].blocks, 1);
}
